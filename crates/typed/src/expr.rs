//! Expressions.
//!
//! A *place* is an expression in a position that mutates it: the operand of [`ExprKind::InOut`] or the target of
//! [`ExprKind::Assign`]. Anywhere else the same node reads its value, so there is no load node and no lvalue type.
//! The forms that can be places are `Local`, `Storage`, `TupleElement`, `Force`, `BindOptional` and `Open`, and as the
//! target of an assignment also `Discard` and `Tuple`. Their bases are never wrapped in `InOut`: whether a base is
//! mutated follows from the accessor. The type checker has verified mutability, except that it lets through plain
//! assignments that may initialize a `let` (a local with no initial value, or `self.x` in an initializer).

use crate::{Function, LocalId, Stmt};
use apus_diagnostics::Span;
use apus_types::{Context, DeclId, ModuleId, Substitutions, Ty};

#[derive(Debug, Clone)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { kind, ty, span }
    }

    /// This expression as a value of `ty`, through [`ExprKind::Convert`] unless it already has that type.
    pub fn converted(self, ty: Ty) -> Self {
        let span = self.span;
        if self.ty == ty { self } else { Self::new(ExprKind::Convert(Box::new(self)), ty, span) }
    }
}

#[derive(Debug, Clone, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ExprKind {
    Literal(Literal),
    /// An `Array` of these elements: an array literal, or the arguments for a variadic parameter.
    Array(Vec<Expr>),
    /// `()` when empty.
    Tuple(Vec<Expr>),
    /// `T.self`, or the implicit base of a static member or an initializer. The node's type says which metatype.
    Metatype,
    Local(LocalId),
    /// `super`: the local `self`, with the superclass (or its metatype) as the node's type. A member with this base is
    /// not dispatched dynamically.
    Super(LocalId),
    /// A global variable, a property or a subscript; also a local variable that has accessors.
    Storage(Box<StorageRef>),
    TupleElement(Box<Expr>, usize),
    /// `_` as the target of an assignment, with the type of the value assigned.
    Discard,

    /// A complete call of a function, method, operator or initializer.
    Call(Box<Call>),
    /// `self.init(...)` (base `Local`) or `super.init(...)` (base `Super`) in an initializer. Its type is `()`. If a
    /// failable callee fails, so does the caller, or with `force` it traps.
    Delegate {
        call: Box<Call>,
        force: bool,
    },
    /// A call of a function value, with one argument for each parameter of its type.
    Apply {
        function: Box<Expr>,
        arguments: Vec<Expr>,
    },
    /// A value of an enum, `nil` included, with one argument for each associated value.
    EnumCase {
        case: DeclId,
        arguments: Vec<Expr>,
    },
    /// Only as an argument: the default value of the callee's parameter at this position. `#line` and its like are
    /// literals instead.
    DefaultArgument,
    /// Only as an argument: the place for an `inout` parameter or a mutating method's `self`. It has the place's type.
    InOut(Box<Expr>),
    /// Only as an argument: a pointer (the node's type, perhaps optional) that is valid during the call. The operand
    /// is an `InOut` of a variable or an array, an array, a string or another pointer.
    Pointer(Box<Expr>),

    /// A closure, an autoclosure or a function used as a value. The node's type gives its conventions, and whether it
    /// may escape.
    Closure(Box<Closure>),
    /// The value has the target's type. The node's type is `()`.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Ternary {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// Statements that end in [`crate::StmtKind::Produce`] on every path that finishes: an `if` or `switch`
    /// expression, an interpolation, or anything else that needs temporaries.
    Block(Vec<Stmt>),

    /// Any implicit conversion, however many steps it takes; the two types determine it. That covers wrapping in
    /// optionals and converting inside them, upcasts, erasure to an existential or to `AnyHashable`, one existential
    /// to another, metatypes, tuples (by position), functions, `Array`, `Set` and `Dictionary` elements, `Never` to
    /// anything, to and from `Self` in a class, and an opaque type's underlying value to the opaque type.
    Convert(Box<Expr>),
    /// `is`, `as?` or `as!`. `target` is the type as written.
    Cast {
        kind: CastKind,
        value: Box<Expr>,
        target: Ty,
    },
    /// Evaluates `body` with `local` standing for the contents of an existential or existential metatype. The local's
    /// type is the `Opened` type, or its metatype; the body's type does not mention it. If the body mutates the
    /// local, or the node is a place, the existential is mutated in place.
    Open {
        existential: Box<Expr>,
        local: LocalId,
        body: Box<Expr>,
    },
    /// `type(of:)`
    TypeOf(Box<Expr>),

    /// `x!`, written or implied.
    Force(Box<Expr>),
    /// `x?`: the wrapped value, or else the innermost enclosing `OptionalChain` is `nil`.
    BindOptional(Box<Expr>),
    /// The extent of an optional chain. The operand already has the node's optional type. `a?.b = c` is a chain
    /// around the assignment converted to `()?`.
    OptionalChain(Box<Expr>),
    /// `try?`. The operand already has the node's optional type.
    TryOptional(Box<Expr>),
    /// `try!`
    TryForce(Box<Expr>),
    /// `consume x`
    Consume(Box<Expr>),
    /// `copy x`
    Copy(Box<Expr>),
    /// `withoutActuallyEscaping`: a non-escaping function as a value of the node's escaping type.
    AssumeEscaping(Box<Expr>),
}

