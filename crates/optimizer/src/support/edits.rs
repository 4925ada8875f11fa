//! Changes that are planned against a snapshot of a body, then made in one sweep.

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Block, BlockData, Body, Exit, Inst, Terminator, Value};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

/// Values whose uses are to become uses of others.
#[derive(Default)]
pub struct Replacements {
    map: SecondaryMap<Value, PackedOption<Value>>,
    any: bool,
}

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.map[old] = new.into();
            self.any = true;
        }
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.map[value].expand() {
            value = next;
        }
        value
    }

    pub fn rewrite(&self, values: &mut [Value]) {
        for value in values {
            *value = self.resolve(*value);
        }
    }

    pub fn apply(&self, body: &mut Body) {
        if !self.any {
            return;
        }
        for block in body.blocks.values_mut() {
            block.insts.iter_mut().for_each(|inst| self.rewrite(&mut inst.args));
            self.rewrite(&mut block.terminator.args);
        }
    }
}

#[derive(Default)]
pub struct Edits {
    pub replacements: Replacements,
    removed: FxHashSet<Position>,
    inserted: FxHashMap<Position, Vec<Inst>>,
    touched: FxHashSet<Block>,
}

impl Edits {
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements.insert(old, new);
    }

    pub fn remove(&mut self, at: Position) {
        self.removed.insert(at);
        self.touched.insert(at.block);
    }

    pub fn insert_before(&mut self, at: Position, inst: Inst) {
        self.inserted.entry(at).or_default().push(inst);
        self.touched.insert(at.block);
    }

    /// Goes ahead of whatever else is inserted before the next instruction.
    pub fn insert_after(&mut self, at: Position, inst: Inst) {
        self.inserted.entry(Position { index: at.index + 1, ..at }).or_default().insert(0, inst);
        self.touched.insert(at.block);
    }

    /// Says whether anything changed.
    pub fn apply(mut self, body: &mut Body) -> bool {
        for &block in &self.touched {
            let old = std::mem::take(&mut body.blocks[block].insts);
            let insts = &mut body.blocks[block].insts;
            insts.reserve(old.len());
            for (index, inst) in old.into_iter().map(Some).chain([None]).enumerate() {
                let at = Position::new(block, index);
                insts.extend(self.inserted.remove(&at).unwrap_or_default());
                insts.extend(inst.filter(|_| !self.removed.contains(&at)));
            }
        }
        self.replacements.apply(body);
        self.replacements.any || !self.touched.is_empty()
    }
}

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
