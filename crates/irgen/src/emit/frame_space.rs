//! Gives out the bytes of a frame. Parts whose lifetimes do not overlap share them.

use std::collections::BTreeMap;

use apus_abi::WORD;

use crate::unit::ledger::{Contents, FramePart};

/// Only this many of a pool's latest words are searched, which bounds the time that each part takes.
const WINDOW: usize = 256;

/// The first and last instruction that need something, numbered in reverse postorder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Lifetime {
    pub first: u32,
    pub last: u32,
}

/// LLVM is told that the accesses of one pool never touch those of the other, so they share nothing.
#[derive(Clone, Copy)]
pub enum Pool {
    /// The copies of registers.
    Homes,
    /// What is used by its address.
    Memory,
}

#[derive(Clone)]
struct Word {
    offset: u64,
    /// The end of each lifetime, by its start.
    taken: BTreeMap<u32, u32>,
}

impl Word {
    fn is_free(&self, during: Lifetime) -> bool {
        self.taken.range(..=during.last).next_back().is_none_or(|(_, &last)| last < during.first)
    }
}

#[derive(Clone, Default)]
pub struct FrameSpace {
    pub size: u64,
    pub parts: Vec<FramePart>,
    pools: [Vec<Word>; 2],
}

impl FrameSpace {
    /// The offset of bytes that nothing else has during `lifetime`, or at any time if that is not given.
    pub fn reserve(&mut self, size: u64, alignment: u64, contents: Contents, share: Option<(Pool, Lifetime)>) -> u64 {
        let count = (size as usize).div_ceil(WORD);
        let offset = match share {
            Some((pool, lifetime)) if (1..=WINDOW).contains(&count) => self.share(pool, count, alignment, lifetime),
            _ => self.append(size, alignment),
        };
        if size > 0 {
            self.parts.push(FramePart { offset, size, contents });
        }
        offset
    }

    fn append(&mut self, size: u64, alignment: u64) -> u64 {
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset + size;
        offset
    }

    fn share(&mut self, pool: Pool, count: usize, alignment: u64, lifetime: Lifetime) -> u64 {
        let start = self.find(pool, count, alignment, lifetime).unwrap_or_else(|| {
            let offset = self.append((count * WORD) as u64, alignment.max(WORD as u64));
            let words = &mut self.pools[pool as usize];
            words.extend((offset..).step_by(WORD).take(count).map(|offset| Word { offset, taken: BTreeMap::new() }));
            words.len() - count
        });
        let words = &mut self.pools[pool as usize][start..start + count];
        words.iter_mut().for_each(|word| _ = word.taken.insert(lifetime.first, lifetime.last));
        words[0].offset
    }

    /// Where a pool has `count` free words in a row.
    fn find(&self, pool: Pool, count: usize, alignment: u64, lifetime: Lifetime) -> Option<usize> {
        let words = &self.pools[pool as usize];
        let mut run = 0;
        for index in words.len().saturating_sub(WINDOW)..words.len() {
            let word = &words[index];
            let continues = run > 0 && words[index - 1].offset + WORD as u64 == word.offset;
            run = match word.is_free(lifetime) {
                true if continues => run + 1,
                is_free => usize::from(is_free && word.offset.is_multiple_of(alignment)),
            };
            if run == count {
                return Some(index + 1 - count);
            }
        }
        None
    }
}
