//! Explores the interleavings of the lock-free protocols: the scheduler's, counting's and the mutex's.
// The threads of `loom` need not be `Send`: it checks each access to shared data itself.
#![allow(unsafe_op_in_unsafe_fn, clippy::arc_with_non_send_sync)]

#[path = "../src/task/protocol/actor_lock.rs"]
mod actor_lock;
#[path = "../src/object/counts.rs"]
mod counts;
#[path = "../src/task/protocol/idlers.rs"]
mod idlers;
#[path = "../src/futex/lock.rs"]
mod lock;
#[path = "../src/task/protocol/permit.rs"]
mod permit;

use actor_lock::{ActorLock, Link};
use apus_abi::Object;
use counts::Counts;
use idlers::{Idlers, Summons};
use loom::cell::UnsafeCell;
use loom::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use loom::sync::atomic::{self, AtomicU32, AtomicU64, AtomicUsize};
use loom::sync::{Condvar, Mutex};
use loom::thread;
use permit::Permit;
use std::sync::Arc;

/// Runs `body` on several threads at once, and gives their results.
fn race<S: 'static, R: 'static>(shared: &Arc<S>, threads: usize, body: fn(&S, usize) -> R) -> Vec<R> {
    let spawn = |index| {
        let shared = shared.clone();
        thread::spawn(move || body(&shared, index))
    };
    let others: Vec<_> = (1..threads).map(spawn).collect();
    let first = body(shared, 0);
    std::iter::once(first).chain(others.into_iter().map(|other| other.join().unwrap())).collect()
}

/// Explores the interleavings in which running threads are interrupted at most three times.
fn bounded_model(body: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(body);
}

#[test]
fn an_actor_runs_every_job_once_and_alone() {
    loom::model(|| {
        let shared = Arc::new((ActorLock::default(), <[Link; 3]>::default(), UnsafeCell::new(Vec::new())));
        race(&shared, 3, |(lock, links, log), index| {
            let mut holder = lock.lock_or_wait(&links[index], index as u8 / 2).then_some(&raw const links[index]);
            while let Some(job) = holder {
                log.with_mut(|log| unsafe { (*log).push(job) });
                holder = unsafe { lock.unlock() };
            }
        });
        let mut log = shared.2.with(|log| unsafe { (*log).clone() });
        log.sort();
        assert_eq!(log, shared.1.each_ref().map(std::ptr::from_ref));
    });
}

#[test]
fn an_actor_serves_higher_priorities_first_and_equal_ones_in_order() {
    loom::model(|| {
        let (lock, links) = (ActorLock::default(), <[Link; 8]>::default());
        let arrive = |index: usize, priority| lock.lock_or_wait(&links[index], priority);
        let next = || unsafe { lock.unlock().map(|link| link.offset_from(links.as_ptr())) };
        assert!(arrive(0, 1) && !arrive(1, 1) && !arrive(2, 5) && !arrive(3, 1) && !arrive(4, 5));
        assert_eq!(next(), Some(2));
        assert!(!arrive(5, 3) && !arrive(6, 5) && !arrive(7, 9));
        assert_eq!(std::iter::from_fn(next).collect::<Vec<_>>(), [7, 4, 6, 5, 1, 3]);
    });
}

#[test]
fn exactly_one_side_resumes_a_task_and_sees_the_other() {
    loom::model(|| {
        let shared = Arc::new((Permit::default(), [UnsafeCell::new(0), UnsafeCell::new(0)]));
        let mut seen = race(&shared, 2, |(permit, cells), index| {
            cells[index].with_mut(|cell| unsafe { *cell = 1 });
            permit.arrive().then(|| cells[1 - index].with(|cell| unsafe { *cell }))
        });
        seen.sort();
        assert_eq!(seen, [None, Some(1)]);
    });
}

#[test]
fn no_job_is_stranded_while_the_workers_fall_asleep() {
    loom::model(|| {
        let shared = Arc::new((Idlers::default(), AtomicUsize::new(0)));
        shared.0.start_searching();
        shared.0.start_searching();
        let woke = race(&shared, 3, |(idlers, queue), index| {
            let has_job = if index == 0 {
                queue.store(1, Release);
                true
            } else {
                idlers.stop_searching(true) && queue.load(Acquire) == 1
            };
            has_job && idlers.summon() == Summons::Sleeper
        });
        assert_eq!(woke.iter().filter(|&&woke| woke).count(), 1);
    });
}

/// An object. `loom` has no accesses of mixed sizes, so each half of the word is changed through the whole of it.
struct Counted {
    counts: AtomicU64,
    /// How often it was destroyed, and freed. Using the object reads the first, and so races with a wrong `deinit`.
    events: [UnsafeCell<u32>; 2],
}

