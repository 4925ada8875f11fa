//! A hash table that is read without locking.

use crate::sync::Guard;
use alloc::boxed::Box;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicUsize};

/// A set of immortal entries. Any thread may read it at any time; those that add to it must hold one lock.
pub struct Memo<T: 'static> {
    slots: AtomicPtr<Slots<T>>,
    count: AtomicUsize,
}

type Slots<T> = Box<[AtomicPtr<(usize, T)>]>;

unsafe impl<T> Sync for Memo<T> {}

/// Adds a word to a hash of addresses.
#[inline(always)]
pub fn mix(hash: usize, word: usize) -> usize {
    (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}

impl<T> Memo<T> {
    pub const fn new() -> Self {
        Self { slots: AtomicPtr::new(null_mut()), count: AtomicUsize::new(0) }
    }

    #[inline(always)]
    pub fn find(&self, hash: usize, matches: impl Fn(&T) -> bool) -> Option<&'static T> {
        let slots = unsafe { self.slots.load(Acquire).as_ref()? };
        let mut index = hash;
        loop {
            let (stored, entry) = unsafe { slots.get_unchecked(index & (slots.len() - 1)).load(Acquire).as_ref()? };
            if *stored == hash && matches(entry) {
                return Some(entry);
            }
            index = index.wrapping_add(1);
        }
    }

    pub fn insert(&self, _: &Guard, hash: usize, entry: T) {
        let count = self.count.fetch_add(1, Relaxed);
        let old = unsafe { self.slots.load(Relaxed).as_ref() }.map_or(&[][..], |slots| slots);
        if 2 * count >= old.len() {
            // The old slots are left in place for threads that are still reading them.
            let new: Slots<T> = (0..(4 * old.len()).max(256)).map(|_| AtomicPtr::default()).collect();
            old.iter()
                .map(|slot| slot.load(Relaxed))
                .filter(|entry| !entry.is_null())
                .for_each(|entry| place(&new, entry));
            self.slots.store(Box::into_raw(Box::new(new)), Release);
        }
        place(unsafe { &*self.slots.load(Relaxed) }, Box::into_raw(Box::new((hash, entry))));
    }
}

fn place<T>(slots: &Slots<T>, entry: *mut (usize, T)) {
    let mut index = unsafe { (*entry).0 } % slots.len();
    while !slots[index].load(Relaxed).is_null() {
        index = (index + 1) % slots.len();
    }
    slots[index].store(entry, Release);
}
