//! Cancellation and priority escalation, which spread from a task to its children, groups, handlers and timers.

use super::group::Group;
use super::{Task, apus_task_current, this_thread, timers};
use crate::futex::Mutex;
use crate::heap;
use apus_abi::Object;
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use core::sync::atomic::{AtomicBool, AtomicU32};

/// Called with its context and two priorities, old and new. Both are zero for cancellation.
type Handler = unsafe extern "C" fn(*mut u8, u8, u8);

#[derive(Clone, Copy)]
pub enum Target {
    Task(*mut Task),
    Group(*mut Group),
    Handler(Handler, *mut u8),
    /// A sleeping task and its deadline.
    Timer(*mut Task, i64),
}

pub struct Record {
    scope: *const Scope,
    previous: *mut Record,
    next: *mut Record,
    target: Target,
}

pub struct Scope {
    /// Held while records are told of anything, so that none is removed meanwhile.
    newest: Mutex<*mut Record>,
    is_cancelled: AtomicBool,
    /// The number of the thread that is telling the records, or zero.
    teller: AtomicU32,
}

impl Record {
    pub fn new(target: Target) -> Self {
        Self { scope: core::ptr::null(), previous: null_mut(), next: null_mut(), target }
    }
}

impl Target {
    unsafe fn cancel(self) {
        match self {
            Self::Task(task) => (*task).scope.cancel(),
            Self::Group(group) => (*group).scope.cancel(),
            Self::Handler(handler, context) => handler(context, 0, 0),
            Self::Timer(task, deadline) => timers::cancel(task, deadline),
        }
    }

    unsafe fn escalate(self, old: u8, new: u8) {
        match self {
            Self::Task(task) => apus_task_escalate(task, new),
            Self::Group(group) => (*group).scope.each(|target| target.escalate(old, new)),
            Self::Handler(handler, context) => handler(context, old, new),
            Self::Timer(..) => {}
        }
    }
}

unsafe fn each_from(mut next: *mut Record, visit: impl Fn(Target)) {
    while let Some(record) = next.as_ref() {
        visit(record.target);
        next = record.next;
    }
}

unsafe fn thread_number() -> u32 {
    if this_thread().number == 0 {
        this_thread().number = libc::gettid() as u32;
    }
    this_thread().number
}

impl Scope {
    pub fn new() -> Self {
        Self { newest: Mutex::new(null_mut()), is_cancelled: AtomicBool::new(false), teller: AtomicU32::new(0) }
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Acquire)
    }

    /// Gives `tell` the newest record, under the lock. A handler may cancel or escalate its own task, so this thread
    /// may hold the lock already.
    unsafe fn telling(&self, tell: impl FnOnce(*mut Record)) {
        let thread = thread_number();
        if self.teller.load(Relaxed) == thread {
            return tell(*self.newest.held());
        }
        self.newest.with(|newest| {
            self.teller.store(thread, Relaxed);
            tell(*newest);
            self.teller.store(0, Relaxed);
        });
    }

    unsafe fn each(&self, visit: impl Fn(Target)) {
        self.telling(|newest| each_from(newest, visit));
    }

    pub unsafe fn cancel(&self) {
        if !self.is_cancelled() {
            self.telling(|newest| {
                if !self.is_cancelled.swap(true, SeqCst) {
                    each_from(newest, |target| target.cancel());
                }
            });
        }
    }

    /// Adds a record, which is cancelled at once if the scope already is.
    pub unsafe fn attach(&self, record: *mut Record) {
        (*record).scope = self;
        let is_cancelled = self.newest.with(|newest| {
            (*record).next = core::mem::replace(newest, record);
            if let Some(next) = (*record).next.as_mut() {
                next.previous = record;
            }
            self.is_cancelled()
        });
        if is_cancelled {
            (*record).target.cancel();
        }
    }
}

pub unsafe fn detach(record: *mut Record) {
    let Some(scope) = (*record).scope.as_ref() else { return };
    scope.newest.with(|newest| {
        let Record { previous, next, .. } = *record;
        *previous.as_mut().map_or(newest, |previous| &mut previous.next) = next;
        if let Some(next) = next.as_mut() {
            next.previous = previous;
        }
    });
}

/// Adds a record to the current task, until `apus_record_remove`.
pub unsafe fn add(target: Target) -> *mut Record {
    let record = heap::allocate(size_of::<Record>()).cast::<Record>();
    record.write(Record::new(target));
    (*apus_task_current()).scope.attach(record);
    record
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_record_add(handler: Handler, context: *mut u8) -> *mut Record {
    add(Target::Handler(handler, context))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_record_remove(record: *mut Record) {
    detach(record);
    heap::free(record.cast(), Object::size_class(size_of::<Record>()));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_cancel(task: *mut Task) {
    (*task).scope.cancel();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_is_cancelled(task: *mut Task) -> bool {
    (*task).scope.is_cancelled()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_escalate(task: *mut Task, priority: u8) {
    if let Ok(old) = (*task).priority.fetch_update(Relaxed, Relaxed, |old| (old < priority).then_some(priority)) {
        (*task).scope.each(|target| target.escalate(old, priority));
    }
}
