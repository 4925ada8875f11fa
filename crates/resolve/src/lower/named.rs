//! Types that are written as names: finds the declaration or the parameter that each means.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast::{Ident, TypeRepr};
use apus_types::{DeclId, Ty, TyKind};

use super::{Arguments, Lowering, Stage};
use crate::lookup::{Reach, TypeName};
use crate::relations::is_unbound_extension;

impl Lowering<'_> {
    pub(super) fn unqualified(&mut self, name: Ident, arguments: &[TypeRepr], reach: Reach) -> Ty {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let ty = match name.name.as_str() {
            "Any" => Ty::any(),
            "Self" => self.self_type(name.span),
            _ => match resolver.find_type(self.scope, name, reach) {
                Some(TypeName::Param(param)) => self.reduce(param),
                Some(TypeName::Free(decl)) if arguments.is_empty() && self.is_inside(decl) => {
                    self.reduce(cx.declared_type(decl))
                }
                Some(TypeName::Free(decl)) => {
                    let outer = cx.decl(decl).parent.map(|parent| cx.generic_params(parent).param_types());
                    let outer = outer.unwrap_or_default().into_iter().map(|param| self.reduce(param)).collect();
                    return self.specialize(decl, outer, name, arguments);
                }
                Some(TypeName::Member(_, found)) if arguments.is_empty() && self.is_inside(found[0]) => {
                    self.reduce(cx.declared_type(found[0]))
                }
                Some(TypeName::Member(context, found)) => {
                    let base = cx.context_nominal(context).map_or_else(Ty::error, |nominal| cx.declared_type(nominal));
                    return self.chosen_member(self.reduce(base), &found, name, arguments);
                }
                None if name.name == "AnyObject" => Ty::any_object(),
                None => return self.not_found(name),
            },
        };
        self.without_arguments(ty, name, arguments)
    }

    pub(super) fn without_arguments(&self, ty: Ty, name: Ident, arguments: &[TypeRepr]) -> Ty {
        if arguments.is_empty() {
            ty
        } else {
            self.error(name.span, format!("'{}' takes no generic arguments", name.name))
        }
    }

    fn not_found(&self, name: Ident) -> Ty {
        let (resolver, cx) = (self.resolver, self.resolver.cx);
        let is_type = |decl: DeclId| cx.decl(decl).kind.is_type();
        // The members of an extension of an unknown type may mean anything, and the extension is reported.
        let is_unbound = |outer| is_unbound_extension(cx, outer);
        if self.stage == Stage::Unresolved || resolver.enclosing(self.scope).any(is_unbound) {
            return Ty::error();
        }
        let globals = cx.top_level(name.name);
        if let Some(import) = globals.iter().find_map(|&decl| resolver.missing_import(decl, self.scope.file)) {
            return self.error(name.span, format!("'{}' needs '{import}' in this file", name.name));
        }
        let mut types = globals.iter().copied().filter(|&decl| is_type(decl));
        let mut error = Diagnostic::error(name.span, format!("cannot find type '{}' in scope", name.name));
        if let Some(hidden) = types.clone().find(|decl| decl.module == cx.module()) {
            error = error.with_note(resolver.span(hidden), "this one is private to its file");
        } else if let Some(other) = types.find(|&decl| resolver.is_accessible(decl, self.scope)) {
            error = error.with_note(Span::NONE, format!("add 'import {}' to this file", cx.module_name(other.module)));
        } else if let Some(similar) = resolver.similar_declaration(self.scope, name.name, is_type) {
            error = error.with_note(Span::NONE, format!("did you mean '{similar}'?"));
        }
        resolver.diagnostics.emit(error);
        Ty::error()
    }

    /// Inside a generic type, its bare name has its own parameters as arguments.
    fn is_inside(&self, nominal: DeclId) -> bool {
        !self.resolver.cx.is_protocol(nominal) && self.resolver.is_inside(self.scope, nominal)
    }

    fn self_type(&self, span: Span) -> Ty {
        let cx = self.resolver.cx;
        let Some(context) = self.resolver.enclosing(self.scope).find(|&outer| cx.decl(outer).kind.has_members()) else {
            return self.error(span, "'Self' is only available inside a type, a protocol or an extension");
        };
        let Some(nominal) = cx.context_nominal(context) else { return Ty::error() };
        let ty = self.reduce(cx.declared_type(nominal));
        if cx.is_class(nominal) && self.scope.decl != Some(context) { Ty::new(TyKind::DynamicSelf(ty)) } else { ty }
    }

    pub(super) fn qualified(&mut self, base: &TypeRepr, name: Ident, arguments: &[TypeRepr]) -> Ty {
        let resolver = self.resolver;
        let Some(module) = resolver.named_module(self.scope, base) else {
            let base = self.lower(base);
            return self.member(base, name, arguments);
        };
        match resolver.type_in_module(self.scope, module, name.name) {
            Some(decl) => self.specialize(decl, Arguments::new(), name, arguments),
            None if name.name == "AnyObject" => Ty::any_object(),
            None => self
                .error(name.span, format!("module '{}' has no type '{}'", resolver.cx.module_name(module), name.name)),
        }
    }
}
