//! Start-up, arguments, randomness and clocks.

use crate::trap;
use apus_abi::Image;
use core::ffi::{c_char, c_int};
use core::ptr::{null, null_mut};
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

static mut IMAGE: *const Image = null();
static mut ARGUMENTS: (usize, *mut *mut c_char) = (0, null_mut());
static HASH_SEED: AtomicU64 = AtomicU64::new(0);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_start(image: *const Image, count: usize, arguments: *mut *mut c_char) {
    crate::heap::start();
    IMAGE = image;
    ARGUMENTS = (count, arguments);
    let is_fixed = !libc::getenv(c"SWIFT_DETERMINISTIC_HASHING".as_ptr()).is_null();
    HASH_SEED.store(if is_fixed { 0x243f_6a88_85a3_08d3 } else { apus_random() }, Relaxed);
    crate::io::start();
    crate::task::start();
    crate::statistics::report_at_exit();
    catch_bad_accesses();
}

pub fn image() -> &'static Image {
    unsafe { &*IMAGE }
}

pub unsafe fn add_signal_stack() {
    const BYTES: usize = 120 << 10;
    // Not from the heap, where only the kernel would point to it and a leak checker would report it.
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let stack = libc::mmap(null_mut(), BYTES, access, kind, -1, 0);
    if stack != libc::MAP_FAILED {
        libc::sigaltstack(&libc::stack_t { ss_sp: stack, ss_flags: 0, ss_size: BYTES }, null_mut());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_exit() -> ! {
    libc::exit(0)
}

/// Lets a stack overflow, too, flush the output and say what happened.
unsafe fn catch_bad_accesses() {
    /// A fault this near the stack pointer is in the frame that was being made.
    const LARGEST_FRAME: usize = 1 << 20;

    unsafe extern "C" fn report(_: c_int, signal: &libc::siginfo_t, context: &libc::ucontext_t) {
        let register = |number: c_int| context.uc_mcontext.gregs[number as usize] as usize;
        let is_overflow = (signal.si_addr() as usize).abs_diff(register(libc::REG_RSP)) < LARGEST_FRAME;
        trap::write_to_stderr(match is_overflow {
            true => b"Fatal error: Stack overflow\n",
            false => b"Fatal error: Invalid memory access\n",
        });
        crate::backtrace::print(Some(register(libc::REG_RIP)));
    }

    let mut action: libc::sigaction = core::mem::zeroed();
    // In a library, the host program may have a handler of its own.
    libc::sigaction(libc::SIGSEGV, null(), &mut action);
    if action.sa_sigaction != libc::SIG_DFL {
        return;
    }
    add_signal_stack();
    action.sa_sigaction = report as *const () as usize;
    // Returning repeats the fault, which then kills the process.
    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
    libc::sigaction(libc::SIGSEGV, &action, null_mut());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_argument_count() -> usize {
    ARGUMENTS.0
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_arguments() -> *mut *mut c_char {
    ARGUMENTS.1
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_hash_seed() -> u64 {
    HASH_SEED.load(Relaxed)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_random() -> u64 {
    let thread = &mut *crate::thread::current();
    if thread.random_left == 0 {
        let wanted = size_of_val(&thread.random);
        if libc::getrandom(thread.random.as_mut_ptr().cast(), wanted, 0) != wanted as isize {
            trap::fail(b"The system has no source of random numbers");
        }
        thread.random_left = thread.random.len();
    }
    thread.random_left -= 1;
    thread.random[thread.random_left]
}

/// The nanoseconds on a POSIX clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_now(clock: isize) -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    libc::clock_gettime(clock as libc::clockid_t, &mut time);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
