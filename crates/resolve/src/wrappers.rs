//! Property wrappers: which a property has, and how they are initialized.

use apus_syntax::ast::{self, AttributeArguments};
use apus_types::{Context, DeclFlags, DeclId, Implicit, Ty};

use crate::attributes::arguments;
use crate::{Resolver, Syntax};

/// Whether an initializer's first parameter is `wrappedValue:`.
pub(crate) fn takes_wrapped_value(cx: &Context, init: DeclId) -> bool {
    cx.decl(init).labels().next().flatten().is_some_and(|label| label == "wrappedValue")
}

/// Whether a value and the attribute's arguments are enough to make a wrapper.
pub(crate) fn accepts_wrapped_value(cx: &Context, wrapper: DeclId, attribute: &ast::Attribute) -> bool {
    let fits =
        |&init: &DeclId| takes_wrapped_value(cx, init) && required_count(cx, init) <= 1 + arguments(attribute).len();
    cx.members_named(wrapper, "init".into()).iter().any(fits)
}

/// How many arguments a call must give.
pub(crate) fn required_count(cx: &Context, function: DeclId) -> usize {
    cx.decl(function).params.iter().filter(|param| param.default.is_none() && !param.is_variadic).count()
}

/// The property as it is written: `x` for the storage `_x` of a wrapper.
pub(crate) fn written_property(cx: &Context, stored: DeclId) -> DeclId {
    match cx.decl(stored).implicit {
        Some(Implicit::WrapperStorage(wrapped)) => wrapped,
        _ => stored,
    }
}

impl Resolver {
    /// The wrappers of a property, outermost first.
    pub fn wrappers(&self, property: DeclId) -> Vec<&'static ast::Attribute> {
        self.wrapper_types(property).map(|(attribute, _)| attribute).collect()
    }

    fn wrapper_types(&self, property: DeclId) -> impl Iterator<Item = (&'static ast::Attribute, DeclId)> + '_ {
        let attributes = self.syntax(property).decl().map_or(&[][..], |decl| &decl.attributes);
        self.custom_attributes(self.scope_of(property), attributes, DeclFlags::PROPERTY_WRAPPER)
    }

    /// `_x` of a wrapped property `x`.
    pub fn wrapper_storage(&self, property: DeclId) -> Option<DeclId> {
        let name = format!("_{}", self.cx.decl(property).name);
        let mut named = self.cx.members_named(self.cx.parent_nominal(property)?, name.as_str().into()).iter().copied();
        named.find(|&member| self.cx.decl(member).implicit == Some(Implicit::WrapperStorage(property)))
    }

    /// Whether the memberwise initializer takes the value of a wrapped property rather than its wrapper.
    pub fn is_initialized_by_wrapped_value(&self, property: DeclId) -> bool {
        let cx = self.cx;
        let has_arguments = |attribute: &ast::Attribute| {
            matches!(attribute.arguments, AttributeArguments::Custom { arguments: Some(_), .. })
        };
        let is_complete =
            self.wrapper_storage(property).is_some_and(|storage| cx.decl(storage).storage.has_initial_value);
        if matches!(self.syntax(property), Syntax::Var(_, binding) if binding.initializer.is_some()) {
            return true;
        }
        let is_made_by_attribute =
            is_complete && self.wrappers(property).first().is_some_and(|first| has_arguments(first));
        !is_made_by_attribute
            && self.wrapper_types(property).all(|(attribute, wrapper)| accepts_wrapped_value(cx, wrapper, attribute))
    }

    /// The type of `$x`.
    pub(crate) fn projection_type(&self, property: DeclId) -> Option<Ty> {
        let cx = self.cx;
        let (wrapper, signature) = (cx.interface_type(self.wrapper_storage(property)?), cx.generic_signature(property));
        let &projected = cx.members_named(wrapper.nominal_decl()?, "projectedValue".into()).first()?;
        let arguments = cx.context_substitutions(wrapper, projected, signature)?;
        Some(cx.substituted_type(projected, arguments, signature).with_dynamic_self(wrapper))
    }
}
