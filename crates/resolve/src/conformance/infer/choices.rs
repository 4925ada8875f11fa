//! The types that the unbound names could take, ranked by the evidence for each.

use apus_types::{DeclId, GenericSignature, Known, ModuleId, Requirement, Substitutions, Ty};
use ustr::Ustr;

use super::{Bindings, Candidate, Inference};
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
    /// How many requirements have this as their only reading, then how many allow it.
    pub(super) votes: (u32, u32),
}

impl Inference<'_> {
    /// Every possible binding of an unbound name, best first.
    pub(super) fn choices(&self, bindings: &Bindings) -> Vec<Choice> {
        let mut choices: Vec<Choice> = Vec::new();
        let mut add = |name: Ustr, ty: Ty, evidence: Evidence, is_only: bool| {
            let position = choices.iter().position(|c| (c.name, c.ty, c.evidence) == (name, ty, evidence));
            let position = position.unwrap_or_else(|| {
                choices.push(Choice { name, ty, evidence, votes: (0, 0) });
                choices.len() - 1
            });
            choices[position].votes.0 += u32::from(is_only);
            choices[position].votes.1 += 1;
        };
        for &(requirement, signature) in &self.constraints {
            if let Requirement::SameType(left, right) = requirement.map(|ty| self.resolve(ty, bindings, signature)) {
                let mut found = Vec::new();
                self.equate(left, right, &mut found);
                for (name, ty) in found.into_iter().filter(|(_, ty)| !ty.has_error()) {
                    // An equation between two unknowns is no evidence until one of them is known. Nor is one that
                    // only holds for some of the type's arguments.
                    let [here, always] = [signature, self.signature_of(name)].map(|it| self.cx.reduce(self.base, it));
                    add(
                        name,
                        self.in_general(name, ty, signature),
                        if ty.has_pending() || here != always { Evidence::Equation } else { Evidence::SameType },
                        false,
                    );
                }
            }
        }
        for of in self.uses.iter().filter(|of| {
            self.unknowns_in(Ty::tuple([of.ty, of.thrown])).iter().any(|&name| bindings.get(name).is_none())
        }) {
            let readings = of.candidates.iter().filter_map(|c| Some((c.decl, self.reading(of, c, bindings)?)));
            let (mut defaults, mut own): (Vec<_>, Vec<_>) =
                readings.partition(|&(decl, _)| is_in_protocol_extension(self.cx, decl));
            // A more generic member matches anything, so it tells little.
            let generality = |&(decl, _): &(DeclId, _)| self.cx.decl(decl).generic_params.len();
            let least = own.iter().map(generality).min();
            own.retain(|reading| Some(generality(reading)) == least);
            for (name, ty) in own.iter().flat_map(|(_, found)| found.iter().copied()) {
                add(name, self.in_general(name, ty, of.signature), Evidence::OwnMember, own.len() == 1);
            }
            defaults.retain(|(_, found)| !found.is_empty());
            // On a tie, a default that applies whatever the associated types are comes first.
            let assumes_unknown =
                |candidate: &Candidate| candidate.conditions.iter().any(|condition| condition.subject().has_pending());
            defaults.sort_by_key(|&(decl, _)| {
                of.candidates.iter().any(|candidate| candidate.decl == decl && assumes_unknown(candidate))
            });
            // The library's defaults are ranked by how often they mention a type; a program's get one vote each.
            defaults.iter_mut().filter(|(decl, _)| decl.module != ModuleId::SWIFT).for_each(|(_, found)| found.dedup());
            for (decl, found) in &defaults {
                let is_best = !defaults.iter().any(|&(other, _)| self.is_more_refined(other, *decl));
                found.iter().for_each(|&(name, ty)| add(name, ty, Evidence::ProtocolExtension, is_best));
            }
        }
        for &name in self.unknowns.iter().filter(|&&name| bindings.get(name).is_none()) {
            for (ty, evidence) in self.fallbacks(name, bindings) {
                let ty = self.resolve(ty, bindings, self.signature_of(name));
                if !self.unknowns_in(ty).contains(&name) {
                    add(name, ty, evidence, false);
                }
            }
        }
        choices.retain(|choice| self.unknowns.contains(&choice.name) && bindings.get(choice.name).is_none());
        choices.sort_by_key(|choice| (choice.evidence, choice.ty.is_pending(), std::cmp::Reverse(choice.votes)));
        choices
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
        protocols.sort_by_key(|&protocol| std::cmp::Reverse(cx.protocol_closure(protocol).len()));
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
        if self.uses.iter().flat_map(|of| &of.candidates).any(is_written) {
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
