//! A solution: the facts about nodes that an attempt recorded, and what they cost.

use std::rc::Rc;

use apus_types::{DeclId, Substitutions, Ty};
use rustc_hash::FxHashMap;

use super::constraint::Route;
use super::score::Score;
use super::tree::NodeId;

/// A fact about a node that applying the solution needs.
#[derive(Clone, Copy)]
pub enum Record {
    Type(Ty),
    Choice(Choice),
    /// The node is an existential operand, and this is the type of its contents.
    Opened(Ty),
    /// The node names this type or integer argument: a member of its base, or the target of an `is`.
    NamedType(Ty),
    /// An index into [`System::statements`](super::system::System::statements).
    Statements(usize),
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub decl: DeclId,
    pub substitutions: Substitutions,
    /// The type of `self`, or its metatype, as the member sees it.
    pub base: Option<Ty>,
    pub route: Route,
}

#[derive(Default)]
pub struct Solution {
    pub score: Score,
    /// For the variables of the component.
    pub values: Vec<Ty>,
    pub records: Vec<(NodeId, Record)>,
    /// The solutions of the components that remained, and of the operands that were solved ahead.
    pub parts: Vec<Rc<Solution>>,
    /// The number of records, here and in the components.
    pub size: usize,
    /// A node for which another choice is just as good.
    pub ambiguity: Option<NodeId>,
}

impl Solution {
    pub fn types(&self) -> FxHashMap<NodeId, Ty> {
        let mut types = FxHashMap::default();
        self.for_each_record(&mut |node, record| {
            if let Record::Type(ty) = record {
                types.insert(node, ty);
            }
        });
        types
    }

    pub fn for_each_record(&self, f: &mut impl FnMut(NodeId, Record)) {
        self.records.iter().for_each(|&(node, record)| f(node, record));
        self.parts.iter().for_each(|part| part.for_each_record(f));
    }
}
