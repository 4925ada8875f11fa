//! Trying the alternatives of one guess, and keeping the best.

use apus_types::{ModuleId, Ty};

use super::bindings::Guess;
use super::candidates::Candidate;
use super::components::Component;
use super::constraint::{Constraint, Conversion, Failure, Kind, Outcome, Overload, Reason};
use super::decide::{Binding, Decision};
use super::derive::Unwrapping;
use super::rank::Preference;
use super::score::{Penalty, Score};
use super::search::{Found, Rejection};
use super::solution::Solution;
use super::system::System;
use super::tree::NodeId;
use super::variables::Var;

/// With no more overloads than this, the failure of one explains more than the failure of all.
pub const MAX_SIMILAR_OVERLOADS: usize = 3;

impl System<'_> {
    /// Solves a component by making the next guess that it needs.
    pub fn branch(&mut self, component: &Component, bound: Score) -> Found {
        let Some(decision) = self.decide(&component.constraints) else {
            if self.search.is_comparing {
                return Ok(Solution::default());
            }
            return Err(self.fail(Failure { node: component.constraints[0].node, reason: Reason::Uninferred }, 0));
        };
        match decision {
            Decision::Bind(binding) => self.try_bindings(component, binding, bound),
            Decision::Force(index) => self.force(component, index, bound),
        }
    }

    fn try_bindings(&mut self, component: &Component, binding: Binding, bound: Score) -> Found {
        let Binding { var, node, candidates, may_postpone, rival } = binding;
        let mut found = self.first_of(candidates.into_iter(), |system, guess| {
            system.attempt(component, None, bound, |system| system.bind_guess(node, var, guess))
        });
        if let (Some(rival), Ok(first)) = (rival, &found)
            && !first.score.is_milder_than(Penalty::NonDefaultLiteral)
        {
            let second = self.attempt(component, None, first.score, |system| system.equate(node, Ty::var(var), rival));
            if second.as_ref().is_ok_and(|second| second.score < first.score) {
                found = second;
            }
        }
        if may_postpone && matches!(found, Err(Rejection::Failed)) {
            found = self.attempt(component, None, bound, |system| {
                system.vars.update(var, |info| info.is_postponed = true);
                Ok(())
            });
        }
        found
    }

    fn bind_guess(&mut self, node: NodeId, var: Var, guess: Guess) -> Outcome {
        if let Some(penalty) = guess.penalty {
            self.penalize(penalty);
        }
        let ty = self.without_open_members(node, guess.ty)?;
        self.equate(node, Ty::var(var), ty)?;
        if self.facts.is_collection(ty) { self.require_well_formed(node, ty) } else { Ok(()) }
    }

    /// The first alternative that does not fail. The thorough pass looks on if it leaves variables free.
    fn first_of<T>(
        &mut self,
        alternatives: impl Iterator<Item = T>,
        mut run: impl FnMut(&mut Self, T) -> Found,
    ) -> Found {
        let mut incomplete = Err(Rejection::Failed);
        for alternative in alternatives {
            match run(self, alternative) {
                Err(Rejection::Failed) => {}
                Ok(solution) if !self.search.is_greedy() && solution.values.iter().any(|ty| ty.has_var()) => {
                    incomplete = incomplete.or(Ok(solution))
                }
                found => return found,
            }
        }
        incomplete
    }

    /// Makes progress on one constraint with what is known now.
    fn force(&mut self, component: &Component, index: usize, bound: Score) -> Found {
        let Constraint { node, ref kind } = component.constraints[index];
        if let Kind::Overload(overload) = kind {
            return self.try_overloads(component, index, overload, bound);
        }
        if let Kind::Unwrappable { declared, result } = *kind {
            return self.first_of([Unwrapping::Kept, Unwrapping::Forced].into_iter(), |system, unwrapping| {
                system.attempt(component, Some(index), bound, |system| {
                    system.unwrap_implicitly(node, declared, result, unwrapping)
                })
            });
        }
        self.attempt(component, Some(index), bound, |system| match *kind {
            Kind::Closure => system.resolve_closure(node, None),
            Kind::Statements { ty, builder } => system.check_statements(node, ty, builder),
            Kind::Derived { operand, result, .. } => {
                system.convert(node, operand, Ty::optional(result), Conversion::Plain)
            }
            _ => Reason::Uninferred.at(node),
        })
    }

    fn try_overloads(&mut self, component: &Component, index: usize, overload: &Overload, bound: Score) -> Found {
        let node = component.constraints[index].node;
        let mut best: Option<(Candidate, Solution)> = None;
        let mut rejection = Rejection::Failed;
        // Unless some candidate gets further than being chosen, none stands out.
        let reason = Reason::NoOverload { base: overload.base, route: overload.route };
        if overload.candidates.len() > MAX_SIMILAR_OVERLOADS || self.tree.is_operator(node) {
            self.fail(Failure { node, reason }, 1);
        }
        for candidate in self.order_candidates(node, overload) {
            if let Some((chosen, solution)) = &best
                && self.is_pointless(node, overload, *chosen, solution.score, candidate)
            {
                continue;
            }
            let bound = best.as_ref().map_or(bound, |(_, solution)| solution.score);
            let found = self.attempt(component, Some(index), bound, |system| system.choose(node, overload, candidate));
            match (found, &mut best) {
                (Ok(solution), Some((chosen, known))) => {
                    match self.prefer(node, (chosen.shape, known), (candidate.shape, &solution)) {
                        Preference::First => {}
                        Preference::Second => best = Some((candidate, solution)),
                        Preference::Neither => known.ambiguity = Some(node),
                    }
                }
                (Ok(solution), None) => best = Some((candidate, solution)),
                (Err(Rejection::Outscored), _) => rejection = Rejection::Outscored,
                (Err(Rejection::Failed), _) => {}
            }
        }
        best.map(|(_, solution)| solution).ok_or(rejection)
    }

    /// Whether `candidate` need not be tried, given that `chosen` has led to a solution with this score.
    fn is_pointless(
        &mut self,
        node: NodeId,
        overload: &Overload,
        chosen: Candidate,
        score: Score,
        candidate: Candidate,
    ) -> bool {
        if candidate.handicap.is_some_and(|handicap| score.is_milder_than(handicap)) {
            return true;
        }
        let is_concrete = |candidate: Candidate| candidate.shape.signature.is_empty();
        if self.tree.is_operator(node)
            && is_concrete(chosen)
            && chosen.shape.is_symmetric()
            && score.is_milder_than(Penalty::FunctionConversion)
        {
            // As in swiftc, a generic operator is never preferred to a concrete one that works.
            if !is_concrete(candidate) || score == Score::ZERO && candidate.shape.id.module == ModuleId::SWIFT {
                return true;
            }
        }
        // With the same type, the lesser declaration could only repeat what the better one has found.
        let is_determined = !self.tree.is_operator(node)
            || self.operand_types(node).is_some_and(|types| types.iter().any(|ty| ty.is_abstract()));
        let is_same_type = chosen.shape.ty == candidate.shape.ty
            && is_determined
            && !chosen.shape.is_generic()
            && chosen.shape.requirements.len() <= 1
            && score.is_milder_than(Penalty::MemberThroughOptional);
        let is_favored = overload.is_generic_pair && score.is_milder_than(Penalty::FunctionConversion);
        (score == Score::ZERO || is_same_type || is_favored)
            && self.compare(node, chosen.shape, candidate.shape) == Preference::First
    }
}
