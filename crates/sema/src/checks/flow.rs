//! Forward dataflow over the typed tree, along every way that control can take through a function.
//!
//! A path that jumps is set aside with its state, passes through the `defer`s and scope ends on its way, and is joined
//! in where it arrives. Blind spots: conditions are taken to be evaluated in full, and optional chains never to stop.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Case, Condition, Expr, ExprKind, Function, Label, Literal, LocalId, Pattern, Stmt, StmtKind};

use super::throwing::{Throwing, catches_everything};

/// Facts spread by one variable a round at worst, and a loop that needs more rounds than this is not followed further.
const MOST_ROUNDS: usize = 4;

/// The key under which a state that is keyed by locals keeps what [`Flow::produce`] gives it.
pub const PRODUCED: LocalId = LocalId(u32::MAX);

pub trait State: Clone {
    /// Makes this hold whatever holds on either of two paths. Returns whether that says more about what both know of.
    fn join(&mut self, other: Self) -> bool;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Break(Label),
    Continue(Label),
    Fallthrough,
    Throw,
    Return,
    Produce,
}

type Jumps<S> = Vec<(Exit, S)>;

pub struct Paths<S> {
    /// Meaningless while the current point is unreachable.
    pub state: S,
    is_reachable: bool,
    /// The paths that have jumped out of the innermost construct, one for each destination.
    jumps: Jumps<S>,
}

impl<S: State> Paths<S> {
    pub fn new(state: S) -> Self {
        Self { state, is_reachable: true, jumps: Vec::new() }
    }

    fn fork(&self) -> Option<S> {
        self.is_reachable.then(|| self.state.clone())
    }

    /// Leaves the current path for another, and returns it.
    fn switch(&mut self, other: Option<S>) -> Option<S> {
        let was_reachable = std::mem::replace(&mut self.is_reachable, other.is_some());
        match other {
            Some(other) => Some(std::mem::replace(&mut self.state, other)).filter(|_| was_reachable),
            None => was_reachable.then(|| self.state.clone()),
        }
    }

    fn merge(&mut self, other: Option<S>) {
        match other {
            Some(other) if self.is_reachable => _ = self.state.join(other),
            Some(other) => (self.state, self.is_reachable) = (other, true),
            None => {}
        }
    }

    fn set_aside(&mut self, exit: Exit, state: Option<S>) {
        let Some(state) = state else { return };
        match self.jumps.iter_mut().find(|(known, _)| *known == exit) {
            Some((_, known)) => _ = known.join(state),
            None => self.jumps.push((exit, state)),
        }
    }

    fn jump(&mut self, exit: Exit) {
        let state = self.switch(None);
        self.set_aside(exit, state);
    }

    /// Ends a construct that began when `outer` were set aside. Returns the path that left it by `exit`.
    fn close(&mut self, outer: Jumps<S>, exit: Exit) -> Option<S> {
        let mut arrived = None;
        for (taken, state) in std::mem::replace(&mut self.jumps, outer) {
            if taken == exit { arrived = Some(state) } else { self.set_aside(taken, Some(state)) }
        }
        arrived
    }
}

