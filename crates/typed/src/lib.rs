//! The typed tree: what the type checker hands to SIL generation.
//!
//! It is an owned tree that refers to no syntax. Every type in it is free of solver variables and reduced against
//! the generic signature of the declaration it appears in. Parentheses, `try`, `await` and `as` leave no node.

mod dump;
mod expr;
mod pattern;
mod stmt;
pub mod visit;

pub use dump::dump;
pub use expr::{
    Call, CastKind, Closure, ClosureIsolation, Expr, ExprKind, ISOLATED_FUNCTION, Literal, StorageRef,
    holds_throwing_function, isolated_function,
};
pub use pattern::{Pattern, PatternKind};
pub use stmt::{Case, CaseItem, Condition, Label, Stmt, StmtKind};

use apus_diagnostics::Span;
use apus_types::{Callable, DeclId, Ty};
use ustr::Ustr;

/// The checked code of one module.
#[derive(Debug, Default)]
pub struct Module {
    /// One for each piece of code that is written in the source or derived by the type checker: functions,
    /// initializers, accessors, observers, deinitializers, default arguments and initial values. The members of
    /// local types are here; local functions are in their [`StmtKind::Function`].
    pub bodies: Vec<(Callable, Body)>,
    /// The pieces of code that are left out of `bodies`, because their SIL from an earlier build still holds.
    pub reused: Vec<Callable>,
    /// Top-level code, or for `@main` a body that calls `main()`. It has no parameters and may throw `any Error`.
    pub main: Option<Body>,
    /// The instance properties that get their initial values from a tuple pattern.
    pub pattern_parts: Vec<(DeclId, PatternPart)>,
}

/// Where one variable of `var (a, b) = value` finds its initial value.
#[derive(Debug, Clone)]
pub struct PatternPart {
    /// A hidden variable whose `InitialValue` is the whole tuple.
    pub whole: DeclId,
    /// The variable's position in each tuple, outermost first.
    pub path: Vec<u32>,
}

/// A function together with the variables of everything nested in it.
///
/// Which [`Callable`] holds what:
/// - a class's designated initializer is `Initialize`; every other initializer, convenience ones too, is `Allocate`;
/// - `InitialValue` and `DefaultArgument` have no parameters and no `self`, and are one `return`. An optional `var`
///   with no written value has no `InitialValue`;
/// - a lazy property has a `Get` that computes its first value, and no `InitialValue`.
#[derive(Debug, Clone)]
pub struct Body {
    /// Indexed by [`LocalId`]. Closures and local functions share this table, so a capture is just a use of an outer
    /// local; captures are not listed.
    pub locals: Vec<Local>,
    pub function: Function,
    /// For a subclass's designated initializer that never calls `super.init`: the [`ExprKind::Delegate`] to run
    /// whenever it returns.
    pub implicit_super_init: Option<Expr>,
}

/// The code of a declaration or a closure.
#[derive(Debug, Clone)]
pub struct Function {
    /// Present in every member of a type, static ones included (where its type is the metatype).
    pub self_local: Option<LocalId>,
    /// In declaration order. A setter or an observer has its value first, then the subscript's indices. A `didSet`
    /// always has its `oldValue`, used or not.
    pub params: Vec<LocalId>,
    /// A single-expression body is already a [`StmtKind::Return`].
    pub statements: Vec<Stmt>,
    /// The name of the declaration, or the whole closure.
    pub span: Span,
    /// The closing brace.
    pub end: Span,
}

/// A local function, or one accessor or default argument of a local declaration. It may capture, and may be referred
/// to before its statement.
#[derive(Debug, Clone)]
pub struct LocalFunction {
    pub callable: Callable,
    pub function: Function,
}

/// An index into [`Body::locals`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LocalId(pub u32);

impl LocalId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A parameter, a local variable or a temporary that the type checker introduced.
#[derive(Debug, Clone)]
pub struct Local {
    pub name: Ustr,
    /// The type of an expression that reads it: `C?` for a weak variable, `[T]` for a variadic parameter.
    pub ty: Ty,
    pub kind: LocalKind,
    pub strength: Strength,
    /// A `borrowing` or `consuming` parameter, which only `copy` copies.
    pub needs_explicit_copy: bool,
    pub span: Span,
}

impl Local {
    pub fn new(name: Ustr, ty: Ty, kind: LocalKind, span: Span) -> Self {
        Self { name, ty, kind, strength: Strength::Strong, needs_explicit_copy: false, span }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LocalKind {
    /// A constant, an ordinary parameter, or the `self` of a class or a non-mutating member.
    Let,
    /// A variable, a `consuming` parameter, or the `self` of a value type's or protocol's initializer.
    Var,
    /// An `inout` parameter, or the `self` of a mutating member.
    Inout,
}

/// How a local holds a class reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strength {
    Strong,
    Weak,
    Unowned,
    /// `unowned(unsafe)`
    Unmanaged,
}
