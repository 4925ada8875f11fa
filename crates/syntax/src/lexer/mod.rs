//! Cuts one token at a time from any offset. Having no state, it lets the parser backtrack, split `>>`, and read
//! string interpolations in place.

mod characters;
pub mod number;
pub mod string;

use crate::ast::Fixity;
use characters::{
    is_identifier_continuation, is_identifier_head, is_keyword, is_operator_continuation, is_operator_head,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Includes contextual keywords, `$0` and names in backticks.
    Identifier,
    Keyword,
    /// `#name`
    PoundWord,
    /// The fixity is what the surrounding whitespace implies.
    Operator(Fixity),
    /// Brackets, separators, `=`, `->` and a lone `.`.
    Punctuation,
    Integer,
    Float,
    String,
    Regex,
    Invalid(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// With any quotes or backticks, so that equal text means the same token.
    pub text: &'a str,
    pub start: usize,
    pub starts_line: bool,
    pub has_space_before: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_identifier(&self) -> bool {
        self.kind == TokenKind::Identifier
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Keyword)
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.kind, TokenKind::Operator(_))
    }

    /// +1 for an opening bracket, -1 for a closing one.
    pub fn bracket_balance(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub source: &'a str,
    /// How many string interpolations enclose the text being read.
    string_depth: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Lexer<'a> {
        Lexer { source, string_depth: 0 }
    }

    /// The first token at or after `offset`.
    pub fn token_at(&self, offset: usize) -> Token<'a> {
        let (start, starts_line, is_closed) = self.skip_trivia(offset);
        let (kind, end) = if is_closed {
            self.scan(start)
        } else {
            (TokenKind::Invalid("unterminated '/*' comment"), self.source.len())
        };
        Token { kind, text: &self.source[start..end], start, starts_line, has_space_before: start > offset }
    }

    pub fn after(&self, token: Token<'a>) -> Token<'a> {
        self.token_at(token.end())
    }

    fn byte(&self, offset: usize) -> u8 {
        self.source.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn rest(&self, offset: usize) -> &'a [u8] {
        self.source.as_bytes().get(offset..).unwrap_or_default()
    }

    pub fn line_end(&self, offset: usize) -> usize {
        self.rest(offset).iter().position(|&b| b == b'\n' || b == b'\r').map_or(self.source.len(), |n| offset + n)
    }

    /// Returns where the next token starts, whether a line began on the way, and whether every comment was closed.
    fn skip_trivia(&self, mut at: usize) -> (usize, bool, bool) {
        let mut starts_line = at == 0;
        if at == 0 {
            at = if self.source.starts_with('\u{feff}') { 3 } else { 0 };
            if self.rest(at).starts_with(b"#!") {
                at = self.line_end(at);
            }
        }
        loop {
            match self.rest(at) {
                [b'\n' | b'\r', ..] => (at, starts_line) = (at + 1, true),
                [b' ' | b'\t' | 0x0b | 0x0c | 0, ..] => at += 1,
                [0xc2, 0xa0, ..] => at += 2,
                [b'/', b'/', ..] => at = self.line_end(at),
                [b'/', b'*', ..] => {
                    let Some(end) = self.block_comment_end(at) else { return (at, starts_line, false) };
                    starts_line |= self.source[at..end].contains(['\n', '\r']);
                    at = end;
                }
                _ => return (at, starts_line, true),
            }
        }
    }

    fn block_comment_end(&self, mut at: usize) -> Option<usize> {
        let mut depth = 0usize;
        loop {
            match self.rest(at) {
                [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
                [b'*', b'/', ..] if depth == 1 => return Some(at + 2),
                [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
                [] => return None,
                _ => at += 1,
            }
        }
    }

    fn scan(&self, start: usize) -> (TokenKind, usize) {
        let Some(first) = self.source[start..].chars().next() else { return (TokenKind::End, start) };
        let next = start + first.len_utf8();
        match first {
            '(' | ')' | '[' | ']' | '{' | '}' | ',' | ':' | ';' | '@' | '\\' => (TokenKind::Punctuation, next),
            '0'..='9' => self.number(start),
            '"' => self.string_token(start),
            '#' => self.pound(start),
            '`' => self.escaped_identifier(start),
            '?' | '!' if self.is_left_bound(start) => (TokenKind::Operator(Fixity::Postfix), next),
            '\'' => {
                let line_end = self.line_end(start);
                let end = self.source[next..line_end].find('\'').map_or(line_end, |length| next + length + 1);
                (TokenKind::Invalid("string literals are written with '\"', not single quotes"), end)
            }
            _ if is_identifier_head(first) => {
                let end = self.word_end(next);
                (if is_keyword(&self.source[start..end]) { TokenKind::Keyword } else { TokenKind::Identifier }, end)
            }
            _ if first == '.' || is_operator_head(first) => self.operator(start),
            _ => (TokenKind::Invalid("invalid character in source file"), next),
        }
    }

    fn word_end(&self, at: usize) -> usize {
        self.source[at..].find(|c| !is_identifier_continuation(c)).map_or(self.source.len(), |n| at + n)
    }

    fn escaped_identifier(&self, start: usize) -> (TokenKind, usize) {
        match self.source[start + 1..].find(['`', '\\', '\n', '\r']) {
            Some(length) if length > 0 && self.byte(start + 1 + length) == b'`' => {
                (TokenKind::Identifier, start + length + 2)
            }
            _ => (TokenKind::Invalid("expected a name and a closing '`'"), start + 1),
        }
    }

    fn pound(&self, start: usize) -> (TokenKind, usize) {
        let hashes = self.count_hashes(start);
        match self.byte(start + hashes) {
            b'"' => self.string_token(start),
            b'/' => self.extended_regex(start, hashes),
            b'`' if hashes == 1 => (TokenKind::PoundWord, self.escaped_identifier(start + 1).1),
            _ => match self.word_end(start + 1) {
                end if end > start + 1 => (TokenKind::PoundWord, end),
                _ => (TokenKind::Invalid("expected a macro name after '#'"), start + hashes),
            },
        }
    }

    fn count_hashes(&self, at: usize) -> usize {
        self.rest(at).iter().take_while(|&&b| b == b'#').count()
    }

    fn extended_regex(&self, start: usize, hashes: usize) -> (TokenKind, usize) {
        let mut at = start + hashes + 1;
        while at < self.source.len() {
            match self.byte(at) {
                b'/' if self.count_hashes(at + 1) >= hashes => return (TokenKind::Regex, at + 1 + hashes),
                b'\\' => at += 2,
                _ => at += 1,
            }
        }
        (TokenKind::Invalid("unterminated regex literal"), self.line_end(start))
    }

    /// Rereads an operator that starts with `/` as a regex literal, if it can be one.
    pub fn bare_regex(&self, token: Token<'a>) -> Option<Token<'a>> {
        let (mut at, mut groups, mut classes) = (token.start + 1, 0, 0);
        let is_blank = |offset| matches!(self.byte(offset), b' ' | b'\t');
        if is_blank(at) {
            return None;
        }
        loop {
            match self.byte(at) {
                0 | b'\n' | b'\r' => return None,
                b'/' if is_blank(at - 1) && self.byte(at - 2) != b'\\' => return None,
                b'/' => return Some(Token { kind: TokenKind::Regex, text: &self.source[token.start..=at], ..token }),
                b'\\' => at += 1,
                b'[' => classes += 1,
                b']' if classes > 0 => classes -= 1,
                b'(' if classes == 0 => groups += 1,
                b')' if classes == 0 && groups == 0 => return None,
                b')' if classes == 0 => groups -= 1,
                _ => {}
            }
            at += 1;
        }
    }

    fn operator(&self, start: usize) -> (TokenKind, usize) {
        let allows_dots = self.byte(start) == b'.';
        let length = self.source[start..]
            .char_indices()
            .find(|&(i, c)| {
                let continues = if c == '.' { allows_dots } else { is_operator_continuation(c) };
                !continues || (i > 0 && self.starts_comment(start + i))
            })
            .map_or(self.source.len() - start, |(i, _)| i);
        let end = start + length;
        let kind = match &self.source[start..end] {
            "=" | "." | "->" => TokenKind::Punctuation,
            "*/" => TokenKind::Invalid("unexpected end of block comment"),
            _ => {
                let left = self.is_left_bound(start);
                TokenKind::Operator(match (left, self.is_right_bound(end, left)) {
                    (true, false) => Fixity::Postfix,
                    (false, true) => Fixity::Prefix,
                    _ => Fixity::Infix,
                })
            }
        };
        (kind, end)
    }

    fn starts_comment(&self, at: usize) -> bool {
        matches!(self.rest(at), [b'/', b'/' | b'*', ..])
    }

    fn is_left_bound(&self, start: usize) -> bool {
        !matches!(
            &self.source.as_bytes()[..start],
            [] | [.., b' ' | b'\t' | b'\n' | b'\r' | 0 | b'(' | b'[' | b'{' | b',' | b';' | b':']
                | [.., b'*', b'/']
                | [.., 0xc2, 0xa0]
                | [0xef, 0xbb, 0xbf]
        )
    }

    fn is_right_bound(&self, end: usize, is_left_bound: bool) -> bool {
        match self.rest(end) {
            []
            | [b' ' | b'\t' | b'\n' | b'\r' | 0 | b')' | b']' | b'}' | b',' | b';' | b':', ..]
            | [0xc2, 0xa0, ..] => false,
            [b'.', ..] => !is_left_bound,
            _ => !self.starts_comment(end),
        }
    }
}
