//! The values that a function returns or a branch produces, and the types inferred from them.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Expr, ExprKind, Stmt, StmtKind};
use apus_types::{DeclId, Ty, TyFlags, TyKind};

use super::jumps::TargetKind;
use super::{Checker, FrameKind};
use crate::build::{self, error_expr};
use crate::checks::exhaustiveness::is_uninhabited;
use crate::solver::{Expected, Purpose, Term};

#[derive(Clone)]
pub struct Results {
    /// Has variables until the first value fills them in.
    pub ty: Ty,
    /// The declaration whose `some` types are in `ty`.
    opaque_owner: Option<DeclId>,
    /// What they stand for, by the first value.
    underlying: Option<Vec<Ty>>,
}

impl Results {
    pub fn of(ty: Ty) -> Results {
        Results { ty, opaque_owner: None, underlying: None }
    }

    /// Gives up inferring anything.
    pub fn abandon(&mut self) {
        *self = Results::of(Ty::error());
    }

    pub fn of_declaration(ty: Ty, decl: DeclId) -> Results {
        let is_own = |part: Ty| matches!(*part.kind(), TyKind::Opaque { decl: owner, .. } if owner == decl);
        Results { opaque_owner: (ty.has_opaque() && ty.contains(is_own)).then_some(decl), ..Results::of(ty) }
    }
}

/// What becomes of the value of a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Discard,
    Return,
    Produce,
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

