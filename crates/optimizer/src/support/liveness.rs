//! The part of a function between a definition and the uses it reaches.

use apus_sil::analysis::{Cfg, Definitions, Position};
use apus_sil::{Block, Body, Value};
use rustc_hash::FxHashMap;

pub struct LiveRange {
    /// The first position at which the value exists.
    start: Position,
    /// For each block of the range, the index of the last use, or `LIVE_OUT`.
    ends: FxHashMap<Block, u32>,
}

const LIVE_OUT: u32 = u32::MAX;

impl LiveRange {
    pub fn new(cfg: &Cfg, start: Position, uses: impl IntoIterator<Item = Position>) -> Self {
        let mut range = Self { start, ends: FxHashMap::default() };
        uses.into_iter().for_each(|at| range.extend(cfg, at));
        range
    }

    pub fn extend(&mut self, cfg: &Cfg, to: Position) {
        let mut pending = vec![(to.block, to.index)];
        while let Some((block, index)) = pending.pop() {
            if block != self.start.block && !self.ends.contains_key(&block) {
                pending.extend(cfg.predecessors[block].iter().map(|&predecessor| (predecessor, LIVE_OUT)));
            }
            let end = self.ends.entry(block).or_insert(index);
            *end = index.max(*end);
        }
    }

    pub fn is_live_in(&self, block: Block) -> bool {
        block != self.start.block && self.ends.contains_key(&block)
    }

    pub fn contains(&self, at: Position) -> bool {
        self.has_started(at) && self.ends.get(&at.block).is_some_and(|&end| end >= at.index)
    }

    fn has_started(&self, at: Position) -> bool {
        at.block != self.start.block || at.index >= self.start.index
    }

    /// Whether a use can follow the instruction at `at`.
    pub fn is_live_after(&self, at: Position) -> bool {
        self.has_started(at) && self.ends.get(&at.block).is_some_and(|&end| end > at.index)
    }

    /// Each block of the range, with its last use unless the value is live out of it.
    pub fn blocks(&self) -> impl Iterator<Item = (Block, Option<Position>)> {
        self.ends.iter().map(|(&block, &index)| (block, (index != LIVE_OUT).then_some(Position { block, index })))
    }

    /// The starts of the blocks that branch away from the range before its last use.
    pub fn exits<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = Position> + 'a {
        let successors =
            self.blocks().filter(|(_, last_use)| last_use.is_none()).flat_map(|(block, _)| body.successors(block));
        successors.filter(|&&next| !self.is_live_in(next)).map(|&next| Position::new(next, 0))
    }

    /// Every position after the definition, up to and including the last uses.
    pub fn positions<'a>(&'a self, body: &'a Body) -> impl Iterator<Item = Position> + 'a {
        self.ends.iter().flat_map(move |(&block, &end)| {
            let first = if block == self.start.block { self.start.index } else { 0 };
            (first..=end.min(body.blocks[block].insts.len() as u32)).map(move |index| Position { block, index })
        })
    }
}

/// The first position at which `value` exists.
pub fn start_of_life(definitions: &Definitions, value: Value) -> Option<Position> {
    let after = |at: Position| Position { index: at.index + 1, ..at };
    definitions.position(value).map(after).or_else(|| Some(Position::new(definitions.block(value)?, 0)))
}
