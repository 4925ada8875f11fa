//! Warnings about expressions that are probably mistakes.

use apus_typed::{CastKind, Expr, ExprKind};
use apus_types::ModuleId;

use super::Checked;

pub(super) fn check_node(checked: Checked<'_>, expr: &Expr) {
    let (cx, diagnostics) = (checked.module.cx, checked.module.diagnostics);
    match &expr.kind {
        ExprKind::Cast { kind, value, target }
            if value.ty == *target && diagnostics.text(expr.span) != diagnostics.text(value.span) =>
        {
            let outcome = if *kind == CastKind::Is { "test is always true" } else { "cast always succeeds" };
            diagnostics.warning(
                expr.span,
                format!("the value already has type '{}', so this {outcome}", target.display_in(cx, checked.signature)),
            );
        }
        ExprKind::Call(call)
            if let [value] = &call.arguments[..]
                && value.ty.optional_payload().is_some() =>
        {
            let callee = cx.decl(call.callee);
            let is_plain = callee.name == "appendInterpolation" && call.callee.module == ModuleId::SWIFT;
            if is_plain && !diagnostics.text(value.span).contains(" as ") {
                diagnostics.warning(
                    value.span,
                    "this optional is interpolated as 'Optional(...)'; unwrap it, or write 'String(describing:)'",
                );
            }
        }
        _ => {}
    }
}
