//! Definite initialization and use after consumption.
//!
//! While a function is emitted, each operation on memory that might hold no value is noted as an event. Once the
//! function is complete, a dataflow over the events reports misuse, decides which stores initialize and which
//! assign, and inserts the code that destroys whatever is initialized, with run-time flags where paths disagree.

mod diagnose;
mod rewrite;

use std::ops::Range;

use apus_diagnostics::{Diagnostics, Span};
use apus_sil::analysis::Cfg;
use apus_sil::{Block, Builder, LoadMode, Value};
use apus_types::{DeclId, TupleElement, Ty, TyFlags};
use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use fixedbitset::FixedBitSet;
use ustr::Ustr;

pub(crate) use rewrite::forget;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tracked(u32);
entity_impl!(Tracked);

/// How a variable divides into elements that are initialized separately.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Whole,
    /// One element, in this box, which the variable owns.
    Boxed(Value),
    /// An element for each field of a struct or tuple.
    Fields,
    /// Like `Fields`, for `self` in the deinitializer of a struct, which must not run again.
    Dying,
    /// `self` in a designated initializer: an element for each of these properties, one for the superclass's part,
    /// and one for the reference itself, which `super.init` consumes.
    Object(&'static [DeclId]),
}

pub(crate) struct Element {
    pub name: Ustr,
    pub is_let: bool,
    /// The field or property that it is, then its position in any tuples. Empty if it is the whole variable.
    pub path: Vec<u32>,
}

impl Element {
    /// The elements of a part of type `ty`: one for each element of a tuple, at any depth, or else the part itself.
    pub fn divide(self, ty: Ty) -> Vec<Element> {
        let Some(parts) = ty.as_tuple().filter(|parts| !parts.is_empty() && !ty.flags().contains(TyFlags::PACK)) else {
            return vec![self];
        };
        let part = |(index, part): (u32, &TupleElement)| {
            let name = format!("{}.{index}", self.name).as_str().into();
            Element { name, is_let: self.is_let, path: [&self.path[..], &[index]].concat() }.divide(part.ty)
        };
        (0..).zip(parts).flat_map(part).collect()
    }
}

pub(crate) struct Variable {
    pub address: Value,
    pub shape: Shape,
    pub name: Ustr,
    pub span: Span,
    /// Whether this is `self` in an initializer.
    pub is_being_built: bool,
    pub elements: Vec<Element>,
}

impl Variable {
    /// The elements within the part that a path leads to.
    pub fn within(&self, path: &[u32]) -> Range<usize> {
        let start = self.elements.partition_point(|element| element.path[..] < *path);
        start..start + self.elements[start..].partition_point(|element| element.path.starts_with(path))
    }

    pub fn address_of(&self, b: &mut Builder<'_>, path: &[u32]) -> Value {
        let (start, rest) = match (self.shape, path) {
            (Shape::Object(properties), [property, rest @ ..]) => {
                let object = b.load(self.address, LoadMode::Borrow);
                (b.property_addr(object, properties[*property as usize]), rest)
            }
            _ => (self.address, path),
        };
        rest.iter().fold(start, |address, &index| b.field_addr(address, index))
    }

    /// Where the elements of an object's superclass part and reference begin.
    pub fn inherited(&self) -> usize {
        self.elements.len() - 2
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Action {
    /// The elements hold nothing from here on.
    Clear,
    /// Whatever they hold is destroyed.
    Empty,
    /// They hold values from here on.
    Fill,
    Read,
    Modify,
    /// The next instruction is an initializing store, which becomes an assignment if it needs to.
    Assign,
    /// Likewise, for all of a `self` that is being built, constants included.
    Replace,
    Consume,
    /// They are the result of an initializer, or go back to the caller of a function.
    Return,
    /// They must hold values, since `super.init` is about to run.
    PassToSuper,
    /// They must hold nothing, since another initializer is about to fill them.
    Delegate,
    /// The next instruction is a false constant, which becomes true if they are sure to hold values.
    Ask,
    /// The variable's scope ends.
    Release,
}

struct Event {
    variable: Tracked,
    /// Positions among the variable's elements.
    elements: Range<usize>,
    action: Action,
    /// How many of the block's instructions come before it.
    position: usize,
    span: Span,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Empty,
    Full,
    /// Depends on the path taken.
    Either,
}

#[derive(Clone, PartialEq)]
struct State {
    may_be_full: FixedBitSet,
    may_be_empty: FixedBitSet,
}

impl State {
    fn status(&self, bit: usize) -> Status {
        match (self.may_be_full[bit], self.may_be_empty[bit]) {
            (true, true) => Status::Either,
            (true, false) => Status::Full,
            (false, _) => Status::Empty,
        }
    }
}

impl Action {
    /// Whether the elements hold values afterwards, if the action changes that.
    fn leaves_full(self) -> Option<bool> {
        match self {
            Self::Fill | Self::Assign | Self::Replace => Some(true),
            Self::Clear | Self::Empty | Self::Consume | Self::Release => Some(false),
            Self::Read | Self::Modify | Self::Return | Self::PassToSuper | Self::Delegate | Self::Ask => None,
        }
    }
}

/// An event with the status, just before it, of each of its elements.
struct Observed<'t> {
    event: &'t Event,
    before: Statuses,
}

/// Indexed like the elements of the variable.
struct Statuses {
    first: usize,
    all: Vec<Status>,
}

impl std::ops::Index<usize> for Statuses {
    type Output = Status;

