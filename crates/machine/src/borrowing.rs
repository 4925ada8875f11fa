//! Which bodies of other parts a part may see, in order to inline them.
//!
//! LLVM optimizes each of those afresh in every part, whether or not it then inlines it. So a part sees only the chains
//! of calls that could all go in one call site: a function takes from the *room* what it costs beyond a call, and
//! leaves the rest to its callees.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::graph::{CALL_COST, Graph};
use crate::{Attribute, Part, Role, Symbol};

/// The cost that one call site may take on. It is twice what LLVM usually allows, since a body may yet shrink.
const ROOM: usize = 100;
/// In instructions.
const LARGEST_INLINABLE: usize = 250;
const LARGEST_HINTED_INLINABLE: usize = 400;

impl Graph<'_> {
    /// What is left of the room after a function is inlined. None if it does not fit.
    fn room_after(&self, symbol: Symbol, room: usize) -> Option<usize> {
        let cost = self[symbol].cost.saturating_sub(CALL_COST);
        let (largest, cost) = match self.has(symbol, Attribute::InlineHint) {
            true => (LARGEST_HINTED_INLINABLE, cost * 2 / 3),
            false => (LARGEST_INLINABLE, cost),
        };
        if !self.is_worth_inlining(symbol) || self[symbol].size > largest {
            return None;
        }
        room.checked_sub(cost)
    }

    pub fn is_inlinable(&self, symbol: Symbol) -> bool {
        self.room_after(symbol, ROOM).is_some()
    }

    /// The members, and then what they use, in the order of first use.
    pub fn part(&self, members: Vec<Symbol>) -> Part {
        let mut part = Part::defining(members);
        part.is_library = part.symbols.keys().all(|&member| self.is_library_code(member));
        // Data calls nothing, so its room is `None`, which is less than any other.
        let room_of = |member: Symbol| self.global(member).function().map(|_| ROOM);
        let mut pending: VecDeque<_> = part.symbols.keys().map(|&member| (member, room_of(member))).collect();
        let mut most_room: FxHashMap<_, _> = part.symbols.keys().map(|&member| (member, Some(ROOM))).collect();
        while let Some((symbol, room)) = pending.pop_front() {
            for &target in &self[symbol].references {
                let role = part.symbols.entry(target).or_insert(Role::Declared);
                let may_see = self.is_library_code(target) || !part.is_library;
                let (seen_as, left) = match room.and_then(|room| self.room_after(target, room)) {
                    _ if self.is_copied(target) => (Role::Defined, room),
                    Some(left) if may_see => (Role::Inlinable, Some(left)),
                    _ => continue,
                };
                if most_room.get(&target).is_none_or(|&most| most < left) {
                    *role = seen_as;
                    most_room.insert(target, left);
                    pending.push_back((target, left));
                }
            }
        }
        part
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Builder, Convention, Linkage, Module};

    /// Each function calls the next twice. Gives the roles of the others in the part of the first.
    fn roles_in_chain(length: usize) -> Vec<Role> {
        let module = Module::new("chain");
        let ty = module.void().function(&[]);
        let declare = |number: usize| module.add_function(&format!("f{number}"), ty, Convention::C, Linkage::Internal);
        let functions: Vec<_> = (0..length).map(declare).collect();
        for (number, function) in functions.iter().enumerate() {
            let builder = Builder::new(&module);
            builder.enter(module.add_block(function.pointer));
            functions.get(number + 1).iter().for_each(|&&next| (0..2).for_each(|_| _ = builder.call(next, &[])));
            builder.return_values(&[]);
        }
        let program = module.finish();
        let part = Graph::new(&program).part(vec![functions[0].pointer.symbol()]);
        part.symbols.into_values().skip(1).collect()
    }

    #[test]
    fn a_part_sees_a_short_chain_whole_and_only_the_start_of_a_long_one() {
        assert!(roles_in_chain(4) == [Role::Inlinable; 3]);
        let long = roles_in_chain(1_000);
        assert!(long.len() < 20 && long.last() == Some(&Role::Declared));
    }
}
