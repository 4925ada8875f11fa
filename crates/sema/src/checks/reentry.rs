//! A non-escaping function may not be given another one to call, since both may be changing the same variable and
//! nothing checks that at run time (SE-0176).

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Local};

use super::Checked;

pub(super) fn check(checked: Checked<'_>) {
    Walker { checked, passed: None }.function(&checked.body.function);
}

struct Walker<'a> {
    checked: Checked<'a>,
    passed: Option<Passed>,
}

/// A function that is being passed to a non-escaping one.
#[derive(Clone, Copy)]
struct Passed {
    argument: Span,
    call: Span,
}

impl Walker<'_> {
    fn non_escaping(&self, expr: &Expr) -> Option<&Local> {
        let ExprKind::Local(local) = expr.kind else { return None };
        Some(self.checked.local(local)).filter(|local| local.ty.as_function().is_some_and(|ty| !ty.is_escaping))
    }
}

impl<'t> Visitor<'t> for Walker<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        if let ExprKind::Apply { function, arguments } = &expr.kind
            && self.passed.is_none()
            && self.non_escaping(function).is_some()
        {
            for argument in arguments {
                let is_function = argument.ty.as_function().is_some_and(|ty| !ty.is_escaping);
                self.passed = (is_function && !matches!(argument.kind, ExprKind::Call(_)))
                    .then_some(Passed { argument: argument.span, call: expr.span });
                self.expr(argument);
            }
            self.passed = None;
            return;
        }
        if let Some(Passed { argument, call }) = self.passed
            && let Some(local) = self.non_escaping(expr)
            && !argument.contains(local.span)
        {
            let name = local.name;
            let message = format!(
                "the non-escaping '{name}' cannot be passed to a non-escaping function, which could re-enter it"
            );
            self.checked.error(call, message);
        }
        visit::walk_expr(self, expr);
    }
}
