//! Removes instructions and block parameters that nothing observable depends on.
//!
//! ```text
//! %1 = field 0 %0
//! %2 = make_closure [stack] f(%1)     =>     return %0
//! destroy %2
//! return %0
//! ```

use apus_sil::analysis::{Cfg, Definitions};
use apus_sil::{Body, BuiltinOp, Exit, Inst, LoadMode, Mode, Op, Ownership, Typing, Value};
use cranelift_entity::EntitySet;

use super::merge_blocks::remove_param;
use super::place_objects::is_placement;

pub fn remove_dead_code(typing: Typing<'_>, body: &mut Body) {
    let cfg = Cfg::new(body);
    let live = live_values(typing, body, &cfg);
    for &block in &cfg.order {
        let mut insts = std::mem::take(&mut body.blocks[block].insts);
        insts.retain(|inst| match inst.op {
            Op::Destroy => live.contains(inst.args[0]),
            _ => !is_removable(typing, body, inst) || inst.results.iter().any(|&result| live.contains(result)),
        });
        body.blocks[block].insts = insts;
        if cfg.predecessors[block].first().is_some_and(|&from| body.blocks[from].terminator.exit == Exit::Jump) {
            for index in (0..body.blocks[block].params.len()).rev() {
                if !live.contains(body.blocks[block].params[index]) {
                    remove_param(body, &cfg, block, index);
                }
            }
        }
    }
}

fn live_values(typing: Typing<'_>, body: &Body, cfg: &Cfg) -> EntitySet<Value> {
    let definitions = Definitions::new(body);
    let mut pending: Vec<Value> = Vec::new();
    for data in cfg.order.iter().map(|&block| &body.blocks[block]) {
        pending.extend(data.params.iter().filter(|&&param| body.ownership(param) == Ownership::Owned));
        // Without the allocation that it is meant for, a placement would apply to the next one.
        pending.extend(data.insts.windows(2).filter(|pair| is_placement(&pair[0])).flat_map(|pair| &pair[1].results));
        for inst in &data.insts {
            let ends_removable =
                || definitions.inst(body, inst.args[0]).is_some_and(|source| is_removable(typing, body, source));
            if !(is_removable(typing, body, inst) || matches!(inst.op, Op::Destroy) && ends_removable()) {
                pending.extend(&inst.args);
            }
        }
        if data.terminator.exit != Exit::Jump {
            pending.extend(&data.terminator.args);
        }
    }
    let mut live = EntitySet::with_capacity(body.values.len());
    while let Some(value) = pending.pop() {
        if !live.insert(value) {
            continue;
        }
        if let Some(inst) = definitions.inst(body, value) {
            pending.extend(&inst.args);
        } else if let Some(block) = definitions.block(value) {
            let index = body.blocks[block].params.iter().position(|&param| param == value).unwrap_or_default();
            let jumps = cfg.predecessors[block].iter().map(|&from| &body.blocks[from].terminator);
            pending.extend(jumps.filter(|jump| jump.exit == Exit::Jump).map(|jump| jump.args[index]));
        }
    }
    live
}

/// Whether the instruction can go, along with the destroys of its result, when nothing else uses that.
fn is_removable(typing: Typing<'_>, body: &Body, inst: &Inst) -> bool {
    let consumes_nothing = || {
        !(0..).zip(&inst.args).any(|(index, &arg)| inst.op.consumes(index) && body.ownership(arg) == Ownership::Owned)
    };
    match &inst.op {
        Op::Aggregate(Mode::Take) | Op::Enum(_, Mode::Take) if typing.has_deinit(body.ty(inst.result())) => false,
        Op::Integer(_) | Op::Float(_) | Op::Bytes(_) | Op::Metatype | Op::Undefined | Op::Field(_) | Op::CaseIndex => {
            true
        }
        Op::AllocStack
        | Op::ProjectBox
        | Op::GlobalAddr(_)
        | Op::FieldAddr(_)
        | Op::PayloadAddr(_)
        | Op::PropertyAddr(_) => true,
        Op::PointerToAddress | Op::AddressToPointer | Op::DynamicType | Op::Load(LoadMode::Borrow) => true,
        Op::Load(_) => body.ownership(inst.result()) == Ownership::Trivial,
        Op::Builtin(op, _) => op.is_pure() || *op == BuiltinOp::StaticObject,
        Op::Aggregate(_)
        | Op::Destructure
        | Op::Enum(..)
        | Op::Payload(..)
        | Op::Convert(_)
        | Op::Erase
        | Op::MakeClosure(_) => consumes_nothing(),
        _ => false,
    }
}
