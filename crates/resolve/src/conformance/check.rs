//! The errors of a conformance.

use apus_diagnostics::{Diagnostic, Diagnostics, Span};
use apus_types::{
    Access, Conformance, Context, DeclFlags, DeclId, DeclKind, GenericSignature, Known, ModuleId, Requirement,
    Substitutions, Ty, TyKind, Witness,
};

use super::candidates::is_in_protocol_extension;
use super::derive::obstacles;
use super::matching::{Goal, best_witnesses};
use super::mismatch::Mismatch;
use crate::interface::call_type;
use crate::relations::{is_unconditional_member, with_owners};
use crate::signature::is_marker;

pub(super) fn check_context(cx: &Context, diagnostics: &Diagnostics, context: DeclId) {
    let Some(nominal) = cx.context_nominal(context).filter(|&nominal| !cx.is_protocol(nominal)) else { return };
    let span = cx.decl(context).span;
    let signature = cx.generic_signature(context);
    let base = cx.self_type(context);
    for protocol in cx.inherited_protocols(context).into_iter().filter(|&p| !cx.decl(p).has(DeclFlags::MARKER)) {
        let winner = cx.nominal_conformance(nominal, protocol).filter(|found| found.context != context);
        // An enum's unwritten conformances are listed with its written ones, so those may be restated.
        let is_restatable = |winner: Conformance| winner.context == nominal && cx.decl(nominal).kind == DeclKind::Enum;
        if winner.is_some_and(|winner| winner.context.module == context.module && !is_restatable(winner)) {
            let (ty, name) = (base.display_in(cx, signature), cx.decl(protocol).name);
            diagnostics.error(span, format!("redundant conformance of '{ty}' to protocol '{name}'"));
        }
    }
    for conformance in cx.context_conformances(context).filter(|c| !cx.decl(c.protocol).has(DeclFlags::MARKER)) {
        Checker { cx, diagnostics, conformance, base, signature, span }.check();
    }
}

struct Checker<'a> {
    cx: &'a Context,
    diagnostics: &'a Diagnostics,
    conformance: Conformance,
    base: Ty,
    signature: GenericSignature,
    span: Span,
}

type Notes = Vec<(Span, String)>;

