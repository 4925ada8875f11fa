//! The names that a script's top-level `guard`s bind. Its functions may use them, which makes those globals.

use apus_syntax::ast::{self, ExprKind, Ident, NodeId, PatternKind, StmtKind};
use apus_syntax::visit::{self, Visitor};
use apus_types::{DeclFlags, DeclKind, Storage};
use rustc_hash::FxHashSet;
use ustr::Ustr;

use super::Collector;
use crate::Syntax;

impl Collector<'_> {
    /// Whoever checks the `guard` gives each variable its type.
    pub(super) fn add_guarded_variables(&mut self, script: &ast::SourceUnit) {
        let mut bound = Bindings::default();
        for item in &script.items {
            let StmtKind::Guard { conditions, .. } = &item.kind else { continue };
            for condition in conditions {
                if let ast::ConditionKind::OptionalBinding { pattern, .. } | ast::ConditionKind::Case { pattern, .. } =
                    &condition.kind
                {
                    bound.visit_pattern(pattern);
                }
            }
        }
        if bound.names.is_empty() {
            return;
        }
        let mut used = Uses::default();
        script
            .decls()
            .filter(|decl| matches!(decl.kind, ast::DeclKind::Func(_)))
            .for_each(|decl| used.visit_decl(decl));
        for BoundName { node, name, is_let } in bound.names {
            let cx = self.resolver.cx;
            if used.0.contains(&name.name) && cx.top_level(name.name).iter().all(|other| other.module != cx.module()) {
                let mut new = self.describe(DeclKind::Var, name, Syntax::None);
                new.storage = Storage { is_let, is_stored: true, ..Storage::default() };
                new.flags |= DeclFlags::SCRIPT_VARIABLE;
                self.add(new, node, Syntax::None);
            }
        }
    }
}

struct BoundName {
    node: NodeId,
    name: Ident,
    is_let: bool,
}

#[derive(Default)]
struct Bindings {
    names: Vec<BoundName>,
    /// Whether the latest `let` or `var` was a `let`.
    is_let: bool,
}

impl<'a> Visitor<'a> for Bindings {
    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        match pattern.kind {
            PatternKind::Name(name) => self.names.push(BoundName { node: pattern.id, name, is_let: self.is_let }),
            PatternKind::Binding { is_let, .. } => self.is_let = is_let,
            _ => {}
        }
        visit::walk_pattern(self, pattern);
    }

    fn visit_block(&mut self, _: &'a ast::Block) {}
}

#[derive(Default)]
struct Uses(FxHashSet<Ustr>);

impl<'a> Visitor<'a> for Uses {
    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        if let ExprKind::Name(name) = &expr.kind {
            self.0.insert(name.base.name);
        }
        visit::walk_expr(self, expr);
    }
}
