//! Turns a variable that several blocks assign into SSA values, adding block parameters where they meet.

use apus_sil::analysis::Cfg;
use apus_sil::{Block, Body, Inst, Op, Ownership, Value, ValueData};
use rustc_hash::FxHashMap;

/// Every assignment is recorded before the first question. Parameters appear only where the variable is live, so an
/// owned variable stays consumed exactly once; `merge_blocks` removes those that turn out to be redundant.
pub struct Variable {
    data: ValueData,
    at_end: FxHashMap<Block, Value>,
    at_start: FxHashMap<Block, Value>,
}

impl Variable {
    pub fn new(data: ValueData) -> Self {
        Self { data, at_end: FxHashMap::default(), at_start: FxHashMap::default() }
    }

    /// Records what the variable holds at the end of `block`.
    pub fn assign(&mut self, block: Block, value: Value) {
        self.at_end.insert(block, value);
    }

    /// Only appends: to parameters, jump arguments and the entry block's instructions.
    pub fn value_at_start(&mut self, body: &mut Body, cfg: &Cfg, block: Block) -> Value {
        let mut joins = Vec::new();
        let value = self.find(body, cfg, block, &mut joins);
        let mut next = 0;
        while let Some(&join) = joins.get(next) {
            next += 1;
            for &predecessor in &cfg.predecessors[join] {
                let known = self.at_end.get(&predecessor).copied();
                let arg = known.unwrap_or_else(|| self.find(body, cfg, predecessor, &mut joins));
                body.blocks[predecessor].terminator.args.push(arg);
            }
        }
        value
    }

    fn find(&mut self, body: &mut Body, cfg: &Cfg, mut block: Block, joins: &mut Vec<Block>) -> Value {
        let mut passed = Vec::new();
        let value = loop {
            if let Some(&known) = self.at_start.get(&block) {
                break known;
            }
            passed.push(block);
            match cfg.predecessors[block][..] {
                [] => break self.undefined(body),
                [only] => match self.at_end.get(&only) {
                    Some(&assigned) => break assigned,
                    None => block = only,
                },
                _ => {
                    let param = body.values.push(self.data);
                    body.blocks[block].params.push(param);
                    joins.push(block);
                    break param;
                }
            }
        };
        self.at_start.extend(passed.into_iter().map(|block| (block, value)));
        value
    }

    fn undefined(&self, body: &mut Body) -> Value {
        let value = body.new_value(self.data.ty, Ownership::Trivial);
        body.blocks[Body::ENTRY].insts.push(Inst::new(Op::Undefined, [], [value], Default::default()));
        value
    }
}
