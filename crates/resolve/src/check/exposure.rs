//! A declaration may not be more visible than the types in its signature.

use apus_types::{DeclFlags, DeclId, DeclKind, ModuleId, Requirement, Ty, TyKind};

use super::Checked;
use crate::lookup::AccessScope;

pub(super) fn check(it: &Checked) {
    let (cx, resolver) = (it.cx, it.resolver);
    // Programs are compiled together with the whole library, so it may mention what it does not export.
    let is_exempt = cx.module() == ModuleId::SWIFT
        || matches!(it.decl.kind, DeclKind::Extension | DeclKind::Operator | DeclKind::PrecedenceGroup)
        || cx.ancestors(it.id).any(|outer| cx.decl(outer).has(DeclFlags::LOCAL))
        || resolver.needs_inference(it.id);
    if is_exempt {
        return;
    }
    let mut mentioned = Vec::new();
    let outer = it.decl.parent.map(|parent| cx.generic_signature(parent).requirements).unwrap_or_default();
    outer.iter().for_each(|&requirement| add_requirement(requirement, &mut mentioned));
    // What the constraints of its extension mention limits a member too.
    let scopes = mentioned.drain(..).map(|decl| resolver.access_scope(decl));
    let visibility = scopes.fold(resolver.access_scope(it.id), AccessScope::min);

    cx.generic_signature(it.id)
        .requirements
        .iter()
        .for_each(|&requirement| add_requirement(requirement, &mut mentioned));
    match it.decl.kind {
        DeclKind::Protocol => mentioned.extend(cx.inherited_protocols(it.id)),
        kind if kind.is_nominal() => {
            cx.superclass(it.id).into_iter().chain(cx.raw_type(it.id)).for_each(|ty| add_type(ty, &mut mentioned))
        }
        _ => add_type(cx.interface_type(it.id), &mut mentioned),
    }
    let mut own = mentioned.into_iter().filter(|decl| decl.module == cx.module());
    if let Some(hidden) = own.find(|&decl| resolver.access_scope(decl) < visibility) {
        let message = format!(
            "'{}' is {}, but mentions '{}', which is {}",
            it.decl.full_name(),
            describe(visibility),
            cx.decl(hidden).name,
            describe(resolver.access_scope(hidden))
        );
        it.error_with_note(message, hidden, "declared here");
    }
}

fn describe(scope: AccessScope) -> &'static str {
    match scope {
        AccessScope::Declaration(_) => "private",
        AccessScope::File => "private to its file",
        AccessScope::Module => "internal",
        AccessScope::Package => "internal to its package",
        AccessScope::Everywhere => "public",
    }
}

fn add_requirement(requirement: Requirement, mentioned: &mut Vec<DeclId>) {
    match requirement {
        Requirement::Conforms(_, protocol) => mentioned.push(protocol),
        _ => requirement.constraint().into_iter().for_each(|ty| add_type(ty, mentioned)),
    }
}

fn add_type(ty: Ty, mentioned: &mut Vec<DeclId>) {
    ty.walk(&mut |part| {
        match *part.kind() {
            TyKind::Nominal { decl, .. } => mentioned.push(decl),
            TyKind::Existential(existential) => mentioned.extend(existential.protocols),
            _ => {}
        }
        true
    });
}
