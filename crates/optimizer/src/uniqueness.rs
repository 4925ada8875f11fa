//! What keeps a copy-on-write buffer unique, and what may share it.
//!
//! Invariant: a second reference to a unique buffer can only come from copying it out of its place. That holds for the
//! library's storage classes, to which nothing refers weakly, so only those count as buffers.
//! Blind spot: two addresses are the same place only when they are computed from the same values.

use apus_sil::analysis::{Definitions, Lenders, Loop, Place, Position, Root};
use apus_sil::{Block, Body, BuiltinOp, Callee, Exit, Inst, Mode, Op, Ownership, Value};
use apus_types::{DeclFlags, ModuleId, TyKind};

use crate::Optimizer;
use crate::effects::{Effects, addresses};
use crate::support::Uses;

/// How many calls deep, and in functions of what size, a fresh result is looked for.
const MAX_FACTORY_DEPTH: usize = 3;
const MAX_FACTORY_SIZE: usize = 300;

pub fn is_test(inst: &Inst) -> bool {
    matches!(inst.op, Op::Builtin(BuiltinOp::IsUnique, _))
}

/// A branch that a uniqueness test alone decides.
pub struct Decision {
    pub test: Position,
    pub address: Value,
    pub if_unique: Block,
    pub if_shared: Block,
}

pub struct Uniqueness<'a> {
    pub effects: &'a Effects<'a>,
    pub lenders: Lenders,
    pub optimizer: &'a Optimizer<'a>,
}

impl Uniqueness<'_> {
    fn definition(&self, value: Value) -> Option<&Inst> {
        self.effects.definitions.inst(self.effects.body, value)
    }

    /// The address that `inst` tests, if it tests a buffer.
    pub fn tested_buffer(&self, inst: &Inst) -> Option<Value> {
        let is_buffer = |&address: &Value| match *self.effects.body.ty(address).kind() {
            TyKind::Nominal { decl, .. } => {
                decl.module == ModuleId::SWIFT && self.effects.typing.cx.decl(decl).has(DeclFlags::FINAL)
            }
            kind => matches!(kind, TyKind::Builtin(_)),
        };
        inst.args.first().copied().filter(|_| is_test(inst)).filter(is_buffer)
    }

    pub fn decision(&self, block: Block) -> Option<Decision> {
        let data = &self.effects.body.blocks[block];
        if data.terminator.exit != Exit::Branch {
            return None;
        }
        let (mut condition, mut is_negated) = (self.definition(data.terminator.args[0])?, false);
        while !is_test(condition) {
            match condition.op {
                Op::Builtin(BuiltinOp::Expect, _) => {}
                Op::Builtin(BuiltinOp::Xor, _) if self.definition(condition.args[1])?.op == Op::Integer(1) => {
                    is_negated = !is_negated;
                }
                _ => return None,
            }
            condition = self.definition(condition.args[0])?;
        }
        let test = self.effects.definitions.position(condition.result()).filter(|test| test.block == block)?;
        let is_arithmetic =
            |inst: &Inst| matches!(inst.op, Op::Integer(_) | Op::Builtin(BuiltinOp::Expect | BuiltinOp::Xor, _));
        if !data.insts[test.index as usize + 1..].iter().all(is_arithmetic) {
            return None;
        }
        let [if_unique, if_shared] = [is_negated, !is_negated].map(|it| data.terminator.targets[usize::from(it)]);
        Some(Decision { test, address: self.tested_buffer(condition)?, if_unique, if_shared })
    }

    /// Whether the instruction is a step in making some buffer unique.
    pub fn is_renewing(&self, inst: &Inst) -> bool {
        is_test(inst) || gives_unique(self.optimizer, inst) || self.stores_unique(inst)
    }

    pub fn stores_unique(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Store(_))
            && self.definition(inst.args[0]).is_some_and(|source| gives_unique(self.optimizer, source))
    }

    /// False for the many instructions for which `may_share` is false of every place, and for renewals.
    pub fn is_hazard(&self, at: Position) -> bool {
        !at.inst(self.effects.body).is_some_and(|inst| self.is_renewing(inst))
            && (self.effects.may_write_anything(at) || self.may_keep_reference(at))
    }

    fn runs_other_code(&self, at: Position) -> bool {
        let body = self.effects.body;
        at.call(body).is_some()
            || at.inst(body).is_some_and(|inst| matches!(inst.op, Op::EndApply | Op::Once(_) | Op::Yield))
    }

    /// A call can keep a reference only in its result, in a suspended frame or by writing it somewhere. Through a
    /// pointer to a value, or its bits, a copy could be made unseen.
    fn may_keep_reference(&self, at: Position) -> bool {
        let body = self.effects.body;
        let Some(inst) = at.inst(body) else { return self.runs_other_code(at) };
        inst.results.iter().any(|&result| body.ownership(result) == Ownership::Owned)
            || matches!(inst.op, Op::BeginApply(_) | Op::Builtin(BuiltinOp::AddressOfBorrowed | BuiltinOp::Bitcast, _))
            || self.runs_other_code(at) && self.effects.may_write_anything(at)
    }

    pub fn may_share(&self, at: Position, place: &Place) -> bool {
        self.effects.may_write(at, place) || self.may_copy(at, place)
    }

    fn may_copy(&self, at: Position, place: &Place) -> bool {
        if !self.may_keep_reference(at) {
            return false;
        }
        let (effects, body) = (self.effects, self.effects.body);
        let overlaps = |address| effects.may_overlap(&effects.place(address), place);
        let is_loaded_from_place = |&value: &Value| {
            body.ownership(value) == Ownership::Borrowed
                && self.definition(value).is_some_and(|inst| matches!(inst.op, Op::Load(_)) && overlaps(inst.args[0]))
        };
        // What a coroutine yields may have been loaded from any shared place.
        let may_be_from_place = |&value: &Value| {
            is_loaded_from_place(&value)
                || effects.is_shared(place.root)
                    && self.definition(value).is_some_and(|inst| matches!(inst.op, Op::BeginApply(_)))
        };
        let sees_value = |arg: &Value| {
            body.ownership(*arg) != Ownership::Address
                && (may_be_from_place(arg) || self.lenders.of(*arg).iter().any(may_be_from_place))
        };
        let args = at.args(body);
        self.runs_other_code(at) && effects.is_shared(place.root)
            || matches!(place.root, Root::Unknown(_))
            || addresses(body, args).any(overlaps)
            || args.iter().any(sees_value)
    }
}

