//! Top-level code initializes its variables in order, so reading one before its declaration is a mistake.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Function, Pattern, PatternKind};
use apus_types::{DeclFlags, DeclId};
use rustc_hash::FxHashSet;

use super::Checked;

pub(super) fn check(checked: Checked<'_>) {
    if checked.callable.is_none() && !checked.is_partial {
        visit::walk_function(&mut Walker { checked, declared: FxHashSet::default() }, &checked.body.function);
    }
}

struct Walker<'a> {
    checked: Checked<'a>,
    declared: FxHashSet<DeclId>,
}

impl<'t> Visitor<'t> for Walker<'_> {
    /// A closure may well run later.
    fn function(&mut self, _: &'t Function) {}

    fn pattern(&mut self, pattern: &'t Pattern) {
        if let PatternKind::Global(variable) = pattern.kind {
            self.declared.insert(variable);
        }
        visit::walk_pattern(self, pattern);
    }

    fn expr(&mut self, expr: &'t Expr) {
        if let ExprKind::Storage(reference) = &expr.kind {
            let decl = self.checked.module.cx.decl(reference.decl);
            if decl.has(DeclFlags::SCRIPT_VARIABLE)
                && decl.storage.is_stored
                && !self.declared.contains(&reference.decl)
            {
                self.checked
                    .warning(expr.span, format!("'{}' is used before its declaration initializes it", decl.name));
            }
        }
        visit::walk_expr(self, expr);
    }
}
