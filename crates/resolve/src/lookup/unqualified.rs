//! What a bare name in an expression means.

use apus_diagnostics::Span;
use apus_syntax::ast::Ident;
use apus_types::{DeclId, DeclKind, ModuleId, Ty};
use ustr::Ustr;

use super::cached;
use crate::{Resolver, Scope};

/// The meaning of an unqualified name.
#[derive(Clone, PartialEq, Debug)]
pub enum Lookup {
    /// A type of any kind, generic parameters and `Self` included.
    Type,
    /// Local or global functions and variables. Every use of a name in one block or file gets the same slice.
    Decls(&'static [DeclId]),
    /// A member of an enclosing type, which is given as seen from inside.
    Member(Ty),
    Module(ModuleId),
    /// The only declarations of that name are hidden from here.
    Inaccessible(DeclId),
    NotFound,
}

impl Resolver {
    /// Looks outward from `scope`; the innermost declarations hide all others.
    pub fn lookup(&self, scope: Scope, name: Ident) -> Lookup {
        let cx = self.cx;
        if name.name == "Self" || name.name == "Any" {
            return Lookup::Type;
        }
        let mut locals = self.sources.locals_at(name.name, name.span).peekable();
        let block = locals.peek().map(|local| local.block);
        let mut hidden = None;
        for outer in self.enclosing(scope) {
            if block.is_some_and(|block| self.encloses(outer, block)) {
                break;
            }
            if self.own_generic_param(outer, name.name).is_some() {
                return Lookup::Type;
            }
            if cx.context_nominal(outer).is_none() {
                continue;
            }
            let signature = self.signature(scope);
            let base = cx.reduce(cx.self_type(outer), signature);
            let members = self.all_members(base, name.name, signature);
            let mut visible = members.iter().filter(|&&member| self.is_accessible(member, scope)).peekable();
            if visible.peek().is_some() {
                let are_types = visible.all(|&member| cx.decl(member).kind.is_type());
                return if are_types { Lookup::Type } else { Lookup::Member(base) };
            }
            hidden = hidden.or(members.first().copied());
        }
        let decls = cached(&self.caches.free_names, (scope.file, block, name.name), || {
            let innermost = locals.filter(|local| Some(local.block) == block);
            self.free_declarations(scope, name.name, innermost.map(|local| local.decl).collect())
        });
        if decls.first().is_some_and(|&first| !cx.decl(first).kind.is_type()) {
            return Lookup::Decls(decls);
        }
        if !decls.is_empty() || name.name == "AnyObject" {
            return Lookup::Type;
        }
        if let Some(module) = cx.module_named(&name.name) {
            return Lookup::Module(module);
        }
        let mut hidden = hidden.into_iter().chain(cx.top_level(name.name).iter().copied());
        hidden.find(|decl| decl.module == cx.module()).map_or(Lookup::NotFound, Lookup::Inaccessible)
    }

    /// The local declarations or else the global ones. Values hide types.
    fn free_declarations(&self, scope: Scope, name: Ustr, locals: Vec<DeclId>) -> Vec<DeclId> {
        let mut decls = if locals.is_empty() { self.lookup_global(scope, name) } else { locals };
        let is_value = |&decl: &DeclId| !self.cx.decl(decl).kind.is_type();
        if decls.iter().any(is_value) {
            decls.retain(is_value);
        }
        decls
    }

    pub(super) fn encloses(&self, decl: DeclId, inner: Span) -> bool {
        self.syntax(decl).decl().is_some_and(|source| source.span.contains(inner))
    }

    /// The generic parameter of that name that a declaration introduces; for an extension, that its type has.
    pub(super) fn own_generic_param(&self, decl: DeclId, name: Ustr) -> Option<Ty> {
        let declaration = self.cx.decl(decl);
        if declaration.kind != DeclKind::Extension && !declaration.generic_params.contains(&name) {
            return None;
        }
        self.cx.generic_params(decl).params.iter().rfind(|param| param.name == name).map(|param| param.ty())
    }
}
