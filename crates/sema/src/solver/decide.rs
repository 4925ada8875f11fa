//! Choosing what to guess next, when propagation has nothing left to say.
//!
//! The order follows the flow of information: whatever is least likely to be contradicted goes first.

use apus_types::Ty;

use super::bindings::Guess;
use super::bounds::{Bounds, Graph, Upper};
use super::constraint::{Constraint, Derivation, Kind, Overload};
use super::forms::without_optionals;
use super::literals::LiteralKind;
use super::passes::Pass;
use super::system::System;
use super::tree::{Argument, NodeId, NodeKind};
use super::variables::{Var, VarInfo, as_var};

/// With this many values still to join a variable, guessing it early saves deciding them all in one component.
const MANY_SOURCES: usize = 5;

/// The same for values that are only literals, as in the columns of a table.
const MANY_LITERALS: usize = 32;

pub enum Decision {
    Bind(Binding),
    /// Make progress on the constraint at this position.
    Force(usize),
}

/// The types to try for a variable.
pub struct Binding {
    pub var: Var,
    pub node: NodeId,
    /// Best first.
    pub candidates: Vec<Guess>,
    /// If none works, the variable may wait while something else is decided.
    pub may_postpone: bool,
    /// Tried even if a candidate works, and wins with a better score.
    pub rival: Option<Ty>,
}

/// A variable's place in the queue. The least goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    urgency: Urgency,
    blocks_nothing: bool,
    /// It converts to other variables, and no known type converts to it.
    is_only_source: bool,
    /// Its position in the graph.
    index: usize,
}

/// From first to last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// A variable of which every lower bound is known.
    Determined,
    /// An overload of which every argument is known.
    ReadyOverload,
    /// As `Determined`, but inside another type whose context might ask for a supertype.
    DeterminedInside,
    /// The result of statements that are ready, when the context bounds it.
    StatementResult,
    Statements,
    /// A variable that ties many values together, which are independent once it is bound.
    Column,
    /// A variable on which a lookup or some statements wait.
    Blocking,
    /// An operator with one operand, or its result, known.
    AnchoredOverload,
    /// A variable with some lower bounds known and others to come.
    Guess,
    /// A closure that converts to no variable and is no operand.
    FreeClosure,
    /// An overload with only literals for arguments.
    LiteralOverload,
    CollectionLiteral,
    /// A variable bounded only from above or by literals.
    Loose,
    /// A closure that converts to a variable, from which it might yet learn.
    JoinedClosure,
    /// The base of a `.name` for which only protocols are expected.
    ProtocolMember,
    Overload,
    /// A variable whose guess failed, once every lower bound is known.
    Postponed,
    /// A variable that still has something to learn.
    Premature,
    /// A variable that some constraint will bind, or whose guess failed while bounds are still to come.
    Output,
    /// The operand of `try?` or of an optional chain, which may or may not be optional already.
    Flatten,
    /// Statements from which the types of their own parameters must be inferred.
    OpenStatements,
    /// Statements that must infer those of an enclosing closure too.
    OuterStatements,
    /// What has nothing to go by but its default.
    Default,
}

impl Bounds {
    /// Whether this is the base of a `.name`, and the context names its type.
    fn has_member_context(&self) -> bool {
        self.implicit_member.is_some()
            && self.sources == 0
            && !self.role.is_operand
            && !self.role.is_output
            && self.upper.iter().any(|bound| without_optionals(bound.ty).nominal_decl().is_some())
    }

    /// As in swiftc, `print(flag ? 2.5 + x : 1)` joins its branches as `Any`, where the literal can stay an `Int`.
    /// So do the elements of `[x, 1 + 2]`.
    fn is_contested_by_any(&self) -> bool {
        let has_literal = self.literals.iter().any(|kind| kind != LiteralKind::Nil && !kind.is_collection());
        let may_be_any = match self.upper[..] {
            [] => self.role.has_arithmetic && self.default == Some(Ty::any()),
            [Upper { ty: upper, is_element: false }] => {
                upper == Ty::any() && (has_literal && !self.role.is_payload || self.role.has_arithmetic)
            }
            _ => false,
        };
        may_be_any && self.protocols.is_empty() && (!self.lower.is_empty() || self.literals.iter().count() > 1)
    }

