//! Encodes the x86-64 instructions that the back end uses. Operations on general registers are of 64 bits.

use apus_machine::Symbol;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reg {
    Rax = 0,
    Rcx = 1,
    Rdx = 2,
    Rsp = 4,
    Rbp = 5,
    Rsi = 6,
    Rdi = 7,
    R8 = 8,
    R9 = 9,
    R10 = 10,
    R11 = 11,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Xmm(pub u8);

#[derive(Clone, Copy)]
pub struct Memory(pub Reg, pub i32);

impl Memory {
    pub fn plus(self, bytes: u32) -> Memory {
        Memory(self.0, self.1 + bytes as i32)
    }
}

/// The operand of an instruction that may be a register or memory.
#[derive(Clone, Copy)]
pub enum Operand {
    Register(u8),
    Memory(Memory),
}

impl From<Reg> for Operand {
    fn from(register: Reg) -> Operand {
        Operand::Register(register as u8)
    }
}

impl From<Xmm> for Operand {
    fn from(register: Xmm) -> Operand {
        Operand::Register(register.0)
    }
}

impl From<Memory> for Operand {
    fn from(memory: Memory) -> Operand {
        Operand::Memory(memory)
    }
}

/// A condition code. Its lowest bit negates it.
#[derive(Clone, Copy)]
pub struct Condition(u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0);
    pub const BELOW: Self = Self(2);
    pub const EQUAL: Self = Self(4);
    pub const ABOVE: Self = Self(7);
    pub const NEGATIVE: Self = Self(8);
    pub const UNORDERED: Self = Self(10);
    pub const LESS: Self = Self(12);
    pub const GREATER: Self = Self(15);

    pub fn negated(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy)]
pub enum Arithmetic {
    Add,
    Or,
    AddWithCarry,
    SubWithBorrow,
    And,
    Sub,
    Xor,
    Compare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Left = 4,
    Right = 5,
    SignedRight = 7,
}

/// The operations on `rdx:rax` and one operand.
#[derive(Clone, Copy)]
pub enum Widening {
    Multiply = 4,
    Divide = 6,
    SignedDivide = 7,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    SquareRoot = 0x51,
    Add = 0x58,
    Multiply = 0x59,
    /// To the other precision.
    Convert = 0x5a,
    Sub = 0x5c,
    Divide = 0x5e,
}

/// Something outside the function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Target {
    Symbol(Symbol),
    /// A function of the C library or of the C compiler's.
    Library(&'static str),
}

/// What an instruction's four-byte field is the distance to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Address,
    Code,
    /// A word that holds the address.
    AddressEntry,
    /// A word that holds the offset from the thread pointer.
    ThreadEntry,
}

pub struct Reference {
    /// Of the field, which ends its instruction.
    pub offset: u32,
    pub target: Target,
    pub addend: i32,
    pub reach: Reach,
}

/// A place in the current function's code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mark(pub usize);

#[derive(Default)]
pub struct Assembler {
    pub code: Vec<u8>,
    pub references: Vec<Reference>,
    marks: Vec<u32>,
    jumps: Vec<(u32, Mark)>,
}

const NO_PREFIX: u8 = 0;

fn precision(is_double: bool) -> u8 {
    if is_double { 0xf2 } else { 0xf3 }
}

impl Assembler {
    pub fn here(&self) -> u32 {
        self.code.len() as u32
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.code.extend_from_slice(bytes);
    }

