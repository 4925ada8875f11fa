//! The warning for an expression statement whose value is dropped.

use apus_syntax::ast;
use apus_typed::{Expr, ExprKind};
use apus_types::DeclFlags;

use super::Checker;
use super::results::unconverted;
use crate::checks::exhaustiveness::is_uninhabited;
use crate::solver::without_optionals;

impl Checker {
    pub(super) fn discarded(&mut self, expr: &'static ast::Expr) -> Expr {
        let checked = self.expr(expr);
        if let Some(message) = self.unused_message(&checked) {
            self.warning(expr.span, message);
        }
        checked
    }

    fn unused_message(&self, expr: &Expr) -> Option<String> {
        let payload = without_optionals(expr.ty);
        if payload.is_void() || payload.has_error() || is_uninhabited(self.cx, payload) {
            return None;
        }
        match &unconverted(expr).kind {
            ExprKind::Call(call) => {
                let callee = self.cx.decl(call.callee);
                (!callee.has(DeclFlags::DISCARDABLE_RESULT))
                    .then(|| format!("result of call to '{}' is unused", callee.full_name()))
            }
            ExprKind::OptionalChain(inner)
            | ExprKind::TryOptional(inner)
            | ExprKind::TryForce(inner)
            | ExprKind::Force(inner) => self.unused_message(unconverted(inner)),
            ExprKind::Open { body, .. } => self.unused_message(body),
            _ => Some(format!("expression of type '{}' is unused", self.show(expr.ty))),
        }
    }
}
