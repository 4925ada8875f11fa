//! Memory that lasts as long as one call.

use std::mem::offset_of;

use apus_abi::{Entry, Object};
use apus_types::Ty;

use super::{Emitter, Odds};
use crate::layout::Layout;
use crate::llvm::{Block, Builder, Module, Value};
use crate::unit::Helper;

const ALIGNMENT: u64 = Object::ALIGNMENT as u64;

/// The start of the buffer that the caller of a coroutine provides. The first half's slots follow it.
#[repr(C)]
pub struct Frame {
    /// The second half, a function of the frame.
    pub resume: usize,
    /// What the second half needs from the first.
    pub saved: usize,
    /// The slots that did not fit: heap blocks, linked by their first words.
    overflow: usize,
}

impl Frame {
    pub const SIZE: u64 = 192;
    pub const ALIGNMENT: u64 = ALIGNMENT;
}

pub struct Stack {
    /// Appends to the entry block, where slots of fixed size are made.
    prologue: Builder,
    /// In the first half of a coroutine: its frame, and how much of that is taken.
    frame: Option<(Value, u64)>,
    /// Whether the current code may run more than once in a call.
    pub in_loop: bool,
}

impl Stack {
    pub(super) fn new(module: &Module, function: Value) -> Stack {
        let prologue = Builder::new(module);
        prologue.enter(module.add_block(function));
        Stack { prologue, frame: None, in_loop: false }
    }

    pub(super) fn close(&self, start: Block) {
        self.prologue.jump(start);
    }
}

impl Emitter<'_, '_> {
    /// Puts all later slots in `frame`, where they outlast this function.
    pub fn use_frame(&mut self, frame: Value) {
        let prologue = &self.stack.prologue;
        prologue.store(self.module.null(), prologue.offset(frame, offset_of!(Frame, overflow) as u64), 8);
        self.stack.frame = Some((frame, size_of::<Frame>() as u64));
    }

    pub fn release_frame(&mut self, frame: Value) {
        let pointer = self.module.pointer();
        let first = self.load_pointer(frame, offset_of!(Frame, overflow));
        self.when(self.b.is_nonzero(first), Odds::Even, |e| {
            let release = e.unit.helper(Helper::ReleaseFrame, e.module.void().function(&[pointer]), |e| {
                let (start, done, next) = (e.b.block(), e.b.next_block(), e.b.next_block());
                e.b.jump(next);
                e.b.enter(next);
                let block = e.b.phi(pointer);
                let rest = e.load_pointer(block, 0);
                e.runtime(Entry::FreeObject, &[block]);
                block.add_incoming(e.function.parameter(0), start);
                block.add_incoming(rest, next);
                e.b.branch(e.b.is_zero(rest), done, next);
                e.b.enter(done);
                e.b.return_values(&[]);
            });
            e.b.call(release, &[first]);
        });
    }

    /// Room for a value, which is reused each time this point is reached.
    pub fn slot(&mut self, ty: Ty) -> Value {
        match self.layout(ty) {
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

    /// A slot that may be used anywhere in the function.
    pub fn buffer(&mut self, size: u64, alignment: u64) -> Value {
        if size == 0 {
            return self.nowhere();
        }
        let Some((frame, taken)) = self.stack.frame else {
            return self.stack.prologue.allocate(self.module.integer(8).array(size), alignment);
        };
        let offset = taken.next_multiple_of(alignment);
        if offset + size <= Frame::SIZE {
            self.stack.frame = Some((frame, offset + size));
            return self.stack.prologue.offset(frame, offset);
        }
        std::mem::swap(&mut self.b, &mut self.stack.prologue);
        let slot = self.fresh_memory(self.module.word(size));
        std::mem::swap(&mut self.b, &mut self.stack.prologue);
        slot
    }

    /// An address for a value that takes no room.
    fn nowhere(&self) -> Value {
        self.b.reinterpret(self.module.word(1 << 12), self.module.pointer())
    }

    pub fn dynamic_slot(&mut self, size: Value) -> Value {
        if let Some(size) = size.as_integer() {
            return self.buffer(size, ALIGNMENT);
        }
        if !self.stack.in_loop {
            return self.fresh_memory(size);
        }
        // The memory of the last iteration serves again, unless an opened type has made the value larger.
        let [address, capacity] = [self.nowhere(), self.module.word(0)].map(|initial| {
            let cell = self.stack.prologue.allocate(initial.ty(), 8);
            self.stack.prologue.store(initial, cell, 8);
            cell
        });
        self.when(self.b.below(self.b.load(size.ty(), capacity, 8), size), Odds::Seldom, |e| {
            let memory = e.fresh_memory(size);
            e.b.store(memory, address, 8);
            e.b.store(size, capacity, 8);
        });
        self.load_pointer(address, 0)
    }

    fn fresh_memory(&mut self, size: Value) -> Value {
        let Some((frame, _)) = self.stack.frame else { return self.b.allocate_bytes(size, ALIGNMENT) };
        let previous = self.load_pointer(frame, offset_of!(Frame, overflow));
        let block = self.runtime(Entry::AllocateObject, &[previous, self.b.add(size, self.module.word(ALIGNMENT))]);
        self.store_word(block, frame, offset_of!(Frame, overflow));
        self.b.offset(block, ALIGNMENT)
    }
}
