//! What code generation did, for `apus explain` and `-emit-sil`. Keeping a ledger changes no code, except that under
//! `Options::runtime_stats` the program also counts its costs for each source position.

mod pieces;

use std::sync::Arc;

use apus_sil::analysis::Position;
use apus_sil::{Function, FunctionId, Loc, Value};
use apus_types::Callable;
use indexmap::{IndexMap, IndexSet};
pub use pieces::Piece;
use rustc_hash::FxBuildHasher;

pub use crate::declarations::representation;
pub use crate::layout::{Counting, Field, Fixed, Layout, Layouts, Shape, tag_scalar};

#[derive(Default)]
pub struct Ledger {
    /// Functions that are emitted even if nothing calls them.
    pub(crate) roots: IndexSet<FunctionId, FxBuildHasher>,
    /// In the order in which they were reached.
    pub functions: IndexMap<FunctionId, Emitted, FxBuildHasher>,
    /// The functions in tables, each with its slot, or with none if it is a deinitializer.
    pub table_entries: IndexSet<(Option<Callable>, FunctionId), FxBuildHasher>,
    /// The positions that have `abi::Tally` counts. The first is in row one.
    pub rows: IndexSet<Loc, FxBuildHasher>,
}

pub struct Emitted {
    pub sil: Arc<Function>,
    /// Its own, and those of its resume function and its entries.
    pub symbols: Vec<String>,
    /// The first function whose code named it.
    pub wanted_by: Option<FunctionId>,
    pub events: IndexSet<(Position, Event), FxBuildHasher>,
    pub frame: Option<FrameMap>,
}

/// Something that the code for one instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Allocation(Residence),
    /// Puts a value in an existential that has, or may have, no room for it.
    Box,
    Retain,
    /// Copies the bytes of a large value, or of one whose size is known only at run time.
    Copy {
        bytes: Option<u64>,
    },
    Call(FunctionId),
    DynamicCall,
    /// A call that passes metadata for generic arguments.
    Unspecialized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Residence {
    Heap,
    /// On the heap, and never seen by another thread.
    Confined,
    /// In a slot on the stack, if that is free and large enough.
    Stack,
}

/// The frame of an async function or coroutine.
#[derive(Clone, Debug)]
pub struct FrameMap {
    pub size: u64,
    /// Parts whose lifetimes are disjoint may overlap.
    pub parts: Vec<FramePart>,
    /// Each suspension, with the values that are live across it.
    pub suspensions: Vec<(Position, Vec<Value>)>,
}

#[derive(Clone, Copy, Debug)]
pub struct FramePart {
    pub offset: u64,
    pub size: u64,
    pub contents: Contents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Value(Value),
    AddressOf(Value),
    /// What the convention needs, in words for the reader.
    Bookkeeping(&'static str),
}

/// Whether this is the slow path of a collection, which copies storage that is shared or too small.
pub fn replaces_storage(function: &Function) -> bool {
    function.attributes.has_unique_result()
}

impl Ledger {
    pub fn new(roots: Vec<FunctionId>) -> Ledger {
        Ledger { roots: roots.into_iter().collect(), ..Ledger::default() }
    }
}
