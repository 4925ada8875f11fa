//! Constraints, and the ways in which they fail.

use std::rc::Rc;

use apus_types::{DeclId, GenericSignature, Substitutions, Ty};
use ustr::Ustr;

use super::candidates::Candidate;
use super::host::Purpose;
use super::literals::LiteralKind;
use super::tree::NodeId;

/// A requirement that cannot be decided until more variables are bound.
#[derive(Clone)]
pub struct Constraint {
    pub node: NodeId,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Convert {
        from: Ty,
        to: Ty,
        how: Conversion,
    },
    /// `&place` passed for a parameter that is not `inout`.
    InOutToPointer {
        place: Ty,
        to: Ty,
    },
    Conforms(Ty, DeclId),
    ClassBound(Ty),
    Literal(Ty, LiteralKind),
    /// `result` is `base.name`.
    Associated {
        base: Ty,
        name: Ustr,
        result: Ty,
    },
    /// The node's name is a member of `base`.
    Member {
        base: Ty,
    },
    Overload(Overload),
    /// The node calls a value of this type.
    Apply {
        callee: Ty,
    },
    /// `result` is a function of `operand`.
    Derived {
        operand: Ty,
        result: Ty,
        rule: Derivation,
    },
    /// `result` is the implicitly unwrapped optional `declared`, or its payload.
    Unwrappable {
        declared: Ty,
        result: Ty,
    },
    /// The node is a closure that has not met its context yet.
    Closure,
    /// The node has statements to be checked by the host. `ty` is a closure's type, or that of an `if` or `switch`.
    Statements {
        ty: Ty,
        builder: Option<Ty>,
    },
    /// The node is a key path whose class depends on components that are still to be chosen.
    KeyPath {
        root: Ty,
        value: Ty,
    },
    /// `result` is `template`, a list with expansions, once the lengths of the packs among `args` are known.
    Expand {
        template: Ty,
        signature: GenericSignature,
        args: Substitutions,
        result: Ty,
    },
    /// What `ty` is when nothing else says.
    Default {
        ty: Ty,
        default: Ty,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Derivation {
    /// The payload of the operand when made optional, unless it already is.
    Flattened,
    /// The result converts to the operand, but says nothing about it: the value of `.name` and the type that has it.
    Receives,
    TypeOf,
    Escaping,
    TupleElement(usize),
    PackPattern,
    PackCount,
}

/// The node refers to one of `candidates`.
#[derive(Clone)]
pub struct Overload {
    pub base: Option<Ty>,
    pub candidates: Rc<[Candidate]>,
    pub route: Route,
    /// Whether lookup found just two generic functions. As in swiftc, the more specialized is then chosen even if a
    /// literal must give up its default type for it.
    pub is_generic_pair: bool,
    /// A digest of what was known when the candidates were last pruned.
    pub pruned_at: u64,
}

/// How a node comes to a declaration. One node may take both routes, as `a.b()` does when `b` has `callAsFunction`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Route {
    /// The node's own name refers to it.
    Named,
    /// It is the initializer or `callAsFunction` of a value that the node calls.
    Called,
}

/// Where a conversion happens, which decides what it may do.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Conversion {
    Plain,
    Contextual(Purpose),
    Assignment,
    /// `as`, which also bridges.
    Coercion,
    Argument,
    /// An argument for a generic parameter, which may be bound to the contents of an existential.
    OpeningArgument,
    /// An argument of a C function, which takes more kinds of pointer.
    CArgument,
    Operand,
    /// The element of a collection that is converted as a whole.
    Element,
    /// An element of a collection literal, or a branch of `?:`.
    Join,
    /// The value of a closure that has no `return`: it is dropped if the result is `()`.
    ImplicitResult,
}

impl Conversion {
    pub fn is_argument(self) -> bool {
        matches!(self, Self::Argument | Self::OpeningArgument | Self::CArgument | Self::Operand)
    }

    /// Whether the value is dropped rather than converted to `to`.
    pub fn discards(self, to: Ty) -> bool {
        self == Self::ImplicitResult && to.is_void()
    }
}

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy)]
pub struct Failure {
    pub node: NodeId,
    pub reason: Reason,
}

#[derive(Clone, Copy)]
pub enum Reason {
    Mismatch {
        from: Ty,
        to: Ty,
        how: Conversion,
    },
    /// A same-type requirement, or two uses of one generic parameter.
    NotEqual(Ty, Ty),
    NotConforming(Ty, DeclId),
    NotClass(Ty),
    Literal(Ty, LiteralKind),
    NoMember(Ty),
    NoAssociatedType(Ty, Ustr),
    NoOverload {
        base: Option<Ty>,
        route: Route,
    },
    /// The labels or the number of the arguments do not fit the parameters.
    Arguments(Callee),
    MissingInOut(Ty),
    NeedlessInOut(Ty),
    NotCallable(Ty),
    NotOptional(Ty),
    NotPack,
    /// The node's type mentions the contents of an existential where they cannot be erased.
    Unerasable,
    ClosureArity {
        expected: usize,
    },
    /// An index into the statements that have been checked.
    Statements(usize),
    Uninferred,
    /// An error has been reported for a declaration that the expression uses.
    AlreadyReported,
}

#[derive(Clone, Copy)]
pub enum Callee {
    Decl(DeclId),
    /// A value of this function type.
    Value(Ty),
}

impl Reason {
    pub fn at<T>(self, node: NodeId) -> Outcome<T> {
        Err(Failure { node, reason: self })
    }

    pub fn map(self, mut f: impl FnMut(Ty) -> Ty) -> Reason {
        match self {
            Self::Mismatch { from, to, how } => Self::Mismatch { from: f(from), to: f(to), how },
            Self::NotEqual(a, b) => Self::NotEqual(f(a), f(b)),
            Self::NotConforming(ty, protocol) => Self::NotConforming(f(ty), protocol),
            Self::NotClass(ty) => Self::NotClass(f(ty)),
            Self::Literal(ty, kind) => Self::Literal(f(ty), kind),
            Self::NoMember(ty) => Self::NoMember(f(ty)),
            Self::NoAssociatedType(ty, name) => Self::NoAssociatedType(f(ty), name),
            Self::NoOverload { base, route } => Self::NoOverload { base: base.map(f), route },
            Self::Arguments(Callee::Value(ty)) => Self::Arguments(Callee::Value(f(ty))),
            Self::MissingInOut(ty) => Self::MissingInOut(f(ty)),
            Self::NeedlessInOut(ty) => Self::NeedlessInOut(f(ty)),
            Self::NotCallable(ty) => Self::NotCallable(f(ty)),
            Self::NotOptional(ty) => Self::NotOptional(f(ty)),
            Self::Arguments(Callee::Decl(_))
            | Self::Unerasable
            | Self::ClosureArity { .. }
            | Self::Statements(_)
            | Self::Uninferred
            | Self::NotPack
            | Self::AlreadyReported => self,
        }
    }
}
