//! Conversions of functions that drop an actor from their type, or keep it as a value for `@isolated(any)`.

use apus_diagnostics::Span;
use apus_typed::visit::mutable::MutVisitor;
use apus_typed::{Call, ClosureIsolation, Expr, ExprKind, ISOLATED_FUNCTION, StorageRef};
use apus_types::{Context, DeclId, FunctionIsolation, FunctionType, Ty};

use super::{Passing, Walker};
use crate::concurrency::Domain;

impl Walker<'_> {
    pub(super) fn check_conversion(&self, value: &Expr, to: Ty, passing: Passing, span: Span) {
        let Some(to) = to.as_function() else { return };
        if value.isolated_source(self.cx).is_some() && !to.is_async && !passing.keeps_actor {
            let message =
                "this conversion drops the actor of an '@isolated(any)' function; convert it to an 'async' type";
            self.resolver.diagnostics.warning(span, message);
        }
        if let Some(FunctionIsolation::Global(actor)) = value.ty.as_function().map(|from| from.isolation) {
            self.check_actor_is_kept(actor, to, passing, span);
            self.check_hop(actor, to, span);
        }
    }

    /// A synchronous function may leave its global actor out of its type only if it can never be called off that actor.
    pub(super) fn check_actor_is_kept(&self, actor: DeclId, to: &FunctionType, passing: Passing, span: Span) {
        let stays = self.here.domain == Domain::Global(actor) && !to.is_sendable && !passing.is_sending;
        let is_kept = to.is_async || passing.keeps_actor || to.isolation == FunctionIsolation::Global(actor);
        if !is_kept && !stays && self.resolver.is_strictly_concurrent() {
            self.resolver.diagnostics.error(
                span,
                format!("this conversion loses the function's global actor '{}'", self.cx.decl(actor).name),
            );
        }
    }

    /// An `async` function that leaves its global actor out of its type takes its arguments there.
    fn check_hop(&self, actor: DeclId, to: &FunctionType, span: Span) {
        let hops = to.is_async
            && to.isolation != FunctionIsolation::Global(actor)
            && self.here.domain != Domain::Global(actor)
            && self.resolver.is_strictly_concurrent();
        if !hops {
            return;
        }
        let mut sent = to.params.iter().filter(|param| !param.is_sending);
        if let Some(param) = sent.find(|param| !self.resolver.is_sendable(param.ty, self.here.signature)) {
            let ty = param.ty.display_in(self.cx, self.here.signature);
            self.resolver.diagnostics.error(
                span,
                format!("this conversion sends the non-Sendable '{ty}' to '{}'", self.cx.decl(actor).name),
            );
        }
    }

    /// Fills in the actor of a new `@isolated(any)` function.
    pub(super) fn isolated_function(&mut self, call: &mut Call, passing: Passing) {
        let [actor, function] = &mut call.arguments[..] else { return };
        self.passing = Passing { keeps_actor: true, ..passing };
        self.expr(function);
        if let Some(source) = unwrapped_function(self.cx, function) {
            self.take_actor_of(source, actor);
        } else if let Some(known) = self.known_isolation(domain_of(function), actor.ty, actor.span) {
            *actor = known;
        }
    }

    /// Makes `actor` that of an `@isolated(any)` function which is converted to another such type.
    fn take_actor_of(&self, source: &StorageRef, actor: &mut Expr) {
        let is_stored = |part: &Expr| match &part.kind {
            ExprKind::Storage(storage) => self.cx.decl(storage.decl).storage.is_plain(),
            kind => matches!(kind, ExprKind::Local(_) | ExprKind::Metatype),
        };
        let mut path = std::iter::successors(source.base.as_ref(), |part| match &part.kind {
            ExprKind::Storage(storage) => storage.base.as_ref(),
            _ => None,
        });
        let wrapper = self.cx.parent_nominal(source.decl).filter(|_| path.all(is_stored));
        match wrapper.and_then(|wrapper| self.cx.member_with_full_name(wrapper, "isolation")) {
            Some(decl) => actor.kind = ExprKind::Storage(Box::new(StorageRef { decl, ..source.clone() })),
            None => self
                .resolver
                .diagnostics
                .error(actor.span, "store this '@isolated(any)' function in a constant before converting it"),
        }
    }
}

pub(super) fn makes_isolated_function(cx: &Context, call: &Call) -> bool {
    cx.decl(call.callee).parent.is_some_and(|owner| cx.decl(owner).name == ISOLATED_FUNCTION)
}

/// Where a function value runs, as far as its text or its type shows.
fn domain_of(function: &Expr) -> Domain {
    match (&function.kind, function.ty.as_function().map(|ty| ty.isolation)) {
        (ExprKind::Closure(closure), _) => match closure.isolation {
            ClosureIsolation::Global(actor) => Domain::Global(actor),
            ClosureIsolation::Actor(actor)
                if !closure.function.params.contains(&actor) && closure.capture_list.is_empty() =>
            {
                Domain::Actor(actor)
            }
            _ => Domain::Nonisolated,
        },
        (_, Some(FunctionIsolation::Global(actor))) => Domain::Global(actor),
        (ExprKind::Convert(inner), _) => domain_of(inner),
        _ => Domain::Nonisolated,
    }
}

/// The access by which a function, perhaps converted since, was taken out of an `@isolated(any)` one.
fn unwrapped_function<'t>(cx: &Context, function: &'t Expr) -> Option<&'t StorageRef> {
    match &function.kind {
        ExprKind::Convert(inner) => unwrapped_function(cx, inner),
        ExprKind::Storage(storage) if cx.parent_nominal(storage.decl) == cx.library_decl(ISOLATED_FUNCTION) => {
            Some(storage)
        }
        _ => None,
    }
}
