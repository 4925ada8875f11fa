//! Every call that can throw or suspend is marked, and is somewhere that can deal with it.

mod markers;

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Case, Closure, Expr, ExprKind, Stmt, StmtKind};
use apus_types::{Callable, DeclFlags, DeclKind, Entry, Ty};

use super::exhaustiveness::always_casts;
use super::throwing::{Throwing, Thrown, catches_everything, with_local_functions};
use super::{Checked, Implied, is_written_closure};
use markers::Markers;

/// Where an error thrown here goes.
#[derive(Clone, Copy)]
enum Handler {
    Accepts(Ty),
    /// A `rethrows` function.
    Rethrows,
    /// Nowhere, for this reason.
    Missing(&'static str),
}

#[derive(Clone, Copy)]
struct Surroundings {
    handler: Handler,
    /// Whether a `do` around this catches some errors but not all.
    is_partly_caught: bool,
    allows_await: bool,
    /// Where the innermost written function begins. A marker before that covers nothing in it.
    /// `None` in code that the compiler wrote, which needs no markers.
    start: Option<u32>,
}

pub(super) fn check(checked: Checked<'_>) {
    let is_await = |marker: &ast::Expr| matches!(marker.kind, ast::ExprKind::Await(_));
    let written = checked.facts.markers.iter();
    let tries = Markers::new(written.clone().filter(|marker| !is_await(marker)).map(|marker| marker.span));
    let awaits = Markers::new(written.filter(|marker| is_await(marker)).map(|marker| marker.span));
    let top_level = Surroundings {
        handler: Handler::Accepts(Ty::any_error()),
        is_partly_caught: false,
        allows_await: true,
        start: Some(0),
    };
    let throwing = Throwing { cx: checked.module.cx, signature: checked.signature, rethrown: &checked.facts.rethrown };
    let rethrown = with_local_functions(throwing, &checked.body.function);
    let throwing = Throwing { rethrown: &rethrown, ..throwing };
    let mut walker = Walker { checked, throwing, here: top_level, tries, awaits };
    if let Some(callable) = checked.callable {
        walker.here = walker.surroundings_of(callable);
    }
    walker.function(&checked.body.function);
    if !checked.is_partial {
        for span in walker.tries.unused() {
            checked.warning(span, "nothing in this 'try' expression can throw");
        }
        for span in walker.awaits.unused() {
            checked.warning(span, "nothing in this 'await' expression is asynchronous");
        }
    }
}

struct Walker<'a> {
    checked: Checked<'a>,
    throwing: Throwing<'a>,
    here: Surroundings,
    tries: Markers,
    awaits: Markers,
}

