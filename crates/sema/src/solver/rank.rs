//! Choosing between solutions of equal score, by how specialized their declarations are.

use std::cmp::{Ordering, Reverse};

use apus_types::{DeclFlags, Known, ModuleId, Ty};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arguments::parameter_positions;
use super::candidates::{Candidate, Home, Shape};
use super::constraint::Overload;
use super::forms::without_optionals;
use super::solution::{Record, Solution};
use super::specialization::width;
use super::system::System;
use super::tree::{Argument, NodeId, NodeKind};

/// Sorting by specialization is quadratic, and only saves attempts.
const MAX_SORTED: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Preference {
    First,
    Second,
    Neither,
}

impl Preference {
    /// Prefers the one of which something is true, if it is not of both.
    fn of(first: bool, second: bool) -> Self {
        match (first, second) {
            (true, false) => Self::First,
            (false, true) => Self::Second,
            _ => Self::Neither,
        }
    }

    /// Prefers the lesser.
    fn by<T: Ord>(first: T, second: T) -> Self {
        match first.cmp(&second) {
            Ordering::Less => Self::First,
            Ordering::Greater => Self::Second,
            Ordering::Equal => Self::Neither,
        }
    }

    fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::Neither { next() } else { self }
    }
}

/// The last resort for declarations with as many generic parameters: the first that has more conformances wins.
fn more_constrained(a: &Shape, b: &Shape) -> Preference {
    let counts = |shape: &Shape| -> Vec<usize> {
        shape.signature.params.iter().map(|param| shape.protocols_of(param.ty()).len()).collect()
    };
    let (a, b) = (counts(a), counts(b));
    if a.len() == b.len() { Preference::by(b, a) } else { Preference::Neither }
}

/// The position of each argument's parameter, or of every parameter if the declaration is not called with them.
fn receiving_positions(shape: &Shape, arguments: Option<&[Argument]>) -> SmallVec<[u16; 4]> {
    let Some(parameters) = shape.parameters() else { return SmallVec::new() };
    match arguments.and_then(|arguments| parameters.match_arguments(arguments).ok()) {
        Some(matching) => parameter_positions(&matching).map(|position| position as u16).collect(),
        None => (0..parameters.types.len() as u16).collect(),
    }
}

fn is_variadic(shape: &Shape) -> bool {
    shape.params.unwrap_or_default().iter().any(|param| param.is_variadic || param.ty.is_pack_expansion())
}

