//! What a call of the library may cost, counting all that it calls directly.
//!
//! Blind spot: what the library reaches through a dynamic call of its own, which only a run shows.

use std::collections::BTreeMap;

use apus_irgen::ledger::{Event, Ledger, Residence, replaces_storage};
use apus_sil::{Function, FunctionId};
use apus_types::Context;
use rustc_hash::FxHashMap;

use super::{Step, memory};
use crate::program::source_name;
use crate::site::{Finding, Kind};

/// What follows "may" in a site's reason, and any advice.
type Effect = (String, Option<String>);
type FixedEffect = (&'static str, Option<&'static str>);

const STRING: FixedEffect = (
    "allocate storage for a string of more than 15 bytes",
    Some("if this runs often, append to one string in place, or use a Substring of the original"),
);
const HOP: FixedEffect =
    ("take or give up an actor", Some("do more in each call of the actor, so that there are fewer"));

/// The costs of the runtime's functions, by the start of their names.
const RUNTIME: [(&str, Kind, FixedEffect); 14] = [
    ("apus_string_append", Kind::Allocation, STRING),
    ("apus_string_reserve", Kind::Allocation, STRING),
    ("apus_string_replace", Kind::Allocation, STRING),
    ("apus_allocate", Kind::Allocation, ("allocate memory for an unsafe pointer", None)),
    ("apus_task_new", Kind::Allocation, ("allocate a task", Some("give each task a larger share of the work"))),
    ("apus_group_new", Kind::Allocation, ("allocate a task group", None)),
    ("apus_mutex_lock", Kind::Lock, ("take a lock", Some("work on a local value, and merge it under the lock once"))),
    ("apus_mutex_try_lock", Kind::Lock, ("try to take a lock", None)),
    ("apus_atomic_exchange", Kind::Atomic, ("change a value atomically", None)),
    ("apus_atomic_add", Kind::Atomic, ("change a value atomically", None)),
    ("apus_atomic_compare_exchange", Kind::Atomic, ("change a value atomically", None)),
    ("apus_executor_enter", Kind::Atomic, HOP),
    ("apus_executor_return", Kind::Atomic, HOP),
    ("apus_task_unpark", Kind::Atomic, ("wake a task", None)),
];

pub struct Summaries(FxHashMap<FunctionId, BTreeMap<Kind, Effect>>);

/// What a function costs whatever its code says. Nothing else in it is worth telling.
fn known_effects(function: &Function) -> Vec<(Kind, Effect)> {
    if replaces_storage(function) {
        let effect = "copy every element to new storage, when the old is shared or full";
        let advice = "if another variable holds it too, change it in place; if it is growing, call 'reserveCapacity'";
        return [Kind::Allocation, Kind::Copy].map(|kind| (kind, (effect.to_owned(), Some(advice.to_owned())))).into();
    }
    let symbol = function.attributes.c_name.unwrap_or_default();
    let matching = RUNTIME.iter().filter(|(start, ..)| symbol.starts_with(start));
    matching.map(|&(_, kind, (effect, advice))| (kind, (effect.to_owned(), advice.map(str::to_owned)))).collect()
}

fn effect_of(step: Step<'_>, event: Event) -> Option<(Kind, Effect)> {
    let (kind, effect) = match event {
        Event::Allocation(Residence::Stack) | Event::Call(_) => return None,
        Event::Allocation(_) => {
            let (what, advice) = memory::allocated(step);
            return Some((Kind::Allocation, (format!("allocate {what}"), advice)));
        }
        Event::Box => (Kind::Box, "box a value in an existential".to_owned()),
        Event::Retain => (Kind::Retain, "retain what it reads or stores".to_owned()),
        Event::Copy { .. } => (Kind::Copy, "copy a large value, or one of unknown size".to_owned()),
        Event::DynamicCall => (Kind::DynamicCall, "call through a table or a function value".to_owned()),
        Event::Unspecialized => (Kind::Unspecialized, "run generic code that is not specialized".to_owned()),
    };
    Some((kind, (effect, None)))
}

impl Summaries {
    pub(super) fn new(ledger: &Ledger, events: &[(Step<'_>, Event)]) -> Summaries {
        let mut pending = std::collections::VecDeque::new();
        for (&id, emitted) in &ledger.functions {
            pending.extend(known_effects(&emitted.sil).into_iter().map(|(kind, effect)| (id, kind, effect)));
            if emitted.sil.loc.file.is_none() && emitted.sil.signature.is_async && emitted.frame.is_some() {
                pending.push_back((id, Kind::AsyncFrame, ("make an async frame".to_owned(), None)));
            }
        }
        let mut callers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
        let is_unlocated = |step: &Step<'_>| step.loc().file.is_none() && !replaces_storage(&step.emitted.sil);
        for &(step, event) in events.iter().filter(|(step, _)| is_unlocated(step)) {
            let id = step.emitted.sil.id;
            if let Event::Call(callee) = event {
                callers.entry(callee).or_default().push(id);
            }
            pending.extend(effect_of(step, event).map(|(kind, effect)| (id, kind, effect)));
        }
        // Breadth first, so that each function is described by the effect nearest to it.
        let mut summaries = FxHashMap::<FunctionId, BTreeMap<Kind, Effect>>::default();
        while let Some((id, kind, effect)) = pending.pop_front() {
            if let std::collections::btree_map::Entry::Vacant(unknown) = summaries.entry(id).or_default().entry(kind) {
                pending.extend(callers.get(&id).into_iter().flatten().map(|&caller| (caller, kind, effect.clone())));
                unknown.insert(effect);
            }
        }
        Summaries(summaries)
    }

    /// `written` names what the source calls, of which `callee` may be only a part.
    pub fn findings(
        &self,
        cx: &Context,
        callee: FunctionId,
        written: impl FnOnce() -> Option<String>,
    ) -> Vec<(Kind, Finding)> {
        let Some(effects) = self.0.get(&callee) else { return Vec::new() };
        let name = written().unwrap_or_else(|| source_name(cx, callee));
        let finding = |(effect, advice): &Effect| Finding {
            advice: advice.clone(),
            library: Some(name.clone()),
            ..Finding::new(format!("'{name}' may {effect}"))
        };
        effects.iter().map(|(&kind, effect)| (kind, finding(effect))).collect()
    }
}
