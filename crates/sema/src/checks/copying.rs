//! A noncopyable value goes into no array, and only into an existential that is `~Copyable`.

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Stmt, StmtKind};
use apus_types::{GenericSignature, ModuleId, Ty};

use super::Checked;

pub(super) fn check(checked: Checked<'_>) {
    // The library builds its noncopyable containers out of operations that move bits.
    if checked.module.cx.module() != ModuleId::SWIFT {
        Walker { checked, signature: checked.signature }.function(&checked.body.function);
    }
}

struct Walker<'a> {
    checked: Checked<'a>,
    signature: GenericSignature,
}

impl Walker<'_> {
    fn require(&self, ty: Ty, span: Span, place: impl FnOnce() -> String) {
        let module = self.checked.module;
        if !ty.has_error() && !module.cx.is_copyable(ty, self.signature) {
            let shown = ty.display_in(module.cx, self.signature);
            module.diagnostics.error(
                span,
                format!("noncopyable type '{shown}' cannot be used as {}, which must be 'Copyable'", place()),
            );
        }
    }
}

impl<'t> Visitor<'t> for Walker<'_> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        let outer = self.signature;
        if let StmtKind::Function(local) = &stmt.kind {
            self.signature = self.checked.module.cx.generic_signature(local.callable.decl);
        }
        visit::walk_stmt(self, stmt);
        self.signature = outer;
    }

    fn expr(&mut self, expr: &'t Expr) {
        let cx = self.checked.module.cx;
        match &expr.kind {
            ExprKind::Array(_) if let Some(element) = expr.ty.array_element() => {
                self.require(element, expr.span, || "an element of an array".to_owned())
            }
            ExprKind::Convert(value)
                if expr.ty.as_existential().is_some() && cx.is_copyable(expr.ty, self.signature) =>
            {
                self.require(value.ty, expr.span, || format!("'{}'", expr.ty.display_in(cx, self.signature)));
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
