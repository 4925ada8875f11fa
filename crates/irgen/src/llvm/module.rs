//! Types, constants, globals and functions.

use std::cell::{OnceCell, RefCell};
use std::ffi::{CStr, CString};

use inkwell::llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use inkwell::llvm_sys::prelude::{
    LLVMAttributeRef, LLVMContextRef, LLVMMemoryBufferRef, LLVMMetadataRef, LLVMModuleRef,
};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMCallConv, LLVMLinkage, LLVMThreadLocalMode};
use inkwell::llvm_sys::{LLVMUnnamedAddr, LLVMVisibility, core};

use super::parts::variables;
use super::{AliasTag, Block, Callee, Dwarf, Type, Value, raw};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    C,
    /// Up to four integer and four floating-point results in registers.
    Swift,
    /// Allows a tail call of a function with any parameters.
    Tail,
}

impl Convention {
    pub(super) fn id(self) -> u32 {
        match self {
            Convention::C => LLVMCallConv::LLVMCCallConv as u32,
            // The C API has no name for `tailcc`.
            Convention::Tail => 18,
            Convention::Swift => LLVMCallConv::LLVMSwiftCallConv as u32,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Not in the symbol table, and its address is insignificant.
    Private,
    Internal,
    /// Shared among the objects of the executable.
    Hidden,
    /// Possibly defined in, or used by, a shared library.
    External,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    AlwaysInline,
    ByValue {
        size: u64,
        alignment: u64,
    },
    Cold,
    InlineHint,
    NoAlias,
    NoInline,
    NonNull,
    NoReturn,
    NoUnwind,
    OptimizeForSize,
    /// Touches no memory that the program can see, and always returns.
    Pure,
    /// Changes no memory that the program can see, but may not return.
    ReadsOrExits,
    /// Touches each page of a large frame, so that an overflow cannot skip the guard page.
    ProbeStack,
    SignExtend,
    StructReturn,
    UnwindTable,
    ZeroExtend,
}

/// What an attribute applies to.
#[derive(Clone, Copy, Debug)]
pub enum Position {
    Function,
    Result,
    Parameter(usize),
}

impl Position {
    fn index(self) -> u32 {
        match self {
            Position::Function => LLVMAttributeFunctionIndex,
            Position::Result => 0,
            Position::Parameter(index) => index as u32 + 1,
        }
    }
}

/// One LLVM module with its own context.
pub struct Module {
    pub(super) context: LLVMContextRef,
    pub(super) raw: LLVMModuleRef,
    /// Declared globals and what replaces them.
    definitions: RefCell<Vec<(Value, Value)>>,
    dwarf: OnceCell<Dwarf>,
}

// A module shares nothing with any other, since each has its own context.
unsafe impl Send for Module {}

fn c_name(name: &str) -> CString {
    CString::new(name.replace('\0', "")).expect("NUL bytes were removed")
}

fn copy_metadata(from: Value, to: Value) {
    unsafe {
        let mut count = 0;
        let entries = core::LLVMGlobalCopyAllMetadata(from.0, &mut count);
        for index in 0..count as u32 {
            let kind = core::LLVMValueMetadataEntriesGetKind(entries, index);
            core::LLVMGlobalSetMetadata(to.0, kind, core::LLVMValueMetadataEntriesGetMetadata(entries, index));
        }
        core::LLVMDisposeValueMetadataEntries(entries);
    }
}

fn attribute_kind(name: &str) -> u32 {
    unsafe { core::LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl Module {
    pub fn new(name: &str) -> Module {
        unsafe {
            let context = core::LLVMContextCreate();
            core::LLVMContextSetDiscardValueNames(context, 1);
            let raw = core::LLVMModuleCreateWithNameInContext(c_name(name).as_ptr(), context);
            Module { context, raw, definitions: RefCell::default(), dwarf: OnceCell::new() }
        }
    }

    pub(super) fn name(&self) -> String {
        unsafe { CStr::from_ptr(core::LLVMGetModuleIdentifier(self.raw, &mut 0)) }.to_string_lossy().into_owned()
    }

    /// The module's debug information. The first call names its main file, and gives the script that gdb loads.
    pub fn dwarf(&self, path: &str, is_optimized: bool, script: &str) -> &Dwarf {
        self.dwarf.get_or_init(|| {
            // The first byte marks Python text, and the first line is its name. The section is not loaded.
            let bytes: String =
                format!("\x04apus-printers\n{script}\0").bytes().map(|byte| format!("\\{byte:03o}")).collect();
            let text = format!(".pushsection .debug_gdb_scripts,\"MS\",@progbits,1\n.ascii \"{bytes}\"\n.popsection\n");
            unsafe { core::LLVMAppendModuleInlineAsm(self.raw, text.as_ptr().cast(), text.len()) };
            Dwarf::new(self, path, is_optimized)
        })
    }

    pub fn void(&self) -> Type {
        Type(unsafe { core::LLVMVoidTypeInContext(self.context) })
    }

    pub fn pointer(&self) -> Type {
        Type(unsafe { core::LLVMPointerTypeInContext(self.context, 0) })
    }

    pub fn integer(&self, bits: u32) -> Type {
        Type(unsafe { core::LLVMIntTypeInContext(self.context, bits) })
    }

    pub fn float(&self, bits: u32) -> Type {
        Type(unsafe {
            match bits {
                16 => core::LLVMHalfTypeInContext(self.context),
                32 => core::LLVMFloatTypeInContext(self.context),
                _ => core::LLVMDoubleTypeInContext(self.context),
            }
        })
    }

    pub fn structure(&self, fields: &[Type]) -> Type {
        let (start, count) = raw(fields);
        Type(unsafe { core::LLVMStructTypeInContext(self.context, start, count, 0) })
    }

    pub fn word(&self, value: u64) -> Value {
        self.int(64, value)
    }

    pub fn int(&self, bits: u32, value: u64) -> Value {
        self.integer(bits).constant(value.into())
    }

    pub fn null(&self) -> Value {
        self.pointer().zero()
    }

    /// A constant whose fields follow one another without padding.
    pub fn packed_constant(&self, fields: &[Value]) -> Value {
        let (start, count) = raw(fields);
        Value(unsafe { core::LLVMConstStructInContext(self.context, start, count, 1) })
    }

    pub fn bytes_constant(&self, bytes: &[u8], terminated: bool) -> Value {
        let start = bytes.as_ptr().cast();
        Value(unsafe { core::LLVMConstStringInContext2(self.context, start, bytes.len(), (!terminated).into()) })
    }

    pub fn add_function(&self, name: &str, ty: Type, convention: Convention, linkage: Linkage) -> Callee {
        let pointer = Value(unsafe { core::LLVMAddFunction(self.raw, c_name(name).as_ptr(), ty.0) });
        self.set_convention(pointer, convention);
        self.set_linkage(pointer, linkage);
        self.add_attribute(pointer, Position::Function, Attribute::NoUnwind);
        Callee { pointer, ty, convention }
    }

    /// Applies to a function or to a call.
    pub fn set_convention(&self, target: Value, convention: Convention) {
        let set =
            if target.is_instruction() { core::LLVMSetInstructionCallConv } else { core::LLVMSetFunctionCallConv };
        unsafe { set(target.0, convention.id()) }
    }

    pub fn function_named(&self, name: &str) -> Option<Value> {
        let function = unsafe { core::LLVMGetNamedFunction(self.raw, c_name(name).as_ptr()) };
        (!function.is_null()).then_some(Value(function))
    }

    pub fn global_named(&self, name: &str) -> Option<Value> {
        let global = unsafe { core::LLVMGetNamedGlobal(self.raw, c_name(name).as_ptr()) };
        (!global.is_null()).then_some(Value(global))
    }

    /// Declares a global whose contents are elsewhere, or are given later by [`Module::define_global`].
    pub fn declare_global(&self, name: &str) -> Value {
        let global = Value(unsafe { core::LLVMAddGlobal(self.raw, self.integer(8).0, c_name(name).as_ptr()) });
        self.set_linkage(global, Linkage::Hidden);
        global
    }

    pub fn add_global(&self, name: &str, contents: Value, alignment: u64, linkage: Linkage, constant: bool) -> Value {
        let global = Value(unsafe { core::LLVMAddGlobal(self.raw, contents.ty().0, c_name(name).as_ptr()) });
        unsafe {
            core::LLVMSetInitializer(global.0, contents.0);
            core::LLVMSetAlignment(global.0, alignment as u32);
            core::LLVMSetGlobalConstant(global.0, constant.into());
        }
        self.set_linkage(global, linkage);
        global
    }

    /// Gives a declared global its contents. This takes effect in [`Module::finish`], since a global cannot change
    /// its type and replacing it now would invalidate handles.
    pub fn define_global(&self, declared: Value, contents: Value, alignment: u64, linkage: Linkage, constant: bool) {
        let definition = self.add_global("", contents, alignment, linkage, constant);
        self.definitions.borrow_mut().push((declared, definition));
    }

    /// Replaces declarations by their definitions. Handles to globals and constants are invalid afterwards.
    pub fn finish(&self) {
        self.dwarf.get().inspect(|dwarf| dwarf.finish());
        for (declared, definition) in self.definitions.take() {
            declared.replace_uses_with(definition);
            copy_metadata(declared, definition);
            let name = declared.name();
            unsafe { core::LLVMDeleteGlobal(declared.0) };
            definition.set_name(&name);
        }
    }

    pub fn set_thread_local(&self, global: Value) {
        unsafe { core::LLVMSetThreadLocalMode(global.0, LLVMThreadLocalMode::LLVMLocalExecTLSModel) }
    }

    /// Lets the object go in a shared library, where the offsets of thread-local variables are not known when it is
    /// linked. Call this after the last use of one is emitted.
    pub fn allow_shared_library(&self) {
        for global in variables(self.raw).filter(|&global| unsafe { core::LLVMIsThreadLocal(global) != 0 }) {
            unsafe { core::LLVMSetThreadLocalMode(global, LLVMThreadLocalMode::LLVMInitialExecTLSModel) };
        }
    }

    /// Has the loader call a function. A module has at most one.
    pub fn add_constructor(&self, function: Value) {
        // `llvm.global_ctors` would go in `.ctors`, which LLD does not run.
        let mut entry = self.add_global("constructor", function, 8, Linkage::Internal, false).0;
        unsafe {
            core::LLVMSetSection(entry, c".init_array".as_ptr());
            let list = core::LLVMConstArray2(core::LLVMTypeOf(entry), &mut entry, 1);
            let global = core::LLVMAddGlobal(self.raw, core::LLVMTypeOf(list), c"llvm.used".as_ptr());
            core::LLVMSetSection(global, c"llvm.metadata".as_ptr());
            core::LLVMSetInitializer(global, list);
            core::LLVMSetLinkage(global, LLVMLinkage::LLVMAppendingLinkage);
        }
    }

    pub fn set_linkage(&self, global: Value, linkage: Linkage) {
        let (raw, visibility) = match linkage {
            Linkage::Private => (LLVMLinkage::LLVMPrivateLinkage, LLVMVisibility::LLVMDefaultVisibility),
            Linkage::Internal => (LLVMLinkage::LLVMInternalLinkage, LLVMVisibility::LLVMDefaultVisibility),
            Linkage::Hidden => (LLVMLinkage::LLVMExternalLinkage, LLVMVisibility::LLVMHiddenVisibility),
            Linkage::External => (LLVMLinkage::LLVMExternalLinkage, LLVMVisibility::LLVMDefaultVisibility),
        };
        unsafe {
            core::LLVMSetLinkage(global.0, raw);
            core::LLVMSetVisibility(global.0, visibility);
            if linkage == Linkage::Private {
                core::LLVMSetUnnamedAddress(global.0, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr);
            }
        }
    }

    pub fn add_block(&self, function: Value) -> Block {
        Block(unsafe { core::LLVMAppendBasicBlockInContext(self.context, function.0, c"".as_ptr()) })
    }

    /// Adds an attribute to a function or to a call.
    pub fn add_attribute(&self, target: Value, position: Position, attribute: Attribute) {
        // A read bit and a write bit for each kind of memory. The second kind is what the program cannot see.
        const READS_VISIBLE_MEMORY: u64 = 0b0101_1101;
        let attributes: &[(&str, u64)] = match attribute {
            Attribute::AlwaysInline => &[("alwaysinline", 0)],
            Attribute::ByValue { size, alignment } => {
                self.attach(target, position, self.type_attribute("byval", self.integer(8).array(size)));
                &[("align", alignment.max(8))]
            }
            Attribute::StructReturn => {
                return self.attach(target, position, self.type_attribute("sret", self.integer(8)));
            }
            Attribute::ProbeStack => {
                return self.attach(target, position, self.text_attribute("probe-stack", "inline-asm"));
            }
            Attribute::Cold => &[("cold", 0)],
            Attribute::InlineHint => &[("inlinehint", 0)],
            Attribute::NoAlias => &[("noalias", 0)],
            Attribute::NoInline => &[("noinline", 0)],
            Attribute::NonNull => &[("nonnull", 0)],
            Attribute::NoReturn => &[("noreturn", 0)],
            Attribute::NoUnwind => &[("nounwind", 0)],
            Attribute::OptimizeForSize => &[("optsize", 0)],
            Attribute::Pure => &[("memory", 0), ("willreturn", 0)],
            Attribute::ReadsOrExits => &[("memory", READS_VISIBLE_MEMORY)],
            Attribute::SignExtend => &[("signext", 0)],
            Attribute::UnwindTable => &[("uwtable", 2)],
            Attribute::ZeroExtend => &[("zeroext", 0)],
        };
        for &(name, value) in attributes {
            self.attach(target, position, unsafe {
                core::LLVMCreateEnumAttribute(self.context, attribute_kind(name), value)
            });
        }
    }

    fn text_attribute(&self, name: &str, value: &str) -> LLVMAttributeRef {
        let [name, value] = [name, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
        unsafe { core::LLVMCreateStringAttribute(self.context, name.0, name.1, value.0, value.1) }
    }

    fn type_attribute(&self, name: &str, ty: Type) -> LLVMAttributeRef {
        unsafe { core::LLVMCreateTypeAttribute(self.context, attribute_kind(name), ty.0) }
    }

    fn attach(&self, target: Value, position: Position, attribute: LLVMAttributeRef) {
        let add = if target.is_instruction() { core::LLVMAddCallSiteAttribute } else { core::LLVMAddAttributeAtIndex };
        unsafe { add(target.0, position.index(), attribute) }
    }

    /// The tag of the memory at the end of a path of names. Two overlap only if one path starts with the other.
    pub fn alias_tag(&self, path: &[&str]) -> AliasTag {
        let zero = self.constant_node(self.word(0));
        let root = self.node(&[self.string_node("apus")]);
        let kind = path.iter().fold(root, |parent, name| self.node(&[self.string_node(name), parent, zero]));
        AliasTag(self.node(&[kind, kind, zero]))
    }

    pub fn set_alias_tag(&self, access: Value, tag: AliasTag) {
        self.annotate(access, "tbaa", tag.0);
    }

    /// Promises that a load yields the same value whenever it can be executed.
    pub fn set_invariant(&self, load: Value) {
        self.annotate(load, "invariant.load", self.node(&[]));
    }

    /// Promises that a load yields an integer from `low` up to, but not including, `high`.
    pub fn set_range(&self, load: Value, low: u128, high: u128) {
        let bounds = [low, high].map(|bound| self.constant_node(load.ty().constant(bound)));
        self.annotate(load, "range", self.node(&bounds));
    }

    pub fn set_branch_weights(&self, branch: Value, weights: [u32; 2]) {
        let [first, second] = weights.map(|weight| self.constant_node(self.int(32, weight.into())));
        self.annotate(branch, "prof", self.node(&[self.string_node("branch_weights"), first, second]));
    }

    fn annotate(&self, instruction: Value, kind: &str, node: LLVMMetadataRef) {
        unsafe {
            let kind = core::LLVMGetMDKindIDInContext(self.context, kind.as_ptr().cast(), kind.len() as u32);
            core::LLVMSetMetadata(instruction.0, kind, core::LLVMMetadataAsValue(self.context, node));
        }
    }

    fn node(&self, operands: &[LLVMMetadataRef]) -> LLVMMetadataRef {
        unsafe { core::LLVMMDNodeInContext2(self.context, operands.as_ptr().cast_mut(), operands.len()) }
    }

    fn string_node(&self, text: &str) -> LLVMMetadataRef {
        unsafe { core::LLVMMDStringInContext2(self.context, text.as_ptr().cast(), text.len()) }
    }

    fn constant_node(&self, value: Value) -> LLVMMetadataRef {
        unsafe { core::LLVMValueAsMetadata(value.0) }
    }

    pub fn verify(&self) -> Result<(), String> {
        let mut message = std::ptr::null_mut();
        let failed =
            unsafe { LLVMVerifyModule(self.raw, LLVMVerifierFailureAction::LLVMReturnStatusAction, &mut message) };
        let message = take_message(message);
        if failed == 0 { Ok(()) } else { Err(message) }
    }

    pub fn text(&self) -> String {
        take_message(unsafe { core::LLVMPrintModuleToString(self.raw) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // The context owns its modules.
        unsafe { core::LLVMContextDispose(self.context) }
    }
}

/// Copies and frees bytes that LLVM allocated.
pub(super) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    unsafe {
        let bytes =
            std::slice::from_raw_parts(core::LLVMGetBufferStart(buffer).cast(), core::LLVMGetBufferSize(buffer))
                .to_vec();
        core::LLVMDisposeMemoryBuffer(buffer);
        bytes
    }
}

/// Copies and frees a string that LLVM allocated.
pub(super) fn take_message(message: *mut std::ffi::c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    unsafe { core::LLVMDisposeMessage(message) };
    text
}
