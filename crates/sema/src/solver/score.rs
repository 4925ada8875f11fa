//! What a solution costs.

use std::ops::{Add, AddAssign, Sub};

/// Counts of each [`Penalty`], packed so that comparing the integers compares the gravest kind first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub struct Score(u128);

/// From the mildest to the gravest. The value is the position of its counter in a [`Score`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Penalty {
    UnappliedFunction = 0,
    ValueToPointer = 5,
    EmptyExistential = 11,
    ValueToOptional = 27,
    CollectionUpcast = 43,
    NonDefaultLiteral = 53,
    FunctionConversion = 73,
    AnyHashable = 81,
    ForceUnwrap = 93,
    MemberThroughOptional = 101,
    Disfavored = 111,
    /// A synchronous function in asynchronous code, or the reverse, when it has a twin that is not.
    WrongEffect = 116,
    /// A read-only declaration where one that can be set is wanted, or a collection literal that falls back to `Any`.
    LastResort = 119,
    Unavailable = 124,
}

/// The costs that share a counter with another.
impl Penalty {
    /// Tuples that are required to be the same differ in their labels.
    pub const LABEL_MISMATCH: Self = Self::UnappliedFunction;
    pub const NOT_SENDABLE: Self = Self::UnappliedFunction;
    pub const CLOSURE_IN_AUTOCLOSURE: Self = Self::ValueToPointer;
    pub const KEY_PATH_AS_FUNCTION: Self = Self::ValueToPointer;
    /// Between `Double` and `CGFloat`.
    pub const FLOAT_CONVERSION: Self = Self::AnyHashable;
    /// A mutating overload is used on a constant.
    pub const MUTATES_CONSTANT: Self = Self::Unavailable;
}

impl Score {
    pub const ZERO: Score = Score(0);
    pub const UNBOUNDED: Score = Score(u128::MAX);

    pub fn wraps_optionals(self) -> bool {
        let bits = Penalty::CollectionUpcast as u32 - Penalty::ValueToOptional as u32;
        self.0 >> Penalty::ValueToOptional as u32 & ((1 << bits) - 1) != 0
    }

    /// Whether nothing as grave as `penalty` was counted.
    pub fn is_milder_than(self, penalty: Penalty) -> bool {
        self < Score::from(penalty)
    }
}

impl From<Penalty> for Score {
    fn from(penalty: Penalty) -> Score {
        Score(1 << penalty as u32)
    }
}

impl Add for Score {
    type Output = Score;

    fn add(self, other: Score) -> Score {
        Score(self.0.saturating_add(other.0))
    }
}

impl Sub for Score {
    type Output = Score;

    fn sub(self, other: Score) -> Score {
        if self == Score::UNBOUNDED { self } else { Score(self.0.saturating_sub(other.0)) }
    }
}

impl AddAssign<Penalty> for Score {
    fn add_assign(&mut self, penalty: Penalty) {
        *self = *self + Score::from(penalty);
    }
}
