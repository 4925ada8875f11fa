//! Turns stack slots that are only loaded and stored into SSA values, first splitting those used field by field.
//!
//! ```text
//! %1 = alloc_stack
//! store [init] %0, %1          =>     %2 = copy %0
//! %2 = load [copy] %1                 destroy %0
//! destroy_addr %1
//! ```

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Block, Body, Builder, Inst, LoadMode, Mode, Op, Ownership, StoreMode, Value, ValueData, Values};
use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::merge_blocks::merge_blocks;
use crate::support::{Edits, Replacements, Variable};

pub fn promote_slots(builder: &mut Builder<'_>) -> bool {
    let mut changed = false;
    loop {
        let usage = Usage::of(&builder.body);
        let must_stay = |slot: Value| usage.projected.contains(slot) && builder.typing.has_deinit(builder.ty(slot));
        let whole = |slot: &&Value| !usage.escaping.contains(**slot) && !must_stay(**slot);
        let (split, promoted): (Vec<Value>, Vec<Value>) =
            usage.slots.iter().filter(whole).partition(|&&slot| usage.projected.contains(slot));
        if split.is_empty() {
            return promote(builder, &promoted) || changed;
        }
        split_slots(builder, &split);
        changed = true;
    }
}

#[derive(Default)]
struct Usage {
    slots: Vec<Value>,
    /// Addresses that something other than a load, store or field projection uses.
    escaping: EntitySet<Value>,
    projected: EntitySet<Value>,
}

impl Usage {
    fn of(body: &Body) -> Self {
        let mut usage = Self::default();
        for block in body.blocks.values() {
            for inst in &block.insts {
                match inst.op {
                    Op::AllocStack => usage.slots.push(inst.result()),
                    Op::FieldAddr(_) => _ = usage.projected.insert(inst.args[0]),
                    Op::Load(_) | Op::Store(_) | Op::DestroyAddr => {}
                    _ => usage.escaping.extend(inst.args.iter().copied()),
                }
            }
            usage.escaping.extend(block.terminator.args.iter().copied());
        }
        // A pointer to a field may be used to reach its neighbours, as with a tuple that stands for a C array.
        let mut exposed = EntitySet::new();
        for inst in body.blocks.values().rev().flat_map(|block| block.insts.iter().rev()) {
            if matches!(inst.op, Op::AddressToPointer)
                || matches!(inst.op, Op::FieldAddr(_)) && exposed.contains(inst.result())
            {
                exposed.insert(inst.args[0]);
                usage.escaping.insert(inst.args[0]);
            }
        }
        usage
    }
}

fn split_slots(builder: &mut Builder<'_>, slots: &[Value]) {
    let mut parts: FxHashMap<Value, Values> = slots.iter().map(|&slot| (slot, Values::new())).collect();
    let mut replacements = Replacements::default();
    for block in Cfg::reverse_postorder(&builder.body) {
        builder.block = block;
        for inst in std::mem::take(&mut builder.body.blocks[block].insts) {
            builder.loc = inst.loc;
            match accessed_slot(&inst).and_then(|slot| parts.get_mut(&slot)) {
                Some(fields) => split_access(builder, &inst, fields, &mut replacements),
                None => builder.push(inst),
            }
        }
    }
    replacements.apply(&mut builder.body);
}

fn accessed_slot(inst: &Inst) -> Option<Value> {
    match inst.op {
        Op::AllocStack => Some(inst.result()),
        Op::FieldAddr(_) | Op::Load(_) | Op::Store(_) | Op::DestroyAddr => inst.args.last().copied(),
        _ => None,
    }
}

fn split_access(builder: &mut Builder<'_>, inst: &Inst, fields: &mut Values, replacements: &mut Replacements) {
    match inst.op {
        Op::AllocStack => {
            *fields =
                builder.typing.fields(builder.ty(inst.result())).iter().map(|&ty| builder.alloc_stack(ty)).collect();
        }
        Op::FieldAddr(index) => replacements.insert(inst.result(), fields[index as usize]),
        Op::Load(mode) => {
            let loaded: Values = fields.iter().map(|&field| builder.load(field, mode)).collect();
            let mode = if mode == LoadMode::Borrow { Mode::Borrow } else { Mode::Take };
            builder.push(Inst::new(Op::Aggregate(mode), loaded, [inst.result()], inst.loc));
        }
        Op::Store(mode) => {
            for (value, &field) in builder.destructure(inst.args[0]).into_iter().zip(fields.iter()) {
                builder.store(value, field, mode);
            }
        }
        _ => fields.iter().for_each(|&field| builder.destroy_addr(field)),
    }
}

