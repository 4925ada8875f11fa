//! What compiled code and the runtime agree on: how values are laid out, the records that describe types, and the
//! runtime's entry points. Every record is `repr(C)`; the compiler finds fields with `core::mem::offset_of!`.
#![no_std]

mod entry;
mod layout;
mod metadata;
mod object;
mod tally;

pub use entry::{Effect, Entry, Scalar, Signature, symbol};
pub use layout::{EnumLayout, EnumTag, Layout, Niche, RecordBuilder};
pub use metadata::{
    BuiltinKind, ClassMetadata, ExistentialShape, Field, Image, Kind, Metadata, ProtocolDescriptor, Representation,
    Requirement, RequirementKind, Role, Type, TypeDescriptor, WitnessTable, function_flags,
};
pub use object::{Access, AsyncFrame, ErrorBox, Object, OpaqueExistential, Site, TaskStack, ThreadState};
pub use tally::Tally;

/// The size of a pointer.
pub const WORD: usize = 8;
