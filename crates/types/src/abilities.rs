//! Copying and escaping, which every type can do unless it says otherwise, and copying bit by bit.

use serde::{Deserialize, Serialize};

use crate::{
    Context, Convention, DeclFlags, DeclKind, Existential, GenericParam, GenericSignature, Known, ReferenceOwnership,
    Ty, TyKind,
};

/// A protocol that `~` suppresses.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Ability {
    Copy,
    Escape,
}

impl Ability {
    pub const ALL: [Ability; 2] = [Ability::Copy, Ability::Escape];

    pub fn protocol(self) -> Known {
        match self {
            Self::Copy => Known::Copyable,
            Self::Escape => Known::Escapable,
        }
    }

    pub fn name(self) -> &'static str {
        self.protocol().into()
    }

    pub fn adjective(self) -> &'static str {
        match self {
            Self::Copy => "copyable",
            Self::Escape => "escapable",
        }
    }

    /// The flag of a type or protocol that suppresses it.
    pub fn lack(self) -> DeclFlags {
        match self {
            Self::Copy => DeclFlags::NONCOPYABLE,
            Self::Escape => DeclFlags::NONESCAPABLE,
        }
    }
}

impl GenericParam {
    pub fn requires(&self, ability: Ability) -> bool {
        match ability {
            Ability::Copy => !self.allows_noncopyable,
            Ability::Escape => !self.allows_nonescapable,
        }
    }

    pub(crate) fn without(self, suppresses: impl Fn(Ability) -> bool) -> Self {
        Self { allows_noncopyable: suppresses(Ability::Copy), allows_nonescapable: suppresses(Ability::Escape), ..self }
    }
}

impl Existential {
    pub fn suppresses(&self, ability: Ability) -> bool {
        match ability {
            Ability::Copy => self.is_noncopyable,
            Ability::Escape => self.is_nonescapable,
        }
    }
}

/// Types nested deeper than this contain themselves, which is reported where they are declared.
const DEPTH_LIMIT: usize = 64;

impl Context {
    pub fn is_copyable(&self, ty: Ty, signature: GenericSignature) -> bool {
        self.has_ability(ty, Ability::Copy, signature)
    }

    pub fn is_escapable(&self, ty: Ty, signature: GenericSignature) -> bool {
        self.has_ability(ty, Ability::Escape, signature)
    }

    /// False for a type or parameter that suppresses the ability, and for a tuple or optional that holds one.
    pub fn has_ability(&self, ty: Ty, ability: Ability, signature: GenericSignature) -> bool {
        let has = |part: Ty| self.has_ability(part, ability, signature);
        match *ty.kind() {
            TyKind::Param { depth, index } => {
                let is_required =
                    signature.position(depth, index).is_none_or(|at| signature.params[at].requires(ability));
                is_required || {
                    let bounds = self.abstract_bounds(ty, signature);
                    bounds.is_class
                        || bounds.protocols.iter().any(|&protocol| self.protocol_requires(protocol, ability))
                }
            }
            TyKind::Existential(existential) => !existential.suppresses(ability),
            TyKind::Opened { existential, .. } => has(existential),
            TyKind::Opaque { decl, index, .. } => {
                self.opaque_bounds(decl).get(usize::from(index)).is_none_or(|&bound| has(bound))
            }
            TyKind::FixedArray { element, .. } => has(element),
            TyKind::Tuple(elements) => elements.iter().all(|element| has(element.ty)),
            TyKind::Nominal { decl, args } if self.decl(decl).has(ability.lack()) => {
                let conformance =
                    self.try_known(ability.protocol()).and_then(|protocol| self.nominal_conformance(decl, protocol));
                conformance.is_some_and(|conformance| {
                    let params = self.generic_params(conformance.context).params.into_iter();
                    params.zip(args).all(|(param, arg)| !param.requires(ability) || has(arg))
                })
            }
            _ => true,
        }
    }

    /// Whether all that conforms to a protocol has the ability.
    pub fn protocol_requires(&self, protocol: crate::DeclId, ability: Ability) -> bool {
        let decl = self.decl(protocol);
        // The library's markers ask for nothing but themselves.
        let is_bare_marker = decl.has(DeclFlags::MARKER) && protocol.module == crate::ModuleId::SWIFT;
        if is_bare_marker {
            self.is_known(protocol, ability.protocol())
                || (ability == Ability::Copy && self.is_known(protocol, Known::BitwiseCopyable))
        } else {
            !decl.has(ability.lack())
        }
    }

    /// Whether the values of a type hold no counted reference and need no deinitializer.
    pub fn is_bitwise_copyable(&self, ty: Ty, signature: GenericSignature) -> bool {
        self.is_bitwise_within(ty, signature, DEPTH_LIMIT)
    }

    fn is_bitwise_within(&self, ty: Ty, signature: GenericSignature, depth: usize) -> bool {
        let holds = |part: Ty| depth == 0 || self.is_bitwise_within(part, signature, depth - 1);
        match *ty.kind() {
            TyKind::Builtin(builtin) => {
                !matches!(builtin, crate::BuiltinType::NativeObject | crate::BuiltinType::TaggedObject)
            }
            TyKind::Function(function) => function.convention == Convention::C,
            TyKind::Tuple(elements) => elements.iter().all(|element| holds(element.ty)),
            TyKind::Pack(elements) => elements.into_iter().all(holds),
            TyKind::FixedArray { element: part, .. } | TyKind::PackExpansion { pattern: part, .. } => holds(part),
            TyKind::Nominal { decl, .. } if self.decl(decl).kind != DeclKind::Class => {
                let is_stated = self
                    .try_known(Known::BitwiseCopyable)
                    .and_then(|protocol| self.nominal_conformance(decl, protocol))
                    .is_some_and(|conformance| {
                        conformance.context.module != self.module()
                            && self.extension_requirements(conformance.context).is_empty()
                    });
                let field_holds = |&field: &_| {
                    self.decl(field).storage.reference == ReferenceOwnership::Unmanaged
                        || holds(self.field_type(ty, field, signature))
                };
                let case_holds =
                    |&case: &_| !self.is_indirect(case) && self.payload_type(ty, case, signature).is_none_or(holds);
                is_stated
                    || self.is_copyable(ty, signature)
                        && self.stored_properties(decl).iter().all(field_holds)
                        && self.enum_cases(decl).iter().all(case_holds)
            }
            TyKind::Metatype(_)
            | TyKind::ExistentialMetatype(_)
            | TyKind::Unmanaged(_)
            | TyKind::Error
            | TyKind::Var(_) => true,
            _ if ty.is_abstract() => self
                .protocols_of(ty, signature)
                .into_iter()
                .any(|protocol| self.is_known(protocol, Known::BitwiseCopyable)),
            _ => false,
        }
    }
}
