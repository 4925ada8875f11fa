//! Changes that are planned against a snapshot of a body, then made in one sweep.

use apus_sil::analysis::Position;
use apus_sil::{Block, Body, Inst, Value};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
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
