//! Shares cleanup code among the ways out of a scope, which would otherwise grow as exits times variables.

use apus_sil::{Block, Exit, Value};
use rustc_hash::FxHashMap;

use super::Emitter;
use super::cleanup::{Cleanup, Destination};

/// So few cleanups are cheaper to repeat.
const MOST_REPEATED: usize = 6;

/// What a shared block does before it goes on. Each takes the value that is leaving as its parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Return,
    Throw,
    /// The value that the cleanup is for, and the next block.
    Destroy(Value, Block),
    Defer(*const apus_typed::Stmt, Block),
}

#[derive(Default)]
pub(super) struct SharedExits(FxHashMap<Step, Block>);

impl Emitter<'_> {
    pub(super) fn leave_to(&mut self, destination: Destination, arguments: &[Value]) {
        let Destination { block, depth } = match *arguments {
            [value] if self.is_worth_sharing(destination.depth) => self.shared_path(destination, value),
            _ => destination,
        };
        self.emit_cleanups(depth..self.cleanups.len());
        self.b.jump(block, arguments);
    }

    /// Leaves the function.
    pub(super) fn leave(&mut self, exit: Exit, value: Value) {
        if !self.is_worth_sharing(0) {
            self.emit_cleanups(0..self.cleanups.len());
            return self.b.terminate(exit, &[value], &[]);
        }
        let step = if exit == Exit::Return { Step::Return } else { Step::Throw };
        let block = self.shared_block(step, value, |this, value| this.b.terminate(exit, &[value], &[]));
        self.leave_to(Destination { block, depth: 0 }, &[value]);
    }

    fn is_worth_sharing(&self, depth: usize) -> bool {
        self.cleanups[depth..].iter().filter(|cleanup| !matches!(cleanup, Cleanup::Done)).nth(MOST_REPEATED).is_some()
    }

    /// Where to go instead, with the outer cleanups done on the way.
    fn shared_path(&mut self, mut next: Destination, value: Value) -> Destination {
        for index in next.depth..self.cleanups.len() {
            let step = match self.cleanups[index] {
                Cleanup::Done => continue,
                Cleanup::Destroy(owner) | Cleanup::DestroyAddr(owner) => Step::Destroy(owner, next.block),
                Cleanup::Defer(body) => Step::Defer(body.as_ptr(), next.block),
                // What these do depends on the path taken.
                _ => break,
            };
            let block = self.shared_block(step, value, |this, value| {
                this.emit_cleanups(index..index + 1);
                this.b.jump(next.block, &[value]);
            });
            next = Destination { block, depth: index + 1 };
        }
        next
    }

    fn shared_block(&mut self, step: Step, like: Value, emit: impl FnOnce(&mut Self, Value)) -> Block {
        if let Some(&block) = self.exits.0.get(&step) {
            return block;
        }
        let block = self.b.new_block();
        let value = self.b.block_param(block, self.b.ty(like));
        self.aside(block, |this| emit(this, value));
        self.exits.0.insert(step, block);
        block
    }
}
