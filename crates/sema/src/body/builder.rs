//! The result builder transform: each statement of a block becomes a constant, and the builder combines them.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_syntax::visit::{self, Visitor};
use apus_typed::{Condition, Expr, ExprKind, LocalKind, Stmt, StmtKind};
use apus_types::Ty;
use ustr::ustr;

use super::Checker;
use super::made_up::call_term;
use crate::build::{self, error_expr};
use crate::solver::{Expected, Purpose, Term};

/// Checked statements, and the value that they leave.
struct Built {
    statements: Vec<Stmt>,
    value: Term,
}

/// The branches of an `if` and its `else if`s.
#[derive(Default)]
struct IfChain {
    conditional: Vec<(Vec<Condition>, Vec<Stmt>)>,
    /// The final `else`.
    last: Option<Vec<Stmt>>,
    /// One for each of those, in order.
    values: Vec<Expr>,
}

struct Transform<'a> {
    checker: &'a mut Checker,
    builder: Ty,
}

impl Checker {
    /// The transformed body, unless it opts out by having a `return`.
    pub(super) fn built_body(&mut self, builder: Ty, body: &'static ast::Block) -> Option<Vec<Stmt>> {
        let mut finder = ReturnFinder(false);
        finder.visit_block(body);
        if finder.0 {
            return None;
        }
        let mut transform = Transform { checker: self, builder };
        let Built { mut statements, mut value } = transform.block(body);
        if transform.supports("buildFinalResult") {
            value = transform.call("buildFinalResult", vec![(None, value)], body.span);
        }
        statements.push(Stmt::new(StmtKind::Return(Some(self.return_value(value))), body.span));
        Some(statements)
    }
}

