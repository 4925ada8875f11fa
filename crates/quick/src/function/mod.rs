//! The code of one function.
//!
//! An instruction loads its operands into fixed registers and leaves its result in `rax`, or `rdx:rax` if it is wide.
//! Since an operand may still be waiting in `rax`, that register is always loaded last. No register that a call
//! preserves is used, but for the frame pointer.

mod calls;
mod control;
mod floats;
mod integers;
mod memory;
mod wide;

use std::ops::Range;

use apus_machine::{Body, Definition, Function, Inst, Intrinsic, Node, Op, Program, Symbol, Type, Value};
use cranelift_entity::{EntityRef, EntitySet};

use crate::assembler::Reg::{R11, Rax, Rdx};
use crate::assembler::{Arithmetic, Assembler, Condition, Mark, Memory, Reach, Reg};
use crate::convention::{Record, WIDE};
use crate::frame::Frame;
use crate::plan::{Plan, Resolved};

pub struct Compiled {
    pub symbol: Symbol,
    pub code: Range<u32>,
    /// The source position from each offset in the function on.
    pub positions: Vec<(u32, Node)>,
    /// Each variable, and the offset from the frame pointer of the slot with its address.
    pub variables: Vec<(Node, i32)>,
}

struct Emitter<'a> {
    program: &'a Program,
    elsewhere: &'a EntitySet<Symbol>,
    function: &'a Function,
    body: &'a Body,
    plan: &'a Plan,
    asm: &'a mut Assembler,
    frame: Frame,
    /// By the plan's numbers.
    homes: Vec<Option<Memory>>,
    step: u32,
    /// What is in `rax` and nowhere else.
    waiting: Option<Inst>,
    /// Instead of that, the outcome of a comparison for the branch that follows it.
    flags: Option<Condition>,
    /// Where the address for the results is kept, if they go in memory.
    result_address: Option<Memory>,
    popped_bytes: u32,
}

pub fn compile(
    program: &Program,
    elsewhere: &EntitySet<Symbol>,
    symbol: Symbol,
    function: &Function,
    asm: &mut Assembler,
) -> Compiled {
    let (body, plan) = (&function.body, &Plan::new(function));
    asm.begin(body.block_count());
    let start = asm.here();
    let (frame, step, waiting, flags, result_address, popped_bytes) = Default::default();
    let homes = vec![None; plan.lives.len()];
    #[rustfmt::skip]
    let mut e = Emitter {
        program, elsewhere, function, body, plan, asm, frame, homes, step, waiting, flags, result_address, popped_bytes,
    };
    let (mut positions, mut variables) = (Vec::<(u32, Node)>::new(), Vec::new());
    let entry = e.open_frame();
    let mut block = None;
    for (step, &inst) in plan.steps.iter().enumerate() {
        let instruction = &body.instructions[inst];
        e.step = step as u32;
        if block.replace(instruction.block) != Some(instruction.block) {
            e.asm.place(Mark(instruction.block.index()));
        }
        if let Op::Describe(variable) = instruction.op {
            variables.extend(e.slot(body.operands(inst)[0]).map(|cell| (variable, cell.1)));
        } else if plan.has_code(body, inst) {
            let (offset, position) = (e.asm.here() - start, instruction.position.expand());
            e.instruction(inst);
            let is_new = |&position: &Node| positions.last().is_none_or(|last| last.1 != position);
            positions.extend(position.filter(is_new).filter(|_| e.asm.here() > start + offset).map(|it| (offset, it)));
        }
    }
    e.close_frame(entry);
    e.asm.end();
    Compiled { symbol, code: start..e.asm.here(), positions, variables }
}

