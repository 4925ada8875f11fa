//! The SIL optimizer. It works on demand and from the bottom up: a function is optimized when code generation, or a
//! caller being optimized, first asks for it.

mod deinits;
mod effects;
mod inlining_policy;
mod passes;
mod pipeline;
mod support;

use std::sync::Arc;

use apus_sil::{Function, FunctionId, Inlining, Program};
use apus_types::{Context, Substitutions};
use rustc_hash::FxHashMap;

use crate::deinits::Deinits;
pub use crate::deinits::declares_deinit;
use crate::effects::{Knowledge, summarize_imported};
use crate::passes::specialize_closures::{Variants, bind_closure};
use crate::passes::specialize_generics::{specialize, specialized_id};
use crate::pipeline::Pipeline;

/// Types that nest deeper than this are not specialized for.
const MAX_TYPE_DEPTH: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    None,
    Speed,
    Size,
    /// For speed, and without run-time checks.
    Unchecked,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Whether to run the verifier after every pass.
    pub verify: bool,
    pub disabled_passes: Vec<String>,
}

impl Options {
    fn disables(&self, pass: &str) -> bool {
        self.disabled_passes.iter().any(|disabled| disabled == pass)
    }
}

/// The functions of every module, as SILGen made them.
pub trait Source {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>>;
    /// The functions that C can call.
    fn exports(&self) -> Vec<FunctionId>;
    /// Whether `declares_deinit` held for any module.
    fn has_deinits(&self) -> bool;
}

#[derive(Clone)]
struct Optimized {
    function: Arc<Function>,
    size: usize,
    /// The functions that it calls and that were waiting for it to be optimized, itself included.
    cycle: Vec<FunctionId>,
}

pub struct Optimizer<'cx> {
    cx: &'cx Context,
    options: Options,
    source: Box<dyn Source + 'cx>,
    /// `None` for a function that does not exist, or is still being optimized.
    optimized: FxHashMap<FunctionId, Option<Optimized>>,
    knowledge: Knowledge,
    variants: Variants,
}

impl<'cx> Optimizer<'cx> {
    pub fn new(cx: &'cx Context, source: Box<dyn Source + 'cx>, options: Options) -> Self {
        let knowledge = Knowledge { summaries: FxHashMap::default(), deinits: Deinits::new(source.has_deinits()) };
        Self { cx, options, source, optimized: FxHashMap::default(), knowledge, variants: Variants::default() }
    }

    fn unoptimized(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        if let Some(variant) = self.variants.get(id).cloned() {
            let original = self.unoptimized(variant.original)?;
            return Some(Arc::new(bind_closure(self.cx, &original, id, &variant)));
        }
        let written = self.source.function(FunctionId { specialization: None, ..id })?;
        Some(id.specialization.map_or(written.clone(), |types| Arc::new(specialize(self.cx, &written, types))))
    }

    fn has_body(&mut self, id: FunctionId) -> bool {
        self.source
            .function(FunctionId { specialization: None, ..id })
            .is_some_and(|function| !function.body.is_empty())
    }

    fn has_semantics(&self, id: FunctionId, name: &str) -> bool {
        let done = self.optimized.get(&id).and_then(Option::as_ref);
        done.is_some_and(|done| done.function.attributes.semantics.is_some_and(|semantics| semantics == name))
    }

    /// Whether inlining `callee` would bring in a call that leads back to it and could be inlined in turn.
    fn would_unroll(&self, callee: &Optimized) -> bool {
        let is_finished = |id: &FunctionId| matches!(self.optimized.get(id), Some(Some(_)));
        callee.function.attributes.inlining == Inlining::Default
            && callee.size > inlining_policy::TINY
            && callee.cycle.iter().any(is_finished)
    }

    fn optimized(&mut self, id: FunctionId) -> Option<Optimized> {
        if let Some(known) = self.optimized.get(&id) {
            return known.clone();
        }
        self.optimized.insert(id, None);
        let mut function = self.unoptimized(id)?;
        if function.body.is_empty() {
            self.knowledge.summaries.insert(id, summarize_imported(&function));
        } else {
            function = Arc::new(Pipeline::run(self, Arc::unwrap_or_clone(function)));
        }
        let cycle = function
            .body
            .referenced_functions()
            .filter(|callee| matches!(self.optimized.get(callee), Some(None)))
            .collect();
        let optimized = Optimized { size: inlining_policy::size(&function.body), cycle, function };
        self.optimized.insert(id, Some(optimized.clone()));
        Some(optimized)
    }
}

impl Program for Optimizer<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        let function = self.optimized(id)?.function;
        Some(Pipeline::finish(self, function))
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        specialized_id(id, substitutions).filter(|_| self.options.level != Level::None && self.has_body(id))
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.source.exports()
    }
}
