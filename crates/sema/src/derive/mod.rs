//! The bodies of derived conformances.

mod coding;
mod conformance;

pub use conformance::{entry, function};
