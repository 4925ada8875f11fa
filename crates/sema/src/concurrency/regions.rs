//! Region-based isolation: a value that is not `Sendable` may be handed to another domain only if nothing that stays
//! behind can reach it.
//!
//! Locals that may reach one another are in one *region*. A call merges the regions of its operands and its result.
//! Sending a value sends its whole region, and a later use of any local in it is an error; so is sending a region that
//! belongs to the caller or to an actor.
//!
//! An `async let` has what it captures until it is awaited. Blind spot: what a local function reaches through another.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::{Closure, Expr, ExprKind, Function, LocalId, LocalKind, Pattern, PatternKind};
use apus_types::{Callable, DeclId, DeclKind, FunctionType, ModuleId};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Boundary, Surroundings, parameters};
use crate::checks::captures::{captures, mutated_local};
use crate::checks::flow::{self, Flow, PRODUCED, Paths};
use crate::checks::local_functions;
use crate::checks::throwing::Throwing;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Region(usize);

/// In the order in which one overrides another when regions merge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Disconnected,
    /// Reachable from the caller, or from the state of an actor.
    Owned,
    Sent(Span),
}

#[derive(Clone, Copy)]
enum Link {
    Root(Status),
    MergedInto(Region),
}

#[derive(Clone, Default)]
struct State {
    locals: IndexMap<LocalId, Region>,
    regions: Vec<Link>,
    /// The variables of `Sendable` types that a closure which was sent reads, each with that closure.
    watched: IndexMap<LocalId, Span>,
}

impl State {
    fn fresh(&mut self, status: Status) -> Region {
        self.regions.push(Link::Root(status));
        Region(self.regions.len() - 1)
    }

    fn find(&self, mut region: Region) -> (Region, Status) {
        loop {
            match self.regions[region.0] {
                Link::Root(status) => return (region, status),
                Link::MergedInto(other) => region = other,
            }
        }
    }

    fn raise(&mut self, region: Region, status: Status) {
        let (root, old) = self.find(region);
        self.regions[root.0] = Link::Root(old.max(status));
    }

    fn merge(&mut self, a: Option<Region>, b: Option<Region>) -> Option<Region> {
        let (Some(x), Some(y)) = (a, b) else { return a.or(b) };
        let ((x, _), (y, status)) = (self.find(x), self.find(y));
        if x != y {
            self.regions[y.0] = Link::MergedInto(x);
            self.raise(x, status);
        }
        Some(x)
    }

    /// Takes back what was sent at one place.
    fn take_back(&mut self, sent: Span) {
        for link in self.regions.iter_mut().filter(|link| matches!(link, Link::Root(Status::Sent(at)) if *at == sent)) {
            *link = Link::Root(Status::Disconnected);
        }
        self.watched.retain(|_, closure| *closure != sent);
    }
}

impl flow::State for State {
    fn join(&mut self, other: State) -> bool {
        let mut has_changed = false;
        let mut counterparts = FxHashMap::<usize, Region>::default();
        let (known, new): (Vec<_>, Vec<_>) =
            other.locals.iter().partition(|(local, _)| self.locals.contains_key(*local));
        for (is_known, (&local, &region)) in
            known.into_iter().map(|entry| (true, entry)).chain(new.into_iter().map(|entry| (false, entry)))
        {
            let (root, status) = other.find(region);
            let own = self.locals.get(&local).copied().unwrap_or_else(|| self.fresh(status));
            self.locals.insert(local, own);
            let counterpart = *counterparts.entry(root.0).or_insert(own);
            has_changed |= is_known && (self.find(own).1 < status || self.find(own).0 != self.find(counterpart).0);
            self.raise(own, status);
            self.merge(Some(counterpart), Some(own));
        }
        for (local, closure) in other.watched {
            has_changed |= self.watched.insert(local, closure).is_none();
        }
        has_changed
    }
}

/// What each local function captures.
type Captured = FxHashMap<DeclId, Vec<LocalId>>;

