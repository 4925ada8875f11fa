//! From syntax to a [`Tree`]: names are looked up and written types resolved, once.

mod closures;
mod dynamic;
mod key_paths;
mod names;
mod packs;

use apus_diagnostics::Span;
use apus_syntax::ast::{self, ExprKind};
use apus_typed as typed;
use apus_types::{Fixity, Known, MagicLiteral, TupleElement, Ty};
use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use super::facts::Facts;
use super::host::{Host, Term};
use super::literals::LiteralKind;
use super::tree::{Argument, ExpansionPlace, Literal, NodeId, NodeKind, Reference, Scope, Tree};
use crate::concurrency::current_isolation;
use crate::solver::forms::without_metatype;

pub use packs::find_integer;

pub struct Builder {
    facts: Facts,
    pub tree: Tree,
    /// The operands that came already checked.
    pub typed: Vec<Option<typed::Expr>>,
    /// The node of each closure parameter or capture in scope, and how many closures are around it.
    variables: FxHashMap<typed::LocalId, (NodeId, usize)>,
    /// For each closure being prepared, the outer variables that it uses.
    open_closures: Vec<Vec<NodeId>>,
    /// The base for the `.name` at the start of the chain being prepared.
    implicit_base: Option<NodeId>,
    optional_bindings: usize,
}

impl Builder {
    pub fn new(facts: Facts) -> Self {
        Self {
            facts,
            tree: Tree::default(),
            typed: Vec::new(),
            variables: FxHashMap::default(),
            open_closures: Vec::new(),
            implicit_base: None,
            optional_bindings: 0,
        }
    }

    pub fn term(&mut self, host: &mut dyn Host, term: Term) -> NodeId {
        match term {
            Term::Source(expr) => self.value(host, expr),
            Term::Typed(typed::Expr { kind: typed::ExprKind::Metatype, ty, span }) if ty.has_var() => {
                self.tree.push(NodeKind::Type(without_metatype(ty)), span)
            }
            Term::Typed(expr) => {
                let node = self.tree.push(NodeKind::Typed(self.typed.len(), expr.ty), expr.span);
                self.typed.push(Some(expr));
                node
            }
            Term::Member { base, name, span } => {
                let base = self.term(host, *base);
                self.reference(Scope::Member(base), name, None, span, span)
            }
            Term::Call { callee, arguments, span } => {
                let (callee, name) = match *callee {
                    Term::Member { base, name, .. } => (self.term(host, *base), Some(name)),
                    callee => (self.term(host, callee), None),
                };
                let argument = |(label, term)| match term {
                    Term::Source(expr) => Argument::labeled(label, self.argument(host, expr)),
                    term => Argument::labeled(label, self.term(host, term)),
                };
                let arguments = arguments.into_iter().map(argument).collect();
                match name {
                    Some(name) => self.reference(Scope::Member(callee), name, Some(arguments), span, span),
                    None => self.tree.push(NodeKind::Apply { callee, arguments }, span),
                }
            }
            Term::Operator { name, left, right, span } => {
                let operands = [self.term(host, *left), self.term(host, *right)];
                self.operator(ast::Ident { name, span }, Fixity::Infix, &operands, span)
            }
            Term::Literal(literal, span) => {
                let literal = match literal {
                    typed::Literal::Integer(value) => {
                        Literal::Integer { magnitude: value.unsigned_abs(), is_negative: value < 0 }
                    }
                    typed::Literal::Float(value) => Literal::Digits { value, text: Ustr::default(), is_integer: false },
                    typed::Literal::Boolean(value) => Literal::Boolean(value),
                    typed::Literal::UnicodeScalar(scalar) => Literal::String(scalar.to_string().into()),
                    typed::Literal::Grapheme(text) | typed::Literal::String(text) => Literal::String(text),
                };
                self.tree.push(NodeKind::Literal(literal), span)
            }
            Term::Array(elements, span) => {
                let elements = elements.into_iter().map(|element| self.term(host, element)).collect();
                self.tree.push(NodeKind::Array(elements), span)
            }
            Term::PackElements(expr) => self.expansion(host, expr, ExpansionPlace::ForLoop),
        }
    }

    fn error(&mut self, host: &dyn Host, span: Span, message: impl Into<String>) -> NodeId {
        host.diagnostics().error(span, message);
        self.tree.push(NodeKind::Error, span)
    }

