//! Turns the ledger's events into sites, each at a position in the program's source.
//!
//! An event with a position is a site there. The library has no positions: what one of its functions may do is summed
//! up, and reported at each call of it. Code that only leads to a trap is left out.

mod calls;
mod frames;
mod library;
mod memory;
mod sharing;

use apus_irgen::ledger::{Emitted, Event, Ledger, Residence, replaces_storage};
use apus_optimizer::{Cost, Remark};
use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Body, Call, Inst, Loc, Typing, Value, print_type};
use apus_types::{Context, Ty};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::program::{Program, Written};
use crate::site::{Finding, Kind, Site, place};
use crate::sources::shown_path;

/// Past this many, a site's further reasons are dropped.
const MOST_DETAILS: usize = 6;

/// One instruction of an emitted function.
#[derive(Clone, Copy)]
struct Step<'a> {
    cx: &'a Context,
    emitted: &'a Emitted,
    at: Position,
}

impl<'a> Step<'a> {
    fn body(self) -> &'a Body {
        &self.emitted.sil.body
    }

    fn inst(self) -> Option<&'a Inst> {
        self.at.inst(self.body())
    }

    fn call(self) -> Option<(&'a Call, &'a [Value])> {
        Some((self.at.call(self.body())?, self.at.args(self.body())))
    }

    /// Its own position, or else its function's.
    fn loc(self) -> Loc {
        let own = self.at.loc(self.body());
        if own.file.is_some() { own } else { self.emitted.sil.loc }
    }

    fn type_name(self, ty: Ty) -> String {
        print_type(Typing::new(self.cx, self.emitted.sil.signature.generics), ty)
    }

    fn type_of(self, value: Value) -> String {
        self.type_name(self.body().ty(value))
    }
}

/// Every event that can happen in a run that does not trap, and those of a function that always traps.
fn events<'a>(cx: &'a Context, ledger: &'a Ledger) -> Vec<(Step<'a>, Event)> {
    let of_function = |emitted: &'a Emitted| {
        let failing = Cfg::new(&emitted.sil.body).failing_blocks(&emitted.sil.body);
        let always_fails = failing.contains(Body::ENTRY);
        let events = emitted.events.iter().filter(move |(at, _)| always_fails || !failing.contains(at.block));
        events.map(move |&(at, event)| (Step { cx, emitted, at }, event))
    };
    ledger.functions.values().flat_map(of_function).collect()
}

/// The optimizer's reasons for the costs that it kept.
struct Reasons(FxHashMap<(Loc, Cost), Remark>);

impl Reasons {
    /// `what`, and why the optimizer kept it if it said.
    fn explain(&self, loc: Loc, cost: Cost, what: String) -> Finding {
        let Some(remark) = self.0.get(&(loc, cost)) else { return Finding::new(what) };
        Finding {
            reason: format!("{what}: {}", remark.reason),
            details: remark.steps.iter().map(|(loc, step)| format!("{}: {step}", place(*loc))).collect(),
            advice: remark.advice.map(str::to_owned),
            library: None,
        }
    }
}

#[derive(Default)]
struct Findings(IndexMap<(Loc, Kind, bool), (Finding, Option<u64>)>);

impl Findings {
    fn add(&mut self, loc: Loc, kind: Kind, removed: bool, finding: Finding) {
        let Some((first, _)) = self.0.get_mut(&(loc, kind, removed)) else {
            self.0.insert((loc, kind, removed), (finding, None));
            return;
        };
        let also = format!("also {}", finding.reason);
        let is_new = first.reason != finding.reason && !first.details.contains(&also);
        if is_new && !removed && finding.library.is_none() && first.details.len() < MOST_DETAILS {
            first.details.push(also);
        }
    }

    fn keep(&mut self, loc: Loc, kind: Kind, finding: Finding) {
        self.add(loc, kind, false, finding);
    }
}

pub struct Survey<'a> {
    cx: &'a Context,
    written: &'a Written,
    findings: Findings,
}

