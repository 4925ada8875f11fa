//! Calls of async functions, and returns from them. Both are tail calls, so the thread's stack never grows.

use std::mem::offset_of;

use apus_abi::AsyncFrame;
use apus_types::{BuiltinType, Ty};

use super::{Access, Emitter, Odds, Outputs, Prepared};
use crate::convention::{Abi, Passing};
use crate::llvm::{Convention, Value};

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