    /// A whole operand.
    fn value(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        if starts_with_implicit_member(expr) {
            let base = self.tree.push(NodeKind::ImplicitBase, expr.span);
            self.implicit_base = Some(base);
            let chain = self.expression(host, expr);
            return self.tree.push(NodeKind::ImplicitChain { base, chain }, expr.span);
        }
        match &expr.kind {
            ExprKind::InOut(_) => self.error(host, expr.span, "'&' may only be used to pass an argument to an inout parameter"),
            ExprKind::Discard => self.error(host, expr.span, "'_' can only appear in a pattern or on the left side of an assignment"),
            ExprKind::Super => self.error(host, expr.span, "expected '.' or '[' after 'super'"),
            _ if self.denotes_type(host, expr) => {
                self.error(host, expr.span, "expected a member name or an initializer call after a type name; write '.self' to use the type as a value")
            }
            _ => self.expression(host, expr),
        }
    }

    /// What a postfix operation applies to, which may be a type.
    fn base(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        match self.denotes_type(host, expr).then(|| expr.as_type()).flatten() {
            Some(written) => {
                let ty = self.resolve_type(&written);
                self.tree.push(NodeKind::Type(ty), expr.span)
            }
            None => self.expression(host, expr),
        }
    }

    fn target(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        match &expr.without_parens().kind {
            ExprKind::Discard => self.tree.push(NodeKind::Discard, expr.span),
            ExprKind::Tuple(elements) => {
                let element = |e: &'static ast::Argument| {
                    Argument::labeled(e.label.map(|label| label.name), self.target(host, &e.value))
                };
                let elements = elements.iter().map(element).collect();
                self.tree.push(NodeKind::Tuple(elements), expr.span)
            }
            _ => self.value(host, expr),
        }
    }

    fn arguments(&mut self, host: &mut dyn Host, arguments: &'static [ast::Argument]) -> Vec<Argument> {
        let argument = |argument: &'static ast::Argument| {
            let value = self.argument(host, &argument.value);
            let scans_backward = argument.is_trailing && !self.facts.resolver.has_feature("ForwardTrailingClosures");
            Argument {
                label: argument.label.map(|label| label.name),
                is_trailing: argument.is_trailing,
                scans_backward: self
                    .tree
                    .closure(value)
                    .filter(|_| scans_backward)
                    .map(|closure| closure.params.len() as u16),
                ..Argument::unlabeled(value)
            }
        };
        arguments.iter().map(argument).collect()
    }

    fn argument(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        let ExprKind::InOut(place) = &expr.kind else { return self.list_element(host, expr) };
        let place = self.value(host, place);
        self.tree.mark_mutated(place);
        self.tree.push(NodeKind::InOut(place), expr.span)
    }

    fn expression(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        let span = expr.span;
        let kind = match &expr.kind {
            ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::ImplicitMember(_) => {
                return self.integer_argument(host, expr).unwrap_or_else(|| self.named(host, expr, None, span));
            }
            ExprKind::Call { callee, arguments } => return self.call(host, callee, arguments, span),
            ExprKind::Subscript { base, arguments } => {
                let (base, arguments) = (self.base(host, base), self.arguments(host, arguments));
                return self.reference(Scope::Member(base), ustr("subscript"), Some(arguments), span, span);
            }
            ExprKind::Binary { operator, left, right } => {
                let operands = [self.argument(host, left), self.argument(host, right)];
                return self.operator(*operator, Fixity::Infix, &operands, span);
            }
            ExprKind::Prefix { operator, operand } | ExprKind::Postfix { operator, operand } => {
                let fixity =
                    if matches!(expr.kind, ExprKind::Prefix { .. }) { Fixity::Prefix } else { Fixity::Postfix };
                let operand = self.value(host, operand);
                return self.operator(*operator, fixity, &[operand], span);
            }
            ExprKind::Paren(inner) if matches!(inner.kind, ExprKind::PackExpansion(_)) => {
                NodeKind::Tuple(vec![Argument::unlabeled(self.list_element(host, inner))])
            }
            ExprKind::PackExpansion(_) => return self.expansion(host, expr, ExpansionPlace::Statement),
            ExprKind::PackElement(values) => NodeKind::Each(self.value(host, values)),
            ExprKind::Paren(inner) | ExprKind::Unsafe(inner) => return self.value(host, inner),
            ExprKind::DotSelf(inner) => return self.base(host, inner),
            ExprKind::Super => return self.super_reference(host, span),
            ExprKind::Closure(closure) => return self.closure(host, closure, span),
            ExprKind::KeyPath(path) => return self.key_path(host, path, span),
            ExprKind::OptionalChain(inner) => {
                return self.optional_chain(span, |builder| builder.expression(host, inner));
            }
            ExprKind::Await(operand) | ExprKind::Try { kind: ast::TryKind::Plain, operand } => {
                host.mark_effect(expr);
                return self.value(host, operand);
            }
            ExprKind::Try { kind, operand } => {
                host.mark_effect(expr);
                let operand = self.value(host, operand);
                if *kind == ast::TryKind::Optional {
                    NodeKind::TryOptional(operand)
                } else {
                    NodeKind::TryForce(operand)
                }
            }
            ExprKind::ForceUnwrap(operand) => {
                let operand = self.expression(host, operand);
                if self.tree.force_delegation(operand) {
                    return operand;
                }
                NodeKind::Force(operand)
            }
            ExprKind::BindOptional(operand) => {
                let operand = self.expression(host, operand);
                self.optional_bindings += 1;
                NodeKind::BindOptional(operand)
            }
            ExprKind::Assign { target, value } => {
                let (target, value) = (self.target(host, target), self.value(host, value));
                self.tree.mark_mutated(target);
                NodeKind::Assign { target, value }
            }
            ExprKind::Ternary { condition, then, otherwise } => NodeKind::Ternary {
                condition: self.value(host, condition),
                then: self.value(host, then),
                otherwise: self.value(host, otherwise),
            },
            ExprKind::Cast { kind, operand, ty, .. } => self.cast(host, *kind, operand, ty),
            ExprKind::Statement(statement) => {
                NodeKind::Branches(statement, self.variables_used_in(host, std::slice::from_ref(statement), true))
            }
            ExprKind::TupleIndex { base, index } => NodeKind::TupleElement(self.base(host, base), *index as usize),
            ExprKind::Copy(operand) => NodeKind::Copy(self.value(host, operand)),
            ExprKind::Consume(operand) => NodeKind::Consume(self.value(host, operand)),
            ExprKind::Tuple(elements) if let [ast::Argument { label: Some(label), .. }] = elements[..] => {
                return self.error(host, label.span, "a tuple of one element cannot have a label");
            }
            ExprKind::Tuple(elements) => {
                let element = |e: &'static ast::Argument| {
                    Argument::labeled(e.label.map(|label| label.name), self.list_element(host, &e.value))
                };
                NodeKind::Tuple(elements.iter().map(element).collect())
            }
            ExprKind::Array(elements) => {
                NodeKind::Array(elements.iter().map(|element| self.value(host, element)).collect())
            }
            ExprKind::Dictionary(pairs) => NodeKind::Dictionary(
                pairs.iter().map(|(key, value)| (self.value(host, key), self.value(host, value))).collect(),
            ),
            ExprKind::Interpolation(segments) => NodeKind::Interpolation(segments),
            ExprKind::Macro(expansion)
                if expansion.name.name == "isolation"
                    && let Some(actor) = current_isolation(self.facts.cx, span) =>
            {
                return self.term(host, Term::Typed(actor));
            }
            ExprKind::Regex(pattern) => return self.regex(host, pattern, span),
            ExprKind::Error => NodeKind::Error,
            ExprKind::Specialize { base, .. } => match self.expression(host, base) {
                base if matches!(self.tree[base].kind, NodeKind::Error) => return base,
                _ => return self.error(host, span, unsupported(expr)),
            },
            _ => match self.literal(host, expr) {
                Some(literal) => NodeKind::Literal(literal),
                None => return self.error(host, span, unsupported(expr)),
            },
        };
        self.tree.push(kind, span)
    }

    fn literal(&self, host: &dyn Host, expr: &ast::Expr) -> Option<Literal> {
        Some(match expr.kind {
            ExprKind::Integer { magnitude, is_negative } => Literal::Integer { magnitude, is_negative },
            ExprKind::Float { value, text, is_integer } => Literal::Digits { value, text, is_integer },
            ExprKind::Bool(value) => Literal::Boolean(value),
            ExprKind::Nil => Literal::Nil,
            ExprKind::String(ref text) => Literal::String(text.as_str().into()),
            ExprKind::Magic(magic) => magic_value(host, apus_resolve::magic_literal(magic)?, expr.span),
            _ => return None,
        })
    }

    /// `Regex<Output>(_literal:)`, where the output is the whole match followed by the pattern's captures.
    fn regex(&mut self, host: &dyn Host, pattern: &str, span: Span) -> NodeId {
        let (captures, regex) = match (apus_regex::literal_captures(pattern), self.facts.cx.library_decl("Regex")) {
            (Ok(captures), Some(regex)) => (captures, regex),
            (Err(error), _) => return self.error(host, span, format!("invalid regular expression: {}", error.message)),
            (_, None) => return self.error(host, span, "the library has no 'Regex'"),
        };
        let whole = TupleElement { label: None, ty: self.facts.known_type(Known::Substring) };
        let captures = captures.iter().map(|capture| TupleElement {
            label: capture.name.as_deref().map(ustr),
            ty: if capture.is_optional { Ty::optional(whole.ty) } else { whole.ty },
        });
        let output = Ty::labeled_tuple(std::iter::once(whole).chain(captures));
        let ty = self.tree.push(NodeKind::Type(Ty::nominal(regex, &[output])), span);
        let text = self.tree.push(NodeKind::Literal(Literal::String(pattern.into())), span);
        let arguments = vec![Argument::labeled(Some(ustr("_literal")), text)];
        self.reference(Scope::Member(ty), ustr("init"), Some(arguments), span, span)
    }

    fn cast(
        &mut self,
        host: &mut dyn Host,
        kind: ast::CastKind,
        operand: &'static ast::Expr,
        ty: &ast::TypeRepr,
    ) -> NodeKind {
        let (operand, ty) = (self.value(host, operand), self.resolve_type(ty));
        match kind {
            ast::CastKind::Coerce => NodeKind::Coerce(operand, ty),
            ast::CastKind::Conditional => NodeKind::Cast(typed::CastKind::Conditional, operand, ty),
            ast::CastKind::Forced => NodeKind::Cast(typed::CastKind::Forced, operand, ty),
            ast::CastKind::Is => NodeKind::Cast(typed::CastKind::Is, operand, ty),
        }
    }

    /// The `?` of `Int?.none` turns out to be part of a type, which leaves no chain.
    fn optional_chain(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let outer = std::mem::take(&mut self.optional_bindings);
        let inner = inner(self);
        let bindings = std::mem::replace(&mut self.optional_bindings, outer);
        if bindings == 0 { inner } else { self.tree.push(NodeKind::OptionalChain(inner), span) }
    }

    fn call(
        &mut self,
        host: &mut dyn Host,
        callee: &'static ast::Expr,
        arguments: &'static [ast::Argument],
        span: Span,
    ) -> NodeId {
        let is_named = matches!(callee.kind, ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::ImplicitMember(_));
        if is_named && !self.denotes_type(host, callee) {
            return self.named(host, callee, Some(arguments), span);
        }
        let facts = self.facts;
        let has_labels = |&init: &apus_types::DeclId| {
            let mut labels = facts.cx.decl(init).labels();
            let mut written = arguments.iter().filter(|argument| !argument.is_trailing);
            written.all(|argument| labels.any(|label| label == argument.label.map(|label| label.name)))
        };
        self.settle_type(callee, |ty| {
            facts.resolver.lookup_member(facts.scope, ty, ustr("init")).iter().any(has_labels)
        });
        let (callee, arguments) = (self.base(host, callee), self.arguments(host, arguments));
        let NodeKind::Type(ty) = self.tree[callee].kind else {
            return self.tree.push(NodeKind::Apply { callee, arguments }, span);
        };
        if ty.as_tuple().is_some() {
            let value = match *arguments {
                [Argument { label: None, value, .. }] => value,
                _ => self.tree.push(NodeKind::Tuple(arguments), span),
            };
            return self.tree.push(NodeKind::Coerce(value, ty), span);
        }
        // `T(1)` is the literal as a `T`, which need not fit the literal's default type.
        let literal_kind = |value: NodeId| match &self.tree[value].kind {
            NodeKind::Literal(literal) => Some(LiteralKind::of(literal)),
            NodeKind::Interpolation(_) => Some(LiteralKind::Interpolation),
            _ => None,
        };
        if let [Argument { label: None, value, .. }] = *arguments
            && (!ty.has_var() || ty.nominal_decl().is_some())
            && literal_kind(value).is_some_and(|kind| self.facts.is_expressible_by(ty, kind))
        {
            return self.tree.push(NodeKind::Coerce(value, ty), span);
        }
        self.reference(Scope::Member(callee), ustr("init"), Some(arguments), self.tree[callee].span, span)
    }

    fn operator(&mut self, operator: ast::Ident, fixity: Fixity, operands: &[NodeId], span: Span) -> NodeId {
        let assigns = |facts: &Facts| {
            let candidates = facts.operators(operator.name, Some(fixity));
            candidates
                .all()
                .first()
                .and_then(|candidate| candidate.shape.params?.first())
                .is_some_and(|param| param.is_inout())
        };
        if operator.name.ends_with('=') && assigns(&self.facts) {
            self.tree.mark_mutated(operands[0]);
        }
        let arguments = operands.iter().copied().map(Argument::unlabeled).collect();
        self.reference(Scope::Operator(Some(fixity)), operator.name, Some(arguments), operator.span, span)
    }

    fn reference(
        &mut self,
        scope: Scope,
        name: Ustr,
        arguments: Option<Vec<Argument>>,
        name_span: Span,
        span: Span,
    ) -> NodeId {
        let reference = Reference::new(scope, name, arguments, name_span);
        self.tree.push(NodeKind::Reference(Box::new(reference)), span)
    }

    /// A written type, with its holes numbered from zero.
    fn resolve_type(&self, written: &ast::TypeRepr) -> Ty {
        self.facts.resolver.resolve_open_type(self.facts.scope, written, &mut holes())
    }
}

