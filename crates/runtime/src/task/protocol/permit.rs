//! The meeting of a task that is about to suspend and the one event that wakes it, in either order.

use super::atomic::AtomicUsize;
use super::atomic::Ordering::{AcqRel, Relaxed};

#[derive(Default)]
pub struct Permit(AtomicUsize);

impl Permit {
    /// Called once by each side. Whichever arrives second gets true, and must make the task run.
    #[inline]
    pub fn arrive(&self) -> bool {
        let is_second = self.0.swap(1, AcqRel) == 1;
        if is_second {
            self.0.store(0, Relaxed);
        }
        is_second
    }
}
