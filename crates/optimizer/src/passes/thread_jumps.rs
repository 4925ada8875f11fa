//! Sends a jump straight to the successor that the value it passes will select.
//!
//! ```text
//! bb1: %1 = enum 1 %0; jump bb2(%1)                bb1: %1 = enum 1 %0; jump bb4(%1)
//! bb2(%2): switch_enum %2, bb3, bb4         =>     bb2(%2): switch_enum %2, bb3, bb5
//!                                                  bb5: jump bb4(%2)
//! ```
//!
//! This is what takes the optional out of a `for` loop.

use apus_sil::analysis::{Cfg, Definitions};
use apus_sil::{Block, Body, Exit, Op, Terminator, Value, Values};
use cranelift_entity::EntitySet;

use super::merge_blocks::merge_blocks;
use crate::support::{Uses, Variable};

pub fn thread_jumps(body: &mut Body) -> bool {
    let (cfg, definitions) = (Cfg::new(body), Definitions::new(body));
    let mut claimed = EntitySet::<Block>::new();
    let mut threaded = Vec::new();
    for &block in &cfg.order {
        let shortcuts = shortcuts(body, &cfg, &definitions, block);
        if !shortcuts.is_empty() && !claimed.contains(block) {
            claimed.extend(body.successors(block).iter().copied());
            threaded.push((block, shortcuts));
        }
    }
    if threaded.is_empty() {
        return false;
    }
    let forks: Vec<Fork> = threaded.iter().map(|(block, shortcuts)| reroute(body, *block, shortcuts)).collect();
    repair(body, &forks);
    merge_blocks(body);
    true
}

/// The predecessors of `block` that know where it will branch, each with the index of that target.
fn shortcuts(body: &Body, cfg: &Cfg, definitions: &Definitions, block: Block) -> Vec<(Block, usize)> {
    let data = &body.blocks[block];
    let terminator = &data.terminator;
    let is_loop_header = cfg.predecessors[block].iter().any(|&from| from >= block);
    if !matches!(terminator.exit, Exit::Branch | Exit::SwitchEnum(_))
        || cfg.predecessors[block].len() < 2
        || is_loop_header
    {
        return Vec::new();
    }
    // A Bool is tested through its only field.
    let (tested, is_wrapped) = match &data.insts[..] {
        [] => (terminator.args[0], false),
        [only] if only.op == Op::Field(0) && terminator.exit == Exit::Branch && only.result() == terminator.args[0] => {
            (only.args[0], true)
        }
        _ => return Vec::new(),
    };
    let Some(index) = data.params.iter().position(|&param| param == tested) else { return Vec::new() };
    let known_target = |from: Block| {
        let mut source = definitions.inst(body, body.blocks[from].terminator.args[index])?;
        if is_wrapped {
            source = definitions.inst(body, *source.args.first().filter(|_| matches!(source.op, Op::Aggregate(_)))?)?;
        }
        let target = match source.op {
            Op::Integer(bit) => terminator.targets[usize::from(bit == 0)],
            Op::Enum(case, _) => terminator.target_for_case(case)?,
            _ => return None,
        };
        Some((from, terminator.targets.iter().position(|&listed| listed == target)?))
    };
    cfg.predecessors[block].iter().copied().filter_map(known_target).collect()
}

/// A block that jumps now bypass, and the new blocks at the head of its targets that define its values afresh.
struct Fork {
    block: Block,
    values: Values,
    heads: Vec<(Block, Values)>,
    edges: Vec<Block>,
}

fn reroute(body: &mut Body, block: Block, shortcuts: &[(Block, usize)]) -> Fork {
    let data = body.blocks[block].clone();
    let loc = data.terminator.loc;
    let values: Values = data.params.iter().chain(data.insts.iter().flat_map(|inst| &inst.results)).copied().collect();
    let mut fork = Fork { block, values, heads: Vec::new(), edges: Vec::new() };
    for (index, &target) in data.terminator.targets.iter().enumerate() {
        let (edge, head) = (body.new_block(), body.new_block());
        let copies: Values = fork.values.iter().map(|&value| body.values.push(body.values[value])).collect();
        let copy_of =
            |value: &mut Value| *value = copies[fork.values.iter().position(|it| it == value).unwrap_or_default()];
        body.blocks[head].params = copies[..data.params.len()].into();
        body.blocks[head].insts = data.insts.clone();
        body.blocks[head]
            .insts
            .iter_mut()
            .flat_map(|inst| inst.args.iter_mut().chain(&mut inst.results))
            .for_each(copy_of);
        body.blocks[head].terminator = Terminator::jump(target, [], loc);
        body.blocks[edge].terminator = Terminator::jump(head, data.params.clone(), loc);
        body.blocks[block].terminator.targets[index] = edge;
        fork.heads.push((head, copies));
        fork.edges.push(edge);
    }
    for &(from, index) in shortcuts {
        body.blocks[from].terminator.targets[0] = fork.heads[index].0;
    }
    fork
}

fn repair(body: &mut Body, forks: &[Fork]) {
    let cfg = Cfg::new(body);
    let mut reachable = EntitySet::new();
    reachable.extend(cfg.order.iter().copied());
    let uses = Uses::new(body);
    for fork in forks {
        for (index, &value) in fork.values.iter().enumerate() {
            let mut variable = Variable::new(body.values[value]);
            fork.heads.iter().for_each(|(head, copies)| variable.assign(*head, copies[index]));
            for &used in uses.of(value) {
                let block = used.at.block;
                if block != fork.block && !fork.edges.contains(&block) && reachable.contains(block) {
                    let current = variable.value_at_start(body, &cfg, block);
                    used.set(body, current);
                }
            }
        }
    }
}