    fn urgency(&self, info: &VarInfo) -> Option<Urgency> {
        let has_lower = !self.lower.is_empty();
        let has_literal = !self.literals.without(LiteralKind::Nil).is_empty();
        if !has_lower && !has_literal && self.upper.is_empty() {
            let is_protocol_member = self.implicit_member.is_some() && !self.role.is_operand;
            let is_defaulted = self.default.is_some() || self.implicit_member.is_some();
            return is_defaulted.then_some(if is_protocol_member { Urgency::ProtocolMember } else { Urgency::Default });
        }
        Some(match () {
            () if info.is_postponed && has_lower && self.sources == 0 && !self.role.is_output => Urgency::Postponed,
            () if info.is_postponed => Urgency::Output,
            () if self.has_member_context() => Urgency::Determined,
            () if has_lower && self.sources >= MANY_SOURCES => Urgency::Determined,
            () if self.role.is_statement_result
                && (has_lower || self.upper.iter().any(|bound| bound.ty != Ty::any() || bound.is_element)) =>
            {
                Urgency::StatementResult
            }
            () if self.lower.len() >= MANY_LITERALS => Urgency::Column,
            () if has_lower && self.sources > 0 => Urgency::Guess,
            () if self.role.is_output => Urgency::Output,
            () if has_lower && self.role.is_nested => Urgency::DeterminedInside,
            () if has_lower => Urgency::Determined,
            () if self.sources > 0 || self.role.is_operand || !self.sinks.is_empty() => Urgency::Premature,
            () if self.literals.has_collection() && !self.role.is_nested && !self.protocols.is_empty() => {
                Urgency::Determined
            }
            () if self.role.is_blocking => Urgency::Blocking,
            () if self.literals.has_collection() => Urgency::CollectionLiteral,
            () => Urgency::Loose,
        })
    }
}

