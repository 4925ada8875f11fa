//! Large overload sets, indexed by the type of their first parameter, so that a call looks only at those it could use.

use std::rc::Rc;

use apus_types::{DeclId, Ty};
use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::facts::Facts;

/// Smaller sets are kept whole, which gives better errors.
const MIN_INDEXED: usize = 16;

pub struct OverloadSet {
    all: Rc<[Candidate]>,
    /// The positions of those whose first argument can only be of one nominal type.
    by_first: FxHashMap<DeclId, Vec<usize>>,
    others: Vec<usize>,
}

impl OverloadSet {
    pub fn new(facts: &Facts, decls: &[DeclId]) -> Self {
        let mut set = Self { all: facts.candidates(decls), by_first: FxHashMap::default(), others: Vec::new() };
        if decls.len() < MIN_INDEXED {
            return set;
        }
        for (position, candidate) in set.all.iter().enumerate() {
            let first =
                candidate.shape.parameters().filter(|params| !params.types.is_empty() && !params.is_omissible(0));
            let first = first.map(|params| params.types[0].argument_type()).filter(|&ty| {
                facts.has_no_subtypes(ty) && facts.pointer(ty).is_none() && facts.isolated_function(ty).is_none()
            });
            match first.and_then(Ty::nominal_decl) {
                Some(nominal) => set.by_first.entry(nominal).or_default().push(position),
                None => set.others.push(position),
            }
        }
        set
    }

    pub fn all(&self) -> &[Candidate] {
        &self.all
    }

    pub fn has_error(&self) -> bool {
        self.all.iter().any(|candidate| candidate.shape.ty.has_error())
    }

    /// The candidates for a call whose first argument has this type, in their order.
    pub fn taking(&self, first: Option<Ty>) -> Rc<[Candidate]> {
        let Some(nominal) = first.and_then(Ty::nominal_decl).filter(|_| !self.by_first.is_empty()) else {
            return self.all.clone();
        };
        let mut positions = [self.by_first.get(&nominal).map_or(&[][..], Vec::as_slice), &self.others].concat();
        positions.sort_unstable();
        positions.into_iter().map(|position| self.all[position]).collect()
    }
}
