//! The bodies of derived conformances, and the pieces from which any made-up code is built.

mod build;
mod coding;
mod conformance;

pub use build::{
    assign, bind, bind_pattern, boolean, evaluate, give, metatype, nil, optional_case, own_variable, some_pattern,
};
pub use conformance::{entry, function};
