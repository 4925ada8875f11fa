//! Atomic accesses, all of them sequentially consistent.

use apus_machine::{Atomic, Inst, Value};

use super::Emitter;
use super::integers::arithmetic;
use crate::assembler::Condition;
use crate::assembler::Reg::{Rax, Rcx, Rdi, Rdx};

impl Emitter<'_> {
    pub(super) fn atomic(&mut self, inst: Inst, access: Atomic, operands: &[Value]) {
        match *operands {
            [address] => self.load_from(address, self.body.instructions[inst].ty),
            [address, operand] => self.update(access, address, operand),
            [address, expected, new] => {
                let (memory, ty) = (self.memory(Rdi, address), new.ty());
                self.load(Rcx, new);
                self.load(Rax, expected);
                self.asm.compare_exchange(memory, Rcx, ty.bytes());
                self.asm.set(Condition::EQUAL, Rcx);
                self.keep_with_flag(inst, ty, Rcx);
            }
            _ => self.asm.fence(),
        }
    }

    fn update(&mut self, access: Atomic, address: Value, operand: Value) {
        let (memory, bytes, again) = (self.memory(Rdi, address), operand.ty().bytes(), self.asm.mark());
        self.load(Rdx, operand);
        self.asm.place(again);
        self.asm.load(Rax, memory, bytes);
        match if let Atomic::Update(opcode) = access { arithmetic(opcode) } else { None } {
            Some(operation) => {
                self.asm.copy(Rcx, Rax);
                self.asm.arithmetic(operation, Rcx, Rdx);
            }
            None => self.asm.copy(Rcx, Rdx),
        }
        self.asm.compare_exchange(memory, Rcx, bytes);
        self.asm.jump_if(Condition::EQUAL.negated(), again);
    }
}
