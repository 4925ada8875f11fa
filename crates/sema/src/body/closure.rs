//! The body of a closure.

use apus_syntax::ast;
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
