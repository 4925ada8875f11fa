//! Tasks: their life from start to finish, and the one way in which they wait.
//!
//! A task is owned by its body, a Swift object, and holds one reference to that body from its start until it finishes.
//! Functions that take a frame and return `bool` are async, as `apus_abi::AsyncFrame` describes.

mod descriptors;
mod executor;
mod group;
mod main_thread;
mod pool;
mod protocol;
mod scope;
mod slabs;
mod timers;

use crate::futex::Mutex;
use crate::object::{apus_release, apus_retain};
use crate::statistics::Counter;
use crate::{heap, thread};
use apus_abi::{AsyncFrame, Object, TaskStack};
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8};
use executor::Executor;
use group::Group;
use protocol::{actor_lock::Link, permit::Permit};
use scope::{Record, Scope, Target};

const MEDIUM_PRIORITY: u8 = 21;

// The flags of `apus_task_new` and `apus_task_start`.
const INHERITS_CONTEXT: usize = 1;
const IS_CHILD: usize = 2;
const IS_IMMEDIATE: usize = 4;

#[repr(C, align(16))]
pub struct Task {
    stack: TaskStack,
    /// The slab that `stack` describes, or null for `first_slab`.
    slab: *mut slabs::Slab,
    second_slab: *mut slabs::Slab,
    /// Where it continues.
    frame: *mut AsyncFrame,
    /// What it is isolated to. This is a counted reference.
    executor: Executor,
    /// Whose threads it would like to run on while its executor has none of its own.
    preference: Executor,
    /// Its place in an actor's queue, among another task's waiters, or among a group's finished children.
    link: Link,
    permit: Permit,
    body: *mut Object,
    /// The innermost binding of a task-local value.
    locals: *mut Object,
    scope: Scope,
    /// Its place in the scope of its parent or group.
    record: Record,
    group: *mut Group,
    waiters: Mutex<*mut Task>,
    is_done: AtomicBool,
    priority: AtomicU8,
    base_priority: u8,
    /// An immediate task runs under its creator's hold on an actor, until it first suspends.
    borrows_executor: bool,
    first_slab: core::mem::MaybeUninit<slabs::FirstSlab>,
}

/// What a thread is running. All zeros is a thread that the runtime knows nothing about.
#[derive(Clone, Copy)]
pub struct Context {
    task: *mut Task,
    /// Whose thread this is for the moment: `POOL`, the main actor, a custom executor, or `NOBODY` inside synchronous code.
    host: Executor,
    /// For an immediate task that has yet to name an executor, its creator's. Otherwise `NOBODY`.
    creator: Executor,
}

pub struct ThreadTasks {
    context: Context,
    /// What code outside any task is isolated to.
    executor: Executor,
    locals: *mut Object,
    worker: *const pool::Worker,
    /// A task to run as soon as the present one has left this worker.
    next: *mut Task,
    /// The kernel's, or zero until it is needed.
    number: u32,
    /// For Dispatch's current queue.
    word: usize,
}

fn this_thread() -> &'static mut ThreadTasks {
    unsafe { &mut (*thread::current()).tasks }
}

/// The main thread holds the main actor until it starts to run tasks.
pub fn start() {
    this_thread().executor = Executor::main();
}

impl Task {
    unsafe fn from_link(link: *const Link) -> *mut Task {
        link.byte_sub(core::mem::offset_of!(Task, link)).cast_mut().cast()
    }

    fn next(&self) -> *mut Task {
        self.link.next.load(Relaxed) as *mut Task
    }

    fn set_next(&self, next: *mut Task) {
        self.link.next.store(next as usize, Relaxed);
    }
}

/// Runs async code, `function(first, task, third)`, until it gives the thread back.
#[inline]
unsafe fn enter(context: Context, function: *const c_void, first: *mut AsyncFrame, third: usize) {
    let outer = core::mem::replace(&mut this_thread().context, context);
    let accesses = core::mem::take(&mut (*thread::current()).shared.accesses);
    crate::backtrace::run_async(function, first, context.task.cast(), third);
    (*thread::current()).shared.accesses = accesses;
    this_thread().context = outer;
}

/// Continues a task that already holds its executor.
unsafe fn run(task: *mut Task, host: Executor) {
    enter(Context { task, host, creator: Executor::NOBODY }, (*(*task).frame).resume, (*task).frame, 0);
}

/// Suspends until the one matching `unpark`, unless that has already happened.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_park(frame: *mut AsyncFrame, task: *mut Task) -> bool {
    (*task).frame = frame;
    let (executor, is_borrowed) = ((*task).executor, core::mem::take(&mut (*task).borrows_executor));
    if (*task).permit.arrive() {
        (*task).borrows_executor = is_borrowed;
        return true;
    }
    if !is_borrowed {
        executor.unlock(true);
    }
    false
}

