//! The rules about using a declaration that play no part in choosing it.

use apus_diagnostics::{Severity, Span};
use apus_typed::{Expr, ExprKind};
use apus_types::{Ability, DeclFlags, DeclKind, Entry, ModuleId, Ownership};

use super::Applier;
use crate::solver::candidates::Shape;
use crate::solver::constraint::Route;
use crate::solver::host::Host;
use crate::solver::solution::Choice;
use crate::solver::tree::NodeId;

impl Applier<'_> {
    pub(super) fn check_use(&mut self, host: &dyn Host, node: NodeId, choice: Choice, base: Option<&Expr>) {
        let (shape, span) = (self.facts.shape(choice.decl), self.tree[node].span);
        self.check_availability(host, node, shape);
        self.check_abilities(host, node, shape, choice);
        if let (DeclKind::Init, Some(base)) = (shape.decl.kind, base) {
            self.check_construction(host, shape, choice, base);
        }
        if !shape.decl.kind.is_storage()
            && self.tree.reference(node).is_some_and(|component| component.access.is_some())
        {
            let message = format!(
                "a key path cannot refer to '{}', which is not a property or a subscript",
                shape.decl.full_name()
            );
            self.error(host, span, message);
        }
    }

    /// For a method that is named and not called.
    pub(super) fn check_not_mutating(&mut self, host: &dyn Host, shape: &Shape, span: Span) {
        if self.facts.cx.self_ownership(shape.id, Entry::Body) == Ownership::InOut {
            self.error(host, span, "a mutating method cannot be used as a value");
        }
    }

    /// An initializer on a type that is only known at run time must be named, and be one that every subclass has.
    fn check_construction(&mut self, host: &dyn Host, shape: &Shape, choice: Choice, base: &Expr) {
        let cx = self.facts.cx;
        let Some(instance) = base.ty.metatype_instance() else { return };
        let is_written = matches!(base.kind, ExprKind::Metatype);
        let class = shape
            .owner
            .filter(|&owner| cx.is_class(owner))
            .and(instance.without_dynamic_self().nominal_decl().or(shape.owner));
        let may_be_subclass = (!is_written || instance.nominal_decl().is_none())
            && class.is_some_and(|class| !cx.decl(class).has(DeclFlags::FINAL | DeclFlags::ACTOR));
        if choice.route == Route::Called && !is_written {
            self.error(host, base.span, "initializing from a metatype value must name the initializer: write '.init'");
        } else if may_be_subclass && !shape.decl.has(DeclFlags::REQUIRED) {
            let message = format!(
                "constructing a '{}' from a metatype value needs a 'required' initializer",
                self.facts.display(instance)
            );
            self.error(host, base.span, message);
        }
    }

    /// A generic parameter stands for a copyable, escapable type unless it says otherwise. The library is exempt.
    fn check_abilities(&mut self, host: &dyn Host, node: NodeId, shape: &Shape, choice: Choice) {
        let facts = self.facts;
        let own = shape.signature.params.iter().zip(choice.substitutions).skip(shape.outer_params);
        let mut demands = own.flat_map(|(param, ty)| Ability::ALL.map(|ability| (param, ty, ability)));
        if shape.id.module != ModuleId::SWIFT
            && let Some((param, ty, ability)) = demands.find(|&(param, ty, ability)| {
                param.requires(ability) && !facts.cx.has_ability(ty, ability, facts.signature)
            })
        {
            let message = format!(
                "'{}' requires that '{}' be {}, which '{}' is not",
                shape.decl.full_name(),
                param.name,
                ability.adjective(),
                facts.display(ty)
            );
            self.error(host, self.tree[node].span, message);
        }
    }

    fn check_availability(&mut self, host: &dyn Host, node: NodeId, shape: &Shape) {
        let span = self.tree.name_span(node);
        if let Some(diagnostic) = self.facts.resolver.availability_diagnostic(self.facts.scope, shape.id, span) {
            self.has_failed |= diagnostic.severity == Severity::Error;
            host.diagnostics().emit(diagnostic);
        }
    }
}
