//! Which function a witness table or vtable holds for a slot.

use apus_types::{Callable, ConformanceRef, DeclId, Substitutions, Ty};

use crate::{FunctionId, Origin, Typing};

/// The entry for `slot` in the table of a type's own conformance.
pub fn witness_entry(conformer: DeclId, slot: Callable) -> FunctionId {
    Origin::Witness { conformer, slot }.into()
}

/// The entry for `slot` when `implementation` is what fills it.
pub fn vtable_entry(implementation: Callable, slot: Callable) -> FunctionId {
    if implementation == slot { slot.into() } else { Origin::Override { implementation, slot }.into() }
}

/// What a `Callee::Witness` reaches, with its generic arguments, if `Self` is concrete enough to tell.
pub fn witness(
    typing: Typing<'_>,
    slot: Callable,
    substitutions: Substitutions,
) -> Option<(FunctionId, Substitutions)> {
    let (&base, own) = substitutions.split_first()?;
    let protocol = typing.cx.requirement_protocol(slot.decl)?;
    let ConformanceRef::Concrete { conformance, args } = typing.cx.conformance(base, protocol, typing.generics)? else {
        return None;
    };
    Some((witness_entry(conformance.nominal, slot), args.iter().chain(own).map(|&ty| typing.lower(ty)).collect()))
}

/// What a `Callee::Method` reaches, with its generic arguments, on an instance of exactly `class`.
pub fn method(
    typing: Typing<'_>,
    class: Ty,
    slot: Callable,
    substitutions: Substitutions,
) -> Option<(FunctionId, Substitutions)> {
    let implementation = typing.cx.vtable_implementation(class.nominal_decl()?, slot);
    let substitutions =
        typing.cx.override_substitutions(class, slot.decl, substitutions, implementation.decl, typing.generics)?;
    Some((vtable_entry(implementation, slot), substitutions.map(|ty| typing.lower(ty))))
}
