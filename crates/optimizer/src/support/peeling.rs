//! Runs the start of a loop in a copy of its blocks.

use apus_sil::analysis::{Cfg, Loop};
use apus_sil::{Block, Body, Exit, Op, Ownership, Terminator, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Uses, Variable, split_shared_targets};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The whole first iteration.
    Iteration,
    /// The header, which must have no effects, since it then runs again. The loop is entered only if it will iterate.
    Test,
    /// The header, after which the copy goes on into the loop. The header then ends each iteration instead.
    Header,
}

impl Extent {
    /// Whether a block is only reached through the blocks that were copied, and never straight from their copies.
    fn sees_original(self, within: &Loop, block: Block) -> bool {
        if self == Extent::Header { block == within.header } else { within.blocks.contains(&block) }
    }
}

struct Peeled<'a> {
    within: &'a Loop,
    /// Each value of the copied blocks with its block, then the copies of both.
    values: Vec<[(Value, Block); 2]>,
    copies: FxHashSet<Block>,
}

/// The loops that have none inside them, and so do not overlap.
pub fn innermost(mut loops: Vec<Loop>) -> Vec<Loop> {
    let headers: FxHashSet<Block> = loops.iter().map(|found| found.header).collect();
    loops.retain(|found| found.blocks.iter().all(|block| *block == found.header || !headers.contains(block)));
    loops
}

/// Gives the headers of the loops that could be peeled. Only for `Header` may they overlap. Leaves redundant block
/// parameters.
pub fn peel(body: &mut Body, loops: &[&Loop], extent: Extent) -> Vec<Block> {
    if loops.is_empty() {
        return Vec::new();
    }
    let (cfg, uses) = (Cfg::new(body), Uses::new(body));
    let mut peeled = Vec::new();
    for &within in loops {
        let mut blocks: Vec<Block> =
            within.blocks.iter().copied().filter(|&it| extent == Extent::Iteration || it == within.header).collect();
        blocks.sort();
        if blocks.iter().all(|&block| can_copy(body, &uses, |user| extent.sees_original(within, user), block)) {
            peeled.push(copy_blocks(body, &cfg, within, &blocks, extent));
        }
    }
    split_shared_targets(body);
    let (cfg, uses) = (Cfg::new(body), Uses::new(body));
    for Peeled { within, values, copies } in &peeled {
        for &[(value, block), (copy, copy_block)] in values {
            let mut variable = Variable::new(body.values[value]);
            variable.assign(block, value);
            variable.assign(copy_block, copy);
            for used in uses.of(value) {
                if !extent.sees_original(within, used.at.block) && !copies.contains(&used.at.block) {
                    let merged = variable.value_at_start(body, &cfg, used.at.block);
                    used.set(body, merged);
                }
            }
        }
    }
    peeled.iter().map(|done| done.within.header).collect()
}

fn defined_in(body: &Body, block: Block) -> impl Iterator<Item = Value> {
    let data = &body.blocks[block];
    data.params.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)).copied()
}

fn can_copy(body: &Body, uses: &Uses, sees_original: impl Fn(Block) -> bool, block: Block) -> bool {
    let can_merge = |value: Value| {
        matches!(body.ownership(value), Ownership::Owned | Ownership::Trivial)
            || uses.of(value).iter().all(|used| sees_original(used.at.block))
    };
    let data = &body.blocks[block];
    !matches!(data.terminator.exit, Exit::TryApply(_))
        && !data.insts.iter().any(|inst| has_identity(&inst.op))
        && defined_in(body, block).all(can_merge)
}

fn copy_blocks<'a>(body: &mut Body, cfg: &Cfg, within: &'a Loop, blocks: &[Block], extent: Extent) -> Peeled<'a> {
    let header = within.header;
    let copies: FxHashMap<Block, Block> =
        blocks.iter().map(|&block| (block, body.blocks.push(body.blocks[block].clone()))).collect();
    let mut values = Vec::new();
    for &block in blocks {
        for value in defined_in(body, block).collect::<Vec<_>>() {
            values.push([(value, block), (body.values.push(body.values[value]), copies[&block])]);
        }
    }
    let renamed: FxHashMap<Value, Value> = values.iter().map(|[old, new]| (old.0, new.0)).collect();
    for &entry in cfg.predecessors[header].iter().filter(|from| !within.blocks.contains(from)) {
        body.blocks[entry].terminator.targets[0] = copies[&header];
    }
    for block in blocks {
        let copy = copies[block];
        let data = &mut body.blocks[copy];
        let mentioned = data.insts.iter_mut().flat_map(|inst| inst.args.iter_mut().chain(&mut inst.results));
        for value in mentioned.chain(&mut data.params).chain(&mut data.terminator.args) {
            *value = renamed.get(value).copied().unwrap_or(*value);
        }
        for index in 0..data.terminator.targets.len() {
            let target = body.successors(copy)[index];
            if extent == Extent::Header || target == header || !within.blocks.contains(&target) {
                continue;
            }
            body.blocks[copy].terminator.targets[index] = copies.get(&target).copied().unwrap_or_else(|| {
                let (entrance, first) = (body.new_block(), &body.blocks[copies[&header]]);
                body.blocks[entrance].terminator = Terminator::jump(header, first.params.clone(), first.terminator.loc);
                entrance
            });
        }
    }
    Peeled { within, values, copies: copies.into_values().collect() }
}

/// Whether later instructions rely on there being just one of it.
fn has_identity(op: &Op) -> bool {
    matches!(op, Op::Open | Op::OpenAddr | Op::BeginApply(_) | Op::BeginAccess(_) | Op::Yield | Op::MakeClosure(_))
}
