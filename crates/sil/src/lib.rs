//! The Swift intermediate language: typed SSA with explicit ownership, generic where the source is.
//!
//! Values of any type, even of run-time size, are SSA values. A borrowed value has no scope markers: it counts as a
//! use of what it was borrowed from, wherever it is used.

pub mod analysis;
mod builder;
mod builtin;
pub mod dispatch;
mod function;
mod inst;
mod names;
pub mod optional;
mod print;
mod program;
mod signature;
mod typing;
mod verify;

pub use builder::Builder;
pub use builtin::BuiltinOp;
pub use function::{
    Attributes, Block, BlockData, Body, Convention, Function, FunctionId, Inlining, Loc, Origin, Ownership, Param,
    Signature, Value, ValueData, Values,
};
pub use inst::{AccessKind, Call, Callee, Closure, Exit, Inst, LoadMode, Mode, Op, StoreMode, Terminator};
pub use names::{callable_name, function_name};
pub use print::{print, print_type};
pub use program::{Module, Program};
pub use signature::signature;
pub use typing::Typing;
pub use verify::verify;
