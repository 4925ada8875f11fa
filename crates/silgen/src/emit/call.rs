//! Calls: choosing the callee, evaluating arguments in Swift's order, and passing them by its conventions.

use apus_sil::{Callee, Convention, LoadMode, Ownership, Param, Signature, Value};
use apus_typed::{Call, Expr, ExprKind, StorageRef};
use apus_types::{Callable, DeclFlags, DeclId, DeclKind, DefaultArgument, Entry, Known, List, Substitutions, Ty};

use super::Emitter;
use super::access::Intent;
use super::cleanup::{Cleanup, Managed};
use super::isolation::Executor;
use super::place::Place;
use crate::analysis::unconverted;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dispatch {
    /// To the declaration itself.
    Static,
    /// Through a witness table or a vtable, if the declaration needs it.
    Dynamic,
}

/// Something to call, with its signature as the caller sees it.
pub(super) struct Target {
    pub callee: Callee,
    pub signature: Signature,
    /// What follows the arguments and `self`: a local function's captures, or the function value.
    pub context: Vec<Value>,
}

/// An argument whose own expression has been evaluated.
enum Pending<'a> {
    Ready(Managed),
    Inout(Place),
    /// A pointer to an `inout` place.
    Pointer(Place, &'a Expr),
    Default(usize),
}

