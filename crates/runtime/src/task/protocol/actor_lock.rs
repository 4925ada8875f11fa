//! An actor is a lock whose waiters are tasks. Unlocking hands it straight to the one that has waited longest.

use super::atomic::AtomicUsize;
use super::atomic::Ordering::{Acquire, Relaxed, Release};

const IDLE: usize = 0;
/// Locked, with no new arrivals. It also ends their list.
pub const LOCKED: usize = 1;

/// How a waiter points to the next. The lock knows a waiter only by the address of its link.
pub type Link = AtomicUsize;

#[repr(C)]
#[derive(Default)]
pub struct ActorLock {
    /// `IDLE`, `LOCKED`, or the newest of the waiters that the holder has not yet seen.
    pub state: AtomicUsize,
    /// The oldest of the waiters that it has seen, or zero. Only the holder uses this.
    pub queue: AtomicUsize,
}

impl ActorLock {
    /// Takes the lock, or else queues the waiter, which another thread may at once be given.
    #[inline]
    pub fn lock_or_wait(&self, waiter: &Link) -> bool {
        let mut state = IDLE;
        loop {
            let outcome = if state == IDLE {
                self.state.compare_exchange(IDLE, LOCKED, Acquire, Relaxed)
            } else {
                waiter.store(state, Relaxed);
                self.state.compare_exchange(state, core::ptr::from_ref(waiter) as usize, Release, Relaxed)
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
        let mut oldest = self.queue.load(Relaxed);
        if oldest == 0 {
            self.state.compare_exchange(LOCKED, IDLE, Release, Relaxed).err()?;
            let mut arrival = self.state.swap(LOCKED, Acquire);
            while arrival != LOCKED {
                let link = &*(arrival as *const Link);
                let older = link.load(Relaxed);
                link.store(oldest, Relaxed);
                (oldest, arrival) = (arrival, older);
            }
        }
        self.queue.store((*(oldest as *const Link)).load(Relaxed), Relaxed);
        Some(oldest as *const Link)
    }
}
