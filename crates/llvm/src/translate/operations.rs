//! The instructions that do not end a block.

use std::ffi::c_char;

use apus_machine::{Cast, FloatPredicate, IntPredicate, Intrinsic, Op, Opcode, Type};
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate, core};

use super::{Translator, convention_number, raw};

const UNNAMED: *const c_char = c"".as_ptr();

fn opcode(opcode: Opcode) -> LLVMOpcode {
    match opcode {
        Opcode::Add => LLVMOpcode::LLVMAdd,
        Opcode::Sub => LLVMOpcode::LLVMSub,
        Opcode::Mul => LLVMOpcode::LLVMMul,
        Opcode::SDiv => LLVMOpcode::LLVMSDiv,
        Opcode::UDiv => LLVMOpcode::LLVMUDiv,
        Opcode::SRem => LLVMOpcode::LLVMSRem,
        Opcode::URem => LLVMOpcode::LLVMURem,
        Opcode::And => LLVMOpcode::LLVMAnd,
        Opcode::Or => LLVMOpcode::LLVMOr,
        Opcode::Xor => LLVMOpcode::LLVMXor,
        Opcode::Shl => LLVMOpcode::LLVMShl,
        Opcode::LShr => LLVMOpcode::LLVMLShr,
        Opcode::AShr => LLVMOpcode::LLVMAShr,
        Opcode::FAdd => LLVMOpcode::LLVMFAdd,
        Opcode::FSub => LLVMOpcode::LLVMFSub,
        Opcode::FMul => LLVMOpcode::LLVMFMul,
        Opcode::FDiv => LLVMOpcode::LLVMFDiv,
        Opcode::FRem => LLVMOpcode::LLVMFRem,
    }
}

fn predicate(predicate: IntPredicate) -> LLVMIntPredicate {
    match predicate {
        IntPredicate::Equal => LLVMIntPredicate::LLVMIntEQ,
        IntPredicate::NotEqual => LLVMIntPredicate::LLVMIntNE,
        IntPredicate::Less => LLVMIntPredicate::LLVMIntSLT,
        IntPredicate::LessOrEqual => LLVMIntPredicate::LLVMIntSLE,
        IntPredicate::Greater => LLVMIntPredicate::LLVMIntSGT,
        IntPredicate::GreaterOrEqual => LLVMIntPredicate::LLVMIntSGE,
        IntPredicate::Below => LLVMIntPredicate::LLVMIntULT,
        IntPredicate::BelowOrEqual => LLVMIntPredicate::LLVMIntULE,
        IntPredicate::Above => LLVMIntPredicate::LLVMIntUGT,
        IntPredicate::AboveOrEqual => LLVMIntPredicate::LLVMIntUGE,
    }
}

fn float_predicate(predicate: FloatPredicate) -> LLVMRealPredicate {
    match predicate {
        FloatPredicate::Equal => LLVMRealPredicate::LLVMRealOEQ,
        FloatPredicate::Less => LLVMRealPredicate::LLVMRealOLT,
        FloatPredicate::LessOrEqual => LLVMRealPredicate::LLVMRealOLE,
    }
}

fn aligned(access: LLVMValueRef, alignment: u32) -> LLVMValueRef {
    unsafe { core::LLVMSetAlignment(access, alignment) };
    access
}