impl Pending<'_> {
    fn value(&self) -> Option<Value> {
        match self {
            Self::Ready(ready) => Some(ready.value),
            _ => None,
        }
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn target(&mut self, callable: Callable, substitutions: Substitutions, dispatch: Dispatch) -> Target {
        let cx = self.cx;
        let substituted = |this: &Self, callable, substitutions| {
            let signature = apus_sil::signature(cx, callable);
            if signature.generics.is_empty() { signature } else { signature.substitute(this.b.typing, substitutions) }
        };
        let mut signature = substituted(self, callable, substitutions);
        let is_dispatched = dispatch == Dispatch::Dynamic && self.family.unit.is_dispatched(callable.decl);
        let callee = if is_dispatched && cx.requirement_protocol(callable.decl).is_some() {
            Callee::Witness(callable, substitutions)
        } else if is_dispatched && let Some(slot) = cx.vtable_slot(callable) {
            let substitutions = self.inherited_substitutions(callable.decl, substitutions, slot.decl);
            if slot != callable {
                let inherited = substituted(self, slot, substitutions);
                signature = Signature { thrown: signature.thrown.and(inherited.thrown), ..inherited };
            }
            Callee::Method(slot, substitutions)
        } else {
            Callee::Function(callable.into(), substitutions)
        };
        let context = match self.family.variables.local_functions.get(&callable) {
            Some(function) => self.captured_values(function).into_iter().map(|capture| capture.value).collect(),
            None => Vec::new(),
        };
        Target { callee, signature, context }
    }

    /// The generic arguments of a superclass's member, given those of the one that overrides or inherits it.
    pub(super) fn inherited_substitutions(
        &self,
        member: DeclId,
        substitutions: Substitutions,
        inherited: DeclId,
    ) -> Substitutions {
        if member == inherited {
            return substitutions;
        }
        let class =
            self.b.typing.substitute(self.cx.self_type(member), self.cx.generic_signature(member), substitutions);
        let found = self.cx.override_substitutions(class, member, substitutions, inherited, self.signature.generics);
        found.expect("a class has the members of its superclass").map(|ty| self.lower(ty))
    }

    /// Gives each argument the type and the ownership that its parameter needs.
    fn pass(&mut self, target: &Target, mut arguments: Vec<Managed>, base: Option<Managed>) -> Vec<Value> {
        let params = &target.signature.params;
        arguments.extend(base.filter(|_| arguments.len() < params.len()));
        assert_eq!(arguments.len(), params.len(), "a call has one argument for each parameter");
        let adapted: Vec<Managed> =
            arguments.into_iter().zip(params).map(|(argument, &param)| self.adapt(argument, param)).collect();
        let consume = |(argument, param): (Managed, &Param)| match param.convention {
            Convention::Owned => self.forward(argument),
            _ => argument.value,
        };
        adapted.into_iter().zip(params).map(consume).chain(target.context.iter().copied()).collect()
    }

    fn adapt(&mut self, argument: Managed, param: Param) -> Managed {
        let is_address = self.b.body.ownership(argument.value) == Ownership::Address;
        match (is_address, param.convention) {
            (true, Convention::Inout) => argument,
            (false, Convention::Inout) => {
                let value = self.convert(argument, param.ty);
                self.temporary(value).into()
            }
            (true, _) => {
                let value = self.b.load(argument.value, LoadMode::Borrow);
                self.convert(value.into(), param.ty)
            }
            (false, Convention::Owned) => self.convert(argument, param.ty),
            (false, Convention::Borrowed) => self.convert(argument.value.into(), param.ty),
        }
    }

    /// Calls a target. `base` is dropped if it takes no `self`.
    pub(super) fn invoke(&mut self, target: &Target, arguments: Vec<Managed>, base: Option<Managed>) -> Managed {
        let arguments = self.pass(target, arguments, base);
        let Signature { params, result, thrown, .. } = &target.signature;
        let call = apus_sil::Call::new(target.callee, params, &arguments);
        let value = match thrown {
            Some(thrown) if self.catch_type().is_some() => {
                let (value, failed, error) = self.b.try_apply(call, &arguments, *result, *thrown);
                self.aside(failed, |this| {
                    let error = this.manage(error);
                    this.throw(error);
                });
                value
            }
            _ => self.b.apply(call, &arguments, *result),
        };
        if self.is_uninhabited(*result) {
            self.unreachable();
        }
        self.manage(value)
    }

    pub(super) fn is_uninhabited(&self, ty: Ty) -> bool {
        if let Some(elements) = ty.as_tuple() {
            return elements.iter().any(|element| self.is_uninhabited(element.ty));
        }
        ty.nominal_decl()
            .is_some_and(|decl| self.cx.decl(decl).kind == DeclKind::Enum && self.cx.enum_cases(decl).is_empty())
    }

    /// Starts a coroutine, which finishes when the scope ends.
    pub(super) fn begin(&mut self, target: &Target, arguments: Vec<Managed>, base: Option<Managed>) -> Value {
        let arguments = self.pass(target, arguments, base);
        let call = apus_sil::Call::new(target.callee, &target.signature.params, &arguments);
        let yields = target.signature.yields.expect("a coroutine yields");
        let (yielded, token) = self.b.begin_apply(call, &arguments, yields);
        self.cleanups.push(Cleanup::EndApply(token));
        yielded
    }

    pub(super) fn call_known(&mut self, function: Known, types: &[Ty], arguments: Vec<Managed>) -> Managed {
        self.call_library(function.into(), types, arguments)
    }

    pub(super) fn call_library(&mut self, name: &str, types: &[Ty], arguments: Vec<Managed>) -> Managed {
        let function = self.cx.library_decl(name).unwrap_or_else(|| panic!("the library does not declare '{name}'"));
        let target = self.target(Callable::new(function, Entry::Body), List::new(types), Dispatch::Static);
        self.invoke(&target, arguments, None)
    }

    /// Emits a call or an assignment, whose operands live only as long as it does.
    pub(super) fn operation(&mut self, expr: &'a Expr, emit: impl FnOnce(&mut Self) -> Managed) -> Managed {
        self.operation_returning(expr, expr.ty, emit)
    }

    pub(super) fn operation_returning(
        &mut self,
        expr: &'a Expr,
        ty: Ty,
        emit: impl FnOnce(&mut Self) -> Managed,
    ) -> Managed {
        let outer = self.operation.replace(expr);
        let result = if self.cx.is_escapable(ty, self.signature.generics) {
            let result = self.scoped_result(emit);
            self.manage(result)
        } else {
            self.scoped_or_lent(ty, emit)
        };
        self.operation = outer;
        result
    }

    pub(super) fn call(&mut self, expr: &'a Expr, call: &'a Call) -> Managed {
        let decl = self.cx.decl(call.callee);
        let substitutions = self.generic_arguments(call);
        if decl.has(DeclFlags::BUILTIN) {
            return self.builtin(expr, call, substitutions);
        }
        let entry = if decl.kind == DeclKind::Init { Entry::Allocate } else { Entry::Body };
        let is_exact = call.base.as_ref().is_some_and(|base| match base.kind {
            ExprKind::Super(_) => true,
            ExprKind::Metatype => base.ty.metatype_instance().and_then(Ty::nominal_decl) == decl.parent,
            _ => false,
        });
        let dispatch = if is_exact { Dispatch::Static } else { Dispatch::Dynamic };
        let takes_self = self.cx.self_ownership(call.callee, entry) == apus_types::Ownership::Owned;
        let base = call.base.as_ref().filter(|base| !self.is_unneeded(base, call.callee));
        let base = base.map(|base| self.evaluate(base, takes_self, 0));
        let (arguments, base) = self.arguments(expr, call, substitutions, base);
        let mut target = self.target(Callable::new(call.callee, entry), substitutions, dispatch);
        let throws = |argument: &Expr| {
            !matches!(argument.kind, ExprKind::DefaultArgument)
                && apus_typed::holds_throwing_function(self.cx, unconverted(argument).ty)
        };
        let has_other_sources = || self.cx.rethrowing_conformances(call.callee).next().is_some();
        if decl.has(DeclFlags::RETHROWS) && !call.arguments.iter().any(throws) && !has_other_sources() {
            target.signature.thrown = None;
        }
        let result = self.invoke(&target, arguments, base);
        self.convert(result, self.lower(expr.ty))
    }

    /// `Self` in a class stays exact where the callee can see it as a type: in its own generic parameters, and as the
    /// `Self` of a protocol extension.
    fn generic_arguments(&mut self, call: &Call) -> Substitutions {
        let owner = self.cx.parent_nominal(call.callee).filter(|&owner| !self.cx.is_protocol(owner));
        let of_owner = owner.map_or(0, |owner| self.cx.generic_params(owner).params.len());
        let mut position = 0..;
        call.substitutions
            .map(|ty| if position.next() < Some(of_owner) { self.lower(ty) } else { self.with_exact_self(ty) })
    }

    /// Whether a base is the name of a type whose static members take no `self`.
    fn is_unneeded(&self, base: &Expr, member: DeclId) -> bool {
        let is_value_type = |nominal| !self.cx.is_class(nominal) && !self.cx.is_protocol(nominal);
        matches!(base.kind, ExprKind::Metatype) && self.cx.parent_nominal(member).is_none_or(is_value_type)
    }

    pub(super) fn call_arguments(&mut self, expr: &Expr, call: &'a Call, substitutions: Substitutions) -> Vec<Managed> {
        self.arguments(expr, call, substitutions, None).0
    }

    /// Evaluates the written arguments, then the defaults, and then begins the accesses of the `inout` ones.
    fn arguments(
        &mut self,
        expr: &Expr,
        call: &'a Call,
        substitutions: Substitutions,
        base: Option<Pending<'a>>,
    ) -> (Vec<Managed>, Option<Managed>) {
        let decl = self.cx.decl(call.callee);
        let pending: Vec<Pending<'a>> = call
            .arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| self.evaluate(argument, decl.consumes_param(index), index))
            .collect();
        self.at(expr.span);
        if self.signature.is_async && !matches!(expr.kind, ExprKind::Delegate { .. }) {
            let executor =
                self.executor_of(call.callee, |index| pending[index].value(), base.as_ref().and_then(Pending::value));
            self.switch_to(executor);
        }
        // A default that is generic over the contents of an existential needs that open already.
        let has_defaults = pending.iter().any(|argument| matches!(argument, Pending::Default(_)));
        let opens_early = has_defaults && substitutions.iter().any(|ty| ty.has_opened());
        let base = base.map(|base| if opens_early { Pending::Ready(self.complete(base)) } else { base });
        let pending = self.fill_defaults(pending, call.callee, substitutions);
        let base = base.map(|base| self.complete(base));
        (pending.into_iter().map(|argument| self.complete(argument)).collect(), base)
    }

    pub(super) fn indices(&mut self, storage: &'a StorageRef, substitutions: Substitutions) -> Vec<Value> {
        let evaluate = |(index, argument)| self.evaluate(argument, false, index);
        let pending = storage.indices.iter().enumerate().map(evaluate).collect();
        let pending = self.fill_defaults(pending, storage.decl, substitutions);
        pending.into_iter().map(|argument| self.complete(argument).value).collect()
    }

    pub(super) fn apply(&mut self, expr: &'a Expr, function: &'a Expr, arguments: &'a [Expr]) -> Managed {
        let (callee, actor) = match function.isolated_source(self.cx) {
            Some(source) => {
                let pair = self.operand(source).value;
                (self.b.field(pair, 1), Some(Executor::Actor(self.b.field(pair, 0))))
            }
            None => (self.operand(function).value, None),
        };
        let target = self.value_target(callee);
        let is_consumed = |index: usize| target.signature.params[index].convention == Convention::Owned;
        let pending: Vec<Pending<'a>> = arguments
            .iter()
            .enumerate()
            .map(|(index, argument)| self.evaluate(argument, is_consumed(index), index))
            .collect();
        self.at(expr.span);
        let arguments: Vec<Managed> = pending.into_iter().map(|argument| self.complete(argument)).collect();
        self.switch_to(actor.unwrap_or_else(|| self.executor_of_value(callee, &arguments)));
        let result = self.invoke(&target, arguments, None);
        self.convert(result, self.lower(expr.ty))
    }

    pub(super) fn value_target(&self, function: Value) -> Target {
        let ty = self.b.ty(function).as_function().expect("only a function is called");
        Target {
            callee: Callee::Value,
            signature: Signature::of_function(ty, self.signature.generics),
            context: vec![function],
        }
    }

    fn evaluate(&mut self, argument: &'a Expr, is_consumed: bool, index: usize) -> Pending<'a> {
        match &argument.kind {
            ExprKind::InOut(place) => Pending::Inout(self.place(place, Intent::Modify)),
            ExprKind::DefaultArgument => Pending::Default(index),
            ExprKind::Pointer(operand) if matches!(operand.kind, ExprKind::InOut(_)) => {
                Pending::Pointer(self.place(operand, Intent::Modify), argument)
            }
            ExprKind::Pointer(operand) => {
                let value = self.value(operand);
                Pending::Ready(self.pointer_to_value(value, self.lower(argument.ty)))
            }
            _ if is_consumed && !crate::analysis::is_non_escaping(argument) => Pending::Ready(self.owned(argument)),
            _ => Pending::Ready(self.operand(argument)),
        }
    }

    fn fill_defaults(
        &mut self,
        pending: Vec<Pending<'a>>,
        callee: DeclId,
        substitutions: Substitutions,
    ) -> Vec<Pending<'a>> {
        let fill = |argument| match argument {
            Pending::Default(index) => Pending::Ready(self.default_argument(callee, index, substitutions)),
            other => other,
        };
        pending.into_iter().map(fill).collect()
    }

    fn default_argument(&mut self, callee: DeclId, index: usize, substitutions: Substitutions) -> Managed {
        match self.cx.decl(callee).params[index].default {
            Some(DefaultArgument::Property(property)) => {
                if self.family.unit.pattern_part(property).is_some() {
                    let name = self.cx.decl(property).name;
                    self.error(format!("missing argument for '{name}': a property of a tuple pattern has no default"));
                }
                self.initial_value(property, substitutions)
            }
            Some(DefaultArgument::Inherited(inherited)) => {
                self.default_argument(inherited, index, self.inherited_substitutions(callee, substitutions, inherited))
            }
            _ => {
                let callable = Callable::new(callee, Entry::DefaultArgument(index as u32));
                let target = self.target(callable, substitutions, Dispatch::Static);
                self.invoke(&target, Vec::new(), None)
            }
        }
    }

    fn complete(&mut self, argument: Pending<'a>) -> Managed {
        match argument {
            Pending::Ready(value) => value,
            Pending::Inout(place) => self.address_of(&place).into(),
            Pending::Pointer(place, pointer) => {
                let address = self.address_of(&place);
                self.pointer_to_memory(address, self.lower(pointer.ty))
            }
            Pending::Default(_) => panic!("a function value has no default arguments"),
        }
    }
}
