//! Regex matching for compiled programs, in an archive of its own so that other programs never load it.
//!
//! The exported functions are declared, and documented, in the library's `Regex/Program.swift`.
#![no_std]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

extern crate alloc;

mod alphabet;
mod system;

use alloc::{borrow::Cow, boxed::Box, format, string::String, vec::Vec};
use alphabet::Characters;
use apus_regex::{Capture, Scalars, options};
use fancy_regex::{Regex, RegexBuilder};
use system::Mutex;
use unicode_segmentation::UnicodeSegmentation;

pub struct Program {
    source: String,
    options: u32,
    captures: Vec<Capture>,
    error: Option<String>,
    compiled: Mutex<Compiled>,
}

#[derive(Default)]
struct Compiled {
    alphabet: Characters,
    /// For a search, a prefix and a whole match, with the size that the alphabet had when each was built.
    variants: [Option<(usize, Regex)>; 3],
}

/// Text in which each character is one scalar.
pub struct Subject {
    text: Cow<'static, str>,
    /// Pairs of offsets in `text` and in the original, from which the two run in step.
    anchors: Vec<(usize, usize)>,
}

impl Program {
    fn build(&self, alphabet: &mut Characters, variant: usize) -> Result<(Regex, Vec<Capture>), String> {
        let alphabet: &mut dyn apus_regex::Alphabet =
            if self.options & options::SCALARS != 0 { &mut Scalars } else { alphabet };
        let translation = apus_regex::translate(&self.source, self.options, alphabet).map_err(|error| error.message)?;
        let (start, end) = [("", ""), (r"\A", ""), (r"\A", r"\z")][variant];
        let pattern = format!("{start}(?:{}){end}", translation.pattern);
        let regex =
            RegexBuilder::new(&pattern).backtrack_limit(usize::MAX).build().map_err(|error| format!("{error}"))?;
        Ok((regex, translation.captures))
    }
}

impl Compiled {
    fn regex(&mut self, program: &Program, variant: usize) -> Option<&Regex> {
        // Classes list the stand-ins that they hold, so new ones outdate a regex.
        while self.variants[variant].as_ref().is_none_or(|(size, _)| *size != self.alphabet.len()) {
            self.variants[variant] = Some((self.alphabet.len(), program.build(&mut self.alphabet, variant).ok()?.0));
        }
        self.variants[variant].as_ref().map(|(_, regex)| regex)
    }
}

impl Subject {
    fn to_original(&self, offset: usize) -> usize {
        let (projected, original) = self.anchors[self.anchors.partition_point(|anchor| anchor.0 <= offset) - 1];
        original + (offset - projected)
    }

    fn to_projected(&self, offset: usize) -> usize {
        let (projected, original) = self.anchors[self.anchors.partition_point(|anchor| anchor.1 <= offset) - 1];
        self.text.ceil_char_boundary(projected + (offset - original))
    }
}

unsafe fn text(start: *const u8, count: usize) -> &'static str {
    str::from_utf8_unchecked(core::slice::from_raw_parts(start, count))
}

fn lend(text: Option<&str>, count: &mut usize) -> *const u8 {
    *count = text.map_or(0, str::len);
    text.unwrap_or("").as_ptr()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_regex_new(source: *const u8, count: usize, options: u32) -> Box<Program> {
    let source = text(source, count).into();
    let mut program = Program { source, options, captures: Vec::new(), error: None, compiled: Mutex::default() };
    let built = program.compiled.with(|compiled| {
        let (regex, captures) = program.build(&mut compiled.alphabet, 0)?;
        compiled.variants[0] = Some((0, regex));
        Ok(captures)
    });
    match built {
        Ok(captures) => program.captures = captures,
        Err(message) => program.error = Some(message),
    }
    Box::new(program)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_free(_: Box<Program>) {}

#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_error(program: &Program, count: &mut usize) -> *const u8 {
    lend(program.error.as_deref(), count)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_capture_count(program: &Program) -> usize {
    program.captures.len()
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_capture_name(program: &Program, index: usize, count: &mut usize) -> *const u8 {
    lend(program.captures[index].name.as_deref(), count)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_capture_is_optional(program: &Program, index: usize) -> bool {
    program.captures[index].is_optional
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_regex_subject(program: &Program, start: *const u8, count: usize) -> Box<Subject> {
    let original = text(start, count);
    let mut anchors = Vec::from([(0, 0)]);
    if program.options & options::SCALARS != 0 || original.is_ascii() && !original.contains('\r') {
        return Box::new(Subject { text: original.into(), anchors });
    }
    let mut projected = String::with_capacity(count);
    program.compiled.with(|compiled| {
        for (offset, character) in original.grapheme_indices(true) {
            let scalar = apus_regex::Alphabet::character(&mut compiled.alphabet, character);
            projected.push(scalar);
            if scalar.len_utf8() != character.len() {
                anchors.push((projected.len(), offset + character.len()));
            }
        }
    });
    Box::new(Subject { text: projected.into(), anchors })
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_free_subject(_: Box<Subject>) {}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_regex_match(
    program: &Program,
    subject: &Subject,
    from: usize,
    variant: usize,
    bounds: *mut [isize; 2],
) -> isize {
    program.compiled.with(|compiled| {
        let Some(regex) = compiled.regex(program, variant) else { return -1 };
        let captures = match regex.captures_from_pos(&*subject.text, subject.to_projected(from)) {
            Ok(Some(captures)) => captures,
            Ok(None) => return 0,
            Err(_) => return -1,
        };
        for index in 0..=program.captures.len() {
            let range = captures.get(index).map(|found| [found.start(), found.end()]);
            *bounds.add(index) =
                range.map_or([-1; 2], |range| range.map(|offset| subject.to_original(offset) as isize));
        }
        1
    })
}
