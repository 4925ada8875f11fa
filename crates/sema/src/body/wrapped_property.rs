//! The code behind a wrapped property `x`: how `_x` starts out, and the accessors of `x` and `$x`.

use apus_diagnostics::Span;
use apus_resolve::Syntax;
use apus_syntax::ast::{self, DeclName, ExprKind as Written};
use apus_typed::{Condition, Expr, Function, LocalId, LocalKind, Pattern, PatternKind};
use apus_types::{Callable, DeclId, Entry, Ty};
use ustr::{Ustr, ustr};

use super::made_up::{made_up, source_term};
use super::wrappers::Wrapper;
use super::{Checker, any_is_error};
use crate::build::{self, error_expr, plain_function, returning};
use crate::solver::Expected;

/// What the declaration of a wrapped property says.
#[derive(Default)]
struct Parts {
    wrappers: Vec<Wrapper>,
    annotated: Option<Ty>,
    initializer: Option<&'static ast::Expr>,
}

impl Checker {
    fn wrapped_parts(&self, property: DeclId) -> Parts {
        let Syntax::Var(decl, binding) = self.module.resolver.syntax(property) else { return Parts::default() };
        Parts {
            wrappers: self.wrappers(&decl.attributes),
            annotated: binding.ty.as_ref().map(|ty| self.open_type(ty)),
            initializer: binding.initializer.as_ref(),
        }
    }

    /// From a property's attributes to the end of its initial value.
    fn written_span(&self, property: DeclId) -> Span {
        match self.module.resolver.syntax(property) {
            Syntax::Var(decl, binding) => {
                decl.attributes.first().map_or(decl.span, |first| first.span).to(binding.span)
            }
            _ => self.cx.decl(property).span,
        }
    }

    /// The type of `x`, or of an `_x` that has no initial value.
    pub fn wrapper_variable_type(self, property: DeclId, variable: DeclId) -> Ty {
        let Parts { wrappers, annotated, .. } = self.wrapped_parts(property);
        if variable == property {
            let backing = self.module.resolver.wrapper_storage(property).map(|storage| self.cx.interface_type(storage));
            return wrappers.iter().fold(backing, |outer, _| self.wrapped_type(outer?)).unwrap_or(Ty::error());
        }
        let ty = self.wrapper_types(&wrappers, annotated)[0];
        if ty.has_var() {
            self.error(self.cx.decl(property).span, "cannot infer the generic arguments of this property's wrapper");
            return Ty::error();
        }
        ty
    }

    pub(super) fn initial_backing_value(&mut self, property: DeclId) -> Expr {
        let Parts { wrappers, annotated, initializer } = self.wrapped_parts(property);
        let starts_nil = annotated.is_some_and(|ty| ty.optional_payload().is_some())
            && self.module.resolver.is_initialized_by_wrapped_value(property);
        // An optional starts as `nil` only if the wrapper cannot do without a value.
        let span = self.written_span(property);
        if initializer.is_none()
            && starts_nil
            && let Some(value) = self.speculate_expr(span, |checker| checker.backing_value(&wrappers, annotated, None))
        {
            return value;
        }
        let nil = starts_nil.then(|| made_up(Written::Nil, self.cx.decl(property).span));
        self.backing_value(&wrappers, annotated, initializer.cloned().or(nil))
    }

    pub(super) fn wrapper_function(&mut self, property: DeclId, callable: Callable) -> Option<Function> {
        let wrappers = self.wrapped_parts(property).wrappers;
        let (span, ty) = (self.cx.decl(property).span, self.cx.interface_type(callable.decl));
        if callable.entry == Entry::Wrap {
            let wrapped = self.cx.interface_type(property);
            let param = self.temporary(wrapped, LocalKind::Let, span);
            self.declare(param);
            return Some(Function { params: vec![param], ..self.wrapping(property, &wrappers, param) });
        }
        let self_local = self.declare_self(callable)?;
        let place = self.wrapper_place(property, callable.decl, &wrappers, self_local);
        if place.ty != ty && !place.ty.has_error() && !ty.has_error() {
            let (ty, wrapped) = (self.show(ty), self.show(place.ty));
            self.error(
                span,
                format!("the property has type '{ty}', but its wrapper's 'wrappedValue' has type '{wrapped}'"),
            );
        }
        let function = if callable.entry == Entry::Get {
            returning(place)
        } else {
            self.observed_setter(callable.decl, place, ty)
        };
        Some(Function { self_local: Some(self_local), ..function })
    }

