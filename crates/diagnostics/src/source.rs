//! Source files, and spans of their text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

/// The position of a file in its [`Diagnostics`](crate::Diagnostics), in the order the files were added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of something that has no source.
    pub const NONE: Span = Span { file: FileId(u32::MAX), start: 0, end: 0 };

    pub fn new(file: FileId, start: u32, end: u32) -> Span {
        Span { file, start, end }
    }

    pub fn is_none(self) -> bool {
        self.file == Span::NONE.file
    }

    /// The smallest span that covers both.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return if self.is_none() { other } else { self };
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn at_start(self) -> Span {
        Span { end: self.start, ..self }
    }

    pub fn at_end(self) -> Span {
        Span { start: self.end, ..self }
    }

    /// The last byte, which is where a closing bracket is.
    pub fn last_byte(self) -> Span {
        Span { start: self.end.saturating_sub(1).max(self.start), ..self }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Default for Span {
    fn default() -> Span {
        Span::NONE
    }
}

/// A position as people read it. Both numbers start at 1, and columns count UTF-8 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub path: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SourceFile {
    pub id: FileId,
    pub path: String,
    pub text: Cow<'static, str>,
    line_starts: OnceLock<Vec<u32>>,
    /// In source order.
    renumberings: boxcar::Vec<Renumbering>,
}

/// From the line after `line` on, positions are given as if in another file, or with `None` as they really are.
#[derive(Debug)]
struct Renumbering {
    line: u32,
    presumed: Option<(String, u32)>,
}

impl SourceFile {
    pub fn new(id: FileId, path: String, text: Cow<'static, str>) -> SourceFile {
        SourceFile { id, path, text, line_starts: OnceLock::new(), renumberings: boxcar::Vec::new() }
    }

    /// Gives the lines after the one at `offset` another path and first number, or with `None` their own again.
    pub fn renumber(&self, offset: u32, presumed: Option<(String, u32)>) {
        self.renumberings.push(Renumbering { line: self.real_location(offset).line, presumed });
    }

    pub fn location(&self, offset: u32) -> Location<'_> {
        let real = self.real_location(offset);
        match self
            .renumberings
            .iter()
            .map(|(_, renumbering)| renumbering)
            .take_while(|renumbering| renumbering.line < real.line)
            .last()
        {
            Some(Renumbering { line, presumed: Some((path, first)) }) => {
                Location { path, line: first.saturating_add(real.line - line - 1), ..real }
            }
            _ => real,
        }
    }

    pub(crate) fn real_location(&self, offset: u32) -> Location<'_> {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        Location { path: &self.path, line: line as u32, column: offset - starts[line - 1] + 1 }
    }

    /// The text of a line, without its terminator.
    pub fn line(&self, line: u32) -> &str {
        let starts = self.line_starts();
        let end = starts.get(line as usize).map_or(self.text.len(), |&next| next as usize);
        self.text[starts[line as usize - 1] as usize..end].trim_end_matches(['\r', '\n'])
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&i: &usize| bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'));
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|i| i as u32 + 1)).collect()
        })
    }
}
