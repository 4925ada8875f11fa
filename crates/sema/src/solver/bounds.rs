//! What the constraints of a component say about each of its variables.

use apus_types::{DeclId, Ty};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::constraint::{Constraint, Conversion, Derivation, Kind};
use super::forms::without_optionals;
use super::literals::{LiteralKind, LiteralKinds};
use super::system::System;
use super::tree::{NodeId, NodeKind};
use super::variables::{Var, as_var};

/// What the constraints of a component say about one variable.
pub struct Bounds {
    pub node: NodeId,
    pub lower: SmallVec<[Ty; 2]>,
    /// Each with whether it is the element type of a collection.
    pub upper: SmallVec<[(Ty, bool); 2]>,
    /// The literals that have this type or convert to it.
    pub literals: LiteralKinds,
    pub protocols: SmallVec<[DeclId; 2]>,
    pub default: Option<Ty>,
    /// Some argument converts to it.
    pub is_argument: bool,
    /// The function type that it stands for, while the number of parameters is unknown.
    pub variadic_function: Option<&'static apus_types::FunctionType>,
    /// The `.name` that is looked up in it.
    pub implicit_member: Option<NodeId>,
    /// The variables that this one converts to, each with whether it is through an optional.
    pub sinks: SmallVec<[(Var, bool); 2]>,
    /// How many variables convert to this one and have more to say than a literal does.
    pub sources: usize,
    /// How many convert to it at all.
    pub feeders: usize,
    /// Some pending constraint will bind it.
    pub is_output: bool,
    pub is_nested: bool,
    /// A lower bound is the payload of an optional whose type was known beforehand.
    pub is_payload: bool,
    /// A binary operator on literals alone converts to it.
    pub has_arithmetic: bool,
    pub is_operand: bool,
    pub is_blocking: bool,
    pub is_statement_result: bool,
    /// It is an output, or one converts to it.
    pub is_pending: bool,
}

pub type Graph = IndexMap<Var, Bounds, FxBuildHasher>;

impl Bounds {
    fn new(node: NodeId) -> Self {
        Self {
            node,
            lower: SmallVec::new(),
            upper: SmallVec::new(),
            literals: LiteralKinds::default(),
            protocols: SmallVec::new(),
            default: None,
            is_argument: false,
            variadic_function: None,
            implicit_member: None,
            sinks: SmallVec::new(),
            sources: 0,
            feeders: 0,
            is_output: false,
            is_nested: false,
            is_payload: false,
            has_arithmetic: false,
            is_operand: false,
            is_blocking: false,
            is_statement_result: false,
            is_pending: false,
        }
    }
}

