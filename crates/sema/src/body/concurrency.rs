//! `async let`, and the calls behind `for await`.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{ClosureIsolation, Expr, ExprKind, LocalKind, Stmt, StmtKind};
use apus_types::{DeclId, FunctionType, Known, Ty};

use super::Checker;
use super::binding::is_let;
use super::made_up::call_term;
use crate::build::{self, error_expr, plain_function};
use crate::checks::Implied;
use crate::checks::throwing::Throwing;
use crate::concurrency::current_isolation;
use crate::solver::{Expected, Term};

impl Checker {
    /// Starts a child task, joins it when the scope ends, and makes each name stand for a part of its awaited result.
    pub(super) fn async_let(
        &mut self,
        decl: &'static ast::Decl,
        binding: &'static ast::PatternBinding,
        out: &mut Vec<Stmt>,
    ) {
        let is_let = is_let(decl);
        let (ty, value) = self.binding_type_and_value(decl, is_let, binding, None);
        let span = binding.pattern.span;
        if !is_let || value.is_none() {
            self.error(span, "'async' applies only to a 'let' that has an initial value");
        }
        let (Some(value), Some(child)) = (value.filter(|_| !ty.has_error()), self.cx.library_decl("_AsyncLet")) else {
            return self.declare_results(&binding.pattern, error_expr(span));
        };
        let started = self.start_child_task(child, value, ty, span);
        let task = self.temporary(started.ty, LocalKind::Let, span);
        out.push(build::bind(task, started));
        let end = self.method_call(self.local_expr(task, span), "end", span.at_start());
        let end = self.implying(Implied::Await, end);
        out.push(Stmt::new(StmtKind::Defer(vec![Stmt::new(StmtKind::Expr(end), span)]), span.at_start()));
        let result = self.method_call(self.local_expr(task, span), "get", span);
        self.declare_results(&binding.pattern, result);
    }

    /// `child<ty, Thrown>({ value })`
    fn start_child_task(&mut self, child: DeclId, value: Expr, ty: Ty, span: Span) -> Expr {
        let at = value.span.at_start();
        let statements = vec![Stmt::new(StmtKind::Return(Some(value)), at)];
        let throwing = Throwing::new(self.cx, self.signature);
        let thrown = if throwing.of_statements(&statements).is_some() { Ty::any_error() } else { Ty::never() };
        let operation = Ty::function(FunctionType { thrown, is_async: true, ..FunctionType::new([], ty) });
        let operation = build::closure(plain_function(statements, at), ClosureIsolation::Concurrent, operation, at);
        self.facts.child_tasks.insert(at);
        let callee = Box::new(Term::Typed(build::metatype(Ty::nominal(child, &[ty, thrown]), span)));
        self.check(Term::Call { callee, arguments: vec![(None, Term::Typed(operation))], span }, Expected::Anything)
    }

    fn declare_results(&mut self, pattern: &ast::Pattern, result: Expr) {
        match &pattern.kind {
            ast::PatternKind::Name(name) => self.declare_alias(name.name, result),
            ast::PatternKind::Binding { pattern, .. } => self.declare_results(pattern, result),
            ast::PatternKind::Tuple(elements) => {
                let types = result.ty.as_tuple().filter(|types| types.len() == elements.len());
                if types.is_none() && !result.ty.has_error() {
                    self.error(
                        pattern.span,
                        format!("this pattern cannot match a value of type '{}'", self.show(result.ty)),
                    );
                }
                for (index, element) in elements.iter().enumerate() {
                    let ty = types.map_or(Ty::error(), |types| types[index].ty);
                    self.declare_results(
                        &element.pattern,
                        Expr::new(ExprKind::TupleElement(Box::new(result.clone()), index), ty, result.span),
                    );
                }
            }
            _ => {}
        }
    }

    /// Takes a call as marked. No written call may have its span.
    fn implying(&mut self, markers: Implied, call: Expr) -> Expr {
        self.facts.implied_markers.insert(call.span, markers);
        call
    }

    /// The next element of an asynchronous iterator, fetched without leaving the current actor.
    pub(super) fn awaited_element(&mut self, iterator: Expr, markers: Implied) -> Expr {
        if iterator.ty.has_error() {
            return iterator;
        }
        let span = iterator.span.at_start();
        let protocol = Known::AsyncIteratorProtocol;
        let next = match current_isolation(self.cx, span) {
            Some(isolation) if iterator.ty.is_existential() => {
                let arguments = vec![(Some("isolation"), Term::Typed(isolation))];
                self.check(call_term(iterator, "next", arguments, span), Expected::Anything)
            }
            Some(isolation) => self.requirement_call(
                protocol,
                "next(isolation:)",
                build::in_out(Expr { span, ..iterator }),
                vec![isolation],
            ),
            None => self.method_call(iterator, "next", span),
        };
        self.implying(markers, next)
    }
}
