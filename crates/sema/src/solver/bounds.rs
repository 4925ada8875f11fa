//! What the constraints of a component say about each of its variables.

use apus_types::{DeclId, FunctionType, Ty};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::constraint::{Constraint, Conversion, Derivation, Kind};
use super::forms::without_optionals;
use super::literals::{LiteralKind, LiteralKinds};
use super::system::System;
use super::tree::{NodeId, NodeKind};
use super::variables::{Var, Variables, as_var};

/// What the constraints of a component say about one variable.
pub struct Bounds {
    /// The first node to mention it.
    pub node: NodeId,
    /// The known types that convert to it.
    pub lower: SmallVec<[Ty; 2]>,
    pub upper: SmallVec<[Upper; 2]>,
    /// The literals that have this type or convert to it.
    pub literals: LiteralKinds,
    pub protocols: SmallVec<[DeclId; 2]>,
    pub default: Option<Ty>,
    /// The function type that it stands for, while the number of parameters is unknown.
    pub variadic_function: Option<&'static FunctionType>,
    /// The `.name` that is looked up in it.
    pub implicit_member: Option<NodeId>,
    pub sinks: SmallVec<[Sink; 2]>,
    /// How many variables convert to this one and have more to say than a literal does.
    pub sources: usize,
    /// How many convert to it at all.
    pub feeders: usize,
    pub role: Role,
}

/// A known type that a variable converts to.
#[derive(Clone, Copy)]
pub struct Upper {
    pub ty: Ty,
    /// It is the element type of a collection that is converted as a whole.
    pub is_element: bool,
}

/// Another variable that a variable converts to.
#[derive(Clone, Copy)]
pub struct Sink {
    pub var: Var,
    /// The conversion is to an optional of it.
    is_wrapped: bool,
}

/// The parts that a variable plays in the constraints.
#[derive(Default)]
pub struct Role {
    /// Some argument converts to it.
    pub is_argument: bool,
    /// Some pending constraint will bind it.
    pub is_output: bool,
    /// It is an output, or one converts to it.
    pub is_pending: bool,
    /// It is inside a type that is converted or passed.
    pub is_nested: bool,
    /// A lower bound is the payload of an optional whose type was known beforehand.
    pub is_payload: bool,
    /// A binary operator on literals alone converts to it.
    pub has_arithmetic: bool,
    /// It is passed to something that has not been chosen yet.
    pub is_operand: bool,
    /// A lookup, a derived type or some statements wait for it.
    pub is_blocking: bool,
    /// It is in the result of statements that are ready to be checked.
    pub is_statement_result: bool,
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
            variadic_function: None,
            implicit_member: None,
            sinks: SmallVec::new(),
            sources: 0,
            feeders: 0,
            role: Role::default(),
        }
    }
}

/// Changes the bounds of the variables in the types of one constraint.
struct Marker<'a> {
    vars: &'a Variables,
    graph: &'a mut Graph,
    node: NodeId,
}

impl Marker<'_> {
    /// Also tells `change` whether the variable is the whole type.
    fn mark_parts(&mut self, ty: Ty, change: impl Fn(&mut Bounds, bool)) {
        let whole = self.vars.free(ty);
        self.vars.for_each_free(ty, &mut |var| {
            change(self.graph.entry(var).or_insert_with(|| Bounds::new(self.node)), whole == Some(var))
        });
    }

    fn mark(&mut self, ty: Ty, change: impl Fn(&mut Bounds)) {
        self.mark_parts(ty, |bounds, _| change(bounds));
    }

    fn output(&mut self, ty: Ty) {
        self.mark(ty, |bounds| bounds.role.is_output = true);
    }

    fn blocking(&mut self, ty: Ty) {
        self.mark(ty, |bounds| bounds.role.is_blocking = true);
    }
}

