//! Top-level declarations and operator functions, without those that nearer ones hide.

use apus_types::{DeclId, DeclKind, ModuleId};
use ustr::Ustr;

use super::cached;
use crate::imports::Origin;
use crate::module_record::with_reexports;
use crate::{Resolver, Scope};

impl Resolver {
    /// The visible top-level declarations of that name. Those from a nearer origin hide others, except that functions
    /// only hide those of the same type.
    pub fn lookup_global(&self, scope: Scope, name: Ustr) -> Vec<DeclId> {
        let all: Vec<(DeclId, Origin)> = self.visible_globals(scope, name).collect();
        let mut by_origin = all.clone();
        by_origin.sort_by_key(|&(_, origin)| origin);
        let is_hidden = |&(decl, origin): &(DeclId, Origin)| {
            let nearer = &by_origin[by_origin.partition_point(|&(_, other)| other <= origin)..];
            nearer.iter().any(|&(other, other_origin)| {
                if self.is_function(other) {
                    self.is_function(decl) && self.repeats(decl, other)
                } else {
                    other_origin >= Origin::Named || !self.is_function(decl)
                }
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

    pub(super) fn visible_globals(
        &self,
        scope: Scope,
        name: Ustr,
    ) -> impl Iterator<Item = (DeclId, Origin)> + Clone + '_ {
        let accessible = self.cx.top_level(name).iter().copied().filter(move |&decl| self.is_accessible(decl, scope));
        accessible.filter_map(move |decl| Some((decl, self.imports.origin(self.cx, decl, scope.file)?)))
    }

    fn is_function(&self, decl: DeclId) -> bool {
        self.cx.decl(decl).kind == DeclKind::Func
    }
}