impl<'a> Survey<'a> {
    pub fn new(program: &Program, written: &'a Written, ledger: &Ledger) -> Survey<'a> {
        let (cx, mut findings) = (program.cx, Findings::default());
        let (removed, kept): (Vec<Remark>, Vec<Remark>) = program.remarks().into_iter().partition(|it| it.removed);
        let reasons = Reasons(kept.into_iter().map(|remark| ((remark.loc, remark.cost), remark)).collect());
        let events = events(cx, ledger);
        let (targets, sharing) = (calls::Targets::new(cx, ledger), sharing::Sharing::new(ledger, &events, &reasons));
        let located = || events.iter().copied().filter(|(step, _)| step.loc().file.is_some());
        for (step, event) in located() {
            let loc = step.loc();
            match event {
                Event::Allocation(Residence::Stack) => {
                    let (is_removed, finding) = memory::on_stack(step);
                    findings.add(loc, Kind::Allocation, is_removed, finding);
                }
                Event::Allocation(_) => findings.keep(loc, Kind::Allocation, memory::allocation(step, &reasons)),
                Event::Box => findings.keep(loc, Kind::Box, memory::existential_box(step)),
                Event::Copy { bytes } => findings.keep(loc, Kind::Copy, memory::copy(step, bytes, &reasons)),
                Event::Retain => {
                    findings.keep(loc, Kind::Retain, memory::retain(step, &reasons));
                    sharing
                        .count(step)
                        .into_iter()
                        .for_each(|(is_plain, it)| findings.add(loc, Kind::Atomic, is_plain, it));
                }
                Event::DynamicCall => findings.keep(loc, Kind::DynamicCall, targets.dynamic_call(step, &reasons)),
                Event::Unspecialized => findings.keep(loc, Kind::Unspecialized, calls::unspecialized(step)),
                Event::Call(_) => {}
            }
        }
        frames::survey(cx, written, ledger, &mut findings);
        let library = library::Summaries::new(ledger, &events);
        for (step, event) in located() {
            let Event::Call(callee) = event else { continue };
            for (kind, mut finding) in library.findings(cx, callee, || written.callee_at(cx, step.loc())) {
                if kind == Kind::Lock {
                    finding.details.clone_from(&sharing.shared_locks);
                }
                if kind == Kind::Allocation && !replaces_storage(&ledger.functions[&callee].sil) {
                    let why = reasons.explain(step.loc(), Cost::Allocation, finding.reason);
                    finding = Finding { advice: why.advice.or(finding.advice), library: finding.library, ..why };
                }
                findings.keep(step.loc(), kind, finding);
            }
        }
        for Remark { loc, cost, reason, .. } in removed {
            let kind = match cost {
                Cost::Allocation => Kind::Allocation,
                Cost::Copy => Kind::Retain,
                Cost::DynamicCall => Kind::DynamicCall,
                Cost::GenericCall => Kind::Unspecialized,
                _ => continue,
            };
            if !findings.0.contains_key(&(loc, kind, false)) {
                findings.add(loc, kind, true, Finding::new(reason));
            }
        }
        Survey { cx, written, findings }
    }

    /// Gives every site its count. A run can find costs that only it can see, and those become sites too.
    pub fn add_counts(&mut self, counts: &[(Loc, Kind, u64)]) {
        self.findings.0.values_mut().for_each(|(_, count)| *count = Some(0));
        for &(loc, kind, count) in counts {
            if !self.findings.0.contains_key(&(loc, kind, false)) {
                let finding = self.unforeseen(loc, kind);
                self.findings.keep(loc, kind, finding);
            }
            self.findings.0[&(loc, kind, false)].1 = Some(count);
        }
    }

    fn unforeseen(&self, loc: Loc, kind: Kind) -> Finding {
        let was_placed = kind == Kind::Allocation && self.findings.0.contains_key(&(loc, kind, true));
        match (loc.file, self.written.callee_at(self.cx, loc)) {
            (None, _) => Finding::new("the runtime's own work, such as starting and scheduling tasks"),
            _ if was_placed => Finding::new("it was to be on the stack, but its slot was too small or still in use"),
            _ if kind == Kind::Atomic => Finding::new("a count or lock that this code changes, while threads run"),
            (_, Some(callee)) => {
                Finding { library: Some(callee.clone()), ..Finding::new(format!("it happens within '{callee}'")) }
            }
            (_, None) => Finding::new("it happens in the library or the runtime, for this code"),
        }
    }

    /// In the order of the source.
    pub fn finish(self) -> Vec<Site> {
        let site = |((loc, kind, removed), (finding, count)): ((Loc, Kind, bool), (Finding, Option<u64>))| {
            let (file, function) =
                (shown_path(&loc.file.unwrap_or_default()).to_owned(), self.written.function_at(self.cx, loc));
            let (line, column) = if loc.file.is_some() { (loc.line, loc.column) } else { (0, 0) };
            Site { file, line, column, kind, removed, finding, function, count }
        };
        let mut sites: Vec<Site> = self.findings.0.into_iter().map(site).collect();
        sites.sort_by(|a, b| {
            (&a.file, a.line, a.column, a.removed, a.kind).cmp(&(&b.file, b.line, b.column, b.removed, b.kind))
        });
        sites
    }
}