impl System<'_> {
    pub fn survey(&self, constraints: &[Constraint]) -> Graph {
        let mut graph = Graph::default();
        for Constraint { node, kind } in constraints {
            self.survey_constraint(&mut Marker { vars: &self.vars, graph: &mut graph, node: *node }, kind);
        }
        spread(&mut graph);
        bound_statement_results(&mut graph);
        count_sources(&mut graph);
        graph
    }

    fn survey_constraint(&self, marker: &mut Marker, kind: &Kind) {
        let node = marker.node;
        let own = self.type_of(node);
        match *kind {
            Kind::Convert { from, to, how } => self.survey_conversion(marker, from, to, how),
            Kind::Literal(ty, kind) => marker.mark(ty, |bounds| bounds.literals = bounds.literals.with(kind)),
            Kind::Conforms(ty, protocol) => marker.mark(ty, |bounds| bounds.protocols.push(protocol)),
            Kind::Default { ty, default } => marker.mark(ty, |bounds| bounds.default = Some(default)),
            Kind::Associated { base, result, .. } => {
                let is_literal = self.vars.free(base).is_some_and(|var| self.vars.info(var).literals.has_collection());
                marker.mark(base, |bounds| bounds.role.is_blocking |= is_literal);
                marker.mark_parts(result, |bounds, is_whole| bounds.role.is_output |= is_whole);
            }
            Kind::Derived { rule: Derivation::Receives, .. } => {}
            Kind::Derived { operand, result, .. } => {
                marker.blocking(operand);
                marker.output(result);
            }
            Kind::Unwrappable { result, .. } => marker.output(result),
            Kind::Expand { template, result, .. }
                if template.as_function().is_some() && self.vars.free(result).is_some() =>
            {
                marker.mark(result, |bounds| bounds.variadic_function = template.as_function());
            }
            Kind::Member { base } if self.tree.is_implicit_member(node) => {
                marker.mark(base, |bounds| bounds.implicit_member = Some(node));
                marker.output(own);
            }
            Kind::Member { base } | Kind::Apply { callee: base } => {
                marker.blocking(base);
                marker.output(own);
            }
            Kind::Overload(_) | Kind::KeyPath { .. } => marker.output(own),
            Kind::Statements { ty, builder } => self.survey_statements(marker, ty, builder),
            Kind::Closure => marker.mark(own, |_| {}),
            Kind::Expand { .. } | Kind::InOutToPointer { .. } | Kind::ClassBound(_) => {}
        }
        self.survey_operands(marker, kind);
    }

    fn survey_conversion(&self, marker: &mut Marker, from: Ty, to: Ty, how: Conversion) {
        let (node, from, to) = (marker.node, self.vars.resolve(from), self.vars.resolve(to));
        let sink = as_var(without_optionals(to)).map(|var| Sink { var, is_wrapped: to.optional_payload().is_some() });
        let upper = as_var(to).is_none().then_some(Upper { ty: to, is_element: how == Conversion::Element });
        marker.mark_parts(from, |bounds, is_whole| {
            if !is_whole {
                bounds.role.is_nested = true;
            } else if how.discards(to) {
                bounds.default = bounds.default.or(Some(to));
            } else {
                bounds.sinks.extend(sink);
                bounds.upper.extend(upper);
            }
        });
        let is_arithmetic =
            self.tree[node].is_arithmetic && self.tree.arguments(node).is_some_and(|operands| operands.len() == 2);
        marker.mark_parts(to, |bounds, is_whole| {
            bounds.role.has_arithmetic |= is_whole && is_arithmetic;
            if is_whole && as_var(from).is_none() && bounds.lower.last() != Some(&from) {
                bounds.lower.push(from);
                bounds.role.is_argument |= how.is_argument();
                bounds.role.is_payload |= self.is_known_payload(node, from);
            }
        });
    }

    fn survey_statements(&self, marker: &mut Marker, ty: Ty, builder: Option<Ty>) {
        let node = marker.node;
        let inputs = self.statement_inputs(node);
        inputs.iter().for_each(|input| marker.blocking(self.types[input.index()]));
        if self.returns_no_value(node, builder) {
            return;
        }
        let (result, is_ready) = (self.statement_result(node, ty), self.are_statements_ready(node, builder));
        marker.mark(result, |bounds| bounds.role.is_statement_result |= is_ready);
        self.vars.for_each_free(result, &mut |var| {
            if !inputs.iter().any(|input| self.vars.occurs(var, self.types[input.index()])) {
                marker.output(Ty::var(var));
            }
        });
    }

    /// Marks what is passed to a callee that is still unknown, if the constraint is about one.
    fn survey_operands(&self, marker: &mut Marker, kind: &Kind) {
        let is_overload = match kind {
            Kind::Overload(_) => true,
            Kind::Member { .. } | Kind::Apply { .. } => false,
            _ => return,
        };
        for operand in self.operand_types(marker.node).unwrap_or_default() {
            marker.mark_parts(operand, |bounds, is_whole| {
                if is_whole {
                    bounds.role.is_operand |=
                        is_overload || !bounds.role.is_blocking || bounds.literals.has_collection();
                } else {
                    bounds.role.is_nested = true;
                }
            });
        }
    }

    /// Whether `ty`, which is being converted for a node, is inside an optional whose type was known beforehand.
    fn is_known_payload(&self, node: NodeId, ty: Ty) -> bool {
        let is_made_optional = match self.tree[node].kind {
            NodeKind::OptionalChain(inner) => self.type_of(inner).optional_payload().is_none(),
            _ => false,
        };
        self.vars.resolve(self.type_of(node)) != ty && !self.is_inferred_from_closure(node, ty) && !is_made_optional
    }

    /// Whether a closure in the chain of calls that ends at `node` has `ty` for a result that it does not declare.
    /// swiftc gives the literals around such a chain their default types before it looks into the closure.
    fn is_inferred_from_closure(&self, node: NodeId, ty: Ty) -> bool {
        self.tree.chain(node).flat_map(|link| self.tree.arguments(link).unwrap_or_default()).any(|argument| {
            let (closure, function) = (self.tree.closure(argument.value), self.type_of(argument.value).as_function());
            closure.is_some_and(|closure| closure.result.is_none() && closure.key_path.is_none())
                && function.is_some_and(|function| without_optionals(self.vars.resolve(function.result)) == ty)
        })
    }
}