impl Translator<'_> {
    pub(super) fn operation(&mut self, op: Op, result: Type, operands: &[LLVMValueRef]) -> LLVMValueRef {
        let (b, ty) = (self.builder, self.ty(result));
        unsafe {
            match (op, operands) {
                (Op::Binary(code), &[x, y]) => core::LLVMBuildBinOp(b, opcode(code), x, y, UNNAMED),
                (Op::Compare(test), &[x, y]) => core::LLVMBuildICmp(b, predicate(test), x, y, UNNAMED),
                (Op::CompareFloats(test), &[x, y]) => core::LLVMBuildFCmp(b, float_predicate(test), x, y, UNNAMED),
                (Op::Cast(kind), &[value]) => self.cast(kind, value, result),
                (Op::Select, &[condition, x, y]) => core::LLVMBuildSelect(b, condition, x, y, UNNAMED),
                (Op::Intrinsic(intrinsic), _) => self.intrinsic(intrinsic, operands),
                (Op::Index { stride, in_bounds }, &[base, mut index]) => {
                    let build = if in_bounds { core::LLVMBuildInBoundsGEP2 } else { core::LLVMBuildGEP2 };
                    build(b, self.bytes(stride), base, &mut index, 1, UNNAMED)
                }
                (Op::Slot { size, alignment }, _) => {
                    aligned(core::LLVMBuildAlloca(b, self.bytes(size), UNNAMED), alignment)
                }
                (Op::DynamicSlot { alignment }, &[size]) => {
                    aligned(core::LLVMBuildArrayAlloca(b, self.bytes(1), size, UNNAMED), alignment)
                }
                (Op::Load { alignment }, &[address]) => {
                    aligned(core::LLVMBuildLoad2(b, ty, address, UNNAMED), alignment)
                }
                (Op::Store { alignment }, &[value, address]) => {
                    aligned(core::LLVMBuildStore(b, value, address), alignment)
                }
                (Op::CopyBytes { alignment }, &[to, from, count]) => {
                    core::LLVMBuildMemCpy(b, to, alignment, from, alignment, count)
                }
                (Op::MoveBytes, &[to, from, count]) => core::LLVMBuildMemMove(b, to, 1, from, 1, count),
                (Op::FillBytes, &[to, byte, count]) => core::LLVMBuildMemSet(b, to, byte, count, 1),
                (Op::Call { signature, convention, is_tail }, [arguments @ .., callee]) => {
                    let (start, count) = raw(arguments);
                    let call = core::LLVMBuildCall2(b, self.signature(signature), *callee, start, count, UNNAMED);
                    core::LLVMSetInstructionCallConv(call, convention_number(convention));
                    // The convention alone guarantees this. LLVM 22 drops the stack arguments of a call marked `musttail`.
                    core::LLVMSetTailCall(call, is_tail.into());
                    call
                }
                (Op::Extract(index), &[several]) => core::LLVMBuildExtractValue(b, several, index, UNNAMED),
                (Op::Phi, _) => core::LLVMBuildPhi(b, ty, UNNAMED),
                _ => panic!("{op:?} has the wrong operands"),
            }
        }
    }

    fn cast(&self, kind: Cast, value: LLVMValueRef, to: Type) -> LLVMValueRef {
        let is_pointer = unsafe { core::LLVMTypeOf(value) } == self.ty(Type::Pointer);
        let opcode = match kind {
            Cast::Bits if is_pointer == to.is_pointer() => LLVMOpcode::LLVMBitCast,
            Cast::Bits if is_pointer => LLVMOpcode::LLVMPtrToInt,
            Cast::Bits => LLVMOpcode::LLVMIntToPtr,
            Cast::Truncate => LLVMOpcode::LLVMTrunc,
            Cast::ZeroExtend => LLVMOpcode::LLVMZExt,
            Cast::SignExtend => LLVMOpcode::LLVMSExt,
            Cast::ResizeFloat => return unsafe { core::LLVMBuildFPCast(self.builder, value, self.ty(to), UNNAMED) },
            Cast::SignedToFloat => LLVMOpcode::LLVMSIToFP,
            Cast::UnsignedToFloat => LLVMOpcode::LLVMUIToFP,
            Cast::FloatToSigned => LLVMOpcode::LLVMFPToSI,
            Cast::FloatToUnsigned => LLVMOpcode::LLVMFPToUI,
        };
        unsafe { core::LLVMBuildCast(self.builder, opcode, value, self.ty(to), UNNAMED) }
    }

    fn intrinsic(&self, intrinsic: Intrinsic, operands: &[LLVMValueRef]) -> LLVMValueRef {
        let zero_is_valid = [operands[0], self.integer(1, 0)];
        let (name, operands) = match intrinsic {
            Intrinsic::NegateFloat => return unsafe { core::LLVMBuildFNeg(self.builder, operands[0], UNNAMED) },
            Intrinsic::MatchBytes => return self.byte_mask(operands[0], IntPredicate::Equal, operands[1]),
            Intrinsic::TopBits => return self.byte_mask(operands[0], IntPredicate::Less, self.integer(8, 0)),
            Intrinsic::Overflowing { opcode, is_signed } => {
                let name = format!("{}{opcode:?}.with.overflow", if is_signed { 's' } else { 'u' });
                return self.call_intrinsic(&name.to_lowercase(), true, operands);
            }
            Intrinsic::Assume => return self.call_intrinsic("assume", false, operands),
            Intrinsic::CountOnes => ("ctpop", operands),
            Intrinsic::LeadingZeros => ("ctlz", &zero_is_valid[..]),
            Intrinsic::TrailingZeros => ("cttz", &zero_is_valid[..]),
            Intrinsic::SwapBytes => ("bswap", operands),
            Intrinsic::MultiplyAdd => ("fma", operands),
            Intrinsic::Absolute => ("fabs", operands),
            Intrinsic::SquareRoot => ("sqrt", operands),
            Intrinsic::Floor => ("floor", operands),
            Intrinsic::Ceiling => ("ceil", operands),
            Intrinsic::RoundTowardZero => ("trunc", operands),
            Intrinsic::RoundAwayFromZero => ("round", operands),
            Intrinsic::RoundToEven => ("roundeven", operands),
            Intrinsic::Expect => ("expect", operands),
            Intrinsic::StartLifetime => ("lifetime.start", operands),
        };
        self.call_intrinsic(name, true, operands)
    }

    /// An overloaded one is for the type of its first operand.
    fn call_intrinsic(&self, name: &str, is_overloaded: bool, operands: &[LLVMValueRef]) -> LLVMValueRef {
        let (name, (start, count)) = (format!("llvm.{name}"), raw(operands));
        unsafe {
            let (id, mut ty) =
                (core::LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()), core::LLVMTypeOf(operands[0]));
            let function = core::LLVMGetIntrinsicDeclaration(self.module.raw, id, &mut ty, is_overloaded.into());
            core::LLVMBuildCall2(self.builder, core::LLVMGlobalGetValueType(function), function, start, count, UNNAMED)
        }
    }

    /// A bit for each of 16 bytes that compares with `byte` as `test` says.
    fn byte_mask(&self, pointer: LLVMValueRef, test: IntPredicate, byte: LLVMValueRef) -> LLVMValueRef {
        let b = self.builder;
        unsafe {
            let [bytes, lanes] = [8, 32].map(|bits| core::LLVMVectorType(self.ty(Type::Integer(bits)), 16));
            let empty = core::LLVMGetUndef(bytes);
            let first = core::LLVMBuildInsertElement(b, empty, byte, self.integer(32, 0), UNNAMED);
            let spread = core::LLVMBuildShuffleVector(b, first, empty, core::LLVMConstNull(lanes), UNNAMED);
            let loaded = aligned(core::LLVMBuildLoad2(b, bytes, pointer, UNNAMED), 1);
            self.cast(Cast::Bits, core::LLVMBuildICmp(b, predicate(test), loaded, spread, UNNAMED), Type::Integer(16))
        }
    }
}
