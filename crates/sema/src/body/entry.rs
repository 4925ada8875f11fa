//! The kinds of body that are checked on their own.

use apus_diagnostics::Span;
use apus_resolve::Syntax;
use apus_syntax::ast;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Body, Call, Expr, ExprKind, Function, LocalId, Stmt, StmtKind};
use apus_types::{Callable, DeclFlags, DeclId, DeclKind, Entry, Implicit, Ty};
use ustr::ustr;

use super::made_up::call_term;
use super::results::Results;
use super::{Checker, Frame, FrameKind};
use crate::build::{self, error_expr, plain_function, returning};
use crate::checks::Subject;
use crate::derive;
use crate::solver::{Expected, Purpose, Term};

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
            return self.finish(
                function,
                None,
                if is_written { Subject::Callable(callable) } else { Subject::Derived },
            );
        }
        let is_derived = self.cx.decl(callable.decl).implicit.is_some();
        let function = if is_derived { derive::function(&mut self, callable)? } else { self.callable(callable)? };
        let super_init = function.self_local.filter(|_| callable.entry == Entry::Initialize && !delegates(&function));
        let super_init = super_init.and_then(|self_local| self.implicit_super_init(self_local, function.span));
        self.finish(function, super_init, if is_derived { Subject::Derived } else { Subject::Callable(callable) })
    }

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

    fn implicit_super_init(&mut self, self_local: LocalId, span: Span) -> Option<Expr> {
        let superclass = self.cx.superclass_of(self.locals[self_local.index()].ty, self.signature)?;
        let initializers = self.cx.members_named(superclass.nominal_decl()?, ustr("init")).iter().copied();
        let callee = initializers
            .filter(|&init| {
                let decl = self.cx.decl(init);
                decl.kind == DeclKind::Init
                    && !decl.has(DeclFlags::CONVENIENCE | DeclFlags::FAILABLE)
                    && decl.generic_params.is_empty()
                    && decl.params.iter().all(|param| param.default.is_some())
            })
            .min_by_key(|&init| self.cx.decl(init).params.len())?;
        let substitutions = self.cx.context_substitutions(superclass, callee, self.signature)?;
        let ty =
            self.cx.substituted_type(callee, substitutions, self.signature).as_function().filter(|ty| !ty.throws())?;
        let arguments = ty.params.iter().map(|param| Expr::new(ExprKind::DefaultArgument, param.ty, span)).collect();
        let base = Some(Expr::new(ExprKind::Super(self_local), superclass, span));
        let call = Box::new(Call { callee, substitutions, base, arguments });
        Some(Expr::new(ExprKind::Delegate { call, force: false }, Ty::void(), span))
    }
}

fn delegates(function: &Function) -> bool {
    struct Finder(bool);
    impl<'t> Visitor<'t> for Finder {
        fn expr(&mut self, expr: &'t Expr) {
            self.0 |= matches!(expr.kind, ExprKind::Delegate { .. });
            visit::walk_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.function(function);
    finder.0
}
