//! The functions optimized so far, and what is known about them.

use std::rc::Rc;
use std::sync::Arc;

use apus_sil::{Call, Callee, Function, FunctionId, Program, Typing};
use apus_types::{Callable, Context, DeclId, Entry, Substitutions};
use rustc_hash::FxHashMap;

use crate::cycles::Cycles;
use crate::deinits::Deinits;
use crate::effects::{Knowledge, summarize_imported};
use crate::escape::EscapeAnalysis;
use crate::passes::match_conventions::misfit_params;
use crate::passes::specialize_generics::{Specializations, specialize};
use crate::passes::unroll_packs::unroll_packs;
use crate::pipeline::Pipeline;
use crate::remarks::{Remark, Remarks};
use crate::variants::{Change, Variant, Variants, apply_change};
use crate::{Level, Options, Source, inlining_policy, targets};

/// Stops a recursive function from making variants of itself for ever.
const MAX_NESTED_VARIANTS: usize = 3;

#[derive(Clone)]
pub(crate) struct Optimized {
    pub function: Arc<Function>,
    pub size: usize,
    /// The parameters that would be better with the other convention.
    pub misfits: Rc<[usize]>,
    /// The functions that it calls and that were waiting for it to be optimized, itself included.
    cycle: Rc<[FunctionId]>,
}

pub struct Optimizer<'cx> {
    pub(crate) cx: &'cx Context,
    pub(crate) options: Options,
    pub(crate) source: Box<dyn Source + 'cx>,
    pub(crate) knowledge: Knowledge,
    pub(crate) variants: Variants,
    pub(crate) escapes: EscapeAnalysis,
    pub(crate) remarks: Option<Remarks>,
    /// `None` for a function that does not exist, or is still being optimized.
    optimized: FxHashMap<FunctionId, Option<Optimized>>,
    cycles: Cycles,
    specializations: Specializations,
    has_met_async: bool,
}

impl<'cx> Optimizer<'cx> {
    pub fn new(cx: &'cx Context, source: Box<dyn Source + 'cx>, options: Options) -> Self {
        let (summaries, targets, variants, escapes, optimized, specializations) = Default::default();
        let knowledge = Knowledge { summaries, targets, deinits: Deinits::new(source.has_deinits()) };
        let remarks = options.remarks.then(Remarks::default);
        Self {
            cx,
            options,
            source,
            knowledge,
            variants,
            escapes,
            remarks,
            optimized,
            cycles: Cycles::default(),
            specializations,
            has_met_async: false,
        }
    }

    /// About the functions handed out so far, if the options ask for remarks.
    pub fn remarks(&self) -> Vec<Remark> {
        self.remarks.as_ref().map(Remarks::sorted).unwrap_or_default()
    }

    pub(crate) fn unoptimized(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        if let Some(Variant { original, change }) = self.variants.get(id).cloned() {
            // Starting from optimized code saves time, but a recursive call in it would still name the original.
            let done = self.optimized.get(&original).cloned().flatten().filter(|done| done.cycle.is_empty());
            let original = done.map(|done| done.function).or_else(|| self.unoptimized(original))?;
            return Some(Arc::new(apply_change(self.cx, &original, id, &change)));
        }
        let written = self.source.function(FunctionId { specialization: None, ..id })?;
        match id.specialization {
            None => Some(written),
            Some(types) if written.signature.generics.has_packs() => {
                unroll_packs(self.cx, &written, types).map(Arc::new)
            }
            Some(types) => Some(Arc::new(specialize(self.cx, &written, types))),
        }
    }

    pub(crate) fn optimized(&mut self, id: FunctionId) -> Option<Optimized> {
        if let Some(known) = self.optimized.get(&id) {
            self.cycles.reach(id);
            return known.clone();
        }
        self.optimized.insert(id, None);
        let mut function = self.unoptimized(id)?;
        self.has_met_async |= function.signature.is_async;
        self.cycles.enter(id);
        if function.body.is_empty() {
            self.knowledge.summaries.insert(id, summarize_imported(&function));
        } else {
            self.specializations.in_progress.push(id);
            function = Arc::new(Pipeline::new(self, Arc::unwrap_or_clone(function)).optimize());
            self.specializations.in_progress.pop();
        }
        let cycle = function
            .body
            .referenced_functions()
            .filter(|callee| matches!(self.optimized.get(callee), Some(None)))
            .collect();
        let misfits = match self.options.level {
            Level::None | Level::Size => Vec::new(),
            _ => misfit_params(&function, Typing::new(self.cx, function.signature.generics), &self.knowledge.deinits),
        };
        let optimized =
            Optimized { size: inlining_policy::size(&function.body), misfits: misfits.into(), cycle, function };
        self.optimized.insert(id, Some(optimized));
        let group = self.cycles.leave(id);
        if group.len() > 1 && self.options.level != Level::None {
            self.revisit_cycle(&group);
        }
        self.finished(id).cloned()
    }

