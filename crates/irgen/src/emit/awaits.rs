//! Calls of async functions, and returns from them. Both are tail calls, so the thread's stack never grows.

use std::mem::offset_of;

use apus_abi::{AsyncFrame, ThreadState};
use apus_machine::{Attribute, Convention, Linkage, Position, Value};
use apus_types::{BuiltinType, GenericSignature, Ty};

use super::{Access, Emitter, Odds, Outputs, Prepared};
use crate::convention::{Abi, Passing};

/// A suspended async function.
#[derive(Clone, Copy)]
pub struct Continuation {
    pub frame: Value,
    pub task: Value,
}

impl Emitter<'_, '_> {
    /// How a suspended function is resumed. Its one argument says whether its callee threw.
    pub fn continuation_abi(&self) -> Abi {
        let threw = Passing::of(self.layout(Ty::builtin(BuiltinType::Int1)));
        Abi::procedure(&self.unit.layouts, self.typing, vec![threw]).awaited()
    }

    fn set_awaiter(&mut self, frame: impl FnOnce(&Self) -> Value) {
        if !self.optimizes() || self.unit.options.debug_info {
            let thread = self.thread();
            self.store_word(frame(self), thread, offset_of!(ThreadState, awaiter));
        }
    }

    /// Lets a backtrace find the frame of a function that is about to await. Under `-g` the function goes on through
    /// a stub for this one await, whose address gives the line.
    pub fn mark_await(&mut self, function: &apus_sil::Function, frame: Value, resume: Value) {
        self.set_awaiter(|_| frame);
        if self.scope.is_none() || self.loc.file.is_none() {
            return;
        }
        let (abi, loc) = (self.continuation_abi(), self.loc);
        let name = format!("await in {}", apus_sil::function_name(self.unit.cx, function.id));
        let stub = self.unit.add_function(&name, &abi, Linkage::Internal);
        self.module.add_attribute(resume, Position::Function, Attribute::NoInline);
        Emitter::define(self.unit, stub, GenericSignature::EMPTY, |e| {
            e.describe_code(&name, loc);
            e.locate(loc);
            e.b.tail_call(abi.callee(e.module, resume), &[0, 1, 2].map(|index| stub.parameter(index)));
        });
        self.store_word(stub, frame, offset_of!(AsyncFrame, resume));
    }

    pub fn mark_resumption(&mut self, frame: Value) {
        self.set_awaiter(|e| e.load_pointer(frame, offset_of!(AsyncFrame, parent)));
    }

    /// Ends the block by resuming a function.
    pub fn resume(&mut self, Continuation { frame, task }: Continuation, threw: Value) {
        let code = self.load_pointer(frame, offset_of!(AsyncFrame, resume));
        self.b.tail_call(self.continuation_abi().callee(self.module, code), &[frame, task, threw]);
    }

    /// Ends the block with a call of any function, after which `outputs.continuation` is resumed.
    pub fn call_and_continue(&mut self, call: &Prepared, outputs: Outputs) {
        let continuation = outputs.continuation.expect("an async call has a continuation");
        if call.abi.convention == Convention::Tail {
            let arguments = self.arguments(&call.abi, &call.args, &call.hidden, outputs);
            return self.b.tail_call(call.abi.callee(self.module, call.pointer), &arguments);
        }
        let returned = self.call(call.pointer, &call.abi, &call.args, &call.hidden, outputs);
        if call.abi.is_async {
            // The runtime has kept the task, and may be running it elsewhere already.
            self.when(self.b.not(returned.scalars[0]), Odds::Even, |e| e.b.return_values(&[]));
        } else if let (Passing::Direct(layout), Some(result)) = (call.abi.result, outputs.result) {
            self.store_scalars(&returned.scalars, result, layout, Access::default());
        }
        self.resume(continuation, returned.threw);
    }
}
