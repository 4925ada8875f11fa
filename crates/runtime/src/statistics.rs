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
