//! Keeps the parts of an owned struct, enum, existential or closure apart until something needs the whole.
//!
//! ```text
//! %2 = aggregate [take] %0, %1           %2 = aggregate [borrow] %0, %1
//! %3 = field 0 %2                 =>     %3 = field 0 %2
//! destroy %2                             destroy %0; destroy %1
//! ```
//!
//! `simplify` can then see through the borrowed whole, and the lifetime passes treat each part alone.

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Body, Callee, Inst, Mode, Op, Ownership, Typing, Value};
use cranelift_entity::EntitySet;

use super::split_owned::has_copied_part;
use crate::support::{Edits, Use, Uses};

pub fn sink_wrappers(typing: Typing<'_>, body: &mut Body) -> bool {
    let mut changed = false;
    while sink_outermost(typing, body) {
        changed = true;
    }
    changed
}

fn sink_outermost(typing: Typing<'_>, body: &mut Body) -> bool {
    let uses = Uses::new(body);
    let mut edits = Edits::default();
    // The uses of these values are changing, so they wait for the next sweep.
    let mut moved = EntitySet::<Value>::new();
    for block in Cfg::reverse_postorder(body).into_iter().rev() {
        for index in (0..body.blocks[block].insts.len()).rev() {
            let inst = &body.blocks[block].insts[index];
            let [whole] = inst.results[..] else { continue };
            let container = if matches!(inst.op, Op::Payload(..)) { inst.args[0] } else { whole };
            if body.ownership(whole) != Ownership::Owned
                || moved.contains(whole)
                || typing.has_deinit(body.ty(container))
            {
                continue;
            }
            if let Some(borrowing) = borrowing_form(body, &uses, inst) {
                let inst = inst.clone();
                moved.extend(inst.args.iter().copied());
                sink(body, &inst, uses.of(whole), &mut edits);
                if !matches!(borrowing, Op::MakeClosure(_)) {
                    body.values[whole].ownership = Ownership::Borrowed;
                }
                body.blocks[block].insts[index].op = borrowing;
            }
        }
    }
    edits.apply(body)
}

/// What the instruction becomes, if that gains anything.
fn borrowing_form(body: &Body, uses: &Uses, inst: &Inst) -> Option<Op> {
    let whole = uses.of(inst.result());
    let is_taken_apart = || {
        whole.iter().any(|used| {
            used.op(body).is_some_and(|op| matches!(op, Op::Destroy | Op::Field(_)) || undoes(op, &inst.op))
        })
    };
    let is_only_destroyed = || {
        whole.iter().any(|used| used.destroys(body))
            && whole.iter().all(|used| used.destroys(body) || !used.consumes(body))
    };
    match &inst.op {
        Op::Aggregate(Mode::Take) if is_taken_apart() => Some(Op::Aggregate(Mode::Borrow)),
        Op::Enum(case, Mode::Take) if is_taken_apart() => Some(Op::Enum(*case, Mode::Borrow)),
        Op::Convert(Mode::Take) if is_only_destroyed() => Some(Op::Convert(Mode::Borrow)),
        Op::Payload(case, Mode::Take) if is_only_destroyed() && !has_copied_part(body, uses, inst.result()) => {
            Some(Op::Payload(*case, Mode::Borrow))
        }
        Op::MakeClosure(closure)
            if !closure.on_stack && is_only_destroyed() && stays_local(body, uses, inst.result()) =>
        {
            Some(Op::MakeClosure(Box::new(apus_sil::Closure { on_stack: true, ..**closure })))
        }
        _ => None,
    }
}

fn stays_local(body: &Body, uses: &Uses, closure: Value) -> bool {
    let is_escaping = |value| body.ty(value).as_function().is_none_or(|function| function.is_escaping);
    uses.of(closure).iter().all(|used| match (used.at.inst(body), used.call(body)) {
        (_, Some(call)) => call.callee == Callee::Value && used.operand as usize == call.consumes.len(),
        (Some(inst @ Inst { op: Op::Convert(Mode::Borrow), .. }), _) => {
            !is_escaping(inst.result()) || stays_local(body, uses, inst.result())
        }
        _ => used.destroys(body),
    })
}

fn sink(body: &mut Body, wrapper: &Inst, uses: &[Use], edits: &mut Edits) {
    for &used in uses {
        if !used.consumes(body) {
            continue;
        }
        let loc = used.loc(body);
        match (used.at.inst(body), &wrapper.op) {
            (Some(Inst { op: Op::Destroy, .. }), _) => {
                let after = Position { index: used.at.index + 1, ..used.at };
                for &part in wrapper.args.iter().filter(|&&part| body.ownership(part) == Ownership::Owned) {
                    edits.insert_before(after, Inst::new(Op::Destroy, [part], [], loc));
                }
                if !matches!(wrapper.op, Op::MakeClosure(_)) {
                    edits.remove(used.at);
                }
            }
            (Some(unwrap), op) if undoes(&unwrap.op, op) => {
                unwrap.results.iter().zip(&wrapper.args).for_each(|(&result, &part)| edits.replace(result, part));
                edits.remove(used.at);
            }
            _ => {
                let whole = body.values.push(body.values[wrapper.result()]);
                edits.insert_before(used.at, Inst::new(wrapper.op.clone(), wrapper.args.clone(), [whole], loc));
                used.set(body, whole);
            }
        }
    }
}

fn undoes(unwrap: &Op, wrap: &Op) -> bool {
    matches!((unwrap, wrap), (Op::Destructure, Op::Aggregate(_)))
        || matches!((unwrap, wrap), (Op::Payload(taken, _), Op::Enum(made, _)) if taken == made)
}
