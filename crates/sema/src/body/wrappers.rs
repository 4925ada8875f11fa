//! Property wrappers: the value that backs a wrapped variable, and the paths from it to `x` and `$x`.

use apus_diagnostics::Span;
use apus_syntax::ast::{self, AttributeArguments};
use apus_typed::{Expr, LocalId, LocalKind, Stmt};
use apus_types::{DeclFlags, DeclId, FunctionParam, FunctionType, Ty, TyFlags, TyKind};
use ustr::ustr;

use super::Checker;
use super::binding::is_let;
use super::made_up::{made_up, source_term};
use super::names::Meaning;
use super::results::fill_holes;
use crate::build;
use crate::solver::{Expected, Purpose};

/// One wrapper attribute.
#[derive(Clone, Copy)]
pub struct Wrapper {
    ty: &'static ast::TypeRepr,
    arguments: &'static [ast::Argument],
    span: Span,
}

impl Checker {
    /// Outermost first.
    pub(super) fn wrappers(&self, attributes: &'static [ast::Attribute]) -> Vec<Wrapper> {
        let named = self.module.resolver.custom_attributes(self.scope, attributes, DeclFlags::PROPERTY_WRAPPER);
        let wrapper = |(attribute, _): (&'static ast::Attribute, _)| {
            let AttributeArguments::Custom { ty, arguments } = &attribute.arguments else { return None };
            Some(Wrapper { ty, arguments: arguments.as_deref().unwrap_or_default(), span: attribute.span })
        };
        named.filter_map(wrapper).collect()
    }

    /// The type of a wrapper's `wrappedValue`.
    pub(super) fn wrapped_type(&self, wrapper: Ty) -> Option<Ty> {
        self.property_type(wrapper, "wrappedValue")
    }

    fn property_type(&self, wrapper: Ty, name: &str) -> Option<Ty> {
        let &property = self.module.resolver.all_members(wrapper, ustr(name), self.signature).first()?;
        let substitutions = self.cx.context_substitutions(wrapper, property, self.signature)?;
        Some(self.cx.substituted_type(property, substitutions, self.signature))
    }

    /// The type of each wrapper, as far as the type of the wrapped value settles it.
    pub(super) fn wrapper_types(&self, wrappers: &[Wrapper], wrapped: Option<Ty>) -> Vec<Ty> {
        let (mut inner, mut types) = (wrapped.filter(|ty| !ty.has_var()), Vec::new());
        for wrapper in wrappers.iter().rev() {
            let mut holes = Vec::new();
            let open = self.module.resolver.resolve_open_type(self.scope, wrapper.ty, &mut || {
                holes.push(Ty::var(holes.len() as u32));
                holes[holes.len() - 1]
            });
            if let (Some(inner), Some(declared)) = (inner, self.wrapped_type(open)) {
                fill_holes(declared, inner, &mut holes);
            }
            let filled = open.transform(TyFlags::VAR, &mut |part| match *part.kind() {
                TyKind::Var(index) => Some(holes[index as usize]).filter(|ty| !ty.has_error()),
                _ => None,
            });
            types.insert(0, filled);
            inner = Some(filled).filter(|ty| !ty.has_var());
        }
        types
    }

    /// `A(wrappedValue: B(wrappedValue: initial, ...), ...)`
    pub(super) fn backing_value(
        &mut self,
        wrappers: &[Wrapper],
        wrapped: Option<Ty>,
        initial: Option<ast::Expr>,
    ) -> Expr {
        let types = self.wrapper_types(wrappers, wrapped);
        let used = if initial.is_some() { wrappers.len() } else { 1 };
        let value = wrappers[..used].iter().rfold(initial, |inner, wrapper| {
            let label = Some(ast::Ident { name: ustr("wrappedValue"), span: wrapper.span });
            let first = inner.map(|value| ast::Argument { label, value, is_trailing: false });
            let arguments = first.into_iter().chain(wrapper.arguments.iter().cloned()).collect();
            let callee = Box::new(made_up(ast::ExprKind::Type(Box::new(wrapper.ty.clone())), wrapper.ty.span));
            Some(made_up(ast::ExprKind::Call { callee, arguments }, wrapper.span))
        });
        self.check(source_term(value.expect("there is a wrapper")), Expected::Type(types[0], Purpose::Initialization))
    }

    /// `Wrapper(projectedValue: name)`
    fn backing_of_projection(&mut self, wrapper: Wrapper, name: ast::Ident) -> Expr {
        let label = Some(ast::Ident { name: ustr("projectedValue"), ..name });
        let value = made_up(ast::ExprKind::Name(ast::DeclName { base: name, labels: None }), name.span);
        let arguments = vec![ast::Argument { label, value, is_trailing: false }].leak();
        self.backing_value(&[Wrapper { arguments, ..wrapper }], None, None)
    }