impl Counted {
    fn new(strong: u32, weak: u32) -> Arc<Self> {
        let counts = AtomicU64::new(u64::from(weak * Object::ONE_WEAK) << 32 | u64::from(strong));
        Arc::new(Self { counts, events: Default::default() })
    }

    fn happened(&self, event: usize) -> u32 {
        self.events[event].with(|count| unsafe { *count })
    }

    fn change(&self, shift: u32, order: atomic::Ordering, new: impl Fn(u32) -> u32) -> u32 {
        assert_eq!(self.happened(1), 0, "the counts were changed after the memory was freed");
        let replace =
            |both: u64| Some(both & !(0xffff_ffff << shift) | u64::from(new((both >> shift) as u32)) << shift);
        (self.counts.fetch_update(order, Relaxed, replace).unwrap() >> shift) as u32
    }

    fn free(&self) {
        assert_eq!(self.happened(0), 1);
        self.events[1].with_mut(|count| unsafe { *count += 1 });
    }

    fn use_and_release(&self) {
        assert_eq!(self.happened(0), 0);
        if self.release() {
            self.begin_destroying(self.state());
            self.events[0].with_mut(|count| unsafe { *count += 1 });
            if self.end_destroying() {
                self.free();
            }
        }
    }

    /// What a weak or an unowned reference does in its life.
    fn load_and_release_weakly(&self) {
        if self.revive() {
            self.use_and_release();
        }
        if self.weak_release() {
            self.free();
        }
    }
}

impl Counts for &Counted {
    fn add_strong(self, amount: u32) -> u32 {
        self.change(0, AcqRel, |old| old.wrapping_add(amount))
    }

    fn set_strong(self, count: u32) {
        self.change(0, Relaxed, |_| count);
    }

    fn state(self) -> u32 {
        (self.counts.load(Acquire) >> 32) as u32
    }

    fn add_state(self, amount: u32) -> u32 {
        self.change(32, AcqRel, |old| old.wrapping_add(amount))
    }

    fn set_state(self, state: u32) {
        self.change(32, Relaxed, |_| state);
    }

    fn retain_if(self, test: impl Fn(u32, u32) -> bool) -> bool {
        assert_eq!(self.happened(1), 0, "the counts were read after the memory was freed");
        let retain = |both: u64| test(both as u32, (both >> 32) as u32).then_some(both + 1);
        self.counts.fetch_update(AcqRel, Relaxed, retain).is_ok()
    }
}

fn check_life(strong: u32, weak: u32, body: fn(&Counted, usize)) {
    bounded_model(move || {
        let object = Counted::new(strong, weak);
        race(&object, (strong + weak) as usize, body);
        assert_eq!([object.happened(0), object.happened(1)], [1, 1]);
    });
}

#[test]
fn the_last_strong_reference_destroys_an_object_after_every_use() {
    check_life(3, 0, |object, _| object.use_and_release());
}

#[test]
fn weak_loads_never_revive_a_dying_object_and_its_memory_is_freed_once() {
    check_life(
        1,
        2,
        |object, index| if index == 0 { object.use_and_release() } else { object.load_and_release_weakly() },
    );
}

#[test]
fn a_weak_reference_may_be_made_while_another_thread_releases() {
    check_life(2, 0, |object, index| {
        let is_weak = index == 0 && !object.weak_retain();
        object.use_and_release();
        if is_weak {
            object.load_and_release_weakly();
        }
    });
}

// The kernel's futex, for `lock`.
const FOREVER: i64 = i64::MAX;
const SPINS: usize = 1;

loom::lazy_static! {
    static ref SLEEPERS: (Mutex<()>, Condvar) = Default::default();
}

fn wait(word: &AtomicU32, expected: u32, _deadline: i64) {
    let guard = SLEEPERS.0.lock().unwrap();
    if word.load(Relaxed) == expected {
        drop(SLEEPERS.1.wait(guard));
    }
}

fn wake(_word: *const AtomicU32) {
    let _guard = SLEEPERS.0.lock().unwrap();
    SLEEPERS.1.notify_one();
}

#[test]
fn a_mutex_admits_one_thread_at_a_time_and_leaves_none_asleep() {
    bounded_model(|| {
        let shared = Arc::new((AtomicU32::new(lock::FREE), UnsafeCell::new(0)));
        race(&shared, 3, |(word, total), _| {
            if !lock::try_lock(word) {
                lock::lock_contended(word);
            }
            total.with_mut(|total| unsafe { *total += 1 });
            unsafe { lock::unlock(word) };
        });
        assert_eq!(shared.1.with(|total| unsafe { *total }), 3);
    });
}
