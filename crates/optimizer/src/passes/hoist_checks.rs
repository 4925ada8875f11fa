//! Moves out of a loop the checks, loads and copies-on-write that every iteration would repeat unchanged.
//!
//! ```text
//!                                        if i < n:
//! while i < n:                             make rows unique; check row; make rows[row] unique
//!   make rows unique; check row   =>       load rows[row] and its count
//!   make rows[row] unique                  while i < n:
//!   check i; store                           check i; store
//! ```
//!
//! What is left compares the index with fixed counts, which LLVM can do once before it vectorizes the loop. Only what
//! the first iteration would do anyway moves, and never past a call or a way out of the loop. So a program that traps
//! still does, after the same output; if two checks would fail in that iteration, it may name the later one.

use apus_sil::analysis::{Cfg, Definitions, Dominators, Lenders, Loop, Position, Root, natural_loops};
use apus_sil::{Block, BlockData, Body, BuiltinOp, Exit, Function, Inst, Op, Ownership, Terminator, Typing, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::merge_blocks::merge_params;
use crate::Optimizer;
use crate::effects::Effects;
use crate::support::{Edits, Extent, innermost, peel};
use crate::uniqueness::{Decision, LoopFacts, Uniqueness};

/// Copies-on-write go first, since until then no buffer stays the same.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Renewals,
    Invariants,
}

enum Step {
    Inst(Position),
    MakeUnique(Decision),
}

struct Plan {
    within: Loop,
    entries: Vec<Block>,
    steps: Vec<Step>,
    /// Whether the header may leave the loop before the first iteration.
    needs_guard: bool,
}

pub fn hoist_checks(function: &mut Function, typing: Typing<'_>, optimizer: &Optimizer<'_>) -> bool {
    let candidates = plans(function, typing, optimizer, Stage::Renewals, |_| true);
    if candidates.is_empty() {
        return false;
    }
    let unguarded: Vec<&Loop> = candidates.iter().filter(|plan| plan.needs_guard).map(|plan| &plan.within).collect();
    let mut ready: FxHashSet<Block> = peel(&mut function.body, &unguarded, Extent::Test).into_iter().collect();
    merge_params(&mut function.body);
    let is_ready = |plan: &&Plan| !plan.needs_guard && plan.entries.len() == 1;
    ready.extend(candidates.iter().filter(is_ready).map(|plan| plan.within.header));

    for plan in plans(function, typing, optimizer, Stage::Renewals, |header| ready.contains(&header)) {
        make_unique_first(&mut function.body, plan);
    }
    let mut edits = Edits::default();
    for plan in plans(function, typing, optimizer, Stage::Invariants, |header| ready.contains(&header)) {
        let before_loop = Position::new(plan.entries[0], function.body.blocks[plan.entries[0]].insts.len());
        for step in plan.steps {
            let Step::Inst(at) = step else { continue };
            edits.insert_before(before_loop, function.body.blocks[at.block].insts[at.index as usize].clone());
            edits.remove(at);
        }
    }
    edits.apply(&mut function.body);
    true
}

/// For the innermost loops that gain.
fn plans(
    function: &Function,
    typing: Typing<'_>,
    optimizer: &Optimizer<'_>,
    stage: Stage,
    wanted: impl Fn(Block) -> bool,
) -> Vec<Plan> {
    let (body, cfg) = (&function.body, &Cfg::new(&function.body));
    let dominators = Dominators::new(cfg);
    let loops = innermost(natural_loops(cfg, &dominators));
    if loops.is_empty() {
        return Vec::new();
    }
    let definitions = Definitions::new(body);
    let effects = &Effects::new(function, cfg, &definitions, typing, &optimizer.knowledge);
    let uniqueness = Uniqueness { effects, lenders: Lenders::new(body, &cfg.order), optimizer };
    let plan = |within: Loop| {
        let (latches, entries): (Vec<Block>, Vec<Block>) =
            cfg.predecessors[within.header].iter().partition(|from| within.blocks.contains(from));
        let mut spine: Vec<Block> = std::iter::successors(latches.first().copied(), |&block| dominators.parent(block))
            .take_while(|block| within.blocks.contains(block))
            .filter(|&block| latches.iter().all(|&latch| dominators.dominates(block, latch)))
            .collect();
        spine.reverse();
        let needs_guard = body.successors(within.header).iter().any(|next| !within.blocks.contains(next));
        let steps = Planner::new(LoopFacts::new(&uniqueness, &within)?, stage)?.plan(&spine, needs_guard)?;
        Some(Plan { within, entries, steps, needs_guard })
    };
    loops.into_iter().filter(|found| wanted(found.header)).filter_map(plan).collect()
}