impl System<'_> {
    /// The candidates, most promising first.
    pub fn order_candidates(&mut self, node: NodeId, overload: &Overload) -> Vec<Candidate> {
        let site = self.site(node, overload);
        let [int, double] = [Known::Int, Known::Double].map(|known| self.facts.known_type(known));
        let mut candidates = overload.candidates.to_vec();
        candidates.retain(|candidate| self.facts.is_accessible(candidate.shape.id));
        candidates.sort_by_cached_key(|&candidate| {
            let shape = candidate.shape;
            let fit = self.suitability(&site, candidate).map_or(0, |suitability| suitability.total);
            let first = shape.params.and_then(<[_]>::first).map(|param| param.ty);
            let is_open = !shape.signature.is_empty() && self.tree.is_operator(node);
            (
                shape.is_penalized() || candidate.handicap.is_some(),
                is_open,
                Reverse(fit),
                shape.is_generic(),
                first != Some(int),
                first != Some(double),
            )
        });
        if candidates.len() <= MAX_SORTED {
            for next in 1..candidates.len() {
                let shape = candidates[next].shape;
                let worse = (0..next).find(|&at| self.compare(node, shape, candidates[at].shape) == Preference::First);
                if let Some(at) = worse.filter(|_| !shape.is_penalized() && candidates[next].handicap.is_none()) {
                    candidates[at..=next].rotate_right(1);
                }
            }
        }
        candidates
    }

    /// Ranks two solutions that differ first in their choice for `node`.
    pub fn prefer(
        &mut self,
        node: NodeId,
        (a, first): (&'static Shape, &Solution),
        (b, second): (&'static Shape, &Solution),
    ) -> Preference {
        Preference::by(first.score, second.score)
            .or_else(|| self.compare(node, a, b))
            .or_else(|| self.compare_other_choices(node, first, second))
            .or_else(|| self.compare_types(first, second))
            .or_else(|| more_constrained(a, b))
            .or_else(|| {
                // Which of two equally good library functions or requirements is called makes no difference.
                let is_harmless = |shape: &Shape| shape.id.module == ModuleId::SWIFT || shape.home == Home::Protocol;
                let is_determined = a.ty == b.ty || a.params.is_none() || self.operand_types(node).is_some();
                Preference::of(is_harmless(a) && is_harmless(b) && is_determined, false)
            })
    }

    fn compare_other_choices(&mut self, site: NodeId, first: &Solution, second: &Solution) -> Preference {
        let mut choices = FxHashMap::default();
        first.for_each_record(&mut |node, record| {
            if let Record::Choice(choice) = record {
                choices.insert((node, choice.route), choice.decl);
            }
        });
        let mut differences = Vec::new();
        second.for_each_record(&mut |node, record| {
            if let Record::Choice(choice) = record {
                let other = choices.get(&(node, choice.route)).filter(|&&other| node != site && other != choice.decl);
                differences.extend(other.map(|&other| (node, other, choice.decl)));
            }
        });
        let preferences: Vec<_> = differences
            .into_iter()
            .map(|(node, a, b)| self.compare(node, self.facts.shape(a), self.facts.shape(b)))
            .collect();
        let wins = |side| Reverse(preferences.iter().filter(|&&preference| preference == side).count());
        Preference::by(wins(Preference::First), wins(Preference::Second))
    }

    /// Prefers the solution whose types are narrower: a subclass, what an existential would hold, a concrete type.
    fn compare_types(&self, first: &Solution, second: &Solution) -> Preference {
        let is_narrower = |a: Ty, b: Ty| {
            let (a, b) = (a.as_function().map_or(a, |f| f.result), b.as_function().map_or(b, |f| f.result));
            a != b
                && (b.is_existential() && !a.is_existential()
                    || b.is_abstract() && a.nominal_decl().is_some()
                    || b.nominal_decl().is_some_and(|class| self.facts.upcast(a, class) == Some(b)))
        };
        let pairs = || first.values.iter().copied().zip(second.values.iter().copied());
        Preference::of(pairs().any(|(a, b)| is_narrower(a, b)), pairs().any(|(a, b)| is_narrower(b, a)))
    }

    /// Which of two declarations is the better for a node that can use either.
    pub fn compare(&mut self, node: NodeId, a: &'static Shape, b: &'static Shape) -> Preference {
        let arguments = self.tree.arguments(node);
        let (of_a, of_b) = (receiving_positions(a, arguments), receiving_positions(b, arguments));
        let pairs = |x: &[u16], y: &[u16]| x.iter().copied().zip(y.iter().copied()).collect();
        let slack = |shape: &Shape, positions: &[u16]| (width(shape, positions.iter().copied()), is_variadic(shape));
        let module = self.facts.cx.module();
        let drawbacks = |shape: &Shape| {
            [DeclFlags::FAILABLE, DeclFlags::CONVENIENCE, DeclFlags::DEPRECATED].map(|flag| shape.decl.has(flag))
        };
        Preference::of(
            self.is_as_specialized(node, a, b, pairs(&of_a, &of_b)),
            self.is_as_specialized(node, b, a, pairs(&of_b, &of_a)),
        )
        .or_else(|| {
            if a.decl.kind == b.decl.kind {
                Preference::by(slack(a, &of_a), slack(b, &of_b))
            } else {
                Preference::Neither
            }
        })
        .or_else(|| self.compare_for_implicit_member(node, a, b))
        .or_else(|| Preference::by(self.misfit_closures(node, a, &of_a), self.misfit_closures(node, b, &of_b)))
        .or_else(|| Preference::by(a.id.module != module, b.id.module != module))
        .or_else(|| Preference::by(drawbacks(a), drawbacks(b)))
        .or_else(|| self.compare_imports(a, b))
        .or_else(|| Preference::by(a.is_in_protocol(), b.is_in_protocol()))
        .or_else(|| {
            // Of two variadic functions that are given nothing, the one without a label is meant.
            let is_given_nothing = is_variadic(a) && arguments.is_some_and(<[_]>::is_empty);
            let is_unlabeled = |shape: &Shape| is_given_nothing && shape.decl.labels().eq([None]);
            Preference::of(is_unlabeled(a), is_unlabeled(b))
        })
    }

    /// In `x * .pi`, the member is looked up in the type of `x`.
    fn compare_for_implicit_member(&self, node: NodeId, a: &Shape, b: &Shape) -> Preference {
        let is_implicit = |operand: &Argument| matches!(self.tree[operand.value].kind, NodeKind::ImplicitChain { .. });
        let applies =
            self.tree.is_operator(node) && self.tree.arguments(node).unwrap_or_default().iter().any(is_implicit);
        Preference::of(applies && a.is_symmetric(), applies && b.is_symmetric())
    }

    /// A module is loaded after those that it imports, and hides what it declares again.
    fn compare_imports(&self, a: &Shape, b: &Shape) -> Preference {
        let position = |shape: &Shape| self.facts.cx.imports().position(|file| file.id() == shape.id.module);
        let is_hiding = a.ty == b.ty || [a, b].iter().any(|shape| shape.id.module == ModuleId::SWIFT);
        if is_hiding { Preference::by(position(b), position(a)) } else { Preference::Neither }
    }

    /// How many closures are passed for something other than a function with as many parameters.
    fn misfit_closures(&self, node: NodeId, shape: &Shape, positions: &[u16]) -> usize {
        let arguments = self.tree.arguments(node).unwrap_or_default().iter().zip(positions);
        let misfits = arguments.filter(|&(argument, &position)| {
            let param = shape.params.unwrap_or_default()[usize::from(position)];
            let count = without_optionals(param.argument_type()).as_function().map(|function| function.params.len());
            self.tree
                .closure(argument.value)
                .is_some_and(|closure| closure.key_path.is_none() && count != Some(closure.params.len()))
        });
        misfits.count()
    }
}
