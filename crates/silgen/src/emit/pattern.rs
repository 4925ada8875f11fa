//! Pattern matching.
//!
//! The rows of a `switch` are tried in order, but a run of rows that each name an enum case shares one test of the
//! case. Bindings borrow from the subject where they can.

use apus_sil::optional::SOME;
use apus_sil::{Block, Exit, LoadMode, StoreMode, Value};
use apus_typed::{Case, CaseItem, LocalId, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::TyKind;
use rustc_hash::FxHashMap;

use super::Emitter;
use super::cleanup::{Cleanup, Destination, Managed};
use super::local::Binding;
use crate::analysis::variables::bound_locals;

/// The way into a case body that several places lead to. The block takes the values of the locals.
#[derive(Clone)]
pub(super) struct CaseEntry {
    destination: Destination,
    locals: Vec<LocalId>,
    /// The locals of the case before it, which a `fallthrough` passes on by name.
    previous: Vec<LocalId>,
}

/// A `fallthrough` in a `catch` belongs to the `switch` around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Clauses {
    Switch,
    Catch,
}

/// One alternative of one case.
struct Row<'a> {
    case: usize,
    item: &'a CaseItem,
    /// The enum case that the subject is known to hold at `start`.
    known: Option<u32>,
    start: Block,
    failure: Block,
}

fn case_locals(case: &Case) -> Vec<LocalId> {
    case.items.first().map(|item| bound_locals(&item.pattern)).unwrap_or_default()
}

/// Whether the statements have a `fallthrough` of their own.
fn falls_through(statements: &[Stmt]) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StmtKind::Fallthrough => true,
        StmtKind::Block(body)
        | StmtKind::Guard { otherwise: body, .. }
        | StmtKind::While { body, .. }
        | StmtKind::Repeat { body, .. } => falls_through(body),
        StmtKind::Labeled { body, .. } => falls_through(std::slice::from_ref(body)),
        StmtKind::If { then, otherwise, .. } => falls_through(then) || falls_through(otherwise),
        StmtKind::DoCatch { body, catches, .. } => {
            falls_through(body) || catches.iter().any(|case| falls_through(&case.body))
        }
        _ => false,
    })
}

impl<'a> Emitter<'a> {
    /// Carries on, with the pattern's bindings in scope, if it matches. An owned subject goes to the bindings.
    pub(super) fn match_pattern(&mut self, pattern: &'a Pattern, subject: Managed, failure: Destination) {
        match &pattern.kind {
            PatternKind::Wildcard => self.discard(subject),
            PatternKind::Bind(_) if self.only_tests => {}
            PatternKind::Bind(local) => self.bind(*local, subject),
            PatternKind::Global(variable) => {
                let address = self.global_address(*variable);
                let value = self.for_storage(subject, self.b.ty(address));
                let value = self.forward(value);
                self.b.store(value, address, StoreMode::Initialize);
            }
            PatternKind::Tuple(patterns) => self.match_elements(patterns, subject, failure),
            PatternKind::EnumCase { case, payload } => {
                let (index, failed) = (self.case_index(*case), self.edge_to(failure));
                self.require_case(subject.value, index, failed);
                self.match_payload(index, payload, subject, failure);
            }
            PatternKind::Boolean(expected) => {
                let bit = self.bit_of(subject.value);
                self.require(bit, *expected, failure);
            }
            PatternKind::Cast(inner) if self.lower(inner.ty) == self.b.ty(subject.value) => {
                self.match_pattern(inner, subject, failure);
            }
            PatternKind::Cast(inner) => {
                let cast = self.checked_cast(subject.value, self.lower(inner.ty));
                let failed = self.edge_to(failure);
                self.require_case(cast.value, SOME, failed);
                let value = self.payload(cast, SOME);
                self.match_pattern(inner, value, failure);
            }
            PatternKind::Expression { subject: local, test } => {
                self.bindings.insert(*local, Binding::Value(subject.value.into()));
                let only_tests = std::mem::take(&mut self.only_tests);
                self.require_true(test, failure);
                self.only_tests = only_tests;
            }
        }
    }

    fn match_elements(&mut self, patterns: &'a [Pattern], tuple: Managed, failure: Destination) {
        if let [only] = patterns {
            return self.match_pattern(only, tuple, failure);
        }
        for (pattern, part) in patterns.iter().zip(self.parts(tuple)) {
            self.match_pattern(pattern, part, failure);
        }
    }

    fn match_payload(&mut self, case: u32, patterns: &'a [Pattern], subject: Managed, failure: Destination) {
        if patterns.is_empty() || self.b.typing.payload(self.b.ty(subject.value), case).is_none() {
            return;
        }
        let mut payload = self.payload(subject, case);
        if matches!(self.b.ty(payload.value).kind(), TyKind::Box(_)) {
            let address = self.b.project_box(payload.value);
            payload = self.b.load(address, LoadMode::Borrow).into();
        }
        self.match_elements(patterns, payload, failure);
    }

