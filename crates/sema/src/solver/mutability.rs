//! Which bases are known to be immutable, so that a mutating method gives way to an overload that is not.
//!
//! This only guides the choice. A mutating method that is chosen anyway is reported on the typed tree.

use std::rc::Rc;

use apus_typed::LocalKind;
use apus_types::{DeclKind, Entry, Ownership};

use super::candidates::Candidate;
use super::score::Penalty;
use super::system::System;
use super::tree::{NodeId, NodeKind};

impl System<'_> {
    /// Marks the mutating methods among the members that a node may refer to, if its base rules them out.
    pub fn mark_unusable_mutators(&mut self, node: NodeId, candidates: &mut [Candidate]) {
        let facts = self.facts;
        let mutates = |candidate: &Candidate| facts.mutates(candidate.shape);
        if self.is_mixed(candidates) && self.is_base_immutable(node) {
            candidates
                .iter_mut()
                .for_each(|candidate| candidate.handicap = mutates(candidate).then_some(Penalty::MUTATES_CONSTANT));
        }
    }

    /// The same for the overloads of an operator, some of which may take their first operand `inout`.
    pub fn operator_candidates(&mut self, node: NodeId, all: Rc<[Candidate]>) -> Rc<[Candidate]> {
        let first = self.tree.arguments(node).and_then(<[_]>::first);
        if !first.is_some_and(|first| self.is_mixed(&all) && self.is_immutable(first.value)) {
            return all;
        }
        let handicap = |candidate: &Candidate| self.facts.mutates(candidate.shape).then_some(Penalty::MUTATES_CONSTANT);
        all.iter().map(|candidate| Candidate { handicap: handicap(candidate), ..*candidate }).collect()
    }

    fn is_mixed(&self, candidates: &[Candidate]) -> bool {
        let mutates = |candidate: &Candidate| self.facts.mutates(candidate.shape);
        !candidates.iter().all(mutates) && candidates.iter().any(mutates)
    }

    fn is_base_immutable(&mut self, node: NodeId) -> bool {
        self.tree.base(node).is_some_and(|base| self.is_immutable(base))
    }

    /// False when in doubt.
    fn is_immutable(&mut self, node: NodeId) -> bool {
        match self.tree[node].kind {
            NodeKind::Local(local, _) => self.host.local(local).kind == LocalKind::Let,
            NodeKind::Use(variable) => self.is_constant_variable(variable),
            NodeKind::Reference(_) => self.is_immutable_reference(node),
            NodeKind::TupleElement(base, _) => self.type_of(base).as_tuple().is_some() && self.is_immutable(base),
            NodeKind::Force(base) | NodeKind::BindOptional(base) => self.is_immutable(base),
            NodeKind::Typed(..) | NodeKind::Super { .. } | NodeKind::Type(_) | NodeKind::ImplicitBase => false,
            _ => true,
        }
    }

    fn is_constant_variable(&mut self, variable: NodeId) -> bool {
        let Some((closure, position, param)) = self.tree.parameter(variable) else {
            return self.host.local(self.tree.local(variable)).kind == LocalKind::Let;
        };
        param.ownership != Ownership::Owned
            && self
                .type_of(closure)
                .as_function()
                .is_some_and(|function| function.params.get(position).is_none_or(|param| !param.is_inout()))
    }

    fn is_immutable_reference(&mut self, node: NodeId) -> bool {
        let Some(shape) = self.chosen[node.index()] else {
            let is_element = self.tree.base(node).is_some_and(|base| self.type_of(base).as_tuple().is_some());
            return is_element && self.is_base_immutable(node);
        };
        let is_call = shape.decl.kind != DeclKind::Subscript && self.tree.arguments(node).is_some();
        is_call
            || !shape.decl.kind.is_storage()
            || shape.decl.storage.is_let
            || shape.is_read_only()
            || !self.facts.is_setter_accessible(shape.id)
            || self.facts.cx.self_ownership(shape.id, Entry::Set) == Ownership::InOut && self.is_base_immutable(node)
    }
}
