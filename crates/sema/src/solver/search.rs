//! The search for the best solution.

use std::rc::Rc;

use apus_types::{ModuleId, Ty};
use rustc_hash::FxHashMap;

use super::blame::Explanation;
use super::candidates::Candidate;
use super::components::{Component, KeyPart, Known};
use super::constraint::{Constraint, Conversion, Failure, Kind, Outcome, Overload, Reason};
use super::decide::Decision;
use super::host::Expected;
use super::rank::Preference;
use super::score::{Penalty, Score};
use super::system::{Choice, Frame, Record, System};
use super::tree::NodeId;

const BASE_STEPS: usize = 200_000;
const STEPS_PER_NODE: usize = 2_000;
/// With no more overloads than this, the failure of one explains more than the failure of all.
pub const MAX_SIMILAR_OVERLOADS: usize = 3;
const MAX_DEPTH: usize = 2_000;

/// Past this many links, the start of a chain is not expected to depend on its end.
pub const LONG_CHAIN: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// As `Greedy`, and solves each link of a long chain before it looks at the next.
    Piecewise,
    /// Takes favored overloads and guessed bindings without a way back.
    Greedy,
    Thorough,
    /// Also gives literals their default types before it looks at the overloads that they reach. It is quick, and
    /// fails where a reader would expect, but may miss the best solution.
    Naive,
}

pub struct Search {
    pub steps: usize,
    pub budget: usize,
    pub attempts: usize,
    pub depth: usize,
    pub pass: Pass,
    /// Only compares two declarations, so variables may stay free.
    pub is_comparing: bool,
    /// The number of records on the way to the current attempt.
    pub progress: usize,
    /// The failure of the attempt that got furthest.
    pub failure: Option<Explanation>,
    pub known: FxHashMap<Vec<KeyPart>, Known>,
}

pub struct Solution {
    pub score: Score,
    /// For the variables of the component.
    pub values: Vec<Ty>,
    records: Vec<(NodeId, Record)>,
    parts: Vec<Rc<Solution>>,
    size: usize,
    /// A node for which another choice is just as good.
    pub ambiguity: Option<NodeId>,
}

/// Why there is no solution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    Failed,
    /// There may be one, but it scores worse than one already found.
    Outscored,
}

type Found = Result<Solution, Rejection>;

impl Search {
    pub fn new(nodes: usize) -> Self {
        Self {
            steps: 0,
            budget: BASE_STEPS + STEPS_PER_NODE * nodes,
            attempts: 0,
            depth: 0,
            pass: Pass::Greedy,
            is_comparing: false,
            progress: 0,
            failure: None,
            known: FxHashMap::default(),
        }
    }

    pub fn is_greedy(&self) -> bool {
        self.pass != Pass::Thorough
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > self.budget
    }
}

impl Solution {
    pub fn types(&self) -> FxHashMap<NodeId, Ty> {
        let mut types = FxHashMap::default();
        self.for_each_record(&mut |node, record| {
            if let Record::Type(ty) = record {
                types.insert(node, ty);
            }
        });
        types
    }

    pub fn for_each_record(&self, f: &mut impl FnMut(NodeId, Record)) {
        self.records.iter().for_each(|&(node, record)| f(node, record));
        self.parts.iter().for_each(|part| part.for_each_record(f));
    }
}

