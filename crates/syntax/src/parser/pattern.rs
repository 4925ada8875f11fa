//! Patterns.

use apus_diagnostics::Span;

use super::{Mode, Parsed, Parser};
use crate::ast::{ExprKind, Pattern, PatternKind, TuplePatternElement};

impl Parser<'_> {
    pub(super) fn finish_pattern(&mut self, start: Span, kind: PatternKind) -> Pattern {
        Pattern { id: self.node_id(), span: self.since(start), kind }
    }

    /// The pattern of a declaration or a plain `for`.
    pub(super) fn irrefutable_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.here();
        let kind = if self.eat("_") {
            PatternKind::Wildcard
        } else if self.at("let") || self.at("var") {
            let is_let = self.bump().text == "let";
            PatternKind::Binding { is_let, pattern: Box::new(self.nested(Self::irrefutable_pattern)?) }
        } else if self.eat("(") {
            let mut elements = self.list(")", |p| {
                Ok(TuplePatternElement { label: p.label(), pattern: p.nested(Self::irrefutable_pattern)? })
            })?;
            if elements.len() == 1 {
                return Ok(elements.remove(0).pattern);
            }
            PatternKind::Tuple(elements)
        } else if self.at("self") {
            PatternKind::Name(self.bump_ident())
        } else {
            PatternKind::Name(self.identifier("a variable name or a pattern")?)
        };
        Ok(self.finish_pattern(start, kind))
    }

    /// The pattern after `case` or `catch`.
    pub(super) fn matching_pattern(&mut self) -> Parsed<Pattern> {
        let start = self.here();
        let kind = if self.at("let") || self.at("var") {
            let is_let = self.bump().text == "let";
            let pattern =
                self.with_mode(Mode { binds_names: true, ..self.mode }, |p| p.nested(Self::matching_pattern))?;
            PatternKind::Binding { is_let, pattern: Box::new(pattern) }
        } else if self.eat("is") {
            PatternKind::Is(self.ty()?)
        } else {
            let expr = self.with_mode(Mode { in_pattern: true, ..self.mode }, Self::expr)?;
            match expr.kind {
                ExprKind::Pattern(pattern) => return Ok(*pattern),
                ExprKind::Discard => PatternKind::Wildcard,
                _ => PatternKind::Expr(Box::new(expr)),
            }
        };
        Ok(self.finish_pattern(start, kind))
    }
}
