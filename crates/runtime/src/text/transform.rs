//! Case mapping and escaping.

use super::numbers::Digits;
use super::{Text, is_common};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_cased(
    target: &mut Text,
    text: Text,
    start: usize,
    end: usize,
    upper: bool,
) {
    let slice = text.slice(start, end);
    if text.is_ascii() && !slice.is_empty() {
        let old = target.len();
        target.push_known(slice.as_bytes(), true);
        let added = &mut target.bytes_mut()[old..];
        return if upper { added.make_ascii_uppercase() } else { added.make_ascii_lowercase() };
    }
    super::string::apus_string_reserve(target, (target.len() + slice.len()) as isize);
    for scalar in slice.chars() {
        if upper {
            scalar.to_uppercase().for_each(|mapped| target.push_scalar(mapped));
        } else {
            scalar.to_lowercase().for_each(|mapped| target.push_scalar(mapped));
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_escaped(target: &mut Text, scalar: u32, as_ascii: bool) {
    let escape = match char::from_u32_unchecked(scalar) {
        '\0' => b'0',
        '\t' => b't',
        '\n' => b'n',
        '\r' => b'r',
        quoted @ ('\\' | '\'' | '"') => quoted as u8,
        plain if plain == ' ' || plain.is_ascii_graphic() || !as_ascii && !plain.is_ascii() => {
            return target.push_scalar(plain);
        }
        _ => {
            let width = match scalar {
                ..0x80 => 2,
                0x80..0x1_0000 => 4,
                _ => 8,
            };
            let digits = Digits::new(scalar.into(), 16, true);
            let parts: [&[u8]; 4] = [b"\\u{", &b"00000000"[digits.bytes().len()..width], digits.bytes(), b"}"];
            return parts.into_iter().for_each(|part| target.push(part));
        }
    };
    target.push(&[b'\\', escape]);
}

/// Quotes and escapes text. A scalar that would join a quote or an escape in one character is escaped too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_quoted(target: &mut Text, text: Text) {
    let is_escaped = |scalar: char| scalar.is_ascii_control() || matches!(scalar, '\\' | '\'' | '"');
    let joins = |pair: [char; 2]| {
        !pair.into_iter().all(is_common)
            && unicode_segmentation::UnicodeSegmentation::graphemes(&*alloc::string::String::from_iter(pair), true)
                .count()
                == 1
    };
    let slice = text.slice(0, text.len());
    let mut follows_syntax = true;
    target.push(b"\"");
    for (offset, scalar) in slice.char_indices() {
        let precedes_syntax = || slice[offset..].chars().find(|&next| !joins([next, '"'])).is_none_or(is_escaped);
        let is_forced = follows_syntax && joins(['"', scalar]) || joins([scalar, '"']) && precedes_syntax();
        apus_string_append_escaped(target, scalar.into(), is_forced);
        follows_syntax = is_forced || is_escaped(scalar);
    }
    target.push(b"\"");
}
