//! The passes, one a file.

pub mod borrow_copies;
pub mod dissolve_allocations;
pub mod fold_globals;
pub mod inline;
pub mod merge_blocks;
pub mod open_existentials;
pub mod promote_slots;
pub mod remember_uniqueness;
pub mod remove_dead_code;
pub mod shorten_accesses;
pub mod shorten_lifetimes;
pub mod simplify;
pub mod sink_wrappers;
pub mod specialize_closures;
pub mod specialize_generics;
pub mod thread_jumps;
