//! The syntax of a declaration, with one way to ask for each part whatever its kind.

use apus_syntax::ast::{self, AccessorKind, TypeRepr};

use crate::type_syntax::opaque_parts;

/// What a declaration was made from.
#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    /// A function, an initializer or a deinitializer.
    Func(&'static ast::Decl, &'static ast::FuncDecl),
    Subscript(&'static ast::Decl, &'static ast::SubscriptDecl),
    /// The binding may declare other variables too.
    Var(&'static ast::Decl, &'static ast::PatternBinding),
    Case(&'static ast::Decl, &'static ast::EnumElement),
    Nominal(&'static ast::Decl, &'static ast::NominalDecl),
    Extension(&'static ast::Decl, &'static ast::ExtensionDecl),
    TypeAlias(&'static ast::Decl, &'static ast::TypeAliasDecl),
    AssociatedType(&'static ast::Decl, &'static ast::AssociatedTypeDecl),
    /// An operator or a precedence group.
    Other(&'static ast::Decl),
    /// The declaration is implicit or imported.
    None,
}

impl Syntax {
    pub fn decl(self) -> Option<&'static ast::Decl> {
        match self {
            Syntax::Func(decl, _)
            | Syntax::Subscript(decl, _)
            | Syntax::Var(decl, _)
            | Syntax::Case(decl, _)
            | Syntax::Nominal(decl, _)
            | Syntax::Extension(decl, _)
            | Syntax::TypeAlias(decl, _)
            | Syntax::AssociatedType(decl, _)
            | Syntax::Other(decl) => Some(decl),
            Syntax::None => None,
        }
    }

    fn generics(self) -> Option<&'static ast::Generics> {
        match self {
            Syntax::Func(_, func) => Some(&func.generics),
            Syntax::Subscript(_, subscript) => Some(&subscript.generics),
            Syntax::Nominal(_, nominal) => Some(&nominal.generics),
            Syntax::Extension(_, extension) => Some(&extension.generics),
            Syntax::TypeAlias(_, alias) => Some(&alias.generics),
            Syntax::AssociatedType(_, associated) => Some(&associated.generics),
            Syntax::Var(..) | Syntax::Case(..) | Syntax::Other(_) | Syntax::None => None,
        }
    }

    pub fn params(self) -> &'static [ast::Param] {
        match self {
            Syntax::Func(_, func) => &func.params,
            Syntax::Subscript(_, subscript) => &subscript.params,
            Syntax::Case(_, element) => element.payload.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }

    /// The written result of a function or subscript, or the annotation of a variable's binding.
    pub fn result(self) -> Option<&'static TypeRepr> {
        match self {
            Syntax::Func(_, func) => func.result.as_ref(),
            Syntax::Subscript(_, subscript) => Some(&subscript.result),
            Syntax::Var(_, binding) => binding.ty.as_ref(),
            _ => None,
        }
    }

    pub fn accessors(self) -> &'static [ast::Accessor] {
        match self {
            Syntax::Subscript(_, subscript) => &subscript.accessors,
            Syntax::Var(_, binding) => &binding.accessors,
            _ => &[],
        }
    }

    pub(crate) fn accessor(self, kind: AccessorKind) -> Option<&'static ast::Accessor> {
        self.accessors().iter().find(|accessor| accessor.kind == kind)
    }

    pub(crate) fn members(self) -> &'static [ast::Decl] {
        match self {
            Syntax::Nominal(_, nominal) => &nominal.members,
            Syntax::Extension(_, extension) => &extension.members,
            _ => &[],
        }
    }

    /// The inheritance clause.
    pub(crate) fn inherited(self) -> &'static [TypeRepr] {
        match self {
            Syntax::Nominal(_, nominal) => &nominal.inherited,
            Syntax::Extension(_, extension) => &extension.inherited,
            Syntax::AssociatedType(_, associated) => &associated.inherited,
            _ => &[],
        }
    }

    pub(crate) fn requirements(self) -> &'static [ast::Requirement] {
        self.generics().map_or(&[], |generics| &generics.requirements)
    }

    pub(crate) fn generic_params(self) -> &'static [ast::GenericParam] {
        self.generics().map_or(&[], |generics| &generics.params)
    }

    /// Each `some` among the parameters, as a generic parameter.
    pub(crate) fn opaque_params(self) -> Vec<&'static TypeRepr> {
        match self {
            Syntax::Func(..) | Syntax::Subscript(..) => {
                self.params().iter().flat_map(|param| opaque_parts(&param.ty)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Each `some` in the result.
    pub(crate) fn opaque_results(self) -> Vec<&'static TypeRepr> {
        self.result().map(opaque_parts).unwrap_or_default()
    }
}
