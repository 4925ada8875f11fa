//! Regex matching for compiled programs, in an archive of its own so that other programs never load it.
//!
//! The exported functions are declared, and documented, in the library's `Regex/Program.swift`.
#![no_std]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

extern crate alloc;

mod alphabet;
mod scalars;
mod stepper;
mod system;

use alloc::{borrow::Cow, boxed::Box, format, string::String, sync::Arc, vec::Vec};
use alphabet::Characters;
use apus_regex::{Capture, Scalars, options};
use core::ffi::c_void;
use fancy_regex::{Regex, RegexBuilder};
use stepper::{Stepper, Verdict};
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
    /// For a search, a prefix and a whole match, without and then with a `Review`. Each has the size that the alphabet
    /// had when it was built.
    variants: [Option<(usize, Arc<Matcher>)>; 6],
}

enum Matcher {
    Plain(Regex),
    Reviewed(Stepper),
}

/// Is given a capture and its bounds as it ends. Returns where it does end, or -1 to reject it, or -2 to give up.
type Review = unsafe extern "C" fn(*mut c_void, usize, usize, usize) -> isize;

/// Text in which each character is one scalar.
pub struct Subject {
    text: Cow<'static, str>,
    /// Pairs of offsets in `text` and in the original, from which the two run in step.
    anchors: Vec<(usize, usize)>,
}

impl Program {
    fn build(&self, alphabet: &mut Characters, variant: usize) -> Result<(Matcher, Vec<Capture>), String> {
        let alphabet: &mut dyn apus_regex::Alphabet =
            if self.options & options::SCALARS != 0 { &mut Scalars } else { alphabet };
        let translation = apus_regex::translate(&self.source, self.options, alphabet).map_err(|error| error.message)?;
        let (start, end) = [("", ""), (r"\A", ""), (r"\A", r"\z")][variant % 3];
        let pattern = format!("{start}(?:{}){end}", translation.pattern);
        let matcher = if variant < 3 {
            let regex = RegexBuilder::new(&pattern).backtrack_limit(usize::MAX).build();
            Matcher::Plain(regex.map_err(|error| format!("{error}"))?)
        } else {
            Matcher::Reviewed(Stepper::new(&pattern, translation.captures.len()).ok_or("the regex is too complex")?)
        };
        Ok((matcher, translation.captures))
    }
}

impl Compiled {
    fn matcher(&mut self, program: &Program, variant: usize) -> Option<Arc<Matcher>> {
        // Classes list the stand-ins that they hold, so new ones outdate a regex.
        while self.variants[variant].as_ref().is_none_or(|(size, _)| *size != self.alphabet.len()) {
            let size = self.alphabet.len();
            self.variants[variant] = Some((size, Arc::new(program.build(&mut self.alphabet, variant).ok()?.0)));
        }
        self.variants[variant].as_ref().map(|(_, matcher)| matcher.clone())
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
    let mut program =
        Program { source, options, captures: Vec::new(), error: None, compiled: Mutex::new(Compiled::default()) };
    let built = program.compiled.with(|compiled| {
        let (matcher, captures) = program.build(&mut compiled.alphabet, 0)?;
        compiled.variants[0] = Some((0, Arc::new(matcher)));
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
    floor: usize,
    from: usize,
    variant: usize,
    review: Option<Review>,
    context: *mut c_void,
    bounds: *mut isize,
) -> isize {
    let variant = variant + if review.is_some() { 3 } else { 0 };
    let Some(matcher) = program.compiled.with(|compiled| compiled.matcher(program, variant)) else { return -1 };
    let floor = subject.to_projected(floor);
    let (text, from) = (&subject.text[floor..], subject.to_projected(from) - floor);
    let original = |offset: usize| subject.to_original(floor + offset);
    let mut bounds = core::slice::from_raw_parts_mut(bounds, 2 * (program.captures.len() + 1)).iter_mut();
    let mut write =
        |offset: Option<usize>| bounds.next().map(|bound| *bound = offset.map_or(-1, |it| original(it) as isize));
    match (&*matcher, review) {
        (Matcher::Plain(regex), _) => match regex.captures_from_pos(text, from) {
            Ok(Some(captures)) => captures.iter().for_each(|found| {
                write(found.map(|found| found.start()));
                write(found.map(|found| found.end()));
            }),
            Ok(None) => return 0,
            Err(_) => return -1,
        },
        (Matcher::Reviewed(stepper), Some(review)) => {
            let mut ask = |capture, start, end| match review(context, capture, original(start), original(end)) {
                -2 => Verdict::Abort,
                -1 => Verdict::Reject,
                end => Verdict::Accept(subject.to_projected(end as usize) - floor),
            };
            let Some(registers) = stepper.find(text, from, &mut ask) else { return 0 };
            registers.into_iter().for_each(|offset| _ = write((offset != stepper::UNSET).then_some(offset)));
        }
        (Matcher::Reviewed(_), None) => return -1,
    }
    1
}
