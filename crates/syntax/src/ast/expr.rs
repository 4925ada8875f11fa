use apus_diagnostics::Span;
use ustr::Ustr;

use super::{Attribute, Block, Effects, Ident, NodeId, ParamSpecifiers, Pattern, Stmt, TypeRepr};

#[derive(Clone, Debug)]
pub struct Expr {
    pub id: NodeId,
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ExprKind {
    /// A minus sign written directly before a number is part of it.
    Integer {
        magnitude: u128,
        is_negative: bool,
    },
    /// The literal's sign and digits without underscores, beside its nearest `f64`.
    /// An integer literal too large for `u128` is one too, with `is_integer` set.
    Float {
        value: f64,
        text: Ustr,
        is_integer: bool,
    },
    Bool(bool),
    Nil,
    /// Escapes and indentation are already processed.
    String(String),
    /// Starts and ends with a literal segment, and the two kinds alternate.
    Interpolation(Vec<StringSegment>),
    Regex(String),
    Magic(MagicLiteral),
    Array(Vec<Expr>),
    Dictionary(Vec<(Expr, Expr)>),

    /// An identifier, `self`, `Self`, `$0`, `$projection`, `f(a:b:)`, or an operator used as a value.
    Name(DeclName),
    Super,
    /// `_`
    Discard,
    /// `base.name` and `base.init`.
    Member {
        base: Box<Expr>,
        name: DeclName,
    },
    /// `base.0`
    TupleIndex {
        base: Box<Expr>,
        index: u32,
    },
    /// `base.self`
    DotSelf(Box<Expr>),
    /// `.name`
    ImplicitMember(DeclName),
    /// `base<Arguments>`, where `base` is a name or a member.
    Specialize {
        base: Box<Expr>,
        arguments: Vec<TypeRepr>,
    },
    /// Something that can only be a type: `any P`, `(A) -> B`. For `[Int]` and the like see [`Expr::as_type`].
    Type(Box<TypeRepr>),

    Paren(Box<Expr>),
    /// Never a single unlabelled element, unless it is a pack expansion.
    Tuple(Vec<Argument>),
    Call {
        callee: Box<Expr>,
        arguments: Vec<Argument>,
    },
    Subscript {
        base: Box<Expr>,
        arguments: Vec<Argument>,
    },
    Closure(Box<Closure>),
    KeyPath(Box<KeyPath>),
    Macro(Box<MacroExpansion>),

    /// `operand!`
    ForceUnwrap(Box<Expr>),
    /// `operand?`, which leaves the nearest enclosing [`ExprKind::OptionalChain`] when it is nil.
    BindOptional(Box<Expr>),
    /// Wraps a whole postfix chain that contains a `?`, and after folding an assignment to one.
    OptionalChain(Box<Expr>),
    /// `&operand`
    InOut(Box<Expr>),
    Prefix {
        operator: Ident,
        operand: Box<Expr>,
    },
    Postfix {
        operator: Ident,
        operand: Box<Expr>,
    },

    /// Operands and infix operators in source order. Folding replaces it with the next four kinds.
    Sequence {
        first: Box<Expr>,
        rest: Vec<SequenceItem>,
    },
    Binary {
        operator: Ident,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Ternary {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Cast {
        kind: CastKind,
        keyword: Span,
        operand: Box<Expr>,
        ty: Box<TypeRepr>,
    },

    Try {
        kind: TryKind,
        operand: Box<Expr>,
    },
    Await(Box<Expr>),
    Unsafe(Box<Expr>),
    Consume(Box<Expr>),
    Copy(Box<Expr>),
    /// `repeat pattern`
    PackExpansion(Box<Expr>),
    /// `each pack`
    PackElement(Box<Expr>),

    /// An `if` or `switch` used as a value. One that starts a statement is a statement, even as a body's only one.
    Statement(Box<Stmt>),
    /// `let x`, a name being bound, or `is T`. Appears only inside a [`PatternKind::Expr`](super::PatternKind::Expr).
    Pattern(Box<Pattern>),
    Error,
}

/// A name, with the argument labels of a compound name such as `f(a:_:)`.
#[derive(Clone, Debug)]
pub struct DeclName {
    pub base: Ident,
    pub labels: Option<Vec<Option<Ustr>>>,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub label: Option<Ident>,
    pub value: Expr,
    /// Whether this is a trailing closure.
    pub is_trailing: bool,
}

#[derive(Clone, Debug)]
pub enum StringSegment {
    Literal(String),
    Interpolated { span: Span, arguments: Vec<Argument> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum MagicLiteral {
    File,
    #[strum(serialize = "fileID")]
    FileId,
    FilePath,
    Line,
    Column,
    Function,
    Dsohandle,
}

/// One operator of a sequence, with what follows it.
#[derive(Clone, Debug)]
pub struct SequenceItem {
    /// The id of the node that folding makes for this operator.
    pub id: NodeId,
    /// The operator's own span.
    pub span: Span,
    pub operator: InfixOperator,
    /// Absent after a cast.
    pub operand: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum InfixOperator {
    Named(Ustr),
    Assign,
    /// `? then :`
    Ternary(Box<Expr>),
    Cast(CastKind, Box<TypeRepr>),
    /// `async throws ->` in a function type written as an expression.
    Arrow(Effects),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    /// `as`
    Coerce,
    /// `as?`
    Conditional,
    /// `as!`
    Forced,
    Is,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryKind {
    Plain,
    Optional,
    Forced,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub attributes: Vec<Attribute>,
    pub captures: Vec<CaptureItem>,
    /// `None` when the closure declares no parameter list.
    pub params: Option<Vec<ClosureParam>>,
    /// One more than the highest `$n` that the body uses, or zero.
    pub anonymous_param_count: u32,
    pub effects: Effects,
    pub result: Option<TypeRepr>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct ClosureParam {
    pub id: NodeId,
    pub attributes: Vec<Attribute>,
    /// `_` when there is none.
    pub name: Ident,
    pub specifiers: ParamSpecifiers,
    pub ty: Option<TypeRepr>,
    pub is_variadic: bool,
}

#[derive(Clone, Debug)]
pub struct CaptureItem {
    pub id: NodeId,
    pub strength: CaptureStrength,
    pub name: Ident,
    /// For `[x]`, the expression `x`.
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaptureStrength {
    Strong,
    Weak,
    Unowned,
    UnownedUnsafe,
}

/// `\Root.a.b`. The root is the first name with its generic arguments, so leading components may name nested types.
#[derive(Clone, Debug)]
pub struct KeyPath {
    pub root: Option<TypeRepr>,
    pub components: Vec<KeyPathComponent>,
}

#[derive(Clone, Debug)]
pub struct KeyPathComponent {
    pub id: NodeId,
    pub span: Span,
    pub kind: KeyPathComponentKind,
}

#[derive(Clone, Debug)]
pub enum KeyPathComponentKind {
    Member(DeclName),
    TupleIndex(u32),
    Subscript(Vec<Argument>),
    OptionalChain,
    ForceUnwrap,
    /// `.self`
    Identity,
}

/// `#name<Types>(arguments)`
#[derive(Clone, Debug)]
pub struct MacroExpansion {
    pub name: Ident,
    pub generic_arguments: Vec<TypeRepr>,
    pub arguments: Vec<Argument>,
}

impl Expr {
    pub fn without_parens(&self) -> &Expr {
        match &self.kind {
            ExprKind::Paren(inner) => inner.without_parens(),
            _ => self,
        }
    }

    /// The name, if this is a bare identifier.
    pub fn simple_name(&self) -> Option<Ident> {
        match &self.kind {
            ExprKind::Name(DeclName { base, labels: None }) => Some(*base),
            _ => None,
        }
    }
}
