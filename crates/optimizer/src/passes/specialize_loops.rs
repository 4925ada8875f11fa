//! Without optimization, copies for concrete types the small library functions that a program's loops call, and those
//! that these call in turn. A step of `for i in 0..<n` would otherwise cost twenty times what the loop's body does.
//!
//! ```text
//! apply IndexingIterator.next <Range<Int>> %0    =>    apply IndexingIterator.next<Range<Int>> %0
//! ```
//!
//! The program's own functions are never copied, so a debugger finds each once.

use apus_sil::analysis::{Cfg, Dominators, natural_loops};
use apus_sil::{Block, Body, Callee, Function, FunctionId, Inlining};
use apus_types::Substitutions;

use crate::Optimizer;

/// In instructions, as SILGen made them.
const LARGEST: usize = 80;
/// This also ends any recursion on growing types.
const DEEPEST: usize = 4;

/// The blocks that are likely to run many times.
pub fn repeated_blocks(function: &Function) -> Vec<Block> {
    if function.id.is_in_library() {
        return function.body.blocks.keys().filter(|_| function.id.specialization.is_some()).collect();
    }
    let cfg = Cfg::new(&function.body);
    natural_loops(&cfg, &Dominators::new(&cfg)).into_iter().flat_map(|found| found.blocks).collect()
}

pub fn specialize_loops(body: &mut Body, repeated: &[Block], optimizer: &mut Optimizer<'_>) -> bool {
    let mut changed = false;
    for &block in repeated {
        let block = &mut body.blocks[block];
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
