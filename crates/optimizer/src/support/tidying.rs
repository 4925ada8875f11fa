//! Puts a whole body in the form that passes expect.

use apus_sil::analysis::Cfg;
use apus_sil::{BlockData, Body, Exit, Terminator, Value};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};

/// Also renumbers the blocks in reverse postorder.
pub fn remove_unreachable_blocks(body: &mut Body) {
    let order = Cfg::reverse_postorder(body);
    let mut numbers = SecondaryMap::with_default(Body::ENTRY);
    let mut blocks = PrimaryMap::with_capacity(order.len());
    for block in order {
        numbers[block] = blocks.push(std::mem::take(&mut body.blocks[block]));
    }
    for target in blocks.values_mut().flat_map(|block: &mut BlockData| &mut block.terminator.targets) {
        *target = numbers[*target];
    }
    body.blocks = blocks;
}

/// Establishes what every pass assumes and keeps: only jumps lead to a block that has several predecessors.
pub fn split_shared_targets(body: &mut Body) {
    let cfg = Cfg::new(body);
    for &block in &cfg.order {
        if body.blocks[block].terminator.exit == Exit::Jump {
            continue;
        }
        for index in 0..body.successors(block).len() {
            let target = body.successors(block)[index];
            if cfg.predecessors[target].len() > 1 {
                let edge = body.new_block();
                body.blocks[edge].terminator = Terminator::jump(target, [], body.blocks[block].terminator.loc);
                body.blocks[block].terminator.targets[index] = edge;
            }
        }
    }
}

/// Drops the blocks and values that are no longer used, and numbers the rest in order.
pub fn compact(body: &mut Body) {
    remove_unreachable_blocks(body);
    let old = std::mem::take(&mut body.values);
    let mut numbers = SecondaryMap::<Value, PackedOption<Value>>::with_capacity(old.len());
    for block in body.blocks.values_mut() {
        let insts = block.insts.iter_mut().flat_map(|inst| inst.args.iter_mut().chain(&mut inst.results));
        for value in block.params.iter_mut().chain(insts).chain(&mut block.terminator.args) {
            let number = numbers[*value].expand().unwrap_or_else(|| body.values.push(old[*value]));
            numbers[*value] = number.into();
            *value = number;
        }
    }
}
