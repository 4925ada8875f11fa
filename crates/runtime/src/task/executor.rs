//! Executors, and moving a task from one to another.
//!
//! An actor has no thread of its own: a task that gets its lock carries on where it is. `main_thread` has the exception.

use super::protocol::actor_lock::{ActorLock, LOCKED};
use super::{Task, main_thread, pool, run, this_thread};
use crate::atomic::AtomicUsize;
use crate::object::{apus_release, apus_retain};
use apus_abi::{AsyncFrame, Object};
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

/// The library's `_Executor`: one of the constants, an actor's address, or a custom executor's address plus `CUSTOM`.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq)]
pub struct Executor(usize);

const CUSTOM: usize = 4;
const TAG: usize = 15;

#[repr(C, align(16))]
struct Actor {
    header: Object,
    lock: ActorLock,
}

static mut MAIN_ACTOR: Actor = Actor {
    header: Object { metadata: core::ptr::null(), strong: Object::IMMORTAL, state: Object::PINNED },
    lock: ActorLock { state: AtomicUsize::new(LOCKED), queue: AtomicUsize::new(0) },
};

/// The library's function that gives a job to a custom executor.
static ENQUEUE: AtomicPtr<()> = AtomicPtr::new(core::ptr::null_mut());

impl Executor {
    /// No isolation.
    pub const POOL: Self = Self(0);
    /// The executor of a task that has not yet named one, and the host of a thread that must be given back at once.
    pub const NOBODY: Self = Self(1);
    /// As a preference, the pool even if the parent prefers something else.
    const NO_PREFERENCE: Self = Self(2);

    pub fn main() -> Self {
        Self(&raw const MAIN_ACTOR as usize)
    }

    fn object(self) -> *mut Object {
        (self.0 & !TAG) as *mut Object
    }

    fn is_custom(self) -> bool {
        self.0 & CUSTOM != 0
    }

    fn lock(self) -> Option<&'static ActorLock> {
        (!self.is_custom() && self.0 > TAG).then(|| unsafe { &(*self.object().cast::<Actor>()).lock })
    }

    pub unsafe fn retain(self) {
        apus_retain(self.object());
    }

    pub unsafe fn release(self) {
        apus_release(self.object());
    }

    /// Lets an actor's next task run.
    #[inline]
    pub unsafe fn unlock(self, is_leaving: bool) {
        if let Some(next) = self.lock().and_then(|lock| lock.unlock()) {
            dispatch(Task::from_link(next), is_leaving);
        }
    }
}

/// Whose threads a task must run on.
unsafe fn host_of(task: *const Task) -> Executor {
    match ((*task).executor, (*task).preference) {
        (executor, _) if executor.is_custom() => executor,
        (executor, _) if executor == Executor::main() => main_thread::host(),
        (_, preference) if preference.is_custom() => preference,
        _ => Executor::POOL,
    }
}

/// Finds a thread for a task that holds its executor.
unsafe fn dispatch(task: *mut Task, is_leaving: bool) {
    match host_of(task) {
        Executor::POOL => pool::submit(task, is_leaving),
        host if host == Executor::main() => main_thread::post(task),
        custom => {
            let enqueue: unsafe extern "C" fn(*mut Object, *mut Task) = core::mem::transmute(ENQUEUE.load(Relaxed));
            // The task may finish, and let go of its executor, before this returns.
            custom.retain();
            let outer = core::mem::replace(&mut this_thread().context.task, core::ptr::null_mut());
            enqueue(custom.object(), task);
            this_thread().context.task = outer;
            custom.release();
        }
    }
}

unsafe fn lock_or_wait(task: *mut Task) -> bool {
    let executor = (*task).executor;
    // The main actor is also Dispatch's main queue, which keeps its order.
    let priority = if executor == Executor::main() { 0 } else { (*task).priority.load(Relaxed) };
    executor.lock().is_none_or(|lock| lock.lock_or_wait(&(*task).link, priority))
}

/// Makes a suspended task run again.
pub unsafe fn schedule(task: *mut Task, is_leaving: bool) {
    if lock_or_wait(task) {
        dispatch(task, is_leaving);
    }
}

/// Gives up a task's hold on an executor.
unsafe fn leave(task: *mut Task, executor: Executor, is_leaving: bool) {
    if !core::mem::take(&mut (*task).borrows_executor) {
        executor.unlock(is_leaving);
    }
}

/// Takes the task's executor, and continues on this thread if it may.
#[inline]
unsafe fn arrive(task: *mut Task) -> bool {
    if !lock_or_wait(task) {
        return false;
    }
    let stays = host_of(task) == this_thread().context.host;
    if !stays {
        dispatch(task, true);
    }
    stays
}

/// Moves to an executor. The reference to the old one passes to the caller, who has read it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_executor_enter(frame: *mut AsyncFrame, task: *mut Task, executor: Executor) -> bool {
    (*task).frame = frame;
    executor.retain();
    let old = core::mem::replace(&mut (*task).executor, executor);
    let creator = this_thread().context.creator;
    if old == Executor::NOBODY && creator != Executor::NOBODY && (executor == creator || executor == Executor::POOL) {
        (*task).borrows_executor = true;
        return true;
    }
    leave(task, old, false);
    arrive(task)
}

/// Returns to an executor, and takes over the caller's reference to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_executor_return(frame: *mut AsyncFrame, task: *mut Task, executor: Executor) -> bool {
    (*task).frame = frame;
    let old = core::mem::replace(&mut (*task).executor, Executor::POOL);
    leave(task, old, false);
    old.release();
    (*task).executor = executor;
    arrive(task)
}

/// Goes to the back of the queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_yield(frame: *mut AsyncFrame, task: *mut Task) -> bool {
    (*task).frame = frame;
    leave(task, (*task).executor, true);
    if lock_or_wait(task) {
        if host_of(task) == Executor::POOL { pool::requeue(task) } else { dispatch(task, true) }
    }
    false
}

/// Changes the preferred executor, which the caller keeps alive, and moves there if need be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_prefer(frame: *mut AsyncFrame, task: *mut Task, preference: Executor) -> bool {
    let old_host = host_of(task);
    (*task).preference = preference;
    old_host == host_of(task) || apus_task_yield(frame, task)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_preference(task: *mut Task) -> Executor {
    if (*task).preference == Executor::NO_PREFERENCE { Executor::POOL } else { (*task).preference }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_executor_current() -> Executor {
    let thread = this_thread();
    thread.context.task.as_ref().map_or(thread.executor, |task| task.executor)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_executor_is_dying(executor: Executor) -> bool {
    executor.object().as_ref().is_some_and(|object| object.state & Object::DEINITIALIZING != 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_executor_main() -> Executor {
    Executor::main()
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_executor_set_enqueue(enqueue: *mut ()) {
    ENQUEUE.store(enqueue, Relaxed);
}

/// Runs a job that a custom executor was given, on that executor's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_job_run(task: *mut Task) {
    run(task, host_of(task));
}

/// Runs such a job on the pool instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_job_submit(task: *mut Task) {
    pool::submit(task, false);
}

/// Gives up the main actor, and the main thread to the scheduler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_dispatch_main() -> ! {
    main_thread::join(|_| core::mem::replace(&mut this_thread().executor, Executor::POOL).unlock(false))
}
