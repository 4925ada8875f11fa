//! Choosing what to guess next, when propagation has nothing left to say.
//!
//! The order follows the flow of information: whatever is least likely to be contradicted goes first.

use apus_types::Ty;

use super::bounds::{Bounds, Graph};
use super::constraint::{Constraint, Derivation, Kind};
use super::forms::without_optionals;
use super::literals::LiteralKind;
use super::passes::Pass;
use super::score::Penalty;
use super::system::System;
use super::tree::{Argument, NodeId, NodeKind};
use super::variables::{Var, as_var};

/// With this many values still to join a variable, guessing it early saves deciding them all in one component.
const MANY_SOURCES: usize = 5;

/// The same for values that are only literals, as in the columns of a table.
const MANY_LITERALS: usize = 32;

pub enum Decision {
    /// Try these types for a variable, in order. The `rival` is tried even if one works, and wins with a better score.
    Bind { var: Var, node: NodeId, candidates: Vec<(Ty, Option<Penalty>)>, may_postpone: bool, rival: Option<Ty> },
    /// Make progress on the constraint at this position.
    Force(usize),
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
    FreeClosure,
    /// An overload with only literals for arguments.
    LiteralOverload,
    CollectionLiteral,
    /// A variable bounded only from above or by literals.
    Loose,
    JoinedClosure,
    /// The base of a `.name` for which only protocols are expected.
    ProtocolMember,
    Overload,
    /// A variable whose guess failed, once every lower bound is known.
    Postponed,
    /// A variable that still has something to learn.
    Premature,
    Output,
    Flatten,
    /// Statements from which the types of their own parameters must be inferred.
    OpenStatements,
    /// Statements that must infer those of an enclosing closure too.
    OuterStatements,
    Default,
}

impl Bounds {
    /// Whether this is the base of a `.name`, and the context names its type.
    fn has_member_context(&self) -> bool {
        self.implicit_member.is_some()
            && self.sources == 0
            && !self.is_operand
            && !self.is_output
            && self.upper.iter().any(|bound| without_optionals(bound.0).nominal_decl().is_some())
    }

    /// As in swiftc, `print(flag ? 2.5 + x : 1)` joins its branches as `Any`, where the literal can stay an `Int`. So do
    /// the elements of `[x, 1 + 2]`.
    fn is_contested_by_any(&self) -> bool {
        let has_literal = self.literals.iter().any(|kind| kind != LiteralKind::Nil && !kind.is_collection());
        let may_be_any = match self.upper[..] {
            [] => self.has_arithmetic && self.default == Some(Ty::any()),
            [(upper, false)] => upper == Ty::any() && (has_literal && !self.is_payload || self.has_arithmetic),
            _ => false,
        };
        may_be_any && self.protocols.is_empty() && (!self.lower.is_empty() || self.literals.iter().count() > 1)
    }

    fn urgency(&self, is_postponed: bool) -> Option<Urgency> {
        let has_lower = !self.lower.is_empty();
        let has_literal = !self.literals.without(LiteralKind::Nil).is_empty();
        if !has_lower && !has_literal && self.upper.is_empty() {
            let is_protocol_member = self.implicit_member.is_some() && !self.is_operand;
            let is_defaulted = self.default.is_some() || self.implicit_member.is_some();
            return is_defaulted.then_some(if is_protocol_member { Urgency::ProtocolMember } else { Urgency::Default });
        }
        let is_sink = self.sinks.is_empty();
        Some(match () {
            () if is_postponed && has_lower && self.sources == 0 && !self.is_output => Urgency::Postponed,
            () if is_postponed => Urgency::Output,
            () if self.has_member_context() => Urgency::Determined,
            () if has_lower && self.sources >= MANY_SOURCES => Urgency::Determined,
            () if self.is_statement_result
                && (has_lower || self.upper.iter().any(|bound| bound.0 != Ty::any() || bound.1)) =>
            {
                Urgency::StatementResult
            }
            () if self.lower.len() >= MANY_LITERALS => Urgency::Column,
            () if has_lower && self.sources > 0 => Urgency::Guess,
            () if self.is_output => Urgency::Output,
            () if has_lower && self.is_nested => Urgency::DeterminedInside,
            () if has_lower => Urgency::Determined,
            () if self.sources > 0 || self.is_operand || !is_sink => Urgency::Premature,
            () if self.literals.has_collection() && !self.is_nested && !self.protocols.is_empty() => {
                Urgency::Determined
            }
            () if self.is_blocking => Urgency::Blocking,
            () if self.literals.has_collection() => Urgency::CollectionLiteral,
            () => Urgency::Loose,
        })
    }
}

