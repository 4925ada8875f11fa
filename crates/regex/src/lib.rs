//! Swift's regex syntax. The type checker reads a literal's captures here, and the engine gets the pattern translated
//! into `fancy-regex`'s syntax, for text in which an `Alphabet` has made each character a single scalar.
#![no_std]

extern crate alloc;

mod class;
mod pattern;

use alloc::{format, string::String, vec::Vec};

/// The library's `_RegexOptions` has the same values.
pub mod options {
    pub const IGNORES_CASE: u32 = 1;
    pub const DOT_MATCHES_NEWLINES: u32 = 1 << 1;
    pub const MULTILINE: u32 = 1 << 2;
    pub const ASCII_DIGITS: u32 = 1 << 3;
    pub const ASCII_SPACES: u32 = 1 << 4;
    pub const ASCII_WORDS: u32 = 1 << 5;
    pub const ASCII_CLASSES: u32 = 1 << 6;
    pub const RELUCTANT: u32 = 1 << 7;
    pub const POSSESSIVE: u32 = 1 << 8;
    pub const SIMPLE_BOUNDARIES: u32 = 1 << 9;
    pub const SCALARS: u32 = 1 << 10;
    pub const EXTENDED: u32 = 1 << 11;
    pub const NAMED_CAPTURES_ONLY: u32 = 1 << 12;
    /// The pattern is plain text.
    pub const VERBATIM: u32 = 1 << 13;
}

/// How the characters of a subject are presented to the engine.
pub trait Alphabet {
    /// The scalar that stands for a character.
    fn character(&mut self, character: &str) -> char;
    /// A bracketed class of scalars, widened to the characters that begin with one of them.
    fn widen(&mut self, class: String) -> String;
}

/// Takes each character for its first scalar.
pub struct Scalars;

impl Alphabet for Scalars {
    fn character(&mut self, character: &str) -> char {
        character.chars().next().unwrap_or_default()
    }

    fn widen(&mut self, class: String) -> String {
        class
    }
}

#[derive(Debug)]
pub struct Capture {
    pub name: Option<String>,
    /// Whether a match may leave it unset, which makes its type `Substring?`.
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct Translation {
    pub pattern: String,
    pub captures: Vec<Capture>,
}

#[derive(Debug)]
pub struct Error {
    /// In bytes from the start of the pattern.
    pub offset: usize,
    pub message: &'static str,
}

pub fn translate(pattern: &str, options: u32, alphabet: &mut dyn Alphabet) -> Result<Translation, Error> {
    pattern::translate(Reader { source: pattern, rest: pattern, options, alphabet })
}

/// The captures of a literal, given the text between its slashes. One that spans lines is extended.
pub fn literal_captures(pattern: &str) -> Result<Vec<Capture>, Error> {
    let options = if pattern.contains('\n') { options::EXTENDED } else { 0 };
    Ok(translate(pattern, options, &mut Scalars)?.captures)
}

struct Reader<'a> {
    source: &'a str,
    rest: &'a str,
    options: u32,
    alphabet: &'a mut dyn Alphabet,
}

impl<'a> Reader<'a> {
    fn has(&self, option: u32) -> bool {
        self.options & option != 0
    }

    fn fail<T>(&self, message: &'static str) -> Result<T, Error> {
        Err(Error { offset: self.source.len() - self.rest.len(), message })
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).inspect(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, limit: usize, accepts: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.chars().take(limit).take_while(|&scalar| accepts(scalar)).map(char::len_utf8).sum())
    }

    /// The text up to a terminator, which is consumed too.
    fn until(&mut self, terminator: &str) -> Result<&'a str, Error> {
        let Some(length) = self.rest.find(terminator) else { return self.fail("expected a closing delimiter") };
        Ok(&self.take(length + terminator.len())[..length])
    }

    /// Reads one literal character.
    fn literal(&mut self) -> char {
        let first = self.rest.chars().next().map_or(0, char::len_utf8);
        let cluster = unicode_segmentation::UnicodeSegmentation::graphemes(self.rest, true).next().map_or(0, str::len);
        let character = self.take(if self.has(options::SCALARS) { first } else { cluster });
        self.alphabet.character(character)
    }

    fn skip_trivia(&mut self) {
        while self.has(options::EXTENDED) {
            self.rest = self.rest.trim_start();
            if !self.eat("#") {
                break;
            }
            self.take_while(usize::MAX, |scalar| scalar != '\n');
        }
    }
}

/// A scalar, written so that it has no special meaning anywhere.
pub fn escaped(scalar: char) -> String {
    if scalar.is_ascii_alphanumeric() { scalar.into() } else { format!("\\x{{{:x}}}", u32::from(scalar)) }
}