impl System<'_> {
    /// `None` if nothing is left to guess.
    pub fn decide(&mut self, constraints: &[Constraint]) -> Option<Decision> {
        let graph = self.survey(constraints);
        let urgencies = constraints.iter().map(|constraint| self.constraint_urgency(&graph, constraint));
        let forced = urgencies.enumerate().filter_map(|(index, urgency)| Some((urgency?, index))).min();
        let mut turns = Vec::new();
        for (index, (&var, bounds)) in graph.iter().enumerate() {
            let Some(urgency) = self.variable_urgency(var, bounds) else { continue };
            if forced.is_none_or(|(other, _)| urgency < other) && self.vars.info(var).closure.is_none() {
                let is_only_source = !bounds.sinks.is_empty() && bounds.lower.is_empty();
                turns.push(Turn { urgency, blocks_nothing: !bounds.role.is_blocking, is_only_source, index });
            }
        }
        turns.sort_unstable();
        for Turn { urgency, index, .. } in turns {
            let (&var, bounds) = graph.get_index(index)?;
            let is_early = bounds.sources > 0 && urgency < Urgency::Premature || urgency == Urgency::StatementResult;
            let candidates = self.binding_candidates(&graph, var, is_early);
            if !candidates.is_empty() {
                let rival = bounds.is_contested_by_any().then(Ty::any);
                let may_postpone = !self.search.is_greedy() && forced.is_some() && urgency < Urgency::Postponed;
                return Some(Decision::Bind(Binding { var, node: bounds.node, candidates, may_postpone, rival }));
            }
        }
        forced.map(|(_, index)| Decision::Force(index))
    }

    /// What a variable's bounds say, brought forward by the shortcuts of the current pass.
    fn variable_urgency(&self, var: Var, bounds: &Bounds) -> Option<Urgency> {
        let info = self.vars.info(var);
        let mut urgency = bounds.urgency(info)?;
        if self.search.is_greedy() {
            // An array literal that an operator has been chosen for is almost always an array. Left open, it would
            // make a different problem of the rest of the chain for each choice.
            if urgency == Urgency::Premature
                && bounds.role.is_operand
                && bounds.literals.has_collection()
                && !bounds.protocols.is_empty()
            {
                urgency = Urgency::DeterminedInside;
            }
            if bounds.feeders >= MANY_LITERALS && !bounds.literals.is_empty() {
                urgency = urgency.min(Urgency::Column);
            }
        } else if urgency == Urgency::Default
            && bounds.role.is_blocking
            && bounds.default.is_some_and(Ty::is_void)
            && !info.is_postponed
        {
            // Statements that cannot infer a parameter may be content with the `()` that a dropped result would have.
            urgency = Urgency::Blocking;
        }
        let is_reached_by_literal = !bounds.literals.is_empty() && info.literals.is_empty();
        if self.search.pass == Pass::Naive && is_reached_by_literal && !bounds.role.is_output {
            urgency = urgency.min(Urgency::Blocking);
        }
        Some(urgency)
    }

    fn constraint_urgency(&self, graph: &Graph, constraint: &Constraint) -> Option<Urgency> {
        let node = constraint.node;
        let bounds = |ty: Ty| self.bounds_of(graph, ty);
        Some(match &constraint.kind {
            Kind::Overload(overload) => self.overload_urgency(graph, node, overload),
            Kind::Unwrappable { .. } => Urgency::ReadyOverload,
            Kind::Statements { ty, builder } if self.are_statements_ready(node, *builder) => {
                // An overload may have a say in the result of a closure that is called on the spot.
                let is_operand = bounds(self.statement_result(node, *ty)).is_some_and(|result| result.role.is_operand);
                if is_operand && !self.search.is_greedy() { Urgency::Postponed } else { Urgency::Statements }
            }
            Kind::Statements { .. } => {
                let is_ground = |input: NodeId| self.vars.is_ground(self.types[input.index()]);
                let params = self.tree.closure(node).map_or(&[][..], |closure| &closure.params);
                if !self.tree.inputs(node).into_iter().all(is_ground) {
                    return Some(Urgency::OuterStatements);
                }
                if params.iter().all(|param| is_ground(param.variable)) {
                    return None;
                }
                Urgency::OpenStatements
            }
            Kind::Closure => match bounds(self.type_of(node)) {
                Some(own) if own.role.is_operand => Urgency::Default,
                // An overload that is still open will say what the closure's parameters are.
                Some(own) if own.sinks.iter().any(|sink| graph[&sink.var].role.is_output) => Urgency::Postponed,
                Some(own) if !own.sinks.is_empty() => Urgency::JoinedClosure,
                _ => Urgency::FreeClosure,
            },
            Kind::Derived { rule: Derivation::Flattened, .. } => Urgency::Flatten,
            _ => return None,
        })
    }

    fn overload_urgency(&self, graph: &Graph, node: NodeId, overload: &Overload) -> Urgency {
        let bounds = |ty: Ty| self.bounds_of(graph, ty);
        let Some(operands) = self.operand_types(node) else {
            let has_context = bounds(self.type_of(node)).is_some_and(|own| own.role.is_operand)
                && overload.candidates.iter().all(|candidate| candidate.shape.params.is_some());
            return if has_context { Urgency::Overload } else { Urgency::AnchoredOverload };
        };
        let is_operator = self.tree.is_operator(node);
        let has_known = operands.iter().any(|&ty| as_var(ty).is_none());
        let is_pending = operands.iter().any(|&ty| bounds(ty).is_some_and(|bounds| bounds.role.is_pending));
        let is_shared = |argument: &Argument| {
            matches!(self.tree[argument.value].kind, NodeKind::Use(_)) && as_var(self.type_of(argument.value)).is_some()
        };
        let is_loose = self.tree.arguments(node).unwrap_or_default().iter().any(is_shared)
            || operands.iter().filter_map(|&ty| as_var(ty)).any(|var| {
                let info = self.vars.info(var);
                info.literals.is_empty() && info.closure.is_none() && graph[&var].implicit_member.is_none()
            });
        if !is_pending && !is_loose && (has_known || !is_operator) {
            Urgency::ReadyOverload
        } else if is_operator && (has_known || self.is_result_telling(node)) {
            Urgency::AnchoredOverload
        } else if !is_pending {
            Urgency::LiteralOverload
        } else {
            Urgency::Overload
        }
    }

    fn bounds_of<'g>(&self, graph: &'g Graph, ty: Ty) -> Option<&'g Bounds> {
        graph.get(&self.vars.free(ty)?)
    }
}
