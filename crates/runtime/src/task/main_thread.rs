//! The main thread.
//!
//! Changing threads is most of the cost of a hop to the main actor, and of little use to a program that cannot tell its
//! threads apart. There, the main actor is a lock like any other and the main thread is one more worker. But whatever
//! can tell refers to a byte in the section `apus_thread_observers`. If the linker keeps any, the main actor is *pinned*:
//! its jobs run on the main thread, and no others do.

use super::executor::{self, Executor};
use super::{Task, apus_task_delete, apus_task_new, pool, run, this_thread};
use crate::futex::{self, FOREVER};
use alloc::vec::Vec;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicPtr, AtomicU32};

/// The task that holds the main actor, while it waits for the main thread.
static WAITING: AtomicPtr<Task> = AtomicPtr::new(null_mut());
/// Changes when that is set from another thread.
static EPOCH: AtomicU32 = AtomicU32::new(0);

#[unsafe(no_mangle)]
pub extern "C" fn apus_observe_threads() {
    #[unsafe(link_section = "apus_thread_observers")]
    static OBSERVER: u8 = 1;
    core::hint::black_box(&OBSERVER);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_is_main_thread() -> bool {
    apus_observe_threads();
    libc::gettid() == libc::getpid()
}

/// Whose threads run the main actor's jobs.
pub fn host() -> Executor {
    let observers: usize;
    // The linker defines the symbol only if the section has anything left in it.
    unsafe {
        core::arch::asm!(
            ".weak __start_apus_thread_observers",
            "mov {}, qword ptr [rip + __start_apus_thread_observers@GOTPCREL]",
            out(reg) observers,
            options(pure, nomem, nostack),
        );
    }
    if observers == 0 { Executor::POOL } else { Executor::main() }
}

pub fn post(task: *mut Task) {
    WAITING.store(task, Release);
    if this_thread().context.host != Executor::main() {
        EPOCH.fetch_add(1, Release);
        futex::wake(&EPOCH);
    }
}

/// The next task, or null at the deadline.
fn take(deadline: i64) -> *mut Task {
    loop {
        let (epoch, task) = (EPOCH.load(Acquire), WAITING.load(Acquire));
        if !task.is_null() {
            // No other can be posted until this one gives up the main actor.
            WAITING.store(null_mut(), Relaxed);
            return task;
        }
        if deadline != FOREVER && futex::now() >= deadline {
            return task;
        }
        futex::wait(&EPOCH, epoch, deadline);
    }
}

/// Gives the main thread to the scheduler. Its first job is `first`, which is told whose thread it has.
pub unsafe fn join(first: impl FnOnce(Executor)) -> ! {
    if host() == Executor::POOL {
        pool::join(|| first(Executor::POOL))
    }
    first(Executor::main());
    loop {
        run(take(FOREVER), Executor::main());
    }
}

/// One turn of a run loop: runs the main actor's jobs, waiting for one until the deadline if there is none. Only the
/// main thread can, while it holds the main actor; any other caller sleeps until the deadline.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_serve_main_actor(deadline: i64) {
    if !apus_is_main_thread() || executor::apus_executor_current() != Executor::main() {
        pool::apus_event_wait(&AtomicU32::new(0), deadline);
        return;
    }
    Executor::main().unlock(false);
    let mut task = take(deadline);
    // A task without frames waits in the queue for this function, behind all that are there.
    let stand_in = apus_task_new(null_mut(), 0, 0, Executor::POOL);
    (*stand_in).executor = Executor::main();
    executor::schedule(stand_in, false);
    let mut outer_stand_ins = Vec::new();
    while task != stand_in {
        match task.as_ref() {
            Some(other) if other.frame.is_null() => {
                outer_stand_ins.push(task);
                Executor::main().unlock(false);
            }
            Some(_) => run(task, Executor::main()),
            None => {}
        }
        task = take(FOREVER);
    }
    apus_task_delete(stand_in);
    outer_stand_ins.into_iter().for_each(|outer| executor::schedule(outer, false));
}
