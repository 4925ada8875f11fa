//! Ways to inspect and rewrite a body that several passes share.

mod calls;
mod cloner;
mod constants;
mod edits;
mod liveness;
mod peeling;
mod shapes;
mod ssa;
mod tidying;
mod uses;

pub use calls::{after_call, call_at, calls};
pub use cloner::Cloner;
pub use constants::{Constant, only_result};
pub use edits::{Edits, Replacements};
pub use liveness::{LiveRange, start_of_life};
pub use peeling::{Extent, innermost, peel};
pub use shapes::{is_constant_op, may_hold_pointer, parts, rough_size, tail_length};
pub use ssa::Variable;
pub use tidying::{compact, remove_unreachable_blocks, split_shared_targets};
pub use uses::{Borrowers, Use, Uses};
