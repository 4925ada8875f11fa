//! Choosing the value witness of a requirement.

use apus_types::{
    Conformance, Context, DeclFlags, DeclId, DeclKind, FunctionType, GenericSignature, Substitutions, Ty, TyKind,
    Witness,
};

use super::candidates::{candidates, is_in_protocol_extension, matched_type};
use super::mismatch::{Mismatch, modifier_mismatch};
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
    pub(super) fn witness(&self, candidate: DeclId) -> Result<Witness, Mismatch> {
        let cx = self.cx;
        let substitutions = self.instantiate(candidate).ok_or(Mismatch::Type)?;
        let found = cx.substituted_type(candidate, substitutions, self.signature);
        let functions = call_type(cx.decl(candidate), found).zip(self.ty.as_function());
        let effects = || functions.and_then(|(found, wanted)| self.effect_mismatch(candidate, found, wanted));
        match modifier_mismatch(cx, candidate, self.decl).or_else(effects) {
            Some(reason) => Err(reason),
            None => Ok(Witness { decl: candidate, substitutions }),
        }
    }

    fn effect_mismatch(&self, candidate: DeclId, found: &FunctionType, wanted: &FunctionType) -> Option<Mismatch> {
        let rethrows = |decl: DeclId| self.cx.decl(decl).has(DeclFlags::RETHROWS);
        let escapes = |ty: Ty| ty.as_function().is_some_and(|closure| closure.is_escaping);
        let may_throw = !found.throws()
            || wanted.thrown == Ty::any_error()
            || self.cx.rethrown_failure(candidate).is_some()
            || self.cx.is_subclass(found.thrown, wanted.thrown, self.signature);
        if !may_throw {
            Some(Mismatch::Throws)
        } else if rethrows(self.decl)
            // swiftc does not hold an initializer to it.
            && self.cx.decl(candidate).kind != DeclKind::Init
            && !rethrows(candidate)
            && found.thrown == Ty::any_error()
            && !self.throws_generic(candidate)
        {
            Some(Mismatch::NotRethrows)
        } else if found.is_async && !wanted.is_async {
            Some(Mismatch::Async)
        } else if found.params.iter().zip(wanted.params).any(|(found, wanted)| escapes(found.ty) && !escapes(wanted.ty))
        {
            Some(Mismatch::EscapingClosure)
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
    candidates.sort_by_key(|&candidate| Tier::of(cx, candidate));
    let tiers = candidates.chunk_by(|&a, &b| Tier::of(cx, a) == Tier::of(cx, b));
    let mut viable = tiers.map(|tier| tier.iter().filter_map(|&c| goal.witness(c).ok()).collect::<Vec<Witness>>());
    let viable = viable.find(|viable| !viable.is_empty()).unwrap_or_default();
    let best = prefer(viable, |witness, all| !all.iter().any(|other| is_better(cx, other.decl, witness)));
    // Of overloads that differ in effects, the one with the requirement's own.
    let effects = |decl: DeclId| {
        let effects = cx.interface_type(decl).as_function().map(|function| (function.is_async, function.throws()));
        (effects, cx.decl(decl).has(DeclFlags::FAILABLE))
    };
    let mut best = prefer(best, |witness, _| effects(witness) == effects(requirement));
    // A declaration of this module shadows an imported one.
    if best.iter().any(|witness| witness.decl.module == cx.module()) {
        best.retain(|witness| witness.decl.module == cx.module());
    }
    best
}

/// A candidate is considered only if none of a lesser tier will do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Tier {
    is_unavailable: bool,
    is_disfavored: bool,
    /// A default implementation, or a generic global operator.
    is_fallback: bool,
}

impl Tier {
    fn of(cx: &Context, candidate: DeclId) -> Tier {
        let decl = cx.decl(candidate);
        let is_generic_global = decl.parent.is_none() && !decl.generic_params.is_empty();
        Tier {
            is_unavailable: decl.has(DeclFlags::UNAVAILABLE),
            is_disfavored: decl.has(DeclFlags::DISFAVORED_OVERLOAD),
            is_fallback: is_in_protocol_extension(cx, candidate) || is_generic_global,
        }
    }
}

/// The witnesses that pass the test, which also sees all of them; or all, if none does.
fn prefer(all: Vec<Witness>, test: impl Fn(DeclId, &[Witness]) -> bool) -> Vec<Witness> {
    let passed: Vec<Witness> = all.iter().filter(|witness| test(witness.decl, &all)).copied().collect();
    if passed.is_empty() { all } else { passed }
}

/// Whether `other` could stand in for `candidate` but not the reverse.
fn is_better(cx: &Context, candidate: DeclId, other: DeclId) -> bool {
    let is_as_specialized =
        |special: DeclId, general: DeclId| Goal::of_decl(cx, special).instantiate(general).is_some();
    candidate != other && is_as_specialized(candidate, other) && !is_as_specialized(other, candidate)
}
