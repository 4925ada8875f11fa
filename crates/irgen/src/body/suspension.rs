//! Coroutines and async functions, each cut into two machine functions that share a frame.
//!
//! The ramp holds the code that runs before the first suspension. The resume function holds the code that can run
//! after one, and starts by going to where the function last stopped. A coroutine suspends by returning the address
//! of what it yields, and its caller resumes it. An async function suspends by a tail call of its callee, which
//! resumes it by another.

use std::mem::offset_of;

use apus_abi::{AsyncFrame, Entry};
use apus_machine::{Linkage, Value};
use apus_sil::analysis::Position;
use apus_sil::{self as sil, BuiltinOp, Call, Op};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::smallvec;

use super::Translator;
use super::plan::{Home, Plan, opened_type, outcomes};
use crate::convention::{Abi, Passing};
use crate::emit::{Access, Buffer, Continuation, Emitter, Outputs, Pin, Returned, Source, Val, Variable};
use crate::unit::Region;
use crate::unit::ledger::FrameMap;

/// The state of one half of a function that suspends.
pub struct Half<'t> {
    pub plan: &'t Plan,
    frame: Value,
    source: Source,
    resume: Value,
    /// The suspensions that emitted code reaches, by their places in the plan.
    reached: IndexSet<usize, FxBuildHasher>,
    /// Whether this is the resume function, where a definition need not come before every use.
    pub is_resumed: bool,
}

fn resume_abi(e: &Emitter<'_, '_>, is_async: bool) -> Abi {
    if is_async { e.continuation_abi() } else { Abi::procedure(&e.unit.layouts, e.typing, vec![Passing::ADDRESS]) }
}

impl<'t> Translator<'t, '_, '_> {
    /// Makes the frame, and keeps in it what the function was called with.
    pub(super) fn start_ramp(&mut self, plan: &'t Plan, generics: &[Value]) {
        let (e, outputs) = (&mut *self.e, self.outputs);
        let name = format!("resume {}", sil::function_name(e.unit.cx, self.function.id));
        let resume = e.unit.add_function(&name, &resume_abi(e, self.abi.is_async), Linkage::Internal);
        let symbol = e.module.name_of(resume);
        e.unit.emitted().into_iter().for_each(|emitted| emitted.symbols.push(symbol.clone()));
        let source = match outputs.continuation {
            Some(caller) => Source::Task(caller.task),
            None => Source::Buffer(outputs.buffer.expect("a coroutine has a buffer")),
        };
        let frame = e.open_frame(source, plan.space.clone());
        let mut keep = |word, offset: u64| _ = e.tagged(e.store_word(word, frame, offset as usize), Region::Frame);
        plan.metadata.iter().zip(generics).for_each(|(&(_, offset), &metadata)| keep(metadata, offset));
        for (address, offset) in [outputs.result, outputs.error].into_iter().zip(plan.outputs) {
            address.zip(offset).into_iter().for_each(|(address, offset)| keep(address, offset));
        }
        match source {
            Source::Task(_) => {
                outputs
                    .continuation
                    .into_iter()
                    .for_each(|caller| _ = e.store_word(caller.frame, frame, offset_of!(AsyncFrame, parent)));
                e.store_word(resume, frame, offset_of!(AsyncFrame, resume));
            }
            Source::Buffer(buffer) => _ = e.store_word(resume, buffer, offset_of!(Buffer, resume)),
        }
        self.half = Some(Half { plan, frame, source, resume, reached: IndexSet::default(), is_resumed: false });
    }

