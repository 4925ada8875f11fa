//! The parts of String that are too large to inline, or that need Unicode's tables.

mod characters;
mod compare;
mod numbers;
mod properties;
mod string;
mod transform;

pub use numbers::push_number;
pub use string::Text;

use core::ffi::{CStr, c_char};

/// The bytes of an immortal C string, or none for null.
pub unsafe fn c_bytes(text: *const c_char) -> &'static [u8] {
    if text.is_null() { b"" } else { CStr::from_ptr(text).to_bytes() }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_c_string_length(text: *const c_char) -> usize {
    c_bytes(text).len()
}

/// Scalars of widely used scripts that need no table: each is its own normal form, and neither combines nor joins in
/// a character with another of them, except for CR before LF.
#[inline(always)]
fn is_common(scalar: char) -> bool {
    match scalar as u32 {
        ..0x300 => true,
        value @ ..0x3000 => matches!(
            value,
            0x388..=0x482 | 0x48a..=0x590 | 0x5d0..=0x5ea | 0x620..=0x64a | 0x1e00..=0x1eff | 0x2010..=0x20cf | 0x2500..=0x27ff
        ),
        value => matches!(
            value,
            0x3000..=0x3029 | 0x3041..=0x3096 | 0x309b..=0xa66e | 0xac00..=0xd7a3 | 0x1f300..=0x1f3fa | 0x1f400..=0x1faff
        ),
    }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::{IsNormalized, char::canonical_combining_class, is_nfc_quick};
    use unicode_segmentation::UnicodeSegmentation;

    #[test]
    fn common_scalars_agree_with_the_tables() {
        for scalar in ('\0'..=char::MAX).filter(|&scalar| super::is_common(scalar)) {
            assert_eq!(is_nfc_quick([scalar].into_iter()), IsNormalized::Yes, "{scalar:?}");
            assert_eq!(canonical_combining_class(scalar), 0, "{scalar:?}");
            assert_eq!(format!("가{scalar}{scalar}😀").graphemes(true).count(), 4, "{scalar:?}");
        }
    }
}
