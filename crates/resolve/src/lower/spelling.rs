//! The rules about how a type is written that make no difference to what it means.

use apus_syntax::LanguageMode;
use apus_syntax::ast::{TypeKind, TypeRepr};

use crate::type_syntax::walk_type;
use crate::{Resolver, Scope};

impl Resolver {
    /// Checks the type of a value: a parameter, a result or a variable.
    pub(crate) fn check_spelling(&self, scope: Scope, repr: &TypeRepr) {
        let mut whole = repr;
        while let TypeKind::Specified { base, .. } | TypeKind::Paren(base) = &whole.kind {
            whole = base;
        }
        self.check_part_spelling(match &whole.kind {
            TypeKind::ImplicitlyUnwrapped(wrapped) => wrapped,
            _ => whole,
        });
        self.check_bare_protocols(scope, repr);
    }

    /// Checks a type that is not the whole type of a value.
    pub(crate) fn check_part_spelling(&self, repr: &TypeRepr) {
        walk_type(repr, &mut |part| match &part.kind {
            TypeKind::ImplicitlyUnwrapped(_)
                if matches!(self.language_mode(), LanguageMode::Swift5 | LanguageMode::Swift6) =>
            {
                self.diagnostics.error(
                    part.span,
                    "'!' applies only to the whole type of a variable, a parameter or a result; use '?'",
                )
            }
            TypeKind::Attributed { attributes, .. } => {
                for attribute in attributes
                    .iter()
                    .filter(|attribute| matches!(attribute.name.name.as_str(), "unchecked" | "retroactive"))
                {
                    self.diagnostics.error(
                        attribute.span,
                        format!("'@{}' applies only in an inheritance clause", attribute.name.name),
                    );
                }
            }
            _ => {}
        });
    }

    /// A protocol needs `any` to be a type if it has associated types, or under `ExistentialAny`. As with swiftc, leaving
    /// it out is a warning.
    pub(crate) fn check_bare_protocols(&self, scope: Scope, repr: &TypeRepr) {
        let cx = self.cx;
        let mut covered = Vec::new();
        walk_type(repr, &mut |part| match &part.kind {
            TypeKind::Existential(_) | TypeKind::Opaque(_) | TypeKind::Inverse(_) => covered.push(part.span),
            TypeKind::Named { base, name, .. } if !covered.iter().any(|span| span.contains(part.span)) => {
                covered.extend(base.as_ref().map(|base| base.span));
                let protocol = self.named_decl(scope, part, &mut Vec::new()).filter(|&named| cx.is_protocol(named));
                let has_associated_types = |protocol| {
                    cx.protocol_closure(protocol).iter().any(|&inherited| !cx.associated_types(inherited).is_empty())
                };
                if protocol.is_some_and(|protocol| self.has_feature("ExistentialAny") || has_associated_types(protocol))
                {
                    self.diagnostics.warning(
                        name.span,
                        format!("the protocol '{0}' is used as a type; write 'any {0}'", name.name),
                    );
                }
            }
            _ => {}
        });
    }
}
