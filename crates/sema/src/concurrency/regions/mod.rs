//! Region-based isolation: a value that is not `Sendable` may be handed to another domain only if nothing that stays
//! behind can reach it.
//!
//! Locals that may reach one another are in one *region*. A call merges the regions of its operands and its result.
//! Sending a value sends its whole region, and a later use of any local in it is an error; so is sending a region that
//! belongs to the caller or to an actor.
//!
//! An `async let` has what it captures until it is awaited. Blind spot: what a local function reaches through another.

mod calls;
mod closures;
mod state;

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::{Expr, ExprKind, Function, LocalId, Pattern, PatternKind};
use apus_types::{Callable, DeclId, DeclKind, FunctionType};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Surroundings;
use crate::checks::captures::{captures, mutated_local};
use crate::checks::flow::{Flow, PRODUCED, Paths};
use crate::checks::local_functions;
use crate::checks::throwing::Throwing;
use state::{Region, State, Status};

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
        if cx.decl(callable.decl).kind == DeclKind::Var { None } else { cx.interface_type(callable.decl).as_function() }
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
        state.disconnect(local);
    }
    let mut analysis = Analysis {
        around,
        captured,
        paths: Paths::new(state),
        has_sending_result: ty.is_some_and(|ty| ty.has_sending_result),
        started_task: None,
        tasks: FxHashMap::default(),
        reported: FxHashSet::default(),
    };
    if analysis.function(&function.statements) {
        // The caller goes on to use what it lent.
        for (&local, _) in sending.filter(|(_, param)| param.is_inout()) {
            analysis.use_local(local, function.end);
        }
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
        if let Status::Sent(at) = self.paths.state.status(region) {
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
        if let Some(local) = mutated_local(self.around.resolver.cx, place)
            && let Some(&closure) = self.paths.state.watched.get(&local)
        {
            let message = format!(
                "sending this closure risks a data race, because '{}' is changed afterwards",
                self.around.locals[local.index()].name
            );
            self.report(Diagnostic::error(closure, message).with_note(place.span, "this can happen at the same time"));
        }
    }

    fn require_disconnected(&mut self, region: Option<Region>, span: Span) {
        if region.is_some_and(|region| self.paths.state.status(region) == Status::Owned) {
            let message = "sending this value risks a data race, because its caller or an actor can still reach it";
            self.report(Diagnostic::error(span, message));
        }
    }

    fn send(&mut self, region: Option<Region>, span: Span) {
        self.require_disconnected(region, span);
        if let Some(region) = region.filter(|&region| self.paths.state.status(region) == Status::Disconnected) {
            self.paths.state.raise(region, Status::Sent(span));
        }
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
