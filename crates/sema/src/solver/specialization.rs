//! Whether one declaration is a special case of another: whether its body could forward to the other.

use apus_types::{DeclId, DeclKind, Ty};
use smallvec::SmallVec;

use super::candidates::{Home, Shape};
use super::components::Component;
use super::constraint::{Conversion, Outcome, Reason};
use super::passes::Pass;
use super::score::Score;
use super::system::System;
use super::tree::NodeId;

/// For each argument, the position of its parameter in the special declaration and in the general one.
type ParamPairs = SmallVec<[(u16, u16); 4]>;

/// The question whether `special` is at least as specialized as `general`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Comparison {
    special: DeclId,
    general: DeclId,
    /// `None` compares only the extensions that they are in.
    params: Option<ParamPairs>,
}

/// The number of parameters, where a variadic one counts once for each of the arguments at `positions` that it takes.
pub fn width(shape: &Shape, positions: impl Iterator<Item = u16> + Clone) -> usize {
    let repeats = positions.clone().zip(positions.skip(1)).filter(|(one, next)| one == next).count();
    shape.params.unwrap_or_default().len() + repeats
}

impl System<'_> {
    pub fn is_as_specialized(
        &mut self,
        node: NodeId,
        special: &'static Shape,
        general: &'static Shape,
        params: ParamPairs,
    ) -> bool {
        if special.decl.kind != general.decl.kind {
            return false;
        }
        if special.is_generic() != general.is_generic() {
            return general.is_generic();
        }
        match (special.home, general.home) {
            (Home::ProtocolExtension, Home::ProtocolExtension) => {
                let is_narrower = self.can_forward(node, special, general, None);
                if is_narrower != self.can_forward(node, general, special, None) {
                    return is_narrower;
                }
            }
            (Home::ProtocolExtension, _) => return false,
            (_, Home::ProtocolExtension) => return true,
            (a, b) if (a == Home::Protocol) != (b == Home::Protocol) => return b == Home::Protocol,
            _ => {}
        }
        // What needs default arguments to stand in for the other is not a special case of it.
        width(special, params.iter().map(|pair| pair.0)) <= width(general, params.iter().map(|pair| pair.1))
            && self.can_forward(node, special, general, Some(params))
    }

    /// Whether the body of `special` could forward to `general`.
    fn can_forward(
        &mut self,
        node: NodeId,
        special: &'static Shape,
        general: &'static Shape,
        params: Option<ParamPairs>,
    ) -> bool {
        let comparison = Comparison { special: special.id, general: general.id, params };
        if let Some(&known) = self.facts.cache.comparisons.borrow().get(&comparison) {
            return known;
        }
        let signature = std::mem::replace(&mut self.facts.signature, special.signature);
        let was_comparing = std::mem::replace(&mut self.search.is_comparing, true);
        let pass = std::mem::replace(&mut self.search.pass, Pass::Greedy);
        let step = |system: &mut Self| system.forward(node, special, general, comparison.params.as_deref());
        let holds = self
            .attempt(&Component::default(), None, Score::UNBOUNDED, step)
            .is_ok_and(|solution| !solution.score.wraps_optionals());
        (self.facts.signature, self.search.is_comparing, self.search.pass) = (signature, was_comparing, pass);
        if !self.search.is_exhausted() {
            self.facts.cache.comparisons.borrow_mut().insert(comparison, holds);
        }
        holds
    }

    fn forward(
        &mut self,
        node: NodeId,
        special: &Shape,
        general: &'static Shape,
        params: Option<&[(u16, u16)]>,
    ) -> Outcome {
        let cx = self.facts.cx;
        let Some(params) = params else {
            let context = general.decl.parent.map(|parent| cx.generic_signature(parent)).unwrap_or_default();
            return self.open_requirements(node, &context.requirements, context, &[cx.self_type(special.id)]);
        };
        let are_members = special.owner.is_some() && general.owner.is_some() && special.decl.fixity.is_none();
        let instance = self.instantiate(node, general, are_members.then(|| cx.self_type(special.id)))?;
        let (own, other) = (special.params.unwrap_or_default(), general.params.unwrap_or_default());
        if special.decl.kind != DeclKind::Var && self.tree.arguments(node).is_none() && own.len() != other.len() {
            return Reason::Uninferred.at(node);
        }
        for &(from, to) in params {
            let from: Ty = own[usize::from(from)].argument_type();
            let to = other[usize::from(to)].argument_type();
            // One value may stand for a pack, but not the other way round.
            match (from.is_pack_expansion(), to.is_pack_expansion()) {
                (true, false) => return Reason::Uninferred.at(node),
                (false, true) => continue,
                _ => {}
            }
            let to = self.open_in(node, to, &instance)?;
            self.convert(node, from, to, Conversion::Operand)?;
        }
        Ok(())
    }
}
