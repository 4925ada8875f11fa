//! The functions and data of a program, before it is divided into object files.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use apus_diagnostics::cause_of;
use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{Body, DebugInfo, Node, Signature, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "@");

/// A kind of memory, named by a path. Two kinds overlap only if one's path starts with the other's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AliasTag(u32);
entity_impl!(AliasTag, "tag");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    C,
    /// Up to four integer and four floating-point results in registers.
    Swift,
    /// Allows a tail call of a function with any parameters.
    Tail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    /// Not in the symbol table, and its address is insignificant.
    Private,
    Internal,
    /// Shared among the objects of the executable.
    Hidden,
    /// Possibly defined in, or used by, a shared library.
    External,
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Private | Linkage::Internal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    AlwaysInline,
    ByValue {
        size: u64,
        alignment: u64,
    },
    Cold,
    InlineHint,
    NoAlias,
    NoInline,
    NonNull,
    NoReturn,
    OptimizeForSize,
    /// Touches no memory that the program can see, and always returns.
    Pure,
    /// Changes no memory that the program can see, but may not return.
    ReadsOrExits,
    /// Touches each page of a large frame, so that an overflow cannot skip the guard page.
    ProbeStack,
    SignExtend,
    StructReturn,
    UnwindTable,
    ZeroExtend,
}

/// What an attribute applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    Function,
    Result,
    Parameter(usize),
}

pub struct Function {
    pub signature: Signature,
    pub convention: Convention,
    pub attributes: Vec<(Position, Attribute)>,
    /// Empty if the function is elsewhere.
    pub body: Body,
    pub description: Option<Node>,
    /// Whether it has the user's code or is for the user's types, so that no other program is likely to have it.
    pub is_own: bool,
}

#[derive(Clone)]
pub enum Contents {
    Bytes(Vec<u8>),
    /// Constants in the order of their offsets. Whatever they leave out is zero.
    Fields {
        size: u64,
        fields: Vec<(u64, Value)>,
    },
}

impl Contents {
    /// Constants that follow one another without padding.
    pub fn row(parts: &[impl Into<Contents> + Clone]) -> Contents {
        let (mut size, mut all) = (0, Vec::with_capacity(parts.len()));
        for part in parts.iter().cloned().map(Into::into) {
            let start = size;
            size += part.size();
            match part {
                Contents::Bytes(bytes) => {
                    all.extend((start..).zip(bytes.into_iter().map(|it| Type::Integer(8).constant(it.into()))))
                }
                Contents::Fields { fields, .. } => {
                    all.extend(fields.into_iter().map(|(at, value)| (start + at, value)))
                }
            }
        }
        Contents::Fields { size, fields: all }
    }

    /// None for plain bytes.
    pub fn fields(&self) -> &[(u64, Value)] {
        if let Contents::Fields { fields, .. } = self { fields } else { &[] }
    }

    pub fn size(&self) -> u64 {
        match self {
            Contents::Bytes(bytes) => bytes.len() as u64,
            Contents::Fields { size, .. } => *size,
        }
    }
}

impl From<Value> for Contents {
    fn from(value: Value) -> Contents {
        Contents::Fields { size: value.ty().bytes().into(), fields: vec![(0, value)] }
    }
}

pub struct Data {
    pub contents: Contents,
    pub alignment: u64,
    pub is_constant: bool,
}

pub enum Definition {
    Function(Box<Function>),
    Data(Data),
    /// Data of another object.
    Elsewhere,
    /// Data of another object, of which each thread has its own.
    ThreadLocal,
}

pub struct Global {
    /// Unique, or empty.
    pub name: String,
    pub linkage: Linkage,
    pub definition: Definition,
}

impl Global {
    pub fn function(&self) -> Option<&Function> {
        match &self.definition {
            Definition::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn is_defined(&self) -> bool {
        matches!(self.definition, Definition::Data(_)) || self.function().is_some_and(|it| !it.body.is_empty())
    }
}

#[derive(Default)]
pub struct Program {
    pub name: String,
    pub globals: PrimaryMap<Symbol, Global>,
    pub alias_paths: PrimaryMap<AliasTag, Vec<String>>,
    /// The function that the loader calls.
    pub constructor: Option<Symbol>,
    /// Whether the object may go in a shared library, where the offsets of thread-local variables are not known when
    /// it is linked.
    pub may_be_shared: bool,
    pub debug_info: Option<DebugInfo>,
}

impl Program {
    /// Does a back end's work on a symbol, and names that in the message of any panic.
    pub fn naming<T>(&self, symbol: Symbol, work: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            resume_unwind(Box::new(format!("in the code of '{}': {}", self.globals[symbol].name, cause_of(&*panic))))
        })
    }

    pub(crate) fn function_mut(&mut self, symbol: Symbol) -> &mut Function {
        match &mut self.globals[symbol].definition {
            Definition::Function(function) => function,
            _ => panic!("the symbol is not a function"),
        }
    }
}
