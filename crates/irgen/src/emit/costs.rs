//! Entering costs in the ledger, and the code that counts them for each source position.
//!
//! A thread's costs go to the row of the program's code that ran last. A function with no position of its own works
//! on the row of its caller, and every function gives that row back when it returns.

use std::mem::offset_of;

use apus_abi::{Entry, Tally, ThreadState};
use apus_machine::Value;
use apus_sil::Loc;
use apus_sil::analysis::Position;

use super::Emitter;
use crate::unit::ledger::Event;

#[derive(Default)]
pub struct Costs {
    /// The instruction being translated.
    pub at: Option<Position>,
    /// The caller's row, if costs are being counted by position.
    outer_row: Option<Value>,
}

impl Emitter<'_, '_> {
    pub fn counts_by_position(&self) -> bool {
        self.unit.ledger.is_some() && self.unit.options.runtime_stats
    }

    pub fn note(&mut self, event: Event) {
        if let Some((emitted, at)) = self.unit.emitted().zip(self.costs.at) {
            emitted.events.insert((at, event));
        }
        // The runtime counts the rest itself.
        let column = match event {
            Event::DynamicCall if self.unit.options.runtime_stats => {
                self.runtime(Entry::CountDynamicCall, &[]);
                return;
            }
            Event::Box => Tally::Boxes,
            Event::Copy { .. } => Tally::Copies,
            Event::Unspecialized => Tally::UnspecializedCalls,
            _ => return,
        };
        self.tally(column);
    }

    pub(super) fn tally(&mut self, column: Tally) {
        if self.counts_by_position() {
            self.runtime(Entry::CountAtSite, &[self.module.word(column as u64)]);
        }
    }

    /// Starts a function at `loc`, or resumes one in `task`. Its frame is made after this.
    pub fn open_row(&mut self, loc: Loc, task: Option<Value>) {
        if self.counts_by_position() {
            self.in_prologue(|e| {
                task.into_iter().for_each(|task| _ = e.runtime(Entry::RestoreTallyRow, &[task]));
                let thread = e.thread();
                let row = e.b.offset(thread, offset_of!(ThreadState, tally_row) as u64);
                e.costs.outer_row = Some(e.b.load(e.module.integer(64), row, 8));
                e.select_row(loc);
            });
        }
    }

    /// Sends the costs that follow to `loc`, or to the caller if that is no position.
    pub fn select_row(&mut self, loc: Loc) {
        let Some((outer, ledger)) = self.costs.outer_row.zip(self.unit.ledger.as_mut()) else { return };
        let row = loc.file.map_or(outer, |_| self.module.word(ledger.rows.insert_full(loc).0 as u64 + 1));
        let thread = self.thread();
        self.store_word(row, thread, offset_of!(ThreadState, tally_row));
    }
}
