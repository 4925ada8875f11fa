//! Memory: mimalloc, behind a short free list for each thread and small size, which generated code pops inline.
//!
//! With `APUS_HEAP=system` in the environment every block comes from `malloc` and goes back to `free`, where valgrind
//! sees it.

use crate::statistics::Counter;
use crate::thread;
use apus_abi::Object;
use core::alloc::{GlobalAlloc, Layout};
use libmimalloc_sys::{mi_free, mi_good_size, mi_malloc, mi_malloc_aligned};

/// Blocks beyond this many go back to mimalloc, which can reuse them for other sizes.
static mut LONGEST_FREE_LIST: usize = 4096;

/// Must come before the first allocation.
pub unsafe fn start() {
    let choice = libc::getenv(c"APUS_HEAP".as_ptr());
    if !choice.is_null() && core::ffi::CStr::from_ptr(choice) == c"system" {
        LONGEST_FREE_LIST = 0;
    }
}

#[inline(always)]
unsafe fn is_system() -> bool {
    LONGEST_FREE_LIST == 0
}

#[inline(always)]
unsafe fn give_back(block: *mut u8) {
    if is_system() { libc::free(block.cast()) } else { mi_free(block.cast()) }
}

#[repr(C)]
struct FreeBlock {
    next: *mut FreeBlock,
    /// How many blocks follow, so that allocation need not count.
    followers: usize,
}

#[cold]
pub fn out_of_memory() -> ! {
    crate::trap::fail(b"Out of memory")
}

#[inline(always)]
fn checked(block: *mut core::ffi::c_void) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    block.cast()
}

#[inline(always)]
pub unsafe fn allocate(size: usize) -> *mut u8 {
    Counter::HeapAllocations.add(1);
    let list = (*thread::current()).shared.free_lists.get_unchecked_mut(Object::size_class(size));
    let block = *list;
    if block.is_null() {
        let size = size.checked_next_multiple_of(Object::ALIGNMENT).unwrap_or(size);
        return checked(if is_system() { libc::malloc(size) } else { mi_malloc(size) });
    }
    *list = (*block.cast::<FreeBlock>()).next.cast();
    block
}

#[inline(always)]
pub unsafe fn free(block: *mut u8, size_class: usize) {
    let list = (*thread::current()).shared.free_lists.get_unchecked_mut(size_class);
    let next = list.cast::<FreeBlock>();
    let followers = next.as_ref().map_or(0, |next| next.followers + 1);
    if size_class == 0 || followers == LONGEST_FREE_LIST {
        return give_back(block);
    }
    block.cast::<FreeBlock>().write(FreeBlock { next, followers });
    *list = block;
}

/// The size that an object of `size` bytes really gets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_good_size(size: usize) -> usize {
    if size <= Object::LARGEST_SMALL { size.next_multiple_of(Object::ALIGNMENT) } else { mi_good_size(size) }
}

/// Unsafe pointers use the C heap, because programs hand them to `free` and deallocate what `malloc` gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_allocate(size: usize, alignment: usize) -> *mut u8 {
    Counter::HeapAllocations.add(1);
    checked(libc::memalign(alignment.max(Object::ALIGNMENT), size.max(1)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_deallocate(block: *mut u8) {
    libc::free(block.cast());
}

struct Mimalloc;

#[global_allocator]
static ALLOCATOR: Mimalloc = Mimalloc;

unsafe impl GlobalAlloc for Mimalloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (size, alignment) = (layout.size(), layout.align());
        checked(if is_system() { libc::memalign(alignment, size) } else { mi_malloc_aligned(size, alignment) })
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        give_back(block);
    }
}
