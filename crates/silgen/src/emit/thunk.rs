//! The functions in witness tables and vtables, which have a slot's signature and call what fills it.

use apus_diagnostics::Span;
use apus_sil::{Attributes, Inlining, LoadMode, Op, Ownership, Signature, Typing};
use apus_types::{Callable, DeclId, DeclKind, Entry, Ty, Witness};

use super::call::Dispatch;
use super::{Emitter, Family};

fn attributes() -> Attributes {
    Attributes { inlining: Inlining::Transparent, ..Attributes::default() }
}

/// Whether a member's type has `Self` where the conformance has fixed it to the conforming class, as in `Slice<Self>`.
fn fixes_self(ty: Ty) -> bool {
    let has_self = |part: Ty| part.as_nominal().is_some_and(|(_, arguments)| arguments.contains(&Ty::protocol_self()));
    ty.contains(|part| part.optional_payload().is_none() && has_self(part))
}

impl<'a> Family<'a> {
    pub(super) fn define_witness(&'a self, conformer: DeclId, slot: Callable, span: Span) {
        let cx = self.unit.cx;
        let conformance =
            cx.requirement_protocol(slot.decl).and_then(|protocol| cx.nominal_conformance(conformer, protocol));
        let Some(conformance) = conformance else { return };
        let Some(witness) = cx.value_witness(conformance, slot.decl) else { return };
        let typing = Typing::new(cx, cx.witness_signature(conformance, slot.decl));
        let signature =
            apus_sil::signature(cx, slot).substitute(typing, cx.requirement_substitutions(conformance, slot.decl));
        let witness = Witness { substitutions: witness.substitutions.map(|ty| typing.lower(ty)), ..witness };
        self.define(self.origin.into(), signature, attributes(), span, |thunk| {
            let is_default = cx.parent_nominal(witness.decl).is_some_and(|parent| cx.is_protocol(parent));
            let witness = if is_default
                && !fixes_self(cx.interface_type(witness.decl))
                && self.unit.may_have_subclasses(conformer)
            {
                thunk.with_dynamic_self(witness)
            } else {
                witness
            };
            thunk.pass_on(slot, witness, Dispatch::Dynamic);
        });
    }

    pub(super) fn define_override(&'a self, implementation: Callable, slot: Callable, span: Span) {
        let (cx, decl) = (self.unit.cx, implementation.decl);
        let typing = Typing::new(cx, cx.generic_signature(decl));
        let (class, identity) = (typing.lower(cx.self_type(decl)), cx.identity(typing.generics));
        let Some(substitutions) = cx.override_substitutions(class, decl, identity, slot.decl, typing.generics) else {
            return;
        };
        let mut signature = apus_sil::signature(cx, slot).substitute(typing, substitutions);
        if let Some(base) = signature.params.last_mut() {
            base.ty = if base.ty.metatype_instance().is_some() { Ty::metatype(class) } else { class };
        }
        let witness = Witness { decl, substitutions: identity };
        self.define(self.origin.into(), signature, attributes(), span, |thunk| {
            thunk.pass_on(slot, witness, Dispatch::Static)
        });
    }
}

impl Emitter<'_> {
    /// The body of a function that has none, but names the symbol of another.
    pub(super) fn stand_for(&mut self, declaration: DeclId, definition: DeclId) {
        let defined = apus_sil::signature(self.cx, Callable::new(definition, Entry::Body));
        let shape = |signature: &Signature| {
            (
                signature.generics.params.len(),
                signature.params.clone(),
                signature.result,
                signature.thrown,
                signature.is_async,
            )
        };
        if shape(&defined) != shape(&self.signature) {
            let (own, other) = (self.cx.decl(declaration).full_name(), self.cx.decl(definition).full_name());
            return self.error(format!("'{own}' names the symbol of '{other}', which has another type"));
        }
        let target = self.target(
            Callable::new(definition, Entry::Body),
            self.cx.identity(self.signature.generics),
            Dispatch::Static,
        );
        let arguments = self.parameters();
        let result = self.invoke(&target, arguments, None);
        self.return_value(result);
    }

    /// Subclasses share a class's witness table, so a protocol extension must be told which of them `Self` is.
    fn with_dynamic_self(&mut self, witness: Witness) -> Witness {
        let (Some(&base), Some((&class, own))) = (self.b.body.params().last(), witness.substitutions.split_first())
        else {
            return witness;
        };
        let base =
            if self.b.body.ownership(base) == Ownership::Address { self.b.load(base, LoadMode::Borrow) } else { base };
        let metatype = match self.b.ty(base).metatype_instance() {
            Some(_) => base,
            None => self.b.owned(Op::DynamicType, &[base], Ty::metatype(class)),
        };

        let substitutions = [self.open_class(metatype, class)].into_iter().chain(own.iter().copied()).collect();
        Witness { substitutions, ..witness }
    }

    fn pass_on(&mut self, slot: Callable, Witness { decl, substitutions }: Witness, dispatch: Dispatch) {
        let kind = self.cx.decl(decl).kind;
        self.assume_executor(slot.decl);
        if kind.is_storage() {
            let request = self.request(slot.entry, decl, substitutions, dispatch);
            return self.serve(request);
        }
        let mut arguments = self.parameters();
        let base = arguments.pop();
        let result = if kind == DeclKind::Case {
            let ty = self.b.typing.substitute(self.cx.self_type(decl), self.cx.generic_signature(decl), substitutions);
            self.enum_case(decl, arguments, ty)
        } else {
            let entry = if kind == DeclKind::Init { Entry::Allocate } else { Entry::Body };
            self.switch_to(self.executor_of(decl, |index| Some(arguments[index].value), base.map(|base| base.value)));
            let target = self.target(Callable::new(decl, entry), substitutions, dispatch);
            self.invoke(&target, arguments, base)
        };
        self.return_value(result);
    }
}
