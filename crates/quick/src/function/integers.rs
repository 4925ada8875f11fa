//! Operations on integers of up to 64 bits, which are kept extended with zeros.

use apus_machine::{Cast, Inst, IntPredicate, Intrinsic, Opcode, Type, Value};

use super::Emitter;
use crate::assembler::Reg::{R10, Rax, Rcx, Rdx, Rsi};
use crate::assembler::{Arithmetic, Condition, Reg, Shift, Widening, Xmm};
use crate::convention::{Record, WIDE};

pub(super) fn condition(predicate: IntPredicate) -> Condition {
    match predicate {
        IntPredicate::Equal => Condition::EQUAL,
        IntPredicate::NotEqual => Condition::EQUAL.negated(),
        IntPredicate::Less => Condition::LESS,
        IntPredicate::LessOrEqual => Condition::GREATER.negated(),
        IntPredicate::Greater => Condition::GREATER,
        IntPredicate::GreaterOrEqual => Condition::LESS.negated(),
        IntPredicate::Below => Condition::BELOW,
        IntPredicate::BelowOrEqual => Condition::ABOVE.negated(),
        IntPredicate::Above => Condition::ABOVE,
        IntPredicate::AboveOrEqual => Condition::BELOW.negated(),
    }
}

pub(super) fn arithmetic(opcode: Opcode) -> Option<Arithmetic> {
    Some(match opcode {
        Opcode::Add => Arithmetic::Add,
        Opcode::Sub => Arithmetic::Sub,
        Opcode::And => Arithmetic::And,
        Opcode::Or => Arithmetic::Or,
        Opcode::Xor => Arithmetic::Xor,
        _ => return None,
    })
}

pub(super) fn shift(opcode: Opcode) -> Option<Shift> {
    Some(match opcode {
        Opcode::Shl => Shift::Left,
        Opcode::LShr => Shift::Right,
        Opcode::AShr => Shift::SignedRight,
        _ => return None,
    })
}

