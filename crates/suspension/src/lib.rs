//! Decides which calls can suspend, once the optimizer is done and before async functions are cut into pieces.
//!
//! An async function with no such call becomes a plain function, and then calls of it cannot suspend either:
//!
//! ```text
//! sil square async { ...no calls... }         sil square { ... }
//! sil area async { apply square }        =>   sil area { apply square }
//! sil wait async { apply sleep }              sil wait async { apply [async] sleep }
//! ```
//!
//! A function that can reach itself stays async, so that async recursion never grows the thread's stack. Blind spot: a
//! call through a table or a function value is taken to suspend whenever its type says so.

use std::sync::Arc;

use apus_sil::{Call, Callee, Function, FunctionId, Program, Typing, Value, dispatch};
use apus_types::{Context, Substitutions};
use rustc_hash::FxHashMap;

/// A program in which `is_async`, on functions and on calls, means "can suspend".
pub struct Suspensions<'cx, P> {
    cx: &'cx Context,
    program: P,
    /// The async functions seen so far. `None` while one is being examined.
    examined: FxHashMap<FunctionId, Option<Arc<Function>>>,
}

impl<'cx, P: Program> Suspensions<'cx, P> {
    pub fn new(cx: &'cx Context, program: P) -> Self {
        Self { cx, program, examined: FxHashMap::default() }
    }

    pub fn inner(&self) -> &P {
        &self.program
    }

    /// The async functions seen so far, and whether each can suspend.
    pub fn verdicts(&self) -> impl Iterator<Item = (FunctionId, bool)> {
        self.examined.iter().filter_map(|(&id, function)| Some((id, function.as_ref()?.signature.is_async)))
    }

    fn examine(&mut self, mut function: Function) -> Function {
        let typing = Typing::new(self.cx, function.signature.generics);
        let values = &function.body.values;
        let mut suspends = false;
        let mut mark = |call: Option<&mut Call>, args: &[Value]| {
            let Some(call) = call else { return };
            call.is_async = match call.callee {
                Callee::Function(id, _) => self.can_suspend(id),
                Callee::Witness(slot, types) if apus_sil::signature(self.cx, slot).is_async => {
                    dispatch::witness(typing, slot, types).is_none_or(|(id, _)| self.can_suspend(id))
                }
                Callee::Witness(..) => false,
                Callee::Method(slot, _) => apus_sil::signature(self.cx, slot).is_async,
                Callee::Value => {
                    args.last().and_then(|&last| values[last].ty.as_function()).is_some_and(|ty| ty.is_async)
                }
            };
            suspends |= call.is_async;
        };
        for block in apus_sil::analysis::Cfg::reverse_postorder(&function.body) {
            let block = &mut function.body.blocks[block];
            block.insts.iter_mut().for_each(|inst| mark(inst.op.call_mut(), &inst.args));
            mark(block.terminator.exit.call_mut(), &block.terminator.args);
        }
        function.signature.is_async = suspends;
        function
    }

    fn can_suspend(&mut self, id: FunctionId) -> bool {
        matches!(self.examined.get(&id), Some(None))
            || self.function(id).is_some_and(|callee| callee.signature.is_async)
    }
}

impl<P: Program> Program for Suspensions<'_, P> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        if let Some(known) = self.examined.get(&id) {
            return known.clone();
        }
        let function = self.program.function(id)?;
        if !function.signature.is_async || function.body.is_empty() {
            return Some(function);
        }
        self.examined.insert(id, None);
        let function = Arc::new(self.examine(Arc::unwrap_or_clone(function)));
        self.examined.insert(id, Some(function.clone()));
        Some(function)
    }

    fn expect(&mut self, id: FunctionId) {
        self.program.expect(id);
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        self.program.specialize(id, substitutions)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.program.exports()
    }
}
