//! Ordering and hashing under canonical equivalence: both act on the NFC form, which is rarely built.

use super::{Text, is_common};
use alloc::string::String;
use core::cmp::Ordering;
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Whether normalization leaves a scalar alone and never reaches back across it.
#[inline(always)]
fn is_stable(scalar: char) -> bool {
    is_common(scalar) || is_stable_by_table(scalar)
}

#[inline(never)]
fn is_stable_by_table(scalar: char) -> bool {
    canonical_combining_class(scalar) == 0 && is_nfc_quick([scalar].into_iter()) == IsNormalized::Yes
}

pub fn order(left: &str, right: &str) -> Ordering {
    let shared = left.bytes().zip(right.bytes()).take_while(|(left, right)| left == right).count();
    let shared = left.floor_char_boundary(shared);
    let (mut left_rest, mut right_rest) = (left[shared..].chars(), right[shared..].chars());
    let firsts = [left_rest.next(), right_rest.next()];
    if firsts.into_iter().chain([left_rest.next(), right_rest.next()]).flatten().all(is_stable) {
        return firsts[0].cmp(&firsts[1]);
    }
    let start = left[..shared].rfind(is_stable).unwrap_or(0);
    left[start..].nfc().cmp(right[start..].nfc())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_compare_slices(
    left: Text,
    left_start: usize,
    left_end: usize,
    right: Text,
    right_start: usize,
    right_end: usize,
) -> isize {
    let slices = (left.slice(left_start, left_end), right.slice(right_start, right_end));
    (if left.is_ascii() && right.is_ascii() { slices.0.cmp(slices.1) } else { order(slices.0, slices.1) }) as isize
}

/// The first eight bytes of ASCII text, padded with zeros, as a number that orders as they do.
#[inline(always)]
fn ascii_head(text: Text) -> Option<u64> {
    let head = if text.is_small() { text.low.to_le_bytes() } else { *text.bytes().first_chunk()? };
    text.is_ascii().then_some(u64::from_be_bytes(head))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_compare(left: Text, right: Text) -> isize {
    if let (Some(left), Some(right)) = (ascii_head(left), ascii_head(right))
        && left != right
    {
        return left.cmp(&right) as isize;
    }
    apus_string_compare_slices(left, 0, left.len(), right, 0, right.len())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_equal(left: Text, right: Text) -> bool {
    if left.is_ascii() && right.is_ascii() {
        left.bytes() == right.bytes()
    } else {
        apus_string_compare(left, right) == 0
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_is_normal(text: Text, is_quick: bool) -> bool {
    let text = text.slice(0, text.len());
    if is_quick { text.chars().all(is_stable) } else { unicode_normalization::is_nfc(text) }
}

/// Two words' step of the library's `Hasher`.
#[inline(always)]
fn combine(state: u64, key: u64, [first, second]: [u64; 2]) -> u64 {
    let product = u128::from(state ^ first) * u128::from(key ^ second);
    product as u64 ^ (product >> 64) as u64
}

/// Short input hashes as the two words of a small string, which is what the library does inline.
#[inline(always)]
unsafe fn hash(bytes: &[u8], state: u64, key: u64) -> u64 {
    let Some(last) = bytes.last_chunk::<16>() else {
        let small = Text::small(bytes);
        return combine(state, key, [small.low, small.high]);
    };
    let step = |state, chunk: &[u8; 16]| combine(state, key, chunk.as_ptr().cast::<[u64; 2]>().read_unaligned());
    let start = combine(state, key, [bytes.len() as u64, 0]);
    step(bytes[..bytes.len() - 1].as_chunks().0.iter().fold(start, step), last)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_hash_bytes(bytes: *const u8, count: usize, state: u64, key: u64) -> u64 {
    hash(crate::types::list(bytes, count), state, key)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_hash(text: Text, start: usize, end: usize, state: u64, key: u64) -> u64 {
    let slice = text.slice(start, end);
    if text.is_ascii() { hash(slice.as_bytes(), state, key) } else { hash_normalized(slice, state, key) }
}

#[inline(never)]
unsafe fn hash_normalized(text: &str, state: u64, key: u64) -> u64 {
    if text.chars().all(is_stable) {
        return hash(text.as_bytes(), state, key);
    }
    hash(text.nfc().collect::<String>().as_bytes(), state, key)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_normalized(target: &mut Text, text: Text) {
    text.slice(0, text.len()).nfc().for_each(|scalar| target.push_scalar(scalar));
}
