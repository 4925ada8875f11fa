//! Blocking a thread on a word, and a mutex made of one.

mod lock;

use crate::atomic;
use crate::statistics::Counter;
use core::cell::UnsafeCell;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;
use lock::{FREE, HELD};

pub const FOREVER: i64 = i64::MAX;

pub fn now() -> i64 {
    unsafe { crate::process::apus_now(libc::CLOCK_MONOTONIC as isize) }
}

/// Sleeps while the word is `expected`, at most until a time on the monotonic clock. May return early.
pub fn wait(word: &AtomicU32, expected: u32, deadline: i64) {
    let time = libc::timespec { tv_sec: deadline.max(0) / 1_000_000_000, tv_nsec: deadline.max(0) % 1_000_000_000 };
    let timeout = if deadline == FOREVER { core::ptr::null() } else { &raw const time };
    let operation = libc::FUTEX_WAIT_BITSET | libc::FUTEX_PRIVATE_FLAG;
    unsafe {
        libc::syscall(
            libc::SYS_futex,
            word.as_ptr(),
            operation,
            expected,
            timeout,
            0usize,
            libc::FUTEX_BITSET_MATCH_ANY,
        )
    };
}

/// Wakes one sleeper. The word's memory may already have been freed.
pub fn wake(word: *const AtomicU32) {
    unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG, 1) };
}

/// How many times a thread looks at a held mutex before it sleeps.
const SPINS: usize = 40;

#[unsafe(no_mangle)]
pub extern "C" fn apus_mutex_try_lock(word: &AtomicU32) -> bool {
    Counter::LockOperations.add(1);
    if atomic::is_needed() {
        return lock::try_lock(word);
    }
    let is_free = word.load(Relaxed) == FREE;
    word.store(HELD, Relaxed);
    is_free
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_mutex_lock(word: &AtomicU32) {
    if !apus_mutex_try_lock(word) {
        lock_contended(word);
    }
}

#[cold]
fn lock_contended(word: &AtomicU32) {
    if crate::sync::is_single_threaded() {
        crate::trap::fail(b"A mutex was locked again by the thread that holds it");
    }
    lock::lock_contended(word);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_mutex_unlock(word: *const AtomicU32) {
    Counter::LockOperations.add(1);
    if atomic::is_needed() { lock::unlock(word) } else { (*word).store(FREE, Relaxed) }
}

pub struct Mutex<T>(AtomicU32, UnsafeCell<T>);

unsafe impl<T> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(AtomicU32::new(FREE), UnsafeCell::new(value))
    }

    /// The value, for a thread that is inside `with`.
    pub fn held(&self) -> *const T {
        self.1.get()
    }

    #[inline(always)]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        apus_mutex_lock(&self.0);
        let result = body(unsafe { &mut *self.1.get() });
        unsafe { apus_mutex_unlock(&self.0) };
        result
    }
}
