//! Finding what a name means on a base whose type is known.

use apus_syntax::ast::Ident;
use apus_types::{DeclKind, Known, Ty, TyKind};
use ustr::{Ustr, ustr};

use super::candidates::{Candidate, is_static};
use super::constraint::{Kind, Outcome, Reason, Route};
use super::forms::{without_metatype, without_optionals};
use super::key_paths::Access;
use super::prepare::{find_integer, holes};
use super::rewrites::{DYNAMIC_MEMBER, Rewrite};
use super::solution::Record;
use super::system::System;
use super::tree::{NodeId, Reference};
use super::variables::as_var;

impl System<'_> {
    pub fn require_member(&mut self, node: NodeId, base: Ty) -> Outcome {
        let base = self.vars.resolve(base);
        if as_var(without_metatype(base)).is_some() {
            return self.suspend(node, Kind::Member { base });
        }
        let Some(reference) = self.tree.reference(node) else { return Ok(()) };
        self.chosen[node.index()] = None;
        if let Some(element) =
            base.as_tuple().into_iter().flatten().find(|element| element.label == Some(reference.name))
        {
            self.grant_access(node, |_| Access::Value)?;
            return self.use_value(node, element.ty);
        }
        if let Some(path) = self.applied_key_path(node, base) {
            return self.apply_key_path(node, base, path);
        }
        let Some(mut candidates) = self.member_candidates(node, base, reference.name) else {
            return self.suspend(node, Kind::Member { base });
        };
        if candidates.is_empty()
            && let Some(ty) = self.type_member(node, base, reference)?
        {
            return self.use_value(node, ty);
        }
        let is_missing =
            candidates.is_empty() || is_plain_subscript(reference) && candidates.iter().all(serves_dynamic_lookup);
        self.note_dynamic_member(node, base, reference, if is_missing { &[] } else { &candidates });
        if is_missing {
            return Reason::NoMember(base).at(node);
        }
        self.mark_unusable_mutators(node, &mut candidates);
        self.require_one_of(node, Some(base), candidates.into(), Route::Named)
    }

    /// The members that a node may refer to. `None` for a `.name` that must wait for the payload of an optional.
    fn member_candidates(&self, node: NodeId, base: Ty, name: Ustr) -> Option<Vec<Candidate>> {
        let mut candidates = self.members(base, name);
        if let Some(instance) = base.metatype_instance().filter(|_| self.tree.is_implicit_member(node)) {
            let payload = without_optionals(instance);
            if as_var(payload).is_some() && candidates.is_empty() {
                return None;
            }
            if payload != instance && as_var(payload).is_none() {
                let in_payload = self.members(Ty::metatype(payload), name).into_iter();
                candidates.extend(in_payload.map(|candidate| Candidate { is_in_payload: true, ..candidate }));
            }
            candidates.retain(|candidate| candidate.shape.is_static());
        }
        Some(candidates)
    }

    /// If the name is a member type or an integer parameter of the type `base`, records it and gives its value's type.
    fn type_member(&mut self, node: NodeId, base: Ty, reference: &Reference) -> Outcome<Option<Ty>> {
        let (facts, name) = (self.facts, reference.name);
        if let TyKind::Metatype(instance) = *base.kind()
            && facts.has_member_type(instance, name)
        {
            let ty = if instance.has_var() {
                self.associated(node, instance, name)?
            } else {
                let name = Ident { name, span: reference.span };
                self.open_holes(
                    node,
                    facts.resolver.resolve_member_type(facts.scope, instance, name, &[], &mut holes()),
                )?
            };
            self.record(node, Record::NamedType(ty));
            return Ok(Some(Ty::metatype(ty)));
        }
        if let Some((nominal, args)) = base.metatype_instance().and_then(Ty::as_nominal)
            && let Some(position) = find_integer(&facts.cx.generic_params(nominal).params, name)
        {
            self.record(node, Record::NamedType(args[position]));
            return Ok(Some(facts.known_type(Known::Int)));
        }
        Ok(None)
    }

    /// Notes that `@dynamicMemberLookup` could supply the member, of which the base itself has those `declared`.
    fn note_dynamic_member(&mut self, node: NodeId, base: Ty, reference: &Reference, declared: &[Candidate]) {
        // A subscript may be that of a key path's root even if the type has some of its own.
        if has_dynamic_member_label(reference) || !declared.is_empty() && !reference.is_subscript() {
            return;
        }
        let Some(rewrite) = self.facts.dynamic_member(base, reference.name) else { return };
        let arguments = reference.arguments.as_deref().unwrap_or_default();
        let is_shadowed = declared.iter().any(|candidate| candidate.shape.matches_labels(arguments));
        self.rewrites.push((node, if is_shadowed { Rewrite::ShadowedSubscript } else { rewrite }));
    }

    /// The members of a value, which may be a type.
    pub fn members(&self, base: Ty, name: Ustr) -> Vec<Candidate> {
        let facts = &self.facts;
        let instance = base.metatype_instance();
        if matches!(base.kind(), TyKind::Metatype(instance) if instance.is_existential()) {
            return Vec::new();
        }
        let mut decls = facts.resolver.lookup_member(facts.scope, instance.unwrap_or(base), name);
        decls.retain(|&decl| !facts.cx.decl(decl).kind.is_type());
        decls.retain(|&decl| {
            let decl = facts.cx.decl(decl);
            if instance.is_some() { is_static(decl) || decl.kind == DeclKind::Func } else { !is_static(decl) }
        });
        decls.into_iter().map(|decl| Candidate::new(facts.shape(decl))).collect()
    }
}

fn has_dynamic_member_label(reference: &Reference) -> bool {
    reference.arguments.iter().flatten().any(|argument| argument.label.is_some_and(|label| label == DYNAMIC_MEMBER))
}

fn is_plain_subscript(reference: &Reference) -> bool {
    reference.is_subscript() && !has_dynamic_member_label(reference)
}

fn serves_dynamic_lookup(candidate: &Candidate) -> bool {
    candidate.shape.decl.labels().eq([Some(ustr(DYNAMIC_MEMBER))])
}
