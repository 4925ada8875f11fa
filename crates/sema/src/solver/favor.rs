//! The overloads that the greedy pass commits to without trying the others.

use apus_types::Ty;

use super::candidates::Candidate;
use super::forms::may_equal;
use super::prune::{Fit, Suitability};
use super::rank::Preference;
use super::site::{Operand, Site};
use super::system::System;
use super::tree::Argument;

impl System<'_> {
    /// Whether a candidate fits so well that swiftc would look no further once it works.
    pub fn is_favored(&self, site: &Site, candidate: Candidate, suitability: Suitability) -> bool {
        let shape = candidate.shape;
        let is_plain =
            !shape.is_generic() && !shape.is_in_protocol() && !shape.is_penalized() && !candidate.is_in_payload;
        let needed = if site.is_operator && site.is_anchored() && shape.is_symmetric() {
            Fit::Literal
        } else {
            Fit::DefaultLiteral
        };
        is_plain
            && suitability.worst >= needed
            && !suitability.uses_defaults
            && candidate.handicap.is_none()
            && (!site.is_operator || site.is_anchored())
            && !(self.tree[site.node].is_mutated && shape.is_read_only())
    }

    /// For an operator of a generic type `T` whose operands are `T` or literals: the best of the `(Self, Self)`
    /// operators of its protocols, provided that there are no others.
    pub fn homogeneous_operator(&mut self, site: &Site, viable: &[Candidate]) -> Option<Candidate> {
        let operands = site.operands.as_deref().filter(|_| site.is_operator)?;
        let ty = operands.iter().find_map(|operand| match *operand {
            Operand::Known(ty) if ty.is_abstract() => Some(ty),
            _ => None,
        })?;
        let fits = |operand: &Operand| match *operand {
            Operand::Known(other) => other == ty,
            Operand::Literal(kinds) => kinds.iter().all(|kind| self.facts.is_expressible_by(ty, kind)),
            _ => false,
        };
        let is_homogeneous = |candidate: &Candidate| {
            let shape = candidate.shape;
            shape.is_in_protocol()
                && !shape.is_penalized()
                && shape.requirements.len() == 1
                && shape.params.unwrap_or_default().iter().all(|param| param.ty == Ty::protocol_self())
        };
        if !operands.iter().all(fits) || !viable.iter().all(is_homogeneous) {
            return None;
        }
        viable.iter().copied().reduce(|best, next| {
            if self.compare(site.node, next.shape, best.shape) == Preference::First { next } else { best }
        })
    }

    /// For an operator that must make a known kind of collection from a literal and more of the same: that
    /// collection's own.
    pub fn collection_operator(&self, site: &Site, viable: &[Candidate]) -> Option<Candidate> {
        let result = site.result.filter(|&ty| site.is_operator && self.facts.is_collection(ty))?;
        let operands = site.operands.as_deref()?;
        let is_literal = |operand: &Operand| matches!(operand, Operand::Literal(kinds) if kinds.has_collection());
        let is_same = |(operand, argument): (&Operand, &Argument)| match *operand {
            Operand::Known(ty) => may_equal(ty, result),
            Operand::Unknown => self.tree.is_operator(argument.value),
            _ => is_literal(operand),
        };
        if !operands.iter().any(is_literal) || !operands.iter().zip(self.tree.arguments(site.node)?).all(is_same) {
            return None;
        }
        viable.iter().copied().find(|&Candidate { shape, .. }| {
            shape.owner == result.nominal_decl() && shape.is_symmetric() && !shape.is_generic()
        })
    }
}
