//! Sets of objects that cannot be told apart, and what each set refers to.

use apus_sil::{FunctionId, Loc};
use apus_types::DeclId;
use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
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
#[derive(Clone, Copy)]
pub struct Escape {
    pub how: How,
    pub loc: Loc,
}

#[derive(Clone, Copy)]
pub enum How {
    Global(DeclId),
    /// A C function, or one in a cycle of calls that is still being analyzed.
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
            kept.escape = kept.escape.or(gone.escape);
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

    pub fn escape(&self, node: Node) -> Option<Escape> {
        self.nodes[self.find(node)].escape
    }

    /// Whatever an escaping set refers to escapes too.
    pub fn spread_escapes(&mut self) {
        let mut pending: Vec<(Node, Escape)> =
            self.nodes.iter().filter_map(|(node, data)| Some((node, data.escape?))).collect();
        while let Some((node, escape)) = pending.pop() {
            for (_, target) in self.nodes[node].edges.clone() {
                if self.escape(target).is_none() {
                    self.mark(target, escape);
                    pending.push((self.find(target), escape));
                }
            }
        }
    }

    /// The sets that `roots` lead to without passing through one that escapes, nearest first.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Node>) -> Vec<Node> {
        let mut seen = EntitySet::new();
        let mut found: Vec<Node> =
            roots.into_iter().map(|root| self.find(root)).filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            next += 1;
            let targets = self.edges(node).iter().filter(|_| self.escape(node).is_none()).map(|edge| self.find(edge.1));
            found.extend(targets.filter(|&target| seen.insert(target)));
        }
        found
    }
}
