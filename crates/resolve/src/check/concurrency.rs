//! The rules that keep declarations free of data races.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::{ModifierKind, TypeKind};
use apus_types::{Conformance, DeclFlags, DeclId, DeclKind, Isolation, Known};

use super::Checked;

pub(super) fn check(it: &Checked) {
    match it.decl.kind {
        DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Extension => {
            for conformance in it.cx.context_conformances(it.id) {
                match it.cx.as_known(conformance.protocol) {
                    Some(Known::Sendable) => check_sendable(it, conformance),
                    Some(Known::Actor) if !it.cx.decl(conformance.nominal).has(DeclFlags::ACTOR) => {
                        it.error("only an actor can conform to 'Actor'");
                    }
                    _ => check_witnesses(it, conformance),
                }
            }
        }
        DeclKind::Var => {
            check_variable(it);
            check_override(it);
        }
        DeclKind::Func | DeclKind::Subscript => {
            check_isolated_params(it);
            check_override(it);
        }
        DeclKind::Init => check_isolated_params(it),
        _ => {}
    }
}

/// An error in the Swift 6 mode, and a warning before it.
fn report_race(it: &Checked, span: Span, message: String) {
    let is_error = it.resolver.is_strictly_concurrent();
    it.resolver.diagnostics.emit(if is_error {
        Diagnostic::error(span, message)
    } else {
        Diagnostic::warning(span, message)
    });
}

/// Whether the inheritance clause has an entry with this attribute.
fn has_entry_marked(it: &Checked, is_mark: impl Fn(&apus_syntax::ast::Attribute) -> bool) -> bool {
    let entries = it.syntax.inherited().iter();
    entries
        .into_iter()
        .any(|entry| matches!(&entry.kind, TypeKind::Attributed { attributes, .. } if attributes.iter().any(&is_mark)))
}

fn is_unsafely_shared(it: &Checked, variable: DeclId) -> bool {
    let modifiers = it.resolver.syntax(variable).decl().map_or(&[][..], |decl| &decl.modifiers);
    modifiers.iter().any(|modifier| modifier.kind == ModifierKind::Nonisolated && modifier.detail.is_some())
}

fn check_sendable(it: &Checked, conformance: Conformance) {
    let (cx, nominal) = (it.cx, it.cx.decl(conformance.nominal));
    if has_entry_marked(it, |attribute| attribute.name.name == "unchecked")
        || it.decl.has(DeclFlags::UNAVAILABLE)
        || nominal.has(DeclFlags::ACTOR)
        || cx.isolation(conformance.nominal).is_actor()
        || conformance.nominal.module != cx.module()
    {
        return;
    }
    let (name, is_class) = (nominal.name, nominal.kind == DeclKind::Class);
    if is_class && !nominal.has(DeclFlags::FINAL) {
        report_race(
            it,
            it.decl.span,
            format!("the class '{name}' must be final to be 'Sendable'; or write '@unchecked Sendable'"),
        );
    }
    let signature = cx.generic_signature(it.id);
    for (id, ty) in it.resolver.stored_parts(conformance.nominal) {
        let part = cx.decl(id);
        if is_unsafely_shared(it, id) || cx.isolation(id).is_actor() {
            continue;
        }
        if is_class && !part.storage.is_let {
            report_race(
                it,
                part.span,
                format!("the stored property '{}' of the 'Sendable' class '{name}' is mutable", part.name),
            );
        } else if !it.resolver.is_sendable(cx.reduce(ty, signature), signature) {
            report_race(
                it,
                part.span,
                format!("'{}' of the 'Sendable' type '{name}' has the non-Sendable type '{}'", part.name, it.text(ty)),
            );
        }
    }
}

