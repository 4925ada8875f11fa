//! The members of a type, without those that others hide.

use apus_types::{DeclFlags, DeclId, DeclKind, GenericSignature, Requirement, Ty, TyKind};
use ustr::Ustr;

use super::cached;
use crate::{Resolver, Scope};

impl Resolver {
    /// The members of an instance type that `scope` may use; see [`Resolver::all_members`].
    pub fn lookup_member(&self, scope: Scope, base: Ty, name: Ustr) -> Vec<DeclId> {
        let members = self.all_members(base, name, self.signature(scope));
        // A property may be named `init`, and get its value from an initializer.
        let is_own_value = |member: DeclId| {
            name == "init"
                && self.cx.decl(member).kind == DeclKind::Var
                && self.enclosing(scope).any(|outer| outer == member)
        };
        members.iter().copied().filter(|&member| self.is_accessible(member, scope) && !is_own_value(member)).collect()
    }

    /// The static and instance members of that name, whatever their access and the conditions of their extensions.
    ///
    /// A concrete type has its witnesses in place of its protocols' requirements. An abstract or existential one has
    /// the requirements in place of their default implementations. An inherited convenience initializer is the
    /// declaration in the superclass.
    pub fn all_members(&self, base: Ty, name: Ustr, signature: GenericSignature) -> &'static [DeclId] {
        let key = match *base.kind() {
            TyKind::Nominal { decl, .. } => (Ty::nominal(decl, &[]), name, GenericSignature::EMPTY),
            TyKind::DynamicSelf(class) => return self.all_members(class, name, signature),
            _ if base.is_abstract() || base.as_existential().is_some() => (base, name, signature),
            _ => return &[],
        };
        cached(&self.caches.members, key, || self.find_members(base, name, signature))
    }

    /// The most derived struct, enum or class that a value of the type is known to be, and all its protocols.
    pub(crate) fn member_owners(&self, base: Ty, signature: GenericSignature) -> (Option<DeclId>, Vec<DeclId>) {
        let cx = self.cx;
        match base.nominal_decl() {
            Some(nominal) => {
                let conformances = cx.class_chain(nominal).flat_map(|class| cx.conformances(class));
                (Some(nominal), conformances.map(|conformance| conformance.protocol).collect())
            }
            None => (cx.superclass_of(base, signature).and_then(Ty::nominal_decl), cx.protocols_of(base, signature)),
        }
    }

    fn find_members(&self, base: Ty, name: Ustr, signature: GenericSignature) -> Vec<DeclId> {
        let cx = self.cx;
        let (nominal, protocols) = self.member_owners(base, signature);
        let mut found = nominal.map_or_else(Vec::new, |nominal| self.concrete_members(nominal, name));
        found.extend(protocols.iter().flat_map(|&protocol| cx.members_named(protocol, name)));
        if found.len() < 2 {
            return found;
        }
        if found.iter().any(|&member| cx.decl(member).kind.is_type()) {
            let bounds: Vec<DeclId> = nominal.into_iter().chain(protocols).collect();
            let best = self.member_types_of_bounds(&bounds, name).first().copied();
            found.retain(|&member| !cx.decl(member).kind.is_type() || Some(member) == best);
        }
        let all = found.clone();
        found.retain(|&member| !self.is_hidden_by_another(member, &all, base, nominal));
        self.remove_shadowed_imports(&mut found);
        found
    }

    /// A witness hides its requirement. Where the witness is not known, a requirement hides what it covers.
    /// `nominal` is what `base` is known to be.
    fn is_hidden_by_another(&self, member: DeclId, all: &[DeclId], base: Ty, nominal: Option<DeclId>) -> bool {
        let cx = self.cx;
        let has_witness = |protocol: DeclId| nominal.is_some_and(|n| cx.nominal_conformance(n, protocol).is_some());
        let mut others = all.iter().copied().filter(|&other| other != member && self.have_same_name(member, other));
        if cx.requirement_protocol(member).is_some_and(has_witness) {
            return others.any(|other| cx.requirement_protocol(other).is_none() && self.is_visible_in_module(other));
        }
        let is_open_requirement = |other| cx.requirement_protocol(other).is_some_and(|protocol| !has_witness(protocol));
        base.nominal_decl().is_none()
            && others.any(|other| is_open_requirement(other) && self.requirement_covers(other, member))
    }

    /// The members of a struct, an enum, or a class and its superclasses, less the overridden ones.
    fn concrete_members(&self, nominal: DeclId, name: Ustr) -> Vec<DeclId> {
        let cx = self.cx;
        let mut found = cx.members_named(nominal, name).to_vec();
        let Some(superclass) = cx.superclass_decl(nominal) else { return found };
        let mut inherited = self.concrete_members(superclass, name);
        if name == "init" {
            let is_replaced = |init: DeclId| found.iter().any(|&own| self.matches_exactly(own, init));
            let is_convenience = |&init: &DeclId| cx.decl(init).has(DeclFlags::CONVENIENCE);
            let is_excused = |init: &DeclId| is_convenience(init) || cx.decl(*init).has(DeclFlags::UNAVAILABLE);
            let has_all_designated = inherited.iter().all(|init| is_excused(init) || is_replaced(*init));
            inherited.retain(|init| has_all_designated && is_convenience(init) && !is_replaced(*init));
        } else {
            inherited.retain(|&member| found.iter().all(|&own| cx.overridden(own) != Some(member)));
        }
        found.extend(inherited);
        found
    }

    /// Whether a use of `member`, of a protocol or a protocol extension, may always use `requirement` instead.
    fn requirement_covers(&self, requirement: DeclId, member: DeclId) -> bool {
        let cx = self.cx;
        let (covering, covered) = (cx.decl(requirement), cx.decl(member));
        let (Some(protocol), Some(owner)) = (cx.parent_nominal(requirement), cx.parent_nominal(member)) else {
            return false;
        };
        let is_restated = cx.requirement_protocol(member).is_some();
        let refines = cx.protocol_implies(protocol, owner);
        let is_related =
            if is_restated { refines && protocol != owner } else { refines || cx.protocol_implies(owner, protocol) };
        let can_replace = covering.kind == covered.kind
            && !covering.kind.is_type()
            && covering.generic_params.len() == covered.generic_params.len()
            && covered.params.iter().all(|param| param.default.is_none())
            && (covering.storage.is_settable() || !covered.storage.is_settable())
            && (covered.has(DeclFlags::MUTATING) || !covering.has(DeclFlags::MUTATING));
        if !is_related || !can_replace {
            return false;
        }
        let signature = cx.generic_signature(member).extend([], [Requirement::Conforms(Ty::protocol_self(), protocol)]);
        let ty = |decl: DeclId| cx.reduce(cx.interface_type(decl), signature);
        ty(requirement) == ty(member)
            && cx
                .unsatisfied_requirement(cx.generic_signature(requirement), cx.identity(signature), signature)
                .is_none()
    }
}
