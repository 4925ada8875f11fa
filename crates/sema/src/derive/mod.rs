//! The bodies of derived conformances.

mod coding;
mod conformance;

pub use crate::build::{bind, evaluate};
pub use conformance::{entry, function};
