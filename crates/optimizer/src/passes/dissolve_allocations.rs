//! Replaces a box or object that never leaves its function by a stack slot for each thing it holds.
//!
//! ```text
//! %0 = alloc_object
//! %1 = property_addr x %0       =>     %1 = alloc_stack
//! destroy %0                           destroy_addr %1
//! ```

use apus_sil::analysis::{Definitions, Position};
use apus_sil::{Body, Builder, BuiltinOp, Inst, Mode, Op, Ownership, Typing, Value};
use apus_types::{DeclId, ModuleId, Ty, TyKind};

use super::place_objects::is_placement;
use crate::deinits::has_written_deinit;
use crate::support::{Edits, Uses, rough_size, tail_length};

const MAX_TAIL_BYTES: u32 = 256;

/// What an allocation holds, in the order of destruction. A box's value and an array's elements have no property.
type Contents = Vec<(Option<DeclId>, Ty)>;

pub fn dissolve_allocations(builder: &mut Builder<'_>) -> bool {
    let is_allocation = |inst: &Inst| matches!(inst.op, Op::AllocBox | Op::AllocObject) && inst.args.is_empty();
    dissolve(builder, is_allocation, |typing, body, _, allocation| {
        object_contents(typing, body.ty(allocation.result()))
    })
}

/// The same for short arrays of plain values. This leaves pointers to the slots, which other passes cannot follow.
pub fn dissolve_arrays(builder: &mut Builder<'_>) -> bool {
    dissolve(builder, |inst| matches!(inst.op, Op::Builtin(BuiltinOp::AllocateWithTail, _)), array_contents)
}

fn dissolve(
    builder: &mut Builder<'_>,
    is_allocation: fn(&Inst) -> bool,
    contents: fn(Typing<'_>, &Body, &Definitions, &Inst) -> Option<Contents>,
) -> bool {
    let found = builder.body.positioned_insts().filter(|(_, inst)| is_allocation(inst));
    let allocations: Vec<_> = found.map(|(at, inst)| (at, inst.clone())).collect();
    if allocations.is_empty() {
        return false;
    }
    let (typing, body) = (builder.typing, &mut builder.body);
    let (definitions, uses) = (Definitions::new(body), Uses::new(body));
    let mut edits = Edits::default();
    for (at, allocation) in allocations {
        let mut users = Vec::new();
        if !collect_users(body, &uses, allocation.result(), &mut users) {
            continue;
        }
        let Some(contents) = contents(typing, body, &definitions, &allocation) else { continue };
        let slots: Vec<_> =
            contents.into_iter().map(|(property, ty)| (property, body.new_value(ty, Ownership::Address))).collect();
        slots
            .iter()
            .for_each(|&(_, slot)| edits.insert_before(at, Inst::new(Op::AllocStack, [], [slot], allocation.loc)));
        edits.remove(at);
        let previous = Position { index: at.index.saturating_sub(1), ..at };
        if previous.inst(body).is_some_and(is_placement) {
            edits.remove(previous);
        }
        for (at, user) in users {
            edits.remove(at);
            for &(property, slot) in &slots {
                match user.op {
                    Op::Destroy => edits.insert_before(at, Inst::new(Op::DestroyAddr, [slot], [], user.loc)),
                    Op::PropertyAddr(used) if property == Some(used) => edits.replace(user.result(), slot),
                    Op::ProjectBox => edits.replace(user.result(), slot),
                    Op::Builtin(BuiltinOp::TailPointer, _) if property.is_none() => {
                        edits.insert_before(at, Inst::new(Op::AddressToPointer, [slot], [user.result()], user.loc));
                    }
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
            Op::Builtin(BuiltinOp::TailPointer, _) => true,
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

/// None when destroying the object does more than destroy what it holds.
fn object_contents(typing: Typing<'_>, ty: Ty) -> Option<Contents> {
    if let TyKind::Box(content) = *ty.kind() {
        return Some(vec![(None, content)]);
    }
    let class = ty.nominal_decl()?;
    typing
        .cx
        .class_chain(class)
        .all(|class| !has_written_deinit(typing.cx, class))
        .then(|| properties(typing, ty, class))
}

/// The library's storage classes destroy their elements and nothing else.
fn array_contents(typing: Typing<'_>, body: &Body, definitions: &Definitions, allocation: &Inst) -> Option<Contents> {
    let (ty, (element, count)) = (body.ty(allocation.result()), tail_length(body, definitions, allocation)?);
    let (class, arguments) = ty.as_nominal()?;
    let is_plain = class.module == ModuleId::SWIFT
        && definitions.inst(body, allocation.args[0])?.op == Op::Metatype
        && arguments[..] == [element]
        && typing.is_trivial(element);
    if !is_plain || rough_size(typing, element).max(1).saturating_mul(count) > MAX_TAIL_BYTES {
        return None;
    }
    // A tuple leaves out its last element's padding, which copying whole strides would touch.
    let tail = Ty::tuple(std::iter::repeat_n(element, count as usize + 1));
    Some([properties(typing, ty, class), vec![(None, tail)]].concat())
}

fn properties(typing: Typing<'_>, ty: Ty, class: DeclId) -> Contents {
    typing.instance_properties(class).into_iter().map(|it| (Some(it), typing.property(ty, it))).collect()
}
