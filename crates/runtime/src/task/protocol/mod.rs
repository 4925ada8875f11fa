//! The lock-free protocols of the scheduler. `tests/models.rs` checks these very files with `loom`'s atomics.

pub mod actor_lock;
pub mod idlers;
pub mod permit;

use crate::atomic;
