//! Statements, and where control can go from them.

use apus_sil::{Exit, Op};
use apus_typed::{Case, Condition, Expr, ExprKind, Label, Literal, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::Ty;

use super::Emitter;
use super::access::Intent;
use super::cleanup::{Cleanup, Destination, Managed};
use super::local::Binding;
use super::pattern::{CaseEntry, Clauses};
use crate::analysis::variables::bound_locals;

/// The enclosing constructs that control can leave to, innermost last.
#[derive(Default)]
pub(super) struct Targets {
    breaks: Vec<(Label, Destination)>,
    continues: Vec<(Label, Destination)>,
    /// Each takes an error of that type.
    handlers: Vec<(Destination, Ty)>,
    /// Each takes the value of a block expression.
    results: Vec<(Destination, Ty)>,
    pub chains: Vec<Destination>,
    pub next_case: Option<CaseEntry>,
    /// Whether this is the body of a `defer`, which nothing leaves.
    pub is_deferred: bool,
}

fn labeled(targets: &[(Label, Destination)], label: Label) -> Destination {
    targets.iter().rfind(|(known, _)| *known == label).expect("a jump is inside the statement it names").1
}

fn has_expression(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Tuple(parts) | PatternKind::EnumCase { payload: parts, .. } => parts.iter().any(has_expression),
        kind => matches!(kind, PatternKind::Expression { .. }),
    }
}

impl<'a> Emitter<'a> {
    pub(super) fn block(&mut self, statements: &'a [Stmt]) {
        self.scoped(|this| statements.iter().for_each(|statement| this.statement(statement)));
    }

    pub(super) fn statement(&mut self, statement: &'a Stmt) {
        self.at(statement.span);
        match &statement.kind {
            StmtKind::Expr(expr) => {
                self.scoped(|this| _ = this.value(expr));
                if expr.ty.is_never() {
                    self.unreachable();
                }
                self.arrive_if_complete();
            }
            StmtKind::Binding { pattern, value } => self.binding(pattern, value.as_ref()),
            StmtKind::Function(_) => {}
            StmtKind::Block(body) => self.block(body),
            StmtKind::Labeled { label, body } => {
                self.breakable(*label, |this, _| this.scoped(|this| this.statement(body)))
            }
            StmtKind::If { conditions, then, otherwise } => self.if_statement(conditions, then, otherwise),
            StmtKind::Guard { conditions, otherwise } => self.guard(statement, conditions, otherwise),
            StmtKind::While { label, conditions, body } => self.while_loop(*label, conditions, body),
            StmtKind::Repeat { label, body, condition } => self.repeat_loop(*label, body, condition),
            StmtKind::Switch { label, subject, cases } => {
                self.breakable(*label, |this, done| this.switch(subject, cases, done))
            }
            StmtKind::DoCatch { body, error_ty, catches } => self.do_catch(body, self.lower(*error_ty), catches),
            StmtKind::Defer(body) => self.cleanups.push(Cleanup::Defer(body)),
            StmtKind::Break(label) => self.leave_to(labeled(&self.targets.breaks, *label), &[]),
            StmtKind::Continue(label) => self.leave_to(labeled(&self.targets.continues, *label), &[]),
            StmtKind::Fallthrough => self.fall_through(),
            StmtKind::Return(value) => self.return_statement(statement, value.as_ref()),
            StmtKind::Fail => self.fail(),
            StmtKind::Throw(error) => self.scoped(|this| {
                let error = this.owned_as(error, this.lower(error.ty));
                this.throw(error);
            }),
            StmtKind::Yield(value) => self.yield_statement(value),
            StmtKind::Produce(value) => {
                let (destination, ty) = *self.targets.results.last().expect("a value is produced inside a block");
                let value = self.full_value(value, ty);
                self.leave_to(destination, &[value]);
            }
            StmtKind::DiscardSelf => self.discard_self(),
        }
    }

    fn binding(&mut self, pattern: &'a Pattern, value: Option<&'a Expr>) {
        let Some(value) = value else {
            return bound_locals(pattern).into_iter().for_each(|local| _ = self.allocate(local, true));
        };
        let value = match value.kind {
            // A closure on the stack borrows its capture list, which must last as long as it does.
            ExprKind::Closure(_) => self.value(value),

            _ => self.subject(value),
        };
        if let PatternKind::Bind(local) = pattern.kind
            && !self.local(local).name.starts_with('$')
            && value.cleanup.is_none()
            && !self.b.is_trivial(value.value)
        {
            self.check_copyable(value.value);
        }
        let never = self.destination();
        self.match_pattern(pattern, value, never);
    }

