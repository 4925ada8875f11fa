//! Warnings about variables that are never read or never changed.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, LocalId, LocalKind, Pattern, PatternKind, Strength};
use rustc_hash::FxHashSet;

use super::Checked;

pub(super) fn check(checked: Checked<'_>, mutated: &FxHashSet<LocalId>) {
    let mut uses = Uses::default();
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

#[derive(Default)]
struct Uses {
    bound: Vec<LocalId>,
    read: FxHashSet<LocalId>,
}

impl<'t> Visitor<'t> for Uses {
    fn pattern(&mut self, pattern: &'t Pattern) {
        if let PatternKind::Bind(local) = pattern.kind {
            self.bound.push(local);
        }
        visit::walk_pattern(self, pattern);
    }

    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Local(local) => _ = self.read.insert(*local),
            ExprKind::Assign { target, value } if matches!(target.kind, ExprKind::Local(_)) => self.expr(value),
            _ => visit::walk_expr(self, expr),
        }
    }
}
