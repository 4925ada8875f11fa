//! The effects that the text of a closure shows before it is checked.

use apus_syntax::ast::{self, ExprKind, PatternKind, StmtKind, TryKind};
use apus_syntax::visit::{self, Visitor};

use crate::checks::throwing::holds_every_error;
use crate::solver::facts::Facts;

#[derive(Default)]
pub struct Effects {
    pub throws: bool,
    pub awaits: bool,
}

impl Effects {
    pub fn of(closure: &ast::Closure, facts: Facts) -> Effects {
        let mut finder = Finder { facts, found: Effects::default() };
        finder.visit_block(&closure.body);
        finder.found
    }
}

struct Finder {
    facts: Facts,
    found: Effects,
}

impl Finder {
    fn handled(&mut self, action: impl FnOnce(&mut Self)) {
        let throws = self.found.throws;
        action(self);
        self.found.throws = throws;
    }

    fn catches_everything(&self, catch: &ast::CatchClause) -> bool {
        catch.items.is_empty()
            || catch.items.iter().any(|item| item.guard.is_none() && self.matches_everything(&item.pattern, false))
    }

    /// A name only `binds` under `let` or `var`.
    fn matches_everything(&self, pattern: &ast::Pattern, binds: bool) -> bool {
        match &pattern.kind {
            PatternKind::Wildcard | PatternKind::Name(_) => true,
            PatternKind::Binding { pattern, .. } => self.matches_everything(pattern, true),
            PatternKind::Is(ty) => self.holds_every_error(ty),
            PatternKind::Expr(expr) if let ExprKind::Cast { operand, ty, .. } = &expr.kind => {
                let takes_any = match &operand.kind {
                    ExprKind::Discard => true,
                    ExprKind::Pattern(inner) => self.matches_everything(inner, binds),
                    _ => binds && operand.simple_name().is_some(),
                };
                takes_any && self.holds_every_error(ty)
            }
            _ => false,
        }
    }

    fn holds_every_error(&self, written: &ast::TypeRepr) -> bool {
        let Facts { cx, resolver, scope, .. } = self.facts;
        // What is wrong with the type is reported when the body is checked.
        let (ty, _) = resolver.diagnostics.capture(written.span, || resolver.resolve_type(scope, written));
        holds_every_error(cx, ty)
    }
}

impl<'a> Visitor<'a> for Finder {
    fn visit_decl(&mut self, decl: &'a ast::Decl) {
        if let ast::DeclKind::Var(var) = &decl.kind {
            self.found.awaits |= decl.has_modifier(ast::ModifierKind::Async);
            var.bindings.iter().flat_map(|binding| &binding.initializer).for_each(|value| self.visit_expr(value));
        }
    }

    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        match &stmt.kind {
            StmtKind::Throw(_) => self.found.throws = true,
            StmtKind::For(stmt) => {
                self.found.throws |= stmt.is_try;
                self.found.awaits |= stmt.is_await;
            }
            StmtKind::Do { body, catches, .. } if catches.iter().any(|catch| self.catches_everything(catch)) => {
                self.handled(|finder| finder.visit_block(body));
                return catches.iter().for_each(|catch| self.visit_block(&catch.body));
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn visit_expr(&mut self, expr: &'a ast::Expr) {
        match &expr.kind {
            ExprKind::Closure(_) => return,
            ExprKind::Try { kind: TryKind::Plain, .. } => self.found.throws = true,
            ExprKind::Try { operand, .. } => return self.handled(|finder| finder.visit_expr(operand)),
            ExprKind::Await(_) => self.found.awaits = true,
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}
