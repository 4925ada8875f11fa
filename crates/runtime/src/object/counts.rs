//! How threads agree on when an object is destroyed and when its memory is freed. `tests/models.rs` checks this very
//! file with `loom`'s atomics.
//!
//! Whoever takes the strong count to zero destroys the object. Weak and unowned references keep only its memory, which
//! is freed by whoever sees both `DEAD` and no weak count.

use apus_abi::Object;

/// The two halves of an object's second word. Additions are atomic, acquire and release, and give the old value.
pub trait Counts: Copy {
    fn add_strong(self, amount: u32) -> u32;
    fn set_strong(self, count: u32);
    /// An acquiring load.
    fn state(self) -> u32;
    fn add_state(self, amount: u32) -> u32;
    fn set_state(self, state: u32);
    /// Adds one to the strong count if, at the same instant, it and the state pass a test.
    fn retain_if(self, test: impl Fn(u32, u32) -> bool) -> bool;

    /// Returns whether the caller must destroy the object.
    #[inline(always)]
    fn release(self) -> bool {
        self.add_strong(u32::MAX) == 1
    }

    /// Makes the object immortal for its `deinit`, which may retain and release it.
    #[inline(always)]
    fn begin_destroying(self, state: u32) {
        if state < Object::ONE_WEAK {
            self.set_state(state | Object::DEINITIALIZING);
        } else {
            // A weak reference lets another thread see the object now. It must find the flag before the count.
            self.add_state(Object::DEINITIALIZING);
        }
        self.set_strong(Object::IMMORTAL);
    }

    /// Returns whether the caller must free the memory.
    #[inline(always)]
    fn end_destroying(self) -> bool {
        self.set_strong(0);
        self.state() < Object::ONE_WEAK || self.add_state(Object::DEAD) < Object::ONE_WEAK
    }

    /// Returns whether the count has wrapped.
    #[inline(always)]
    fn weak_retain(self) -> bool {
        self.add_state(Object::ONE_WEAK).checked_add(Object::ONE_WEAK).is_none()
    }

    /// Returns whether the caller must free the memory.
    #[inline(always)]
    fn weak_release(self) -> bool {
        let state = self.add_state(Object::ONE_WEAK.wrapping_neg()).wrapping_sub(Object::ONE_WEAK);
        state < Object::ONE_WEAK && state & Object::DEAD != 0
    }

    /// Makes a strong reference from a weak or unowned one, unless destruction has begun.
    #[inline(always)]
    fn revive(self) -> bool {
        self.retain_if(|strong, state| strong != 0 && state & Object::DEINITIALIZING == 0)
    }
}
