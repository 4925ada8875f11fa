//! Debug information.

use std::cell::RefCell;
use std::ffi::c_char;
use std::ptr::null_mut;

use inkwell::llvm_sys::debuginfo::{self as di, LLVMDIFlagZero as NO_FLAGS};
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMDIBuilderRef, LLVMMetadataRef};
use inkwell::llvm_sys::{LLVMModuleFlagBehavior, core};
use rustc_hash::FxHashMap;

use super::{Block, Module, Value, raw};

const STRUCTURE_TAG: u32 = 0x13;
const DEREFERENCE: u64 = 0x06;
const DWARF_VERSION: u64 = 4;

/// A type, a member of one, a scope or a position.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node(pub(super) LLVMMetadataRef);

#[derive(Clone, Copy)]
pub enum Encoding {
    Boolean = 2,
    Float = 4,
    Signed = 5,
    Unsigned = 7,
}

pub struct Dwarf {
    builder: LLVMDIBuilderRef,
    context: LLVMContextRef,
    unit: LLVMMetadataRef,
    is_optimized: bool,
    /// Whatever its user has described already, by a key of the user's.
    pub known: RefCell<FxHashMap<(u64, u64), Node>>,
    /// Stand-ins for structures, and what replaces them at the end.
    forwards: RefCell<Vec<(Node, Node)>>,
}

fn text(text: &str) -> (*const c_char, usize) {
    (text.as_ptr().cast(), text.len())
}

fn file(builder: LLVMDIBuilderRef, path: &str) -> LLVMMetadataRef {
    let folder = std::env::current_dir().unwrap_or_default().display().to_string();
    let (path, folder) = (text(path), text(&folder));
    unsafe { di::LLVMDIBuilderCreateFile(builder, path.0, path.1, folder.0, folder.1) }
}

impl Dwarf {
    pub(super) fn new(module: &Module, path: &str, is_optimized: bool) -> Dwarf {
        let versions = [
            ("Debug Info Version", unsafe { di::LLVMDebugMetadataVersion() }.into()),
            ("Dwarf Version", DWARF_VERSION),
        ];
        let (producer, none) = (text("Apus"), text(""));
        unsafe {
            for (name, version) in versions {
                let (name, version) = (text(name), core::LLVMValueAsMetadata(module.int(32, version).0));
                core::LLVMAddModuleFlag(
                    module.raw,
                    LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning,
                    name.0,
                    name.1,
                    version,
                );
            }
            let builder = di::LLVMCreateDIBuilder(module.raw);
            #[rustfmt::skip]
            let unit = di::LLVMDIBuilderCreateCompileUnit(
                builder, di::LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageSwift, file(builder, path),
                producer.0, producer.1, is_optimized.into(), none.0, 0, 0, none.0, 0,
                di::LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull, 0, 0, 0, none.0, 0, none.0, 0,
            );
            let (known, forwards) = Default::default();
            Dwarf { builder, context: module.context, unit, is_optimized, known, forwards }
        }
    }

    pub(super) fn finish(&self) {
        unsafe {
            for (forward, structure) in self.forwards.take() {
                di::LLVMMetadataReplaceAllUsesWith(forward.0, structure.0);
            }
            di::LLVMDIBuilderFinalize(self.builder);
        }
    }

    pub fn file(&self, path: &str) -> Node {
        Node(file(self.builder, path))
    }

    /// Describes a function, and gives its scope.
    pub fn function(&self, function: Value, name: &str, file: Node, line: u32) -> Node {
        let name = text(name);
        unsafe {
            let ty = di::LLVMDIBuilderCreateSubroutineType(self.builder, file.0, null_mut(), 0, NO_FLAGS);
            #[rustfmt::skip]
            let scope = di::LLVMDIBuilderCreateFunction(
                self.builder, file.0, name.0, name.1, name.0, 0, file.0, line, ty, 1, 1, line, NO_FLAGS,
                self.is_optimized.into(),
            );
            di::LLVMSetSubprogram(function.0, scope);
            Node(scope)
        }
    }

    pub fn inner_scope(&self, scope: Node, file: Node, line: u32, column: u32) -> Node {
        Node(unsafe { di::LLVMDIBuilderCreateLexicalBlock(self.builder, scope.0, file.0, line, column) })
    }

    /// The same scope, for code from another file.
    pub fn scope_in_file(&self, scope: Node, file: Node) -> Node {
        Node(unsafe { di::LLVMDIBuilderCreateLexicalBlockFile(self.builder, scope.0, file.0, 0) })
    }

    pub fn position(&self, scope: Node, line: u32, column: u32) -> Node {
        Node(unsafe { di::LLVMDIBuilderCreateDebugLocation(self.context, line, column, scope.0, null_mut()) })
    }

