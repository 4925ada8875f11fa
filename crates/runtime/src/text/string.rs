//! String's storage. `String.swift` describes its three forms.

use crate::{heap, object};
use apus_abi::Object;

const SMALL_CAPACITY: usize = 15;
/// The second word of an empty string.
const SMALL: u64 = 8 << 60;
/// In the second word of a small string.
const SMALL_WIDE: u64 = 1 << 60;
/// In the first word of any other.
const LARGE_WIDE: u64 = 1 << 63;
const PAYLOAD: u64 = (1 << 56) - 1;

/// A Swift `String`. Copying one does not count its storage.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct Text {
    pub low: u64,
    pub high: u64,
}

#[repr(C)]
struct Storage {
    header: Object,
    capacity: usize,
}

/// Metadata with nothing to destroy.
static STORAGE: usize = 0;

impl Text {
    pub const EMPTY: Self = Self { low: 0, high: SMALL };

    /// At most 15 bytes, read without passing their end.
    #[inline(always)]
    pub unsafe fn small(bytes: &[u8]) -> Self {
        let (start, count) = (bytes.as_ptr(), bytes.len());
        let (low, high) = if count >= 8 {
            let word = |offset| start.add(offset).cast::<u64>().read_unaligned();
            (word(0), word(count - 8) >> 8 >> (8 * (15 - count)))
        } else if count >= 4 {
            let word = |offset| u64::from(start.add(offset).cast::<u32>().read_unaligned()) << (8 * offset);
            (word(0) | word(count - 4), 0)
        } else if count > 0 {
            let byte = |offset| u64::from(*start.add(offset)) << (8 * offset);
            (byte(0) | byte(count / 2) | byte(count - 1), 0)
        } else {
            (0, 0)
        };
        let wide = if (low | high) & 0x8080_8080_8080_8080 == 0 { 0 } else { SMALL_WIDE };
        Self { low, high: high | SMALL | wide | (count as u64) << 56 }
    }

    #[inline(always)]
    pub fn is_small(self) -> bool {
        self.high >> 62 == 2
    }

    /// May be false for text that happens to be ASCII.
    #[inline(always)]
    pub fn is_ascii(self) -> bool {
        if self.is_small() { self.high & SMALL_WIDE == 0 } else { self.low & LARGE_WIDE == 0 }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (if self.is_small() { self.high >> 56 & 15 } else { self.low & PAYLOAD }) as usize
    }

    #[inline(always)]
    fn large_start(self) -> *mut u8 {
        ((self.high & PAYLOAD) as usize + size_of::<Storage>()) as *mut u8
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        let start = if self.is_small() { core::ptr::from_ref(self).cast() } else { self.large_start().cast_const() };
        unsafe { core::slice::from_raw_parts(start, self.len()) }
    }

    /// The bounds must be those of scalars.
    #[inline(always)]
    pub unsafe fn slice(&self, start: usize, end: usize) -> &str {
        str::from_utf8_unchecked(self.bytes().get_unchecked(start..end))
    }

    /// How many bytes the storage can hold, if it may be changed in place, and otherwise zero.
    #[inline(always)]
    unsafe fn unique_capacity(self) -> usize {
        let storage = self.high as *const Storage;
        if self.high as i64 > 0 && (*storage).header.strong == 1 { (*storage).capacity } else { 0 }
    }

    unsafe fn with_capacity(capacity: usize) -> Self {
        if capacity > PAYLOAD as usize {
            heap::out_of_memory();
        }
        let size = heap::apus_good_size(size_of::<Storage>() + capacity);
        let storage = object::apus_allocate_object((&raw const STORAGE).cast(), size).cast::<Storage>();
        (*storage).capacity = size - size_of::<Storage>();
        Self { low: 0, high: storage as u64 }
    }

    /// Appends to unique storage that has room.
    #[inline(always)]
    unsafe fn push_in_place(&mut self, bytes: &[u8], is_ascii: bool) {
        self.large_start().add((self.low & PAYLOAD) as usize).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        self.low = (self.low + bytes.len() as u64) | if is_ascii { 0 } else { LARGE_WIDE };
    }

    unsafe fn release(self) {
        object::apus_release(self.high as *mut Object);
    }

    #[inline(never)]
    unsafe fn push_in_new_storage(&mut self, bytes: &[u8], is_ascii: bool, capacity: usize) {
        let mut new = Self::with_capacity(capacity);
        if self.len() > 0 {
            new.push_in_place(self.bytes(), self.is_ascii());
        }
        new.push_in_place(bytes, is_ascii);
        core::mem::replace(self, new).release();
    }

    #[inline(always)]
    unsafe fn push_large(&mut self, bytes: &[u8], is_ascii: bool) {
        let needed = self.len() + bytes.len();
        if needed <= self.unique_capacity() {
            self.push_in_place(bytes, is_ascii);
        } else {
            self.push_in_new_storage(bytes, is_ascii, needed.max(2 * self.len()));
        }
    }

    #[inline(always)]
    pub unsafe fn push_small(&mut self, other: Self) {
        let (count, added) = (self.len(), other.len());
        if self.is_small() {
            if count + added <= SMALL_CAPACITY {
                let shifted = (u128::from(other.high & PAYLOAD) << 64 | u128::from(other.low)) << (8 * count);
                self.low |= shifted as u64;
                self.high = (self.high + ((added as u64) << 56)) | (shifted >> 64) as u64 | other.high & SMALL_WIDE;
                return;
            }
        } else if count + size_of::<Self>() <= self.unique_capacity() {
            self.large_start().add(count).cast::<Self>().write_unaligned(other);
            self.low = (self.low + added as u64) | (other.high & SMALL_WIDE) << 3;
            return;
        }
        self.push_small_slowly(other);
    }

