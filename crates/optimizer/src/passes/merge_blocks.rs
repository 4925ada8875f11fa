//! Removes unreachable blocks and parameters that always receive one value, and joins straight-line blocks.
//!
//! ```text
//! bb0: jump bb1(%0)                  bb0: return %0
//! bb1(%1): return %1         =>
//! ```

use apus_sil::analysis::Cfg;
use apus_sil::{Block, Body, Exit, Value};

use crate::support::{Replacements, remove_unreachable_blocks};

pub fn merge_blocks(body: &mut Body) {
    remove_unreachable_blocks(body);
    let cfg = merge_params(body);
    let mut merged = false;
    for &block in &cfg.order {
        while let Some(next) =
            jump_target(body, block).filter(|&next| next != block && cfg.predecessors[next].len() == 1)
        {
            let next = std::mem::take(&mut body.blocks[next]);
            body.blocks[block].insts.extend(next.insts);
            body.blocks[block].terminator = next.terminator;
            merged = true;
        }
    }
    if skip_empty_blocks(body) || merged {
        remove_unreachable_blocks(body);
    }
}

/// Removes the parameters that always receive one value, and leaves the blocks as they are.
pub fn merge_params(body: &mut Body) -> Cfg {
    let cfg = Cfg::new(body);
    let mut replacements = Replacements::default();
    while cfg
        .order
        .iter()
        .fold(false, |changed, &block| remove_redundant_params(body, &cfg, block, &mut replacements) | changed)
    {}
    replacements.apply(body);
    cfg
}

fn jump_target(body: &Body, block: Block) -> Option<Block> {
    let terminator = &body.blocks[block].terminator;
    matches!(terminator.exit, Exit::Jump).then(|| terminator.targets[0])
}

fn remove_redundant_params(body: &mut Body, cfg: &Cfg, block: Block, replacements: &mut Replacements) -> bool {
    let predecessors = &cfg.predecessors[block];
    if predecessors.first().and_then(|&first| jump_target(body, first)).is_none() {
        return false;
    }
    let mut changed = false;
    for index in (0..body.blocks[block].params.len()).rev() {
        let param = body.blocks[block].params[index];
        let incoming = |&from: &Block| replacements.resolve(body.blocks[from].terminator.args[index]);
        let mut others = predecessors.iter().map(incoming).filter(|&arg| arg != param);
        let only: Option<Value> = others.next().filter(|&first| others.all(|arg| arg == first));
        if let Some(only) = only {
            replacements.insert(param, only);
            remove_param(body, cfg, block, index);
            changed = true;
        }
    }
    changed
}

pub fn remove_param(body: &mut Body, cfg: &Cfg, block: Block, index: usize) {
    body.blocks[block].params.remove(index);
    for &predecessor in &cfg.predecessors[block] {
        body.blocks[predecessor].terminator.args.remove(index);
    }
}

/// Sends a jump past a block that only hands its parameters on, so that jump threading sees the real sources.
fn skip_empty_blocks(body: &mut Body) -> bool {
    let mut uses = vec![0u32; body.values.len()];
    for block in body.blocks.values() {
        for arg in block.insts.iter().flat_map(|inst| &inst.args).chain(&block.terminator.args) {
            uses[arg.as_u32() as usize] += 1;
        }
    }
    let mut changed = false;
    for block in body.blocks.keys().rev() {
        let Some(next) = jump_target(body, block).filter(|&next| next > block) else { continue };
        let (through, args) = (&body.blocks[next], &body.blocks[block].terminator.args);
        let onward = &through.terminator.args;
        let stays_here =
            |param: &Value| onward.iter().filter(|&arg| arg == param).count() == uses[param.as_u32() as usize] as usize;
        if !through.insts.is_empty()
            || jump_target(body, next).is_none_or(|last| last == next)
            || !through.params.iter().all(stays_here)
        {
            continue;
        }
        let mut jump = through.terminator.clone();
        for arg in &mut jump.args {
            *arg = through.params.iter().position(|param| param == arg).map_or(*arg, |index| args[index]);
            uses[arg.as_u32() as usize] += 1;
        }
        args.iter().for_each(|arg| uses[arg.as_u32() as usize] -= 1);
        body.blocks[block].terminator = jump;
        changed = true;
    }
    changed
}
