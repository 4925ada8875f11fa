//! Suggestions for misspelled names.

use apus_types::{DeclFlags, DeclId, Known, Ty};
use ustr::Ustr;

use crate::{Resolver, Scope};

impl Resolver {
    /// A name visible in `scope` that `name` may be a misspelling of.
    pub fn similar_name(&self, scope: Scope, name: Ustr) -> Option<Ustr> {
        self.similar_declaration(scope, name, |_| true)
    }

    pub(crate) fn similar_declaration(
        &self,
        scope: Scope,
        name: Ustr,
        wanted: impl Fn(DeclId) -> bool,
    ) -> Option<Ustr> {
        let cx = self.cx;
        let is_global = |&decl: &DeclId| cx.decl(decl).parent.is_none() && !cx.decl(decl).has(DeclFlags::LOCAL);
        let members =
            self.enclosing(scope).filter_map(|outer| cx.context_nominal(outer)).flat_map(|n| self.declared_members(n));
        let common =
            [Known::Int, Known::Double, Known::Bool, Known::String, Known::Character, Known::Array, Known::Dictionary];
        let library = common.into_iter().filter_map(|known| cx.try_known(known));
        let candidates = members.chain(cx.source_decls().filter(is_global)).chain(library);
        self.closest(scope, name, candidates.filter(|&decl| wanted(decl)))
    }

    /// A member of `base` that `name` may be a misspelling of.
    pub fn similar_member(&self, scope: Scope, base: Ty, name: Ustr) -> Option<Ustr> {
        let (nominal, protocols) = self.member_owners(base, self.signature(scope));
        let owners = nominal.into_iter().flat_map(|nominal| self.cx.class_chain(nominal)).chain(protocols);
        self.closest(scope, name, owners.flat_map(|owner| self.declared_members(owner)))
    }

    fn declared_members(&self, nominal: DeclId) -> impl Iterator<Item = DeclId> + '_ {
        let contexts = std::iter::once(nominal).chain(self.cx.extensions(nominal).iter().copied());
        contexts.flat_map(|context| self.cx.children(context)).copied()
    }

    fn closest(&self, scope: Scope, name: Ustr, candidates: impl Iterator<Item = DeclId>) -> Option<Ustr> {
        let (lowercase, limit) = (name.to_lowercase(), name.len() / 3);
        let names = candidates.filter(|&decl| self.is_accessible(decl, scope)).map(|decl| self.cx.decl(decl).name);
        names
            .filter(|&other| other != name && other.len().abs_diff(name.len()) <= limit)
            .map(|other| (strsim::osa_distance(&lowercase, &other.to_lowercase()), other))
            .filter(|&(distance, _)| distance <= limit)
            .min_by_key(|&(distance, _)| distance)
            .map(|(_, other)| other)
    }
}
