//! The counters of `-runtime-stats`. Without the `statistics` feature, counting compiles to nothing.

use crate::tally;
use apus_abi::Tally;
use core::sync::atomic::AtomicIsize;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};

const IS_ON: bool = cfg!(feature = "statistics");

#[derive(Clone, Copy)]
pub enum Counter {
    HeapAllocations,
    LiveObjects,
    Retains,
    Releases,
    AtomicOperations,
    LockOperations,
    DynamicCalls,
    AsyncFrames,
    TaskBytesPeak,
    TaskBytes,
}

/// The counters that are reported, in order.
const NAMES: [&str; 9] = [
    "heap_allocations",
    "live_objects",
    "retains",
    "releases",
    "atomic_operations",
    "lock_operations",
    "dynamic_calls",
    "async_frames",
    "task_bytes_peak",
];

static COUNTS: [AtomicIsize; NAMES.len() + 1] = [const { AtomicIsize::new(0) }; _];

/// How many threads are counting something. Negative once the totals are reported, so that those by site agree.
static COUNTING: AtomicIsize = AtomicIsize::new(0);

impl Counter {
    #[inline(always)]
    pub fn add(self, amount: isize) {
        if IS_ON {
            if COUNTING.fetch_add(1, SeqCst) >= 0 {
                self.record(amount);
            }
            COUNTING.fetch_sub(1, SeqCst);
        }
    }

    fn record(self, amount: isize) {
        let total = COUNTS[self as usize].fetch_add(amount, Relaxed) + amount;
        let column = match self {
            Self::HeapAllocations => Tally::Allocations,
            Self::Retains => Tally::Retains,
            Self::AtomicOperations => Tally::Atomics,
            Self::LockOperations => Tally::Locks,
            Self::DynamicCalls => Tally::DynamicCalls,
            Self::AsyncFrames => Tally::AsyncFrames,
            Self::TaskBytes => {
                COUNTS[Self::TaskBytesPeak as usize].fetch_max(total, Relaxed);
                return;
            }
            Self::LiveObjects | Self::Releases | Self::TaskBytesPeak => return,
        };
        tally::add(column as usize, amount);
    }
}

pub unsafe fn report_at_exit() {
    extern "C" fn report() {
        COUNTING.fetch_add(isize::MIN, SeqCst);
        while COUNTING.load(SeqCst) != isize::MIN {
            unsafe { libc::sched_yield() };
        }
        let mut line = alloc::vec::Vec::new();
        for (name, count) in NAMES.iter().zip(&COUNTS) {
            line.extend([if line.is_empty() { "{\"" } else { ", \"" }, name, "\": "].concat().bytes());
            crate::text::push_number(&mut line, count.load(Relaxed).max(0) as u64);
        }
        line.extend(b"}\n");
        unsafe { crate::trap::write_to_stderr(&line) };
    }

    if IS_ON && (!tally::start() || !libc::getenv(Tally::TOTALS_VARIABLE.as_ptr()).is_null()) {
        libc::atexit(report);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_count_dynamic_call() {
    Counter::DynamicCalls.add(1);
}

/// Atomics whose updates are counted, and are plain while the process has one thread.
pub mod atomic {
    use super::Counter;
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
}
