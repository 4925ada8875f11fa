//! Region-based isolation: a value that is not `Sendable` may be handed to another domain only if nothing that stays
//! behind can reach it.
//!
//! Locals that may reach one another are in one *region*. A call merges the regions of its operands and its result.
//! Sending a value sends its whole region, and a later use of any local in it is an error; so is sending a region that
//! belongs to the caller or to an actor.
//!
//! Blind spots: what flows along `break`, `continue` and `throw`, and what local functions capture.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::visit::{self, Visitor};
use apus_typed::{Case, Closure, Condition, Expr, ExprKind, Function, LocalId, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::{Callable, DeclKind, FunctionType, ModuleId};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::{Boundary, Surroundings, captures, parameters};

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
    is_unreachable: bool,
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

    /// Makes this hold whatever holds on either of two paths.
    fn join(&mut self, other: State) {
        if self.is_unreachable || other.is_unreachable {
            if self.is_unreachable {
                *self = other;
            }
            return;
        }
        let mut counterparts: Vec<Option<Region>> = vec![None; other.regions.len()];
        for (&local, &region) in &other.locals {
            let (root, status) = other.find(region);
            let own = self.locals.get(&local).copied().unwrap_or_else(|| self.fresh(status));
            self.locals.insert(local, own);
            self.raise(own, status);
            counterparts[root.0] = self.merge(counterparts[root.0], Some(own));
        }
    }
}

struct Analysis<'a> {
    around: &'a Surroundings<'a>,
    state: State,
    /// The region of the operands that have been visited since it was last taken.
    value: Option<Region>,
    has_sending_result: bool,
    reported: FxHashSet<Span>,
}

pub(super) fn check(around: &Surroundings, callable: Option<Callable>, function: &Function) {
    let cx = around.resolver.cx;
    let decl = callable.map(|callable| callable.decl).filter(|&decl| cx.decl(decl).kind != DeclKind::Var);
    analyze(around, function, decl.and_then(|decl| cx.interface_type(decl).as_function()), &[]);
}

/// `received` are the captures that were sent along with the function. Whatever else comes from outside is owned.
fn analyze(around: &Surroundings, function: &Function, ty: Option<&FunctionType>, received: &[LocalId]) {
    let mut state = State::default();
    let params = function.params.iter().zip(ty.map_or(&[][..], |ty| &ty.params));
    for &local in params.filter(|(_, param)| param.is_sending).map(|(local, _)| local).chain(received) {
        let region = state.fresh(Status::Disconnected);
        state.locals.insert(local, region);
    }
    let has_sending_result = ty.is_some_and(|ty| ty.has_sending_result);
    Analysis { around, state, value: None, has_sending_result, reported: FxHashSet::default() }.function(function);
}