    /// A value to bind or match, which lasts until the scope ends although its temporaries do not.
    fn subject(&mut self, expr: &'a Expr) -> Managed {
        self.scoped_or_lent(expr.ty, |this| this.kept(expr))
    }

    fn breakable(&mut self, label: Label, emit: impl FnOnce(&mut Self, Destination)) {
        let done = self.destination();
        self.targets.breaks.push((label, done));
        emit(self, done);
        self.targets.breaks.pop();
        self.b.jump(done.block, &[]);
        self.b.block = done.block;
    }

    /// Carries on, with their bindings in scope, if all the conditions hold.
    fn conditions(&mut self, conditions: &'a [Condition], failure: Destination) {
        for condition in conditions {
            match condition {
                Condition::Boolean(condition) => self.require_true(condition, failure),
                Condition::Pattern { pattern, value } => {
                    let subject = self.subject(value);
                    self.match_pattern(pattern, subject, failure);
                }
            }
        }
    }

    pub(super) fn require_true(&mut self, condition: &'a Expr, failure: Destination) {
        if !matches!(condition.kind, ExprKind::Literal(Literal::Boolean(true))) {
            let condition = self.condition(condition);
            self.require(condition, true, failure);
        }
    }

    fn if_statement(&mut self, conditions: &'a [Condition], then: &'a [Stmt], otherwise: &'a [Stmt]) {
        let failure = self.destination();
        let done = if otherwise.is_empty() { failure.block } else { self.b.new_block() };
        self.scoped(|this| {
            this.conditions(conditions, failure);
            this.block(then);
        });
        self.b.jump(done, &[]);
        if !otherwise.is_empty() {
            self.b.block = failure.block;
            self.block(otherwise);
            self.b.jump(done, &[]);
        }
        self.b.block = done;
    }

    fn guard(&mut self, statement: &Stmt, conditions: &'a [Condition], otherwise: &'a [Stmt]) {
        let failure = self.destination();
        self.aside(failure.block, |this| {
            this.block(otherwise);
            let message = "the body of a 'guard' must not fall through; use 'return' or 'throw' to leave the scope";
            this.dead_end(statement.span.last_byte(), message.into());
        });
        self.conditions(conditions, failure);
    }

    fn while_loop(&mut self, label: Label, conditions: &'a [Condition], body: &'a [Stmt]) {
        self.breakable(label, |this, done| {
            let header = this.destination();
            this.b.jump(header.block, &[]);
            this.b.block = header.block;
            this.targets.continues.push((label, header));
            this.scoped(|this| {
                this.conditions(conditions, done);
                this.block(body);
            });
            this.targets.continues.pop();
            this.b.jump(header.block, &[]);
        });
    }

    fn repeat_loop(&mut self, label: Label, body: &'a [Stmt], condition: &'a Expr) {
        self.breakable(label, |this, done| {
            let (header, test) = (this.b.new_block(), this.destination());
            this.b.jump(header, &[]);
            this.b.block = header;
            this.targets.continues.push((label, test));
            this.block(body);
            this.targets.continues.pop();
            this.b.jump(test.block, &[]);
            this.b.block = test.block;
            this.require_true(condition, done);
            this.b.jump(header, &[]);
        });
    }

    fn switch(&mut self, subject: &'a Expr, cases: &'a [Case], done: Destination) {
        self.scoped(|this| {
            let subject = match this.is_noncopyable(this.lower(subject.ty)) {
                true => this.value(subject),
                false if matches!(subject.kind, ExprKind::Local(_)) => this.value(subject),
                false => this.subject(subject),
            };
            this.match_cases(subject, cases, done, Clauses::Switch);
            // Only an enum from C is covered by expression patterns, and it may hold a value that is none of its cases.
            if cases.iter().flat_map(|case| &case.items).any(|item| has_expression(&item.pattern)) {
                return this.b.terminate(Exit::Trap("Unexpected enum case".into()), &[], &[]);
            }
            this.unreachable();
        });
    }

