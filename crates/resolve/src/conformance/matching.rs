//! Choosing the value witness of a requirement.

use apus_types::{
    Conformance, Context, DeclFlags, DeclId, DeclKind, FunctionType, GenericSignature, Substitutions, Ty, TyKind,
    Witness,
};

use super::candidates::{candidates, is_in_protocol_extension, matched_type, modifier_mismatch};
use super::unify::unify;
use crate::interface::call_type;

/// A declaration, seen from some context, that another is to stand in for.
pub(super) struct Goal<'a> {
    cx: &'a Context,
    decl: DeclId,
    /// The type of `self`, if there is one.
    base: Option<Ty>,
    ty: Ty,
    signature: GenericSignature,
}

impl<'a> Goal<'a> {
    pub(super) fn of_requirement(cx: &'a Context, conformance: Conformance, requirement: DeclId) -> Self {
        let signature = cx.witness_signature(conformance, requirement);
        let substitutions = cx.requirement_substitutions(conformance, requirement);
        let ty = cx.substituted_type(requirement, substitutions, signature);
        Goal { cx, decl: requirement, base: Some(substitutions[0]), ty, signature }
    }

    fn of_decl(cx: &'a Context, decl: DeclId) -> Self {
        let base = cx.parent_nominal(decl).map(|_| cx.self_type(decl));
        Goal { cx, decl, base, ty: cx.interface_type(decl), signature: cx.generic_signature(decl) }
    }

    pub(super) fn ty(&self) -> Ty {
        self.ty
    }

    pub(super) fn signature(&self) -> GenericSignature {
        self.signature
    }

    pub(super) fn candidates(&self) -> Vec<DeclId> {
        let cx = self.cx;
        let mut found = self.base.map_or_else(Vec::new, |base| candidates(cx, base, self.decl, self.signature));
        // An operator may also be a member of the type of one of its operands.
        for operand in self.operand_types().filter(|&operand| Some(operand) != self.base) {
            let members = candidates(cx, operand, self.decl, self.signature);
            let is_new = |member: &DeclId| !is_in_protocol_extension(cx, *member) && !found.contains(member);
            let members: Vec<DeclId> = members.into_iter().filter(is_new).collect();
            found.extend(members);
        }
        found
    }

    fn operand_types(&self) -> impl Iterator<Item = Ty> + use<> {
        let operator = self.ty.as_function().filter(|_| self.cx.decl(self.decl).fixity.is_some());
        operator.into_iter().flat_map(|function| function.params).map(|param| param.ty)
    }

    /// The generic arguments with which a candidate has the goal's type and meets its own requirements.
    fn instantiate(&self, candidate: DeclId) -> Option<Substitutions> {
        let cx = self.cx;
        let decl = cx.decl(candidate);
        let mut bases = self.base.into_iter().chain(self.operand_types());
        let outer = match cx.parent_nominal(candidate) {
            Some(_) => bases.find_map(|base| cx.context_substitutions(base, candidate, self.signature))?,
            None => Substitutions::EMPTY,
        };
        let required = cx.generic_signature(candidate);
        let wanted = matched_type(cx.decl(self.decl), self.ty);
        let mut own: Vec<Option<Ty>> = vec![None; required.params.len().saturating_sub(outer.len())];
        if !own.is_empty() {
            let opened = outer.into_iter().chain((0..own.len() as u32).map(Ty::var)).collect();
            let opened = cx.substituted_type(candidate, opened, self.signature);
            let mut bind = |pattern: Ty, actual: Ty| match *pattern.kind() {
                TyKind::Var(index) => Some(*own[index as usize].get_or_insert(actual) == actual),
                TyKind::Member { .. } if pattern.has_var() => Some(true),
                _ => None,
            };
            if !unify(matched_type(decl, opened), wanted, &mut bind) {
                return None;
            }
            if let (Some(found), Some(goal)) = (opened.as_function(), self.ty.as_function()) {
                unify(found.thrown, goal.thrown, &mut bind);
            }
        }
        // A pack was matched inside an expansion, where it stands for one element.
        let as_argument =
            |ty: Ty| self.signature.packs_in(ty).first().map_or(ty, |&count| Ty::pack([Ty::expansion(ty, count)]));
        let own = own.into_iter().map(|ty| ty.map(as_argument));
        let substitutions: Substitutions = outer.into_iter().map(Some).chain(own).collect::<Option<_>>()?;
        let found = cx.substituted_type(candidate, substitutions, self.signature);
        let matches = unify(matched_type(decl, found), wanted, &mut |_, _| None)
            && cx.unsatisfied_requirement(required, substitutions, self.signature).is_none();
        matches.then_some(substitutions)
    }

