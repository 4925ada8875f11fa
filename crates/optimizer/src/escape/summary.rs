//! From the flows of functions that call each other to the fate of each one's objects.

use std::rc::Rc;
use std::sync::Arc;

use apus_sil::analysis::{Cfg, Dominators, natural_loops};
use apus_sil::{Block, Function, FunctionId, Loc};
use apus_types::DeclId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Node};
use super::{Escape, Escapes, Fate, How, Site};
use crate::inlining_policy;

/// Bounds the cost of each call. What lies deeper than this many sets escapes.
const MAX_SUMMARY_SETS: usize = 96;
/// Bounds the parameters, and the copies of a factory, that placing objects can add.
const MAX_HANDED_OUT: usize = 4;
/// Beside the work of a larger function, an allocation is not worth a second copy of its code.
const MAX_FACTORY_SIZE: usize = 400;

/// The flows of one function, except through the calls within its cycle.
pub struct Draft {
    pub function: Arc<Function>,
    pub graph: Graph,
    /// The parameters, then the result and the error.
    pub roots: Vec<Node>,
    pub sites: Vec<Site>,
    /// Each with what the call has for the callee's roots.
    pub cyclic_calls: Vec<(FunctionId, Vec<Node>, Loc)>,
    /// Where the function uses each property.
    pub properties: FxHashMap<DeclId, Loc>,
}

/// The functions of a cycle share one graph, in which all calls of one of them pass the same sets.
pub fn summarize(mut drafts: Vec<Draft>) -> Vec<(FunctionId, Escapes)> {
    let (mut graph, mut properties) = (Graph::default(), FxHashMap::default());
    for draft in &mut drafts {
        let moved = graph.absorb(std::mem::take(&mut draft.graph));
        let passed = draft.cyclic_calls.iter_mut().flat_map(|call| &mut call.1);
        let sites = draft.sites.iter_mut().map(|site| &mut site.node);
        draft.roots.iter_mut().chain(passed).chain(sites).for_each(|node| *node = moved(*node));
        properties.extend(draft.properties.drain());
    }
    let roots: FxHashMap<FunctionId, &[Node]> = drafts.iter().map(|it| (it.function.id, &it.roots[..])).collect();
    for &(callee, ref passed, loc) in drafts.iter().flat_map(|draft| &draft.cyclic_calls) {
        match roots.get(&callee).filter(|roots| roots.len() == passed.len()) {
            Some(roots) => passed.iter().zip(*roots).for_each(|(&ours, &theirs)| graph.unite(ours, theirs)),
            None => passed.iter().for_each(|&node| graph.mark(node, Escape::new(How::Call(callee), loc))),
        }
    }
    graph.spread_escapes(&properties);
    for draft in &drafts {
        for &deep in graph.reachable(&draft.roots).iter().skip(MAX_SUMMARY_SETS) {
            graph.mark(deep, Escape::new(How::Opaque, draft.function.loc));
        }
    }
    graph.spread_escapes(&properties);
    let graph = Rc::new(graph);
    drafts.into_iter().map(|draft| (draft.function.id, fates(draft, graph.clone()))).collect()
}

fn fates(draft: Draft, graph: Rc<Graph>) -> Escapes {
    let Draft { function, roots, sites: found, cyclic_calls, .. } = draft;
    let (interface, is_recursive) = (graph.reachable(&roots), !cyclic_calls.is_empty());
    let (mut sites, mut handed_out) = (Vec::new(), Vec::new());
    if !found.is_empty() {
        let cfg = Cfg::new(&function.body);
        let failing = cfg.failing_blocks(&function.body);
        let in_loop: FxHashSet<Block> =
            natural_loops(&cfg, &Dominators::new(&cfg)).into_iter().flat_map(|found| found.blocks).collect();
        // A slow path is no place to spend a slot or a copy of a function.
        let may_hand_out =
            !function.attributes.has_unique_result() && inlining_policy::size(&function.body) <= MAX_FACTORY_SIZE;
        for mut site in found.into_iter().filter(|site| !failing.contains(site.at.block)) {
            site.is_in_loop = in_loop.contains(&site.at.block);
            let fate = match graph.escape(site.node) {
                Some(escape) => Fate::Escapes(escape.clone()),
                None if !interface.contains(&graph.find(site.node)) => Fate::Local,
                None if may_hand_out && handed_out.len() < MAX_HANDED_OUT => {
                    handed_out.push(Site { bytes: site.bytes.filter(|_| !is_recursive && !site.is_in_loop), ..site });
                    Fate::HandedOut(Some(handed_out.len() - 1))
                }
                None => Fate::HandedOut(None),
            };
            sites.push((site, fate));
        }
    }
    Escapes { sites, handed_out, is_recursive, graph, roots, interface }
}
