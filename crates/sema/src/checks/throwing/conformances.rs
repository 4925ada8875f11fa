//! What a call may throw through a conformance to a `@rethrows` protocol.

use apus_typed::Call;
use apus_types::{DeclFlags, DeclId, FunctionType, Known, Requirement, Ty, TyKind};

use super::{Throwing, Thrown, join};

/// A sequence that is built from others deeper than this is taken to throw.
const MAX_DEPTH: usize = 32;

impl Throwing<'_> {
    /// What a call may throw through the conformances that it relies on.
    pub(super) fn of_conformances(self, call: &Call) -> Option<Thrown> {
        let through = |requirement: Requirement| match requirement {
            Requirement::Conforms(subject, protocol) if self.is_rethrowing(protocol) => {
                let subject = self.cx.substitute_in(subject, call.callee, call.substitutions, self.signature);
                let thrown = Thrown { ty: Ty::any_error(), is_rethrown: subject.has_param() };
                self.conformance_throws(subject, protocol).then_some(thrown)
            }
            _ => None,
        };
        self.cx.generic_signature(call.callee).requirements.into_iter().map(through).fold(None, join)
    }

    fn conformance_throws(self, subject: Ty, protocol: DeclId) -> bool {
        let cx = self.cx;
        if cx.associated_type_named(protocol, "Failure".into()).is_some() {
            return self.may_fail(subject, 0);
        }
        let Some(conformance) = subject.nominal_decl().and_then(|nominal| cx.nominal_conformance(nominal, protocol))
        else {
            return true;
        };
        cx.value_requirements(protocol)
            .filter_map(|requirement| cx.value_witness(conformance, requirement))
            .any(|witness| cx.interface_type(witness.decl).as_function().is_some_and(FunctionType::throws))
    }

    /// Whether an asynchronous sequence or iterator may throw. One that rethrows from several bases has `any Error`
    /// for its `Failure`, but throws only if one of them does.
    pub(super) fn may_fail(self, subject: Ty, depth: usize) -> bool {
        let (cx, failure) = (self.cx, "Failure".into());
        if cx.member_type(subject, failure, self.signature).is_never() {
            return false;
        }
        let Some((nominal, arguments)) = subject.as_nominal().filter(|_| depth < MAX_DEPTH) else { return true };
        let through = |base: Ty| self.may_fail(cx.substitute_in(base, nominal, arguments, self.signature), depth + 1);
        let protocol = cx.known(Known::AsyncIteratorProtocol);
        let Some(conformance) = cx.nominal_conformance(nominal, protocol) else {
            return cx.type_witness(nominal, "AsyncIterator".into()).is_none_or(through);
        };
        if let Some(&TyKind::Member { base, name }) = cx.type_witness(nominal, failure).map(Ty::kind) {
            return name != failure || through(base);
        }
        let next = cx.member_with_full_name(protocol, "next()").and_then(|next| cx.value_witness(conformance, next));
        let rethrows =
            |&next: &DeclId| cx.decl(next).has(DeclFlags::RETHROWS) && cx.parent_nominal(next) == Some(nominal);
        next.map(|next| next.decl)
            .filter(rethrows)
            .is_none_or(|next| cx.rethrowing_conformances(next).any(|(base, _)| through(base)))
    }

    pub(super) fn is_rethrowing(self, protocol: DeclId) -> bool {
        self.cx.decl(protocol).attribute("rethrows").is_some()
    }
}
