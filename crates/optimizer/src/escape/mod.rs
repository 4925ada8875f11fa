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
//! Blind spots: the order of instructions, the direction of assignments, and which call is which among functions that
//! call each other in a cycle. A call of a function value lets its arguments escape.

mod flows;
mod graph;
mod summary;

use std::rc::Rc;

use apus_sil::analysis::Position;
use apus_sil::{FunctionId, Loc};
pub use graph::{Escape, Hop, How};
use graph::{Graph, Node};

use rustc_hash::FxHashMap;
use summary::Draft;

use crate::Optimizer;
use crate::cycles::Cycles;

/// An allocation that a function makes, itself or through a callee.
#[derive(Clone, Copy)]
pub struct Site {
    pub at: Position,
    /// When `at` is a call: which of the callee's `handed_out` sites this is.
    pub in_callee: Option<usize>,
    /// The size of a slot for it, unless one slot would do no good.
    pub bytes: Option<u32>,
    pub loc: Loc,
    pub is_in_loop: bool,
    node: Node,
}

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
    pub is_recursive: bool,
    graph: Rc<Graph>,
    /// The parameters, then the result or yielded value, and the error.
    roots: Vec<Node>,
    /// What the roots reach.
    interface: Vec<Node>,
}

#[derive(Default)]
pub struct EscapeAnalysis {
    summaries: FxHashMap<FunctionId, Rc<Escapes>>,
    /// For the functions that are waiting for the rest of their cycle.
    drafts: FxHashMap<FunctionId, Draft>,
    cycles: Cycles,
}

impl Optimizer<'_> {
    /// None for a function with no body, or one in a cycle that is still being analyzed.
    pub(crate) fn escapes(&mut self, id: FunctionId) -> Option<Rc<Escapes>> {
        if self.escapes.cycles.is_open(id) {
            self.escapes.cycles.reach(id);
        } else if !self.escapes.summaries.contains_key(&id) {
            let function = Some(self.optimized(id)?.function).filter(|function| !function.body.is_empty())?;
            self.escapes.cycles.enter(id);
            let draft = flows::analyze(self, &function);
            let EscapeAnalysis { summaries, drafts, cycles } = &mut self.escapes;
            drafts.insert(id, draft);
            let group = cycles.leave(id).iter().filter_map(|member| drafts.remove(member)).collect();
            summaries.extend(summary::summarize(group).into_iter().map(|(id, escapes)| (id, Rc::new(escapes))));
        }
        self.escapes.summaries.get(&id).cloned()
    }
}
