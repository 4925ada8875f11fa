//! Closure expressions.

use super::{Failed, Parsed, Parser};
use crate::ast::{
    Block, CaptureItem, CaptureStrength, Closure, ClosureParam, DeclName, Effects, Expr, ExprKind, Ident,
    ParamSpecifiers,
};

impl Parser<'_> {
    pub(super) fn closure(&mut self) -> Parsed<Expr> {
        let start = self.here();
        let mut closure = Closure {
            attributes: Vec::new(),
            captures: Vec::new(),
            params: None,
            anonymous_param_count: 0,
            effects: Effects::default(),
            result: None,
            body: Block { span: start, stmts: Vec::new() },
        };
        self.braced("to start a closure", |p| {
            if p.lookahead(Self::skip_closure_signature) {
                p.closure_signature(&mut closure)?;
            }
            let outer = p.anonymous_params.replace(0);
            closure.body.stmts = p.statements();
            closure.anonymous_param_count = std::mem::replace(&mut p.anonymous_params, outer).unwrap_or(0);
            Ok(())
        })?;
        closure.body.span = self.since(start);
        if closure.params.is_some() && closure.anonymous_param_count > 0 {
            self.error(
                start,
                "anonymous closure arguments cannot be used inside a closure that has explicit arguments",
            );
        }
        Ok(self.finish_expr(start, ExprKind::Closure(Box::new(closure))))
    }

    /// Brackets are skipped rather than parsed, so that nested closures are not parsed twice at every level.
    fn skip_closure_signature(&mut self) -> Parsed<()> {
        while self.at("@") {
            self.attribute(true)?;
        }
        if self.at("[") {
            self.cursor.token = self.after_group(self.token());
        }
        if self.at("(") {
            self.cursor.token = self.after_group(self.token());
        } else {
            while (self.token().is_identifier() || self.at("_")) && self.bump().is_word() && self.eat(",") {}
        }
        self.effects()?;
        self.after("->", Self::ty)?;
        if self.at("in") { Ok(()) } else { Err(Failed) }
    }

    fn closure_signature(&mut self, closure: &mut Closure) -> Parsed<()> {
        while self.at("@") {
            closure.attributes.push(self.attribute(true)?);
        }
        closure.captures = self.after("[", |p| p.list("]", Self::capture))?.unwrap_or_default();
        if self.eat("(") {
            closure.params = Some(self.list(")", |p| p.closure_param(true))?);
        } else if self.token().is_identifier() || self.at("_") {
            closure.params = Some(self.separated(|p| p.closure_param(false))?);
        }
        let mut names = std::collections::BTreeSet::new();
        if let Some(repeated) =
            closure.params.iter().flatten().find(|param| param.name.name != "_" && !names.insert(param.name.name))
        {
            self.error(repeated.name.span, format!("invalid redeclaration of '{}'", repeated.name.name));
        }
        closure.effects = self.effects()?;
        closure.result = self.after("->", Self::ty)?;
        self.expect("in", "after the closure's signature")
    }

    fn closure_param_name(&mut self) -> Parsed<Ident> {
        if self.at("_") { Ok(self.bump_ident()) } else { self.identifier("a closure parameter name") }
    }

    fn closure_param(&mut self, in_parentheses: bool) -> Parsed<ClosureParam> {
        let attributes = self.attributes()?;
        let mut name = self.closure_param_name()?;
        if in_parentheses && name.name == "_" && self.token().is_word() {
            name = self.closure_param_name()?;
        }
        let (specifiers, ty) = match self.after(":", Self::ty)?.map(crate::ast::TypeRepr::split_specifiers) {
            Some((specifiers, ty)) => (specifiers, Some(ty)),
            None => (ParamSpecifiers::default(), None),
        };
        Ok(ClosureParam {
            id: self.node_id(),
            attributes,
            name,
            specifiers,
            ty,
            is_variadic: self.eat_operator_prefix("..."),
        })
    }

    fn capture(&mut self) -> Parsed<CaptureItem> {
        let strength = match self.token().text {
            "weak" | "unowned" if !matches!(self.peek().text, "," | "]" | "=") => {
                let is_weak = self.bump().text == "weak";
                let is_unsafe =
                    self.at("(") && self.builtin_arguments()?.iter().any(|argument| argument.value == "unsafe");
                match (is_weak, is_unsafe) {
                    (true, _) => CaptureStrength::Weak,
                    (false, false) => CaptureStrength::Unowned,
                    (false, true) => CaptureStrength::UnownedUnsafe,
                }
            }
            _ => CaptureStrength::Strong,
        };
        let name = if self.at("self") { self.bump_ident() } else { self.identifier("a name to capture")? };
        let value = match self.after("=", Self::expr)? {
            Some(value) => value,
            None => self.finish_expr(name.span, ExprKind::Name(DeclName { base: name, labels: None })),
        };
        Ok(CaptureItem { id: self.node_id(), strength, name, value })
    }
}
