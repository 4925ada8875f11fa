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
use rustc_hash::FxHashMap;

use super::Flow;
use crate::convention::Abi;
use crate::emit::Emitter;
use crate::layout::{Layout, ScalarKind};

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
    pub points: Vec<Position>,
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
    pub size: u64,
}

impl Plan {
    /// None for a function that never suspends.
    pub fn new(e: &Emitter<'_, '_>, function: &sil::Function, flow: &Flow, abi: &Abi) -> Option<Plan> {
        let body = &function.body;
        let found = (abi.is_async || abi.is_coroutine).then(|| suspensions(body, &flow.cfg, &flow.definitions))?;
        let first = found.first()?;
        let mut plan = Plan { points: found.iter().map(|point| point.position).collect(), ..Plan::default() };
        if abi.is_async {
            plan.size = size_of::<AsyncFrame>() as u64;
            plan.outputs = [abi.result.is_indirect(), abi.throws].map(|present| present.then(|| plan.word()));
            let mut cell = None;
            for point in found.iter().filter(|point| point.live.iter().any(|&value| is_token(body, flow, value))) {
                let offset = *cell.get_or_insert_with(|| plan.word());
                plan.accesses.insert(point.position, offset);
            }
            plan.landings = [0, 1].map(|which| plan.landing(e, body, &found, which));
        }
        plan.state = found.iter().any(|point| point.position != first.position).then(|| plan.word());
        let opened = body.insts().filter(|inst| matches!(inst.op, Op::Open | Op::OpenAddr));
        for ty in function
            .signature
            .generics
            .params
            .iter()
            .map(GenericParam::argument)
            .chain(opened.map(|inst| opened_type(body, inst)))
        {
            let offset = plan.word();
            plan.metadata.push((ty, offset));
        }
        for &value in found.iter().flat_map(|point| &point.live) {
            if !plan.homes.contains_key(&value) {
                plan.house(e, body, flow, value);
            }
        }
        plan.pin(e, body, flow, &found);
        Some(plan)
    }

    fn reserve(&mut self, size: u64, alignment: u64) -> u64 {
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset + size;
        offset
    }

    fn word(&mut self) -> u64 {
        self.reserve(WORD as u64, WORD as u64)
    }

    /// Room for the result (0) or the error (1) of any call.
    fn landing(&mut self, e: &Emitter<'_, '_>, body: &Body, found: &[Suspension], which: usize) -> u64 {
        let values = found.iter().filter_map(|point| outcomes(body, point.position)[which]);
        let room =
            values.map(|value| e.direct(body.ty(value)).map_or((8, 8), |layout| (layout.size(), layout.alignment())));
        let (size, alignment) = room.fold((0, 1), |all, one| (all.0.max(one.0), all.1.max(one.1)));
        self.reserve(size, alignment)
    }

    fn house(&mut self, e: &Emitter<'_, '_>, body: &Body, flow: &Flow, value: Value) {
        let (op, layout) = (flow.definitions.inst(body, value).map(|inst| &inst.op), e.layout(body.ty(value)));
        let home = match (op, layout) {
            // These are the same in every part of the function.
            (Some(Op::Integer(_) | Op::Float(_) | Op::Bytes(_) | Op::Metatype | Op::GlobalAddr(_)), _) => return,
            (Some(Op::AllocStack), Some(layout)) => Home::Variable(self.reserve(layout.size(), layout.alignment())),
            (_, Some(layout)) if !is_in_memory(e, body, flow, value) => {
                Home::Scalars(layout, self.reserve(layout.size(), layout.alignment()))
            }
            _ => Home::Pointer(self.word()),
        };
        self.homes.insert(value, home);
    }

    fn pin(&mut self, e: &Emitter<'_, '_>, body: &Body, flow: &Flow, found: &[Suspension]) {
        let mut pending: Vec<Value> = Vec::new();
        for point in found {
            let operands =
                point.position.inst(body).map_or(&body.blocks[point.position.block].terminator.args, |inst| &inst.args);
            pending.extend(point.live.iter().chain(operands));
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
fn holds_raw_pointer(e: &Emitter<'_, '_>, body: &Body, value: Value) -> bool {
    let layout = e.direct(body.ty(value)).filter(|layout| layout.abi.is_trivial);
    layout.is_some_and(|layout| layout.scalars().iter().any(|scalar| scalar.kind == ScalarKind::Pointer))
}

/// Whether the result never points into the memory of an operand.
fn has_own_memory(op: &Op) -> bool {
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
fn is_in_memory(e: &Emitter<'_, '_>, body: &Body, flow: &Flow, value: Value) -> bool {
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
    let ty = body.ty(inst.result());
    std::iter::successors(Some(ty), |ty| ty.metatype_instance()).last().unwrap_or(ty)
}
