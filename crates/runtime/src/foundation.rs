//! Calendars, time zone rules, host names and Unicode normalization for Foundation, which declares these functions.

use alloc::boxed::Box;
use core::{slice, str};

use calendrical_calculations::{gregorian, julian, rata_die::RataDie};
use tz::TimeZone;
use unicode_normalization::UnicodeNormalization;

#[repr(C)]
pub struct ZoneState {
    offset: isize,
    is_daylight_saving: isize,
    abbreviation: [u8; 16],
}

const EPOCH: RataDie = gregorian::fixed_from_gregorian(1970, 1, 1);
/// Foundation's dates are Julian before this one.
const REFORM: RataDie = gregorian::fixed_from_gregorian(1582, 10, 15);

/// Days since 1970. The month is 1 to 12; days out of range carry over.
#[unsafe(no_mangle)]
pub extern "C" fn apus_day_number(year: i32, month: u8, day: i64) -> i64 {
    let modern = gregorian::fixed_from_gregorian(year, month, 1) + (day - 1);
    (if modern >= REFORM { modern } else { julian::fixed_from_julian(year, month, 1) + (day - 1) }) - EPOCH
}

/// Writes the year, month and day of a number of days since 1970.
#[unsafe(no_mangle)]
pub extern "C" fn apus_civil_date(day_number: i64, date: &mut [isize; 3]) {
    let day = EPOCH + day_number;
    let found = if day >= REFORM { gregorian::gregorian_from_fixed(day) } else { julian::julian_from_fixed(day) };
    let (year, month, day) = found.unwrap_or_else(|overflow| (overflow.saturate(), 1, 1));
    *date = [year as isize, month.into(), day.into()];
}

/// Converts a host name in valid UTF-8 to or from its ASCII form under IDNA. Gives the result's length, or 0 if the name
/// is invalid or the result is longer than `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_convert_host(
    bytes: *const u8,
    count: usize,
    to_ascii: bool,
    output: *mut u8,
    capacity: usize,
) -> usize {
    let name = str::from_utf8_unchecked(slice::from_raw_parts(bytes, count));
    let converted = if to_ascii {
        idna::domain_to_ascii(name).ok()
    } else {
        let (unicode, validity) = idna::domain_to_unicode(name);
        validity.ok().map(|()| unicode)
    };
    let Some(converted) = converted.filter(|text| text.len() <= capacity) else { return 0 };
    output.copy_from_nonoverlapping(converted.as_ptr(), converted.len());
    converted.len()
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
