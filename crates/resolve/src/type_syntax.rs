//! What can be told from a written type without resolving any name.

use apus_syntax::ast::{self, TypeKind, TypeRepr};
use apus_types::Ability;

/// Visits a written type and all its parts, in source order.
pub(crate) fn walk_type<'a>(repr: &'a TypeRepr, visit: &mut impl FnMut(&'a TypeRepr)) {
    visit(repr);
    let mut walk = |part: &'a TypeRepr| walk_type(part, visit);
    match &repr.kind {
        TypeKind::Named { base, arguments, .. } => base.as_deref().into_iter().chain(arguments).for_each(walk),
        TypeKind::Tuple(elements) => elements.iter().for_each(|element| walk(&element.ty)),
        TypeKind::Composition(parts) => parts.iter().for_each(walk),
        TypeKind::Function(function) => {
            function.params.iter().for_each(|param| walk(&param.ty));
            if let ast::Throws::Typed(thrown) = &function.effects.throws {
                walk(thrown);
            }
            walk(&function.result);
        }
        TypeKind::Dictionary(first, second) | TypeKind::InlineArray { count: first, element: second } => {
            walk(first);
            walk(second);
        }
        TypeKind::Paren(part)
        | TypeKind::Array(part)
        | TypeKind::Optional(part)
        | TypeKind::ImplicitlyUnwrapped(part)
        | TypeKind::Metatype(part)
        | TypeKind::ProtocolMetatype(part)
        | TypeKind::Opaque(part)
        | TypeKind::Existential(part)
        | TypeKind::Inverse(part)
        | TypeKind::PackExpansion(part)
        | TypeKind::PackElement(part)
        | TypeKind::Attributed { base: part, .. }
        | TypeKind::Specified { base: part, .. } => walk(part),
        TypeKind::Integer(_) | TypeKind::Placeholder | TypeKind::Error => {}
    }
}

pub(crate) fn opaque_parts(repr: &TypeRepr) -> Vec<&TypeRepr> {
    let mut parts = Vec::new();
    walk_type(repr, &mut |part| {
        if matches!(part.kind, TypeKind::Opaque(_)) {
            parts.push(part);
        }
    });
    parts
}

/// `P` of `some P`.
pub(crate) fn opaque_constraint(opaque: &TypeRepr) -> &TypeRepr {
    match &opaque.kind {
        TypeKind::Opaque(constraint) => constraint,
        _ => opaque,
    }
}

/// The attributes that are written directly before a type.
pub(crate) fn type_attributes(repr: &TypeRepr) -> &[ast::Attribute] {
    match &repr.kind {
        TypeKind::Attributed { attributes, .. } => attributes,
        _ => &[],
    }
}

pub(crate) fn has_attribute(repr: &TypeRepr, name: &str) -> bool {
    type_attributes(repr).iter().any(|attribute| attribute.name.name == name)
}

/// Whether a constraint says `~Copyable`, or `~Escapable`.
pub(crate) fn suppresses(constraint: &TypeRepr, ability: Ability) -> bool {
    match &constraint.kind {
        TypeKind::Inverse(inverted) => {
            matches!(&inverted.kind, TypeKind::Named { name, .. } if name.name == ability.name())
        }
        TypeKind::Composition(parts) => parts.iter().any(|part| suppresses(part, ability)),
        TypeKind::Paren(inner) | TypeKind::Opaque(inner) => suppresses(inner, ability),
        _ => false,
    }
}

/// Whether a `var` of this type needs no initial value: it is written as an optional, or a tuple of such types.
pub fn starts_empty(ty: &TypeRepr) -> bool {
    match &ty.without_parens().kind {
        TypeKind::Tuple(elements) => elements.iter().all(|element| starts_empty(&element.ty)),
        kind => matches!(kind, TypeKind::Optional(_) | TypeKind::ImplicitlyUnwrapped(_)),
    }
}
