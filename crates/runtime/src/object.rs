//! The life of an object: allocation, strong and weak counts, destruction.

mod counts;

use crate::atomic;
use crate::statistics::Counter;
use crate::types::Ty;
use crate::{heap, thread, trap, value};
use apus_abi::{Kind, Metadata, Object, Site};
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicU32, AtomicU64};
use counts::Counts;

/// In `strong` during destruction, a step towards freeing an object with an isolated `deinit`.
const POSTPONED: u32 = 1 << 28;

#[repr(C, align(16))]
pub struct EmptyStorage(Object, [u8; 64]);

#[unsafe(no_mangle)]
static mut apus_empty_storage: EmptyStorage =
    EmptyStorage(Object { metadata: null(), strong: Object::IMMORTAL, state: Object::PINNED }, [0; 64]);

/// Whether a word is an object, rather than nil, an enum's empty case or tagged data.
#[inline(always)]
fn is_counted(object: *mut Object) -> bool {
    object as isize >= 4096
}

/// Adds to a count and returns its old value.
#[inline(always)]
unsafe fn add(count: *mut u32, amount: u32) -> u32 {
    if atomic::is_needed() {
        AtomicU32::from_ptr(count).fetch_add(amount, AcqRel)
    } else {
        count.replace((*count).wrapping_add(amount))
    }
}

/// The counts of an object whose memory has not been freed.
#[derive(Clone, Copy)]
struct Header(*mut Object);

impl Header {
    #[inline(always)]
    fn halves(self) -> &'static [AtomicU32; 2] {
        unsafe { &*(&raw const (*self.0).strong).cast() }
    }
}

impl Counts for Header {
    #[inline(always)]
    fn add_strong(self, amount: u32) -> u32 {
        let count = self.halves()[0].as_ptr();
        let is_shared = self.halves()[1].load(Relaxed) & Object::CONFINED == 0;
        unsafe { if is_shared { add(count, amount) } else { count.replace((*count).wrapping_add(amount)) } }
    }

    #[inline(always)]
    fn set_strong(self, count: u32) {
        self.halves()[0].store(count, Relaxed);
    }

    #[inline(always)]
    fn state(self) -> u32 {
        self.halves()[1].load(Acquire)
    }

    #[inline(always)]
    fn add_state(self, amount: u32) -> u32 {
        unsafe { add(self.halves()[1].as_ptr(), amount) }
    }

    #[inline(always)]
    fn set_state(self, state: u32) {
        self.halves()[1].store(state, Relaxed);
    }

    #[inline(always)]
    fn retain_if(self, test: impl Fn(u32, u32) -> bool) -> bool {
        let [strong, state] = self.halves();
        if !atomic::is_needed() {
            let passes = test(strong.load(Relaxed), state.load(Relaxed));
            self.set_strong(strong.load(Relaxed) + u32::from(passes));
            return passes;
        }
        let both = unsafe { AtomicU64::from_ptr(self.halves().as_ptr().cast_mut().cast()) };
        both.fetch_update(AcqRel, Relaxed, |both| test(both as u32, (both >> 32) as u32).then_some(both + 1)).is_ok()
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_allocate_object(metadata: *const Metadata, size: usize) -> *mut Object {
    Counter::LiveObjects.add(1);
    let object = heap::allocate(size).cast::<Object>();
    object.write(Object { metadata, strong: 1, state: Object::size_class(size) as u32 });
    object
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_instance_size(class: Ty) -> usize {
    class.details().layout.size
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_allocate_instance(class: Ty) -> *mut Object {
    let object = apus_allocate_object(class.as_ptr(), apus_instance_size(class));
    if class.role() == apus_abi::Role::Actor {
        box_value(object).write_bytes(0, Object::ACTOR_SIZE - Object::SIZE);
    }
    object
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_allocate_box(ty: Ty) -> *mut Object {
    apus_allocate_object(ty.wrapped(Kind::Box).as_ptr(), Object::SIZE + ty.size())
}

pub unsafe fn box_value(object: *mut Object) -> *mut u8 {
    object.add(1).cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_destroy_box(object: *mut Object) {
    value::apus_destroy(box_value(object), Ty::of(object).arguments()[0]);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_retain(object: *mut Object) {
    if is_counted(object) {
        Counter::Retains.add(1);
        Header(object).add_strong(1);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_release(object: *mut Object) {
    Counter::Releases.add(is_counted(object).into());
    if is_counted(object) && Header(object).release() {
        apus_destroy_object(object);
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn apus_destroy_object(object: *mut Object) {
    let state = Header(object).state();
    let Some(destroy) = (*(*object).metadata).ty.destroy else { return free(object) };
    if state >= Object::ONE_WEAK || thread::is_stack_low() {
        return destroy_carefully(object, destroy);
    }
    Header(object).begin_destroying(state);
    destroy(object);
    finish_destroying(object);
}

#[inline(never)]
unsafe fn destroy_carefully(object: *mut Object, destroy: unsafe extern "C" fn(*mut Object)) {
    Header(object).begin_destroying(Header(object).state());
    thread::with_enough_stack(destroy, object);
    finish_destroying(object);
}

#[inline(always)]
unsafe fn finish_destroying(object: *mut Object) {
    if (*object).strong > Object::IMMORTAL { apus_finish_deinit(object) } else { free(object) }
}

#[inline(always)]
unsafe fn free(object: *mut Object) {
    let state = Header(object).state();
    if state & (Object::PINNED | !(Object::ONE_WEAK - 1)) == 0 {
        free_memory(object, state)
    } else {
        apus_free_object(object)
    }
}

/// Keeps an object whose `destroy` will finish later, on its actor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_postpone_free(object: *mut Object) {
    (*object).strong += POSTPONED;
}

/// Called both when `destroy` returns and when its postponed part ends. The later one frees the object.
#[cold]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_finish_deinit(object: *mut Object) {
    match (add(&raw mut (*object).strong, POSTPONED) - Object::IMMORTAL) / POSTPONED {
        0 => trap::fail(b"An object was deallocated while its deinit had left a strong reference to it"),
        1 => {}
        _ => apus_free_object(object),
    }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn apus_free_object(object: *mut Object) {
    if Header(object).end_destroying() {
        free_memory(object, (*object).state);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_abandon_object(object: *mut Object, class: Ty) {
    for subclass in Ty::of(object).ancestry().take_while(|&ancestor| ancestor != class) {
        value::count::<false>(object.cast(), &subclass.details().steps);
    }
    apus_free_object(object);
}

#[inline(always)]
unsafe fn free_memory(object: *mut Object, state: u32) {
    if state & Object::PINNED == 0 {
        Counter::LiveObjects.add(-1);
        heap::free(object.cast(), (state & Object::SIZE_CLASS) as usize);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_weak_retain(object: *mut Object) {
    if is_counted(object) && Header(object).weak_retain() {
        // With a wrapped count, the memory can never be known to be unused.
        AtomicU32::from_ptr(&raw mut (*object).state).fetch_or(Object::PINNED, Relaxed);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_weak_release(object: *mut Object) {
    if is_counted(object) && Header(object).weak_release() {
        free_memory(object, (*object).state);
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_weak_load(object: *mut Object) -> *mut Object {
    if !object.is_null() && Header(object).revive() { object } else { null_mut() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_unowned_load(object: *mut Object, site: *const Site) -> *mut Object {
    if apus_weak_load(object) != object {
        trap::fail_at(site, b"Attempted to read an unowned reference but the object was already deallocated");
    }
    object
}
