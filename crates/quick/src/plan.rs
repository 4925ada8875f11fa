//! Decides which instructions of a function need code, and how long each value needs its slot.
//!
//! Blocks are emitted in reverse postorder, and their instructions numbered in *steps*. A definition then comes before
//! all its uses, and control only returns to an earlier step within a stretch that loops cover. So a value that crosses
//! blocks is dead after its last use, or after the stretch which that use is in.

use apus_machine::{Body, Cast, Function, Inst, Intrinsic, Label, Op, Type, Value};
use cranelift_entity::{EntityRef, SecondaryMap};

use crate::convention::WIDE;

/// A value that has a home of its own, or a constant, plus an offset.
#[derive(Clone, Copy)]
pub struct Resolved {
    pub root: Value,
    pub offset: i32,
}

#[derive(Clone, Copy, Default)]
pub struct Life {
    pub uses: u32,
    pub last_step: u32,
    /// Whether it is only used by the next instruction that has code, and can wait for that in a register.
    pub is_passing: bool,
}

pub struct Plan {
    pub blocks: Vec<Label>,
    /// The instructions of `blocks`, by step.
    pub steps: Vec<Inst>,
    /// For the instructions that only rename a value or add a constant to it.
    aliases: SecondaryMap<Inst, Option<Resolved>>,
    /// Of the instructions, then of the parameters.
    pub lives: Vec<Life>,
    first_parameter: usize,
}

/// Leaves room for the offset of a slot to be added.
const LARGEST_OFFSET: i64 = 1 << 29;

impl Plan {
    pub fn new(function: &Function) -> Plan {
        let body = &function.body;
        let first_parameter = body.instructions.len();
        let mut plan = Plan {
            blocks: body.order(),
            steps: Vec::with_capacity(first_parameter),
            aliases: SecondaryMap::with_capacity(first_parameter),
            lives: vec![Life::default(); first_parameter + function.signature.parameters().len()],
            first_parameter,
        };
        let mut last_steps = SecondaryMap::with_capacity(body.block_count());
        for index in 0..plan.blocks.len() {
            for inst in body.block(plan.blocks[index]) {
                plan.aliases[inst] = plan.alias(body, inst);
                plan.steps.push(inst);
            }
            last_steps[plan.blocks[index]] = plan.steps.len() as u32 - 1;
        }
        plan.find_lives(body, &loop_ends(body, &plan.blocks, &last_steps));
        plan
    }

    pub fn resolve(&self, value: Value) -> Resolved {
        let alias = if let Value::Result(_, _, inst) = value { self.aliases[inst] } else { None };
        alias.unwrap_or(Resolved { root: value, offset: 0 })
    }

    /// The place in `lives` of anything but a constant.
    pub fn number(&self, root: Value) -> Option<usize> {
        match root {
            Value::Result(_, _, inst) => Some(inst.index()),
            Value::Parameter(_, index) => Some(self.first_parameter + index as usize),
            _ => None,
        }
    }

    pub fn has_code(&self, body: &Body, inst: Inst) -> bool {
        let op = body.instructions[inst].op;
        op.has_effects() || (self.lives[inst.index()].uses > 0 && !matches!(op, Op::Slot { .. } | Op::Phi))
    }

    /// Values narrower than a word are kept extended with zeros, so most casts do nothing.
    fn alias(&self, body: &Body, inst: Inst) -> Option<Resolved> {
        let instruction = &body.instructions[inst];
        match (instruction.op, body.operands(inst)) {
            (Op::Cast(Cast::Bits | Cast::ZeroExtend) | Op::Intrinsic(Intrinsic::Expect), &[value, ..]) => {
                (instruction.ty != WIDE).then(|| self.resolve(value))
            }
            (Op::Index { stride, .. }, &[base, Value::Bits(Type::Integer(64), index)]) => {
                let Resolved { root, offset } = self.resolve(base);
                let offset = (index as i64).checked_mul(stride as i64)?.checked_add(offset.into())?;
                (-LARGEST_OFFSET..LARGEST_OFFSET).contains(&offset).then_some(Resolved { root, offset: offset as i32 })
            }
            _ => None,
        }
    }

    fn find_lives(&mut self, body: &Body, loop_ends: &SecondaryMap<Label, u32>) {
        let mut following = None;
        for step in (0..self.steps.len() as u32).rev() {
            let inst = self.steps[step as usize];
            if !self.has_code(body, inst) {
                continue;
            }
            let (instruction, life) = (&body.instructions[inst], &mut self.lives[inst.index()]);
            let block = instruction.block;
            life.is_passing = life.uses == 1
                && following == Some((block, life.last_step))
                && !matches!(instruction.ty, WIDE | Type::Several);
            following = Some((block, step));
            let beyond_loops = step.max(loop_ends[block]);
            for &operand in body.operands(inst) {
                let root = self.resolve(operand).root;
                let is_local = matches!(root, Value::Result(_, _, it) if body.instructions[it].block == block);
                self.add_uses(
                    self.number(root),
                    if is_local { 1 } else { 2 },
                    if is_local { step } else { beyond_loops },
                );
            }
            for moved in body.moves(block).iter().filter(|_| instruction.op.is_terminator()) {
                self.add_uses(self.number(self.resolve(moved.value).root), 2, beyond_loops);
                self.add_uses(Some(moved.phi.index()), 2, beyond_loops);
            }
        }
    }

    /// A use that cannot take its value from a register counts as two.
    fn add_uses(&mut self, number: Option<usize>, count: u32, step: u32) {
        if let Some(life) = number.map(|number| &mut self.lives[number]) {
            life.uses += count;
            life.last_step = life.last_step.max(step);
        }
    }
}

/// For each block that loops cover, the last step of that stretch.
fn loop_ends(body: &Body, blocks: &[Label], last_steps: &SecondaryMap<Label, u32>) -> SecondaryMap<Label, u32> {
    let mut ends = SecondaryMap::new();
    let (mut start, mut end) = (u32::MAX, 0);
    for &block in blocks.iter().rev() {
        let own = last_steps[block];
        let earliest = body.targets(block).iter().map(|&target| last_steps[target]).min().unwrap_or(u32::MAX);
        if own < start {
            end = own;
        }
        start = start.min(earliest).min(own);
        ends[block] = if start <= own && (earliest <= own || end > own) { end } else { 0 };
    }
    ends
}
