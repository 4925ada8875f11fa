//! Casts whose outcome the types decide.

use apus_sil::optional::{NONE, SOME};
use apus_sil::{Inst, Mode, Op, Value};
use apus_types::{DeclId, Ty, TyKind};

use super::Simplifier;

impl Simplifier<'_, '_> {
    pub(super) fn fold_cast(&mut self, inst: &Inst) -> Option<Value> {
        let (operand, result) = (inst.args[0], self.builder.ty(inst.result()));
        let is_forced = inst.op == Op::ForcedCast;
        let (source, target) = (self.builder.ty(operand), if is_forced { result } else { result.optional_payload()? });
        if !self.always_casts(source, target)? {
            return (!is_forced).then(|| self.builder.make_enum(result, NONE, None, Mode::Take));
        }
        let mut value = self.builder.copy(operand);
        if source != target {
            value = self.builder.owned(Op::Erase, &[value], target);
        }
        Some(if is_forced { value } else { self.builder.make_enum(result, SOME, Some(value), Mode::Take) })
    }

    /// Whether the cast always succeeds or always fails; `None` when that depends on the value.
    fn always_casts(&self, source: Ty, target: Ty) -> Option<bool> {
        if source == target {
            return Some(true);
        }
        let typing = self.builder.typing;
        // A class that stands for a value type converts where its cast would fail.
        if typing
            .cx
            .library_decl("_Bridged")
            .is_some_and(|bridged| typing.cx.conforms(source, bridged, typing.generics))
        {
            return None;
        }
        let source_decl = source
            .nominal_decl()
            .filter(|&decl| source.is_concrete() && self.is_exact(source) && !self.casts_by_content(decl))?;
        match *target.kind() {
            TyKind::Nominal { decl, .. }
                if decl != source_decl && !typing.cx.is_class(decl) && !self.casts_by_content(decl) =>
            {
                Some(false)
            }
            TyKind::Existential(existential)
                if existential.constraints.is_empty() && !typing.cx.is_class_bound(target, typing.generics) =>
            {
                Some(
                    existential.protocols.iter().all(|&protocol| typing.cx.conforms(source, protocol, typing.generics)),
                )
            }
            _ => None,
        }
    }

    /// Whether a cast looks inside values of the type.
    fn casts_by_content(&self, decl: DeclId) -> bool {
        decl == DeclId::OPTIONAL || self.builder.typing.cx.is_known(decl, apus_types::Known::AnyHashable)
    }
}
