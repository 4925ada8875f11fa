//! Calls and accesses that reach into another domain.

use apus_typed::{Expr, ExprKind, StorageRef};
use apus_types::{Context, DeclFlags, DeclId, FunctionIsolation, Isolation};

use super::Walker;
use crate::checks::captures::mutated_places;
use crate::concurrency::{Boundary, Domain};

impl Walker<'_> {
    /// Notes how a call or an access relates to the current domain, and reports one that cannot be made from here.
    pub(super) fn check_use(&mut self, expr: &Expr) {
        let cx = self.cx;
        let (decl, isolation, base, arguments) = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                (Some(call.callee), cx.isolation(call.callee), call.base.as_ref(), &call.arguments)
            }
            ExprKind::Storage(storage) if self.is_unshared(storage) => return,
            ExprKind::Storage(storage) => {
                (Some(storage.decl), cx.isolation(storage.decl), storage.base.as_ref(), &storage.indices)
            }
            ExprKind::Apply { function, arguments } => {
                match function.ty.as_function().map(|ty| (ty.isolation, ty.isolated_param())) {
                    Some((FunctionIsolation::Global(actor), _)) => (None, Isolation::Global(actor), None, arguments),
                    Some((_, Some(index))) => (None, Isolation::Parameter(index as u16), None, arguments),
                    _ if function.isolated_source(cx).is_some() => (None, Isolation::Instance, None, arguments),
                    _ => return,
                }
            }
            _ => return,
        };
        let is_same = match isolation {
            Isolation::Inherited => return,
            Isolation::Concurrent if matches!(self.here.domain, Domain::Nonisolated) => return,
            Isolation::Concurrent => {
                self.boundaries.insert(expr.span, Boundary::Leaves);
                return;
            }
            Isolation::Global(actor) => self.here.domain == Domain::Global(actor),
            Isolation::Instance => base.is_some_and(|base| self.is_current_actor(base)),
            Isolation::Parameter(index) => match arguments.get(usize::from(index)) {
                // With `#isolation` or `nil`, the callee is as isolated as any function that stays with its caller.
                Some(Expr { kind: ExprKind::EnumCase { .. } | ExprKind::DefaultArgument, .. }) | None => return,
                Some(actor) if self.is_current_actor(actor) => return,
                Some(_) => false,
            },
        };
        self.boundaries.insert(expr.span, if is_same { Boundary::Stays } else { Boundary::Enters });
        if !is_same {
            self.cross(expr, decl, isolation);
        }
    }

    fn is_unshared(&self, storage: &StorageRef) -> bool {
        let base = storage.base.as_ref().and_then(|base| self.actor_local(base));
        base.is_some() && base == self.here.unshared && self.cx.decl(storage.decl).storage.is_stored
    }

    /// A use of what is on another actor needs `await`, and is an error where that cannot help.
    fn cross(&mut self, expr: &Expr, decl: Option<DeclId>, isolation: Isolation) {
        let cx = self.cx;
        let is_mutated = matches!(expr.kind, ExprKind::Storage(_)) && self.mutated.contains(&expr.span);
        if !is_mutated && (self.here.is_async || decl.is_some_and(|decl| cx.is_async(decl))) {
            self.facts.hops.insert(expr.span);
            return;
        }
        // Nothing crosses, so nothing more is said about it.
        self.boundaries.remove(&expr.span);
        let subject = decl.map_or("this function".into(), |decl| format!("'{}'", cx.decl(decl).full_name()));
        let owner = match isolation {
            Isolation::Global(actor) => format!("the global actor '{}'", cx.decl(actor).name),
            _ if matches!(self.here.domain, Domain::Actor(_)) => "another actor".into(),
            _ => "an actor".into(),
        };
        let fault = if is_mutated { "changed from outside it" } else { "used from synchronous code outside it" };
        let message = format!("{subject} is isolated to {owner}, so it cannot be {fault}");
        if !decl.is_some_and(|decl| predates_concurrency(cx, decl)) {
            self.resolver.diagnostics.error(expr.span, message);
        } else if self.resolver.is_strictly_concurrent() {
            self.resolver.diagnostics.warning(expr.span, message);
        }
    }

    /// The rules for calls that suspend, and for calls in code that may.
    pub(super) fn check_suspension(&self, expr: &Expr) {
        let ExprKind::Call(call) = &expr.kind else { return };
        let cx = self.cx;
        if cx.decl(call.callee).has(DeclFlags::NOASYNC) && self.here.is_async && !self.here.is_top_level {
            self.report_race(
                expr.span,
                format!("'{}' is unavailable in 'async' code", cx.decl(call.callee).full_name()),
            );
        }
        for operand in call.base.iter().chain(&call.arguments) {
            let ExprKind::InOut(place) = &operand.kind else { continue };
            let root = mutated_places(cx, place).last();
            if let Some(ExprKind::Storage(storage)) = root.map(|root| &root.kind)
                && cx.is_async(call.callee)
                && cx.isolation(storage.decl).is_actor()
                && !cx.decl(storage.decl).has(DeclFlags::SCRIPT_VARIABLE)
            {
                let message = format!(
                    "'{}' is isolated to an actor, so an 'async' call cannot have it 'inout'",
                    cx.decl(storage.decl).name
                );
                self.resolver.diagnostics.error(operand.span, message);
            }
        }
    }
}

/// Whether a declaration, or the extension or type that has it, is `@preconcurrency`.
fn predates_concurrency(cx: &Context, decl: DeclId) -> bool {
    let owners = [Some(decl), cx.decl(decl).parent, cx.parent_nominal(decl)];
    owners.into_iter().flatten().any(|owner| cx.decl(owner).has(DeclFlags::PRECONCURRENCY))
}