struct Analysis<'a> {
    around: &'a Surroundings<'a>,
    captured: &'a Captured,
    paths: Paths<State>,
    has_sending_result: bool,
    /// The closure of the `async let` that is about to be bound.
    started_task: Option<Span>,
    /// The closure of each `async let`.
    tasks: FxHashMap<LocalId, Span>,
    reported: FxHashSet<Span>,
}

pub(super) fn check(around: &Surroundings, callable: Option<Callable>, function: &Function) {
    let cx = around.resolver.cx;
    let locals = local_functions(function);
    let captured: Captured =
        locals.iter().map(|local| (local.callable.decl, captures(cx, &local.function).into_keys().collect())).collect();
    let type_of = |callable: Callable| {
        (cx.decl(callable.decl).kind != DeclKind::Var).then(|| cx.interface_type(callable.decl).as_function()).flatten()
    };
    analyze(around, &captured, function, callable.and_then(type_of), &[]);
    for local in locals {
        around.inside(local.callable.decl, |around| {
            analyze(around, &captured, &local.function, type_of(local.callable), &[])
        });
    }
}

/// `received` are the captures that were sent along with the function. Whatever else comes from outside is owned.
fn analyze(
    around: &Surroundings,
    captured: &Captured,
    function: &Function,
    ty: Option<&FunctionType>,
    received: &[LocalId],
) {
    let mut state = State::default();
    let sending = function.params.iter().zip(ty.map_or(&[][..], |ty| &ty.params)).filter(|(_, param)| param.is_sending);
    for &local in sending.clone().map(|(local, _)| local).chain(received) {
        let region = state.fresh(Status::Disconnected);
        state.locals.insert(local, region);
    }
    let has_sending_result = ty.is_some_and(|ty| ty.has_sending_result);
    let (started_task, tasks, reported) = Default::default();
    let mut analysis =
        Analysis { around, captured, paths: Paths::new(state), has_sending_result, started_task, tasks, reported };
    if analysis.function(&function.statements) {
        // The caller goes on to use what it lent.
        sending
            .filter(|(_, param)| param.is_inout())
            .for_each(|(&local, _)| _ = analysis.use_local(local, function.end));
    }
}

