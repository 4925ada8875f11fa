//! Scopes, and what must happen on every way out of them.

use apus_sil::{Block, BuiltinOp, Exit, Op, Ownership, Value};
use apus_typed::Stmt;
use apus_types::{List, Ty};

use super::Emitter;
use super::access::Writeback;
use crate::initialization::{Action, Tracked, forget};

#[derive(Clone)]
pub(super) enum Cleanup<'a> {
    /// Something else has taken the duty over.
    Done,
    Destroy(Value),
    DestroyAddr(Value),
    Forget(Value),
    Release(Tracked),
    /// Checks that elements which go back to the caller hold values.
    GiveBack(Tracked, std::ops::Range<usize>),
    EndAccess(Value),
    EndApply(Value),
    KeepAlive(Value),
    /// Checks that borrowed elements were not consumed meanwhile.
    EndBorrow(Tracked, std::ops::Range<usize>),
    /// Returns to the executor that this token, or the one at this address, names.
    SwitchBack(Value),
    Writeback(Box<Writeback>),
    Defer(&'a [Stmt]),
}

/// The pending cleanups, outermost first.
#[derive(Default)]
pub(super) struct Cleanups<'a> {
    stack: Vec<Cleanup<'a>>,
    /// For each, when it or one below it last changed.
    versions: Vec<u32>,
    clock: u32,
}

impl<'a> std::ops::Deref for Cleanups<'a> {
    type Target = [Cleanup<'a>];

    fn deref(&self) -> &Self::Target {
        &self.stack
    }
}

impl<'a> Cleanups<'a> {
    pub fn push(&mut self, cleanup: Cleanup<'a>) {
        self.clock += 1;
        self.stack.push(cleanup);
        self.versions.push(self.clock);
    }

    pub fn set(&mut self, index: usize, cleanup: Cleanup<'a>) {
        self.clock += 1;
        self.stack[index] = cleanup;
        self.versions[index..].fill(self.clock);
    }

    /// Removes and returns those above `depth`.
    pub fn truncate(&mut self, depth: usize) -> Vec<Cleanup<'a>> {
        self.versions.truncate(depth);
        self.stack.split_off(self.versions.len())
    }

    /// Stays the same for as long as the outermost `depth` cleanups do.
    pub fn version(&self, depth: usize) -> Option<u32> {
        self.versions.get(depth.checked_sub(1)?).copied()
    }
}

/// A value, with its place among the cleanups if the holder owns it. Any other is borrowed, trivial or an address.
#[derive(Clone, Copy)]
pub(super) struct Managed {
    pub value: Value,
    pub cleanup: Option<usize>,
}

impl From<Value> for Managed {
    fn from(value: Value) -> Self {
        Self { value, cleanup: None }
    }
}

/// A block, and how many cleanups are pending there.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub block: Block,
    pub depth: usize,
}

impl<'a> Emitter<'a> {
    /// Takes charge of an owned value until the scope ends.
    pub(super) fn manage(&mut self, value: Value) -> Managed {
        if self.b.body.ownership(value) != Ownership::Owned {
            return value.into();
        }
        self.cleanups.push(Cleanup::Destroy(value));
        Managed { value, cleanup: Some(self.cleanups.len() - 1) }
    }

    /// An owned value for the very next instructions to consume: the value itself if it is owned, or else a copy.
    pub(super) fn forward(&mut self, managed: Managed) -> Value {
        match managed.cleanup {
            Some(index) => {
                self.cleanups.set(index, Cleanup::Done);
                managed.value
            }
            None => self.copy(managed.value),
        }
    }

    pub(super) fn copy(&mut self, value: Value) -> Value {
        if !self.b.is_trivial(value) {
            self.check_copyable(value);
        }
        self.b.copy(value)
    }

    pub(super) fn ensure_owned(&mut self, managed: Managed) -> Managed {
        if managed.cleanup.is_some() {
            return managed;
        }
        let copy = self.copy(managed.value);
        self.manage(copy)
    }

    pub(super) fn scoped<R>(&mut self, emit: impl FnOnce(&mut Self) -> R) -> R {
        let depth = self.cleanups.len();
        let result = emit(self);
        self.close_scope(depth);
        result
    }

    /// A scope whose result outlives it, and is copied only if it might depend on something that ends there.
    pub(super) fn scoped_value(&mut self, emit: impl FnOnce(&mut Self) -> Managed) -> Managed {
        let depth = self.cleanups.len();
        let result = emit(self);
        if !self.has_cleanups_above(depth) {
            self.cleanups.truncate(depth);
            return result;
        }
        let value = self.forward(result);
        self.close_scope(depth);
        self.manage(value)
    }

    /// Like `scoped_value`. A result that cannot escape may point into the temporaries, so then only accesses end.
    pub(super) fn scoped_or_lent(&mut self, ty: Ty, emit: impl FnOnce(&mut Self) -> Managed) -> Managed {
        if self.cx.is_escapable(ty, self.signature.generics) {
            return self.scoped_value(emit);
        }
        let depth = self.cleanups.len();
        let result = emit(self);
        let is_temporary = |cleanup: &Cleanup| matches!(cleanup, Cleanup::Done | Cleanup::Destroy(_));
        if self.cleanups[depth..].iter().all(is_temporary) {
            return result;
        }
        let result = self.forward(result);
        for index in (depth..self.cleanups.len()).rev() {
            if !is_temporary(&self.cleanups[index]) {
                self.emit_cleanups(index..index + 1);
                self.cleanups.set(index, Cleanup::Done);
            }
        }
        self.manage(result)
    }

