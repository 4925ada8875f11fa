//! Calls and member accesses that no source text spells.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Call, Expr, ExprKind};
use apus_types::{Known, List, Ty};
use ustr::ustr;

use super::Checker;
use crate::solver::{Expected, Term};

impl Checker {
    pub(super) fn member(&mut self, base: Expr, name: &str) -> Expr {
        let span = base.span;
        self.check(member_term(base, name, span), Expected::Anything)
    }

    /// `base.name()`
    pub(super) fn method_call(&mut self, base: Expr, name: &str, span: Span) -> Expr {
        self.check(call_term(base, name, Vec::new(), span), Expected::Anything)
    }

    /// A call of a requirement of a library protocol, with `Self` the type of `base` or the instance of that metatype.
    pub fn requirement_call(&self, protocol: Known, name: &str, base: Expr, arguments: Vec<Expr>) -> Expr {
        let callee = self.cx.member_with_full_name(self.cx.known(protocol), name);
        let callee = callee.unwrap_or_else(|| panic!("the standard library does not declare '{protocol:?}.{name}'"));
        let self_type = if self.cx.decl(callee).is_static() { base.ty.metatype_instance() } else { Some(base.ty) };
        let substitutions = List::new(&[self_type.unwrap_or(Ty::error())]);
        let function = self.cx.substituted_type(callee, substitutions, self.signature).as_function();
        let (ty, span) = (function.map_or(Ty::error(), |function| function.result), base.span);
        Expr::new(ExprKind::Call(Box::new(Call { callee, substitutions, base: Some(base), arguments })), ty, span)
    }
}

fn member_term(base: Expr, name: &str, span: Span) -> Term {
    Term::Member { base: Box::new(Term::Typed(base)), name: ustr(name), span }
}

/// `base.name(label: argument, ...)`
pub fn call_term(base: Expr, name: &str, arguments: Vec<(Option<&str>, Term)>, span: Span) -> Term {
    let arguments = arguments.into_iter().map(|(label, argument)| (label.map(ustr), argument)).collect();
    Term::Call { callee: Box::new(member_term(base, name, span)), arguments, span }
}

pub fn made_up(kind: ast::ExprKind, span: Span) -> ast::Expr {
    ast::Expr { id: ast::NodeId { file: span.file, index: u32::MAX }, span, kind }
}

/// For the forms of expression that only syntax can ask the solver for.
pub fn source_term(expr: ast::Expr) -> Term {
    Term::Source(Box::leak(Box::new(expr)))
}