    pub fn patch(&mut self, offset: u32, bytes: &[u8]) {
        self.code[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    #[inline]
    fn encode(&mut self, prefix: u8, is_wide: bool, opcode: &[u8], register: u8, operand: impl Into<Operand>) {
        let operand = operand.into();
        let base = match operand {
            Operand::Register(number) => number,
            Operand::Memory(Memory(base, _)) => base as u8,
        };
        if prefix != NO_PREFIX {
            self.code.push(prefix);
        }
        let extension = u8::from(is_wide) << 3 | (register >> 3) << 2 | base >> 3;
        if extension != 0 {
            self.code.push(0x40 | extension);
        }
        self.bytes(opcode);
        let fields = (register & 7) << 3 | base & 7;
        let Operand::Memory(Memory(base, offset)) = operand else { return self.code.push(0xc0 | fields) };
        let short = i8::try_from(offset).ok();
        self.code.push(if short.is_some() { 0x40 } else { 0x80 } | fields);
        if base == Reg::Rsp {
            self.code.push(0x24);
        }
        match short {
            Some(short) => self.code.push(short as u8),
            None => self.bytes(&offset.to_le_bytes()),
        }
    }

    #[inline]
    fn wide(&mut self, opcode: &[u8], register: u8, operand: impl Into<Operand>) {
        self.encode(NO_PREFIX, true, opcode, register, operand);
    }

    fn align(&mut self) {
        self.code.resize(self.code.len().next_multiple_of(16), 0xcc);
    }

    /// Adds the finished functions of another, and says where they start.
    pub fn append(&mut self, other: Assembler) -> u32 {
        self.align();
        let start = self.here();
        self.bytes(&other.code);
        self.references.extend(other.references.into_iter().map(|it| Reference { offset: start + it.offset, ..it }));
        start
    }

    /// Starts a function, with the marks below `marks` made.
    pub fn begin(&mut self, marks: usize) {
        self.align();
        self.marks = vec![0; marks];
    }

    pub fn end(&mut self) {
        for (field, mark) in std::mem::take(&mut self.jumps) {
            self.patch(field, &self.marks[mark.0].wrapping_sub(field + 4).to_le_bytes());
        }
    }

    pub fn mark(&mut self) -> Mark {
        self.marks.push(0);
        Mark(self.marks.len() - 1)
    }

    pub fn place(&mut self, mark: Mark) {
        self.marks[mark.0] = self.here();
    }

    fn distance_to(&mut self, mark: Mark) {
        self.jumps.push((self.here(), mark));
        self.bytes(&[0; 4]);
    }

    pub fn jump(&mut self, to: Mark) {
        self.code.push(0xe9);
        self.distance_to(to);
    }

    pub fn jump_if(&mut self, condition: Condition, to: Mark) {
        self.bytes(&[0x0f, 0x80 | condition.0]);
        self.distance_to(to);
    }

    /// Overwrites the five bytes at `offset` with a jump.
    pub fn divert(&mut self, offset: u32, to: Mark) {
        self.patch(offset, &[0xe9]);
        self.jumps.push((offset + 1, to));
    }

    /// Runs `code` only if the condition does not hold.
    pub fn unless(&mut self, condition: Condition, code: impl FnOnce(&mut Self)) {
        let after = self.mark();
        self.jump_if(condition, after);
        code(self);
        self.place(after);
    }

    fn refer(&mut self, target: Target, addend: i32, reach: Reach) {
        self.references.push(Reference { offset: self.here(), target, addend, reach });
        self.bytes(&[0; 4]);
    }

    pub fn call(&mut self, target: Target) {
        self.code.push(0xe8);
        self.refer(target, 0, Reach::Code);
    }

    pub fn call_indirect(&mut self, code: Reg) {
        self.encode(NO_PREFIX, false, &[0xff], 2, code);
    }

    pub fn jump_indirect(&mut self, code: Reg) {
        self.encode(NO_PREFIX, false, &[0xff], 4, code);
    }

    /// The address of a symbol. Only a direct one can have an addend.
    pub fn address(&mut self, to: Reg, symbol: Symbol, addend: i32, reach: Reach) {
        let opcode = match reach {
            Reach::Address | Reach::Code => 0x8d,
            Reach::AddressEntry => 0x8b,
            Reach::ThreadEntry => {
                // mov to, fs:[0], and then add.
                self.bytes(&[0x64, 0x48 | (to as u8 >> 3) << 2, 0x8b, (to as u8 & 7) << 3 | 4, 0x25, 0, 0, 0, 0]);
                0x03
            }
        };
        self.bytes(&[0x48 | (to as u8 >> 3) << 2, opcode, (to as u8 & 7) << 3 | 5]);
        self.refer(Target::Symbol(symbol), addend, reach);
    }

    pub fn push(&mut self, operand: impl Into<Operand>) {
        self.encode(NO_PREFIX, false, &[0xff], 6, operand);
    }

    pub fn pop(&mut self, operand: impl Into<Operand>) {
        self.encode(NO_PREFIX, false, &[0x8f], 0, operand);
    }

    /// `push rbp; mov rbp, rsp; sub rsp, 0`. The last takes seven bytes, and ends with a four-byte size.
    pub fn enter(&mut self) {
        self.bytes(&[0x55, 0x48, 0x89, 0xe5, 0x48, 0x81, 0xec, 0, 0, 0, 0]);
    }

    pub fn leave(&mut self) {
        self.code.push(0xc9);
    }

    pub fn ret(&mut self, popped_bytes: u16) {
        match popped_bytes.to_le_bytes() {
            [0, 0] => self.code.push(0xc3),
            [low, high] => self.bytes(&[0xc2, low, high]),
        }
    }

    pub fn trap(&mut self) {
        self.bytes(&[0x0f, 0x0b]);
    }

    pub fn copy(&mut self, to: Reg, from: Reg) {
        if to != from {
            self.load(to, from, 8);
        }
    }

    /// Leaves the flags alone.
    pub fn constant(&mut self, to: Reg, bits: u64) {
        let (extension, opcode) = (to as u8 >> 3, 0xb8 | to as u8 & 7);
        match u32::try_from(bits) {
            Ok(short) => {
                self.code.extend((extension != 0).then_some(0x41));
                self.code.push(opcode);
                self.bytes(&short.to_le_bytes());
            }
            Err(_) => {
                self.bytes(&[0x48 | extension, opcode]);
                self.bytes(&bits.to_le_bytes());
            }
        }
    }

    /// Extends 1, 2, 4 or 8 bytes with zeros.
    #[inline]
    pub fn load(&mut self, to: Reg, from: impl Into<Operand>, bytes: u32) {
        match bytes {
            1 => self.wide(&[0x0f, 0xb6], to as u8, from),
            2 => self.wide(&[0x0f, 0xb7], to as u8, from),
            _ => self.encode(NO_PREFIX, bytes == 8, &[0x8b], to as u8, from),
        }
    }

    /// Stores 1, 2, 4 or 8 bytes. One byte cannot come from `rsi` or `rdi`.
    #[inline]
    pub fn store(&mut self, to: Memory, from: Reg, bytes: u32) {
        let prefix = if bytes == 2 { 0x66 } else { NO_PREFIX };
        self.encode(prefix, bytes == 8, &[if bytes == 1 { 0x88 } else { 0x89 }], from as u8, to);
    }

    pub fn load_address(&mut self, to: Reg, of: Memory) {
        self.wide(&[0x8d], to as u8, of);
    }

    /// Clears all but the low bits.
    pub fn zero_extend(&mut self, register: Reg, bits: u32) {
        match bits {
            1 => self.with_constant(Arithmetic::And, register, 1),
            8 | 16 | 32 => self.load(register, register, bits / 8),
            _ => self.extend_by_shifts(register, bits, Shift::Right),
        }
    }

    pub fn sign_extend(&mut self, register: Reg, bits: u32) {
        match bits {
            8 => self.wide(&[0x0f, 0xbe], register as u8, register),
            16 => self.wide(&[0x0f, 0xbf], register as u8, register),
            32 => self.wide(&[0x63], register as u8, register),
            _ => self.extend_by_shifts(register, bits, Shift::SignedRight),
        }
    }

    fn extend_by_shifts(&mut self, register: Reg, bits: u32, back: Shift) {
        if bits < 64 {
            [Shift::Left, back].into_iter().for_each(|shift| self.shift_by(shift, register, 64 - bits));
        }
    }

    pub fn arithmetic(&mut self, operation: Arithmetic, to: Reg, from: Reg) {
        self.wide(&[(operation as u8) << 3 | 3], to as u8, from);
    }

    pub fn with_constant(&mut self, operation: Arithmetic, to: impl Into<Operand>, constant: i32) {
        let is_short = i8::try_from(constant).is_ok();
        self.wide(&[if is_short { 0x83 } else { 0x81 }], operation as u8, to);
        self.bytes(&constant.to_le_bytes()[..if is_short { 1 } else { 4 }]);
    }

    pub fn test(&mut self, register: Reg) {
        self.wide(&[0x85], register as u8, register);
    }

    pub fn multiply(&mut self, to: Reg, by: Reg) {
        self.wide(&[0x0f, 0xaf], to as u8, by);
    }

    pub fn widening(&mut self, operation: Widening, operand: Reg) {
        self.wide(&[0xf7], operation as u8, operand);
    }

    /// Fills `rdx` with the sign of `rax`.
    pub fn spread_sign(&mut self) {
        self.bytes(&[0x48, 0x99]);
    }

    /// Shifts by `cl`.
    pub fn shift(&mut self, shift: Shift, register: Reg) {
        self.wide(&[0xd3], shift as u8, register);
    }

    pub fn shift_by(&mut self, shift: Shift, register: Reg, count: u32) {
        self.wide(&[0xc1], shift as u8, register);
        self.code.push(count as u8);
    }

    /// Shifts by `cl`, with bits coming in from another register.
    pub fn shift_from(&mut self, shift: Shift, register: Reg, source: Reg) {
        self.wide(&[0x0f, if shift == Shift::Left { 0xa5 } else { 0xad }], source as u8, register);
    }

    /// One if the condition holds, and otherwise zero. Leaves the flags alone.
    pub fn set(&mut self, condition: Condition, to: Reg) {
        self.wide(&[0x0f, 0x90 | condition.0], 0, to);
        self.load(to, to, 1);
    }

    pub fn copy_if(&mut self, condition: Condition, to: Reg, from: Reg) {
        self.wide(&[0x0f, 0x40 | condition.0], to as u8, from);
    }

    pub fn count_ones(&mut self, register: Reg) {
        self.encode(0xf3, true, &[0x0f, 0xb8], register as u8, register);
    }

    /// The number of the highest or lowest bit that is set. If none is, this sets the zero flag.
    pub fn find_bit(&mut self, register: Reg, is_highest: bool) {
        self.wide(&[0x0f, 0xbc | u8::from(is_highest)], register as u8, register);
    }

    pub fn swap_bytes(&mut self, register: Reg) {
        self.bytes(&[0x48 | register as u8 >> 3, 0x0f, 0xc8 | register as u8 & 7]);
    }

    pub fn move_to_vector(&mut self, to: Xmm, from: Reg) {
        self.encode(0x66, true, &[0x0f, 0x6e], to.0, from);
    }

    /// The low 32 or 64 bits, extended with zeros.
    pub fn move_from_vector(&mut self, to: Reg, from: Xmm, is_double: bool) {
        self.encode(0x66, is_double, &[0x0f, 0x7e], from.0, to);
    }

    pub fn load_vector(&mut self, to: Xmm, from: Memory) {
        self.encode(NO_PREFIX, false, &[0x0f, 0x10], to.0, from);
    }

    pub fn store_vector(&mut self, to: Memory, from: Xmm) {
        self.encode(NO_PREFIX, false, &[0x0f, 0x11], from.0, to);
    }

    pub fn scalar(&mut self, operation: Scalar, is_double: bool, to: Xmm, from: Xmm) {
        self.encode(precision(is_double), false, &[0x0f, operation as u8], to.0, from);
    }

    /// Sets the flags as for unsigned integers. A NaN counts as below and equal.
    pub fn compare_floats(&mut self, is_double: bool, a: Xmm, b: Xmm) {
        self.encode(if is_double { 0x66 } else { NO_PREFIX }, false, &[0x0f, 0x2e], a.0, b);
    }

    pub fn signed_to_float(&mut self, is_double: bool, to: Xmm, from: Reg) {
        self.encode(precision(is_double), true, &[0x0f, 0x2a], to.0, from);
    }

    pub fn float_to_signed(&mut self, is_double: bool, to: Reg, from: Xmm) {
        self.encode(precision(is_double), true, &[0x0f, 0x2c], to as u8, from);
    }

    /// The modes are: to even, down, up and toward zero.
    pub fn round(&mut self, is_double: bool, register: Xmm, mode: u8) {
        const NO_EXCEPTION: u8 = 8;
        self.encode(0x66, false, &[0x0f, 0x3a, 0x0a | u8::from(is_double)], register.0, register);
        self.code.push(mode | NO_EXCEPTION);
    }

    /// Fills each byte with ones if it equals that of the other vector, and otherwise with zeros.
    pub fn match_bytes(&mut self, to: Xmm, other: Xmm) {
        self.encode(0x66, false, &[0x0f, 0x74], to.0, other);
    }

    /// Copies the low half to the high one.
    pub fn duplicate_word(&mut self, register: Xmm) {
        self.encode(0x66, false, &[0x0f, 0x6c], register.0, register);
    }

    pub fn top_bits(&mut self, to: Reg, from: Xmm) {
        self.encode(0x66, false, &[0x0f, 0xd7], to as u8, from);
    }
}
