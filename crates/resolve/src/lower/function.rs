//! Function types, parameters, and the attributes of both.

use apus_syntax::ast::{self, AttributeArguments, Throws, TypeKind, TypeRepr};
use apus_types::{
    Convention, DeclId, FunctionIsolation, FunctionParam, FunctionType, Known, ModuleId, Ownership, Requirement, Ty,
    TyKind,
};

use super::{Lowering, Stage};
use crate::Resolver;
use crate::type_syntax::opaque_parts;

pub(crate) fn ownership(specifiers: ast::ParamSpecifiers) -> Ownership {
    match specifiers.ownership {
        ast::Ownership::Inout => Ownership::InOut,
        ast::Ownership::Consuming | ast::Ownership::Owned => Ownership::Owned,
        ast::Ownership::Default | ast::Ownership::Borrowing | ast::Ownership::Shared => Ownership::Borrowed,
    }
}

/// `nonisolated(nonsending)` on a function type.
pub(super) fn on_callers_actor(ty: Ty) -> Ty {
    ty.as_function()
        .map_or(ty, |&function| Ty::function(FunctionType { isolation: FunctionIsolation::Caller, ..function }))
}

fn is_parameter_attribute(attribute: &ast::Attribute) -> bool {
    attribute.name.name == "escaping" || attribute.name.name == "autoclosure"
}

impl Resolver {
    /// False if a function takes or returns what is sure to have no counterpart in C.
    pub(crate) fn has_c_form(&self, function: &FunctionType) -> bool {
        let is_foreign = |ty: Ty| match *ty.optional_payload().unwrap_or(ty).kind() {
            TyKind::Nominal { decl, .. } => matches!(
                self.cx.as_known(decl),
                Some(
                    Known::String | Known::Substring | Known::Character | Known::Array | Known::Dictionary | Known::Set
                )
            ),
            TyKind::Tuple(elements) => !elements.is_empty(),
            _ => false,
        };
        // The library shares more than C's types with the runtime.
        self.cx.module() == ModuleId::SWIFT
            || !(function.throws()
                || function.is_async
                || function.params.iter().map(|param| param.ty).chain([function.result]).any(is_foreign))
    }
}

