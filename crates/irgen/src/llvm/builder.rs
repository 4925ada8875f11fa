//! Instructions. Operations on constants fold, and need no insertion point.

use std::ffi::c_char;

use inkwell::llvm_sys::core;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMContextRef, LLVMModuleRef};
pub use inkwell::llvm_sys::{
    LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode, LLVMRealPredicate as FloatPredicate,
};

use super::{Block, Callee, Module, Node, Type, Value, raw};

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder {
    raw: LLVMBuilderRef,
    context: LLVMContextRef,
    module: LLVMModuleRef,
}

impl Builder {
    pub fn new(module: &Module) -> Builder {
        let raw = unsafe { core::LLVMCreateBuilderInContext(module.context) };
        Builder { raw, context: module.context, module: module.raw }
    }

    fn integer(&self, bits: u32) -> Type {
        Type(unsafe { core::LLVMIntTypeInContext(self.context, bits) })
    }

    pub fn block(&self) -> Block {
        Block(unsafe { core::LLVMGetInsertBlock(self.raw) })
    }

    /// Continues at the end of `block`.
    pub fn enter(&self, block: Block) {
        unsafe { core::LLVMPositionBuilderAtEnd(self.raw, block.0) }
    }

    pub fn set_position(&self, position: Option<Node>) {
        unsafe { core::LLVMSetCurrentDebugLocation2(self.raw, position.map_or(std::ptr::null_mut(), |node| node.0)) }
    }

    pub fn enter_before(&self, instruction: Value) {
        unsafe { core::LLVMPositionBuilderBefore(self.raw, instruction.0) }
    }

    /// A new block that is laid out right after the current one.
    pub fn next_block(&self) -> Block {
        unsafe {
            let block = core::LLVMCreateBasicBlockInContext(self.context, UNNAMED);
            core::LLVMInsertExistingBasicBlockAfterInsertBlock(self.raw, block);
            Block(block)
        }
    }

    pub fn binary(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        Value(unsafe { core::LLVMBuildBinOp(self.raw, opcode, a.0, b.0, UNNAMED) })
    }

    pub fn add(&self, a: Value, b: Value) -> Value {
        if b.is_zero() { a } else { self.binary(Opcode::LLVMAdd, a, b) }
    }

    pub fn sub(&self, a: Value, b: Value) -> Value {
        if b.is_zero() { a } else { self.binary(Opcode::LLVMSub, a, b) }
    }

    pub fn mul(&self, a: Value, b: Value) -> Value {
        self.binary(Opcode::LLVMMul, a, b)
    }

    pub fn and(&self, a: Value, b: Value) -> Value {
        self.binary(Opcode::LLVMAnd, a, b)
    }

    pub fn or(&self, a: Value, b: Value) -> Value {
        match (a.is_zero(), b.is_zero()) {
            (true, _) => b,
            (_, true) => a,
            _ => self.binary(Opcode::LLVMOr, a, b),
        }
    }

    pub fn not(&self, value: Value) -> Value {
        Value(unsafe { core::LLVMBuildNot(self.raw, value.0, UNNAMED) })
    }

    pub fn shift_left(&self, value: Value, bits: u64) -> Value {
        if bits == 0 { value } else { self.binary(Opcode::LLVMShl, value, value.ty().constant(bits.into())) }
    }

    pub fn shift_right(&self, value: Value, bits: u64) -> Value {
        if bits == 0 { value } else { self.binary(Opcode::LLVMLShr, value, value.ty().constant(bits.into())) }
    }

    pub fn negate_float(&self, value: Value) -> Value {
        Value(unsafe { core::LLVMBuildFNeg(self.raw, value.0, UNNAMED) })
    }

    pub fn compare(&self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        Value(unsafe { core::LLVMBuildICmp(self.raw, predicate, a.0, b.0, UNNAMED) })
    }

