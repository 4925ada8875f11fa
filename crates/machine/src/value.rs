//! Types and values. Both are small, and mean the same without the module at hand.

use std::hash::{Hash, Hasher};

use internment::Intern;
use smallvec::SmallVec;

use crate::{Convention, Inst, Symbol, fold};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Pointer,
    Integer(u16),
    /// Of 16, 32, 64 or 80 bits.
    Float(u16),
    /// What an instruction with more than one result gives. Only `Extract` uses it.
    Several,
}

impl Type {
    pub fn is_pointer(self) -> bool {
        self == Type::Pointer
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::Float(_))
    }

    pub fn bits(self) -> u32 {
        match self {
            Type::Integer(bits) | Type::Float(bits) => bits.into(),
            Type::Pointer => 64,
            Type::Void | Type::Several => 0,
        }
    }

    /// How many bytes a load or store touches.
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn zero(self) -> Value {
        Value::Bits(self, 0)
    }

    pub fn undefined(self) -> Value {
        Value::Undefined(self)
    }

    /// The constant with the low bits of `bits`.
    pub fn constant(self, bits: u128) -> Value {
        let bits = if self.bits() < 128 { bits & ((1 << self.bits()) - 1) } else { bits };
        u64::try_from(bits).map_or_else(|_| Value::WideBits(self, Intern::new(bits)), |bits| Value::Bits(self, bits))
    }

    pub fn float_constant(self, value: f64) -> Value {
        self.constant(fold::convert_float(value.to_bits().into(), Type::Float(64), self))
    }

    /// The signature of a function that returns `self`.
    pub fn function(self, parameters: &[Type]) -> Signature {
        Signature::new(if self == Type::Void { &[] } else { std::slice::from_ref(&self) }, parameters)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Types {
    results: SmallVec<[Type; 4]>,
    parameters: SmallVec<[Type; 16]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature(Intern<Types>);

/// By contents, which fingerprints need to be the same in every process.
impl Hash for Signature {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Types::hash(&self.0, state);
    }
}

impl Signature {
    pub fn new(results: &[Type], parameters: &[Type]) -> Signature {
        Signature(Intern::new(Types { results: results.into(), parameters: parameters.into() }))
    }

    pub fn results(self) -> &'static [Type] {
        &self.0.as_ref().results
    }

    pub fn parameters(self) -> &'static [Type] {
        &self.0.as_ref().parameters
    }

    /// The type of a call.
    pub fn result(self) -> Type {
        match *self.results() {
            [] => Type::Void,
            [only] => only,
            _ => Type::Several,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Undefined(Type),
    /// A constant of any type, extended with zeros.
    Bits(Type, u64),
    /// A constant that does not fit `Bits`.
    WideBits(Type, Intern<u128>),
    Function(Symbol, Signature),
    /// A pointer, or else a 64-bit integer.
    Address {
        symbol: Symbol,
        offset: i64,
        is_pointer: bool,
    },
    Parameter(Type, u32),
    /// The result of an instruction in the function of that symbol.
    Result(Type, Symbol, Inst),
}

impl Value {
    pub fn ty(self) -> Type {
        match self {
            Value::Undefined(ty)
            | Value::Bits(ty, _)
            | Value::WideBits(ty, _)
            | Value::Parameter(ty, _)
            | Value::Result(ty, ..) => ty,
            Value::Function(..) | Value::Address { is_pointer: true, .. } => Type::Pointer,
            Value::Address { .. } => Type::Integer(64),
        }
    }

    /// Whether it is known by the time that the program is linked.
    pub fn is_constant(self) -> bool {
        !matches!(self, Value::Parameter(..) | Value::Result(..))
    }

    pub fn as_bits(self) -> Option<u128> {
        match self {
            Value::Bits(_, bits) => Some(bits.into()),
            Value::WideBits(_, bits) => Some(*bits),
            _ => None,
        }
    }

    /// The value of an integer constant of up to 64 bits.
    pub fn as_integer(self) -> Option<u64> {
        match self {
            Value::Bits(Type::Integer(..=64), bits) => Some(bits),
            _ => None,
        }
    }

    /// A symbol and an offset from it.
    pub fn as_address(self) -> Option<(Symbol, i64)> {
        match self {
            Value::Function(symbol, _) => Some((symbol, 0)),
            Value::Address { symbol, offset, .. } => Some((symbol, offset)),
            _ => None,
        }
    }

    pub(crate) fn symbol(self) -> Symbol {
        self.as_address().expect("the value is a function or a global").0
    }

    /// Whether this is the constant zero or null.
    pub fn is_zero(self) -> bool {
        matches!(self, Value::Bits(_, 0))
    }

    pub fn is_undefined(self) -> bool {
        matches!(self, Value::Undefined(_))
    }

    pub fn is_instruction(self) -> bool {
        matches!(self, Value::Result(..))
    }

    /// A function's parameter.
    pub fn parameter(self, index: usize) -> Value {
        let Value::Function(_, signature) = self else { panic!("only a function has parameters") };
        Value::Parameter(signature.parameters()[index], index as u32)
    }
}

/// Something to call: its address, and how.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    pub pointer: Value,
    pub ty: Signature,
    pub convention: Convention,
}
