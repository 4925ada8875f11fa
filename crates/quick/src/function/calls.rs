//! Entering and leaving a function, and calling another.

use apus_machine::{Attribute, Convention, Inst, Note, Op, Position, Signature, Type, Value};
use smallvec::SmallVec;

use super::Emitter;
use super::floats::is_double;
use super::memory::PAGE;
use crate::assembler::Reg::{R10, R11, Rax, Rbp, Rdi, Rsi, Rsp};
use crate::assembler::{Arithmetic, Mark, Memory, Target, Xmm};
use crate::convention::{
    Arguments, Location, RESULT_ADDRESS, Record, Registers, STACK_ALIGNMENT, WIDE, held_bytes, result_registers,
};

/// Past the saved frame pointer and the return address.
const FIRST_ARGUMENT: Memory = Memory(Rbp, 16);
const RETURN_ADDRESS: Memory = Memory(Rbp, 8);

/// The end of the instruction that makes room for the frame.
pub(super) struct Entry(u32, Mark);

impl Emitter<'_> {
    pub(super) fn open_frame(&mut self) -> Entry {
        self.asm.enter();
        let entry = Entry(self.asm.here(), self.asm.mark());
        self.asm.place(entry.1);
        let (signature, convention) = (self.function.signature, self.function.convention);
        let gives_address_back = self.function.attributes.contains(&(Position::Parameter(0), Attribute::StructReturn));
        if gives_address_back || result_registers(signature, convention).is_none() {
            let slot = *self.result_address.insert(self.frame.reserve(8, 8));
            self.asm.store(slot, if gives_address_back { Rdi } else { RESULT_ADDRESS }, 8);
        }
        let arguments = Arguments::new(signature, &self.function.attributes);
        self.popped_bytes = arguments.popped_bytes(convention);
        let parameters = || signature.parameters().iter().zip(&arguments.locations).zip(0..);
        // Reading from the stack changes registers, so it comes second.
        for from_stack in [false, true] {
            for ((&ty, &location), index) in parameters() {
                if matches!(location, Location::In(_)) != from_stack {
                    self.receive(Value::Parameter(ty, index), location);
                }
            }
        }
        entry
    }

    fn receive(&mut self, parameter: Value, location: Location) {
        let Some(number) = self.plan.number(parameter).filter(|&it| self.plan.lives[it].uses > 0) else { return };
        let ty = parameter.ty();
        let home = self.lend(number, ty.bytes());
        match location {
            Location::In(registers) => return self.store_registers(home, registers, ty, ty.bytes().max(8)),
            Location::Stack(offset) => self.read(FIRST_ARGUMENT.plus(offset), ty, held_bytes(ty)),
            Location::Copied { offset, .. } => self.asm.load_address(Rax, FIRST_ARGUMENT.plus(offset)),
        }
        self.store_words(home, ty);
    }

    /// Stores a value that another function left in registers, with anything in their unused bits.
    fn store_registers(&mut self, to: Memory, registers: Registers, ty: Type, bytes: u32) {
        match registers {
            Registers::General(register) => {
                self.asm.zero_extend(register, ty.bits());
                self.asm.store(to, register, bytes.next_power_of_two());
            }
            Registers::Pair(low, high) => {
                self.asm.store(to, low, 8);
                self.asm.store(to.plus(8), high, 8);
            }
            Registers::Vector(register) => {
                self.asm.move_from_vector(R10, register, is_double(ty));
                self.asm.store(to, R10, bytes);
            }
        }
    }

    fn load_registers(&mut self, registers: Registers, value: Value) {
        match registers {
            Registers::General(register) => self.load(register, value),
            Registers::Pair(low, high) => self.load_pair(low, high, value),
            Registers::Vector(register) => self.load_float(register, value),
        }
    }

    /// The frame's size is only known now.
    pub(super) fn close_frame(&mut self, Entry(end, body): Entry) {
        let size = self.frame.size();
        if size < PAGE as u32 {
            return self.asm.patch(end - 4, &size.to_le_bytes());
        }
        let probing = self.asm.mark();
        self.asm.place(probing);
        self.asm.divert(end - 7, probing);
        self.asm.constant(R11, size.into());
        self.grow_stack();
        self.asm.jump(body);
    }

    pub(super) fn leave(&mut self, values: &[Value]) {
        let signature = self.function.signature;
        if let Some(registers) = result_registers(signature, self.function.convention) {
            let fills_rax =
                |registers: Registers| matches!(registers, Registers::General(Rax) | Registers::Pair(Rax, _));
            for is_last in [false, true] {
                let now = registers.iter().zip(values).filter(|&(&registers, _)| fills_rax(registers) == is_last);
                now.for_each(|(&registers, &value)| self.load_registers(registers, value));
            }
            self.result_address.into_iter().for_each(|address| self.asm.load(Rax, address, 8));
        } else if let Some(address) = self.result_address {
            self.asm.load(Rdi, address, 8);
            for (&value, offset) in values.iter().zip(Record::new(signature.results()).offsets) {
                self.write(Memory(Rdi, 0).plus(offset), value, held_bytes(value.ty()));
            }
        }
        self.asm.leave();
        self.asm.ret(self.popped_bytes.try_into().expect("the arguments take less than 64 KB"));
    }

    /// Puts the arguments in place, with `room` new bytes of stack for them.
    fn pass(&mut self, values: &[Value], arguments: &Arguments, attributes: &[(Position, Attribute)], room: u32) {
        if room > 0 {
            self.asm.with_constant(Arithmetic::Sub, Rsp, room as i32);
        }
        let is_signed = |index| attributes.contains(&(Position::Parameter(index), Attribute::SignExtend));
        for (index, (&value, &location)) in values.iter().zip(&arguments.locations).enumerate() {
            match location {
                Location::In(_) => {}
                Location::Stack(offset) if value.ty() == WIDE => self.write(Memory(Rsp, 0).plus(offset), value, 16),
                Location::Stack(offset) => {
                    self.load_extended(R10, value, is_signed(index));
                    self.asm.store(Memory(Rsp, 0).plus(offset), R10, 8);
                }
                Location::Copied { offset, size } => {
                    let from = self.memory(Rsi, value);
                    self.copy_memory(Memory(Rsp, 0).plus(offset), from, size);
                }
            }
        }
        for (index, (&value, &location)) in values.iter().zip(&arguments.locations).enumerate() {
            match location {
                Location::In(Registers::General(register)) => self.load_extended(register, value, is_signed(index)),
                Location::In(registers) => self.load_registers(registers, value),
                _ => {}
            }
        }
    }

    /// Moves a lone result to where an instruction leaves it.
    fn take_result(&mut self, ty: Type) {
        match ty {
            Type::Float(_) => self.asm.move_from_vector(Rax, Xmm(0), is_double(ty)),
            Type::Integer(bits) => self.asm.zero_extend(Rax, bits.into()),
            _ => {}
        }
    }

    /// Calls a C function whose arguments all go in registers.
    pub(super) fn call_library(&mut self, name: &'static str, result: Type, values: &[Value]) {
        let types: SmallVec<[Type; 3]> = values.iter().map(|value| value.ty()).collect();
        self.pass(values, &Arguments::new(Signature::new(&[], &types), &[]), &[], 0);
        self.asm.call(Target::Library(name));
        self.take_result(result);
    }

    pub(super) fn call(&mut self, inst: Inst) {
        let (Op::Call { signature, convention, is_tail }, [values @ .., callee]) =
            (self.body.instructions[inst].op, self.body.operands(inst))
        else {
            panic!("the instruction is not a call")
        };
        let attribute =
            |note: &Note| if let Note::Attribute(at, attribute) = *note { Some((at, attribute)) } else { None };
        let attributes: SmallVec<[_; 2]> = self.body.notes(inst).iter().filter_map(attribute).collect();
        let arguments = Arguments::new(signature, &attributes);
        let popped = arguments.popped_bytes(convention);
        let room = arguments.stack_bytes.max(popped).next_multiple_of(STACK_ALIGNMENT);
        self.pass(values, &arguments, &attributes, room);
        if is_tail && [convention, self.function.convention] == [Convention::Tail; 2] {
            self.load(R11, *callee);
            return self.replace_frame(arguments.stack_bytes, popped);
        }
        let direct = if let Value::Function(symbol, _) = *callee { Some(symbol) } else { None };
        if direct.is_none() {
            self.load(R11, *callee);
        }
        let registers = result_registers(signature, convention);
        let record = (signature.result() == Type::Several).then(|| self.result_home(inst));
        if let (None, Some(record)) = (&registers, record) {
            self.asm.load_address(RESULT_ADDRESS, record);
        }
        match direct {
            Some(symbol) => self.asm.call(Target::Symbol(symbol)),
            None => self.asm.call_indirect(R11),
        }
        if room > popped {
            self.asm.with_constant(Arithmetic::Add, Rsp, (room - popped) as i32);
        }
        let Some(record) = record else { return self.take_result(signature.result()) };
        let fields = signature.results().iter().zip(Record::new(signature.results()).offsets);
        for (registers, (&ty, offset)) in registers.into_iter().flatten().zip(fields) {
            self.store_registers(record.plus(offset), registers, ty, held_bytes(ty));
        }
    }

    /// Jumps to `r11`, with the arguments at the top of the stack moved to where this function's own end.
    fn replace_frame(&mut self, stack_bytes: u32, popped: u32) {
        let growth = popped as i32 - self.popped_bytes as i32;
        let top = Memory(Rbp, RETURN_ADDRESS.1 - growth);
        self.asm.push(RETURN_ADDRESS);
        self.asm.load(Rax, Memory(Rbp, 0), 8);
        // The new place is the higher, so copying from the end overwrites nothing that is still to be copied.
        for offset in (0..=stack_bytes).rev().step_by(8) {
            self.asm.load(R10, Memory(Rsp, 0).plus(offset), 8);
            self.asm.store(top.plus(offset), R10, 8);
        }
        self.asm.load_address(Rsp, top);
        self.asm.copy(Rbp, Rax);
        self.asm.jump_indirect(R11);
    }
}
