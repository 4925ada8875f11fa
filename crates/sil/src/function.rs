//! Functions, blocks and values.

use apus_types::{Callable, DeclId, GenericSignature, Substitutions, Ty};
use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use ustr::Ustr;

use crate::analysis::Position;
use crate::{Callee, Exit, Inst, Op, Terminator};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Value(u32);
entity_impl!(Value, "%");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Block(u32);
entity_impl!(Block, "bb");

pub type Values = SmallVec<[Value; 4]>;

/// The piece of the source that a function was made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// The program's entry: top-level code, or a call of the `@main` type. Takes nothing and returns `()`.
    Main,
    Declared(Callable),
    /// What a witness table holds for `slot`. Its generic parameters are the conformer's followed by the
    /// requirement's own, and its signature is the requirement's with `Self` replaced.
    Witness {
        conformer: DeclId,
        slot: Callable,
    },
    /// What a vtable holds where `implementation` overrides `slot`. It has the implementation's generic parameters,
    /// and the slot's signature as the subclass sees it, with `self` of the subclass's type.
    Override {
        implementation: Callable,
        slot: Callable,
    },
    /// Stores the initial value of a lazy global, and of any others in the same pattern.
    GlobalInitializer(DeclId),
}

/// Names a function in any module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FunctionId {
    pub origin: Origin,
    /// Zero for the origin's own code; its closures, at any depth, count from one.
    pub closure: u32,
    /// The concrete types this copy was specialized for.
    pub specialization: Option<Substitutions>,
    /// Non-zero for a copy to which the optimizer gave another signature.
    pub variant: u32,
}

impl From<Origin> for FunctionId {
    fn from(origin: Origin) -> Self {
        Self { origin, closure: 0, specialization: None, variant: 0 }
    }
}

impl From<Callable> for FunctionId {
    fn from(callable: Callable) -> Self {
        Origin::Declared(callable).into()
    }
}

/// A source position, as traps print it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Loc {
    /// None in the library, whose code takes the position of the call it is inlined into.
    #[serde(with = "apus_types::shared_path")]
    pub file: Option<Ustr>,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Convention {
    /// The caller keeps the value alive for the whole call, a coroutine's second half included.
    Borrowed,
    Owned,
    /// An address: an `inout` parameter, or a variable that a non-escaping closure captures.
    Inout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Param {
    pub ty: Ty,
    pub convention: Convention,
}

/// Parameters come in source order, then `self`, then captures. Results and errors are owned.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub generics: GenericSignature,
    pub params: Vec<Param>,
    pub result: Ty,
    pub thrown: Option<Ty>,
    /// What a coroutine yields: `Borrowed` for a read and `Inout` for a modify. Its result is `()`.
    pub yields: Option<Param>,
    pub is_async: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inlining {
    #[default]
    Default,
    Never,
    Always,
    /// Inlined even without optimization: `@_transparent`, and small generated accessors.
    Transparent,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attributes {
    pub inlining: Inlining,
    /// The symbol of a function with the C convention: imported when there is no body, exported otherwise.
    pub c_name: Option<Ustr>,
    /// The argument of `@_semantics`.
    pub semantics: Option<Ustr>,
    /// How many of the last parameters are captures.
    pub captures: u32,
    /// Without optimization: the functions whose code is now part of this one's, apart from the library's own.
    #[serde(skip)]
    pub inlined: Vec<FunctionId>,
}

impl Attributes {
    /// Whether nothing else refers to the result, as the library says of the functions that replace a buffer.
    pub fn has_unique_result(&self) -> bool {
        self.semantics.is_some_and(|semantics| semantics == "unique_result")
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub id: FunctionId,
    pub signature: Signature,
    pub attributes: Attributes,
    pub loc: Loc,
    /// Has no blocks for an imported C function.
    pub body: Body,
}

/// What holding a value obliges its function to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Ownership {
    /// Nothing, and it may be used any way: its type is trivial, or the value is (`nil`, a closure with no captures).
    Trivial,
    /// Consume it exactly once on every path that does not trap.
    Owned,
    /// Never consume it, and use it only while what it was borrowed from is alive and unchanged.
    Borrowed,
    /// The address of a value of the type.
    Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueData {
    pub ty: Ty,
    pub ownership: Ownership,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BlockData {
    /// Owned or trivial, except in the entry block, where they are the function's parameters.
    pub params: Values,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
}

impl Default for BlockData {
    fn default() -> Self {
        let terminator = Terminator::new(Exit::Unreachable, [], [], Loc::default());
        Self { params: Values::new(), insts: Vec::new(), terminator }
    }
}

/// Blocks that the entry cannot reach, and values that nothing defines, may linger; everything ignores them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Body {
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, ValueData>,
}

impl Body {
    pub const ENTRY: Block = Block(0);

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Self::ENTRY].params
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.values[value].ty
    }

    pub fn ownership(&self, value: Value) -> Ownership {
        self.values[value].ownership
    }

    pub fn new_value(&mut self, ty: Ty, ownership: Ownership) -> Value {
        self.values.push(ValueData { ty, ownership })
    }

    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn successors(&self, block: Block) -> &[Block] {
        &self.blocks[block].terminator.targets
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.values().flat_map(|block| &block.insts)
    }

    pub fn positioned_insts(&self) -> impl Iterator<Item = (Position, &Inst)> {
        self.blocks.iter().flat_map(|(block, data)| {
            data.insts.iter().enumerate().map(move |(index, inst)| (Position::new(block, index), inst))
        })
    }

    /// The functions that the body calls directly or makes closures of.
    pub fn referenced_functions(&self) -> impl Iterator<Item = FunctionId> {
        let calls = self
            .insts()
            .map(|inst| inst.op.call())
            .chain(self.blocks.values().map(|block| block.terminator.exit.call()));
        let called = calls.filter_map(|call| match call?.callee {
            Callee::Function(id, _) => Some(id),
            _ => None,
        });
        called.chain(self.insts().filter_map(|inst| match &inst.op {
            Op::MakeClosure(closure) => Some(closure.function),
            _ => None,
        }))
    }
}
