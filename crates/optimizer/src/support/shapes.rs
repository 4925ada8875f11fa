//! Rough facts about the representation of values, for passes that need no exact layout.

use apus_sil::analysis::Definitions;
use apus_sil::{Body, BuiltinOp, Inst, Op, Typing};
use apus_types::{BuiltinType, Ty, TyKind};

/// Whether a value may be, hold or hide an address that nothing counts.
pub fn may_hold_pointer(typing: Typing<'_>, ty: Ty) -> bool {
    match ty.kind() {
        TyKind::Builtin(builtin) => *builtin == BuiltinType::RawPointer,
        TyKind::Metatype(_) | TyKind::ExistentialMetatype(_) | TyKind::Box(_) => false,
        TyKind::Nominal { .. } | TyKind::Tuple(_) => parts(typing, ty).any(|part| may_hold_pointer(typing, part)),
        _ => true,
    }
}

/// The fields of a struct or tuple, or the payloads of an enum.
pub fn parts(typing: Typing<'_>, ty: Ty) -> impl Iterator<Item = Ty> {
    typing.fields(ty).into_iter().chain(typing.payloads(ty).iter().flatten().copied())
}

/// A size in bytes that a value of a concrete type seldom exceeds.
pub fn rough_size(typing: Typing<'_>, ty: Ty) -> u32 {
    let sizes = || parts(typing, ty).map(|part| rough_size(typing, part));
    match *ty.kind() {
        TyKind::Builtin(BuiltinType::Int128) | TyKind::Function(_) | TyKind::ExistentialMetatype(_) => 16,
        TyKind::Existential(existential) => 32 + 8 * existential.protocols.len() as u32,
        TyKind::Nominal { .. } if !typing.payloads(ty).is_empty() => sizes().max().unwrap_or(0).saturating_add(8),
        TyKind::Nominal { decl, .. } if typing.cx.is_class(decl) => 8,
        TyKind::Nominal { .. } | TyKind::Tuple(_) => sizes().fold(0, u32::saturating_add),
        _ => 8,
    }
}

/// Whether the result is a constant that refers to no object, if the operands are.
pub fn is_constant_op(op: &Op) -> bool {
    match op {
        Op::Integer(_) | Op::Float(_) | Op::Bytes(_) | Op::Aggregate(_) | Op::Enum(..) | Op::Field(_) => true,
        Op::Builtin(op, _) => op.is_pure() && *op != BuiltinOp::EmptyStorage,
        _ => false,
    }
}

/// The element type and the number of elements that an `allocateWithTail` makes room for, if that is a constant.
pub fn tail_length(body: &Body, definitions: &Definitions, allocation: &Inst) -> Option<(Ty, u32)> {
    let Op::Builtin(BuiltinOp::AllocateWithTail, types) = allocation.op else { return None };
    let bytes = definitions.inst(body, allocation.args[1]).filter(|bytes| bytes.op == Op::Field(0))?;
    let product = definitions.inst(body, bytes.args[0])?;
    let operand = |index: usize| Some(&definitions.inst(body, *product.args.get(index)?)?.op);
    match (&product.op, operand(0)?, operand(1)?) {
        (Op::Builtin(BuiltinOp::SmulOverflow, _), &Op::Integer(count), Op::Builtin(BuiltinOp::StrideOf, of))
            if of[0] == types[1] && of[0].is_concrete() =>
        {
            Some((of[0], count.try_into().ok()?))
        }
        _ => None,
    }
}
