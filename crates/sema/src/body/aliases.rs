//! Names that stand for an expression: a wrapped or computed local, or the result of an `async let`.
//!
//! The solver sees an ordinary local, and its uses are replaced once the body is checked.

use apus_diagnostics::Span;
use apus_typed::visit::mutable::{self as visit, MutVisitor};
use apus_typed::{Expr, ExprKind, Function, LocalId, LocalKind};
use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::Checker;

impl Checker {
    pub fn declare_alias(&mut self, name: Ustr, place: Expr) {
        let alias = self.new_local(name, place.ty, LocalKind::Var, place.span);
        self.declare(alias);
        self.aliases.insert(alias, place);
    }
}

pub fn replace_aliases(function: &mut Function, aliases: &FxHashMap<LocalId, Expr>) {
    struct Replacer<'a> {
        aliases: &'a FxHashMap<LocalId, Expr>,
        /// The use that is being replaced.
        at: Option<Span>,
    }
    impl MutVisitor for Replacer<'_> {
        fn expr(&mut self, expr: &mut Expr) {
            let outer = self.at;
            if let ExprKind::Local(local) = expr.kind
                && let Some(place) = self.aliases.get(&local)
            {
                self.at = Some(expr.span);
                *expr = place.clone();
            }
            expr.span = self.at.unwrap_or(expr.span);
            visit::walk_expr(self, expr);
            self.at = outer;
        }
    }
    if !aliases.is_empty() {
        Replacer { aliases, at: None }.function(function);
    }
}
