//! Finds the groups of functions that call each other, while a recursive walk visits them (Tarjan's algorithm).

use apus_sil::FunctionId;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub struct Cycles {
    /// The functions whose group is not complete, in the order of their visits.
    open: IndexSet<FunctionId, FxBuildHasher>,
    /// For each visit in progress, the earliest open function that it has reached.
    earliest: Vec<usize>,
}

impl Cycles {
    pub fn enter(&mut self, function: FunctionId) {
        self.earliest.push(self.open.insert_full(function).0);
    }

    pub fn is_open(&self, function: FunctionId) -> bool {
        self.open.contains(&function)
    }

    /// Records that the function being visited depends on `callee`.
    pub fn reach(&mut self, callee: FunctionId) {
        if let (Some(reached), Some(earliest)) = (self.open.get_index_of(&callee), self.earliest.last_mut()) {
            *earliest = reached.min(*earliest);
        }
    }

    /// Gives the group that this completes, callees first, or nothing while a caller belongs to it too.
    pub fn leave(&mut self, function: FunctionId) -> Vec<FunctionId> {
        let earliest = self.earliest.pop().expect("the function was entered");
        if self.open[earliest] == function {
            return self.open.drain(earliest..).rev().collect();
        }
        self.reach(self.open[earliest]);
        Vec::new()
    }
}
