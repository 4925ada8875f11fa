//! Switching executors.
//!
//! Whoever switches, switches back. The caller of a declaration moves to that declaration's executor for the length of
//! the call, and an async closure moves itself. So a call between functions of the same isolation costs nothing.

use apus_sil::{Convention, LoadMode, Param, Signature, StoreMode, Value};
use apus_typed::{ClosureIsolation, Expr};
use apus_types::{BuiltinType, DeclFlags, DeclId, FunctionIsolation, Isolation, Ty};

use super::Emitter;
use super::access::Intent;
use super::cleanup::{Cleanup, Managed};
use super::place::{Accessor, Place, Root};
use crate::initialization::Action;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Executor {
    /// That of the caller.
    #[default]
    Inherited,
    Concurrent,
    /// That of an actor, or of an optional one.
    Actor(Value),
    GlobalActor(DeclId),
}

/// The stack slots with which an actor's async initializer moves to the actor, once, when `self` is complete.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    has_arrived: Value,
    token: Value,
}

impl<'a> Emitter<'a> {
    /// The `@isolated(any)` value that a synchronous function is taken from, if it is converted to an async type.
    pub(super) fn hopping_source(&self, function: &'a Expr, to: Ty) -> Option<&'a Expr> {
        let to = to.optional_payload().unwrap_or(to);
        function.isolated_source(self.cx).filter(|_| to.as_function().is_some_and(|to| to.is_async))
    }

    /// An async function that goes to the actor of an `@isolated(any)` one, and calls it there.
    pub(super) fn convert_isolated(&mut self, source: &'a Expr, to: Ty) -> Managed {
        let (pair, ty) = (self.value(source), to.optional_payload().unwrap_or(to));
        let mut signature = Signature::of_function(ty.as_function().expect("it is async"), self.signature.generics);
        signature.params.push(Param { ty: self.b.ty(pair.value), convention: Convention::Borrowed });
        let id = self.define_closure(signature, 1, self.span, |thunk| {
            let mut arguments = thunk.parameters();
            let pair = arguments.pop().expect("the thunk captures its function").value;
            let (actor, function) = (thunk.b.field(pair, 0), thunk.b.field(pair, 1));
            thunk.switch_to(Executor::Actor(actor));
            let result = thunk.invoke(&thunk.value_target(function), arguments, None);
            thunk.return_value(result);
        });
        let function = self.make_closure(id, vec![pair], ty, false);
        self.convert(function, to)
    }

    /// Where a declaration runs when it is given these arguments.
    pub(super) fn executor_of(
        &self,
        decl: DeclId,
        argument: impl Fn(usize) -> Option<Value>,
        base: Option<Value>,
    ) -> Executor {
        let actor = match self.cx.isolation(decl) {
            Isolation::Inherited => None,
            Isolation::Concurrent => return Executor::Concurrent,
            Isolation::Global(actor) => return Executor::GlobalActor(actor),
            // An initializer has no instance yet.
            Isolation::Instance => base.filter(|&base| self.b.ty(base).metatype_instance().is_none()),
            Isolation::Parameter(index) => argument(index.into()),
        };
        actor.map_or(Executor::Inherited, Executor::Actor)
    }

    /// Notes that the current function's callers have switched to the executor of `decl`.
    pub(super) fn assume_executor(&mut self, decl: DeclId) {
        if self.signature.is_async {
            let params = self.b.body.params();
            self.role.executor = self.executor_of(
                decl,
                |index| params.get(index).copied(),
                params.last().copied().filter(|_| self.cx.parent_nominal(decl).is_some()),
            );
        }
    }

    /// Where the caller of a function value must go first. An async one goes to its executor by itself.
    pub(super) fn executor_of_value(&self, function: Value, arguments: &[Managed]) -> Executor {
        let Some(ty) = self.b.ty(function).as_function() else { return Executor::Inherited };
        match (ty.isolation, ty.isolated_param()) {
            (_, Some(index)) => Executor::Actor(arguments[index].value),
            (FunctionIsolation::Global(actor), _) if !ty.is_async => Executor::GlobalActor(actor),
            _ => Executor::Inherited,
        }
    }

    pub(super) fn enter_closure(&mut self, isolation: ClosureIsolation) {
        if !self.signature.is_async {
            return;
        }
        let executor = match isolation {
            ClosureIsolation::Inherited => Executor::Inherited,
            ClosureIsolation::Concurrent => Executor::Concurrent,
            ClosureIsolation::Global(actor) => Executor::GlobalActor(actor),
            ClosureIsolation::Actor(local) => {
                let place = self.local_place(local);
                Executor::Actor(self.read(&place).value)
            }
        };
        self.switch_to(executor);
        self.role.executor = executor;
    }

    /// Prepares an initializer to move to the actor that it builds, if it is isolated to it.
    pub(super) fn expect_arrival(&mut self, initializer: DeclId) {
        let cx = self.cx;
        let is_isolated = self.signature.is_async
            && cx.parent_nominal(initializer).is_some_and(|owner| cx.decl(owner).has(DeclFlags::ACTOR))
            && !cx.decl(initializer).has(DeclFlags::NONISOLATED)
            && !matches!(cx.isolation(initializer), Isolation::Global(_) | Isolation::Parameter(_));
        let Some(stay) = cx.library_decl("_enterOptionalActor").filter(|_| is_isolated) else { return };
        let no_actor = cx.interface_type(stay).as_function().expect("it is a function").params[0].ty;
        let no_actor = self.none(no_actor);
        let token = self.call_library("_enterOptionalActor", &[], vec![no_actor.into()]);
        let no = self.b.integer(0, BuiltinType::Int1);
        let arrival = Arrival { has_arrived: self.temporary(no.into()), token: self.temporary(token) };
        self.cleanups.push(Cleanup::SwitchBack(arrival.token));
        self.role.executor = Executor::Inherited;
        self.role.arrival = Some(arrival);
        self.arrive_if_complete();
    }

    pub(super) fn arrive_if_complete(&mut self) {
        let (Some(arrival), Some(variable)) = (self.role.arrival, self.role.built) else { return };
        let done = self.destination();
        self.note_all(variable, Action::Ask);
        let is_complete = self.b.integer(0, BuiltinType::Int1);
        self.require(is_complete, true, done);
        let has_arrived = self.b.load(arrival.has_arrived, LoadMode::Copy);
        self.require(has_arrived, false, done);
        let actor = self.b.load(self.tracker.variable(variable).address, LoadMode::Borrow);
        let token = self.call_library("_enterActor", &[self.b.ty(actor)], vec![actor.into()]);
        self.b.store(token.value, arrival.token, StoreMode::Initialize);
        let yes = self.b.integer(1, BuiltinType::Int1);
        self.b.store(yes, arrival.has_arrived, StoreMode::Initialize);
        self.b.jump(done.block, &[]);
        self.b.block = done.block;
    }

    /// Whether a call on `executor` needs a switch. Synchronous code is known to be there already.
    pub(super) fn must_switch(&self, executor: Executor) -> bool {
        self.signature.is_async && executor != Executor::Inherited && executor != self.role.executor
    }

    /// Runs on `executor` until the scope ends.
    pub(super) fn switch_to(&mut self, executor: Executor) {
        if !self.must_switch(executor) {
            return;
        }
        let previous = match executor {
            Executor::Actor(actor) if self.b.ty(actor).optional_payload().is_some() => {
                self.call_library("_enterOptionalActor", &[], vec![actor.into()])
            }
            Executor::Actor(actor) => {
                let actor = if self.b.ty(actor).is_existential() { self.open_value(actor) } else { actor };
                self.call_library("_enterActor", &[self.b.ty(actor)], vec![actor.into()])
            }
            Executor::GlobalActor(actor) => {
                let ty = self.cx.declared_type(actor);
                let metatype = self.b.metatype(ty);
                self.call_library("_enterGlobalActor", &[ty], vec![metatype.into()])
            }
            Executor::Concurrent | Executor::Inherited => self.call_library("_enterConcurrent", &[], Vec::new()),
        };
        self.cleanups.push(Cleanup::SwitchBack(previous.value));
    }

    /// Reads a property or subscript on the executor that it belongs to.
    pub(super) fn isolated_read(&mut self, base: &Place, accessor: &Accessor) -> Option<Managed> {
        let decl = self.cx.decl(accessor.decl);
        let is_free = decl.storage.is_let || decl.has(DeclFlags::SCRIPT_VARIABLE);
        if !self.signature.is_async || is_free || self.cx.isolation(accessor.decl) == Isolation::Inherited {
            return None;
        }
        let actor = match (base.root, &base.path[..]) {
            (Root::Value(actor), []) => Some(actor),
            _ if self.cx.isolation(accessor.decl) == Isolation::Instance => Some(self.read(base).value),
            _ => None,
        };
        let executor = self.executor_of(accessor.decl, |index| accessor.indices.get(index).copied(), actor);
        self.must_switch(executor).then(|| {
            let value = self.scoped_result(|this| {
                this.switch_to(executor);
                let base = actor.map_or_else(|| base.clone(), |actor| Root::Value(actor).into());
                let place = this.member(base, accessor.clone(), Intent::Read);
                this.read(&place)
            });
            self.manage(value)
        })
    }
}
