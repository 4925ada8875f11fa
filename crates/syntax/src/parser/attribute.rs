//! Attributes and declaration modifiers.

use ustr::ustr;

use super::{Mode, Parsed, Parser};
use crate::ast::{Attribute, AttributeArgument, AttributeArguments, Modifier, ModifierKind, TypeKind};
use crate::lexer::{Token, TokenKind};

/// Underscored attributes belong to the compiler, so they need no list.
#[rustfmt::skip]
pub(crate) fn is_builtin_attribute(name: &str) -> bool {
    name.strip_prefix('_').is_some_and(|rest| !rest.starts_with(char::is_uppercase))
        || matches!(name,
            "GKInspectable" | "IBAction" | "IBDesignable" | "IBInspectable" | "IBOutlet" | "IBSegueAction"
            | "NSApplicationMain" | "NSCopying" | "NSManaged" | "Sendable" | "UIApplicationMain" | "abi" | "attached"
            | "autoclosure" | "available" | "backDeployed" | "concurrent" | "convention" | "derivative"
            | "differentiable" | "discardableResult" | "dynamicCallable" | "dynamicMemberLookup" | "escaping"
            | "exclusivity" | "freestanding" | "frozen" | "globalActor" | "implementation" | "inlinable" | "inline"
            | "isolated" | "lifetime" | "main" | "noDerivative" | "nonobjc" | "objc" | "objcMembers" | "preconcurrency"
            | "propertyWrapper" | "reasync" | "requires_stored_property_inits" | "resultBuilder" | "rethrows"
            | "retroactive" | "safe" | "storageRestrictions" | "testable" | "transpose" | "unchecked" | "unknown"
            | "unsafe" | "usableFromInline" | "warn_unqualified_access")
}

impl<'a> Parser<'a> {
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        loop {
            if self.at("@") {
                attributes.push(self.attribute(false)?);
            } else if self.at_conditional_attributes() {
                attributes.extend(self.conditional(Self::attributes)?.into_iter().flatten());
            } else {
                return Ok(attributes);
            }
        }
    }

    /// Before a type or a closure's parameters, a `(` after the name may open the parameters instead of arguments.
    pub(super) fn attribute(&mut self, precedes_parameters: bool) -> Parsed<Attribute> {
        let start = self.here();
        self.bump();
        if self.token().is_word() && is_builtin_attribute(self.token().text) {
            let name = self.bump_ident();
            let takes_none = matches!(name.name.as_str(), "escaping" | "autoclosure" | "Sendable" | "concurrent");
            let has_arguments =
                !takes_none && if precedes_parameters { self.at_adjacent("(") } else { self.at_on_line("(") };
            let arguments = if has_arguments { self.builtin_arguments()? } else { Vec::new() };
            return Ok(Attribute { span: self.since(start), name, arguments: AttributeArguments::Builtin(arguments) });
        }
        let ty = self.nested(Self::qualified_type)?;
        let TypeKind::Named { name, .. } = ty.kind else { return self.fail(ty.span, "expected an attribute name") };
        let has_arguments = if precedes_parameters {
            self.at_adjacent("(") && !matches!(self.after_group(self.token()).text, "->" | "throws" | "async" | "in")
        } else {
            self.at_on_line("(")
        };
        let arguments =
            if has_arguments { Some(self.with_mode(Mode::default(), Self::parenthesized_arguments)?) } else { None };
        Ok(Attribute {
            span: self.since(start),
            name,
            arguments: AttributeArguments::Custom { ty: Box::new(ty), arguments },
        })
    }

    /// Parenthesized arguments that have a grammar of their own, as text.
    pub(super) fn builtin_arguments(&mut self) -> Parsed<Vec<AttributeArgument>> {
        self.expect("(", "before the arguments")?;
        self.list(")", |p| {
            let label = p.label().map(|label| label.name);
            let first = p.token();
            let mut depth = 0;
            while depth > 0 || !(p.at(",") || p.token().bracket_balance() < 0) {
                if p.at_end() {
                    return p.expected("')'");
                }
                depth += p.bump().bracket_balance();
            }
            let span = p.since(p.span_of(first));
            let value = if first.kind == TokenKind::String && span.end as usize == first.end() {
                p.string_parts(first)?.1.concat()
            } else {
                p.lexer.source[span.range()].to_owned()
            };
            Ok(AttributeArgument { span, label, value })
        })
    }

    pub(super) fn modifiers(&mut self) -> Vec<Modifier> {
        let mut modifiers = Vec::new();
        while let Some((kind, detail, next)) = self.modifier_at(self.token()) {
            let start = self.here();
            while self.token().start < next.start {
                self.bump();
            }
            modifiers.push(Modifier { span: self.since(start), kind, detail: detail.map(ustr) });
        }
        modifiers
    }

    /// The modifier that `token` would start, its word in parentheses, and the token after it.
    pub(super) fn modifier_at(&self, token: Token<'a>) -> Option<(ModifierKind, Option<&'a str>, Token<'a>)> {
        let kind = token.text.parse().ok()?;
        let next = self.lexer.after(token);
        if kind == ModifierKind::Class {
            let names_class =
                next.is_identifier() && !self.modifier_at(next).is_some_and(|(.., after)| after.is_word());
            return (next.is_word() && !names_class).then_some((kind, None, next));
        }
        if next.text == "(" {
            let detail = self.lexer.after(next);
            let close = self.lexer.after(detail);
            let is_detail = close.text == ")" && matches!(detail.text, "set" | "safe" | "unsafe" | "nonsending");
            return is_detail.then(|| (kind, Some(detail.text), self.lexer.after(close)));
        }
        Some((kind, None, next))
    }
}
