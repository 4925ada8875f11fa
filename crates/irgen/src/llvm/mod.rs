//! The only code that talks to LLVM: copyable handles, a module, an instruction builder and the back end.
//!
//! Handles point into the [`Module`] that made them and must not outlive it. Every `unsafe` block here relies on
//! that, and on its caller passing operands of the types that the instruction requires.

mod backend;
mod builder;
mod dwarf;
mod module;
mod parts;

use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMMetadataRef, LLVMTypeRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMTypeKind, core};

pub use backend::Backend;
pub use builder::{Builder, FloatPredicate, IntPredicate, Opcode};
pub use dwarf::{Dwarf, Encoding, Node};
pub use module::{Attribute, Convention, Linkage, Module, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(LLVMTypeRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(LLVMValueRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(LLVMBasicBlockRef);

/// An access tag for type-based alias analysis. Accesses with different tags never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AliasTag(LLVMMetadataRef);

/// Something to call: its address, and how.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    pub pointer: Value,
    pub ty: Type,
    pub convention: Convention,
}

impl Type {
    fn kind(self) -> LLVMTypeKind {
        unsafe { core::LLVMGetTypeKind(self.0) }
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == LLVMTypeKind::LLVMPointerTypeKind
    }

    /// The width of an integer, floating-point or pointer type.
    pub fn bits(self) -> u32 {
        match self.kind() {
            LLVMTypeKind::LLVMIntegerTypeKind => unsafe { core::LLVMGetIntTypeWidth(self.0) },
            LLVMTypeKind::LLVMHalfTypeKind => 16,
            LLVMTypeKind::LLVMFloatTypeKind => 32,
            _ => 64,
        }
    }

    pub fn zero(self) -> Value {
        Value(unsafe { core::LLVMConstNull(self.0) })
    }

    pub fn undefined(self) -> Value {
        Value(unsafe { core::LLVMGetUndef(self.0) })
    }

    /// The integer constant with the low bits of `value`.
    pub fn constant(self, value: u128) -> Value {
        let value = if self.bits() < 128 { value & ((1 << self.bits()) - 1) } else { value };
        let words = [value as u64, (value >> 64) as u64];
        Value(unsafe {
            core::LLVMConstIntOfArbitraryPrecision(self.0, self.bits().div_ceil(64).min(2), words.as_ptr())
        })
    }

    pub fn float_constant(self, value: f64) -> Value {
        Value(unsafe { core::LLVMConstReal(self.0, value) })
    }

    /// The type of a function that returns `self`.
    pub fn function(self, parameters: &[Type]) -> Type {
        let (start, count) = raw(parameters);
        Type(unsafe { core::LLVMFunctionType(self.0, start, count, 0) })
    }

    pub fn array(self, count: u64) -> Type {
        Type(unsafe { core::LLVMArrayType2(self.0, count) })
    }

    pub fn vector(self, count: u32) -> Type {
        Type(unsafe { core::LLVMVectorType(self.0, count) })
    }
}

impl Value {
    pub fn ty(self) -> Type {
        Type(unsafe { core::LLVMTypeOf(self.0) })
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = unsafe { core::LLVMGetValueName2(self.0, &mut length) };
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
    }

    /// LLVM adds a number to a name that is taken.
    fn set_name(self, name: &str) {
        unsafe { core::LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub fn is_constant(self) -> bool {
        unsafe { core::LLVMIsConstant(self.0) != 0 }
    }

    /// The value of an integer constant of up to 64 bits.
    pub fn as_integer(self) -> Option<u64> {
        let is_integer = unsafe { !core::LLVMIsAConstantInt(self.0).is_null() };
        (is_integer && self.ty().bits() <= 64).then(|| unsafe { core::LLVMConstIntGetZExtValue(self.0) })
    }

    /// Whether this is the constant zero or null.
    pub fn is_zero(self) -> bool {
        unsafe { core::LLVMIsNull(self.0) != 0 }
    }

    pub fn is_undefined(self) -> bool {
        unsafe { core::LLVMIsUndef(self.0) != 0 }
    }

    pub fn is_instruction(self) -> bool {
        unsafe { !core::LLVMIsAInstruction(self.0).is_null() }
    }

    pub fn is_load_in(self, block: Block) -> bool {
        unsafe { !core::LLVMIsALoadInst(self.0).is_null() && core::LLVMGetInstructionParent(self.0) == block.0 }
    }

    /// A function's parameter.
    pub fn parameter(self, index: usize) -> Value {
        assert!(index < unsafe { core::LLVMCountParams(self.0) } as usize, "no such parameter");
        Value(unsafe { core::LLVMGetParam(self.0, index as u32) })
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        unsafe { core::LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1) }
    }

    /// Removes an instruction in favour of another value.
    pub fn replace_with(self, replacement: Value) {
        self.replace_uses_with(replacement);
        unsafe { core::LLVMInstructionEraseFromParent(self.0) }
    }

    fn replace_uses_with(self, replacement: Value) {
        unsafe { core::LLVMReplaceAllUsesWith(self.0, replacement.0) }
    }
}

impl Block {
    pub fn is_terminated(self) -> bool {
        unsafe { !core::LLVMGetBasicBlockTerminator(self.0).is_null() }
    }
}

/// A slice of handles as the array that the C API takes, and only reads.
fn raw<Handle, Raw>(handles: &[Handle]) -> (*mut Raw, u32) {
    const { assert!(size_of::<Handle>() == size_of::<Raw>()) };
    (handles.as_ptr().cast_mut().cast(), handles.len() as u32)
}