fn promote(builder: &mut Builder<'_>, slots: &[Value]) -> bool {
    let mut accesses: IndexMap<Value, Vec<Position>, FxBuildHasher> =
        slots.iter().map(|&slot| (slot, Vec::new())).collect();
    if accesses.is_empty() {
        return false;
    }
    let cfg = Cfg::new(&builder.body);
    for &block in &cfg.order {
        for (index, inst) in builder.body.blocks[block].insts.iter().enumerate() {
            if let Some(positions) = accessed_slot(inst).and_then(|slot| accesses.get_mut(&slot)) {
                positions.push(Position::new(block, index));
            }
        }
    }
    let mut edits = Edits::default();
    for (slot, positions) in accesses {
        let ty = builder.ty(slot);
        let data = ValueData { ty, ownership: builder.typing.ownership(ty, Ownership::Owned) };
        if data.ownership == Ownership::Trivial || !is_conditionally_initialized(&builder.body, &cfg, &positions) {
            promote_slot(&mut builder.body, &cfg, data, &positions, &mut edits);
        }
    }
    let changed = edits.apply(&mut builder.body);
    merge_blocks(&mut builder.body);
    changed
}

/// Whether some path finds the slot empty where its value is used, so that only a flag says whether it owns anything.
fn is_conditionally_initialized(body: &Body, cfg: &Cfg, positions: &[Position]) -> bool {
    let op = |at: &Position| at.inst(body).map(|inst| &inst.op);
    let last_in_block: FxHashMap<Block, Position> = positions.iter().map(|&at| (at.block, at)).collect();
    let firsts = positions.chunk_by(|a, b| a.block == b.block).map(|accesses| accesses[0]);
    let reads = firsts.filter(|at| !matches!(op(at), Some(Op::AllocStack | Op::Store(StoreMode::Initialize))));
    let mut pending: Vec<Block> = reads.flat_map(|at| cfg.predecessors[at.block].iter().copied()).collect();
    let mut seen = EntitySet::new();
    while let Some(block) = pending.pop() {
        match last_in_block.get(&block).and_then(op) {
            Some(Op::AllocStack | Op::DestroyAddr | Op::Load(LoadMode::Take)) => return true,
            None if seen.insert(block) => pending.extend(&cfg.predecessors[block]),
            _ => {}
        }
    }
    false
}

/// `positions` are in order within each block, and start with the slot's allocation.
fn promote_slot(body: &mut Body, cfg: &Cfg, data: ValueData, positions: &[Position], edits: &mut Edits) {
    let undefined = body.new_value(data.ty, Ownership::Trivial);
    let stored = |inst: &Inst| match inst.op {
        Op::AllocStack => Some(undefined),
        Op::Store(_) => Some(inst.args[0]),
        _ => None,
    };
    let mut variable = Variable::new(data);
    for at in positions {
        if let Some(value) = at.inst(body).and_then(stored) {
            variable.assign(at.block, value);
        }
    }
    let mut current: Option<(Block, Value)> = None;
    for &at in positions {
        let inst = body.blocks[at.block].insts[at.index as usize].clone();
        let local = current.filter(|(block, _)| *block == at.block).map(|(_, value)| value);
        let mut held = || local.unwrap_or_else(|| variable.value_at_start(body, cfg, at.block));
        let is_owned = data.ownership == Ownership::Owned;
        edits.remove(at);
        match inst.op {
            Op::AllocStack => edits.insert_before(at, Inst::new(Op::Undefined, [], [undefined], inst.loc)),
            Op::Load(LoadMode::Copy) if is_owned => {
                edits.insert_before(at, Inst::new(Op::Copy, [held()], [inst.result()], inst.loc))
            }
            Op::Load(_) => edits.replace(inst.result(), held()),
            Op::DestroyAddr | Op::Store(StoreMode::Assign) if is_owned => {
                edits.insert_before(at, Inst::new(Op::Destroy, [held()], [], inst.loc))
            }
            _ => {}
        }
        current = stored(&inst).map(|value| (at.block, value)).or(current);
    }
}
