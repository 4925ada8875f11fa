//! Atomics whose updates are counted, and are plain while the process has one thread. `Atomic` is made of them.

use crate::statistics::Counter;
use crate::sync::is_single_threaded;
use core::sync::atomic as real;
pub use core::sync::atomic::Ordering;

#[repr(transparent)]
#[derive(Default)]
pub struct AtomicUsize(real::AtomicUsize);

/// Whether an update has to be atomic.
#[inline(always)]
pub fn is_needed() -> bool {
    let is_needed = !is_single_threaded();
    Counter::AtomicOperations.add(is_needed.into());
    is_needed
}

#[inline(always)]
pub fn fence(order: Ordering) {
    if is_needed() {
        real::fence(order);
    }
}

impl AtomicUsize {
    pub const fn new(value: usize) -> Self {
        Self(real::AtomicUsize::new(value))
    }

    pub fn load(&self, order: Ordering) -> usize {
        self.0.load(order)
    }

    pub fn store(&self, value: usize, order: Ordering) {
        self.0.store(value, order);
    }

    #[inline(always)]
    fn plainly(&self, update: impl FnOnce(usize) -> usize) -> usize {
        unsafe { self.0.as_ptr().replace(update(*self.0.as_ptr())) }
    }

    #[inline(always)]
    pub fn swap(&self, value: usize, order: Ordering) -> usize {
        if is_needed() { self.0.swap(value, order) } else { self.plainly(|_| value) }
    }

    #[inline(always)]
    pub fn fetch_add(&self, amount: usize, order: Ordering) -> usize {
        if is_needed() { self.0.fetch_add(amount, order) } else { self.plainly(|old| old.wrapping_add(amount)) }
    }

    #[inline(always)]
    pub fn compare_exchange(
        &self,
        old: usize,
        new: usize,
        success: Ordering,
        failure: Ordering,
    ) -> Result<usize, usize> {
        if is_needed() {
            return self.0.compare_exchange(old, new, success, failure);
        }
        let found = self.plainly(|found| if found == old { new } else { found });
        if found == old { Ok(found) } else { Err(found) }
    }

    #[inline(always)]
    pub fn fetch_update(
        &self,
        set: Ordering,
        fetch: Ordering,
        update: impl Fn(usize) -> Option<usize>,
    ) -> Result<usize, usize> {
        self.0.fetch_update(set, fetch, |old| update(old).inspect(|_| Counter::AtomicOperations.add(1)))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_atomic_load(word: &real::AtomicU64) -> u64 {
    word.load(Ordering::SeqCst)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_atomic_store(word: &real::AtomicU64, value: u64, is_sequential: bool) {
    if is_sequential && is_needed() {
        word.store(value, Ordering::SeqCst)
    } else {
        word.store(value, Ordering::Release)
    }
}

/// Like the next two, returns the old value.
#[unsafe(no_mangle)]
pub extern "C" fn apus_atomic_exchange(word: &AtomicUsize, value: usize) -> usize {
    word.swap(value, Ordering::SeqCst)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_atomic_add(word: &AtomicUsize, amount: usize) -> usize {
    word.fetch_add(amount, Ordering::SeqCst)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_atomic_compare_exchange(word: &AtomicUsize, expected: usize, desired: usize) -> usize {
    word.compare_exchange(expected, desired, Ordering::SeqCst, Ordering::SeqCst).unwrap_or_else(|found| found)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_atomic_fence() {
    fence(Ordering::SeqCst);
}
