//! Narrowing a failure down to the smallest subexpression that is wrong whatever its context.
//!
//! The attempt that got furthest may have failed far from the fault: in `"a" + 1 + "b"` it is the outer operator that
//! finds no overload. So the operands of the failing node are solved on their own, and the first that cannot be takes
//! over. If all can, their types are the ones to report.

use apus_types::Ty;

use super::blame::Explanation;
use super::constraint::Reason;
use super::host::Expected;
use super::system::System;
use super::tree::NodeId;

/// What comes of solving a node without its context.
enum Alone {
    Has(Ty),
    NeedsContext,
    Fails(Explanation),
}

impl System<'_> {
    pub fn localize(&mut self, mut explanation: Explanation) -> Explanation {
        while matches!(explanation.failure.reason, Reason::NoOverload { .. }) {
            if let Some(inner) = self.solve_operands(&mut explanation) {
                explanation = inner;
                continue;
            }
            // The result is worth mentioning only if the operands would do for another.
            let node = explanation.failure.node;
            if self.tree.is_operator(node)
                && explanation.result.is_some()
                && matches!(self.solve_alone(node, &explanation.variables), Alone::Fails(_))
            {
                explanation.result = None;
            }
            break;
        }
        explanation
    }

    /// Gives the failure of the first operand that fails alone, and puts the types of those before it in `outer`.
    fn solve_operands(&mut self, outer: &mut Explanation) -> Option<Explanation> {
        let arguments = self.tree.arguments(outer.failure.node).unwrap_or_default();
        for (index, argument) in arguments.iter().enumerate() {
            match self.solve_alone(argument.value, &outer.variables) {
                Alone::Has(ty) if outer.operands.len() == arguments.len() => outer.operands[index] = ty,
                Alone::Has(_) | Alone::NeedsContext => {}
                Alone::Fails(inner) => return Some(inner),
            }
        }
        None
    }

    fn solve_alone(&mut self, node: NodeId, variables: &[(NodeId, Ty)]) -> Alone {
        let is_known = |variable: &NodeId| variables.iter().any(|(known, _)| known == variable);
        if self.search.is_exhausted() || !self.tree.free_variables(node).iter().all(is_known) {
            return Alone::NeedsContext;
        }
        for &(variable, ty) in variables {
            self.types[variable.index()] = ty;
        }
        self.search.failure = None;
        if let Some(solution) = self.solve_expression(node, None, Expected::Anything) {
            return solution.types().get(&node).map_or(Alone::NeedsContext, |&ty| Alone::Has(ty));
        }
        let is_intrinsic = |inner: &Explanation| {
            !matches!(inner.failure.reason, Reason::Uninferred) && self.tree.closure(node).is_none()
        };
        self.search
            .failure
            .take()
            .filter(is_intrinsic)
            .filter(|_| !self.search.is_exhausted())
            .map_or(Alone::NeedsContext, Alone::Fails)
    }
}
