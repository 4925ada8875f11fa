//! Building the typed tree from a solution.

mod calls;
mod closures;
mod key_paths;
mod literals;
mod packs;
mod rules;

use apus_diagnostics::Span;
use apus_typed::{self as typed, Expr, ExprKind, LocalId};
use apus_types::Ty;
use rustc_hash::FxHashMap;
use ustr::ustr;

use super::facts::Facts;
use super::host::Host;
use super::solution::{Choice, Record, Solution};
use super::system::System;
use super::tree::{NodeId, NodeKind, Tree};
use crate::solver::constraint::Route;
use crate::solver::forms::shuffle;

pub struct Applier<'a> {
    facts: Facts,
    tree: &'a Tree,
    typed: Vec<Option<Expr>>,
    types: Vec<Ty>,
    choices: FxHashMap<(NodeId, Route), Choice>,
    /// The local for the contents of each existential operand that is opened, and its type.
    opened: FxHashMap<NodeId, (LocalId, Ty)>,
    member_types: FxHashMap<NodeId, Ty>,
    statements: FxHashMap<NodeId, Vec<typed::Stmt>>,
    /// The local that stands for the root of a key path in the closure being made for it.
    renamed: FxHashMap<NodeId, LocalId>,
    pub has_failed: bool,
}

impl<'a> Applier<'a> {
    pub fn new(system: System<'_>, tree: &'a Tree, typed: Vec<Option<Expr>>, solution: &Solution) -> Self {
        let System { host, facts, types, mut statements, opened, .. } = system;
        let (choices, contents, bodies) = Default::default();
        let mut applier = Self {
            facts,
            tree,
            typed,
            types,
            choices,
            opened: contents,
            statements: bodies,
            member_types: FxHashMap::default(),
            renamed: FxHashMap::default(),
            has_failed: false,
        };
        solution.for_each_record(&mut |node, record| match record {
            Record::Type(ty) => applier.types[node.index()] = ty,
            Record::Choice(choice) => drop(applier.choices.insert((node, choice.route), choice)),
            Record::MemberType(ty) => applier.member_types.extend([(node, ty)]),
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
        if let (NodeKind::Tuple(elements), Some(types)) =
            (&self.tree[node].kind, ty.as_tuple().filter(|_| ty.is_variadic_list()))
        {
            return self.pack(
                host,
                elements,
                Ty::pack(types.iter().map(|element| element.ty)),
                ty,
                self.tree[node].span,
            );
        }
        // Converting the elements of a tuple as they are made leaves no tuple to take apart.
        if let (NodeKind::Tuple(elements), Some(types)) = (&self.tree[node].kind, ty.as_tuple())
            && elements.len() == types.len()
            && self.type_of(node).as_tuple().is_none_or(|own| shuffle(own, types).is_none())
        {
            let elements = elements.iter().zip(types).map(|(element, to)| self.value_as(host, element.value, to.ty));
            return Expr::new(ExprKind::Tuple(elements.collect()), ty, self.tree[node].span);
        }
        let value = self.value(host, node);
        self.coerce(host, value, ty)
    }

    fn boxed(&mut self, host: &mut dyn Host, node: NodeId) -> Box<Expr> {
        Box::new(self.value(host, node))
    }

    fn value(&mut self, host: &mut dyn Host, node: NodeId) -> Expr {
        let tree = self.tree;
        let (ty, span) = (self.type_of(node), tree[node].span);
        let kind = match &tree[node].kind {
            NodeKind::Literal(literal) => return self.literal(host, literal, ty, span),
            NodeKind::Interpolation(segments) => return self.interpolation(host, segments, ty, span),
            NodeKind::Array(elements) => return self.array(host, elements, ty, span),
            NodeKind::Dictionary(pairs) => return self.dictionary(host, pairs, ty, span),
            NodeKind::Reference(reference) => return self.reference(host, node, reference),
            NodeKind::Closure(closure) => {
                return match &closure.key_path {
                    Some(path) if ty.as_function().is_none() => self.key_path(host, node, closure, path),
                    _ => self.closure(host, node, closure),
                };
            }
            NodeKind::Apply { callee, .. } => {
                let callee = self.value(host, *callee);
                let result = self.call_value(host, node, callee);
                return self.adjust(result, ty);
            }
            NodeKind::Typed(index, _) => match self.typed[*index].take() {
                Some(expr) => return expr,
                None => unreachable!("each operand is used once"),
            },
            NodeKind::Coerce(operand, _) if self.facts.is_bridging(self.type_of(*operand), ty) => {
                ExprKind::Cast { kind: typed::CastKind::Forced, value: self.boxed(host, *operand), target: ty }
            }
            NodeKind::Coerce(operand, _)
                if let Some(class) = self.facts.error_class_for(self.type_of(*operand), ty) =>
            {
                let (kind, value) = (typed::CastKind::Forced, self.boxed(host, *operand));
                let object = Expr::new(ExprKind::Cast { kind, value, target: class }, class, span);
                return self.coerce(host, object, ty);
            }
            NodeKind::ImplicitChain { chain: operand, .. } | NodeKind::Coerce(operand, _) => {
                return self.value_as(host, *operand, ty);
            }
            NodeKind::Tuple(_) if ty.is_variadic_list() => return self.value_as(host, node, ty),
            NodeKind::Expansion { .. } => return self.lone_expansion(host, node),
            NodeKind::Each(values) => return self.each(host, *values, span),
            NodeKind::Local(..) | NodeKind::Use(_) if ty.is_pack_expansion() => {
                self.error(host, span, "a pack can only be used with 'each', inside a 'repeat'");
                ExprKind::Discard
            }
            NodeKind::Tuple(elements) if elements.len() == 1 => return self.value(host, elements[0].value),
            NodeKind::Tuple(elements) => {
                ExprKind::Tuple(elements.iter().map(|element| self.value(host, element.value)).collect())
            }
            NodeKind::Local(local, declared) => {
                return self.adjust(Expr::new(ExprKind::Local(*local), *declared, span), ty);
            }
            NodeKind::Variable(local) => ExprKind::Local(*local),
            NodeKind::Use(variable) => {
                ExprKind::Local(self.renamed.get(variable).copied().unwrap_or(tree.local(*variable)))
            }
            NodeKind::Super { local, .. } => ExprKind::Super(*local),
            NodeKind::Type(written) => {
                self.check_packs_expanded(host, *written, span);
                ExprKind::Metatype
            }
            NodeKind::ImplicitBase => ExprKind::Metatype,
            NodeKind::Discard | NodeKind::Error => ExprKind::Discard,
            NodeKind::TupleElement(base, index) => {
                let base = self.value(host, *base);
                return self.adjust(tuple_element(base, *index, span), ty);
            }
            NodeKind::Branches(..) => match self.statements.remove(&node).and_then(|mut statements| statements.pop()) {
                Some(typed::Stmt { kind: typed::StmtKind::Produce(value), .. }) => return value.converted(ty),
                _ => unreachable!("branches are checked into one value"),
            },
            NodeKind::InOut(place) => ExprKind::InOut(self.boxed(host, *place)),
            NodeKind::Assign { target, value } => {
                let target = self.boxed(host, *target);
                ExprKind::Assign { value: Box::new(self.value_as(host, *value, target.ty)), target }
            }
            NodeKind::Ternary { condition, then, otherwise } => ExprKind::Ternary {
                condition: self.boxed(host, *condition),
                then: Box::new(self.value_as(host, *then, ty)),
                otherwise: Box::new(self.value_as(host, *otherwise, ty)),
            },
            NodeKind::Cast(kind, operand, written) => {
                let target = match kind {
                    typed::CastKind::Is => *written,
                    typed::CastKind::Conditional => ty.optional_payload().unwrap_or(ty),
                    typed::CastKind::Forced => ty,
                };
                if target.has_var() {
                    self.error(host, span, "the generic arguments of the type in an 'is' test must be written");
                }
                ExprKind::Cast { kind: *kind, value: self.boxed(host, *operand), target }
            }
            NodeKind::Force(operand) => ExprKind::Force(self.boxed(host, *operand)),
            NodeKind::BindOptional(operand) => ExprKind::BindOptional(self.boxed(host, *operand)),
            NodeKind::OptionalChain(operand) => ExprKind::OptionalChain(Box::new(self.value_as(host, *operand, ty))),
            NodeKind::TryOptional(operand) => ExprKind::TryOptional(Box::new(self.value_as(host, *operand, ty))),
            NodeKind::TryForce(operand) => ExprKind::TryForce(self.boxed(host, *operand)),
            NodeKind::Copy(operand) => ExprKind::Copy(self.boxed(host, *operand)),
            NodeKind::Consume(operand) => ExprKind::Consume(self.boxed(host, *operand)),
            NodeKind::TypeOf(operand) => ExprKind::TypeOf(self.boxed(host, *operand)),
            NodeKind::AssumeEscaping(operand) => ExprKind::AssumeEscaping(self.boxed(host, *operand)),
        };
        Expr::new(kind, ty, span)
    }

    /// Gives what a declaration yields the type of its node, which differs when an implicitly unwrapped optional is
    /// forced, or in tuple labels.
    fn adjust(&self, value: Expr, ty: Ty) -> Expr {
        let depth = |ty: Ty| std::iter::successors(ty.optional_payload(), |ty| ty.optional_payload()).count();
        let value = if depth(value.ty) > depth(ty) { force(value) } else { value };
        value.converted(ty)
    }
}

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

fn metatype(instance: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Metatype, Ty::metatype(instance), span)
}

/// A new local that no name refers to, and a use of it.
fn temporary(host: &mut dyn Host, ty: Ty, kind: typed::LocalKind, span: Span) -> (LocalId, Expr) {
    let local = host.add_local(typed::Local::new(ustr("$temporary"), ty, kind, span));
    (local, Expr::new(ExprKind::Local(local), ty, span))
}
