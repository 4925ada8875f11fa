//! String literals: finding their parts, and decoding their text.

use std::ops::Range;

use super::{Lexer, TokenKind};

const MAX_INTERPOLATION_DEPTH: u32 = 64;
const UNTERMINATED: &str = "unterminated string literal";

/// Where the parts of a string literal are.
pub struct StringLayout {
    hashes: usize,
    is_multiline: bool,
    /// The text between the quotes.
    body: Range<usize>,
    /// Each interpolation, from its `(` to after its `)`.
    pub interpolations: Vec<Range<usize>>,
    end: usize,
}

/// A message and the offset it is about.
pub type StringError = (&'static str, usize);

impl Lexer<'_> {
    pub(super) fn string_token(&self, start: usize) -> (TokenKind, usize) {
        match self.string_layout(start) {
            Ok(layout) => (TokenKind::String, layout.end),
            Err((message, end)) => (TokenKind::Invalid(message), end),
        }
    }

    /// On failure, the offset is where reading should resume.
    pub fn string_layout(&self, start: usize) -> Result<StringLayout, StringError> {
        let hashes = self.count_hashes(start);
        let open = start + hashes;
        let is_multiline = self.rest(open).starts_with(b"\"\"\"") && !self.closes_on_its_line(open, hashes);
        let quotes: &[u8] = if is_multiline { b"\"\"\"" } else { b"\"" };
        let mut interpolations = Vec::new();
        let mut at = open + quotes.len();
        loop {
            match self.rest(at) {
                [] => return Err((UNTERMINATED, self.source.len())),
                [b'\n' | b'\r', ..] if !is_multiline => return Err((UNTERMINATED, at)),
                rest @ [b'"', ..] if rest.starts_with(quotes) && self.count_hashes(at + quotes.len()) >= hashes => {
                    let (body, end) = (open + quotes.len()..at, at + quotes.len() + hashes);
                    return Ok(StringLayout { hashes, is_multiline, body, interpolations, end });
                }
                [b'\\', ..] if self.count_hashes(at + 1) >= hashes => {
                    at += 1 + hashes;
                    match self.byte(at) {
                        b'(' => {
                            let end = self.interpolation_end(at, is_multiline)?;
                            interpolations.push(at..end);
                            at = end;
                        }
                        b'"' | b'\\' => at += 1,
                        _ => {}
                    }
                }
                _ => at += 1,
            }
        }
    }

    /// `#"""#` is a raw string that holds one quote.
    fn closes_on_its_line(&self, open: usize, hashes: usize) -> bool {
        hashes > 0
            && (open + 2..self.line_end(open)).any(|at| self.byte(at) == b'"' && self.count_hashes(at + 1) >= hashes)
    }

    fn interpolation_end(&self, open: usize, is_multiline: bool) -> Result<usize, StringError> {
        if self.string_depth == MAX_INTERPOLATION_DEPTH {
            return Err(("string interpolations are nested too deeply", self.line_end(open)));
        }
        let inner = Lexer { string_depth: self.string_depth + 1, ..*self };
        let (mut at, mut depth) = (open, 0usize);
        loop {
            let token = inner.token_at(at);
            match (token.kind, token.text) {
                (TokenKind::End, _) => return Err((UNTERMINATED, self.source.len())),
                _ if token.starts_line && !is_multiline => return Err((UNTERMINATED, at)),
                (TokenKind::Invalid(message), text) if text.contains('"') => return Err((message, token.end())),
                (_, "(") => depth += 1,
                (_, ")") if depth == 1 => return Ok(token.end()),
                (_, ")") => depth -= 1,
                _ => {}
            }
            at = token.end();
        }
    }

    /// The text before, between and after the interpolations.
    pub fn string_segments(&self, layout: &StringLayout) -> Result<Vec<String>, StringError> {
        let (body, indent) =
            if layout.is_multiline { self.multiline_body(&layout.body)? } else { (layout.body.clone(), "") };
        let starts = std::iter::once(body.start).chain(layout.interpolations.iter().map(|range| range.end));
        let ends = layout.interpolations.iter().map(|range| range.start - 1 - layout.hashes).chain([body.end]);
        let mut segments: Vec<String> = starts
            .zip(ends)
            .map(|(start, end)| self.decode(start..end, layout.hashes, indent))
            .collect::<Result<_, _>>()?;
        if layout.is_multiline && !segments[0].is_empty() {
            segments[0].remove(0);
        }
        Ok(segments)
    }

    /// The range from the first line break to the last, and the indentation of the closing quotes.
    fn multiline_body(&self, body: &Range<usize>) -> Result<(Range<usize>, &str), StringError> {
        let text = &self.source[body.clone()];
        if !text.starts_with(['\n', '\r']) {
            return Err(("multi-line string literal content must begin on a new line", body.start));
        }
        let lines = text.trim_end_matches([' ', '\t']);
        let Some(content) = ["\r\n", "\n", "\r"].iter().find_map(|line_break| lines.strip_suffix(line_break)) else {
            return Err(("multi-line string literal closing delimiter must begin on a new line", body.end));
        };
        Ok((body.start..body.start + content.len(), &text[lines.len()..]))
    }

    fn decode(&self, range: Range<usize>, hashes: usize, indent: &str) -> Result<String, StringError> {
        let mut text = String::with_capacity(range.len());
        let mut at = range.start;
        while let Some(plain) = self.source[at..range.end].find(['\\', '\n', '\r']) {
            text.push_str(&self.source[at..at + plain]);
            at += plain;
            if self.byte(at) != b'\\' {
                text.push('\n');
                at = self.next_line(at, indent)?.min(range.end);
            } else if self.count_hashes(at + 1) < hashes {
                text.push('\\');
                at += 1;
            } else {
                at += 1 + hashes;
                let blanks = self.rest(at).iter().take_while(|&&b| b == b' ' || b == b'\t').count();
                if matches!(self.byte(at + blanks), b'\n' | b'\r') && at + blanks < range.end {
                    at = self.next_line(at + blanks, indent)?.min(range.end);
                } else {
                    let (character, length) = escape(&self.source[at..range.end]).map_err(|message| (message, at))?;
                    text.push(character);
                    at += length;
                }
            }
        }
        text.push_str(&self.source[at..range.end]);
        Ok(text)
    }

    /// Skips a line break and the indentation after it.
    fn next_line(&self, at: usize, indent: &str) -> Result<usize, StringError> {
        let line = at + if self.rest(at).starts_with(b"\r\n") { 2 } else { 1 };
        let matching = self.rest(line).iter().zip(indent.bytes()).take_while(|&(&a, b)| a == b).count();
        if matching < indent.len() && !matches!(self.byte(line + matching), b'\n' | b'\r') {
            return Err(("insufficient indentation of line in multi-line string literal", line + matching));
        }
        Ok(line + matching)
    }
}

/// The character that the text after a backslash stands for, and how much of the text it takes.
fn escape(text: &str) -> Result<(char, usize), &'static str> {
    let simple = match text.bytes().next() {
        Some(b'0') => '\0',
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(quoted @ (b'"' | b'\'' | b'\\')) => char::from(quoted),
        Some(b'u') => {
            let digits = text.strip_prefix("u{").and_then(|rest| rest.split_once('}')).map_or("", |(digits, _)| digits);
            if !(1..=8).contains(&digits.len()) || !digits.bytes().all(|b| b.is_ascii_hexdigit()) {
                return Err("expected 1 to 8 hexadecimal digits in braces after '\\u'");
            }
            let scalar = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
            return scalar.map(|scalar| (scalar, digits.len() + 3)).ok_or("invalid Unicode scalar");
        }
        _ => return Err("invalid escape sequence in literal"),
    };
    Ok((simple, 1))
}
