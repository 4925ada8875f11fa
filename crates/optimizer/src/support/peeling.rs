//! Runs the first iteration of a loop in a copy of its blocks.

use apus_sil::analysis::{Cfg, Loop};
use apus_sil::{Block, Body, Exit, Op, Ownership, Value};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Uses, Variable, split_shared_targets};

/// Leaves redundant block parameters, and does nothing to a loop whose values could not be merged after it.
pub fn peel(body: &mut Body, within: &Loop) {
    let mut blocks: Vec<Block> = within.blocks.iter().copied().collect();
    blocks.sort();
    let defined_in = |block: Block| {
        let data = &body.blocks[block];
        data.params.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)).map(move |&value| (value, block))
    };
    let defined: Vec<(Value, Block)> = blocks.iter().flat_map(|&block| defined_in(block)).collect();
    let uses = Uses::new(body);
    let outside = |value: Value| uses.of(value).iter().copied().filter(|used| !within.blocks.contains(&used.at.block));
    let cannot_merge = |&(value, _): &(Value, Block)| {
        matches!(body.ownership(value), Ownership::Borrowed | Ownership::Address) && outside(value).next().is_some()
    };
    let cannot_copy = |&block: &Block| {
        let data = &body.blocks[block];
        matches!(data.terminator.exit, Exit::TryApply(_)) || data.insts.iter().any(|inst| has_identity(&inst.op))
    };
    if defined.iter().any(cannot_merge) || blocks.iter().any(cannot_copy) {
        return;
    }

    let values: FxHashMap<Value, Value> =
        defined.iter().map(|&(value, _)| (value, body.values.push(body.values[value]))).collect();
    let copies: IndexMap<Block, Block, FxBuildHasher> =
        blocks.iter().map(|&block| (block, body.blocks.push(body.blocks[block].clone()))).collect();
    for &entry in Cfg::new(body).predecessors[within.header].iter().filter(|from| !within.blocks.contains(from)) {
        body.blocks[entry].terminator.targets[0] = copies[&within.header];
    }
    for &copy in copies.values() {
        let data = &mut body.blocks[copy];
        let mentioned = data.insts.iter_mut().flat_map(|inst| inst.args.iter_mut().chain(&mut inst.results));
        for value in mentioned.chain(&mut data.params).chain(&mut data.terminator.args) {
            *value = values.get(value).copied().unwrap_or(*value);
        }
        for target in data.terminator.targets.iter_mut().filter(|target| **target != within.header) {
            *target = copies.get(target).copied().unwrap_or(*target);
        }
    }

    split_shared_targets(body);
    let cfg = Cfg::new(body);
    for (value, block) in defined {
        let mut variable = Variable::new(body.values[value]);
        variable.assign(block, value);
        variable.assign(copies[&block], values[&value]);
        for used in outside(value) {
            let merged = variable.value_at_start(body, &cfg, used.at.block);
            used.set(body, merged);
        }
    }
}

/// Whether later instructions rely on there being just one of it.
fn has_identity(op: &Op) -> bool {
    matches!(op, Op::Open | Op::OpenAddr | Op::BeginApply(_) | Op::BeginAccess(_) | Op::Yield | Op::MakeClosure(_))
}
