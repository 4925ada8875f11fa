//! Debug information, each node made on first use.

use std::ffi::c_char;
use std::ptr::null_mut;

use apus_machine::{DebugInfo, Description, Encoding, Node, Role};
use cranelift_entity::SecondaryMap;
use llvm_sys::debuginfo::{self as di, LLVMDIFlagZero as NO_FLAGS};
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMContextRef, LLVMDIBuilderRef, LLVMMetadataRef, LLVMValueRef};
use llvm_sys::{LLVMModuleFlagBehavior, core};

use super::{Translator, raw};
use crate::module::Module;

const STRUCTURE_TAG: u32 = 0x13;
const DEREFERENCE: u64 = 0x06;
const DWARF_VERSION: u32 = 4;
const NONE: LLVMMetadataRef = null_mut();
const NO_TEXT: *const c_char = c"".as_ptr();

pub(super) struct Debug<'a> {
    info: &'a DebugInfo,
    builder: LLVMDIBuilderRef,
    context: LLVMContextRef,
    unit: LLVMMetadataRef,
    nodes: SecondaryMap<Node, Option<LLVMMetadataRef>>,
    /// Stand-ins for structures, and what replaces them at the end.
    forwards: Vec<(LLVMMetadataRef, LLVMMetadataRef)>,
}

fn text(text: &str) -> (*const c_char, usize) {
    (text.as_ptr().cast(), text.len())
}

fn file(builder: LLVMDIBuilderRef, info: &DebugInfo, path: &str) -> LLVMMetadataRef {
    let (path, folder) = (text(path), text(&info.folder));
    unsafe { di::LLVMDIBuilderCreateFile(builder, path.0, path.1, folder.0, folder.1) }
}

// The C API takes a dozen arguments at a time, which read best in rows.
#[rustfmt::skip]
impl<'a> Debug<'a> {
    pub fn new(info: &'a DebugInfo, module: &Module) -> Self {
        let bytes: String = info.scripts.iter().map(|byte| format!("\\{byte:03o}")).collect();
        let section = format!(".pushsection .debug_gdb_scripts,\"MS\",@progbits,1\n.ascii \"{bytes}\"\n.popsection\n");
        let (context, producer) = (module.context, text("Apus"));
        unsafe {
            core::LLVMAppendModuleInlineAsm(module.raw, section.as_ptr().cast(), section.len());
            let versions = [("Debug Info Version", di::LLVMDebugMetadataVersion()), ("Dwarf Version", DWARF_VERSION)];
            for (name, version) in versions {
                let version = core::LLVMConstInt(core::LLVMIntTypeInContext(context, 32), version.into(), 0);
                let (name, behavior) = (text(name), LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning);
                core::LLVMAddModuleFlag(module.raw, behavior, name.0, name.1, core::LLVMValueAsMetadata(version));
            }
            let builder = di::LLVMCreateDIBuilder(module.raw);
            let unit = di::LLVMDIBuilderCreateCompileUnit(
                builder, di::LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageSwift, file(builder, info, &info.main_file),
                producer.0, producer.1, info.is_optimized.into(), NO_TEXT, 0, 0, NO_TEXT, 0,
                di::LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull, 0, 0, 0, NO_TEXT, 0, NO_TEXT, 0,
            );
            Debug { info, builder, context, unit, nodes: SecondaryMap::new(), forwards: Vec::new() }
        }
    }

    pub fn finish(self) {
        unsafe {
            for (forward, structure) in self.forwards {
                di::LLVMMetadataReplaceAllUsesWith(forward, structure);
            }
            di::LLVMDIBuilderFinalize(self.builder);
            di::LLVMDisposeDIBuilder(self.builder);
        }
    }

    pub fn attach(&mut self, function: LLVMValueRef, description: Node) {
        unsafe { di::LLVMSetSubprogram(function, self.node(description)) }
    }

    pub fn declare(&mut self, variable: Node, cell: LLVMValueRef, block: LLVMBasicBlockRef) {
        let Description::Local { position, .. } = self.info.nodes[variable] else { return };
        let (variable, position, mut operations) = (self.node(variable), self.node(position), [DEREFERENCE]);
        unsafe {
            let expression = di::LLVMDIBuilderCreateExpression(self.builder, operations.as_mut_ptr(), 1);
            di::LLVMDIBuilderInsertDeclareRecordAtEnd(self.builder, cell, variable, expression, position, block);
        }
    }

    pub fn node(&mut self, node: Node) -> LLVMMetadataRef {
        self.nodes[node].unwrap_or_else(|| {
            let made = self.make(node);
            *self.nodes[node].insert(made)
        })
    }

