//! Emits the code of one machine function, be it a SIL body or one of the small functions that code generation adds.

mod awaits;
mod builtins;
mod calls;
mod casts;
mod closures;
mod constants;
mod costs;
mod counting;
mod debug;
mod enums;
mod existentials;
mod frame_space;
mod frames;
mod generics;
mod objects;
mod packs;
mod stack;
mod traps;
mod values;

use apus_abi::Entry;
use apus_machine::{AliasTag, Attribute, Block, Builder, Module, Position, Value};
use apus_sil::{Loc, Typing};
use apus_types::{GenericSignature, Ty};
pub use awaits::Continuation;
pub use calls::{Incoming, Outputs, Prepared, Returned};
pub use counting::Count;
pub use debug::{Scope, Variable};
pub use enums::Arms;
pub use frame_space::{FrameSpace, Lifetime, Pool};
pub use frames::{Buffer, Frame, Source};
pub use generics::Fact;
pub use objects::{Placement, TAIL_OFFSET};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub use stack::{Pin, Stack};
pub use values::{Access, Val};

use crate::layout::Layout;
use crate::unit::{Region, Unit};

pub type Values = SmallVec<[Value; 4]>;

/// How often a condition holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Odds {
    Even,
    Seldom,
    Rare,
}

pub struct Emitter<'u, 'a> {
    pub unit: &'u mut Unit<'a>,
    pub module: &'a Module,
    pub b: Builder,
    pub typing: Typing<'a>,
    pub function: Value,
    pub stack: Stack,
    /// Metadata and the like, computed at points that dominate the current one.
    pub facts: Vec<(Fact, Value)>,
    /// The source position of the code being emitted.
    pub loc: Loc,
    /// Where a debugger finds itself, if the function has debug information.
    pub scope: Option<Scope>,
    pub costs: costs::Costs,
    /// The block that traps at each site.
    traps: FxHashMap<Value, Block>,
}

impl<'u, 'a> Emitter<'u, 'a> {
    /// Gives `function` the body that `body` emits.
    pub fn define(unit: &'u mut Unit<'a>, function: Value, generics: GenericSignature, body: impl FnOnce(&mut Self)) {
        let module = unit.module;
        // Backtraces unwind through every function.
        module.add_attribute(function, Position::Function, Attribute::UnwindTable);
        let stack = Stack::new(module, function);
        let start = module.add_block(function);
        let b = Builder::new(module);
        b.enter(start);
        let typing = Typing::new(unit.cx, generics);
        let (facts, costs, traps) = Default::default();
        let mut emitter =
            Emitter { unit, module, b, typing, function, stack, facts, loc: Loc::default(), scope: None, costs, traps };
        body(&mut emitter);
        emitter.stack.close(start);
    }

    pub fn layout(&self, ty: Ty) -> Option<Layout> {
        self.unit.layouts.of(self.typing, ty)
    }

    pub fn fixed(&self, ty: Ty) -> Layout {
        self.layout(ty).expect("the type has a fixed layout")
    }

    pub fn direct(&self, ty: Ty) -> Option<Layout> {
        self.layout(ty).filter(|layout| layout.is_direct())
    }

    pub fn optimizes(&self) -> bool {
        self.unit.options.optimizes()
    }

    /// Whether the runtime's fast paths are written out, rather than called.
    pub fn inlines_runtime(&self) -> bool {
        self.optimizes() && !self.unit.options.runtime_stats
    }

    pub fn runtime(&mut self, entry: Entry, arguments: &[Value]) -> Value {
        self.b.call(self.unit.runtime(entry), arguments)
    }

    /// Says which memory a load or store touches.
    pub fn tagged(&mut self, access: Value, region: Region) -> Value {
        let tag = self.unit.alias_tag(region);
        self.tag(access, tag)
    }

    pub fn tag(&self, access: Value, tag: Option<AliasTag>) -> Value {
        if let Some(tag) = tag {
            self.module.set_alias_tag(access, tag);
        }
        access
    }

    pub fn load_pointer(&self, base: Value, offset: usize) -> Value {
        self.b.load(self.module.pointer(), self.b.offset(base, offset as u64), 8)
    }

    pub fn store_word(&self, word: Value, base: Value, offset: usize) -> Value {
        self.b.store(word, self.b.offset(base, offset as u64), 8)
    }

    /// Marks a load from metadata or a table, which never change.
    pub fn invariant(&self, load: Value) -> Value {
        if self.optimizes() {
            self.module.set_invariant(load);
        }
        load
    }

    pub fn branch(&self, condition: Value, odds: Odds, then: Block, otherwise: Block) {
        let branch = self.b.branch(condition, then, otherwise);
        match odds {
            Odds::Seldom if self.optimizes() => self.module.set_branch_weights(branch, [1, 8]),
            Odds::Rare if self.optimizes() => self.module.set_branch_weights(branch, [1, 2000]),
            _ => {}
        }
    }

    /// Emits code that does not dominate what follows it, into `block`.
    pub fn conditionally<T>(&mut self, block: Block, code: impl FnOnce(&mut Self) -> T) -> T {
        self.b.enter(block);
        let known = self.facts.len();
        let result = code(self);
        self.facts.truncate(known);
        result
    }

    pub fn when(&mut self, condition: Value, odds: Odds, then: impl FnOnce(&mut Self)) {
        match condition.as_integer() {
            Some(0) => return,
            Some(_) => return then(self),
            None => {}
        }
        let (done, taken) = (self.b.next_block(), self.b.next_block());
        self.branch(condition, odds, taken, done);
        self.conditionally(taken, then);
        if !self.b.is_terminated() {
            self.b.jump(done);
        }
        self.b.enter(done);
    }

    /// The values that one or the other of two pieces of code gives.
    pub fn choose(
        &mut self,
        condition: Value,
        odds: Odds,
        then: impl FnOnce(&mut Self) -> Values,
        otherwise: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        match condition.as_integer() {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let (done, second, first) = (self.b.next_block(), self.b.next_block(), self.b.next_block());
        self.branch(condition, odds, first, second);
        let (first_values, first) = (self.conditionally(first, then), self.b.block());
        self.b.jump(done);
        let (second_values, second) = (self.conditionally(second, otherwise), self.b.block());
        self.b.jump(done);
        self.b.enter(done);
        let merge = |(a, b): (Value, Value)| {
            let phi = self.b.phi(a.ty());
            self.b.add_incoming(phi, a, first);
            self.b.add_incoming(phi, b, second);
            phi
        };
        first_values.into_iter().zip(second_values).map(merge).collect()
    }
}
