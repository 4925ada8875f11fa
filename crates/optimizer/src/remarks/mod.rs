//! What the optimizer did with each costly operation, and why.

mod causes;

use std::fmt;

use apus_sil::analysis::{Cfg, Definitions};
use apus_sil::{Body, BuiltinOp, Callee, Function, Inst, LoadMode, Loc, Op, Ownership, Typing};
use apus_types::Context;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use self::causes::{escaping_allocation, kept_copy};
use crate::effects::{Effects, Knowledge};
use crate::escape::{Escapes, Fate};
use crate::support::calls;
use crate::variants::Home;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cost {
    Allocation,
    Copy,
    DynamicCall,
    GenericCall,
    TrackedAccess,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Remark {
    pub loc: Loc,
    pub cost: Cost,
    pub removed: bool,
    pub reason: String,
    /// For an allocation that escapes, the way there in order.
    pub steps: Vec<(Loc, String)>,
    /// A change to the source that would remove the cost.
    pub advice: Option<&'static str>,
}

/// Only code outside the library gets remarks; what is inlined from the library counts at the call.
#[derive(Default)]
pub struct Remarks(IndexSet<Remark, FxBuildHasher>);

/// How many costly operations a body has at each position.
pub struct Census(IndexMap<(Loc, Cost), usize, FxBuildHasher>);

impl Census {
    pub fn of(body: &Body) -> Self {
        let insts = body.insts().filter_map(|inst| Some((inst.loc, cost_of(inst)?)));
        let calls = calls(body).filter_map(|(at, call, _)| Some((at.loc(body), cost_of_call(call.callee)?)));
        let mut counts = IndexMap::default();
        insts.chain(calls).for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts)
    }
}

fn cost_of(inst: &Inst) -> Option<Cost> {
    match &inst.op {
        Op::AllocBox | Op::AllocObject | Op::Builtin(BuiltinOp::AllocateWithTail, _) => Some(Cost::Allocation),
        Op::MakeClosure(closure) if !closure.on_stack && !inst.args.is_empty() => Some(Cost::Allocation),
        Op::Copy => Some(Cost::Copy),
        Op::BeginAccess(_) => Some(Cost::TrackedAccess),
        _ => None,
    }
}

fn cost_of_call(callee: Callee) -> Option<Cost> {
    match callee {
        Callee::Function(_, substitutions) => (!substitutions.is_empty()).then_some(Cost::GenericCall),
        _ => Some(Cost::DynamicCall),
    }
}

impl Remarks {
    fn add(&mut self, loc: Loc, cost: Cost, removed: bool, reason: impl Into<String>) {
        self.record(Remark { removed, ..Remark::kept(loc, cost, reason) });
    }

    fn record(&mut self, remark: Remark) {
        if remark.loc.file.is_some() {
            self.0.insert(remark);
        }
    }

    /// Records what a pass removed.
    pub fn compare(&mut self, before: &Census, after: &Body, reason: &str) {
        let after = Census::of(after);
        let gone = before.0.iter().filter(|(key, count)| after.0.get(*key).is_none_or(|left| left < count));
        gone.for_each(|(&(loc, cost), _)| self.add(loc, cost, true, reason));
    }

    pub fn placed(&mut self, cx: &Context, escapes: &Escapes, homes: &[Home]) {
        for ((site, fate), home) in escapes.sites.iter().zip(homes) {
            let kept = |reason| Remark::kept(site.loc, Cost::Allocation, reason);
            self.record(match (home, fate) {
                (Home::Slot, _) => Remark { removed: true, ..kept("it dies with a frame, so it is on the stack") },
                (_, Fate::Escapes(escape)) => escaping_allocation(cx, site.loc, escape),
                (_, Fate::Local) => kept("it is local, but is made repeatedly or does not fit in the frame"),
                (_, Fate::HandedOut(_)) => kept("a caller keeps it"),
            });
        }
    }

    /// Records what is left in a function's final form, apart from allocations.
    pub fn remaining(&mut self, function: &Function, typing: Typing<'_>, knowledge: &Knowledge) {
        let body = &function.body;
        let (cfg, definitions) = (Cfg::new(body), Definitions::new(body));
        let effects = Effects::new(function, &cfg, &definitions, typing, knowledge);
        for inst in body.insts().filter(|inst| inst.loc.file.is_some()) {
            match inst.op {
                Op::Copy | Op::Load(LoadMode::Copy) if body.ownership(inst.result()) == Ownership::Owned => {
                    self.record(kept_copy(&effects, &cfg, inst));
                }
                Op::BeginAccess(_) => self.add(
                    inst.loc,
                    Cost::TrackedAccess,
                    false,
                    "code that runs during it may access the same variable",
                ),
                _ => {}
            }
        }
        for (at, call, _) in calls(body) {
            let reason = match call.callee {
                Callee::Function(..) => "its generic arguments are known only at run time",
                Callee::Witness(..) => "the conforming type is known only at run time",
                Callee::Method(..) => "a subclass overrides the method",
                Callee::Value => "the function value is made elsewhere",
            };
            cost_of_call(call.callee).into_iter().for_each(|cost| self.add(at.loc(body), cost, false, reason));
        }
    }

    /// In the order of the source.
    pub fn sorted(&self) -> Vec<Remark> {
        let mut remarks: Vec<Remark> = self.0.iter().cloned().collect();
        remarks.sort_by_key(|remark| (remark.loc.file, remark.loc.line, remark.loc.column, remark.cost));
        remarks
    }
}

impl Remark {
    pub(crate) fn kept(loc: Loc, cost: Cost, reason: impl Into<String>) -> Self {
        Self { loc, cost, removed: false, reason: reason.into(), steps: Vec::new(), advice: None }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cost = match self.cost {
            Cost::Allocation => "heap allocation",
            Cost::Copy => "copy",
            Cost::DynamicCall => "dynamic call",
            Cost::GenericCall => "unspecialized call",
            Cost::TrackedAccess => "exclusivity tracking",
        };
        let (Loc { file, line, column }, verb) = (self.loc, if self.removed { "removed" } else { "kept" });
        write!(f, "{}:{line}:{column}: remark: {cost} {verb}: {}", file.unwrap_or_default(), self.reason)
    }
}
