//! The types that follow from an operand's by a fixed rule, once that is known.

use apus_types::{Ty, TyKind};

use super::constraint::{Conversion, Derivation, Kind, Outcome, Reason};
use super::forms::escaping;
use super::packs::expansion_of;
use super::rewrites::Rewrite;
use super::score::Penalty;
use super::system::System;
use super::tree::{NodeId, NodeKind};
use super::variables::as_var;

/// What becomes of an implicitly unwrapped optional.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unwrapping {
    Kept,
    Forced,
}

impl System<'_> {
    pub fn derive(&mut self, node: NodeId, operand: Ty, result: Ty, rule: Derivation) -> Outcome {
        let operand = self.vars.shallow(operand);
        if as_var(operand).is_some() {
            return self.suspend(node, Kind::Derived { operand, result, rule });
        }
        let derived = match (rule, operand.kind()) {
            (Derivation::Receives, _) => {
                self.note_explicit_base(node, operand);
                return self.convert(node, result, operand, Conversion::Plain);
            }
            (Derivation::Flattened, _) => operand.optional_payload().unwrap_or_else(|| {
                if matches!(self.tree[node].kind, NodeKind::TryOptional(_)) {
                    self.penalize(Penalty::ValueToOptional);
                }
                operand
            }),
            (Derivation::TypeOf, _) if operand.is_existential() => Ty::existential_metatype(operand),
            (Derivation::TypeOf, _) => Ty::metatype(operand),
            (Derivation::Escaping, TyKind::Function(_)) => escaping(operand),
            (Derivation::Escaping, _) => return Reason::NotCallable(operand).at(node),
            (Derivation::TupleElement(index), TyKind::Tuple(elements))
                if elements
                    .get(..=index)
                    .is_some_and(|before| !before.iter().any(|element| element.ty.is_pack_expansion())) =>
            {
                elements[index].ty
            }
            (Derivation::PackPattern | Derivation::PackCount, _) => {
                let Some((pattern, count)) = expansion_of(operand) else { return Reason::NotPack.at(node) };
                if rule == Derivation::PackPattern { pattern } else { count }
            }
            (Derivation::TupleElement(index), _) => {
                let rewrite = self.facts.dynamic_member(operand, index.to_string().as_str().into());
                self.rewrites.extend(rewrite.map(|rewrite| (node, rewrite)));
                return Reason::NoMember(operand).at(node);
            }
        };
        self.produce(node, derived, result)
    }

    /// Notes that the `.name` at the start of a chain may be one that a protocol has for `Self == base`.
    fn note_explicit_base(&mut self, node: NodeId, base: Ty) {
        let first = self.tree.chain(node).find(|&link| self.tree.is_implicit_member(link));
        let name = first.and_then(|first| self.tree.reference(first)).map(|member| member.name);
        let is_for_protocol = |name| {
            let members = self.members(Ty::metatype(base), name);
            members.iter().any(|it| it.shape.is_in_protocol() && it.shape.requirements.len() > 1)
        };
        if !base.has_var() && !base.is_existential() && name.is_some_and(is_for_protocol) {
            self.rewrites.push((node, Rewrite::ExplicitBase(base)));
        }
    }

    pub fn require_unwrappable(&mut self, node: NodeId, declared: Ty, result: Ty) -> Outcome {
        let result = self.vars.shallow(result);
        match as_var(result) {
            Some(var) if !self.vars.info(var).is_exact => self.suspend(node, Kind::Unwrappable { declared, result }),
            _ if result.optional_payload().is_some() => {
                self.unwrap_implicitly(node, declared, result, Unwrapping::Kept)
            }
            _ => self.unwrap_implicitly(node, declared, result, Unwrapping::Forced),
        }
    }

    pub fn unwrap_implicitly(&mut self, node: NodeId, declared: Ty, result: Ty, unwrapping: Unwrapping) -> Outcome {
        match self.vars.shallow(declared).optional_payload() {
            Some(payload) if unwrapping == Unwrapping::Forced => {
                self.penalize(Penalty::ForceUnwrap);
                self.produce(node, payload, result)
            }
            _ => self.produce(node, declared, result),
        }
    }
}
