//! The values that a function returns or a branch produces, and the types inferred from them, opaque ones included.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast;
use apus_typed::{Expr, ExprKind, StmtKind};
use apus_types::{DeclId, Ty, TyFlags, TyKind};

use super::{Checker, FrameKind};
use crate::build::{self, error_expr};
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
        Results { opaque_owner: has_opaque_of(ty, decl).then_some(decl), ..Results::of(ty) }
    }

    /// Whether a value has a say in the type.
    pub fn is_open(&self) -> bool {
        self.ty.has_var() || self.opaque_owner.is_some()
    }
}

fn has_opaque_of(ty: Ty, owner: DeclId) -> bool {
    ty.has_opaque() && ty.contains(|part| matches!(*part.kind(), TyKind::Opaque { decl, .. } if decl == owner))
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
        if let Some(owner) = results.opaque_owner {
            return self.opaque_value(owner, results, value, purpose);
        }
        let checked = self.check(value, Expected::Type(results.ty, purpose));
        if results.ty.has_var() {
            results.ty = checked.ty;
        }
        checked
    }

    fn opaque_value(&mut self, owner: DeclId, results: &mut Results, value: Term, purpose: Purpose) -> Expr {
        let open = results.ty.transform(TyFlags::OPAQUE, &mut |part| match *part.kind() {
            TyKind::Opaque { decl, index, .. } if decl == owner => Some(Ty::var(index.into())),
            _ => None,
        });
        let bounds = self.cx.opaque_bounds(owner);
        // Without its constraints, a value that cannot meet them gets the clearer error, and `fatalError()` none.
        let constrained = match value {
            Term::Source(source) if !open.has_error() => {
                let expected = Expected::Opaque(open, purpose, bounds);
                self.speculate_expr(source.span, |checker| checker.check(Term::Source(source), expected))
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
            self.check_opaque_bound(ty, bound, checked.span);
        }
        let first = results.underlying.get_or_insert_with(|| underlying.clone());
        self.check_same_underlying(owner, first, &underlying, checked.span);
        if checked.ty.has_error() { error_expr(checked.span) } else { checked.converted(results.ty) }
    }

    fn check_opaque_bound(&self, ty: Ty, bound: Ty, span: Span) {
        let (cx, signature) = (self.cx, self.signature);
        let mut required = cx.bound_requirements(ty, bound).into_iter();
        if !required.all(|required| cx.satisfies(required.map(|ty| cx.reduce(ty, signature)), signature)) {
            let bound = self.show(bound).replacen("any ", "some ", 1);
            self.error(span, format!("'{}' does not meet the constraints of '{bound}'", self.show(ty)));
        }
    }

    fn check_same_underlying(&self, owner: DeclId, first: &[Ty], later: &[Ty], span: Span) {
        if let Some((&a, &b)) = first.iter().zip(later).find(|(a, b)| a != b && !a.has_error() && !b.has_error()) {
            let (a, b) = (self.show(a), self.show(b));
            let message = format!("an opaque result must have one underlying type, but has both '{a}' and '{b}'");
            let error = Diagnostic::error(self.cx.decl(owner).span, message);
            self.module.diagnostics.emit(error.with_note(span, format!("this is a '{b}'")));
        }
    }

    pub(super) fn record_opaque_types(&self, results: &Results, span: Span) {
        let Some(owner) = results.opaque_owner else { return };
        match &results.underlying {
            Some(underlying) if underlying.iter().any(|&ty| has_opaque_of(ty, owner)) => {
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
