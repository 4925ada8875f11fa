//! A conformance that is isolated to a global actor may be used only on that actor, and by nothing that could send it.

use apus_resolve::Resolver;
use apus_typed::{Expr, ExprKind};
use apus_types::{ConformanceRef, DeclId, GenericSignature, Isolation, Requirement, Ty};

use super::Domain;

/// Conditional conformances nested deeper than this are not looked into.
const MAX_DEPTH: usize = 8;

struct Isolated {
    ty: Ty,
    protocol: DeclId,
    actor: DeclId,
}

/// The isolated conformance that a requirement is met by, or that the one it is met by needs in turn.
fn isolated(
    resolver: &Resolver,
    requirement: Requirement,
    signature: GenericSignature,
    depth: usize,
) -> Option<Isolated> {
    let cx = resolver.cx;
    let Requirement::Conforms(ty, protocol) = requirement else { return None };
    let ConformanceRef::Concrete { conformance, args } = cx.conformance(ty, protocol, signature)? else { return None };
    if let Some(actor) = cx.conformance_actor(conformance) {
        return Some(Isolated { ty, protocol, actor });
    }
    if depth >= MAX_DEPTH {
        return None;
    }
    let conditions = cx.conditional_requirements(conformance, args, signature);
    conditions.into_iter().find_map(|condition| isolated(resolver, condition, signature, depth + 1))
}

/// What is wrong with the conformances that one node uses, in code that runs in `domain`.
pub(super) fn fault(resolver: &Resolver, expr: &Expr, domain: Domain, signature: GenericSignature) -> Option<String> {
    let cx = resolver.cx;
    // Each requirement as it is written, and with its arguments.
    let (callee, required): (_, Vec<(Requirement, Requirement)>) = match &expr.kind {
        ExprKind::Call(call) => {
            let generics = cx.generic_signature(call.callee);
            let substituted =
                |written| (written, cx.substitute_requirement(written, generics, call.substitutions, signature));
            let conformances = generics
                .requirements
                .into_iter()
                .filter(|requirement| matches!(requirement, Requirement::Conforms(..)));
            (Some(call.callee), conformances.map(substituted).collect())
        }
        ExprKind::Convert(value) if expr.ty.as_existential().is_some() => {
            (None, cx.bound_requirements(value.ty, expr.ty).into_iter().map(|required| (required, required)).collect())
        }
        _ => return None,
    };
    required.iter().find_map(|&(written, actual)| {
        let Isolated { ty, protocol, actor } = isolated(resolver, actual, signature, 0)?;
        let is_sent = |&(other, _): &(Requirement, _)| match other {
            Requirement::Conforms(subject, bound) => {
                subject == written.subject() && resolver.has_sendable_metatype(bound)
            }
            _ => false,
        };
        let is_there = domain == Domain::Global(actor)
            || callee.is_some_and(|callee| cx.isolation(callee) == Isolation::Global(actor));
        let reason = if callee.is_some() && required.iter().any(is_sent) {
            "it cannot stand for a 'Sendable' generic parameter"
        } else if !is_there {
            "it cannot be used outside it"
        } else {
            return None;
        };
        let (ty, protocol, actor) = (ty.display_in(cx, signature), cx.decl(protocol).name, cx.decl(actor).name);
        Some(format!("the conformance of '{ty}' to '{protocol}' is isolated to '{actor}', so {reason}"))
    })
}
