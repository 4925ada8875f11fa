//! The independent parts of a system.
//!
//! After each guess, propagation runs and what remains is split into components that share no variable. Each is solved
//! alone, and its solution is remembered under a key that ignores the numbering of variables. A subexpression is
//! therefore solved once for each distinct context that its parent offers, not once for each path that leads there.

use std::rc::Rc;

use apus_types::{DeclId, Ty, TyFlags};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ustr::Ustr;

use super::constraint::{Constraint, Conversion, Kind};
use super::score::Score;
use super::search::Rejection;
use super::solution::Solution;
use super::system::System;
use super::tree::NodeId;
use super::variables::{Var, as_var};

/// Most expressions need a guess or two, and for those remembering costs more than it saves.
const ATTEMPTS_BEFORE_REUSE: usize = 12;

/// What came of solving a component before.
pub enum Remembered {
    Solved(Rc<Solution>),
    Failed,
    WorseThan(Score),
}

#[derive(PartialEq, Eq, Hash)]
pub enum KeyPart {
    Constraint(NodeId, std::mem::Discriminant<Kind>),
    Type(Ty),
    Conversion(Conversion),
    Requirement(Option<Var>, Demand, Ty),
    /// The position of a variable whose guess has failed.
    Postponed(usize),
    /// For each candidate of an overload, whether it has a handicap.
    Handicaps(Vec<bool>),
}

/// What a requirement asks of a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Demand {
    Conformance(DeclId),
    AssociatedType(Ustr),
}

#[derive(Default)]
pub struct Component {
    pub constraints: Vec<Constraint>,
    pub vars: IndexSet<Var, FxBuildHasher>,
}

impl System<'_> {
    /// Divides the pending constraints into groups that share no variable, in source order.
    pub fn split(&mut self) -> Vec<Component> {
        let mut pending = std::mem::take(&mut self.frame.pending);
        pending.sort_by_key(|constraint| constraint.node);
        let mut leaders: Vec<usize> = (0..pending.len()).collect();
        let mut first_uses: FxHashMap<Var, usize> = FxHashMap::default();
        let mut order = Vec::new();
        // Requirements come last, so that they do not affect the numbering of variables in a key.
        let is_requirement =
            |constraint: &Constraint| matches!(constraint.kind, Kind::Conforms(..) | Kind::Associated { .. });
        let (requirements, others): (Vec<_>, Vec<_>) =
            pending.iter().enumerate().partition(|(_, constraint)| is_requirement(constraint));
        for (index, constraint) in others.into_iter().chain(requirements) {
            self.for_each_type(constraint, &mut |ty| {
                self.vars.for_each_free(ty, &mut |var| {
                    let first = *first_uses.entry(var).or_insert_with(|| {
                        order.push((var, index));
                        index
                    });
                    let (a, b) = (leader(&mut leaders, first), leader(&mut leaders, index));
                    leaders[a.max(b)] = a.min(b);
                });
            });
        }
        let mut components: Vec<Component> = Vec::new();
        let mut homes = vec![0; pending.len()];
        for (index, constraint) in pending.into_iter().enumerate() {
            let leader = leader(&mut leaders, index);
            if leader == index {
                homes[index] = components.len();
                components.push(Component::default());
            }
            homes[index] = homes[leader];
            components[homes[index]].constraints.push(constraint);
        }
        for (var, index) in order {
            components[homes[index]].vars.insert(var);
        }
        components
    }

    pub fn solve(&mut self, component: &Component, bound: Score) -> Result<Rc<Solution>, Rejection> {
        let is_reused = self.search.attempts > ATTEMPTS_BEFORE_REUSE && !self.search.is_comparing;
        let key = is_reused.then(|| self.key(component));
        match key.as_ref().and_then(|key| self.search.remembered.get(key)) {
            Some(Remembered::Solved(solution)) if solution.score <= bound => return Ok(solution.clone()),
            Some(Remembered::Solved(_)) => return Err(Rejection::Outscored),
            Some(Remembered::WorseThan(score)) if bound <= *score => return Err(Rejection::Outscored),
            Some(Remembered::Failed) => return Err(Rejection::Failed),
            _ => {}
        }
        let found = self.branch(component, bound).map(Rc::new);
        if let Some(key) = key {
            let outcome = match &found {
                Ok(solution) => Remembered::Solved(solution.clone()),
                Err(Rejection::Failed) => Remembered::Failed,
                Err(Rejection::Outscored) => Remembered::WorseThan(bound),
            };
            self.search.remembered.insert(key, outcome);
        }
        found
    }

    fn key(&self, component: &Component) -> Vec<KeyPart> {
        let mut key = Vec::with_capacity(component.constraints.len() * 4);
        // Where a requirement came from has no bearing on the solution.
        let mut requirements = Vec::new();
        for constraint in &component.constraints {
            let renumber = |ty: Ty| {
                self.vars.resolve(ty).transform(TyFlags::VAR, &mut |part| {
                    Some(Ty::var(component.vars.get_index_of(&as_var(part)?)? as Var))
                })
            };
            match constraint.kind {
                Kind::Conforms(ty, protocol) => {
                    requirements.push((as_var(renumber(ty)), Demand::Conformance(protocol), renumber(ty)))
                }
                Kind::Associated { base, name, result } if self.vars.free(base).is_some() => {
                    requirements.push((as_var(renumber(base)), Demand::AssociatedType(name), renumber(result)))
                }
                _ => {
                    key.push(KeyPart::Constraint(constraint.node, std::mem::discriminant(&constraint.kind)));
                    if let Kind::Convert { how, .. } = constraint.kind {
                        key.push(KeyPart::Conversion(how));
                    }
                    if let Kind::Overload(overload) = &constraint.kind
                        && overload.candidates.iter().any(|candidate| candidate.handicap.is_some())
                    {
                        key.push(KeyPart::Handicaps(
                            overload.candidates.iter().map(|candidate| candidate.handicap.is_some()).collect(),
                        ));
                    }
                    self.for_each_type(constraint, &mut |ty| key.push(KeyPart::Type(renumber(ty))));
                }
            }
        }
        requirements.sort_by_key(|&(var, requirement, _)| (var, requirement));
        key.extend(requirements.into_iter().map(|(var, requirement, ty)| KeyPart::Requirement(var, requirement, ty)));
        let postponed = component.vars.iter().enumerate().filter(|(_, var)| self.vars.info(**var).is_postponed);
        key.extend(postponed.map(|(index, _)| KeyPart::Postponed(index)));
        key
    }
}

/// The first constraint of the group that `index` is in, by union-find.
fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}
