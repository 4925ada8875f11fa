//! The body of a closure, and the effects that its text shows before it is checked.

use apus_syntax::ast::{self, ExprKind, PatternKind, StmtKind, TryKind};
use apus_syntax::visit::{self, Visitor};
use apus_typed::Stmt;
use apus_typed::visit::mutable::{self as typed_visit, MutVisitor};
use apus_types::Ty;

use super::results::Results;
use super::{Checker, Frame, FrameKind};
use crate::build;
use crate::solver::BodyContext;

impl Checker {
    pub(super) fn closure_body(
        &mut self,
        closure: &'static ast::Closure,
        BodyContext { result, thrown, is_async, builder }: BodyContext,
    ) -> (Vec<Stmt>, Ty) {
        let thrown = if thrown.has_var() { Ty::any_error() } else { thrown };
        let frame = Frame { is_async, ..Frame::new(FrameKind::Closure, Results::of(result), thrown) };
        let (mut statements, frame) = self.with_frame(frame, |checker| {
            let mut statements: Vec<_> =
                closure.params.iter().flatten().filter_map(|param| checker.wrapped_closure_param(param)).collect();
            statements.extend(checker.function_body(&closure.body, builder));
            statements
        });
        let mut result = frame.results.ty;
        if result.optional_payload().is_some_and(Ty::is_void) {
            let end = closure.body.span.last_byte();

            statements.push(Stmt::new(apus_typed::StmtKind::Return(Some(build::void(end).converted(result))), end));
        }
        if frame.has_open_nil {
            if result.has_var() {
                self.error(closure.body.span, "cannot infer the result type of a closure that returns only 'nil'");
                result = Ty::error();
            }
            typed_visit::walk_stmts(&mut OpenNils(result), &mut statements);
        }
        (statements, if result.has_var() { Ty::void() } else { result })
    }
}

/// Gives each `nil` that was returned too early the closure's result type.
struct OpenNils(Ty);

impl MutVisitor for OpenNils {
    fn expr(&mut self, expr: &mut apus_typed::Expr) {
        if expr.ty.has_var() {
            expr.ty = self.0;
        }
    }
}

/// Whether the text of a closure throws, and whether it awaits.
pub fn effects(closure: &ast::Closure) -> (bool, bool) {
    let mut finder = EffectFinder::default();
    finder.visit_block(&closure.body);
    (finder.throws, finder.awaits)
}

#[derive(Default)]
struct EffectFinder {
    throws: bool,
    awaits: bool,
}

impl EffectFinder {
    fn handled(&mut self, action: impl FnOnce(&mut Self)) {
        let throws = self.throws;
        action(self);
        self.throws = throws;
    }
}

impl<'a> Visitor<'a> for EffectFinder {
    fn visit_decl(&mut self, decl: &'a ast::Decl) {
        if let ast::DeclKind::Var(var) = &decl.kind {
            self.awaits |= decl.has_modifier(ast::ModifierKind::Async);
            var.bindings.iter().flat_map(|binding| &binding.initializer).for_each(|value| self.visit_expr(value));
        }
    }

    fn visit_stmt(&mut self, stmt: &'a ast::Stmt) {
        match &stmt.kind {
            StmtKind::Throw(_) => self.throws = true,
            StmtKind::For(stmt) => {
                (self.throws, self.awaits) = (self.throws || stmt.is_try, self.awaits || stmt.is_await)
            }
            StmtKind::Do { body, catches, .. } if catches.iter().any(catches_everything) => {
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
            ExprKind::Try { kind: TryKind::Plain, .. } => self.throws = true,
            ExprKind::Try { operand, .. } => return self.handled(|finder| finder.visit_expr(operand)),
            ExprKind::Await(_) => self.awaits = true,
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}

fn catches_everything(catch: &ast::CatchClause) -> bool {
    fn matches_everything(pattern: &ast::Pattern) -> bool {
        match &pattern.kind {
            PatternKind::Binding { pattern, .. } => matches_everything(pattern),
            kind => matches!(kind, PatternKind::Wildcard | PatternKind::Name(_)),
        }
    }
    catch.items.is_empty()
        || catches_as_object(catch)
        || catch.items.iter().any(|item| item.guard.is_none() && matches_everything(&item.pattern))
}

/// `catch let error as NSError`, which every error matches.
pub(super) fn catches_as_object(catch: &ast::CatchClause) -> bool {
    fn casts(pattern: &ast::Pattern) -> bool {
        let is_object =
            |ty: &ast::TypeRepr| matches!(&ty.kind, ast::TypeKind::Named { name, .. } if name.name == "NSError");
        match &pattern.kind {
            PatternKind::Binding { pattern, .. } => casts(pattern),
            PatternKind::Is(ty) => is_object(ty),
            PatternKind::Expr(expr) => matches!(&expr.kind, ast::ExprKind::Cast { ty, .. } if is_object(ty)),
            _ => false,
        }
    }
    catch.items.iter().any(|item| item.guard.is_none() && casts(&item.pattern))
}
