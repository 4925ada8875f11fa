//! Structural matching of two types.

use apus_types::{FunctionParam, FunctionType, List, Ownership, Ty, TyKind};
use smallvec::SmallVec;

/// Walks two types side by side. `leaf` sees each pair of unequal parts first, and may decide whether they match.
pub(super) fn unify(left: Ty, right: Ty, leaf: &mut dyn FnMut(Ty, Ty) -> Option<bool>) -> bool {
    if left == right || left.is_error() || right.is_error() {
        return true;
    }
    if let Some(verdict) = leaf(left, right) {
        return verdict;
    }
    if let (Some((decl, args)), Some((other, other_args))) = (left.as_nominal(), right.as_nominal()) {
        return decl == other && args.iter().zip(other_args).all(|(&left, right)| unify(left, right, leaf));
    }
    let same_kind = std::mem::discriminant(left.kind()) == std::mem::discriminant(right.kind());
    same_kind
        && shape(left) == shape(right)
        && children(left).into_iter().zip(children(right)).all(|(l, r)| unify(l, r, leaf))
}

fn shape(ty: Ty) -> Ty {
    ty.map_children(|_| Ty::void())
}

fn children(ty: Ty) -> SmallVec<[Ty; 4]> {
    let mut children = SmallVec::new();
    ty.kind().for_each_child(|child| children.push(child));
    children
}

/// A member's type without what may differ between a witness and its requirement: effects, borrowing or consuming,
/// whether closures escape, and whether an initializer can fail.
pub(super) fn comparable_type(function: &FunctionType, is_failable: bool) -> Ty {
    let params: List<FunctionParam> = function.without_concurrency().params.map(|param| FunctionParam {
        ownership: if param.is_inout() { Ownership::InOut } else { Ownership::Borrowed },
        ty: match *param.ty.kind() {
            TyKind::Function(closure) => {
                Ty::function(FunctionType { is_escaping: true, ..closure.without_concurrency() })
            }
            _ => param.ty,
        },
        ..param
    });
    let result = function.result.optional_payload().filter(|_| is_failable).unwrap_or(function.result);
    Ty::function(FunctionType::new(params, result))
}
