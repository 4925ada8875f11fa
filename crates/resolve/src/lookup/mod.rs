//! Finding declarations by name. Local variables are the business of whoever checks the body.

mod access;
mod members;
mod spelling;
mod types;

use apus_diagnostics::{FileId, Span};
use apus_syntax::ast::Ident;
use apus_types::{DeclId, DeclKind, GenericSignature, ModuleId, Ty};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use ustr::Ustr;

use crate::imports::{Origin, with_reexports};
use crate::{Resolver, Scope};
pub(crate) use access::AccessScope;
pub(crate) use types::{Reach, TypeName};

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

type Cache<K> = DashMap<K, &'static [DeclId], FxBuildHasher>;

#[derive(Default)]
pub(crate) struct LookupCaches {
    members: Cache<(Ty, Ustr, GenericSignature)>,
    /// By type or extension.
    member_types: Cache<(DeclId, Ustr)>,
    operators: Cache<Ustr>,
    /// What an ambiguous name means, by where it is written.
    settled_types: DashMap<Span, DeclId, FxBuildHasher>,
    /// By file, and by block for local ones.
    free_names: Cache<(FileId, Option<Span>, Ustr)>,
}

/// The map is not locked while `compute` runs, since that may look up other names.
fn cached<K: Eq + std::hash::Hash>(
    cache: &Cache<K>,
    key: K,
    compute: impl FnOnce() -> Vec<DeclId>,
) -> &'static [DeclId] {
    if let Some(found) = cache.get(&key) {
        return *found;
    }
    let found = compute();
    *cache.entry(key).or_insert_with(|| found.leak())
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
            let mut decls: Vec<DeclId> =
                locals.filter(|local| Some(local.block) == block).map(|local| local.decl).collect();
            if decls.is_empty() {
                decls = self.lookup_global(scope, name.name);
            }
            if decls.iter().any(|&decl| !cx.decl(decl).kind.is_type()) {
                decls.retain(|&decl| !cx.decl(decl).kind.is_type());
            }
            decls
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

    /// The visible top-level declarations of that name. Those from a nearer origin hide others, except that functions
    /// only hide those of the same type.
    pub fn lookup_global(&self, scope: Scope, name: Ustr) -> Vec<DeclId> {
        let all: Vec<(DeclId, Origin)> = self.visible_globals(scope, name).collect();
        let mut by_origin = all.clone();
        by_origin.sort_by_key(|&(_, origin)| origin);
        let is_hidden = |&(decl, origin): &(DeclId, Origin)| {
            let nearer = &by_origin[by_origin.partition_point(|&(_, other)| other <= origin)..];
            nearer.iter().any(|&(other, other_origin)| match self.is_function(other) {
                true => self.is_function(decl) && self.repeats(decl, other),
                false => other_origin >= Origin::Named || !self.is_function(decl),
            })
        };
        all.iter().filter(|found| !is_hidden(found)).map(|&(decl, _)| decl).collect()
    }

    /// `Module.name`: the module's own declarations, and those of what it re-exports that they do not hide.
    pub fn lookup_in_module(&self, scope: Scope, module: ModuleId, name: Ustr) -> Vec<DeclId> {
        let mut found: Vec<DeclId> = Vec::new();
        for module in with_reexports(self.cx, module) {
            let nearer = found.clone();
            let declared = self.cx.top_level(name).iter().copied().filter(|decl| decl.module == module);
            let hides = |near: DeclId, decl: DeclId| {
                !self.is_function(near) || !self.is_function(decl) || self.repeats(near, decl)
            };
            found.extend(
                declared
                    .filter(|&decl| self.is_accessible(decl, scope) && !nearer.iter().any(|&near| hides(near, decl))),
            );
        }
        found
    }

    fn is_function(&self, decl: DeclId) -> bool {
        self.cx.decl(decl).kind == DeclKind::Func
    }

    /// Whether no use could tell two declarations apart.
    fn repeats(&self, first: DeclId, second: DeclId) -> bool {
        self.have_same_name(first, second) && self.have_same_signature(first, second)
    }

    /// Every function that implements an operator, global or member, apart from local ones and those that other
    /// modules keep to themselves.
    pub fn lookup_operator(&self, name: Ustr) -> &'static [DeclId] {
        cached(&self.caches.operators, name, || {
            let all = self.cx.operator_functions(name).iter().copied();
            let mut found: Vec<DeclId> = all.filter(|&decl| self.is_visible_in_module(decl)).collect();
            self.remove_shadowed_imports(&mut found);
            found
        })
    }

    fn visible_globals(&self, scope: Scope, name: Ustr) -> impl Iterator<Item = (DeclId, Origin)> + Clone + '_ {
        let accessible = self.cx.top_level(name).iter().copied().filter(move |&decl| self.is_accessible(decl, scope));
        accessible.filter_map(move |decl| Some((decl, self.imports.origin(self.cx, decl, scope.file)?)))
    }

    fn encloses(&self, decl: DeclId, inner: Span) -> bool {
        self.syntax(decl).decl().is_some_and(|source| source.span.contains(inner))
    }

    /// The generic parameter of that name that a declaration introduces; for an extension, that its type has.
    fn own_generic_param(&self, decl: DeclId, name: Ustr) -> Option<Ty> {
        let declaration = self.cx.decl(decl);
        if declaration.kind != DeclKind::Extension && !declaration.generic_params.contains(&name) {
            return None;
        }
        self.cx.generic_params(decl).params.iter().rfind(|param| param.name == name).map(|param| param.ty())
    }
}
