//! Shares cleanup code among the ways out of a scope, which would otherwise grow as exits times variables.

use apus_sil::{Block, Exit, Value};
use rustc_hash::FxHashMap;

use super::Emitter;
use super::cleanup::{Cleanup, Destination};

/// So few cleanups are cheaper to repeat.
const MOST_REPEATED: usize = 6;

/// What a shared block does before it goes on. Each takes the values that are leaving as its parameters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Return,
    Throw,
    /// The value that the cleanup is for, and the next block.
    Destroy(Value, Block),
    Defer(*const apus_typed::Stmt, Block),
}

#[derive(Default)]
pub(super) struct SharedExits {
    blocks: FxHashMap<Step, Block>,
    /// For each destination, the ways to it from deeper and deeper, each with the version of the cleanups that it runs.
    paths: FxHashMap<Block, Vec<(Destination, Option<u32>)>>,
}

impl Emitter<'_> {
    pub(super) fn leave_to(&mut self, destination: Destination, arguments: &[Value]) {
        let is_shared = self.is_worth_sharing(destination.depth);
        let Destination { block, depth } =
            if is_shared { self.shared_path(destination, arguments) } else { destination };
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
        let block = self.shared_block(step, &[value], |this, values| this.b.terminate(exit, values, &[]));
        self.leave_to(Destination { block, depth: 0 }, &[value]);
    }

    pub(super) fn leave_without_value(&mut self) {
        if self.is_worth_sharing(0) {
            let unit = self.b.unit();
            return self.leave(Exit::Return, unit);
        }
        self.emit_cleanups(0..self.cleanups.len());
        let unit = self.b.unit();
        self.b.terminate(Exit::Return, &[unit], &[]);
    }

    fn is_worth_sharing(&self, depth: usize) -> bool {
        self.cleanups[depth..].iter().filter(|cleanup| !matches!(cleanup, Cleanup::Done)).nth(MOST_REPEATED).is_some()
    }

    /// Where to go instead, with the outer cleanups done on the way.
    fn shared_path(&mut self, destination: Destination, values: &[Value]) -> Destination {
        let mut known = self.exits.paths.remove(&destination.block).unwrap_or_default();
        while known.pop_if(|(way, version)| self.cleanups.version(way.depth) != *version).is_some() {}
        let mut next = known.last().map_or(destination, |&(way, _)| way);
        for index in next.depth..self.cleanups.len() {
            let step = match self.cleanups[index] {
                Cleanup::Done => continue,
                Cleanup::Destroy(owner) | Cleanup::DestroyAddr(owner) => Step::Destroy(owner, next.block),
                Cleanup::Defer(body) => Step::Defer(body.as_ptr(), next.block),
                // What these do depends on the path taken.
                _ => break,
            };
            let block = self.shared_block(step, values, |this, values| {
                this.emit_cleanups(index..index + 1);
                this.b.jump(next.block, values);
            });
            next = Destination { block, depth: index + 1 };
            known.push((next, self.cleanups.version(next.depth)));
        }
        self.exits.paths.insert(destination.block, known);
        next
    }

    fn shared_block(&mut self, step: Step, like: &[Value], emit: impl FnOnce(&mut Self, &[Value])) -> Block {
        if let Some(&block) = self.exits.blocks.get(&step) {
            return block;
        }
        let block = self.b.new_block();
        let values: Vec<Value> = like.iter().map(|&value| self.b.block_param(block, self.b.ty(value))).collect();
        self.aside(block, |this| emit(this, &values));
        self.exits.blocks.insert(step, block);
        block
    }
}