impl Analysis<'_> {
    fn report(&mut self, error: Diagnostic) {
        if self.reported.insert(error.span) {
            self.around.resolver.diagnostics.emit(error);
        }
    }

    fn use_local(&mut self, id: LocalId, span: Span) -> Option<Region> {
        let local = &self.around.locals[id.index()];
        let region = match self.paths.state.locals.get(&id) {
            Some(&region) => region,
            None if self.around.is_free(id) => return None,
            None => self.paths.state.fresh(Status::Owned),
        };
        self.paths.state.locals.insert(id, region);
        if let (_, Status::Sent(at)) = self.paths.state.find(region) {
            let message = format!("sending this value risks a data race, because '{}' is used afterwards", local.name);
            self.report(Diagnostic::error(at, message).with_note(span, "this use can happen at the same time"));
        }
        Some(region)
    }

    fn assign(&mut self, local: LocalId, value: Option<Region>) {
        if self.around.is_free(local) {
            self.paths.state.locals.swap_remove(&local);
        } else {
            let region = value.unwrap_or_else(|| self.paths.state.fresh(Status::Disconnected));
            self.paths.state.locals.insert(local, region);
        }
    }

    fn check_write(&mut self, place: &Expr) {
        let local = mutated_local(self.around.resolver.cx, place);
        if let Some((local, &closure)) = local.and_then(|local| Some((local, self.paths.state.watched.get(&local)?))) {
            let message = format!(
                "sending this closure risks a data race, because '{}' is changed afterwards",
                self.around.locals[local.index()].name
            );
            self.report(Diagnostic::error(closure, message).with_note(place.span, "this can happen at the same time"));
        }
    }

    fn require_disconnected(&mut self, region: Option<Region>, span: Span) {
        if region.is_some_and(|region| self.paths.state.find(region).1 == Status::Owned) {
            let message = "sending this value risks a data race, because its caller or an actor can still reach it";
            self.report(Diagnostic::error(span, message));
        }
    }

    fn send(&mut self, region: Option<Region>, span: Span) {
        self.require_disconnected(region, span);
        if let Some(region) = region.filter(|&region| self.paths.state.find(region).1 == Status::Disconnected) {
            self.paths.state.raise(region, Status::Sent(span));
        }
    }

    fn closure(&mut self, expr: &Expr, closure: &Closure, is_sent: bool) -> Option<Region> {
        for (local, value) in &closure.capture_list {
            let value = self.evaluate(value);
            self.assign(*local, value);
        }
        let captured = captures(self.around.resolver.cx, &closure.function);
        let mut region = None;
        for (&local, capture) in captured.iter().filter(|(local, _)| !self.around.is_unchecked(**local)) {
            // A variable that the closure changes is shared with it, whatever its type.
            if capture.is_mutated && !self.paths.state.locals.contains_key(&local) {
                let own = self.paths.state.fresh(Status::Disconnected);
                self.paths.state.locals.insert(local, own);
            }
            let own = self.use_local(local, capture.span);
            region = self.paths.state.merge(region, own);
        }
        let boundary = self.around.boundaries.get(&expr.span).copied();
        if is_sent && boundary != Some(Boundary::Stays) {
            let is_variable = |local: &LocalId| {
                self.around.locals[local.index()].kind == LocalKind::Var
                    && !self.around.is_unchecked(*local)
                    && closure.capture_list.iter().all(|(own, _)| own != local)
            };
            self.paths
                .state
                .watched
                .extend(captured.keys().copied().filter(is_variable).map(|local| (local, expr.span)));
        }
        let received: Vec<_> =
            captured.into_keys().filter(|local| is_sent && self.paths.state.locals.contains_key(local)).collect();
        analyze(self.around, self.captured, &closure.function, expr.ty.as_function(), &received);
        match boundary {
            // It runs on this actor, to which what it has captured now belongs.
            Some(Boundary::Stays) if is_sent => {
                region.into_iter().for_each(|region| self.paths.state.raise(region, Status::Owned))
            }
            Some(Boundary::Enters) => self.send(region, expr.span),
            _ => return region,
        }
        None
    }

    /// A call, or an access to a property or a subscript.
    fn call(&mut self, expr: &Expr, base: Option<&Expr>, arguments: &[Expr], callee: Option<DeclId>) -> Option<Region> {
        let cx = self.around.resolver.cx;
        let is_library = callee.is_some_and(|callee| callee.module == ModuleId::SWIFT);
        let boundary = self
            .around
            .boundaries
            .get(&expr.span)
            .copied()
            .filter(|&boundary| boundary != Boundary::Leaves || !is_library);
        let params = parameters(cx, expr);
        let operands = base.map(|base| (base, false)).into_iter().chain(
            arguments
                .iter()
                .enumerate()
                .map(|(index, argument)| (argument, params.get(index).is_some_and(|param| param.is_sending))),
        );
        let (mut kept, mut sent) = (None, Vec::new());
        for (operand, is_sending) in operands {
            let is_task =
                matches!(operand.kind, ExprKind::Closure(_)) && self.around.child_tasks.contains(&operand.span);
            let is_sent = is_sending || is_task || boundary == Some(Boundary::Enters);
            let region = match &operand.kind {
                ExprKind::Closure(closure) => {
                    self.closure(operand, closure, is_sent).filter(|_| !self.around.is_sendable(operand.ty))
                }
                _ => self.evaluate(operand),
            };
            if is_task {
                self.started_task = Some(operand.span);
            }
            if is_sent {
                sent.push((region, operand.span));
                continue;
            }
            if boundary == Some(Boundary::Leaves) {
                self.require_disconnected(region, operand.span);
            }
            kept = self.paths.state.merge(kept, region);
        }
        for &local in callee.and_then(|callee| self.captured.get(&callee)).into_iter().flatten() {
            let region = self.use_local(local, expr.span);
            kept = self.paths.state.merge(kept, region);
        }
        for (region, span) in sent {
            if region
                .zip(kept)
                .is_some_and(|(region, kept)| self.paths.state.find(region).0 == self.paths.state.find(kept).0)
            {
                self.report(Diagnostic::error(
                    span,
                    "sending this value risks a data race, because another argument can reach it",
                ));
            }
            self.send(region, span);
        }
        let is_global = matches!(&expr.kind, ExprKind::Storage(storage) if storage.base.is_none() || cx.decl(storage.decl).is_static());
        let is_unchecked = callee.is_some_and(|callee| cx.decl(callee).has(apus_types::DeclFlags::NONISOLATED));
        if boundary == Some(Boundary::Stays) || is_global && !is_unchecked {
            let owner = self.paths.state.fresh(Status::Owned);
            kept = self.paths.state.merge(kept, Some(owner));
        }
        let function = callee
            .map(|callee| cx.interface_type(callee))
            .or(base.map(|function| function.ty))
            .and_then(|ty| ty.as_function());
        kept.filter(|_| !function.is_some_and(|function| function.has_sending_result))
    }
}

