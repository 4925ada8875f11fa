//! Blocking on file descriptors and signals, for Dispatch's sources and channels.

use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// For each signal, the `eventfd` that counts it, or zero.
static COUNTERS: [AtomicI32; 65] = [const { AtomicI32::new(0) }; _];

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_await_descriptor(descriptor: c_int, for_writing: bool, stop: c_int) -> isize {
    let events = if for_writing { libc::POLLOUT } else { libc::POLLIN };
    let mut watched =
        [(descriptor, events), (stop, libc::POLLIN)].map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    while libc::poll(watched.as_mut_ptr(), 2, -1) < 0 {}
    if watched[1].revents != 0 {
        return -1;
    }
    let mut bytes: c_int = 0;
    if !for_writing {
        libc::ioctl(descriptor, libc::FIONREAD, &mut bytes);
    }
    bytes as isize
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_transfer(
    descriptor: c_int,
    bytes: *mut c_void,
    count: usize,
    offset: i64,
    writes: bool,
) -> isize {
    let transfer = if writes { libc::pwritev2 } else { libc::preadv2 };
    loop {
        let done = transfer(descriptor, &libc::iovec { iov_base: bytes, iov_len: count }, 1, offset, 0);
        match *libc::__errno_location() {
            _ if done >= 0 => return done,
            libc::EAGAIN | libc::EINTR => _ = apus_await_descriptor(descriptor, writes, -1),
            error => return -error as isize,
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_signal_counter(signal: c_int) -> c_int {
    unsafe extern "C" fn count(signal: c_int) {
        let error = *libc::__errno_location();
        libc::eventfd_write(COUNTERS[signal as usize].load(Relaxed), 1);
        *libc::__errno_location() = error;
    }

    let Some(counter) = COUNTERS.get(signal as usize) else { crate::trap::fail(b"There is no such signal") };
    if counter.load(Relaxed) == 0 {
        counter.store(libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK), Relaxed);
    }
    libc::signal(signal, count as *const () as usize);
    counter.load(Relaxed)
}
