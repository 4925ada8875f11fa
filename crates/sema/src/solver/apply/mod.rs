//! Building the typed tree from a solution.

mod arguments;
mod calls;
mod closures;
mod conversions;
mod key_paths;
mod literals;
mod packs;
mod rules;

use apus_diagnostics::Span;
use apus_typed::{self as typed, Expr, ExprKind, LocalId};
use apus_types::Ty;
use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use super::constraint::Route;
use super::facts::Facts;
use super::forms::shuffle;
use super::host::Host;
use super::solution::{Choice, Record, Solution};
use super::system::System;
use super::tree::{Argument, NodeId, NodeKind, Tree};

pub struct Applier<'a> {
    facts: Facts,
    tree: &'a Tree,
    typed: Vec<Option<Expr>>,
    types: Vec<Ty>,
    choices: FxHashMap<(NodeId, Route), Choice>,
    /// The local for the contents of each existential operand that is opened, and its type.
    opened: FxHashMap<NodeId, (LocalId, Ty)>,
    named_types: FxHashMap<NodeId, Ty>,
    statements: FxHashMap<NodeId, Vec<typed::Stmt>>,
    /// The local that stands for the root of a key path in the closure being made for it.
    renamed: FxHashMap<NodeId, LocalId>,
    pub has_failed: bool,
}

impl<'a> Applier<'a> {
    pub fn new(system: System<'_>, tree: &'a Tree, typed: Vec<Option<Expr>>, solution: &Solution) -> Self {
        let System { host, facts, types, mut statements, opened, .. } = system;
        let mut applier = Self {
            facts,
            tree,
            typed,
            types,
            choices: FxHashMap::default(),
            opened: FxHashMap::default(),
            statements: FxHashMap::default(),
            named_types: FxHashMap::default(),
            renamed: FxHashMap::default(),
            has_failed: false,
        };
        solution.for_each_record(&mut |node, record| match record {
            Record::Type(ty) => applier.types[node.index()] = ty,
            Record::Choice(choice) => _ = applier.choices.insert((node, choice.route), choice),
            Record::NamedType(ty) => _ = applier.named_types.insert(node, ty),
            Record::Opened(ty) => {
                host.local(opened[&node]).ty = ty;
                applier.opened.insert(node, (opened[&node], ty));
            }
            Record::Statements(index) => {
                let checked = &mut statements[index];
                checked.diagnostics.drain(..).for_each(|warning| host.diagnostics().emit(warning));
                applier.statements.insert(node, std::mem::take(&mut checked.statements));
            }
        });
        for &(variable, _) in &tree.open_locals {
            host.local(tree.local(variable)).ty = applier.type_of(variable);
        }
        applier
    }

    pub fn type_of(&self, node: NodeId) -> Ty {
        self.types[node.index()]
    }

    fn error(&mut self, host: &dyn Host, span: Span, message: impl Into<String>) {
        host.diagnostics().error(span, message);
        self.has_failed = true;
    }

    /// A node's value, converted to `ty`.
    pub fn value_as(&mut self, host: &mut dyn Host, node: NodeId, ty: Ty) -> Expr {
        if let (NodeKind::Tuple(elements), Some(types)) = (&self.tree[node].kind, ty.as_tuple()) {
            let span = self.tree[node].span;
            if ty.is_variadic_list() {
                return self.pack(host, elements, Ty::pack(types.iter().map(|element| element.ty)), ty, span);
            }
            // Converting the elements of a tuple as they are made leaves no tuple to take apart.
            if elements.len() == types.len()
                && self.type_of(node).as_tuple().is_none_or(|own| shuffle(own, types).is_none())
            {
                let elements =
                    elements.iter().zip(types).map(|(element, to)| self.value_as(host, element.value, to.ty));
                return Expr::new(ExprKind::Tuple(elements.collect()), ty, span);
            }
        }
        let value = self.value(host, node);
        self.coerce(host, value, ty)
    }

    fn boxed(&mut self, host: &mut dyn Host, node: NodeId) -> Box<Expr> {
        Box::new(self.value(host, node))
    }

    fn boxed_as(&mut self, host: &mut dyn Host, node: NodeId, ty: Ty) -> Box<Expr> {
        Box::new(self.value_as(host, node, ty))
    }

