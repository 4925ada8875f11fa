//! A recursive-descent parser. A rule that fails reports one error and unwinds to the enclosing list of statements or
//! members, which skips to the next one.

mod attribute;
mod closure;
mod decl;
mod directive;
mod expr;
mod function;
mod pattern;
mod primary;
mod stmt;
mod ty;

use apus_diagnostics::{Diagnostic, Diagnostics, SourceFile, Span};
use ustr::ustr;

use crate::ParseOptions;
use crate::ast::{Ident, NodeId, SourceUnit, Stmt};
use crate::lexer::{Lexer, Token, TokenKind};

pub(crate) use attribute::is_builtin_attribute;

/// Later stages recurse over the tree, so its height is bounded. A link in a chain of operators, calls or members
/// counts one, and anything nested counts `NESTING_COST`.
const MAX_HEIGHT: u32 = 65_536;
const NESTING_COST: u32 = 64;
/// What an `else if` counts.
const BRANCH_COST: u32 = 2;

pub fn parse(file: &SourceFile, options: &ParseOptions, diagnostics: &Diagnostics) -> SourceUnit {
    if u32::try_from(file.text.len()).is_err() {
        diagnostics.error(Span::new(file.id, 0, 0), "source file is larger than 4 GiB");
        return SourceUnit {
            file: file.id,
            items: Vec::new(),
            node_count: 0,
            lost_declarations: true,
            options: options.clone(),
        };
    }
    let mut parser = Parser::new(file, options);
    let items = parser.top_level();
    parser.reported.into_iter().for_each(|diagnostic| diagnostics.emit(diagnostic));
    SourceUnit {
        file: file.id,
        items,
        node_count: parser.cursor.next_node,
        lost_declarations: parser.lost_declarations,
        options: options.clone(),
    }
}

/// Parses statements that the compiler wrote. Every node gets the span `origin`, and an id that is in no file.
pub fn parse_generated(text: &str, origin: Span, diagnostics: &Diagnostics) -> Vec<Stmt> {
    let (file, options) =
        (SourceFile::new(Span::NONE.file, String::new(), text.to_owned().into()), ParseOptions::default());
    let mut parser = Parser { origin: Some(origin), ..Parser::new(&file, &options) };
    let statements = parser.top_level();
    parser.reported.into_iter().for_each(|diagnostic| diagnostics.emit(diagnostic));
    statements
}

/// The error is already reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

/// Everything to restore when backtracking.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    token: Token<'a>,
    previous_end: usize,
    next_node: u32,
}

/// How the surroundings change the reading of an expression.
#[derive(Clone, Copy, Default)]
struct Mode {
    /// In the head of a statement, where `{` opens its body.
    in_condition: bool,
    in_pattern: bool,
    /// Under a pattern's `let` or `var`, where a name is a new variable.
    binds_names: bool,
    /// Not directly at the top level of the file.
    in_braces: bool,
}

struct Parser<'a> {
    source: &'a SourceFile,
    lexer: Lexer<'a>,
    options: &'a ParseOptions,
    cursor: Cursor<'a>,
    mode: Mode,
    reported: Vec<Diagnostic>,
    depth: u32,
    /// The greatest depth within the innermost nested construct.
    height: u32,
    /// The innermost closure's count of `$n` parameters.
    anonymous_params: Option<u32>,
    /// Cleared inside an `#if` branch that is not compiled.
    is_active: bool,
    lost_declarations: bool,
    /// Where generated text counts as standing.
    origin: Option<Span>,
}

