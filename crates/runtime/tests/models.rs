//! Explores every interleaving of the scheduler's lock-free protocols.
// The threads of `loom` need not be `Send`: it checks each access to shared data itself.
#![allow(unsafe_op_in_unsafe_fn, clippy::arc_with_non_send_sync)]

#[path = "../src/task/protocol/actor_lock.rs"]
mod actor_lock;
#[path = "../src/task/protocol/idlers.rs"]
mod idlers;
#[path = "../src/task/protocol/permit.rs"]
mod permit;

use actor_lock::{ActorLock, Link};
use idlers::{Idlers, Summons};
use loom::cell::UnsafeCell;
use loom::sync::atomic::{self, AtomicUsize, Ordering::Acquire, Ordering::Release};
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

#[test]
fn an_actor_runs_every_job_once_and_alone() {
    loom::model(|| {
        let shared = Arc::new((ActorLock::default(), <[Link; 3]>::default(), UnsafeCell::new(Vec::new())));
        race(&shared, 3, |(lock, links, log), index| {
            let mut holder = lock.lock_or_wait(&links[index]).then_some(&raw const links[index]);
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
