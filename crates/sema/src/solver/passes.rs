//! The passes in which an expression is searched, from the boldest to the most careful.

use super::components::Component;
use super::constraint::Reason;
use super::host::Expected;
use super::score::Score;
use super::solution::Solution;
use super::system::System;
use super::tree::NodeId;

/// Past this many links, the start of a chain is not expected to depend on its end.
pub const LONG_CHAIN: u32 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// As `Greedy`, and solves each link of a long chain before it looks at the next.
    Piecewise,
    /// Takes favored overloads and guessed bindings without a way back.
    Greedy,
    /// Tries every viable overload, and puts a variable off if none of its guesses works.
    Thorough,
    /// Also gives literals their default types before it looks at the overloads that they reach. It is quick, and
    /// fails where a reader would expect, but may miss the best solution.
    Naive,
}

impl System<'_> {
    /// Solves a whole expression. The node `converted` gets the type that it is converted to.
    pub fn solve_expression(
        &mut self,
        root: NodeId,
        converted: Option<NodeId>,
        expected: Expected,
    ) -> Option<Solution> {
        let run = |system: &mut Self, pass| system.run_pass(pass, root, converted, expected);
        if self.tree.chain_length > LONG_CHAIN
            && let Some(solution) = run(self, Pass::Piecewise)
        {
            return Some(solution);
        }
        self.search.failure = None;
        if let Some(solution) = run(self, Pass::Greedy).or_else(|| run(self, Pass::Thorough)) {
            return Some(solution);
        }
        let is_vague =
            self.search.failure.as_ref().is_none_or(|known| matches!(known.failure.reason, Reason::NoOverload { .. }));
        if !is_vague && !self.search.is_exhausted() {
            return None;
        }
        self.search.failure = None;
        run(self, Pass::Naive)
    }

    /// Tries an expression that has no solution again, with conversions between `Double` and `CGFloat`.
    pub fn solve_converting_floats(&mut self, root: NodeId, converted: NodeId, expected: Expected) -> Option<Solution> {
        let cg_float = self.facts.find_cg_float()?;
        if self.search.is_exhausted() {
            return None;
        }
        self.facts.cg_float = Some(cg_float);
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
        self.search.remembered.clear();
        let step = |system: &mut Self| {
            let ty = system.generate_root(root, expected)?;
            converted.into_iter().for_each(|converted| system.set_type(converted, ty));
            Ok(())
        };
        self.attempt(&Component::default(), None, Score::UNBOUNDED, step).ok().filter(|_| !self.search.is_exhausted())
    }
}
