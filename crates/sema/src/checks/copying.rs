//! A noncopyable value goes only where `~Copyable` lets it: not into other generic parameters or existentials.

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Stmt, StmtKind};
use apus_types::{DeclFlags, DeclId, GenericSignature, ModuleId, Substitutions, Ty};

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

    fn arguments(&self, decl: DeclId, substitutions: Substitutions, span: Span) {
        let cx = self.checked.module.cx;
        // The library does not say which of its parameters may be noncopyable, but an array's is not among them.
        let is_unmarked = decl.module == ModuleId::SWIFT && cx.parent_nominal(decl).unwrap_or(decl) != DeclId::ARRAY;
        if substitutions.is_empty() || is_unmarked || cx.decl(decl).has(DeclFlags::LOCAL) {
            return;
        }
        for (param, &argument) in cx
            .generic_params(decl)
            .params
            .iter()
            .zip(substitutions.iter())
            .filter(|(param, _)| !param.allows_noncopyable)
        {
            self.require(argument, span, || format!("'{}' of '{}'", param.name, cx.qualified_name(decl)));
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
            ExprKind::Call(call) => self.arguments(call.callee, call.substitutions, expr.span),
            ExprKind::Array(_) if let Some((array, element)) = expr.ty.as_nominal() => {
                self.arguments(array, element, expr.span)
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
