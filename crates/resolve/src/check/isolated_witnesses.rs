//! The data races that a conformance could open, by its witnesses or its associated types.

use apus_types::{Conformance, DeclFlags, DeclId, DeclKind, Isolation, Known, List, Requirement, Ty};

use super::Checked;
use super::concurrency::{has_entry_marked, report_race};
use crate::interface::call_type;

/// A caller of a synchronous requirement cannot hop to the actor of its witness.
pub(super) fn check(it: &Checked, conformance: Conformance) {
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
    if cx.conformance_actor(conformance).is_some() || has_entry_marked(it, conformance, "preconcurrency") {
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
    let crossing: Vec<Ty> = match call_type(decl, cx.interface_type(witness)) {
        Some(function) => {
            let result = Some(function.result).filter(|_| !function.has_sending_result && decl.kind != DeclKind::Init);
            function.params.iter().filter(|param| !param.is_sending).map(|param| param.ty).chain(result).collect()
        }
        None => vec![cx.interface_type(witness)],
    };
    if !it.resolver.is_strictly_concurrent() || matches!(cx.isolation(witness), Isolation::Parameter(_)) {
        return;
    }
    let signature = cx.generic_signature(witness);
    if let Some(ty) = crossing.into_iter().find(|&ty| !it.resolver.is_sendable(ty, signature)) {
        let (ty, name) = (ty.display_in(cx, signature), decl.full_name());
        it.error_at(
            decl.span,
            format!(
                "the non-Sendable type '{ty}' cannot pass between a requirement's caller and the isolated '{name}'"
            ),
        );
    }
}

fn check_associated_types(it: &Checked, conformance: Conformance) {
    let (cx, signature) = (it.cx, it.signature());
    let requirements = cx.requirement_signature(conformance.protocol);
    if !it.resolver.is_strictly_concurrent() {
        return;
    }
    for requirement in requirements {
        if let Requirement::Conforms(subject, marker) = requirement
            && cx.is_known(marker, Known::Sendable)
            && let ty = cx.substitute_in(subject, conformance.protocol, List::new(&[cx.self_type(it.id)]), signature)
            && !it.resolver.is_sendable(ty, signature)
        {
            it.error(format!("'{}' requires that '{}' be 'Sendable'", cx.decl(conformance.protocol).name, it.text(ty)));
        }
    }
}
