//! The positions of `Optional`'s cases, as instructions number them.

pub const NONE: u32 = 0;
pub const SOME: u32 = 1;
