//! The files that pass between the steps.

use std::path::{Path, PathBuf};

use apus_lto::{Reference, Summary};
use apus_sil::FunctionId;
use apus_types::DeclId;
use serde::{Deserialize, Serialize, Serializer};
use ustr::Ustr;

use crate::failure::Outcome;
use crate::sealed::Format;

pub type Identity = [u8; 32];

/// Copies at once what serde would write byte by byte, in the same encoding.
fn as_bytes<S: Serializer>(bytes: &&[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

/// Module files: that of the module, with its SIL, and those of the C modules that it imports.
#[derive(Serialize, Deserialize)]
pub struct Sib {
    #[serde(serialize_with = "as_bytes")]
    pub module: &'static [u8],
    pub foreign: Vec<&'static [u8]>,
}

impl Format for Sib {
    const MAGIC: &'static [u8; 8] = b"APUSSIB\0";
    const NAME: &'static str = "a SIL file";
}

#[derive(Serialize, Deserialize)]
pub struct ModuleSummary {
    pub identity: Identity,
    /// As it was given to `-emit-sib`.
    pub sib: PathBuf,
    pub dependencies: Vec<(Ustr, Identity)>,
    pub own: Summary,
    pub foreign: Vec<(Identity, Summary)>,
}

impl Format for ModuleSummary {
    const MAGIC: &'static [u8; 8] = b"APUSSUM\0";
    const NAME: &'static str = "a module summary";
}

#[derive(Serialize, Deserialize)]
pub struct Merged {
    /// Every module of the program, each after its dependencies.
    pub modules: Vec<(Ustr, Identity)>,
    /// Those that get an object.
    pub parts: Vec<Part>,
    /// Sorted.
    pub instantiated: Vec<DeclId>,
    pub may_start_threads: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    pub module: Ustr,
    pub sib: PathBuf,
    /// The live functions that need no specializing, and whether each has one caller.
    pub linkable: Vec<(FunctionId, bool)>,
    /// The names of all its live functions, a line each.
    pub live: String,
}

impl Part {
    /// What its object defines for all. A function with one caller is compiled with that, wherever it is.
    pub fn linked(&self) -> impl Iterator<Item = FunctionId> {
        self.linkable.iter().filter(|(_, has_one_caller)| !has_one_caller).map(|&(function, _)| function)
    }
}

impl Format for Merged {
    const MAGIC: &'static [u8; 8] = b"APUSLTO\0";
    const NAME: &'static str = "a merged summary";
}

/// What a module's object tells the link step. It follows the end of the ELF file, where linkers do not look, and is
/// itself followed by its length and its magic.
#[derive(Serialize, Deserialize)]
pub struct Trailer {
    pub module: Ustr,
    /// The hash of the merged summary, which itself is only in the object of the first part.
    pub program: Identity,
    #[serde(serialize_with = "as_bytes")]
    pub merged: &'static [u8],
    #[serde(serialize_with = "as_bytes")]
    pub sib: &'static [u8],
    /// The position of the optimization level in `objects::LEVELS`.
    pub level: u8,
    pub runtime_stats: bool,
    pub debug_info: bool,
    /// The rest of the module's code, as objects that were compiled at the same time.
    pub parts: Vec<Vec<u8>>,
    pub references: Vec<Reference>,
}

impl Format for Trailer {
    const MAGIC: &'static [u8; 8] = b"APUSOBJ\0";
    const NAME: &'static str = "an object";
}

impl Trailer {
    pub fn append_to(&self, object: &mut Vec<u8>) {
        let encoded = self.encode();
        object.extend([&encoded[..], &(encoded.len() as u64).to_le_bytes(), Self::MAGIC].concat());
    }

    /// None for any other object.
    pub fn of(object: &'static [u8], path: &Path) -> Outcome<Option<Trailer>> {
        let Some((rest, length)) = object.strip_suffix(Self::MAGIC).and_then(|rest| rest.split_last_chunk()) else {
            return Ok(None);
        };
        Self::decode(&rest[rest.len().saturating_sub(u64::from_le_bytes(*length) as usize)..], path).map(Some)
    }
}
