//! A lock in one word, between threads. `tests/models.rs` checks this very file with `loom`'s atomics.

use super::{AtomicU32, FOREVER, SPINS, wait, wake};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub const FREE: u32 = 0;
pub const HELD: u32 = 1;
/// Held, and a thread may be asleep on the word.
const CONTENDED: u32 = 2;

#[inline(always)]
pub fn try_lock(word: &AtomicU32) -> bool {
    word.compare_exchange(FREE, HELD, Acquire, Relaxed).is_ok()
}

pub fn lock_contended(word: &AtomicU32) {
    for _ in 0..SPINS {
        core::hint::spin_loop();
        if word.load(Relaxed) == FREE && try_lock(word) {
            return;
        }
    }
    while word.swap(CONTENDED, Acquire) != FREE {
        wait(word, CONTENDED, FOREVER);
    }
}

/// The next holder may free the word before this returns.
#[inline(always)]
pub unsafe fn unlock(word: *const AtomicU32) {
    if (*word).swap(FREE, Release) == CONTENDED {
        wake(word);
    }
}
