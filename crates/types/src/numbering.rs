//! Gives each declaration the number that it had in the last build, so that what was compiled then can still name it.
//!
//! Nothing is wrong if a number passes to another declaration, since whatever is reused is first compared in full. The
//! one thing that must hold is that a type's cases and stored properties have ascending numbers.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::encoding::{encode, short_hash};
use crate::{Decl, DeclId, DeclKind};

/// By a hash of what tells a declaration from the others, then in order among those that are alike.
#[derive(Default, Serialize, Deserialize)]
pub struct Numbering {
    numbers: FxHashMap<u64, smallvec::SmallVec<[u32; 2]>>,
    /// No number from here on has ever been used.
    pub(crate) limit: u32,
}

pub(crate) struct Numberer {
    previous: Numbering,
    pub(crate) current: Numbering,
    /// The latest case or stored property of each type.
    last_field: FxHashMap<DeclId, u32>,
}

impl Numberer {
    pub(crate) fn new(previous: Numbering) -> Numberer {
        let current = Numbering { limit: previous.limit, ..Numbering::default() };
        Numberer { previous, current, last_field: FxHashMap::default() }
    }

    pub(crate) fn number(&mut self, decl: &Decl) -> u32 {
        let owner = decl.parent.filter(|_| decl.kind == DeclKind::Case || decl.storage.is_stored);
        // A field after a new one is new too.
        let after = owner.map(|owner| self.last_field.get(&owner));
        let labels: Vec<_> = decl.params.iter().map(|param| param.label).collect();
        let key = short_hash(&encode(&(decl.parent, decl.kind, decl.name, labels, decl.position.file, after)));
        let alike = self.current.numbers.entry(key).or_default();
        let old = self.previous.numbers.get(&key).and_then(|numbers| numbers.get(alike.len()).copied());
        let number = old.unwrap_or(self.current.limit);
        self.current.limit += u32::from(old.is_none());
        alike.push(number);
        self.last_field.extend(owner.map(|owner| (owner, number)));
        number
    }
}
