//! The loans that each local holds at one point of a function.

use apus_diagnostics::Span;
use apus_typed::LocalId;
use apus_types::DeclId;
use indexmap::IndexMap;

use crate::checks::flow;

/// A local, or a stored property of one.
#[derive(Clone, PartialEq)]
pub(super) struct Path {
    /// `None` for a temporary value.
    pub root: Option<LocalId>,
    pub properties: Vec<DeclId>,
}

impl Path {
    pub fn whole(root: Option<LocalId>) -> Path {
        Path { root, properties: Vec::new() }
    }

    fn overlaps(&self, other: &Path) -> bool {
        self.root.is_some()
            && self.root == other.root
            && self.properties.iter().zip(&other.properties).all(|(a, b)| a == b)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Terms {
    /// Whatever the caller lent to this parameter.
    Inherited,
    Read,
    Write,
}

#[derive(Clone, PartialEq)]
pub(super) struct Loan {
    pub of: Path,
    pub terms: Terms,
    pub broken_at: Option<Span>,
}

pub(super) type Loans = Vec<Loan>;

#[derive(Clone, Default)]
pub(super) struct State {
    pub held: IndexMap<LocalId, Loans>,
}

impl State {
    /// On entry, each parameter holds what its caller lent it.
    pub fn on_entry(params: &[LocalId]) -> State {
        let inherited = |local| Loan { of: Path::whole(Some(local)), terms: Terms::Inherited, broken_at: None };
        State { held: params.iter().map(|&local| (local, vec![inherited(local)])).collect() }
    }

    pub fn break_loans(&mut self, at: Span, is_broken: impl Fn(&Loan) -> bool) {
        let loans = self.held.values_mut().flatten().filter(|loan| loan.terms != Terms::Inherited);
        loans.filter(|loan| is_broken(loan)).for_each(|loan| _ = loan.broken_at.get_or_insert(at));
    }

    /// Breaks the loans that an access to `path` conflicts with.
    pub fn touch(&mut self, path: &Path, access: Access, at: Span) {
        self.break_loans(at, |loan| path.overlaps(&loan.of) && (access == Access::Write || loan.terms == Terms::Write));
    }
}

/// Returns whether any is new.
pub(super) fn add_loans(held: &mut Loans, loans: Loans) -> bool {
    let before = held.len();
    for loan in loans {
        if !held.contains(&loan) {
            held.push(loan);
        }
    }
    held.len() > before
}

impl flow::State for State {
    fn join(&mut self, other: Self) -> bool {
        let mut has_changed = false;
        for (local, loans) in other.held {
            let is_known = self.held.contains_key(&local);
            has_changed |= add_loans(self.held.entry(local).or_default(), loans) && is_known;
        }
        has_changed
    }
}
