//! The order of the passes on one function. Callees are optimized first, as the passes ask for them.

use std::sync::Arc;

use apus_sil::analysis::{Cfg, Definitions};
use apus_sil::{Builder, Function, Inlining, Typing};

use crate::effects::{Effects, Knowledge, Summary};
use crate::inlining_policy::InliningPolicy;
use crate::passes::borrow_copies::borrow_copies;
use crate::passes::dissolve_allocations::dissolve_allocations;
use crate::passes::fold_globals::fold_globals;
use crate::passes::inline::inline;
use crate::passes::merge_blocks::merge_blocks;
use crate::passes::open_existentials::open_existentials;
use crate::passes::promote_slots::promote_slots;
use crate::passes::remember_uniqueness::{is_test, remember_uniqueness};
use crate::passes::remove_dead_code::remove_dead_code;
use crate::passes::shorten_accesses::shorten_accesses;
use crate::passes::shorten_lifetimes::shorten_lifetimes;
use crate::passes::simplify::simplify;
use crate::passes::sink_wrappers::sink_wrappers;
use crate::passes::specialize_closures::specialize_closures;
use crate::passes::specialize_generics::specialize_generics;
use crate::passes::thread_jumps::thread_jumps;
use crate::support::{compact, split_shared_targets};
use crate::{Level, Optimizer};

/// Each round can expose calls for the next. Real code settles in three or four.
const MAX_ROUNDS: usize = 12;
const MAX_CLEANUPS: usize = 6;

pub struct Pipeline<'a, 'cx> {
    optimizer: &'a mut Optimizer<'cx>,
    typing: Typing<'cx>,
    function: Function,
}

impl<'a, 'cx> Pipeline<'a, 'cx> {
    pub fn run(optimizer: &'a mut Optimizer<'cx>, mut function: Function) -> Function {
        split_shared_targets(&mut function.body);
        let mut pipeline = Self { typing: Typing::new(optimizer.cx, function.signature.generics), optimizer, function };
        match pipeline.optimizer.options.level {
            Level::None => pipeline.mandatory(),
            _ => pipeline.optimize(),
        }
        compact(&mut pipeline.function.body);
        pipeline.function
    }

    /// The passes that would be in the way if the function were inlined afterwards.
    pub fn finish(optimizer: &'a mut Optimizer<'cx>, function: Arc<Function>) -> Arc<Function> {
        const NAME: &str = "remember-uniqueness";
        let options = &optimizer.options;
        if matches!(options.level, Level::None | Level::Size)
            || options.disables(NAME)
            || !function.body.insts().any(is_test)
        {
            return function;
        }
        let typing = Typing::new(optimizer.cx, function.signature.generics);
        let mut pipeline = Self { typing, optimizer, function: Arc::unwrap_or_clone(function) };
        let optimizer = &*pipeline.optimizer;
        remember_uniqueness(&mut pipeline.function, typing, &optimizer.knowledge, &|callee| {
            optimizer.has_semantics(callee, "unique_result")
        });
        pipeline.verify(NAME);
        Arc::new(pipeline.function)
    }

    /// What even a debug build needs: transparent functions inlined, and the litter that this leaves removed.
    fn mandatory(&mut self) {
        self.pass("inline", |builder, optimizer| {
            inline(builder, |site| {
                let is_transparent = optimizer.unoptimized(site.callee)?.attributes.inlining == Inlining::Transparent;
                is_transparent.then(|| optimizer.optimized(site.callee))?.map(|callee| callee.function)
            })
        });
        self.fold();
    }

    fn optimize(&mut self) {
        self.fold();
        for _ in 0..MAX_ROUNDS {
            let inlined = self.inline_calls();
            let cleaned = self.clean_up();
            if !inlined && !cleaned && !self.bind_closures() {
                break;
            }
        }
    }

