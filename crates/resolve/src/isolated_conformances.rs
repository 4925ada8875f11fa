//! The global actor that each conformance is isolated to, written or inferred.

use apus_syntax::ast;
use apus_types::{Conformance, DeclId, Isolation};

use crate::Resolver;
use crate::type_syntax::type_attributes;

impl Resolver {
    pub(crate) fn compute_conformance_actors(&self, context: DeclId) -> Vec<[DeclId; 2]> {
        let isolated = |conformance: Conformance| {
            let actor =
                self.written_conformance_actor(conformance).or_else(|| self.inferred_conformance_actor(conformance))?;
            Some([conformance.protocol, actor])
        };
        self.cx.context_conformances(context).filter_map(isolated).collect()
    }

    /// The entries of an inheritance clause that state or imply a conformance.
    pub(crate) fn conformance_entries(
        &self,
        conformance: Conformance,
    ) -> impl Iterator<Item = &'static ast::TypeRepr> + '_ {
        let implies = move |&(_, named): &(_, DeclId)| {
            self.cx.is_protocol(named) && self.cx.protocol_implies(named, conformance.protocol)
        };
        self.inherited_entries(conformance.context).filter(implies).map(|(entry, _)| entry)
    }

    pub(crate) fn written_conformance_actor(&self, conformance: Conformance) -> Option<DeclId> {
        let scope = self.scope_around(conformance.context);
        self.conformance_entries(conformance).find_map(|entry| self.global_actor(scope, type_attributes(entry)))
    }

    /// The actor of a witness that a caller of its requirement would not go to.
    fn inferred_conformance_actor(&self, conformance: Conformance) -> Option<DeclId> {
        let cx = self.cx;
        let opts_out = |entry: &ast::TypeRepr| {
            matches!(entry.kind, ast::TypeKind::Specified { .. } | ast::TypeKind::Attributed { .. })
        };
        let is_inferred = (self.has_feature("InferIsolatedConformances") || self.has_feature("MainActorByDefault"))
            && !self.has_sendable_metatype(conformance.protocol)
            && !self.conformance_entries(conformance).any(opts_out);
        if !is_inferred {
            return None;
        }
        let mut synchronous =
            cx.value_requirements(conformance.protocol).filter(|&requirement| !cx.is_async(requirement));
        synchronous.find_map(|requirement| match cx.isolation(cx.value_witness(conformance, requirement)?.decl) {
            isolation @ Isolation::Global(actor) if isolation != cx.isolation(requirement) => Some(actor),
            _ => None,
        })
    }
}
