//! Attributes that name a type: property wrappers, result builders and global actors.

use apus_syntax::ast::{self, AttributeArguments};
use apus_types::{DeclFlags, DeclId};

use crate::{Resolver, Scope};

/// Those of an attribute that names a type.
pub(crate) fn arguments(attribute: &ast::Attribute) -> &[ast::Argument] {
    match &attribute.arguments {
        AttributeArguments::Custom { arguments: Some(arguments), .. } => arguments,
        _ => &[],
    }
}

impl Resolver {
    /// The attributes that name a type with the flag `role`, each with that type.
    pub fn custom_attributes<'a>(
        &self,
        scope: Scope,
        attributes: &'a [ast::Attribute],
        role: DeclFlags,
    ) -> impl Iterator<Item = (&'a ast::Attribute, DeclId)> {
        attributes.iter().filter_map(move |attribute| {
            let AttributeArguments::Custom { ty, .. } = &attribute.arguments else { return None };
            let named = self.referenced(scope, ty).into_iter().find(|&named| self.cx.decl(named).has(role))?;
            Some((attribute, named))
        })
    }

    /// The global actor that one of the attributes names.
    pub fn global_actor(&self, scope: Scope, attributes: &[ast::Attribute]) -> Option<DeclId> {
        self.custom_attributes(scope, attributes, DeclFlags::GLOBAL_ACTOR).next().map(|(_, actor)| actor)
    }
}
