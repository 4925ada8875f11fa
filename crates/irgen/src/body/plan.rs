//! What the frame of a coroutine or async function holds.
//!
//! A value that is live across a suspension has a home in the frame, written when the value is defined. Memory that
//! such a value may point into is *pinned*: it is in the frame too. Everything else stays in registers or on the
//! thread's stack.

use apus_abi::{AsyncFrame, WORD};
use apus_sil::analysis::{Position, Suspension, suspensions};
use apus_sil::{self as sil, Body, BuiltinOp, Exit, LoadMode, Op, Ownership, Value};
use apus_types::{GenericParam, Ty};
use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Flow;
use super::lifetimes::Lifetimes;
use crate::convention::Abi;
use crate::emit::{Emitter, FrameSpace, Pool};
use crate::layout::{Layout, ScalarKind};
use crate::unit::ledger::Contents;

#[derive(Clone, Copy)]
pub enum Home {
    Scalars(Layout, u64),
    /// Holds an address, or that of a value in memory.
    Pointer(u64),
    /// The memory of a variable itself.
    Variable(u64),
}

/// Offsets are from the start of the frame.
#[derive(Default)]
pub struct Plan {
    /// Each suspension, with the values that are live across it.
    pub points: IndexMap<Position, Vec<Value>, FxBuildHasher>,
    pub homes: FxHashMap<Value, Home>,
    pub pinned: EntitySet<Value>,
    /// Where the metadata of each generic parameter and opened type is kept.
    pub metadata: Vec<(Ty, u64)>,
    /// Which of `points` the function stopped at, if it has several.
    pub state: Option<u64>,
    /// Where the addresses for the function's own result and error are kept.
    pub outputs: [Option<u64>; 2],
    /// Where callees leave their results and errors, or else where the addresses of those are kept.
    pub landings: [u64; 2],
    /// Where the thread's open accesses wait during an await, for the points at which there may be some.
    pub accesses: FxHashMap<Position, u64>,
    /// None when a debugger may look at a variable after its last use.
    pub lifetimes: Option<Lifetimes>,
    pub space: FrameSpace,
}

impl Plan {
    /// None for a function that never suspends.
    pub fn new(e: &Emitter<'_, '_>, function: &sil::Function, flow: &Flow, abi: &Abi) -> Option<Plan> {
        let body = &function.body;
        let found = (abi.is_async || abi.is_coroutine).then(|| suspensions(body, &flow.cfg, &flow.definitions))?;
        found.first()?;
        let variables = flow.variables.values(body).filter(|_| e.scope.is_some()).collect::<Vec<_>>();
        let lifetimes = variables.is_empty().then(|| Lifetimes::new(e, body, flow));
        let mut plan = Plan { lifetimes, ..Plan::default() };
        if abi.is_async {
            plan.reserve_for_awaits(e, body, flow, abi, &found);
        }
        plan.state = (found.len() > 1).then(|| plan.word("where it stopped"));
        let opened = body.insts().filter(|inst| matches!(inst.op, Op::Open | Op::OpenAddr));
        let parameters = function.signature.generics.params.iter().map(GenericParam::argument);
        for ty in parameters.chain(opened.map(|inst| opened_type(body, inst))) {
            let offset = plan.word("the metadata of a type");
            plan.metadata.push((ty, offset));
        }
        for &value in found.iter().flat_map(|point| &point.live).chain(&variables) {
            if !plan.homes.contains_key(&value) {
                plan.house(e, body, flow, value);
            }
        }
        plan.pin(e, body, flow, &found, variables);
        plan.points = found.into_iter().map(|point| (point.position, point.live)).collect();
        Some(plan)
    }

    fn reserve_for_awaits(&mut self, e: &Emitter<'_, '_>, body: &Body, flow: &Flow, abi: &Abi, found: &[Suspension]) {
        let header = Contents::Bookkeeping("its resume function and its caller's frame");
        self.space.reserve(size_of::<AsyncFrame>() as u64, WORD as u64, header, None);
        self.outputs = [(abi.result.is_indirect(), "where its result goes"), (abi.throws, "where its error goes")]
            .map(|(is_present, what)| is_present.then(|| self.word(what)));
        let mut cell = None;
        for point in found.iter().filter(|point| point.live.iter().any(|&value| is_token(body, flow, value))) {
            let offset = *cell.get_or_insert_with(|| self.word("its open accesses"));
            self.accesses.insert(point.position, offset);
        }
        self.landings = [0, 1].map(|which| self.landing(e, body, found, which));
    }

    fn word(&mut self, what: &'static str) -> u64 {
        self.space.reserve(WORD as u64, WORD as u64, Contents::Bookkeeping(what), None)
    }

    /// Room for the result (0) or the error (1) of any call.
    fn landing(&mut self, e: &Emitter<'_, '_>, body: &Body, found: &[Suspension], which: usize) -> u64 {
        let values = found.iter().filter_map(|point| outcomes(body, point.position)[which]);
        let room =
            values.map(|value| e.direct(body.ty(value)).map_or((8, 8), |layout| (layout.size(), layout.alignment())));
        let (size, alignment) = room.fold((0, 1), |all, one| (all.0.max(one.0), all.1.max(one.1)));
        let what = ["the result of an await", "the error of an await"][which];
        self.space.reserve(size, alignment, Contents::Bookkeeping(what), None)
    }