    /// Makes the wrapper of a given value. One that no initializer takes is assigned to the property's initial wrapper.
    fn wrapping(&mut self, property: DeclId, wrappers: &[Wrapper], param: LocalId) -> Function {
        let span = self.cx.decl(property).span;
        let storage = self.module.resolver.wrapper_storage(property);
        let has_initial_value = storage.is_some_and(|storage| self.cx.decl(storage).storage.has_initial_value);
        if !has_initial_value || !self.cx.decl(property).storage.is_settable() {
            return returning(self.backing_of_param(wrappers, param));
        }
        let written = self.written_span(property);
        // Nobody wrote this call, so its warnings are dropped too.
        let (made, held) = self.module.diagnostics.capture(written, || self.backing_of_param(wrappers, param));
        if !made.ty.has_error() && !any_is_error(&held) {
            return returning(made);
        }
        // Its own errors are reported where it is the initial value.
        let (initial, _) = self.module.diagnostics.capture(written, || self.initial_backing_value(property));
        if initial.ty.has_error() {
            return returning(initial);
        }
        let (wrapper, value) = (self.temporary(initial.ty, LocalKind::Var, span), self.local_expr(param, span));
        let mut store = build::assign(self.wrapped_value(self.local_expr(wrapper, span), wrappers), value.clone());
        if let Some(payload) = value.ty.optional_payload() {
            // The initial wrapper already stands for `nil`.
            let pattern = build::some_pattern(self.cx, Pattern::new(PatternKind::Wildcard, payload, span));
            let conditions = vec![Condition::Pattern { pattern, value }];
            store = build::if_then(conditions, vec![store], span);
        }
        plain_function(vec![build::bind(wrapper, initial), store, build::give(self.local_expr(wrapper, span))], span)
    }

    /// What `x` or `$x` stands for.
    fn wrapper_place(&mut self, property: DeclId, variable: DeclId, wrappers: &[Wrapper], self_local: LocalId) -> Expr {
        let span = self.cx.decl(property).span;
        let Some(storage) = self.module.resolver.wrapper_storage(property) else { return error_expr(span) };
        let backing_type = self.cx.interface_type(storage);
        let label = if variable == property { "wrapped" } else { "projected" };
        let in_class = self.cx.parent_nominal(property).is_some_and(|nominal| self.cx.is_class(nominal));
        let subscripts = self.module.resolver.all_members(backing_type, ustr("subscript"), self.signature);
        let sees_instance = |&subscript: &DeclId| {
            self.cx.decl(subscript).full_name() == format!("subscript(_enclosingInstance:{label}:storage:)")
        };
        if in_class && !self.cx.decl(property).is_static() && subscripts.iter().any(sees_instance) {
            return self.enclosing_instance_subscript(backing_type, label, [variable, storage], span);
        }
        let backing =
            build::own_variable(self.cx, storage, Some(self.local_expr(self_local, span)), backing_type, span);
        if variable == property {
            self.wrapped_value(backing, wrappers)
        } else {
            self.member(backing, "projectedValue")
        }
    }

    /// `Wrapper[_enclosingInstance: self, wrapped: \Owner.x, storage: \Owner._x]`
    fn enclosing_instance_subscript(&mut self, wrapper: Ty, label: &str, variables: [DeclId; 2], span: Span) -> Expr {
        let ident = |name: Ustr| ast::Ident { name, span };
        let name = |name: Ustr| DeclName { base: ident(name), labels: None };
        let argument = |label: &str, kind| ast::Argument {
            label: Some(ident(ustr(label))),
            value: made_up(kind, span),
            is_trailing: false,
        };
        let [visible, storage] = variables.map(|variable| {
            let owner = self.cx.parent_nominal(variable).map(|owner| ident(self.cx.decl(owner).name));
            let root = owner.map(|name| ast::TypeRepr {
                span,
                kind: ast::TypeKind::Named { base: None, name, arguments: Vec::new() },
            });
            let kind = ast::KeyPathComponentKind::Member(name(self.cx.decl(variable).name));
            let components = vec![ast::KeyPathComponent { id: made_up(Written::Error, span).id, span, kind }];
            Written::KeyPath(Box::new(ast::KeyPath { root, components }))
        });
        self.declare_alias(ustr("$wrapper"), build::metatype(wrapper, span));
        let base = Box::new(made_up(Written::Name(name(ustr("$wrapper"))), span));
        let arguments = vec![
            argument("_enclosingInstance", Written::Name(name(ustr("self")))),
            argument(label, visible),
            argument("storage", storage),
        ];
        self.check(source_term(made_up(Written::Subscript { base, arguments }, span)), Expected::Anything)
    }
}
