//! The rules that keep declarations free of data races.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::ModifierKind;
use apus_types::{Conformance, DeclFlags, DeclId, DeclKind, Isolation, Known};

use super::{Checked, isolated_witnesses, sendable};
use crate::type_syntax::has_attribute;

pub(super) fn check(it: &Checked) {
    if let Some(fault) = annotation_fault(it) {
        it.error(fault);
    }
    match it.decl.kind {
        DeclKind::Struct | DeclKind::Enum | DeclKind::Class | DeclKind::Extension => {
            it.cx.context_conformances(it.id).for_each(|conformance| check_conformance(it, conformance));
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

fn check_conformance(it: &Checked, conformance: Conformance) {
    match it.cx.as_known(conformance.protocol) {
        Some(Known::Sendable) => sendable::check(it, conformance),
        Some(Known::Actor) if !it.cx.decl(conformance.nominal).has(DeclFlags::ACTOR) => {
            it.error("only an actor can conform to 'Actor'");
        }
        _ => isolated_witnesses::check(it, conformance),
    }
}

/// What is wrong with the words that say where a declaration runs.
fn annotation_fault(it: &Checked) -> Option<&'static str> {
    let cx = it.cx;
    let actor = it.resolver.global_actor(it.resolver.scope_around(it.id), &it.source.attributes);
    let nonisolated = it.source.modifiers.iter().find(|modifier| modifier.kind == ModifierKind::Nonisolated);
    let is_nonsending =
        nonisolated.is_some_and(|modifier| modifier.detail.is_some_and(|detail| detail == "nonsending"));
    let is_concurrent = it.source.attribute("concurrent").is_some();
    let inherited = || cx.superclass_decl(it.id).map(|superclass| cx.isolation(superclass));
    Some(match actor {
        Some(_) if it.decl.has(DeclFlags::ACTOR) => "an actor cannot be isolated to a global actor",
        Some(_) if is_concurrent || nonisolated.is_some_and(|modifier| modifier.detail.is_none()) => {
            "this is both isolated to a global actor and not isolated"
        }
        Some(own) if matches!(inherited(), Some(Isolation::Global(other)) if other != own) => {
            "a class must have the global actor of its superclass"
        }
        _ if is_nonsending && is_concurrent => "this cannot be both '@concurrent' and 'nonisolated(nonsending)'",
        _ if (is_nonsending || is_concurrent) && !cx.is_async(it.id) => {
            "only what is 'async' can be '@concurrent' or 'nonisolated(nonsending)'"
        }
        _ if it.decl.kind == DeclKind::Deinit
            && it.source.has_modifier(ModifierKind::Isolated)
            && !cx.isolation(it.id).is_actor() =>
        {
            "an 'isolated deinit' needs a class that is isolated to an actor"
        }
        _ => return None,
    })
}

/// An error in the Swift 6 mode, and a warning before it.
pub(super) fn report_race(it: &Checked, span: Span, message: String) {
    let report = if it.resolver.is_strictly_concurrent() { Diagnostic::error } else { Diagnostic::warning };
    it.resolver.diagnostics.emit(report(span, message));
}

/// Whether an entry of the inheritance clause that gives the conformance has this attribute.
pub(super) fn has_entry_marked(it: &Checked, conformance: Conformance, attribute: &str) -> bool {
    it.resolver.conformance_entries(conformance).any(|entry| has_attribute(entry, attribute))
}

/// `nonisolated(unsafe)`
pub(super) fn is_unsafely_shared(it: &Checked, variable: DeclId) -> bool {
    let modifiers = it.resolver.syntax(variable).decl().map_or(&[][..], |decl| &decl.modifiers);
    modifiers.iter().any(|modifier| modifier.kind == ModifierKind::Nonisolated && modifier.detail.is_some())
}

/// Callers go to the actor of the member that they name, so a synchronous override cannot ask for another.
fn check_override(it: &Checked) {
    let Some(overridden) = it.cx.overridden(it.id) else { return };
    if !it.cx.is_async(it.id)
        && it.cx.isolation(it.id).is_actor()
        && it.cx.isolation(it.id) != it.cx.isolation(overridden)
    {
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
    let is_sendable = || it.resolver.is_sendable(it.ty(), it.signature());
    let is_in_actor = !it.decl.is_static()
        && cx.parent_nominal(it.id).is_some_and(|owner| {
            cx.decl(owner).has(DeclFlags::ACTOR) || cx.is_class(owner) && cx.isolation(owner).is_actor()
        });
    if is_in_actor && it.decl.has(DeclFlags::NONISOLATED) && !storage.is_let {
        return it.error("'nonisolated' cannot be applied to a mutable stored property of an actor");
    }
    if is_in_actor && it.decl.has(DeclFlags::NONISOLATED) && !is_sendable() {
        return report_race(
            it,
            it.decl.span,
            format!("'{name}' cannot be 'nonisolated', as its type is not 'Sendable'"),
        );
    }
    let is_shared = (it.decl.is_static() || it.decl.parent.is_none()) && !it.decl.has(DeclFlags::SCRIPT_VARIABLE);
    if !is_shared || !it.resolver.is_strictly_concurrent() || it.resolver.declared_isolation(it.id).is_actor() {
        return;
    }
    let remedy = "isolate it to a global actor, or mark it 'nonisolated(unsafe)'";
    if !storage.is_let {
        it.error(format!("'{name}' is shared mutable state, which is not concurrency-safe; make it a 'let', {remedy}"));
    } else if !is_sendable() {
        it.error(format!("'{name}' is shared, but its type '{}' is not 'Sendable'; {remedy}", it.text(it.ty())));
    }
}

fn check_isolated_params(it: &Checked) {
    let cx = it.cx;
    let (Some(function), Some(actor)) = (it.ty().as_function(), cx.try_known(Known::Actor)) else {
        return;
    };
    let isolated = it.syntax.params().iter().zip(function.params).filter(|(_, param)| param.is_isolated);
    for (position, (written, param)) in isolated.enumerate() {
        let ty = param.ty.optional_payload().unwrap_or(param.ty);
        if position > 0 {
            it.error_at(written.span, "a function can have only one 'isolated' parameter");
        } else if !ty.has_error() && !cx.protocols_of(ty, it.signature()).contains(&actor) {
            it.error_at(written.span, format!("an 'isolated' parameter must be an actor, not '{}'", it.text(ty)));
        }
    }
}
