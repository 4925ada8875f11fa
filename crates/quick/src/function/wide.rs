//! Operations on integers of 128 bits.

use apus_machine::{Inst, IntPredicate, Intrinsic, Opcode, Value};

use super::Emitter;
use super::integers::{arithmetic, condition, shift};
use crate::assembler::Reg::{R8, R9, R10, R11, Rax, Rcx, Rdi, Rdx, Rsi};
use crate::assembler::{Arithmetic, Condition, Reg, Shift, Widening};
use crate::convention::WIDE;

impl Emitter<'_> {
    pub(super) fn wide_binary(&mut self, opcode: Opcode, a: Value, b: Value) {
        let divider = match opcode {
            Opcode::SDiv => "__divti3",
            Opcode::UDiv => "__udivti3",
            Opcode::SRem => "__modti3",
            Opcode::URem => "__umodti3",
            _ => return self.wide_in_line(opcode, a, b),
        };
        self.call_library(divider, WIDE, &[a, b]);
    }

    fn wide_in_line(&mut self, opcode: Opcode, a: Value, b: Value) {
        self.load_pair(Rcx, Rsi, b);
        self.load_pair(Rax, Rdx, a);
        if let Some(operation) = arithmetic(opcode) {
            self.on_both_halves(operation);
        } else if let Some(shift) = shift(opcode) {
            self.wide_shift(shift);
        } else {
            self.asm.multiply(Rdx, Rcx);
            self.asm.multiply(Rsi, Rax);
            self.asm.arithmetic(Arithmetic::Add, Rsi, Rdx);
            self.asm.widening(Widening::Multiply, Rcx);
            self.asm.arithmetic(Arithmetic::Add, Rdx, Rsi);
        }
    }

    fn on_both_halves(&mut self, operation: Arithmetic) {
        let on_high = match operation {
            Arithmetic::Add => Arithmetic::AddWithCarry,
            Arithmetic::Sub => Arithmetic::SubWithBorrow,
            other => other,
        };
        self.asm.arithmetic(operation, Rax, Rcx);
        self.asm.arithmetic(on_high, Rdx, Rsi);
    }

    /// The processor shifts by the count modulo 64.
    fn wide_shift(&mut self, shift: Shift) {
        let (toward, from) = if shift == Shift::Left { (Rdx, Rax) } else { (Rax, Rdx) };
        self.asm.shift_from(shift, toward, from);
        self.asm.shift(shift, from);
        self.asm.with_constant(Arithmetic::And, Rcx, 64);
        self.asm.unless(Condition::EQUAL, |asm| {
            asm.copy(toward, from);
            match shift {
                Shift::SignedRight => asm.spread_sign(),
                _ => asm.constant(from, 0),
            }
        });
    }

    pub(super) fn wide_overflowing(&mut self, inst: Inst, opcode: Opcode, is_signed: bool, a: Value, b: Value) {
        if opcode == Opcode::Mul {
            self.load_pair(R8, R9, a);
            self.load_pair(Rcx, Rsi, b);
            if is_signed { self.checked_signed_product() } else { self.checked_product() }
        } else {
            self.wide_in_line(opcode, a, b);
            self.asm.set(if is_signed { Condition::OVERFLOW } else { Condition::BELOW }, R10);
        }
        self.keep_with_flag(inst, WIDE, R10);
    }

    fn overflow_if(&mut self, condition: Condition) {
        self.asm.set(condition, R11);
        self.asm.arithmetic(Arithmetic::Or, R10, R11);
    }

    /// Multiplies `r9:r8` by `rsi:rcx`, and sets `r10` to whether that overflows.
    fn checked_product(&mut self) {
        for (high, flag) in [(R9, R10), (Rsi, R11)] {
            self.asm.test(high);
            self.asm.set(Condition::EQUAL.negated(), flag);
        }
        self.asm.arithmetic(Arithmetic::And, R10, R11);
        self.asm.constant(Rdi, 0);
        for (high, low) in [(R9, Rcx), (Rsi, R8)] {
            self.asm.copy(Rax, high);
            self.asm.widening(Widening::Multiply, low);
            self.overflow_if(Condition::OVERFLOW);
            self.asm.arithmetic(Arithmetic::Add, Rdi, Rax);
        }
        self.asm.copy(Rax, R8);
        self.asm.widening(Widening::Multiply, Rcx);
        self.asm.arithmetic(Arithmetic::Add, Rdx, Rdi);
        self.overflow_if(Condition::BELOW);
    }

    /// Negates a pair if `sign` is all ones, and leaves it alone if that is zero.
    fn apply_sign(&mut self, low: Reg, high: Reg, sign: Reg) {
        [low, high].into_iter().for_each(|half| self.asm.arithmetic(Arithmetic::Xor, half, sign));
        self.asm.arithmetic(Arithmetic::Sub, low, sign);
        self.asm.arithmetic(Arithmetic::SubWithBorrow, high, sign);
    }

    /// The product of the magnitudes fits if giving it its sign makes it zero, or a number of that sign.
    fn checked_signed_product(&mut self) {
        for (low, high, sign) in [(R8, R9, Rax), (Rcx, Rsi, Rdx)] {
            self.asm.copy(sign, high);
            self.asm.shift_by(Shift::SignedRight, sign, 63);
            self.apply_sign(low, high, sign);
        }
        self.asm.arithmetic(Arithmetic::Xor, Rax, Rdx);
        self.asm.push(Rax);
        self.checked_product();
        self.asm.pop(Rdi);
        self.apply_sign(Rax, Rdx, Rdi);
        self.asm.arithmetic(Arithmetic::Xor, Rdi, Rdx);
        self.asm.copy(Rcx, Rax);
        self.asm.arithmetic(Arithmetic::Or, Rcx, Rdx);
        self.asm.copy_if(Condition::EQUAL, Rdi, Rcx);
        self.asm.test(Rdi);
        self.overflow_if(Condition::NEGATIVE);
    }

    /// Works on each half, and joins the results.
    pub(super) fn wide_intrinsic(&mut self, intrinsic: Intrinsic, value: Value) {
        let (low, high) = if intrinsic == Intrinsic::LeadingZeros { (Rdx, Rsi) } else { (Rsi, Rdx) };
        self.load_pair(low, high, value);
        for half in [Rsi, Rdx] {
            self.asm.copy(Rax, half);
            self.on_bits(intrinsic, 64);
            self.asm.copy(half, Rax);
        }
        if intrinsic == Intrinsic::SwapBytes {
            return self.asm.copy(Rdx, Rsi);
        }
        self.asm.constant(Rdx, 0);
        if intrinsic != Intrinsic::CountOnes {
            // The zeros of the second half only count when the first has nothing else.
            self.asm.with_constant(Arithmetic::Compare, Rsi, 64);
            self.asm.copy_if(Condition::EQUAL.negated(), Rax, Rdx);
        }
        self.asm.arithmetic(Arithmetic::Add, Rax, Rsi);
    }

    pub(super) fn wide_compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Condition {
        // A subtraction in two steps sets every flag but the one for zero.
        let mirrored = match predicate {
            IntPredicate::Greater => Some(IntPredicate::Less),
            IntPredicate::LessOrEqual => Some(IntPredicate::GreaterOrEqual),
            IntPredicate::Above => Some(IntPredicate::Below),
            IntPredicate::BelowOrEqual => Some(IntPredicate::AboveOrEqual),
            _ => None,
        };
        if let Some(mirrored) = mirrored {
            return self.wide_compare(mirrored, b, a);
        }
        self.wide_in_line(Opcode::Sub, a, b);
        if matches!(predicate, IntPredicate::Equal | IntPredicate::NotEqual) {
            self.asm.arithmetic(Arithmetic::Or, Rax, Rdx);
        }
        condition(predicate)
    }
}