impl Analysis<'_> {
    fn report(&mut self, error: Diagnostic) {
        if self.reported.insert(error.span) {
            self.around.resolver.diagnostics.emit(error);
        }
    }

    /// The region of an expression's value. `None` if it is `Sendable` or new.
    fn evaluate(&mut self, expr: &Expr) -> Option<Region> {
        let outer = self.value.take();
        self.expr(expr);
        std::mem::replace(&mut self.value, outer)
    }

    fn use_local(&mut self, id: LocalId, span: Span) -> Option<Region> {
        let local = &self.around.locals[id.index()];
        let region = match self.state.locals.get(&id) {
            Some(&region) => region,
            None if self.around.is_sendable(local.ty) => return None,
            None => self.state.fresh(Status::Owned),
        };
        self.state.locals.insert(id, region);
        if let (_, Status::Sent(at)) = self.state.find(region) {
            let message = format!("sending this value risks a data race, because '{}' is used afterwards", local.name);
            self.report(Diagnostic::error(at, message).with_note(span, "this use can happen at the same time"));
        }
        Some(region)
    }

    fn assign(&mut self, local: LocalId, value: Option<Region>) {
        if !self.around.is_sendable(self.around.locals[local.index()].ty) {
            let region = value.unwrap_or_else(|| self.state.fresh(Status::Disconnected));
            self.state.locals.insert(local, region);
        }
    }

    fn bind(&mut self, pattern: &Pattern, value: Option<Region>) {
        match &pattern.kind {
            PatternKind::Bind(local) => self.assign(*local, value),
            PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => {
                parts.iter().for_each(|part| self.bind(part, value))
            }
            PatternKind::Cast(inner) => self.bind(inner, value),
            _ => {}
        }
    }

    fn require_disconnected(&mut self, region: Option<Region>, span: Span) {
        if region.is_some_and(|region| self.state.find(region).1 == Status::Owned) {
            let message = "sending this value risks a data race, because its caller or an actor can still reach it";
            self.report(Diagnostic::error(span, message));
        }
    }

    fn send(&mut self, region: Option<Region>, span: Span) {
        self.require_disconnected(region, span);
        if let Some(region) = region.filter(|&region| self.state.find(region).1 == Status::Disconnected) {
            self.state.raise(region, Status::Sent(span));
        }
    }

    fn closure(&mut self, expr: &Expr, closure: &Closure, is_sent: bool) -> Option<Region> {
        for (local, value) in &closure.capture_list {
            let value = self.evaluate(value);
            self.assign(*local, value);
        }
        let captured = captures(self.around.resolver.cx, closure);
        let mut region = None;
        for (&local, capture) in &captured {
            // A variable that the closure changes is shared with it, whatever its type.
            if capture.is_mutated && !self.state.locals.contains_key(&local) {
                let own = self.state.fresh(Status::Disconnected);
                self.state.locals.insert(local, own);
            }
            let own = self.use_local(local, capture.span);
            region = self.state.merge(region, own);
        }
        let boundary = self.around.boundaries.get(&expr.span).copied();
        let received: Vec<_> =
            captured.into_keys().filter(|local| is_sent && self.state.locals.contains_key(local)).collect();
        analyze(self.around, &closure.function, expr.ty.as_function(), &received);
        match boundary {
            // It runs on this actor, to which what it has captured now belongs.
            Some(Boundary::Stays) if is_sent => {
                region.into_iter().for_each(|region| self.state.raise(region, Status::Owned))
            }
            Some(Boundary::Enters) => self.send(region, expr.span),
            _ => return region,
        }
        None
    }

    /// A call, or an access to a property or a subscript.
    fn call(
        &mut self,
        expr: &Expr,
        base: Option<&Expr>,
        arguments: &[Expr],
        callee: Option<apus_types::DeclId>,
    ) -> Option<Region> {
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
            let is_sent = is_sending || boundary == Some(Boundary::Enters);
            let region = match &operand.kind {
                ExprKind::Closure(closure) => {
                    self.closure(operand, closure, is_sent).filter(|_| !self.around.is_sendable(operand.ty))
                }
                _ => self.evaluate(operand),
            };
            if is_sent {
                sent.push((region, operand.span));
                continue;
            }
            if boundary == Some(Boundary::Leaves) {
                self.require_disconnected(region, operand.span);
            }
            kept = self.state.merge(kept, region);
        }
        sent.into_iter().for_each(|(region, span)| self.send(region, span));
        let is_global = matches!(&expr.kind, ExprKind::Storage(storage) if storage.base.is_none() || cx.decl(storage.decl).is_static());
        let is_unchecked = callee.is_some_and(|callee| cx.decl(callee).has(apus_types::DeclFlags::NONISOLATED));
        if boundary == Some(Boundary::Stays) || is_global && !is_unchecked {
            let owner = self.state.fresh(Status::Owned);
            kept = self.state.merge(kept, Some(owner));
        }
        let function = callee
            .map(|callee| cx.interface_type(callee))
            .or(base.map(|function| function.ty))
            .and_then(|ty| ty.as_function());
        kept.filter(|_| !function.is_some_and(|function| function.has_sending_result))
    }

    fn conditions(&mut self, conditions: &[Condition]) {
        for condition in conditions {
            match condition {
                Condition::Boolean(test) => drop(self.evaluate(test)),
                Condition::Pattern { pattern, value } => {
                    let value = self.evaluate(value);
                    self.bind(pattern, value);
                }
            }
        }
    }

    /// The state after some statements that may be skipped.
    fn branch(&mut self, action: impl FnOnce(&mut Self)) -> State {
        let before = self.state.clone();
        action(self);
        std::mem::replace(&mut self.state, before)
    }

    fn cases(&mut self, cases: &[Case], subject: Option<Region>) -> Vec<State> {
        let run = |case: &Case| {
            self.branch(|analysis| {
                case.items.iter().for_each(|item| analysis.bind(&item.pattern, subject));
                visit::walk_stmts(analysis, &case.body);
            })
        };
        cases.iter().map(run).collect()
    }

    /// A second round sees what the first has sent. It is needed only if anything was.
    fn repeat(&mut self, conditions: &[Condition], body: &[Stmt]) {
        let sends = |state: &State| {
            state.locals.values().filter(|&&region| matches!(state.find(region).1, Status::Sent(_))).count()
        };
        for _ in 0..2 {
            let before = sends(&self.state);
            self.conditions(conditions);
            let after = self.branch(|analysis| visit::walk_stmts(analysis, body));
            self.state.join(after);
            if sends(&self.state) == before {
                break;
            }
        }
    }
}

