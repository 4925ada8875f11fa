//! The bodies that have no source: derived conformances and the accessors of lazy variables.

mod build;
mod conformance;
mod lazy;

pub use build::{assign, bind, bind_pattern, boolean, evaluate, metatype, nil, optional_case, some_pattern};
pub use conformance::{entry, function};
pub use lazy::{lazy_getter, lazy_setter};
