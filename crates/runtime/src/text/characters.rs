//! Finds the boundaries of extended grapheme clusters.

use super::{Text, compare, is_common};
use unicode_segmentation::GraphemeCursor;

/// The length of the first character of text that is not empty.
#[inline(always)]
fn first_length(text: &str) -> usize {
    let mut scalars = text.chars();
    let first = scalars.next().unwrap_or_default();
    match scalars.next() {
        None => text.len(),
        Some(second) if is_common(first) && is_common(second) && first != '\r' => first.len_utf8(),
        Some(_) => first_length_by_table(text),
    }
}

#[inline(never)]
fn first_length_by_table(text: &str) -> usize {
    GraphemeCursor::new(0, text.len(), true).next_boundary(text, 0).ok().flatten().unwrap_or(text.len())
}

/// The start of the character that holds a byte.
fn start_of(text: &str, offset: usize) -> usize {
    let offset = text.floor_char_boundary(offset);
    let (before, after) = text.split_at(offset);
    let (Some(previous), Some(scalar)) = (before.chars().next_back(), after.chars().next()) else { return offset };
    if is_common(previous) && is_common(scalar) && previous != '\r' {
        return offset;
    }
    GraphemeCursor::new(offset + scalar.len_utf8(), text.len(), true).prev_boundary(text, 0).ok().flatten().unwrap_or(0)
}

/// Whether every byte of ASCII text is a character.
#[inline(always)]
fn has_no_return(text: &[u8]) -> bool {
    if text.len() < 16 { text.iter().all(|&byte| byte != b'\r') } else { find_byte(text, b'\r').is_none() }
}

#[inline(always)]
fn find_byte(bytes: &[u8], byte: u8) -> Option<usize> {
    let found = unsafe { libc::memchr(bytes.as_ptr().cast(), byte.into(), bytes.len()) };
    (!found.is_null()).then(|| found as usize - bytes.as_ptr() as usize)
}

/// Runs of common scalars are counted without looking for each boundary.
fn count(text: &str) -> usize {
    let (mut total, mut rest) = (0, text);
    while !rest.is_empty() {
        let (mut scalars, mut last) = (rest.chars(), rest);
        loop {
            let before = scalars.as_str();
            match scalars.next() {
                None => return total + usize::from(last.len() > before.len()),
                Some(scalar) if scalar != '\r' && is_common(scalar) => {
                    total += usize::from(last.len() > before.len());
                    last = before;
                }
                Some(_) => break,
            }
        }
        total += 1;
        rest = unsafe { last.get_unchecked(first_length_by_table(last)..) };
    }
    total
}

/// Each character, with its offset.
fn characters(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        let rest = unsafe { text.get_unchecked(offset..) };
        let character = (!rest.is_empty()).then(|| unsafe { rest.get_unchecked(..first_length(rest)) })?;
        offset += character.len();
        Some((offset - character.len(), character))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_character_end(text: Text, start: usize, end: usize) -> usize {
    start + first_length(text.slice(start, end))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_character_start(text: Text, start: usize, end: usize, offset: usize) -> usize {
    start + start_of(text.slice(start, end), offset - start)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_character_count(text: Text, start: usize, end: usize) -> usize {
    let slice = text.slice(start, end);
    if text.is_ascii() && has_no_return(slice.as_bytes()) { slice.len() } else { count(slice) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_character_skip(text: Text, start: usize, end: usize, count: isize) -> isize {
    let (slice, steps) = (text.slice(start, end), count.unsigned_abs());
    if steps > slice.len() {
        return -1;
    }
    // One more byte than is passed, since the last may be half of CR LF.
    let reach = (steps + 1).min(slice.len());
    let offset = if count >= 0 {
        if text.is_ascii() && has_no_return(&slice.as_bytes()[..reach]) {
            Some(steps)
        } else {
            characters(slice).map(|(offset, _)| offset).chain([slice.len()]).nth(steps)
        }
    } else if text.is_ascii() && has_no_return(&slice.as_bytes()[slice.len() - reach..]) {
        Some(slice.len() - steps)
    } else {
        (0..steps).try_fold(slice.len(), |offset, _| Some(start_of(slice, offset.checked_sub(1)?)))
    };
    offset.map_or(-1, |offset| (start + offset) as isize)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_character_find(text: Text, start: usize, end: usize, wanted: Text) -> usize {
    let slice = text.slice(start, end);
    let found = match *wanted.bytes() {
        // Only these three ASCII characters have other spellings.
        [byte] if text.is_ascii() || !matches!(byte, b'K' | b';' | b'`') => find_ascii(slice, byte, text.is_ascii()),
        _ => {
            let wanted = wanted.slice(0, wanted.len());
            characters(slice).find(|(_, character)| compare::order(character, wanted).is_eq()).map(|(offset, _)| offset)
        }
    };
    found.map_or(end, |offset| start + offset)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_find_ascii(text: Text, start: usize, end: usize, wanted: Text) -> isize {
    let bytes = text.bytes();
    let splits_line_ending = |offset: usize| start < offset && offset < end && bytes[offset - 1..=offset] == *b"\r\n";
    let mut offset = start;
    loop {
        let found =
            libc::memmem(bytes[offset..].as_ptr().cast(), end - offset, wanted.bytes().as_ptr().cast(), wanted.len());
        if found.is_null() {
            return -1;
        }
        offset = found as usize - bytes.as_ptr() as usize;
        if !splits_line_ending(offset) && !splits_line_ending(offset + wanted.len()) {
            return offset as isize;
        }
        offset += 1;
    }
}

#[inline(always)]
fn find_ascii(text: &str, byte: u8, is_ascii: bool) -> Option<usize> {
    let mut offset = 0;
    loop {
        offset += find_byte(&text.as_bytes()[offset..], byte)?;
        if is_ascii && byte > b'\r' || start_of(text, offset) == offset && first_length(&text[offset..]) == 1 {
            return Some(offset);
        }
        offset += 1;
    }
}