    pub fn equal(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::LLVMIntEQ, a, b)
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.equal(value, value.ty().zero())
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.compare(IntPredicate::LLVMIntNE, value, value.ty().zero())
    }

    /// Whether `a` is less than `b`, without signs.
    pub fn below(&self, a: Value, b: Value) -> Value {
        self.compare(IntPredicate::LLVMIntULT, a, b)
    }

    pub fn compare_floats(&self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        Value(unsafe { core::LLVMBuildFCmp(self.raw, predicate, a.0, b.0, UNNAMED) })
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(unsafe { core::LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED) })
    }

    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(unsafe { core::LLVMBuildCast(self.raw, opcode, value.0, ty.0, UNNAMED) })
    }

    pub fn resize(&self, value: Value, ty: Type, signed: bool) -> Value {
        Value(unsafe { core::LLVMBuildIntCast2(self.raw, value.0, ty.0, signed.into(), UNNAMED) })
    }

    pub fn resize_float(&self, value: Value, ty: Type) -> Value {
        Value(unsafe { core::LLVMBuildFPCast(self.raw, value.0, ty.0, UNNAMED) })
    }

    /// The bits of one scalar as another, truncated or extended with zeros.
    pub fn reinterpret(&self, value: Value, ty: Type) -> Value {
        let from = value.ty();
        if from == ty {
            return value;
        }
        let as_integer = if from.is_pointer() { Opcode::LLVMPtrToInt } else { Opcode::LLVMBitCast };
        let bits = self.resize(self.cast(as_integer, value, self.integer(from.bits())), self.integer(ty.bits()), false);
        self.cast(if ty.is_pointer() { Opcode::LLVMIntToPtr } else { Opcode::LLVMBitCast }, bits, ty)
    }

    /// The address `bytes` past `base`, within the same allocation.
    pub fn offset(&self, base: Value, bytes: u64) -> Value {
        self.advance(base, self.integer(64).constant(bytes.into()))
    }

    pub fn advance(&self, base: Value, bytes: Value) -> Value {
        self.index(self.integer(8), base, bytes)
    }

    pub fn index(&self, element: Type, base: Value, mut index: Value) -> Value {
        if index.is_zero() {
            return base;
        }
        Value(unsafe { core::LLVMBuildInBoundsGEP2(self.raw, element.0, base.0, &mut index.0, 1, UNNAMED) })
    }

    /// Like [`Builder::advance`], for an address that may leave its allocation.
    pub fn advance_freely(&self, base: Value, mut bytes: Value) -> Value {
        Value(unsafe { core::LLVMBuildGEP2(self.raw, self.integer(8).0, base.0, &mut bytes.0, 1, UNNAMED) })
    }

    pub fn allocate(&self, ty: Type, alignment: u64) -> Value {
        aligned(Value(unsafe { core::LLVMBuildAlloca(self.raw, ty.0, UNNAMED) }), alignment)
    }

    pub fn allocate_bytes(&self, count: Value, alignment: u64) -> Value {
        aligned(Value(unsafe { core::LLVMBuildArrayAlloca(self.raw, self.integer(8).0, count.0, UNNAMED) }), alignment)
    }

    pub fn load(&self, ty: Type, address: Value, alignment: u64) -> Value {
        aligned(Value(unsafe { core::LLVMBuildLoad2(self.raw, ty.0, address.0, UNNAMED) }), alignment)
    }

    pub fn store(&self, value: Value, address: Value, alignment: u64) -> Value {
        aligned(Value(unsafe { core::LLVMBuildStore(self.raw, value.0, address.0) }), alignment)
    }

    pub fn copy_bytes(&self, destination: Value, source: Value, count: Value, alignment: u64) -> Value {
        let alignment = alignment as u32;
        Value(unsafe { core::LLVMBuildMemCpy(self.raw, destination.0, alignment, source.0, alignment, count.0) })
    }

    pub fn move_bytes(&self, destination: Value, source: Value, count: Value) -> Value {
        Value(unsafe { core::LLVMBuildMemMove(self.raw, destination.0, 1, source.0, 1, count.0) })
    }

    pub fn fill_bytes(&self, destination: Value, byte: Value, count: Value) -> Value {
        Value(unsafe { core::LLVMBuildMemSet(self.raw, destination.0, byte.0, count.0, 1) })
    }

    pub fn extract(&self, aggregate: Value, index: usize) -> Value {
        Value(unsafe { core::LLVMBuildExtractValue(self.raw, aggregate.0, index as u32, UNNAMED) })
    }

    /// A vector with `value` in each of its `count` lanes.
    pub fn splat(&self, value: Value, count: u32) -> Value {
        let (empty, lane) = (value.ty().vector(count).undefined(), self.integer(32));
        unsafe {
            let first = core::LLVMBuildInsertElement(self.raw, empty.0, value.0, lane.zero().0, UNNAMED);
            Value(core::LLVMBuildShuffleVector(self.raw, first, empty.0, lane.vector(count).zero().0, UNNAMED))
        }
    }

    pub fn phi(&self, ty: Type) -> Value {
        Value(unsafe { core::LLVMBuildPhi(self.raw, ty.0, UNNAMED) })
    }

    pub fn call(&self, callee: Callee, arguments: &[Value]) -> Value {
        let (start, count) = raw(arguments);
        let expected = unsafe { core::LLVMCountParamTypes(callee.ty.0) };
        assert_eq!(count, expected, "a call has the wrong number of arguments");
        unsafe {
            let call = core::LLVMBuildCall2(self.raw, callee.ty.0, callee.pointer.0, start, count, UNNAMED);
            core::LLVMSetInstructionCallConv(call, callee.convention.id());
            Value(call)
        }
    }

    /// Leaves the current function for another, neither of which returns anything.
    pub fn tail_call(&self, callee: Callee, arguments: &[Value]) {
        // The convention alone guarantees this. LLVM 22 drops the stack arguments of a call marked `musttail`.
        unsafe { core::LLVMSetTailCall(self.call(callee, arguments).0, 1) };
        self.return_values(&[]);
    }

    /// Calls an intrinsic, given the types on which it is overloaded.
    pub fn intrinsic(&self, name: &str, overloads: &[Type], arguments: &[Value]) -> Value {
        let (types, count) = raw(overloads);
        let callee = unsafe {
            let id = core::LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            let function = core::LLVMGetIntrinsicDeclaration(self.module, id, types, count as usize);
            let ty = Type(core::LLVMGlobalGetValueType(function));
            Callee { pointer: Value(function), ty, convention: super::Convention::C }
        };
        self.call(callee, arguments)
    }

    pub fn jump(&self, target: Block) {
        unsafe { core::LLVMBuildBr(self.raw, target.0) };
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) -> Value {
        Value(unsafe { core::LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0) })
    }

    pub fn switch(&self, value: Value, cases: &[(Value, Block)], default: Block) {
        unsafe {
            let switch = core::LLVMBuildSwitch(self.raw, value.0, default.0, cases.len() as u32);
            for (case, target) in cases {
                core::LLVMAddCase(switch, case.0, target.0);
            }
        }
    }

    /// Returns nothing, one value, or several as a structure.
    pub fn return_values(&self, values: &[Value]) {
        let (start, count) = raw(values);
        unsafe {
            match values {
                [] => core::LLVMBuildRetVoid(self.raw),
                [value] => core::LLVMBuildRet(self.raw, value.0),
                _ => core::LLVMBuildAggregateRet(self.raw, start, count),
            };
        }
    }

    pub fn unreachable(&self) {
        unsafe { core::LLVMBuildUnreachable(self.raw) };
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { core::LLVMDisposeBuilder(self.raw) }
    }
}

fn aligned(access: Value, alignment: u64) -> Value {
    unsafe { core::LLVMSetAlignment(access.0, alignment as u32) };
    access
}
