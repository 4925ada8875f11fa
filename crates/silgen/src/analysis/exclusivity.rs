//! Reports overlapping accesses that can be seen in one call.
//!
//! While a call runs, its `inout` arguments are being modified and its non-escaping closures, and local functions, may
//! access what they capture. Two of those conflict when either modifies, and one's path of stored properties starts
//! with the other's.
//! Blind spots, left to the run-time check: class properties, and anything that another function does.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Body, Expr, ExprKind, Local, LocalId, LocalKind};
use apus_types::{Callable, Context, DeclId, Entry, GenericSignature, Ownership};

use super::mutation::mutates_base;
use super::variables::Variables;
use super::{is_non_escaping, operands, unconverted};
use crate::unit::{Unit, is_global};

pub(crate) fn check(unit: &Unit<'_>, body: &Body, variables: &Variables<'_>, generics: GenericSignature) {
    Checker { unit, locals: &body.locals, variables, generics }.function(&body.function);
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Local(LocalId),
    Declared(DeclId),
    Element(usize),
}

struct Access {
    path: Vec<Step>,
    /// Whether the path stops short of the place, at something computed.
    is_cut: bool,
    is_write: bool,
    span: Span,
}

#[derive(Clone, Copy)]
struct Checker<'a> {
    unit: &'a Unit<'a>,
    locals: &'a [Local],
    variables: &'a Variables<'a>,
    generics: GenericSignature,
}

fn is_stored_path(cx: &Context, place: &Expr) -> bool {
    match &place.kind {
        ExprKind::Storage(storage) => {
            cx.decl(storage.decl).storage.is_plain()
                && storage.base.as_ref().is_none_or(|base| is_stored_path(cx, base))
        }
        kind => matches!(kind, ExprKind::Local(_)),
    }
}

impl Checker<'_> {
    /// The variable, and the part of it, that reading or writing `place` touches.
    fn access(self, place: &Expr, is_write: bool) -> Option<Access> {
        let cx = self.unit.cx;
        let root = |step| Some(Access { path: vec![step], is_cut: false, is_write, span: place.span });
        let (base, step, is_write) = match &place.kind {
            ExprKind::Local(local) if self.locals[local.index()].kind != LocalKind::Let => {
                return root(Step::Local(*local));
            }
            ExprKind::TupleElement(base, index) => (&**base, Some(Step::Element(*index)), is_write),
            ExprKind::Force(base) | ExprKind::BindOptional(base) => (&**base, None, is_write),
            ExprKind::Storage(storage) => {
                let kept = cx.decl(storage.decl).storage;
                if is_global(cx, storage.decl) {
                    return root(Step::Declared(storage.decl)).filter(|_| kept.is_plain() && !kept.is_let);
                }
                if cx.self_ownership(storage.decl, Entry::Set) != Ownership::InOut {
                    return None;
                }
                let step = kept.is_plain().then_some(Step::Declared(storage.decl));
                (storage.base.as_ref()?, step, mutates_base(cx, storage.decl, is_write))
            }
            _ => return None,
        };
        let mut access = self.access(base, is_write)?;
        access.is_cut |= step.is_none();
        access.path.extend(step.filter(|_| !access.is_cut));
        access.span = place.span;
        Some(access)
    }

    fn check_call(self, call: &Expr) {
        let modified = operands(call).filter_map(|operand| match &operand.kind {
            ExprKind::InOut(place) => self.access(place, true),
            _ => None,
        });
        let modified: Vec<Access> = modified.collect();
        if modified.is_empty() {
            return;
        }
        let mut captured = Captured { checker: self, accesses: Vec::new(), entered: Vec::new() };
        captured.enter_callee(call);
        for operand in operands(call).filter(|operand| is_non_escaping(operand)) {
            if let ExprKind::Closure(closure) = &unconverted(operand).kind {
                captured.function(&closure.function);
            }
        }
        // What cannot be copied is read in place for as long as the call lasts.
        let is_borrowed = |operand: &&Expr| {
            is_stored_path(self.unit.cx, operand) && !self.unit.cx.is_copyable(operand.ty, self.generics)
        };
        let borrowed: Vec<Access> =
            operands(call).filter(is_borrowed).filter_map(|operand| self.access(operand, false)).collect();
        for (index, first) in modified.iter().enumerate() {
            let in_closures = captured.accesses.iter().filter(|access| matches!(access.path[0], Step::Local(_)));
            let overlaps = |other: &&Access| first.path.iter().zip(&other.path).all(|(a, b)| a == b);
            if let Some(second) = modified[index + 1..].iter().chain(&borrowed).chain(in_closures).find(overlaps) {
                return self.report(first, second);
            }
        }
    }

    fn report(self, first: &Access, second: &Access) {
        let name = match first.path[0] {
            Step::Local(local) => self.locals[local.index()].name,
            Step::Declared(decl) => self.unit.cx.decl(decl).name,
            Step::Element(_) => return,
        };
        let message = format!(
            "overlapping accesses to '{name}', but modification requires exclusive access; \
             consider copying to a local variable"
        );
        let note = if second.is_write { "it is also modified here" } else { "it is read here" };
        self.unit.diagnostics.emit(Diagnostic::error(first.span, message).with_note(second.span, note));
    }
}

impl<'t> Visitor<'t> for Checker<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        self.check_call(expr);
        visit::walk_expr(self, expr);
    }
}

/// Collects the accesses in a closure.
struct Captured<'a> {
    checker: Checker<'a>,
    accesses: Vec<Access>,
    entered: Vec<DeclId>,
}

impl Captured<'_> {
    /// Adds what a local function does to the variables that it captures.
    fn enter_callee(&mut self, expr: &Expr) {
        let ExprKind::Call(call) = &expr.kind else { return };
        let variables = self.checker.variables;
        let Some(&function) = variables.local_functions.get(&Callable::new(call.callee, Entry::Body)) else { return };
        if self.entered.contains(&call.callee) {
            return;
        }
        self.entered.push(call.callee);
        let outer = std::mem::take(&mut self.accesses);
        self.function(function);
        let captures = variables.captures(function);
        self.accesses.retain(|access| matches!(access.path[0], Step::Local(local) if captures.contains(&local)));
        self.accesses.extend(outer);
    }
}

impl<'t> Visitor<'t> for Captured<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        self.enter_callee(expr);
        let Some(access) = self.checker.access(expr, false) else { return visit::walk_expr(self, expr) };
        self.accesses.push(access);
        let mut part = Some(expr);
        while let Some(place) = part {
            part = match &place.kind {
                ExprKind::Storage(storage) => {
                    storage.indices.iter().for_each(|index| self.expr(index));
                    storage.base.as_ref()
                }
                ExprKind::TupleElement(base, _) | ExprKind::Force(base) | ExprKind::BindOptional(base) => Some(base),
                _ => None,
            };
        }
    }
}