    fn house(&mut self, e: &Emitter<'_, '_>, body: &Body, flow: &Flow, value: Value) {
        let (op, layout) = (flow.definitions.inst(body, value).map(|inst| &inst.op), e.layout(body.ty(value)));
        let (space, lifetimes) = (&mut self.space, self.lifetimes.as_ref());
        let mut reserve =
            |layout: Layout, share| space.reserve(layout.size(), layout.alignment(), Contents::Value(value), share);
        let own = lifetimes.map(|lifetimes| (Pool::Homes, lifetimes.of_home(value)));
        let home = match (op, layout) {
            // These are the same in every part of the function.
            (Some(Op::Integer(_) | Op::Float(_) | Op::Bytes(_) | Op::Metatype | Op::GlobalAddr(_)), _) => return,
            (Some(Op::AllocStack), Some(layout)) => {
                let lifetime = lifetimes.zip(flow.definitions.position(value));
                let lifetime = lifetime.and_then(|(lifetimes, at)| lifetimes.of_memory(at, &[value]));
                Home::Variable(reserve(layout, lifetime.map(|lifetime| (Pool::Memory, lifetime))))
            }
            (_, Some(layout)) if !is_in_memory(e, body, flow, value) => Home::Scalars(layout, reserve(layout, own)),
            _ => Home::Pointer(space.reserve(WORD as u64, WORD as u64, Contents::AddressOf(value), own)),
        };
        self.homes.insert(value, home);
    }

    fn pin(&mut self, e: &Emitter<'_, '_>, body: &Body, flow: &Flow, found: &[Suspension], mut pending: Vec<Value>) {
        for point in found {
            pending.extend(point.live.iter().chain(point.position.args(body)));
        }
        // Nothing says which references are to an object in a slot.
        let slots = body.insts().filter(|inst| matches!(inst.op, Op::Builtin(BuiltinOp::ReserveObject, _)));
        self.pinned.extend(slots.map(sil::Inst::result));
        while let Some(value) = pending.pop() {
            let inst = flow.definitions.inst(body, value);
            let is_pointer = holds_raw_pointer(e, body, value);
            let may_hold_stack_memory = is_pointer
                || inst.is_some_and(|inst| match &inst.op {
                    Op::MakeClosure(closure) => closure.on_stack,
                    op => matches!(op, Op::Convert(_)),
                });
            if !(may_hold_stack_memory || is_in_memory(e, body, flow, value)) || !self.pinned.insert(value) {
                continue;
            }
            match (inst, flow.definitions.block(value)) {
                (Some(inst), _) if has_own_memory(&inst.op) && !is_pointer => {}
                (Some(inst), _) => pending.extend(&inst.args),
                (None, Some(block)) => {
                    let index = body.blocks[block].params.iter().position(|&param| param == value).unwrap_or_default();
                    let edges = flow.cfg.predecessors[block].iter().map(|&from| &body.blocks[from].terminator);
                    let is_passed_by_address = is_pointer || e.layout(body.ty(value)).is_none();
                    pending.extend(
                        edges
                            .filter(|edge| is_passed_by_address && edge.exit == Exit::Jump)
                            .map(|edge| edge.args[index]),
                    );
                }
                (None, None) => {}
            }
        }
    }
}

/// Whether a value is or wraps an unsafe pointer, which may have been made from any operand of its definition.
pub fn holds_raw_pointer(e: &Emitter<'_, '_>, body: &Body, value: Value) -> bool {
    let layout = e.direct(body.ty(value)).filter(|layout| layout.abi.is_trivial);
    layout.is_some_and(|layout| layout.scalars().iter().any(|scalar| scalar.kind == ScalarKind::Pointer))
}

/// Whether the result never points into the memory of an operand.
pub fn has_own_memory(op: &Op) -> bool {
    matches!(
        op,
        Op::Copy
            | Op::Load(LoadMode::Copy | LoadMode::Take)
            | Op::Apply(_)
            | Op::Enum(..)
            | Op::Erase
            | Op::CheckedCast
            | Op::ForcedCast
            | Op::Builtin(BuiltinOp::Bitcast, _)
    )
}

/// Whether a value is represented by a pointer: it is large, of run-time size, an address or a token.
pub fn is_in_memory(e: &Emitter<'_, '_>, body: &Body, flow: &Flow, value: Value) -> bool {
    is_token(body, flow, value) || body.ownership(value) == Ownership::Address || e.direct(body.ty(value)).is_none()
}

fn is_token(body: &Body, flow: &Flow, value: Value) -> bool {
    let inst = flow.definitions.inst(body, value);
    inst.is_some_and(|inst| {
        matches!(inst.op, Op::BeginApply(_) | Op::BeginAccess(_)) && inst.results.last() == Some(&value)
    })
}

/// The result and the error of the call at a position.
pub fn outcomes(body: &Body, position: Position) -> [Option<Value>; 2] {
    match position.inst(body) {
        Some(inst) => [inst.results.first().copied(), None],
        None => [0, 1].map(|edge| Some(body.blocks[body.successors(position.block)[edge]].params[0])),
    }
}

/// The type that an `Open` or `OpenAddr` defines.
pub fn opened_type(body: &Body, inst: &sil::Inst) -> Ty {
    body.ty(inst.result()).innermost_instance()
}
