//! Heap objects and the other records that running code creates.

use crate::{Metadata, WitnessTable};
use core::ffi::{c_char, c_void};

/// The header of a class instance, box or closure context.
///
/// Counting is plain while `__libc_single_threaded` is nonzero and atomic after that:
/// - retain: `strong += 1`
/// - release: `strong -= 1`, and `Entry::DestroyObject` when that gives zero
/// - unique: `strong == 1`
///
/// Immortal objects live in writable memory and are counted like any other, from `IMMORTAL_COUNTS`.
///
/// A box is a header and a value at `Layout::offset_after(Object::SIZE)`. A closure context is a header and whatever
/// the compiler likes. The runtime reads only `Type::destroy`, the first word, from the metadata of either.
///
/// A weak or unowned reference is the plain reference (null for a weak `nil`), followed by its witness tables if it
/// is an existential. It holds a weak count, which keeps the memory but not the object alive, and moves bitwise.
#[repr(C)]
pub struct Object {
    pub metadata: *const Metadata,
    pub strong: u32,
    /// The size class, the flags and the weak count.
    pub state: u32,
}

impl Object {
    pub const SIZE: usize = 16;
    /// An actor's fields start here. The words after its header are its lock and queue, which start as zero.
    pub const ACTOR_SIZE: usize = 32;
    /// The part of `state` that holds `size_class`.
    pub const SIZE_CLASS: u32 = 0x1f;
    /// The memory is never given back to the heap: it is static or on the stack.
    pub const PINNED: u32 = 0x20;
    pub const DEINITIALIZING: u32 = 0x40;
    /// The object never reaches another thread, so its counting is always plain.
    pub const CONFINED: u32 = 0x80;
    /// Destruction has finished, so the last weak reference frees the memory.
    pub const DEAD: u32 = 0x100;
    pub const ONE_WEAK: u32 = 0x200;
    /// A strong count that balanced counting never brings to one.
    pub const IMMORTAL: u32 = 1 << 31;
    /// The second word of a static object.
    pub const IMMORTAL_COUNTS: u64 = Self::IMMORTAL as u64 | (Self::PINNED as u64) << 32;
    /// The second word of a new object on the stack. Its last release runs `destroy` and leaves `strong` zero.
    pub const STACK_COUNTS: u64 = 1 | (Self::PINNED as u64) << 32;
    /// Every heap block is aligned to this.
    pub const ALIGNMENT: usize = 16;
    pub const LARGEST_SMALL: usize = 256;

    /// The free list for objects of `size` bytes, or zero when they are too large to have one.
    pub const fn size_class(size: usize) -> usize {
        if size <= Self::LARGEST_SMALL { size.div_ceil(Self::ALIGNMENT) } else { 0 }
    }

    /// The second word of a new heap object.
    pub const fn new_counts(size_class: usize) -> u64 {
        1 | (size_class as u64) << 32
    }
}

/// The thread-local variable `symbol::THREAD` (initial-exec).
///
/// Inline allocation for a nonzero size class `c`: take `p = free_lists[c]`; if it is null call
/// `Entry::AllocateObject`; otherwise set `free_lists[c] = *p` and store the metadata and `Object::new_counts(c)`.
#[repr(C)]
pub struct ThreadState {
    /// The innermost access in progress. While it is null, `Entry::CheckAccess` may be skipped.
    pub accesses: *mut Access,
    /// Where the program last called the library. Traps that have no position of their own report this one.
    pub site: *const Site,
    /// The frame that the running async function will resume. Optimized code keeps this only under `-g`.
    pub awaiter: *const AsyncFrame,
    /// The row of `Tally` counts that this thread's costs go to.
    pub tally_row: usize,
    pub free_lists: [*mut u8; Object::LARGEST_SMALL / Object::ALIGNMENT + 1],
}

/// An existential that is not class-bound, followed by one witness table for each protocol of its shape.
///
/// A value for which `Layout::fits_inline` holds is in the buffer. Otherwise the first word is a box, shared on copy.
#[repr(C)]
pub struct OpaqueExistential {
    pub buffer: [usize; 3],
    pub metadata: *const Metadata,
}

/// What `any Error` points to. The value is at `Layout::offset_after(size_of::<ErrorBox>())`.
#[repr(C)]
pub struct ErrorBox {
    pub header: Object,
    pub metadata: *const Metadata,
    pub table: *const WitnessTable,
}

/// Stack space for an access whose exclusivity is checked at run time. The runtime fills it, or optimized code does.
#[repr(C)]
pub struct Access {
    pub address: *const u8,
    pub next: *mut Access,
    pub site: *const Site,
    pub modifies: bool,
}

/// A place in the source that may trap. Either string may be null, and so may a pointer to a site.
#[repr(C)]
pub struct Site {
    pub message: *const c_char,
    pub file: *const c_char,
    pub line: u32,
    pub column: u32,
}

/// The start of an async function's frame, which is aligned to 16 bytes.
///
/// A function is entered at its ramp, `(caller: *AsyncFrame, task, arguments...)`, and finishes by tail-calling
/// `caller.resume(caller, task, threw)`, both in LLVM's `tailcc`. An async function of the runtime is the C function
/// `(frame, task, arguments...) -> bool`, called once all state is saved. True continues at once; false returns the
/// thread to the scheduler, and the task may by then be running elsewhere.
#[repr(C)]
pub struct AsyncFrame {
    pub resume: *const c_void,
    pub parent: *mut AsyncFrame,
}

/// The start of a task: the slab that its frames now come from.
///
/// - allocate a multiple of 16 bytes: advance `top` if that stays within `limit`, else call `Entry::TaskAllocate`
/// - free `p` and all that came after: `top = p` if `base <= p < limit`, else call `Entry::TaskFree`
#[repr(C)]
pub struct TaskStack {
    pub top: *mut u8,
    pub limit: *mut u8,
    pub base: *mut u8,
}
