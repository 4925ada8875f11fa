//! The dominator tree, by Cooper, Harvey and Kennedy's iteration.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Cfg;
use crate::{Block, Body};

pub struct Dominators {
    parents: SecondaryMap<Block, Option<Block>>,
    pub children: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// The range of preorder numbers that each block's subtree takes.
    subtrees: SecondaryMap<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let parents = immediate_dominators(cfg);
        let mut children = SecondaryMap::<Block, SmallVec<[Block; 2]>>::new();
        let mut sizes = SecondaryMap::with_default(1u32);
        for &block in cfg.order.iter().rev() {
            if let Some(parent) = parents[block] {
                sizes[parent] += sizes[block];
            }
        }
        let mut subtrees = SecondaryMap::new();
        let mut next_free = SecondaryMap::<Block, u32>::new();
        for &block in &cfg.order {
            let start = parents[block].map_or(0, |parent| next_free[parent]);
            subtrees[block] = (start, start + sizes[block]);
            next_free[block] = start + 1;
            if let Some(parent) = parents[block] {
                next_free[parent] += sizes[block];
                children[parent].push(block);
            }
        }
        Self { parents, children, subtrees }
    }

    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents[block]
    }

    /// A block dominates itself.
    pub fn dominates(&self, ancestor: Block, block: Block) -> bool {
        let (start, end) = self.subtrees[ancestor];
        (start..end).contains(&self.subtrees[block].0)
    }
}

fn immediate_dominators(cfg: &Cfg) -> SecondaryMap<Block, Option<Block>> {
    let mut numbers = SecondaryMap::<Block, usize>::new();
    for (number, &block) in cfg.order.iter().enumerate() {
        numbers[block] = number;
    }
    let mut parents = SecondaryMap::<Block, Option<Block>>::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in cfg.order.iter().skip(1) {
            let known =
                cfg.predecessors[block].iter().copied().filter(|&it| it == Body::ENTRY || parents[it].is_some());
            let common = known.reduce(|mut a, mut b| {
                while a != b {
                    let later = if numbers[a] > numbers[b] { &mut a } else { &mut b };
                    *later = parents[*later].unwrap_or(Body::ENTRY);
                }
                a
            });
            changed |= std::mem::replace(&mut parents[block], common) != common;
        }
    }
    parents
}