impl Transform<'_> {
    fn supports(&self, name: &str) -> bool {
        !self.checker.module.resolver.lookup_member(self.checker.scope, self.builder, ustr(name)).is_empty()
    }

    /// Reports a statement for which the builder has no method.
    fn require(&self, name: &str, span: Span) -> bool {
        let is_supported = self.supports(name);
        if !is_supported {
            self.checker.error(
                span,
                format!("result builder '{}' needs '{name}' for this statement", self.checker.show(self.builder)),
            );
        }
        is_supported
    }

    fn call(&self, name: &str, arguments: Vec<(Option<&str>, Term)>, span: Span) -> Term {
        call_term(build::metatype(self.builder, span), name, arguments, span)
    }

    /// Evaluates a term into a new constant.
    fn constant(&mut self, term: Term, out: &mut Vec<Stmt>) -> Expr {
        let value = self.checker.check(term, Expected::Anything);
        let (span, local) = (value.span, self.checker.temporary(value.ty, LocalKind::Let, value.span));
        out.push(build::bind(local, value));
        self.checker.local_expr(local, span)
    }

    fn block(&mut self, block: &'static ast::Block) -> Built {
        let (builder, mut components) = (self.builder, Vec::new());
        let statements = self.checker.scoped(|checker| {
            checker.statements_with(&block.stmts, &mut |checker, statement, out| {
                components.extend(Transform { checker, builder }.statement(statement, out));
            })
        });
        let mut built = Built { statements, value: Term::Typed(error_expr(block.span)) };
        let mut components = components.into_iter().map(Term::Typed);
        if self.supports("buildPartialBlock")
            && let Some(first) = components.next()
        {
            built.value = self.call("buildPartialBlock", vec![(Some("first"), first)], block.span);
            for next in components {
                let accumulated = Term::Typed(self.constant(built.value, &mut built.statements));
                built.value = self.call(
                    "buildPartialBlock",
                    vec![(Some("accumulated"), accumulated), (Some("next"), next)],
                    block.span,
                );
            }
        } else if self.require("buildBlock", block.span) {
            built.value = self.call("buildBlock", components.map(|component| (None, component)).collect(), block.span);
        }
        built
    }

    /// A nested block, with its value in a constant.
    fn evaluated_block(&mut self, block: &'static ast::Block) -> (Vec<Stmt>, Expr) {
        let Built { mut statements, value } = self.block(block);
        let value = self.constant(value, &mut statements);
        (statements, value)
    }

    fn statement(&mut self, statement: &'static ast::Stmt, out: &mut Vec<Stmt>) -> Option<Expr> {
        let span = statement.span;
        let term = match &statement.kind {
            ast::StmtKind::Expr(expr) if self.supports("buildExpression") => {
                self.call("buildExpression", vec![(None, Term::Source(expr))], span)
            }
            ast::StmtKind::Expr(expr) => Term::Source(expr),
            ast::StmtKind::If { .. } => self.if_statement(statement, out),
            ast::StmtKind::Switch { subject, cases } => self.switch(statement, subject, cases),
            ast::StmtKind::For(stmt) if self.require("buildArray", span) => self.for_loop(stmt, span, out),
            ast::StmtKind::Do { body, catches, .. } if catches.is_empty() => {
                let built = self.block(body);
                out.extend(built.statements);
                built.value
            }
            ast::StmtKind::For(_) => Term::Typed(error_expr(span)),
            ast::StmtKind::Throw(_) => {
                out.push(self.checker.statement(statement));
                return None;
            }
            _ => {
                self.checker.error(
                    span,
                    format!("this statement cannot be used with result builder '{}'", self.checker.show(self.builder)),
                );
                // What follows may use the names that it binds.
                if let ast::StmtKind::Guard { conditions, .. } = &statement.kind {
                    self.checker.conditions(conditions);
                }
                Term::Typed(error_expr(span))
            }
        };
        Some(self.constant(term, out))
    }

    /// Puts one of `count` alternatives into a tree of `buildEither` whose left side is full.
    fn injected(&self, value: &Expr, index: usize, count: usize) -> Term {
        if count == 1 {
            return Term::Typed(value.clone());
        }
        let left = count.next_power_of_two() / 2;
        let (label, inner) = match index.checked_sub(left) {
            None => ("first", self.injected(value, index, left)),
            Some(index) => ("second", self.injected(value, index, count - left)),
        };
        self.call("buildEither", vec![(Some(label), inner)], value.span)
    }

    /// The values of alternative branches as values of one type, which they determine together.
    fn joined(&mut self, values: &[Expr], span: Span) -> Vec<Expr> {
        let ty = match values {
            [_] | [] => return values.to_vec(),
            _ if !self.require("buildEither", span) || values.iter().any(|value| value.ty.has_error()) => Ty::error(),
            _ => {
                let all =
                    values.iter().enumerate().map(|(index, value)| self.injected(value, index, values.len())).collect();
                self.checker.check(Term::Array(all, span), Expected::Anything).ty.array_element().unwrap_or(Ty::error())
            }
        };
        let convert = |(index, value)| {
            self.checker.check(self.injected(value, index, values.len()), Expected::Type(ty, Purpose::Other))
        };
        values.iter().enumerate().map(convert).collect()
    }

    fn if_chain(&mut self, statement: &'static ast::Stmt) -> IfChain {
        let (span, mut chain, mut next) = (statement.span, IfChain::default(), Some(statement));
        while let Some(ast::Stmt { kind: ast::StmtKind::If { conditions, then, otherwise }, .. }) = next.take() {
            let builder = self.builder;
            let (checked, (mut statements, mut value)) = self.checker.scoped(|checker| {
                (checker.conditions(conditions), Transform { checker, builder }.evaluated_block(then))
            });
            let tests_availability =
                conditions.iter().any(|condition| matches!(condition.kind, ast::ConditionKind::Availability(true)));
            if tests_availability && self.supports("buildLimitedAvailability") {
                value = self.constant(
                    self.call("buildLimitedAvailability", vec![(None, Term::Typed(value))], span),
                    &mut statements,
                );
            }
            chain.conditional.push((checked, statements));
            chain.values.push(value);
            match otherwise {
                Some(block) if block.stmts.first().is_some_and(|chained| chained.span == block.span) => {
                    next = block.stmts.first()
                }
                Some(block) => {
                    let (statements, value) = self.evaluated_block(block);
                    chain.values.push(value);
                    chain.last = Some(statements);
                }
                None => {}
            }
        }
        chain
    }

    fn if_statement(&mut self, statement: &'static ast::Stmt, out: &mut Vec<Stmt>) -> Term {
        let (span, IfChain { conditional, last, values }) = (statement.span, self.if_chain(statement));
        let mut values = self.joined(&values, span);
        let is_optional = last.is_none();
        let ty = if is_optional { Ty::optional(values[0].ty) } else { values[0].ty };
        let produce = |value: Expr| Stmt::new(StmtKind::Produce(value.converted(ty)), span);
        let last_value = if is_optional { Some(build::nil(self.checker.cx, ty, span)) } else { values.pop() };
        let mut chain = last.unwrap_or_default();
        chain.extend(last_value.map(produce));
        for ((conditions, mut then), value) in conditional.into_iter().zip(values).rev() {
            then.push(produce(value));
            chain = vec![Stmt::new(StmtKind::If { conditions, then, otherwise: chain }, span)];
        }
        let chosen = Term::Typed(self.constant(Term::Typed(Expr::new(ExprKind::Block(chain), ty, span)), out));
        if !is_optional {
            chosen
        } else if self.supports("buildIf") {
            self.call("buildIf", vec![(None, chosen)], span)
        } else if self.require("buildOptional", span) {
            self.call("buildOptional", vec![(None, chosen)], span)
        } else {
            Term::Typed(error_expr(span))
        }
    }

    fn switch(
        &mut self,
        statement: &'static ast::Stmt,
        subject: &'static ast::Expr,
        cases: &'static [ast::SwitchCase],
    ) -> Term {
        let (builder, span, mut values) = (self.builder, statement.span, Vec::new());
        let mut kind = self.checker.switch(statement, subject, cases, &mut |checker, body| {
            let (statements, value) = Transform { checker, builder }.evaluated_block(body);
            values.push(value);
            statements
        });
        let values = self.joined(&values, span);
        let ty = values.first().map_or(Ty::never(), |value| value.ty);
        if let StmtKind::Switch { cases, .. } = &mut kind {
            for (case, value) in cases.iter_mut().zip(values) {
                case.body.push(Stmt::new(StmtKind::Produce(value), span));
            }
        }
        Term::Typed(Expr::new(ExprKind::Block(vec![Stmt::new(kind, span)]), ty, span))
    }

    fn for_loop(&mut self, stmt: &'static ast::ForStmt, span: Span, out: &mut Vec<Stmt>) -> Term {
        let (builder, array) = (self.builder, self.checker.temporary(Ty::error(), LocalKind::Var, span));
        let kind = self.checker.for_loop(None, stmt, &mut |checker, body| {
            let (mut statements, value) = Transform { checker, builder }.evaluated_block(body);
            checker.locals[array.index()].ty = Ty::array(value.ty);
            let append = call_term(checker.local_expr(array, span), "append", vec![(None, Term::Typed(value))], span);
            statements.push(build::evaluate(checker.check(append, Expected::Anything)));
            statements
        });
        let elements = self.checker.local_expr(array, span);
        out.extend([
            build::bind(array, Expr::new(ExprKind::Array(Vec::new()), elements.ty, span)),
            Stmt::new(kind, span),
        ]);
        self.call("buildArray", vec![(None, Term::Typed(elements))], span)
    }
}

struct ReturnFinder(bool);

impl<'a> Visitor<'a> for ReturnFinder {
    fn visit_decl(&mut self, _: &'a ast::Decl) {}

    fn visit_expr(&mut self, _: &'a ast::Expr) {}

    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        self.0 |= matches!(stmt.kind, ast::StmtKind::Return(_));
        visit::walk_stmt(self, stmt);
    }
}
