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

pub fn labels_agree(a: &[TupleElement], b: &[TupleElement]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.label.is_none() || b.label.is_none() || a.label == b.label)
}

/// Where each element of `to` is in `from`, if their labels put them in another order.
pub fn shuffle(from: &[TupleElement], to: &[TupleElement]) -> Option<Vec<usize>> {
    if from.len() != to.len() || labels_agree(from, to) {
        return None;
    }
    let is_wanted = |own: &TupleElement| own.label.is_some() && to.iter().any(|wanted| wanted.label == own.label);
    let mut others = (0..from.len()).filter(|&index| !is_wanted(&from[index]));
    let position = |wanted: &TupleElement| match wanted.label {
        Some(_) => from.iter().position(|own| own.label == wanted.label),
        None => others.next(),
    };
    to.iter().map(position).collect()
}
