//! Tests a buffer for uniqueness once in a loop that cannot share it, rather than on every iteration.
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

use apus_sil::analysis::{Cfg, Definitions, Dominators, Lenders, Loop, Place, Position, Root, natural_loops};
use apus_sil::{
    Block, Body, BuiltinOp, Callee, Function, FunctionId, Inst, LoadMode, Loc, Op, Ownership, StoreMode, Typing, Value,
};
use apus_types::{BuiltinType, Substitutions, Ty};

use super::merge_blocks::merge_params;
use crate::effects::{Effects, Knowledge, addresses};
use crate::support::{Edits, peel};

/// Bounds the work for each test; larger loops gain little.
const MAX_LOOP_BLOCKS: usize = 200;
const MAX_PEELED_INSTS: usize = 400;

struct Test {
    at: Position,
    header: Block,
    entries: Vec<Block>,
    /// Where the tested reference is replaced by a unique one.
    renewals: Vec<Position>,
}

/// `gives_unique` tells the functions whose result nothing else refers to.
pub fn remember_uniqueness(
    function: &mut Function,
    typing: Typing<'_>,
    knowledge: &Knowledge,
    gives_unique: &dyn Fn(FunctionId) -> bool,
) -> bool {
    let body = &function.body;
    if !body.insts().any(is_test) {
        return false;
    }
    let (cfg, definitions) = (Cfg::new(body), Definitions::new(body));
    let loops = natural_loops(&cfg, &Dominators::new(&cfg));
    let (lenders, effects) =
        (Lenders::new(body, &cfg.order), Effects::new(function, &cfg, &definitions, typing, knowledge));
    let mut tests = Vec::new();
    for (block, data) in &body.blocks {
        for (index, inst) in data.insts.iter().enumerate().filter(|(_, inst)| is_test(inst)) {
            let innermost = loops.iter().rev().find(|found| found.blocks.contains(&block));
            let Some(within) = innermost.filter(|found| found.blocks.len() <= MAX_LOOP_BLOCKS) else { continue };
            let facts = LoopFacts { body, within, lenders: &lenders, effects: &effects, gives_unique };
            if facts.is_invariant(inst.args[0]) && facts.stays_unique(&effects.place(inst.args[0])) {
                let entries =
                    cfg.predecessors[within.header].iter().copied().filter(|from| !within.blocks.contains(from));
                tests.push(Test {
                    at: Position::new(block, index),
                    header: within.header,
                    entries: entries.collect(),
                    renewals: facts.renewals(inst.args[0]),
                });
            }
        }
    }
    let mut edits = Edits::default();
    tests.iter().for_each(|test| add_flag(&mut function.body, test, &mut edits));
    edits.apply(&mut function.body);
    let is_innermost =
        |outer: &Loop| !loops.iter().any(|inner| inner.header != outer.header && outer.blocks.contains(&inner.header));
    for found in
        loops.iter().filter(|found| tests.iter().any(|test| test.header == found.header) && is_innermost(found))
    {
        if found.blocks.iter().map(|&block| function.body.blocks[block].insts.len()).sum::<usize>() <= MAX_PEELED_INSTS
        {
            peel(&mut function.body, found);
            merge_params(&mut function.body);
        }
    }
    !tests.is_empty()
}

fn is_test(inst: &Inst) -> bool {
    matches!(inst.op, Op::Builtin(BuiltinOp::IsUnique, _))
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

struct LoopFacts<'a> {
    body: &'a Body,
    within: &'a Loop,
    lenders: &'a Lenders,
    effects: &'a Effects<'a>,
    gives_unique: &'a dyn Fn(FunctionId) -> bool,
}

