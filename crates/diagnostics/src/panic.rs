//! Faults of the compiler itself.

use std::any::Any;

/// The message of a panic that was caught.
pub fn cause_of(panic: &(dyn Any + Send)) -> &str {
    panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("unknown cause")
}
