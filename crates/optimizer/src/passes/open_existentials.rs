//! Uses the concrete value where an existential is opened in the function that made it.
//!
//! ```text
//! %1 = erase %0
//! %2 = open %1                           apply witness f <Circle> %0
//! apply witness f <opened> %2     =>     destroy %0
//! destroy %1
//! ```
//!
//! A function of the program's that borrows the existential is called through a copy that takes the concrete type.

use apus_sil::{Body, Builder, Callee, Convention, Inst, Op, Ownership, Param, Typing, Value};
use apus_types::{DeclFlags, Ty, TyFlags, TyKind};
use rustc_hash::FxHashMap;

use crate::Optimizer;
use crate::support::{Edits, Use, Uses, call_at};
use crate::variants::{Change, Variants};

pub fn open_existentials(builder: &mut Builder<'_>, optimizer: &mut Optimizer<'_>) -> bool {
    let (typing, body) = (builder.typing, &mut builder.body);
    let is_erasure = |inst: &Inst| matches!(inst.op, Op::Erase) && is_opened_as_itself(typing, body.ty(inst.args[0]));
    let found = body.positioned_insts().filter(|(_, inst)| is_erasure(inst));
    let erasures: Vec<_> = found.map(|(at, inst)| (at, inst.clone())).collect();
    if erasures.is_empty() {
        return false;
    }
    let uses = Uses::new(body);
    let (mut edits, mut concrete) = (Edits::default(), FxHashMap::default());
    for (at, erasure) in erasures {
        let mut looks_inside = |used: &Use| match used.call(body) {
            Some(call) if !used.consumes(body) && body.ty(erasure.args[0]).is_concrete() => {
                optimizer.changeable_callee(call).is_some_and(|callee| !callee.is_in_library())
            }
            _ => matches!(used.op(body), Some(Op::Open | Op::CheckedCast | Op::ForcedCast)),
        };
        let uses = uses.of(erasure.result());
        let gains = uses.iter().any(|used| looks_inside(used) || used.destroys(body));
        if gains && uses.iter().all(|used| looks_inside(used) || used.consumes(body)) {
            edits.remove(at);
            for &used in uses {
                match used.call(body) {
                    Some(_) if !used.consumes(body) => {
                        pass_concrete(body, erasure.args[0], used, &mut optimizer.variants)
                    }
                    _ => bypass(body, &erasure, used, &mut edits, &mut concrete),
                }
            }
        }
    }
    if !concrete.is_empty() {
        replace_opened_types(typing, body, &concrete);
    }
    edits.apply(body)
}

/// Opening an instance of a class gives its dynamic class.
fn is_opened_as_itself(typing: Typing<'_>, ty: Ty) -> bool {
    let cx = typing.cx;
    ty.nominal_decl().is_some_and(|decl| {
        !cx.is_class(decl) || cx.decl(decl).has(DeclFlags::FINAL) || cx.direct_subclasses(decl).is_empty()
    })
}

fn pass_concrete(body: &mut Body, value: Value, used: Use, variants: &mut Variants) {
    let param = Param { ty: body.ty(value), convention: Convention::Borrowed };
    if let Callee::Function(callee, _) = &mut call_at(body, used.at).0.callee {
        *callee = variants.add(*callee, Change::Param { index: used.operand as usize, param });
    }
    used.set(body, value);
}

fn bypass(body: &mut Body, erasure: &Inst, used: Use, edits: &mut Edits, concrete: &mut FxHashMap<Ty, Ty>) {
    let value = erasure.args[0];
    match used.at.inst(body) {
        Some(open @ Inst { op: Op::Open, .. }) => {
            concrete.insert(body.ty(open.result()), body.ty(value));
            edits.replace(open.result(), value);
            edits.remove(used.at);
        }
        Some(Inst { op: Op::Destroy | Op::CheckedCast | Op::ForcedCast, .. }) => used.set(body, value),
        _ => {
            let erased = body.values.push(body.values[erasure.result()]);
            edits.insert_before(used.at, Inst::new(Op::Erase, [value], [erased], erasure.loc));
            used.set(body, erased);
        }
    }
}

fn replace_opened_types(typing: Typing<'_>, body: &mut Body, concrete: &FxHashMap<Ty, Ty>) {
    fn replace(typing: Typing<'_>, ty: Ty, concrete: &FxHashMap<Ty, Ty>) -> Ty {
        typing.lower(typing.cx.replace(ty, TyFlags::OPENED, typing.generics, &mut |part| {
            matches!(part.kind(), TyKind::Opened { .. })
                .then(|| concrete.get(&part).map(|&known| replace(typing, known, concrete)))?
        }))
    }
    let mut map = |ty| replace(typing, ty, concrete);
    for data in body.values.values_mut().filter(|data| data.ty.has_opened()) {
        data.ty = map(data.ty);
        if data.ownership != Ownership::Trivial {
            data.ownership = typing.ownership(data.ty, data.ownership);
        }
    }
    for block in body.blocks.values_mut() {
        block.insts.iter_mut().for_each(|inst| inst.op.map_types(&mut map));
        block.terminator.exit.map_types(&mut map);
    }
}