impl System<'_> {
    pub fn decide(&mut self, constraints: &[Constraint]) -> Option<Decision> {
        let graph = self.survey(constraints);
        let forced =
            constraints.iter().enumerate().filter_map(|(index, c)| Some((self.urgency(&graph, c)?, index))).min();
        let mut variables: Vec<(Urgency, bool, bool, usize)> = graph
            .iter()
            .enumerate()
            .filter_map(|(index, (&var, bounds))| {
                let mut urgency = bounds.urgency(self.vars.info(var).is_postponed)?;
                // An array literal that an operator has been chosen for is almost always an array. Left open, it would make a
                // different problem of the rest of the chain for each choice.
                if self.search.is_greedy()
                    && urgency == Urgency::Premature
                    && bounds.is_operand
                    && bounds.literals.has_collection()
                    && !bounds.protocols.is_empty()
                {
                    urgency = Urgency::DeterminedInside;
                }
                if self.search.is_greedy() && bounds.feeders >= MANY_LITERALS && !bounds.literals.is_empty() {
                    urgency = urgency.min(Urgency::Column);
                }
                // Statements that cannot infer a parameter may be content with the `()` that a dropped result would have.
                if !self.search.is_greedy()
                    && urgency == Urgency::Default
                    && bounds.is_blocking
                    && bounds.default.is_some_and(Ty::is_void)
                    && !self.vars.info(var).is_postponed
                {
                    urgency = Urgency::Blocking;
                }
                let is_reached_by_literal = !bounds.literals.is_empty() && self.vars.info(var).literals.is_empty();
                if self.search.pass == Pass::Naive && is_reached_by_literal && !bounds.is_output {
                    urgency = urgency.min(Urgency::Blocking);
                }
                let is_first = forced.is_none_or(|(other, _)| urgency < other) && self.vars.info(var).closure.is_none();
                is_first.then_some((
                    urgency,
                    !bounds.is_blocking,
                    !bounds.sinks.is_empty() && bounds.lower.is_empty(),
                    index,
                ))
            })
            .collect();
        variables.sort_unstable();
        for (urgency, _, _, index) in variables {
            let (&var, bounds) = graph.get_index(index)?;
            let is_guess = bounds.sources > 0 && urgency < Urgency::Premature || urgency == Urgency::StatementResult;
            let candidates = self.binding_candidates(&graph, var, is_guess);
            if !candidates.is_empty() {
                let rival = bounds.is_contested_by_any().then(Ty::any);
                let may_postpone = !self.search.is_greedy() && forced.is_some() && urgency < Urgency::Postponed;
                return Some(Decision::Bind { var, node: bounds.node, candidates, may_postpone, rival });
            }
        }
        forced.map(|(_, index)| Decision::Force(index))
    }

    fn urgency(&self, graph: &Graph, constraint: &Constraint) -> Option<Urgency> {
        let node = constraint.node;
        let bounds = |ty: Ty| self.vars.free(ty).and_then(|var| graph.get(&var));
        Some(match &constraint.kind {
            Kind::Overload(overload) => {
                let Some(operands) = self.operand_types(node) else {
                    let has_context = bounds(self.type_of(node)).is_some_and(|own| own.is_operand)
                        && overload.candidates.iter().all(|candidate| candidate.shape.params.is_some());
                    return Some(if has_context { Urgency::Overload } else { Urgency::AnchoredOverload });
                };
                let is_operator = self.tree.is_operator(node);
                let has_known = operands.iter().any(|&ty| as_var(ty).is_none());
                let is_pending = operands.iter().any(|&ty| bounds(ty).is_some_and(|bounds| bounds.is_pending));
                let is_shared = |argument: &Argument| {
                    matches!(self.tree[argument.value].kind, NodeKind::Use(_))
                        && as_var(self.type_of(argument.value)).is_some()
                };
                let is_loose = self.tree.arguments(node).unwrap_or_default().iter().any(is_shared)
                    || operands.iter().filter_map(|&ty| as_var(ty)).any(|var| {
                        let info = self.vars.info(var);
                        info.literals.is_empty() && info.closure.is_none() && graph[&var].implicit_member.is_none()
                    });
                match () {
                    () if !is_pending && !is_loose && (has_known || !is_operator) => Urgency::ReadyOverload,
                    () if is_operator && (has_known || self.is_result_telling(node)) => Urgency::AnchoredOverload,
                    () if !is_pending => Urgency::LiteralOverload,
                    () => Urgency::Overload,
                }
            }
            Kind::Unwrappable { .. } => Urgency::ReadyOverload,
            Kind::Statements { ty, builder } if self.are_statements_ready(node, *builder) => {
                // An overload may have a say in the result of a closure that is called on the spot.
                let is_operand = bounds(self.statement_result(node, *ty)).is_some_and(|result| result.is_operand);
                if is_operand && !self.search.is_greedy() { Urgency::Postponed } else { Urgency::Statements }
            }
            Kind::Statements { .. } => {
                let is_ground = |input: NodeId| self.vars.is_ground(self.types[input.index()]);
                let params = self.tree.closure(node).map_or(&[][..], |closure| &closure.params);
                if !self.tree.inputs(node).into_iter().all(is_ground) {
                    return Some(Urgency::OuterStatements);
                }
                (!params.iter().all(|param| is_ground(param.variable))).then_some(Urgency::OpenStatements)?
            }
            Kind::Closure => match bounds(self.type_of(node)) {
                Some(own) if own.is_operand => Urgency::Default,
                // An overload that is still open will say what the closure's parameters are.
                Some(own) if own.sinks.iter().any(|(sink, _)| graph[sink].is_output) => Urgency::Postponed,
                Some(own) if !own.sinks.is_empty() => Urgency::JoinedClosure,
                _ => Urgency::FreeClosure,
            },
            Kind::Derived { rule: Derivation::Flattened, .. } => Urgency::Flatten,
            _ => return None,
        })
    }
}
