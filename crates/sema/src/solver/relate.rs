//! Equality of types, and the implicit conversions.

use apus_types::{DeclId, Existential, FunctionType, Known, TupleElement, Ty, TyKind};

use super::constraint::{Conversion, Failure, Kind, Outcome, Reason};
use super::facts::Pointer;
use super::host::Purpose;
use super::score::Penalty;
use super::system::System;
use super::tree::NodeId;
use super::variables::{Var, as_var};

/// A function type made escaping. Other types are unchanged.
pub fn escaping(ty: Ty) -> Ty {
    match ty.as_function() {
        Some(function) if !function.is_escaping => Ty::function(FunctionType { is_escaping: true, ..*function }),
        _ => ty,
    }
}

pub fn has_labels(ty: Ty) -> bool {
    ty.as_tuple().into_iter().flatten().any(|element| element.label.is_some())
}

pub fn without_optionals(ty: Ty) -> Ty {
    ty.optional_payload().map_or(ty, without_optionals)
}

fn labels_agree(a: &[TupleElement], b: &[TupleElement]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.label.is_none() || b.label.is_none() || a.label == b.label)
}

/// Where each element of `to` is in `from`, if their labels put them in another order.
pub fn shuffle(from: &[TupleElement], to: &[TupleElement]) -> Option<Vec<usize>> {
    if from.len() != to.len() || labels_agree(from, to) {
        return None;
    }
    let position = |wanted: &TupleElement| from.iter().position(|own| own.label.is_some() && own.label == wanted.label);
    to.iter().map(position).collect()
}