    /// Removes the copies and checks that were kept only because a callee was not yet optimized.
    fn revisit_cycle(&mut self, group: &[FunctionId]) {
        let functions: Vec<_> = group.iter().filter_map(|&id| Some(self.finished(id)?.function.clone())).collect();
        if !self.knowledge.summarize_cycle(self.cx, &functions) {
            return;
        }
        for function in functions {
            let function = Arc::new(Pipeline::new(self, Arc::unwrap_or_clone(function)).revisit());
            if let Some(Some(done)) = self.optimized.get_mut(&function.id) {
                done.function = function;
            }
        }
    }

    /// The code that gives a property its written initial value.
    pub(crate) fn initial_value(&mut self, property: DeclId) -> Option<Arc<Function>> {
        if !self.cx.decl(property).storage.has_initial_value {
            return None;
        }
        Some(self.optimized(Callable::new(property, Entry::InitialValue).into())?.function)
    }

    pub(crate) fn has_body(&mut self, id: FunctionId) -> bool {
        self.source
            .function(FunctionId { specialization: None, variant: 0, ..id })
            .is_some_and(|function| !function.body.is_empty())
    }

    /// The callee, if it is one that a variant can be made of.
    pub(crate) fn changeable_callee(&mut self, call: &Call) -> Option<FunctionId> {
        let Callee::Function(callee, substitutions) = call.callee else { return None };
        let nested = self
            .specializations
            .in_progress
            .iter()
            .filter(|caller| caller.origin == callee.origin && caller.variant != 0)
            .count();
        (substitutions.is_empty()
            && nested < MAX_NESTED_VARIANTS
            && self.variants.can_change(callee)
            && self.has_body(callee))
        .then_some(callee)
    }

    /// Whether `id` is a variant for that very parameter, which must not be changed back.
    pub(crate) fn has_changed_param(&self, id: FunctionId, index: usize) -> bool {
        let mut changes = std::iter::successors(self.variants.get(id), |variant| self.variants.get(variant.original));
        changes.any(|variant| matches!(variant.change, Change::Param { index: changed, .. } if changed == index))
    }

    /// The function whose optimized body `id` has.
    pub(crate) fn placed_original(&self, id: FunctionId) -> FunctionId {
        self.variants
            .get(id)
            .filter(|variant| matches!(variant.change, Change::Placed(_)))
            .map_or(id, |variant| variant.original)
    }

    pub(crate) fn finished(&self, id: FunctionId) -> Option<&Optimized> {
        self.optimized.get(&id)?.as_ref()
    }

    pub(crate) fn has_unique_result(&self, id: FunctionId) -> bool {
        self.finished(id).is_some_and(|done| done.function.attributes.has_unique_result())
    }

    /// Whether the function is in a cycle of direct calls, or makes a dynamic one that might close a cycle.
    pub(crate) fn may_recurse(&self, id: FunctionId) -> bool {
        let leads_back = |callee: Callee| match callee {
            Callee::Function(callee, _) => {
                self.finished(callee).is_some_and(|done| !done.cycle.is_empty() && *done.cycle != [callee])
            }
            _ => true,
        };
        self.finished(id).is_none_or(|done| {
            !done.cycle.is_empty()
                || crate::support::calls(&done.function.body).any(|(_, call, _)| leads_back(call.callee))
        })
    }

    /// Whether inlining `callee` would bring in a call that leads back to it and could be inlined in turn.
    pub(crate) fn would_unroll(&self, callee: &Optimized) -> bool {
        callee.size > inlining_policy::TINY && callee.cycle.iter().any(|&id| self.finished(id).is_some())
    }

    /// A guess, which only decides whether confining objects is worth the code.
    pub(crate) fn may_start_threads(&self) -> bool {
        self.has_met_async || self.cx.module_named("Dispatch").is_some()
    }

    /// Learns what a dynamic call can reach, and so what it may do.
    pub(crate) fn find_targets(&mut self, callee: Callee) {
        let Some(slot) = targets::slot_of(callee) else { return };
        let find = || targets::table_entries(self.cx, &*self.source, slot);
        let entries = self.knowledge.targets.entry(slot).or_insert_with(find).clone();
        entries.into_iter().flatten().for_each(|entry| _ = self.optimized(entry));
    }
}

impl Program for Optimizer<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        let function = self.optimized(self.placed_original(id))?.function;
        if self.options.level == Level::None || function.body.is_empty() {
            return Some(function);
        }
        let requested = match self.variants.get(id).map(|variant| &variant.change) {
            Some(Change::Placed(homes)) => homes.clone(),
            _ => Vec::new(),
        };
        let mut function = Function { id, ..Arc::unwrap_or_clone(function) };
        function.attributes.c_name.take_if(|_| id.variant != 0);
        Some(Arc::new(Pipeline::new(self, function).finish(&requested)))
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        let can_copy = self.options.level != Level::None && !substitutions.is_empty() && self.has_body(id);
        let copy = can_copy.then(|| self.specializations.request(self.cx, id, substitutions))??;
        let has_packs = substitutions.iter().any(|ty| ty.as_pack().is_some());
        (!has_packs || self.finished(copy).is_some() || self.unoptimized(copy).is_some()).then_some(copy)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.source.exports()
    }
}