/// Records in `found` what each variable of `open` is in `actual`.
pub fn fill_holes(open: Ty, actual: Ty, found: &mut [Ty]) {
    if let TyKind::Var(index) = *open.kind() {
        found[index as usize] = actual;
    } else if open.has_var() {
        let mut parts = Vec::new();
        actual.kind().for_each_child(|part| parts.push(part));
        let mut parts = parts.into_iter();
        open.kind().for_each_child(|part| fill_holes(part, parts.next().unwrap_or(Ty::error()), found));
    }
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
            // Branches that do not agree on a type are statements after all.
            let attempt = |checker: &mut Self, ty| {
                (checker.frame.results.ty, checker.frame.has_open_nil) = (ty, false);
                checker.speculate(body.span, |checker| checker.tail_block(body, Tail::Return), |_| true)
            };
            let valued = attempt(self, result).or_else(|| {
                let first = self.frame.results.ty;
                self.joins_of(first).into_iter().find_map(|ty| attempt(self, ty))
            });
            return valued.unwrap_or_else(|| {
                (self.frame.results.ty, self.frame.has_open_nil) = (Ty::void(), false);
                self.block(body)
            });
        }
        self.tail_block(body, Tail::Return)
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
        let (diagnostics, span) = (self.module.diagnostics, statement.span);
        let (value, held) = diagnostics.capture(span, || self.branches_as(statement, expected));
        let has_failed = held.iter().any(|diagnostic| diagnostic.severity == apus_diagnostics::Severity::Error);
        if has_failed && matches!(expected.kind(), TyKind::Var(_)) && !has_nil_branch(statement) {
            for ty in self.joins_of(value.ty) {
                if let Some(joined) = self.speculate(span, |checker| checker.branches_as(statement, ty), |_| true) {
                    return joined;
                }
            }
        }
        held.into_iter().for_each(|diagnostic| diagnostics.emit(diagnostic));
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
        let mut results =
            self.frame.produced.clone().filter(|_| tail == Tail::Produce).unwrap_or_else(|| self.frame.results.clone());
        let (diagnostics, is_open) = (self.module.diagnostics, results.ty.has_var() || results.opaque_owner.is_some());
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
        held.into_iter().for_each(|diagnostic| diagnostics.emit(diagnostic));
        if tail == Tail::Return {
            self.frame.results = results;
            return Stmt::new(StmtKind::Return(Some(checked)), value.span);
        }
        self.frame.produced = Some(results);
        Stmt::new(StmtKind::Produce(checked), value.span)
    }

    /// The return of a `nil` from a closure, if a later `return` must tell which optional it is.
    pub(super) fn open_nil(&mut self, value: &ast::Expr) -> Option<StmtKind> {
        let result = self.frame.results.ty;
        let is_open = self.frame.kind == FrameKind::Closure
            && matches!(value.kind, ast::ExprKind::Nil)
            && result.has_var()
            && result.optional_payload().is_some();
        self.frame.has_open_nil |= is_open;
        is_open.then(|| StmtKind::Return(Some(build::nil(self.cx, result, value.span))))
    }

    pub(super) fn return_value(&mut self, value: Term) -> Expr {
        let mut results = self.frame.results.clone();
        let checked = self.result_value(&mut results, value, Purpose::Return);
        self.frame.results = results;
        checked
    }

    pub(super) fn result_value(&mut self, results: &mut Results, value: Term, purpose: Purpose) -> Expr {
        let Some(owner) = results.opaque_owner else {
            let checked = self.check(value, Expected::Type(results.ty, purpose));
            if results.ty.has_var() {
                results.ty = checked.ty;
            }
            return checked;
        };
        let open = results.ty.transform(TyFlags::OPAQUE, &mut |part| match *part.kind() {
            TyKind::Opaque { decl, index, .. } if decl == owner => Some(Ty::var(index.into())),
            _ => None,
        });
        let bounds = self.cx.opaque_bounds(owner);
        // Without its constraints, a value that cannot meet them gets the clearer error, and `fatalError()` none.
        let constrained = match value {
            Term::Source(source) if !open.has_error() => {
                let check =
                    |checker: &mut Self| checker.check(Term::Source(source), Expected::Opaque(open, purpose, bounds));
                self.speculate(source.span, check, |checked| !checked.ty.has_error())
            }
            _ => None,
        };
        let checked = constrained.unwrap_or_else(|| self.check(value, Expected::Type(open, purpose)));
        if checked.ty == results.ty {
            return checked;
        }
        let mut underlying = vec![Ty::error(); bounds.len()];
        if !checked.ty.has_error() {
            fill_holes(open, checked.ty, &mut underlying);
        }
        if checked.ty.is_never() && results.underlying.is_some() {
            return checked.converted(results.ty);
        }
        for (&ty, &bound) in underlying.iter().zip(bounds.iter()) {
            if !self
                .cx
                .bound_requirements(ty, bound)
                .into_iter()
                .map(|required| required.map(|ty| self.cx.reduce(ty, self.signature)))
                .all(|required| self.cx.satisfies(required, self.signature))
            {
                let bound = self.show(bound).replacen("any ", "some ", 1);
                self.error(checked.span, format!("'{}' does not meet the constraints of '{bound}'", self.show(ty)));
            }
        }
        let first = results.underlying.get_or_insert_with(|| underlying.clone());
        if let Some((&a, &b)) = first.iter().zip(&underlying).find(|(a, b)| a != b && !a.has_error() && !b.has_error())
        {
            let (a, b) = (self.show(a), self.show(b));
            let message = format!("an opaque result must have one underlying type, but has both '{a}' and '{b}'");
            let error = apus_diagnostics::Diagnostic::error(self.cx.decl(owner).span, message);
            self.module.diagnostics.emit(error.with_note(checked.span, format!("this is a '{b}'")));
        }
        if checked.ty.has_error() { error_expr(checked.span) } else { checked.converted(results.ty) }
    }

    pub(super) fn record_opaque_types(&self, results: &Results, span: Span) {
        let Some(owner) = results.opaque_owner else { return };
        match &results.underlying {
            Some(underlying)
                if underlying.iter().any(|ty| Results::of_declaration(*ty, owner).opaque_owner.is_some()) =>
            {
                self.error(span, "the opaque result type is defined in terms of itself");
            }
            Some(underlying) => self.cx.set_opaque_underlying(owner, underlying),
            None => self.error(span, "there is no 'return' from which to infer the opaque result's underlying type"),
        }
    }
}

pub fn unconverted(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Convert(inner) => unconverted(inner),
        _ => expr,
    }
}
