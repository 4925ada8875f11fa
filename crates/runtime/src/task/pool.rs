//! The worker threads. They start when there is work that none is free for, and steal from each other's queues.

use super::executor::Executor;
use super::protocol::idlers::{Idlers, Summons};
use super::{MEDIUM_PRIORITY, Task, run, this_thread};
use crate::atomic::AtomicUsize;
use crate::futex;
use crate::sync::is_single_threaded;
use core::ffi::c_void;
use core::ptr::null_mut;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use crossbeam_queue::SegQueue;

/// However much work blocks, there are never more threads than this.
const MOST_WORKERS: usize = 512;
const STACK_BYTES: usize = 8 << 20;
/// A worker looks at the shared queue first, and ignores its `next` task, once in this many jobs.
const FAIRNESS_PERIOD: usize = 61;
/// How many times an idle worker looks at the queues before it sleeps.
const SEARCH_ROUNDS: usize = 24;

type Queue = SegQueue<usize>;

pub struct Worker {
    queue: Queue,
    jobs_started: AtomicUsize,
}

static WORKERS: [core::sync::atomic::AtomicPtr<Worker>; MOST_WORKERS] =
    [const { core::sync::atomic::AtomicPtr::new(null_mut()) }; _];
static WORKER_COUNT: AtomicUsize = AtomicUsize::new(0);
/// Workers allowed beyond one for each processor, because others are blocked.
static EXTRA_WORKERS: AtomicUsize = AtomicUsize::new(0);
static IDLERS: Idlers = Idlers(AtomicUsize::new(0));
/// How many sleepers have been told to wake.
static WAKE_UPS: AtomicU32 = AtomicU32::new(0);

static URGENT: Queue = Queue::new();
/// Jobs of medium priority that come from outside the pool.
static SHARED: Queue = Queue::new();
static LOW: Queue = Queue::new();
static BACKGROUND: Queue = Queue::new();

fn workers() -> impl Iterator<Item = &'static Worker> {
    WORKERS[..WORKER_COUNT.load(Acquire)].iter().filter_map(|worker| unsafe { worker.load(Acquire).as_ref() })
}

pub fn has_jobs() -> bool {
    workers().map(|worker| &worker.queue).chain([&URGENT, &SHARED, &LOW, &BACKGROUND]).any(|queue| !queue.is_empty())
}

pub fn jobs_started() -> usize {
    workers().map(|worker| worker.jobs_started.load(Relaxed)).sum()
}

unsafe fn push(task: *mut Task) {
    let queue = match (*task).priority.load(Relaxed) {
        MEDIUM_PRIORITY => this_thread().worker.as_ref().map_or(&SHARED, |worker| &worker.queue),
        ..=9 => &BACKGROUND,
        10..MEDIUM_PRIORITY => &LOW,
        _ => &URGENT,
    };
    queue.push(task as usize);
}

/// Whether the task now running gives this thread straight back to a worker's loop.
fn returns_to_worker() -> bool {
    this_thread().context.host == Executor::POOL && !this_thread().worker.is_null()
}

pub unsafe fn submit(task: *mut Task, is_leaving: bool) {
    if is_leaving && returns_to_worker() && this_thread().next.is_null() {
        this_thread().next = task;
    } else {
        push(task);
        notify();
    }
}

/// Queues the task that is leaving this thread behind the others.
pub unsafe fn requeue(task: *mut Task) {
    push(task);
    if !returns_to_worker() || !is_single_threaded() && !this_thread().next.is_null() {
        notify();
    }
}

