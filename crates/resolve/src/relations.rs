//! How a declaration stands to those around it.

use apus_types::{Context, DeclFlags, DeclId, DeclKind, GenericParam};

/// The declaration itself, then each type that it is a member of, outward.
pub(crate) fn with_owners(cx: &Context, decl: DeclId) -> impl Iterator<Item = DeclId> {
    std::iter::successors(Some(decl), |&inner| cx.parent_nominal(inner))
}

/// Whether the declaration, or one around it, has the flag.
pub(crate) fn any_ancestor_has(cx: &Context, decl: DeclId, flag: DeclFlags) -> bool {
    cx.ancestors(decl).any(|outer| cx.decl(outer).has(flag))
}

/// Whether this is an extension of something that was not found or cannot be extended.
pub(crate) fn is_unbound_extension(cx: &Context, decl: DeclId) -> bool {
    cx.decl(decl).kind == DeclKind::Extension && cx.extended_nominal(decl).is_none()
}

/// Whether this is declared in a type, or in an extension that has no conditions.
pub(crate) fn is_unconditional_member(cx: &Context, decl: DeclId) -> bool {
    cx.decl(decl).parent.is_some_and(|parent| !cx.decl(parent).has(DeclFlags::CONSTRAINED))
}

/// The generic parameters that a declaration introduces, without those of its context.
pub(crate) fn own_generic_params(cx: &Context, decl: DeclId) -> &'static [GenericParam] {
    let params = cx.generic_params(decl).params.as_slice();
    &params[params.len().saturating_sub(cx.decl(decl).generic_params.len())..]
}