impl Emitter<'_> {
    fn load_operands(&mut self, a: Value, b: Value, is_signed: bool) {
        self.load_extended(Rcx, b, is_signed);
        self.load_extended(Rax, a, is_signed);
    }

    fn operate(&mut self, operation: Arithmetic, a: Value, b: Value, is_signed: bool) {
        let is_positive = |&bits: &u64| !is_signed || bits >> (b.ty().bits() - 1) == 0;
        match b.as_integer().filter(is_positive).and_then(|bits| i32::try_from(bits).ok()) {
            Some(constant) => {
                self.load_extended(Rax, a, is_signed);
                self.asm.with_constant(operation, Rax, constant);
            }
            None => {
                self.load_operands(a, b, is_signed);
                self.asm.arithmetic(operation, Rax, Rcx);
            }
        }
    }

    pub(super) fn binary(&mut self, opcode: Opcode, a: Value, b: Value) {
        let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem | Opcode::AShr);
        if let Some(operation) = arithmetic(opcode) {
            self.operate(operation, a, b, false);
        } else {
            self.load_operands(a, b, is_signed);
            match shift(opcode) {
                Some(shift) => self.asm.shift(shift, Rax),
                None if opcode == Opcode::Mul => self.asm.multiply(Rax, Rcx),
                None => self.divide(is_signed, matches!(opcode, Opcode::SRem | Opcode::URem)),
            }
        }
        if is_signed || matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl) {
            self.asm.zero_extend(Rax, a.ty().bits());
        }
    }

    fn divide(&mut self, is_signed: bool, gives_remainder: bool) {
        match is_signed {
            true => self.asm.spread_sign(),
            false => self.asm.constant(Rdx, 0),
        }
        self.asm.widening(if is_signed { Widening::SignedDivide } else { Widening::Divide }, Rcx);
        self.asm.copy(Rax, if gives_remainder { Rdx } else { Rax });
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Condition {
        self.operate(Arithmetic::Compare, a, b, predicate.is_signed());
        condition(predicate)
    }

    /// Up to 32 bits, the exact result fits a register, and has overflowed if narrowing changes it.
    pub(super) fn overflowing(&mut self, inst: Inst, opcode: Opcode, is_signed: bool, a: Value, b: Value) {
        let ty = a.ty();
        self.load_operands(a, b, is_signed);
        match arithmetic(opcode) {
            Some(operation) => self.asm.arithmetic(operation, Rax, Rcx),
            None if is_signed => self.asm.multiply(Rax, Rcx),
            None => self.asm.widening(Widening::Multiply, Rcx),
        }
        let mut overflowed = if is_signed { Condition::OVERFLOW } else { Condition::BELOW };
        if ty.bits() < 64 {
            self.asm.copy(Rcx, Rax);
            match is_signed {
                true => self.asm.sign_extend(Rcx, ty.bits()),
                false => self.asm.zero_extend(Rcx, ty.bits()),
            }
            self.asm.arithmetic(Arithmetic::Compare, Rcx, Rax);
            overflowed = Condition::EQUAL.negated();
        }
        self.asm.set(overflowed, Rcx);
        self.keep_with_flag(inst, ty, Rcx);
    }

    /// Stores the two results of an instruction: the one that it has just computed, and a bit.
    pub(super) fn keep_with_flag(&mut self, inst: Inst, ty: Type, flag: Reg) {
        let home = self.result_home(inst);
        self.store_words(home, ty);
        self.asm.store(home.plus(Record::new(&[ty, Type::Integer(1)]).offsets[1]), flag, 1);
    }

    pub(super) fn cast(&mut self, kind: Cast, value: Value, to: Type) {
        if to.is_float() || value.ty().is_float() {
            return self.float_cast(kind, value, to);
        }
        self.load_extended(Rax, value, kind == Cast::SignExtend);
        match kind {
            _ if to != WIDE => self.asm.zero_extend(Rax, to.bits()),
            Cast::SignExtend => self.asm.spread_sign(),
            _ => self.asm.constant(Rdx, 0),
        }
    }

    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) {
        self.load(R10, condition);
        self.load_pair(Rcx, Rsi, otherwise);
        self.load_pair(Rax, Rdx, then);
        self.asm.test(R10);
        self.asm.copy_if(Condition::EQUAL, Rax, Rcx);
        if then.ty() == WIDE {
            self.asm.copy_if(Condition::EQUAL, Rdx, Rsi);
        }
    }

    pub(super) fn integer_intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) {
        if matches!(intrinsic, Intrinsic::MatchBytes | Intrinsic::TopBits) {
            return self.byte_mask(operands[0], operands.get(1).copied());
        }
        self.load(Rax, operands[0]);
        self.on_bits(intrinsic, operands[0].ty().bits());
    }

    /// Counts or reorders the low bits of `rax`, by way of `rcx`.
    pub(super) fn on_bits(&mut self, intrinsic: Intrinsic, bits: u32) {
        match intrinsic {
            Intrinsic::CountOnes => self.asm.count_ones(Rax),
            Intrinsic::TrailingZeros => self.find_bit(false, bits.into()),
            Intrinsic::LeadingZeros => {
                self.find_bit(true, u64::MAX);
                self.asm.constant(Rcx, u64::from(bits) - 1);
                self.asm.arithmetic(Arithmetic::Sub, Rcx, Rax);
                self.asm.copy(Rax, Rcx);
            }
            Intrinsic::SwapBytes => {
                self.asm.swap_bytes(Rax);
                self.asm.shift_by(Shift::Right, Rax, 64 - bits);
            }
            _ => panic!("{intrinsic:?} gives no integer"),
        }
    }

    fn find_bit(&mut self, is_highest: bool, if_none: u64) {
        self.asm.constant(Rcx, if_none);
        self.asm.find_bit(Rax, is_highest);
        self.asm.copy_if(Condition::EQUAL, Rax, Rcx);
    }

    fn byte_mask(&mut self, pointer: Value, wanted: Option<Value>) {
        let bytes = self.memory(Rcx, pointer);
        self.asm.load_vector(Xmm(0), bytes);
        if let Some(byte) = wanted {
            self.load(Rax, byte);
            self.asm.constant(Rcx, u64::from_le_bytes([1; 8]));
            self.asm.multiply(Rax, Rcx);
            self.asm.move_to_vector(Xmm(1), Rax);
            self.asm.duplicate_word(Xmm(1));
            self.asm.match_bytes(Xmm(0), Xmm(1));
        }
        self.asm.top_bits(Rax, Xmm(0));
    }
}
