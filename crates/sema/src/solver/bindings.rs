//! The types to try for a variable, given its bounds.

use apus_types::{DeclId, Known, Requirement, Ty, TyKind};

use super::bounds::{Bounds, Graph};
use super::forms::{escaping, has_labels, may_equal, without_optionals};
use super::literals::LiteralKind;
use super::score::Penalty;
use super::system::System;
use super::variables::{Var, as_var};

impl System<'_> {
    /// Best first. A guess leaves out what would fit any value, since that would hide a better choice.
    pub fn binding_candidates(&mut self, graph: &Graph, var: Var, is_guess: bool) -> Vec<(Ty, Option<Penalty>)> {
        let bounds = &graph[&var];
        let is_exact = self.vars.info(var).is_exact;
        let mut lower: Vec<Ty> = Vec::new();
        for ty in bounds.lower.iter().map(|&ty| escaping(ty)) {
            if !self.vars.occurs(var, ty) && (ty.has_var() || !lower.contains(&ty)) {
                lower.push(ty);
            }
        }
        // Closures that are still to join it need not be `@Sendable` because a named function is.
        if bounds.protocols.is_empty() {
            for ty in &mut lower {
                *ty = ty.as_function().map_or(*ty, |&function| {
                    Ty::function(apus_types::FunctionType {
                        is_sendable: function.is_sendable && (bounds.is_argument || !self.tree.has_closure()),
                        ..function
                    })
                });
            }
        }
        if let Some(template) = bounds.variadic_function {
            lower.iter_mut().for_each(|ty| *ty = self.with_effects_of(template, *ty));
        }
        let has_nil = bounds.literals.contains(LiteralKind::Nil);
        let has_values = !lower.is_empty() || !bounds.literals.without(LiteralKind::Nil).is_empty();
        let upper = || bounds.upper.iter().map(|bound| bound.0);

        // Making the elements in the type that is wanted saves converting the collection afterwards.
        let mut types: Vec<Ty> = bounds.upper.iter().filter(|bound| bound.1).map(|bound| bound.0).collect();
        // A closure that takes a tuple apart prefers it without labels.
        let is_taken_apart = |ty: &Ty| !has_labels(*ty) && ty.as_tuple().is_some() && ty.has_var();
        types.extend(upper().filter(is_taken_apart).filter(|_| lower.iter().any(|&ty| has_labels(ty))));
        if has_nil && has_values && !is_exact {
            types.extend(lower.iter().filter(|&&ty| self.facts.is_expressible_by(ty, LiteralKind::Nil)).take(1));
            types.extend(upper().filter(|&ty| self.facts.is_expressible_by(ty, LiteralKind::Nil)));
            types.push(Ty::optional(self.vars.fresh()));
        } else {
            self.joins(&lower, bounds.is_argument, &mut types);
        }
        for bound in upper().filter(|&ty| !without_optionals(ty).is_existential()) {
            // `$0?` says nothing yet about a value that is known not to be optional.
            let core = without_optionals(bound);
            // A function that does not throw should not lose that by passing through a generic parameter.
            let quiet = core
                .as_function()
                .filter(|function| function.throws() && lower.is_empty() && bounds.implicit_member.is_none());
            types.extend(
                quiet.map(|&function| {
                    escaping(Ty::function(apus_types::FunctionType { thrown: Ty::never(), ..function }))
                }),
            );
            types.extend(
                if has_values && !has_nil { [core, bound] } else { [bound, core] }
                    .map(|ty| if bounds.implicit_member.is_some() { ty } else { escaping(ty) }),
            );
        }
        if lower.is_empty() {
            types.extend(bounds.literals.iter().filter_map(|kind| self.default_literal_type(kind)).collect::<Vec<_>>());
            if bounds.literals.contains(LiteralKind::Integer) {
                types.push(self.facts.known_type(Known::Double));
            }
        }
        if bounds.implicit_member.is_some() {
            self.protocol_member_types(graph, bounds, &mut types);
        }
        types.extend(upper().flat_map(|ty| {
            if has_values && !has_nil { [without_optionals(ty), ty] } else { [ty, without_optionals(ty)] }
        }));
        if let Some(&first) = lower.first() {
            types.extend(self.facts.with_superclasses(first).skip(1));
            if self.facts.is_collection(first) && !self.search.is_greedy() {
                types.push(first.map_children(|_| self.vars.fresh()));
            }
            if !is_exact && first.optional_payload().is_none() && (is_guess || !self.search.is_greedy()) {
                types.push(Ty::optional(first));
            }
        }

        let mut candidates: Vec<(Ty, Option<Penalty>)> = Vec::new();
        for ty in types {
            if as_var(ty) != Some(var) && !candidates.iter().any(|known| known.0 == ty) {
                candidates.push((ty, None));
            }
        }
        if let Some(default) = bounds.default.filter(|_| !is_guess) {
            if default.is_never() || default.is_void() {
                candidates.push((default, None));
            } else if !self.search.is_greedy() {
                candidates.push((if has_nil { Ty::optional(default) } else { default }, Some(Penalty::LastResort)));
            }
        }
        candidates
    }

    /// The least types that all of `lower` may convert to.
    fn joins(&mut self, lower: &[Ty], keeps_labels: bool, types: &mut Vec<Ty>) {
        let [first, rest @ ..] = lower else { return };
        let is_structural =
            |ty: Ty| ty.as_tuple().is_some() || ty.optional_payload().is_some() || self.facts.is_collection(ty);
        if rest.is_empty() {
            return types.push(*first);
        }
        if lower.iter().any(|ty| ty.optional_payload().is_some()) {
            return types.push(Ty::optional(self.vars.fresh()));
        }
        if is_structural(*first) && rest.iter().all(|&ty| may_equal(ty, *first)) {
            // Tuples keep the labels of an argument, but otherwise only those that all of them have.
            return types.push(
                lower
                    .iter()
                    .find(|&&ty| has_labels(ty) == keeps_labels)
                    .unwrap_or(first)
                    .map_children(|_| self.vars.fresh()),
            );
        }
        types.extend(self.common_superclass(lower));
        types.extend(
            lower.iter().find(|ty| ty.as_function().is_some_and(|function| !function.is_sendable && function.is_async)),
        );
        types.extend(
            lower.iter().filter(|ty| ty.is_existential() || ty.as_function().is_some_and(|f| f.throws())).take(4),
        );
        types.push(*first);
        types.extend(rest.iter().find(|&&ty| ty == self.facts.any_hashable() || ty.as_function().is_some()));
        if let Some(&function) = first.as_function().filter(|_| rest.iter().all(|ty| ty.as_function().is_some())) {
            types.push(Ty::function(apus_types::FunctionType {
                result: self.vars.fresh(),
                is_sendable: false,
                ..function
            }));
        }
        if lower.iter().all(|ty| ty.metatype_instance().is_some()) {
            types.push(Ty::existential_metatype(Ty::any()));
        }
    }

    fn common_superclass(&self, types: &[Ty]) -> Option<Ty> {
        if let Some(instances) = types.iter().map(|ty| ty.metatype_instance()).collect::<Option<Vec<_>>>() {
            return self.common_superclass(&instances).map(Ty::metatype);
        }
        self.facts.with_superclasses(*types.first()?).find(|class| {
            class.nominal_decl().is_some_and(|decl| types.iter().all(|&ty| self.facts.upcast(ty, decl).is_some()))
        })
    }

    /// For `.name` where only protocols are expected: the `T` of each `extension P where Self == T` that has the name.
    fn protocol_member_types(&mut self, graph: &Graph, bounds: &Bounds, types: &mut Vec<Ty>) {
        let Some(name) = bounds.implicit_member.and_then(|node| self.tree.reference(node)).map(|member| member.name)
        else {
            return;
        };
        let mut protocols: Vec<DeclId> = bounds.protocols.to_vec();
        protocols.extend(bounds.sinks.iter().filter_map(|(sink, _)| graph.get(sink)).flat_map(|sink| &sink.protocols));
        for (bound, _) in &bounds.upper {
            protocols.extend(without_optionals(*bound).as_existential().into_iter().flat_map(|bound| bound.protocols));
        }
        let cx = self.facts.cx;
        for &member in
            protocols.into_iter().flat_map(|p| cx.protocol_closure(p)).flat_map(|&p| cx.members_named(p, name))
        {
            for requirement in cx.generic_signature(member).requirements {
                if let Requirement::SameType(left, right) = requirement
                    && left == Ty::protocol_self()
                    && matches!(right.kind(), TyKind::Nominal { .. })
                {
                    types.push(right.map_children(|child| if child.has_param() { self.vars.fresh() } else { child }));
                }
            }
        }
    }
}
