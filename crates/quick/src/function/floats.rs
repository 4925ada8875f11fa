//! Operations on floats of 32 and 64 bits. Between instructions, these are kept as their bits.

use apus_machine::{Cast, FloatPredicate, Intrinsic, Opcode, Type, Value};

use super::Emitter;
use crate::assembler::Reg::{R10, Rax, Rcx, Rdx};
use crate::assembler::{Arithmetic, Condition, Scalar, Shift, Xmm};
use crate::convention::WIDE;

const FIRST: Xmm = Xmm(0);
const SECOND: Xmm = Xmm(1);

pub(super) fn is_double(ty: Type) -> bool {
    ty.bits() == 64
}

impl Emitter<'_> {
    pub(super) fn load_float(&mut self, to: Xmm, value: Value) {
        self.load(R10, value);
        self.asm.move_to_vector(to, R10);
    }

    fn call_math(&mut self, [single, double]: [&'static str; 2], operands: &[Value]) {
        let ty = operands[0].ty();
        self.call_library(if is_double(ty) { double } else { single }, ty, operands);
    }

    pub(super) fn float_binary(&mut self, opcode: Opcode, a: Value, b: Value) {
        let operation = match opcode {
            Opcode::FAdd => Scalar::Add,
            Opcode::FSub => Scalar::Sub,
            Opcode::FMul => Scalar::Multiply,
            Opcode::FDiv => Scalar::Divide,
            _ => return self.call_math(["fmodf", "fmod"], &[a, b]),
        };
        self.load_float(FIRST, a);
        self.load_float(SECOND, b);
        self.asm.scalar(operation, is_double(a.ty()), FIRST, SECOND);
        self.asm.move_from_vector(Rax, FIRST, is_double(a.ty()));
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) {
        self.load_float(FIRST, a);
        self.load_float(SECOND, b);
        self.asm.compare_floats(is_double(a.ty()), SECOND, FIRST);
        match predicate {
            FloatPredicate::Less => self.asm.set(Condition::ABOVE, Rax),
            FloatPredicate::LessOrEqual => self.asm.set(Condition::BELOW.negated(), Rax),
            FloatPredicate::Equal => {
                self.asm.set(Condition::EQUAL, Rax);
                self.asm.set(Condition::UNORDERED.negated(), Rcx);
                self.asm.arithmetic(Arithmetic::And, Rax, Rcx);
            }
        }
    }

    pub(super) fn float_intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) {
        let (value, ty) = (operands[0], operands[0].ty());
        let sign = 1 << (ty.bits() - 1);
        let mode = match intrinsic {
            Intrinsic::NegateFloat => return self.binary(Opcode::Xor, value, Value::Bits(ty, sign)),
            Intrinsic::Absolute => return self.binary(Opcode::And, value, Value::Bits(ty, sign - 1)),
            Intrinsic::MultiplyAdd => return self.call_math(["fmaf", "fma"], operands),
            Intrinsic::RoundAwayFromZero => return self.call_math(["roundf", "round"], operands),
            Intrinsic::SquareRoot => None,
            Intrinsic::RoundToEven => Some(0),
            Intrinsic::Floor => Some(1),
            Intrinsic::Ceiling => Some(2),
            Intrinsic::RoundTowardZero => Some(3),
            _ => panic!("{intrinsic:?} gives no float"),
        };
        self.load_float(FIRST, value);
        match mode {
            Some(mode) => self.asm.round(is_double(ty), FIRST, mode),
            None => self.asm.scalar(Scalar::SquareRoot, is_double(ty), FIRST, FIRST),
        }
        self.asm.move_from_vector(Rax, FIRST, is_double(ty));
    }

    pub(super) fn float_cast(&mut self, kind: Cast, value: Value, to: Type) {
        let from = value.ty();
        if from == WIDE || to == WIDE {
            let [single, double] = match kind {
                Cast::SignedToFloat => ["__floattisf", "__floattidf"],
                Cast::UnsignedToFloat => ["__floatuntisf", "__floatuntidf"],
                Cast::FloatToSigned => ["__fixsfti", "__fixdfti"],
                _ => ["__fixunssfti", "__fixunsdfti"],
            };
            return self.call_library(if is_double(from) || is_double(to) { double } else { single }, to, &[value]);
        } else if !to.is_float() {
            return self.float_to_integer(value, to, kind == Cast::FloatToSigned);
        } else if from.is_float() {
            self.load_float(FIRST, value);
            self.asm.scalar(Scalar::Convert, is_double(from), FIRST, FIRST);
        } else {
            self.integer_to_float(value, is_double(to), kind == Cast::SignedToFloat);
        }
        self.asm.move_from_vector(Rax, FIRST, is_double(to));
    }

    fn integer_to_float(&mut self, value: Value, is_double: bool, is_signed: bool) {
        self.load_extended(Rax, value, is_signed);
        self.asm.signed_to_float(is_double, FIRST, Rax);
        if is_signed || value.ty().bits() < 64 {
            return;
        }
        // Half of a number that looks negative is converted and doubled. Keeping its last bit keeps the rounding.
        self.asm.test(Rax);
        self.asm.unless(Condition::NEGATIVE.negated(), |asm| {
            asm.copy(Rcx, Rax);
            asm.shift_by(Shift::Right, Rax, 1);
            asm.with_constant(Arithmetic::And, Rcx, 1);
            asm.arithmetic(Arithmetic::Or, Rax, Rcx);
            asm.signed_to_float(is_double, FIRST, Rax);
            asm.scalar(Scalar::Add, is_double, FIRST, FIRST);
        });
    }

    fn float_to_integer(&mut self, value: Value, to: Type, is_signed: bool) {
        let is_double = is_double(value.ty());
        self.load_float(FIRST, value);
        self.asm.float_to_signed(is_double, Rax, FIRST);
        if is_signed || to.bits() < 64 {
            return self.asm.zero_extend(Rax, to.bits());
        }
        // From 2^63 up the conversion gives the top bit alone, and the rest comes from converting the excess.
        self.load_float(SECOND, value.ty().float_constant(2f64.powi(63)));
        self.asm.scalar(Scalar::Sub, is_double, FIRST, SECOND);
        self.asm.float_to_signed(is_double, Rcx, FIRST);
        self.asm.spread_sign();
        self.asm.arithmetic(Arithmetic::And, Rcx, Rdx);
        self.asm.arithmetic(Arithmetic::Or, Rax, Rcx);
    }
}
