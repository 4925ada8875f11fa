//! An actor is a lock whose waiters are tasks. Unlocking hands it straight to the one that has waited longest
//! among those of the highest priority.

use super::atomic::AtomicUsize;
use super::atomic::Ordering::{Acquire, Relaxed, Release};

const IDLE: usize = 0;
/// Locked, with no new arrivals. It also ends their list.
pub const LOCKED: usize = 1;

/// The lock knows a waiter only by the address of its link.
#[derive(Default)]
pub struct Link {
    pub next: AtomicUsize,
    /// The priority in the low byte. Above it, in the first of the queued waiters of a priority, the last of them.
    run: AtomicUsize,
}

impl Link {
    fn address(&self) -> usize {
        core::ptr::from_ref(self) as usize
    }

    fn priority(&self) -> u8 {
        self.run.load(Relaxed) as u8
    }

    unsafe fn last<'a>(&self) -> &'a Link {
        &*((self.run.load(Relaxed) >> 8) as *const Link)
    }

    fn set_run(&self, last: &Link, priority: u8) {
        self.run.store(last.address() << 8 | usize::from(priority), Relaxed);
    }
}

#[repr(C)]
#[derive(Default)]
pub struct ActorLock {
    /// `IDLE`, `LOCKED`, or the newest of the waiters that the holder has not yet seen.
    pub state: AtomicUsize,
    /// The first of the waiters that it has seen, or zero. Only the holder uses this.
    pub queue: AtomicUsize,
}

impl ActorLock {
    /// Takes the lock, or else queues the waiter, which another thread may at once be given.
    #[inline]
    pub fn lock_or_wait(&self, waiter: &Link, priority: u8) -> bool {
        let mut state = IDLE;
        loop {
            let outcome = if state == IDLE {
                self.state.compare_exchange(IDLE, LOCKED, Acquire, Relaxed)
            } else {
                waiter.set_run(waiter, priority);
                waiter.next.store(state, Relaxed);
                self.state.compare_exchange(state, waiter.address(), Release, Relaxed)
            };
            match outcome {
                Ok(old) => return old == IDLE,
                Err(current) => state = current,
            }
        }
    }

    /// Gives up the lock, and returns the waiter that now holds it.
    #[inline]
    pub unsafe fn unlock(&self) -> Option<*const Link> {
        if self.queue.load(Relaxed) == 0 {
            self.state.compare_exchange(LOCKED, IDLE, Release, Relaxed).err()?;
            self.admit_arrivals();
        } else if self.state.load(Relaxed) != LOCKED {
            self.admit_arrivals();
        }
        let first = &*(self.queue.load(Relaxed) as *const Link);
        let next = first.next.load(Relaxed);
        if !core::ptr::eq(first.last(), first) {
            (*(next as *const Link)).set_run(first.last(), first.priority());
        }
        self.queue.store(next, Relaxed);
        Some(first)
    }

    unsafe fn admit_arrivals(&self) {
        let (mut oldest, mut arrival) = (0, self.state.swap(LOCKED, Acquire));
        while arrival != LOCKED {
            let link = &*(arrival as *const Link);
            let older = link.next.load(Relaxed);
            link.next.store(oldest, Relaxed);
            (oldest, arrival) = (arrival, older);
        }
        while let Some(link) = (oldest as *const Link).as_ref() {
            oldest = link.next.load(Relaxed);
            self.enqueue(link);
        }
    }

    /// Takes one step for each priority that is waiting.
    unsafe fn enqueue(&self, link: &Link) {
        let mut place = &self.queue;
        while let Some(first) = (place.load(Relaxed) as *const Link).as_ref()
            && first.priority() >= link.priority()
        {
            place = &first.last().next;
            if first.priority() == link.priority() {
                first.set_run(link, link.priority());
                break;
            }
        }
        link.next.store(place.load(Relaxed), Relaxed);
        place.store(link.address(), Relaxed);
    }
}
