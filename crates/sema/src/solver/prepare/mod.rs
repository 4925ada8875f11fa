//! From syntax to a [`Tree`]: names are looked up and written types resolved, once.

mod calls;
mod closures;
mod effects;
mod integers;
mod key_paths;
mod literals;
mod names;
mod packs;
mod rewrites;

use apus_diagnostics::Span;
use apus_syntax::ast::{self, ExprKind};
use apus_typed as typed;
use apus_types::{Fixity, Ty};
use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use super::facts::Facts;
use super::host::{Host, Term};
use super::tree::{Argument, ExpansionPlace, NodeId, NodeKind, Reference, Scope, Tree};
use crate::concurrency::current_isolation;
use crate::solver::forms::without_metatype;

pub use integers::find_integer;
pub use literals::magic_value;

use closures::Anonymous;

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
    /// How many `?` the optional chain being prepared has so far.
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
            Term::Call { callee, arguments, span } => self.call_term(host, *callee, arguments, span),
            Term::Operator { name, left, right, span } => {
                let operands = [self.term(host, *left), self.term(host, *right)];
                self.operator(ast::Ident { name, span }, Fixity::Infix, &operands, span)
            }
            Term::Literal(constant, span) => self.tree.push(NodeKind::Literal(literals::from_constant(constant)), span),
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
        let message = match &expr.kind {
            ExprKind::InOut(_) => "'&' may only be used to pass an argument to an inout parameter",
            ExprKind::Discard => "'_' can only appear in a pattern or on the left side of an assignment",
            ExprKind::Super => "expected '.' or '[' after 'super'",
            _ if self.denotes_type(host, expr) => {
                "expected a member name or an initializer call after a type name; \
                 write '.self' to use the type as a value"
            }
            _ => return self.expression(host, expr),
        };
        self.error(host, expr.span, message)
    }

    /// What a postfix operation applies to, which may be a type.
    fn base(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        match self.written_type(host, expr) {
            Some(written) => {
                let ty = self.resolve_type(&written);
                self.tree.push(NodeKind::Type(ty), expr.span)
            }
            None => self.expression(host, expr),
        }
    }

    /// The left side of an assignment.
    fn target(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        let kind = match &expr.without_parens().kind {
            ExprKind::Discard => NodeKind::Discard,
            ExprKind::Tuple(elements) => tuple(elements, |element| self.target(host, element)),
            _ => return self.value(host, expr),
        };
        self.tree.push(kind, expr.span)
    }

    /// An operand or a link of a postfix chain, once [`Self::value`] or [`Self::base`] has ruled out a type.
    fn expression(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::ImplicitMember(_) => {
                self.integer_argument(host, expr).unwrap_or_else(|| self.named(host, expr, None, span))
            }
            ExprKind::Call { callee, arguments } => self.call(host, callee, arguments, span),
            ExprKind::Subscript { base, arguments } => {
                let (base, arguments) = (self.base(host, base), self.arguments(host, arguments));
                self.reference(Scope::Member(base), ustr("subscript"), Some(arguments), span, span)
            }
            ExprKind::Binary { operator, left, right } => {
                let operands = [self.argument(host, left), self.argument(host, right)];
                self.operator(*operator, Fixity::Infix, &operands, span)
            }
            ExprKind::Prefix { operator, operand } => self.unary(host, *operator, Fixity::Prefix, operand, span),
            ExprKind::Postfix { operator, operand } => self.unary(host, *operator, Fixity::Postfix, operand, span),
            ExprKind::PackExpansion(_) => self.expansion(host, expr, ExpansionPlace::Statement),
            ExprKind::Paren(inner) if !matches!(inner.kind, ExprKind::PackExpansion(_)) => self.value(host, inner),
            ExprKind::Unsafe(inner) => self.value(host, inner),
            ExprKind::DotSelf(inner) => self.base(host, inner),
            ExprKind::Super => self.super_reference(host, span),
            ExprKind::Closure(closure) => self.closure(host, closure, span),
            ExprKind::KeyPath(path) => self.key_path(host, path, span),
            ExprKind::OptionalChain(inner) => self.optional_chain(host, inner, span),
            ExprKind::ForceUnwrap(operand) => self.force(host, operand, span),
            ExprKind::Await(operand) | ExprKind::Try { kind: ast::TryKind::Plain, operand } => {
                host.mark_effect(expr);
                self.value(host, operand)
            }
            ExprKind::Tuple(elements) if let [ast::Argument { label: Some(label), .. }] = elements[..] => {
                self.error(host, label.span, "a tuple of one element cannot have a label")
            }
            ExprKind::Macro(expansion)
                if expansion.name.name == "isolation"
                    && let Some(actor) = current_isolation(self.facts.cx, span) =>
            {
                self.term(host, Term::Typed(actor))
            }
            ExprKind::Regex(pattern) => self.regex(host, pattern, span),
            ExprKind::Specialize { base, .. } => match self.expression(host, base) {
                base if matches!(self.tree[base].kind, NodeKind::Error) => base,
                _ => self.error(host, span, unsupported(expr)),
            },
            _ => match self.plain_node(host, expr) {
                Some(kind) => self.tree.push(kind, span),
                None => self.error(host, span, unsupported(expr)),
            },
        }
    }

    /// The expressions that always become one node over their operands.
    fn plain_node(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> Option<NodeKind> {
        Some(match &expr.kind {
            ExprKind::Paren(expansion) => {
                NodeKind::Tuple(vec![Argument::unlabeled(self.list_element(host, expansion))])
            }
            ExprKind::PackElement(values) => NodeKind::Each(self.value(host, values)),
            ExprKind::Try { kind, operand } => {
                host.mark_effect(expr);
                let operand = self.value(host, operand);
                if *kind == ast::TryKind::Optional {
                    NodeKind::TryOptional(operand)
                } else {
                    NodeKind::TryForce(operand)
                }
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
            ExprKind::Statement(statement) => NodeKind::Branches(
                statement,
                self.variables_used_in(host, std::slice::from_ref(statement), Anonymous::Shared),
            ),
            ExprKind::TupleIndex { base, index } => NodeKind::TupleElement(self.base(host, base), *index as usize),
            ExprKind::Copy(operand) => NodeKind::Copy(self.value(host, operand)),
            ExprKind::Consume(operand) => NodeKind::Consume(self.value(host, operand)),
            ExprKind::Tuple(elements) => tuple(elements, |element| self.list_element(host, element)),
            ExprKind::Array(elements) => {
                NodeKind::Array(elements.iter().map(|element| self.value(host, element)).collect())
            }
            ExprKind::Dictionary(pairs) => NodeKind::Dictionary(
                pairs.iter().map(|(key, value)| (self.value(host, key), self.value(host, value))).collect(),
            ),
            ExprKind::Interpolation(segments) => NodeKind::Interpolation(segments),
            ExprKind::Error => NodeKind::Error,
            _ => NodeKind::Literal(self.literal(host, expr)?),
        })
    }

    fn force(&mut self, host: &mut dyn Host, operand: &'static ast::Expr, span: Span) -> NodeId {
        let operand = self.expression(host, operand);
        if self.tree.force_delegation(operand) { operand } else { self.tree.push(NodeKind::Force(operand), span) }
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
    fn optional_chain(&mut self, host: &mut dyn Host, inner: &'static ast::Expr, span: Span) -> NodeId {
        let outer = std::mem::take(&mut self.optional_bindings);
        let inner = self.expression(host, inner);
        let bindings = std::mem::replace(&mut self.optional_bindings, outer);
        if bindings == 0 { inner } else { self.tree.push(NodeKind::OptionalChain(inner), span) }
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

/// Numbers the holes of one written type.
pub fn holes() -> impl FnMut() -> Ty {
    let mut count = 0;
    move || {
        count += 1;
        Ty::var(count - 1)
    }
}

fn tuple(elements: &'static [ast::Argument], mut prepare: impl FnMut(&'static ast::Expr) -> NodeId) -> NodeKind {
    let element = |element: &'static ast::Argument| {
        Argument::labeled(element.label.map(|label| label.name), prepare(&element.value))
    };
    NodeKind::Tuple(elements.iter().map(element).collect())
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
