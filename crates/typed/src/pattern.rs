//! Patterns.

use crate::{Expr, LocalId};
use apus_diagnostics::Span;
use apus_types::{DeclId, Ty};

#[derive(Debug, Clone)]
pub struct Pattern {
    pub kind: PatternKind,
    /// The type of the value it is matched against.
    pub ty: Ty,
    pub span: Span,
}

impl Pattern {
    pub fn new(kind: PatternKind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }
}

#[derive(Debug, Clone)]
pub enum PatternKind {
    Wildcard,
    Bind(LocalId),
    /// A stored global that top-level code declares, and initializes when it gets there. It has no `InitialValue`.
    Global(DeclId),
    Tuple(Vec<Pattern>),
    /// `payload` is empty to ignore the associated values, or has one pattern for each, or has one pattern for the
    /// tuple of them all. `x?` and `if let` use `Optional.some`.
    EnumCase {
        case: DeclId,
        payload: Vec<Pattern>,
    },
    Boolean(bool),
    /// `is T` or `p as T`, where `T` is the inner pattern's type.
    Cast(Box<Pattern>),
    /// `test` is the `Bool` call of `~=`, in which the constant `subject` is the value being matched.
    Expression {
        subject: LocalId,
        test: Box<Expr>,
    },
}
