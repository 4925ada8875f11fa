//! What is shared between domains, rather than handed over, must be `Sendable`.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Closure, ClosureIsolation, Expr, ExprKind, Function, LocalId, LocalKind, Stmt, StmtKind};
use apus_types::{DeclFlags, DeclId, DeclKind, Known, Ty};

use super::{Boundary, Surroundings};
use crate::checks::captures::captures;

pub(super) fn check(around: &Surroundings, function: &Function) {
    Walker { around, is_lenient: false }.function(function);
}

struct Walker<'a> {
    around: &'a Surroundings<'a>,
    /// Whether this is an argument of something `@preconcurrency`.
    is_lenient: bool,
}

impl Walker<'_> {
    fn error(&self, span: Span, message: String) {
        let report = if self.is_lenient { Diagnostic::warning } else { Diagnostic::error };
        self.around.resolver.diagnostics.emit(report(span, message));
    }

    fn check_captures(&self, closure: &Closure) {
        // What an isolated closure captures is only ever touched on its actor.
        if !matches!(closure.isolation, ClosureIsolation::Global(_) | ClosureIsolation::Actor(_)) {
            self.check_shared(&closure.function, &closure.capture_list);
        }
    }

    fn check_shared(&self, function: &Function, capture_list: &[(LocalId, Expr)]) {
        for (id, capture) in
            captures(self.around.resolver.cx, function).into_iter().filter(|&(id, _)| !self.around.is_unchecked(id))
        {
            let local = &self.around.locals[id.index()];
            let is_copy = capture_list.iter().any(|(own, _)| *own == id);
            if local.kind != LocalKind::Let && !is_copy {
                let verb = if capture.is_mutated { "changed" } else { "captured" };
                self.error(
                    capture.span,
                    format!("the variable '{}' cannot be {verb} by code that may run concurrently", local.name),
                );
            } else if !self.around.is_sendable(local.ty) {
                let message = format!(
                    "a '@Sendable' closure cannot capture '{}', whose type '{}' is not 'Sendable'",
                    local.name,
                    self.around.show(local.ty)
                );
                self.error(capture.span, message);
            }
        }
    }

    fn check_conversion(&self, value: &Expr, to: Ty) {
        let around = self.around;
        let to = to.optional_payload().unwrap_or(to);
        let demands = to.as_function().is_some_and(|function| function.is_sendable)
            || to.as_existential().is_some_and(|any| {
                any.protocols.iter().any(|&protocol| around.resolver.cx.is_known(protocol, Known::Sendable))
            });
        match &value.kind {
            _ if !demands || around.is_sendable(value.ty) => {}
            ExprKind::Closure(closure) => self.check_captures(closure),
            _ => self.error(
                value.span,
                format!(
                    "a value of the non-Sendable type '{}' cannot be converted to '{}'",
                    around.show(value.ty),
                    around.show(to)
                ),
            ),
        }
    }

    /// What an actor gives out stays reachable from its state, unless it is declared `sending`.
    fn check_result(&self, expr: &Expr, decl: DeclId) {
        let (around, cx) = (self.around, self.around.resolver.cx);
        let is_handed_over = cx.decl(decl).kind == DeclKind::Init
            || cx.decl(decl).kind != DeclKind::Var
                && cx.interface_type(decl).as_function().is_some_and(|function| function.has_sending_result);
        if around.boundaries.get(&expr.span) == Some(&Boundary::Enters)
            && cx.isolation(decl).is_actor()
            && !is_handed_over
            && !around.is_sendable(expr.ty)
        {
            self.error(
                expr.span,
                format!(
                    "'{}' gives a value of the non-Sendable type '{}', which cannot leave its actor",
                    cx.decl(decl).full_name(),
                    around.show(expr.ty)
                ),
            );
        }
    }
}

impl<'t> Visitor<'t> for Walker<'_> {
    fn function(&mut self, function: &'t Function) {
        visit::walk_function(&mut Walker { is_lenient: false, ..*self }, function);
    }

    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Function(local) => {
                let (resolver, decl) = (self.around.resolver, local.callable.decl);
                if resolver.syntax(decl).decl().is_some_and(|source| source.attribute("Sendable").is_some())
                    && !resolver.cx.isolation(decl).is_actor()
                {
                    self.check_shared(&local.function, &[]);
                }
                self.around.inside(decl, |around| check(around, &local.function));
            }
            _ => visit::walk_stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Call(call) => {
                self.check_result(expr, call.callee);
                let is_lenient = self.around.resolver.cx.decl(call.callee).has(DeclFlags::PRECONCURRENCY);
                return visit::walk_expr(&mut Walker { is_lenient, ..*self }, expr);
            }
            ExprKind::Storage(storage) => self.check_result(expr, storage.decl),
            ExprKind::Closure(closure) if expr.ty.as_function().is_some_and(|function| function.is_sendable) => {
                self.check_captures(closure)
            }
            ExprKind::Convert(value) => self.check_conversion(value, expr.ty),
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
