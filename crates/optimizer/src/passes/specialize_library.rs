//! Without optimization, copies small library functions for the concrete types that they are called with. A step of
//! `for i in 0..<n` would otherwise cost twenty times what the loop's body does. The build gains too, since the copies
//! reach fewer tables.
//!
//! ```text
//! apply IndexingIterator.next <Range<Int>> %0    =>    apply IndexingIterator.next<Range<Int>> %0
//! ```
//!
//! The program's own functions are never copied, so a debugger finds each once.

use apus_sil::{Body, Callee, Function, FunctionId, Inlining};
use apus_types::Substitutions;

use crate::Optimizer;

/// In instructions, as SILGen made them.
const LARGEST: usize = 160;
/// This also ends any recursion on growing types.
const DEEPEST: usize = 4;

pub fn specialize_library(body: &mut Body, optimizer: &mut Optimizer<'_>) -> bool {
    let mut changed = false;
    for block in body.blocks.values_mut() {
        let calls = block.insts.iter_mut().map(|inst| inst.op.call_mut()).chain([block.terminator.exit.call_mut()]);
        for call in calls.flatten() {
            if let Callee::Function(callee, types) = call.callee
                && is_worth_copying(callee, types, optimizer)
            {
                call.callee =
                    Callee::Function(FunctionId { specialization: Some(types), ..callee }, Substitutions::EMPTY);
                changed = true;
            }
        }
    }
    changed
}

fn is_worth_copying(callee: FunctionId, types: Substitutions, optimizer: &mut Optimizer<'_>) -> bool {
    let is_small = |function: &Function| {
        function.attributes.inlining != Inlining::Never
            && !function.signature.generics.has_packs()
            && !function.signature.is_async
            && (1..=LARGEST).contains(&function.body.insts().count())
    };
    !types.is_empty()
        && callee.is_in_library()
        && types.iter().all(|ty| ty.is_concrete() && ty.depth() <= DEEPEST)
        && optimizer.unoptimized(callee).is_some_and(|function| is_small(&function))
}