fn gives_unique(optimizer: &Optimizer<'_>, inst: &Inst) -> bool {
    matches!(inst.op.call().map(|call| call.callee), Some(Callee::Function(callee, _)) if optimizer.has_unique_result(callee))
}

/// Recognizes the values that hold the only reference to a new buffer.
pub struct Freshness<'a> {
    pub body: &'a Body,
    pub definitions: &'a Definitions,
    pub uses: Uses,
    pub optimizer: &'a Optimizer<'a>,
    /// How many calls lead here from the function being optimized.
    pub depth: usize,
}

impl Freshness<'_> {
    /// `path` leads through the fields of `value` to the buffer.
    pub fn is_fresh(&self, value: Value, path: &[u32]) -> bool {
        let Some(inst) = self.definitions.inst(self.body, value) else { return false };
        self.body.ownership(value) == Ownership::Owned
            && self.is_never_copied(value)
            && match (&inst.op, path) {
                (Op::Builtin(BuiltinOp::AllocateWithTail, _), []) => true,
                (Op::Aggregate(Mode::Take), [field, rest @ ..]) => self.is_fresh(inst.args[*field as usize], rest),
                (Op::Destructure, _) => (0..)
                    .zip(&inst.results)
                    .any(|(field, &result)| result == value && self.is_fresh(inst.args[0], &[&[field], path].concat())),
                (Op::Apply(call), _) => gives_unique(self.optimizer, inst) || self.returns_fresh(call.callee, path),
                _ => false,
            }
    }

    fn is_never_copied(&self, value: Value) -> bool {
        self.uses.of(value).iter().all(|used| {
            used.consumes(self.body)
                || used.at.inst(self.body).is_some_and(|inst| match inst.op {
                    Op::PropertyAddr(_) | Op::Builtin(BuiltinOp::TailPointer | BuiltinOp::FixLifetime, _) => true,
                    Op::Field(_) | Op::Aggregate(_) => {
                        self.body.ownership(inst.result()) == Ownership::Trivial || self.is_never_copied(inst.result())
                    }
                    _ => false,
                })
        })
    }

    fn returns_fresh(&self, callee: Callee, path: &[u32]) -> bool {
        let Callee::Function(callee, _) = callee else { return false };
        let Some(callee) = self.optimizer.finished(self.optimizer.placed_original(callee)) else { return false };
        let body = &callee.function.body;
        if body.is_empty() || self.depth == MAX_FACTORY_DEPTH || callee.size > MAX_FACTORY_SIZE {
            return false;
        }
        let (definitions, uses) = (&Definitions::new(body), Uses::new(body));
        let inner = Freshness { body, definitions, uses, optimizer: self.optimizer, depth: self.depth + 1 };
        let mut returns = body.blocks.values().filter(|block| block.terminator.exit == Exit::Return);
        returns.all(|block| inner.is_fresh(block.terminator.args[0], path))
    }
}

/// What one loop leaves alone.
pub struct LoopFacts<'a> {
    pub uniqueness: &'a Uniqueness<'a>,
    pub within: &'a Loop,
    hazards: Vec<Position>,
}

impl<'a> LoopFacts<'a> {
    /// None for a loop so large that the questions would cost more than the answers gain.
    pub fn new(uniqueness: &'a Uniqueness<'a>, within: &'a Loop) -> Option<Self> {
        const MAX_LOOP_INSTS: usize = 2000;
        let mut facts = Self { uniqueness, within, hazards: Vec::new() };
        if facts.positions().nth(MAX_LOOP_INSTS).is_some() {
            return None;
        }
        facts.hazards = facts.positions().filter(|&at| uniqueness.is_hazard(at)).collect();
        Some(facts)
    }

    pub fn positions(&self) -> impl Iterator<Item = Position> {
        let body = self.uniqueness.effects.body;
        let positions =
            move |&block: &Block| (0..=body.blocks[block].insts.len()).map(move |it| Position::new(block, it));
        self.within.blocks.iter().flat_map(positions)
    }

    pub fn is_defined_outside(&self, value: Value) -> bool {
        self.uniqueness.effects.definitions.block(value).is_some_and(|block| !self.within.blocks.contains(&block))
    }

    pub fn stays_unique(&self, address: Value) -> bool {
        let place = self.uniqueness.effects.place(address);
        !self.hazards.iter().any(|&at| self.uniqueness.may_share(at, &place))
    }

    /// Whether every iteration loads the same value or, for a buffer, one that took over the first one's elements.
    pub fn is_only_renewed(&self, load: &Inst) -> bool {
        let effects = self.uniqueness.effects;
        if effects.body.ownership(load.result()) != Ownership::Trivial {
            return self.stays_unique(load.args[0]);
        }
        let place = effects.place(load.args[0]);
        !self.hazards.iter().any(|&at| effects.may_write(at, &place))
    }
}