impl Lowering<'_> {
    pub(super) fn function(&mut self, function: &ast::FunctionTypeRepr) -> Ty {
        if let Some(opaque) = function.params.iter().flat_map(|param| opaque_parts(&param.ty)).next() {
            return self.error(opaque.span, "'some' cannot be the parameter of a function type");
        }
        let params: Vec<FunctionParam> =
            function.params.iter().map(|p| self.parameter(&p.ty, p.specifiers, p.is_variadic)).collect();
        self.check_ownership_is_written(function, &params);
        let result = self.lower(&function.result);
        self.function_type(params, result, Some(&function.result), &function.effects)
    }

    fn check_ownership_is_written(&self, function: &ast::FunctionTypeRepr, params: &[FunctionParam]) {
        let cx = self.resolver.cx;
        let Stage::Checked(signature) = self.stage else { return };
        if cx.module() == ModuleId::SWIFT {
            return;
        }
        for (written, param) in function.params.iter().zip(params) {
            let is_unspecified =
                written.specifiers.ownership == ast::Ownership::Default && !written.specifiers.is_sending;
            if is_unspecified && !cx.is_copyable(param.ty, signature) {
                let message = "a parameter of a noncopyable type must say 'borrowing', 'consuming' or 'inout'";
                self.error(written.ty.span, message);
            }
        }
    }

    pub(crate) fn function_type(
        &mut self,
        params: Vec<FunctionParam>,
        result: Ty,
        written_result: Option<&TypeRepr>,
        effects: &ast::Effects,
    ) -> Ty {
        let thrown = self.thrown(&effects.throws);
        let has_sending_result = written_result.is_some_and(|written| {
            matches!(written.kind, TypeKind::Specified { specifier: ast::TypeSpecifier::Sending, .. })
        });
        Ty::function(FunctionType {
            thrown,
            is_async: effects.is_async,
            has_sending_result,
            ..FunctionType::new(params, result)
        })
    }

    pub(crate) fn thrown(&mut self, throws: &Throws) -> Ty {
        let repr = match throws {
            Throws::No => return Ty::never(),
            Throws::Untyped | Throws::Rethrows => return Ty::any_error(),
            Throws::Typed(repr) => repr,
        };
        let ty = self.lower(repr);
        if let Some(inferred) = &mut self.inferred {
            inferred.push(Requirement::Conforms(ty, DeclId::ERROR));
        }
        match self.stage {
            Stage::Checked(signature) if !self.resolver.cx.conforms(ty, DeclId::ERROR, signature) => {
                self.error(repr.span, format!("the thrown type '{}' does not conform to 'Error'", self.text(ty)))
            }
            _ => ty,
        }
    }

    /// A function that is passed directly does not escape unless it says so.
    pub(crate) fn parameter(
        &mut self,
        repr: &TypeRepr,
        specifiers: ast::ParamSpecifiers,
        is_variadic: bool,
    ) -> FunctionParam {
        let mut attributes: Vec<&ast::Attribute> = Vec::new();
        let mut base = repr.without_parens();
        let mut is_nonsending = false;
        if let TypeKind::Specified { specifier: ast::TypeSpecifier::Nonisolated, base: inner } = &base.kind {
            (is_nonsending, base) = (true, inner.without_parens());
        }
        while let TypeKind::Attributed { attributes: written, base: inner } = &base.kind {
            attributes.extend(written);
            base = inner.without_parens();
        }
        let mut ty = self.list_element(base);
        for attribute in &attributes {
            if !is_parameter_attribute(attribute) || ty.as_function().is_none() {
                ty = self.apply_attribute(ty, attribute);
            }
        }
        if is_nonsending {
            ty = on_callers_actor(ty);
        }
        let find = |name: &str| attributes.iter().find(|attribute| attribute.name.name == name);
        let ownership = ownership(specifiers);
        let mut is_autoclosure = false;
        if let Some(&function) = ty.as_function() {
            match find("autoclosure") {
                Some(attribute) if !function.params.is_empty() => {
                    self.error(attribute.span, "an '@autoclosure' cannot take arguments");
                }
                found => is_autoclosure = found.is_some(),
            }
            let is_escaping = find("escaping").is_some()
                || is_variadic
                || ownership == Ownership::InOut
                || function.convention == Convention::C
                || self.names_type_parameter(base);
            ty = Ty::function(FunctionType { is_escaping, ..function });
        }
        if !is_autoclosure {
            ty = self.with_actor(ty, attributes.iter().copied());
        }
        FunctionParam {
            ty: if is_variadic { Ty::array(ty) } else { ty },
            ownership,
            is_variadic,
            is_autoclosure,
            is_isolated: specifiers.is_isolated,
            is_sending: specifiers.is_sending,
        }
    }

    /// Whether the type is written as a generic parameter or an associated type, even if that is fixed to a function.
    pub(super) fn names_type_parameter(&self, repr: &TypeRepr) -> bool {
        matches!(repr.kind, TypeKind::Named { .. })
            && Lowering::new(self.resolver, self.scope, Stage::Unresolved).lower(repr).is_type_parameter()
    }

    pub(super) fn attributed(&mut self, attributes: &[ast::Attribute], base: &TypeRepr) -> Ty {
        let ty = self.lower(base);
        let ty = attributes.iter().fold(ty, |ty, attribute| self.apply_attribute(ty, attribute));
        self.with_actor(ty, attributes.iter())
    }

    /// `@isolated(any)` keeps the function's actor beside it, in a library struct.
    fn with_actor<'a>(&self, ty: Ty, mut attributes: impl Iterator<Item = &'a ast::Attribute>) -> Ty {
        if let Some(&function) = ty.as_function()
            && attributes.any(|attribute| attribute.name.name == "isolated")
            && let Some(wrapper) = self.resolver.cx.library_decl("_IsolatedFunction")
        {
            return Ty::nominal(wrapper, &[Ty::function(FunctionType { is_escaping: true, ..function })]);
        }
        ty
    }

    fn apply_attribute(&mut self, ty: Ty, attribute: &ast::Attribute) -> Ty {
        let (name, span) = (attribute.name.name, attribute.span);
        match (name.as_str(), ty.as_function()) {
            _ if ty.has_error() => ty,
            ("unchecked" | "retroactive" | "preconcurrency" | "unsafe", _) => ty,
            (_, function) if matches!(attribute.arguments, AttributeArguments::Custom { .. }) => {
                match (self.resolver.global_actor(self.scope, std::slice::from_ref(attribute)), function) {
                    (Some(actor), Some(&function)) => {
                        Ty::function(FunctionType { isolation: FunctionIsolation::Global(actor), ..function })
                    }
                    // An isolated conformance.
                    (Some(_), None) if ty.is_existential() => ty,
                    _ => self.error(span, format!("'@{name}' cannot be applied to this type")),
                }
            }
            ("escaping", None) if ty.optional_payload().is_some_and(|wrapped| wrapped.as_function().is_some()) => {
                self.error(span, "an optional function already escapes; remove '@escaping'")
            }
            (_, None) => self.error(span, format!("'@{name}' applies only to function types")),
            _ if is_parameter_attribute(attribute) => {
                self.error(span, format!("'@{name}' may only be used on the type of a parameter"))
            }
            ("convention", Some(&function)) => match attribute.builtin_arguments().first().map(|a| a.value.as_str()) {
                Some("c") if !self.resolver.has_c_form(&function) => {
                    self.error(span, "a C function needs parameters and a result that C has types for")
                }
                Some("c") => Ty::function(FunctionType { convention: Convention::C, ..function }),
                Some("swift" | "thin" | "block") => ty,
                _ => self.error(span, "this calling convention is not supported"),
            },
            ("Sendable", Some(&function)) => Ty::function(FunctionType { is_sendable: true, ..function }),
            ("concurrent" | "isolated", _) => ty,
            _ => self.error(span, format!("'@{name}' cannot be applied to a type")),
        }
    }
}
