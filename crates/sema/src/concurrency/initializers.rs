//! An actor's initializer that does not run on the actor has its state to itself only until it lets `self` out.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::{Expr, ExprKind, Function, LocalId};
use apus_types::{Callable, DeclFlags, Entry};

use super::{Surroundings, is_member_of_actor};
use crate::checks::captures::captures;
use crate::checks::flow::{Flow, Paths, State};
use crate::checks::throwing::Throwing;

/// Where `self` was let out, if it may have been.
#[derive(Clone)]
struct Escape(Option<Span>);

impl State for Escape {
    fn join(&mut self, other: Self) -> bool {
        let before = self.0;
        self.0 = before.or(other.0);
        self.0 != before
    }
}

struct Analysis<'a> {
    around: &'a Surroundings<'a>,
    actor: LocalId,
    paths: Paths<Escape>,
}

pub(super) fn check(around: &Surroundings, Callable { decl, entry }: Callable, function: &Function) {
    let cx = around.resolver.cx;
    if entry != Entry::Initialize || !is_member_of_actor(cx, decl) {
        return;
    }
    let runs_on_actor = cx.is_async(decl) && !cx.decl(decl).has(DeclFlags::NONISOLATED);
    if let Some(actor) = function.self_local
        && !runs_on_actor
    {
        Analysis { around, actor, paths: Paths::new(Escape(None)) }.function(&function.statements);
    }
}

impl<'t> Flow<'t> for Analysis<'_> {
    type State = Escape;
    type Value = ();

    fn paths(&mut self) -> &mut Paths<Escape> {
        &mut self.paths
    }

    fn throwing(&self) -> Throwing<'_> {
        self.around.throwing()
    }

    fn node(&mut self, expr: &'t Expr) {
        let cx = self.around.resolver.cx;
        let is_self = |expr: &Expr| matches!(expr.kind, ExprKind::Local(local) if local == self.actor);
        match &expr.kind {
            ExprKind::Storage(storage)
                if cx.decl(storage.decl).storage.is_stored && storage.base.as_ref().is_some_and(is_self) =>
            {
                if let Some(escape) = self.paths.state.0.filter(|_| cx.isolation(storage.decl).is_actor()) {
                    let message = format!(
                        "'{}' cannot be used here, as the actor may already be running",
                        cx.decl(storage.decl).name
                    );
                    self.around
                        .resolver
                        .diagnostics
                        .emit(Diagnostic::error(expr.span, message).with_note(escape, "'self' is let out here"));
                }
            }
            ExprKind::Assign { target, value } => {
                self.evaluate(value);
                self.evaluate(target);
            }
            ExprKind::TypeOf(_) => {}
            ExprKind::Closure(closure)
                if expr.ty.as_function().is_some_and(|ty| ty.is_escaping)
                    && captures(cx, &closure.function).contains_key(&self.actor) =>
            {
                self.paths.state.0 = Some(expr.span)
            }
            _ if is_self(expr) => self.paths.state.0 = Some(expr.span),
            ExprKind::Call(call) if call.base.as_ref().is_some_and(is_self) => {
                call.arguments.iter().for_each(|argument| self.evaluate(argument));
                self.paths.state.0 = Some(expr.span);
            }
            _ => _ = self.operands(expr),
        }
    }
}
