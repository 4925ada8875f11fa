//! Inserts the code that events stand for.

use std::ops::Range;

use apus_sil::{Block, Body, Builder, BuiltinOp, Inst, LoadMode, Op, Ownership, StoreMode, Value};
use apus_types::{BuiltinType, List, Ty};
use cranelift_entity::SecondaryMap;

use super::{Action, Observed, Shape, Status, Statuses, Tracked, Tracker, Variable};

pub(super) fn rewrite(tracker: &Tracker, blocks: &[(Block, Vec<Observed<'_>>)], b: &mut Builder<'_>) {
    let mut flags = SecondaryMap::<Tracked, Vec<Value>>::new();
    let mut allocations = Vec::new();
    for Observed { event, before } in blocks.iter().flat_map(|(_, observed)| observed) {
        let variable = tracker.variable(event.variable);
        let is_plain = matches!(variable.shape, Shape::Whole | Shape::Fields);
        let is_undecided = matches!(event.action, Action::Assign | Action::Replace | Action::Empty | Action::Release)
            && before[event.elements.clone()].contains(&Status::Either)
            && !(is_plain && b.typing.is_trivial(b.ty(variable.address)));
        if is_undecided && flags[event.variable].is_empty() {
            for _ in &variable.elements {
                let flag = b.value(Ty::builtin(BuiltinType::Int1), Ownership::Address);
                allocations.push(Inst::new(Op::AllocStack, [], [flag], b.loc));
                flags[event.variable].push(flag);
            }
        }
    }
    for (block, observed) in blocks {
        let data = &mut b.body.blocks[*block];
        let terminator = data.terminator.clone();
        let mut insts = std::mem::take(&mut data.insts).into_iter().enumerate().peekable();
        b.block = *block;
        for Observed { event, before } in observed {
            while let Some((_, inst)) = insts.next_if(|&(position, _)| position < event.position) {
                b.loc = inst.loc;
                b.push(inst);
            }
            let is_abandoned = event.action == Action::Release && tracker.abandoned.contains(event.variable);
            let dispose = if is_abandoned { forget } else { destroy };
            let site =
                Site { variable: tracker.variable(event.variable), before, flags: &flags[event.variable], dispose };
            let are_full = before[event.elements.clone()].iter().all(|&status| status == Status::Full);
            match event.action {
                Action::Ask if are_full => {
                    let (_, answer) = insts.peek_mut().expect("a constant follows a question");
                    answer.op = Op::Integer(1);
                }
                Action::Assign | Action::Replace if are_full => {
                    let (_, store) = insts.peek_mut().expect("a store follows an assignment event");
                    store.op = Op::Store(StoreMode::Assign);
                }
                Action::Assign | Action::Replace | Action::Empty => site.destroy_each(b, event.elements.clone()),
                Action::Release => site.release(b),
                _ => {}
            }
            if let Some(is_full) = event.action.leaves_full() {
                for &flag in site.flags.get(event.elements.clone()).unwrap_or_default() {
                    let bit = b.integer(is_full.into(), BuiltinType::Int1);
                    b.store(bit, flag, StoreMode::Initialize);
                }
            }
        }
        insts.for_each(|(_, inst)| b.push(inst));
        b.body.blocks[b.block].terminator = terminator;
    }
    b.body.blocks[Body::ENTRY].insts.splice(0..0, allocations);
}

fn destroy(b: &mut Builder<'_>, value: Value) {
    if b.body.ownership(value) == Ownership::Address { b.destroy_addr(value) } else { b.destroy(value) }
}

/// Gives up an owned value, or the one at an address, without destroying it.
pub(crate) fn forget(b: &mut Builder<'_>, value: Value) {
    let value = if b.body.ownership(value) == Ownership::Address { b.load(value, LoadMode::Take) } else { value };
    b.builtin(BuiltinOp::Forget, List::new(&[b.ty(value)]), &[value], Ty::void());
}

/// One variable at one event.
struct Site<'t> {
    variable: &'t Variable,
    before: &'t Statuses,
    /// Empty when no event needs them.
    flags: &'t [Value],
    /// Ends the life of a value, or of the one at an address.
    dispose: fn(&mut Builder<'_>, Value),
}

type Emit<'e> = &'e dyn Fn(&mut Builder<'_>);

impl Site<'_> {
    /// Emits `full` for when all the elements hold values, and `otherwise` for when any does not.
    fn choose(&self, b: &mut Builder<'_>, elements: Range<usize>, full: Emit<'_>, otherwise: Emit<'_>) {
        let statuses = &self.before[elements.clone()];
        if statuses.contains(&Status::Empty) {
            return otherwise(b);
        }
        if !statuses.contains(&Status::Either) {
            return full(b);
        }
        let (lacking, done) = (b.new_block(), b.new_block());
        for element in elements.filter(|&element| self.before[element] == Status::Either) {
            let (flag, next) = (b.load(self.flags[element], LoadMode::Copy), b.new_block());
            b.branch(flag, next, lacking);
            b.block = next;
        }
        full(b);
        b.jump(done, &[]);
        b.block = lacking;
        otherwise(b);
        b.jump(done, &[]);
        b.block = done;
    }

    fn destroy_each(&self, b: &mut Builder<'_>, elements: Range<usize>) {
        let Variable { address, shape, .. } = *self.variable;
        for element in elements {
            let path = &self.variable.elements[element].path;
            let (start, rest) = match (shape, &path[..]) {
                (Shape::Object(properties), [property, rest @ ..]) => {
                    (b.typing.property(b.ty(address), properties[*property as usize]), rest)
                }
                _ => (b.ty(address), &path[..]),
            };
            let destroy = |b: &mut Builder<'_>| {
                let part = self.variable.address_of(b, path);
                (self.dispose)(b, part);
            };
            if !b.typing.is_trivial(rest.iter().fold(start, |ty, &index| b.typing.fields(ty)[index as usize])) {
                self.choose(b, element..element + 1, &destroy, &|_| {});
            }
        }
    }

    fn release(&self, b: &mut Builder<'_>) {
        let Variable { address, shape, .. } = *self.variable;
        let all = 0..self.variable.elements.len();
        let destroy_whole = |b: &mut Builder<'_>| (self.dispose)(b, address);
        match shape {
            Shape::Whole | Shape::Fields if b.typing.is_trivial(b.ty(address)) => {}
            Shape::Whole => self.destroy_each(b, all),
            Shape::Dying if b.typing.fields(b.ty(address)).iter().all(|&field| b.typing.is_trivial(field)) => {
                self.choose(b, all, &|b| forget(b, address), &|_| {})
            }
            Shape::Dying => self.destroy_each(b, all),
            Shape::Fields => self.choose(b, all.clone(), &destroy_whole, &|b| self.destroy_each(b, all.clone())),
            Shape::Boxed(boxed) => {
                self.choose(b, all, &|b| (self.dispose)(b, boxed), &|b| b.effect(Op::Deallocate, &[boxed]))
            }
            Shape::Object(_) => {
                let dismantle = |b: &mut Builder<'_>| {
                    self.destroy_each(b, 0..self.variable.inherited());
                    let object = b.load(address, LoadMode::Take);
                    b.effect(Op::Deallocate, &[object]);
                };
                let reference = all.end - 1..all.end;
                self.choose(b, all, &destroy_whole, &|b| self.choose(b, reference.clone(), &dismantle, &|_| {}));
            }
        }
    }
}