/// `is_leaving` promises that the current task is about to give up this thread.
unsafe fn unpark(task: *mut Task, is_leaving: bool) {
    if (*task).permit.arrive() {
        executor::schedule(task, is_leaving);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_unpark(task: *mut Task) {
    unpark(task, false);
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_task_current() -> *mut Task {
    this_thread().context.task
}

/// A task for `body`. A `priority` of zero is inherited or medium, and a `preference` of zero is inherited or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_new(
    body: *mut Object,
    flags: usize,
    priority: u8,
    preference: Executor,
) -> *mut Task {
    let parent = apus_task_current().as_ref().filter(|_| flags & INHERITS_CONTEXT != 0);
    let choose =
        |inherited: fn(&Task) -> u8| if priority != 0 { priority } else { parent.map_or(MEDIUM_PRIORITY, inherited) };
    let locals = if flags & INHERITS_CONTEXT != 0 { *apus_task_locals() } else { null_mut() };
    let preference = match parent {
        Some(parent) if flags & IS_CHILD != 0 && preference == Executor::POOL => parent.preference,
        _ => preference,
    };
    apus_retain(locals);
    preference.retain();
    Counter::TaskBytes.add(size_of::<Task>() as isize);
    let task = heap::allocate(size_of::<Task>()).cast::<Task>();
    task.write(Task {
        stack: slabs::first(task),
        slab: null_mut(),
        second_slab: null_mut(),
        frame: null_mut(),
        executor: Executor::NOBODY,
        preference,
        link: Link::default(),
        permit: Permit::default(),
        body,
        locals,
        scope: Scope::new(),
        record: Record::new(Target::Task(task)),
        group: null_mut(),
        waiters: Mutex::new(null_mut()),
        is_done: AtomicBool::new(false),
        priority: AtomicU8::new(choose(|parent| parent.priority.load(Relaxed))),
        base_priority: choose(|parent| parent.base_priority),
        borrows_executor: false,
        first_slab: core::mem::MaybeUninit::uninit(),
    });
    task
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_delete(task: *mut Task) {
    Counter::TaskBytes.add(-(size_of::<Task>() as isize));
    heap::free(task.cast(), Object::size_class(size_of::<Task>()));
}

/// Runs `ramp(body)` on this thread, until the operation names its executor and so is queued there, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_start(task: *mut Task, ramp: *const c_void, flags: usize, group: *mut Group) {
    apus_retain((*task).body);
    if let Some(group) = group.as_mut() {
        group.adopt(task);
    } else if flags & IS_CHILD != 0 {
        (*apus_task_current()).scope.attach(&raw mut (*task).record);
    }
    let creator = if flags & IS_IMMEDIATE != 0 { executor::apus_executor_current() } else { Executor::NOBODY };
    enter(Context { task, host: Executor::NOBODY, creator }, ramp, null_mut(), (*task).body as usize);
}

/// Starts the main task, which keeps the main actor, and gives the main thread to the scheduler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_run_main(task: *mut Task, ramp: *const c_void) -> ! {
    apus_retain((*task).body);
    (*task).executor = core::mem::replace(&mut this_thread().executor, Executor::POOL);
    main_thread::join(|host| {
        enter(Context { task, host, creator: Executor::NOBODY }, ramp, null_mut(), (*task).body as usize)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_finish(_: *mut AsyncFrame, task: *mut Task) -> bool {
    let (executor, preference, locals, body) = ((*task).executor, (*task).preference, (*task).locals, (*task).body);
    (*task).executor = Executor::POOL;
    this_thread().context.task = null_mut();
    if !(*task).borrows_executor {
        executor.unlock(true);
    }
    executor.release();
    preference.release();
    apus_release(locals);
    slabs::free_all(task);
    scope::detach(&raw mut (*task).record);
    if let Some(group) = (*task).group.as_ref() {
        group.receive(task);
        return false;
    }
    let mut waiter = (*task).waiters.with(|waiters| {
        (*task).is_done.store(true, Release);
        *waiters
    });
    apus_release(body);
    while !waiter.is_null() {
        let next = (*waiter).next();
        unpark(waiter, true);
        waiter = next;
    }
    false
}

/// Waits for another task to finish, lending it this one's priority.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_join(frame: *mut AsyncFrame, task: *mut Task, other: *mut Task) -> bool {
    if (*other).is_done.load(Acquire) {
        return true;
    }
    scope::apus_task_escalate(other, (*task).priority.load(Relaxed));
    let is_done = (*other).waiters.with(|waiters| {
        let is_done = (*other).is_done.load(Relaxed);
        if !is_done {
            (*task).set_next(core::mem::replace(waiters, task));
        }
        is_done
    });
    is_done || apus_task_park(frame, task)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_body(task: *mut Task) -> *mut Object {
    (*task).body
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_priority(task: *mut Task, is_base: bool) -> u8 {
    if is_base { (*task).base_priority } else { (*task).priority.load(Relaxed) }
}

/// Where the current task, or else the thread, keeps its innermost binding.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_locals() -> *mut *mut Object {
    let thread = this_thread();
    if thread.context.task.is_null() { &raw mut thread.locals } else { &raw mut (*thread.context.task).locals }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_thread_word() -> *mut usize {
    &raw mut this_thread().word
}