    /// Gives the parameters labelled `$x` the types of their wrappers' projected values.
    pub fn retype_projected_params(self, function: DeclId, func: &'static ast::FuncDecl) {
        let resolver = self.module.resolver;
        let params = func.params.iter().map(|param| {
            let plain =
                resolver.resolve_parameter(self.scope, &param.ty, param.specifiers, param.is_variadic, &mut Ty::error);
            if !is_projected(param) {
                return plain;
            }
            let wrapper = self.wrapper_types(&self.wrappers(&param.attributes), Some(plain.ty)).first().copied();
            FunctionParam::new(
                wrapper.and_then(|wrapper| self.property_type(wrapper, "projectedValue")).unwrap_or_else(|| {
                    self.error(param.span, "this parameter has no projected value to pass with '$'");
                    Ty::error()
                }),
            )
        });
        let result = match (func.kind, &func.result) {
            (ast::FuncKind::Init(ast::Failability::None), _) => self.cx.self_type(function),
            (ast::FuncKind::Init(_), _) => Ty::optional(self.cx.self_type(function)),
            (_, result) => result.as_ref().map_or(Ty::void(), |result| resolver.resolve_type(self.scope, result)),
        };
        let thrown = resolver.resolve_thrown(self.scope, &func.effects.throws);
        self.cx.set_interface_type(
            function,
            Ty::function(FunctionType { thrown, is_async: func.effects.is_async, ..FunctionType::new(params, result) }),
        );
    }

    /// The backing value for a parameter that is in scope.
    pub(super) fn backing_of_param(&mut self, wrappers: &[Wrapper], param: LocalId) -> Expr {
        let local = &self.locals[param.index()];
        let name = ast::DeclName { base: ast::Ident { name: local.name, span: local.span }, labels: None };
        self.backing_value(wrappers, Some(local.ty), Some(made_up(ast::ExprKind::Name(name), local.span)))
    }

    pub(super) fn wrapped_value(&mut self, backing: Expr, wrappers: &[Wrapper]) -> Expr {
        wrappers.iter().fold(backing, |base, _| self.member(base, "wrappedValue"))
    }

    fn projected_value(&mut self, backing: Expr) -> Option<Expr> {
        let projects = !self.module.resolver.lookup_member(self.scope, backing.ty, ustr("projectedValue")).is_empty();
        projects.then(|| self.member(backing, "projectedValue"))
    }

    /// Checks a local variable if it has wrappers.
    pub(super) fn wrapped_local(
        &mut self,
        decl: &'static ast::Decl,
        binding: &'static ast::PatternBinding,
        out: &mut Vec<Stmt>,
    ) -> bool {
        let wrappers = self.wrappers(&decl.attributes);
        let Some(first) = wrappers.first() else { return false };
        let ast::PatternKind::Name(name) = &binding.pattern.kind else {
            self.error(first.span, "a property wrapper can only apply to a single variable");
            return false;
        };
        if is_let(decl) {
            self.error(first.span, "a wrapped property must be a 'var'");
        }
        let annotated = binding.ty.as_ref().map(|ty| self.open_type(ty));
        let value = self.backing_value(&wrappers, annotated, binding.initializer.clone());
        out.push(self.declare_wrapped(*name, &wrappers, value, LocalKind::Var));
        true
    }

    /// Wraps the argument of a parameter, if it has wrappers, under the parameter's name.
    pub(super) fn wrapped_param(
        &mut self,
        attributes: &'static [ast::Attribute],
        param: LocalId,
        is_projected: bool,
    ) -> Option<Stmt> {
        let wrappers = self.wrappers(attributes);
        let &outermost = wrappers.first()?;
        let local = &self.locals[param.index()];
        let name = ast::Ident { name: local.name, span: local.span };
        let value = if is_projected {
            self.backing_of_projection(outermost, name)
        } else {
            self.backing_of_param(&wrappers, param)
        };
        Some(self.declare_wrapped(name, &wrappers, value, LocalKind::Let))
    }

    /// A closure parameter named `$x` receives a wrapper, whose wrapped value is `x`.
    pub(super) fn wrapped_closure_param(&mut self, param: &'static ast::ClosureParam) -> Option<Stmt> {
        let Meaning::Local(local) = self.names.get(param.name.name)? else { return None };
        let Some(name) = param.name.name.strip_prefix('$') else {
            return self.wrapped_param(&param.attributes, local, false);
        };
        let wrapped = self.member(self.local_expr(local, param.name.span), "wrappedValue");
        self.declare_alias(ustr(name), wrapped);
        None
    }

    /// Declares `_x`, `x` and `$x`, and gives the statement that initializes the first.
    fn declare_wrapped(&mut self, name: ast::Ident, wrappers: &[Wrapper], value: Expr, kind: LocalKind) -> Stmt {
        let backing = self.new_local(ustr(&format!("_{}", name.name)), value.ty, kind, name.span);
        self.declare(backing);
        let wrapped = self.wrapped_value(self.local_expr(backing, name.span), wrappers);
        self.declare_alias(name.name, wrapped);
        if let Some(projected) = self.projected_value(self.local_expr(backing, name.span)) {
            self.declare_alias(ustr(&format!("${}", name.name)), projected);
        }
        build::bind(backing, value)
    }
}

pub fn is_projected(param: &ast::Param) -> bool {
    param.label.is_some_and(|label| label.name.starts_with('$'))
}
