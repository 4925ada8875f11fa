//! Generic signatures, requirements and conformances, as data.

use serde::{Deserialize, Serialize};
use ustr::Ustr;

use crate::{DeclId, List, Ty, TyKind};

/// One type for each parameter of a signature, in order.
pub type Substitutions = List<Ty>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub enum GenericParamKind {
    #[default]
    Type,
    /// `each T`.
    Pack,
    /// `let n: Int`.
    Integer,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct GenericParam {
    /// The number of enclosing contexts that have generic parameters. A protocol's `Self` is (0, 0).
    pub depth: u16,
    pub index: u16,
    pub name: Ustr,
    pub kind: GenericParamKind,
    /// `~Copyable`.
    pub allows_noncopyable: bool,
    /// `~Escapable`.
    pub allows_nonescapable: bool,
}

impl GenericParam {
    pub fn new(depth: u16, index: u16, name: Ustr) -> Self {
        Self { depth, index, name, kind: GenericParamKind::Type, allows_noncopyable: false, allows_nonescapable: false }
    }

    pub fn ty(&self) -> Ty {
        Ty::param(self.depth, self.index)
    }

    /// The parameter as its own argument: for a pack, `Pack{repeat each T}`.
    pub fn argument(&self) -> Ty {
        let ty = self.ty();
        if self.kind == GenericParamKind::Pack { Ty::pack([Ty::expansion(ty, ty)]) } else { ty }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub enum Requirement {
    Conforms(Ty, DeclId),
    Superclass(Ty, Ty),
    AnyObject(Ty),
    SameType(Ty, Ty),
    /// Two packs have the same length.
    SameShape(Ty, Ty),
}

impl Requirement {
    pub fn subject(self) -> Ty {
        match self {
            Self::Conforms(subject, _)
            | Self::Superclass(subject, _)
            | Self::AnyObject(subject)
            | Self::SameType(subject, _)
            | Self::SameShape(subject, _) => subject,
        }
    }

    /// The type on the right, if there is one.
    pub fn constraint(self) -> Option<Ty> {
        match self {
            Self::Superclass(_, ty) | Self::SameType(_, ty) | Self::SameShape(_, ty) => Some(ty),
            Self::Conforms(..) | Self::AnyObject(_) => None,
        }
    }

    pub fn map(self, mut f: impl FnMut(Ty) -> Ty) -> Self {
        match self {
            Self::Conforms(subject, protocol) => Self::Conforms(f(subject), protocol),
            Self::Superclass(subject, class) => Self::Superclass(f(subject), f(class)),
            Self::AnyObject(subject) => Self::AnyObject(f(subject)),
            Self::SameType(left, right) => Self::SameType(f(left), f(right)),
            Self::SameShape(left, right) => Self::SameShape(f(left), f(right)),
        }
    }
}

/// The parameters and requirements of a declaration and of all that encloses it.
///
/// Requirements are as written: unreduced, in any order, perhaps redundant. Nothing is passed for them at run time,
/// so there is no minimal form to agree on.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, Serialize, Deserialize)]
pub struct GenericSignature {
    /// Sorted by depth, then index.
    pub params: List<GenericParam>,
    pub requirements: List<Requirement>,
}

impl GenericSignature {
    pub const EMPTY: Self = Self { params: List::EMPTY, requirements: List::EMPTY };

    /// `<Self where Self: protocol>`.
    pub fn of_protocol(protocol: DeclId) -> Self {
        Self::EMPTY
            .extend([GenericParam::new(0, 0, "Self".into())], [Requirement::Conforms(Ty::protocol_self(), protocol)])
    }

    pub fn is_empty(self) -> bool {
        self.params.is_empty()
    }

    /// The depth of the parameters of a generic declaration nested in this context.
    pub fn next_depth(self) -> u16 {
        self.params.last().map_or(0, |param| param.depth + 1)
    }

    pub fn extend(
        self,
        params: impl IntoIterator<Item = GenericParam>,
        requirements: impl IntoIterator<Item = Requirement>,
    ) -> Self {
        let mut all = self.requirements.to_vec();
        for requirement in requirements {
            if !all.contains(&requirement) {
                all.push(requirement);
            }
        }
        Self { params: self.params.into_iter().chain(params).collect(), requirements: List::new(&all) }
    }

    /// Where a parameter's argument is in a list of substitutions.
    pub fn position(self, depth: u16, index: u16) -> Option<usize> {
        self.params.iter().position(|param| param.depth == depth && param.index == index)
    }

    pub fn position_of(self, param: Ty) -> Option<usize> {
        match *param.kind() {
            TyKind::Param { depth, index } => self.position(depth, index),
            _ => None,
        }
    }

    /// Each parameter as its own argument, unreduced. `Context::identity` reduces them.
    pub fn param_types(self) -> Substitutions {
        self.params.iter().map(GenericParam::argument).collect()
    }
}

/// The fact that a nominal type conforms to a protocol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize)]
pub struct Conformance {
    pub nominal: DeclId,
    pub protocol: DeclId,
    /// The type or extension that states or implies it. Its signature holds the conditional requirements.
    pub context: DeclId,
}

/// Why a particular type conforms to a protocol.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ConformanceRef {
    /// `args` are those of `conformance.nominal`, which may be a superclass of the type.
    Concrete { conformance: Conformance, args: Substitutions },
    /// By the requirements on a parameter, an opened or opaque type, or a member of one.
    Abstract,
    /// By a rule of the language: marker protocols, `any Error: Error`, and erroneous types.
    Builtin,
}

/// The declaration that satisfies a protocol requirement.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Serialize, Deserialize)]
pub struct Witness {
    pub decl: DeclId,
    /// For the signature of `decl`. From `Context::value_witness`, in terms of `Context::witness_signature`.
    pub substitutions: Substitutions,
}
