//! The equivalence classes of a signature's type parameters: a congruence closure, expanded to a bounded depth.
//!
//! A node stands for all the type parameters known to be equal, and has an edge for each associated type mentioned
//! so far. *Expanding* a node adds the requirements of its protocols, which makes more nodes. Recursive protocols
//! make that endless, so only nodes as shallow as the signature's own requirements are expanded up front; a question
//! about a deeper one expands the path to it in a private copy. The shared graph never changes, so answers do not
//! depend on the order of questions. The blind spot is a fact about a node that only follows from the protocols of a
//! deeper node off its path.

use std::borrow::Cow;
use std::cmp::Ordering;

use smallvec::SmallVec;
use ustr::Ustr;

use super::Bounds;
use crate::memo::Nesting;
use crate::{Context, DeclFlags, DeclId, GenericSignature, List, Requirement, Ty, TyFlags, TyKind};

/// The length of `T.SubSequence.Indices`: parameters up to this length are always expanded.
const MINIMUM_EXPANSION: usize = 3;
/// Stops requirements that grow a concrete type without end.
const NODE_LIMIT: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
struct NodeId(u32);

#[derive(Clone)]
struct Node {
    /// The node that this one was merged into, or itself.
    leader: NodeId,
    /// The least type parameter in the class.
    anchor: Ty,
    members: SmallVec<[Member; 4]>,
    /// Closed under inheritance. The first `expanded` have had their requirements added.
    protocols: Vec<DeclId>,
    expanded: usize,
    concrete: Option<Ty>,
    superclass: Option<Ty>,
    is_class: bool,
}

#[derive(Clone, Copy)]
struct Member {
    name: Ustr,
    node: NodeId,
    /// Whether it has been equated with the witness of the concrete type or superclass.
    is_projected: bool,
}

#[derive(Clone)]
pub(super) struct Graph {
    nodes: Vec<Node>,
    roots: Vec<(Ty, NodeId)>,
    pending: Vec<Requirement>,
    /// Whether type witnesses may be consulted.
    projects: bool,
    conflict: Option<(Ty, Ty)>,
}

pub(super) struct Description {
    pub(super) anchor: Ty,
    /// Unreduced, like the superclass.
    pub(super) concrete: Option<Ty>,
    pub(super) bounds: Bounds,
}

impl Graph {
    pub(super) fn build(cx: &Context, signature: GenericSignature, projects: bool) -> Graph {
        let pending = signature.requirements.iter().rev().copied().collect();
        let mut graph = Graph { nodes: Vec::new(), roots: Vec::new(), pending, projects, conflict: None };
        graph.drain(cx);
        let mentioned = graph.nodes.iter().map(|node| node.anchor.depth()).max().unwrap_or(0);
        let limit = mentioned.max(MINIMUM_EXPANSION);
        graph.saturate(cx, |node| node.anchor.depth() <= limit);
        graph
    }

    pub(super) fn conflict(&self) -> Option<(Ty, Ty)> {
        self.conflict
    }

    pub(super) fn describe(&self, cx: &Context, ty: Ty) -> Description {
        let mut graph = Cow::Borrowed(self);
        let node = match self.find_settled(ty) {
            Some(node) => node,
            None => graph.to_mut().settle_path(cx, ty),
        };
        let node = graph.node(node);
        let bounds =
            Bounds { protocols: List::new(&node.protocols), superclass: node.superclass, is_class: node.is_class };
        Description { anchor: node.anchor, concrete: node.concrete, bounds }
    }

    /// The node of a type parameter, if it exists and nothing on the way to it is left to expand.
    fn find_settled(&self, ty: Ty) -> Option<NodeId> {
        let id = match *ty.kind() {
            TyKind::Member { base, name } => {
                self.node(self.find_settled(base)?).members.iter().find(|member| member.name == name)?.node
            }
            _ => self.roots.iter().find(|(param, _)| *param == ty)?.1,
        };
        let node = self.node(id);
        (node.concrete.is_some() || node.expanded == node.protocols.len()).then_some(id)
    }