    /// The candidate as a witness, or what disqualifies it.
    pub(super) fn witness(&self, candidate: DeclId) -> Result<Witness, &'static str> {
        let cx = self.cx;
        let substitutions = self.instantiate(candidate).ok_or("has a non-matching type")?;
        let found = cx.substituted_type(candidate, substitutions, self.signature);
        let functions = call_type(cx.decl(candidate), found).zip(self.ty.as_function());
        let effects = || functions.and_then(|(found, wanted)| self.effect_mismatch(candidate, found, wanted));
        match modifier_mismatch(cx, candidate, self.decl).or_else(effects) {
            Some(reason) => Err(reason),
            None => Ok(Witness { decl: candidate, substitutions }),
        }
    }

    fn effect_mismatch(&self, candidate: DeclId, found: &FunctionType, wanted: &FunctionType) -> Option<&'static str> {
        let rethrows = |decl: DeclId| self.cx.decl(decl).has(DeclFlags::RETHROWS);
        let escapes = |ty: Ty| ty.as_function().is_some_and(|closure| closure.is_escaping);
        let may_throw = !found.throws()
            || wanted.thrown == Ty::any_error()
            || self.cx.rethrown_failure(candidate).is_some()
            || self.cx.is_subclass(found.thrown, wanted.thrown, self.signature);
        if !may_throw {
            Some("throws, but protocol does not allow it")
        } else if rethrows(self.decl)
            // swiftc does not hold an initializer to it.
            && self.cx.decl(candidate).kind != DeclKind::Init
            && !rethrows(candidate)
            && found.thrown == Ty::any_error()
            && !self.throws_generic(candidate)
        {
            Some("is not 'rethrows', but protocol requires it")
        } else if found.is_async && !wanted.is_async {
            Some("is 'async', but protocol requirement is not")
        } else if found.params.iter().zip(wanted.params).any(|(found, wanted)| escapes(found.ty) && !escapes(wanted.ty))
        {
            Some("lets a closure escape, but protocol does not allow it")
        } else {
            None
        }
    }

    /// Whether a function's thrown type is a generic parameter.
    fn throws_generic(&self, candidate: DeclId) -> bool {
        self.cx.interface_type(candidate).as_function().is_some_and(|function| function.thrown.has_param())
    }
}

/// The best witness or, when the choice is ambiguous, all the witnesses that no other beats.
pub(super) fn best_witnesses(cx: &Context, conformance: Conformance, requirement: DeclId) -> Vec<Witness> {
    let goal = Goal::of_requirement(cx, conformance, requirement);
    let mut candidates = goal.candidates();
    let standing = |candidate: DeclId| {
        let decl = cx.decl(candidate);
        let is_fallback =
            is_in_protocol_extension(cx, candidate) || (decl.parent.is_none() && !decl.generic_params.is_empty());
        (decl.has(DeclFlags::UNAVAILABLE), decl.has(DeclFlags::DISFAVORED_OVERLOAD), is_fallback)
    };
    candidates.sort_by_key(|&candidate| standing(candidate));
    let tiers = candidates.chunk_by(|&a, &b| standing(a) == standing(b));
    let mut viable = tiers.map(|tier| tier.iter().filter_map(|&c| goal.witness(c).ok()).collect::<Vec<Witness>>());
    let viable = viable.find(|viable| !viable.is_empty()).unwrap_or_default();
    let beaten = |witness: &Witness| viable.iter().any(|other| is_better(cx, other.decl, witness.decl));
    let best: Vec<Witness> = viable.iter().filter(|witness| !beaten(witness)).copied().collect();
    let best = if best.is_empty() { viable } else { best };
    // Of overloads that differ in effects, the one with the requirement's own.
    let effects = |decl: DeclId| {
        let effects = cx.interface_type(decl).as_function().map(|function| (function.is_async, function.throws()));
        (effects, cx.decl(decl).has(DeclFlags::FAILABLE))
    };
    let exact: Vec<Witness> = best.iter().filter(|w| effects(w.decl) == effects(requirement)).copied().collect();
    let mut best = if exact.is_empty() { best } else { exact };
    // A declaration of this module shadows an imported one.
    if best.iter().any(|witness| witness.decl.module == cx.module()) {
        best.retain(|witness| witness.decl.module == cx.module());
    }
    best
}

/// Whether `other` could stand in for `candidate` but not the reverse.
pub(super) fn is_better(cx: &Context, candidate: DeclId, other: DeclId) -> bool {
    let is_as_specialized =
        |special: DeclId, general: DeclId| Goal::of_decl(cx, special).instantiate(general).is_some();
    candidate != other && is_as_specialized(candidate, other) && !is_as_specialized(other, candidate)
}
