//! Result builders: which one applies to a body or to a closure argument.

use apus_syntax::ast::{self, AccessorKind, AttributeArguments};
use apus_types::{Decl, DeclFlags, DeclId, DeclKind, Implicit, List, Ty};
use ustr::Ustr;

use crate::Resolver;

const BUILDER: &str = "@builder";

/// `position` is that of a parameter, or `None` for the declaration itself.
fn builder_alias(position: Option<usize>) -> Ustr {
    position.map_or(BUILDER.into(), |index| format!("{BUILDER}{index}").as_str().into())
}

impl Resolver {
    /// The builder for the body of a function or a getter: its own, or that of a requirement that it satisfies.
    /// In terms of the declaration's generic parameters.
    pub fn result_builder(&self, decl: DeclId) -> Option<Ty> {
        self.written_result_builder(decl).or_else(|| self.required_result_builder(decl))
    }

    fn required_result_builder(&self, decl: DeclId) -> Option<Ty> {
        let cx = self.cx;
        let nominal = cx.parent_nominal(decl).filter(|_| cx.requirement_protocol(decl).is_none())?;
        let (base, signature) = (cx.self_type(decl), cx.generic_signature(decl));
        let protocols = cx.conformances(nominal).iter().map(|conformance| conformance.protocol);
        self.requirements_named_like(decl, protocols).find_map(|requirement| {
            let builder = self.written_result_builder(requirement)?;
            Some(cx.substitute_in(builder, requirement, List::new(&[base]), signature))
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
        let getter = syntax.accessor(AccessorKind::Get);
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
                let builder = self.parameter_result_builder(inherited, index)?;
                Some(cx.substitute_in(builder, inherited, arguments, signature))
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
    pub(crate) fn is_built_in_initializer(&self, property: DeclId) -> bool {
        self.cx.decl(property).kind == DeclKind::Var
            && self.written_result_builder(property).is_some()
            && self.cx.interface_type(property).as_function().is_none()
    }
}
