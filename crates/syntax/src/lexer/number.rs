//! Integer and floating-point literals.

use super::{Lexer, TokenKind};

impl Lexer<'_> {
    pub(super) fn number(&self, start: usize) -> (TokenKind, usize) {
        let (radix, prefix) = radix(&self.source[start..]);
        let mut end = self.digits_end(start + prefix, radix);
        let mut kind = if end > start + prefix { TokenKind::Integer } else { TokenKind::Invalid("expected a digit") };
        // `tuple.0.1` is two indices.
        let is_tuple_index = self.source[..start].ends_with('.') && !self.source[..start].ends_with("..");
        if kind == TokenKind::Integer && matches!(radix, 10 | 16) && !is_tuple_index {
            let fraction_end = if self.byte(end) == b'.' { self.digits_end(end + 1, radix) } else { end };
            let mantissa_end = if fraction_end > end + 1 { fraction_end } else { end };
            if self.byte(mantissa_end).to_ascii_lowercase() == if radix == 10 { b'e' } else { b'p' } {
                let digits = mantissa_end + 1 + usize::from(matches!(self.byte(mantissa_end + 1), b'+' | b'-'));
                end = self.digits_end(digits, 10);
                kind = if end > digits {
                    TokenKind::Float
                } else {
                    TokenKind::Invalid("expected a digit in the exponent")
                };
            } else if mantissa_end > end && radix == 10 {
                (kind, end) = (TokenKind::Float, mantissa_end);
            } else if mantissa_end > end && self.byte(end + 1).is_ascii_digit() {
                (kind, end) =
                    (TokenKind::Invalid("a hexadecimal floating-point literal needs an exponent"), mantissa_end);
            }
        }
        match self.word_end(end) {
            word_end if word_end > end => (TokenKind::Invalid("invalid digit in number literal"), word_end),
            _ => (kind, end),
        }
    }

    fn digits_end(&self, start: usize, radix: u32) -> usize {
        let is_digit = |&(i, &b): &(usize, &u8)| char::from(b).is_digit(radix) || (b == b'_' && i > 0);
        start + self.rest(start).iter().enumerate().take_while(is_digit).count()
    }
}

/// The radix of a literal and the length of the prefix that gives it.
fn radix(text: &str) -> (u32, usize) {
    match text.as_bytes() {
        [b'0', b'x', ..] => (16, 2),
        [b'0', b'o', ..] => (8, 2),
        [b'0', b'b', ..] => (2, 2),
        _ => (10, 0),
    }
}

/// The value of an integer token, unless it needs more than 128 bits.
pub fn integer_value(text: &str) -> Option<u128> {
    let (radix, prefix) = radix(text);
    let mut digits = text[prefix..].chars().filter_map(|c| c.to_digit(radix));
    digits.try_fold(0u128, |value, digit| value.checked_mul(radix.into())?.checked_add(digit.into()))
}

/// The `f64` nearest to a number token that has no underscores.
pub fn float_value(text: &str) -> f64 {
    let (radix, prefix) = radix(text);
    if radix == 10 {
        return text.parse().unwrap_or(f64::INFINITY);
    }
    let (digits, exponent) = text[prefix..].split_once(['p', 'P']).unwrap_or((&text[prefix..], "0"));
    let saturated = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
    let mut exponent = i64::from(exponent.parse().unwrap_or(saturated));
    let (bits, mut mantissa, mut in_fraction) = (radix.ilog2(), 0u128, false);
    for c in digits.chars() {
        let Some(digit) = c.to_digit(radix) else {
            in_fraction = true;
            continue;
        };
        if mantissa >> 120 == 0 {
            mantissa = mantissa << bits | u128::from(digit);
        } else {
            // Digits this far down only decide ties.
            mantissa |= u128::from(digit != 0);
            exponent += i64::from(bits);
        }
        exponent -= if in_fraction { i64::from(bits) } else { 0 };
    }
    // Two steps, so that neither power of two overflows on its own.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
