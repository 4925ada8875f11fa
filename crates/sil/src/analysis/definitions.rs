//! Where each value is defined.

use cranelift_entity::SecondaryMap;

use crate::{Block, Body, Call, Inst, Loc, Value};

/// An instruction's place; the index one past the last instruction is the terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub block: Block,
    pub index: u32,
}

impl Position {
    pub fn new(block: Block, index: usize) -> Self {
        Self { block, index: index as u32 }
    }

    /// None for a terminator.
    pub fn inst(self, body: &Body) -> Option<&Inst> {
        body.blocks[self.block].insts.get(self.index as usize)
    }

    pub fn args(self, body: &Body) -> &[Value] {
        self.inst(body).map_or(&body.blocks[self.block].terminator.args, |inst| &inst.args).as_slice()
    }

    pub fn call(self, body: &Body) -> Option<&Call> {
        self.inst(body).map_or_else(|| body.blocks[self.block].terminator.exit.call(), |inst| inst.op.call())
    }

    pub fn loc(self, body: &Body) -> Loc {
        self.inst(body).map_or(body.blocks[self.block].terminator.loc, |inst| inst.loc)
    }
}

#[derive(Clone, Copy, Default)]
enum Definition {
    #[default]
    Missing,
    Param(Block),
    Inst(Position),
}

pub struct Definitions(SecondaryMap<Value, Definition>);

impl Definitions {
    pub fn new(body: &Body) -> Self {
        let mut definitions = SecondaryMap::with_capacity(body.values.len());
        for (block, data) in &body.blocks {
            for &param in &data.params {
                definitions[param] = Definition::Param(block);
            }
            for (index, inst) in data.insts.iter().enumerate() {
                for &result in &inst.results {
                    definitions[result] = Definition::Inst(Position::new(block, index));
                }
            }
        }
        Self(definitions)
    }

    /// None for a block's parameter.
    pub fn position(&self, value: Value) -> Option<Position> {
        match self.0[value] {
            Definition::Inst(position) => Some(position),
            Definition::Param(_) | Definition::Missing => None,
        }
    }

    pub fn inst<'a>(&self, body: &'a Body, value: Value) -> Option<&'a Inst> {
        self.position(value)?.inst(body)
    }

    pub fn block(&self, value: Value) -> Option<Block> {
        match self.0[value] {
            Definition::Param(block) | Definition::Inst(Position { block, .. }) => Some(block),
            Definition::Missing => None,
        }
    }
}
