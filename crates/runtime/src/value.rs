//! Copies, destroys and switches on values whose type is known only at run time.

use crate::types::{Operation, Step, Ty};
use crate::{existential, object};
use alloc::vec;
use apus_abi::{EnumTag, Object};

/// Runs `body` with aligned, uninitialized room for a value.
#[inline]
pub fn with_scratch<R>(size: usize, body: impl FnOnce(*mut u8) -> R) -> R {
    let mut small = core::mem::MaybeUninit::<[u128; 4]>::uninit();
    let mut large = if size > size_of_val(&small) { vec![0u128; size.div_ceil(16)] } else { vec![] };
    body(if large.is_empty() { small.as_mut_ptr().cast() } else { large.as_mut_ptr().cast() })
}

#[inline(always)]
pub unsafe fn move_bytes(destination: *mut u8, source: *const u8, size: usize) {
    match size {
        8 => destination.cast::<u64>().write_unaligned(source.cast::<u64>().read_unaligned()),
        16 => destination.cast::<[u64; 2]>().write_unaligned(source.cast::<[u64; 2]>().read_unaligned()),
        _ => destination.copy_from(source, size),
    }
}

/// Retains or releases everything that a value refers to.
#[inline]
pub unsafe fn count<const RETAIN: bool>(value: *mut u8, steps: &[Step]) {
    for step in steps {
        let part = value.add(step.offset);
        match step.operation {
            Operation::Strong if RETAIN => object::apus_retain(*part.cast::<*mut Object>()),
            Operation::Strong => object::apus_release(*part.cast::<*mut Object>()),
            operation => count_compound::<RETAIN>(part, operation),
        }
    }
}

#[inline(never)]
unsafe fn count_compound<const RETAIN: bool>(part: *mut u8, operation: Operation) {
    match operation {
        Operation::Strong => unreachable!("`count` handles plain references"),
        Operation::Weak if RETAIN => object::apus_weak_retain(*part.cast()),
        Operation::Weak => object::apus_weak_release(*part.cast()),
        Operation::Existential if RETAIN => existential::apus_retain_existential(part.cast()),
        Operation::Existential => existential::apus_release_existential(part.cast()),
        Operation::Enum(ty) => {
            let steps = &ty.details().parts[apus_enum_case(part, ty)].steps;
            if !steps.is_empty() {
                with_payload(part, ty, |payload| count::<RETAIN>(payload, steps));
            }
        }
        Operation::FixedArray(ty) => {
            let (length, element) = ty.fixed_array();
            let stride = element.layout().stride();
            (0..length).for_each(|index| count::<RETAIN>(part.add(index * stride), element.steps()));
        }
        Operation::Deinit(_) if RETAIN => crate::trap::fail(b"A noncopyable value cannot be copied"),
        Operation::Deinit(ty) => {
            if let Some(descriptor) = ty.descriptor() {
                let deinit: unsafe extern "C" fn(*mut u8, Ty) = core::mem::transmute(descriptor.destroy);
                deinit(part, ty.complete());
            }
        }
    }
}

pub unsafe fn retain(value: *mut u8, ty: Ty) {
    if !ty.is_trivial() {
        count::<true>(value, ty.steps());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_copy(destination: *mut u8, source: *const u8, ty: Ty) {
    move_bytes(destination, source, ty.size());
    retain(destination, ty);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_destroy(value: *mut u8, ty: Ty) {
    if !ty.is_trivial() {
        count::<false>(value, ty.steps());
    }
}

unsafe fn read(place: *const u8, bytes: usize) -> u64 {
    match bytes {
        1 => place.read().into(),
        2 => place.cast::<u16>().read_unaligned().into(),
        4 => place.cast::<u32>().read_unaligned().into(),
        _ => place.cast::<u64>().read_unaligned(),
    }
}

unsafe fn write(place: *mut u8, bytes: usize, bits: u64) {
    match bytes {
        1 => place.write(bits as u8),
        2 => place.cast::<u16>().write_unaligned(bits as u16),
        4 => place.cast::<u32>().write_unaligned(bits as u32),
        _ => place.cast::<u64>().write_unaligned(bits),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_enum_case(value: *const u8, ty: Ty) -> usize {
    match ty.details().tag {
        EnumTag::None => 0,
        EnumTag::Field { offset, bytes, shift } => (read(value.add(offset), bytes) >> shift) as usize,
        EnumTag::Niche { offset, bytes, start, empty_cases, payload_case } => {
            match read(value.add(offset), bytes).wrapping_sub(start) as usize {
                index if index >= empty_cases => payload_case,
                index => index + usize::from(index >= payload_case),
            }
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_set_enum_case(value: *mut u8, case: usize, ty: Ty) {
    match ty.details().tag {
        EnumTag::Field { offset, bytes, shift } => set_tag_field(value.add(offset), bytes, shift, case),
        EnumTag::Niche { offset, bytes, start, payload_case, .. } if case != payload_case => {
            write(value.add(offset), bytes, start + (case - usize::from(case > payload_case)) as u64);
        }
        _ => {}
    }
}

unsafe fn set_tag_field(field: *mut u8, bytes: usize, shift: u32, case: usize) {
    write(field, bytes, read(field, bytes) & ((1 << shift) - 1) | (case as u64) << shift);
}

/// Lends an enum's payload, free of any tag bits that were stored inside it.
pub unsafe fn with_payload<R>(value: *mut u8, ty: Ty, body: impl FnOnce(*mut u8) -> R) -> R {
    let size = ty.details().layout.size;
    match ty.details().tag {
        EnumTag::Field { offset, bytes, shift }
            if ty.descriptor().is_some_and(|enumeration| !enumeration.is_dependent) =>
        {
            with_scratch(size, |copy| {
                move_bytes(copy, value, size);
                set_tag_field(copy.add(offset), bytes, shift, 0);
                body(copy)
            })
        }
        _ => body(value),
    }
}
