//! The counts for each source position that `apus explain --run` reads.

/// What is counted for each site. The counts are a file of 64-bit numbers, with a row for each site and a column for
/// each of these. Row zero has what happened outside the program's code.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tally {
    Allocations,
    Retains,
    Atomics,
    Locks,
    DynamicCalls,
    AsyncFrames,
    Copies,
    UnspecializedCalls,
    Boxes,
}

impl Tally {
    pub const COLUMNS: usize = Self::Boxes as usize + 1;
    /// The environment variable that names the file.
    pub const FILE_VARIABLE: &core::ffi::CStr = c"APUS_SITE_COUNTS";
    /// The one that has a program with such a file print the totals of `-runtime-stats` too.
    pub const TOTALS_VARIABLE: &core::ffi::CStr = c"APUS_SITE_TOTALS";
}