fn notify() {
    match IDLERS.summon() {
        Summons::Nobody => {}
        Summons::Sleeper => {
            WAKE_UPS.fetch_add(1, Release);
            futex::wake(&WAKE_UPS);
        }
        Summons::NewWorker => add_worker(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_processor_count() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    if COUNT.load(Relaxed) == 0 {
        let mut allowed = unsafe { core::mem::zeroed() };
        unsafe { libc::sched_getaffinity(0, size_of::<libc::cpu_set_t>(), &mut allowed) };
        COUNT.store(unsafe { libc::CPU_COUNT(&allowed) }.max(1) as usize, Relaxed);
    }
    COUNT.load(Relaxed)
}

fn add_worker() {
    unsafe extern "C" fn start(index: *mut c_void) -> *mut c_void {
        work(register(index as usize), true)
    }

    // The last place is kept for the main thread.
    let limit = (apus_processor_count().max(2) + EXTRA_WORKERS.load(Relaxed)).min(MOST_WORKERS - 1);
    if let Ok(index) = WORKER_COUNT.fetch_update(SeqCst, SeqCst, |count| (count < limit).then_some(count + 1)) {
        IDLERS.start_searching();
        unsafe { spawn(start, index) };
    }
}

pub unsafe fn spawn(start: unsafe extern "C" fn(*mut c_void) -> *mut c_void, argument: usize) {
    let (mut attributes, mut thread) = core::mem::zeroed();
    libc::pthread_attr_init(&mut attributes);
    libc::pthread_attr_setstacksize(&mut attributes, STACK_BYTES);
    libc::pthread_attr_setdetachstate(&mut attributes, libc::PTHREAD_CREATE_DETACHED);
    let start = core::mem::transmute::<unsafe extern "C" fn(_) -> _, extern "C" fn(*mut c_void) -> *mut c_void>(start);
    if libc::pthread_create(&mut thread, &attributes, start, argument as *mut c_void) != 0 {
        crate::trap::fail(b"Could not start a thread");
    }
}

/// Allows one more worker.
pub fn grow() {
    EXTRA_WORKERS.fetch_add(1, SeqCst);
    if has_jobs() {
        notify();
    }
}

fn register(index: usize) -> &'static Worker {
    let worker = alloc::boxed::Box::leak(alloc::boxed::Box::new(Worker {
        queue: Queue::new(),
        jobs_started: AtomicUsize::new(0),
    }));
    WORKERS[index].store(worker, Release);
    this_thread().worker = worker;
    worker
}

/// Makes this thread a worker, whose first job is `first`.
pub unsafe fn join(first: impl FnOnce()) -> ! {
    let worker = register(WORKER_COUNT.fetch_add(1, SeqCst));
    first();
    work(worker, false)
}

fn find(worker: &Worker, prefers_shared: bool) -> Option<usize> {
    let pop = |queue: &Queue| if queue.is_empty() { None } else { queue.pop() };
    let own = if prefers_shared { [&SHARED, &worker.queue] } else { [&worker.queue, &SHARED] };
    let nearby = pop(&URGENT).or_else(|| pop(own[0])).or_else(|| pop(own[1]));
    nearby.or_else(|| workers().map(|other| &other.queue).chain([&LOW, &BACKGROUND]).find_map(pop))
}

/// Searches and sleeps until there is a job.
fn search(worker: &Worker) -> usize {
    loop {
        for _ in 0..SEARCH_ROUNDS {
            if let Some(job) = find(worker, false) {
                if IDLERS.stop_searching(false) && has_jobs() {
                    notify();
                }
                return job;
            }
            (0..8).for_each(|_| core::hint::spin_loop());
        }
        if IDLERS.stop_searching(true) && has_jobs() {
            notify();
        }
        while WAKE_UPS.fetch_update(Acquire, Relaxed, |count| count.checked_sub(1)).is_err() {
            futex::wait(&WAKE_UPS, 0, futex::FOREVER);
        }
    }
}

unsafe fn work(worker: &'static Worker, is_searching: bool) -> ! {
    if is_searching {
        crate::process::add_signal_stack();
        this_thread().next = search(worker) as *mut Task;
    }
    loop {
        let count = worker.jobs_started.load(Relaxed) + 1;
        worker.jobs_started.store(count, Relaxed);
        let is_fair_turn = count.is_multiple_of(FAIRNESS_PERIOD);
        let mut task = core::mem::take(&mut this_thread().next);
        if is_fair_turn && !task.is_null() && has_jobs() {
            submit(core::mem::take(&mut task), false);
        }
        if task.is_null() {
            task = find(worker, is_fair_turn).unwrap_or_else(|| {
                IDLERS.start_searching();
                search(worker)
            }) as *mut Task;
        }
        run(task, Executor::POOL);
    }
}

/// Blocks until `apus_event_set` or the deadline, and returns whether the event happened. The pool grows meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn apus_event_wait(event: &AtomicU32, deadline: i64) -> bool {
    let is_worker = !this_thread().worker.is_null();
    if is_worker {
        grow();
    }
    while event.load(Acquire) == 0 && futex::now() < deadline {
        futex::wait(event, 0, deadline);
    }
    if is_worker {
        EXTRA_WORKERS.fetch_add(usize::MAX, SeqCst);
    }
    event.load(Acquire) != 0
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_event_set(event: &AtomicU32) {
    event.store(1, Release);
    futex::wake(event);
}