    /// A scope whose result is owned, for the very next instructions to consume.
    pub(super) fn scoped_result(&mut self, emit: impl FnOnce(&mut Self) -> Managed) -> Value {
        self.scoped(|this| {
            let result = emit(this);
            this.forward(result)
        })
    }

    pub(super) fn close_scope(&mut self, depth: usize) {
        self.emit_cleanups(depth..self.cleanups.len());
        self.cleanups.truncate(depth);
    }

    fn has_cleanups_above(&self, depth: usize) -> bool {
        self.cleanups[depth..].iter().any(|cleanup| !matches!(cleanup, Cleanup::Done))
    }

    /// Emits cleanups, last first, for one way out. They stay pending for the others.
    pub(super) fn emit_cleanups(&mut self, range: std::ops::Range<usize>) {
        for index in range.rev() {
            match self.cleanups[index].clone() {
                Cleanup::Done => {}
                Cleanup::Forget(value) => forget(&mut self.b, value),
                Cleanup::Destroy(value) => self.b.destroy(value),
                Cleanup::DestroyAddr(address) => self.b.destroy_addr(address),
                Cleanup::Release(variable) => self.note_all(variable, Action::Release),
                Cleanup::GiveBack(variable, elements) => {
                    self.tracker.note(&self.b, variable, elements, Action::Return, self.span)
                }
                Cleanup::EndBorrow(variable, elements) => {
                    self.tracker.note(&self.b, variable, elements, Action::Read, self.span)
                }
                Cleanup::EndAccess(token) => self.b.effect(Op::EndAccess, &[token]),
                Cleanup::EndApply(token) => self.b.effect(Op::EndApply, &[token]),
                Cleanup::KeepAlive(value) => {
                    self.b.builtin(BuiltinOp::FixLifetime, List::new(&[self.b.ty(value)]), &[value], Ty::void());
                }
                Cleanup::SwitchBack(previous) => _ = self.call_library("_leaveExecutor", &[], vec![previous.into()]),
                Cleanup::Writeback(writeback) => self.write_back(&writeback),
                Cleanup::Defer(body) => self.deferred(body),
            }
        }
    }

    /// Arranges for everything in scope to outlive the function, as a script's variables do.
    pub(super) fn abandon_values(&mut self) {
        for cleanup in self.cleanups.truncate(0) {
            if let Cleanup::Release(variable) = cleanup {
                self.tracker.abandon(variable);
            }
            self.cleanups.push(match cleanup {
                Cleanup::Destroy(value) | Cleanup::DestroyAddr(value) => Cleanup::Forget(value),
                other => other,
            });
        }
    }

    pub(super) fn note_all(&mut self, variable: Tracked, action: Action) {
        self.tracker.note(&self.b, variable, self.tracker.all(variable), action, self.span);
    }

    /// A new block at the current depth.
    pub(super) fn destination(&mut self) -> Destination {
        Destination { block: self.b.new_block(), depth: self.cleanups.len() }
    }

    /// A block that leads to `destination` from here, for a conditional branch.
    pub(super) fn edge_to(&mut self, destination: Destination) -> Block {
        if !self.has_cleanups_above(destination.depth) {
            return destination.block;
        }
        let edge = self.b.new_block();
        self.aside(edge, |this| this.leave_to(destination, &[]));
        edge
    }

    /// Emits a block that does not come back to the current one.
    pub(super) fn aside(&mut self, block: Block, emit: impl FnOnce(&mut Self)) {
        let (current, depth) = (std::mem::replace(&mut self.b.block, block), self.cleanups.len());
        emit(self);
        self.cleanups.truncate(depth);
        self.b.block = current;
    }

    /// Carries on if `condition` equals `expected`, and otherwise goes to `failure`.
    pub(super) fn require(&mut self, condition: Value, expected: bool, failure: Destination) {
        let (passed, failed) = (self.b.new_block(), self.edge_to(failure));
        let targets = if expected { [passed, failed] } else { [failed, passed] };
        self.b.set_terminator(Exit::Branch, &[condition], &targets);
        self.b.block = passed;
    }

    /// Carries on if an enum, or the one at an address, holds `case`, and otherwise goes to `failed`.
    pub(super) fn require_case(&mut self, subject: Value, case: u32, failed: Block) {
        let passed = self.b.new_block();
        self.b.set_terminator(Exit::SwitchEnum(vec![case]), &[subject], &[passed, failed]);
        self.b.block = passed;
    }

    /// Continues at a join, with the value that its predecessors pass.
    pub(super) fn join(&mut self, block: Block, ty: Ty) -> Managed {
        self.b.block = block;
        let value = self.b.block_param(block, ty);
        self.manage(value)
    }
}