impl Emitter<'_> {
    fn instruction(&mut self, inst: Inst) {
        let (op, ty) = (self.body.instructions[inst].op, self.body.instructions[inst].ty);
        match (op, self.body.operands(inst)) {
            (Op::Binary(opcode), &[a, b]) if ty.is_float() => self.float_binary(opcode, a, b),
            (Op::Binary(opcode), &[a, b]) if ty == WIDE => self.wide_binary(opcode, a, b),
            (Op::Binary(opcode), &[a, b]) => self.binary(opcode, a, b),
            (Op::Compare(predicate), &[a, b]) => {
                let condition =
                    if a.ty() == WIDE { self.wide_compare(predicate, a, b) } else { self.compare(predicate, a, b) };
                if self.only_decides_branch(inst) {
                    return self.flags = Some(condition);
                }
                self.asm.set(condition, Rax);
            }
            (Op::CompareFloats(predicate), &[a, b]) => self.compare_floats(predicate, a, b),
            (Op::Cast(kind), &[value]) => self.cast(kind, value, ty),
            (Op::Select, &[condition, then, otherwise]) => self.select(condition, then, otherwise),
            (Op::Intrinsic(Intrinsic::Overflowing { opcode, is_signed }), &[a, b]) if a.ty() == WIDE => {
                self.wide_overflowing(inst, opcode, is_signed, a, b)
            }
            (Op::Intrinsic(intrinsic), &[value]) if ty == WIDE => self.wide_intrinsic(intrinsic, value),
            (Op::Intrinsic(Intrinsic::Overflowing { opcode, is_signed }), &[a, b]) => {
                self.overflowing(inst, opcode, is_signed, a, b)
            }
            (Op::Intrinsic(intrinsic), operands) if ty.is_float() => self.float_intrinsic(intrinsic, operands),
            (Op::Intrinsic(intrinsic), operands) => self.integer_intrinsic(intrinsic, operands),
            (Op::Index { stride, .. }, &[base, index]) => self.index(stride, base, index),
            (Op::DynamicSlot { .. }, &[size]) => self.dynamic_slot(size),
            (Op::Load { .. }, &[address]) => self.load_from(address, ty),
            (Op::Store { .. }, &[value, address]) => self.store_to(address, value),
            (Op::CopyBytes { .. } | Op::MoveBytes | Op::FillBytes, operands) => self.bulk(op, operands),
            (Op::Extract(index), &[several]) => self.extract(several, index as usize, ty),
            (Op::Call { .. }, _) => self.call(inst),
            (Op::Return, values) => self.leave(values),
            (_, operands) => self.transfer(op, self.body.instructions[inst].block, operands),
        }
        self.keep(inst, ty);
    }

    fn only_decides_branch(&self, inst: Inst) -> bool {
        let life = self.plan.lives[inst.index()];
        life.is_passing && self.body.instructions[self.plan.steps[life.last_step as usize]].op == Op::Branch
    }

    /// Stores the result that an instruction has just computed, if it has to last.
    fn keep(&mut self, inst: Inst, ty: Type) {
        let life = self.plan.lives[inst.index()];
        self.waiting = life.is_passing.then_some(inst);
        if life.uses > 0 && !life.is_passing && ty != Type::Several {
            let home = self.result_home(inst);
            self.store_words(home, ty);
        }
    }

    fn store_words(&mut self, to: Memory, ty: Type) {
        self.asm.store(to, Rax, 8);
        if ty == WIDE {
            self.asm.store(to.plus(8), Rdx, 8);
        }
    }

    fn lend(&mut self, number: usize, size: u32) -> Memory {
        let last_step = self.plan.lives[number].last_step.max(self.step);
        *self.homes[number].get_or_insert_with(|| self.frame.lend(size, self.step, last_step))
    }

    fn result_home(&mut self, inst: Inst) -> Memory {
        let size = match self.body.instructions[inst].ty {
            Type::Several => Record::new(&self.body.results(inst)).size,
            ty => ty.bytes(),
        };
        self.lend(inst.index(), size)
    }

    fn home(&self, root: Value) -> Memory {
        self.plan.number(root).and_then(|number| self.homes[number]).expect("a value is defined before it is used")
    }

    /// The memory at a value, if that is the address of a slot.
    fn slot(&mut self, root: Value) -> Option<Memory> {
        let Value::Result(_, _, inst) = root else { return None };
        let Op::Slot { size, alignment } = self.body.instructions[inst].op else { return None };
        Some(*self.homes[inst.index()].get_or_insert_with(|| self.frame.reserve(size as u32, alignment)))
    }

    /// Loads a value, or the low half of a wide one. It may change `r11` and the flags too.
    fn load(&mut self, to: Reg, value: Value) {
        self.load_resolved(to, self.plan.resolve(value));
    }

    fn load_resolved(&mut self, to: Reg, Resolved { root, offset }: Resolved) {
        let waiting = if to == Rax { self.waiting.take() } else { self.waiting };
        if let Some((symbol, start)) = root.as_address() {
            return self.load_address(to, symbol, start.wrapping_add(offset.into()));
        } else if root.is_constant() {
            return self.asm.constant(to, (root.as_bits().unwrap_or(0) as u64).wrapping_add_signed(offset.into()));
        } else if let Some(Memory(base, start)) = self.slot(root) {
            return self.asm.load_address(to, Memory(base, start + offset));
        }
        match root {
            Value::Result(_, _, inst) if waiting == Some(inst) => self.asm.copy(to, Rax),
            _ => self.asm.load(to, self.home(root), 8),
        }
        if offset != 0 {
            self.asm.load_address(to, Memory(to, offset));
        }
    }

    fn load_address(&mut self, to: Reg, symbol: Symbol, offset: i64) {
        let global = &self.program.globals[symbol];
        let reach = match global.definition {
            Definition::ThreadLocal => Reach::ThreadEntry,
            _ if global.is_defined() && !self.elsewhere.contains(symbol) => Reach::Address,
            _ => Reach::AddressEntry,
        };
        let addend = i16::try_from(offset).ok().filter(|_| reach == Reach::Address).unwrap_or(0);
        self.asm.address(to, symbol, addend.into(), reach);
        if offset != addend.into() {
            self.asm.constant(R11, offset as u64);
            self.asm.arithmetic(Arithmetic::Add, to, R11);
        }
    }

    /// Loads the high half of a value, if it has one.
    fn load_high(&mut self, to: Reg, value: Value) {
        match value {
            _ if value.ty() != WIDE => {}
            _ if value.is_constant() => self.asm.constant(to, (value.as_bits().unwrap_or(0) >> 64) as u64),
            _ => self.asm.load(to, self.home(value).plus(8), 8),
        }
    }

    fn load_pair(&mut self, low: Reg, high: Reg, value: Value) {
        self.load(low, value);
        self.load_high(high, value);
    }

    fn load_extended(&mut self, to: Reg, value: Value, is_signed: bool) {
        self.load(to, value);
        if is_signed {
            self.asm.sign_extend(to, value.ty().bits());
        }
    }
}
