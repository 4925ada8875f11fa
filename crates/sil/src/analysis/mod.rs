//! Facts about one function body that several passes share. Each is a snapshot: editing the body outdates it.

mod cfg;
mod definitions;
mod dominators;
mod lenders;
mod loops;
mod memory;
mod suspensions;

pub use cfg::Cfg;
pub use definitions::{Definitions, Position};
pub use dominators::Dominators;
pub use lenders::Lenders;
pub use loops::{Loop, natural_loops};
pub use memory::{Place, Root, memory_root};
pub use suspensions::{Suspension, suspensions};
