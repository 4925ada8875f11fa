//! Built-in operations on constants, and questions about types. The rest of arithmetic is left to LLVM: folding here
//! only has to decide the branches that would otherwise make a function look too big to inline.

use apus_sil::{BuiltinOp, Inst, Op, Value};
use apus_types::{BuiltinType, Ty, TyKind};

use super::Simplifier;
use crate::Level;

impl Simplifier<'_, '_> {
    pub(super) fn fold_builtin(&mut self, op: BuiltinOp, types: &[Ty], inst: &Inst) -> Option<Value> {
        let value = match op {
            BuiltinOp::IsDebugBuild => (self.level == Level::None).into(),
            BuiltinOp::IsUncheckedBuild => (self.level == Level::Unchecked).into(),
            BuiltinOp::IsTrivial if types[0].is_concrete() => self.builder.typing.is_trivial(types[0]).into(),
            BuiltinOp::IsSameType if types[0] == types[1] || types.iter().all(|ty| ty.is_concrete()) => {
                (types[0] == types[1]).into()
            }
            BuiltinOp::Bitcast if types[0] == types[1] => return Some(self.builder.copy(inst.args[0])),
            BuiltinOp::Zext | BuiltinOp::Sext if types[0] == types[1] => return Some(inst.args[0]),
            BuiltinOp::Add | BuiltinOp::Sub | BuiltinOp::Or | BuiltinOp::Xor | BuiltinOp::Shl | BuiltinOp::Lshr
                if self.constant(inst.args[1]) == Some(0) =>
            {
                return Some(inst.args[0]);
            }
            BuiltinOp::Xor if let Some(original) = self.negated_twice(inst) => return Some(original),
            _ => self.fold_arithmetic(op, &inst.args)?,
        };
        let ty = self.integer_type(inst.result())?;
        Some(self.builder.integer(value, ty))
    }

    /// Turns the sum of a checked addition into a plain one, which LLVM can keep in a constant even of an address.
    pub(super) fn make_wrapping(&self, field: &mut Inst) {
        if matches!(field.op, Op::Field(0))
            && self.constants.contains(field.args[0])
            && let Some(Inst {
                op: Op::Builtin(BuiltinOp::UaddOverflow | BuiltinOp::SaddOverflow, types), args, ..
            }) = self.definition(field.args[0])
        {
            (field.op, field.args) = (Op::Builtin(BuiltinOp::Add, *types), args.clone());
        }
    }

    fn negated_twice(&self, outer: &Inst) -> Option<Value> {
        let inner = self.definition(outer.args[0]).filter(|inner| inner.op == outer.op)?;
        (self.constant(inner.args[1])? == self.constant(outer.args[1])?).then_some(inner.args[0])
    }

    /// The result (0) or the overflow flag (1) of checked arithmetic on constants.
    pub(super) fn fold_checked(&mut self, pair: Value, field: u32, result: Value) -> Option<Value> {
        let &Inst { op: Op::Builtin(op, _), ref args, .. } = self.definition(pair)? else { return None };
        let [a, b] = args[..] else { return None };
        let bits = self.integer_type(a)?.integer_bits().filter(|&bits| bits <= 64)?;
        let is_signed = matches!(op, BuiltinOp::SaddOverflow | BuiltinOp::SsubOverflow | BuiltinOp::SmulOverflow);
        let read = |it: u128| {
            if is_signed { (it << (128 - bits)) as i128 >> (128 - bits) } else { (it & ((1 << bits) - 1)) as i128 }
        };
        let (a, b) = (read(self.constant(a)?), read(self.constant(b)?));
        let exact = match op {
            BuiltinOp::SaddOverflow | BuiltinOp::UaddOverflow => a + b,
            BuiltinOp::SsubOverflow | BuiltinOp::UsubOverflow => a - b,
            BuiltinOp::SmulOverflow | BuiltinOp::UmulOverflow => a.checked_mul(b)?,
            _ => return None,
        };
        let value = if field == 0 { exact } else { (read(exact as u128) != exact).into() };
        Some(self.builder.integer(value, self.integer_type(result)?))
    }

    fn integer_type(&self, value: Value) -> Option<BuiltinType> {
        match *self.builder.ty(value).kind() {
            TyKind::Builtin(ty) => ty.integer_bits().map(|_| ty),
            _ => None,
        }
    }

    fn fold_arithmetic(&self, op: BuiltinOp, args: &[Value]) -> Option<i128> {
        let (&first, &last) = args.first().zip(args.last())?;
        let (a, b) = (self.constant(first)?, self.constant(last)?);
        let unused_bits = 128 - self.integer_type(first)?.integer_bits()?;
        let width = u128::from(128 - unused_bits);
        let signed = |bits: u128| (bits << unused_bits) as i128 >> unused_bits;
        Some(match op {
            BuiltinOp::Add => a.wrapping_add(b) as i128,
            BuiltinOp::Sub => a.wrapping_sub(b) as i128,
            BuiltinOp::Mul => a.wrapping_mul(b) as i128,
            BuiltinOp::And => (a & b) as i128,
            BuiltinOp::Or => (a | b) as i128,
            BuiltinOp::Xor => (a ^ b) as i128,
            BuiltinOp::Shl if b < width => (a << b) as i128,
            BuiltinOp::Lshr if b < width => (a >> b) as i128,
            BuiltinOp::Ashr if b < width => signed(a) >> b,
            BuiltinOp::AssumeNonNegative => a as i128,
            BuiltinOp::Eq => (a == b).into(),
            BuiltinOp::Ne => (a != b).into(),
            BuiltinOp::Ult => (a < b).into(),
            BuiltinOp::Ule => (a <= b).into(),
            BuiltinOp::Slt => (signed(a) < signed(b)).into(),
            BuiltinOp::Sle => (signed(a) <= signed(b)).into(),
            BuiltinOp::Zext | BuiltinOp::Expect => a as i128,
            BuiltinOp::Sext => signed(a),
            _ => return None,
        })
    }
}