/// A caller of a synchronous requirement cannot hop to the actor of its witness.
fn check_witnesses(it: &Checked, conformance: Conformance) {
    let cx = it.cx;
    let is_isolated_conformance = has_entry_marked(it, |attribute| {
        attribute.name.name == "preconcurrency"
            || it.resolver.global_actor(it.resolver.scope_of(it.id), std::slice::from_ref(attribute)).is_some()
    });
    if is_isolated_conformance
        || it.resolver.has_feature("MainActorByDefault")
        || it.resolver.has_feature("InferIsolatedConformances")
    {
        return;
    }
    for requirement in cx.value_requirements(conformance.protocol) {
        let Some(witness) = cx.value_witness(conformance, requirement).map(|witness| witness.decl) else { continue };
        let isolation = cx.isolation(witness);
        let is_async = cx.decl(requirement).storage.is_async
            || cx.decl(requirement).kind != DeclKind::Var
                && cx.interface_type(requirement).as_function().is_some_and(|function| function.is_async);
        if !isolation.is_actor() || is_async || isolation == cx.isolation(requirement) || witness.module != cx.module()
        {
            continue;
        }
        let (span, protocol) = (cx.decl(witness).span, cx.decl(conformance.protocol).name);
        let message = format!(
            "'{}' is isolated to an actor, so it cannot satisfy a synchronous requirement of '{protocol}'; mark it 'nonisolated'",
            cx.decl(witness).full_name()
        );
        if isolation == Isolation::Instance { it.error_at(span, message) } else { report_race(it, span, message) }
    }
}

/// Callers go to the actor of the member that they name, so a synchronous override cannot ask for another.
fn check_override(it: &Checked) {
    let Some(overridden) = it.cx.overridden(it.id) else { return };
    let is_async = it.decl.storage.is_async
        || it.decl.kind == DeclKind::Func
            && it.cx.interface_type(it.id).as_function().is_some_and(|function| function.is_async);
    if !is_async && it.cx.isolation(it.id).is_actor() && it.cx.isolation(it.id) != it.cx.isolation(overridden) {
        it.error(format!(
            "'{}' has a different actor isolation from the member that it overrides",
            it.decl.full_name()
        ));
    }
}

fn check_variable(it: &Checked) {
    let (cx, name, storage) = (it.cx, it.decl.name, it.decl.storage);
    if !storage.is_stored || is_unsafely_shared(it, it.id) {
        return;
    }
    let is_sendable = || it.resolver.is_sendable(cx.interface_type(it.id), cx.generic_signature(it.id));
    let is_in_actor =
        !it.decl.is_static() && cx.parent_nominal(it.id).is_some_and(|owner| cx.decl(owner).has(DeclFlags::ACTOR));
    if is_in_actor && it.decl.has(DeclFlags::NONISOLATED) && !storage.is_let {
        return it.error("'nonisolated' cannot be applied to a mutable stored property of an actor");
    }
    let is_shared = (it.decl.is_static() || it.decl.parent.is_none()) && !it.decl.has(DeclFlags::SCRIPT_VARIABLE);
    if !is_shared || !it.resolver.is_strictly_concurrent() || it.resolver.declared_isolation(it.id).is_actor() {
        return;
    }
    let remedy = "isolate it to a global actor, or mark it 'nonisolated(unsafe)'";
    if !storage.is_let {
        it.error(format!("'{name}' is shared mutable state, which is not concurrency-safe; make it a 'let', {remedy}"));
    } else if !is_sendable() {
        it.error(format!(
            "'{name}' is shared, but its type '{}' is not 'Sendable'; {remedy}",
            it.text(cx.interface_type(it.id))
        ));
    }
}

fn check_isolated_params(it: &Checked) {
    let cx = it.cx;
    let (Some(function), Some(actor)) = (cx.interface_type(it.id).as_function(), cx.try_known(Known::Actor)) else {
        return;
    };
    let isolated = it.syntax.params().iter().zip(function.params).filter(|(_, param)| param.is_isolated);
    for (position, (written, param)) in isolated.enumerate() {
        let ty = param.ty.optional_payload().unwrap_or(param.ty);
        if position > 0 {
            it.error_at(written.span, "a function can have only one 'isolated' parameter");
        } else if !ty.has_error() && !cx.protocols_of(ty, cx.generic_signature(it.id)).contains(&actor) {
            it.error_at(written.span, format!("an 'isolated' parameter must be an actor, not '{}'", it.text(ty)));
        }
    }
}
