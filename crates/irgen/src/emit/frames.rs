//! The memory of a function that suspends.
//!
//! An async function's frame comes from its task's stack. A coroutine's is in a buffer that its caller provides, or
//! on the heap if it does not fit.

use std::mem::offset_of;

use apus_abi::{Entry, Object, TaskStack};
use apus_machine::{Attribute, Position, Value};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Emitter, FrameSpace, Lifetime, Odds, Pin, Pool};
use crate::unit::ledger::{Contents, Event, Residence};
use crate::unit::{Helper, Region};

const ALIGNMENT: u64 = Object::ALIGNMENT as u64;
const INLINE_BYTES: usize = 128;

/// What the caller of a coroutine provides.
#[repr(C, align(16))]
pub struct Buffer {
    inline: [u8; INLINE_BYTES],
    /// The second half, a function of the buffer.
    pub resume: usize,
    frame: usize,
    /// Heap blocks, linked by their first words.
    overflow: usize,
}

#[derive(Clone, Copy)]
pub enum Source {
    Buffer(Value),
    Task(Value),
}

/// A frame that is still growing.
pub struct Frame {
    pub(super) pointer: Value,
    source: Source,
    pub space: FrameSpace,
    /// Words that the ramp must set.
    initial: Vec<(u64, Value)>,
    /// The ramp's slots by lifetime, size and alignment. The resume function's copy of the same code takes them over.
    ramp_slots: FxHashMap<(Lifetime, u64, u64), Vec<u64>>,
    is_resumed: bool,
}

impl Frame {
    pub(super) fn reserve(&mut self, size: u64, alignment: u64, pin: Pin, initial: Option<Value>) -> u64 {
        let contents = pin.owner.map_or(Contents::Bookkeeping("an argument of a call"), Contents::Value);
        let Some(lifetime) = pin.lifetime.filter(|_| initial.is_none()) else {
            let offset = self.space.reserve(size, alignment, contents, None);
            self.initial.extend(initial.map(|value| (offset, value)));
            return offset;
        };
        let alike = self.ramp_slots.entry((lifetime, size, alignment)).or_default();
        let mut fresh = || self.space.reserve(size, alignment, contents, Some((Pool::Memory, lifetime)));
        if self.is_resumed {
            return alike.pop().unwrap_or_else(fresh);
        }
        let offset = fresh();
        alike.push(offset);
        offset
    }

    pub fn size(&self) -> u64 {
        self.space.size.next_multiple_of(ALIGNMENT)
    }
}

impl Emitter<'_, '_> {
    /// Gives a stand-in for the frame's address, until `commit_frame`.
    pub fn open_frame(&mut self, source: Source, space: FrameSpace) -> Value {
        let pointer = self.stack.prologue.load(self.module.pointer(), self.module.null(), 8);
        let (initial, ramp_slots) = Default::default();
        self.stack.frame = Some(Frame { pointer, source, space, initial, ramp_slots, is_resumed: false });
        pointer
    }

    pub fn reopen_frame(&mut self, frame: Frame, source: Source) -> Value {
        let pointer = match source {
            Source::Task(_) => self.function.parameter(0),
            Source::Buffer(buffer) => self.in_prologue(|e| e.load_pointer(buffer, offset_of!(Buffer, frame))),
        };
        self.stack.frame = Some(Frame { pointer, source, is_resumed: true, ..frame });
        pointer
    }

    pub fn take_frame(&mut self) -> Frame {
        self.stack.frame.take().expect("the function has a frame")
    }

    /// Allocates the frame at the start of the ramp, where `stand_in` came from `open_frame`.
    pub fn commit_frame(&mut self, frame: Frame, stand_in: Value, source: Source) {
        let (size, frame) = (frame.size(), Frame { pointer: stand_in, source, ..frame });
        self.b.enter_before(frame.pointer);
        let pointer = match frame.source {
            Source::Task(_) => self.fresh_frame_memory(frame.source, self.module.word(size)),
            Source::Buffer(buffer) => {
                self.store_word(self.module.null(), buffer, offset_of!(Buffer, overflow));
                let fits = size <= INLINE_BYTES as u64;
                let pointer = if fits { buffer } else { self.fresh_frame_memory(frame.source, self.module.word(size)) };
                self.store_word(pointer, buffer, offset_of!(Buffer, frame));
                pointer
            }
        };
        for (offset, value) in frame.initial {
            self.store_word(value, pointer, offset as usize);
        }
        self.b.replace(frame.pointer, pointer);
    }

    pub fn task(&self) -> Value {
        match self.stack.frame.as_ref().map(|frame| frame.source) {
            Some(Source::Task(task)) => task,
            _ => panic!("only an async function awaits"),
        }
    }