impl<'t> Visitor<'t> for Analysis<'_> {
    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Binding { pattern, value } => {
                let value = value.as_ref().and_then(|value| self.evaluate(value));
                self.bind(pattern, value);
            }
            StmtKind::Function(local) => {
                self.around.inside(local.callable.decl, |around| check(around, Some(local.callable), &local.function))
            }
            StmtKind::If { conditions, then, otherwise } => {
                self.conditions(conditions);
                let taken = self.branch(|analysis| visit::walk_stmts(analysis, then));
                visit::walk_stmts(self, otherwise);
                self.state.join(taken);
            }
            StmtKind::Guard { conditions, otherwise } => {
                self.conditions(conditions);
                self.branch(|analysis| visit::walk_stmts(analysis, otherwise));
            }
            StmtKind::While { conditions, body, .. } => self.repeat(conditions, body),
            StmtKind::Repeat { body, .. } => self.repeat(&[], body),
            StmtKind::Switch { subject, cases, .. } => {
                let subject = self.evaluate(subject);
                self.cases(cases, subject).into_iter().for_each(|state| self.state.join(state));
            }
            StmtKind::DoCatch { body, catches, .. } => {
                let caught = self.cases(catches, None);
                visit::walk_stmts(self, body);
                caught.into_iter().for_each(|state| self.state.join(state));
            }
            StmtKind::Return(Some(value)) => {
                let region = self.evaluate(value).filter(|_| self.has_sending_result);
                self.require_disconnected(region, value.span);
                self.state.is_unreachable = true;
            }
            StmtKind::Return(None) | StmtKind::Throw(_) | StmtKind::Break(_) | StmtKind::Continue(_) => {
                visit::walk_stmt(self, stmt);
                self.state.is_unreachable = true;
            }
            StmtKind::Expr(value) => drop(self.evaluate(value)),
            _ => visit::walk_stmt(self, stmt),
        }
    }

    fn expr(&mut self, expr: &'t Expr) {
        let cx = self.around.resolver.cx;
        let outer = self.value.take();
        let region = match &expr.kind {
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
                match target.kind {
                    ExprKind::Local(local) if !self.around.is_sendable(target.ty) => self.assign(local, value),
                    _ => {
                        let target = self.evaluate(target);
                        self.state.merge(target, value);
                    }
                }
                None
            }
            ExprKind::Open { existential, local, body } => {
                let contents = self.evaluate(existential);
                self.assign(*local, contents);
                self.evaluate(body)
            }
            _ => {
                visit::walk_expr(self, expr);
                self.value
            }
        };
        // A path that was abandoned may have made the region.
        let is_current = |region: &Region| region.0 < self.state.regions.len();
        let region = region.filter(is_current).filter(|_| !self.around.is_sendable(expr.ty));
        self.value = self.state.merge(outer.filter(is_current), region);
    }
}
