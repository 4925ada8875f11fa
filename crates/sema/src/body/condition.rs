//! The conditions of `if`, `guard` and `while`.

use apus_syntax::ast::{self, ConditionKind};
use apus_typed::{Condition, LocalId, StmtKind};
use apus_types::Ty;

use super::Checker;
use super::pattern::Bindings;
use crate::build;
use crate::solver::{Expected, Purpose, Term};

impl Checker {
    /// Declares what the conditions bind in the current scope.
    pub(super) fn conditions(&mut self, conditions: &'static [ast::Condition]) -> Vec<Condition> {
        conditions.iter().map(|condition| self.condition(condition, &mut Vec::new())).collect()
    }

    pub(super) fn guard(&mut self, conditions: &'static [ast::Condition], otherwise: &'static ast::Block) -> StmtKind {
        let mut bound = Vec::new();
        let conditions = self
            .scoped(|checker| conditions.iter().map(|condition| checker.condition(condition, &mut bound)).collect());
        let otherwise = self.block(otherwise);
        bound.into_iter().for_each(|local| self.declare(local));
        StmtKind::Guard { conditions, otherwise }
    }

    fn condition(&mut self, condition: &'static ast::Condition, bound: &mut Vec<LocalId>) -> Condition {
        let mut bindings = Bindings::default();
        let (pattern, value) = match &condition.kind {
            ConditionKind::Expr(expr) => return Condition::Boolean(self.boolean(expr)),
            ConditionKind::Availability(holds) => {
                return Condition::Boolean(build::boolean(self.cx, *holds, condition.span));
            }
            ConditionKind::OptionalBinding { pattern, ty, value } => {
                let annotated = ty.as_ref().map(|ty| self.open_type(ty));
                let mut value = self.check(Term::Source(value), Expected::Optional(annotated));
                if let Some(annotated) = annotated.filter(|ty| !ty.has_var() && !value.ty.has_error()) {
                    value = value.converted(Ty::optional(annotated));
                }
                let payload = self.pattern(pattern, value.ty.optional_payload().unwrap_or(Ty::error()), &mut bindings);
                (build::some_pattern(self.cx, payload), value)
            }
            ConditionKind::Case { pattern, ty, value } => {
                let value = match ty {
                    Some(ty) => self.expr_as(value, self.open_type(ty), Purpose::Pattern),
                    None => self.expr(value),
                };
                (self.pattern(pattern, value.ty, &mut bindings), value)
            }
        };
        bindings.locals.iter().for_each(|&local| self.declare(local));
        bound.extend(bindings.locals);
        Condition::Pattern { pattern, value }
    }
}