impl System<'_> {
    pub fn equate(&mut self, node: NodeId, a: Ty, b: Ty) -> Outcome {
        if self.unify(a, b) { Ok(()) } else { Reason::NotEqual(a, b).at(node) }
    }

    /// A same-type requirement. Of two overloads whose tuples differ in labels, it tells which is meant.
    pub fn require_same(&mut self, node: NodeId, a: Ty, b: Ty) -> Outcome {
        if let (Some(xs), Some(ys)) = (self.vars.shallow(a).as_tuple(), self.vars.shallow(b).as_tuple())
            && xs.iter().zip(ys).any(|(x, y)| x.label != y.label)
        {
            self.penalize(Penalty::UnappliedFunction);
        }
        self.equate(node, a, b)
    }

    /// Says that a node, whose type is `result`, has a value of type `ty`.
    pub fn produce(&mut self, node: NodeId, ty: Ty, result: Ty) -> Outcome {
        if self.unify(result, ty) {
            Ok(())
        } else {
            Reason::Mismatch { from: ty, to: result, how: Conversion::Plain }.at(node)
        }
    }

    /// Makes two types the same, but for missing tuple labels and whether functions escape.
    fn unify(&mut self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.vars.shallow(a), self.vars.shallow(b));
        if a == b {
            return true;
        }
        match (a.kind(), b.kind()) {
            // Binding the younger variable keeps chains short.
            (TyKind::Var(x), TyKind::Var(y)) if x < y => self.vars.bind(*y, a),
            (TyKind::Var(var), _) => self.vars.info(*var).closure.is_none() && self.vars.bind(*var, b),
            (_, TyKind::Var(var)) => self.vars.info(*var).closure.is_none() && self.vars.bind(*var, a),
            (TyKind::Nominal { decl: x, args: xs }, TyKind::Nominal { decl: y, args: ys }) => {
                x == y && self.unify_all(xs, ys)
            }
            (TyKind::Opaque { decl: x, index: i, args: xs }, TyKind::Opaque { decl: y, index: j, args: ys }) => {
                (x, i) == (y, j) && self.unify_all(xs, ys)
            }
            (TyKind::PackExpansion { pattern: x, count: m }, TyKind::PackExpansion { pattern: y, count: n })
            | (TyKind::FixedArray { element: x, count: m }, TyKind::FixedArray { element: y, count: n }) => {
                self.unify(*m, *n) && self.unify(*x, *y)
            }
            (TyKind::Pack(xs), TyKind::Pack(ys)) => self.unify_all(xs, ys),
            (TyKind::Tuple(xs), TyKind::Tuple(ys)) => {
                labels_agree(xs, ys) && xs.iter().zip(ys.iter()).all(|(x, y)| self.unify(x.ty, y.ty))
            }
            (TyKind::Function(x), TyKind::Function(y)) => {
                (x.params.len(), x.is_async, x.convention) == (y.params.len(), y.is_async, y.convention)
                    && x.params
                        .iter()
                        .zip(y.params.iter())
                        .all(|(x, y)| x.ownership == y.ownership && self.unify(x.ty, y.ty))
                    && self.unify(x.result, y.result)
                    && self.unify(x.thrown, y.thrown)
            }
            (TyKind::Existential(x), TyKind::Existential(y)) => {
                (x.protocols, x.any_object, x.constraints.len()) == (y.protocols, y.any_object, y.constraints.len())
                    && self.unify(x.superclass.unwrap_or(Ty::any()), y.superclass.unwrap_or(Ty::any()))
                    && x.constraints
                        .iter()
                        .zip(y.constraints.iter())
                        .all(|(x, y)| x.name == y.name && self.unify(x.ty, y.ty))
            }
            (TyKind::Metatype(x), TyKind::Metatype(y))
            | (TyKind::ExistentialMetatype(x), TyKind::ExistentialMetatype(y))
            | (TyKind::DynamicSelf(x), TyKind::DynamicSelf(y)) => self.unify(*x, *y),
            _ => false,
        }
    }

    fn unify_all(&mut self, xs: &[Ty], ys: &[Ty]) -> bool {
        xs.len() == ys.len() && xs.iter().zip(ys).all(|(x, y)| self.unify(*x, *y))
    }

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
            (None, _) if how == Conversion::ImplicitResult && to.is_void() => {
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
                let to = self.c_parameter_for(from, false, to);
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

    fn bound_above(&mut self, node: NodeId, var: Var, to: Ty, how: Conversion) -> Outcome {
        let from = Ty::var(var);
        let info = *self.vars.info(var);
        let is_discarded = how == Conversion::ImplicitResult && to.is_void();
        if let Some(payload) = to.optional_payload().filter(|_| info.is_exact || info.closure.is_some()) {
            self.penalize(Penalty::ValueToOptional);
            return self.convert(node, from, payload, nested(how));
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
        if self.facts.is_isolated(to) && !is_pointer_argument && self.facts.isolated_function(to).is_none() {
            return self.equate(node, from, to);
        }
        self.suspend(node, Kind::Convert { from, to, how })
    }

    fn bound_below(&mut self, node: NodeId, from: Ty, var: Var, how: Conversion) -> Outcome {
        let to = Ty::var(var);
        let info = *self.vars.info(var);
        if how == Conversion::OpeningArgument && info.is_exact && self.is_openable(from) {
            let opened = self.open_existential(node, from);
            return self.equate(node, to, opened);
        }
        let is_settled = self.facts.is_isolated(from) || self.search.is_greedy() && self.facts.is_collection(from);
        if info.is_exact && is_settled && self.facts.superclass(from).is_none() && how != Conversion::ImplicitResult {
            return self.equate(node, to, from);
        }
        self.suspend(node, Kind::Convert { from, to, how })
    }

    /// A type of the same outermost form, with new variables inside.
    pub fn generalize(&mut self, node: NodeId, ty: Ty) -> Outcome<Ty> {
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
                self.convert(node, payload, args[0], nested(how))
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
            // The conversion to `CGFloat` counts twice, so that mixed arithmetic gives a `Double`.
            (0..=usize::from(Some(to) == self.facts.cg_float)).for_each(|_| self.penalize(Penalty::AnyHashable));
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

    fn convert_to_pointer(&mut self, node: NodeId, from: Ty, to: Ty, pointer: Pointer) -> Outcome {
        self.penalize(Penalty::ValueToPointer);
        let pointee = match (self.facts.pointer(from), from.array_element()) {
            (Some(source), _) if source.is_mutable || !pointer.is_mutable => source.pointee,
            (None, Some(element)) if !pointer.is_mutable => Some(element),
            (None, None) if !pointer.is_mutable && from == self.facts.string() => {
                let [signed, unsigned] = self.facts.bytes();
                Some(if pointer.pointee.is_some_and(|ty| self.vars.shallow(ty) == unsigned) {
                    unsigned
                } else {
                    signed
                })
            }
            _ => return Reason::NotEqual(from, to).at(node),
        };
        match (pointee, pointer.pointee) {
            (_, None) => Ok(()),
            (Some(from), Some(to)) => self.equate(node, from, to),
            (None, Some(_)) => Reason::NotEqual(from, to).at(node),
        }
    }

    /// `&place` as a pointer to it, or to its elements.
    pub fn convert_inout(&mut self, node: NodeId, place: Ty, to: Ty) -> Outcome {
        let (place, to) = (self.vars.shallow(place), without_optionals(self.vars.resolve(to)));
        if as_var(place).is_some() || as_var(to).is_some() {
            return self.suspend(node, Kind::InOutToPointer { place, to });
        }
        let Some(pointer) = self.facts.pointer(to) else {
            return Reason::NeedlessInOut(to).at(node);
        };
        self.penalize(Penalty::ValueToPointer);
        let Some(pointee) = pointer.pointee else { return Ok(()) };
        let is_whole_array = pointee == self.vars.resolve(place);
        self.produce(node, place.array_element().filter(|_| !is_whole_array).unwrap_or(place), pointee)
    }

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
        match thrown.is_never() || caught == Ty::any_error() {
            true => Ok(()),
            false => self.equate(node, thrown, caught),
        }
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
fn nested(how: Conversion) -> Conversion {
    match how {
        Conversion::ImplicitResult | Conversion::Coercion | Conversion::Contextual(Purpose::Return) => {
            Conversion::Plain
        }
        _ => how,
    }
}
