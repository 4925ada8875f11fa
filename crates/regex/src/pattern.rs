//! Alternation, groups, quantifiers and assertions.

use crate::options::{self, DOT_MATCHES_NEWLINES, IGNORES_CASE, MULTILINE, POSSESSIVE, RELUCTANT};
use crate::{Capture, Error, Reader, Translation, class, escaped};
use alloc::{format, string::String, vec::Vec};

pub const DEEPEST_NESTING: usize = 60;

const OPTION_LETTERS: &[(&str, u32)] = &[
    ("i", IGNORES_CASE),
    ("s", DOT_MATCHES_NEWLINES),
    ("m", MULTILINE),
    ("x", options::EXTENDED),
    ("n", options::NAMED_CAPTURES_ONLY),
    ("U", RELUCTANT),
    ("D", options::ASCII_DIGITS),
    ("S", options::ASCII_SPACES),
    ("W", options::ASCII_WORDS),
    ("P", options::ASCII_CLASSES),
];

struct Parser<'a> {
    reader: Reader<'a>,
    captures: Vec<Capture>,
    highest_reference: usize,
    depth: usize,
}

pub fn translate(reader: Reader) -> Result<Translation, Error> {
    let mut parser = Parser { reader, captures: Vec::new(), highest_reference: 0, depth: 0 };
    let pattern = if parser.reader.has(options::VERBATIM) { parser.quoted(None) } else { parser.alternation()? };
    if !parser.reader.rest.is_empty() {
        return parser.reader.fail("closing ')' does not balance any opening '('");
    }
    if parser.highest_reference > parser.captures.len() {
        return parser.reader.fail("a backreference names a capture that does not exist");
    }
    Ok(Translation { pattern, captures: parser.captures })
}

