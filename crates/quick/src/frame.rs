//! A function's stack slots, below its frame pointer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::assembler::{Memory, Reg};
use crate::convention::STACK_ALIGNMENT;

#[derive(Default)]
pub struct Frame {
    size: u32,
    /// Slots that can be used again, by their number of words.
    free: Vec<Vec<i32>>,
    /// The step at which each lent slot is last used, its number of words, and its offset.
    lent: BinaryHeap<Reverse<(u32, usize, i32)>>,
}

impl Frame {
    pub fn size(&self) -> u32 {
        self.size.next_multiple_of(STACK_ALIGNMENT)
    }

    /// Memory for the whole call.
    pub fn reserve(&mut self, size: u32, alignment: u32) -> Memory {
        self.size = (self.size + size).next_multiple_of(alignment);
        Memory(Reg::Rbp, -(self.size as i32))
    }

    /// Memory from step `now` to step `last`.
    pub fn lend(&mut self, size: u32, now: u32, last: u32) -> Memory {
        let words = size.div_ceil(8) as usize;
        if self.free.len() <= words {
            self.free.resize(words + 1, Vec::new());
        }
        while let Some(&Reverse((_, words, offset))) = self.lent.peek().filter(|lent| lent.0.0 < now) {
            self.lent.pop();
            self.free[words].push(offset);
        }
        let alignment = if words > 1 { STACK_ALIGNMENT } else { 8 };
        let offset = self.free[words].pop().unwrap_or_else(|| self.reserve(8 * words as u32, alignment).1);
        self.lent.push(Reverse((last, words, offset)));
        Memory(Reg::Rbp, offset)
    }
}
