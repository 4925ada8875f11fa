//! What `std` would provide: a lock, an allocator and a panic handler.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::UnsafeCell;

pub struct Mutex<T>(UnsafeCell<libc::pthread_mutex_t>, UnsafeCell<T>);

unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER), UnsafeCell::new(value))
    }

    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        unsafe {
            libc::pthread_mutex_lock(self.0.get());
            let result = body(&mut *self.1.get());
            libc::pthread_mutex_unlock(self.0.get());
            result
        }
    }
}

unsafe extern "C" {
    fn apus_allocate(size: usize, alignment: usize) -> *mut u8;
    fn apus_deallocate(block: *mut u8);
    fn apus_abort(message: *const u8) -> !;
}

struct RuntimeHeap;

#[global_allocator]
static ALLOCATOR: RuntimeHeap = RuntimeHeap;

unsafe impl GlobalAlloc for RuntimeHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        apus_allocate(layout.size(), layout.align())
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        apus_deallocate(block);
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let message = alloc::format!("Regex matching failed: {}\0", info.message());
    unsafe { apus_abort(message.as_ptr()) }
}
