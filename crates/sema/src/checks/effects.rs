//! Every call that can throw or suspend is marked, and is somewhere that can deal with it.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Stmt, StmtKind};
use apus_types::{Callable, DeclFlags, DeclKind, Entry, Ty};

use super::exhaustiveness::always_casts;
use super::throwing::{Throwing, Thrown, catches_everything};
use super::{Checked, Implied, is_written_closure};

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

/// The `try` or the `await` expressions of a body, in source order.
struct Markers(Vec<Marker>);

struct Marker {
    span: Span,
    /// The marker around this one.
    parent: Option<usize>,
    is_used: bool,
}

impl Markers {
    fn new(spans: impl Iterator<Item = Span>) -> Markers {
        let mut spans: Vec<_> = spans.collect();
        spans.sort();
        spans.dedup();
        let mut markers = Markers(Vec::with_capacity(spans.len()));
        for span in spans {
            let parent = markers.around(span.at_start());
            markers.0.push(Marker { span, parent, is_used: false });
        }
        markers
    }

    fn around(&self, span: Span) -> Option<usize> {
        let last = self.0.partition_point(|marker| marker.span.start <= span.start).checked_sub(1);
        std::iter::successors(last, |&index| self.0[index].parent).find(|&index| self.0[index].span.contains(span))
    }

    /// Whether any marker from `start` on covers the span.
    fn cover(&mut self, span: Span, start: u32) -> bool {
        let (mut next, mut is_covered) = (self.around(span), false);
        while let Some(marker) = next.map(|index| &mut self.0[index]).filter(|marker| marker.span.start >= start) {
            (marker.is_used, is_covered, next) = (true, true, marker.parent);
        }
        is_covered
    }
}

pub(super) fn check(checked: Checked<'_>) {
    let spans = |awaits: bool| {
        let markers =
            checked.facts.markers.iter().filter(move |marker| matches!(marker.kind, ast::ExprKind::Await(_)) == awaits);
        Markers::new(markers.map(|marker| marker.span))
    };
    let top_level = Surroundings {
        handler: Handler::Accepts(Ty::any_error()),
        is_partly_caught: false,
        allows_await: true,
        start: Some(0),
    };
    let throwing = Throwing { cx: checked.module.cx, signature: checked.signature, rethrown: &checked.facts.rethrown };
    let rethrown = super::throwing::with_local_functions(throwing, &checked.body.function);
    let throwing = Throwing { rethrown: &rethrown, ..throwing };
    let mut walker = Walker { checked, throwing, here: top_level, tries: spans(false), awaits: spans(true) };
    if let Some(callable) = checked.callable {
        walker.here = walker.surroundings_of(callable);
    }
    walker.function(&checked.body.function);
    if !checked.is_partial {
        for (markers, message) in [
            (walker.tries, "nothing in this 'try' expression can throw"),
            (walker.awaits, "nothing in this 'await' expression is asynchronous"),
        ] {
            markers.0.iter().filter(|marker| !marker.is_used).for_each(|marker| checked.warning(marker.span, message));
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
        let Some(is_async) =
            self.throwing.effectful_callee(expr).map(|callee| callee.is_async || is_hop).or(is_hop.then_some(true))
        else {
            return;
        };
        let implied = facts.implied_markers.get(&expr.span).copied();
        let diagnostics = self.checked.module.diagnostics;
        let what = if matches!(expr.kind, ExprKind::Storage(_)) { "access" } else { "call" };
        if let Some(thrown) = self.throwing.of_node(expr) {
            if implied.map_or_else(|| self.tries.cover(expr.span, start), |implied| implied == Implied::TryAwait) {
                self.deliver(thrown, expr.span);
            } else {
                let error = Diagnostic::error(expr.span, format!("{what} can throw but is not marked with 'try'"));
                diagnostics.emit(
                    error.with_note(
                        Span::NONE,
                        "write 'try' to pass the error on, 'try?' to get nil, or 'try!' to trap",
                    ),
                );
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

    fn closure(&mut self, expr: &Expr, closure: &apus_typed::Closure, is_autoclosure: bool) {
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
                    // The one that ends an `async let` is not written.
                    allows_await: self.here.allows_await
                        && !self.checked.module.diagnostics.text(stmt.span).starts_with("defer"),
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
            StmtKind::DoCatch { body, error_ty, catches } => {
                if !self.checked.is_partial && self.throwing.of_statements(body).is_none() {
                    self.checked.warning(
                        catches[0].items[0].pattern.span,
                        "this 'catch' is unreachable, because nothing in the 'do' throws",
                    );
                }
                if catches_everything(catches) {
                    self.handled_by(Handler::Accepts(*error_ty), |walker| visit::walk_stmts(walker, body));
                } else {
                    self.within(Surroundings { is_partly_caught: true, ..self.here }, |walker| {
                        visit::walk_stmts(walker, body)
                    });
                }
                // What is thrown in answer to a parameter's error counts as rethrown.
                let answers_parameter = matches!(self.here.handler, Handler::Rethrows)
                    && self.throwing.of_statements(body).is_some_and(|thrown| thrown.is_rethrown);
                let handler = if answers_parameter { Handler::Accepts(Ty::any_error()) } else { self.here.handler };
                self.within(Surroundings { handler, ..self.here }, |walker| visit::walk_cases(walker, catches));
            }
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
