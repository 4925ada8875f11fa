//! One kind of cost at one place in the source.

use apus_abi::Tally;
use apus_sil::Loc;
use serde::Serialize;

use crate::sources::shown_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Box,
    Allocation,
    Copy,
    Retain,
    Atomic,
    Lock,
    DynamicCall,
    Unspecialized,
    AsyncFrame,
}

impl Kind {
    /// Each kind, with its column among the counts of a run.
    pub const ALL: [(Kind, Tally); Tally::COLUMNS] = [
        (Kind::Allocation, Tally::Allocations),
        (Kind::Retain, Tally::Retains),
        (Kind::Copy, Tally::Copies),
        (Kind::Atomic, Tally::Atomics),
        (Kind::Lock, Tally::Locks),
        (Kind::DynamicCall, Tally::DynamicCalls),
        (Kind::Unspecialized, Tally::UnspecializedCalls),
        (Kind::Box, Tally::Boxes),
        (Kind::AsyncFrame, Tally::AsyncFrames),
    ];

    pub fn noun(self) -> &'static str {
        match self {
            Kind::Allocation => "allocation",
            Kind::Retain => "retain",
            Kind::Copy => "copy",
            Kind::Atomic => "atomic",
            Kind::Lock => "lock",
            Kind::DynamicCall => "dynamic call",
            Kind::Unspecialized => "unspecialized call",
            Kind::Box => "box",
            Kind::AsyncFrame => "async frame",
        }
    }
}

/// What is known about a cost, apart from where it is.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    pub reason: String,
    /// The steps of an escape, the targets of a call, or the pieces of a function.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// A change to the source that would remove it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// The function of the library in which it happens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
}

impl Finding {
    pub fn new(reason: impl Into<String>) -> Finding {
        Finding { reason: reason.into(), ..Finding::default() }
    }

    pub fn advising(self, advice: impl Into<String>) -> Finding {
        Finding { advice: self.advice.or_else(|| Some(advice.into())), ..self }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Site {
    /// Empty for what the runtime does outside the program's code.
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub kind: Kind,
    pub removed: bool,
    #[serde(flatten)]
    pub finding: Finding,
    /// The function in whose source it is.
    pub function: String,
    /// How often it happened, after a run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// `file:line`, for a reader.
pub fn place(loc: Loc) -> String {
    loc.file.map_or("the library".to_owned(), |file| format!("{}:{}", shown_path(&file), loc.line))
}

/// `1,234,567`
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// The first few of some lines, and then how many are left out.
pub fn shortened(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most + 1 {
        let rest = lines.split_off(most).len();
        lines.push(format!("and {rest} more"));
    }
    lines
}
