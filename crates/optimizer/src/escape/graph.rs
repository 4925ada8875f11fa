//! Sets of objects that cannot be told apart, and what each set refers to.

use std::rc::Rc;

use apus_sil::{FunctionId, Loc};
use apus_types::{DeclId, ModuleId};
use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node(u32);
entity_impl!(Node);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    /// A field of a struct or tuple, a payload, or a capture.
    Part(u32),
    Property(DeclId),
    /// What a box, an existential or a pointer holds.
    Contents,
    /// The pointer to an object's trailing storage.
    Tail,
}

/// Why something is within reach of code that the analysis cannot see.
#[derive(Clone)]
pub struct Escape {
    pub how: How,
    pub loc: Loc,
    /// The first of the steps by which it gets there.
    pub route: Option<Rc<Step>>,
}

pub struct Step {
    pub hop: Hop,
    pub loc: Loc,
    pub next: Option<Rc<Step>>,
}

#[derive(Clone, Copy)]
pub enum Hop {
    PassedTo(FunctionId),
    HeldBy(DeclId),
}

impl Escape {
    pub fn new(how: How, loc: Loc) -> Self {
        Self { how, loc, route: None }
    }

    /// The same escape, for something that is one step further from it. Steps inside the library are left out.
    pub fn after(&self, hop: Hop, loc: Loc) -> Self {
        let step = loc.file.map(|_| Rc::new(Step { hop, loc, next: self.route.clone() }));
        Self { route: step.or_else(|| self.route.clone()), ..*self }
    }
}

#[derive(Clone, Copy)]
pub enum How {
    Global(DeclId),
    /// A C function.
    Call(FunctionId),
    DynamicCall,
    Weak,
    /// A cast, a reinterpretation of its bits, or anything else that loses track of it.
    Opaque,
}

#[derive(Clone, Default)]
struct NodeData {
    merged_into: Option<Node>,
    escape: Option<Escape>,
    edges: SmallVec<[(Edge, Node); 2]>,
}

#[derive(Clone, Default)]
pub struct Graph {
    nodes: PrimaryMap<Node, NodeData>,
}

impl Graph {
    pub fn add(&mut self) -> Node {
        self.nodes.push(NodeData::default())
    }

    pub fn find(&self, mut node: Node) -> Node {
        while let Some(next) = self.nodes[node].merged_into {
            node = next;
        }
        node
    }

    pub fn follow(&mut self, node: Node, edge: Edge) -> Node {
        let node = self.find(node);
        self.nodes[node].edges.iter().find(|known| known.0 == edge).map(|known| known.1).unwrap_or_else(|| {
            let target = self.add();
            self.nodes[node].edges.push((edge, target));
            target
        })
    }

    pub fn edges(&self, node: Node) -> &[(Edge, Node)] {
        &self.nodes[self.find(node)].edges
    }

    pub fn unite(&mut self, a: Node, b: Node) {
        let mut pending = vec![(a, b)];
        while let Some((a, b)) = pending.pop() {
            // Keeping the older node keeps chains short, since new values mostly join old sets.
            let (a, b) = (self.find(a), self.find(b));
            let (kept, gone) = if a.0 < b.0 { (a, b) } else { (b, a) };
            if kept == gone {
                continue;
            }
            let gone =
                std::mem::replace(&mut self.nodes[gone], NodeData { merged_into: Some(kept), ..NodeData::default() });
            let kept = &mut self.nodes[kept];
            kept.escape = kept.escape.take().or(gone.escape);
            for (edge, target) in gone.edges {
                match kept.edges.iter().find(|known| known.0 == edge) {
                    Some(known) => pending.push((known.1, target)),
                    None => kept.edges.push((edge, target)),
                }
            }
        }
    }

    pub fn mark(&mut self, node: Node, escape: Escape) {
        let node = self.find(node);
        self.nodes[node].escape.get_or_insert(escape);
    }

    pub fn escape(&self, node: Node) -> Option<&Escape> {
        self.nodes[self.find(node)].escape.as_ref()
    }

    /// Whatever an escaping set refers to escapes too. `properties` has the positions to report.
    pub fn spread_escapes(&mut self, properties: &FxHashMap<DeclId, Loc>) {
        let mut pending: Vec<(Node, Escape)> =
            self.nodes.iter().filter_map(|(node, data)| Some((node, data.escape.clone()?))).collect();
        while let Some((node, escape)) = pending.pop() {
            for (edge, target) in self.nodes[node].edges.clone() {
                if self.escape(target).is_some() {
                    continue;
                }
                let escape = match edge {
                    Edge::Property(property) if property.module != ModuleId::SWIFT => {
                        escape.after(Hop::HeldBy(property), properties.get(&property).copied().unwrap_or(escape.loc))
                    }
                    _ => escape.clone(),
                };
                self.mark(target, escape.clone());
                pending.push((self.find(target), escape));
            }
        }
    }

    /// Adds the sets of another graph. Gives the function from their old numbers to the new.
    pub fn absorb(&mut self, other: Graph) -> impl Fn(Node) -> Node + use<> {
        let first = self.nodes.len() as u32;
        let moved = move |node: Node| Node(node.0 + first);
        for (_, mut data) in other.nodes {
            let targets = data.edges.iter_mut().map(|edge| &mut edge.1);
            targets.chain(&mut data.merged_into).for_each(|node| *node = moved(*node));
            self.nodes.push(data);
        }
        moved
    }

    /// The sets that `roots` lead to without passing through one that escapes, nearest first.
    pub fn reachable(&self, roots: &[Node]) -> Vec<Node> {
        let mut seen = EntitySet::new();
        let mut found: Vec<Node> =
            roots.iter().map(|&root| self.find(root)).filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            next += 1;
            let targets = self.edges(node).iter().filter(|_| self.escape(node).is_none()).map(|edge| self.find(edge.1));
            found.extend(targets.filter(|&target| seen.insert(target)));
        }
        found
    }
}
