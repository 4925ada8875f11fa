//! Narrowing an overload set as more becomes known, until one declaration is left or the search must try each.

use std::rc::Rc;

use apus_types::{DeclKind, FunctionParam, Known, ModuleId, Requirement, Ty};
use smallvec::SmallVec;

use super::branch::MAX_SIMILAR_OVERLOADS;
use super::candidates::{Candidate, Shape};
use super::constraint::{Kind, Outcome, Overload, Reason, Route};
use super::forms::may_equal;
use super::score::Penalty;
use super::system::System;
use super::tree::NodeId;

impl System<'_> {
    /// The node refers to one of the `candidates` that lookup has just found.
    pub fn require_one_of(
        &mut self,
        node: NodeId,
        base: Option<Ty>,
        mut candidates: Rc<[Candidate]>,
        route: Route,
    ) -> Outcome {
        if let Some(labels) =
            self.tree.reference(node).and_then(|reference| reference.labels).filter(|_| route == Route::Named)
        {
            candidates =
                candidates.iter().copied().filter(|c| c.shape.decl.labels().eq(labels.iter().copied())).collect();
        }
        if candidates.iter().any(|candidate| candidate.shape.ty.has_error()) && !self.tree.is_operator(node) {
            return Reason::AlreadyReported.at(node);
        }
        if candidates.len() > 1
            && !self.tree.is_operator(node)
            && candidates.iter().any(|candidate| candidate.shape.is_async())
        {
            candidates = self.suiting_context(node, &candidates);
        }
        self.weighs_sendable |=
            candidates.len() > 1 && candidates.iter().any(|candidate| self.needs_sendable(candidate.shape));
        let is_generic_pair =
            candidates.len() == 2 && candidates.iter().all(|candidate| is_plain_generic(candidate.shape));
        self.require_overload(node, Overload { base, candidates, route, is_generic_pair, pruned_at: 0 })
    }

    fn needs_sendable(&self, shape: &Shape) -> bool {
        let is_sendable = |requirement: &Requirement| match *requirement {
            Requirement::Conforms(_, protocol) => self.facts.cx.is_known(protocol, Known::Sendable),
            _ => false,
        };
        shape.id.module != ModuleId::SWIFT && shape.requirements.iter().any(is_sendable)
    }

    /// Of two overloads that differ only in being `async`, favors the one that the surrounding code is. In asynchronous
    /// code, those whose closure parameters differ in that too are left to the closure.
    fn suiting_context(&self, node: NodeId, candidates: &[Candidate]) -> Rc<[Candidate]> {
        let closure = self.tree.closure_around(node).and_then(|closure| self.type_of(closure).as_function());
        let is_async = closure.map_or(self.host.is_async(), |function| function.is_async);
        let takes_same = |x: Ty, y: Ty| {
            may_equal(x, y) && (!is_async || x.as_function().map(|f| f.is_async) == y.as_function().map(|f| f.is_async))
        };
        let is_twin = |a: &Shape, b: &Shape| {
            a.is_async() != b.is_async()
                && a.decl.labels().eq(b.decl.labels())
                && a.params.is_some_and(|params| {
                    params.iter().zip(b.params.unwrap_or_default()).all(|(x, y)| takes_same(x.ty, y.ty))
                })
        };
        let suits = |candidate: &Candidate| {
            candidate.shape.is_async() == is_async
                || !candidates.iter().any(|other| is_twin(candidate.shape, other.shape))
        };
        let handicap =
            |candidate: &Candidate| candidate.handicap.or((!suits(candidate)).then_some(Penalty::WrongEffect));
        candidates.iter().map(|candidate| Candidate { handicap: handicap(candidate), ..*candidate }).collect()
    }

    /// Drops the candidates that cannot work, and commits to one if it stands out.
    pub fn require_overload(&mut self, node: NodeId, mut overload: Overload) -> Outcome {
        if let [only] = *overload.candidates {
            return self.choose(node, &overload, only);
        }
        let site = self.site(node, &overload);
        let digest = site.digest();
        if digest == overload.pruned_at {
            return self.suspend(node, Kind::Overload(overload));
        }
        let mut viable: SmallVec<[Candidate; 8]> = SmallVec::new();
        let mut favored: SmallVec<[Candidate; 2]> = SmallVec::new();
        for &candidate in overload.candidates.iter() {
            let Some(suitability) = self.suitability(&site, candidate) else { continue };
            if site.is_operator && !self.facts.is_accessible(candidate.shape.id) {
                continue;
            }
            viable.push(candidate);
            if self.search.is_greedy() && self.is_favored(&site, candidate, suitability) {
                favored.push(candidate);
            }
        }
        // A conditional member keeps a plain one from being the clear choice, but may yet turn out not to apply.
        if matches!(*favored, [only] if !site.is_operator && !only.shape.requirements.is_empty()) {
            favored.clear();
        }
        if favored.is_empty() && viable.len() > 1 && self.search.is_greedy() {
            favored
                .extend(self.homogeneous_operator(&site, &viable).or_else(|| self.collection_operator(&site, &viable)));
        }
        match (&*viable, &*favored) {
            ([], _) => match self.only_match_by_labels(node, &overload) {
                // Trying it gives a more precise reason.
                Some(only) => self.choose(node, &overload, only),
                None => Reason::NoOverload { base: overload.base, route: overload.route }.at(node),
            },
            (&[only], _) | (_, &[only]) => self.choose(node, &overload, only),
            _ => {
                if viable.len() < overload.candidates.len() {
                    overload.candidates = viable.as_slice().into();
                }
                overload.pruned_at = digest;
                self.suspend(node, Kind::Overload(overload))
            }
        }
    }

    fn only_match_by_labels(&self, node: NodeId, overload: &Overload) -> Option<Candidate> {
        let arguments = self.tree.arguments(node).filter(|_| !self.tree.is_operator(node))?;
        let matching: Vec<_> =
            overload.candidates.iter().copied().filter(|candidate| candidate.shape.matches_labels(arguments)).collect();
        let is_few = |first: &Candidate| {
            matching.len() == 1 || matching.len() <= MAX_SIMILAR_OVERLOADS && first.shape.decl.kind == DeclKind::Func
        };
        matching.first().copied().filter(is_few)
    }
}

/// Whether a function can be one of an [`Overload::is_generic_pair`]. The library's cannot, since its overload sets
/// are not those that swiftc counts.
fn is_plain_generic(shape: &Shape) -> bool {
    let is_plain = |param: &FunctionParam| param.ty.optional_payload().is_none() && param.ty != Ty::any();
    shape.is_generic()
        && !shape.is_penalized()
        && shape.id.module != ModuleId::SWIFT
        && shape.params.is_some_and(|params| params.iter().all(is_plain))
}
