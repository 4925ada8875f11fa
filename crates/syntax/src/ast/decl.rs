use apus_diagnostics::Span;
use ustr::Ustr;

use super::{
    Argument, Block, Effects, Expr, Generics, Ident, MacroExpansion, NodeId, ParamSpecifiers, Pattern, TypeRepr,
};

#[derive(Clone, Debug)]
pub struct Decl {
    pub id: NodeId,
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub kind: DeclKind,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum DeclKind {
    Import(ImportDecl),
    Var(VarDecl),
    /// A function, an initializer or a deinitializer.
    Func(FuncDecl),
    Subscript(SubscriptDecl),
    /// A struct, class, actor, enum or protocol.
    Nominal(NominalDecl),
    Extension(ExtensionDecl),
    /// `case a, b(Int), c = 1`
    EnumCase(Vec<EnumElement>),
    TypeAlias(TypeAliasDecl),
    AssociatedType(AssociatedTypeDecl),
    Operator(OperatorDecl),
    PrecedenceGroup(PrecedenceGroupDecl),
    Macro(MacroDecl),
    MacroExpansion(MacroExpansion),
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub span: Span,
    /// The last component of the name.
    pub name: Ident,
    pub arguments: AttributeArguments,
}

#[derive(Clone, Debug)]
pub enum AttributeArguments {
    /// An attribute that the language defines, with its comma-separated arguments:
    /// `@_extern(c, "f")` has two, and `@available(*, message: "m")` has `*` and the labelled `m`.
    Builtin(Vec<AttributeArgument>),
    /// A property wrapper, result builder, global actor or macro. `arguments` is `None` without parentheses.
    Custom { ty: Box<TypeRepr>, arguments: Option<Vec<Argument>> },
}

#[derive(Clone, Debug)]
pub struct AttributeArgument {
    pub span: Span,
    pub label: Option<Ustr>,
    /// The source text, or the contents of a string literal.
    pub value: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Modifier {
    pub span: Span,
    pub kind: ModifierKind,
    /// The word in parentheses: `set` in `private(set)`, `unsafe` in `unowned(unsafe)`.
    pub detail: Option<Ustr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ModifierKind {
    Private,
    Fileprivate,
    Internal,
    Package,
    Public,
    Open,
    Static,
    Class,
    Final,
    Override,
    Required,
    Convenience,
    Dynamic,
    Lazy,
    Optional,
    Indirect,
    Weak,
    Unowned,
    Mutating,
    Nonmutating,
    Borrowing,
    Consuming,
    #[strum(serialize = "__consuming")]
    LegacyConsuming,
    Prefix,
    Postfix,
    Infix,
    Nonisolated,
    Isolated,
    Distributed,
    /// `async let`
    Async,
    #[strum(serialize = "_const")]
    Const,
}

#[derive(Clone, Debug)]
pub struct ImportDecl {
    /// The keyword of `import struct M.S`.
    pub kind: Option<Ustr>,
    pub path: Vec<Ident>,
}

#[derive(Clone, Debug)]
pub struct VarDecl {
    pub is_let: bool,
    pub bindings: Vec<PatternBinding>,
}

#[derive(Clone, Debug)]
pub struct PatternBinding {
    pub id: NodeId,
    pub span: Span,
    /// Names, wildcards and tuples of them.
    pub pattern: Pattern,
    /// In `var a, b: Int` both bindings have the annotation.
    pub ty: Option<TypeRepr>,
    pub initializer: Option<Expr>,
    /// `{ body }` is one `Get` accessor.
    pub accessors: Vec<Accessor>,
}

#[derive(Clone, Debug)]
pub struct Accessor {
    pub id: NodeId,
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub modifiers: Vec<Modifier>,
    pub kind: AccessorKind,
    /// The name in `set(name)`.
    pub param: Option<Ident>,
    pub effects: Effects,
    /// Absent in a protocol requirement.
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum AccessorKind {
    Get,
    Set,
    #[strum(serialize = "_read")]
    Read,
    #[strum(serialize = "_modify")]
    Modify,
    #[strum(serialize = "unsafeAddress")]
    Address,
    #[strum(serialize = "unsafeMutableAddress")]
    MutableAddress,
    WillSet,
    DidSet,
    Init,
}

#[derive(Clone, Debug)]
pub struct FuncDecl {
    pub kind: FuncKind,
    /// `init` and `deinit` for those.
    pub name: Ident,
    pub generics: Generics,
    pub params: Vec<Param>,
    pub effects: Effects,
    pub result: Option<TypeRepr>,
    pub body: Option<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FuncKind {
    Func,
    Operator,
    Init(Failability),
    Deinit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failability {
    None,
    Optional,
    ImplicitlyUnwrapped,
}

/// A parameter of a function, subscript, macro or enum case.
#[derive(Clone, Debug)]
pub struct Param {
    pub id: NodeId,
    pub span: Span,
    pub attributes: Vec<Attribute>,
    /// The label that callers write, by the rules of the declaration's kind: an operator's parameters have none.
    pub label: Option<Ident>,
    /// The name in the body; `_` when there is none.
    pub name: Ident,
    pub specifiers: ParamSpecifiers,
    pub ty: TypeRepr,
    pub is_variadic: bool,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct SubscriptDecl {
    pub keyword: Span,
    pub generics: Generics,
    pub params: Vec<Param>,
    pub result: TypeRepr,
    pub accessors: Vec<Accessor>,
}

#[derive(Clone, Debug)]
pub struct NominalDecl {
    pub kind: NominalKind,
    pub name: Ident,
    pub generics: Generics,
    /// The names in `protocol P<A, B>`.
    pub primary_associated_types: Vec<Ident>,
    /// `protocol P: class` is spelled `AnyObject` here.
    pub inherited: Vec<TypeRepr>,
    pub members: Vec<Decl>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum NominalKind {
    Struct,
    Class,
    Actor,
    Enum,
    Protocol,
}

#[derive(Clone, Debug)]
pub struct ExtensionDecl {
    pub extended: TypeRepr,
    pub inherited: Vec<TypeRepr>,
    /// Has requirements only.
    pub generics: Generics,
    pub members: Vec<Decl>,
}

#[derive(Clone, Debug)]
pub struct EnumElement {
    pub id: NodeId,
    pub span: Span,
    pub name: Ident,
    pub payload: Option<Vec<Param>>,
    pub raw_value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct TypeAliasDecl {
    pub name: Ident,
    pub generics: Generics,
    pub ty: TypeRepr,
}

#[derive(Clone, Debug)]
pub struct AssociatedTypeDecl {
    pub name: Ident,
    pub inherited: Vec<TypeRepr>,
    pub default: Option<TypeRepr>,
    /// Has requirements only.
    pub generics: Generics,
}

#[derive(Clone, Debug)]
pub struct OperatorDecl {
    pub fixity: Fixity,
    pub name: Ident,
    pub group: Option<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Fixity {
    Prefix,
    Infix,
    Postfix,
}

#[derive(Clone, Debug)]
pub struct PrecedenceGroupDecl {
    pub name: Ident,
    pub associativity: Associativity,
    pub is_assignment: bool,
    pub higher_than: Vec<Ident>,
    pub lower_than: Vec<Ident>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Associativity {
    None,
    Left,
    Right,
}

#[derive(Clone, Debug)]
pub struct MacroDecl {
    pub name: Ident,
    pub generics: Generics,
    pub params: Vec<Param>,
    pub result: Option<TypeRepr>,
    pub definition: Option<Expr>,
}

impl Decl {
    /// Whether the modifier is present, with or without a word in parentheses.
    pub fn has_modifier(&self, kind: ModifierKind) -> bool {
        self.modifiers.iter().any(|modifier| modifier.kind == kind)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.name == name)
    }
}

impl Attribute {
    /// The arguments of an attribute that the language defines; none for a custom attribute.
    pub fn builtin_arguments(&self) -> &[AttributeArgument] {
        match &self.arguments {
            AttributeArguments::Builtin(arguments) => arguments,
            AttributeArguments::Custom { .. } => &[],
        }
    }
}