impl Checker<'_> {
    fn show(&self, ty: Ty) -> String {
        ty.display_in(self.cx, self.signature).to_string()
    }

    fn protocol_name(&self) -> &'static str {
        self.cx.decl(self.conformance.protocol).name.as_str()
    }

    fn check(&self) {
        let Conformance { nominal, protocol, .. } = self.conformance;
        let (ty, name) = (self.show(self.base), self.protocol_name());
        if self.cx.decl(protocol).has(DeclFlags::CLASS_BOUND) && !self.cx.is_class(nominal) {
            return self
                .diagnostics
                .error(self.span, format!("non-class type '{ty}' cannot conform to class protocol '{name}'"));
        }
        if self.is_implied_conditionally() {
            return self.diagnostics.error(
                self.span,
                format!("a conditional conformance of '{ty}' does not imply one to '{name}'; state that too"),
            );
        }
        self.check_member_types();
        let mut notes = self.missing_types();
        if notes.is_empty() {
            notes = self.unmet_requirements();
        }
        if notes.is_empty() {
            notes =
                self.cx.value_requirements(protocol).flat_map(|requirement| self.check_witness(requirement)).collect();
        }
        if !notes.is_empty() {
            let error = Diagnostic::error(self.span, format!("type '{ty}' does not conform to protocol '{name}'"));
            self.diagnostics.emit(notes.into_iter().fold(error, |error, (span, note)| error.with_note(span, note)));
        }
    }

    fn missing_types(&self) -> Notes {
        let associated = self.cx.associated_types(self.conformance.protocol).iter().map(|&decl| self.cx.decl(decl));
        associated
            .filter(|decl| self.cx.member_type(self.base, decl.name, self.signature).is_error())
            .map(|decl| (decl.span, format!("protocol requires nested type '{}'", decl.name)))
            .collect()
    }

    fn unmet_requirements(&self) -> Notes {
        let (cx, protocol) = (self.cx, self.conformance.protocol);
        let inherited =
            cx.inherited_protocols(protocol).into_iter().map(|p| Requirement::Conforms(Ty::protocol_self(), p));
        let arguments = Substitutions::new(&[self.base]);
        let mut notes = Vec::new();
        for requirement in inherited.chain(cx.requirement_signature(protocol)) {
            let actual = requirement.map(|ty| cx.substitute_in(ty, protocol, arguments, self.signature));
            if !cx.satisfies(actual, self.signature) {
                let written = cx.requirement_text(requirement, cx.generic_signature(protocol));
                let actual = cx.requirement_text(actual, self.signature);
                notes.push((Span::NONE, format!("protocol requires '{written}', but '{actual}' does not hold")));
            }
        }
        notes
    }

    /// Why a requirement has no witness. The faults of a witness that it does have are errors of their own.
    fn check_witness(&self, requirement: DeclId) -> Notes {
        let cx = self.cx;
        let Some(Witness { decl: witness, .. }) = cx.value_witness(self.conformance, requirement) else {
            return self.check_missing(requirement);
        };
        let note = |decl: DeclId, fault: &str| (cx.decl(decl).span, format!("'{}' {fault}", cx.decl(decl).full_name()));
        if let Some(rival) = self.equal_rival(requirement, witness) {
            return [witness, rival].map(|decl| note(decl, "is one of two equally good witnesses")).into();
        }
        let is_unavailable = |decl: DeclId| cx.decl(decl).has(DeclFlags::UNAVAILABLE);
        let mut around = cx.ancestors(self.conformance.context).chain([requirement, self.conformance.nominal]);
        if is_unavailable(witness) && !around.any(is_unavailable) {
            return vec![note(witness, "is unavailable")];
        }
        if let Some(message) =
            self.class_fault(requirement, witness).or_else(|| self.access_fault(requirement, witness))
        {
            let span = cx.decl(witness).span;
            self.diagnostics.error(if span.is_none() { self.span } else { span }, message);
        }
        obstacles(cx, self.conformance, witness).into_iter().map(|(part, ty)| self.explain_obstacle(part, ty)).collect()
    }

    /// A member that is plainly meant as the witness gets an error of its own, in place of notes.
    fn check_missing(&self, requirement: DeclId) -> Notes {
        let Some((member, fault)) = self.near_witness(requirement) else { return self.explain_missing(requirement) };
        let [found, wanted] = [member, requirement].map(|decl| self.cx.decl(decl).full_name());
        let message = format!("'{found}' {fault} '{wanted}', which '{}' requires", self.protocol_name());
        self.diagnostics.error(self.cx.decl(member).span, message);
        Notes::new()
    }

    fn explain_obstacle(&self, member: DeclId, ty: Ty) -> (Span, String) {
        let member = self.cx.decl(member);
        let part = if member.kind == DeclKind::Case { "associated value" } else { "stored property" };
        let (ty, name) = (self.show(ty), self.protocol_name());
        (member.span, format!("{part} type '{ty}' does not conform to '{name}', preventing synthesized conformance"))
    }

    /// A default of an unrelated protocol that is just as good as the one that was chosen.
    fn equal_rival(&self, requirement: DeclId, witness: DeclId) -> Option<DeclId> {
        let cx = self.cx;
        let protocol_of = |member: DeclId| {
            let is_plain = member.module != ModuleId::SWIFT && is_unconditional_member(cx, member);
            cx.parent_nominal(member).filter(|&owner| is_plain && cx.is_protocol(owner))
        };
        let own = protocol_of(witness)?;
        let is_unrelated = |other: DeclId| !cx.protocol_implies(own, other) && !cx.protocol_implies(other, own);
        let mut best = best_witnesses(cx, self.conformance, requirement).into_iter().map(|best| best.decl);
        best.find(|&rival| {
            protocol_of(rival).is_some_and(is_unrelated) && cx.interface_type(rival) == cx.interface_type(witness)
        })
    }

    /// A member type that stands for an associated type is reachable wherever both the type and the protocol are.
    fn check_member_types(&self) {
        let cx = self.cx;
        for &associated in cx.associated_types(self.conformance.protocol) {
            if let [witness] = *cx.members_named(self.conformance.nominal, cx.decl(associated).name)
                && cx.decl(witness).kind.is_type()
                && let Some(message) = self.access_fault(associated, witness)
            {
                self.diagnostics.error(cx.decl(witness).span, message);
            }
        }
    }

    /// A conditional conformance does not imply those that its protocol inherits, whose conditions may be weaker.
    fn is_implied_conditionally(&self) -> bool {
        let Conformance { context, protocol, .. } = self.conformance;
        let cx = self.cx;
        let is_real = |&requirement: &Requirement| !is_marker(cx, requirement);
        // `Hashable` brings `Equatable` with it.
        context.module != ModuleId::SWIFT
            && cx.extension_requirements(context).iter().any(is_real)
            && !cx.inherited_protocols(context).contains(&protocol)
            && !cx.is_known(protocol, Known::Equatable)
    }

    /// The one member that meets no other requirement, and would meet this but for its labels or its `?`.
    fn near_witness(&self, requirement: DeclId) -> Option<(DeclId, &'static str)> {
        let (cx, required) = (self.cx, self.cx.decl(requirement));
        let goal = Goal::of_requirement(cx, self.conformance, requirement);
        let is_witness = |member| {
            let requirements = cx.value_requirements(self.conformance.protocol);
            requirements.filter_map(|it| cx.value_witness(self.conformance, it)).any(|witness| witness.decl == member)
        };
        let fault = |&member: &DeclId| {
            let decl = cx.decl(member);
            let is_alike = (decl.kind, decl.is_static(), decl.implicit) == (required.kind, required.is_static(), None);
            if !is_alike || decl.span.is_none() || is_witness(member) {
                return None;
            }
            match (decl.labels().eq(required.labels()), goal.witness(member)) {
                (false, Ok(_)) => Some((member, "has other argument labels than")),
                (true, Err(Mismatch::Failable)) => Some((member, "is failable, unlike")),
                _ => None,
            }
        };
        let mut near = cx.members_named(self.conformance.nominal, required.name).iter().filter_map(fault);
        near.next().filter(|_| near.next().is_none())
    }

    fn explain_missing(&self, requirement: DeclId) -> Notes {
        let cx = self.cx;
        let goal = Goal::of_requirement(cx, self.conformance, requirement);
        let required = cx.decl(requirement);
        let ty = goal.ty().display_in(cx, goal.signature());
        let mut notes = vec![(required.span, format!("protocol requires '{}' with type '{ty}'", required.full_name()))];
        for candidate in goal.candidates().into_iter().filter(|&candidate| !cx.decl(candidate).span.is_none()) {
            if let Err(mismatch) = goal.witness(candidate) {
                notes.push((cx.decl(candidate).span, format!("candidate {}", mismatch.reason())));
            }
        }
        notes
    }

    /// A subclass inherits the conformance, so the witness must work for it too.
    fn class_fault(&self, requirement: DeclId, witness: DeclId) -> Option<String> {
        let cx = self.cx;
        let class = cx.decl(self.conformance.nominal);
        if class.kind != DeclKind::Class
            || class.has(DeclFlags::FINAL | DeclFlags::ACTOR)
            || is_in_protocol_extension(cx, witness)
        {
            return None;
        }
        let (decl, ty) = (cx.decl(witness), self.show(self.base));
        let name = decl.full_name();
        if decl.kind == DeclKind::Init {
            return (!decl.has(DeclFlags::REQUIRED)).then(|| {
                format!("initializer requirement '{name}' can only be satisfied by a 'required' initializer in non-final class '{ty}'")
            });
        }
        let result = |decl: DeclId| {
            let ty = cx.interface_type(decl);
            let result = call_type(cx.decl(decl), ty).map_or(ty, |function| function.result);
            result.optional_payload().unwrap_or(result)
        };
        let loses_self = result(requirement) == Ty::protocol_self()
            && !matches!(result(witness).kind(), TyKind::DynamicSelf(_) | TyKind::Param { .. } | TyKind::Error);
        loses_self.then(|| {
            format!(
                "'{name}' in non-final class '{ty}' must return 'Self' to conform to protocol '{}'",
                self.protocol_name()
            )
        })
    }

    /// A witness is reachable wherever both the type and the protocol are.
    fn access_fault(&self, requirement: DeclId, witness: DeclId) -> Option<String> {
        let cx = self.cx;
        let effective = |decl: DeclId| {
            let access = |decl: DeclId| match cx.decl(decl) {
                decl if decl.has(DeclFlags::LOCAL) => Access::Private,
                decl => decl.access,
            };
            with_owners(cx, decl).map(access).min().unwrap_or_default()
        };
        let needed = effective(self.conformance.nominal).min(effective(self.conformance.protocol));
        let needed = needed.clamp(Access::FilePrivate, Access::Public);
        let decl = cx.decl(witness);
        let is_written = decl.implicit.is_none() && decl.kind != DeclKind::Case && decl.parent.is_some();
        // The standard library's public declarations may rest on internal ones.
        if !is_written || witness.module != cx.module() || witness.module == ModuleId::SWIFT {
            return None;
        }
        let setter = decl.storage.setter_access.filter(|_| cx.decl(requirement).storage.is_settable());
        let part = match setter {
            _ if decl.access < needed => "",
            Some(access) if access < needed => "the setter of ",
            _ => return None,
        };
        let (name, protocol) = (decl.full_name(), self.protocol_name());
        Some(format!(
            "{part}'{name}' must be as accessible as its enclosing type because it matches a requirement in protocol '{protocol}'"
        ))
    }
}
