//! Declarations, interned types, generic signatures, substitution and conformances. Knows no syntax and no bodies.
//!
//! Types are structural and have no archetypes: `T.Element` is the same [`Ty`] in a signature and in a body, and is
//! kept *reduced* against the [`GenericSignature`] in force, so that equal types are equal pointers. Everything that
//! needs more than a type's structure is a method of [`Context`].

mod abilities;
mod bounds;
mod conformance;
mod context;
mod decl;
mod dispatch;
mod encoding;
mod file;
mod generics;
mod intern;
mod isolation;
mod known;
mod members;
mod memo;
mod numbering;
mod outline;
mod packs;
mod print;
mod queries;
mod signature;
mod substitute;
mod ty;
mod walk;

pub use abilities::Ability;
pub use context::Context;
pub use decl::{
    Access, Accessors, Associativity, Attribute, Callable, Decl, DeclFlags, DeclId, DeclKind, DefaultArgument, Detail,
    Entry, Fixity, Implicit, MagicLiteral, ModuleId, ParamDecl, Position, PrecedenceGroup, RawValue,
    ReferenceOwnership, Storage,
};
pub use encoding::{Fingerprint, Fingerprinter, shared_path};
pub use file::{ModuleFile, ModuleFileError, ModuleWriter};
pub use intern::List;
pub use isolation::{FunctionIsolation, Isolation};
pub use known::Known;
pub use numbering::Numbering;
pub use outline::Outline;
pub use print::TyDisplay;
pub use queries::{Provider, Query};
pub use signature::{
    Conformance, ConformanceRef, GenericParam, GenericParamKind, GenericSignature, Requirement, Substitutions, Witness,
};
pub use ty::{
    AssociatedConstraint, BuiltinType, Convention, Existential, FunctionParam, FunctionType, Ownership, TupleElement,
    Ty, TyFlags, TyKind,
};
