//! What a type must be to say that it is `Sendable`.

use apus_types::{Conformance, DeclFlags, DeclId, DeclKind, Known};

use super::Checked;
use super::concurrency::{has_entry_marked, is_unsafely_shared, report_race};

pub(super) fn check(it: &Checked, conformance: Conformance) {
    let (cx, nominal) = (it.cx, it.cx.decl(conformance.nominal));
    let is_exempt = has_entry_marked(it, conformance, "unchecked")
        || it.decl.has(DeclFlags::UNAVAILABLE)
        || nominal.has(DeclFlags::ACTOR)
        || cx.isolation(conformance.nominal).is_actor()
        || conformance.nominal.module != cx.module();
    if is_exempt {
        return;
    }
    let (name, remedy) = (nominal.name, "write '@unchecked Sendable'");
    if nominal.kind == DeclKind::Class && !nominal.has(DeclFlags::FINAL) {
        report_race(it, it.decl.span, format!("the class '{name}' must be final to be 'Sendable'; or {remedy}"));
    }
    if cx.superclass_decl(conformance.nominal).is_some() {
        let message = format!("the 'Sendable' class '{name}' cannot inherit from a class that is not; {remedy}");
        report_race(it, it.decl.span, message);
    }
    check_stored_parts(it, conformance);
}

fn check_stored_parts(it: &Checked, conformance: Conformance) {
    let (cx, nominal) = (it.cx, it.cx.decl(conformance.nominal));
    let (name, is_demanded, signature) = (nominal.name, is_demanded(it, conformance.protocol), it.signature());
    for (id, ty) in it.resolver.stored_parts(conformance.nominal) {
        let part = cx.decl(id);
        if is_unsafely_shared(it, id) || cx.isolation(id).is_actor() {
            continue;
        }
        let message = if nominal.kind == DeclKind::Class && !part.storage.is_let {
            format!("the stored property '{}' of the 'Sendable' class '{name}' is mutable", part.name)
        } else if !it.resolver.is_sendable(cx.reduce(ty, signature), signature) {
            format!("'{}' of the 'Sendable' type '{name}' has the non-Sendable type '{}'", part.name, it.text(ty))
        } else {
            continue;
        };
        if is_demanded {
            report_race(it, part.span, message)
        } else {
            it.resolver.diagnostics.warning(part.span, message)
        }
    }
}

/// False if `Sendable` comes only by way of protocols that required it after types had come to conform to them.
fn is_demanded(it: &Checked, sendable: DeclId) -> bool {
    let cx = it.cx;
    let predates = |&protocol: &DeclId| {
        cx.decl(protocol).has(DeclFlags::PRECONCURRENCY)
            || matches!(cx.as_known(protocol), Some(Known::Error | Known::CodingKey))
    };
    let demands = |stated| cx.protocol_implies(stated, sendable) && !cx.protocol_closure(stated).iter().any(predates);
    cx.inherited_protocols(it.id).into_iter().any(demands)
}