    fn inline_calls(&mut self) -> bool {
        let inlined = self.pass("inline", |builder, optimizer| {
            specialize_generics(&mut builder.body, |callee| optimizer.has_body(callee));
            let mut policy = InliningPolicy::new(&builder.body, optimizer.options.level);
            let folded =
                fold_globals(builder, |initializer| optimizer.optimized(initializer).map(|done| done.function));
            folded
                | inline(builder, |site| {
                    let callee = optimizer.optimized(site.callee)?;
                    (!optimizer.would_unroll(&callee) && policy.accepts(&site, &callee.function, callee.size))
                        .then_some(callee.function)
                })
        });
        if inlined {
            self.fold();
        }
        self.summarize();
        inlined
    }

    fn bind_closures(&mut self) -> bool {
        self.pass("specialize-closures", |builder, optimizer| {
            let mut variants = std::mem::take(&mut optimizer.variants);
            let changed = specialize_closures(&mut builder.body, &mut variants, |callee| {
                callee.variant != 0 || optimizer.has_body(callee)
            });
            optimizer.variants = variants;
            changed
        })
    }

    fn fold(&mut self) -> bool {
        self.pass("simplify", |builder, optimizer| {
            let changed = simplify(builder, optimizer.options.level);
            merge_blocks(&mut builder.body);
            remove_dead_code(&mut builder.body);
            changed
        })
    }

    /// Says whether it found something that may let more be inlined.
    fn clean_up(&mut self) -> bool {
        let mut progressed = false;
        for _ in 0..MAX_CLEANUPS {
            let mut changed = self.effect_pass("shorten-accesses", shorten_accesses);
            changed |= self.pass("dissolve-allocations", |builder, _| dissolve_allocations(builder));
            changed |= self.pass("promote-slots", |builder, _| promote_slots(builder));
            changed |= self.pass("thread-jumps", |builder, _| {
                merge_blocks(&mut builder.body);
                thread_jumps(&mut builder.body)
            });
            changed |= self.effect_pass("shorten-lifetimes", shorten_lifetimes);
            changed |= self.pass("sink-wrappers", |builder, _| sink_wrappers(&mut builder.body));
            changed |= self.pass("open-existentials", |builder, _| open_existentials(builder));
            changed |= self.effect_pass("borrow-copies", borrow_copies);
            if !changed {
                break;
            }
            progressed |= self.fold();
        }
        progressed
    }

    /// A function's calls to itself add nothing to what the rest of it does.
    fn summarize(&mut self) {
        let (function, knowledge) = (&self.function, &mut self.optimizer.knowledge);
        knowledge.summaries.insert(function.id, Summary::default());
        let (cfg, definitions) = (Cfg::new(&function.body), Definitions::new(&function.body));
        let summary = Effects::new(function, &cfg, &definitions, self.typing, knowledge).summarize();
        knowledge.summaries.insert(function.id, summary);
    }

    fn pass(&mut self, name: &str, pass: impl FnOnce(&mut Builder<'cx>, &mut Optimizer<'cx>) -> bool) -> bool {
        if self.optimizer.options.disables(name) {
            return false;
        }
        let body = std::mem::take(&mut self.function.body);
        let mut builder = Builder { typing: self.typing, body, block: apus_sil::Body::ENTRY, loc: self.function.loc };
        let changed = pass(&mut builder, self.optimizer);
        self.function.body = builder.body;
        self.verify(name);
        changed
    }

    fn effect_pass(&mut self, name: &str, pass: fn(&mut Function, Typing<'_>, &Knowledge) -> bool) -> bool {
        let changed =
            !self.optimizer.options.disables(name) && pass(&mut self.function, self.typing, &self.optimizer.knowledge);
        self.verify(name);
        changed
    }

    fn verify(&self, pass: &str) {
        if self.optimizer.options.verify
            && let Err(fault) = apus_sil::verify(self.optimizer.cx, &self.function)
        {
            panic!("after {pass}: {fault}");
        }
    }
}
