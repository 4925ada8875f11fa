//! Numbers to text and back.

use super::Text;
use alloc::vec::Vec;
use core::ffi::c_char;

/// An integer's text, written backwards from the end of a buffer.
pub struct Digits {
    buffer: [u8; 65],
    start: usize,
}

const PAIRS: [[u8; 2]; 100] = {
    let mut pairs = [[0; 2]; 100];
    let mut index = 0;
    while index < 100 {
        pairs[index] = [b'0' + index as u8 / 10, b'0' + index as u8 % 10];
        index += 1;
    }
    pairs
};

fn digit(value: u64, uppercase: bool) -> u8 {
    value as u8
        + if value < 10 {
            b'0'
        } else if uppercase {
            b'A' - 10
        } else {
            b'a' - 10
        }
}

impl Digits {
    #[inline(always)]
    pub fn new(mut value: u64, radix: u64, uppercase: bool) -> Self {
        let mut digits = Self { buffer: [0; 65], start: 65 };
        while value >= radix {
            if radix == 10 && value >= 100 {
                let [tens, ones] = PAIRS[(value % 100) as usize];
                digits.prepend(ones);
                digits.prepend(tens);
                value /= 100;
            } else {
                let quotient = match radix {
                    10 => value / 10,
                    _ if radix.is_power_of_two() => value >> radix.trailing_zeros(),
                    _ => value / radix,
                };
                digits.prepend(digit(value - quotient * radix, uppercase));
                value = quotient;
            }
        }
        digits.prepend(digit(value, uppercase));
        digits
    }

    #[inline(always)]
    fn prepend(&mut self, byte: u8) {
        self.start -= 1;
        self.buffer[self.start] = byte;
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}

pub fn push_number(text: &mut Vec<u8>, value: u64) {
    text.extend(Digits::new(value, 10, false).bytes());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_integer(
    target: &mut Text,
    magnitude: u64,
    is_negative: bool,
    radix: u64,
    uppercase: bool,
) {
    let mut digits =
        if radix == 10 { Digits::new(magnitude, 10, false) } else { Digits::new(magnitude, radix, uppercase) };
    if is_negative {
        digits.prepend(b'-');
    }
    target.push_known(digits.bytes(), true);
}

/// An integer of any width, in two's complement, lowest word first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_words(
    target: &mut Text,
    words: *const u64,
    count: usize,
    is_negative: bool,
    radix: u64,
    uppercase: bool,
) {
    let mut words = core::slice::from_raw_parts(words, count).to_vec();
    if is_negative {
        let mut carry = true;
        words.iter_mut().for_each(|word| (*word, carry) = (!*word).overflowing_add(carry.into()));
        target.push(b"-");
    }
    let width = u64::MAX.ilog(radix);
    let base = u128::from(radix.pow(width));
    let mut chunks = Vec::new();
    while !words.is_empty() {
        chunks.push(words.iter_mut().rev().fold(0, |remainder, word| {
            let dividend = remainder << 64 | u128::from(*word);
            *word = (dividend / base) as u64;
            dividend % base
        }));
        while words.pop_if(|word| *word == 0).is_some() {}
    }
    for (index, &chunk) in chunks.iter().rev().enumerate() {
        let mut digits = Digits::new(chunk as u64, radix, uppercase);
        while index > 0 && digits.bytes().len() < width as usize {
            digits.prepend(b'0');
        }
        target.push(digits.bytes());
    }
}

/// An IEEE 754 binary format.
#[derive(Clone, Copy)]
struct Format {
    width: u32,
    fraction_bits: u32,
}

impl Format {
    fn new(width: usize) -> Self {
        let fraction_bits = match width {
            16 => 10,
            32 => 23,
            _ => 52,
        };
        Self { width: width as u32, fraction_bits }
    }