    fn settle_path(&mut self, cx: &Context, ty: Ty) -> NodeId {
        if let TyKind::Member { base, .. } = *ty.kind() {
            self.settle_path(cx, base);
        }
        let id = self.node_of(ty);
        loop {
            self.saturate(cx, |_| false);
            if !self.expand(cx, id) {
                return id;
            }
        }
    }

    fn leader(&self, mut id: NodeId) -> NodeId {
        while self.nodes[id.0 as usize].leader != id {
            id = self.nodes[id.0 as usize].leader;
        }
        id
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[self.leader(id).0 as usize]
    }

    fn node_mut(&mut self, id: NodeId) -> &mut Node {
        let leader = self.leader(id);
        &mut self.nodes[leader.0 as usize]
    }

    fn add_node(&mut self, anchor: Ty) -> NodeId {
        let leader = NodeId(self.nodes.len() as u32);
        self.nodes.push(Node {
            leader,
            anchor,
            members: SmallVec::new(),
            protocols: Vec::new(),
            expanded: 0,
            concrete: None,
            superclass: None,
            is_class: false,
        });
        leader
    }

    /// The node of a type parameter, made if need be.
    fn node_of(&mut self, ty: Ty) -> NodeId {
        if let TyKind::Member { base, name } = *ty.kind() {
            let base = self.node_of(base);
            if let Some(member) = self.node(base).members.iter().find(|member| member.name == name) {
                return member.node;
            }
            let node = self.add_node(Ty::member(self.node(base).anchor, name));
            self.node_mut(base).members.push(Member { name, node, is_projected: false });
            return node;
        }
        self.roots.iter().find(|(param, _)| *param == ty).map(|&(_, node)| node).unwrap_or_else(|| {
            let node = self.add_node(ty);
            self.roots.push((ty, node));
            node
        })
    }