    /// Runs the body of the first case that matches and goes to `done`; carries on if none does.
    pub(super) fn match_cases(&mut self, subject: Managed, cases: &'a [Case], done: Destination, of: Clauses) {
        // Only the bindings of a noncopyable subject need to own its parts, and they do once their row has matched.
        let is_consumed = subject.cleanup.is_some() && self.is_noncopyable(self.b.ty(subject.value));
        let depth = self.cleanups.len();
        let (rows, unmatched) = self.lay_out_rows(subject.value, cases);
        let mut entries = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let previous = index.checked_sub(1).filter(|_| of == Clauses::Switch).map(|previous| &cases[previous]);
            let is_shared = case.items.len() > 1 || previous.is_some_and(|previous| falls_through(&previous.body));
            entries.push(is_shared.then(|| CaseEntry {
                destination: self.destination(),
                locals: case_locals(case),
                previous: previous.map(case_locals).unwrap_or_default(),
            }));
        }
        let next_case = |index: usize| entries.get(index + 1).cloned().flatten().filter(|_| of == Clauses::Switch);
        for row in &rows {
            self.aside(row.start, |this| {
                // Without a guard, nothing looks at the bindings until they own their values.
                this.only_tests = is_consumed && row.item.guard.is_none();
                this.match_row(row, subject.value.into(), Destination { block: row.failure, depth });
                this.only_tests = false;
                if is_consumed {
                    this.close_scope(depth);
                    let never = this.destination();
                    this.match_payload_of(row, subject, never);
                    let is_left = subject.cleanup.is_some_and(|index| !matches!(this.cleanups[index], Cleanup::Done));
                    if is_left && (entries[row.case].is_some() || next_case(row.case).is_some()) {
                        this.discard(subject);
                    }
                }
                match &entries[row.case] {
                    Some(entry) => this.enter_case(entry.destination, &entry.locals),
                    None => this.case_body(&cases[row.case], next_case(row.case), done),
                }
            });
            if let Some(index) = subject.cleanup {
                self.cleanups.set(index, Cleanup::Destroy(subject.value));
            }
        }
        for (index, entry) in entries.iter().enumerate() {
            let Some(CaseEntry { destination, locals, .. }) = entry else { continue };
            self.aside(destination.block, |this| {
                subject
                    .cleanup
                    .into_iter()
                    .filter(|_| is_consumed)
                    .for_each(|index| this.cleanups.set(index, Cleanup::Done));
                for &local in locals {
                    let value = this.join(destination.block, this.lower(this.local(local).ty));
                    this.bind(local, value);
                }
                this.case_body(&cases[index], next_case(index), done);
            });
        }
        subject.cleanup.into_iter().for_each(|index| self.cleanups.set(index, Cleanup::Destroy(subject.value)));
        self.b.block = unmatched;
    }

    fn match_row(&mut self, row: &Row<'a>, subject: Managed, failure: Destination) {
        self.at(row.item.pattern.span);
        self.match_payload_of(row, subject, failure);
        row.item.guard.iter().for_each(|guard| self.require_true(guard, failure));
    }

    fn match_payload_of(&mut self, row: &Row<'a>, subject: Managed, failure: Destination) {
        match (row.known, &row.item.pattern.kind) {
            (Some(case), PatternKind::EnumCase { payload, .. }) => self.match_payload(case, payload, subject, failure),
            _ => self.match_pattern(&row.item.pattern, subject, failure),
        }
    }

    /// Gives each row its blocks, and emits the tests that lead to them. Also returns where no match leads.
    fn lay_out_rows(&mut self, subject: Value, cases: &'a [Case]) -> (Vec<Row<'a>>, Block) {
        let mut rows = Vec::new();
        for (case, item) in
            cases.iter().enumerate().flat_map(|(index, case)| case.items.iter().map(move |item| (index, item)))
        {
            let known = match item.pattern.kind {
                PatternKind::EnumCase { case, .. } => Some(self.case_index(case)),
                _ => None,
            };
            let start = self.b.new_block();
            rows.push(Row { case, item, known, start, failure: start });
        }
        for run in rows.chunk_by_mut(|a, b| a.known.is_some() && b.known.is_some()) {
            let after = self.b.new_block();
            let mut first_rows = FxHashMap::default();
            for row in run.iter_mut().rev() {
                row.failure = first_rows.insert(row.known, row.start).unwrap_or(after);
            }
            let mut edges: Vec<(u32, Block)> =
                first_rows.into_iter().filter_map(|(case, start)| Some((case?, start))).collect();
            edges.sort_unstable();
            let (listed, mut targets): (Vec<u32>, Vec<Block>) = edges.into_iter().unzip();
            if listed.is_empty() {
                self.b.set_terminator(Exit::Jump, &[], &[run[0].start]);
            } else {
                targets.extend((listed.len() < self.b.typing.payloads(self.b.ty(subject)).len()).then_some(after));
                self.b.set_terminator(Exit::SwitchEnum(listed), &[subject], &targets);
            }
            self.b.block = after;
        }
        (rows, self.b.block)
    }

    fn case_body(&mut self, case: &'a Case, next_case: Option<CaseEntry>, done: Destination) {
        let inner = next_case.or_else(|| self.targets.next_case.clone());
        let outer = std::mem::replace(&mut self.targets.next_case, inner);
        self.block(&case.body);
        self.targets.next_case = outer;
        self.leave_to(done, &[]);
    }

    fn enter_case(&mut self, destination: Destination, locals: &[LocalId]) {
        let read = |&local: &LocalId| {
            self.scoped_result(|this| {
                let place = this.local_place(local);
                if this.is_noncopyable(this.stored_type(local)) { this.take(&place) } else { this.read(&place) }
            })
        };
        let values: Vec<Value> = locals.iter().map(read).collect();
        self.leave_to(destination, &values);
    }

    pub(super) fn fall_through(&mut self) {
        let entry = self.targets.next_case.clone().expect("a case follows a 'fallthrough'");
        let namesake = |&local: &LocalId| {
            entry.previous.iter().copied().find(|&other| self.local(other).name == self.local(local).name)
        };
        match entry.locals.iter().map(namesake).collect::<Option<Vec<LocalId>>>() {
            Some(locals) => self.enter_case(entry.destination, &locals),
            None => self.error("'fallthrough' cannot enter a case that declares variables this one does not bind"),
        }
    }
}