/// Runs the first iteration's steps up to its last copy-on-write before the loop, which then needs none.
fn make_unique_first(body: &mut Body, mut plan: Plan) {
    let Some(last) = plan.steps.iter().rposition(|step| matches!(step, Step::MakeUnique(_))) else { return };
    plan.steps.truncate(last + 1);
    let mut block = plan.entries[0];
    let into_loop = body.blocks[block].terminator.clone();
    let mut copies = FxHashMap::<Value, Value>::default();
    for step in plan.steps {
        let Decision { test, if_unique, if_shared, .. } = match step {
            Step::Inst(at) => {
                let inst = body.blocks[at.block].insts[at.index as usize].clone();
                repeat(body, &mut copies, inst, block);
                continue;
            }
            Step::MakeUnique(decision) => decision,
        };
        let deciding = body.blocks[test.block].insts.split_off(test.index as usize);
        deciding.into_iter().for_each(|inst| repeat(body, &mut copies, inst, block));
        let loc = body.blocks[test.block].terminator.loc;
        let mut branch =
            std::mem::replace(&mut body.blocks[test.block].terminator, Terminator::jump(if_unique, [], loc));
        let [unique, shared, join] = [(); 3].map(|()| body.new_block());
        branch.args[0] = copies[&branch.args[0]];
        branch.targets.iter_mut().for_each(|target| *target = if *target == if_unique { unique } else { shared });
        body.blocks[block].terminator = branch;
        std::mem::take(&mut body.blocks[if_shared])
            .insts
            .into_iter()
            .for_each(|inst| repeat(body, &mut copies, inst, shared));
        [unique, shared].into_iter().for_each(|arm| body.blocks[arm].terminator = Terminator::jump(join, [], loc));
        block = join;
    }
    body.blocks[block].terminator = into_loop;
}

/// Appends the instruction to `block` with new results, which stand for the old ones in what is repeated later.
fn repeat(body: &mut Body, copies: &mut FxHashMap<Value, Value>, mut inst: Inst, block: Block) {
    inst.args.iter_mut().for_each(|arg| *arg = copies.get(arg).copied().unwrap_or(*arg));
    for result in &mut inst.results {
        let copy = body.values.push(body.values[*result]);
        copies.insert(std::mem::replace(result, copy), copy);
    }
    body.blocks[block].insts.push(inst);
}

struct Planner<'a> {
    facts: LoopFacts<'a>,
    effects: &'a Effects<'a>,
    body: &'a Body,
    stage: Stage,
    writers: Vec<Position>,
    opens_accesses: bool,
    steps: Vec<Step>,
    hoisted: FxHashSet<Value>,
    /// Whether a check stays behind, which might have guarded what follows.
    has_passed_check: bool,
    /// The condition of the latest check, if that moves.
    last_check: Option<Value>,
    gains: bool,
}

impl<'a> Planner<'a> {
    /// None for a loop that spends its time in calls.
    fn new(facts: LoopFacts<'a>, stage: Stage) -> Option<Self> {
        let (effects, body) = (facts.uniqueness.effects, facts.uniqueness.effects.body);
        let is_renewing = |at: Position| at.inst(body).is_some_and(|inst| facts.uniqueness.is_renewing(inst));
        if !facts.positions().all(|at| is_renewing(at) || !effects.runs_other_code(at)) {
            return None;
        }
        let writers = facts.positions().filter(|&at| effects.may_write_anything(at)).collect();
        let opens_accesses =
            facts.positions().any(|at| at.inst(body).is_some_and(|it| matches!(it.op, Op::BeginAccess(_))));
        let (steps, hoisted, has_passed_check, last_check, gains) = Default::default();
        Some(Self {
            facts,
            effects,
            body,
            stage,
            writers,
            opens_accesses,
            steps,
            hoisted,
            has_passed_check,
            last_check,
            gains,
        })
    }

    /// `spine` has the blocks that every iteration runs, in order.
    fn plan(mut self, spine: &[Block], needs_guard: bool) -> Option<Vec<Step>> {
        let header = &self.body.blocks[spine[0]];
        if needs_guard && !header.insts.iter().all(|inst| self.can_run_twice(inst)) {
            return None;
        }
        for (index, &block) in spine.iter().enumerate() {
            let (data, next) = (&self.body.blocks[block], spine.get(index + 1).copied());
            let decision = self.facts.uniqueness.decision(block);
            let end = decision.as_ref().map_or(data.insts.len(), |decision| decision.test.index as usize);
            data.insts[..end].iter().enumerate().for_each(|(index, inst)| self.inst(Position::new(block, index), inst));
            let goes_on = next.is_some_and(|next| match decision {
                Some(decision) => self.make_unique(decision, next),
                None if index == 0 && needs_guard => self.body.successors(block).contains(&next),
                None => self.always_reaches(block, next),
            });
            if !goes_on {
                break;
            }
        }
        self.gains.then_some(self.steps)
    }

    fn is_available(&self, value: Value) -> bool {
        self.hoisted.contains(&value) || self.facts.is_defined_outside(value)
    }

    fn can_run_twice(&self, inst: &Inst) -> bool {
        let is_harmless = match inst.op {
            Op::Integer(_) | Op::Float(_) | Op::Metatype | Op::Aggregate(_) | Op::Field(_) | Op::FailIf(_) => true,
            Op::GlobalAddr(_) | Op::FieldAddr(_) | Op::PropertyAddr(_) | Op::ProjectBox | Op::PointerToAddress => true,
            Op::Load(_) | Op::CheckAccess(_) => true,
            Op::Builtin(op, _) => op.is_pure(),
            _ => false,
        };
        let is_plain = |&it: &Value| self.body.ownership(it) != Ownership::Owned && !self.body.ty(it).has_opened();
        is_harmless && inst.results.iter().all(is_plain)
    }