impl LoopFacts<'_> {
    fn positions(&self) -> impl Iterator<Item = Position> {
        self.within
            .blocks
            .iter()
            .flat_map(|&block| (0..=self.body.blocks[block].insts.len()).map(move |index| Position::new(block, index)))
    }

    fn definition(&self, value: Value) -> Option<&Inst> {
        self.effects.definitions.inst(self.body, value)
    }

    /// Whether every iteration gets the same value or, for a buffer, one that took over the first one's elements.
    fn is_invariant(&self, value: Value) -> bool {
        if self.effects.definitions.block(value).is_some_and(|block| !self.within.blocks.contains(&block)) {
            return true;
        }
        self.definition(value).is_some_and(|inst| {
            let repeats = match inst.op {
                Op::Integer(_)
                | Op::Metatype
                | Op::Aggregate(_)
                | Op::Field(_)
                | Op::Payload(..)
                | Op::Convert(_)
                | Op::Copy => true,
                Op::GlobalAddr(_) | Op::FieldAddr(_) | Op::PropertyAddr(_) | Op::ProjectBox | Op::PointerToAddress => {
                    true
                }
                Op::Builtin(op, _) => op.is_pure(),
                Op::Load(_) if self.body.ownership(inst.result()) == Ownership::Trivial => {
                    self.is_only_renewed(&self.effects.place(inst.args[0]))
                }
                Op::Load(_) => self.stays_unique(&self.effects.place(inst.args[0])),
                _ => false,
            };
            repeats && inst.args.iter().all(|&arg| self.is_invariant(arg))
        })
    }

    fn stays_unique(&self, place: &Place) -> bool {
        self.is_only_renewed(place) && !self.positions().any(|at| !self.is_renewing(at) && self.may_copy(at, place))
    }

    fn is_only_renewed(&self, place: &Place) -> bool {
        !self.positions().any(|at| !self.is_renewing(at) && self.effects.may_write(at, place))
    }

    /// Whether the instruction is a step in making some buffer unique.
    fn is_renewing(&self, at: Position) -> bool {
        at.inst(self.body).is_some_and(|inst| is_test(inst) || self.makes_unique(inst) || self.stores_unique(inst))
    }

    fn makes_unique(&self, inst: &Inst) -> bool {
        matches!(inst.op.call().map(|call| call.callee), Some(Callee::Function(callee, _)) if (self.gives_unique)(callee))
    }

    fn stores_unique(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Store(_)) && self.definition(inst.args[0]).is_some_and(|source| self.makes_unique(source))
    }

    fn renewals(&self, address: Value) -> Vec<Position> {
        let place = self.effects.place(address);
        self.positions()
            .filter(|at| {
                at.inst(self.body)
                    .is_some_and(|inst| self.stores_unique(inst) && self.effects.place(inst.args[1]) == place)
            })
            .collect()
    }

    fn may_copy(&self, at: Position, place: &Place) -> bool {
        let overlaps = |address| self.effects.may_overlap(&self.effects.place(address), place);
        let is_loaded_from_place = |&value: &Value| {
            self.body.ownership(value) == Ownership::Borrowed
                && self.definition(value).is_some_and(|inst| matches!(inst.op, Op::Load(_)) && overlaps(inst.args[0]))
        };
        let terminator = &self.body.blocks[at.block].terminator;
        let (args, is_call, owns_result) = match at.inst(self.body) {
            Some(inst) => (
                &inst.args,
                inst.op.call().is_some(),
                inst.results.iter().any(|&result| self.body.ownership(result) == Ownership::Owned),
            ),
            None => (&terminator.args, terminator.exit.call().is_some(), terminator.exit.call().is_some()),
        };
        // A call can keep a reference only in its result or by writing it somewhere.
        if !(owns_result || is_call && self.effects.may_write_anything(at)) {
            return false;
        }
        let is_reachable = is_call && self.effects.is_shared(place.root) || matches!(place.root, Root::Unknown(_));
        let sees_value = |arg: &Value| {
            self.body.ownership(*arg) != Ownership::Address
                && (is_loaded_from_place(arg) || self.lenders.of(*arg).iter().any(is_loaded_from_place))
        };
        is_reachable || addresses(self.body, args).any(overlaps) || args.iter().any(sees_value)
    }
}
