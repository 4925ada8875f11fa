//! What every compiled program links: the heap, type metadata, casts, reflection, text, output and tasks.
//!
//! Each exported function is either an `apus_abi::Entry`, documented there, or declared in the Swift library. Their
//! callers are generated code, whose pointers are trusted to be what those documents say.
#![cfg_attr(not(test), no_std)]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

extern crate alloc;

mod atomic;
mod backtrace;
mod cast;
mod exclusivity;
mod existential;
mod foundation;
mod futex;
mod heap;
mod io;
mod memo;
mod object;
mod process;
mod reflect;
mod statistics;
mod sync;
mod tally;
mod task;
mod text;
mod thread;
mod trap;
mod types;
mod value;
