//! Two declarations that no use could tell apart.

use apus_types::{Access, Decl, DeclFlags, DeclId, DeclKind};

use super::Checked;

pub(super) fn check(it: &Checked) {
    let cx = it.cx;
    let (name, span) = (it.decl.name, it.decl.span);
    let peers: Vec<DeclId> = match (it.decl.kind, cx.parent_nominal(it.id)) {
        (DeclKind::Extension, _) => return,
        (DeclKind::Operator, _) => cx.operators(name).to_vec(),
        (DeclKind::PrecedenceGroup, _) => return,
        _ if it.decl.has(DeclFlags::LOCAL) => {
            let locals = it.resolver.sources.locals_at(name, span);
            let block = locals.clone().find(|local| local.decl == it.id).map(|local| local.block);
            locals.filter(|local| Some(local.block) == block).map(|local| local.decl).collect()
        }
        (_, Some(owner)) => cx.members_named(owner, name).to_vec(),
        (_, None) => cx.top_level(name).to_vec(),
    };
    let is_earlier = |&other: &DeclId| {
        other.module == cx.module() && cx.decl(other).implicit.is_none() && cx.decl(other).span < span
    };
    if let Some(earlier) = peers.into_iter().filter(is_earlier).find(|&other| conflicts(it, other)) {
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
    if own.has(DeclFlags::UNAVAILABLE) != peer.has(DeclFlags::UNAVAILABLE) {
        return false;
    }
    let is_same_kind = own.kind == peer.kind && matches!(own.kind, DeclKind::Case | DeclKind::Operator);
    let are_nominal = own.kind.is_nominal() && peer.kind.is_nominal();
    let are_types_together = own.kind.is_type() && peer.kind.is_type() && own.parent == peer.parent;
    is_same_kind || are_nominal || are_types_together || resolver.have_same_signature(it.id, other)
}
