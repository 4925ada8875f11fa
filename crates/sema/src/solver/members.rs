//! Finding what a name means on a base whose type is known.

use apus_types::{DeclKind, Known, Ty, TyKind};
use ustr::{Ustr, ustr};

use super::candidates::{Candidate, is_static};
use super::constraint::{Kind, Outcome, Reason, Route};
use super::dynamic::Rewrite;
use super::forms::{without_metatype, without_optionals};
use super::key_paths::Access;
use super::solution::Record;
use super::system::System;
use super::tree::NodeId;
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
            return self.use_value(node, element.ty, false);
        }
        if let Some(path) = self.applied_key_path(node, base) {
            return self.apply_key_path(node, base, path);
        }
        let mut candidates = self.members(base, reference.name, false);
        if let Some(instance) = base.metatype_instance().filter(|_| self.tree.is_implicit_member(node)) {
            let payload = without_optionals(instance);
            if as_var(payload).is_some() && candidates.is_empty() {
                return self.suspend(node, Kind::Member { base });
            }
            if payload != instance && as_var(payload).is_none() {
                candidates.extend(self.members(Ty::metatype(payload), reference.name, true));
            }
            candidates.retain(|candidate| candidate.shape.is_static());
        }
        if let TyKind::Metatype(instance) = *base.kind()
            && candidates.is_empty()
            && self.facts.has_member_type(instance, reference.name)
        {
            let name = apus_syntax::ast::Ident { name: reference.name, span: reference.span };
            let ty = match instance.has_var() {
                true => self.associated(node, instance, reference.name)?,
                false => self.open_holes(
                    node,
                    self.facts.resolver.resolve_member_type(
                        self.facts.scope,
                        instance,
                        name,
                        &[],
                        &mut super::prepare::holes(),
                    ),
                )?,
            };
            self.record(node, Record::MemberType(ty));
            return self.use_value(node, Ty::metatype(ty), false);
        }
        if let Some((nominal, args)) =
            base.metatype_instance().and_then(Ty::as_nominal).filter(|_| candidates.is_empty())
            && let Some(position) =
                super::prepare::find_integer(&self.facts.cx.generic_params(nominal).params, reference.name)
        {
            self.record(node, Record::MemberType(args[position]));
            return self.use_value(node, self.facts.known_type(Known::Int), false);
        }
        let is_dynamic_subscript = reference
            .arguments
            .iter()
            .flatten()
            .any(|argument| argument.label.is_some_and(|label| label == "dynamicMember"));
        // A subscript may be that of a key path's root even if the type has some of its own.
        let is_plain_subscript = reference.is_subscript() && !is_dynamic_subscript;
        let is_for_lookup = |candidate: &Candidate| candidate.shape.decl.labels().eq([Some(ustr("dynamicMember"))]);
        let is_missing = candidates.is_empty() || (is_plain_subscript && candidates.iter().all(is_for_lookup));
        if (is_missing || is_plain_subscript) && !is_dynamic_subscript {
            let arguments = reference.arguments.as_deref().unwrap_or_default();
            let fits = |candidate: &Candidate| candidate.shape.matches_labels(arguments);
            let rewrite = self.facts.dynamic_member(base, reference.name);
            let rewrite = rewrite
                .map(|it| if !is_missing && candidates.iter().any(fits) { Rewrite::ShadowedSubscript } else { it });
            self.rewrites.extend(rewrite.map(|rewrite| (node, rewrite)));
        }
        if is_missing {
            return Reason::NoMember(base).at(node);
        }
        self.mark_unusable_mutators(node, &mut candidates);
        self.require_one_of(node, Some(base), candidates.into(), Route::Named)
    }

    /// The members of a value, which may be a type.
    pub fn members(&self, base: Ty, name: Ustr, is_in_payload: bool) -> Vec<Candidate> {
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
        decls.into_iter().map(|decl| Candidate { shape: facts.shape(decl), is_in_payload, handicap: None }).collect()
    }
}
