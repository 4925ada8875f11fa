//! Switching executors.
//!
//! Whoever switches, switches back. The caller of a declaration moves to that declaration's executor for the length of
//! the call, and an async closure moves itself. So a call between functions of the same isolation costs nothing.

use apus_sil::{BuiltinOp, Convention, LoadMode, Op, Param, Signature, StoreMode, Value};
use apus_typed::visit::{self, Visitor};
use apus_typed::{ClosureIsolation, Expr, ExprKind, Function};
use apus_types::{
    BuiltinType, Context, DeclFlags, DeclId, DeclKind, FunctionIsolation, FunctionType, Isolation, List, Ty,
};

use super::Emitter;
use super::access::Intent;
use super::call::Dispatch;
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

    /// Whether top-level code must run as a task.
    pub(super) fn is_async_script(&self, function: &Function) -> bool {
        let mut search = Awaits { cx: self.cx, main_actor: self.main_actor(), found: false };
        visit::walk_function(&mut search, function);
        search.found
    }

    pub(super) fn main_actor(&self) -> Option<DeclId> {
        self.cx.library_decl("MainActor")
    }

    /// The deinitializer of a class whose `deinit`, or an inherited one, is isolated. It has the executor run the
    /// real one, which is the first closure, and then free the object.
    pub(super) fn schedule_deinit(&mut self, deinit: DeclId, isolation: Isolation) {
        let object = self.b.body.params()[0];
        let (class, raw) = (self.b.ty(object), Ty::builtin(BuiltinType::RawPointer));
        let pointer = self.b.builtin(BuiltinOp::Bitcast, List::new(&[class, raw]), &[object], raw);
        self.call_library("_postponeFree", &[], vec![pointer.into()]);
        let ty = FunctionType::new([], Ty::void());
        let mut signature = Signature::of_function(&ty, self.signature.generics);
        signature.params.push(Param { ty: raw, convention: Convention::Borrowed });
        let work = self.define_closure(signature, 1, self.span, |work| {
            let pointer = work.b.body.params()[0];
            let slot = work.temporary(pointer.into());
            let slot = work.b.owned(Op::AddressToPointer, &[slot], raw);
            let slot = work.pointee(slot, class);
            let object = work.b.load(slot, LoadMode::Borrow);
            work.call_deinit(deinit, work.cx.identity(work.signature.generics), object);
            work.call_library("_finishDeinit", &[], vec![pointer.into()]);
            work.finish();
        });
        let work = self.make_closure(work, vec![pointer.into()], Ty::function(ty), false);
        let actor = match isolation {
            Isolation::Global(actor) => self.shared_actor(actor),
            _ => object.into(),
        };
        self.call_library("_deinitOnActor", &[], vec![actor, work]);
        self.finish();
    }

    fn shared_actor(&mut self, global_actor: DeclId) -> Managed {
        let shared = self.cx.member_with_full_name(global_actor, "shared").expect("a global actor has an instance");
        let (metatype, ty) =
            (self.b.metatype(self.cx.declared_type(global_actor)), self.lower(self.cx.interface_type(shared)));
        let accessor =
            Accessor { decl: shared, substitutions: List::EMPTY, indices: Vec::new(), ty, dispatch: Dispatch::Static };
        let place = self.member(Root::Value(metatype).into(), accessor, Intent::Read);
        self.read(&place)
    }
}

/// The deinitializers of a class and its superclasses, nearest first.
pub(super) fn deinits(cx: &Context, class: DeclId) -> impl Iterator<Item = DeclId> + '_ {
    let members = cx.class_chain(class).flat_map(|class| cx.children(class)).copied();
    members.filter(|&member| cx.decl(member).kind == DeclKind::Deinit)
}

pub(super) fn deinit_isolation(cx: &Context, deinit: DeclId) -> Option<Isolation> {
    let class = cx.parent_nominal(deinit).filter(|&class| cx.is_class(class))?;
    deinits(cx, class).map(|deinit| cx.isolation(deinit)).find(|&isolation| isolation != Isolation::Inherited)
}

/// Looks for a use, outside closures and local functions, that code on the main actor must await.
struct Awaits<'cx> {
    cx: &'cx Context,
    main_actor: Option<DeclId>,
    found: bool,
}

impl<'t> Visitor<'t> for Awaits<'_> {
    fn function(&mut self, _: &'t Function) {}

    fn expr(&mut self, expr: &'t Expr) {
        let is_elsewhere = |actor| Some(actor) != self.main_actor;
        let is_awaited = |id: DeclId| {
            self.cx.is_async(id)
                || match self.cx.isolation(id) {
                    Isolation::Inherited | Isolation::Concurrent => false,
                    _ if self.cx.decl(id).storage.is_let => false,
                    Isolation::Global(actor) => is_elsewhere(actor),
                    Isolation::Instance | Isolation::Parameter(_) => true,
                }
        };
        self.found |= match &expr.kind {
            ExprKind::Call(call) => is_awaited(call.callee),
            ExprKind::Storage(storage) => is_awaited(storage.decl),
            ExprKind::Apply { function, .. } => function.ty.as_function().is_some_and(|ty| {
                ty.is_async
                    || ty.params.iter().any(|param| param.is_isolated)
                    || function.isolated_source(self.cx).is_some()
                    || matches!(ty.isolation, FunctionIsolation::Global(actor) if is_elsewhere(actor))
            }),
            _ => false,
        };
        visit::walk_expr(self, expr);
    }
}
