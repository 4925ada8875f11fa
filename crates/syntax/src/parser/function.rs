//! Functions, subscripts, variables and their accessors.

use ustr::ustr;

use super::{Failed, Parsed, Parser};
use crate::ast::{
    Accessor, AccessorKind, Effects, Failability, FuncDecl, FuncKind, Generics, Ident, MacroDecl, Param,
    PatternBinding, PatternKind, SubscriptDecl, VarDecl,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ParamContext {
    /// A lone name is the label too.
    Function,
    /// Operators and subscripts, where a lone name is not a label.
    Unlabelled,
    /// Names are optional.
    EnumCase,
}

impl Parser<'_> {
    pub(super) fn func_decl(&mut self) -> Parsed<FuncDecl> {
        let keyword = self.bump_ident();
        let (kind, name) = match keyword.name.as_str() {
            "deinit" => (FuncKind::Deinit, keyword),
            "init" if self.eat_adjacent("?") => (FuncKind::Init(Failability::Optional), keyword),
            "init" if self.eat_adjacent("!") => (FuncKind::Init(Failability::ImplicitlyUnwrapped), keyword),
            "init" => (FuncKind::Init(Failability::None), keyword),
            _ if self.token().is_operator() => (FuncKind::Operator, self.operator_name()),
            _ => (FuncKind::Func, self.identifier("a function name")?),
        };
        let generic_params = self.generic_params()?;
        let params = match kind {
            FuncKind::Deinit => Vec::new(),
            FuncKind::Operator => self.params(ParamContext::Unlabelled)?,
            _ => self.params(ParamContext::Function)?,
        };
        let (effects, result) = (self.effects()?, self.after("->", Self::ty)?);
        if self.at_on_line("throws") || self.at_on_line("async") {
            return self.fail(self.here(), format!("'{}' may only occur before '->'", self.token().text));
        }
        let generics = Generics { params: generic_params, requirements: self.where_clause()? };
        let body = if self.at("{") { Some(self.outside_closure(|p| p.block("before the body"))?) } else { None };
        Ok(FuncDecl { kind, name, generics, params, effects, result, body })
    }

    /// Runs a rule in which `$0` does not refer to an enclosing closure.
    fn outside_closure<T>(&mut self, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.anonymous_params.take();
        let result = rule(self);
        self.anonymous_params = outer;
        result
    }

    /// In `func +<T>` the `<` opens the generic parameters.
    fn operator_name(&mut self) -> Ident {
        let (token, next) = (self.token(), self.peek());
        if let Some(name) = token.text.strip_suffix('<').filter(|name| !name.is_empty() && next.is_word()) {
            self.cursor.token.text = name;
        }
        self.bump_ident()
    }

    pub(super) fn params(&mut self, context: ParamContext) -> Parsed<Vec<Param>> {
        self.expect("(", "before the parameters")?;
        self.list(")", |p| p.param(context))
    }

    fn param(&mut self, context: ParamContext) -> Parsed<Param> {
        let start = self.here();
        let attributes = if context == ParamContext::EnumCase { Vec::new() } else { self.attributes()? };
        let next = self.peek();
        let has_two_names = next.is_word() && self.lexer.after(next).text == ":";
        let (label, name) = if self.token().is_word() && (has_two_names || next.text == ":") {
            if has_two_names && self.at("inout") {
                return self.fail(self.here(), "'inout' belongs before the parameter's type");
            }
            let first = self.bump_ident();
            let name = if has_two_names { self.bump_ident() } else { first };
            self.bump();
            (
                Some(first).filter(|first| first.name != "_" && (has_two_names || context != ParamContext::Unlabelled)),
                name,
            )
        } else if context == ParamContext::EnumCase {
            (None, Ident { name: ustr("_"), span: start.at_start() })
        } else {
            return self.expected("a parameter name followed by ':'");
        };
        let (specifiers, ty) = self.ty()?.split_specifiers();
        let is_variadic = self.eat_operator_prefix("...");
        let default = self.after("=", Self::expr)?;
        Ok(Param {
            id: self.node_id(),
            span: self.since(start),
            attributes,
            label,
            name,
            specifiers,
            ty,
            is_variadic,
            default,
        })
    }

    pub(super) fn macro_decl(&mut self) -> Parsed<MacroDecl> {
        self.bump();
        let (name, generic_params) = (self.identifier("a macro name")?, self.generic_params()?);
        let (params, result) = (self.params(ParamContext::Function)?, self.after("->", Self::ty)?);
        let definition = self.after("=", Self::expr)?;
        let generics = Generics { params: generic_params, requirements: self.where_clause()? };
        Ok(MacroDecl { name, generics, params, result, definition })
    }

    pub(super) fn subscript_decl(&mut self) -> Parsed<SubscriptDecl> {
        let keyword = self.bump_ident().span;
        let (generic_params, params) = (self.generic_params()?, self.params(ParamContext::Unlabelled)?);
        self.expect("->", "and the subscript's element type")?;
        let result = self.ty()?;
        let generics = Generics { params: generic_params, requirements: self.where_clause()? };
        Ok(SubscriptDecl { keyword, generics, params, result, accessors: self.accessors()? })
    }

    pub(super) fn var_decl(&mut self) -> Parsed<VarDecl> {
        let is_let = self.bump().text == "let";
        let mut bindings = self.separated(|p| {
            let (pattern, ty) = (p.irrefutable_pattern()?, p.after(":", Self::ty)?);
            let initializer = p.after("=", Self::expr)?;
            let accessors = if p.at("{") { p.accessors()? } else { Vec::new() };
            if ty.is_none() && initializer.is_none() && !accessors.is_empty() {
                p.error(pattern.span, "a computed property needs a type annotation");
            }
            Ok(PatternBinding { id: p.node_id(), span: p.since(pattern.span), pattern, ty, initializer, accessors })
        })?;
        for index in (1..bindings.len()).rev() {
            let (before, after) = (&bindings[index - 1], &bindings[index]);
            let is_bare = before.ty.is_none()
                && before.initializer.is_none()
                && matches!(before.pattern.kind, PatternKind::Name(_));
            if is_bare && after.initializer.is_none() {
                bindings[index - 1].ty = after.ty.clone();
            }
        }
        Ok(VarDecl { is_let, bindings })
    }

    /// The kind of the first accessor in the braces that are next, if they hold accessors.
    pub(super) fn first_accessor(&mut self) -> Option<AccessorKind> {
        let mut kind = None;
        self.lookahead(|p| {
            p.bump();
            p.attributes()?;
            p.modifiers();
            let found = p.token().text.parse().map_err(|_| Failed)?;
            let next = p.peek();
            // A getter's body may begin with a variable or a function that has such a name.
            let continues = match next.text {
                "(" => matches!(p.after_group(next).text, "{"),
                "{" | "}" | ";" | "async" | "throws" => true,
                _ => next.is_word() && !matches!(next.text, "as" | "is") || next.text == "@",
            };
            kind = continues.then_some(found);
            Ok(())
        });
        kind
    }

    fn accessors(&mut self) -> Parsed<Vec<Accessor>> {
        self.outside_closure(|p| {
            if p.first_accessor().is_none() {
                let body = p.block("before the accessors")?;
                return Ok(vec![Accessor {
                    id: p.node_id(),
                    span: body.span,
                    attributes: Vec::new(),
                    modifiers: Vec::new(),
                    kind: AccessorKind::Get,
                    param: None,
                    effects: Effects::default(),
                    body: Some(body),
                }]);
            }
            p.braced("before the accessors", |p| {
                let mut accessors = Vec::new();
                while !p.at_items_end() {
                    accessors.push(p.accessor()?);
                    p.eat(";");
                }
                Ok(accessors)
            })
        })
    }

    fn accessor(&mut self) -> Parsed<Accessor> {
        let start = self.here();
        let (attributes, modifiers) = (self.attributes()?, self.modifiers());
        let Ok(kind) = self.token().text.parse() else { return self.expected("'get', 'set', 'willSet' or 'didSet'") };
        self.bump();
        let param = self.after("(", |p| {
            let name = if p.at("_") { p.bump_ident() } else { p.identifier("a parameter name")? };
            p.expect(")", "after the parameter name").map(|()| name)
        })?;
        let effects = self.effects()?;
        let body = if self.at("{") { Some(self.block("before the body")?) } else { None };
        Ok(Accessor { id: self.node_id(), span: self.since(start), attributes, modifiers, kind, param, effects, body })
    }
}