pub trait Flow<'t>: Sized {
    type State: State;
    /// What is known of an expression's value. It stays valid on every path that forks later.
    type Value: Clone + Default;

    fn paths(&mut self) -> &mut Paths<Self::State>;
    fn throwing(&self) -> Throwing<'_>;
    /// The effect of one node that does not branch, with its operands.
    fn node(&mut self, expr: &'t Expr) -> Self::Value;
    fn bind(&mut self, _pattern: &'t Pattern, _value: Self::Value) {}
    fn returned(&mut self, _expr: &'t Expr, _value: Self::Value) {}
    /// Keeps in the state the value of one branch of an expression.
    fn produce(&mut self, _value: Self::Value) {}
    fn take_produced(&mut self) -> Self::Value {
        Self::Value::default()
    }
    fn end_scope(&mut self, _statements: &'t [Stmt]) {}

    /// The value of an expression that is bound or matched.
    fn subject(&mut self, expr: &'t Expr) -> Self::Value {
        self.evaluate(expr)
    }

    /// Leaves the state as it is when the function returns, and tells whether it can.
    fn function(&mut self, statements: &'t [Stmt]) -> bool {
        arriving(self, Exit::Return, |flow| scope(flow, statements));
        self.paths().is_reachable
    }

    fn evaluate(&mut self, expr: &'t Expr) -> Self::Value {
        match &expr.kind {
            ExprKind::Ternary { condition, then, otherwise } => {
                self.evaluate(condition);
                either(self, |flow| produce(flow, then), |flow| produce(flow, otherwise));
            }
            ExprKind::Block(body) => arriving(self, Exit::Produce, |flow| scope(flow, body)),
            ExprKind::TryOptional(inner) => arriving(self, Exit::Throw, |flow| produce(flow, inner)),
            ExprKind::TryForce(inner) => _ = catching(self, Exit::Throw, |flow| produce(flow, inner)),
            _ => {
                let value = self.node(expr);
                if self.throwing().effectful_callee(expr).is_some_and(|callee| callee.throws()) {
                    let thrown = self.paths().fork();
                    self.paths().set_aside(Exit::Throw, thrown);
                }
                self.paths().is_reachable &= !expr.ty.is_never();
                return value;
            }
        }
        self.take_produced()
    }

    /// Evaluates the operands of a node, in order.
    fn operands(&mut self, expr: &'t Expr) -> Vec<Self::Value> {
        struct Operands<'t>(Vec<&'t Expr>);
        impl<'t> Visitor<'t> for Operands<'t> {
            fn function(&mut self, _: &'t Function) {}

            fn expr(&mut self, operand: &'t Expr) {
                self.0.push(operand);
            }
        }
        let mut operands = Operands(Vec::new());
        visit::walk_expr(&mut operands, expr);
        operands.0.into_iter().map(|operand| self.evaluate(operand)).collect()
    }
}

fn produce<'t>(flow: &mut impl Flow<'t>, expr: &'t Expr) {
    let value = flow.evaluate(expr);
    flow.produce(value);
}

/// Follows some code, and returns the path that leaves it by `exit`.
fn catching<'t, F: Flow<'t>>(flow: &mut F, exit: Exit, code: impl FnOnce(&mut F)) -> Option<F::State> {
    let outer = std::mem::take(&mut flow.paths().jumps);
    code(flow);
    flow.paths().close(outer, exit)
}

/// Follows some code, which `exit` leaves for what comes next.
fn arriving<'t, F: Flow<'t>>(flow: &mut F, exit: Exit, code: impl FnOnce(&mut F)) {
    let arrived = catching(flow, exit, code);
    flow.paths().merge(arrived);
}

fn either<'t, F: Flow<'t>>(flow: &mut F, first: impl FnOnce(&mut F), second: impl FnOnce(&mut F)) {
    let before = flow.paths().fork();
    first(flow);
    let after = flow.paths().switch(before);
    second(flow);
    flow.paths().merge(after);
}

/// Runs `ending` on the current path, and on those that have jumped since `outer` were set aside.
fn on_every_path<'t, F: Flow<'t>>(flow: &mut F, outer: Jumps<F::State>, ending: impl Fn(&mut F)) {
    for (exit, state) in std::mem::replace(&mut flow.paths().jumps, outer) {
        let current = flow.paths().switch(Some(state));
        ending(flow);
        let ended = flow.paths().switch(current);
        flow.paths().set_aside(exit, ended);
    }
    ending(flow);
}

fn scope<'t, F: Flow<'t>>(flow: &mut F, statements: &'t [Stmt]) {
    let outer = std::mem::take(&mut flow.paths().jumps);
    let mut deferred = Vec::new();
    for stmt in statements {
        match &stmt.kind {
            _ if !flow.paths().is_reachable => break,
            StmtKind::Defer(body) => deferred.push((body, std::mem::take(&mut flow.paths().jumps))),
            _ => statement(flow, stmt),
        }
    }
    for (body, earlier) in deferred.into_iter().rev() {
        on_every_path(flow, earlier, |flow| scope(flow, body));
    }
    on_every_path(flow, outer, |flow| flow.end_scope(statements));
}

fn statement<'t, F: Flow<'t>>(flow: &mut F, stmt: &'t Stmt) {
    match &stmt.kind {
        StmtKind::Expr(expr) | StmtKind::Yield(expr) => _ = flow.evaluate(expr),
        StmtKind::Binding { pattern, value } => {
            let value = value.as_ref().map(|value| flow.subject(value)).unwrap_or_default();
            flow.bind(pattern, value);
        }
        StmtKind::Function(_) | StmtKind::Defer(_) | StmtKind::DiscardSelf => {}
        StmtKind::Block(body) => scope(flow, body),
        StmtKind::Labeled { label, body } => arriving(flow, Exit::Break(*label), |flow| statement(flow, body)),
        StmtKind::If { conditions, then, otherwise } => {
            test(flow, conditions);
            either(flow, |flow| scope(flow, then), |flow| scope(flow, otherwise));
        }
        StmtKind::Guard { conditions, otherwise } => {
            test(flow, conditions);
            let passed = flow.paths().fork();
            scope(flow, otherwise);
            flow.paths().switch(passed);
        }
        StmtKind::While { label, conditions, body } => repeat(flow, *label, |flow| {
            test(flow, conditions);
            let is_endless = matches!(
                conditions[..],
                [Condition::Boolean(Expr { kind: ExprKind::Literal(Literal::Boolean(true)), .. })]
            );
            let failed = flow.paths().fork().filter(|_| !is_endless);
            flow.paths().set_aside(Exit::Break(*label), failed);
            arriving(flow, Exit::Continue(*label), |flow| scope(flow, body));
        }),
        StmtKind::Repeat { label, body, condition } => repeat(flow, *label, |flow| {
            arriving(flow, Exit::Continue(*label), |flow| scope(flow, body));
            flow.evaluate(condition);
            let failed = flow.paths().fork();
            flow.paths().set_aside(Exit::Break(*label), failed);
        }),
        StmtKind::Switch { label, subject, cases } => {
            arriving(flow, Exit::Break(*label), |flow| switch(flow, *label, subject, cases))
        }
        StmtKind::DoCatch { body, catches, .. } => do_catch(flow, body, catches),
        StmtKind::Break(label) => flow.paths().jump(Exit::Break(*label)),
        StmtKind::Continue(label) => flow.paths().jump(Exit::Continue(*label)),
        StmtKind::Fallthrough => flow.paths().jump(Exit::Fallthrough),
        StmtKind::Return(Some(expr)) => {
            let value = flow.evaluate(expr);
            flow.returned(expr, value);
            flow.paths().jump(Exit::Return);
        }
        StmtKind::Return(None) | StmtKind::Fail => flow.paths().jump(Exit::Return),
        StmtKind::Throw(error) => {
            flow.evaluate(error);
            flow.paths().jump(Exit::Throw);
        }
        StmtKind::Produce(expr) => {
            produce(flow, expr);
            flow.paths().jump(Exit::Produce);
        }
    }
}

fn test<'t>(flow: &mut impl Flow<'t>, conditions: &'t [Condition]) {
    for condition in conditions {
        match condition {
            Condition::Boolean(test) => _ = flow.evaluate(test),
            Condition::Pattern { pattern, value } => {
                let value = flow.subject(value);
                flow.bind(pattern, value);
            }
        }
    }
}

