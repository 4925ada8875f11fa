//! Collects what a conformance says about the unknowns: its constraints, and the candidates for its requirements.

use apus_types::{Conformance, DeclId, GenericSignature, Requirement, Substitutions, Ty, TyKind};

use super::{Bindings, Candidate, Inference, Use};
use crate::conformance::candidates::{candidates, matched_type};
use crate::conformance::stated::stated_witness;
use crate::interface::call_type;

impl Inference<'_> {
    /// Adds the associated types for which this conformance must find a witness.
    pub(super) fn add_unknowns(&mut self, conformance: Conformance) {
        let (cx, nominal) = (self.cx, self.nominal);
        for name in cx.associated_types(conformance.protocol).iter().map(|&decl| cx.decl(decl).name) {
            let is_inherited = cx.superclass_decl(nominal).is_some_and(|class| {
                cx.class_chain(class).any(|class| cx.associated_conformance(class, name).is_some())
            });
            if cx.associated_conformance(nominal, name) == Some(conformance)
                && !is_inherited
                && stated_witness(cx, nominal, name).is_none()
            {
                self.unknowns.push(name);
            }
        }
    }

    pub(super) fn gather(&mut self, conformance: Conformance) {
        let cx = self.cx;
        let signature = cx.generic_signature(conformance.context);
        let base = cx.reduce(self.base, signature);
        if base != self.base {
            self.reduced_bases.push(base);
        }
        let outer = Substitutions::new(&[base]);
        for requirement in cx.requirement_signature(conformance.protocol) {
            if self.mentions_unknown(requirement.subject())
                || requirement.constraint().is_some_and(|ty| self.mentions_unknown(ty))
            {
                let requirement = requirement.map(|ty| cx.substitute_in(ty, conformance.protocol, outer, signature));
                self.constraints.push((requirement, signature));
            }
        }
        for requirement in cx.value_requirements(conformance.protocol) {
            if self.mentions_unknown(cx.interface_type(requirement))
                || self.mentions_unknown(cx.getter_thrown(requirement))
            {
                let ty = cx.substituted_type(requirement, self.opened(requirement, outer), signature);
                let found = candidates(cx, self.base, requirement, signature).into_iter();
                let candidates = found.filter_map(|decl| self.candidate(decl, signature)).collect();
                self.uses.push(Use {
                    ty: matched_type(cx.decl(requirement), ty),
                    thrown: self.thrown_type(requirement, ty, outer, signature),
                    signature,
                    candidates,
                });
            }
        }
    }

    /// Whether a type in terms of a protocol's `Self` mentions an unknown. Asking this first keeps the inference from
    /// resolving anything that it does not need.
    fn mentions_unknown(&self, ty: Ty) -> bool {
        ty.contains(|part| match *part.kind() {
            TyKind::Member { base, name } => base == Ty::protocol_self() && self.unknowns.contains(&name),
            _ => false,
        })
    }

    /// `outer`, then a variable for each of the declaration's own generic parameters.
    fn opened(&self, decl: DeclId, outer: Substitutions) -> Substitutions {
        outer.into_iter().chain((0..self.cx.decl(decl).generic_params.len() as u32).map(Ty::var)).collect()
    }

    /// What a member of the substituted type `ty` throws.
    fn thrown_type(&self, decl: DeclId, ty: Ty, outer: Substitutions, signature: GenericSignature) -> Ty {
        match call_type(self.cx.decl(decl), ty) {
            Some(_) if let Some(failure) = self.cx.rethrown_failure(decl) => {
                self.cx.substitute_in(failure, decl, self.opened(decl, outer), signature)
            }
            Some(function) => function.thrown,
            None => self.cx.substitute_in(self.cx.getter_thrown(decl), decl, outer, signature),
        }
    }

    fn candidate(&self, decl: DeclId, signature: GenericSignature) -> Option<Candidate> {
        let cx = self.cx;
        let parent = cx.decl(decl).parent;
        let outer = match parent {
            Some(_) => cx.context_substitutions(self.base, decl, signature)?,
            None => Substitutions::EMPTY,
        };
        let conditions = parent.map(|parent| cx.extension_requirements(parent)).unwrap_or_default().into_iter();
        let conditions: Vec<Requirement> =
            conditions.map(|r| r.map(|ty| cx.substitute_in(ty, decl, outer, signature))).collect();
        if !conditions.iter().all(|&condition| self.holds(condition, &Bindings::default(), signature)) {
            return None;
        }
        let ty = cx.substituted_type(decl, self.opened(decl, outer), signature);
        (!ty.has_error()).then(|| Candidate {
            decl,
            ty: matched_type(cx.decl(decl), ty),
            thrown: self.thrown_type(decl, ty, outer, signature),
            conditions,
        })
    }
}
