//! The initial values of globals and properties.

use apus_resolve::Syntax;
use apus_syntax::ast;
use apus_typed::{Body, Expr, ExprKind, Function};
use apus_types::{Callable, DeclId, Entry, Implicit, Ty};

use super::results::Results;
use super::{Checker, Frame, FrameKind};
use crate::build::{self, error_expr, returning};
use crate::checks::Subject;
use crate::solver::{Purpose, Term};

impl Checker {
    /// The `InitialValue` of a variable, or the getter of a lazy one. `ty` is the variable's type if that is known
    /// already, and otherwise an error type that receives it.
    pub fn initial_value(mut self, variable: DeclId, ty: &mut Ty) -> Option<Body> {
        let is_lazy = self.cx.decl(variable).storage.is_lazy;
        let self_local = if is_lazy { self.declare_self(Callable::new(variable, Entry::Get)) } else { None };
        self.frame = Frame::new(FrameKind::Function, Results::of(Ty::error()), Ty::never());
        let value = self.variable_value(variable, Some(*ty).filter(|ty| !ty.has_error()));
        *ty = value.ty;
        let entry = if is_lazy { Entry::Get } else { Entry::InitialValue };
        self.finish(
            Function { self_local, ..returning(value) },
            None,
            Subject::Callable(Callable::new(variable, entry)),
        )
    }

    pub(super) fn variable_value(&mut self, variable: DeclId, known: Option<Ty>) -> Expr {
        let span = self.cx.decl(variable).span;
        if let Some(Implicit::WrapperStorage(property)) = self.cx.decl(variable).implicit {
            return self.initial_backing_value(property);
        }
        let first = match self.cx.decl(variable).implicit {
            Some(Implicit::PatternValue(first)) => first,
            _ => variable,
        };
        let Syntax::Var(decl, binding) = self.module.resolver.syntax(first) else { return error_expr(span) };
        let Some(initializer) = &binding.initializer else {
            return known.map_or_else(|| error_expr(span), |ty| build::nil(self.cx, ty, span));
        };
        if let (Some(ty), ast::PatternKind::Name(_)) = (known, &binding.pattern.kind) {
            let mut results = Results::of_declaration(ty, variable);
            let value = self.result_value(&mut results, Term::Source(initializer), Purpose::Initialization);
            self.record_opaque_types(&results, span);
            return value;
        }
        let whole = match self.module.pattern_values.get(&binding.id) {
            Some(&shared) if shared == variable => return self.binding_value(decl, binding, initializer),
            Some(&shared) if self.cx.decl(shared).storage.is_stored => {
                let base = self.cx.parent_nominal(shared).map(|_| build::metatype(self.cx.self_type(shared), span));
                build::own_variable(self.cx, shared, base, self.cx.interface_type(shared), span)
            }
            _ => self.binding_value(decl, binding, initializer),
        };
        self.project(&binding.pattern, whole, variable).unwrap_or_else(|| {
            self.error(binding.pattern.span, "this pattern does not match the shape of its value");
            error_expr(span)
        })
    }

    /// The part of a value that a pattern gives to one of its variables.
    fn project(&self, pattern: &ast::Pattern, value: Expr, variable: DeclId) -> Option<Expr> {
        let ast::PatternKind::Tuple(elements) = &pattern.kind else { return Some(value) };
        if value.ty.has_error() {
            return Some(value);
        }
        let index = self.module.element_binding(elements, variable)?;
        let (ty, span) = (value.ty.as_tuple().filter(|types| types.len() == elements.len())?[index].ty, value.span);
        self.project(
            &elements[index].pattern,
            Expr::new(ExprKind::TupleElement(Box::new(value), index), ty, span),
            variable,
        )
    }
}