    #[inline(never)]
    unsafe fn push_small_slowly(&mut self, other: Self) {
        if other.len() > 0 {
            self.push_large(other.bytes(), other.is_ascii());
        }
    }

    /// Appends valid UTF-8, of which `is_ascii` may already know.
    #[inline(always)]
    pub unsafe fn push_known(&mut self, bytes: &[u8], is_ascii: bool) {
        if bytes.len() > SMALL_CAPACITY {
            self.push_large(bytes, is_ascii || bytes.is_ascii());
        } else if *self == Self::EMPTY {
            *self = Self::small(bytes);
        } else {
            self.push_small(Self::small(bytes));
        }
    }

    pub unsafe fn push(&mut self, bytes: &[u8]) {
        self.push_known(bytes, false);
    }

    pub unsafe fn push_scalar(&mut self, scalar: char) {
        self.push(scalar.encode_utf8(&mut [0; 4]).as_bytes());
    }

    /// Appends any bytes, and returns whether they were valid.
    pub unsafe fn push_repairing(&mut self, bytes: &[u8]) -> bool {
        let is_ascii = bytes.is_ascii();
        if is_ascii || str::from_utf8(bytes).is_ok() {
            self.push_known(bytes, is_ascii);
            return true;
        }
        for chunk in bytes.utf8_chunks() {
            self.push(chunk.valid().as_bytes());
            if !chunk.invalid().is_empty() {
                self.push_scalar(char::REPLACEMENT_CHARACTER);
            }
        }
        false
    }

    /// The bytes of a string that is small or unique.
    pub unsafe fn bytes_mut(&mut self) -> &mut [u8] {
        let start = if self.is_small() { core::ptr::from_mut(self).cast() } else { self.large_start() };
        core::slice::from_raw_parts_mut(start, self.len())
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append(target: &mut Text, text: Text) {
    if text.is_small() { target.push_small(text) } else { append_large(target, text) }
}

#[inline(never)]
unsafe fn append_large(target: &mut Text, text: Text) {
    if *target == Text::EMPTY && text.len() > SMALL_CAPACITY {
        object::apus_retain(text.high as *mut Object);
        *target = text;
    } else {
        target.push_known(text.bytes(), text.is_ascii());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_slice(target: &mut Text, text: Text, start: usize, end: usize) {
    if end - start == text.len() {
        apus_string_append(target, text);
    } else {
        target.push_known(text.slice(start, end).as_bytes(), text.is_ascii());
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_bytes(target: &mut Text, bytes: *const u8, count: usize) -> bool {
    target.push_repairing(core::slice::from_raw_parts(bytes, count))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_repeated(target: &mut Text, text: Text, count: usize) {
    if text.len() > 0 {
        apus_string_reserve(target, text.len().saturating_mul(count).min(isize::MAX as usize) as isize);
        (0..count).for_each(|_| apus_string_append(target, text));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_reserve(target: &mut Text, capacity: isize) {
    if capacity > SMALL_CAPACITY.max(target.unique_capacity()) as isize {
        target.push_in_new_storage(b"", true, target.len().max(capacity as usize));
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_replace(target: &mut Text, start: usize, end: usize, text: Text) {
    let (old, count) = (*target, target.len());
    let (head, needed) = (start + text.len(), count - (end - start) + text.len());
    if old.unique_capacity() >= needed.max(1) {
        let bytes = old.large_start();
        bytes.add(head).copy_from(bytes.add(end), count - end);
        target.low = old.low & LARGE_WIDE | start as u64;
        target.push_in_place(text.bytes(), text.is_ascii());
        target.low += (count - end) as u64;
        return;
    }
    *target = Text::EMPTY;
    apus_string_reserve(
        target,
        if needed > count && needed > SMALL_CAPACITY { needed.max(2 * count) } else { needed } as isize,
    );
    target.push_known(&old.bytes()[..start], old.is_ascii());
    target.push_known(text.bytes(), text.is_ascii());
    target.push_known(&old.bytes()[end..], old.is_ascii());
    old.release();
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_unit_count(text: Text, start: usize, end: usize, in_utf16: bool) -> usize {
    if text.is_ascii() {
        return end - start;
    }
    text.slice(start, end).as_bytes().chunks(BLOCK).map(|block| units(block, in_utf16)).sum()
}

/// Few enough bytes that their units can be counted in bytes, many at a time.
const BLOCK: usize = 64;

/// How many scalars, or UTF-16 units, start in a block.
#[inline(always)]
fn units(block: &[u8], in_utf16: bool) -> usize {
    block.iter().map(|&byte| u8::from(byte as i8 >= -0x40) + u8::from(in_utf16 && byte >= 0xf0)).sum::<u8>().into()
}

/// Passes whole blocks of at most `count` units, which it takes from `count`, and gives the start of the next scalar.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_skip_units(
    text: Text,
    start: usize,
    end: usize,
    count: &mut usize,
    in_utf16: bool,
) -> usize {
    let (slice, mut offset) = (text.slice(start, end), 0);
    for block in slice.as_bytes().as_chunks::<BLOCK>().0 {
        let Some(rest) = count.checked_sub(units(block, in_utf16)) else { break };
        (*count, offset) = (rest, offset + BLOCK);
    }
    start + slice.ceil_char_boundary(offset)
}
