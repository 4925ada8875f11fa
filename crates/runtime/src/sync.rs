//! Locks and one-time initialization.

use core::cell::UnsafeCell;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Release};

unsafe extern "C" {
    static mut __libc_single_threaded: u8;
}

#[inline(always)]
pub fn is_single_threaded() -> bool {
    unsafe { __libc_single_threaded != 0 }
}

/// A mutex that its holder may take again.
pub struct Lock(UnsafeCell<libc::pthread_mutex_t>);
pub struct Guard(&'static Lock);

unsafe impl Sync for Lock {}

impl Lock {
    pub const fn new() -> Self {
        Self(UnsafeCell::new(libc::PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP))
    }

    pub fn lock(&'static self) -> Guard {
        unsafe { libc::pthread_mutex_lock(self.0.get()) };
        Guard(self)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        unsafe { libc::pthread_mutex_unlock(self.0.0.get()) };
    }
}

/// While the initializer runs, the token holds the address of its thread's state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_once(token: &AtomicUsize, initializer: unsafe extern "C" fn()) {
    const DONE: usize = 1;
    let this_thread = crate::thread::current() as usize;
    loop {
        match token.compare_exchange(0, this_thread, Acquire, Acquire) {
            Ok(_) => break,
            Err(DONE) => return,
            Err(owner) if owner == this_thread => {
                crate::trap::fail(b"A global variable's initial value depends on itself")
            }
            Err(_) => _ = libc::usleep(50),
        }
    }
    initializer();
    token.store(DONE, Release);
}
