//! Takes an owned enum or struct apart when a part of it is copied and the whole is then only destroyed.
//!
//! ```text
//! %1 = payload [borrow] 1 %0             %1 = payload [take] 1 %0
//! %2 = copy %1                    =>     %2 = copy %1
//! destroy %0                             destroy %1
//! ```
//!
//! `shorten_lifetimes` can then move the part.

use apus_sil::analysis::{Cfg, Dominators, Position};
use apus_sil::{Body, Builder, Inst, Mode, Op, Ownership, Value, Values};

use crate::support::{Edits, Use, Uses};

pub fn has_copied_part(body: &Body, uses: &Uses, value: Value) -> bool {
    body.ownership(value) != Ownership::Trivial
        && uses.of(value).iter().filter_map(|used| used.at.inst(body)).any(|inst| match inst.op {
            Op::Copy => true,
            Op::Field(_) | Op::Payload(_, Mode::Borrow) => has_copied_part(body, uses, inst.result()),
            _ => false,
        })
}

pub fn split_owned(builder: &mut Builder<'_>) -> bool {
    let body = &builder.body;
    let uses = Uses::new(body);
    let is_copied_projection = |used: &&Use| {
        used.at.inst(body).is_some_and(|inst| {
            matches!(inst.op, Op::Field(_) | Op::Payload(_, Mode::Borrow))
                && has_copied_part(body, &uses, inst.result())
        })
    };
    let owned = body
        .values
        .keys()
        .filter(|&value| body.ownership(value) == Ownership::Owned && !builder.typing.has_deinit(body.ty(value)));
    let candidates: Vec<(Value, Position)> =
        owned.filter_map(|value| Some((value, uses.of(value).iter().find(is_copied_projection)?.at))).collect();
    if candidates.is_empty() {
        return false;
    }
    let dominators = Dominators::new(&Cfg::new(body));
    let mut edits = Edits::default();
    for (whole, at) in candidates {
        if let Some((first, users)) = region(&builder.body, &dominators, uses.of(whole), at) {
            split(builder, whole, first, &users, &mut edits);
        }
    }
    edits.apply(&mut builder.body)
}

/// Where to split, and the uses from there on, if those are all projections and destroys that only this path reaches.
fn region(body: &Body, dominators: &Dominators, uses: &[Use], copied: Position) -> Option<(Position, Vec<Position>)> {
    let precedes = |a: Position, b: Position| {
        if a.block == b.block { a.index <= b.index } else { dominators.dominates(a.block, b.block) }
    };
    let lends = |used: &&Use| {
        used.at
            .inst(body)
            .is_some_and(|inst| inst.results.iter().any(|&result| body.ownership(result) == Ownership::Borrowed))
    };
    let first = uses
        .iter()
        .filter(lends)
        .map(|used| used.at)
        .fold(copied, |first, at| if precedes(at, first) { at } else { first });
    let projection = &first.inst(body)?.op;

    let (mut users, mut pending, mut seen) = (Vec::new(), vec![first], rustc_hash::FxHashSet::default());
    while let Some(from) = pending.pop() {
        let here: Vec<&Use> =
            uses.iter().filter(|used| used.at.block == from.block && used.at.index >= from.index).collect();
        let fits = |used: &&Use| match used.op(body) {
            Some(Op::Destroy | Op::Field(_)) => true,
            Some(op @ Op::Payload(_, Mode::Borrow)) => op == projection,
            _ => false,
        };
        if !here.iter().all(fits) {
            return None;
        }
        users.extend(here.iter().map(|used| used.at));
        if !here.iter().any(|used| used.destroys(body)) {
            for &next in body.successors(from.block).iter().filter(|&&next| seen.insert(next)) {
                if next == first.block || !dominators.dominates(first.block, next) {
                    return None;
                }
                pending.push(Position::new(next, 0));
            }
        }
    }
    Some((first, users))
}

fn split(builder: &mut Builder<'_>, whole: Value, first: Position, users: &[Position], edits: &mut Edits) {
    let inst_at = |builder: &Builder<'_>, at: Position| builder.body.blocks[at.block].insts[at.index as usize].clone();
    let (projection, ty) = (inst_at(builder, first), builder.ty(whole));
    let (op, types) = match projection.op {
        Op::Payload(case, _) => (Op::Payload(case, Mode::Take), vec![builder.ty(projection.result())]),
        _ => (Op::Destructure, builder.typing.fields(ty).to_vec()),
    };
    let parts: Values = types.into_iter().map(|part| builder.value(part, Ownership::Owned)).collect();
    edits.insert_before(first, Inst::new(op, [whole], parts.clone(), projection.loc));
    for &at in users {
        let user = inst_at(builder, at);
        edits.remove(at);
        match user.op {
            Op::Field(index) => edits.replace(user.result(), parts[index as usize]),
            Op::Payload(..) => edits.replace(user.result(), parts[0]),
            _ => parts.iter().for_each(|&part| edits.insert_before(at, Inst::new(Op::Destroy, [part], [], user.loc))),
        }
    }
}