    fn sign(self) -> u64 {
        1 << (self.width - 1)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    fn quiet(self) -> u64 {
        1 << (self.fraction_bits - 1)
    }

    /// The bits of a NaN that a program may choose.
    fn payload(self) -> u64 {
        self.quiet() / 2 - 1
    }
}

fn half_to_double(bits: u64) -> f64 {
    let (exponent, fraction) = (bits >> 10, bits & 0x3ff);
    (if exponent == 0 { fraction } else { (fraction | 0x400) << (exponent - 1) }) as f64 / f64::from(1 << 24)
}

/// The nearest Float16 to a number that is not negative.
fn double_to_half(value: f64) -> u64 {
    let (mut low, mut high) = (0, Format::new(16).infinity());
    while high - low > 1 {
        let middle = (low + high) / 2;
        *(if half_to_double(middle) <= value { &mut low } else { &mut high }) = middle;
    }
    let halfway = (half_to_double(low) + half_to_double(high)) / 2.0;
    if value < halfway || value == halfway && low % 2 == 0 { low } else { high }
}

/// The number with the fewest decimal places that rounds to a Float16.
fn shortest_half(bits: u64) -> f64 {
    let value = half_to_double(bits);
    // The nearer neighbor comes first, but at a power of two only the farther may round back.
    let neighbors = |places| {
        let scale = 10u64.pow(places) as f64;
        let (whole, excess) = ((value * scale) as u64, value * scale - (value * scale) as u64 as f64);
        let up = u64::from(excess > 0.5 || excess == 0.5 && whole % 2 == 1);
        [whole + up, whole + 1 - up].map(|digits| digits as f64 / scale)
    };
    (0..14).flat_map(neighbors).find(|&candidate| double_to_half(candidate) == bits).unwrap_or(value)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_float(target: &mut Text, bits: u64, width: usize, debug: bool) {
    let format = Format::new(width);
    let magnitude = bits & !format.sign();
    if magnitude != bits && (debug || magnitude <= format.infinity()) {
        target.push(b"-");
    }
    if magnitude == format.infinity() {
        return target.push(b"inf");
    }
    if magnitude > format.infinity() {
        target.push(if debug && bits & format.quiet() == 0 { b"snan" } else { b"nan" });
        if debug && bits & format.payload() != 0 {
            [b"(0x", Digits::new(bits & format.payload(), 16, false).bytes(), b")"]
                .iter()
                .for_each(|part| target.push(part));
        }
        return;
    }
    let mut buffer = zmij::Buffer::new();
    let (value, shortest) = match width {
        16 => (half_to_double(magnitude), buffer.format_finite(shortest_half(magnitude))),
        32 => (f32::from_bits(magnitude as u32).into(), buffer.format_finite(f32::from_bits(magnitude as u32))),
        _ => (f64::from_bits(magnitude), buffer.format_finite(f64::from_bits(magnitude))),
    };
    // Past this, not every integer is exact.
    let is_large = width != 16 && value > (2u64 << format.fraction_bits) as f64;
    if (1e-3..1e6).contains(&value) || value == 0.0 {
        target.push_known(shortest.as_bytes(), true);
    } else {
        push_reformatted(target, shortest, is_large);
    }
}

/// Appends a positive number in decimal, as a floating-point value prints.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_decimal(target: &mut Text, number: Text, is_large: bool) {
    push_reformatted(target, number.slice(0, number.len()), is_large);
}

/// Rewrites a positive number in Swift's style.
unsafe fn push_reformatted(target: &mut Text, number: &str, is_large: bool) {
    let (mantissa, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let joined = [whole, fraction].concat();
    let significant = joined.trim_start_matches('0');
    let exponent = exponent.parse().unwrap_or(0) + significant.len() as isize - fraction.len() as isize - 1;
    let digits = significant.trim_end_matches('0').as_bytes();
    let zeros = |count: usize| &b"00000000000000000000"[..count];
    let power = Digits::new(exponent.unsigned_abs() as u64, 10, false);
    let point = exponent.unsigned_abs() + 1;
    let parts: &[&[u8]] = if is_large || exponent < -4 {
        let separator: &[u8] = if digits.len() > 1 { b"." } else { b"" };
        let marker: &[u8] = if exponent < 0 { b"e-" } else { b"e+" };
        &[&digits[..1], separator, &digits[1..], marker, zeros(usize::from(power.bytes().len() < 2)), power.bytes()]
    } else if exponent < 0 {
        &[b"0.", zeros(point - 2), digits]
    } else if digits.len() > point {
        &[&digits[..point], b".", &digits[point..]]
    } else {
        &[digits, zeros(point - digits.len()), b".0"]
    };
    parts.iter().for_each(|part| target.push(part));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_parse_float(bits: &mut u64, text: Text, start: usize, end: usize, width: usize) -> bool {
    let (text, format) = (text.slice(start, end), Format::new(width));
    let sign = if text.starts_with('-') { format.sign() } else { 0 };
    let magnitude = parse_magnitude(text.strip_prefix(['-', '+']).unwrap_or(text), format);
    magnitude.inspect(|magnitude| *bits = sign | magnitude).is_some()
}

unsafe fn parse_magnitude(text: &str, format: Format) -> Option<u64> {
    let narrow = |value: f64| if format.width == 16 { double_to_half(value) } else { value.to_bits() };
    match text.as_bytes() {
        [b'0', b'x' | b'X', ..] if format.width == 32 => {
            parse_with(text, libc::strtof).map(|value| value.to_bits().into())
        }
        [b'0', b'x' | b'X', ..] => parse_with(text, libc::strtod).map(narrow),
        [b'n' | b'N', ..] => Some(format.infinity() | format.quiet() | nan_payload(text)? & format.payload()),
        [b's' | b'S', ..] => {
            Some(format.infinity() | (format.quiet() / 2) | nan_payload(&text[1..])? & format.payload())
        }
        [b'-' | b'+', ..] => None,
        _ if format.width == 32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        _ => text.parse().ok().map(narrow),
    }
}

unsafe fn nan_payload(text: &str) -> Option<u64> {
    let value = parse_with(text, libc::strtod)?;
    (text.starts_with(['n', 'N']) && value.is_nan()).then(|| value.to_bits())
}

/// Parses all of `text` with one of C's functions.
unsafe fn parse_with<T>(text: &str, parse: unsafe extern "C" fn(*const c_char, *mut *mut c_char) -> T) -> Option<T> {
    let terminated = [text, "\0"].concat();
    let mut end = core::ptr::null_mut();
    let value = parse(terminated.as_ptr().cast(), &mut end);
    (end as usize - terminated.as_ptr() as usize == text.len()).then_some(value)
}
