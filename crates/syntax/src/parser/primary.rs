//! Literals, names, key paths and macro expansions.

use std::ops::Range;

use apus_diagnostics::Span;
use ustr::{Ustr, ustr};

use super::{Failed, Mode, Parsed, Parser};
use crate::ast::{
    Argument, DeclName, Expr, ExprKind, Ident, KeyPath, KeyPathComponent, KeyPathComponentKind, MacroExpansion,
    PatternKind, StringSegment,
};
use crate::lexer::{Token, TokenKind, number};

/// Keeps `$4000000000` from declaring that many parameters.
const MAX_ANONYMOUS_PARAMS: u32 = 1024;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let (token, start) = (self.token(), self.here());
        let kind = match (token.kind, token.text) {
            (TokenKind::Integer | TokenKind::Float, _) => self.number(),
            (_, "-")
                if matches!(self.peek().kind, TokenKind::Integer | TokenKind::Float)
                    && !self.peek().has_space_before =>
            {
                self.number()
            }
            (TokenKind::String, _) => self.string()?,
            (TokenKind::Regex, _) => {
                let slashed = self.bump().text.trim_matches('#');
                ExprKind::Regex(slashed[1..slashed.len() - 1].to_owned())
            }
            (TokenKind::Identifier, _) | (_, "self" | "Self") => self.name()?,
            (TokenKind::PoundWord, "#if" | "#elseif" | "#else" | "#endif") => return self.expected("an expression"),
            (TokenKind::PoundWord, text) => match text[1..].parse() {
                Ok(literal) => self.bump_as(ExprKind::Magic(literal)),
                Err(_) => ExprKind::Macro(Box::new(self.macro_expansion()?)),
            },
            (_, "true" | "false") => self.bump_as(ExprKind::Bool(token.text == "true")),
            (_, "nil") => self.bump_as(ExprKind::Nil),
            (_, "super") => self.bump_as(ExprKind::Super),
            (_, "_") => self.bump_as(ExprKind::Discard),
            (_, "Any") => ExprKind::Type(Box::new(self.primary_type()?)),
            (_, "{") => return self.closure(),
            (_, "(") => self.parenthesized()?,
            (_, "[") => self.with_mode(Mode::default(), Self::collection)?,
            (_, ".") => {
                self.bump();
                ExprKind::ImplicitMember(self.member_name()?)
            }
            _ => return self.expected("an expression"),
        };
        Ok(self.finish_expr(start, kind))
    }

    fn parenthesized(&mut self) -> Parsed<ExprKind> {
        let mut elements = self.parenthesized_arguments()?;
        let mut labels = std::collections::BTreeSet::new();
        if let Some(repeated) =
            elements.iter().filter_map(|element| element.label).find(|label| !labels.insert(label.name))
        {
            self.error(repeated.span, format!("a tuple cannot have the label '{}' twice", repeated.name));
        }
        Ok(match &elements[..] {
            [Argument { label: None, value, .. }] if !matches!(value.kind, ExprKind::PackExpansion(_)) => {
                ExprKind::Paren(Box::new(elements.remove(0).value))
            }
            _ => ExprKind::Tuple(elements),
        })
    }

    fn bump_as(&mut self, kind: ExprKind) -> ExprKind {
        self.bump();
        kind
    }

    fn number(&mut self) -> ExprKind {
        let is_negative = self.eat("-");
        let token = self.bump();
        let is_integer = token.kind == TokenKind::Integer;
        if is_integer && let Some(magnitude) = number::integer_value(token.text) {
            return ExprKind::Integer { magnitude, is_negative };
        }
        let digits = token.text.replace('_', "");
        let (sign, value) =
            if is_negative { ("-", -number::float_value(&digits)) } else { ("", number::float_value(&digits)) };
        ExprKind::Float { value, text: ustr(&format!("{sign}{digits}")), is_integer }
    }

    /// Where a literal's interpolations are, and the text around them.
    pub(super) fn string_parts(&mut self, token: Token<'_>) -> Parsed<(Vec<Range<usize>>, Vec<String>)> {
        let parts = self.lexer.string_layout(token.start).and_then(|layout| {
            let segments = self.lexer.string_segments(&layout)?;
            Ok((layout.interpolations, segments))
        });
        parts.or_else(|(message, at)| self.fail(Span::new(self.source.id, at as u32, at as u32), message))
    }

    fn string(&mut self) -> Parsed<ExprKind> {
        let token = self.token();
        let (interpolations, texts) = self.string_parts(token)?;
        let mut texts = texts.into_iter();
        let first = texts.next().unwrap_or_default();
        if interpolations.is_empty() {
            return Ok(self.bump_as(ExprKind::String(first)));
        }
        let mut segments = vec![StringSegment::Literal(first)];
        for (range, text) in interpolations.into_iter().zip(texts) {
            // The lexer must not read on into the literal's text, so it is shown the source only up to the `)`.
            let whole = self.lexer.source;
            self.lexer.source = &whole[..range.end];
            self.resume_at(range.start);
            let arguments = self.with_mode(Mode::default(), Self::parenthesized_arguments);
            self.lexer.source = whole;
            let span = Span::new(self.source.id, range.start as u32, range.end as u32);
            segments
                .extend([StringSegment::Interpolated { span, arguments: arguments? }, StringSegment::Literal(text)]);
        }
        self.resume_at(token.end());
        Ok(ExprKind::Interpolation(segments))
    }

    fn name(&mut self) -> Parsed<ExprKind> {
        let start = self.here();
        if self.mode.binds_names && !matches!(self.peek().text, "." | "(" | "[" | "<") {
            let kind = PatternKind::Name(self.bump_ident());
            return Ok(ExprKind::Pattern(Box::new(self.finish_pattern(start, kind))));
        }
        if let Some(index) = self.token().text.strip_prefix('$').and_then(|digits| digits.parse::<u32>().ok()) {
            match &mut self.anonymous_params {
                Some(_) if index >= MAX_ANONYMOUS_PARAMS => {
                    return self.fail(start, "a closure cannot have this many parameters");
                }
                Some(count) => *count = (*count).max(index + 1),
                None => return self.fail(start, "anonymous closure argument not contained in a closure"),
            }
        }
        Ok(ExprKind::Name(self.decl_name()))
    }

    pub(super) fn member_name(&mut self) -> Parsed<DeclName> {
        let token = self.token();
        if token.is_identifier() || (token.is_word() && !token.starts_line) {
            Ok(self.decl_name())
        } else {
            self.expected("a member name after '.'")
        }
    }

    pub(super) fn decl_name(&mut self) -> DeclName {
        let base = self.bump_ident();
        DeclName { base, labels: if self.at_on_line("(") { self.attempt(Self::compound_labels) } else { None } }
    }

    fn compound_labels(&mut self) -> Parsed<Vec<Option<Ustr>>> {
        self.bump();
        let mut labels = Vec::new();
        while self.token().is_word() && self.peek().text == ":" {
            labels.push(self.label().map(|label| label.name));
        }
        if !labels.is_empty() && self.eat(")") { Ok(labels) } else { Err(Failed) }
    }

    fn collection(&mut self) -> Parsed<ExprKind> {
        let count = self.peek();
        if (count.is_word() || count.kind == TokenKind::Integer)
            && self.lexer.after(count).text == "of"
            && let Some(ty) = self.attempt(Self::primary_type)
        {
            return Ok(ExprKind::Type(Box::new(ty)));
        }
        self.bump();
        if self.eat(":") {
            return self.expect("]", "to end the empty dictionary").map(|()| ExprKind::Dictionary(Vec::new()));
        }
        let (mut elements, mut pairs) = (Vec::new(), Vec::new());
        self.list("]", |p| {
            let first = p.list_element()?;
            if !pairs.is_empty() || (elements.is_empty() && p.at(":")) {
                p.expect(":", "and a value in a dictionary literal")?;
                pairs.push((first, p.list_element()?));
            } else {
                elements.push(first);
            }
            Ok(())
        })?;
        Ok(if pairs.is_empty() { ExprKind::Array(elements) } else { ExprKind::Dictionary(pairs) })
    }

    pub(super) fn macro_expansion(&mut self) -> Parsed<MacroExpansion> {
        let token = self.bump();
        let name = Ident { name: ustr(token.text[1..].trim_matches('`')), span: self.span_of(token) };
        let generic_arguments = self.expression_generic_arguments().unwrap_or_default();
        let mut arguments = if self.at_on_line("(") { self.parenthesized_arguments()? } else { Vec::new() };
        self.trailing_closures(&mut arguments)?;
        Ok(MacroExpansion { name, generic_arguments, arguments })
    }

    pub(super) fn key_path(&mut self) -> Parsed<KeyPath> {
        self.bump();
        let root = if self.token().text.starts_with('.') { None } else { Some(self.key_path_root()?) };
        let mut components = Vec::new();
        loop {
            let start = self.here();
            let is_dotted = self.at(".") || matches!(self.token().text.as_bytes(), [b'.', b'?' | b'!', ..]);
            if is_dotted {
                self.resume_at(self.token().start + 1);
            }
            let kind = if self.at_on_line("[") {
                KeyPathComponentKind::Subscript(self.bracketed_arguments()?)
            } else if self.eat_adjacent("?") {
                KeyPathComponentKind::OptionalChain
            } else if self.eat_adjacent("!") {
                KeyPathComponentKind::ForceUnwrap
            } else if !is_dotted {
                break;
            } else if self.token().kind == TokenKind::Integer {
                KeyPathComponentKind::TupleIndex(self.tuple_index()?)
            } else if self.eat("self") {
                KeyPathComponentKind::Identity
            } else {
                KeyPathComponentKind::Member(self.member_name()?)
            };
            self.link()?;
            components.push(KeyPathComponent { id: self.node_id(), span: self.since(start), kind });
        }
        if components.is_empty() { self.expected("a key path component") } else { Ok(KeyPath { root, components }) }
    }
}