impl<'t> Flow<'t> for Analysis<'_> {
    type State = State;
    /// The region of a value. `None` if it is `Sendable` or new.
    type Value = Option<Region>;

    fn paths(&mut self) -> &mut Paths<State> {
        &mut self.paths
    }

    fn throwing(&self) -> Throwing<'_> {
        self.around.throwing()
    }

    fn bind(&mut self, pattern: &'t Pattern, value: Option<Region>) {
        match &pattern.kind {
            PatternKind::Bind(local) => {
                self.tasks.extend(self.started_task.take().map(|task| (*local, task)));
                self.paths.state.watched.swap_remove(local);
                self.assign(*local, value);
            }
            PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => {
                parts.iter().for_each(|part| self.bind(part, value))
            }
            PatternKind::Cast(inner) => self.bind(inner, value),
            _ => {}
        }
    }

    fn returned(&mut self, expr: &'t Expr, value: Option<Region>) {
        self.require_disconnected(value.filter(|_| self.has_sending_result), expr.span);
    }

    fn produce(&mut self, value: Option<Region>) {
        self.paths.state.locals.swap_remove(&PRODUCED);
        self.paths.state.locals.extend(value.map(|region| (PRODUCED, region)));
    }

    fn take_produced(&mut self) -> Option<Region> {
        self.paths.state.locals.swap_remove(&PRODUCED)
    }

    fn node(&mut self, expr: &'t Expr) -> Option<Region> {
        let cx = self.around.resolver.cx;
        let region = match &expr.kind {
            ExprKind::Local(local) if let Some(&task) = self.tasks.get(local) => {
                self.paths.state.take_back(task);
                None
            }
            ExprKind::Local(local) | ExprKind::Super(local) => self.use_local(*local, expr.span),
            ExprKind::Closure(closure) => self.closure(expr, closure, false),
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                self.call(expr, call.base.as_ref(), &call.arguments, Some(call.callee))
            }
            ExprKind::Apply { function, arguments } => self.call(expr, Some(function), arguments, None),
            // A constant of a shareable type can be read wherever its owner has gone.
            ExprKind::Storage(storage)
                if cx.decl(storage.decl).storage.is_let
                    && storage.base.as_ref().is_some_and(|base| matches!(base.kind, ExprKind::Local(_)))
                    && self.around.is_sendable(expr.ty) =>
            {
                None
            }
            ExprKind::Storage(storage) => self.call(expr, storage.base.as_ref(), &storage.indices, Some(storage.decl)),
            ExprKind::Assign { target, value } => {
                let value = self.evaluate(value);
                self.check_write(target);
                match target.kind {
                    ExprKind::Local(local) if !self.around.is_free(local) => self.assign(local, value),
                    _ => {
                        let target = self.evaluate(target);
                        self.paths.state.merge(target, value);
                    }
                }
                None
            }
            ExprKind::InOut(place) => {
                self.check_write(place);
                self.evaluate(place)
            }
            ExprKind::Open { existential, local, body } => {
                let contents = self.evaluate(existential);
                self.assign(*local, contents);
                self.evaluate(body)
            }
            _ => self.operands(expr).into_iter().fold(None, |all, part| self.paths.state.merge(all, part)),
        };
        region.filter(|_| !self.around.is_sendable(expr.ty))
    }
}
