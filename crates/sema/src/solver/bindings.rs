//! The types to try for a variable, given its bounds.

use apus_types::{DeclId, FunctionType, Known, Requirement, Ty, TyKind};

use super::bounds::{Bounds, Graph};
use super::forms::{escaping, has_labels, may_equal, without_optionals};
use super::literals::LiteralKind;
use super::score::Penalty;
use super::system::System;
use super::variables::{Var, as_var};

/// How many existentials and throwing functions among the lower bounds are tried as the type of them all.
const MAX_WIDE_BOUNDS: usize = 4;

#[derive(Clone, Copy)]
pub struct Guess {
    pub ty: Ty,
    pub penalty: Option<Penalty>,
}

impl System<'_> {
    /// Best first. An early guess, made while bounds are still to come, leaves out what would fit any value, since
    /// that would hide a better choice.
    pub fn binding_candidates(&mut self, graph: &Graph, var: Var, is_early: bool) -> Vec<Guess> {
        let bounds = &graph[&var];
        let is_exact = self.vars.info(var).is_exact;
        let lower = self.lower_bounds(var, bounds);
        let has_nil = bounds.literals.contains(LiteralKind::Nil);
        let has_values = !lower.is_empty() || !bounds.literals.without(LiteralKind::Nil).is_empty();
        let upper = || bounds.upper.iter().map(|bound| bound.ty);
        let with_payload =
            |ty: Ty| if has_values && !has_nil { [without_optionals(ty), ty] } else { [ty, without_optionals(ty)] };

        let mut types = preferred_upper_bounds(bounds, &lower);
        if has_nil && has_values && !is_exact {
            let takes_nil = |ty: &Ty| self.facts.is_expressible_by(*ty, LiteralKind::Nil);
            types.extend(lower.iter().copied().find(takes_nil));
            types.extend(upper().filter(takes_nil));
            types.push(Ty::optional(self.vars.fresh()));
        } else {
            self.add_joins(&lower, bounds, &mut types);
        }
        let is_member_base = bounds.implicit_member.is_some();
        for bound in upper().filter(|&ty| !without_optionals(ty).is_existential()) {
            // A function that does not throw should not lose that by passing through a generic parameter.
            if lower.is_empty() && !is_member_base {
                types.extend(without_throws(without_optionals(bound)));
            }
            types.extend(with_payload(bound).map(|ty| if is_member_base { ty } else { escaping(ty) }));
        }
        if lower.is_empty() {
            self.add_literal_types(bounds, &mut types);
        }
        self.add_protocol_member_types(graph, bounds, &mut types);
        types.extend(upper().flat_map(with_payload));
        if let Some(&first) = lower.first() {
            self.add_supertypes(first, &mut types);
            if !is_exact && first.optional_payload().is_none() && (is_early || !self.search.is_greedy()) {
                types.push(Ty::optional(first));
            }
        }

        let mut candidates: Vec<Guess> = Vec::new();
        for ty in types {
            if as_var(ty) != Some(var) && !candidates.iter().any(|known| known.ty == ty) {
                candidates.push(Guess { ty, penalty: None });
            }
        }
        if !is_early {
            candidates.extend(self.default_guess(bounds));
        }
        candidates
    }

    /// The distinct types that convert to a variable, each as the variable would hold it.
    fn lower_bounds(&mut self, var: Var, bounds: &Bounds) -> Vec<Ty> {
        let mut lower: Vec<Ty> = Vec::new();
        for ty in bounds.lower.iter().map(|&ty| escaping(ty)) {
            if !self.vars.occurs(var, ty) && (ty.has_var() || !lower.contains(&ty)) {
                lower.push(ty);
            }
        }
        for ty in &mut lower {
            // Closures that are still to join it need not be `@Sendable` because a named function is.
            if let Some(&function) = ty.as_function().filter(|_| bounds.protocols.is_empty()) {
                let is_sendable = function.is_sendable && (bounds.role.is_argument || !self.tree.has_closure());
                *ty = Ty::function(FunctionType { is_sendable, ..function });
            }
            if let Some(template) = bounds.variadic_function {
                *ty = self.with_effects_of(template, *ty);
            }
        }
        lower
    }

    fn add_literal_types(&mut self, bounds: &Bounds, types: &mut Vec<Ty>) {
        types.extend(bounds.literals.iter().filter_map(|kind| self.default_literal_type(kind)));
        if bounds.literals.contains(LiteralKind::Integer) {
            types.push(self.facts.known_type(Known::Double));
        }
    }

    fn add_supertypes(&mut self, ty: Ty, types: &mut Vec<Ty>) {
        types.extend(self.facts.with_superclasses(ty).skip(1));
        if self.facts.is_collection(ty) && !self.search.is_greedy() {
            types.push(ty.map_children(|_| self.vars.fresh()));
        }
    }

    /// `Never` and `()` cost nothing. Falling back to `Any` or `AnyHashable` is left to the thorough pass.
    fn default_guess(&self, bounds: &Bounds) -> Option<Guess> {
        let default = bounds.default?;
        if default.is_never() || default.is_void() {
            return Some(Guess { ty: default, penalty: None });
        }
        if self.search.is_greedy() {
            return None;
        }
        let ty = if bounds.literals.contains(LiteralKind::Nil) { Ty::optional(default) } else { default };
        Some(Guess { ty, penalty: Some(Penalty::LastResort) })
    }

    /// The least types that all of `lower` may convert to.
    fn add_joins(&mut self, lower: &[Ty], bounds: &Bounds, types: &mut Vec<Ty>) {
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
            let model = lower.iter().find(|&&ty| has_labels(ty) == bounds.role.is_argument).unwrap_or(first);
            return types.push(model.map_children(|_| self.vars.fresh()));
        }
        types.extend(self.common_superclass(lower));
        types.extend(
            lower.iter().find(|ty| ty.as_function().is_some_and(|function| !function.is_sendable && function.is_async)),
        );
        types.extend(
            lower
                .iter()
                .filter(|ty| ty.is_existential() || ty.as_function().is_some_and(|f| f.throws()))
                .take(MAX_WIDE_BOUNDS),
        );
        types.push(*first);
        types.extend(rest.iter().find(|&&ty| ty == self.facts.any_hashable() || ty.as_function().is_some()));
        if let Some(&function) = first.as_function().filter(|_| rest.iter().all(|ty| ty.as_function().is_some())) {
            types.push(Ty::function(FunctionType { result: self.vars.fresh(), is_sendable: false, ..function }));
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
    fn add_protocol_member_types(&mut self, graph: &Graph, bounds: &Bounds, types: &mut Vec<Ty>) {
        let Some(name) = bounds.implicit_member.and_then(|node| self.tree.reference(node)).map(|member| member.name)
        else {
            return;
        };
        let mut protocols: Vec<DeclId> = bounds.protocols.to_vec();
        protocols.extend(bounds.sinks.iter().filter_map(|sink| graph.get(&sink.var)).flat_map(|sink| &sink.protocols));
        for bound in &bounds.upper {
            protocols
                .extend(without_optionals(bound.ty).as_existential().into_iter().flat_map(|bound| bound.protocols));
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

/// The upper bounds that are tried ahead of what converts to the variable.
fn preferred_upper_bounds(bounds: &Bounds, lower: &[Ty]) -> Vec<Ty> {
    // Making the elements in the type that is wanted saves converting the collection afterwards.
    let mut types: Vec<Ty> = bounds.upper.iter().filter(|bound| bound.is_element).map(|bound| bound.ty).collect();
    // A closure that takes a tuple apart prefers it without labels.
    let is_taken_apart = |ty: &Ty| !has_labels(*ty) && ty.as_tuple().is_some() && ty.has_var();
    if lower.iter().any(|&ty| has_labels(ty)) {
        types.extend(bounds.upper.iter().map(|bound| bound.ty).filter(is_taken_apart));
    }
    types
}

/// The escaping function that does not throw, if the type is one that does.
fn without_throws(ty: Ty) -> Option<Ty> {
    let function = ty.as_function().filter(|function| function.throws())?;
    Some(escaping(Ty::function(FunctionType { thrown: Ty::never(), ..*function })))
}
