//! Types and generic clauses.

use apus_diagnostics::Span;

use super::{Failed, Parsed, Parser};
use crate::ast::{
    Effects, FunctionTypeParam, FunctionTypeRepr, GenericParam, GenericParamKind, Ident, Requirement, RequirementKind,
    Throws, TupleTypeElement, TypeKind, TypeRepr, TypeSpecifier,
};
use crate::lexer::{TokenKind, number};

/// An element in parentheses, before it is known whether they hold a tuple or a function's parameters.
struct Element {
    label: Option<Ident>,
    ty: TypeRepr,
    ellipsis: Option<Span>,
}

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<TypeRepr> {
        self.nested(|p| {
            let start = p.here();
            let kind = if p.eat("repeat") {
                TypeKind::PackExpansion(Box::new(p.ty()?))
            } else if let Some(specifier) = p.type_specifier() {
                TypeKind::Specified { specifier, base: Box::new(p.ty()?) }
            } else if p.at("@") {
                let mut attributes = Vec::new();
                while p.at("@") {
                    attributes.push(p.attribute(true)?);
                }
                TypeKind::Attributed { attributes, base: Box::new(p.ty()?) }
            } else {
                return p.function_or_composition_type();
            };
            Ok(p.finish_type(start, kind))
        })
    }

    fn finish_type(&self, start: Span, kind: TypeKind) -> TypeRepr {
        TypeRepr { span: self.since(start), kind }
    }

    /// Whether the current word is a prefix of a type rather than a type's name.
    fn precedes_type(&self) -> bool {
        let next = self.peek();
        !next.starts_line
            && (next.is_identifier()
                || matches!(next.text, "Any" | "Self" | "_" | "(" | "[" | "@" | "~" | "inout" | "repeat"))
    }

    fn type_specifier(&mut self) -> Option<TypeSpecifier> {
        let specifier = self.token().text.parse().ok()?;
        if specifier != TypeSpecifier::Inout && !self.precedes_type() {
            return None;
        }
        self.bump();
        if specifier == TypeSpecifier::Nonisolated && self.at("(") && self.peek().text == "nonsending" {
            self.cursor.token = self.after_group(self.token());
        }
        Some(specifier)
    }

    fn function_or_composition_type(&mut self) -> Parsed<TypeRepr> {
        let start = self.here();
        if !self.at("(") {
            let first = self.prefixed_type()?;
            if self.at("->") {
                return self.fail(start, "the parameters of a function type need parentheses");
            }
            return self.composition_type(first);
        }
        let elements = self.type_elements()?;
        if !self.at_arrow() {
            let tuple = self.tuple_type(start, elements)?;
            let first = self.type_suffixes(tuple)?;
            return self.composition_type(first);
        }
        let params = elements.into_iter().map(|element| {
            if let Some(label) = element.label {
                self.error(
                    label.span,
                    format!("function types cannot have argument labels; use '_' before '{}'", label.name),
                );
            }
            let (specifiers, ty) = element.ty.split_specifiers();
            FunctionTypeParam { specifiers, ty, is_variadic: element.ellipsis.is_some() }
        });
        let params = params.collect();
        let effects = self.effects()?;
        self.expect("->", "in a function type")?;
        let result = self.ty()?;
        Ok(self.finish_type(start, TypeKind::Function(Box::new(FunctionTypeRepr { params, effects, result }))))
    }

    /// Whether `->` is next, possibly after effects.
    pub(super) fn at_arrow(&self) -> bool {
        match self.token().text {
            "->" | "throws" => true,
            "async" => matches!(self.peek().text, "->" | "throws"),
            _ => false,
        }
    }

    pub(super) fn effects(&mut self) -> Parsed<Effects> {
        let at_async =
            |p: &Self| matches!(p.token().text, "async" | "reasync") && !matches!(p.peek().text, "let" | "var");
        let is_async = (at_async(self) || self.at_on_line("async")) && self.bump().is_word();
        let throws = if self.eat("rethrows") { Throws::Rethrows } else { self.throws_clause()? };
        if at_async(self) {
            return self.fail(self.here(), "'async' must precede 'throws'");
        }
        Ok(Effects { is_async, throws })
    }

    pub(super) fn throws_clause(&mut self) -> Parsed<Throws> {
        if !self.eat("throws") {
            return Ok(Throws::No);
        }
        let Some(ty) = self.after("(", Self::ty)? else { return Ok(Throws::Untyped) };
        self.expect(")", "after the thrown type")?;
        Ok(Throws::Typed(Box::new(ty)))
    }

    fn type_elements(&mut self) -> Parsed<Vec<Element>> {
        self.bump();
        self.list(")", |p| {
            if p.at("_") && p.peek().is_word() {
                p.bump();
                p.label();
            }
            let (label, ty, ellipsis) = (p.label(), p.ty()?, p.here());
            Ok(Element { label, ty, ellipsis: p.eat_operator_prefix("...").then_some(ellipsis) })
        })
    }

    fn tuple_type(&mut self, start: Span, elements: Vec<Element>) -> Parsed<TypeRepr> {
        if let Some(ellipsis) = elements.iter().find_map(|element| element.ellipsis) {
            return self.fail(ellipsis, "only a parameter can be variadic");
        }
        let mut elements: Vec<_> =
            elements.into_iter().map(|Element { label, ty, .. }| TupleTypeElement { label, ty }).collect();
        let kind = match &elements[..] {
            [only] if matches!(only.ty.kind, TypeKind::PackExpansion(_)) => TypeKind::Tuple(elements),
            [TupleTypeElement { label: Some(label), .. }] => {
                return self.fail(label.span, "cannot create a single-element tuple with an element label");
            }
            [_] => TypeKind::Paren(Box::new(elements.remove(0).ty)),
            _ => TypeKind::Tuple(elements),
        };
        Ok(self.finish_type(start, kind))
    }

    fn composition_type(&mut self, first: TypeRepr) -> Parsed<TypeRepr> {
        if !self.at("&") {
            return Ok(first);
        }
        let start = first.span;
        let mut members = vec![first];
        while self.eat("&") {
            members.push(self.prefixed_type()?);
        }
        Ok(self.finish_type(start, TypeKind::Composition(members)))
    }

    fn prefixed_type(&mut self) -> Parsed<TypeRepr> {
        let start = self.here();
        let wrap: fn(Box<TypeRepr>) -> TypeKind = match self.token().text {
            "some" if self.precedes_type() => TypeKind::Opaque,
            "any" if self.precedes_type() => TypeKind::Existential,
            "each" if self.precedes_type() => TypeKind::PackElement,
            "~" => TypeKind::Inverse,
            _ => return self.primary_type().and_then(|ty| self.type_suffixes(ty)),
        };
        let takes_composition = matches!(self.bump().text, "some" | "any");
        let mut inner = self.nested(Self::prefixed_type)?;
        if takes_composition {
            inner = self.composition_type(inner)?;
        }
        Ok(self.finish_type(start, wrap(Box::new(inner))))
    }

    pub(super) fn primary_type(&mut self) -> Parsed<TypeRepr> {
        let start = self.here();
        let kind = match self.token().text {
            "(" => return self.type_elements().and_then(|elements| self.tuple_type(start, elements)),
            "[" => self.collection_type()?,
            "_" => {
                self.bump();
                TypeKind::Placeholder
            }
            "Any" | "Self" => self.named_type(None)?,
            _ if self.token().is_identifier() => self.named_type(None)?,
            _ => return self.expected("a type"),
        };
        Ok(self.finish_type(start, kind))
    }

    fn named_type(&mut self, base: Option<TypeRepr>) -> Parsed<TypeKind> {
        let name = self.bump_ident();
        let has_arguments = self.at_operator_prefix("<") && self.token().text != "<=" && !self.token().starts_line;
        let arguments = match has_arguments {
            // In `x as Int < y` this is a comparison.
            true if self.token().has_space_before => self.attempt(Self::generic_arguments).unwrap_or_default(),
            true => self.generic_arguments()?,
            false => Vec::new(),
        };
        Ok(TypeKind::Named { base: base.map(Box::new), name, arguments })
    }

    fn collection_type(&mut self) -> Parsed<TypeKind> {
        self.bump();
        let first = Box::new(self.generic_argument()?);
        let kind = if self.eat(":") {
            TypeKind::Dictionary(first, Box::new(self.ty()?))
        } else if self.eat("of") {
            TypeKind::InlineArray { count: first, element: Box::new(self.ty()?) }
        } else {
            TypeKind::Array(first)
        };
        self.expect("]", "to end the type")?;
        Ok(kind)
    }

    /// `A.B<C>`, with no other suffixes.
    pub(super) fn qualified_type(&mut self) -> Parsed<TypeRepr> {
        let mut ty = self.primary_type()?;
        while self.at_adjacent(".") && self.peek().is_identifier() {
            self.link()?;
            self.bump();
            let start = ty.span;
            let kind = self.named_type(Some(ty))?;
            ty = self.finish_type(start, kind);
        }
        Ok(ty)
    }

    /// The type after a key path's backslash, up to the first member.
    pub(super) fn key_path_root(&mut self) -> Parsed<TypeRepr> {
        let mut ty = self.primary_type()?;
        loop {
            let start = ty.span;
            let kind = if self.eat_adjacent("?") {
                TypeKind::Optional(Box::new(ty))
            } else if self.at(".") && self.peek().text == "Type" {
                self.resume_at(self.peek().end());
                TypeKind::Metatype(Box::new(ty))
            } else {
                return Ok(ty);
            };
            self.link()?;
            ty = self.finish_type(start, kind);
        }
    }

    fn type_suffixes(&mut self, mut ty: TypeRepr) -> Parsed<TypeRepr> {
        loop {
            let start = ty.span;
            let kind = if self.eat_adjacent("?") {
                TypeKind::Optional(Box::new(ty))
            } else if self.eat_adjacent("!") {
                TypeKind::ImplicitlyUnwrapped(Box::new(ty))
            } else if self.at(".") && (self.peek().is_identifier() || self.peek().text == "Self") {
                self.bump();
                if self.eat("Type") {
                    TypeKind::Metatype(Box::new(ty))
                } else if self.eat("Protocol") {
                    TypeKind::ProtocolMetatype(Box::new(ty))
                } else {
                    self.named_type(Some(ty))?
                }
            } else {
                return Ok(ty);
            };
            self.link()?;
            ty = self.finish_type(start, kind);
        }
    }

    fn generic_argument(&mut self) -> Parsed<TypeRepr> {
        let start = self.here();
        let is_negative = self.at("-") && self.peek().kind == TokenKind::Integer && self.eat("-");
        if self.token().kind != TokenKind::Integer {
            return self.ty();
        }
        match number::integer_value(self.bump().text).and_then(|value| i128::try_from(value).ok()) {
            Some(value) => Ok(self.finish_type(start, TypeKind::Integer(if is_negative { -value } else { value }))),
            None => self.fail(start, "integer generic argument is too large"),
        }
    }

    fn angle_list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = Vec::new();
        self.eat_operator_prefix("<");
        while !self.eat_operator_prefix(">") {
            elements.push(element(self)?);
            if !self.eat(",") && !self.at_operator_prefix(">") {
                return self.expected("',' or '>'");
            }
        }
        Ok(elements)
    }

    pub(super) fn generic_arguments(&mut self) -> Parsed<Vec<TypeRepr>> {
        self.angle_list(Self::generic_argument)
    }

    /// In an expression, `<` opens generic arguments only if they parse and what follows could not be an operand.
    pub(super) fn expression_generic_arguments(&mut self) -> Option<Vec<TypeRepr>> {
        if !self.at_operator_prefix("<")
            || self.token().has_space_before && self.peek().has_space_before
            || self.token().starts_line
        {
            return None;
        }
        self.attempt(|p| {
            let arguments = p.generic_arguments()?;
            let next = p.token();
            let ends_type =
                matches!(next.text, "" | ")" | "]" | "{" | "}" | "." | "," | ";" | ":" | "?" | "!" | "(" | "[")
                    || next.starts_line
                    || (next.has_space_before && (next.text == "&" || p.at_arrow()));
            if ends_type { Ok(arguments) } else { Err(Failed) }
        })
    }

    pub(super) fn generic_params(&mut self) -> Parsed<Vec<GenericParam>> {
        if !self.at_operator_prefix("<") {
            return Ok(Vec::new());
        }
        self.angle_list(|p| {
            p.attributes()?;
            let kind = if p.eat("let") {
                GenericParamKind::Value
            } else if p.peek().is_identifier() && p.eat("each") {
                GenericParamKind::Pack
            } else {
                GenericParamKind::Type
            };
            Ok(GenericParam { name: p.identifier("a generic parameter name")?, kind, bound: p.after(":", Self::ty)? })
        })
    }

    pub(super) fn where_clause(&mut self) -> Parsed<Vec<Requirement>> {
        Ok(self.after("where", |p| p.separated(Self::requirement))?.unwrap_or_default())
    }

    fn requirement(&mut self) -> Parsed<Requirement> {
        let left = self.generic_argument()?;
        let kind = if self.eat(":") {
            RequirementKind::Conformance
        } else if self.eat_operator_prefix("==") {
            RequirementKind::SameType
        } else {
            return self.expected("':' or '==' in a requirement");
        };
        let right = self.generic_argument()?;
        Ok(Requirement { span: self.since(left.span), kind, left, right })
    }
}
