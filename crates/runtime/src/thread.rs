//! State that each thread keeps, and running on a fresh stack.

use apus_abi::{Object, ThreadState};
use core::arch::{asm, global_asm};

#[repr(C)]
pub struct Thread {
    pub shared: ThreadState,
    /// How many objects are being destroyed, one inside another.
    pub destroy_depth: usize,
    spare_stack: *mut u8,
    pub tasks: crate::task::ThreadTasks,
    /// Words from the system, fetched many at a time.
    pub random: [u64; 32],
    pub random_left: usize,
}

// Stable Rust has no thread-locals without `std`, and generated code needs the symbol too.
global_asm!(
    ".section .tbss,\"awT\",@nobits",
    ".globl apus_thread",
    ".type apus_thread,@object",
    ".p2align 6",
    "apus_thread: .zero {size}",
    ".size apus_thread, {size}",
    ".text",
    size = const size_of::<Thread>(),
);

#[inline(always)]
pub fn current() -> *mut Thread {
    let thread;
    unsafe {
        asm!("mov {0}, fs:0", "lea {0}, [{0} + apus_thread@tpoff]", out(reg) thread, options(pure, nomem, nostack, preserves_flags));
    }
    thread
}

const STACK_BYTES: usize = 8 << 20;
const GUARD_BYTES: usize = 4096;

/// Calls `function(object)` on a stack of its own, so that recursion is bounded by memory alone.
#[cold]
#[inline(never)]
pub unsafe fn on_new_stack(function: unsafe extern "C" fn(*mut Object), object: *mut Object) {
    let mut stack = core::mem::take(&mut (*current()).spare_stack);
    if stack.is_null() {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        stack = libc::mmap(core::ptr::null_mut(), STACK_BYTES, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0).cast();
        if stack.cast() == libc::MAP_FAILED {
            crate::heap::out_of_memory();
        }
        libc::mprotect(stack.cast(), GUARD_BYTES, libc::PROT_NONE);
    }
    asm!(
        "mov r12, rsp", "mov rsp, {top}", "call {function}", "mov rsp, r12",
        top = in(reg) stack.add(STACK_BYTES), function = in(reg) function, in("rdi") object, out("r12") _,
        clobber_abi("C"),
    );
    let older = core::mem::replace(&mut (*current()).spare_stack, stack);
    if !older.is_null() {
        libc::munmap(older.cast(), STACK_BYTES);
    }
}
