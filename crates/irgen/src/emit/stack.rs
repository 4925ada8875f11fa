//! Memory that lasts as long as one call.

use apus_abi::Object;
use apus_machine::{Attribute, Block, Builder, Intrinsic, Module, Position, Value};
use apus_types::Ty;

use super::{Emitter, Frame, Lifetime, Odds, Placement};
use crate::layout::Layout;

const ALIGNMENT: u64 = Object::ALIGNMENT as u64;
/// Calls pay for a larger slot only when they use it.
const LARGEST_EAGER: u64 = 4096;

/// How the frame holds the memory of an instruction.
#[derive(Clone, Copy, Default)]
pub struct Pin {
    pub owner: Option<apus_sil::Value>,
    /// None when it is needed until the function returns.
    pub lifetime: Option<Lifetime>,
}

pub struct Stack {
    /// Appends to the entry block, where slots of fixed size are made.
    pub(super) prologue: Builder,
    pub(super) frame: Option<Frame>,
    /// Set when new slots must outlast a suspension, and so be in the frame.
    pub pin: Option<Pin>,
    /// Whether the current code may run more than once in a call.
    pub in_loop: bool,
    /// Where the current instruction's allocation goes.
    pub placement: Placement,
    /// In a resume function: where the frame keeps the metadata of generic parameters and opened types.
    pub kept_metadata: Vec<(Ty, u64)>,
}

impl Stack {
    pub(super) fn new(module: &Module, function: Value) -> Stack {
        let prologue = Builder::new(module);
        prologue.enter(module.add_block(function));
        Stack {
            prologue,
            frame: None,
            pin: None,
            in_loop: false,
            placement: Placement::Anywhere,
            kept_metadata: Vec::new(),
        }
    }

    pub(super) fn close(&self, start: Block) {
        self.prologue.jump(start);
    }

    /// Memory of fixed size, which holds `initial` when the function starts.
    fn reserve(&mut self, size: u64, alignment: u64, initial: Option<Value>) -> Value {
        if let Some((frame, pin)) = self.frame.as_mut().zip(self.pin) {
            return self.prologue.offset(frame.pointer, frame.reserve(size, alignment, pin, initial));
        }
        let slot = self.prologue.allocate(size, alignment);
        initial.into_iter().for_each(|value| _ = self.prologue.store(value, slot, alignment));
        slot
    }
}

impl Emitter<'_, '_> {
    /// Emits code without branches into the entry block.
    pub fn in_prologue<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.b, &mut self.stack.prologue);
        // What the body has computed comes later than this.
        let facts = std::mem::take(&mut self.facts);
        let result = code(self);
        self.facts = facts;
        std::mem::swap(&mut self.b, &mut self.stack.prologue);
        result
    }

    /// Room for a value, which is reused each time this point is reached.
    pub fn slot(&mut self, ty: Ty) -> Value {
        match self.layout(ty) {
            Some(layout) if layout.size() > LARGEST_EAGER && self.stack.pin.is_none() => {
                self.module.add_attribute(self.function, Position::Function, Attribute::ProbeStack);
                self.lazy_slot(self.module.word(layout.size()))
            }
            Some(layout) => self.fixed_slot(layout),
            None => {
                let size = self.size_of(ty);
                self.dynamic_slot(size)
            }
        }
    }

    pub fn fixed_slot(&mut self, layout: Layout) -> Value {
        self.buffer(layout.size(), layout.alignment())
    }

    /// Room whose contents start here. LLVM may share it with slots on other paths.
    pub fn buffer(&mut self, size: u64, alignment: u64) -> Value {
        let slot = self.lasting_buffer(size, alignment);
        if self.optimizes() && size > 0 && self.stack.pin.is_none() {
            self.b.intrinsic(Intrinsic::StartLifetime, &[slot]);
        }
        slot
    }

    /// Room that may be used anywhere in the function.
    pub fn lasting_buffer(&mut self, size: u64, alignment: u64) -> Value {
        if size == 0 { self.nowhere() } else { self.stack.reserve(size, alignment, None) }
    }

    /// Words on the thread's stack, even in a function that suspends.
    pub fn pointer_cells(&self, count: u64) -> Value {
        self.stack.prologue.allocate(8 * count, 8)
    }

    /// An address for a value that takes no room.
    fn nowhere(&self) -> Value {
        self.b.reinterpret(self.module.word(1 << 12), self.module.pointer())
    }

    pub fn dynamic_slot(&mut self, size: Value) -> Value {
        match size.as_integer() {
            Some(size) => self.buffer(size, ALIGNMENT),
            None => self.lazy_slot(size),
        }
    }

    /// Room that is only taken if this point is reached.
    fn lazy_slot(&mut self, size: Value) -> Value {
        if !self.stack.in_loop {
            return self.fresh_memory(size);
        }
        // The memory of the last iteration serves again, unless an opened type has made the value larger.
        let [address, capacity] =
            [self.nowhere(), self.module.word(0)].map(|initial| self.stack.reserve(8, 8, Some(initial)));
        self.when(self.b.below(self.b.load(size.ty(), capacity, 8), size), Odds::Seldom, |e| {
            let memory = e.fresh_memory(size);
            e.b.store(memory, address, 8);
            e.b.store(size, capacity, 8);
        });
        self.load_pointer(address, 0)
    }

    fn fresh_memory(&mut self, size: Value) -> Value {
        let in_frame = self.stack.pin.and_then(|_| self.extend_frame(size));
        in_frame.unwrap_or_else(|| self.b.allocate_bytes(size, ALIGNMENT))
    }
}
