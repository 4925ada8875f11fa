//! State that each thread keeps, and running on a fresh stack.

use apus_abi::{Object, ThreadState};
use core::arch::{asm, global_asm};

#[repr(C)]
pub struct Thread {
    pub shared: ThreadState,
    /// The complement of the address below which destruction moves to a new stack. Zero until it is first needed.
    stack_floor: usize,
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
    ".hidden apus_thread",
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
        asm!("mov {0}, fs:0", "add {0}, qword ptr [rip + apus_thread@gottpoff]", out(reg) thread, options(pure, nomem, nostack));
    }
    thread
}

const STACK_BYTES: usize = 8 << 20;
const GUARD_BYTES: usize = 4096;

/// How much of a stack of unknown size nested destruction may use, and how much of our own is left for a `deinit`.
const MARGIN: usize = 512 << 10;

#[inline(always)]
fn stack_pointer() -> usize {
    let pointer;
    unsafe { asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

#[inline(always)]
pub unsafe fn is_stack_low() -> bool {
    stack_pointer() < !(*current()).stack_floor
}

/// Calls `function(object)`, on a new stack if this one is low, so that recursion is bounded by memory alone.
#[inline(always)]
pub unsafe fn with_enough_stack(function: unsafe extern "C" fn(*mut Object), object: *mut Object) {
    if (*current()).stack_floor == 0 {
        (*current()).stack_floor = !(stack_pointer() - MARGIN);
    }
    if is_stack_low() { on_new_stack(function, object) } else { function(object) }
}

#[cold]
#[inline(never)]
unsafe fn on_new_stack(function: unsafe extern "C" fn(*mut Object), object: *mut Object) {
    let mut stack = core::mem::take(&mut (*current()).spare_stack);
    if stack.is_null() {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        stack = libc::mmap(core::ptr::null_mut(), STACK_BYTES, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0).cast();
        if stack.cast() == libc::MAP_FAILED {
            crate::heap::out_of_memory();
        }
        libc::mprotect(stack.cast(), GUARD_BYTES, libc::PROT_NONE);
    }
    let floor = core::mem::replace(&mut (*current()).stack_floor, !(stack as usize + MARGIN));
    asm!(
        // A backtrace cannot follow the change of stack.
        ".cfi_remember_state", ".cfi_undefined rip",
        "mov r12, rsp", "mov rsp, {top}", "call {function}", "mov rsp, r12",
        ".cfi_restore_state",
        top = in(reg) stack.add(STACK_BYTES), function = in(reg) function, in("rdi") object, out("r12") _,
        clobber_abi("C"),
    );
    (*current()).stack_floor = floor;
    let older = core::mem::replace(&mut (*current()).spare_stack, stack);
    if !older.is_null() {
        libc::munmap(older.cast(), STACK_BYTES);
    }
}
