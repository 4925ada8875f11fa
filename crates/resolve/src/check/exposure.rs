//! A declaration may not be more visible than the types in its signature.

use apus_syntax::ast::{TypeKind, TypeRepr};
use apus_types::{Access, DeclFlags, DeclId, DeclKind, ModuleId, Requirement, Ty, TyKind};

use super::Checked;
use crate::Syntax;
use crate::lookup::AccessScope;
use crate::relations::any_ancestor_has;
use crate::type_syntax::opaque_constraint;

pub(super) fn check(it: &Checked) {
    let (cx, resolver) = (it.cx, it.resolver);
    // Programs are compiled together with the whole library, so it may mention what it does not export.
    let is_exempt = cx.module() == ModuleId::SWIFT
        || matches!(it.decl.kind, DeclKind::Extension | DeclKind::Operator | DeclKind::PrecedenceGroup)
        || any_ancestor_has(cx, it.id, DeclFlags::LOCAL);
    if is_exempt {
        return;
    }
    let mut limits = Vec::new();
    let outer = it.decl.parent.map(|parent| cx.generic_signature(parent).requirements).unwrap_or_default();
    outer.iter().for_each(|&requirement| add_requirement(requirement, &mut limits));
    // What the constraints of its extension mention limits a member too.
    let visibility =
        limits.iter().map(|&decl| resolver.access_scope(decl)).fold(resolver.access_scope(it.id), AccessScope::min);
    let is_inlined = it.decl.has(DeclFlags::USABLE_FROM_INLINE) && resolver.is_usable_from_inline(it.id);
    let is_spi = resolver.is_spi(it.id) || limits.iter().any(|&limit| resolver.is_spi(limit));
    for used in mentioned(it).into_iter().filter(|used| cx.decl(*used).implicit.is_none()) {
        let imported = resolver.import_access(used, it.decl.span.file);
        let fault = match () {
            () if used.module == cx.module() && resolver.access_scope(used) < visibility => {
                describe(resolver.access_scope(used))
            }
            () if imported < Access::Public && AccessScope::of_level(imported) < visibility => {
                "from a module that is imported with less access"
            }
            () if is_inlined && !resolver.is_usable_from_inline(used) && used.module == cx.module() => {
                "not '@usableFromInline'"
            }
            () if visibility == AccessScope::Everywhere && !is_spi && resolver.is_spi(used) => "'@_spi'",
            () => continue,
        };
        let own = if is_inlined && visibility < AccessScope::Everywhere {
            "'@usableFromInline'"
        } else {
            describe(visibility)
        };
        return it.error_with_note(
            format!("'{}' is {own}, but mentions '{}', which is {fault}", it.decl.full_name(), cx.decl(used).name),
            used,
            "declared here",
        );
    }
}

/// The types, aliases and protocols that a declaration's signature names, or those of its inferred type.
fn mentioned(it: &Checked) -> Vec<DeclId> {
    let resolver = it.resolver;
    let mut lowering = resolver.unresolved_lowering(it.id);
    lowering.named = Some(Vec::new());
    let mut inferred = Vec::new();
    resolver.add_written_requirements(it.id, &mut lowering, &mut Vec::new());
    let mut written: Vec<&TypeRepr> = it.syntax.opaque_results().into_iter().map(opaque_constraint).collect();
    match it.syntax {
        Syntax::Nominal(..) if it.decl.kind == DeclKind::Protocol => written.extend(it.syntax.inherited()),
        Syntax::Nominal(..) => written.extend(
            resolver
                .superclass_entry(it.id)
                .or(resolver.raw_type_entry(it.id))
                .map(|(entry, _)| entry)
                .filter(|entry| !matches!(entry.kind, TypeKind::Composition(_))),
        ),
        Syntax::AssociatedType(_, associated) => written.extend(associated.inherited.iter().chain(&associated.default)),
        Syntax::Var(..) if resolver.needs_inference(it.id) => add_type(it.ty(), &mut inferred),
        Syntax::TypeAlias(_, alias) => written.push(&alias.ty),
        _ => _ = resolver.written_type(it.id, &mut lowering),
    }
    written.into_iter().for_each(|repr| _ = lowering.lower(repr));
    inferred.extend(lowering.named.unwrap_or_default());
    inferred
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