/// A literal of a builtin machine type, or of a type (perhaps generic) that conforms to the matching
/// `_ExpressibleByBuiltin...Literal` protocol. Other types get a call of `init(integerLiteral:)` or its like around one.
#[derive(Debug, Clone, PartialEq)]
pub enum Literal {
    /// The sign is included. A `UInt128` above `i128::MAX` wraps.
    Integer(i128),
    Float(f64),
    Boolean(bool),
    UnicodeScalar(char),
    Grapheme(Box<str>),
    String(Box<str>),
}

#[derive(Debug, Clone)]
pub struct Call {
    /// What lookup found: protocol requirements and overridable members are dispatched later.
    pub callee: DeclId,
    /// For the callee's whole generic signature, outer contexts included.
    pub substitutions: Substitutions,
    /// A member's `self`: an `InOut` for a mutating method, a metatype value for a static member or an initializer.
    /// It may be a subclass of the class that declares the member, with no `Convert`. An existential is opened first.
    pub base: Option<Expr>,
    /// One for each parameter, in order, each of the parameter's substituted type.
    pub arguments: Vec<Expr>,
}

#[derive(Debug, Clone)]
pub struct StorageRef {
    pub decl: DeclId,
    pub substitutions: Substitutions,
    /// As in [`Call::base`], but never an `InOut`. `None` for a global or a local.
    pub base: Option<Expr>,
    /// A subscript's arguments, as in [`Call::arguments`].
    pub indices: Vec<Expr>,
}

#[derive(Debug, Clone)]
pub struct Closure {
    /// `[a, weak b = c]`: each entry is a new local, set when the closure is formed. The value has the local's type.
    pub capture_list: Vec<(LocalId, Expr)>,
    pub function: Function,
    pub isolation: ClosureIsolation,
}

impl Closure {
    /// Whether it stands for a lone expression with no braces around it, as an autoclosure does.
    pub fn is_implicit(&self) -> bool {
        matches!(&self.function.statements[..], [only] if only.span == self.function.span)
    }
}

/// Where the body of a closure runs. An asynchronous one goes there itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ClosureIsolation {
    /// Wherever it is called.
    Inherited,
    /// On no actor.
    Concurrent,
    Global(DeclId),
    /// A parameter or a captured local, which may be optional.
    Actor(LocalId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CastKind {
    Is,
    Conditional,
    Forced,
}

/// The library's struct for an `@isolated(any)` function: its actor, then the function.
pub const ISOLATED_FUNCTION: &str = "_IsolatedFunction";

/// The function type inside that struct.
pub fn isolated_function(cx: &Context, ty: Ty) -> Option<Ty> {
    let (decl, &[function]) = ty.as_nominal().map(|(decl, arguments)| (decl, arguments.as_slice()))? else {
        return None;
    };
    (decl.module == ModuleId::SWIFT && cx.decl(decl).name == ISOLATED_FUNCTION).then_some(function)
}

/// Whether an argument of this type can make a `rethrows` function throw.
pub fn holds_throwing_function(cx: &Context, ty: Ty) -> bool {
    let inner = || ty.optional_payload().or(ty.array_element()).or_else(|| isolated_function(cx, ty));
    ty.as_function().map_or_else(|| inner().is_some_and(|inner| holds_throwing_function(cx, inner)), |it| it.throws())
}

impl Expr {
    /// The `@isolated(any)` value that this synchronous function is taken from. Its caller must go to the actor.
    pub fn isolated_source(&self, cx: &Context) -> Option<&Expr> {
        let ExprKind::Storage(storage) = &self.kind else { return None };
        let is_synchronous = self.ty.as_function().is_some_and(|ty| !ty.is_async);
        storage.base.as_ref().filter(|_| {
            is_synchronous
                && cx.decl(storage.decl).parent.is_some_and(|owner| Some(owner) == cx.library_decl(ISOLATED_FUNCTION))
        })
    }
}