impl Walker<'_> {
    fn surroundings_of(&self, callable: Callable) -> Surroundings {
        let (module, decl) = (self.checked.module, self.checked.module.cx.decl(callable.decl));
        let (thrown, allows_await) = match callable.entry {
            Entry::Get => (module.cx.getter_thrown(callable.decl), decl.storage.is_async),
            Entry::Body | Entry::Allocate | Entry::Initialize if decl.kind != DeclKind::Deinit => module
                .cx
                .interface_type(callable.decl)
                .as_function()
                .map_or((Ty::error(), true), |ty| (ty.thrown, ty.is_async)),
            _ => (Ty::never(), false),
        };
        let handler = match callable.entry {
            Entry::InitialValue => Handler::Missing("errors cannot leave the initial value of a variable"),
            Entry::DefaultArgument(_) => Handler::Missing("errors cannot leave a default argument"),
            _ if thrown.is_never() => Handler::Missing("the enclosing function is not declared 'throws'"),
            // What rethrows through a conformance is trusted, as it is by swiftc.
            _ if decl.has(DeclFlags::RETHROWS) && module.cx.rethrowing_conformances(callable.decl).next().is_none() => {
                Handler::Rethrows
            }
            _ => Handler::Accepts(thrown),
        };
        Surroundings {
            handler,
            is_partly_caught: false,
            allows_await,
            start: Some(if self.checked.callable == Some(callable) { 0 } else { decl.span.start }),
        }
    }

    fn within(&mut self, inner: Surroundings, action: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.here, inner);
        action(self);
        self.here = outer;
    }

    fn handled_by(&mut self, handler: Handler, action: impl FnOnce(&mut Self)) {
        self.within(Surroundings { handler, is_partly_caught: false, ..self.here }, action);
    }

    fn deliver(&self, thrown: Thrown, span: Span) {
        let (cx, signature) = (self.throwing.cx, self.throwing.signature);
        let message = match self.here.handler {
            _ if thrown.ty.has_error() => return,
            Handler::Rethrows if thrown.is_rethrown => return,
            Handler::Rethrows => "a 'rethrows' function may throw only when one of its parameters does".to_owned(),
            Handler::Missing(_) if self.here.is_partly_caught => {
                "errors thrown from here are not handled, because the enclosing 'catch' is not exhaustive".to_owned()
            }
            Handler::Missing(reason) => format!("errors thrown from here are not handled: {reason}"),
            Handler::Accepts(ty) if ty == thrown.ty || ty == Ty::any_error() || ty.has_error() => return,
            Handler::Accepts(ty) if always_casts(cx, thrown.ty, ty, signature) => return,
            Handler::Accepts(ty) => {
                format!(
                    "this throws '{}', but only '{}' may be thrown here",
                    thrown.ty.display_in(cx, signature),
                    ty.display_in(cx, signature)
                )
            }
        };
        self.checked.error(span, message);
    }

    fn check_site(&mut self, expr: &Expr) {
        let Some(start) = self.here.start else { return };
        let facts = self.checked.facts;
        let is_use = matches!(
            expr.kind,
            ExprKind::Call(_) | ExprKind::Delegate { .. } | ExprKind::Apply { .. } | ExprKind::Storage(_)
        );
        let is_hop = is_use && facts.hops.contains(&expr.span);
        let callee = self.throwing.effectful_callee(expr);
        if callee.is_none() && !is_hop {
            return;
        }
        let is_async = is_hop || callee.is_some_and(|callee| callee.is_async);
        let implied = facts.implied_markers.get(&expr.span).copied();
        let diagnostics = self.checked.module.diagnostics;
        let what = if matches!(expr.kind, ExprKind::Storage(_)) { "access" } else { "call" };
        if let Some(thrown) = self.throwing.of_node(expr) {
            if implied.map_or_else(|| self.tries.cover(expr.span, start), |implied| implied == Implied::TryAwait) {
                self.deliver(thrown, expr.span);
            } else {
                let error = Diagnostic::error(expr.span, format!("{what} can throw but is not marked with 'try'"));
                let advice = "write 'try' to pass the error on, 'try?' to get nil, or 'try!' to trap";
                diagnostics.emit(error.with_note(Span::NONE, advice));
            }
        }
        if is_async && implied.is_none() && !self.awaits.cover(expr.span, start) {
            diagnostics.error(expr.span, format!("{what} is 'async' but is not marked with 'await'"));
        } else if is_async && !self.here.allows_await {
            diagnostics.error(expr.span, format!("'async' {what} in a function that is not 'async'"));
        }
    }

    /// Visits the parts of a call, telling autoclosures from other closures.
    fn operands(&mut self, expr: &Expr) {
        let (first, callee, arguments) = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                (call.base.as_ref(), self.throwing.cx.interface_type(call.callee), &call.arguments)
            }
            ExprKind::Apply { function, arguments } => (Some(&**function), function.ty, arguments),
            _ => return,
        };
        first.into_iter().for_each(|first| self.expr(first));
        for (index, argument) in arguments.iter().enumerate() {
            let is_autoclosure =
                callee.as_function().and_then(|ty| ty.params.get(index)).is_some_and(|param| param.is_autoclosure);
            match &argument.kind {
                ExprKind::Closure(closure) => self.closure(argument, closure, is_autoclosure),
                _ => self.expr(argument),
            }
        }
    }

    fn closure(&mut self, expr: &Expr, closure: &Closure, is_autoclosure: bool) {
        closure.capture_list.iter().for_each(|(_, value)| self.expr(value));
        let Some(ty) = expr.ty.as_function() else { return };
        let is_written = is_written_closure(self.checked.module.diagnostics, expr.span);
        let start = if is_autoclosure { self.here.start } else { is_written.then_some(expr.span.start) };
        let handler = if ty.throws() {
            Handler::Accepts(ty.thrown)
        } else {
            Handler::Missing("the enclosing closure cannot throw")
        };
        let inner = Surroundings { handler, is_partly_caught: false, allows_await: ty.is_async, start };
        self.within(inner, |walker| walker.function(&closure.function));
    }

    fn do_catch(&mut self, body: &[Stmt], error_ty: Ty, catches: &[Case]) {
        if !self.checked.is_partial && self.throwing.of_statements(body).is_none() {
            self.checked.warning(
                catches[0].items[0].pattern.span,
                "this 'catch' is unreachable, because nothing in the 'do' throws",
            );
        }
        if catches_everything(catches) {
            self.handled_by(Handler::Accepts(error_ty), |walker| visit::walk_stmts(walker, body));
        } else {
            self.within(Surroundings { is_partly_caught: true, ..self.here }, |walker| visit::walk_stmts(walker, body));
        }
        // What is thrown in answer to a parameter's error counts as rethrown.
        let answers_parameter = matches!(self.here.handler, Handler::Rethrows)
            && self.throwing.of_statements(body).is_some_and(|thrown| thrown.is_rethrown);
        let handler = if answers_parameter { Handler::Accepts(Ty::any_error()) } else { self.here.handler };
        self.within(Surroundings { handler, ..self.here }, |walker| visit::walk_cases(walker, catches));
    }
}

impl<'t> Visitor<'t> for Walker<'_> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Throw(value) => {
                self.expr(value);
                self.deliver(Thrown { ty: value.ty, is_rethrown: false }, stmt.span);
            }
            StmtKind::Defer(body) => {
                let inner = Surroundings {
                    handler: Handler::Missing("errors cannot leave a 'defer'"),
                    is_partly_caught: false,
                    // The one that ends an `async let` is not written, and so has no text.
                    allows_await: self.here.allows_await && stmt.span.range().is_empty(),
                    ..self.here
                };
                self.within(inner, |walker| visit::walk_stmts(walker, body));
            }
            StmtKind::Function(local) => {
                let outer = self.throwing.signature;
                self.throwing.signature = self.throwing.cx.generic_signature(local.callable.decl);
                self.within(self.surroundings_of(local.callable), |walker| walker.function(&local.function));
                self.throwing.signature = outer;
            }
            StmtKind::DoCatch { body, error_ty, catches } => self.do_catch(body, *error_ty, catches),
            _ => visit::walk_stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Closure(closure) => self.closure(expr, closure, false),
            ExprKind::TryOptional(inner) | ExprKind::TryForce(inner) => {
                self.handled_by(Handler::Accepts(Ty::any_error()), |walker| walker.expr(inner));
            }
            ExprKind::Call(_) | ExprKind::Delegate { .. } | ExprKind::Apply { .. } => {
                self.check_site(expr);
                self.operands(expr);
            }
            _ => {
                self.check_site(expr);
                visit::walk_expr(self, expr);
            }
        }
    }
}