impl Parser<'_> {
    fn make_optional(&mut self, first_capture: usize) {
        self.captures[first_capture..].iter_mut().for_each(|capture| capture.is_optional = true);
    }

    fn alternation(&mut self) -> Result<String, Error> {
        let first_capture = self.captures.len();
        let mut pattern = self.sequence()?;
        while self.reader.eat("|") {
            pattern = pattern + "|" + &self.sequence()?;
            self.make_optional(first_capture);
        }
        Ok(pattern)
    }

    fn sequence(&mut self) -> Result<String, Error> {
        let mut pattern = String::new();
        loop {
            self.reader.skip_trivia();
            if self.reader.rest.is_empty() || self.reader.rest.starts_with(['|', ')']) {
                return Ok(pattern);
            }
            let first_capture = self.captures.len();
            pattern += &self.atom()?;
            self.reader.skip_trivia();
            pattern += &self.quantifier(first_capture)?;
        }
    }

    /// `{n}`, `{n,}`, `{,m}` or `{n,m}`. Any other brace is a literal.
    fn counts(&mut self) -> Option<(usize, Option<usize>)> {
        let (inside, rest) = self.reader.rest.strip_prefix('{')?.split_once('}')?;
        let number = |text: &str| text.trim().parse().ok();
        let counts = match inside.split_once(',') {
            None => (number(inside)?, number(inside)),
            Some(("", most)) => (0, Some(number(most)?)),
            Some((least, "")) => (number(least)?, None),
            Some((least, most)) => (number(least)?, Some(number(most)?)),
        };
        self.reader.rest = rest;
        Some(counts)
    }

    fn quantifier(&mut self, first_capture: usize) -> Result<String, Error> {
        let symbol = [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))]
            .into_iter()
            .find(|(symbol, _)| self.reader.eat(symbol));
        let Some((least, most)) = symbol.map(|(_, counts)| counts).or_else(|| self.counts()) else {
            return Ok(String::new());
        };
        if least == 0 {
            self.make_optional(first_capture);
        }
        let is_reversed = self.reader.eat("?");
        let behavior = if !is_reversed && (self.reader.eat("+") || self.reader.has(POSSESSIVE)) {
            "+"
        } else if is_reversed != self.reader.has(RELUCTANT) {
            "?"
        } else {
            ""
        };
        match most {
            None => Ok(format!("{{{least},}}{behavior}")),
            Some(most) if least <= most => Ok(format!("{{{least},{most}}}{behavior}")),
            Some(_) => self.reader.fail("a quantifier's lower bound is above its upper bound"),
        }
    }

    fn cased(&self, atom: String) -> String {
        if self.reader.has(IGNORES_CASE) { format!("(?i:{atom})") } else { atom }
    }

    fn quoted(&mut self, terminator: Option<&str>) -> String {
        let mut text = String::new();
        while !self.reader.rest.is_empty() && !terminator.is_some_and(|terminator| self.reader.eat(terminator)) {
            text += &escaped(self.reader.literal());
        }
        self.cased(format!("(?:{text})"))
    }

    fn atom(&mut self) -> Result<String, Error> {
        let reader = &mut self.reader;
        let single = if reader.eat("(") {
            return self.group();
        } else if reader.eat("\\") {
            return self.escape();
        } else if reader.eat(".") {
            return Ok(if reader.has(DOT_MATCHES_NEWLINES) {
                "(?s:.)".into()
            } else {
                class::named(reader, "newline", true)
            });
        } else if let Some((_, anchor, look)) =
            [("^", r"\A", "<!"), ("$", r"\z", "!")].iter().find(|(text, ..)| reader.eat(text))
        {
            let other = class::named(reader, "newline", true);
            return Ok(if reader.has(MULTILINE) { format!("(?{look}{other})") } else { String::from(*anchor) });
        } else if reader.rest.starts_with(['*', '+', '?']) {
            return reader.fail("a quantifier must follow an expression");
        } else if reader.eat("[") {
            class::bracketed(reader, 0)?
        } else {
            escaped(reader.literal())
        };
        Ok(self.cased(single))
    }

    fn escape(&mut self) -> Result<String, Error> {
        let reader = &mut self.reader;
        let before = reader.rest;
        Ok(match reader.take_while(1, |_| true) {
            "A" => r"\A".into(),
            "z" => r"\z".into(),
            "G" => r"\G".into(),
            "Z" => format!(r"(?={}?\z)", class::named(reader, "newline", false)),
            // Every position that the engine sees is between characters.
            "y" => "(?:)".into(),
            "Y" => r"(?!)".into(),
            "X" | "O" => "(?s:.)".into(),
            "R" => format!(r"(?>\r\n|{})", class::named(reader, "newline", false)),
            "b" => word_boundary(reader),
            "B" => format!("(?!{})", word_boundary(reader)),
            "Q" => self.quoted(Some(r"\E")),
            "k" if reader.eat("<") => self.named_reference(">")?,
            "k" if reader.eat("{") => self.named_reference("}")?,
            "k" if reader.eat("'") => self.named_reference("'")?,
            digit if digit.starts_with(|digit| ('1'..='9').contains(&digit)) => {
                reader.rest = before;
                let number = reader.take_while(4, |digit| digit.is_ascii_digit()).parse().unwrap_or(usize::MAX);
                self.reference(number)
            }
            _ => {
                reader.rest = before;
                let member = class::escape(reader)?;
                self.cased(member.text())
            }
        })
    }

    fn reference(&mut self, number: usize) -> String {
        self.highest_reference = self.highest_reference.max(number);
        self.cased(format!(r"(?:\{number})"))
    }

    fn named_reference(&mut self, terminator: &str) -> Result<String, Error> {
        let name = self.reader.until(terminator)?;
        let index = self.captures.iter().position(|capture| capture.name.as_deref() == Some(name));
        Ok(self.reference(index.map_or(usize::MAX, |index| index + 1)))
    }

    /// What follows an opening parenthesis.
    fn group(&mut self) -> Result<String, Error> {
        let outer_options = self.reader.options;
        let reader = &mut self.reader;
        let opening =
            if let Some(kind) = ["?:", "?>", "?=", "?!", "?<=", "?<!"].into_iter().find(|kind| reader.eat(kind)) {
                kind
            } else if reader.eat("?@") {
                // Our own syntax, for RegexBuilder: `(?@OPTIONS:PATTERN)` embeds a whole pattern.
                reader.options |= reader.until(":")?.parse::<u32>().unwrap_or(0);
                "?:"
            } else if reader.eat("?#") {
                return reader.until(")").map(|_| String::new());
            } else if reader.eat("?P=") {
                return self.named_reference(")");
            } else if let Some((_, end)) =
                [("?<", ">"), ("?P<", ">"), ("?'", "'")].into_iter().find(|(start, _)| reader.eat(start))
            {
                let name = reader.until(end)?;
                if !name.starts_with(|first: char| !first.is_numeric())
                    || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
                {
                    return reader.fail("a capture's name must be an identifier");
                }
                if self.captures.iter().any(|capture| capture.name.as_deref() == Some(name)) {
                    return reader.fail("a capture's name must be unique");
                }
                self.captures.push(Capture { name: Some(name.into()), is_optional: false });
                ""
            } else if reader.rest.starts_with("?(") {
                return reader.fail("conditionals are not supported");
            } else if reader.eat("?") {
                read_options(reader);
                if reader.eat(")") {
                    return Ok(String::new());
                }
                if !reader.eat(":") {
                    return reader.fail("unsupported group or option");
                }
                "?:"
            } else if reader.has(options::NAMED_CAPTURES_ONLY) {
                "?:"
            } else {
                self.captures.push(Capture { name: None, is_optional: false });
                ""
            };
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return self.reader.fail("the group is nested too deeply");
        }
        let inside = self.alternation()?;
        self.depth -= 1;
        self.reader.options = outer_options;
        if self.reader.eat(")") { Ok(format!("({opening}{inside})")) } else { self.reader.fail("expected ')'") }
    }
}

fn read_options(reader: &mut Reader) {
    if reader.eat("^") {
        reader.options &= !OPTION_LETTERS[..5].iter().fold(0, |all, (_, option)| all | option);
    }
    while let Some((_, option)) = OPTION_LETTERS.iter().find(|(letter, _)| reader.eat(letter)) {
        reader.options |= option;
    }
    if reader.eat("-") {
        while let Some((_, option)) = OPTION_LETTERS.iter().find(|(letter, _)| reader.eat(letter)) {
            reader.options &= !option;
        }
    }
}

/// By default, the main rules of UAX #29: a boundary is anywhere but inside a word, a number or a run of spaces.
fn word_boundary(reader: &mut Reader) -> String {
    let word = class::named(reader, "word", false);
    if reader.has(options::SIMPLE_BOUNDARIES) {
        return format!("(?:(?<={word})(?!{word})|(?<!{word})(?={word}))");
    }
    let mut inside = format!("(?<={word}){word}|(?<= ) ");
    for (name, joiner) in [("alpha", r"['.:\x{b7}\x{2019}]"), ("digit", r"['.,;\x{2019}]")] {
        let side = class::named(reader, name, false);
        inside += &format!("|(?<={side}){joiner}{side}|(?<={side}{joiner}){side}");
    }
    format!("(?!{inside})")
}