impl System<'_> {
    pub fn survey(&self, constraints: &[Constraint]) -> Graph {
        let mut graph = Graph::default();
        constraints.iter().for_each(|constraint| self.survey_constraint(&mut graph, constraint));
        spread(&mut graph);
        graph
    }

    /// Adds what one constraint says about variables.
    fn survey_constraint(&self, graph: &mut Graph, constraint: &Constraint) {
        let node = constraint.node;
        let own = self.type_of(node);
        let mut mark = |ty: Ty, change: &dyn Fn(&mut Bounds, bool)| {
            let top = self.vars.free(ty);
            self.vars.for_each_free(ty, &mut |var| {
                change(graph.entry(var).or_insert_with(|| Bounds::new(node)), top == Some(var))
            });
        };
        let output = |bounds: &mut Bounds, _| bounds.is_output = true;
        let blocking = |bounds: &mut Bounds, _| bounds.is_blocking = true;
        match constraint.kind {
            Kind::Convert { from, to, how } => {
                let (from, to) = (self.vars.resolve(from), self.vars.resolve(to));
                let sink = as_var(without_optionals(to));
                let is_discarded = how == Conversion::ImplicitResult && to.is_void();
                mark(from, &|bounds, is_top| match is_top {
                    true if is_discarded => bounds.default = bounds.default.or(Some(to)),
                    true => {
                        bounds.sinks.extend(sink.map(|sink| (sink, to.optional_payload().is_some())));
                        bounds.upper.extend(as_var(to).is_none().then_some((to, how == Conversion::Element)));
                    }
                    false => bounds.is_nested = true,
                });
                let is_arithmetic = self.tree[node].is_arithmetic
                    && self.tree.arguments(node).is_some_and(|operands| operands.len() == 2);
                mark(to, &|bounds, is_top| {
                    bounds.has_arithmetic |= is_top && is_arithmetic;
                    if is_top && as_var(from).is_none() && bounds.lower.last() != Some(&from) {
                        bounds.lower.push(from);
                        bounds.is_argument |= how.is_argument();
                        bounds.is_payload |= self.vars.resolve(own) != from
                            && !self.is_inferred_from_closure(node, from)
                            && !matches!(self.tree[node].kind, NodeKind::OptionalChain(inner) if self.type_of(inner).optional_payload().is_none());
                    }
                });
            }
            Kind::Literal(ty, kind) => mark(ty, &|bounds, _| bounds.literals = bounds.literals.with(kind)),
            Kind::Conforms(ty, protocol) => mark(ty, &|bounds, _| bounds.protocols.push(protocol)),
            Kind::Default { ty, default } => mark(ty, &|bounds, _| bounds.default = Some(default)),
            Kind::Associated { base, result, .. } => {
                let is_literal = self.vars.free(base).is_some_and(|var| self.vars.info(var).literals.has_collection());
                mark(base, &|bounds, _| bounds.is_blocking |= is_literal);
                mark(result, &|bounds, is_top| bounds.is_output |= is_top);
            }
            Kind::Derived { rule: Derivation::Receives, .. } => {}
            Kind::Derived { operand, result, .. } => {
                mark(operand, &blocking);
                mark(result, &output);
            }
            Kind::Unwrappable { result, .. } => mark(result, &output),
            Kind::Expand { template, result, .. }
                if template.as_function().is_some() && self.vars.free(result).is_some() =>
            {
                mark(result, &|bounds, _| bounds.variadic_function = template.as_function());
            }
            Kind::Expand { .. } => {}
            Kind::Member { base } if self.tree.is_implicit_member(node) => {
                mark(base, &|bounds, _| bounds.implicit_member = Some(node));
                mark(own, &output);
            }
            Kind::Member { base } | Kind::Apply { callee: base } => {
                mark(base, &blocking);
                mark(own, &output);
            }
            Kind::Overload(_) | Kind::KeyPath { .. } => mark(own, &output),
            Kind::Statements { ty, builder } => {
                self.statement_inputs(node).into_iter().for_each(|input| mark(self.types[input.index()], &blocking));
                if self.returns_no_value(node, builder) {
                    return;
                }
                let is_ready = self.are_statements_ready(node, builder);
                mark(self.statement_result(node, ty), &|bounds, _| bounds.is_statement_result |= is_ready);
                let inputs = self.statement_inputs(node);
                self.vars.for_each_free(self.statement_result(node, ty), &mut |var| {
                    if !inputs.iter().any(|input| self.vars.occurs(var, self.types[input.index()])) {
                        mark(Ty::var(var), &output);
                    }
                });
            }
            Kind::Closure => mark(own, &|_, _| {}),
            Kind::InOutToPointer { .. } | Kind::ClassBound(_) => {}
        }
        if matches!(constraint.kind, Kind::Overload(_) | Kind::Member { .. } | Kind::Apply { .. }) {
            let is_overload = matches!(constraint.kind, Kind::Overload(_));
            for operand in self.operand_types(node).unwrap_or_default() {
                mark(operand, &|bounds, is_top| match is_top {
                    true => bounds.is_operand |= is_overload || !bounds.is_blocking || bounds.literals.has_collection(),
                    false => bounds.is_nested = true,
                });
            }
        }
    }

    /// Whether a closure in the chain of calls that ends at `node` has `ty` for a result that it does not declare.
    /// swiftc gives the literals around such a chain their default types before it looks into the closure.
    fn is_inferred_from_closure(&self, node: NodeId, ty: Ty) -> bool {
        let chain = self.tree.chain(node);
        chain.flat_map(|link| self.tree.arguments(link).unwrap_or_default()).any(|argument| {
            self.tree
                .closure(argument.value)
                .is_some_and(|closure| closure.result.is_none() && closure.key_path.is_none())
                && self
                    .type_of(argument.value)
                    .as_function()
                    .is_some_and(|function| without_optionals(self.vars.resolve(function.result)) == ty)
        })
    }
}

/// Passes literals, and the fact that more is to come, along the conversions between variables.
fn spread(graph: &mut Graph) {
    for bounds in graph.values_mut() {
        bounds.is_pending = bounds.is_output;
    }
    let mut work: Vec<usize> = (0..graph.len()).collect();
    while let Some(index) = work.pop() {
        let (literals, is_pending) = (graph[index].literals, graph[index].is_pending);
        for (sink, is_wrapped) in graph[index].sinks.clone() {
            let Some((at, _, bounds)) = graph.get_full_mut(&sink) else { continue };
            let literals =
                bounds.literals.union(if is_wrapped { literals.without(LiteralKind::Nil) } else { literals });
            if literals != bounds.literals || is_pending && !bounds.is_pending {
                (bounds.literals, bounds.is_pending) = (literals, bounds.is_pending || is_pending);
                work.push(at);
            }
        }
    }
    // Statements need to hear of a bound on their result even if it is some variables away.
    for index in 0..graph.len() {
        if graph[index].is_statement_result && graph[index].upper.is_empty() {
            let chain = std::iter::successors(Some(&graph[index]), |bounds| {
                graph.get(&bounds.sinks.iter().find(|sink| !sink.1)?.0)
            });
            let upper = chain.take(graph.len()).map(|bounds| bounds.upper.clone()).find(|upper| !upper.is_empty());
            graph[index].upper = upper.unwrap_or_default();
        }
    }
    for index in 0..graph.len() {
        let is_source = graph[index].is_pending || !graph[index].lower.is_empty();
        for (sink, _) in graph[index].sinks.clone() {
            graph.entry(sink).and_modify(|bounds| {
                bounds.sources += usize::from(is_source);
                bounds.feeders += 1;
            });
        }
    }
}