impl System<'_> {
    /// Solves a whole expression. The node `converted` gets the type that it is converted to.
    pub fn solve_expression(
        &mut self,
        root: NodeId,
        converted: Option<NodeId>,
        expected: Expected,
    ) -> Option<Solution> {
        let skipped = usize::from(self.tree.chain_length <= LONG_CHAIN);
        [Pass::Piecewise, Pass::Greedy, Pass::Thorough, Pass::Naive].into_iter().skip(skipped).find_map(|pass| {
            if pass == Pass::Greedy {
                self.search.failure = None;
            }
            if pass == Pass::Naive {
                let is_vague = self
                    .search
                    .failure
                    .as_ref()
                    .is_none_or(|known| matches!(known.failure.reason, Reason::NoOverload { .. }));
                if !is_vague && !self.search.is_exhausted() {
                    return None;
                }
                self.search.failure = None;
            }
            self.run_pass(pass, root, converted, expected)
        })
    }

    /// Tries an expression that has no solution again, with conversions between `Double` and `CGFloat`.
    pub fn solve_converting_floats(&mut self, root: NodeId, converted: NodeId, expected: Expected) -> Option<Solution> {
        self.facts.cg_float = Some(self.facts.find_cg_float().filter(|_| !self.search.is_exhausted())?);
        let (failure, steps) = (self.search.failure.take(), self.search.steps);
        let solution = self.run_pass(Pass::Thorough, root, Some(converted), expected);
        if solution.is_none() {
            (self.search.failure, self.search.steps, self.facts.cg_float) = (failure, steps, None);
        }
        solution
    }

    fn run_pass(
        &mut self,
        pass: Pass,
        root: NodeId,
        converted: Option<NodeId>,
        expected: Expected,
    ) -> Option<Solution> {
        (self.search.pass, self.search.steps) = (pass, 0);
        self.search.known.clear();
        let step = |system: &mut Self| {
            let ty = system.generate_root(root, expected)?;
            converted.into_iter().for_each(|converted| system.set_type(converted, ty));
            Ok(())
        };
        self.attempt(&Component::default(), None, Score::UNBOUNDED, step).ok().filter(|_| !self.search.is_exhausted())
    }

    /// Solves the pending constraints from `start` on, which are those of an operand, and keeps the solution.
    pub fn solve_ahead(&mut self, operand: NodeId, start: usize) -> Outcome {
        let mut component = Component { constraints: self.frame.pending.split_off(start), ..Component::default() };
        if component.constraints.is_empty() {
            return Ok(());
        }
        for constraint in &component.constraints {
            self.for_each_type(constraint, &mut |ty| {
                self.vars.for_each_free(ty, &mut |var| _ = component.vars.insert(var))
            });
        }
        let solution =
            self.attempt(&component, None, Score::UNBOUNDED, |_| Ok(())).or(Reason::Uninferred.at(operand))?;
        if solution.values.iter().any(|value| value.has_var()) || !self.adopt(&component, &solution) {
            return Reason::Uninferred.at(operand);
        }
        self.frame.score = self.frame.score + solution.score;
        self.frame.parts.push(Rc::new(solution));
        Ok(())
    }

    /// Binds the variables of a component as its solution says.
    fn adopt(&mut self, component: &Component, solution: &Solution) -> bool {
        component.vars.iter().zip(&solution.values).all(|(&var, &value)| value.has_var() || self.vars.bind(var, value))
    }

    /// Runs `step` on a copy of the component, solves what remains, and undoes it all.
    pub fn attempt(
        &mut self,
        component: &Component,
        without: Option<usize>,
        bound: Score,
        step: impl FnOnce(&mut Self) -> Outcome,
    ) -> Found {
        self.search.attempts += 1;
        self.search.steps += component.constraints.len();
        if self.search.depth >= MAX_DEPTH {
            self.search.steps = usize::MAX / 2;
        }
        if self.search.is_exhausted() {
            return Err(Rejection::Failed);
        }
        let mut pending = component.constraints.clone();
        if let Some(index) = without {
            pending.remove(index);
        }
        let (checkpoint, progress) = (self.vars.checkpoint(), self.search.progress);
        let outer = std::mem::replace(&mut self.frame, Frame { pending, ..Frame::default() });
        self.search.depth += 1;
        let stepped = step(self).inspect(|()| self.search.progress += 1);
        let found = match stepped.and_then(|()| self.propagate()) {
            Ok(()) => self.finish(component, bound),
            Err(failure) => Err(self.fail(failure, self.frame.records.len())),
        };
        self.search.depth -= 1;
        self.search.progress = progress;
        self.frame = outer;
        self.vars.roll_back(checkpoint);
        found
    }

    /// Solves the constraints that propagation has left, and reads off the solution.
    fn finish(&mut self, component: &Component, bound: Score) -> Found {
        let mut score = self.frame.score;
        if score > bound {
            return Err(Rejection::Outscored);
        }
        let mut size = self.frame.records.len();
        self.search.progress += size;
        let mut parts = std::mem::take(&mut self.frame.parts);
        for part in self.split() {
            let solution = self.solve(&part, bound - score)?;
            if !self.adopt(&part, &solution) {
                return Err(Rejection::Failed);
            }
            score = score + solution.score;
            size += solution.size;
            self.search.progress += solution.size;
            parts.push(solution);
        }
        let mut records = std::mem::take(&mut self.frame.records);
        for (node, record) in &mut records {
            if !self.resolve_record(record) && !self.search.is_comparing {
                return Err(self.fail(Failure { node: *node, reason: Reason::Uninferred }, 0));
            }
        }
        let values = component.vars.iter().map(|&var| self.vars.resolve(Ty::var(var))).collect();
        let ambiguity = parts.iter().find_map(|part| part.ambiguity);
        Ok(Solution { score, values, records, parts, size, ambiguity })
    }

    /// Whether the record is free of variables afterwards.
    fn resolve_record(&self, record: &mut Record) -> bool {
        let mut is_ground = true;
        let mut resolve = |ty: Ty| {
            let ty = self.vars.resolve(ty);
            is_ground &= !ty.has_var();
            ty
        };
        match record {
            Record::Type(ty) | Record::Opened(ty) | Record::MemberType(ty) => *ty = resolve(*ty),
            Record::Choice(choice) => {
                let substitutions = choice.substitutions.map(&mut resolve);
                *choice = Choice { substitutions, base: choice.base.map(resolve), ..*choice };
            }
            Record::Statements(_) => {}
        }
        is_ground
    }

    pub fn branch(&mut self, component: &Component, bound: Score) -> Found {
        let Some(decision) = self.decide(&component.constraints) else {
            if self.search.is_comparing {
                let (values, records, parts) = Default::default();
                return Ok(Solution { score: Score::ZERO, values, records, parts, size: 0, ambiguity: None });
            }
            return Err(self.fail(Failure { node: component.constraints[0].node, reason: Reason::Uninferred }, 0));
        };
        match decision {
            Decision::Bind { var, node, candidates, may_postpone, rival } => {
                let mut found = self.first_of(candidates.into_iter(), |system, (ty, penalty)| {
                    system.attempt(component, None, bound, |system| {
                        penalty.into_iter().for_each(|penalty| system.penalize(penalty));
                        let ty = system.without_open_members(node, ty)?;
                        system.equate(node, Ty::var(var), ty)?;
                        if system.facts.is_collection(ty) { system.require_well_formed(node, ty) } else { Ok(()) }
                    })
                });
                if let (Some(rival), Ok(first)) = (rival, &found)
                    && !first.score.is_milder_than(Penalty::NonDefaultLiteral)
                {
                    let second =
                        self.attempt(component, None, first.score, |system| system.equate(node, Ty::var(var), rival));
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
            Decision::Force(index) => self.force(component, index, bound),
        }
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
        let alternatives = if matches!(kind, Kind::Unwrappable { .. }) { 2 } else { 1 };
        self.first_of(0..alternatives, |system, alternative| {
            system.attempt(component, Some(index), bound, |system| match *kind {
                Kind::Unwrappable { declared, result } => {
                    system.unwrap_implicitly(node, declared, result, alternative == 1)
                }
                Kind::Closure => system.resolve_closure(node, None),
                Kind::Statements { ty, builder } => system.check_statements(node, ty, builder),
                Kind::Derived { operand, result, .. } => {
                    system.convert(node, operand, Ty::optional(result), Conversion::Plain)
                }
                _ => Reason::Uninferred.at(node),
            })
        })
    }

    fn try_overloads(&mut self, component: &Component, index: usize, overload: &Overload, bound: Score) -> Found {
        let node = component.constraints[index].node;
        let mut best: Option<(Candidate, Solution)> = None;
        let mut rejection = Rejection::Failed;
        // Unless some candidate gets further than being chosen, none stands out.
        let reason = Reason::NoOverload { base: overload.base, is_indirect: overload.is_indirect };
        if overload.candidates.len() > MAX_SIMILAR_OVERLOADS || self.tree.is_operator(node) {
            self.fail(Failure { node, reason }, 1);
        }
        for candidate in self.order_candidates(node, overload) {
            if best
                .as_ref()
                .is_some_and(|(chosen, solution)| self.is_pointless(node, overload, *chosen, solution.score, candidate))
            {
                continue;
            }
            let bound = best.as_ref().map_or(bound, |(_, solution)| solution.score);
            match (
                self.attempt(component, Some(index), bound, |system| system.choose(node, overload, candidate)),
                &mut best,
            ) {
                (Ok(solution), Some((chosen, known))) => {
                    match self.prefer(node, (*chosen, known), (candidate, &solution)) {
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
