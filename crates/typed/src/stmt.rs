//! Statements. Each list of statements is a scope.
//!
//! `for p in s where c { body }` arrives as `Block[var $i = s.makeIterator(), While(case p? = $i.next()) { if c { body }
//! }]`. With a refutable `p` the loop binds a temporary and the `if` matches it.

use crate::{Expr, LocalFunction, Pattern};
use apus_diagnostics::Span;
use apus_types::Ty;

#[derive(Debug, Clone)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        Self { kind, span }
    }
}

/// Names a statement that `break` or `continue` may refer to. It differs from those of the enclosing statements.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Debug, Clone, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum StmtKind {
    /// Evaluates an expression of any type and drops the result.
    Expr(Expr),
    /// `let` or `var` with an irrefutable pattern. An optional `var` with no written value has `nil` here.
    Binding {
        pattern: Pattern,
        value: Option<Expr>,
    },
    Function(Box<LocalFunction>),
    /// A plain `do`, or any other scope.
    Block(Vec<Stmt>),
    /// A labelled `if` or `do`, which `break` leaves.
    Labeled {
        label: Label,
        body: Box<Stmt>,
    },
    If {
        conditions: Vec<Condition>,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Guard {
        conditions: Vec<Condition>,
        otherwise: Vec<Stmt>,
    },
    While {
        label: Label,
        conditions: Vec<Condition>,
        body: Vec<Stmt>,
    },
    Repeat {
        label: Label,
        body: Vec<Stmt>,
        condition: Expr,
    },
    /// The cases are exhaustive; `default` is a wildcard.
    Switch {
        label: Label,
        subject: Expr,
        cases: Vec<Case>,
    },
    /// The patterns match a value of `error_ty` (a bare `catch` binds `error`); what none matches is thrown on.
    DoCatch {
        body: Vec<Stmt>,
        error_ty: Ty,
        catches: Vec<Case>,
    },
    Defer(Vec<Stmt>),
    Break(Label),
    Continue(Label),
    Fallthrough,
    /// The value has the function's result type. `None` in an initializer, and allowed for `()`.
    Return(Option<Expr>),
    /// `return nil` in a failable initializer.
    Fail,
    /// The value is of any error type; it is converted to what the enclosing `do` or function expects.
    Throw(Expr),
    /// In `_read` a value, in `_modify` an [`crate::ExprKind::InOut`].
    Yield(Expr),
    /// Finishes the innermost [`crate::ExprKind::Block`] with a value of its type.
    Produce(Expr),
    /// `discard self`
    DiscardSelf,
}

#[derive(Debug, Clone)]
pub enum Condition {
    /// An expression of type `Bool`.
    Boolean(Expr),
    /// `case p = value`, or `let x = value` as the pattern `.some(x)`.
    Pattern { pattern: Pattern, value: Expr },
}

/// A `case` or a `catch`.
#[derive(Debug, Clone)]
pub struct Case {
    /// Alternatives, which all bind the same locals.
    pub items: Vec<CaseItem>,
    pub body: Vec<Stmt>,
}

#[derive(Debug, Clone)]
pub struct CaseItem {
    pub pattern: Pattern,
    /// The `where` clause.
    pub guard: Option<Expr>,
}
