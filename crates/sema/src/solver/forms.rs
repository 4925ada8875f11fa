//! Small questions about the form of a type, which need no context.

use apus_types::{FunctionType, TupleElement, Ty, TyKind};

/// A function type made escaping. Other types are unchanged.
pub fn escaping(ty: Ty) -> Ty {
    match ty.as_function() {
        Some(function) if !function.is_escaping => Ty::function(FunctionType { is_escaping: true, ..*function }),
        _ => ty,
    }
}

pub fn has_labels(ty: Ty) -> bool {
    ty.as_tuple().into_iter().flatten().any(|element| element.label.is_some())
}

pub fn without_optionals(ty: Ty) -> Ty {
    ty.optional_payload().map_or(ty, without_optionals)
}

/// The instance type of a metatype. Other types are unchanged.
pub fn without_metatype(ty: Ty) -> Ty {
    ty.metatype_instance().unwrap_or(ty)
}

/// Whether two types could be the same, going by their outermost forms. `declared` may be generic.
pub fn may_equal(actual: Ty, declared: Ty) -> bool {
    match (actual.kind(), declared.kind()) {
        (TyKind::Nominal { decl: a, .. }, TyKind::Nominal { decl: b, .. }) => a == b,
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

/// Whether the elements correspond by position: each label is in the same place in the other tuple, or not there at all.
pub fn labels_agree(a: &[TupleElement], b: &[TupleElement]) -> bool {
    let agree = |(x, y): (&TupleElement, &TupleElement)| match (x.label, y.label) {
        (Some(_), None) => position_of(x, b).is_none(),
        (None, Some(_)) => position_of(y, a).is_none(),
        (x, y) => x == y,
    };
    a.len() == b.len() && a.iter().zip(b).all(agree)
}

/// Of the element with the same label.
fn position_of(element: &TupleElement, tuple: &[TupleElement]) -> Option<usize> {
    let label = element.label?;
    tuple.iter().position(|other| other.label == Some(label))
}

/// Where each element of `to` is in `from`, if their labels put them in another order.
pub fn shuffle(from: &[TupleElement], to: &[TupleElement]) -> Option<Vec<usize>> {
    if from.len() != to.len() || labels_agree(from, to) {
        return None;
    }
    let mut unclaimed = (0..from.len()).filter(|&index| position_of(&from[index], to).is_none());
    let source = |wanted: &TupleElement| {
        let fits = |&index: &usize| wanted.label.is_none() || from[index].label.is_none();
        position_of(wanted, from).or_else(|| unclaimed.next().filter(fits))
    };
    to.iter().map(source).collect()
}