    fn index(&self, element: usize) -> &Status {
        &self.all[element - self.first]
    }
}

impl std::ops::Index<Range<usize>> for Statuses {
    type Output = [Status];

    fn index(&self, elements: Range<usize>) -> &[Status] {
        &self.all[elements.start - self.first..elements.end - self.first]
    }
}

#[derive(Default)]
pub(crate) struct Tracker {
    /// Each with the number of its first element among all the function's.
    variables: PrimaryMap<Tracked, (Variable, usize)>,
    element_count: usize,
    /// The variables whose last values are never destroyed.
    abandoned: EntitySet<Tracked>,
    events: Vec<Event>,
    block_events: SecondaryMap<Block, Vec<usize>>,
}

impl Tracker {
    /// Starts to track a variable that holds nothing yet.
    pub fn declare(&mut self, b: &Builder<'_>, variable: Variable) -> Tracked {
        let first = self.element_count;
        self.element_count += variable.elements.len();
        let tracked = self.variables.push((variable, first));
        self.note(b, tracked, self.all(tracked), Action::Clear, Span::NONE);
        tracked
    }

    pub fn variable(&self, tracked: Tracked) -> &Variable {
        &self.variables[tracked].0
    }

    pub fn abandon(&mut self, tracked: Tracked) {
        self.abandoned.insert(tracked);
    }

    pub fn all(&self, tracked: Tracked) -> Range<usize> {
        0..self.variable(tracked).elements.len()
    }

    /// Notes an event at the builder's position.
    pub fn note(&mut self, b: &Builder<'_>, variable: Tracked, elements: Range<usize>, action: Action, span: Span) {
        self.block_events[b.block].push(self.events.len());
        self.events.push(Event { variable, elements, action, position: b.body.blocks[b.block].insts.len(), span });
    }

    pub fn resolve(&self, b: &mut Builder<'_>, cfg: &Cfg, diagnostics: &Diagnostics) {
        if self.variables.is_empty() {
            return;
        }
        let entries = self.solve(b, cfg);
        let observe = |&block: &Block| {
            let mut state = entries[block].clone()?;
            let observed = self.events_in(block).map(|event| {
                let first = self.variables[event.variable].1;
                let all = event.elements.clone().map(|element| state.status(first + element)).collect();
                let before = Statuses { first: event.elements.start, all };
                self.apply(event, &mut state);
                Observed { event, before }
            });
            Some((block, observed.collect::<Vec<_>>())).filter(|(_, observed)| !observed.is_empty())
        };
        let blocks: Vec<(Block, Vec<Observed<'_>>)> = cfg.order.iter().filter_map(observe).collect();
        diagnose::report(self, blocks.iter().flat_map(|(_, observed)| observed), diagnostics);
        rewrite::rewrite(self, &blocks, b);
    }

    fn events_in(&self, block: Block) -> impl Iterator<Item = &Event> {
        self.block_events[block].iter().map(|&index| &self.events[index])
    }

    fn apply(&self, event: &Event, state: &mut State) {
        if let Some(is_full) = event.action.leaves_full() {
            let first = self.variables[event.variable].1;
            let bits = first + event.elements.start..first + event.elements.end;
            state.may_be_full.set_range(bits.clone(), is_full);
            state.may_be_empty.set_range(bits, !is_full);
        }
    }

    /// The state on entry to each reachable block.
    fn solve(&self, b: &Builder<'_>, cfg: &Cfg) -> SecondaryMap<Block, Option<State>> {
        let none = FixedBitSet::with_capacity(self.element_count);
        let mut entries = SecondaryMap::<Block, Option<State>>::new();
        entries[cfg.order[0]] = Some(State { may_be_full: none.clone(), may_be_empty: none });
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order {
                let Some(mut state) = entries[block].clone() else { continue };
                self.events_in(block).for_each(|event| self.apply(event, &mut state));
                for &successor in b.body.successors(block) {
                    let mut merged = state.clone();
                    if let Some(known) = &entries[successor] {
                        merged.may_be_full.union_with(&known.may_be_full);
                        merged.may_be_empty.union_with(&known.may_be_empty);
                    }
                    changed |= entries[successor].as_ref() != Some(&merged);
                    entries[successor] = Some(merged);
                }
            }
        }
        entries
    }
}
