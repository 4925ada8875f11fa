//! The passes, one a file.

pub mod borrow_copies;
pub mod dissolve_allocations;
pub mod fold_globals;
pub mod fold_key_paths;
pub mod fold_properties;
pub mod freeze_literals;
pub mod guard_calls;
pub mod hoist_checks;
pub mod inline;
pub mod match_conventions;
pub mod merge_blocks;
pub mod open_existentials;
pub mod place_objects;
pub mod promote_slots;
pub mod prove_unique;
pub mod remember_uniqueness;
pub mod remove_dead_code;
pub mod rotate_loops;
pub mod shorten_accesses;
pub mod shorten_lifetimes;
pub mod simplify;
pub mod sink_wrappers;
pub mod specialize_closures;
pub mod specialize_generics;
pub mod specialize_library;
pub mod split_owned;
pub mod take_overwritten;
pub mod thread_jumps;
pub mod unroll_packs;

use strum::{Display, EnumString, VariantNames};

/// The passes that can be switched off, by their files' names with hyphens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Pass {
    BorrowCopies,
    DissolveAllocations,
    FoldGlobals,
    FoldKeyPaths,
    FoldProperties,
    FreezeLiterals,
    GuardCalls,
    HoistChecks,
    Inline,
    MatchConventions,
    OpenExistentials,
    PlaceObjects,
    PromoteSlots,
    ProveUnique,
    RememberUniqueness,
    RotateLoops,
    ShortenAccesses,
    ShortenLifetimes,
    Simplify,
    SinkWrappers,
    SpecializeClosures,
    SpecializeGenerics,
    SplitOwned,
    TakeOverwritten,
    ThreadJumps,
}

impl Pass {
    /// The pass of that name, or a message that lists them all.
    pub fn named(name: &str) -> Result<Self, String> {
        name.parse().map_err(|_| format!("there is no pass '{name}'; the passes are {}", Self::VARIANTS.join(", ")))
    }

    /// Why a cost that the pass removes was not needed.
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::BorrowCopies => "the original stays alive and unchanged",
            Self::DissolveAllocations => "only this function uses its fields",
            Self::FreezeLiterals | Self::FoldGlobals | Self::FoldKeyPaths | Self::FoldProperties => {
                "it is made of constants"
            }
            Self::Inline | Self::SpecializeGenerics => "the generic arguments are known",
            Self::ShortenAccesses => "nothing that runs during it accesses the same variable",
            Self::ShortenLifetimes | Self::SplitOwned | Self::TakeOverwritten | Self::MatchConventions => {
                "the value can be moved"
            }
            Self::GuardCalls | Self::OpenExistentials | Self::SpecializeClosures => "the target is known",
            Self::SinkWrappers => "it is only used in this function",
            Self::PlaceObjects => "it dies with a frame",
            Self::HoistChecks | Self::ProveUnique | Self::RememberUniqueness => "the buffer is known to be unique",
            Self::Simplify | Self::PromoteSlots | Self::RotateLoops | Self::ThreadJumps => {
                "the types and values involved are known here, or it never runs"
            }
        }
    }
}
