//! The machine operations that the library is written in.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};

/// Declared, with its signature and meaning, in the library's `Builtin.swift`. An `inout` operand is an address.
///
/// The functions there that have no variant here are ordinary instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum BuiltinOp {
    Add,
    Sub,
    Mul,
    Sdiv,
    Udiv,
    Srem,
    Urem,
    And,
    Or,
    Xor,
    Shl,
    Lshr,
    Ashr,
    SaddOverflow,
    UaddOverflow,
    SsubOverflow,
    UsubOverflow,
    SmulOverflow,
    UmulOverflow,
    Ctpop,
    Ctlz,
    Cttz,
    Bswap,
    AssumeNonNegative,
    Eq,
    Ne,
    Slt,
    Sle,
    Ult,
    Ule,
    Fadd,
    Fsub,
    Fmul,
    Fdiv,
    Frem,
    Fma,
    Fneg,
    Fabs,
    Sqrt,
    Floor,
    Ceil,
    Ftrunc,
    Round,
    RoundEven,
    Feq,
    Flt,
    Fle,
    Zext,
    Sext,
    Sitofp,
    Uitofp,
    Fptosi,
    Fptoui,
    Fpcast,
    Bitcast,
    Expect,
    IsDebugBuild,
    IsUncheckedBuild,
    SizeOf,
    StrideOf,
    AlignOf,
    IsTrivial,
    IsSameType,
    IntegerArgument,
    SelectPackElement,
    SelectedPackElement,
    AddressOfBorrowed,
    Advance,
    Element,
    LoadUnaligned,
    StoreUnaligned,
    Memcpy,
    Memmove,
    Memset,
    MatchBytes,
    TopBits,
    AllocateWithTail,
    TailPointer,
    EmptyStorage,
    IsUnique,
    Forget,
    FixLifetime,
    SharingMarker,

    // The rest are not declared in the library: only the optimizer makes them.
    /// `bytes -> raw pointer`: a slot for an object in the function's frame, marked free.
    ReserveObject,
    /// `slot, capacity`: the next instruction allocates in the slot if it is free and large enough. Implies `ConfineNext`.
    PlaceNext,
    /// What the next instruction allocates never reaches another thread.
    ConfineNext,
    /// `stored properties, elements -> owned object`, generic over the class and the element: an immortal object.
    StaticObject,
}

impl BuiltinOp {
    /// Whether the result depends on the operands alone, and nothing else happens.
    pub fn is_pure(self) -> bool {
        !matches!(
            self,
            Self::SelectPackElement
                | Self::SelectedPackElement
                | Self::AddressOfBorrowed
                | Self::LoadUnaligned
                | Self::StoreUnaligned
                | Self::Memcpy
                | Self::Memmove
                | Self::Memset
                | Self::MatchBytes
                | Self::TopBits
                | Self::AllocateWithTail
                | Self::IsUnique
                | Self::Forget
                | Self::FixLifetime
                | Self::SharingMarker
                | Self::ReserveObject
                | Self::PlaceNext
                | Self::ConfineNext
                | Self::StaticObject
        )
    }
}
