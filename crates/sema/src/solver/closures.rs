//! Closures, whose bodies are entered only once their context is known.

use apus_types::{Convention, FunctionIsolation, FunctionParam, FunctionType, Ownership, Ty};

use super::constraint::{Constraint, Conversion, Derivation, Kind, Outcome, Reason};
use super::forms::{has_labels, without_optionals};
use super::host::Purpose;
use super::score::Penalty;
use super::system::System;
use super::tree::{Closure, ClosureBody, NodeId};
use super::variables::as_var;

impl System<'_> {
    pub fn generate_closure(&mut self, node: NodeId, closure: &Closure) -> Outcome<Ty> {
        for capture in &closure.captures {
            let mut ty = self.generate(capture.value)?;
            if capture.is_weak {
                let payload = self.vars.fresh();
                self.derive(capture.value, ty, payload, Derivation::Flattened)?;
                ty = Ty::optional(payload);
            }
            self.set_type(capture.variable, ty);
        }
        let ty = self.vars.fresh();
        self.set_type(node, ty);
        if let Some(var) = as_var(ty) {
            self.vars.update(var, |info| info.closure = Some(node));
        }
        self.suspend(node, Kind::Closure).map(|()| ty)
    }

    /// Gives a closure its type, taking from `context` what it does not declare, and constrains its body.
    pub fn resolve_closure(&mut self, node: NodeId, context: Option<Ty>) -> Outcome {
        let Some(closure) = self.tree.closure(node) else { return Ok(()) };
        if closure.key_path.is_some() {
            return self.resolve_key_path(node, context);
        }
        let context = context.and_then(Ty::as_function);
        let builder = self.builder.take_if(|(closure, _)| *closure == node).map(|(_, builder)| builder);
        let params = self.closure_params(node, closure, context)?;
        let result = match (closure.result, context) {
            (Some(written), _) => self.open_holes(node, written)?,
            (None, Some(context)) => context.result,
            (None, None) => self.vars.fresh(),
        };
        let ty = Ty::function(self.closure_type(closure, params, result, context));
        let own = self.release_closure(node);
        self.equate(node, own, ty)?;
        match closure.body {
            ClosureBody::Expression { value, has_return: true } => {
                self.generate_as(value, result, Conversion::Contextual(Purpose::Return))
            }
            ClosureBody::Expression { value, .. } if builder.is_none() => {
                self.generate_as(value, result, Conversion::ImplicitResult)
            }
            _ => {
                if self.returns_no_value(node, builder) {
                    self.require(
                        node,
                        Kind::Default { ty: without_optionals(self.vars.resolve(result)), default: Ty::void() },
                    )?;
                }
                self.suspend(node, Kind::Statements { ty, builder })
            }
        }
    }

    fn closure_type(
        &self,
        closure: &Closure,
        params: Vec<FunctionParam>,
        result: Ty,
        context: Option<&FunctionType>,
    ) -> FunctionType {
        let caught = context.map(|context| self.vars.shallow(context.thrown));
        let isolation =
            context.map(|context| context.isolation).or(closure.global_actor.map(FunctionIsolation::Global));
        FunctionType {
            params: params.into_iter().collect(),
            result,
            thrown: caught.filter(|&ty| !ty.is_never() && as_var(ty).is_none()).unwrap_or(closure.thrown),
            is_async: closure.is_async || context.is_some_and(|context| context.is_async),
            is_escaping: context.is_none_or(|context| context.is_escaping),
            convention: context.map_or(Convention::Swift, |context| context.convention),
            isolation: isolation.unwrap_or_default(),
            is_sendable: closure.is_sendable || context.is_some_and(|context| context.is_sendable),
            has_sending_result: context.is_some_and(|context| context.has_sending_result),
        }
    }

    /// The variable for the type of a closure, which may now be bound.
    pub fn release_closure(&mut self, node: NodeId) -> Ty {
        let own = self.type_of(node);
        if let Some(var) = as_var(own) {
            self.vars.update(var, |info| info.closure = None);
        }
        own
    }

    fn closure_params(
        &mut self,
        node: NodeId,
        closure: &Closure,
        context: Option<&FunctionType>,
    ) -> Outcome<Vec<FunctionParam>> {
        let count = closure.params.len();
        let given = context.map_or(&[][..], |context| context.params.as_slice());
        let is_destructuring = given.len() == 1 && count != 1;
        let given: Vec<FunctionParam> = match given {
            [tuple] if is_destructuring => self.destructure(node, tuple.ty, count)?,
            _ if given.len() == count => given.to_vec(),
            _ if context.is_none() => (0..count).map(|_| FunctionParam::new(self.vars.fresh())).collect(),
            _ => return Reason::ClosureArity { expected: given.len() }.at(node),
        };
        let mut params = Vec::with_capacity(count);
        for (written, given) in closure.params.iter().zip(given) {
            let mut param = given;
            if let Some(ty) = written.ty {
                param.ty = self.open_holes(written.variable, ty)?;
                param.is_variadic = written.is_variadic;
                param.is_isolated |= written.is_isolated;
                if !given.is_inout() && self.vars.shallow(given.ty).as_function().is_some() {
                    self.equate(written.variable, param.ty, given.ty)?;
                }
            }
            if written.ownership != Ownership::Borrowed || written.ty.is_some() && given.is_inout() {
                param.ownership = written.ownership;
            }
            if is_destructuring {
                self.equate(written.variable, param.ty, given.ty)?;
            }
            self.set_type(written.variable, param.ty);
            params.push(param);
        }
        Ok(context.filter(|_| is_destructuring).map_or(params, |context| context.params.to_vec()))
    }

    /// The elements of the one tuple that a closure of several parameters receives.
    fn destructure(&mut self, node: NodeId, tuple: Ty, count: usize) -> Outcome<Vec<FunctionParam>> {
        let tuple = self.vars.shallow(tuple);
        if as_var(tuple).is_none() && tuple.as_tuple().is_none_or(|elements| elements.len() != count) {
            return Reason::ClosureArity { expected: tuple.as_tuple().map_or(1, <[_]>::len) }.at(node);
        }
        if count == 0 {
            self.penalize(Penalty::FunctionConversion);
        }
        let elements: Vec<Ty> = (0..count).map(|_| self.vars.fresh()).collect();
        let unlabeled = Ty::tuple(elements.iter().copied());
        let brings_labels = |constraint: &Constraint| match constraint.kind {
            Kind::Convert { from, to, .. } => self.vars.shallow(to) == tuple && has_labels(self.vars.shallow(from)),
            _ => false,
        };
        if as_var(tuple).is_some() && self.frame.pending.iter().any(brings_labels) {
            // The tuple keeps the labels of another argument if something needs them.
            self.convert(node, tuple, unlabeled, Conversion::Plain)?;
            for (index, &element) in elements.iter().enumerate() {
                self.derive(node, tuple, element, Derivation::TupleElement(index))?;
            }
        } else {
            self.equate(node, tuple, unlabeled)?;
        }
        Ok(elements.into_iter().map(FunctionParam::new).collect())
    }
}