/// Passes literals, and the fact that more is to come, along the conversions between variables.
fn spread(graph: &mut Graph) {
    for bounds in graph.values_mut() {
        bounds.role.is_pending = bounds.role.is_output;
    }
    let mut work: Vec<usize> = (0..graph.len()).collect();
    while let Some(index) = work.pop() {
        let (literals, is_pending) = (graph[index].literals, graph[index].role.is_pending);
        for Sink { var: sink, is_wrapped } in graph[index].sinks.clone() {
            let Some((at, _, bounds)) = graph.get_full_mut(&sink) else { continue };
            let literals =
                bounds.literals.union(if is_wrapped { literals.without(LiteralKind::Nil) } else { literals });
            if literals != bounds.literals || is_pending && !bounds.role.is_pending {
                (bounds.literals, bounds.role.is_pending) = (literals, bounds.role.is_pending || is_pending);
                work.push(at);
            }
        }
    }
}

/// Statements need to hear of a bound on their result even if it is some variables away.
fn bound_statement_results(graph: &mut Graph) {
    for index in 0..graph.len() {
        if graph[index].role.is_statement_result && graph[index].upper.is_empty() {
            let chain = std::iter::successors(Some(&graph[index]), |bounds| {
                graph.get(&bounds.sinks.iter().find(|sink| !sink.is_wrapped)?.var)
            });
            let upper = chain.take(graph.len()).map(|bounds| bounds.upper.clone()).find(|upper| !upper.is_empty());
            graph[index].upper = upper.unwrap_or_default();
        }
    }
}

fn count_sources(graph: &mut Graph) {
    for index in 0..graph.len() {
        let is_source = graph[index].role.is_pending || !graph[index].lower.is_empty();
        for sink in graph[index].sinks.clone() {
            graph.entry(sink.var).and_modify(|bounds| {
                bounds.sources += usize::from(is_source);
                bounds.feeders += 1;
            });
        }
    }
}
