//! What every compiled program links: the heap, type metadata, casts, reflection, text and output.
//!
//! Each exported function is either an `apus_abi::Entry`, documented there, or declared in the Swift library. Their
//! callers are generated code, whose pointers are trusted to be what those documents say.
#![cfg_attr(not(test), no_std)]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

extern crate alloc;

mod cast;
mod exclusivity;
mod existential;
mod heap;
mod io;
mod object;
mod process;
mod reflect;
mod sync;
mod text;
mod thread;
mod trap;
mod types;
mod value;
