//! Tests a buffer for uniqueness once in a loop that cannot share it, where `hoist_checks` could not move the test.
//!
//! ```text
//! loop:                                  store false, %known
//!   %1 = is_unique %0            =>      loop:
//!   ...                                    %1 = or (load %known), (is_unique %0)
//!   store %fresh, %0                       store %1, %known
//!                                          ...
//!                                          store %fresh, %0; store true, %known
//! ```
//!
//! The flag is a constant from the second iteration on, so with the first peeled off LLVM is left with a loop that
//! never reallocates. Unlike moving the test, this needs no address, bounds check or copy to be speculated.

use apus_sil::analysis::{Cfg, Definitions, Dominators, Lenders, Loop, Position, natural_loops};
use apus_sil::{Block, Body, BuiltinOp, Function, Inst, LoadMode, Loc, Op, Ownership, StoreMode, Typing, Value};
use apus_types::{BuiltinType, Substitutions, Ty};

use super::merge_blocks::merge_params;
use crate::Optimizer;
use crate::effects::Effects;
use crate::support::{Edits, Extent, innermost, peel};
use crate::uniqueness::{Decision, LoopFacts, Uniqueness, is_test};

const MAX_PEELED_INSTS: usize = 400;

struct Test {
    at: Position,
    entries: Vec<Block>,
    /// Where the tested reference is replaced by a unique one.
    renewals: Vec<Position>,
}

pub fn remember_uniqueness(function: &mut Function, typing: Typing<'_>, optimizer: &Optimizer<'_>) -> bool {
    let body = &function.body;
    if !body.insts().any(is_test) {
        return false;
    }
    let (cfg, definitions) = (Cfg::new(body), Definitions::new(body));
    let dominators = Dominators::new(&cfg);
    let loops = innermost(natural_loops(&cfg, &dominators));
    let effects = &Effects::new(function, &cfg, &definitions, typing, &optimizer.knowledge);
    let uniqueness = Uniqueness { effects, lenders: Lenders::new(body, &cfg.order), optimizer };
    let (mut tests, mut peeled) = (Vec::new(), Vec::<&Loop>::new());
    for within in &loops {
        let Some(facts) = LoopFacts::new(&uniqueness, within) else { continue };
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            cfg.predecessors[within.header].iter().partition(|from| within.blocks.contains(from));
        let mut decisions: Vec<Decision> = within.blocks.iter().filter_map(|&it| uniqueness.decision(it)).collect();
        decisions.retain(|it| is_invariant(&facts, it.address) && facts.stays_unique(it.address));
        decisions.sort_by_key(|decision| decision.test.block);
        let always_runs = |it: &Decision| latches.iter().all(|&latch| dominators.dominates(it.test.block, latch));
        if decisions.iter().any(always_runs) && facts.positions().count() <= MAX_PEELED_INSTS {
            peeled.push(within);
        }
        for Decision { test, address, .. } in decisions {
            tests.push(Test { at: test, entries: entries.clone(), renewals: renewals(&facts, address) });
        }
    }
    let mut edits = Edits::default();
    tests.iter().for_each(|test| add_flag(&mut function.body, test, &mut edits));
    edits.apply(&mut function.body);
    peel(&mut function.body, &peeled, Extent::Iteration);
    merge_params(&mut function.body);
    !tests.is_empty()
}

fn add_flag(body: &mut Body, test: &Test, edits: &mut Edits) {
    let (bit, loc) = (Ty::builtin(BuiltinType::Int1), Loc::default());
    let flag = body.new_value(bit, Ownership::Address);
    edits.insert_before(Position::new(Body::ENTRY, 0), Inst::new(Op::AllocStack, [], [flag], loc));
    let store = |value| Inst::new(Op::Store(StoreMode::Initialize), [value, flag], [], loc);

    let entries = test.entries.iter().map(|&block| (Position::new(block, body.blocks[block].insts.len()), 0));
    for (at, known) in entries.chain(test.renewals.iter().map(|&at| (at, 1))).collect::<Vec<_>>() {
        let constant = body.new_value(bit, Ownership::Trivial);
        edits.insert_before(at, Inst::new(Op::Integer(known), [], [constant], loc));
        edits.insert_before(at, store(constant));
    }

    let [known, tested] = [(); 2].map(|()| body.new_value(bit, Ownership::Trivial));
    let answer = std::mem::replace(&mut body.blocks[test.at.block].insts[test.at.index as usize].results[0], tested);
    let either = Inst::new(Op::Builtin(BuiltinOp::Or, Substitutions::new(&[bit])), [known, tested], [answer], loc);
    for inst in [store(answer), either, Inst::new(Op::Load(LoadMode::Copy), [flag], [known], loc)] {
        edits.insert_after(test.at, inst);
    }
}

/// Whether every iteration gets the same value or, for a buffer, one that took over the first one's elements.
fn is_invariant(facts: &LoopFacts<'_>, value: Value) -> bool {
    let effects = facts.uniqueness.effects;
    facts.is_defined_outside(value)
        || effects.definitions.inst(effects.body, value).is_some_and(|inst| {
            let repeats = match inst.op {
                Op::Integer(_) | Op::Metatype | Op::Aggregate(_) | Op::Field(_) | Op::Payload(..) => true,
                Op::Convert(_) | Op::Copy | Op::ProjectBox | Op::PointerToAddress => true,
                Op::GlobalAddr(_) | Op::FieldAddr(_) | Op::PropertyAddr(_) => true,
                Op::Builtin(op, _) => op.is_pure(),
                Op::Load(_) => facts.is_only_renewed(inst),
                _ => false,
            };
            repeats && inst.args.iter().all(|&arg| is_invariant(facts, arg))
        })
}

fn renewals(facts: &LoopFacts<'_>, address: Value) -> Vec<Position> {
    let (uniqueness, effects) = (facts.uniqueness, facts.uniqueness.effects);
    let renews = |inst: &Inst| uniqueness.stores_unique(inst) && effects.place(inst.args[1]) == effects.place(address);
    facts.positions().filter(|at| at.inst(effects.body).is_some_and(renews)).collect()
}
