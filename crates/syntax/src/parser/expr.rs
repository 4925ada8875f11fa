//! Operator sequences, and prefix and postfix expressions.

use apus_diagnostics::Span;
use ustr::ustr;

use super::{Mode, Parsed, Parser};
use crate::ast::{AccessorKind, Argument, CastKind, Expr, ExprKind, Fixity, InfixOperator, SequenceItem, TryKind};
use crate::lexer::TokenKind;

impl Parser<'_> {
    pub(super) fn finish_expr(&mut self, start: Span, kind: ExprKind) -> Expr {
        Expr { id: self.node_id(), span: self.since(start), kind }
    }

    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.nested(|p| {
            if p.mode.in_pattern && matches!(p.token().text, "let" | "var" | "is") {
                let pattern = p.matching_pattern()?;
                return Ok(p.finish_expr(pattern.span, ExprKind::Pattern(Box::new(pattern))));
            }
            let first = p.operand()?;
            let mut rest = Vec::new();
            loop {
                let start = p.here();
                let Some(operator) = p.infix_operator()? else { break };
                let span = if let InfixOperator::Cast(..) = operator { start } else { p.since(start) };
                let operand = if let InfixOperator::Cast(..) = operator { None } else { Some(p.operand()?) };
                p.link()?;
                rest.push(SequenceItem { id: p.node_id(), span, operator, operand });
            }
            Ok(if rest.is_empty() {
                first
            } else {
                p.finish_expr(first.span, ExprKind::Sequence { first: Box::new(first), rest })
            })
        })
    }

    fn infix_operator(&mut self) -> Parsed<Option<InfixOperator>> {
        let token = self.token();
        Ok(Some(match token.text {
            "?" if token.kind != TokenKind::Operator(Fixity::Postfix) => {
                self.bump();
                let then = self.with_mode(Mode { in_condition: false, ..self.mode }, Self::expr)?;
                self.expect(":", "after '? ...' in a ternary expression")?;
                InfixOperator::Ternary(Box::new(then))
            }
            "=" if !self.mode.in_pattern => {
                self.bump();
                InfixOperator::Assign
            }
            "as" | "is" => {
                let kind = match self.bump().text {
                    "is" => CastKind::Is,
                    _ if self.eat_adjacent("?") => CastKind::Conditional,
                    _ if self.eat_adjacent("!") => CastKind::Forced,
                    _ => CastKind::Coerce,
                };
                InfixOperator::Cast(kind, Box::new(self.ty()?))
            }
            _ if token.kind == TokenKind::Operator(Fixity::Infix) => InfixOperator::Named(ustr(self.bump().text)),
            _ if self.at_arrow() => {
                let effects = self.effects()?;
                self.expect("->", "in a function type")?;
                InfixOperator::Arrow(effects)
            }
            _ => return Ok(None),
        }))
    }

    /// `try`, `await` and `unsafe` cover everything to their right.
    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let kind = match self.token().text {
            "try" => {
                self.bump();
                let kind = match () {
                    () if self.eat_adjacent("?") => TryKind::Optional,
                    () if self.eat_adjacent("!") => TryKind::Forced,
                    () => TryKind::Plain,
                };
                ExprKind::Try { kind, operand: Box::new(self.expr()?) }
            }
            "await" if !matches!(self.peek().text, ")" | "," | "=" | ":" | "}") => {
                ExprKind::Await(self.after_word(Self::expr)?)
            }
            "unsafe" if self.precedes_operand() => ExprKind::Unsafe(self.after_word(Self::expr)?),
            "repeat" => ExprKind::PackExpansion(self.after_word(Self::expr)?),
            "consume" if self.precedes_name() => ExprKind::Consume(self.after_word(Self::unary)?),
            "copy" if self.precedes_name() => ExprKind::Copy(self.after_word(Self::unary)?),
            "each" if self.precedes_name() => ExprKind::PackElement(self.after_word(Self::unary)?),
            "any" | "some" if self.precedes_name() || self.peek().text == "~" => ExprKind::Type(Box::new(self.ty()?)),
            "borrowing" | "consuming" | "sending" | "isolated" | "__owned" | "__shared" if self.precedes_name() => {
                ExprKind::Type(Box::new(self.ty()?))
            }
            "@" | "inout" => ExprKind::Type(Box::new(self.ty()?)),
            _ => return self.unary(),
        };
        Ok(self.finish_expr(start, kind))
    }

    fn after_word(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<Expr>) -> Parsed<Box<Expr>> {
        self.bump();
        self.nested(rule).map(Box::new)
    }

    fn precedes_name(&self) -> bool {
        let next = self.peek();
        !next.starts_line && (next.is_identifier() || matches!(next.text, "self" | "Self"))
    }

    fn precedes_operand(&self) -> bool {
        let next = self.peek();
        let starts_operand = match next.kind {
            TokenKind::Operator(fixity) => fixity == Fixity::Prefix,
            TokenKind::Punctuation => {
                matches!(next.text, "(" | "[" | "." | "\\") || (next.text == "{" && !self.mode.in_condition)
            }
            TokenKind::End => false,
            _ => !matches!(next.text, "as" | "is" | "in" | "else" | "where"),
        };
        starts_operand && next.has_space_before && !next.starts_line
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let (token, start) = (self.token(), self.here());
        if token.is_operator()
            && token.text.starts_with('/')
            && self.options.has_feature("BareSlashRegexLiterals")
            && let Some(regex) = self.lexer.bare_regex(token)
        {
            self.cursor.token = regex;
        }
        let kind = match (self.token().kind, token.text) {
            (_, "if" | "switch") => {
                ExprKind::Statement(Box::new(self.with_mode(Mode::default(), |p| p.nested(Self::stmt))?))
            }
            (_, "\\") => ExprKind::KeyPath(Box::new(self.key_path()?)),
            (TokenKind::Operator(Fixity::Prefix), "&") => ExprKind::InOut(self.after_word(Self::unary)?),
            (TokenKind::Operator(Fixity::Prefix), "-")
                if matches!(self.peek().kind, TokenKind::Integer | TokenKind::Float) =>
            {
                return self.postfix_chain();
            }
            (TokenKind::Operator(Fixity::Prefix), _) => {
                ExprKind::Prefix { operator: self.bump_ident(), operand: Box::new(self.nested(Self::unary)?) }
            }
            _ => return self.postfix_chain(),
        };
        Ok(self.finish_expr(start, kind))
    }

    fn postfix_chain(&mut self) -> Parsed<Expr> {
        let primary = self.primary()?;
        let mut is_chain = false;
        let expr = self.suffixes(primary, &mut is_chain)?;
        Ok(if is_chain { self.finish_expr(expr.span, ExprKind::OptionalChain(Box::new(expr))) } else { expr })
    }

    fn suffixes(&mut self, mut expr: Expr, is_chain: &mut bool) -> Parsed<Expr> {
        loop {
            let (token, start) = (self.token(), expr.span);
            let kind = match token.text {
                "." => self.member(expr)?,
                "(" if !token.starts_line => {
                    let mut arguments = self.parenthesized_arguments()?;
                    self.trailing_closures(&mut arguments)?;
                    ExprKind::Call { callee: Box::new(expr), arguments }
                }
                "[" if !token.starts_line => {
                    let mut arguments = self.bracketed_arguments()?;
                    self.trailing_closures(&mut arguments)?;
                    ExprKind::Subscript { base: Box::new(expr), arguments }
                }
                "{" if !is_literal(&expr) && self.at_trailing_closure() => {
                    let mut arguments = Vec::new();
                    self.trailing_closures(&mut arguments)?;
                    ExprKind::Call { callee: Box::new(expr), arguments }
                }
                "#if" if self.first_conditional_token().text == "." => {
                    expr = self.conditional_suffixes(expr, is_chain)?;
                    continue;
                }
                _ if matches!(expr.kind, ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::ImplicitMember(_))
                    && let Some(arguments) = self.expression_generic_arguments() =>
                {
                    ExprKind::Specialize { base: Box::new(expr), arguments }
                }
                _ if token.kind == TokenKind::Operator(Fixity::Postfix) && !token.starts_line => {
                    let (operator, operand) = (self.bump_ident(), Box::new(expr));
                    *is_chain |= token.text == "?";
                    match token.text {
                        "?" => ExprKind::BindOptional(operand),
                        "!" => ExprKind::ForceUnwrap(operand),
                        _ => ExprKind::Postfix { operator, operand },
                    }
                }
                _ => return Ok(expr),
            };
            // A method's name has been counted, and makes one link with its arguments.
            if !matches!(&kind, ExprKind::Call { callee, .. } if matches!(callee.kind, ExprKind::Member { .. })) {
                self.link()?;
            }
            expr = self.finish_expr(start, kind);
        }
    }

    fn conditional_suffixes(&mut self, base: Expr, is_chain: &mut bool) -> Parsed<Expr> {
        let placeholder = Expr { kind: ExprKind::Error, ..base };
        let (mut base, was_active) = (Some(base), self.is_active);
        let chosen = self.conditional(|p| match base.take_if(|_| p.is_active && was_active) {
            Some(base) => p.suffixes(base, is_chain),
            None => p.suffixes(placeholder.clone(), &mut false),
        })?;
        Ok(base.or(chosen).unwrap_or(placeholder))
    }

    fn member(&mut self, base: Expr) -> Parsed<ExprKind> {
        self.bump();
        let base = Box::new(base);
        if self.token().kind == TokenKind::Integer {
            return Ok(ExprKind::TupleIndex { base, index: self.tuple_index()? });
        }
        Ok(if self.eat("self") {
            ExprKind::DotSelf(base)
        } else {
            ExprKind::Member { base, name: self.member_name()? }
        })
    }

    pub(super) fn tuple_index(&mut self) -> Parsed<u32> {
        let Ok(index) = self.token().text.parse() else { return self.expected("a tuple index") };
        self.bump();
        Ok(index)
    }

    pub(super) fn parenthesized_arguments(&mut self) -> Parsed<Vec<Argument>> {
        self.expect("(", "before the arguments")?;
        self.with_mode(Mode { in_condition: false, ..self.mode }, |p| p.list(")", Self::argument))
    }

    pub(super) fn bracketed_arguments(&mut self) -> Parsed<Vec<Argument>> {
        self.bump();
        self.with_mode(Mode::default(), |p| p.list("]", Self::argument))
    }

    fn argument(&mut self) -> Parsed<Argument> {
        Ok(Argument { label: self.label(), value: self.list_element()?, is_trailing: false })
    }

    /// An expression, or an operator on its own.
    pub(super) fn list_element(&mut self) -> Parsed<Expr> {
        let is_regex = self.at_operator_prefix("/")
            && self.options.has_feature("BareSlashRegexLiterals")
            && self.lexer.bare_regex(self.token()).is_some();
        if self.token().is_operator() && !is_regex && matches!(self.peek().text, "," | ")" | "]") {
            let name = self.decl_name();
            return Ok(self.finish_expr(name.base.span, ExprKind::Name(name)));
        }
        self.expr()
    }

    fn at_trailing_closure(&mut self) -> bool {
        if !self.at("{") {
            return false;
        }
        let first = self.peek();
        if matches!(first.text, "willSet" | "didSet" | "@")
            && matches!(self.first_accessor(), Some(AccessorKind::WillSet | AccessorKind::DidSet))
        {
            return false;
        }
        if !self.mode.in_condition {
            return true;
        }
        // In a statement's head, braces are a closure only if the head evidently goes on after them.
        if first.starts_line || matches!(first.text, "case" | "default") {
            return false;
        }
        let after = self.after_group(self.token());
        match after.text {
            "{" | "where" | "," => true,
            "." | "(" | "[" | "as" | "is" | "=" => !after.starts_line,
            _ => after.is_operator() && !after.starts_line,
        }
    }

    pub(super) fn trailing_closures(&mut self, arguments: &mut Vec<Argument>) -> Parsed<()> {
        if !self.at_trailing_closure() {
            return Ok(());
        }
        arguments.push(Argument { label: None, value: self.closure()?, is_trailing: true });
        while self.token().is_word()
            && !self.at("default")
            && self.peek().text == ":"
            && self.lexer.after(self.peek()).text == "{"
        {
            arguments.push(Argument { label: self.label(), value: self.closure()?, is_trailing: true });
        }
        Ok(())
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Integer { .. }
            | ExprKind::Float { .. }
            | ExprKind::Bool(_)
            | ExprKind::Nil
            | ExprKind::String(_)
            | ExprKind::Interpolation(_)
    )
}
