//! Machine IR: functions over integers, floats and pointers, and the data that they refer to.
//!
//! IRGen writes it through a [`Module`] and a [`Builder`]. The finished [`Program`] is plain data, which a back end
//! turns into an object file. Operations mean what LLVM's of the same name mean.

mod body;
mod borrowing;
mod builder;
mod debug;
mod division;
mod fold;
mod graph;
mod module;
mod operation;
mod part;
mod program;
mod value;

pub use body::{Block, Body, Inst, Instruction, Label, Move, Note};
pub use builder::Builder;
pub use debug::{DebugInfo, Description, Dwarf, Encoding, Node};
pub use division::Reuse;
pub use module::Module;
pub use operation::{Cast, FloatPredicate, IntPredicate, Intrinsic, Op, Opcode};
pub use part::{Part, Role};
pub use program::{
    AliasTag, Attribute, Contents, Convention, Data, Definition, Function, Global, Linkage, Position, Program, Symbol,
};
pub use value::{Callee, Signature, Type, Value};
