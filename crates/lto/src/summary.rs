//! What one module tells the merge.

use std::fmt;

use apus_sil::FunctionId;
use apus_types::{Callable, DeclId};
use serde::{Deserialize, Serialize};
use ustr::Ustr;

/// Something that a program may turn out to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Fact {
    /// Runs a function.
    Function(FunctionId),
    /// Calls through a slot of a vtable or a witness table.
    Slot(Callable),
    /// Has a type's metadata, as a generic argument, a metatype or a field that reflection can reach. For a struct or
    /// an enum, that is all it takes to use its tables on a value.
    Type(DeclId),
    /// Has an object of exactly this class.
    Instance(DeclId),
    /// Has an object of this class or of a subclass.
    Subtype(DeclId),
    /// Calls C code that might start a thread.
    Threads,
}

/// A position in [`Summary::facts`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FactId(pub(crate) u32);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Node {
    pub(crate) fact: Fact,
    /// The end of its name in [`Summary::names`], which begins where the previous one ends.
    pub(crate) name_end: u32,
    /// Likewise for its part of [`Summary::implied`].
    pub(crate) implied_end: u32,
}

/// `function` is live when both `owner` and `slot` hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TableEntry {
    pub(crate) owner: FactId,
    pub(crate) slot: FactId,
    pub(crate) function: FactId,
}

/// A few flat arrays, so that decoding one allocates next to nothing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summary {
    pub module: Ustr,
    pub(crate) facts: Vec<Node>,
    pub(crate) names: String,
    pub(crate) implied: Vec<FactId>,
    pub(crate) entries: Vec<TableEntry>,
    /// `main`, and what C can call.
    pub(crate) roots: Vec<FactId>,
    /// The module's own functions.
    pub(crate) defined: Vec<FactId>,
    /// The functions that have one copy and one convention, so that other modules can link against them.
    pub(crate) linkable: Vec<FactId>,
}

impl Summary {
    fn start(&self, id: FactId) -> (usize, usize) {
        let previous = id.0.checked_sub(1).map(|previous| &self.facts[previous as usize]);
        previous.map_or((0, 0), |node| (node.name_end as usize, node.implied_end as usize))
    }

    pub(crate) fn fact(&self, id: FactId) -> Fact {
        self.facts[id.0 as usize].fact
    }

    pub(crate) fn implied_by(&self, id: FactId) -> &[FactId] {
        &self.implied[self.start(id).1..self.facts[id.0 as usize].implied_end as usize]
    }

    pub(crate) fn name(&self, id: FactId) -> &str {
        &self.names[self.start(id).0..self.facts[id.0 as usize].name_end as usize]
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = FactId> + use<> {
        (0..self.facts.len() as u32).map(FactId)
    }

    pub(crate) fn describe(&self, id: FactId) -> String {
        let kind = match self.fact(id) {
            Fact::Function(_) => "function",
            Fact::Slot(_) => "slot",
            Fact::Type(_) => "type",
            Fact::Instance(_) => "instance of",
            Fact::Subtype(_) => "kind of",
            Fact::Threads => return "threads".into(),
        };
        format!("{kind} {}", self.name(id))
    }

    pub fn has_main(&self) -> bool {
        self.roots.iter().any(|&root| self.fact(root) == Fact::Function(apus_sil::Origin::Main.into()))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "module {}", self.module)?;
        for &root in &self.roots {
            writeln!(f, "root {}", self.describe(root))?;
        }
        for id in self.ids().filter(|&id| !self.implied_by(id).is_empty()) {
            writeln!(f, "{}", self.describe(id))?;
            self.implied_by(id).iter().try_for_each(|&implied| writeln!(f, "  uses {}", self.describe(implied)))?;
        }
        for entries in self.entries.chunk_by(|a, b| a.owner == b.owner) {
            writeln!(f, "tables for {}", self.describe(entries[0].owner))?;
            entries
                .iter()
                .try_for_each(|entry| writeln!(f, "  {}: {}", self.name(entry.slot), self.name(entry.function)))?;
        }
        Ok(())
    }
}
