use apus_diagnostics::Span;

use super::{Decl, Expr, Ident, NodeId, Throws, TypeRepr};

/// Statements in braces, or the body of a `case`.
#[derive(Clone, Debug)]
pub struct Block {
    pub span: Span,
    pub stmts: Vec<Stmt>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: NodeId,
    pub span: Span,
    /// The label of a loop, `if`, `switch` or `do`.
    pub label: Option<Ident>,
    pub kind: StmtKind,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum StmtKind {
    Expr(Expr),
    Decl(Box<Decl>),
    /// `else if` is an `otherwise` block whose only statement is the second `if`.
    If {
        conditions: Vec<Condition>,
        then: Block,
        otherwise: Option<Block>,
    },
    Guard {
        conditions: Vec<Condition>,
        otherwise: Block,
    },
    While {
        conditions: Vec<Condition>,
        body: Block,
    },
    Repeat {
        body: Block,
        condition: Expr,
    },
    For(Box<ForStmt>),
    Switch {
        subject: Expr,
        cases: Vec<SwitchCase>,
    },
    Do {
        throws: Throws,
        body: Block,
        catches: Vec<CatchClause>,
    },
    Defer(Block),
    Return(Option<Expr>),
    Throw(Expr),
    Yield(Expr),
    Break(Option<Ident>),
    Continue(Option<Ident>),
    Fallthrough,
    /// `discard self`
    Discard(Expr),
    /// A statement or a local declaration that failed to parse.
    Error,
}

#[derive(Clone, Debug)]
pub struct ForStmt {
    pub is_try: bool,
    pub is_await: bool,
    /// `for case`: the pattern may fail to match.
    pub is_case: bool,
    pub pattern: Pattern,
    pub ty: Option<TypeRepr>,
    pub sequence: Expr,
    pub filter: Option<Expr>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub span: Span,
    pub kind: ConditionKind,
}

#[derive(Clone, Debug)]
pub enum ConditionKind {
    Expr(Expr),
    /// `let x: T = value`. The pattern is a [`PatternKind::Binding`]; for `if let x`, the value is the expression `x`.
    OptionalBinding {
        pattern: Pattern,
        ty: Option<TypeRepr>,
        value: Expr,
    },
    /// `case pattern = value`
    Case {
        pattern: Pattern,
        ty: Option<TypeRepr>,
        value: Expr,
    },
    /// `#available(...)` or `#unavailable(...)`, already decided for the target.
    Availability(bool),
}

#[derive(Clone, Debug)]
pub struct SwitchCase {
    /// The span of the label, up to its colon.
    pub span: Span,
    /// Empty for `default`.
    pub items: Vec<CaseItem>,
    /// `@unknown`
    pub is_unknown: bool,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct CatchClause {
    pub span: Span,
    /// Empty for a bare `catch`, which binds `error`.
    pub items: Vec<CaseItem>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct CaseItem {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub id: NodeId,
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Clone, Debug, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum PatternKind {
    Wildcard,
    /// A name to bind.
    Name(Ident),
    /// `let pattern` or `var pattern`.
    Binding {
        is_let: bool,
        pattern: Box<Pattern>,
    },
    /// Never a single unlabelled element.
    Tuple(Vec<TuplePatternElement>),
    /// `is T`
    Is(TypeRepr),
    /// A refutable pattern, in the form of an expression with [`ExprKind::Pattern`](super::ExprKind::Pattern) leaves.
    /// Only types tell whether `.a(b)` takes an enum case apart or is a value to compare with.
    Expr(Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct TuplePatternElement {
    pub label: Option<Ident>,
    pub pattern: Pattern,
}

impl Stmt {
    pub fn as_decl(&self) -> Option<&Decl> {
        match &self.kind {
            StmtKind::Decl(decl) => Some(decl),
            _ => None,
        }
    }
}

impl Pattern {
    /// The names that a declaration's pattern binds, in source order, each with the id of its pattern.
    pub fn declared_names(&self) -> Vec<(NodeId, Ident)> {
        match &self.kind {
            PatternKind::Name(name) => vec![(self.id, *name)],
            PatternKind::Binding { pattern, .. } => pattern.declared_names(),
            PatternKind::Tuple(elements) => {
                elements.iter().flat_map(|element| element.pattern.declared_names()).collect()
            }
            PatternKind::Wildcard | PatternKind::Is(_) | PatternKind::Expr(_) => Vec::new(),
        }
    }
}
