//! Narrowing a failure down to the smallest subexpression that is wrong whatever its context.
//!
//! The attempt that got furthest may have failed far from the fault: in `"a" + 1 + "b"` it is the outer operator that
//! finds no overload. So the operands of the failing node are solved on their own, and the first that cannot be takes
//! over. If all can, their types are the ones to report.

use apus_types::Ty;

use super::blame::Explanation;
use super::constraint::Reason;
use super::host::Expected;
use super::solution::Record;
use super::system::System;
use super::tree::NodeId;

impl System<'_> {
    pub fn localize(&mut self, mut explanation: Explanation) -> Explanation {
        while matches!(explanation.failure.reason, Reason::NoOverload { .. }) {
            let arguments = self.tree.arguments(explanation.failure.node).unwrap_or_default();
            let mut deeper = None;
            for (index, argument) in arguments.iter().enumerate() {
                match self.solve_alone(argument.value, &explanation.variables) {
                    Ok(Some(ty)) if explanation.operands.len() == arguments.len() => explanation.operands[index] = ty,
                    Ok(_) => {}
                    Err(inner) => {
                        deeper = Some(*inner);
                        break;
                    }
                }
            }
            if deeper.is_none() && self.tree.is_operator(explanation.failure.node) && explanation.result.is_some() {
                // The result is worth mentioning only if the operands would do for another.
                let alone = self.solve_alone(explanation.failure.node, &explanation.variables);
                explanation.result.take_if(|_| alone.is_err());
            }
            match deeper {
                Some(inner) => explanation = inner,
                None => break,
            }
        }
        explanation
    }

    /// The type of a node without its context. `None` if it needs one.
    fn solve_alone(&mut self, node: NodeId, variables: &[(NodeId, Ty)]) -> Result<Option<Ty>, Box<Explanation>> {
        let is_known = |variable: &NodeId| variables.iter().any(|(known, _)| known == variable);
        if self.search.is_exhausted() || !self.tree.free_variables(node).iter().all(is_known) {
            return Ok(None);
        }
        for &(variable, ty) in variables {
            self.types[variable.index()] = ty;
        }
        self.search.failure = None;
        if let Some(solution) = self.solve_expression(node, None, Expected::Anything) {
            let mut found = None;
            solution.for_each_record(&mut |other, record| match record {
                Record::Type(ty) if other == node => found = Some(ty),
                _ => {}
            });
            return Ok(found);
        }
        let is_intrinsic = |inner: &Explanation| {
            !matches!(inner.failure.reason, Reason::Uninferred) && self.tree.closure(node).is_none()
        };
        self.search
            .failure
            .take()
            .filter(is_intrinsic)
            .filter(|_| !self.search.is_exhausted())
            .map_or(Ok(None), |inner| Err(Box::new(inner)))
    }
}
