//! The constraint system, and propagation: everything that follows without guessing.

use std::rc::Rc;

use apus_typed as typed;
use apus_types::Ty;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::Shape;
use super::constraint::{Constraint, Kind, Outcome};
use super::facts::Facts;
use super::host::Host;
use super::rewrites::Rewrite;
use super::score::{Penalty, Score};
use super::search::Search;
use super::solution::{Record, Solution};
use super::statements::CheckedStatements;
use super::tree::{NodeId, Tree};
use super::variables::Variables;

pub struct System<'a> {
    pub host: &'a mut dyn Host,
    pub facts: Facts,
    pub tree: &'a Tree,
    pub vars: Variables,
    /// `Sendable` is taken on trust, since asking may need the type being inferred, unless it can choose an overload.
    pub weighs_sendable: bool,
    /// The type of each node. Those inside a closure are set anew whenever it meets a context.
    pub types: Vec<Ty>,
    /// The declaration that each node was last committed to.
    pub chosen: Vec<Option<&'static Shape>>,
    pub frame: Frame,
    pub search: Search,
    pub statements: Vec<CheckedStatements>,
    /// The local that stands for the contents of each existential operand that some attempt has opened.
    pub opened: FxHashMap<NodeId, typed::LocalId>,
    /// The result builder of the parameter for which a closure is being passed.
    pub builder: Option<(NodeId, Ty)>,
    /// What might make the tree solvable if it is not.
    pub rewrites: Vec<(NodeId, Rewrite)>,
}

/// What one attempt has found so far.
#[derive(Default)]
pub struct Frame {
    pub pending: Vec<Constraint>,
    pub records: Vec<(NodeId, Record)>,
    pub score: Score,
    /// The operands that have been solved ahead of the rest.
    pub parts: Vec<Rc<Solution>>,
}

impl<'a> System<'a> {
    pub fn new(host: &'a mut dyn Host, facts: Facts, tree: &'a Tree) -> Self {
        Self {
            host,
            facts,
            tree,
            vars: Variables::default(),
            weighs_sendable: false,
            types: vec![Ty::void(); tree.len()],
            chosen: vec![None; tree.len()],
            frame: Frame::default(),
            search: Search::new(tree.len()),
            statements: Vec::new(),
            opened: FxHashMap::default(),
            builder: None,
            rewrites: Vec::new(),
        }
    }

    pub fn type_of(&self, node: NodeId) -> Ty {
        self.vars.shallow(self.types[node.index()])
    }

    pub fn set_type(&mut self, node: NodeId, ty: Ty) {
        self.types[node.index()] = ty;
        self.record(node, Record::Type(ty));
    }

    pub fn record(&mut self, node: NodeId, record: Record) {
        self.frame.records.push((node, record));
    }

    pub fn penalize(&mut self, penalty: Penalty) {
        self.frame.score += penalty;
    }

    /// Keeps a constraint that cannot be decided yet.
    pub fn suspend(&mut self, node: NodeId, kind: Kind) -> Outcome {
        self.frame.pending.push(Constraint { node, kind });
        Ok(())
    }

    /// Retries the pending constraints until nothing changes. The order flips on each round, so that both what flows
    /// up an expression and what flows down it cross the whole of it in one.
    pub fn propagate(&mut self) -> Outcome {
        loop {
            let version = self.vars.version();
            for Constraint { node, kind } in std::mem::take(&mut self.frame.pending).into_iter().rev() {
                self.require(node, kind)?;
            }
            if self.vars.version() == version {
                self.merge_requirements()?;
            }
            if self.vars.version() == version || self.frame.pending.is_empty() {
                return Ok(());
            }
        }
    }

    /// Drops repeated conformances of a variable, and equates the results of its repeated associated types.
    fn merge_requirements(&mut self) -> Outcome {
        let mut conformances = FxHashSet::default();
        let mut members = FxHashMap::default();
        let mut equal = Vec::new();
        self.frame.pending.retain(|constraint| match constraint.kind {
            Kind::Conforms(ty, protocol) => conformances.insert((ty, protocol)),
            Kind::Associated { base, name, result } => {
                let earlier = members.insert((self.vars.shallow(base), name), result);
                equal.extend(earlier.map(|earlier| (constraint.node, earlier, result)));
                earlier.is_none()
            }
            _ => true,
        });
        equal.into_iter().try_for_each(|(node, a, b)| self.equate(node, a, b))
    }