    /// Declares a variable of the scope of `position`, whose address is in the stack slot `cell`.
    pub fn local(&self, name: &str, ty: Node, cell: Value, position: Node, block: Block) {
        let (name, mut operations) = (text(name), [DEREFERENCE]);
        unsafe {
            let (scope, line) = (di::LLVMDILocationGetScope(position.0), di::LLVMDILocationGetLine(position.0));
            let file = di::LLVMDIScopeGetFile(scope);
            let variable = di::LLVMDIBuilderCreateAutoVariable(
                self.builder,
                scope,
                name.0,
                name.1,
                file,
                line,
                ty.0,
                0,
                NO_FLAGS,
                0,
            );
            let expression = di::LLVMDIBuilderCreateExpression(self.builder, operations.as_mut_ptr(), 1);
            di::LLVMDIBuilderInsertDeclareRecordAtEnd(self.builder, cell.0, variable, expression, position.0, block.0);
        }
    }

    pub fn global(&self, name: &str, ty: Node, global: Value, file: Node, line: u32) -> Node {
        let name = text(name);
        unsafe {
            let expression = di::LLVMDIBuilderCreateExpression(self.builder, null_mut(), 0);
            #[rustfmt::skip]
            let variable = di::LLVMDIBuilderCreateGlobalVariableExpression(
                self.builder, self.unit, name.0, name.1, name.0, 0, file.0, line, ty.0, 1, expression, null_mut(), 0,
            );
            core::LLVMGlobalSetMetadata(
                global.0,
                core::LLVMGetMDKindIDInContext(self.context, c"dbg".as_ptr(), 3),
                variable,
            );
            Node(variable)
        }
    }

    pub fn number(&self, name: &str, bytes: u64, encoding: Encoding) -> Node {
        let name = text(name);
        Node(unsafe {
            di::LLVMDIBuilderCreateBasicType(self.builder, name.0, name.1, 8 * bytes, encoding as u32, NO_FLAGS)
        })
    }

    pub fn pointer(&self, pointee: Option<Node>) -> Node {
        let pointee = pointee.map_or(null_mut(), |pointee| pointee.0);
        Node(unsafe { di::LLVMDIBuilderCreatePointerType(self.builder, pointee, 64, 0, 0, c"".as_ptr(), 0) })
    }

    pub fn array(&self, element: Node, count: u64, bytes: u64) -> Node {
        unsafe {
            let mut range = di::LLVMDIBuilderGetOrCreateSubrange(self.builder, 0, count as i64);
            Node(di::LLVMDIBuilderCreateArrayType(self.builder, 8 * bytes, 0, element.0, &mut range, 1))
        }
    }

    pub fn enumeration(&self, name: &str, bytes: u64, cases: &[(&str, u64)]) -> Node {
        let case = |&(name, value): &(&str, u64)| {
            Node(unsafe {
                di::LLVMDIBuilderCreateEnumerator(self.builder, name.as_ptr().cast(), name.len(), value as i64, 1)
            })
        };
        let cases: Vec<Node> = cases.iter().map(case).collect();
        let (name, (start, count), base) = (text(name), raw(&cases), self.number("UInt", bytes, Encoding::Unsigned));
        Node(unsafe {
            di::LLVMDIBuilderCreateEnumerationType(
                self.builder,
                null_mut(),
                name.0,
                name.1,
                null_mut(),
                0,
                8 * bytes,
                0,
                start,
                count,
                base.0,
            )
        })
    }

    /// A member that takes `bits` from bit `offset` on.
    pub fn member(&self, name: &str, ty: Node, offset: u64, bits: u64) -> Node {
        let (name, none) = (text(name), null_mut());
        Node(unsafe {
            if offset.is_multiple_of(8) {
                di::LLVMDIBuilderCreateMemberType(
                    self.builder,
                    none,
                    name.0,
                    name.1,
                    none,
                    0,
                    bits,
                    0,
                    offset,
                    NO_FLAGS,
                    ty.0,
                )
            } else {
                let storage = offset / 8 * 8;
                di::LLVMDIBuilderCreateBitFieldMemberType(
                    self.builder,
                    none,
                    name.0,
                    name.1,
                    none,
                    0,
                    bits,
                    offset,
                    storage,
                    NO_FLAGS,
                    ty.0,
                )
            }
        })
    }

    /// A stand-in for a structure that may refer to itself, to be given to `structure`.
    pub fn forward(&self) -> Node {
        let (name, none) = (c"".as_ptr(), null_mut());
        Node(unsafe {
            di::LLVMDIBuilderCreateReplaceableCompositeType(
                self.builder,
                STRUCTURE_TAG,
                name,
                0,
                none,
                none,
                0,
                0,
                0,
                0,
                NO_FLAGS,
                name,
                0,
            )
        })
    }

    pub fn structure(&self, forward: Node, name: &str, bytes: u64, members: &[Node]) {
        // LLVM would merge, and so invalidate, two structures that came to look alike.
        let identity = self.forwards.borrow().len().to_string();
        let (name, identity, (start, count), none) = (text(name), text(&identity), raw(members), null_mut());
        #[rustfmt::skip]
        let structure = unsafe {
            di::LLVMDIBuilderCreateStructType(
                self.builder, none, name.0, name.1, none, 0, 8 * bytes, 0, NO_FLAGS, none, start, count, 0, none,
                identity.0, identity.1,
            )
        };
        self.forwards.borrow_mut().push((forward, Node(structure)));
    }
}
