//! Replaces a box or object that never leaves its function by a stack slot for each thing it holds.
//!
//! ```text
//! %0 = alloc_object
//! %1 = property_addr x %0       =>     %1 = alloc_stack
//! destroy %0                           destroy_addr %1
//! ```

use apus_sil::analysis::Position;
use apus_sil::{Body, Builder, Inst, Mode, Op, Ownership, Typing, Value};
use apus_types::{DeclId, Ty, TyKind};

use crate::deinits::has_written_deinit;
use crate::support::{Edits, Uses};

pub fn dissolve_allocations(builder: &mut Builder<'_>) -> bool {
    let mut allocations = Vec::new();
    for (block, data) in &builder.body.blocks {
        let is_allocation =
            |(_, inst): &(usize, &Inst)| matches!(inst.op, Op::AllocBox | Op::AllocObject) && inst.args.is_empty();
        allocations.extend(
            data.insts
                .iter()
                .enumerate()
                .filter(is_allocation)
                .map(|(index, inst)| (Position::new(block, index), inst.clone())),
        );
    }
    if allocations.is_empty() {
        return false;
    }
    let (typing, body) = (builder.typing, &mut builder.body);
    let uses = Uses::new(body);
    let mut edits = Edits::default();
    for (at, allocation) in allocations {
        let mut users = Vec::new();
        if !collect_users(body, &uses, allocation.result(), &mut users) {
            continue;
        }
        let Some(contents) = contents(typing, body.ty(allocation.result())) else { continue };
        let slots: Vec<_> =
            contents.into_iter().map(|(property, ty)| (property, body.new_value(ty, Ownership::Address))).collect();
        slots
            .iter()
            .for_each(|&(_, slot)| edits.insert_before(at, Inst::new(Op::AllocStack, [], [slot], allocation.loc)));
        edits.remove(at);
        for (at, user) in users {
            edits.remove(at);
            for &(property, slot) in &slots {
                match user.op {
                    Op::Destroy => edits.insert_before(at, Inst::new(Op::DestroyAddr, [slot], [], user.loc)),
                    Op::PropertyAddr(used) if property == Some(used) => edits.replace(user.result(), slot),
                    Op::ProjectBox => edits.replace(user.result(), slot),
                    _ => {}
                }
            }
        }
    }
    edits.apply(body)
}

/// Gathers the instructions that go away with the allocation. Fails when anything else sees it.
fn collect_users(body: &Body, uses: &Uses, reference: Value, users: &mut Vec<(Position, Inst)>) -> bool {
    uses.of(reference).iter().all(|used| {
        let Some(inst) = used.at.inst(body) else { return false };
        users.push((used.at, inst.clone()));
        match inst.op {
            Op::Destroy | Op::Deallocate => true,
            Op::Convert(Mode::Borrow) => collect_users(body, uses, inst.result(), users),
            Op::ProjectBox | Op::PropertyAddr(_) => {
                uses.of(inst.result()).iter().all(|access| match access.at.inst(body) {
                    Some(check @ Inst { op: Op::CheckAccess(_), .. }) => {
                        users.push((access.at, check.clone()));
                        true
                    }
                    other => !matches!(other, Some(Inst { op: Op::BeginAccess(_), .. })),
                })
            }
            _ => false,
        }
    })
}

/// What the allocation holds, in the order of destruction, unless destroying it does more than destroy those.
fn contents(typing: Typing<'_>, ty: Ty) -> Option<Vec<(Option<DeclId>, Ty)>> {
    if let TyKind::Box(content) = *ty.kind() {
        return Some(vec![(None, content)]);
    }
    let cx = typing.cx;
    let classes: Vec<DeclId> = cx.class_chain(ty.nominal_decl()?).collect();
    if classes.iter().any(|&class| has_written_deinit(cx, class)) {
        return None;
    }
    let properties = classes.iter().rev().flat_map(|&class| cx.stored_properties(class));
    Some(properties.map(|&property| (Some(property), typing.property(ty, property))).collect())
}
