//! The blocks and instructions of one function.

use std::iter::successors;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{AliasTag, Attribute, Intrinsic, Node, Op, Position, Symbol, Type, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "%");

/// A block, within its function. The first is the entry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label(u32);
entity_impl!(Label, "block");

/// A block of some function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block {
    pub(crate) function: Symbol,
    pub(crate) label: Label,
}

pub struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub block: Label,
    pub position: PackedOption<Node>,
    /// A range of the body's operands.
    operands: (u32, u32),
    next: PackedOption<Inst>,
}

/// What a phi gets when control comes from the block that has this.
#[derive(Clone, Copy)]
pub struct Move {
    pub phi: Inst,
    pub value: Value,
}

/// A fact about an instruction.
#[derive(Clone, Copy, Debug)]
pub enum Note {
    /// Of a call.
    Attribute(Position, Attribute),
    /// Of an access: which memory it touches.
    Alias(AliasTag),
    /// Of a load: it yields the same value whenever it can be executed.
    Invariant,
    /// Of a load: it yields an integer from the first up to, but not including, the second.
    Range(Value, Value),
    /// Of a branch: how often it goes each way.
    Weights([u32; 2]),
}

#[derive(Default)]
struct BlockData {
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    targets: SmallVec<[Label; 4]>,
    moves: Vec<Move>,
}

#[derive(Default)]
pub struct Body {
    pub instructions: PrimaryMap<Inst, Instruction>,
    blocks: PrimaryMap<Label, BlockData>,
    operands: Vec<Value>,
    notes: FxHashMap<Inst, SmallVec<[Note; 1]>>,
}

impl Body {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn block(&self, label: Label) -> impl Iterator<Item = Inst> {
        successors(self.blocks[label].first.expand(), |&inst| self.instructions[inst].next.expand())
    }

    pub fn operands(&self, inst: Inst) -> &[Value] {
        let (start, end) = self.instructions[inst].operands;
        &self.operands[start as usize..end as usize]
    }

    /// Every value that an instruction or a move uses.
    pub fn used_values(&self) -> impl Iterator<Item = Value> {
        self.operands.iter().copied().chain(self.moved_values())
    }

    pub(crate) fn moved_values(&self) -> impl Iterator<Item = Value> {
        self.blocks.values().flat_map(|block| &block.moves).map(|moved| moved.value)
    }

    pub fn notes(&self, inst: Inst) -> &[Note] {
        self.notes.get(&inst).map_or(&[], |notes| notes)
    }

    /// Where the block's terminator leads.
    pub fn targets(&self, label: Label) -> &[Label] {
        &self.blocks[label].targets
    }

    pub fn moves(&self, label: Label) -> &[Move] {
        &self.blocks[label].moves
    }

    /// The types of an instruction's results, when it has several.
    pub fn results(&self, inst: Inst) -> SmallVec<[Type; 8]> {
        match self.instructions[inst].op {
            Op::Call { signature, .. } => signature.results().into(),
            Op::Intrinsic(Intrinsic::Overflowing { .. }) => [self.operands(inst)[1].ty(), Type::Integer(1)][..].into(),
            op => panic!("{op:?} does not have several results"),
        }
    }

    /// The blocks that can run, in reverse postorder: each after those that dominate it, and earlier targets first.
    pub fn order(&self) -> Vec<Label> {
        let entry = Label(0);
        let (mut order, mut seen) =
            (Vec::with_capacity(self.blocks.len()), EntitySet::with_capacity(self.blocks.len()));
        seen.insert(entry);
        let mut path = vec![(entry, self.targets(entry).iter().rev())];
        while let Some((block, targets)) = path.last_mut() {
            match targets.find(|&&target| seen.insert(target)) {
                Some(&target) => path.push((target, self.targets(target).iter().rev())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    pub(crate) fn add_block(&mut self) -> Label {
        self.blocks.push(BlockData::default())
    }

    pub(crate) fn is_terminated(&self, label: Label) -> bool {
        self.blocks[label].last.expand().is_some_and(|last| self.instructions[last].op.is_terminator())
    }

    fn add_operands(&mut self, operands: &[Value]) -> (u32, u32) {
        let start = self.operands.len() as u32;
        self.operands.extend_from_slice(operands);
        (start, self.operands.len() as u32)
    }

    /// Adds an instruction to a block, before another or else at the end.
    pub(crate) fn insert(&mut self, block: Label, before: Option<Inst>, op: Op, ty: Type, operands: &[Value]) -> Inst {
        let previous = match before {
            Some(before) => self.block(block).take_while(|&inst| inst != before).last(),
            None => self.blocks[block].last.expand(),
        };
        let operands = self.add_operands(operands);
        let inst =
            self.instructions.push(Instruction { op, ty, block, position: None.into(), operands, next: before.into() });
        match previous {
            Some(previous) => self.instructions[previous].next = inst.into(),
            None => self.blocks[block].first = inst.into(),
        }
        if before.is_none() {
            self.blocks[block].last = inst.into();
        }
        inst
    }

    /// Makes an instruction stand for a value that is defined before it.
    pub(crate) fn replace(&mut self, inst: Inst, value: Value) {
        self.instructions[inst].operands = self.add_operands(&[value]);
        self.instructions[inst].op = Op::Cast(crate::Cast::Bits);
    }

    pub(crate) fn set_targets(&mut self, label: Label, targets: impl IntoIterator<Item = Label>) {
        self.blocks[label].targets = targets.into_iter().collect();
    }

    pub(crate) fn add_move(&mut self, from: Label, phi: Inst, value: Value) {
        self.blocks[from].moves.push(Move { phi, value });
    }

    pub(crate) fn add_note(&mut self, inst: Inst, note: Note) {
        self.notes.entry(inst).or_default().push(note);
    }
}
