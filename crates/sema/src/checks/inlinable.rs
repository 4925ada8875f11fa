//! An `@inlinable` body is part of its module's interface, so it may use only what clients could be shown.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind};
use apus_types::{Access, DeclFlags, DeclId};

use super::Checked;

pub(super) fn check(checked: Checked<'_>) {
    let is_exported =
        |decl| checked.module.cx.ancestors(decl).all(|outer| checked.module.cx.decl(outer).access >= Access::Internal);
    if checked
        .callable
        .is_some_and(|callable| has_attribute(checked, callable.decl, &["inlinable"]) && is_exported(callable.decl))
    {
        Walker(checked).function(&checked.body.function);
    }
}

fn has_attribute(checked: Checked<'_>, decl: DeclId, names: &[&str]) -> bool {
    checked
        .module
        .resolver
        .syntax(decl)
        .decl()
        .is_some_and(|syntax| names.iter().any(|name| syntax.attribute(name).is_some()))
}

struct Walker<'a>(Checked<'a>);

impl<'t> Visitor<'t> for Walker<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        visit::walk_expr(self, expr);
        let used = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => call.callee,
            ExprKind::Storage(reference) => reference.decl,
            _ => return,
        };
        let (cx, decl) = (self.0.module.cx, self.0.module.cx.decl(used));
        // Requirements and implicit members are as visible as their type.
        let is_exempt =
            decl.has(DeclFlags::LOCAL) || decl.implicit.is_some() || cx.requirement_protocol(used).is_some();
        let is_shown =
            || has_attribute(self.0, used, &["usableFromInline", "inlinable", "_alwaysEmitIntoClient", "_transparent"]);
        if used.module == cx.module() && decl.access <= Access::Internal && !is_exempt && !is_shown() {
            let message = format!(
                "'{}' cannot be used in an '@inlinable' body; make it public or '@usableFromInline'",
                decl.full_name()
            );
            self.0.module.diagnostics.error(expr.span, message);
        }
    }
}
