//! What a type must be to say that it is `Sendable`.

use apus_types::{Conformance, DeclFlags, DeclId, DeclKind, Known};

use super::Checked;
use super::concurrency::{has_entry_marked, is_unsafely_shared, report_race};

pub(super) fn check(it: &Checked, conformance: Conformance) {
    let (cx, nominal) = (it.cx, it.cx.decl(conformance.nominal));
    if has_entry_marked(it, "unchecked")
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
    let signature = it.signature();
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
