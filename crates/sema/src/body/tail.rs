//! Values that need no `return`: a body that is one expression, and the branches of an `if` or `switch` expression.

use apus_syntax::ast;
use apus_typed::{Expr, ExprKind, Stmt, StmtKind};
use apus_types::{Ty, TyKind};

use super::jumps::TargetKind;
use super::results::{Results, unconverted};
use super::{Checker, FrameKind, any_is_error};
use crate::checks::exhaustiveness::is_uninhabited;
use crate::solver::{Purpose, Term};

/// What becomes of the value of a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Discard,
    Return,
    Produce,
}

impl Checker {
    /// The statements of a function or closure, whose frame is current.
    pub(super) fn function_body(&mut self, body: &'static ast::Block, builder: Option<Ty>) -> Vec<Stmt> {
        if let Some(statements) = builder.and_then(|builder| self.built_body(builder, body)) {
            return statements;
        }
        if let (FrameKind::Initializer { is_failable: true }, [only]) = (self.frame.kind, &body.stmts[..])
            && let ast::StmtKind::Expr(ast::Expr { kind: ast::ExprKind::Nil, .. }) = only.kind
        {
            return vec![Stmt::new(StmtKind::Fail, only.span)];
        }
        let result = self.frame.results.ty;
        if result.is_void() || !has_value(body) {
            return self.block(body);
        }
        if self.frame.kind == FrameKind::Closure && matches!(result.kind(), TyKind::Var(_)) {
            return self.inferring_body(body);
        }
        self.tail_block(body, Tail::Return)
    }

    /// The body of a closure whose result type is open. Branches that do not agree on a type are statements after all.
    fn inferring_body(&mut self, body: &'static ast::Block) -> Vec<Stmt> {
        let attempt = |checker: &mut Self, ty| {
            (checker.frame.results.ty, checker.frame.has_open_nil) = (ty, false);
            checker.speculate(body.span, |checker| checker.tail_block(body, Tail::Return), |_| true)
        };
        let open = self.frame.results.ty;
        let valued = attempt(self, open).or_else(|| {
            let first = self.frame.results.ty;
            self.joins_of(first).into_iter().find_map(|ty| attempt(self, ty))
        });
        valued.unwrap_or_else(|| {
            (self.frame.results.ty, self.frame.has_open_nil) = (Ty::void(), false);
            self.block(body)
        })
    }

    /// What later branches may widen the type of the first to.
    fn joins_of(&self, first: Ty) -> Vec<Ty> {
        if first.has_error() {
            return vec![Ty::optional(Ty::var(0))];
        }
        let superclass = |ty: Ty| self.cx.superclass_of(ty, self.signature);
        let optional = (first.optional_payload().is_none() && !first.is_void()).then(|| Ty::optional(first));
        std::iter::successors(superclass(first), |&ty| superclass(ty)).chain(optional).collect()
    }

    /// An `if` or `switch` expression.
    pub(super) fn branches(&mut self, statement: &'static ast::Stmt, expected: Ty) -> Expr {
        let span = statement.span;
        let (value, held) = self.module.diagnostics.capture(span, || self.branches_as(statement, expected));
        if any_is_error(&held) && matches!(expected.kind(), TyKind::Var(_)) && !has_nil_branch(statement) {
            for ty in self.joins_of(value.ty) {
                if let Some(joined) = self.speculate(span, |checker| checker.branches_as(statement, ty), |_| true) {
                    return joined;
                }
            }
        }
        self.emit_all(held);
        value
    }

    fn branches_as(&mut self, statement: &'static ast::Stmt, expected: Ty) -> Expr {
        let outer = self.frame.produced.replace(Results::of(expected));
        let barrier = TargetKind::Barrier("an 'if' or 'switch' expression");
        let (_, checked) = self.with_target(barrier, None, |checker| checker.compound(statement, Tail::Produce));
        let ty = std::mem::replace(&mut self.frame.produced, outer).map_or(expected, |results| results.ty);
        Expr::new(ExprKind::Block(vec![checked]), if ty.has_var() { Ty::never() } else { ty }, statement.span)
    }