    /// Memory that lasts as long as the frame.
    pub(super) fn extend_frame(&mut self, size: Value) -> Option<Value> {
        let source = self.stack.frame.as_ref()?.source;
        let mask = self.module.word(ALIGNMENT - 1);
        Some(self.fresh_frame_memory(source, self.b.and(self.b.add(size, mask), self.b.not(mask))))
    }

    fn fresh_frame_memory(&mut self, source: Source, size: Value) -> Value {
        match source {
            Source::Task(task) => self.allocate_on_task(task, size),
            Source::Buffer(buffer) => {
                self.note(Event::Allocation(Residence::Heap));
                let previous = self.load_pointer(buffer, offset_of!(Buffer, overflow));
                let block =
                    self.runtime(Entry::AllocateObject, &[previous, self.b.add(size, self.module.word(ALIGNMENT))]);
                self.store_word(block, buffer, offset_of!(Buffer, overflow));
                self.b.offset(block, ALIGNMENT)
            }
        }
    }

    fn slab_bound(&mut self, task: Value, offset: usize) -> Value {
        self.tagged(self.load_pointer(task, offset), Region::TaskStack)
    }

    fn allocate_on_task(&mut self, task: Value, size: Value) -> Value {
        if !self.inlines_runtime() {
            return self.runtime(Entry::TaskAllocate, &[task, size]);
        }
        let pointer = self.module.pointer();
        let allocate = self.unit.helper(Helper::AllocateFrame, pointer.function(&[pointer, size.ty()]), |e| {
            e.module.add_attribute(e.function, Position::Function, Attribute::AlwaysInline);
            let (task, size) = (e.function.parameter(0), e.function.parameter(1));
            let (top, limit) =
                (e.slab_bound(task, offset_of!(TaskStack, top)), e.slab_bound(task, offset_of!(TaskStack, limit)));
            let end = e.b.advance_freely(top, size);
            let grow = |e: &mut Emitter<'_, '_>| smallvec![e.runtime(Entry::TaskAllocate, &[task, size])];
            let memory = e.choose(e.b.below(limit, end), Odds::Rare, grow, |e| {
                e.tagged(e.store_word(end, task, offset_of!(TaskStack, top)), Region::TaskStack);
                smallvec![top]
            });
            e.b.return_values(&memory);
        });
        self.b.call(allocate, &[task, size])
    }

    /// Frees the frame, if there is one, and all memory that was added to it.
    pub fn release_frame(&mut self) {
        match self.stack.frame.as_ref().map(|frame| (frame.source, frame.pointer)) {
            Some((Source::Task(task), frame)) => self.free_on_task(task, frame),
            Some((Source::Buffer(buffer), _)) => self.free_overflow(buffer),
            None => {}
        }
    }

    fn free_on_task(&mut self, task: Value, frame: Value) {
        let is_in_earlier_slab = if self.inlines_runtime() {
            let (base, limit) = (
                self.slab_bound(task, offset_of!(TaskStack, base)),
                self.slab_bound(task, offset_of!(TaskStack, limit)),
            );
            self.b.or(self.b.below(frame, base), self.b.not(self.b.below(frame, limit)))
        } else {
            self.module.int(1, 1)
        };
        let shrink = |e: &mut Self| {
            e.runtime(Entry::TaskFree, &[task, frame]);
            smallvec![]
        };
        self.choose(is_in_earlier_slab, Odds::Rare, shrink, |e| {
            e.tagged(e.store_word(frame, task, offset_of!(TaskStack, top)), Region::TaskStack);
            smallvec![]
        });
    }

    fn free_overflow(&mut self, buffer: Value) {
        let pointer = self.module.pointer();
        let first = self.load_pointer(buffer, offset_of!(Buffer, overflow));
        self.when(self.b.is_nonzero(first), Odds::Even, |e| {
            let release = e.unit.helper(Helper::ReleaseFrame, e.module.void().function(&[pointer]), |e| {
                let (start, done, next) = (e.b.block(), e.b.next_block(), e.b.next_block());
                e.b.jump(next);
                e.b.enter(next);
                let block = e.b.phi(pointer);
                let rest = e.load_pointer(block, 0);
                e.runtime(Entry::FreeObject, &[block]);
                e.b.add_incoming(block, e.function.parameter(0), start);
                e.b.add_incoming(block, rest, next);
                e.b.branch(e.b.is_zero(rest), done, next);
                e.b.enter(done);
                e.b.return_values(&[]);
            });
            e.b.call(release, &[first]);
        });
    }
}
