//! What the optimizer did with each costly operation, and why.

use std::fmt;

use apus_sil::{Body, BuiltinOp, Callee, Function, Inst, Loc, Op, function_name};
use apus_types::Context;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::escape::{Escape, Escapes, Fate, How};
use crate::support::{Use, Uses, calls};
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
}

/// Only code outside the library gets remarks; what is inlined from the library counts at the call.
#[derive(Default)]
pub struct Remarks(IndexSet<Remark, FxBuildHasher>);

/// How many costly operations a body has at each position.
pub struct Census(IndexMap<(Loc, Cost), usize, FxBuildHasher>);

impl Census {
    pub fn of(body: &Body) -> Self {
        let insts = body.insts().filter_map(|inst| Some((inst.loc, cost_of(inst)?)));
        let calls = calls(body)
            .filter_map(|(at, call, _)| Some((Use { at, operand: 0 }.loc(body), cost_of_call(call.callee)?)));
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
        if loc.file.is_some() {
            self.0.insert(Remark { loc, cost, removed, reason: reason.into() });
        }
    }

    /// Records what a pass removed.
    pub fn compare(&mut self, before: &Census, after: &Body, reason: &str) {
        let after = Census::of(after);
        let gone = before.0.iter().filter(|(key, count)| after.0.get(*key).is_none_or(|left| left < count));
        gone.for_each(|(&(loc, cost), _)| self.add(loc, cost, true, reason));
    }

    pub fn placed(&mut self, cx: &Context, escapes: &Escapes, homes: &[Home]) {
        for (&(site, fate), home) in escapes.sites.iter().zip(homes) {
            let reason = match (home, fate) {
                (Home::Slot, _) => "it dies with a frame, so it is on the stack".to_owned(),
                (_, Fate::Escapes(escape)) => describe_escape(cx, escape),
                (_, Fate::Local) => "it is local, but is made repeatedly or does not fit in the frame".to_owned(),
                (_, Fate::HandedOut(_)) => "a caller keeps it".to_owned(),
            };
            self.add(site.loc, Cost::Allocation, *home == Home::Slot, reason);
        }
    }

    /// Records what is left in a function's final form, apart from allocations.
    pub fn remaining(&mut self, function: &Function) {
        let (body, uses) = (&function.body, Uses::new(&function.body));
        for inst in body.insts() {
            let is_owned = || body.ownership(inst.result()) == apus_sil::Ownership::Owned;
            match inst.op {
                Op::Copy | Op::Load(apus_sil::LoadMode::Copy) if is_owned() => {
                    let is_kept = uses.of(inst.result()).iter().any(|used| used.consumes(body) && !used.destroys(body));
                    let reason = if is_kept {
                        "it is stored or handed on while the original lives"
                    } else {
                        "the original may change or die while it is in use"
                    };
                    self.add(inst.loc, Cost::Copy, false, reason);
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
            cost_of_call(call.callee)
                .into_iter()
                .for_each(|cost| self.add(Use { at, operand: 0 }.loc(body), cost, false, reason));
        }
    }

    /// In the order of the source.
    pub fn sorted(&self) -> Vec<Remark> {
        let mut remarks: Vec<Remark> = self.0.iter().cloned().collect();
        remarks.sort_by_key(|remark| (remark.loc.file, remark.loc.line, remark.loc.column, remark.cost));
        remarks
    }
}

fn describe_escape(cx: &Context, Escape { how, loc }: Escape) -> String {
    let place = loc.file.map_or(String::new(), |_| format!(" at line {}", loc.line));
    match how {
        How::Global(global) => format!("it reaches the global '{}'{place}", cx.qualified_name(global)),
        How::Call(callee) => format!("it reaches '{}'{place}, which may keep it", function_name(cx, callee)),
        How::DynamicCall => format!("it reaches a call{place} whose target is unknown"),
        How::Weak => format!("a weak or unowned reference to it is made{place}"),
        How::Opaque => format!("it is cast or reinterpreted{place}"),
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
