//! The types that the unbound names could take, ranked by the evidence for each.

use std::cmp::Reverse;

use apus_types::{DeclId, GenericSignature, Known, ModuleId, Requirement, Substitutions, Ty};
use ustr::Ustr;

use super::readings::Reading;
use super::{Bindings, Candidate, Inference, Use};
use crate::conformance::candidates::is_in_protocol_extension;
use crate::conformance::stated::{member_types, own_parameter};
use crate::relations::with_owners;

/// Where a possible witness comes from, strongest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    SameType,
    OwnMember,
    OwnParameter,
    ProtocolAlias,
    ProtocolExtension,
    /// A member writes the name, and a type around it has one of that name.
    Written,
    Default,
    OuterScope,
    Equation,
}

pub(super) struct Choice {
    pub(super) name: Ustr,
    pub(super) ty: Ty,
    pub(super) evidence: Evidence,
    pub(super) votes: Votes,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Votes {
    /// How many requirements have this as their only reading.
    pub(super) decisive: u32,
    /// How many allow it.
    total: u32,
}

/// The choices so far, in the order of their first votes.
#[derive(Default)]
struct Ballot(Vec<Choice>);

impl Ballot {
    fn vote(&mut self, name: Ustr, ty: Ty, evidence: Evidence) -> &mut Votes {
        let position = self.0.iter().position(|c| (c.name, c.ty, c.evidence) == (name, ty, evidence));
        let position = position.unwrap_or_else(|| {
            self.0.push(Choice { name, ty, evidence, votes: Votes::default() });
            self.0.len() - 1
        });
        let votes = &mut self.0[position].votes;
        votes.total += 1;
        votes
    }
}

impl Inference<'_> {
    /// Every possible binding of an unbound name, best first.
    pub(super) fn choices(&self, bindings: &Bindings) -> Vec<Choice> {
        let is_unbound = |&name: &Ustr| bindings.get(name).is_none();
        let mut ballot = Ballot::default();
        self.vote_by_constraints(bindings, &mut ballot);
        for usage in &self.uses {
            if self.unknowns_in(Ty::tuple([usage.ty, usage.thrown])).iter().any(is_unbound) {
                let readings =
                    usage.candidates.iter().filter_map(|c| Some((c.decl, self.reading(usage, c, bindings)?)));
                let (defaults, own) = readings.partition(|&(decl, _)| is_in_protocol_extension(self.cx, decl));
                self.vote_by_own_members(usage, own, &mut ballot);
                self.vote_by_defaults(usage, defaults, &mut ballot);
            }
        }
        for name in self.unknowns.iter().copied().filter(is_unbound) {
            for (ty, evidence) in self.fallbacks(name, bindings) {
                let ty = self.resolve(ty, bindings, self.signature_of(name));
                if !self.unknowns_in(ty).contains(&name) {
                    ballot.vote(name, ty, evidence);
                }
            }
        }
        let Ballot(mut choices) = ballot;
        choices.retain(|choice| self.unknowns.contains(&choice.name) && is_unbound(&choice.name));
        choices.sort_by_key(|choice| (choice.evidence, choice.ty.is_pending(), Reverse(choice.votes)));
        choices
    }

    fn vote_by_constraints(&self, bindings: &Bindings, ballot: &mut Ballot) {
        for &(requirement, signature) in &self.constraints {
            let resolved = requirement.map(|ty| self.resolve(ty, bindings, signature));
            let Requirement::SameType(left, right) = resolved else { continue };
            let mut found = Reading::new();
            self.equate(left, right, &mut found);
            for (name, ty) in found.into_iter().filter(|(_, ty)| !ty.has_error()) {
                // An equation between two unknowns is no evidence until one of them is known. Nor is one that only
                // holds for some of the type's arguments.
                let [here, always] = [signature, self.signature_of(name)].map(|it| self.cx.reduce(self.base, it));
                let evidence = if ty.has_pending() || here != always { Evidence::Equation } else { Evidence::SameType };
                ballot.vote(name, self.in_general(name, ty, signature), evidence);
            }
        }
    }

    fn vote_by_own_members(&self, usage: &Use, mut members: Vec<(DeclId, Reading)>, ballot: &mut Ballot) {
        // A more generic member matches anything, so it tells little.
        let generality = |&(decl, _): &(DeclId, _)| self.cx.decl(decl).generic_params.len();
        let least = members.iter().map(generality).min();
        members.retain(|member| Some(generality(member)) == least);
        for &(name, ty) in members.iter().flat_map(|(_, found)| found) {
            let votes = ballot.vote(name, self.in_general(name, ty, usage.signature), Evidence::OwnMember);
            votes.decisive += u32::from(members.len() == 1);
        }
    }

