//! The order of the passes on one function. Callees are optimized first, as the passes ask for them.

use apus_sil::{Body, Builder, Function, Inlining, Origin, Typing};
use rustc_hash::FxHashSet;

use crate::effects::{Knowledge, Summary};
use crate::inlining_policy::InliningPolicy;
use crate::passes::borrow_copies::borrow_copies;
use crate::passes::dissolve_allocations::{dissolve_allocations, dissolve_arrays};
use crate::passes::fold_globals::fold_globals;
use crate::passes::fold_key_paths::{freeze_key_paths, specialize_key_paths};
use crate::passes::fold_properties::fold_properties;
use crate::passes::freeze_literals::freeze_literals;
use crate::passes::guard_calls::guard_calls;
use crate::passes::hoist_checks::hoist_checks;
use crate::passes::inline::inline;
use crate::passes::match_conventions::match_conventions;
use crate::passes::merge_blocks::merge_blocks;
use crate::passes::open_existentials::open_existentials;
use crate::passes::place_objects::place_objects;
use crate::passes::promote_slots::promote_slots;
use crate::passes::prove_unique::prove_unique;
use crate::passes::remember_uniqueness::remember_uniqueness;
use crate::passes::remove_dead_code::remove_dead_code;
use crate::passes::rotate_loops::rotate_loops;
use crate::passes::shorten_accesses::shorten_accesses;
use crate::passes::shorten_lifetimes::shorten_lifetimes;
use crate::passes::simplify::simplify;
use crate::passes::sink_wrappers::sink_wrappers;
use crate::passes::specialize_closures::specialize_closures;
use crate::passes::specialize_generics::specialize_generics;
use crate::passes::specialize_library::specialize_library;
use crate::passes::split_owned::split_owned;
use crate::passes::take_overwritten::take_overwritten;
use crate::passes::thread_jumps::thread_jumps;
use crate::remarks::Census;
use crate::support::{calls, compact, split_shared_targets};
use crate::variants::Home;
use crate::{Level, Optimizer, Pass};

/// Each round can expose calls for the next. Real code settles in three or four.
const MAX_ROUNDS: usize = 16;
const MAX_CLEANUPS: usize = 6;

pub struct Pipeline<'a, 'cx> {
    optimizer: &'a mut Optimizer<'cx>,
    typing: Typing<'cx>,
    function: Function,
}

impl<'a, 'cx> Pipeline<'a, 'cx> {
    pub fn new(optimizer: &'a mut Optimizer<'cx>, function: Function) -> Self {
        Self { typing: Typing::new(optimizer.cx, function.signature.generics), optimizer, function }
    }

    /// From SILGen's form to the one that callers inline and analyze.
    pub fn optimize(mut self) -> Function {
        split_shared_targets(&mut self.function.body);
        match self.optimizer.options.level {
            // A pack parameter stands for another element in each turn of a `repeat`, which no pass expects.
            _ if self.function.signature.generics.has_packs() => {}
            Level::None => self.mandatory(),
            _ => self.rounds(),
        }
        compact(&mut self.function.body);
        self.function
    }

    /// Looks at an optimized function again, now that more is known about its callees.
    pub fn revisit(mut self) -> Function {
        if !self.function.signature.generics.has_packs() {
            for _ in 0..MAX_CLEANUPS {
                let changed = self.with_effects(Pass::ShortenAccesses, shorten_accesses)
                    | self.with_effects(Pass::ShortenLifetimes, shorten_lifetimes)
                    | self.with_effects(Pass::BorrowCopies, borrow_copies);
                if !changed {
                    break;
                }
                self.fold();
            }
            compact(&mut self.function.body);
        }
        self.function
    }

    /// From there to the form for code generation, by the passes that would be in the way of inlining.
    pub fn finish(mut self, requested: &[Home]) -> Function {
        self.run(Pass::PlaceObjects, |function, _, optimizer| {
            let Some(escapes) = optimizer.escapes(optimizer.placed_original(function.id)) else { return false };
            let homes = place_objects(function, &escapes, requested, optimizer);
            optimizer.remarks.iter_mut().for_each(|remarks| remarks.placed(optimizer.cx, &escapes, &homes));
            true
        });
        if !self.function.signature.generics.has_packs() {
            self.tighten_buffers();
        }
        if let Some(remarks) = &mut self.optimizer.remarks {
            remarks.remaining(&self.function, self.typing, &self.optimizer.knowledge);
        }
        self.function
    }

