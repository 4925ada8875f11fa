//! Which objects another thread may see, and where they become shared.

use apus_abi::symbol::STARTS_THREADS;
use apus_irgen::ledger::{Event, Ledger, Residence};
use apus_optimizer::Cost;
use apus_sil::{BuiltinOp, Loc, Op};
use apus_types::Ty;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Reasons, Step};
use crate::site::{Finding, place, shortened};

const MOST_PLACES: usize = 4;

pub struct Sharing {
    starts_threads: bool,
    /// For each class that the program allocates, how its instances become shared. Empty if none does.
    classes: FxHashMap<Ty, IndexSet<String>>,
    /// The same for locks.
    pub shared_locks: Vec<String>,
}

fn how_shared(reasons: &Reasons, what: &str, loc: Loc) -> String {
    reasons.explain(loc, Cost::Allocation, format!("the {what} made at {} is shared", place(loc))).reason
}

impl Sharing {
    pub(super) fn new(ledger: &Ledger, events: &[(Step<'_>, Event)], reasons: &Reasons) -> Sharing {
        let functions = || ledger.functions.values().map(|emitted| &emitted.sil);
        let starts_threads =
            functions().any(|it| it.attributes.c_name.is_some_and(|name| STARTS_THREADS.contains(&name.as_str())));
        let mut classes = FxHashMap::<Ty, IndexSet<String>>::default();
        for &(step, event) in events {
            if let (Event::Allocation(residence), Some(inst)) =
                (event, step.inst().filter(|it| it.op == Op::AllocObject))
            {
                let is_shared = residence == Residence::Heap;
                let places = classes.entry(step.body().ty(inst.result())).or_default();
                places.extend(is_shared.then(|| how_shared(reasons, "object", step.loc())));
            }
        }
        // The optimizer removes the marker of a lock that stays on one thread.
        let markers = functions().flat_map(|function| function.body.insts());
        let markers =
            markers.filter(|it| matches!(it.op, Op::Builtin(BuiltinOp::SharingMarker, _)) && it.loc.file.is_some());
        let locks: IndexSet<String> = markers.map(|inst| how_shared(reasons, "lock", inst.loc)).collect();
        Sharing { starts_threads, classes, shared_locks: shortened(locks.into_iter().collect(), MOST_PLACES) }
    }

    /// Whether a retain is always plain, and why. None in a program with one thread.
    pub(super) fn count(&self, step: Step<'_>) -> Option<(bool, Finding)> {
        let &value = step.inst().filter(|_| self.starts_threads)?.results.first()?;
        let (ty, name) = (step.body().ty(value), step.type_of(value));
        let class = ty.optional_payload().unwrap_or(ty);
        let has_subclasses = class.nominal_decl().is_some_and(|decl| !step.cx.direct_subclasses(decl).is_empty());
        let places = self.classes.get(&class);
        if places.is_some_and(IndexSet::is_empty) && !has_subclasses {
            return Some((true, Finding::new(format!("no '{name}' reaches another thread, so its count is plain"))));
        }
        let reason = format!("the count of '{name}' is atomic once a second thread runs, unless it stays in one task");
        let details = shortened(places.into_iter().flatten().cloned().collect(), MOST_PLACES);
        Some((false, Finding { details, ..Finding::new(reason) }))
    }
}