    fn vote_by_defaults(&self, usage: &Use, mut defaults: Vec<(DeclId, Reading)>, ballot: &mut Ballot) {
        defaults.retain(|(_, found)| !found.is_empty());
        // On a tie, a default that applies whatever the associated types are comes first.
        let assumes_unknown =
            |candidate: &Candidate| candidate.conditions.iter().any(|condition| condition.subject().has_pending());
        defaults.sort_by_key(|&(decl, _)| {
            usage.candidates.iter().any(|candidate| candidate.decl == decl && assumes_unknown(candidate))
        });
        // The library's defaults are ranked by how often they mention a type; a program's get one vote each.
        defaults.iter_mut().filter(|(decl, _)| decl.module != ModuleId::SWIFT).for_each(|(_, found)| found.dedup());
        for (decl, found) in &defaults {
            let is_best = !defaults.iter().any(|&(other, _)| self.is_more_refined(other, *decl));
            for &(name, ty) in found {
                ballot.vote(name, ty, Evidence::ProtocolExtension).decisive += u32::from(is_best);
            }
        }
    }

    /// The generic parameter of that name, if `ty` is only what a conditional conformance fixes it to.
    fn in_general(&self, name: Ustr, ty: Ty, signature: GenericSignature) -> Ty {
        own_parameter(self.cx, self.nominal, name).filter(|&param| self.cx.reduce(param, signature) == ty).unwrap_or(ty)
    }

    /// Whether one member of a protocol extension is in an extension of a more refined protocol than another.
    fn is_more_refined(&self, member: DeclId, other: DeclId) -> bool {
        let protocols = self.cx.parent_nominal(member).zip(self.cx.parent_nominal(other));
        protocols.is_some_and(|(protocol, base)| protocol != base && self.cx.protocol_implies(protocol, base))
    }

    /// What a name can be when no member says: an alias or default in a protocol, or a type in an outer scope.
    fn fallbacks(&self, name: Ustr, bindings: &Bindings) -> Vec<(Ty, Evidence)> {
        let cx = self.cx;
        let signature = self.signature_of(name);
        let outer = Substitutions::new(&[self.base]);
        let mut protocols = cx.protocols_of(self.base, signature);
        protocols.sort_by_key(|&protocol| Reverse(cx.protocol_closure(protocol).len()));
        let mut found = Vec::new();
        for protocol in protocols {
            let substitute = |ty: Ty| cx.substitute_in(ty, protocol, outer, signature);
            for alias in member_types(cx, protocol, name) {
                let conditions =
                    cx.decl(alias).parent.map(|parent| cx.extension_requirements(parent)).unwrap_or_default();
                if conditions.iter().all(|r| self.holds(r.map(substitute), bindings, signature)) {
                    found.push((substitute(cx.interface_type(alias)), Evidence::ProtocolAlias));
                }
            }
            let Some(associated) = cx.own_associated_type(protocol, name) else { continue };
            let derived = cx.is_known(protocol, Known::CaseIterable).then(|| Ty::array(Ty::protocol_self()));
            found.extend(cx.default_type(associated).or(derived).map(|ty| (substitute(ty), Evidence::Default)));
        }
        let is_written = |candidate: &Candidate| {
            !is_in_protocol_extension(cx, candidate.decl)
                && self.unknowns_in(Ty::tuple([candidate.ty, candidate.thrown])).contains(&name)
        };
        if self.uses.iter().flat_map(|usage| &usage.candidates).any(is_written) {
            found.extend(self.outer_type(name).map(|ty| (ty, Evidence::Written)));
        }
        found.extend(own_parameter(cx, self.nominal, name).map(|param| (param, Evidence::OwnParameter)));
        let params = cx.generic_params(self.nominal).params;
        found.extend(params.iter().rfind(|param| param.name == name).map(|param| (param.ty(), Evidence::OuterScope)));
        found
    }

    /// What a member that writes the name means by it, if not the associated type: `next() -> Element?` in an
    /// iterator nested in a sequence.
    fn outer_type(&self, name: Ustr) -> Option<Ty> {
        let cx = self.cx;
        let member = with_owners(cx, self.nominal).skip(1).find_map(|outer| {
            let param = || cx.generic_params(outer).params.iter().rfind(|p| p.name == name).map(|param| param.ty());
            (member_types(cx, outer, name).next().map(|member| cx.interface_type(member)))
                .or_else(param)
                .or_else(|| cx.concrete_member_type(cx.declared_type(outer), name, GenericSignature::EMPTY))
        });
        let global = cx
            .top_level(name)
            .iter()
            .rfind(|&&decl| cx.decl(decl).kind.is_type() && cx.decl(decl).generic_params.is_empty());
        member.or_else(|| global.map(|&decl| cx.interface_type(decl)))
    }
}
