//! What an instruction does.

use crate::{Convention, Node, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Add,
    Sub,
    Mul,
    SDiv,
    UDiv,
    SRem,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

/// `Below` and `Above` ignore signs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntPredicate {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
}

impl IntPredicate {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Greater | Self::GreaterOrEqual)
    }
}

/// Each is false of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatPredicate {
    Equal,
    Less,
    LessOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    Truncate,
    ZeroExtend,
    SignExtend,
    /// The same bits, as a type of the same width.
    Bits,
    ResizeFloat,
    SignedToFloat,
    UnsignedToFloat,
    FloatToSigned,
    FloatToUnsigned,
}

/// The result has the type of the first operand, unless stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `Add`, `Sub` or `Mul`. Gives the result, and a bit for overflow.
    Overflowing {
        opcode: Opcode,
        is_signed: bool,
    },
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    NegateFloat,
    MultiplyAdd,
    Absolute,
    SquareRoot,
    Floor,
    Ceiling,
    RoundTowardZero,
    RoundAwayFromZero,
    RoundToEven,
    /// Gives 16 bits: one for each byte at a pointer that equals the second operand.
    MatchBytes,
    /// Gives 16 bits: the top one of each byte at a pointer.
    TopBits,
    /// The first operand, which is likely to equal the second.
    Expect,
    /// Promises that a bit is set. Gives nothing.
    Assume,
    /// Says that a slot's contents start here. Gives nothing.
    StartLifetime,
}

/// The comments list the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary(Opcode),
    Compare(IntPredicate),
    CompareFloats(FloatPredicate),
    Cast(Cast),
    /// Condition, then, otherwise.
    Select,
    Intrinsic(Intrinsic),
    /// Base, index. If `in_bounds`, the result is in the base's allocation.
    Index {
        stride: u64,
        in_bounds: bool,
    },
    /// Stack memory, made in the entry block.
    Slot {
        size: u64,
        alignment: u32,
    },
    /// Size. Stack memory that is taken each time this runs, and kept until the function returns.
    DynamicSlot {
        alignment: u32,
    },
    /// Address.
    Load {
        alignment: u32,
    },
    /// Value, address.
    Store {
        alignment: u32,
    },
    /// Destination, source, count.
    CopyBytes {
        alignment: u32,
    },
    /// Destination, source, count. The two may overlap.
    MoveBytes,
    /// Destination, byte, count.
    FillBytes,
    /// The arguments, then the function. A tail call comes right before a `Return` of nothing.
    Call {
        signature: Signature,
        convention: Convention,
        is_tail: bool,
    },
    /// One of several results.
    Extract(u32),
    /// Gets its value from a [`crate::Move`] of the block that control came from.
    Phi,
    /// A slot that holds the address of this variable.
    Describe(Node),
    Jump,
    /// Condition. Its targets are for true and false.
    Branch,
    /// An integer, then a constant for each target but the last, which is the default.
    Switch,
    Return,
    Unreachable,
}

impl Op {
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable)
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effects(self) -> bool {
        matches!(self, Op::Store { .. } | Op::CopyBytes { .. } | Op::MoveBytes | Op::FillBytes | Op::Call { .. })
            || self.is_terminator()
    }
}
