//! `#if`, `#error`, `#warning` and `#sourceLocation`.

use apus_diagnostics::Diagnostic;

use super::{Failed, Parsed, Parser};
use crate::ast::ExprKind;
use crate::lexer::{Token, TokenKind};
use crate::target::COMPILER_VERSION;

#[derive(Clone, Copy)]
struct Outcome {
    holds: bool,
    /// A branch ruled out by a version test may use syntax that this compiler does not know.
    tests_version: bool,
}

impl<'a> Parser<'a> {
    /// Parses every branch of an `#if` with `branch`, and returns what the active one gave.
    pub(super) fn conditional<T>(&mut self, mut branch: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let mut chosen = None;
        let mut skips_rest = false;
        loop {
            let is_else = self.bump().text == "#else";
            let outcome = if is_else { Outcome { holds: true, tests_version: false } } else { self.disjunction()? };
            let is_taken = outcome.holds && chosen.is_none();
            if !is_taken && (outcome.tests_version || skips_rest) {
                self.skip_branch();
            } else {
                let outer = (self.is_active, self.anonymous_params);
                self.is_active &= is_taken;
                let result = self.nested(&mut branch);
                self.is_active = outer.0;
                let result = result?;
                if is_taken {
                    (chosen, skips_rest) = (Some(result), outcome.tests_version);
                } else {
                    self.anonymous_params = outer.1;
                }
            }
            if is_else || !(self.at("#elseif") || self.at("#else")) {
                self.expect("#endif", "to end the conditional block")?;
                return Ok(chosen);
            }
        }
    }

    /// Handles a directive in a list of statements or members, if one is next. `items` parses such a list.
    pub(super) fn directive<T>(&mut self, out: &mut Vec<T>, items: impl Fn(&mut Self, &mut Vec<T>)) -> Parsed<bool> {
        match self.token().text {
            "#if" if !self.at_conditional_attributes() => {
                let chosen = self.conditional(|p| {
                    let mut branch = Vec::new();
                    items(p, &mut branch);
                    Ok(branch)
                })?;
                out.extend(chosen.into_iter().flatten());
            }
            "#error" | "#warning" => self.message_directive()?,
            "#sourceLocation" => self.source_location()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn source_location(&mut self) -> Parsed<()> {
        let start = self.bump_ident().span;
        let presumed = match &self.builtin_arguments()?[..] {
            [] => None,
            [file, line] if let Ok(number @ 1..) = line.value.parse() => Some((file.value.clone(), number)),
            _ => {
                return self
                    .fail(start, "expected '#sourceLocation(file: \"path\", line: number)' or '#sourceLocation()'");
            }
        };
        if self.is_active {
            self.source.renumber(self.since(start).end, presumed);
        }
        Ok(())
    }

    fn message_directive(&mut self) -> Parsed<()> {
        let is_error = self.bump().text == "#error";
        self.expect("(", "before the message")?;
        let message = self.expr()?;
        let ExprKind::String(text) = message.kind else { return self.fail(message.span, "expected a string literal") };
        if self.is_active {
            self.reported.push(if is_error {
                Diagnostic::error(message.span, text)
            } else {
                Diagnostic::warning(message.span, text)
            });
        }
        self.expect(")", "after the message")
    }

    /// The first token inside the `#if` that is next, looking through nested directives and empty branches.
    pub(super) fn first_conditional_token(&mut self) -> Token<'a> {
        let mut first = self.token();
        self.lookahead(|p| {
            while matches!(p.token().text, "#if" | "#elseif" | "#else") {
                if p.bump().text != "#else" {
                    p.disjunction()?;
                }
            }
            first = p.token();
            Ok(())
        });
        first
    }

    fn skip_branch(&mut self) {
        let mut depth = 0usize;
        loop {
            match self.token().text {
                "" => return,
                "#elseif" | "#else" | "#endif" if depth == 0 => return,
                "#if" => depth += 1,
                "#endif" => depth -= 1,
                _ => {}
            }
            self.bump();
        }
    }

    fn disjunction(&mut self) -> Parsed<Outcome> {
        let mut left = self.conjunction()?;
        while self.eat_operator_prefix("||") {
            let right = self.conjunction()?;
            left =
                Outcome { holds: left.holds || right.holds, tests_version: left.tests_version && right.tests_version };
        }
        Ok(left)
    }

    fn conjunction(&mut self) -> Parsed<Outcome> {
        let mut left = self.nested(Self::test)?;
        while self.eat_operator_prefix("&&") {
            if left.tests_version && !left.holds && self.attempt(|p| p.nested(Self::test)).is_none() {
                // What follows a failed version test may be a condition of a later compiler.
                self.resume_at(self.lexer.line_end(self.token().start));
            }
            let right = if left.tests_version && !left.holds { left } else { self.nested(Self::test)? };
            left =
                Outcome { holds: left.holds && right.holds, tests_version: left.tests_version || right.tests_version };
        }
        Ok(left)
    }

    fn test(&mut self) -> Parsed<Outcome> {
        if self.eat_operator_prefix("!") {
            return self.nested(Self::test).map(|inner| Outcome { holds: !inner.holds, ..inner });
        }
        if self.eat("(") {
            let inner = self.disjunction()?;
            return self.expect(")", "after the condition").map(|()| inner);
        }
        if self.at("true") || self.at("false") {
            return Ok(Outcome { holds: self.bump().text == "true", tests_version: false });
        }
        let name = self.identifier("a compilation condition")?;
        if !self.at_on_line("(") {
            return Ok(Outcome { holds: self.options.is_defined(&name.name), tests_version: false });
        }
        let arguments = self.builtin_arguments()?;
        let argument = arguments.first().map_or("", |argument| &argument.value);
        let version = match name.name.as_str() {
            "swift" => self.options.language_version(),
            "compiler" => COMPILER_VERSION,
            "_compiler_version" => return Ok(Outcome { holds: true, tests_version: true }),
            test => {
                return match self.options.platform_condition(test, argument) {
                    Some(holds) => Ok(Outcome { holds, tests_version: false }),
                    None => self.fail(name.span, format!("unknown compilation condition '{test}'")),
                };
            }
        };
        match compare_version(version, argument).filter(|_| !argument.contains(' ')) {
            Some(holds) => Ok(Outcome { holds, tests_version: true }),
            None => self.fail(name.span, "expected '>=' or '<' and a version, as in 'swift(>=5.9)'"),
        }
    }

    /// Whether an `#if` is next that holds nothing but attributes.
    pub(super) fn at_conditional_attributes(&mut self) -> bool {
        self.at("#if")
            && self.first_conditional_token().text == "@"
            && self.lookahead(|p| {
                let mut depth = 0usize;
                loop {
                    match p.token().text {
                        "@" => _ = p.attribute(false)?,
                        "#if" | "#elseif" => {
                            depth += usize::from(p.bump().text == "#if");
                            p.disjunction()?;
                        }
                        "#else" => _ = p.bump(),
                        "#endif" if depth == 1 => return Ok(()),
                        "#endif" => depth -= usize::from(p.bump().kind == TokenKind::PoundWord),
                        _ => return Err(Failed),
                    }
                }
            })
    }
}

fn compare_version(actual: [u32; 3], test: &str) -> Option<bool> {
    let (at_least, number) =
        test.strip_prefix(">=").map(|rest| (true, rest)).or(test.strip_prefix('<').map(|rest| (false, rest)))?;
    let mut wanted = [0; 3];
    for (slot, part) in wanted.iter_mut().zip(number.trim().split('.')) {
        *slot = part.parse().ok()?;
    }
    Some((actual >= wanted) == at_least)
}
