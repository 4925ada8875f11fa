//! Where a function gives up its thread's stack, and which values it still needs afterwards.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Cfg, Definitions, Position};
use crate::{Block, Body, Op, Value};

/// A yield, or a call of an async function.
pub struct Suspension {
    pub position: Position,
    /// The values that are defined before it and used after it.
    pub live: Vec<Value>,
}

/// In reverse postorder.
pub fn suspensions(body: &Body, cfg: &Cfg, definitions: &Definitions) -> Vec<Suspension> {
    let mut found = Vec::new();
    let mut by_block = FxHashMap::<Block, SmallVec<[usize; 2]>>::default();
    let mut uses = SecondaryMap::<Value, SmallVec<[Position; 2]>>::new();
    for &block in &cfg.order {
        let data = &body.blocks[block];
        let insts = data.insts.iter().map(|inst| (&inst.args, inst.op.call(), inst.op == Op::Yield));
        let steps = insts.chain([(&data.terminator.args, data.terminator.exit.call(), false)]);
        for (index, (args, call, yields)) in steps.enumerate() {
            let position = Position::new(block, index);
            args.iter().for_each(|&arg| uses[arg].push(position));
            if yields || call.is_some_and(|call| call.is_async) {
                by_block.entry(block).or_default().push(found.len());
                found.push(Suspension { position, live: Vec::new() });
            }
        }
    }
    // Walks back from each use to the definition.
    let mut live_out = SecondaryMap::<Block, Option<Value>>::new();
    for (value, uses) in uses.iter() {
        let mut pending = uses.to_vec();
        while let Some(Position { block, index: end }) = pending.pop() {
            let start =
                definitions.position(value).filter(|defined| defined.block == block).map_or(0, |it| it.index + 1);
            let here = by_block.get(&block).map_or(&[][..], |numbers| numbers);
            let [first, last] = [start, end].map(|index| here.partition_point(|&it| found[it].position.index < index));
            // Another use in the block may have come this way already.
            for &number in here[first.min(last)..last].iter().rev() {
                if found[number].live.last() == Some(&value) {
                    break;
                }
                found[number].live.push(value);
            }
            if definitions.block(value) != Some(block) {
                let unseen =
                    cfg.predecessors[block].iter().filter(|&&from| live_out[from].replace(value) != Some(value));
                pending.extend(unseen.map(|&block| Position { block, index: u32::MAX }));
            }
        }
    }
    found
}
