//! Ways to inspect and rewrite a body that several passes share.

mod cloner;
mod edits;
mod liveness;
mod ssa;
mod uses;

pub use cloner::{Cloner, compact};
pub use edits::{Edits, Replacements, remove_unreachable_blocks, split_shared_targets};
pub use liveness::{LiveRange, start_of_life};
pub use ssa::Variable;
pub use uses::{Borrowers, Use, Uses};