    fn tighten_buffers(&mut self) {
        // A pointer to a stack slot may be kept in a frame only where code generation can see it made.
        let suspends = self.function.signature.is_async || self.function.signature.yields.is_some();
        let dissolved = !suspends && self.build(Pass::DissolveAllocations, |builder, _| dissolve_arrays(builder));
        if self.with_optimizer(Pass::ProveUnique, prove_unique) || dissolved {
            self.fold();
            self.build(Pass::PromoteSlots, |builder, _| promote_slots(builder));
            self.fold();
        }
        if self.optimizer.options.level == Level::Size {
            return;
        }
        if self.with_optimizer(Pass::HoistChecks, hoist_checks) {
            self.with_optimizer(Pass::ProveUnique, prove_unique);
            self.fold();
        }
        self.with_optimizer(Pass::RememberUniqueness, remember_uniqueness);
        self.build(Pass::RotateLoops, |builder, _| rotate_loops(&mut builder.body));
    }

    /// What even a debug build needs.
    fn mandatory(&mut self) {
        // A copy may have paths that throw `Never`, and calls that have become direct.
        if self.function.id.specialization.is_some() {
            self.fold();
        }
        if self.inline_transparent() {
            // A call that became direct names a witness, which is transparent too.
            self.inline_transparent();
        }
        self.build(Pass::SpecializeGenerics, |builder, optimizer| specialize_library(&mut builder.body, optimizer));
    }

    /// Also removes the litter that this leaves. Says whether a call became direct.
    fn inline_transparent(&mut self) -> bool {
        let mut inlined: FxHashSet<_> = self.function.attributes.inlined.drain(..).collect();
        self.build(Pass::Inline, |builder, optimizer| {
            inline(builder, |site| {
                let is_transparent = optimizer.unoptimized(site.callee)?.attributes.inlining == Inlining::Transparent;
                let callee = is_transparent.then(|| optimizer.optimized(site.callee))??.function;
                // A program may give a type of the library a witness for a protocol of the library.
                let is_library = callee.id.is_in_library() && matches!(callee.id.origin, Origin::Declared(_));
                inlined.extend(callee.attributes.inlined.iter().copied().chain((!is_library).then_some(callee.id)));
                Some(callee)
            })
        });
        self.function.attributes.inlined.extend(inlined);
        self.fold()
    }

    fn rounds(&mut self) {
        self.fold();
        for _ in 0..MAX_ROUNDS {
            // Changing callees waits until inlining has shown which calls remain.
            let changed = (self.inline_calls() | self.clean_up())
                || self.build(Pass::SpecializeClosures, |builder, optimizer| {
                    specialize_closures(&mut builder.body, optimizer)
                })
                || self
                    .build(Pass::FoldKeyPaths, |builder, optimizer| specialize_key_paths(&mut builder.body, optimizer))
                || self.build(Pass::GuardCalls, guard_calls)
                || self.build(Pass::MatchConventions, |builder, optimizer| {
                    match_conventions(&mut builder.body, optimizer)
                });
            if !changed {
                break;
            }
        }
        self.build(Pass::FreezeLiterals, |builder, _| freeze_literals(builder));
        self.fold();
    }

    fn inline_calls(&mut self) -> bool {
        self.build(Pass::SpecializeGenerics, |builder, optimizer| specialize_generics(&mut builder.body, optimizer));
        let folded = self.build(Pass::FoldGlobals, |builder, optimizer| {
            fold_globals(builder, |initializer| optimizer.optimized(initializer).map(|done| done.function))
        }) | self.build(Pass::FoldProperties, |builder, optimizer| {
            fold_properties(builder.typing, &mut builder.body, optimizer)
        });
        let inlined = self.build(Pass::Inline, |builder, optimizer| {
            let mut policy = InliningPolicy::new(&builder.body, optimizer.options.level);
            inline(builder, |site| {
                let callee = optimizer.optimized(site.callee)?;
                (!optimizer.would_unroll(&callee) && policy.accepts(&site, &callee.function, callee.size))
                    .then_some(callee.function)
            })
        });
        if folded || inlined {
            self.fold();
        }
        self.summarize();
        folded || inlined
    }

