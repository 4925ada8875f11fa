//! Addresses, loads, stores and copies.

use apus_machine::{Op, Type, Value};

use super::Emitter;
use crate::assembler::Reg::{R10, R11, Rax, Rcx, Rdi, Rdx, Rsi, Rsp};
use crate::assembler::{Arithmetic, Condition, Memory, Reg, Shift, Xmm};
use crate::convention::{Record, STACK_ALIGNMENT, WIDE, held_bytes};
use crate::plan::Resolved;

pub(super) const PAGE: i32 = 4096;
/// A longer copy calls the C library.
const LONGEST_IN_LINE: u64 = 96;

/// The offset and size of each access that covers some bytes, largest first.
fn pieces(bytes: u32, largest: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = largest.min(1 << (bytes - offset).checked_ilog2()?);
        offset += size;
        Some((offset - size, size))
    })
}

impl Emitter<'_> {
    /// The memory at an address, with the help of a register if need be.
    pub(super) fn memory(&mut self, base: Reg, address: Value) -> Memory {
        let Resolved { root, offset } = self.plan.resolve(address);
        let Memory(base, start) = self.slot(root).unwrap_or_else(|| {
            self.load_resolved(base, Resolved { root, offset: 0 });
            Memory(base, 0)
        });
        Memory(base, start + offset)
    }

    pub(super) fn index(&mut self, stride: u64, base: Value, index: Value) {
        self.load_extended(Rcx, index, true);
        self.load(Rax, base);
        if stride != 1 {
            self.asm.constant(Rdx, stride);
            self.asm.multiply(Rcx, Rdx);
        }
        self.asm.arithmetic(Arithmetic::Add, Rax, Rcx);
    }

    pub(super) fn load_from(&mut self, address: Value, ty: Type) {
        let from = self.memory(Rcx, address);
        self.read(from, ty, ty.bytes());
    }

    /// Reads a value from exactly these bytes.
    pub(super) fn read(&mut self, from: Memory, ty: Type, bytes: u32) {
        for (offset, size) in pieces(bytes, 8) {
            match offset {
                0 => self.asm.load(Rax, from, size),
                8 => self.asm.load(Rdx, from.plus(8), size),
                _ => {
                    self.asm.load(R10, from.plus(offset), size);
                    self.asm.shift_by(Shift::Left, R10, 8 * offset);
                    self.asm.arithmetic(Arithmetic::Or, Rax, R10);
                }
            }
        }
        if ty.bits() < 8 * bytes {
            self.asm.zero_extend(Rax, ty.bits());
        }
    }

    pub(super) fn store_to(&mut self, address: Value, value: Value) {
        let to = self.memory(Rcx, address);
        self.write(to, value, value.ty().bytes());
    }

    /// Writes a value to exactly these bytes, by way of `r10`.
    pub(super) fn write(&mut self, to: Memory, value: Value, bytes: u32) {
        self.load(R10, value);
        let mut shifted = 0;
        for (offset, size) in pieces(bytes, 8) {
            match offset {
                0 => {}
                8 => self.load_high(R10, value),
                _ => self.asm.shift_by(Shift::Right, R10, 8 * (offset - std::mem::replace(&mut shifted, offset))),
            }
            self.asm.store(to.plus(offset), R10, size);
        }
    }

    pub(super) fn extract(&mut self, several: Value, index: usize, ty: Type) {
        let Value::Result(_, _, inst) = several else { panic!("only an instruction has several results") };
        let offset = Record::new(&self.body.results(inst)).offsets[index];
        self.read(self.home(several).plus(offset), ty, held_bytes(ty));
    }

    pub(super) fn bulk(&mut self, op: Op, operands: &[Value]) {
        let name = match (op, operands[2].as_integer()) {
            (Op::CopyBytes { .. }, Some(count @ ..=LONGEST_IN_LINE)) => {
                let (to, from) = (self.memory(Rdi, operands[0]), self.memory(Rsi, operands[1]));
                return self.copy_memory(to, from, count as u32);
            }
            (Op::FillBytes, _) => "memset",
            // A copy may be of some bytes onto themselves, which `memcpy` does not promise to allow.
            _ => "memmove",
        };
        self.call_library(name, Type::Void, operands);
    }

    /// Goes by way of `r10` and a vector register that no argument uses.
    pub(super) fn copy_memory(&mut self, to: Memory, from: Memory, bytes: u32) {
        for (offset, size) in pieces(bytes, WIDE.bytes()) {
            if size == WIDE.bytes() {
                self.asm.load_vector(Xmm(15), from.plus(offset));
                self.asm.store_vector(to.plus(offset), Xmm(15));
            } else {
                self.asm.load(R10, from.plus(offset), size);
                self.asm.store(to.plus(offset), R10, size);
            }
        }
    }

    pub(super) fn dynamic_slot(&mut self, size: Value) {
        self.load(R11, size);
        self.asm.with_constant(Arithmetic::Add, R11, STACK_ALIGNMENT as i32 - 1);
        self.asm.with_constant(Arithmetic::And, R11, -(STACK_ALIGNMENT as i32));
        self.grow_stack();
        self.asm.copy(Rax, Rsp);
    }

    /// Takes `r11` bytes of stack, and touches each page so that an overflow cannot skip the guard.
    pub(super) fn grow_stack(&mut self) {
        let again = self.asm.mark();
        self.asm.place(again);
        self.asm.with_constant(Arithmetic::Compare, R11, PAGE);
        self.asm.unless(Condition::BELOW, |asm| {
            asm.with_constant(Arithmetic::Sub, Rsp, PAGE);
            asm.with_constant(Arithmetic::Or, Memory(Rsp, 0), 0);
            asm.with_constant(Arithmetic::Sub, R11, PAGE);
            asm.jump(again);
        });
        self.asm.arithmetic(Arithmetic::Sub, Rsp, R11);
        self.asm.with_constant(Arithmetic::Or, Memory(Rsp, 0), 0);
    }
}