    /// Decides a constraint, reduces it to simpler ones, or suspends it.
    pub fn require(&mut self, node: NodeId, kind: Kind) -> Outcome {
        self.search.steps += 1;
        match kind {
            Kind::Convert { from, to, how } => self.convert(node, from, to, how),
            Kind::InOutToPointer { place, to } => self.convert_inout(node, place, to),
            Kind::Conforms(ty, protocol) => self.conform(node, ty, protocol),
            Kind::ClassBound(ty) => self.require_class(node, ty),
            Kind::Literal(ty, literal) => self.require_literal(node, ty, literal),
            Kind::Associated { base, name, result } => match self.known_associated(node, base, name)? {
                Some(ty) => self.require_same(node, ty, result),
                None => self.suspend(node, kind),
            },
            Kind::Member { base } => self.require_member(node, base),
            Kind::Overload(overload) => self.require_overload(node, overload),
            Kind::Apply { callee } => self.require_call(node, callee),
            Kind::Derived { operand, result, rule } => self.derive(node, operand, result, rule),
            Kind::Unwrappable { declared, result } => self.require_unwrappable(node, declared, result),
            Kind::Closure => match self.vars.free(self.types[node.index()]) {
                Some(var) if self.vars.info(var).closure.is_some() => self.suspend(node, kind),
                _ => Ok(()),
            },
            Kind::Statements { .. } => self.suspend(node, kind),
            Kind::Expand { template, signature, args, result } => self.expand(node, template, signature, args, result),
            Kind::KeyPath { root, value } => self.require_key_path(node, root, value),
            Kind::Default { ty, .. } if self.vars.free(ty).is_some() => self.suspend(node, kind),
            Kind::Default { .. } => Ok(()),
        }
    }

    /// Calls `f` with every type that a constraint depends on or may bind.
    pub fn for_each_type(&self, constraint: &Constraint, f: &mut impl FnMut(Ty)) {
        let node = constraint.node;
        let mut call = |base: Option<Ty>| {
            base.into_iter().for_each(&mut *f);
            let access = self.tree.reference(node).and_then(|reference| reference.access);
            let arguments = self.tree.arguments(node).unwrap_or_default().iter().map(|argument| argument.value);
            access.into_iter().chain([node]).chain(arguments).for_each(|part| f(self.types[part.index()]));
        };
        match constraint.kind {
            Kind::Member { base } | Kind::Apply { callee: base } => call(Some(base)),
            Kind::Overload(ref overload) => call(overload.base),
            Kind::Conforms(ty, _) | Kind::ClassBound(ty) | Kind::Literal(ty, _) => f(ty),
            Kind::Convert { from: a, to: b, .. }
            | Kind::InOutToPointer { place: a, to: b }
            | Kind::Associated { base: a, result: b, .. }
            | Kind::Derived { operand: a, result: b, .. }
            | Kind::Unwrappable { declared: a, result: b }
            | Kind::Default { ty: a, default: b } => {
                f(a);
                f(b);
            }
            Kind::KeyPath { root, value } => {
                let path = self.tree.key_path(node);
                path.into_iter().flat_map(|path| &path.accesses).for_each(|access| f(self.types[access.index()]));
                [root, value, self.types[node.index()]].into_iter().for_each(f);
            }
            Kind::Expand { args, result, .. } => args.into_iter().chain([result]).for_each(f),
            Kind::Closure | Kind::Statements { .. } => {
                if let Kind::Statements { builder: Some(builder), .. } = constraint.kind {
                    f(builder);
                }
                f(self.types[node.index()]);
                self.tree.inputs(node).into_iter().for_each(|input| f(self.types[input.index()]));
            }
        }
    }
}
