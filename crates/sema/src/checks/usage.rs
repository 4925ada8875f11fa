//! Warnings about variables that are never read or never changed.

use std::rc::Rc;

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, LocalId, LocalKind, Pattern, PatternKind, Strength};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Checked, suspicious};

pub(super) fn check(checked: Checked<'_>, mutated: &FxHashSet<LocalId>) {
    let mut uses = Uses { checked, groups: FxHashMap::default(), bound: Vec::new(), read: FxHashSet::default() };
    uses.function(&checked.body.function);
    let mut conditional = None;
    for &id in &uses.bound {
        let local = checked.local(id);
        // An empty span marks a name that the source does not spell, such as the `error` of a bare `catch`.
        if local.name.starts_with(['$', '_']) || local.span.range().is_empty() {
            continue;
        }
        let message = match (uses.read.contains(&id), mutated.contains(&id)) {
            (false, false) => "was never used; replace it with '_' or remove it",
            (false, true) => "was written to, but never read",
            (true, false)
                if local.kind == LocalKind::Var
                    && local.strength != Strength::Weak
                    && !uses.groups.get(&id).is_some_and(|group| group.iter().any(|other| mutated.contains(other))) =>
            {
                "was never mutated; declare it with 'let'"
            }
            (true, _) => continue,
        };
        if !conditional.get_or_insert_with(|| conditional_words(checked)).contains(local.name.as_str()) {
            checked.warning(local.span, format!("'{}' {message}", local.name));
        }
    }
}

/// The words between `#if` and `#endif` in a body, where code that is left out may use a variable.
fn conditional_words(checked: Checked<'_>) -> FxHashSet<&'static str> {
    let function = &checked.body.function;
    let text = checked.module.diagnostics.text(Span { end: function.end.end, ..function.span });
    let clauses = text.split("#if").skip(1).map(|rest| rest.rsplit_once("#endif").map_or(rest, |(clause, _)| clause));
    clauses.flat_map(|clause| clause.split(|c: char| !c.is_alphanumeric() && c != '_')).collect()
}

struct Uses<'a> {
    /// For each local of a tuple pattern, all of that pattern's. One `var` covers them.
    groups: FxHashMap<LocalId, Rc<[LocalId]>>,
    checked: Checked<'a>,
    bound: Vec<LocalId>,
    read: FxHashSet<LocalId>,
}

impl<'t> Visitor<'t> for Uses<'_> {
    fn pattern(&mut self, pattern: &'t Pattern) {
        if let PatternKind::Bind(local) = pattern.kind {
            self.bound.push(local);
        }
        let first = self.bound.len();
        visit::walk_pattern(self, pattern);
        let group: Rc<[LocalId]> = self.bound[first..].into();
        self.groups.extend(group.iter().map(|&local| (local, group.clone())));
    }

    fn expr(&mut self, expr: &'t Expr) {
        suspicious::check_node(self.checked, expr);
        match &expr.kind {
            ExprKind::Local(local) => _ = self.read.insert(*local),
            ExprKind::Assign { target, value } if matches!(target.kind, ExprKind::Local(_)) => self.expr(value),
            _ => visit::walk_expr(self, expr),
        }
    }
}
