//! The declarations that might witness a requirement, judged without their types.

use apus_types::{Context, Decl, DeclFlags, DeclId, DeclKind, GenericSignature, Ty};

use super::unify::comparable_type;
use crate::interface::call_type;

/// The members of `base`, its superclasses and its protocols' extensions, and global operators, that have the name
/// and form of the requirement.
pub(super) fn candidates(cx: &Context, base: Ty, requirement: DeclId, signature: GenericSignature) -> Vec<DeclId> {
    let required = cx.decl(requirement);
    let classes = base.nominal_decl().into_iter().flat_map(|nominal| cx.class_chain(nominal));
    let owners = classes.chain(cx.protocols_of(base, signature));
    let named: Vec<DeclId> =
        cx.implementations(requirement).filter(|&member| cx.parent_nominal(member) == base.nominal_decl()).collect();
    if !named.is_empty() {
        return named;
    }
    let members = owners.flat_map(|owner| cx.members_named(owner, required.name));
    let globals = if required.fixity.is_some() { cx.top_level(required.name) } else { &[] };
    let mut found: Vec<DeclId> = members
        .chain(globals)
        .copied()
        .filter(|&candidate| cx.requirement_protocol(candidate).is_none() && has_form(cx.decl(candidate), required))
        .collect();
    // Only convenience initializers are inherited as they are; the others get declarations in the subclass.
    found.retain(|&candidate| {
        let decl = cx.decl(candidate);
        let is_inherited =
            cx.parent_nominal(candidate).is_some_and(|p| cx.is_class(p) && Some(p) != base.nominal_decl());
        decl.kind != DeclKind::Init || !is_inherited || decl.has(DeclFlags::CONVENIENCE)
    });
    found
}

fn has_form(candidate: &Decl, required: &Decl) -> bool {
    let same_kind = match (candidate.kind, required.kind) {
        (DeclKind::Case, DeclKind::Var) => required.is_static(),
        (DeclKind::Case, DeclKind::Func) => required.is_static() && !candidate.params.is_empty(),
        (found, wanted) => {
            found == wanted && (required.fixity.is_some() || candidate.is_static() == required.is_static())
        }
    };
    same_kind && candidate.fixity == required.fixity && candidate.labels().eq(required.labels())
}

pub(super) fn is_in_protocol_extension(cx: &Context, candidate: DeclId) -> bool {
    cx.parent_nominal(candidate).is_some_and(|parent| cx.is_protocol(parent))
}

/// The part of a member's type `ty` that must be the same in a witness and its requirement.
pub(super) fn matched_type(decl: &Decl, ty: Ty) -> Ty {
    let ty = ty.without_dynamic_self();
    call_type(decl, ty).map_or(ty, |function| comparable_type(function, decl.has(DeclFlags::FAILABLE)))
}