    fn value(&mut self, host: &mut dyn Host, node: NodeId) -> Expr {
        let tree = self.tree;
        let (ty, span) = (self.type_of(node), tree[node].span);
        let expr = |kind| Expr::new(kind, ty, span);
        match &tree[node].kind {
            NodeKind::Literal(literal) => self.literal(host, literal, ty, span),
            NodeKind::Interpolation(segments) => self.interpolation(host, segments, ty, span),
            NodeKind::Array(elements) => self.array(host, elements, ty, span),
            NodeKind::Dictionary(pairs) => self.dictionary(host, pairs, ty, span),
            NodeKind::Tuple(elements) => self.tuple_literal(host, node, elements),
            NodeKind::Reference(reference) => self.reference(host, node, reference),
            NodeKind::Apply { callee, .. } => {
                let callee = self.value(host, *callee);
                adjust(self.call_value(host, node, callee), ty)
            }
            NodeKind::Closure(closure) => match &closure.key_path {
                Some(path) if ty.as_function().is_none() => self.key_path(host, node, closure, path),
                _ => self.closure(host, node, closure),
            },
            NodeKind::Branches(..) => self.branches(node).converted(ty),
            NodeKind::Typed(index, _) => self.typed[*index].take().expect("each operand is used once"),
            NodeKind::Coerce(operand, _) => self.coercion(host, *operand, ty, span),
            NodeKind::Cast(kind, operand, written) => expr(self.cast(host, node, *kind, *operand, *written)),
            NodeKind::ImplicitChain { chain, .. } => self.value_as(host, *chain, ty),
            NodeKind::Expansion { .. } => self.lone_expansion(host, node),
            NodeKind::Each(values) => self.each(host, *values, span),
            NodeKind::Local(..) | NodeKind::Use(_) if ty.is_pack_expansion() => {
                self.report_bare_pack(host, node);
                expr(ExprKind::Discard)
            }
            NodeKind::Local(local, declared) => adjust(Expr::new(ExprKind::Local(*local), *declared, span), ty),
            NodeKind::Variable(local) => expr(ExprKind::Local(*local)),
            NodeKind::Use(variable) => expr(ExprKind::Local(self.local_of(*variable))),
            NodeKind::Super { local, .. } => expr(ExprKind::Super(*local)),
            NodeKind::Type(written) => {
                self.check_packs_expanded(host, *written, span);
                expr(ExprKind::Metatype)
            }
            NodeKind::ImplicitBase => expr(ExprKind::Metatype),
            NodeKind::Discard | NodeKind::Error => expr(ExprKind::Discard),
            NodeKind::TupleElement(base, index) => adjust(tuple_element(self.value(host, *base), *index, span), ty),
            NodeKind::Assign { target, value } => {
                let target = self.boxed(host, *target);
                expr(ExprKind::Assign { value: self.boxed_as(host, *value, target.ty), target })
            }
            NodeKind::Ternary { condition, then, otherwise } => expr(ExprKind::Ternary {
                condition: self.boxed(host, *condition),
                then: self.boxed_as(host, *then, ty),
                otherwise: self.boxed_as(host, *otherwise, ty),
            }),
            NodeKind::OptionalChain(operand) => expr(ExprKind::OptionalChain(self.boxed_as(host, *operand, ty))),
            NodeKind::TryOptional(operand) => expr(ExprKind::TryOptional(self.boxed_as(host, *operand, ty))),
            NodeKind::InOut(operand) => expr(ExprKind::InOut(self.boxed(host, *operand))),
            NodeKind::Force(operand) => expr(ExprKind::Force(self.boxed(host, *operand))),
            NodeKind::BindOptional(operand) => expr(ExprKind::BindOptional(self.boxed(host, *operand))),
            NodeKind::TryForce(operand) => expr(ExprKind::TryForce(self.boxed(host, *operand))),
            NodeKind::Copy(operand) => expr(ExprKind::Copy(self.boxed(host, *operand))),
            NodeKind::Consume(operand) => expr(ExprKind::Consume(self.boxed(host, *operand))),
            NodeKind::TypeOf(operand) => expr(ExprKind::TypeOf(self.boxed(host, *operand))),
            NodeKind::AssumeEscaping(operand) => expr(ExprKind::AssumeEscaping(self.boxed(host, *operand))),
        }
    }

    fn local_of(&self, variable: NodeId) -> LocalId {
        self.renamed.get(&variable).copied().unwrap_or(self.tree.local(variable))
    }

    fn tuple_literal(&mut self, host: &mut dyn Host, node: NodeId, elements: &[Argument]) -> Expr {
        let ty = self.type_of(node);
        match elements {
            _ if ty.is_variadic_list() => self.value_as(host, node, ty),
            [only] => self.value(host, only.value),
            _ => {
                let elements = elements.iter().map(|element| self.value(host, element.value)).collect();
                Expr::new(ExprKind::Tuple(elements), ty, self.tree[node].span)
            }
        }
    }

    fn branches(&mut self, node: NodeId) -> Expr {
        match self.statements.remove(&node).and_then(|mut statements| statements.pop()) {
            Some(typed::Stmt { kind: typed::StmtKind::Produce(value), .. }) => value,
            _ => unreachable!("branches are checked into one value"),
        }
    }
}

/// Gives what a declaration yields the type of its node, which differs when an implicitly unwrapped optional is
/// forced, or in tuple labels.
fn adjust(value: Expr, ty: Ty) -> Expr {
    let depth = |ty: Ty| std::iter::successors(ty.optional_payload(), |ty| ty.optional_payload()).count();
    let value = if depth(value.ty) > depth(ty) { force(value) } else { value };
    value.converted(ty)
}

/// The payload of an optional. Any other value is unchanged.
fn force(value: Expr) -> Expr {
    match value.ty.optional_payload() {
        Some(payload) => {
            let span = value.span;
            Expr::new(ExprKind::Force(Box::new(value)), payload, span)
        }
        None => value,
    }
}

fn tuple_element(tuple: Expr, index: usize, span: Span) -> Expr {
    let ty = tuple.ty.as_tuple().map_or(Ty::error(), |elements| elements[index].ty);
    Expr::new(ExprKind::TupleElement(Box::new(tuple), index), ty, span)
}

/// Which element of a tuple the solver has found under a label.
fn label_position(tuple: Ty, label: Ustr) -> usize {
    tuple.as_tuple().unwrap_or_default().iter().position(|element| element.label == Some(label)).unwrap_or_default()
}

fn metatype(instance: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Metatype, Ty::metatype(instance), span)
}

fn call_expr(call: typed::Call, ty: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Call(Box::new(call)), ty, span)
}

/// A new local that no name refers to, and a use of it.
fn temporary(host: &mut dyn Host, ty: Ty, kind: typed::LocalKind, span: Span) -> (LocalId, Expr) {
    let local = host.add_local(typed::Local::new(ustr("$temporary"), ty, kind, span));
    (local, Expr::new(ExprKind::Local(local), ty, span))
}
