//! Two declarations that no use could tell apart.

use apus_diagnostics::Span;
use apus_types::{Access, Decl, DeclFlags, DeclId, DeclKind, Ty};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::Checked;
use crate::Resolver;

/// What two declarations must have in common to conflict.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    owner: Option<DeclId>,
    /// Of a local declaration.
    block: Option<Span>,
    name: Ustr,
    params: Vec<(Option<Ustr>, Option<Ty>)>,
}

/// The written declarations of the module, by what they have in common.
pub(super) struct Rivals(FxHashMap<Key, Vec<DeclId>>);

fn key(resolver: &Resolver, id: DeclId) -> Key {
    let (cx, decl) = (resolver.cx, resolver.cx.decl(id));
    let owner = cx.parent_nominal(id);
    let block =
        resolver.sources.locals_at(decl.name, decl.span).find(|local| local.decl == id).map(|local| local.block);
    // Cases conflict whatever their types.
    let is_case = |owner: DeclId| {
        cx.decl(owner).kind == DeclKind::Enum
            && cx.members_named(owner, decl.name).first().is_some_and(|&first| cx.decl(first).kind == DeclKind::Case)
    };
    let has_typed_params = !decl.params.is_empty() && !owner.is_some_and(is_case);
    let types = if has_typed_params { cx.interface_type(id).as_function() } else { None };
    let param = |(index, label): (usize, _)| (label, types.and_then(|function| Some(function.params.get(index)?.ty)));
    Key { owner, block, name: decl.name, params: decl.labels().enumerate().map(param).collect() }
}

impl Rivals {
    pub(super) fn new(resolver: &Resolver, decls: &[DeclId]) -> Self {
        let named = decls.par_iter().filter(|&&id| resolver.cx.decl(id).kind != DeclKind::Extension);
        let mut groups: FxHashMap<Key, Vec<DeclId>> = FxHashMap::default();
        for (key, id) in named.map(|&id| (key(resolver, id), id)).collect::<Vec<_>>() {
            groups.entry(key).or_default().push(id);
        }
        groups.retain(|_, group| group.len() > 1);
        Self(groups)
    }
}

pub(super) fn check(it: &Checked, rivals: &Rivals) {
    let Some(peers) = rivals.0.get(&key(it.resolver, it.id)) else { return };
    let namespace = |decl: DeclId| {
        Some(it.kind_of(decl)).filter(|kind| matches!(kind, DeclKind::Operator | DeclKind::PrecedenceGroup))
    };
    let is_earlier = |&other: &DeclId| it.cx.decl(other).span < it.decl.span && namespace(other) == namespace(it.id);
    if let Some(earlier) = peers.iter().copied().filter(is_earlier).find(|&other| conflicts(it, other)) {
        it.error_with_note(
            format!("invalid redeclaration of '{}'", it.decl.full_name()),
            earlier,
            "previously declared here",
        );
    }
}

fn conflicts(it: &Checked, other: DeclId) -> bool {
    let (cx, resolver) = (it.cx, it.resolver);
    let (own, peer) = (it.decl, cx.decl(other));
    let is_static = |decl: &Decl| decl.is_static() || decl.kind.is_type() || decl.kind == DeclKind::Case;
    let is_member = it.owner().is_some();
    if own.fixity != peer.fixity || (is_member && is_static(own) != is_static(peer)) {
        return false;
    }
    if !own.labels().eq(peer.labels()) || cx.requirement_protocol(it.id) != cx.requirement_protocol(other) {
        return false;
    }
    // In C a struct may have the name of a function.
    if own.kind.is_type() != peer.kind.is_type() && (own.extern_name().is_some() || peer.extern_name().is_some()) {
        return false;
    }
    let is_hidden = |decl: &Decl| decl.access <= Access::FilePrivate;
    if own.span.file != peer.span.file && is_hidden(own) && is_hidden(peer) {
        return false;
    }
    // An unavailable overload stands beside the usable one, to explain a mistake.
    if own.has(DeclFlags::UNAVAILABLE) || peer.has(DeclFlags::UNAVAILABLE) {
        return false;
    }
    let is_same_kind =
        own.kind == peer.kind && matches!(own.kind, DeclKind::Case | DeclKind::Operator | DeclKind::PrecedenceGroup);
    let are_nominal = own.kind.is_nominal() && peer.kind.is_nominal();
    let are_types_together = own.kind.is_type() && peer.kind.is_type() && own.parent == peer.parent;
    is_same_kind || are_nominal || are_types_together || resolver.have_same_signature(it.id, other)
}
