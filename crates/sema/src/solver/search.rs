//! One attempt of the search: take a step, propagate, solve what remains, and undo it all.

use std::rc::Rc;

use apus_types::Ty;
use rustc_hash::FxHashMap;

use super::blame::Explanation;
use super::components::{Component, KeyPart, Remembered};
use super::constraint::{Failure, Outcome, Reason};
use super::passes::Pass;
use super::score::Score;
use super::solution::{Choice, Record, Solution};
use super::system::{Frame, System};
use super::tree::NodeId;

const BASE_STEPS: usize = 200_000;
const STEPS_PER_NODE: usize = 2_000;
const MAX_DEPTH: usize = 2_000;
/// A count of steps that is past any budget, with room to go on counting.
const EXHAUSTED: usize = usize::MAX / 2;

pub struct Search {
    pub steps: usize,
    budget: usize,
    pub attempts: usize,
    depth: usize,
    pub pass: Pass,
    /// Only compares two declarations, so variables may stay free.
    pub is_comparing: bool,
    /// The number of records on the way to the current attempt.
    pub progress: usize,
    /// The failure of the attempt that got furthest.
    pub failure: Option<Explanation>,
    pub remembered: FxHashMap<Vec<KeyPart>, Remembered>,
}

/// Why there is no solution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    Failed,
    /// There may be one, but it scores worse than one already found.
    Outscored,
}

pub type Found = Result<Solution, Rejection>;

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
            remembered: FxHashMap::default(),
        }
    }

    pub fn is_greedy(&self) -> bool {
        self.pass != Pass::Thorough
    }

    pub fn is_exhausted(&self) -> bool {
        self.steps > self.budget
    }
}

impl System<'_> {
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
    ///
    /// `without` is the position of the constraint that `step` settles. A solution must score no worse than `bound`.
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
            self.search.steps = EXHAUSTED;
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
            Record::Type(ty) | Record::Opened(ty) | Record::NamedType(ty) => *ty = resolve(*ty),
            Record::Choice(choice) => {
                let substitutions = choice.substitutions.map(&mut resolve);
                *choice = Choice { substitutions, base: choice.base.map(resolve), ..*choice };
            }
            Record::Statements(_) => {}
        }
        is_ground
    }
}
