//! Rules about `self`: which initializer may delegate where, and when a closure must name `self` to capture it.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Call, Expr, ExprKind};
use apus_types::{DeclFlags, Entry};

use super::{Checked, is_written_closure};

pub(super) fn check(checked: Checked<'_>) {
    if checked.body.function.self_local.is_some() {
        Walker { checked, in_escaping_closure: false }.function(&checked.body.function);
    }
}

struct Walker<'a> {
    checked: Checked<'a>,
    in_escaping_closure: bool,
}

fn is_upward(call: &Call) -> bool {
    call.base.as_ref().is_some_and(|base| matches!(base.kind, ExprKind::Super(_)))
}

impl Walker<'_> {
    fn delegation_fault(&self, call: &Call, is_forced: bool) -> Option<&'static str> {
        let (cx, callable) = (self.checked.module.cx, self.checked.callable?);
        let (caller, callee) = (cx.decl(callable.decl), cx.decl(call.callee));
        let is_upward = matches!(call.base.as_ref()?.kind, ExprKind::Super(_));
        Some(match callable.entry {
            Entry::Initialize if !is_upward => {
                "a designated initializer cannot delegate with 'self.init'; mark it 'convenience'"
            }
            Entry::Allocate if is_upward => {
                "a convenience initializer must delegate with 'self.init', not 'super.init'"
            }
            _ if is_upward && callee.has(DeclFlags::CONVENIENCE) => "'super.init' must call a designated initializer",
            _ if callee.has(DeclFlags::FAILABLE) && !is_forced && !caller.has(DeclFlags::FAILABLE) => {
                "an initializer that cannot fail must add '!' to delegate to one that can"
            }
            _ => return None,
        })
    }
}

impl<'t> Visitor<'t> for Walker<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        let Checked { module, body, signature, .. } = self.checked;
        match &expr.kind {
            ExprKind::Delegate { call, force } if let Some(fault) = self.delegation_fault(call, *force) => {
                // The fault of a designated initializer is in its declaration.
                let designated = self.checked.callable.filter(|it| it.entry == Entry::Initialize && !is_upward(call));
                module.diagnostics.error(designated.map_or(expr.span, |it| module.cx.decl(it.decl).span), fault);
            }
            // A closure that is called on the spot does not escape.
            ExprKind::Apply { function, arguments } if matches!(function.kind, ExprKind::Closure(_)) => {
                visit::walk_expr(self, function);
                return arguments.iter().for_each(|argument| self.expr(argument));
            }
            ExprKind::Closure(closure) if is_written_closure(module.diagnostics, expr.span) => {
                closure.capture_list.iter().for_each(|(_, value)| self.expr(value));
                let outer = self.in_escaping_closure;
                self.in_escaping_closure |= expr.ty.as_function().is_some_and(|ty| ty.is_escaping)
                    && !self.checked.facts.implicit_self.contains(&expr.span);
                self.function(&closure.function);
                self.in_escaping_closure = outer;
                return;
            }
            ExprKind::Local(local) if self.in_escaping_closure && Some(*local) == body.function.self_local => {
                // An implicit `self` has the span of the member's name.
                let text = module.diagnostics.text(expr.span).trim_start_matches('`');
                let word = text.split(|it: char| !it.is_alphanumeric() && it != '_').next();
                let is_class = expr.ty.without_dynamic_self().nominal_decl().is_some()
                    && module.cx.is_class_bound(expr.ty, signature);
                if is_class && !matches!(word, Some("self" | "super")) {
                    let message = "this use of a member captures 'self' in an escaping closure; write 'self.' or capture '[self]'";
                    module.diagnostics.error(expr.span, message);
                }
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
