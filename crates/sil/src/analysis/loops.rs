//! Natural loops.

use rustc_hash::FxHashSet;

use super::{Cfg, Dominators};
use crate::Block;

pub struct Loop {
    pub header: Block,
    /// The header, and the blocks of nested loops too.
    pub blocks: FxHashSet<Block>,
}

/// Each loop comes before those nested in it.
pub fn natural_loops(cfg: &Cfg, dominators: &Dominators) -> Vec<Loop> {
    let mut loops = Vec::new();
    for &header in &cfg.order {
        let latches = cfg.predecessors[header].iter().copied().filter(|&latch| dominators.dominates(header, latch));
        let mut pending: Vec<Block> = latches.collect();
        if pending.is_empty() {
            continue;
        }
        let mut blocks = FxHashSet::from_iter([header]);
        while let Some(block) = pending.pop() {
            if blocks.insert(block) {
                pending.extend(&cfg.predecessors[block]);
            }
        }
        loops.push(Loop { header, blocks });
    }
    loops
}