    fn inst(&mut self, at: Position, inst: &Inst) {
        let moves = inst.args.iter().all(|&arg| self.is_available(arg))
            && self.can_run_twice(inst)
            && match inst.op {
                Op::Load(_) => self.is_unchanged(inst) && self.is_valid_early(inst.args[0]),
                Op::CheckAccess(_) => !self.opens_accesses,
                _ => true,
            };
        if let Op::FailIf(_) = inst.op {
            self.last_check = moves.then_some(inst.args[0]);
            self.has_passed_check |= !moves;
        }
        if moves {
            // LLVM moves the rest by itself.
            self.gains |= self.has_passed_check && matches!(inst.op, Op::Load(_) | Op::FailIf(_));
            self.gains |= self.stage == Stage::Invariants;
            self.hoisted.extend(&inst.results);
            self.steps.push(Step::Inst(at));
        }
    }

    fn is_unchanged(&self, load: &Inst) -> bool {
        let place = self.effects.place(load.args[0]);
        !self.writers.iter().any(|&at| self.effects.may_write(at, &place))
            || self.stage == Stage::Renewals && self.facts.is_only_renewed(load)
    }

    /// Whether the address can be read before the checks that stay in the loop. An element's own check comes last.
    fn is_valid_early(&self, address: Value) -> bool {
        let definition = |value| self.effects.definitions.inst(self.body, value);
        let unwrapped = |value| definition(value).filter(|it| it.op == Op::Field(0)).map_or(value, |it| it.args[0]);
        let is_checked = |pointer| {
            let (check, index) = (definition(self.last_check?)?, definition(pointer)?.args[1]);
            Some(matches!(check.op, Op::Builtin(BuiltinOp::Ule, _)) && unwrapped(check.args[1]) == unwrapped(index))
        };
        match self.effects.place(address).root {
            Root::Element { pointer, .. } => !self.has_passed_check || is_checked(pointer) == Some(true),
            Root::Unknown(_) => !self.has_passed_check,
            _ => true,
        }
    }

    fn make_unique(&mut self, decision: Decision, join: Block) -> bool {
        let [unique, shared] = [decision.if_unique, decision.if_shared].map(|arm| &self.body.blocks[arm]);
        let rejoins = |arm: &BlockData| arm.terminator.targets[..] == [join] && arm.terminator.args.is_empty();
        let deciding = &self.body.blocks[decision.test.block].insts[decision.test.index as usize..];
        let own: FxHashSet<Value> = deciding.iter().chain(&shared.insts).flat_map(|it| &it.results).copied().collect();
        let uniqueness = self.facts.uniqueness;
        let can_move = |inst: &Inst| {
            inst.args.iter().all(|&arg| own.contains(&arg) || self.is_available(arg))
                && (uniqueness.is_renewing(inst) || self.can_run_twice(inst))
        };
        let renews = |inst: &Inst| {
            uniqueness.stores_unique(inst) && self.effects.place(inst.args[1]) == self.effects.place(decision.address)
        };
        let moves = self.stage == Stage::Renewals
            && rejoins(unique)
            && rejoins(shared)
            && unique.insts.is_empty()
            && deciding.iter().chain(&shared.insts).all(can_move)
            && shared.insts.iter().any(renews)
            && self.is_valid_early(decision.address)
            && self.facts.stays_unique(decision.address)
            && !self.is_used_later(&decision, deciding);
        if moves {
            self.steps.push(Step::MakeUnique(decision));
            self.gains = true;
        }
        moves
    }

    /// Whether more than the branch needs what the deciding instructions compute.
    fn is_used_later(&self, decision: &Decision, deciding: &[Inst]) -> bool {
        let uses = self.effects.uses();
        let mut results = deciding.iter().flat_map(|inst| &inst.results);
        results.any(|&result| uses.of(result).iter().any(|used| used.at.block != decision.test.block))
    }

    /// Whether every path from `block` leads to `next`, or to a bare trap, without changing a buffer.
    fn always_reaches(&mut self, block: Block, next: Block) -> bool {
        let (mut pending, mut seen) = (self.body.successors(block).to_vec(), FxHashSet::from_iter([next]));
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            let data = &self.body.blocks[block];
            let traps = matches!(data.terminator.exit, Exit::Trap(_)) && data.insts.is_empty();
            let stays = block != self.facts.within.header && self.facts.within.blocks.contains(&block);
            if !(traps || stays) || data.insts.iter().any(|inst| self.facts.uniqueness.is_renewing(inst)) {
                return false;
            }
            if traps || data.insts.iter().any(|inst| matches!(inst.op, Op::FailIf(_))) {
                (self.has_passed_check, self.last_check) = (true, None);
            }
            pending.extend(&data.terminator.targets);
        }
        true
    }
}
