//! Recomputes a lazy constant of trivial type where it is used, when its initializer only does arithmetic.
//!
//! ```text
//! once limit.once                       %1 = alloc_stack
//! %1 = global_addr limit         =>     %2 = integer 10
//!                                       store [init] %2, %1
//! ```

use std::sync::Arc;

use apus_sil::{Body, Builder, Exit, Function, FunctionId, Inst, Op, Origin, Value};
use apus_types::DeclId;
use rustc_hash::FxHashMap;

use crate::support::{Cloner, Replacements, is_constant_op};

const MAX_INITIALIZER_SIZE: usize = 64;

pub fn fold_globals(builder: &mut Builder<'_>, mut optimized: impl FnMut(FunctionId) -> Option<Arc<Function>>) -> bool {
    let mut constants = FxHashMap::default();
    for inst in builder.body.insts() {
        if let Op::Once(initializer) = &inst.op
            && let Origin::GlobalInitializer(global) = initializer.origin
            && let Some(function) =
                optimized(**initializer).filter(|function| is_constant(builder, global, &function.body))
        {
            constants.insert(global, function);
        }
    }
    if constants.is_empty() {
        return false;
    }
    let mut replacements = Replacements::default();
    for block in builder.body.blocks.keys() {
        builder.block = block;
        for inst in std::mem::take(&mut builder.body.blocks[block].insts) {
            match &inst.op {
                Op::Once(initializer) if constants.values().any(|function| function.id == **initializer) => {}
                Op::GlobalAddr(global) if constants.contains_key(global) => {
                    replacements.insert(inst.result(), recompute(builder, &constants[global].body, &inst));
                }
                _ => builder.push(inst),
            }
        }
    }
    replacements.apply(&mut builder.body);
    true
}

fn is_constant(builder: &Builder<'_>, global: DeclId, initializer: &Body) -> bool {
    let [block] = initializer.blocks.values().as_slice() else { return false };
    let is_simple = |inst: &Inst| match inst.op {
        Op::Integer(_)
        | Op::Float(_)
        | Op::Aggregate(_)
        | Op::Field(_)
        | Op::Enum(..)
        | Op::FailIf(_)
        | Op::Store(_) => true,
        Op::GlobalAddr(stored) => stored == global && builder.typing.is_trivial(initializer.ty(inst.result())),
        _ => is_constant_op(&inst.op),
    };
    let addresses = block.insts.iter().filter(|inst| matches!(inst.op, Op::GlobalAddr(_))).count();
    builder.typing.cx.decl(global).storage.is_let
        && block.terminator.exit == Exit::Return
        && block.insts.len() <= MAX_INITIALIZER_SIZE
        && addresses == 1
        && block.insts.iter().all(is_simple)
}

fn recompute(builder: &mut Builder<'_>, initializer: &Body, address: &Inst) -> Value {
    let block = &builder.body.blocks[builder.block];
    let (first, terminator) = (block.insts.len(), block.terminator.clone());
    Cloner::new(initializer, &[], |ty| ty, address.loc).copy_all(builder);
    let block = &mut builder.body.blocks[builder.block];
    block.terminator = terminator;
    let slot =
        block.insts[first..].iter_mut().find(|inst| inst.op == address.op).expect("the initializer stores the global");
    slot.op = Op::AllocStack;
    slot.result()
}
