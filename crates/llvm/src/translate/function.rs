//! A function's blocks, and the values that flow between them.

use std::ptr::null_mut;

use apus_machine::{Function, Inst, Label, Op, Symbol, Value};
use cranelift_entity::SecondaryMap;
use llvm_sys::core;
use llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Translator, raw};

struct Locals {
    function: LLVMValueRef,
    results: SecondaryMap<Inst, LLVMValueRef>,
    blocks: SecondaryMap<Label, LLVMBasicBlockRef>,
}

impl Translator<'_> {
    pub(super) fn function(&mut self, symbol: Symbol, function: &Function) {
        let (body, order) = (&function.body, function.body.order());
        let mut locals = Locals {
            function: self.symbol(symbol),
            results: SecondaryMap::with_default(null_mut()),
            blocks: SecondaryMap::with_default(null_mut()),
        };
        if let Some((debug, node)) = self.debug.as_mut().zip(function.description) {
            debug.attach(locals.function, node);
        }
        for &block in &order {
            locals.blocks[block] =
                unsafe { core::LLVMAppendBasicBlockInContext(self.context, locals.function, c"".as_ptr()) };
        }
        let mut operands = Vec::new();
        for &block in &order {
            unsafe { core::LLVMPositionBuilderAtEnd(self.builder, locals.blocks[block]) };
            for inst in body.block(block) {
                let instruction = &body.instructions[inst];
                operands.clear();
                operands.extend(body.operands(inst).iter().map(|&value| self.value(&locals, value)));
                let position =
                    self.debug.as_mut().zip(instruction.position.expand()).map(|(debug, node)| debug.node(node));
                unsafe { core::LLVMSetCurrentDebugLocation2(self.builder, position.unwrap_or(null_mut())) };
                locals.results[inst] = match instruction.op {
                    Op::Describe(variable) => {
                        self.debug
                            .iter_mut()
                            .for_each(|debug| debug.declare(variable, operands[0], locals.blocks[block]));
                        continue;
                    }
                    op if op.is_terminator() => {
                        let targets: Vec<_> = body.targets(block).iter().map(|&target| locals.blocks[target]).collect();
                        self.terminator(op, &operands, &targets)
                    }
                    op => self.operation(op, instruction.ty, &operands),
                };
                body.notes(inst).iter().for_each(|&note| self.add_note(locals.results[inst], note));
            }
        }
        for &block in &order {
            for moved in body.moves(block).iter().filter(|moved| !locals.results[moved.phi].is_null()) {
                let (mut value, mut from) = (self.value(&locals, moved.value), locals.blocks[block]);
                unsafe { core::LLVMAddIncoming(locals.results[moved.phi], &mut value, &mut from, 1) };
            }
        }
    }

    fn value(&mut self, locals: &Locals, value: Value) -> LLVMValueRef {
        match value {
            Value::Parameter(_, index) => unsafe { core::LLVMGetParam(locals.function, index) },
            Value::Result(_, _, inst) => {
                assert!(!locals.results[inst].is_null(), "a value is used before it is defined");
                locals.results[inst]
            }
            _ => self.constant(value),
        }
    }

    fn terminator(&self, op: Op, operands: &[LLVMValueRef], targets: &[LLVMBasicBlockRef]) -> LLVMValueRef {
        let (builder, (start, count)) = (self.builder, raw(operands));
        unsafe {
            match (op, operands, targets) {
                (Op::Jump, _, &[target]) => core::LLVMBuildBr(builder, target),
                (Op::Branch, &[condition], &[then, otherwise]) => {
                    core::LLVMBuildCondBr(builder, condition, then, otherwise)
                }
                (Op::Switch, [value, cases @ ..], [targets @ .., default]) => {
                    let switch = core::LLVMBuildSwitch(builder, *value, *default, cases.len() as u32);
                    cases.iter().zip(targets).for_each(|(&case, &target)| core::LLVMAddCase(switch, case, target));
                    switch
                }
                (Op::Return, [], _) => core::LLVMBuildRetVoid(builder),
                (Op::Return, &[value], _) => core::LLVMBuildRet(builder, value),
                (Op::Return, ..) => core::LLVMBuildAggregateRet(builder, start, count),
                _ => core::LLVMBuildUnreachable(builder),
            }
        }
    }
}
