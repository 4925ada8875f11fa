//! Blocks, simple statements and jumps.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Expr, ExprKind, Stmt, StmtKind};
use apus_types::{DeclFlags, DeclId, Ty, TyKind};

use super::names::Meaning;
use super::results::{Tail, unconverted};
use super::{Checker, FrameKind, TargetKind, in_out};
use crate::build::{self, error_expr};
use crate::checks::exhaustiveness::is_uninhabited;
use crate::macros::discovery::REGISTER_TESTS;
use crate::solver::{Purpose, Term, without_optionals};

/// A local declaration whose code is yet to be checked, and where in the block it goes.
type Postponed = Vec<(usize, DeclId)>;

impl Checker {
    pub(super) fn block(&mut self, block: &'static ast::Block) -> Vec<Stmt> {
        self.scoped(|checker| checker.statements(&block.stmts))
    }

    pub(super) fn statements(&mut self, statements: &'static [ast::Stmt]) -> Vec<Stmt> {
        self.statements_with(statements, &mut |checker, statement, out| out.push(checker.statement(statement)))
    }

    /// Checks declarations, and leaves other statements to `other`.
    pub(super) fn statements_with(
        &mut self,
        statements: &'static [ast::Stmt],
        other: &mut dyn FnMut(&mut Self, &'static ast::Stmt, &mut Vec<Stmt>),
    ) -> Vec<Stmt> {
        for decl in statements.iter().filter_map(|statement| self.module.resolver.decl_at(statement.as_decl()?.id)) {
            if self.cx.decl(decl).has(DeclFlags::LOCAL) {
                self.names.declare(self.cx.decl(decl).name, Meaning::Declaration(decl));
            }
        }
        self.warn_of_unreachable(statements);
        // A local function sees the variables declared after it, up to the next `guard`, so it is checked there.
        let (mut out, mut postponed) = (Vec::with_capacity(statements.len()), Postponed::new());
        for statement in statements {
            match &statement.kind {
                ast::StmtKind::Decl(decl) => self.declaration(decl, &mut out, &mut postponed),
                ast::StmtKind::Error => {
                    // What follows may use names that the faulty statement would have declared.
                    self.frame.results.abandon();
                    out.push(build::evaluate(error_expr(statement.span)));
                    return out;
                }
                kind => {
                    if matches!(kind, ast::StmtKind::Guard { .. }) {
                        self.check_postponed(&mut postponed, &mut out);
                    }
                    other(self, statement, &mut out);
                }
            }
        }
        self.check_postponed(&mut postponed, &mut out);
        out
    }

    fn warn_of_unreachable(&self, statements: &[ast::Stmt]) {
        let mut code = statements
            .iter()
            .filter(|statement| statement.as_decl().is_none_or(|decl| matches!(decl.kind, ast::DeclKind::Var(_))));
        let keyword = code.find_map(|statement| match statement.kind {
            ast::StmtKind::Return(_) => Some("return"),
            ast::StmtKind::Throw(_) => Some("throw"),
            ast::StmtKind::Break(_) => Some("break"),
            ast::StmtKind::Continue(_) => Some("continue"),
            _ => None,
        });
        if let (Some(keyword), Some(next)) = (keyword, code.next()) {
            self.warning(next.span, format!("code after '{keyword}' will never be executed"));
        }
    }

    fn declaration(&mut self, decl: &'static ast::Decl, out: &mut Vec<Stmt>, postponed: &mut Postponed) {
        match &decl.kind {
            ast::DeclKind::Var(var) => {
                var.bindings.iter().for_each(|binding| self.binding(decl, var.is_let, binding, out))
            }
            ast::DeclKind::Func(_) => {
                let local = self.module.resolver.decl_at(decl.id).filter(|&id| self.cx.decl(id).has(DeclFlags::LOCAL));
                postponed.extend(local.map(|id| (out.len(), id)));
            }
            _ => {}
        }
    }

    fn check_postponed(&mut self, postponed: &mut Postponed, out: &mut Vec<Stmt>) {
        let Some(&(first, _)) = postponed.first() else { return };
        let mut later = out.split_off(first).into_iter();
        let mut position = first;
        for (at, decl) in postponed.drain(..) {
            out.extend(later.by_ref().take(at - position));
            out.extend(self.local_functions(decl));
            position = at;
        }
        out.extend(later);
    }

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
            ast::StmtKind::Defer(body) => StmtKind::Defer(
                self.with_target(TargetKind::Barrier("a 'defer'"), None, |checker| checker.block(body)).1,
            ),
            ast::StmtKind::Return(value) => self.return_statement(value.as_ref(), span),
            ast::StmtKind::Throw(value) => {
                let thrown = if self.frame.thrown.is_never() { Ty::any_error() } else { self.frame.thrown };
                StmtKind::Throw(self.expr_as(value, thrown, Purpose::Throw))
            }
            ast::StmtKind::Yield(value) => StmtKind::Yield(self.yielded(value)),
            ast::StmtKind::Break(name) => self.jump(*name, false, span),
            ast::StmtKind::Continue(name) => self.jump(*name, true, span),
            ast::StmtKind::Fallthrough => {
                let target = self
                    .frame
                    .targets
                    .iter()
                    .rfind(|target| matches!(target.kind, TargetKind::Switch | TargetKind::Barrier(_)));
                if target.is_none_or(|target| target.kind != TargetKind::Switch) {
                    self.error(span, "'fallthrough' is only allowed inside a 'switch'");
                }
                StmtKind::Fallthrough
            }
            ast::StmtKind::Discard(value) => {
                let consumes = self.scope.decl.is_some_and(|decl| self.cx.decl(decl).has(DeclFlags::CONSUMING));
                if !consumes || value.simple_name().is_none_or(|name| name.name != "self") {
                    self.error(span, "'discard' applies only to 'self' in a 'consuming' method");
                }
                StmtKind::DiscardSelf
            }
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
        let (label, (body, kind)) =
            self.with_target(TargetKind::Do { is_continued: false }, statement.label, |checker| {
                (
                    Stmt::new(checker.if_or_do(statement, span, Tail::Discard), span),
                    checker.frame.targets.last().map(|own| own.kind),
                )
            });
        if kind != Some(TargetKind::Do { is_continued: true }) {
            return StmtKind::Labeled { label, body: Box::new(body) };
        }
        let conditions = vec![apus_typed::Condition::Boolean(build::boolean(self.cx, true, span))];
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

    fn discarded(&mut self, expr: &'static ast::Expr) -> Expr {
        let checked = self.expr(expr);
        if let Some(message) = self.unused_message(&checked) {
            self.warning(expr.span, message);
        }
        checked
    }

    fn unused_message(&self, expr: &Expr) -> Option<String> {
        let payload = without_optionals(expr.ty);
        if payload.is_void() || payload.has_error() || is_uninhabited(self.cx, payload) {
            return None;
        }
        match &unconverted(expr).kind {
            ExprKind::Call(call) => {
                let callee = self.cx.decl(call.callee);
                (!callee.has(DeclFlags::DISCARDABLE_RESULT))
                    .then(|| format!("result of call to '{}' is unused", callee.full_name()))
            }
            ExprKind::OptionalChain(inner)
            | ExprKind::TryOptional(inner)
            | ExprKind::TryForce(inner)
            | ExprKind::Force(inner) => self.unused_message(unconverted(inner)),
            ExprKind::Open { body, .. } => self.unused_message(body),
            _ => Some(format!("expression of type '{}' is unused", self.show(expr.ty))),
        }
    }

    fn return_statement(&mut self, value: Option<&'static ast::Expr>, span: Span) -> StmtKind {
        if let Some(TargetKind::Barrier(what)) =
            self.frame.targets.iter().map(|target| target.kind).rfind(|kind| matches!(kind, TargetKind::Barrier(_)))
        {
            self.error(span, format!("'return' cannot transfer control out of {what}"));
            return StmtKind::Return(None);
        }
        let result = self.frame.results.ty;
        match (self.frame.kind, value) {
            (FrameKind::TopLevel, _) => self.error(span, "'return' is only allowed inside a function"),
            (FrameKind::Initializer { is_failable }, Some(value)) => match value.without_parens().kind {
                ast::ExprKind::Nil if is_failable => return StmtKind::Fail,
                ast::ExprKind::Nil => {
                    self.error(span, "only a failable initializer can return 'nil'; declare it 'init?'")
                }
                _ => self.error(value.span, "'nil' is the only value that an initializer can return"),
            },
            (_, Some(value)) => {
                return self
                    .open_nil(value)
                    .unwrap_or_else(|| StmtKind::Return(Some(self.return_value(Term::Source(value)))));
            }
            (_, None) if matches!(result.kind(), TyKind::Var(_)) => self.frame.results.ty = Ty::void(),
            (_, None) if result.is_void() || result.has_error() => {}
            (FrameKind::Closure, None) if result.optional_payload().is_some_and(Ty::is_void) => {
                return StmtKind::Return(Some(build::void(span).converted(result)));
            }
            (_, None) => self.error(span, format!("'return' needs a value of type '{}' here", self.show(result))),
        }
        StmtKind::Return(None)
    }

    fn yielded(&mut self, value: &'static ast::Expr) -> Expr {
        let FrameKind::Coroutine { element, is_mutable } = self.frame.kind else {
            self.error(value.span, "'yield' is only allowed in '_read' and '_modify'");
            return error_expr(value.span);
        };
        match &value.without_parens().kind {
            ast::ExprKind::InOut(place) if is_mutable => in_out(self.expr_as(place, element, Purpose::Other)),
            _ if is_mutable => {
                self.error(value.span, "'_modify' yields a place, which needs '&'");
                error_expr(value.span)
            }
            _ => self.expr_as(value, element, Purpose::Other),
        }
    }

    fn jump(&mut self, name: Option<ast::Ident>, continues: bool, span: Span) -> StmtKind {
        let keyword = if continues { "continue" } else { "break" };
        let position = self.frame.targets.iter().rposition(|target| match name {
            Some(name) => target.name == Some(name.name),
            None => target.kind == TargetKind::Loop || (target.kind == TargetKind::Switch && !continues),
        });
        if let Some(position) = position.filter(|_| continues)
            && let TargetKind::Do { is_continued } = &mut self.frame.targets[position].kind
        {
            *is_continued = true;
        }
        let message = match (position.map(|position| &self.frame.targets[position..]), name) {
            (Some([target, crossed @ ..]), _) => {
                match crossed.iter().map(|target| target.kind).find(|kind| matches!(kind, TargetKind::Barrier(_))) {
                    Some(TargetKind::Barrier(what)) => format!("'{keyword}' cannot transfer control out of {what}"),
                    _ if !continues => return StmtKind::Break(target.label),
                    _ if matches!(target.kind, TargetKind::Loop | TargetKind::Do { .. }) => {
                        return StmtKind::Continue(target.label);
                    }
                    _ => "'continue' can only name a loop or a 'do'".to_owned(),
                }
            }
            (_, Some(name)) => format!("cannot find label '{}' in scope", name.name),
            _ if continues => "'continue' is only allowed inside a loop".to_owned(),
            _ => {
                "'break' is only allowed inside a loop or a 'switch'; leaving an 'if' or 'do' takes a label".to_owned()
            }
        };
        self.error(span, message);
        StmtKind::Block(Vec::new())
    }
}