    /// Says whether a call became direct.
    fn fold(&mut self) -> bool {
        self.build(Pass::Simplify, |builder, optimizer| {
            let changed = simplify(builder, optimizer.options.level);
            merge_blocks(&mut builder.body);
            remove_dead_code(builder.typing, &mut builder.body);
            changed
        })
    }

    /// Says whether it found something that may let more be inlined.
    fn clean_up(&mut self) -> bool {
        let mut progressed = false;
        for _ in 0..MAX_CLEANUPS {
            let mut changed = self.with_effects(Pass::ShortenAccesses, shorten_accesses);
            changed |= self.build(Pass::FoldKeyPaths, |builder, _| freeze_key_paths(builder.typing, &mut builder.body));
            changed |= self.build(Pass::DissolveAllocations, |builder, _| dissolve_allocations(builder));
            changed |= self.build(Pass::PromoteSlots, |builder, _| promote_slots(builder));
            changed |= self.build(Pass::ThreadJumps, |builder, _| thread_jumps(&mut builder.body));
            changed |= self.with_effects(Pass::ShortenLifetimes, shorten_lifetimes);
            changed |= self.build(Pass::SinkWrappers, |builder, _| sink_wrappers(builder.typing, &mut builder.body));
            changed |= self.build(Pass::OpenExistentials, open_existentials);
            changed |= self.with_effects(Pass::BorrowCopies, borrow_copies);
            // Moving a value out of its place is for the copies that could not be borrowed.
            changed = changed
                || self.build(Pass::SplitOwned, |builder, _| split_owned(builder))
                || self.with_effects(Pass::TakeOverwritten, take_overwritten);
            if !changed {
                break;
            }
            progressed |= self.fold();
        }
        progressed
    }

    /// A function's calls to itself add nothing to what the rest of it does.
    fn summarize(&mut self) {
        for (_, call, _) in calls(&self.function.body) {
            self.optimizer.find_targets(call.callee);
        }
        let (function, knowledge) = (&self.function, &mut self.optimizer.knowledge);
        knowledge.summaries.insert(function.id, Summary::default());
        let summary = knowledge.summarize(self.typing.cx, function);
        knowledge.summaries.insert(function.id, summary);
    }

    fn build(&mut self, pass: Pass, run: impl FnOnce(&mut Builder<'cx>, &mut Optimizer<'cx>) -> bool) -> bool {
        self.run(pass, |function, typing, optimizer| {
            let mut builder =
                Builder { typing, body: std::mem::take(&mut function.body), block: Body::ENTRY, loc: function.loc };
            let changed = run(&mut builder, optimizer);
            function.body = builder.body;
            changed
        })
    }

    fn with_effects(&mut self, pass: Pass, run: fn(&mut Function, Typing<'_>, &Knowledge) -> bool) -> bool {
        self.run(pass, |function, typing, optimizer| run(function, typing, &optimizer.knowledge))
    }

    fn with_optimizer(&mut self, pass: Pass, run: fn(&mut Function, Typing<'_>, &Optimizer<'_>) -> bool) -> bool {
        self.run(pass, |function, typing, optimizer| run(function, typing, optimizer))
    }

    fn run(&mut self, pass: Pass, run: impl FnOnce(&mut Function, Typing<'cx>, &mut Optimizer<'cx>) -> bool) -> bool {
        if self.optimizer.options.disabled_passes.iter().any(|name| Pass::named(name) == Ok(pass)) {
            return false;
        }
        let before = self.optimizer.remarks.as_ref().map(|_| Census::of(&self.function.body));
        let changed = run(&mut self.function, self.typing, self.optimizer);
        if let (Some(remarks), Some(before)) = (&mut self.optimizer.remarks, before) {
            remarks.compare(&before, &self.function.body, pass.reason());
        }
        if self.optimizer.options.verify
            && (changed || pass == Pass::Simplify)
            && let Err(fault) = apus_sil::verify(self.optimizer.cx, &self.function)
        {
            panic!("after {pass}: {fault}");
        }
        changed
    }
}
