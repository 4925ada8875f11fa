//! A task's frames: a stack, kept in a chain of slabs that grow and are reused until the task finishes.

use super::Task;
use crate::heap;
use crate::statistics::Counter;
use apus_abi::{Object, TaskStack};
use core::ptr::null_mut;

const SMALLEST: usize = 512;
/// Slabs stop doubling at this size.
const LARGEST: usize = 256 << 10;

/// Allocated with the task, which it brings to a size that the heap does not round up.
pub type FirstSlab = [u128; 19];
const _: () = assert!(size_of::<Task>() == 512);

#[repr(C, align(16))]
pub struct Slab {
    previous: *mut Slab,
    next: *mut Slab,
    size: usize,
}

pub unsafe fn first(task: *mut Task) -> TaskStack {
    let base = (&raw mut (*task).first_slab).cast::<u8>();
    TaskStack { top: base, limit: base.add(size_of::<FirstSlab>()), base }
}

unsafe fn select(task: *mut Task, slab: *mut Slab) {
    (*task).slab = slab;
    (*task).stack = match slab.as_ref() {
        Some(header) => {
            TaskStack { top: slab.add(1).cast(), limit: slab.byte_add(header.size).cast(), base: slab.add(1).cast() }
        }
        None => first(task),
    };
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_allocate(task: *mut Task, size: usize) -> *mut u8 {
    Counter::AsyncFrames.add(1);
    if size > (*task).stack.limit.offset_from_unsigned((*task).stack.top) {
        let (previous, needed) = ((*task).slab, size_of::<Slab>() + size);
        let next = if previous.is_null() { &mut (*task).second_slab } else { &mut (*previous).next };
        if next.as_ref().is_none_or(|slab| slab.size < needed) {
            free_from(*next);
            let size = needed.max(previous.as_ref().map_or(SMALLEST, |slab| LARGEST.min(2 * slab.size)));
            Counter::TaskBytes.add(size as isize);
            *next = heap::allocate(size).cast();
            next.write(Slab { previous, next: null_mut(), size });
        }
        select(task, *next);
    }
    let frame = (*task).stack.top;
    (*task).stack.top = frame.add(size);
    frame
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_task_free(task: *mut Task, frame: *mut u8) {
    while !((*task).stack.base..=(*task).stack.limit).contains(&frame) {
        select(task, (*(*task).slab).previous);
    }
    (*task).stack.top = frame;
}

unsafe fn free_from(mut slab: *mut Slab) {
    while !slab.is_null() {
        let Slab { next, size, .. } = slab.read();
        Counter::TaskBytes.add(-(size as isize));
        heap::free(slab.cast(), Object::size_class(size));
        slab = next;
    }
}

pub unsafe fn free_all(task: *mut Task) {
    free_from((*task).second_slab);
}
