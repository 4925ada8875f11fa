//! The local names in scope.

use apus_typed::LocalId;
use apus_types::DeclId;
use rustc_hash::FxHashMap;
use ustr::Ustr;

#[derive(Clone, Copy)]
pub enum Meaning {
    Local(LocalId),
    /// A local function or type, which hides outer variables and is found by the resolver.
    Declaration(DeclId),
}

#[derive(Clone, Copy)]
struct Entry {
    name: Ustr,
    meaning: Meaning,
    /// The position of the entry that this one hides.
    hidden: Option<usize>,
}

#[derive(Default)]
pub struct Names {
    entries: Vec<Entry>,
    visible: FxHashMap<Ustr, usize>,
    /// Where the entries of the innermost scope begin.
    scope_start: usize,
}

/// What [`Names::leave`] needs to return to the outer scope.
pub struct OuterScope {
    start: usize,
    length: usize,
}

impl Names {
    pub fn enter(&mut self) -> OuterScope {
        let length = self.entries.len();
        OuterScope { start: std::mem::replace(&mut self.scope_start, length), length }
    }

    pub fn leave(&mut self, outer: OuterScope) {
        for entry in self.entries.drain(outer.length..).rev() {
            match entry.hidden {
                Some(position) => self.visible.insert(entry.name, position),
                None => self.visible.remove(&entry.name),
            };
        }
        self.scope_start = outer.start;
    }

    pub fn declare(&mut self, name: Ustr, meaning: Meaning) {
        let hidden = self.visible.insert(name, self.entries.len());
        self.entries.push(Entry { name, meaning, hidden });
    }

    pub fn get(&self, name: Ustr) -> Option<Meaning> {
        self.visible.get(&name).map(|&position| self.entries[position].meaning)
    }

    pub fn in_current_scope(&self, name: Ustr) -> Option<Meaning> {
        self.visible
            .get(&name)
            .filter(|&&position| position >= self.scope_start)
            .map(|&position| self.entries[position].meaning)
    }
}
