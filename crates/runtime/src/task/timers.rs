//! One thread that wakes sleeping tasks, and adds workers when Dispatch work has blocked them all.

use super::scope::{self, Record, Target};
use super::{Task, apus_task_current, pool, unpark};
use crate::futex::{self, FOREVER, Mutex};
use alloc::collections::BTreeSet;
use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32};

/// How long the pool may start no job, with jobs waiting, before it is taken to be blocked.
const PATIENCE: i64 = 5_000_000;

static TIMERS: Mutex<BTreeSet<(i64, *mut Task)>> = Mutex::new(BTreeSet::new());
/// Changes when the thread must look again.
static EPOCH: AtomicU32 = AtomicU32::new(0);
static HAS_THREAD: AtomicBool = AtomicBool::new(false);
/// Dispatch work that is queued or running.
static BLOCKING_WORK: AtomicIsize = AtomicIsize::new(0);
static IS_WATCHING: AtomicBool = AtomicBool::new(false);

unsafe fn alert() {
    if !HAS_THREAD.swap(true, Relaxed) {
        pool::spawn(keep_time, 0);
    }
    EPOCH.fetch_add(1, Release);
    futex::wake(&EPOCH);
}

unsafe extern "C" fn keep_time(_: *mut c_void) -> *mut c_void {
    let (mut next_check, mut jobs_started) = (0, 0);
    loop {
        let (epoch, now) = (EPOCH.load(Acquire), futex::now());
        while let Some((_, task)) =
            TIMERS.with(|timers| if timers.first()?.0 <= now { timers.pop_first() } else { None })
        {
            unpark(task, false);
        }
        if now >= next_check {
            IS_WATCHING.store(false, SeqCst);
            if BLOCKING_WORK.load(SeqCst) > 0 {
                IS_WATCHING.store(true, SeqCst);
                if core::mem::replace(&mut jobs_started, pool::jobs_started()) == jobs_started && pool::has_jobs() {
                    pool::grow();
                }
                next_check = now + PATIENCE;
            }
        }
        let first = TIMERS.with(|timers| timers.first().map_or(FOREVER, |timer| timer.0));
        futex::wait(&EPOCH, epoch, if next_check > now { first.min(next_check) } else { first });
    }
}

/// Arranges to unpark the current task at a time on the monotonic clock, or when it is cancelled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_timer_start(deadline: i64) -> *mut Record {
    let timer = (deadline, apus_task_current());
    if TIMERS.with(|timers| timers.insert(timer) && timers.first() == Some(&timer)) {
        alert();
    }
    scope::add(Target::Timer(timer.1, deadline))
}

pub unsafe fn cancel(task: *mut Task, deadline: i64) {
    if TIMERS.with(|timers| timers.remove(&(deadline, task))) {
        unpark(task, false);
    }
}

/// Counts work that may block its thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_blocking_work(change: isize) {
    BLOCKING_WORK.fetch_add(change, SeqCst);
    if change > 0 && !IS_WATCHING.load(SeqCst) && !IS_WATCHING.swap(true, SeqCst) {
        alert();
    }
}
