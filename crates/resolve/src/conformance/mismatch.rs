//! Why a candidate cannot be the witness of a requirement.

use apus_types::{Context, DeclFlags, DeclId, Entry, Ownership};

#[derive(Clone, Copy)]
pub(super) enum Mismatch {
    Type,
    Mutating,
    NotSettable,
    MutatingSetter,
    Throws,
    NotRethrows,
    Async,
    Failable,
    EscapingClosure,
}

impl Mismatch {
    /// Worded to follow "candidate".
    pub(super) fn reason(self) -> &'static str {
        match self {
            Mismatch::Type => "has a non-matching type",
            Mismatch::Mutating => "is marked 'mutating' but protocol does not allow it",
            Mismatch::NotSettable => "is not settable, but protocol requires it",
            Mismatch::MutatingSetter => "has a mutating setter",
            Mismatch::Throws => "throws, but protocol does not allow it",
            Mismatch::NotRethrows => "is not 'rethrows', but protocol requires it",
            Mismatch::Async => "is 'async', but protocol requirement is not",
            Mismatch::Failable => "is failable, but protocol requirement is not",
            Mismatch::EscapingClosure => "lets a closure escape, but protocol does not allow it",
        }
    }
}

/// Why a candidate of the right type still cannot be the witness.
pub(super) fn modifier_mismatch(cx: &Context, candidate: DeclId, requirement: DeclId) -> Option<Mismatch> {
    let (found, required) = (cx.decl(candidate), cx.decl(requirement));
    let adds_mutation = |entry: Entry| {
        cx.self_ownership(candidate, entry) == Ownership::InOut
            && cx.self_ownership(requirement, entry) != Ownership::InOut
    };
    let needs_setter = required.kind.is_storage() && required.storage.is_settable();
    let may_fail = found.has(DeclFlags::FAILABLE) && !found.has(DeclFlags::IMPLICITLY_UNWRAPPED);
    Some(match () {
        () if adds_mutation(Entry::Body) || adds_mutation(Entry::Get) => Mismatch::Mutating,
        () if needs_setter && !found.storage.is_settable() => Mismatch::NotSettable,
        () if needs_setter && required.storage.nonmutating_setter && adds_mutation(Entry::Set) => {
            Mismatch::MutatingSetter
        }
        () if found.storage.throws && !required.storage.throws => Mismatch::Throws,
        () if found.storage.is_async && !required.storage.is_async => Mismatch::Async,
        () if may_fail && !required.has(DeclFlags::FAILABLE) => Mismatch::Failable,
        () => return None,
    })
}