    /// Scopes, positions and variables.
    fn make(&mut self, node: Node) -> LLVMMetadataRef {
        let (b, info) = (self.builder, self.info);
        unsafe {
            match info.nodes[node] {
                Description::File(ref path) => file(b, info, path),
                Description::Function { ref name, file, line } => {
                    let (name, file) = (text(name), self.node(file));
                    let ty = di::LLVMDIBuilderCreateSubroutineType(b, file, null_mut(), 0, NO_FLAGS);
                    di::LLVMDIBuilderCreateFunction(
                        b, file, name.0, name.1, name.0, 0, file, line, ty, 1, 1, line, NO_FLAGS, info.is_optimized.into(),
                    )
                }
                Description::Scope { parent, file, line, column } => {
                    di::LLVMDIBuilderCreateLexicalBlock(b, self.node(parent), self.node(file), line, column)
                }
                Description::InFile { scope, file } => {
                    di::LLVMDIBuilderCreateLexicalBlockFile(b, self.node(scope), self.node(file), 0)
                }
                Description::Position { scope, line, column } => {
                    di::LLVMDIBuilderCreateDebugLocation(self.context, line, column, self.node(scope), NONE)
                }
                Description::Local { ref name, ty, position, number } => {
                    let (scope, line, _) = info.position(position);
                    let (name, [scope, file, ty]) = (text(name), [scope, info.file_of(scope), ty].map(|it| self.node(it)));
                    match number {
                        Some(number) => di::LLVMDIBuilderCreateParameterVariable(
                            b, scope, name.0, name.1, number, file, line, ty, 0, NO_FLAGS,
                        ),
                        None => di::LLVMDIBuilderCreateAutoVariable(b, scope, name.0, name.1, file, line, ty, 0, NO_FLAGS, 0),
                    }
                }
                Description::Global { ref name, ty, file, line, .. } => {
                    let (name, expression) = (text(name), di::LLVMDIBuilderCreateExpression(b, null_mut(), 0));
                    di::LLVMDIBuilderCreateGlobalVariableExpression(
                        b, self.unit, name.0, name.1, name.0, 0, self.node(file), line, self.node(ty), 1, expression, NONE, 0,
                    )
                }
                _ => self.make_type(node),
            }
        }
    }

    fn number(&self, name: &str, bytes: u64, encoding: Encoding) -> LLVMMetadataRef {
        let name = text(name);
        unsafe { di::LLVMDIBuilderCreateBasicType(self.builder, name.0, name.1, 8 * bytes, encoding as u32, NO_FLAGS) }
    }

    fn make_type(&mut self, node: Node) -> LLVMMetadataRef {
        let b = self.builder;
        unsafe {
            match self.info.nodes[node] {
                Description::Number { ref name, bytes, encoding } => self.number(name, bytes, encoding),
                Description::Pointer(pointee) => {
                    di::LLVMDIBuilderCreatePointerType(b, pointee.map_or(NONE, |it| self.node(it)), 64, 0, 0, NO_TEXT, 0)
                }
                Description::Array { element, count, bytes } => {
                    let mut range = di::LLVMDIBuilderGetOrCreateSubrange(b, 0, count as i64);
                    di::LLVMDIBuilderCreateArrayType(b, 8 * bytes, 0, self.node(element), &mut range, 1)
                }
                Description::Enumeration { ref name, bytes, ref cases } => {
                    let case = |(name, value): &(String, u64)| {
                        di::LLVMDIBuilderCreateEnumerator(b, name.as_ptr().cast(), name.len(), *value as i64, 1)
                    };
                    let cases: Vec<_> = cases.iter().map(case).collect();
                    let (name, (start, count), base) = (text(name), raw(&cases), self.number("UInt", bytes, Encoding::Unsigned));
                    di::LLVMDIBuilderCreateEnumerationType(b, NONE, name.0, name.1, NONE, 0, 8 * bytes, 0, start, count, base)
                }
                Description::Member { ref name, ty, offset, bits } => {
                    let (name, ty) = (text(name), self.node(ty));
                    match offset % 8 {
                        0 => di::LLVMDIBuilderCreateMemberType(b, NONE, name.0, name.1, NONE, 0, bits, 0, offset, NO_FLAGS, ty),
                        bit => di::LLVMDIBuilderCreateBitFieldMemberType(
                            b, NONE, name.0, name.1, NONE, 0, bits, offset, offset - bit, NO_FLAGS, ty,
                        ),
                    }
                }
                Description::Structure { ref name, bytes, ref members } => self.structure(node, name, bytes, members),
                _ => panic!("{node} is no type"),
            }
        }
    }

    /// Gives a stand-in, since the members may refer back to the structure.
    fn structure(&mut self, node: Node, name: &str, bytes: u64, members: &[Node]) -> LLVMMetadataRef {
        let b = self.builder;
        let forward = unsafe {
            di::LLVMDIBuilderCreateReplaceableCompositeType(b, STRUCTURE_TAG, NO_TEXT, 0, NONE, NONE, 0, 0, 0, 0, NO_FLAGS, NO_TEXT, 0)
        };
        self.nodes[node] = Some(forward);
        let members: Vec<_> = members.iter().map(|&member| self.node(member)).collect();
        // LLVM would merge, and so invalidate, two structures that came to look alike.
        let identity = node.to_string();
        let (name, identity, (start, count)) = (text(name), text(&identity), raw(&members));
        let structure = unsafe {
            di::LLVMDIBuilderCreateStructType(
                b, NONE, name.0, name.1, NONE, 0, 8 * bytes, 0, NO_FLAGS, NONE, start, count, 0, NONE, identity.0, identity.1,
            )
        };
        self.forwards.push((forward, structure));
        forward
    }
}

impl Translator<'_> {
    pub(super) fn describe_globals(&mut self) {
        let Some(debug) = &mut self.debug else { return };
        let kind = unsafe { core::LLVMGetMDKindIDInContext(self.context, c"dbg".as_ptr(), 3) };
        for (node, description) in &debug.info.nodes {
            if let &Description::Global { symbol, .. } = description
                && let Some((position, _, Role::Defined)) = self.part.symbols.get_full(&symbol)
            {
                unsafe { core::LLVMGlobalSetMetadata(self.symbols[position], kind, debug.node(node)) };
            }
        }
    }
}