    /// Emits the resume function, after which the size of the frame is known.
    pub(super) fn finish_ramp(self) {
        let Translator { e, function, flow, abi, values, outermost_scope, half: Some(ramp), .. } = self else { return };
        let (stand_in, source, plan) = (ramp.frame, ramp.source, ramp.plan);
        let (opened, mut finished) = (e.take_frame(), None);
        Emitter::define(e.unit, ramp.resume, function.signature.generics, |e| {
            e.describe_function(function);
            let (first, task) = (ramp.resume.parameter(0), abi.is_async.then(|| ramp.resume.parameter(1)));
            e.open_row(function.loc, task);
            let source = task.map_or(Source::Buffer(first), Source::Task);
            let frame = e.reopen_frame(opened, source);
            if abi.is_async {
                e.mark_resumption(frame);
            }
            e.stack.kept_metadata = plan.metadata.clone();
            let mut rest = Translator::new(e, function, flow, abi, Outputs::default());
            rest.values = values;
            rest.half = Some(Half { frame, source, is_resumed: true, ..ramp });
            rest.run_resumed();
            finished = Some(e.take_frame());
        });
        let frame = finished.expect("the resume function was emitted");
        if let Some(emitted) = e.unit.emitted() {
            let mut parts = frame.space.parts.clone();
            parts.sort_by_key(|part| part.offset);
            let suspensions = plan.points.clone().into_iter().collect();
            emitted.frame = Some(FrameMap { size: frame.size(), parts, suspensions });
        }
        e.costs.at = Some(Position::new(sil::Body::ENTRY, 0));
        e.scope = outermost_scope;
        e.leave_lines();
        e.commit_frame(frame, stand_in, source);
    }

