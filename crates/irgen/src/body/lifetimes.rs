//! How long each value of a function that suspends needs its place in the frame.
//!
//! A lifetime is one range of instructions in reverse postorder, so it also covers the branches that lie between a
//! definition and a use. Blind spot: memory that an unsafe pointer or a stack closure may reach is kept to the end.

use apus_sil::analysis::Position;
use apus_sil::{Block, Body, Exit, Op, Value};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::Flow;
use super::plan::{has_own_memory, holds_raw_pointer, is_in_memory};
use crate::emit::{Emitter, Lifetime};

#[derive(Default)]
pub struct Lifetimes {
    /// The number of each block's parameters. Its instructions follow.
    starts: SecondaryMap<Block, u32>,
    /// The edges that go backwards, from `last` to `first`, sorted.
    loops: Vec<Lifetime>,
    values: SecondaryMap<Value, Lifetime>,
    /// The last use of each value or of anything that may point into it.
    reaches: SecondaryMap<Value, u32>,
    /// The values that something may point into after their last use.
    exposed: EntitySet<Value>,
}

impl Lifetimes {
    pub fn new(e: &Emitter<'_, '_>, body: &Body, flow: &Flow) -> Lifetimes {
        let mut this = Lifetimes::default();
        let mut next = 0;
        for &block in &flow.cfg.order {
            let data = &body.blocks[block];
            this.starts[block] = next;
            let steps = [(&[][..], &data.params[..])].into_iter();
            let steps = steps.chain(data.insts.iter().map(|inst| (&inst.args[..], &inst.results[..])));
            for (args, results) in steps.chain([(&data.terminator.args[..], &[][..])]) {
                args.iter().for_each(|&arg| this.values[arg].last = next);
                results.iter().for_each(|&result| this.values[result] = Lifetime { first: next, last: next });
                next += 1;
            }
            let earlier = body.successors(block).iter().filter(|&&to| flow.numbers[to] <= flow.numbers[block]);
            this.loops.extend(earlier.map(|&to| Lifetime { first: this.starts[to], last: next - 1 }));
        }
        this.loops.sort_by_key(|cycle| cycle.first);
        flow.cfg.order.iter().rev().for_each(|&block| this.follow_pointers(e, body, flow, block));
        this
    }

    /// Lengthens the reach of each operand by that of the results which may point into it.
    fn follow_pointers(&mut self, e: &Emitter<'_, '_>, body: &Body, flow: &Flow, block: Block) {
        let terminator = &body.blocks[block].terminator;
        let outcomes = terminator.targets.iter().flat_map(|&target| &body.blocks[target].params);
        let gives_pointer =
            terminator.exit != Exit::Jump && outcomes.into_iter().any(|&it| holds_raw_pointer(e, body, it));
        let is_passed_by_address = |arg| terminator.exit == Exit::Jump && e.layout(body.ty(arg)).is_none();
        self.exposed.extend(terminator.args.iter().copied().filter(|&arg| gives_pointer || is_passed_by_address(arg)));
        for inst in body.blocks[block].insts.iter().rev() {
            for &result in &inst.results {
                let is_opaque = holds_raw_pointer(e, body, result)
                    || matches!(&inst.op, Op::MakeClosure(closure) if closure.on_stack);
                let points_in = !has_own_memory(&inst.op) && is_in_memory(e, body, flow, result);
                if is_opaque || (points_in && self.exposed.contains(result)) {
                    self.exposed.extend(inst.args.iter().copied());
                } else if points_in {
                    let reach = self.reach(result);
                    inst.args.iter().for_each(|&arg| self.reaches[arg] = self.reaches[arg].max(reach));
                }
                // An access's record is not ordinary memory to LLVM.
                if is_opaque || matches!(inst.op, Op::BeginAccess(_)) {
                    self.exposed.insert(result);
                }
            }
        }
    }

    fn reach(&self, value: Value) -> u32 {
        self.reaches[value].max(self.values[value].last)
    }

    /// Something that a loop needs and does not define must last for all of the loop.
    fn around_loops(&self, Lifetime { first, mut last }: Lifetime) -> Lifetime {
        for cycle in &self.loops[self.loops.partition_point(|cycle| cycle.first <= first)..] {
            if cycle.first > last {
                break;
            }
            last = last.max(cycle.last);
        }
        Lifetime { first, last }
    }

    /// From a value's definition to its last use.
    pub fn of_home(&self, value: Value) -> Lifetime {
        self.around_loops(self.values[value])
    }

    /// That of the memory which the instruction at `at` makes for `results`. None if it has no known end.
    pub fn of_memory(&self, at: Position, results: &[Value]) -> Option<Lifetime> {
        let first = self.starts[at.block] + 1 + at.index;
        let last = results.iter().map(|&result| self.reach(result)).fold(first, u32::max);
        results
            .iter()
            .all(|&result| !self.exposed.contains(result))
            .then(|| self.around_loops(Lifetime { first, last }))
    }
}
