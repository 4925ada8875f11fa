//! Module summaries and their merge: what of a whole program is live, found without reading a function body.
//!
//! A summary is a set of rules over [`Fact`]s. Most say that one fact implies another, as a function does what it
//! calls. A table entry needs two: its function is live once its type is instantiated *and* its slot is called.
//! The merge starts from `main` and the exports to C, and applies the rules until nothing more follows.
//!
//! Facts are about declarations, never about their generic arguments, so one live use of a generic type or a
//! requirement stands for all of them.

mod linkage;
mod merge;
mod summarize;
mod summary;

pub use linkage::{Demand, Reference, function_suffix};
pub use merge::{Liveness, merge};
pub use summarize::summarize;
pub use summary::{Fact, Summary};
