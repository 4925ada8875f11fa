use apus_diagnostics::Span;
use ustr::Ustr;

use super::{Attribute, Ident};

/// A type as written.
#[derive(Clone, Debug)]
pub struct TypeRepr {
    pub span: Span,
    pub kind: TypeKind,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// `Name<Args>` or `Base.Name<Args>`. `Self`, `Any` and `AnyObject` are names too.
    Named {
        base: Option<Box<TypeRepr>>,
        name: Ident,
        arguments: Vec<TypeRepr>,
    },
    /// `()`, `(A, B)`, `(a: A)`. One unlabelled element is a [`TypeKind::Paren`], unless it is a pack expansion.
    Tuple(Vec<TupleTypeElement>),
    Paren(Box<TypeRepr>),
    Function(Box<FunctionTypeRepr>),
    Array(Box<TypeRepr>),
    Dictionary(Box<TypeRepr>, Box<TypeRepr>),
    /// `[3 of T]`
    InlineArray {
        count: Box<TypeRepr>,
        element: Box<TypeRepr>,
    },
    Optional(Box<TypeRepr>),
    /// `T!`
    ImplicitlyUnwrapped(Box<TypeRepr>),
    /// `T.Type`
    Metatype(Box<TypeRepr>),
    /// `P.Protocol`
    ProtocolMetatype(Box<TypeRepr>),
    /// `A & B`
    Composition(Vec<TypeRepr>),
    /// `some P`
    Opaque(Box<TypeRepr>),
    /// `any P`
    Existential(Box<TypeRepr>),
    /// `~Copyable`
    Inverse(Box<TypeRepr>),
    /// `repeat T`
    PackExpansion(Box<TypeRepr>),
    /// `each T`
    PackElement(Box<TypeRepr>),
    /// `@escaping T`, `@unchecked P`, `@convention(c) T`
    Attributed {
        attributes: Vec<Attribute>,
        base: Box<TypeRepr>,
    },
    /// `inout T` and the like. A parameter's ownership is moved into the parameter, so it does not appear there.
    Specified {
        specifier: TypeSpecifier,
        base: Box<TypeRepr>,
    },
    /// An integer generic argument.
    Integer(i128),
    /// `_`
    Placeholder,
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum TypeSpecifier {
    Inout,
    Borrowing,
    Consuming,
    #[strum(serialize = "__shared")]
    Shared,
    #[strum(serialize = "__owned")]
    Owned,
    Sending,
    Isolated,
    #[strum(serialize = "_const")]
    Const,
    /// `nonisolated`, or `nonisolated(nonsending)`.
    Nonisolated,
}

/// The specifiers written before a parameter's type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ParamSpecifiers {
    pub ownership: Ownership,
    pub is_sending: bool,
    pub is_isolated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ownership {
    #[default]
    Default,
    Inout,
    Borrowing,
    Consuming,
    /// `__shared`: borrowed, and implicitly copyable.
    Shared,
    /// `__owned`: consumed, and implicitly copyable.
    Owned,
}

#[derive(Clone, Debug)]
pub struct TupleTypeElement {
    pub label: Option<Ident>,
    pub ty: TypeRepr,
}

#[derive(Clone, Debug)]
pub struct FunctionTypeRepr {
    pub params: Vec<FunctionTypeParam>,
    pub effects: Effects,
    pub result: TypeRepr,
}

#[derive(Clone, Debug)]
pub struct FunctionTypeParam {
    pub specifiers: ParamSpecifiers,
    pub ty: TypeRepr,
    pub is_variadic: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub is_async: bool,
    pub throws: Throws,
}

#[derive(Clone, Debug, Default)]
pub enum Throws {
    #[default]
    No,
    Untyped,
    Typed(Box<TypeRepr>),
    Rethrows,
}

/// The `<...>` and `where` clauses of a declaration. Both are empty when absent.
#[derive(Clone, Debug, Default)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Debug)]
pub struct GenericParam {
    pub name: Ident,
    pub kind: GenericParamKind,
    /// What follows the colon: a constraint, or the type of a value parameter.
    pub bound: Option<TypeRepr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GenericParamKind {
    Type,
    /// `each T`
    Pack,
    /// `let n: Int`
    Value,
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub span: Span,
    pub kind: RequirementKind,
    pub left: TypeRepr,
    pub right: TypeRepr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequirementKind {
    /// `left: right`
    Conformance,
    /// `left == right`
    SameType,
}

impl TypeRepr {
    /// The name, if this is a bare identifier.
    pub fn simple_name(&self) -> Option<Ustr> {
        match &self.kind {
            TypeKind::Named { base: None, name, arguments } if arguments.is_empty() => Some(name.name),
            _ => None,
        }
    }

    /// Moves the specifiers of a parameter out of its type.
    pub fn split_specifiers(self) -> (ParamSpecifiers, TypeRepr) {
        match self.kind {
            TypeKind::Specified { specifier, base } if specifier != TypeSpecifier::Nonisolated => {
                let (mut specifiers, ty) = base.split_specifiers();
                match specifier {
                    TypeSpecifier::Inout => specifiers.ownership = Ownership::Inout,
                    TypeSpecifier::Borrowing => specifiers.ownership = Ownership::Borrowing,
                    TypeSpecifier::Consuming => specifiers.ownership = Ownership::Consuming,
                    TypeSpecifier::Shared => specifiers.ownership = Ownership::Shared,
                    TypeSpecifier::Owned => specifiers.ownership = Ownership::Owned,
                    TypeSpecifier::Sending => specifiers.is_sending = true,
                    TypeSpecifier::Isolated => specifiers.is_isolated = true,
                    TypeSpecifier::Const | TypeSpecifier::Nonisolated => {}
                }
                (specifiers, ty)
            }
            kind => (ParamSpecifiers::default(), TypeRepr { span: self.span, kind }),
        }
    }

    pub fn without_parens(&self) -> &TypeRepr {
        match &self.kind {
            TypeKind::Paren(inner) => inner.without_parens(),
            _ => self,
        }
    }
}
