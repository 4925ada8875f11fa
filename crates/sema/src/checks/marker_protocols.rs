//! The marker protocols. A value that cannot be copied, or escape, goes only into what says that it need not.

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{CastKind, Expr, ExprKind, Stmt, StmtKind};
use apus_types::{Ability, DeclFlags, GenericSignature, ModuleId, Ty};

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
    /// `whole` is the type of the `place` that a value of type `ty` goes into.
    fn require(&self, ty: Ty, whole: Ty, span: Span, place: impl Fn() -> String) {
        let module = self.checked.module;
        let has = |ty, ability| module.cx.has_ability(ty, ability, self.signature);
        for ability in Ability::ALL.into_iter().filter(|&ability| !has(ty, ability) && has(whole, ability)) {
            let (shown, adjective, name) =
                (ty.display_in(module.cx, self.signature), ability.adjective(), ability.name());
            module.diagnostics.error(
                span,
                format!("non{adjective} type '{shown}' cannot be used as {}, which must be '{name}'", place()),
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
                self.require(element, expr.ty, expr.span, || "an element of an array".to_owned())
            }
            ExprKind::Convert(value) if expr.ty.as_existential().is_some() => {
                self.require(value.ty, expr.ty, expr.span, || format!("'{}'", expr.ty.display_in(cx, self.signature)));
            }
            ExprKind::Call(call)
                if let Some(fault) =
                    self.checked.module.resolver.unmet_marker(call.callee, call.substitutions, self.signature) =>
            {
                self.checked.error(expr.span, fault)
            }
            ExprKind::Cast { kind: CastKind::Is | CastKind::Conditional, target, .. }
                if let Some(any) = target.as_existential()
                    && let Some(&marker) =
                        any.protocols.iter().find(|&&protocol| cx.decl(protocol).has(DeclFlags::MARKER)) =>
            {
                self.checked.error(
                    expr.span,
                    format!("'{}' leaves no trace at run time, so a cast cannot test for it", cx.decl(marker).name),
                );
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