pub fn holes() -> impl FnMut() -> Ty {
    let mut count = 0;
    move || {
        count += 1;
        Ty::var(count - 1)
    }
}

fn starts_with_implicit_member(mut expr: &ast::Expr) -> bool {
    loop {
        expr = match &expr.kind {
            ExprKind::ImplicitMember(_) => return true,
            ExprKind::Member { base, .. }
            | ExprKind::TupleIndex { base, .. }
            | ExprKind::Subscript { base, .. }
            | ExprKind::Call { callee: base, .. }
            | ExprKind::DotSelf(base)
            | ExprKind::ForceUnwrap(base)
            | ExprKind::BindOptional(base)
            | ExprKind::OptionalChain(base) => base,
            _ => return false,
        };
    }
}

fn unsupported(expr: &ast::Expr) -> String {
    match &expr.kind {
        ExprKind::Specialize { .. } => {
            "cannot explicitly specialize a function; let its arguments or its result decide".into()
        }
        ExprKind::Pattern(_) => "a pattern cannot appear in an expression".into(),
        ExprKind::Macro(expansion) => format!("no macro named '{}'", expansion.name.name),

        _ => "this expression cannot be used here".into(),
    }
}

/// The value of `#line` and its like at a place in the source.
pub fn magic_value(host: &dyn Host, magic: MagicLiteral, span: Span) -> Literal {
    let cx = host.cx();
    let (path, line, column) = host.diagnostics().location(span).map_or(("", 0, 0), |at| (at.path, at.line, at.column));
    let module = cx.module_name(cx.module());
    let integer = |value: u32| Literal::Integer { magnitude: value.into(), is_negative: false };
    Literal::String(match magic {
        MagicLiteral::Isolation => return Literal::Nil,
        MagicLiteral::Line => return integer(line),
        MagicLiteral::Column => return integer(column),
        MagicLiteral::FilePath => path.into(),
        MagicLiteral::File if !host.resolver().has_feature("ConciseMagicFile") => path.into(),
        MagicLiteral::File | MagicLiteral::FileId => {
            format!("{module}/{}", path.rsplit('/').next().unwrap_or(path)).into()
        }
        MagicLiteral::Function => host.scope().decl.map_or(module.to_string(), |decl| cx.decl(decl).full_name()).into(),
    })
}
