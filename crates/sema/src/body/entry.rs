//! The kinds of body that are checked on their own.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Body, Stmt, StmtKind};
use apus_types::{Callable, DeclId, Entry, Ty};

use super::Checker;
use super::made_up::call_term;
use crate::build::{self, plain_function};
use crate::checks::Subject;
use crate::derive;
use crate::solver::{Expected, Purpose};

impl Checker {
    pub fn top_level(mut self, items: &'static [ast::Stmt], span: Span) -> Option<Body> {
        let statements = self.statements(items);
        self.finish(plain_function(statements, span), None, Subject::TopLevel)
    }

    /// The call of `main()` on the `@main` type.
    pub fn main_call(mut self, main_type: DeclId) -> Option<Body> {
        let span = self.cx.decl(main_type).span;
        let call = call_term(build::metatype(self.cx.self_type(main_type), span), "main", Vec::new(), span);
        let call = self.check(call, Expected::Type(Ty::void(), Purpose::Other));
        self.finish(plain_function(vec![Stmt::new(StmtKind::Expr(call), span)], span), None, Subject::Derived)
    }

    pub fn body(mut self, callable: Callable) -> Option<Body> {
        if let Some(property) = self.module.wrapped_property(callable.decl) {
            let function = self.wrapper_function(property, callable)?;
            let is_written = callable.entry == Entry::Set && callable.decl == property;
            let subject = if is_written { Subject::Callable(callable) } else { Subject::Derived };
            return self.finish(function, None, subject);
        }
        let is_derived = self.cx.decl(callable.decl).implicit.is_some();
        let function = if is_derived { derive::function(&mut self, callable)? } else { self.callable(callable)? };
        let super_init = if callable.entry == Entry::Initialize { self.implicit_super_init(&function) } else { None };
        self.finish(function, super_init, if is_derived { Subject::Derived } else { Subject::Callable(callable) })
    }
}