    /// Expands the chosen nodes, and projects the members of concrete ones, until nothing changes.
    fn saturate(&mut self, cx: &Context, should_expand: impl Fn(&Node) -> bool) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let mut index = 0;
            while index < self.nodes.len().min(NODE_LIMIT) {
                let id = NodeId(index as u32);
                if self.nodes[index].leader == id {
                    changed |= self.project(cx, id);
                    changed |= should_expand(self.node(id)) && self.expand(cx, id);
                }
                index += 1;
            }
        }
    }

    /// A concrete type meets its protocols' requirements by itself, so its node is never expanded.
    fn expand(&mut self, cx: &Context, id: NodeId) -> bool {
        let node = self.node_mut(id);
        if node.concrete.is_some() || node.expanded == node.protocols.len() {
            return false;
        }
        let anchor = node.anchor;
        let first = std::mem::replace(&mut node.expanded, node.protocols.len());
        let protocols = node.protocols[first..].to_vec();
        let mut rebase = |part: Ty| (part == Ty::protocol_self()).then_some(anchor);
        for protocol in protocols {
            self.node_mut(id).is_class |= cx.decl(protocol).has(DeclFlags::CLASS_BOUND);
            let requirements = cx.requirement_signature(protocol).into_iter();
            self.pending.extend(requirements.map(|r| r.map(|ty| ty.transform(TyFlags::PARAM, &mut rebase))));
        }
        self.drain(cx);
        true
    }

    /// Equates the members of a node that has a concrete type or a superclass with that type's witnesses.
    fn project(&mut self, cx: &Context, id: NodeId) -> bool {
        let projects = self.projects;
        let node = self.node_mut(id);
        let Some(base) = node.concrete.or(node.superclass).filter(|_| projects) else { return false };
        let anchor = node.anchor;
        let fresh =
            node.members.iter_mut().filter_map(|m| (!std::mem::replace(&mut m.is_projected, true)).then_some(m.name));
        let names: SmallVec<[Ustr; 4]> = fresh.collect();
        for &name in &names {
            if let Some(witness) = cx.concrete_member_type(base, name, GenericSignature::EMPTY) {
                self.pending.push(Requirement::SameType(Ty::member(anchor, name), witness));
            }
        }
        self.drain(cx);
        !names.is_empty()
    }

    fn drain(&mut self, cx: &Context) {
        let mut budget = NODE_LIMIT;
        while let Some(requirement) = self.pending.pop().filter(|_| budget > 0) {
            budget -= 1;
            if let Some(parts) = requirement.per_element() {
                self.pending.extend(parts);
                continue;
            }
            match requirement.map(|ty| self.without_concrete_bases(cx, ty)) {
                Requirement::SameType(left, right) => self.equate(cx, left, right),
                Requirement::Conforms(subject, protocol) if subject.is_type_parameter() => {
                    let id = self.node_of(subject);
                    self.add_protocols(cx, id, cx.protocol_closure(protocol));
                }
                Requirement::Conforms(subject, protocol) => self.assume_conditions(cx, subject, protocol),
                Requirement::Superclass(subject, class) if subject.is_type_parameter() => {
                    let id = self.node_of(subject);
                    self.add_superclass(cx, id, class);
                }
                Requirement::AnyObject(subject) if subject.is_type_parameter() => {
                    let id = self.node_of(subject);
                    self.node_mut(id).is_class = true;
                }
                Requirement::Superclass(..) | Requirement::AnyObject(_) | Requirement::SameShape(..) => {}
            }
        }
    }

    /// Resolves members such as `Array<T>.Element`.
    fn without_concrete_bases(&self, cx: &Context, ty: Ty) -> Ty {
        if ty.is_type_parameter() || !self.projects { ty } else { cx.reduce(ty, GenericSignature::EMPTY) }
    }

    fn add_protocols(&mut self, cx: &Context, id: NodeId, protocols: &[DeclId]) {
        for &protocol in protocols {
            let node = self.node_mut(id);
            if !node.protocols.contains(&protocol) {
                node.protocols.push(protocol);
                if let Some(concrete) = node.concrete {
                    self.assume_conditions(cx, concrete, protocol);
                }
            }
        }
    }

    /// `[T]: Equatable` can only hold if `T: Equatable` does.
    fn assume_conditions(&mut self, cx: &Context, ty: Ty, protocol: DeclId) {
        if self.projects
            && ty.has_param()
            && let Some((decl, args)) = ty.as_nominal()
            && let Some(conformance) = cx.nominal_conformance(decl, protocol).filter(|found| found.nominal == decl)
        {
            self.pending.extend(cx.conditional_requirements(conformance, args, GenericSignature::EMPTY));
        }
    }

    /// Keeps the more derived of two bounds.
    fn add_superclass(&mut self, cx: &Context, id: NodeId, class: Ty) {
        let node = self.node_mut(id);
        node.is_class = true;
        node.members.iter_mut().for_each(|member| member.is_projected = false);
        let known = *node.superclass.get_or_insert(class);
        let as_instance_of = |ty: Ty, other: Ty| cx.upcast(ty, other.nominal_decl()?, GenericSignature::EMPTY);
        if let Some(upcast) = as_instance_of(known, class) {
            self.pending.push(Requirement::SameType(upcast, class));
        } else if let Some(upcast) = as_instance_of(class, known) {
            node.superclass = Some(class);
            self.pending.push(Requirement::SameType(upcast, known));
        } else {
            self.add_conflict(known, class);
        }
    }

    fn add_conflict(&mut self, left: Ty, right: Ty) {
        if !(left.flags() | right.flags()).intersects(TyFlags::ERROR | TyFlags::PENDING) {
            self.conflict.get_or_insert((left, right));
        }
    }

    fn equate(&mut self, cx: &Context, left: Ty, right: Ty) {
        match (left.is_type_parameter(), right.is_type_parameter()) {
            _ if left == right => {}
            (true, true) => {
                let (left, right) = (self.node_of(left), self.node_of(right));
                self.merge(cx, left, right);
            }
            (true, false) => {
                let id = self.node_of(left);
                self.add_concrete(cx, id, right);
            }
            (false, true) => self.equate(cx, right, left),
            (false, false) => {
                let shape = |ty: Ty| ty.map_children(|_| Ty::void());
                if shape(left) != shape(right) {
                    return self.add_conflict(left, right);
                }
                let mut children: SmallVec<[Ty; 4]> = SmallVec::new();
                left.kind().for_each_child(|child| children.push(child));
                let mut children = children.into_iter();
                right.kind().for_each_child(|child| {
                    self.pending.extend(children.next().map(|other| Requirement::SameType(other, child)));
                });
            }
        }
    }

    fn add_concrete(&mut self, cx: &Context, id: NodeId, concrete: Ty) {
        if let Some(known) = self.node(id).concrete {
            return self.pending.push(Requirement::SameType(known, concrete));
        }
        if self.occurs(id, concrete) {
            return self.add_conflict(self.node(id).anchor, concrete);
        }
        let node = self.node_mut(id);
        node.concrete = Some(concrete);
        node.members.iter_mut().for_each(|member| member.is_projected = false);
        for protocol in node.protocols.clone() {
            self.assume_conditions(cx, concrete, protocol);
        }
    }

    /// Whether a concrete type contains the node's own class, which would make it infinite.
    fn occurs(&mut self, id: NodeId, ty: Ty) -> bool {
        let Some(_nesting) = Nesting::enter() else { return true };
        let mut found = false;
        ty.walk(&mut |part| {
            if part.is_type_parameter() && !found {
                let node = self.node_of(part);
                found = self.leader(node) == self.leader(id)
                    || self.node(node).concrete.is_some_and(|concrete| self.occurs(id, concrete));
            }
            part.has_param() && !part.is_type_parameter()
        });
        found
    }

    fn merge(&mut self, cx: &Context, left: NodeId, right: NodeId) {
        let (mut kept, mut lost) = (self.leader(left), self.leader(right));
        if kept == lost {
            return;
        }
        if compare(self.node(lost).anchor, self.node(kept).anchor) == Ordering::Less {
            std::mem::swap(&mut kept, &mut lost);
        }
        let old = self.node(lost).clone();
        self.nodes[lost.0 as usize].leader = kept;
        self.node_mut(kept).is_class |= old.is_class;
        self.add_protocols(cx, kept, &old.protocols);
        if let Some(class) = old.superclass {
            self.add_superclass(cx, kept, class);
        }
        if let Some(concrete) = old.concrete {
            self.add_concrete(cx, kept, concrete);
        }
        for member in old.members {
            let node = self.node_mut(kept);
            match node.members.iter().find(|known| known.name == member.name) {
                Some(&known) => self.merge(cx, known.node, member.node),
                None => node.members.push(Member { is_projected: false, ..member }),
            }
        }
        self.shorten_members(kept);
    }

    /// Restores the rule that an anchor is least, below a node whose anchor or members changed.
    fn shorten_members(&mut self, id: NodeId) {
        let node = self.node(id);
        let anchor = node.anchor;
        for member in node.members.clone() {
            let candidate = Ty::member(anchor, member.name);
            if compare(candidate, self.node(member.node).anchor) == Ordering::Less {
                self.node_mut(member.node).anchor = candidate;
                self.shorten_members(member.node);
            }
        }
    }
}

/// Orders type parameters: shorter first, then by generic parameter, then by the names of the members.
fn compare(left: Ty, right: Ty) -> Ordering {
    left.depth().cmp(&right.depth()).then_with(|| match (*left.kind(), *right.kind()) {
        (TyKind::Member { base, name }, TyKind::Member { base: other, name: other_name }) => {
            compare(base, other).then_with(|| name.as_str().cmp(other_name.as_str()))
        }
        (TyKind::Param { depth, index }, TyKind::Param { depth: other_depth, index: other_index }) => {
            (depth, index).cmp(&(other_depth, other_index))
        }
        _ => Ordering::Equal,
    })
}
