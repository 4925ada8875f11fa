//! The backtracking search for a binding of every unknown.

use apus_types::Ty;

use super::choices::{Choice, Evidence};
use super::{Bindings, Inference, Use};

/// How many complete assignments are tried before the first is taken, for `check` to explain.
const ATTEMPTS: u32 = 64;

struct Search {
    /// The first complete assignment that did not hold.
    first: Option<Bindings>,
    attempts: u32,
}

impl Inference<'_> {
    /// The first solution or else, for `check` to explain, the first assignment that was tried.
    pub(super) fn search(&self) -> Bindings {
        let mut search = Search { first: None, attempts: 0 };
        self.solve(Bindings::default(), false, &mut search).or(search.first).unwrap_or_default()
    }

    /// Extends `bindings` to every name that has a choice. The result is verified only if a choice on the way
    /// `had_alternative`, as otherwise there is nothing else to try.
    fn solve(&self, bindings: Bindings, had_alternative: bool, search: &mut Search) -> Option<Bindings> {
        let choices = if bindings.0.len() == self.unknowns.len() { Vec::new() } else { self.choices(&bindings) };
        let Some(best) = choices.first() else {
            search.attempts += 1;
            if !had_alternative || self.is_solution(&bindings) {
                return Some(bindings);
            }
            search.first.get_or_insert(bindings);
            return None;
        };
        let mut types: Vec<Ty> = Vec::new();
        for choice in choices.iter().filter(|choice| choice.name == best.name) {
            if !types.contains(&choice.ty) && (types.is_empty() || best.evidence != Evidence::SameType) {
                types.push(choice.ty);
            }
        }
        let mut attempt = |ty: Ty| {
            if search.attempts >= ATTEMPTS {
                return None;
            }
            let mut next = bindings.clone();
            next.0.push((best.name, ty));
            self.solve(next, had_alternative || types.len() > 1, search)
        };
        let (chosen, solution) = types.iter().find_map(|&ty| Some((ty, attempt(ty)?)))?;
        // Nothing decides between overloads that each make a whole conformance, so the name stays unbound.
        let is_tied = |choice: &Choice| {
            choice.evidence == Evidence::OwnMember
                && choice.votes == best.votes
                && best.votes.decisive == 0
                && !choice.ty.has_pending()
        };
        let is_open = bindings.0.is_empty() && self.unknowns.len() == 1 && choices.iter().all(is_tied);
        let is_ambiguous =
            is_open && types.iter().skip_while(|&&ty| ty != chosen).skip(1).any(|&ty| attempt(ty).is_some());
        Some(if is_ambiguous { bindings } else { solution })
    }

    fn is_solution(&self, bindings: &Bindings) -> bool {
        let has_witness =
            |usage: &Use| usage.candidates.iter().any(|candidate| self.reading(usage, candidate, bindings).is_some());
        bindings.0.len() == self.unknowns.len()
            && self.constraints.iter().all(|&(requirement, signature)| self.holds(requirement, bindings, signature))
            && self.uses.iter().all(|usage| usage.candidates.is_empty() || has_witness(usage))
    }
}
