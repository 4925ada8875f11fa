//! Interprocedural escape analysis.
//!
//! Values that may refer to the same object are united in one set, in the manner of Steensgaard, with an edge for each
//! field so that what an object keeps to itself does not escape with its neighbours. An address has the set of what is
//! stored there. A function's summary is the part of its graph that its parameters and results reach; a call lays
//! that over the caller's sets, for every target of a dynamic call.
//!
//! Invariant: an object whose set does not escape is never seen by another thread; if no parameter or result reaches
//! the set either, the object dies before the function returns.
//!
//! Blind spots: the order of instructions, the direction of assignments, and functions that call each other in a
//! cycle, whose arguments escape. A call of a function value lets its arguments escape.

mod flows;
mod graph;

use std::rc::Rc;

use apus_sil::analysis::Position;
use apus_sil::{FunctionId, Loc};
pub use graph::{Escape, How};
use graph::{Graph, Node};

use crate::Optimizer;

/// An allocation that a function makes, itself or through a callee.
#[derive(Clone, Copy)]
pub struct Site {
    pub at: Position,
    /// When `at` is a call: which of the callee's `handed_out` sites this is.
    pub in_callee: Option<usize>,
    /// The size of a slot for it, unless one slot would do no good.
    pub bytes: Option<u32>,
    pub loc: Loc,
    node: Node,
}

#[derive(Clone, Copy)]
pub enum Fate {
    /// Dies before the function returns.
    Local,
    /// Reaches the caller, which decides. The number is the site's place in `handed_out`, if it found room there.
    HandedOut(Option<usize>),
    Escapes(Escape),
}

pub struct Escapes {
    pub sites: Vec<(Site, Fate)>,
    /// The sites whose objects only a parameter or result keeps alive.
    pub handed_out: Vec<Site>,
    graph: Graph,
    params: Vec<Node>,
    /// The result or yielded value, and the error.
    outputs: [Node; 2],
    /// What the parameters and outputs reach.
    interface: Vec<Node>,
}

impl Optimizer<'_> {
    /// None for a function with no body, or one in a cycle that is still being analyzed.
    pub(crate) fn escapes(&mut self, id: FunctionId) -> Option<Rc<Escapes>> {
        if let Some(known) = self.escapes.get(&id) {
            return known.clone();
        }
        self.escapes.insert(id, None);
        let function = self.optimized(id)?.function;
        let escapes = (!function.body.is_empty()).then(|| Rc::new(flows::analyze(self, &function)));
        self.escapes.insert(id, escapes.clone());
        escapes
    }
}
