//! The types of declarations.

use apus_syntax::ast::{self, AccessorKind, FuncKind, TypeKind};
use apus_types::{
    BuiltinType, Decl, DeclFlags, DeclId, DeclKind, FunctionParam, FunctionType, ReferenceOwnership, Ty, TyKind,
};

use crate::lower::Lowering;
use crate::type_syntax::opaque_constraint;
use crate::{Resolver, Syntax};

/// A member's type `ty` as that of a call. A variable has none, even if it holds a function.
pub(crate) fn call_type(member: &Decl, ty: Ty) -> Option<&'static FunctionType> {
    ty.as_function().filter(|_| member.kind != DeclKind::Var)
}

impl Resolver {
    pub(crate) fn compute_interface_type(&self, decl: DeclId) -> Ty {
        let cx = self.cx;
        if let Some(implicit) = cx.decl(decl).implicit {
            return self.implicit_type(decl, implicit);
        }

        match self.syntax(decl) {
            Syntax::Nominal(_, builtin) if builtin.name.name == "FixedArray" => {
                Ty::new(TyKind::FixedArray { count: Ty::param(0, 0), element: Ty::param(0, 1) })
            }
            Syntax::Nominal(_, builtin) => {
                builtin.name.name.parse::<BuiltinType>().map(Ty::builtin).unwrap_or_else(|_| {
                    self.diagnostics.error(builtin.name.span, "there is no built-in type of this name");
                    Ty::error()
                })
            }
            Syntax::TypeAlias(..) => self.written_type(decl, &mut self.structural_lowering(decl)),
            Syntax::Var(_, binding) => self.variable_type(decl, binding),
            Syntax::None => self.aliased_builder(decl).unwrap_or_else(Ty::error),
            _ => self.written_type(decl, &mut self.interface_lowering(decl)),
        }
    }

    pub(crate) fn inferred_type(&self, variable: DeclId) -> Ty {
        self.inference.get().map_or_else(Ty::error, |inference| inference.variable_type(variable))
    }

    /// The type that the source gives a function, subscript, annotated variable, case or alias.
    pub(crate) fn written_type(&self, decl: DeclId, lowering: &mut Lowering) -> Ty {
        let cx = self.cx;
        let syntax = self.syntax(decl);
        let params: Vec<FunctionParam> = match syntax {
            Syntax::Case(..) => {
                syntax.params().iter().map(|param| FunctionParam::new(lowering.lower(&param.ty))).collect()
            }
            _ => syntax.params().iter().map(|p| lowering.parameter(&p.ty, p.specifiers, p.is_variadic)).collect(),
        };
        let instance = || cx.parent_nominal(decl).map_or_else(Ty::error, |nominal| cx.declared_type(nominal));
        match syntax {
            Syntax::Func(_, func) => {
                let result = match func.kind {
                    FuncKind::Init(_) if cx.decl(decl).has(DeclFlags::FAILABLE) => Ty::optional(instance()),
                    FuncKind::Init(_) => instance(),
                    _ => func.result.as_ref().map_or_else(Ty::void, |result| lowering.lower(result)),
                };
                lowering.function_type(params, result, syntax.result(), &func.effects)
            }
            Syntax::Subscript(_, subscript) => {
                let result = lowering.lower(&subscript.result);
                let no_effects = ast::Effects::default();
                let effects = syntax.accessor(AccessorKind::Get).map_or(&no_effects, |getter| &getter.effects);
                lowering.function_type(params, result, syntax.result(), effects)
            }
            Syntax::Case(..) if params.is_empty() => instance(),
            Syntax::Case(..) => Ty::function(FunctionType::new(params, instance())),
            Syntax::Var(_, ast::PatternBinding { pattern, ty: Some(annotation), .. }) => {
                let ty = lowering.lower(annotation);
                self.pattern_part(pattern, ty, decl).unwrap_or_else(|| {
                    if !ty.has_error() {
                        self.diagnostics.error(pattern.span, "the pattern does not have the shape of its type");
                    }
                    Ty::error()
                })
            }
            Syntax::TypeAlias(_, alias) => self
                .renamed_generic_type(decl, alias)
                .unwrap_or_else(|| lowering.lower(&alias.ty).without_dynamic_self()),
            _ => Ty::error(),
        }
    }

