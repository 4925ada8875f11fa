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
        let signed = |bits: u128| (bits << unused_bits) as i128 >> unused_bits;
        Some(match op {
            BuiltinOp::Add => a.wrapping_add(b) as i128,
            BuiltinOp::Sub => a.wrapping_sub(b) as i128,
            BuiltinOp::Mul => a.wrapping_mul(b) as i128,
            BuiltinOp::And => (a & b) as i128,
            BuiltinOp::Or => (a | b) as i128,
            BuiltinOp::Xor => (a ^ b) as i128,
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
