//! Time zone rules and Unicode normalization for Foundation, which declares these functions.

use alloc::boxed::Box;
use core::{slice, str};

use tz::TimeZone;
use unicode_normalization::UnicodeNormalization;

#[repr(C)]
pub struct ZoneState {
    offset: isize,
    is_daylight_saving: isize,
    abbreviation: [u8; 16],
}

/// Null unless the bytes are a TZif file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_zone_open(bytes: *const u8, count: usize) -> Option<Box<TimeZone>> {
    TimeZone::from_tz_data(slice::from_raw_parts(bytes, count)).ok().map(Box::new)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_zone_close(_zone: Box<TimeZone>) {}

#[unsafe(no_mangle)]
pub extern "C" fn apus_zone_state(zone: &TimeZone, seconds: i64, state: &mut ZoneState) {
    let rules = zone.as_ref();
    // A zone without a rule for the future stays as its last transition left it.
    let last = rules.transitions().last().map_or(0, |transition| transition.local_time_type_index());
    let found = rules.find_local_time_type(seconds).unwrap_or(&rules.local_time_types()[last]);
    state.offset = found.ut_offset() as isize;
    state.is_daylight_saving = found.is_dst().into();
    for (slot, byte) in state.abbreviation.iter_mut().zip(found.time_zone_designation().bytes()) {
        *slot = byte;
    }
}

/// The length of valid UTF-8 in form NFD, NFC, NFKD or NFKC, numbered from 0. Also writes it, unless `output` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_normalize(bytes: *const u8, count: usize, form: usize, output: *mut u8) -> usize {
    let text = str::from_utf8_unchecked(slice::from_raw_parts(bytes, count));
    let mut length = 0;
    let write = |scalar: char| {
        if !output.is_null() {
            scalar.encode_utf8(slice::from_raw_parts_mut(output.add(length), scalar.len_utf8()));
        }
        length += scalar.len_utf8();
    };
    match form {
        0 => text.nfd().for_each(write),
        1 => text.nfc().for_each(write),
        2 => text.nfkd().for_each(write),
        _ => text.nfkc().for_each(write),
    }
    length
}