    fn half(&self) -> &Half<'t> {
        self.half.as_ref().expect("the function suspends")
    }

    fn run_resumed(&mut self) {
        let (start, plan) = (self.e.b.block(), self.half().plan);
        let mut cases = Vec::new();
        while let Some(&number) = self.half().reached.get_index(cases.len()) {
            let code = self.e.module.add_block(self.e.function);
            cases.push((self.e.module.int(32, number as u64), code));
            self.e.b.enter(code);
            self.e.facts.clear();
            self.resume_at(plan.points.get_index(number).map(|(&at, _)| at).expect("the number is a point's"));
            self.run();
        }
        self.e.b.enter(start);
        self.e.scope = self.outermost_scope;
        self.e.leave_lines();
        match (cases.pop(), plan.state) {
            (None, _) => self.e.b.unreachable(),
            (Some((_, last)), Some(state)) if !cases.is_empty() => {
                let state = self.e.b.load(self.e.module.integer(32), self.in_frame(state), 4);
                self.e.b.switch(state, &cases, last);
            }
            (Some((_, only)), _) => self.e.b.jump(only),
        }
    }

    fn in_frame(&self, offset: u64) -> Value {
        self.e.b.offset(self.half().frame, offset)
    }

    fn frame_access(&self) -> Access {
        Access { tag: self.e.unit.known_alias_tag(Region::Frame), is_unaligned: false }
    }

    /// The memory of a variable that lives in the frame.
    pub(super) fn framed_variable(&self, value: sil::Value) -> Option<Value> {
        let &Home::Variable(offset) = self.half.as_ref()?.plan.homes.get(&value)? else { return None };
        Some(self.in_frame(offset))
    }

    /// Puts the memory made next in the frame, if any of these values needs that. `at` is the instruction that makes it.
    pub(super) fn pin(&mut self, at: Option<Position>, values: &[sil::Value]) {
        let is_pinned = |half: &Half<'_>| values.iter().any(|&value| half.plan.pinned.contains(value));
        self.e.stack.pin = self.half.as_ref().is_some_and(is_pinned).then(|| self.pin_for(at, values));
    }

    fn pin_for(&self, at: Option<Position>, values: &[sil::Value]) -> Pin {
        let lifetime = self.half().plan.lifetimes.as_ref().zip(at).and_then(|(all, at)| all.of_memory(at, values));
        Pin { owner: values.first().copied(), lifetime }
    }

    /// Shows a debugger the home of a variable that was declared before the function resumed.
    pub(super) fn find_in_frame(&mut self, variable: Variable, value: sil::Value) {
        let Some(&Half { plan, frame, is_resumed: true, .. }) = self.half.as_ref() else { return };
        let Some(&home) = plan.homes.get(&value) else { return };
        self.e.in_prologue(|e| {
            let address = match home {
                Home::Scalars(_, offset) | Home::Variable(offset) => e.b.offset(frame, offset),
                Home::Pointer(offset) => e.load_pointer(frame, offset as usize),
            };
            e.bind_variable(variable, address);
        });
    }

    /// Writes newly defined values to their homes.
    pub(super) fn save(&mut self, values: &[sil::Value]) {
        let Some(plan) = self.half.as_ref().map(|half| half.plan) else { return };
        for (&value, &home) in values.iter().filter_map(|value| Some((value, plan.homes.get(value)?))) {
            let (val, access) = (self.defined(value), self.frame_access());
            match home {
                Home::Scalars(layout, offset) => {
                    let scalars = self.e.scalars(&val, layout);
                    self.e.store_scalars(&scalars, self.in_frame(offset), layout, access);
                }
                Home::Pointer(offset) => {
                    _ = self.e.tag(self.e.store_word(val.address(), self.in_frame(offset), 0), access.tag)
                }
                Home::Variable(_) => {}
            }
        }
    }

    /// Keeps the metadata of a type that an instruction opens, or of a pack in which it selects an element.
    pub(super) fn save_metadata(&mut self, inst: &sil::Inst) {
        let Some(plan) = self.half.as_ref().map(|half| half.plan) else { return };
        let ty = match inst.op {
            Op::Open | Op::OpenAddr => opened_type(self.body, inst),
            Op::Builtin(BuiltinOp::SelectPackElement, types) => types[0],
            _ => return,
        };
        for &(_, offset) in plan.metadata.iter().filter(|(kept, _)| *kept == ty).take(1) {
            let metadata = self.e.metadata(ty);
            self.e.tagged(self.e.store_word(metadata, self.in_frame(offset), 0), Region::Frame);
        }
    }

    /// A value from its home, if the resume function must take it from there.
    pub(super) fn restore(&self, value: sil::Value) -> Option<Val> {
        let half = self.half.as_ref().filter(|half| half.is_resumed)?;
        let access = self.frame_access();
        Some(match *half.plan.homes.get(&value)? {
            Home::Scalars(layout, offset) => {
                Val::Scalars(layout, self.e.load_scalars(self.in_frame(offset), layout, access))
            }
            Home::Pointer(offset) => Val::Memory(self.e.tag(self.e.load_pointer(self.in_frame(offset), 0), access.tag)),
            Home::Variable(offset) => Val::Memory(self.in_frame(offset)),
        })
    }

    /// Ends the current block with the suspension at `position`, if there is one.
    pub(super) fn suspend(&mut self, position: Position, call: Option<&Call>, args: &[sil::Value]) -> bool {
        let Some(half) = self.half.as_mut() else { return false };
        let yields = position.inst(self.body).is_some_and(|inst| inst.op == Op::Yield);
        if !yields && !call.is_some_and(|call| call.is_async) {
            return false;
        }
        let plan = half.plan;
        let number = plan.points.get_index_of(&position).expect("the plan has every suspension");
        half.reached.insert(number);
        if let Some(state) = plan.state {
            self.e.b.store(self.e.module.int(32, number as u64), self.in_frame(state), 4);
        }
        let results: Vec<sil::Value> = outcomes(self.body, position).into_iter().flatten().collect();
        self.e.stack.pin = Some(Pin { owner: None, ..self.pin_for(Some(position), &results) });
        match call {
            Some(call) => self.await_call(position, call, args),
            None => {
                let yielded = self.e.spill(&self.val(args[0]));
                self.e.select_row(sil::Loc::default());
                self.e.return_with(self.abi, Returned { scalars: smallvec![yielded], threw: self.e.module.int(1, 0) });
            }
        }
        true
    }

    fn await_call(&mut self, position: Position, call: &Call, args: &[sil::Value]) {
        let Some(call) = self.prepare(call, args) else { return self.e.b.unreachable() };
        let [result, error] = [0, 1].map(|which| {
            let outcome = outcomes(self.body, position)[which]?;
            let ty = self.body.ty(outcome);
            let landing = self.in_frame(self.half().plan.landings[which]);
            if self.e.direct(ty).is_some() {
                return Some(landing);
            }
            let arguments = self.e.stack.pin.replace(self.pin_for(Some(position), &[outcome]));
            let slot = self.e.slot(ty);
            self.e.stack.pin = arguments;
            self.e.store_word(slot, landing, 0);
            Some(slot)
        });
        if let Some(&offset) = self.half().plan.accesses.get(&position) {
            let open = self.e.open_accesses();
            self.e.store_word(open, self.in_frame(offset), 0);
            self.e.set_open_accesses(self.e.module.null());
        }
        let (frame, resume, task) = (self.half().frame, self.half().resume, self.e.task());
        self.e.mark_await(self.function, frame, resume);
        if self.e.counts_by_position() {
            self.e.runtime(Entry::KeepTallyRow, &[task]);
        }
        let continuation = Some(Continuation { frame, task });
        self.e.call_and_continue(&call, Outputs { result, error, continuation, buffer: None });
    }

    fn resume_at(&mut self, position: Position) {
        // A breakpoint on the await's line must not stop again here.
        self.enter_scope(position);
        self.e.leave_lines();
        self.e.stack.pin = None;
        if let Some(&offset) = self.half().plan.accesses.get(&position) {
            self.e.set_open_accesses(self.e.load_pointer(self.in_frame(offset), 0));
        }
        let outcomes = outcomes(self.body, position);
        let land = |this: &mut Self, which: usize| {
            let Some(value) = outcomes[which] else { return };
            let landing = this.in_frame(this.half().plan.landings[which]);
            let is_direct = this.e.direct(this.body.ty(value)).is_some();
            this.bind(value, Val::Memory(if is_direct { landing } else { this.e.load_pointer(landing, 0) }));
        };
        if position.inst(self.body).is_some() {
            land(self, 0);
            self.save(outcomes[0].as_slice());
            return self.block(position.block, position.index as usize + 1);
        }
        let threw = self.e.function.parameter(2);
        self.branch_on_error(threw, position.block, land);
    }

    /// Where the function's result and error go, and who is waiting for them.
    pub(super) fn own_outputs(&mut self) -> Outputs {
        let Some(&Half { plan, frame, is_resumed: true, .. }) = self.half.as_ref().filter(|_| self.abi.is_async) else {
            return self.outputs;
        };
        let [result, error] =
            plan.outputs.map(|offset| Some(self.e.tagged(self.e.load_pointer(frame, offset? as usize), Region::Frame)));
        let caller = self.e.load_pointer(frame, offset_of!(AsyncFrame, parent));
        Outputs { result, error, buffer: None, continuation: Some(Continuation { frame: caller, task: self.e.task() }) }
    }

    pub(super) fn begin_apply(&mut self, call: &Call, args: &[sil::Value], yielded: sil::Value, token: sil::Value) {
        let buffer = self.e.buffer(size_of::<Buffer>() as u64, align_of::<Buffer>() as u64);
        let address = match self.prepare(call, args) {
            Some(call) => {
                let outputs = Outputs { buffer: Some(buffer), ..Outputs::default() };
                self.e.call(call.pointer, &call.abi, &call.args, &call.hidden, outputs).scalars[0]
            }
            None => buffer,
        };
        self.bind_borrowed(yielded, Val::Memory(address));
        self.values[token] = Some(Val::Memory(buffer));
    }

    pub(super) fn end_apply(&mut self, token: sil::Value) {
        let buffer = self.val(token);
        let resume = self.e.load_pointer(buffer.address(), offset_of!(Buffer, resume));
        self.e.call(resume, &resume_abi(self.e, false), &[buffer], &[], Outputs::default());
    }
}
