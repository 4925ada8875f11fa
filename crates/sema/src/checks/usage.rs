//! Warnings about variables that are never read or never changed, and about expressions that are probably mistakes.

use apus_typed::visit::{self, Visitor};
use apus_typed::{CastKind, Expr, ExprKind, LocalId, LocalKind, Pattern, PatternKind, Strength};
use apus_types::ModuleId;
use rustc_hash::FxHashSet;

use super::Checked;

pub(super) fn check(checked: Checked<'_>, mutated: &FxHashSet<LocalId>) {
    let mut uses = Uses { checked, bound: Vec::new(), read: FxHashSet::default() };
    uses.function(&checked.body.function);
    for id in uses.bound {
        let local = &checked.body.locals[id.index()];
        // An empty span marks a name that the source does not spell, such as the `error` of a bare `catch`.
        if local.name.starts_with(['$', '_']) || local.span.range().is_empty() {
            continue;
        }
        let message = match (uses.read.contains(&id), mutated.contains(&id)) {
            (false, false) => "was never used; replace it with '_' or remove it",
            (false, true) => "was written to, but never read",
            (true, false) if local.kind == LocalKind::Var && local.strength != Strength::Weak => {
                "was never mutated; declare it with 'let'"
            }
            (true, _) => continue,
        };
        checked.module.diagnostics.warning(local.span, format!("'{}' {message}", local.name));
    }
}

struct Uses<'a> {
    checked: Checked<'a>,
    bound: Vec<LocalId>,
    read: FxHashSet<LocalId>,
}

impl Uses<'_> {
    fn check_intent(&self, expr: &Expr) {
        let (cx, diagnostics) = (self.checked.module.cx, self.checked.module.diagnostics);
        match &expr.kind {
            ExprKind::Cast { kind, value, target }
                if value.ty == *target && diagnostics.text(expr.span) != diagnostics.text(value.span) =>
            {
                let outcome = if *kind == CastKind::Is { "test is always true" } else { "cast always succeeds" };
                diagnostics.warning(
                    expr.span,
                    format!(
                        "the value already has type '{}', so this {outcome}",
                        target.display_in(cx, self.checked.signature)
                    ),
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
}

impl<'t> Visitor<'t> for Uses<'_> {
    fn pattern(&mut self, pattern: &'t Pattern) {
        if let PatternKind::Bind(local) = pattern.kind {
            self.bound.push(local);
        }
        visit::walk_pattern(self, pattern);
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.check_intent(expr);
        match &expr.kind {
            ExprKind::Local(local) => _ = self.read.insert(*local),
            ExprKind::Assign { target, value } if matches!(target.kind, ExprKind::Local(_)) => self.expr(value),
            _ => visit::walk_expr(self, expr),
        }
    }
}
