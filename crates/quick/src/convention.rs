//! Where arguments and results go. All three conventions pass arguments as System V does.

use apus_machine::{Attribute, Convention, Position, Signature, Type};
use smallvec::SmallVec;

use crate::assembler::{Reg, Xmm};

pub const STACK_ALIGNMENT: u32 = 16;
/// The one type that takes two general registers.
pub const WIDE: Type = Type::Integer(128);
/// Holds the address for results that do not fit Swift's registers.
pub const RESULT_ADDRESS: Reg = Reg::Rax;

const ARGUMENTS: [Reg; 6] = [Reg::Rdi, Reg::Rsi, Reg::Rdx, Reg::Rcx, Reg::R8, Reg::R9];
const RESULTS: [Reg; 4] = [Reg::Rax, Reg::Rdx, Reg::Rcx, Reg::R8];
const VECTOR_ARGUMENTS: u8 = 8;

#[derive(Clone, Copy)]
pub enum Registers {
    General(Reg),
    /// The low half, then the high one.
    Pair(Reg, Reg),
    Vector(Xmm),
}

/// Offsets are from the first argument on the stack.
#[derive(Clone, Copy)]
pub enum Location {
    In(Registers),
    Stack(u32),
    /// The argument is the address of these bytes.
    Copied {
        offset: u32,
        size: u32,
    },
}

struct Free<'a> {
    general: &'a [Reg],
    vectors: std::ops::Range<u8>,
}

impl Free<'_> {
    fn take(&mut self, ty: Type) -> Option<Registers> {
        if ty.is_float() {
            return self.vectors.next().map(|number| Registers::Vector(Xmm(number)));
        }
        Some(match *self.general.split_off(..if ty == WIDE { 2 } else { 1 })? {
            [low, high] => Registers::Pair(low, high),
            ref only => Registers::General(only[0]),
        })
    }
}

pub struct Arguments {
    pub locations: SmallVec<[Location; 12]>,
    pub stack_bytes: u32,
}

impl Arguments {
    pub fn new(signature: Signature, attributes: &[(Position, Attribute)]) -> Arguments {
        let (mut free, mut stack_bytes) = (Free { general: &ARGUMENTS, vectors: 0..VECTOR_ARGUMENTS }, 0u32);
        let mut reserve = |size: u32, alignment: u32| {
            let offset = stack_bytes.next_multiple_of(alignment.max(8));
            stack_bytes = offset + size.next_multiple_of(8);
            offset
        };
        let locate = |(index, &ty): (usize, &Type)| {
            let copied = attributes.iter().find_map(|&(position, attribute)| match attribute {
                Attribute::ByValue { size, alignment } if position == Position::Parameter(index) => {
                    Some((size as u32, alignment as u32))
                }
                _ => None,
            });
            match copied {
                Some((size, alignment)) => Location::Copied { offset: reserve(size, alignment), size },
                None => {
                    free.take(ty).map_or_else(|| Location::Stack(reserve(held_bytes(ty), held_bytes(ty))), Location::In)
                }
            }
        };
        let locations = signature.parameters().iter().enumerate().map(locate).collect();
        Arguments { locations, stack_bytes }
    }

    /// What the callee pops. With its return address that is a multiple of 16, so tail calls keep the stack aligned.
    pub fn popped_bytes(&self, convention: Convention) -> u32 {
        if convention == Convention::Tail { (self.stack_bytes + 8).next_multiple_of(STACK_ALIGNMENT) - 8 } else { 0 }
    }
}

/// None when the results go in memory, as a [`Record`].
pub fn result_registers(signature: Signature, convention: Convention) -> Option<SmallVec<[Registers; 4]>> {
    let mut free = match convention {
        Convention::Swift => Free { general: &RESULTS, vectors: 0..4 },
        Convention::C | Convention::Tail => Free { general: &RESULTS[..3], vectors: 0..2 },
    };
    signature.results().iter().map(|&ty| free.take(ty)).collect()
}

/// The size and alignment of a value in memory of the back end's own.
pub fn held_bytes(ty: Type) -> u32 {
    ty.bytes().next_power_of_two()
}

/// Several results in memory, laid out as a C struct.
pub struct Record {
    pub offsets: SmallVec<[u32; 8]>,
    pub size: u32,
}

impl Record {
    pub fn new(types: &[Type]) -> Record {
        let mut size = 0u32;
        let place = |&ty: &Type| {
            size = size.next_multiple_of(held_bytes(ty)) + held_bytes(ty);
            size - held_bytes(ty)
        };
        let offsets = types.iter().map(place).collect();
        Record { offsets, size }
    }
}
