//! Decides when workers sleep and wake. No job is left queued while all sleep, and none is woken while one searches.

use super::atomic::Ordering::SeqCst;
use super::atomic::{AtomicUsize, fence};

const SEARCHER: usize = 1;
const SLEEPER: usize = 1 << 32;

/// The number of workers that are looking for a job, and above it the number asleep.
#[derive(Default)]
pub struct Idlers(pub AtomicUsize);

#[derive(PartialEq)]
pub enum Summons {
    /// A searcher will find the job.
    Nobody,
    /// The caller must wake one sleeper, which now counts as searching.
    Sleeper,
    /// All are busy.
    NewWorker,
}

impl Idlers {
    /// Called after queueing a job.
    #[inline]
    pub fn summon(&self) -> Summons {
        fence(SeqCst);
        let wake = |counts: usize| (counts != 0 && counts.is_multiple_of(SLEEPER)).then(|| counts - SLEEPER + SEARCHER);
        match self.0.fetch_update(SeqCst, SeqCst, wake) {
            Ok(_) => Summons::Sleeper,
            Err(0) => Summons::NewWorker,
            Err(_) => Summons::Nobody,
        }
    }

    pub fn start_searching(&self) {
        self.0.fetch_add(SEARCHER, SeqCst);
    }

    /// A searcher found a job, or is about to sleep. If it was the last, which this returns, it must look at the queues
    /// once more and `summon` for any job there.
    pub fn stop_searching(&self, sleeps: bool) -> bool {
        let old = self.0.fetch_add(if sleeps { SLEEPER - SEARCHER } else { SEARCHER.wrapping_neg() }, SeqCst);
        fence(SeqCst);
        old % SLEEPER == SEARCHER
    }
}
