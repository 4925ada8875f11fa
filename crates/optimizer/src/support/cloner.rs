//! Copies code from one body into another, rewriting its types on the way.

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Block, Body, Builder, Exit, Inst, Loc, Op, Terminator, Value, Values};
use apus_types::Ty;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

/// Where copied code yields, and what.
pub struct Suspension {
    /// The copy's block, which is left without a terminator.
    pub block: Block,
    pub yielded: Value,
    /// Where the source carries on.
    pub resume: Position,
}

pub struct Cloner<'a, Types> {
    source: &'a Body,
    order: Vec<Block>,
    values: SecondaryMap<Value, PackedOption<Value>>,
    types: Types,
    /// For code that has no position of its own.
    loc: Loc,
}

impl<'a, Types: FnMut(Ty) -> Ty> Cloner<'a, Types> {
    /// `args` stand for the source's parameters.
    pub fn new(source: &'a Body, args: &[Value], types: Types, loc: Loc) -> Self {
        let mut values = SecondaryMap::with_capacity(source.values.len());
        for (&param, &arg) in source.params().iter().zip(args) {
            values[param] = arg.into();
        }
        Self { source, order: Cfg::reverse_postorder(source), values, types, loc }
    }

    /// Copies the whole source at the builder's position. Gives the blocks that return or throw.
    pub fn copy_all(&mut self, builder: &mut Builder<'_>) -> Vec<Block> {
        self.copy_from(builder, Position::new(Body::ENTRY, 0), false).0
    }

    /// Copies what `start` reaches, going no further than a yield if `stop_at_yield`.
    pub fn copy_from(
        &mut self,
        builder: &mut Builder<'_>,
        start: Position,
        stop_at_yield: bool,
    ) -> (Vec<Block>, Option<Suspension>) {
        let mut blocks = SecondaryMap::<Block, PackedOption<Block>>::new();
        blocks[start.block] = builder.block.into();
        let (mut exits, mut suspension) = (Vec::new(), None);
        'blocks: for place in 0..self.order.len() {
            let block = self.order[place];
            let Some(copy) = blocks[block].expand() else { continue };
            builder.block = copy;
            let data = &self.source.blocks[block];
            let first = if block == start.block { start.index as usize } else { 0 };
            if block != start.block {
                builder.body.blocks[copy].params = self.define(builder, &data.params);
            }
            for (index, inst) in data.insts.iter().enumerate().skip(first) {
                if stop_at_yield && matches!(inst.op, Op::Yield) {
                    let (yielded, resume) = (self.mapped(&inst.args)[0], Position::new(block, index + 1));
                    suspension = Some(Suspension { block: copy, yielded, resume });
                    continue 'blocks;
                }
                let mut op = inst.op.clone();
                op.map_types(&mut self.types);
                let (args, results) = (self.mapped(&inst.args), self.define(builder, &inst.results));
                builder.push(Inst { op, args, results, loc: self.located(inst.loc) });
            }
            let Terminator { exit, args, targets, loc } = &data.terminator;
            let mut exit = exit.clone();
            exit.map_types(&mut self.types);
            if matches!(exit, Exit::Return | Exit::Throw) {
                exits.push(copy);
            }
            let targets = targets.iter().map(|&target| {
                let copy = blocks[target].expand().unwrap_or_else(|| builder.new_block());
                blocks[target] = copy.into();
                copy
            });
            let terminator =
                Terminator { exit, args: self.mapped(args), targets: targets.collect(), loc: self.located(*loc) };
            builder.body.blocks[copy].terminator = terminator;
        }
        (exits, suspension)
    }

    fn located(&self, loc: Loc) -> Loc {
        if loc.file.is_some() { loc } else { self.loc }
    }

    fn mapped(&self, values: &[Value]) -> Values {
        values.iter().map(|&value| self.values[value].expect("a definition comes before its uses")).collect()
    }

    fn define(&mut self, builder: &mut Builder<'_>, values: &[Value]) -> Values {
        let define = |&value: &Value| {
            let data = self.source.values[value];
            let ty = (self.types)(data.ty);
            let copy = if ty == data.ty { builder.body.values.push(data) } else { builder.value(ty, data.ownership) };
            self.values[value] = copy.into();
            copy
        };
        values.iter().map(define).collect()
    }
}
