//! Types that are written with protocols: `any P`, `some P`, `P & Q`, `P<T>` and `~Copyable`.

use apus_syntax::ast::{Ident, TypeKind, TypeRepr};
use apus_types::{Ability, AssociatedConstraint, DeclId, Existential, List, Ty, TyKind};

use super::Lowering;

impl Lowering<'_> {
    pub(super) fn existential(&mut self, constraint: &TypeRepr) -> Ty {
        let ty = self.lower(constraint);
        match constraint.kind {
            _ if ty.is_existential() || ty.has_error() => ty,
            TypeKind::Composition(_) => ty,
            TypeKind::Optional(_) | TypeKind::ImplicitlyUnwrapped(_) => {
                self.error(constraint.span, "an optional 'any' type needs parentheses: '(any P)?'")
            }
            _ => self.error(constraint.span, format!("'any' applies only to a protocol, not to '{}'", self.text(ty))),
        }
    }

    /// `~Copyable` takes a requirement away, so as a constraint it adds none.
    pub(super) fn inverse(&mut self, inverted: &TypeRepr) -> Ty {
        let name = match &inverted.kind {
            TypeKind::Named { name, .. } => name.name.as_str(),
            _ => "",
        };
        match name {
            "Copyable" | "Escapable" => Ty::new(TyKind::Existential(Existential {
                is_noncopyable: name == "Copyable",
                is_nonescapable: name == "Escapable",
                ..Existential::default()
            })),
            "BitwiseCopyable" => Ty::any(),
            _ => self
                .error(inverted.span, "only 'Copyable', 'Escapable' and 'BitwiseCopyable' can be suppressed with '~'"),
        }
    }

    pub(super) fn composition(&mut self, parts: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        let mut whole = Existential::default();
        for part in parts {
            let ty = self.lower(part);
            let added = match *ty.kind() {
                TyKind::Existential(existential) => existential,
                TyKind::Nominal { decl, .. } if cx.is_class(decl) => {
                    Existential { superclass: Some(ty), ..Existential::default() }
                }
                TyKind::Error => return ty,
                _ => return self.error(part.span, format!("'{}' is neither a protocol nor a class", self.text(ty))),
            };
            if whole.superclass.zip(added.superclass).is_some_and(|(first, second)| first != second) {
                return self.error(part.span, "a composition can contain only one class");
            }
            whole = Existential {
                protocols: whole.protocols.into_iter().chain(added.protocols).collect(),
                superclass: whole.superclass.or(added.superclass),
                any_object: whole.any_object || added.any_object,
                constraints: whole.constraints.into_iter().chain(added.constraints).collect(),
                is_noncopyable: whole.is_noncopyable || added.is_noncopyable,
                is_nonescapable: whole.is_nonescapable || added.is_nonescapable,
            };
        }
        let requires = |ability| {
            whole.any_object
                || whole.superclass.is_some()
                || whole.protocols.iter().any(|&protocol| cx.protocol_requires(protocol, ability))
        };
        match Ability::ALL.into_iter().find(|&ability| whole.suppresses(ability) && requires(ability)) {
            Some(ability) => {
                self.error(parts[0].span, format!("another part of this composition requires '{}'", ability.name()))
            }
            None => cx.existential(whole),
        }
    }

    pub(super) fn parameterized_protocol(&mut self, protocol: DeclId, name: Ident, written: &[TypeRepr]) -> Ty {
        let cx = self.resolver.cx;
        let primaries = cx.decl(protocol).primary_associated_types();
        if written.is_empty() {
            return Ty::protocol(protocol);
        }
        if written.len() != primaries.len() {
            return self.wrong_argument_count(name, primaries.len(), written.len());
        }
        let constraints =
            primaries.iter().zip(written).map(|(&name, ty)| AssociatedConstraint { name, ty: self.lower(ty) });
        cx.existential(Existential {
            protocols: List::new(&[protocol]),
            constraints: constraints.collect(),
            ..Existential::default()
        })
    }

    /// `some P` is a generic parameter among a declaration's parameters, and an opaque type in its result.
    pub(super) fn opaque(&mut self, repr: &TypeRepr) -> Ty {
        let cx = self.resolver.cx;
        if let Some(decl) = self.scope.decl {
            let syntax = self.resolver.syntax(decl);
            let position = |all: Vec<&TypeRepr>| all.iter().position(|part| part.span == repr.span);
            let params = cx.generic_params(decl);
            if let Some(position) = position(syntax.opaque_params()) {
                let first = params.params.len() - cx.decl(decl).generic_params.len() + syntax.generic_params().len();
                return self.reduce(params.params[first + position].ty());
            }
            if let Some(position) = position(syntax.opaque_results()) {
                let args = params.param_types().map(|param| self.reduce(param));
                return Ty::new(TyKind::Opaque { decl, index: position as u16, args });
            }
        }
        self.hole().unwrap_or_else(|| {
            self.error(
                repr.span,
                "'some' is only allowed in the type of a property, a parameter or a function's result",
            )
        })
    }
}
