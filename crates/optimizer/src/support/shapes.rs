//! Rough facts about the representation of values, for passes that need no exact layout.

use apus_sil::{BuiltinOp, Op, Typing};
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
