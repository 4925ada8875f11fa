//! The implicit conversions, and what each costs.

use apus_types::{DeclId, Existential, FunctionType, Known, Ty, TyKind};

use super::constraint::{Conversion, Failure, Kind, Outcome, Reason};
use super::forms::{labels_agree, shuffle, without_optionals};
use super::host::Purpose;
use super::opening::is_openable;
use super::pointers::CArgument;
use super::score::Penalty;
use super::system::System;
use super::tree::NodeId;
use super::variables::{Var, as_var};

impl System<'_> {
    /// Requires that a value of `from` can be used as one of `to`.
    pub fn convert(&mut self, node: NodeId, from: Ty, to: Ty, how: Conversion) -> Outcome {
        let (from, to) = (self.vars.shallow(from), self.vars.shallow(to));
        if from == to {
            return Ok(());
        }
        match (self.facts.isolated_function(from), self.facts.isolated_function(to)) {
            (inner, Some(function))
                if inner.is_some() || from.as_function().is_some() || self.is_function_literal(from) =>
            {
                return self.convert(node, inner.unwrap_or(from), function, how);
            }
            (Some(function), None) if to.as_function().is_some() => return self.convert(node, function, to, how),
            _ => {}
        }
        let is_result = matches!(how, Conversion::ImplicitResult | Conversion::Contextual(Purpose::Return));
        if is_result && from.is_never() {
            return self.require(node, Kind::Default { ty: to, default: from });
        }
        let outcome = match (as_var(from), as_var(to)) {
            (None, _) if how.discards(to) => {
                self.penalize(Penalty::FunctionConversion);
                Ok(())
            }
            // Neither side can be a wrapper. Merging them keeps a chain of generic operators down to one variable.
            (Some(a), Some(b))
                if how == Conversion::Operand && self.vars.info(a).is_exact && self.vars.info(b).is_exact =>
            {
                self.equate(node, from, to)
            }
            (Some(_), Some(_)) => self.suspend(node, Kind::Convert { from, to, how }),
            (Some(var), None) => self.bound_above(node, var, to, how),
            (None, Some(var)) => self.bound_below(node, from, var, how),
            (None, None) if how == Conversion::CArgument => {
                let to = self.c_parameter_for(CArgument::Value(from), to);
                self.convert_known(node, from, to, Conversion::Argument)
            }
            (None, None) => self.convert_known(node, from, to, how),
        };
        // A mismatch of parts is reported as one of the wholes.
        outcome.map_err(|failure| match failure.reason {
            Reason::Mismatch { .. } | Reason::NotEqual(..) if failure.node == node => {
                Failure { node, reason: Reason::Mismatch { from, to, how } }
            }
            _ => failure,
        })
    }

    fn is_function_literal(&self, ty: Ty) -> bool {
        as_var(ty).is_some_and(|var| self.vars.info(var).closure.is_some())
    }

    /// Converts a variable to a known type. It is bound now if only one type could do that.
    fn bound_above(&mut self, node: NodeId, var: Var, to: Ty, how: Conversion) -> Outcome {
        let from = Ty::var(var);
        let info = *self.vars.info(var);
        let is_discarded = how.discards(to);
        if let Some(payload) = to.optional_payload().filter(|_| info.is_exact || info.closure.is_some()) {
            self.penalize(Penalty::ValueToOptional);
            return self.convert(node, from, payload, inside_optional(how));
        }
        if let Some(closure) = info.closure.filter(|_| !is_discarded) {
            self.resolve_closure(closure, Some(to))?;
            return self.convert(node, from, to, how);
        }
        let core = self.vars.shallow(without_optionals(to));
        if core.as_function().is_some() {
            self.vars.update(var, |info| info.function_context = info.function_context.or(Some(core)));
        }

        let is_pointer_argument = how.is_argument() && self.facts.pointer(to).is_some();
        if self.facts.is_collection(to) && !is_discarded {
            // Elements that are to be erased may need each other to find their own types.
            let is_erased = !self.search.is_greedy()
                && to.array_element().is_some_and(|element| element.is_existential() && element != Ty::any());
            if !info.literals.is_empty() && !is_erased {
                return self.equate(node, from, to);
            }
            let general = self.generalize(node, to)?;
            self.equate(node, from, general)?;
            return self.convert_known(node, general, to, how);
        }
        if self.facts.has_no_subtypes(to) && !is_pointer_argument && self.facts.isolated_function(to).is_none() {
            return self.equate(node, from, to);
        }
        self.suspend(node, Kind::Convert { from, to, how })
    }

    /// Converts a known type to a variable. It is bound now if no other type could take the value.
    fn bound_below(&mut self, node: NodeId, from: Ty, var: Var, how: Conversion) -> Outcome {
        let to = Ty::var(var);
        let info = *self.vars.info(var);
        if how == Conversion::OpeningArgument && info.is_exact && is_openable(from) {
            let opened = self.open_existential(node, from);
            return self.equate(node, to, opened);
        }
        let is_settled = self.facts.has_no_subtypes(from) || self.search.is_greedy() && self.facts.is_collection(from);
        if info.is_exact && is_settled && self.facts.superclass(from).is_none() && how != Conversion::ImplicitResult {
            return self.equate(node, to, from);
        }
        self.suspend(node, Kind::Convert { from, to, how })
    }

    /// A type of the same outermost form, with new variables inside.
    fn generalize(&mut self, node: NodeId, ty: Ty) -> Outcome<Ty> {
        let general = ty.map_children(|_| self.vars.fresh());
        self.require_well_formed(node, general).map(|()| general)
    }

    fn convert_known(&mut self, node: NodeId, from: Ty, to: Ty, how: Conversion) -> Outcome {
        if how == Conversion::Element && from.nominal_decl() != to.nominal_decl() {
            self.penalize(Penalty::CollectionUpcast);
        }
        if how == Conversion::Coercion
            && (self.facts.is_bridging(from, to) || self.facts.error_class_for(from, to).is_some())
        {
            return Ok(());
        }
        match (from.kind(), to.kind()) {
            (TyKind::Error, _) | (_, TyKind::Error) => Reason::AlreadyReported.at(node),
            (_, TyKind::Nominal { decl: DeclId::OPTIONAL, args }) => {
                let payload = from.optional_payload().unwrap_or_else(|| {
                    self.penalize(Penalty::ValueToOptional);
                    from
                });
                self.convert(node, payload, args[0], inside_optional(how))
            }
            (_, TyKind::Existential(existential)) => self.erase(node, from, existential),
            (TyKind::Metatype(instance), TyKind::ExistentialMetatype(existential)) => {
                if self.vars.shallow(*instance).is_existential() && *existential != Ty::any() {
                    return Reason::NotEqual(from, to).at(node);
                }
                self.convert(node, *instance, *existential, Conversion::Plain)
            }
            (TyKind::ExistentialMetatype(from), TyKind::ExistentialMetatype(to)) => {
                self.convert(node, *from, *to, Conversion::Plain)
            }
            (TyKind::ExistentialMetatype(instance), TyKind::Metatype(class))
                if self.vars.shallow(*class).nominal_decl().is_none() && self.facts.superclass(*instance).is_none() =>
            {
                Reason::NotEqual(from, to).at(node)
            }
            (TyKind::Metatype(from) | TyKind::ExistentialMetatype(from), TyKind::Metatype(to)) => {
                self.convert_instances(node, *from, *to, how)
            }
            (TyKind::Function(from), TyKind::Function(to)) => self.convert_functions(node, from, to, how),
            (TyKind::Tuple(xs), TyKind::Tuple(ys)) if labels_agree(xs, ys) => {
                let how = if how == Conversion::Element { how } else { Conversion::Plain };
                xs.iter().zip(ys.iter()).try_for_each(|(x, y)| self.convert(node, x.ty, y.ty, how))
            }
            (TyKind::Tuple(xs), TyKind::Tuple(ys))
                if self.type_of(node) == from
                    && let Some(order) = shuffle(xs, ys) =>
            {
                order
                    .into_iter()
                    .zip(ys.iter())
                    .try_for_each(|(at, y)| self.convert(node, xs[at].ty, y.ty, Conversion::Plain))
            }
            (TyKind::Nominal { decl: x, args: xs }, TyKind::Nominal { decl: y, args: ys }) if x == y => {
                if !self.facts.is_collection(to) {
                    return self.equate(node, from, to);
                }
                xs.iter().zip(ys.iter()).try_for_each(|(x, y)| self.convert(node, *x, *y, Conversion::Element))
            }
            (_, TyKind::Nominal { decl, .. }) => self.convert_to_nominal(node, from, to, *decl, how),
            _ => self.equate(node, from, to),
        }
    }

    /// Converts one metatype to another, given their instance types.
    fn convert_instances(&mut self, node: NodeId, from: Ty, to: Ty, how: Conversion) -> Outcome {
        let (from, to) = (self.vars.shallow(from), self.vars.shallow(to));
        match to.nominal_decl().and_then(|class| self.facts.upcast(from, class)) {
            Some(upcast) => self.without_open_members(node, upcast).and_then(|upcast| self.equate(node, upcast, to)),
            None => {
                let is_open_ended = as_var(to).is_some() && self.facts.superclass(from).is_some();
                let how = if how.is_argument() { Conversion::Argument } else { Conversion::Plain };
                if is_open_ended { self.convert(node, from, to, how) } else { self.equate(node, from, to) }
            }
        }
    }

    fn convert_to_nominal(&mut self, node: NodeId, from: Ty, to: Ty, decl: DeclId, how: Conversion) -> Outcome {
        if let Some(upcast) = self.facts.upcast(from, decl) {
            let upcast = self.without_open_members(node, upcast)?;
            return self.equate(node, upcast, to);
        }
        if self.facts.is_convertible_float(from) && self.facts.is_convertible_float(to) && self.type_of(node) == from {
            self.penalize(Penalty::FLOAT_CONVERSION);
            // The conversion to `CGFloat` counts twice, so that mixed arithmetic gives a `Double`.
            if Some(to) == self.facts.cg_float {
                self.penalize(Penalty::FLOAT_CONVERSION);
            }
            return Ok(());
        }
        if to == self.facts.any_hashable() && how != Conversion::Operand {
            self.penalize(Penalty::AnyHashable);
            let from = self.facts.contents(from);
            return self.conform(node, from, self.facts.cx.known(Known::Hashable));
        }
        match self.facts.pointer(to) {
            Some(pointer) if how.is_argument() => self.convert_to_pointer(node, from, to, pointer),
            _ => Reason::NotEqual(from, to).at(node),
        }
    }

    /// Requires that a value of `from` can be held by an existential.
    pub fn erase(&mut self, node: NodeId, from: Ty, existential: &Existential) -> Outcome {
        if *existential == Existential::default() {
            self.penalize(Penalty::EmptyExistential);
            return Ok(());
        }
        let contents =
            if from.as_existential().is_some() { self.facts.contents(self.vars.resolve(from)) } else { from };
        existential.protocols.iter().try_for_each(|protocol| self.conform(node, contents, *protocol))?;
        if let Some(superclass) = existential.superclass {
            self.convert(node, contents, superclass, Conversion::Plain)?;
        }
        if existential.any_object {
            self.require_class(node, contents)?;
        }
        existential.constraints.iter().try_for_each(|constraint| {
            let actual = self.associated(node, contents, constraint.name)?;
            self.equate(node, actual, constraint.ty)
        })
    }

    fn convert_functions(&mut self, node: NodeId, from: &FunctionType, to: &FunctionType, how: Conversion) -> Outcome {
        let mismatch = Reason::NotEqual(Ty::function(*from), Ty::function(*to)).at(node);
        if from.is_async && !to.is_async {
            return mismatch;
        }
        let mut pairs: Vec<(Ty, Ty)> = Vec::with_capacity(from.params.len() + 1);
        if from.params.len() == to.params.len() {
            for (inner, outer) in from.params.iter().zip(to.params.iter()) {
                if inner.is_inout() != outer.is_inout() || inner.is_variadic != outer.is_variadic {
                    return mismatch;
                }
                if inner.is_inout() {
                    self.equate(node, outer.ty, inner.ty)?;
                } else {
                    pairs.push((outer.ty, inner.ty));
                }
            }
        } else if how.is_argument() && to.params.len() == 1 && !from.params.iter().any(|param| param.is_inout()) {
            // A function of several parameters may be passed for one that takes them as a tuple.
            self.penalize(Penalty::FunctionConversion);
            pairs.push((to.params[0].ty, Ty::tuple(from.params.iter().map(|param| param.ty))));
        } else {
            return mismatch;
        }
        pairs.push((from.result, to.result));
        if pairs.iter().any(|&(a, b)| self.differ_outwardly(a, b)) {
            self.penalize(Penalty::FunctionConversion);
        }
        pairs
            .into_iter()
            .try_for_each(|(from, to)| self.convert(node, self.relabeled(from, to), to, Conversion::Plain))?;
        let (thrown, caught) = (self.vars.shallow(from.thrown), self.vars.shallow(to.thrown));
        if thrown.is_never() || caught == Ty::any_error() { Ok(()) } else { self.equate(node, thrown, caught) }
    }

    /// The tuples that functions take and give may differ in labels, unless that would suggest another order.
    fn relabeled(&self, from: Ty, to: Ty) -> Ty {
        match (self.vars.shallow(from).as_tuple(), self.vars.shallow(to).as_tuple()) {
            (Some(xs), Some(ys)) if !labels_agree(xs, ys) && shuffle(xs, ys).is_none() => {
                Ty::tuple(xs.iter().map(|x| x.ty))
            }
            _ => from,
        }
    }

    fn differ_outwardly(&self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.vars.shallow(a), self.vars.shallow(b));
        as_var(a).is_none() && as_var(b).is_none() && a.nominal_decl() != b.nominal_decl()
    }
}

/// The kind of conversion that applies inside an optional.
fn inside_optional(how: Conversion) -> Conversion {
    match how {
        Conversion::ImplicitResult | Conversion::Coercion | Conversion::Contextual(Purpose::Return) => {
            Conversion::Plain
        }
        _ => how,
    }
}