    /// For `typealias List = Array`, that generic type or alias without its own arguments.
    fn renamed_generic_type(&self, decl: DeclId, alias: &ast::TypeAliasDecl) -> Option<Ty> {
        let is_bare = matches!(&alias.ty.kind, TypeKind::Named { arguments, .. } if arguments.is_empty());
        if !is_bare || !alias.generics.params.is_empty() {
            return None;
        }
        if let Some(target) = self.named_decl(self.scope_of(decl), &alias.ty, &mut vec![decl])
            && let (generic, count) = (self.cx.decl(target), self.cx.generic_params(target).params.len())
            && generic.kind == DeclKind::TypeAlias
            && count > 0
            && count == generic.generic_params.len()
        {
            return Some(Ty::nominal(target, &[]));
        }
        let (target, args) = self.with_unknowns(decl, &alias.ty).as_nominal()?;
        let (outer, own) = args.split_at(args.len() - self.cx.decl(target).generic_params.len());
        let is_unbound = !own.is_empty() && own.iter().all(|ty| ty.has_var()) && !outer.iter().any(|ty| ty.has_var());
        is_unbound.then(|| Ty::nominal(target, outer))
    }

    /// A type written in a declaration, with a variable for whatever it leaves out. Nothing is reported.
    fn with_unknowns(&self, decl: DeclId, repr: &ast::TypeRepr) -> Ty {
        let mut hole = || Ty::var(0);
        self.unresolved_lowering(decl).with_holes(&mut hole).lower(repr)
    }

    /// Whether the initial value of a variable decides its type, or a part of it.
    pub(crate) fn needs_inference(&self, variable: DeclId) -> bool {
        let Syntax::Var(decl, binding) = self.syntax(variable) else { return false };
        if binding.initializer.is_none() && (decl.attributes.is_empty() || self.wrapper_storage(variable).is_none()) {
            return false;
        }
        binding.ty.as_ref().is_none_or(|annotation| self.with_unknowns(variable, annotation).has_var())
    }

    fn variable_type(&self, variable: DeclId, binding: &ast::PatternBinding) -> Ty {
        if self.needs_inference(variable) {
            let ty = self.inferred_type(variable);
            let is_weak = self.cx.decl(variable).storage.reference == ReferenceOwnership::Weak;
            return if is_weak && binding.ty.is_none() && ty.optional_payload().is_none() {
                Ty::optional(ty)
            } else {
                ty
            };
        }
        if binding.ty.is_none() {
            let name = self.cx.decl(variable).name;
            self.diagnostics
                .error(self.span(variable), format!("'{name}' needs a type annotation or an initial value"));
        }
        self.written_type(variable, &mut self.interface_lowering(variable))
    }

    pub(crate) fn compute_opaque_bounds(&self, decl: DeclId) -> Vec<Ty> {
        let mut lowering = self.interface_lowering(decl);
        let results = self.syntax(decl).opaque_results();
        results.into_iter().map(|repr| lowering.constraint(opaque_constraint(repr))).collect()
    }

    pub(crate) fn compute_getter_thrown(&self, storage: DeclId) -> Ty {
        let getter = self.syntax(storage).accessor(AccessorKind::Get);
        getter.map_or_else(Ty::any_error, |getter| self.interface_lowering(storage).thrown(&getter.effects.throws))
    }

    pub(crate) fn compute_default_type(&self, associated_type: DeclId) -> Option<Ty> {
        let Syntax::AssociatedType(_, associated) = self.syntax(associated_type) else { return None };
        Some(self.structural_lowering(associated_type).lower(associated.default.as_ref()?))
    }
}
