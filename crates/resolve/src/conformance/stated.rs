//! The type witnesses that need no inference.

use apus_types::{Conformance, Context, DeclId, DeclKind, GenericSignature, ModuleId, Ty};
use ustr::Ustr;

use crate::relations::own_generic_params;

/// The witness that the source gives outright: a member type, or an enum's raw type.
pub(super) fn stated_witness(cx: &Context, nominal: DeclId, name: Ustr) -> Option<Ty> {
    let base = cx.declared_type(nominal);
    let Conformance { context, protocol, .. } = cx.associated_conformance(nominal, name)?;
    let named = cx
        .implementations(cx.own_associated_type(protocol, name)?)
        .filter(|&member| cx.parent_nominal(member) == Some(nominal));
    let members: Vec<DeclId> =
        named.chain(cx.class_chain(nominal).flat_map(|class| member_types(cx, class, name))).collect();
    let applies = |member: DeclId| {
        let Some(parent) = cx.decl(member).parent.filter(|&parent| parent != context) else { return true };
        let signature = cx.generic_signature(context);
        let conditions = cx.extension_requirements(parent).into_iter();
        conditions.map(|r| r.map(|ty| cx.reduce(ty, signature))).all(|r| cx.satisfies(r, signature))
    };
    let chosen = if members.len() > 1 { members.iter().find(|&&member| applies(member)) } else { None };
    if let Some(&member) = chosen.or(members.first()) {
        let args = cx.context_substitutions(base, member, GenericSignature::EMPTY)?;
        return Some(cx.substituted_type(member, args, GenericSignature::EMPTY));
    }
    // Elsewhere a member may say that the associated type is not the parameter of the same name.
    let param = own_parameter(cx, nominal, name).filter(|_| context.module == ModuleId::SWIFT);
    if param.is_none() && name == "RawValue" { cx.raw_type(nominal) } else { param }
}

pub(super) fn own_parameter(cx: &Context, nominal: DeclId, name: Ustr) -> Option<Ty> {
    own_generic_params(cx, nominal).iter().find(|param| param.name == name).map(|param| param.ty())
}

pub(super) fn member_types(cx: &Context, owner: DeclId, name: Ustr) -> impl Iterator<Item = DeclId> + '_ {
    cx.members_named(owner, name).iter().copied().filter(|&member| {
        let decl = cx.decl(member);
        decl.kind.is_type() && decl.kind != DeclKind::AssociatedType && decl.generic_params.is_empty()
    })
}