/// Goes round a loop until another round would show nothing new.
fn repeat<'t, F: Flow<'t>>(flow: &mut F, label: Label, round: impl Fn(&mut F)) {
    let Some(mut start) = flow.paths().fork() else { return };
    let finished = catching(flow, Exit::Break(label), |flow| {
        for _ in 0..MOST_ROUNDS {
            round(flow);
            if !flow.paths().fork().is_some_and(|end| start.join(end)) {
                break;
            }
            flow.paths().switch(Some(start.clone()));
        }
    });
    flow.paths().switch(finished);
}

fn enter_case<'t, F: Flow<'t>>(flow: &mut F, case: &'t Case, subject: &F::Value) {
    for item in &case.items {
        flow.bind(&item.pattern, subject.clone());
        item.guard.iter().for_each(|guard| _ = flow.evaluate(guard));
    }
}

fn switch<'t, F: Flow<'t>>(flow: &mut F, label: Label, subject: &'t Expr, cases: &'t [Case]) {
    let subject = flow.evaluate(subject);
    let (start, mut fallen) = (flow.paths().switch(None), None);
    for case in cases {
        flow.paths().switch(start.clone());
        enter_case(flow, case, &subject);
        flow.paths().merge(fallen);
        fallen = catching(flow, Exit::Fallthrough, |flow| scope(flow, &case.body));
        flow.paths().jump(Exit::Break(label));
    }
}

fn do_catch<'t, F: Flow<'t>>(flow: &mut F, body: &'t [Stmt], catches: &'t [Case]) {
    let thrown = catching(flow, Exit::Throw, |flow| scope(flow, body));
    for case in catches {
        let finished = flow.paths().switch(thrown.clone());
        enter_case(flow, case, &F::Value::default());
        scope(flow, &case.body);
        flow.paths().merge(finished);
    }
    flow.paths().set_aside(Exit::Throw, thrown.filter(|_| !catches_everything(catches)));
}
