//! The actor of a closure, from its type, its parameter and the code around it.

use apus_diagnostics::Span;
use apus_typed::visit::mutable::MutVisitor;
use apus_typed::{Closure, ClosureIsolation, Strength};
use apus_types::{FunctionIsolation, FunctionType, Ty};

use super::{Here, Passing, Walker};
use crate::checks::captures::captures;
use crate::concurrency::{Boundary, Domain};

impl Walker<'_> {
    pub(super) fn closure(&mut self, closure: &mut Closure, ty: Ty, passing: Passing, span: Span) {
        for (local, value) in &mut closure.capture_list {
            self.expr(value);
            let original = self.actor_local(value).filter(|_| self.locals[local.index()].strength != Strength::Weak);
            self.aliases.extend(original.map(|original| (*local, original)));
        }
        let Some(ty) = ty.as_function() else { return };
        if let ClosureIsolation::Global(actor) = closure.isolation {
            self.check_actor_is_kept(actor, ty, passing, span);
        }
        let domain = self.closure_domain(closure, ty, passing, span);
        closure.isolation = match domain {
            Domain::Nonisolated => ClosureIsolation::Concurrent,
            Domain::Caller => ClosureIsolation::Inherited,
            Domain::Global(actor) => ClosureIsolation::Global(actor),
            Domain::Actor(actor) => ClosureIsolation::Actor(actor),
        };
        if matches!(domain, Domain::Global(_) | Domain::Actor(_)) && ty.isolated_param().is_none() {
            let is_same = matches!(domain, Domain::Actor(_)) || domain == self.here.domain;
            self.boundaries.insert(span, if is_same { Boundary::Stays } else { Boundary::Enters });
        }
        let unshared = self.here.unshared.filter(|_| !ty.is_escaping);
        self.within(
            Here { domain, is_async: ty.is_async, unshared, is_top_level: false, ..self.here },
            &mut closure.function,
        );
    }

    fn closure_domain(&self, closure: &Closure, ty: &FunctionType, passing: Passing, span: Span) -> Domain {
        if let ClosureIsolation::Global(actor) = closure.isolation {
            return Domain::Global(actor);
        }
        let leaves =
            (ty.is_sendable || passing.is_sending) && !passing.inherits_actor || self.facts.child_tasks.contains(&span);
        match (ty.isolation, ty.isolated_param(), self.here.domain) {
            (FunctionIsolation::Global(actor), ..) => Domain::Global(actor),
            (_, Some(index), _) => {
                closure.function.params.get(index).map_or(Domain::Nonisolated, |&param| Domain::Actor(param))
            }
            (FunctionIsolation::Caller, _, Domain::Nonisolated | Domain::Caller) => Domain::Caller,
            (FunctionIsolation::Caller, ..) if leaves => Domain::Caller,
            _ if leaves => Domain::Nonisolated,
            (.., Domain::Actor(actor)) if ty.is_async && ty.is_escaping => {
                let held = captures(self.cx, &closure.function)
                    .into_keys()
                    .find(|&local| self.original(local) == self.original(actor));
                held.map_or(Domain::Nonisolated, Domain::Actor)
            }
            (.., Domain::Caller) if ty.is_escaping => Domain::Nonisolated,
            (.., domain) => domain,
        }
    }
}
