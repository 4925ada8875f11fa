//! Escapes and character classes: all that matches exactly one character.

use crate::options::{ASCII_CLASSES, ASCII_DIGITS, ASCII_SPACES, ASCII_WORDS, EXTENDED};
use crate::pattern::DEEPEST_NESTING;
use crate::{Error, Reader, escaped};
use alloc::{format, string::String};

pub enum Member {
    Character(char),
    Class(String),
}

impl Member {
    pub fn text(self) -> String {
        match self {
            Self::Character(character) => escaped(character),
            Self::Class(class) => class,
        }
    }
}

const POSIX_CLASSES: &[(&str, &str, u32)] = &[
    ("alnum", r"\p{Alphabetic}\p{N}", 0),
    ("alpha", r"\p{Alphabetic}", 0),
    ("ascii", r"\x00-\x7f", 0),
    ("blank", r"\p{Zs}\t", ASCII_SPACES),
    ("cntrl", r"\p{Cc}", 0),
    ("digit", r"\p{N}", ASCII_DIGITS),
    ("graph", r"[^\s\p{Cc}\p{Cn}]", 0),
    ("lower", r"\p{Lowercase}", 0),
    ("newline", r"\n-\r\x{85}\x{2028}\x{2029}", ASCII_SPACES),
    ("print", r"[^\s\p{Cc}\p{Cn}]\p{Zs}", 0),
    ("punct", r"\p{P}", 0),
    ("space", r"\s", ASCII_SPACES),
    ("upper", r"\p{Uppercase}", 0),
    ("word", r"\p{Alphabetic}\p{N}_", ASCII_WORDS),
    ("xdigit", r"\p{Hex_Digit}", ASCII_DIGITS),
];

/// The class of a POSIX name or Unicode property.
pub fn named(reader: &mut Reader, name: &str, is_negated: bool) -> String {
    let class = match POSIX_CLASSES.iter().find(|(known, ..)| name.eq_ignore_ascii_case(known)) {
        Some((_, members, option)) if reader.has(option | ASCII_CLASSES) => format!(r"[[{members}]&&\x00-\x7f]"),
        Some((_, members, _)) => format!("[{members}]"),
        None => format!(r"[\p{{{name}}}]"),
    };
    let class = reader.alphabet.widen(class);
    if is_negated { format!("[^{class}]") } else { class }
}

fn property(reader: &mut Reader, terminator: &str, is_negated: bool) -> Result<Member, Error> {
    let is_negated = is_negated != reader.eat("^");
    let name = reader.until(terminator)?;
    if name.is_empty() || !name.chars().all(|scalar| scalar.is_ascii_alphanumeric() || "_-=. ".contains(scalar)) {
        return reader.fail("expected the name of a character property");
    }
    Ok(Member::Class(named(reader, name, is_negated)))
}

fn numbered(reader: &mut Reader, radix: u32, length: usize) -> Result<Member, Error> {
    let digits = if reader.eat("{") { reader.until("}")? } else { reader.take_while(length, |it| it.is_digit(radix)) };
    scalar(reader, radix, digits.trim())
}

fn scalar(reader: &mut Reader, radix: u32, digits: &str) -> Result<Member, Error> {
    match u32::from_str_radix(digits, radix).ok().or(digits.is_empty().then_some(0)).and_then(char::from_u32) {
        Some(scalar) => Ok(Member::Character(reader.alphabet.character(scalar.encode_utf8(&mut [0; 4])))),
        None => reader.fail("expected the number of a Unicode scalar"),
    }
}

/// What follows a backslash.
pub fn escape(reader: &mut Reader) -> Result<Member, Error> {
    let letter = match reader.rest.chars().next() {
        None => return reader.fail("expected an escape sequence"),
        Some(letter) if letter.is_ascii_alphanumeric() => letter,
        Some(_) => return Ok(Member::Character(reader.literal())),
    };
    reader.take(1);
    let name = match letter {
        'd' | 'D' => "digit",
        'w' | 'W' => "word",
        's' | 'S' => "space",
        'h' | 'H' => "blank",
        'v' | 'V' | 'N' if !reader.rest.starts_with("{U") => "newline",
        'p' | 'P' if reader.eat("{") => return property(reader, "}", letter == 'P'),
        'c' if reader.rest.starts_with(|next: char| next.is_ascii_alphabetic()) => {
            return Ok(Member::Character((reader.take(1).as_bytes()[0] & 0x1f).into()));
        }
        'N' if reader.eat("{U+") => return reader.until("}").and_then(|digits| scalar(reader, 16, digits)),
        'x' => return numbered(reader, 16, 2),
        'u' => return numbered(reader, 16, 4),
        'U' => return numbered(reader, 16, 8),
        '0' | 'o' => return numbered(reader, 8, 3),
        _ => {
            let Some(index) = "abefnrt".find(letter) else { return reader.fail("unsupported escape sequence") };
            return Ok(Member::Character(b"\x07\x08\x1b\x0c\n\r\t"[index].into()));
        }
    };
    Ok(Member::Class(named(reader, name, letter.is_ascii_uppercase())))
}

fn member(reader: &mut Reader, depth: usize) -> Result<Member, Error> {
    if reader.rest.contains(":]") && reader.eat("[:") {
        property(reader, ":]", false)
    } else if reader.eat("[") {
        bracketed(reader, depth + 1).map(Member::Class)
    } else if reader.eat("\\") {
        escape(reader)
    } else if reader.rest.is_empty() {
        reader.fail("expected ']'")
    } else {
        Ok(Member::Character(reader.literal()))
    }
}

/// What follows an opening bracket.
pub fn bracketed(reader: &mut Reader, depth: usize) -> Result<String, Error> {
    if depth > DEEPEST_NESTING {
        return reader.fail("the character class is nested too deeply");
    }
    let mut class = String::from(if reader.eat("^") { "[^" } else { "[" });
    let start = class.len();
    loop {
        if reader.has(EXTENDED) {
            reader.rest = reader.rest.trim_start();
        }
        if class.len() > start && reader.eat("]") {
            return Ok(class + "]");
        }
        if let Some(operator) =
            ["&&", "--", "~~"].into_iter().find(|operator| class.len() > start && reader.eat(operator))
        {
            class += operator;
            continue;
        }
        class += &match member(reader, depth)? {
            Member::Character(first)
                if !reader.rest.starts_with("-]") && !reader.rest.starts_with("--") && reader.eat("-") =>
            {
                match member(reader, depth)? {
                    Member::Character(last) if first <= last => format!("{}-{}", escaped(first), escaped(last)),
                    _ => return reader.fail("invalid character class range"),
                }
            }
            member => member.text(),
        };
    }
}
