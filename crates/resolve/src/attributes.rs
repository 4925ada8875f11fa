//! Attributes that name a type: property wrappers and result builders.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::{self, AccessorKind, AttributeArguments};
use apus_types::{Context, Decl, DeclFlags, DeclId, DeclKind, Implicit, Ty};
use ustr::Ustr;

use crate::{Resolver, Scope, Syntax};

const BUILDER: &str = "@builder";

/// `position` is that of a parameter, or `None` for the declaration itself.
fn builder_alias(position: Option<usize>) -> Ustr {
    position.map_or(BUILDER.into(), |index| format!("{BUILDER}{index}").as_str().into())
}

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
        &'a self,
        scope: Scope,
        attributes: &'static [ast::Attribute],
        role: DeclFlags,
    ) -> impl Iterator<Item = (&'static ast::Attribute, DeclId)> + 'a {
        attributes.iter().filter_map(move |attribute| {
            let AttributeArguments::Custom { ty, .. } = &attribute.arguments else { return None };
            let named = self.referenced(scope, ty).into_iter().find(|&named| self.cx.decl(named).has(role))?;
            Some((attribute, named))
        })
    }

    /// What to say at a use of an unavailable or deprecated declaration, with the reason that its attribute gives.
    pub fn availability_message(&self, decl: DeclId) -> String {
        let decl = self.cx.decl(decl);
        let status = if decl.has(DeclFlags::UNAVAILABLE) { "unavailable" } else { "deprecated" };
        let explanations = decl.attribute("available").into_iter().flat_map(|attribute| attribute.args.chunks_exact(2));
        let reasons = explanations
            .map(|pair| if pair[0] == "renamed" { format!(": use '{}'", pair[1]) } else { format!(": {}", pair[1]) });
        format!("'{}' is {status}{}", decl.full_name(), reasons.collect::<String>())
    }

    /// What to report at a use of an unavailable or deprecated declaration. What is itself so may use it, and
    /// derived code may use what is deprecated.
    pub fn availability_diagnostic(&self, scope: Scope, decl: DeclId, span: Span) -> Option<Diagnostic> {
        let status = self.cx.decl(decl).flags & (DeclFlags::UNAVAILABLE | DeclFlags::DEPRECATED);
        let is_unavailable = status.contains(DeclFlags::UNAVAILABLE);
        let excuse = if is_unavailable { DeclFlags::UNAVAILABLE } else { status | DeclFlags::UNAVAILABLE };
        // Only the storage of a wrapper or of a pattern has written code.
        let is_derived = |implicit| !matches!(implicit, Implicit::WrapperStorage(_) | Implicit::PatternValue(_));
        let excuses = |outer: &Decl| outer.has(excuse) || (!is_unavailable && outer.implicit.is_some_and(is_derived));
        let is_excused = || self.enclosing(scope).any(|outer| excuses(self.cx.decl(outer)));
        let report = if is_unavailable { Diagnostic::error } else { Diagnostic::warning };
        (!status.is_empty() && !is_excused()).then(|| report(span, self.availability_message(decl)))
    }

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
        matches!(self.syntax(property), Syntax::Var(_, binding) if binding.initializer.is_some())
            || (!(is_complete && self.wrappers(property).first().is_some_and(|first| has_arguments(first)))
                && self
                    .wrapper_types(property)
                    .all(|(attribute, wrapper)| accepts_wrapped_value(cx, wrapper, attribute)))
    }

    /// The type of `$x`.
    pub(crate) fn projection_type(&self, property: DeclId) -> Option<Ty> {
        let cx = self.cx;
        let (wrapper, signature) = (cx.interface_type(self.wrapper_storage(property)?), cx.generic_signature(property));
        let &projected = cx.members_named(wrapper.nominal_decl()?, "projectedValue".into()).first()?;
        let arguments = cx.context_substitutions(wrapper, projected, signature)?;
        Some(cx.substituted_type(projected, arguments, signature).with_dynamic_self(wrapper))
    }

    /// The builder for the body of a function or a getter: its own, or that of a requirement that it satisfies.
    /// In terms of the declaration's generic parameters.
    pub fn result_builder(&self, decl: DeclId) -> Option<Ty> {
        let cx = self.cx;
        self.written_result_builder(decl).or_else(|| {
            let nominal = cx.parent_nominal(decl).filter(|_| cx.requirement_protocol(decl).is_none())?;
            let (base, signature) = (cx.self_type(decl), cx.generic_signature(decl));
            let protocols = cx.conformances(nominal).iter().map(|conformance| conformance.protocol);
            let named = protocols.flat_map(|protocol| cx.members_named(protocol, cx.decl(decl).name)).copied();
            named
                .filter(|&other| cx.requirement_protocol(other).is_some() && self.have_same_name(decl, other))
                .find_map(|requirement| {
                    let builder = self.written_result_builder(requirement)?;
                    Some(cx.substitute_in(builder, requirement, apus_types::List::new(&[base]), signature))
                })
        })
    }

    /// Records the builders of a declaration and of its parameters for other modules, which have no syntax to read:
    /// each becomes a type alias inside the declaration, named by `builder_alias`.
    pub(crate) fn declare_builders(&self, decl: DeclId) {
        let syntax = self.syntax(decl);
        let own = syntax
            .decl()
            .filter(|_| self.cx.requirement_protocol(decl).is_some())
            .map(|source| (None, &source.attributes));
        let params = syntax.params().iter().enumerate().map(|(index, param)| (Some(index), &param.attributes));
        for (position, attributes) in own.into_iter().chain(params) {
            if self.custom_attributes(self.scope_of(decl), attributes, DeclFlags::RESULT_BUILDER).next().is_some() {
                self.cx.add_decl(Decl {
                    span: self.span(decl),
                    ..Decl::new(DeclKind::TypeAlias, builder_alias(position), Some(decl))
                });
            }
        }
    }

    /// The type of an alias that `declare_builders` made.
    pub(crate) fn aliased_builder(&self, alias: DeclId) -> Option<Ty> {
        let Decl { name, parent, .. } = *self.cx.decl(alias);
        match name.strip_prefix(BUILDER)?.parse() {
            Ok(index) => self.parameter_result_builder(parent?, index),
            Err(_) => self.written_result_builder(parent?),
        }
    }

    fn imported_builder(&self, decl: DeclId, position: Option<usize>) -> Option<Ty> {
        let alias =
            self.cx.children(decl).iter().find(|&&child| self.cx.decl(child).name == builder_alias(position))?;
        Some(self.cx.interface_type(*alias))
    }

    pub(crate) fn written_result_builder(&self, decl: DeclId) -> Option<Ty> {
        if decl.module != self.cx.module() {
            return self.imported_builder(decl, None);
        }
        let syntax = self.syntax(decl);
        let getter = syntax.accessors().iter().find(|accessor| accessor.kind == AccessorKind::Get);
        self.builder_among(decl, &syntax.decl()?.attributes).or_else(|| self.builder_among(decl, &getter?.attributes))
    }

    /// The builder for a closure passed to one parameter, in terms of the declaration's generic parameters.
    pub fn parameter_result_builder(&self, decl: DeclId, index: usize) -> Option<Ty> {
        let cx = self.cx;
        match cx.decl(decl).implicit {
            Some(Implicit::MemberwiseInit) => {
                self.written_result_builder(self.memberwise_properties(cx.parent_nominal(decl)?).nth(index)?)
            }
            Some(Implicit::InheritedInit(inherited)) => {
                let signature = cx.generic_signature(decl);
                let arguments = self.inherited_arguments(decl, inherited, signature)?;
                Some(cx.substitute_in(
                    self.parameter_result_builder(inherited, index)?,
                    inherited,
                    arguments,
                    signature,
                ))
            }
            _ if decl.module != cx.module() => self.imported_builder(decl, Some(index)),
            _ => self.builder_among(decl, &self.syntax(decl).params().get(index)?.attributes),
        }
    }

    fn builder_among(&self, decl: DeclId, attributes: &'static [ast::Attribute]) -> Option<Ty> {
        let scope = self.scope_of(decl);
        let (attribute, _) = self.custom_attributes(scope, attributes, DeclFlags::RESULT_BUILDER).next()?;
        let AttributeArguments::Custom { ty, .. } = &attribute.arguments else { return None };
        Some(self.resolve_type(scope, ty))
    }

    /// Whether the memberwise initializer takes a closure for a property and stores what that returns, as it does for
    /// `@Builder var content: Content`.
    pub fn is_built_in_initializer(&self, property: DeclId) -> bool {
        self.cx.decl(property).kind == DeclKind::Var
            && self.written_result_builder(property).is_some()
            && self.cx.interface_type(property).as_function().is_none()
    }
}