    fn do_catch(&mut self, body: &'a [Stmt], error_ty: Ty, catches: &'a [Case]) {
        let done = self.destination();
        let ((), handler) = self.catching(error_ty, |this| this.block(body));
        self.b.jump(done.block, &[]);
        self.scoped(|this| {
            let error = this.join(handler.block, error_ty);
            this.match_cases(error.value.into(), catches, done, Clauses::Catch);
            this.throw(error);
        });
        self.b.block = done.block;
    }

    /// Emits code whose errors go, as values of `ty`, to the destination that this returns.
    pub(super) fn catching<R>(&mut self, ty: Ty, emit: impl FnOnce(&mut Self) -> R) -> (R, Destination) {
        let handler = self.destination();
        self.targets.handlers.push((handler, ty));
        let result = emit(self);
        self.targets.handlers.pop();
        (result, handler)
    }

    /// The type of error that can be thrown from here, if any.
    pub(super) fn catch_type(&self) -> Option<Ty> {
        let outermost = self.signature.thrown.filter(|_| !self.targets.is_deferred);
        self.targets.handlers.last().map(|&(_, ty)| ty).or(outermost).filter(|ty| !ty.is_never())
    }

    pub(super) fn throw(&mut self, error: Managed) {
        let thrown = self.b.ty(error.value);
        // What cannot be thrown from here is what the type checker knows to be caught already.
        let fits = |ty: &Ty| {
            thrown == *ty
                || thrown.is_existential()
                || ty.is_existential()
                || self.cx.is_subclass(thrown, *ty, self.signature.generics)
        };
        let Some(ty) = self.catch_type().filter(fits) else { return self.unreachable() };
        let error = self.scoped_result(|this| this.convert(error, ty));
        match self.targets.handlers.last() {
            Some(&(handler, _)) => self.leave_to(handler, &[error]),
            None => self.leave(Exit::Throw, error),
        }
    }

    pub(super) fn deferred(&mut self, body: &'a [Stmt]) {
        let targets = std::mem::replace(&mut self.targets, Targets { is_deferred: true, ..Targets::default() });
        let (operation, span) = (self.operation.take(), self.span);
        self.block(body);
        self.at(span);
        (self.targets, self.operation) = (targets, operation);
    }

    pub(super) fn block_value(&mut self, expr: &Expr, statements: &'a [Stmt], ty: Ty) -> Managed {
        let done = self.destination();
        self.targets.results.push((done, ty));
        self.block(statements);
        self.targets.results.pop();
        if ty.is_void() {
            let unit = self.b.unit();
            self.b.jump(done.block, &[unit]);
        } else {
            self.dead_end(expr.span, "this expression does not produce a value on every path".into());
        }
        self.join(done.block, ty)
    }

    fn return_statement(&mut self, statement: &Stmt, value: Option<&'a Expr>) {
        let Some(expr) = value else { return self.finish() };
        // A constant that is returned can be given away, unless deferred code might still want it.
        if let ExprKind::Local(local) = expr.kind
            && let Some(&Binding::Value(value @ Managed { cleanup: Some(index), .. })) = self.bindings.get(&local)
            && self.b.ty(value.value) == self.signature.result
            && self.cleanups[index + 1..].iter().all(|later| matches!(later, Cleanup::Done | Cleanup::DestroyAddr(_)))
            && !self.cleanups.iter().any(|cleanup| matches!(cleanup, Cleanup::Defer(_)))
        {
            self.return_value(value);
            self.cleanups.set(index, Cleanup::Destroy(value.value));
            return;
        }
        self.scoped(|this| {
            if this.signature.result.is_void() || this.role.built.is_some() {
                this.scoped(|this| _ = this.value(expr));
                return this.finish();
            }
            let value = this.owned_as(expr, this.signature.result);
            this.at(statement.span);
            this.return_value(value);
        });
    }

    fn yield_statement(&mut self, value: &'a Expr) {
        self.operation_returning(value, Ty::void(), |this| {
            let yielded = match &value.kind {
                ExprKind::InOut(place) => {
                    let place = this.place(place, Intent::Modify);
                    this.address_of(&place)
                }
                _ => this.operand(value).value,
            };
            this.b.effect(Op::Yield, &[yielded]);
            this.b.unit().into()
        });
    }

    /// Ends the life of `self` without running its deinitializer.
    fn discard_self(&mut self) {
        let Some(local) = self.role.self_local else { return };
        self.scoped(|this| {
            let place = this.local_place(local);
            let value = this.take(&place);
            let value = this.forward(value);
            crate::initialization::forget(&mut this.b, value);
        });
    }
}
