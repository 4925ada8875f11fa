//! Divides a program into parts that can be compiled at the same time. The division depends on the program alone.
//!
//! A function that is called from one place stays with its caller, in a *group*. A group whose object may be wanted
//! again, by another program or by the next build of this one, is a part by itself. The other groups, and the data,
//! are packed into a few large parts, which optimize a little better and compile a little faster.

use cranelift_entity::EntitySet;

use crate::graph::{Graph, Vertex};
use crate::{Linkage, Part, Program, Role, Symbol, Value};

/// In instructions. A larger function of the library gains little in its only caller, where it could not be reused.
const LARGEST_ADOPTED: usize = 400;
const LARGEST_GROUP: usize = 5_000;
/// The number of packed parts doubles each time that they hold four times this.
const SMALLEST_DIVIDED: usize = 5_000;

/// Whose objects are kept for later builds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Nothing,
    Library,
    Everything,
}

#[derive(Default)]
struct Group {
    members: Vec<Symbol>,
    size: usize,
}

impl Program {
    /// The constructor is in the first part.
    pub fn divide(&mut self, reuse: Reuse) -> Vec<Part> {
        let parts = Graph::new(self).parts(reuse);
        parts.iter().flat_map(Part::borrowed).for_each(|symbol| self.expose(symbol));
        parts
    }

    /// Lets these functions go in an object of their own, and all else in another.
    pub fn set_apart(&mut self, functions: &EntitySet<Symbol>) -> Part {
        let bodies = functions.iter().filter_map(|symbol| self.globals[symbol].function()).map(|it| &it.body);
        let used = bodies.flat_map(|body| body.used_values()).filter_map(Value::as_address).map(|(symbol, _)| symbol);
        let mut part = Part::defining(functions.iter());
        used.for_each(|symbol| _ = part.symbols.entry(symbol).or_insert(Role::Declared));
        part.symbols.keys().for_each(|&symbol| self.expose(symbol));
        part
    }

    /// Lets other objects refer to a symbol, by a name that no other program of the executable has.
    fn expose(&mut self, symbol: Symbol) {
        let global = &mut self.globals[symbol];
        if global.linkage.is_local() {
            let name = if global.name.is_empty() { &symbol.to_string() } else { &global.name };
            (global.name, global.linkage) = (format!("{name} in {}", self.name), Linkage::Hidden);
        }
    }
}

impl Graph<'_> {
    fn joins(&self, callee: Symbol, caller: Symbol, group: &Group) -> bool {
        let Vertex { size, calls, has_other_uses, .. } = self[callee];
        let is_adopted = self.is_library_code(callee) && !self.is_library_code(caller);
        calls == 1
            && !has_other_uses
            && self.is_worth_inlining(callee)
            && group.size + size <= LARGEST_GROUP
            && (!is_adopted || size <= LARGEST_ADOPTED)
    }

    /// In depth-first order from the exports, so that neighbours tend to call each other.
    fn groups(&self) -> Vec<Group> {
        let exports = self.program.globals.keys().filter(|&symbol| !self.global(symbol).linkage.is_local());
        let mut starts: Vec<Symbol> = exports.rev().chain(self.program.constructor).collect();
        let (mut groups, mut seen) = (Vec::new(), EntitySet::new());
        while let Some(start) = starts.pop() {
            let (mut group, mut pending) = (Group::default(), vec![start]);
            while let Some(symbol) = pending.pop() {
                if !self.global(symbol).is_defined() || !seen.insert(symbol) {
                    continue;
                }
                let is_member = !self.is_copied(symbol);
                group.size += self[symbol].size;
                group.members.extend(is_member.then_some(symbol));
                for &target in self[symbol].references.iter().rev() {
                    if is_member && self.joins(target, symbol, &group) { &mut pending } else { &mut starts }
                        .push(target);
                }
            }
            groups.extend((!group.members.is_empty()).then_some(group));
        }
        groups
    }

    fn parts(&self, reuse: Reuse) -> Vec<Part> {
        let is_reused = |group: &Group| match reuse {
            _ if self.program.constructor == Some(group.members[0]) => false,
            Reuse::Nothing => false,
            Reuse::Library => group.members.iter().all(|&member| self.is_library_code(member)),
            Reuse::Everything => self.global(group.members[0]).function().is_some(),
        };
        let (alone, others): (Vec<_>, Vec<_>) = self.groups().into_iter().partition(is_reused);
        let alone = alone.into_iter().map(|Group { members, .. }| {
            let is_local = |&member: &Symbol| self.global(member).linkage.is_local();
            let is_optional = self.is_inlinable(members[0]) && members.iter().all(is_local);
            Part { is_optional, ..self.part(members) }
        });
        packed(others).into_iter().map(|members| self.part(members)).chain(alone).collect()
    }
}

/// Lists of about equal size, of which only the first may be empty.
fn packed(groups: Vec<Group>) -> Vec<Vec<Symbol>> {
    let total: usize = groups.iter().map(|group| group.size).sum();
    let count = (total / SMALLEST_DIVIDED).checked_ilog(4).map_or(1, |doublings| 2 << doublings);
    let (mut lists, mut done, share) = (vec![Vec::new(); count], 0, total.div_ceil(count).max(1));
    for (index, Group { members, size }) in groups.into_iter().enumerate() {
        lists[if index == 0 { 0 } else { ((done + size / 2) / share).min(count - 1) }].extend(members);
        done += size;
    }
    lists.dedup_by(|later, _| later.is_empty());
    lists
}
