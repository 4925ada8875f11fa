//! One statement: the simple kinds, and the dispatch to the rest.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Condition, Expr, Stmt, StmtKind};
use apus_types::{DeclFlags, Ty};

use super::jumps::{Jump, TargetKind};
use super::tail::Tail;
use super::{Checker, FrameKind};
use crate::build::{self, error_expr};
use crate::macros::discovery::REGISTER_TESTS;
use crate::solver::Purpose;

impl Checker {
    pub(super) fn statement(&mut self, statement: &'static ast::Stmt) -> Stmt {
        let span = statement.span;
        let kind = match &statement.kind {
            ast::StmtKind::Expr(ast::Expr { kind: ast::ExprKind::Macro(expansion), .. })
                if expansion.name.name == REGISTER_TESTS =>
            {
                StmtKind::Block(self.test_registrations())
            }
            ast::StmtKind::Expr(expr) => StmtKind::Expr(self.discarded(expr)),
            ast::StmtKind::Guard { conditions, otherwise } => self.guard(conditions, otherwise),
            ast::StmtKind::Defer(body) => {
                let (_, body) = self.with_target(TargetKind::Barrier("a 'defer'"), None, |checker| checker.block(body));
                StmtKind::Defer(body)
            }
            ast::StmtKind::Return(value) => self.return_statement(value.as_ref(), span),
            ast::StmtKind::Throw(value) => {
                let thrown = if self.frame.thrown.is_never() { Ty::any_error() } else { self.frame.thrown };
                StmtKind::Throw(self.expr_as(value, thrown, Purpose::Throw))
            }
            ast::StmtKind::Yield(value) => StmtKind::Yield(self.yielded(value)),
            ast::StmtKind::Break(name) => self.jump(Jump::Break, *name, span),
            ast::StmtKind::Continue(name) => self.jump(Jump::Continue, *name, span),
            ast::StmtKind::Fallthrough => self.fallthrough(span),
            ast::StmtKind::Discard(value) => self.discard_self(value, span),
            _ => return self.compound(statement, Tail::Discard),
        };
        Stmt::new(kind, span)
    }

    /// A statement that has blocks, and may have a label.
    pub(super) fn compound(&mut self, statement: &'static ast::Stmt, tail: Tail) -> Stmt {
        let (name, span) = (statement.label, statement.span);
        let kind = match &statement.kind {
            ast::StmtKind::While { conditions, body } => self.while_loop(name, conditions, body),
            ast::StmtKind::Repeat { body, condition } => {
                let (label, body) = self.with_target(TargetKind::Loop, name, |checker| checker.block(body));
                StmtKind::Repeat { label, body, condition: self.boolean(condition) }
            }
            ast::StmtKind::For(stmt) => self.for_loop(name, stmt, &mut |checker, body| checker.block(body)),
            ast::StmtKind::Switch { subject, cases } => {
                self.switch(statement, subject, cases, &mut |checker, body| checker.tail_block(body, tail))
            }
            _ if name.is_none() => self.if_or_do(statement, span, tail),
            ast::StmtKind::Do { .. } => self.labeled_do(statement),
            _ => {
                let (label, kind) =
                    self.with_target(TargetKind::Labeled, name, |checker| checker.if_or_do(statement, span, tail));
                StmtKind::Labeled { label, body: Box::new(Stmt::new(kind, span)) }
            }
        };
        Stmt::new(kind, span)
    }

    fn labeled_do(&mut self, statement: &'static ast::Stmt) -> StmtKind {
        let span = statement.span;
        let target = TargetKind::Do { is_continued: false };
        let (label, (body, is_continued)) = self.with_target(target, statement.label, |checker| {
            let body = Stmt::new(checker.if_or_do(statement, span, Tail::Discard), span);
            let own = checker.frame.targets.last();
            (body, own.is_some_and(|own| own.kind == TargetKind::Do { is_continued: true }))
        });
        if !is_continued {
            return StmtKind::Labeled { label, body: Box::new(body) };
        }
        let conditions = vec![Condition::Boolean(build::boolean(self.cx, true, span))];
        StmtKind::While { label, conditions, body: vec![body, Stmt::new(StmtKind::Break(label), span.last_byte())] }
    }

    /// `first` is where a chain of `else if`s begins.
    fn if_or_do(&mut self, statement: &'static ast::Stmt, first: Span, tail: Tail) -> StmtKind {
        match &statement.kind {
            ast::StmtKind::If { conditions, then, otherwise } => {
                if tail != Tail::Discard && otherwise.is_none() {
                    self.error(first, "'if' must have an unconditional 'else' to be used as an expression");
                }
                let (conditions, then) =
                    self.scoped(|checker| (checker.conditions(conditions), checker.tail_block(then, tail)));
                let otherwise = otherwise.as_ref().map(|block| match &block.stmts[..] {
                    [next] if tail != Tail::Discard && next.span == block.span => {
                        vec![Stmt::new(self.if_or_do(next, first, tail), next.span)]
                    }
                    _ => self.tail_block(block, tail),
                });
                let otherwise = otherwise.unwrap_or_default();
                StmtKind::If { conditions, then, otherwise }
            }
            ast::StmtKind::Do { throws, body, catches } => self.do_catch(throws, body, catches),
            _ => unreachable!("only compound statements get here"),
        }
    }

    fn discard_self(&self, value: &ast::Expr, span: Span) -> StmtKind {
        let consumes = self.scope.decl.is_some_and(|decl| self.cx.decl(decl).has(DeclFlags::CONSUMING));
        if !consumes || value.simple_name().is_none_or(|name| name.name != "self") {
            self.error(span, "'discard' applies only to 'self' in a 'consuming' method");
        }
        StmtKind::DiscardSelf
    }

    fn yielded(&mut self, value: &'static ast::Expr) -> Expr {
        let FrameKind::Coroutine { element, is_mutable } = self.frame.kind else {
            self.error(value.span, "'yield' is only allowed in '_read' and '_modify'");
            return error_expr(value.span);
        };
        match &value.without_parens().kind {
            ast::ExprKind::InOut(place) if is_mutable => build::in_out(self.expr_as(place, element, Purpose::Other)),
            _ if is_mutable => {
                self.error(value.span, "'_modify' yields a place, which needs '&'");
                error_expr(value.span)
            }
            _ => self.expr_as(value, element, Purpose::Other),
        }
    }
}