    pub(super) fn tail_block(&mut self, block: &'static ast::Block, tail: Tail) -> Vec<Stmt> {
        match &block.stmts[..] {
            _ if tail == Tail::Discard => self.block(block),
            [ast::Stmt { kind: ast::StmtKind::Expr(value), .. }] => vec![self.tail_value(value, tail)],
            [only @ ast::Stmt { kind: ast::StmtKind::If { .. } | ast::StmtKind::Switch { .. }, .. }] => {
                vec![self.compound(only, tail)]
            }
            _ => {
                let statements = self.block(block);
                let ends = statements.last().is_some_and(|last| match &last.kind {
                    StmtKind::Expr(expr) => expr.ty.has_error() || is_uninhabited(self.cx, expr.ty),
                    kind => matches!(kind, StmtKind::Throw(_) | StmtKind::Fallthrough),
                });
                if !ends {
                    let span = block.stmts.last().map_or(block.span, |last| last.span);
                    self.error(span, "each branch of an 'if' or 'switch' expression must be one expression, or throw");
                }
                statements
            }
        }
    }

    /// A lone expression gives its value, unless it never finishes.
    fn tail_value(&mut self, value: &'static ast::Expr, tail: Tail) -> Stmt {
        if tail == Tail::Return
            && let Some(nil) = self.open_nil(value)
        {
            return Stmt::new(nil, value.span);
        }
        let mut results = match &self.frame.produced {
            Some(produced) if tail == Tail::Produce => produced.clone(),
            _ => self.frame.results.clone(),
        };
        let (diagnostics, is_open) = (self.module.diagnostics, results.is_open());
        let purpose = if tail == Tail::Return { Purpose::Return } else { Purpose::Other };
        let (checked, held) =
            diagnostics.capture(value.span, || self.result_value(&mut results, Term::Source(value), purpose));
        let is_call =
            matches!(value.kind, ast::ExprKind::Call { .. } | ast::ExprKind::Try { .. } | ast::ExprKind::Member { .. });
        if is_call
            && (checked.ty.has_error() || (is_open && unconverted(&checked).ty.is_never()))
            && let Some(call) = self.speculate(value.span, |checker| checker.expr(value), |call| call.ty.is_never())
        {
            return Stmt::new(StmtKind::Expr(call), value.span);
        }
        self.emit_all(held);
        if tail == Tail::Return {
            self.frame.results = results;
            return Stmt::new(StmtKind::Return(Some(checked)), value.span);
        }
        self.frame.produced = Some(results);
        Stmt::new(StmtKind::Produce(checked), value.span)
    }
}

/// Whether a block is one expression, or an `if` or `switch` that has such a block on each path that goes on.
fn has_value(block: &ast::Block) -> bool {
    let ends = |block: &ast::Block| matches!(block.stmts.last(), Some(ast::Stmt { kind: ast::StmtKind::Throw(_), .. }));
    let [only] = &block.stmts[..] else { return false };
    match &only.kind {
        ast::StmtKind::Expr(_) => true,
        ast::StmtKind::If { then, otherwise: Some(otherwise), .. } => {
            only.label.is_none() && [then, otherwise].iter().all(|branch| has_value(branch) || ends(branch))
        }
        ast::StmtKind::Switch { cases, .. } => {
            let falls = |block: &ast::Block| {
                matches!(block.stmts.last(), Some(ast::Stmt { kind: ast::StmtKind::Fallthrough, .. }))
            };
            only.label.is_none()
                && cases.iter().all(|case| has_value(&case.body) || ends(&case.body) || falls(&case.body))
        }
        _ => false,
    }
}

/// Whether a branch is `nil`, which takes its type from the context and never from the other branches.
fn has_nil_branch(statement: &ast::Stmt) -> bool {
    let is_nil = |block: &ast::Block| matches!(&block.stmts[..], [only] if has_nil_branch(only));
    match &statement.kind {
        ast::StmtKind::Expr(value) => matches!(value.kind, ast::ExprKind::Nil),
        ast::StmtKind::If { then, otherwise, .. } => is_nil(then) || otherwise.as_ref().is_some_and(is_nil),
        ast::StmtKind::Switch { cases, .. } => cases.iter().any(|case| is_nil(&case.body)),
        _ => false,
    }
}
