//! The rules that keep declarations free of data races.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::{ModifierKind, TypeKind};
use apus_types::{Conformance, DeclFlags, DeclId, DeclKind, Isolation, Known, List, Requirement, Ty};

use super::Checked;

pub(super) fn check(it: &Checked) {
    if let Some(fault) = annotation_fault(it) {
        it.error(fault);
    }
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

/// What is wrong with the words that say where a declaration runs.
fn annotation_fault(it: &Checked) -> Option<&'static str> {
    let cx = it.cx;
    let actor = it.resolver.global_actor(it.resolver.scope_around(it.id), &it.source.attributes);
    let nonisolated = it.source.modifiers.iter().find(|modifier| modifier.kind == ModifierKind::Nonisolated);
    let stays = nonisolated.is_some_and(|modifier| modifier.detail.is_some_and(|detail| detail == "nonsending"));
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
        _ if stays && is_concurrent => "this cannot be both '@concurrent' and 'nonisolated(nonsending)'",
        _ if (stays || is_concurrent) && !cx.is_async(it.id) => {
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
    if cx.superclass_decl(conformance.nominal).is_some() {
        report_race(
            it,
            it.decl.span,
            format!(
                "the 'Sendable' class '{name}' cannot inherit from a class that is not; write '@unchecked Sendable'"
            ),
        );
    }
    // Some protocols required `Sendable` only after types had come to conform to them.
    let predates = |protocol: DeclId| {
        cx.decl(protocol).has(DeclFlags::PRECONCURRENCY)
            || matches!(cx.as_known(protocol), Some(Known::Error | Known::CodingKey))
    };
    let is_demanded = cx.inherited_protocols(it.id).into_iter().any(|stated| {
        cx.protocol_implies(stated, conformance.protocol) && !cx.protocol_closure(stated).iter().copied().any(predates)
    });
    let report_race = |it: &Checked, span, message| {
        if is_demanded { report_race(it, span, message) } else { it.resolver.diagnostics.warning(span, message) }
    };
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
    let protocol = cx.decl(conformance.protocol).name;
    if it.resolver.written_conformance_actor(conformance).is_some()
        && it.resolver.has_sendable_metatype(conformance.protocol)
        && !cx.decl(conformance.protocol).has(DeclFlags::MARKER)
    {
        return it.error(format!(
            "a conformance to '{protocol}' may be used from anywhere, so it cannot be isolated to an actor"
        ));
    }
    check_associated_types(it, conformance);
    if cx.conformance_actor(conformance).is_some()
        || has_entry_marked(it, |attribute| attribute.name.name == "preconcurrency")
    {
        return;
    }
    for requirement in cx.value_requirements(conformance.protocol) {
        let Some(witness) = cx.value_witness(conformance, requirement).map(|witness| witness.decl) else { continue };
        let isolation = cx.isolation(witness);
        if !isolation.is_actor() || isolation == cx.isolation(requirement) || witness.module != cx.module() {
            continue;
        }
        if cx.is_async(requirement) {
            check_crossing(it, witness);
            continue;
        }
        let span = cx.decl(witness).span;
        let message = format!(
            "'{}' is isolated to an actor, so it cannot satisfy a synchronous requirement of '{protocol}'; mark it 'nonisolated'",
            cx.decl(witness).full_name()
        );
        if isolation == Isolation::Instance { it.error_at(span, message) } else { report_race(it, span, message) }
    }
}

/// What a caller of an `async` requirement passes to an isolated witness, and gets back, changes its domain.
fn check_crossing(it: &Checked, witness: DeclId) {
    let (cx, decl) = (it.cx, it.cx.decl(witness));
    let crossing: Vec<Ty> = match cx.interface_type(witness).as_function().filter(|_| decl.kind != DeclKind::Var) {
        Some(function) => {
            let result = Some(function.result).filter(|_| !function.has_sending_result && decl.kind != DeclKind::Init);
            function.params.iter().filter(|param| !param.is_sending).map(|param| param.ty).chain(result).collect()
        }
        None => vec![cx.interface_type(witness)],
    };
    let is_checked = it.resolver.is_strictly_concurrent() && !matches!(cx.isolation(witness), Isolation::Parameter(_));
    if let Some(ty) =
        crossing.into_iter().find(|&ty| is_checked && !it.resolver.is_sendable(ty, cx.generic_signature(witness)))
    {
        it.error_at(
            decl.span,
            format!(
                "the non-Sendable type '{}' cannot pass between a requirement's caller and the isolated '{}'",
                ty.display_in(cx, cx.generic_signature(witness)),
                decl.full_name()
            ),
        );
    }
}

fn check_associated_types(it: &Checked, conformance: Conformance) {
    let (cx, signature) = (it.cx, it.cx.generic_signature(it.id));
    for requirement in
        cx.requirement_signature(conformance.protocol).into_iter().filter(|_| it.resolver.is_strictly_concurrent())
    {
        if let Requirement::Conforms(subject, marker) = requirement
            && cx.is_known(marker, Known::Sendable)
            && let ty = cx.substitute_in(subject, conformance.protocol, List::new(&[cx.self_type(it.id)]), signature)
            && !it.resolver.is_sendable(ty, signature)
        {
            it.error(format!("'{}' requires that '{}' be 'Sendable'", cx.decl(conformance.protocol).name, it.text(ty)));
        }
    }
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
    let is_sendable = || it.resolver.is_sendable(cx.interface_type(it.id), cx.generic_signature(it.id));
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
