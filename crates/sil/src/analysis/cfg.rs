//! The order and predecessors of reachable blocks.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use crate::{Block, Body, Exit};

pub struct Cfg {
    /// The reachable blocks in reverse postorder: each comes before those it dominates.
    pub order: Vec<Block>,
    /// One entry for each edge from a reachable block.
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let order = Self::reverse_postorder(body);
        let mut predecessors = SecondaryMap::<Block, SmallVec<[Block; 2]>>::with_capacity(body.blocks.len());
        for &block in &order {
            for &successor in body.successors(block) {
                predecessors[successor].push(block);
            }
        }
        Self { order, predecessors }
    }

    pub fn reverse_postorder(body: &Body) -> Vec<Block> {
        let mut order = Vec::with_capacity(body.blocks.len());
        if body.is_empty() {
            return order;
        }
        let mut seen = EntitySet::with_capacity(body.blocks.len());
        seen.insert(Body::ENTRY);
        let mut stack = vec![(Body::ENTRY, body.successors(Body::ENTRY).iter().rev())];
        while let Some((block, successors)) = stack.last_mut() {
            match successors.next() {
                Some(&next) if seen.insert(next) => stack.push((next, body.successors(next).iter().rev())),
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// The blocks from which the function can still return or throw. From any other, it traps or never ends.
    pub fn returning_blocks(&self, body: &Body) -> EntitySet<Block> {
        let leaves = |block: &Block| matches!(body.blocks[*block].terminator.exit, Exit::Return | Exit::Throw);
        let mut pending: Vec<Block> = self.order.iter().copied().filter(leaves).collect();
        let mut returning = EntitySet::with_capacity(body.blocks.len());
        while let Some(block) = pending.pop() {
            if returning.insert(block) {
                pending.extend(&self.predecessors[block]);
            }
        }
        returning
    }

    /// The blocks from which every path soon ends in a trap or a call that never returns.
    pub fn failing_blocks(&self, body: &Body) -> EntitySet<Block> {
        let mut failing = EntitySet::new();
        for &block in self.order.iter().rev() {
            let terminator = &body.blocks[block].terminator;
            if !matches!(terminator.exit, Exit::Return | Exit::Throw)
                && terminator.targets.iter().all(|&target| failing.contains(target))
            {
                failing.insert(block);
            }
        }
        failing
    }
}