impl<'a> Parser<'a> {
    fn new(file: &'a SourceFile, options: &'a ParseOptions) -> Parser<'a> {
        let lexer = Lexer::new(&file.text);
        Parser {
            source: file,
            lexer,
            options,
            cursor: Cursor { token: lexer.token_at(0), previous_end: 0, next_node: 0 },
            mode: Mode::default(),
            reported: Vec::new(),
            depth: 0,
            height: 0,
            anonymous_params: None,
            is_active: true,
            lost_declarations: false,
            origin: None,
        }
    }

    fn token(&self) -> Token<'a> {
        self.cursor.token
    }

    fn peek(&self) -> Token<'a> {
        self.lexer.after(self.token())
    }

    fn at(&self, text: &str) -> bool {
        self.cursor.token.text == text
    }

    fn at_on_line(&self, text: &str) -> bool {
        self.at(text) && !self.token().starts_line
    }

    /// Whether the token is `text` and touches the one before.
    fn at_adjacent(&self, text: &str) -> bool {
        self.at(text) && !self.token().has_space_before
    }

    fn at_end(&self) -> bool {
        self.token().kind == TokenKind::End
    }

    fn bump(&mut self) -> Token<'a> {
        let token = self.token();
        self.resume_at(token.end());
        token
    }

    fn resume_at(&mut self, offset: usize) {
        self.cursor.previous_end = offset;
        self.cursor.token = self.lexer.token_at(offset);
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.bump();
        }
        found
    }

    fn eat_adjacent(&mut self, text: &str) -> bool {
        self.at_adjacent(text) && self.eat(text)
    }

    fn at_operator_prefix(&self, prefix: &str) -> bool {
        self.token().is_operator() && self.token().text.starts_with(prefix)
    }

    /// Takes the start of an operator, such as one `>` of `>>`.
    fn eat_operator_prefix(&mut self, prefix: &str) -> bool {
        let found = self.at_operator_prefix(prefix);
        if found {
            self.resume_at(self.token().start + prefix.len());
        }
        found
    }

    fn expect(&mut self, text: &str, place: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("'{text}' {place}")) }
    }

    fn span_of(&self, token: Token<'_>) -> Span {
        self.origin.unwrap_or(Span::new(self.source.id, token.start as u32, token.end() as u32))
    }

    fn here(&self) -> Span {
        self.span_of(self.token())
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        self.origin.unwrap_or(Span { end: start.start.max(self.cursor.previous_end as u32), ..start })
    }

    fn node_id(&mut self) -> NodeId {
        self.cursor.next_node += 1;
        NodeId { file: self.source.id, index: self.cursor.next_node - 1 }
    }

    /// Takes the token, whatever it is, as a name.
    fn bump_ident(&mut self) -> Ident {
        let token = self.bump();
        Ident { name: ustr(token.text.trim_matches('`')), span: self.span_of(token) }
    }

    fn identifier(&mut self, what: &str) -> Parsed<Ident> {
        if self.token().is_identifier() { Ok(self.bump_ident()) } else { self.expected(what) }
    }

    /// Takes `label:`, if that is next. `_:` gives no label.
    fn label(&mut self) -> Option<Ident> {
        if !self.token().is_word() || self.peek().text != ":" {
            return None;
        }
        let label = self.bump_ident();
        self.bump();
        Some(label).filter(|label| label.name != "_")
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        // A second error at the same place is a consequence of the first.
        if self.reported.last().is_none_or(|last| last.span.start != span.start) {
            self.reported.push(Diagnostic::error(span, message));
        }
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.error(span, message);
        Err(Failed)
    }

    fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let token = self.token();
        let found = match token.kind {
            TokenKind::Invalid(message) => return self.fail(self.here(), message),
            TokenKind::End => "the end of the file".to_owned(),
            TokenKind::String => "a string literal".to_owned(),
            TokenKind::Keyword => format!("keyword '{}'", token.text),
            _ => format!("'{}'", token.text),
        };
        self.fail(self.here(), format!("expected {what}, found {found}"))
    }

    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.deeper(NESTING_COST, rule)
    }

    fn deeper<T>(&mut self, cost: u32, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += cost;
        let outer_height = std::mem::replace(&mut self.height, self.depth);
        let result = self.link().and_then(|()| rule(self));
        self.depth -= cost;
        self.height = if result.is_ok() { self.height.max(outer_height) } else { outer_height };
        result
    }

    /// Accounts for a node that is about to be put on top of what was just parsed.
    fn link(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.height > MAX_HEIGHT { self.fail(self.here(), "this code is nested too deeply") } else { Ok(()) }
    }

    fn with_mode<T>(&mut self, mode: Mode, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.mode, mode);
        let result = rule(self);
        self.mode = outer;
        result
    }

    /// Runs a rule, and undoes it if it fails.
    fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Option<T> {
        let (cursor, reported) = (self.cursor, self.reported.len());
        let result = rule(self).ok();
        if result.is_none() {
            self.cursor = cursor;
            self.reported.truncate(reported);
        }
        result
    }

    /// Whether a rule would succeed here.
    fn lookahead<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> bool {
        let mut succeeded = false;
        self.attempt(|p| {
            succeeded = rule(p).is_ok();
            Err::<(), _>(Failed)
        });
        succeeded
    }

    /// The token after the bracket that closes `open`.
    fn after_group(&self, open: Token<'a>) -> Token<'a> {
        let (mut token, mut depth) = (open, 0);
        loop {
            depth += token.bracket_balance();
            token = self.lexer.after(token);
            if depth <= 0 || token.kind == TokenKind::End {
                return token;
            }
        }
    }

    /// Comma-separated elements up to and including `close`, with an optional trailing comma.
    fn list<T>(&mut self, close: &str, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        while !self.eat(close) {
            elements.push(element(self)?);
            if !self.eat(",") && !self.at(close) {
                return self.expected(&format!("',' or '{close}'"));
            }
        }
        Ok(elements)
    }

    /// One or more comma-separated elements.
    fn separated<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(",") {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    /// Runs `rule` if the token is `introducer`, after taking it.
    fn after<T>(&mut self, introducer: &str, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        if self.eat(introducer) { rule(self).map(Some) } else { Ok(None) }
    }

    fn at_items_end(&self) -> bool {
        matches!(self.token().text, "" | "}" | "#else" | "#elseif" | "#endif")
    }

    /// Statements or members, each on a new line or after a semicolon, until `ends` holds or their list is closed.
    fn items<T>(
        &mut self,
        out: &mut Vec<T>,
        ends: impl Fn(&mut Self) -> bool,
        mut item: impl FnMut(&mut Self, &mut Vec<T>) -> Parsed<()>,
    ) {
        while !self.at_items_end() && !ends(self) {
            let start = self.token();
            let result = self.nested(|p| item(p, out)).and_then(|()| {
                if self.eat(";") || self.token().starts_line || self.at_items_end() || ends(self) {
                    return Ok(());
                }
                self.lost_declarations |= self.at_decl();
                self.expected("';' or a new line between consecutive statements")
            });
            if result.is_err() {
                self.recover(start);
            }
        }
    }

    /// Skips the rest of the item that began with `start` and has an error at the current token.
    fn recover(&mut self, start: Token<'a>) {
        let error = self.token().start;
        let (mut braces, mut brackets) = (0, 0);
        self.cursor.token = start;
        loop {
            let token = self.bump();
            *(if matches!(token.text, "{" | "}") { &mut braces } else { &mut brackets }) += token.bracket_balance();
            let next = self.token();
            let begins_item = (next.starts_line || token.text == ";")
                && !matches!(next.text, "." | "{" | "else" | "catch" | ")" | "]")
                && (brackets <= 0 || (next.kind == TokenKind::Keyword && self.peek().text != ":"));
            if self.at_end() || (next.start >= error && braces <= 0 && (begins_item || self.at_items_end())) {
                return;
            }
        }
    }

    /// `{`, a rule, `}`.
    fn braced<T>(&mut self, place: &str, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let open = self.here();
        self.expect("{", place)?;
        let result = self.with_mode(Mode { in_braces: true, ..Mode::default() }, rule)?;
        if !self.eat("}") {
            let reported = self.reported.len();
            let failure = self.expected("'}'");
            if let Some(error) = self.reported.get_mut(reported) {
                *error = error.clone().with_note(open, "to match this opening '{'");
            }
            return failure;
        }
        Ok(result)
    }
}
