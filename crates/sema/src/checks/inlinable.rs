//! The declarations that an `@inlinable` body uses. The types that it names are checked as they are resolved.

use apus_resolve::Inlined;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind};

use super::Checked;

pub(super) fn check(checked: Checked<'_>) {
    let first = checked.body.function.statements.first();
    if let Some(inlined) = first.and_then(|first| checked.module.resolver.inlined_at(checked.scope, first.span)) {
        Walker { checked, inlined }.function(&checked.body.function);
    }
}

struct Walker<'a> {
    checked: Checked<'a>,
    inlined: Inlined,
}

impl<'t> Visitor<'t> for Walker<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        visit::walk_expr(self, expr);
        let is_initializer =
            self.checked.callable.is_some_and(|callable| self.checked.module.cx.decl(callable.decl).name == "init");
        let (used, is_write, span) = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => (call.callee, false, expr.span),
            ExprKind::Storage(reference) => (reference.decl, false, expr.span),
            ExprKind::EnumCase { case, .. } => (*case, false, expr.span),
            ExprKind::InOut(place) | ExprKind::Assign { target: place, .. }
                if let ExprKind::Storage(reference) = &place.kind =>
            {
                (reference.decl, !is_initializer, place.span)
            }
            _ => return,
        };
        self.checked.module.resolver.check_inlined_use(self.inlined, used, is_write, span);
    }
}
