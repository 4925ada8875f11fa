//! What a constraint or a candidate implies about the unknowns, given those that are bound.

use apus_types::{FunctionType, GenericSignature, Requirement, Ty, TyFlags, TyKind};
use ustr::Ustr;

use super::{Bindings, Candidate, Inference, Use};
use crate::conformance::candidates::is_in_protocol_extension;
use crate::conformance::unify::unify;

/// A type for each of some unknowns. A name occurs once for each place that implies something about it.
pub(super) type Reading = Vec<(Ustr, Ty)>;

impl Inference<'_> {
    /// Replaces the unknowns that are bound. Resolving a member can bring up further ones, hence the repetition.
    pub(super) fn resolve(&self, mut ty: Ty, bindings: &Bindings, signature: GenericSignature) -> Ty {
        for _ in 0..=self.unknowns.len() {
            let next = self.cx.replace(ty, TyFlags::PENDING, signature, &mut |part| {
                let TyKind::Member { base, name } = *part.kind() else { return None };
                let (_, args) = base.as_nominal().filter(|&(decl, _)| decl == self.nominal)?;
                let Some(bound) = bindings.get(name) else { return Some(part) };
                Some(self.cx.substitute_in(bound, self.nominal, args, signature))
            });
            if next == ty {
                break;
            }
            ty = next;
        }
        self.cx.reduce(ty, signature)
    }

    pub(super) fn holds(&self, requirement: Requirement, bindings: &Bindings, signature: GenericSignature) -> bool {
        self.assume(requirement, bindings, signature, &mut Reading::new())
    }

    /// Whether a requirement can hold, adding to `found` what it then implies.
    fn assume(
        &self,
        requirement: Requirement,
        bindings: &Bindings,
        signature: GenericSignature,
        found: &mut Reading,
    ) -> bool {
        match requirement.map(|ty| self.resolve(ty, bindings, signature)) {
            Requirement::SameType(left, right) => self.equate(left, right, found),
            requirement => self.cx.satisfies(requirement, signature),
        }
    }

    /// Matches two resolved types, adding to `found` what that implies about the unknowns.
    pub(super) fn equate(&self, left: Ty, right: Ty, found: &mut Reading) -> bool {
        unify(left, right, &mut |left, right| {
            for (unknown, ty) in [(left, right), (right, left)] {
                if let Some(name) = self.as_unknown(unknown).filter(|name| !self.unknowns_in(ty).contains(name))
                    && !ty.has_var()
                {
                    found.push((name, as_escaping(ty)));
                }
            }
            let is_open = |ty: Ty| ty.is_pending() || matches!(ty.root().kind(), TyKind::Var(_));
            (is_open(left) || is_open(right)).then_some(true)
        })
    }

    /// What taking a candidate as the witness would bind, if it is possible at all.
    pub(super) fn reading(&self, usage: &Use, candidate: &Candidate, bindings: &Bindings) -> Option<Reading> {
        let resolve = |ty: Ty| self.resolve(ty, bindings, usage.signature);
        let wanted = resolve(usage.ty);
        let mut found = Reading::new();
        if !self.equate(wanted, resolve(candidate.ty), &mut found) {
            return None;
        }
        // A witness may throw less than is required, so this is evidence but never an obstacle.
        let thrown = resolve(usage.thrown);
        self.equate(thrown, resolve(candidate.thrown), &mut found);
        if !candidate.conditions.iter().all(|&condition| self.assume(condition, bindings, usage.signature, &mut found))
        {
            return None;
        }
        let mentioned = self.unknowns_in(Ty::tuple([wanted, thrown]));
        found.retain(|(name, _)| mentioned.contains(name));
        // One member that does not throw leaves room for another that does.
        found.retain(|&(_, ty)| !(ty.is_never() && thrown.is_pending() && self.is_thrown_elsewhere(usage)));
        found.retain(|&(_, ty)| !(ty == Ty::any_error() && thrown.is_pending() && self.yields_to_typed_throw(usage)));
        let agree = |&(name, ty): &(Ustr, Ty)| {
            found.iter().all(|&(other, also)| other != name || self.equate(ty, also, &mut Reading::new()))
        };
        found.iter().all(|binding| agree(binding) && self.admits(binding.0, binding.1, bindings)).then_some(found)
    }

    /// The candidates of all the requirements that throw the same type as this one.
    fn candidates_throwing_alike(&self, usage: &Use) -> impl Iterator<Item = &Candidate> {
        self.uses.iter().filter(|other| other.thrown == usage.thrown).flat_map(|other| &other.candidates)
    }

    /// Whether an own member for another requirement with the same thrown type does throw.
    fn is_thrown_elsewhere(&self, usage: &Use) -> bool {
        self.candidates_throwing_alike(usage)
            .any(|c| !c.thrown.is_never() && !c.thrown.is_pending() && !is_in_protocol_extension(self.cx, c.decl))
    }

    /// Whether a requirement can do with its default, where an own member for another says exactly what is thrown.
    fn yields_to_typed_throw(&self, usage: &Use) -> bool {
        let is_default = |candidate: &Candidate| is_in_protocol_extension(self.cx, candidate.decl);
        let is_typed = |it: &Candidate| !is_default(it) && !it.thrown.is_never() && it.thrown != Ty::any_error();
        usage.candidates.iter().any(is_default) && self.candidates_throwing_alike(usage).any(is_typed)
    }

    /// Whether a type meets the constraints that are directly on an associated type.
    fn admits(&self, name: Ustr, ty: Ty, bindings: &Bindings) -> bool {
        let mut on_name = self.constraints.iter().filter(|(requirement, _)| {
            !matches!(requirement, Requirement::SameType(..)) && self.as_unknown(requirement.subject()) == Some(name)
        });
        let fill = |part| if self.as_unknown(part) == Some(name) { ty } else { part };
        on_name.all(|&(requirement, signature)| self.holds(requirement.map(fill), bindings, signature))
    }
}

/// A closure parameter's type as it is anywhere else.
fn as_escaping(ty: Ty) -> Ty {
    ty.as_function().map_or(ty, |function| Ty::function(FunctionType { is_escaping: true, ..*function }))
}
