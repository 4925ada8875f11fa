//! Code that is part of its module's interface, and so may use only what clients could be shown.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_types::{Access, DeclFlags, DeclId, DeclKind, ModuleId};

use crate::overrides::with_overridden;
use crate::relations::any_ancestor_has;
use crate::{Resolver, Scope, Syntax};

/// Why a piece of code is shown to clients.
#[derive(Clone, Copy)]
pub struct Inlined {
    owner: DeclId,
    /// What to call the code in a message.
    place: &'static str,
}

fn inlines_body(attributes: &[ast::Attribute]) -> bool {
    attributes
        .iter()
        .any(|attribute| matches!(attribute.name.name.as_str(), "inlinable" | "_alwaysEmitIntoClient" | "_transparent"))
}

impl Resolver {
    /// Whether a declaration is public or `@usableFromInline`, like all the types around it.
    pub(crate) fn is_usable_from_inline(&self, id: DeclId) -> bool {
        let (cx, decl) = (self.cx, self.cx.decl(id));
        let follows_parent =
            decl.kind == DeclKind::Case || decl.kind == DeclKind::Deinit || cx.requirement_protocol(id).is_some();
        let is_marked = decl.has(DeclFlags::USABLE_FROM_INLINE);
        (follows_parent || is_marked || decl.access >= Access::Public)
            && cx.parent_nominal(id).is_none_or(|owner| self.is_usable_from_inline(owner))
    }

    /// Whether the code at `span` is shown to clients. The library's is all compiled along with them.
    pub fn inlined_at(&self, scope: Scope, span: Span) -> Option<Inlined> {
        let cx = self.cx;
        if cx.module() == ModuleId::SWIFT {
            return None;
        }
        let is_value = |&decl: &DeclId| !cx.decl(decl).kind.is_type() && cx.decl(decl).kind != DeclKind::Extension;
        let owner =
            self.enclosing(scope).filter(is_value).last().filter(|&owner| !cx.decl(owner).has(DeclFlags::LOCAL))?;
        let (decl, syntax) = (cx.decl(owner), self.syntax(owner));
        let in_inlined_accessor =
            |accessor: &ast::Accessor| accessor.span.contains(span) && inlines_body(&accessor.attributes);
        let in_default = |param: &ast::Param| param.default.as_ref().is_some_and(|value| value.span.contains(span));
        let is_frozen =
            |parent: DeclId| cx.decl(parent).kind == DeclKind::Struct && cx.decl(parent).attribute("frozen").is_some();
        let is_field = decl.storage.is_plain() && !decl.is_static() && matches!(syntax, Syntax::Var(..));
        let (place, shown) = match () {
            () if inlines_body(&syntax.decl()?.attributes) || syntax.accessors().iter().any(in_inlined_accessor) => {
                ("an '@inlinable' body", owner)
            }
            () if syntax.params().iter().any(in_default) => ("a default argument", owner),
            () if is_field => {
                ("a stored property of a '@frozen' struct", decl.parent.filter(|&parent| is_frozen(parent))?)
            }
            () => return None,
        };
        self.is_usable_from_inline(shown).then_some(Inlined { owner, place })
    }

    /// Reports the use of a declaration, or of its setter, that clients cannot be shown.
    pub fn check_inlined_use(&self, inlined: Inlined, used: DeclId, is_write: bool, span: Span) {
        let (cx, decl) = (self.cx, self.cx.decl(used));
        let is_local = any_ancestor_has(cx, used, DeclFlags::LOCAL);
        // An override is reached through what it overrides, and an implicit member is as visible as its type.
        let is_in_usable_type = || cx.parent_nominal(used).is_none_or(|owner| self.is_usable_from_inline(owner));
        let is_usable = (decl.implicit.is_some() && is_in_usable_type())
            || with_overridden(cx, used).any(|member| self.is_usable_from_inline(member));
        let has_hidden_setter = decl.storage.setter_access.is_some_and(|access| {
            access < Access::Public && !decl.has(DeclFlags::USABLE_FROM_INLINE) && !self.has_usable_setter(used)
        });
        let (name, place) = (decl.full_name(), inlined.place);
        let message = match () {
            () if is_local || used.module == ModuleId::SWIFT => return,
            () if !is_usable => format!("'{name}' cannot be used in {place}; make it public or '@usableFromInline'"),
            () if is_write && has_hidden_setter => {
                format!("the setter of '{name}' is not public, so it cannot be used in {place}")
            }
            () if self.is_spi(used) && !self.is_spi(inlined.owner) => {
                format!("'{name}' is '@_spi', so it cannot be used in {place}")
            }
            () if self.import_access(used, span.file) < Access::Public => format!(
                "'{name}' cannot be used in {place}, as '{}' is not imported as public",
                cx.module_name(used.module)
            ),
            () => return,
        };
        self.diagnostics.error(span, message);
    }

    fn has_usable_setter(&self, storage: DeclId) -> bool {
        let mut attributes = self.syntax(storage).accessors().iter().flat_map(|accessor| &accessor.attributes);
        attributes.any(|attribute| matches!(attribute.name.name.as_str(), "usableFromInline" | "inlinable"))
    }
}
