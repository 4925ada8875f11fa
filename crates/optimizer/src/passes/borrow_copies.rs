//! Borrows instead of copying, where the original stays alive and unchanged for as long as the copy would.
//!
//! ```text
//! %1 = load [copy] %0
//! %2 = apply f %1              =>     %1 = load [borrow] %0
//! destroy %1                          %2 = apply f %1
//! ```

use apus_sil::analysis::{Cfg, Definitions, Lenders, Place, Position, Root};
use apus_sil::{Body, BuiltinOp, Function, Inst, LoadMode, Op, Ownership, Typing, Value};

use crate::effects::{Effects, Knowledge};
use crate::support::{Borrowers, Edits, LiveRange, Use, Uses, start_of_life};

pub fn borrow_copies(function: &mut Function, typing: Typing<'_>, knowledge: &Knowledge) -> bool {
    let body = &function.body;
    let (cfg, definitions, uses) = (Cfg::new(body), Definitions::new(body), Uses::new(body));
    let lenders = Lenders::new(body, &cfg.order);
    let borrowers = Borrowers::new(body, &lenders);
    let effects = Effects::new(function, &cfg, &definitions, typing, knowledge);
    let planner = Planner { body, cfg: &cfg, uses: &uses, lenders: &lenders, borrowers: &borrowers, effects: &effects };
    let needless: Vec<Position> = body
        .values
        .keys()
        .filter(|&value| planner.can_borrow(value))
        .filter_map(|value| definitions.position(value))
        .collect();

    let mut edits = Edits::default();
    for at in needless {
        borrow(&mut function.body, at, &uses, &mut edits);
    }
    edits.apply(&mut function.body)
}

fn borrow(body: &mut Body, at: Position, uses: &Uses, edits: &mut Edits) {
    let inst = &mut body.blocks[at.block].insts[at.index as usize];
    let value = inst.result();
    if inst.op == Op::Copy {
        edits.replace(value, inst.args[0]);
        edits.remove(at);
    } else {
        inst.op = Op::Load(LoadMode::Borrow);
    }
    let owned = body.values[value];
    body.values[value].ownership = Ownership::Borrowed;
    for &used in uses.of(value) {
        if used.destroys(body) {
            edits.remove(used.at);
        } else if used.consumes(body) {
            let copy = body.values.push(owned);
            edits.insert_before(used.at, Inst::new(Op::Copy, [value], [copy], used.loc(body)));
            used.set(body, copy);
        }
    }
}

struct Planner<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    uses: &'a Uses,
    lenders: &'a Lenders,
    borrowers: &'a Borrowers,
    effects: &'a Effects<'a>,
}

/// Where a copy is needed.
struct Need<'a> {
    uses: &'a [Use],
    ends: Vec<Position>,
}

impl Planner<'_> {
    fn can_borrow(&self, copy: Value) -> bool {
        let (body, definitions) = (self.body, self.effects.definitions);
        let Some(inst) =
            definitions.inst(body, copy).filter(|inst| matches!(inst.op, Op::Copy | Op::Load(LoadMode::Copy)))
        else {
            return false;
        };
        let uses = self.uses.of(copy);
        if body.ownership(copy) != Ownership::Owned || !uses.iter().any(|used| used.destroys(body)) {
            return false;
        }
        let need = Need {
            uses,
            ends: uses.iter().map(|used| used.at).chain(self.borrowers.of(copy).iter().copied()).collect(),
        };
        self.outlasts(inst.args[0], copy, &need)
            && (inst.op == Op::Copy || self.stays_unchanged(inst.args[0], copy, &need))
    }

    /// The instructions from the definition of `from` to the end of the need, apart from those that end it.
    fn any_between(&self, from: Value, need: &Need<'_>, mut hazard: impl FnMut(Position) -> bool) -> bool {
        let Some(start) = start_of_life(self.effects.definitions, from) else { return true };
        let range = LiveRange::new(self.cfg, start, need.ends.iter().copied());
        let ends_need = |at: Position| {
            let mut here = need.uses.iter().filter(|used| used.at == at);
            need.ends.iter().filter(|&&end| end == at).count() == 1
                && here.next().is_some_and(|used| used.consumes(self.body))
        };
        range.positions(self.body).any(|at| hazard(at) && !ends_need(at))
    }

    /// Whether `source` can still be used everywhere from `from` to the end of the need.
    fn outlasts(&self, source: Value, from: Value, need: &Need<'_>) -> bool {
        self.lenders.of(source).iter().chain([&source]).all(|&lender| {
            match self.effects.definitions.inst(self.body, lender) {
                _ if self.body.ownership(lender) == Ownership::Owned => {
                    let consumers: Vec<Position> = self
                        .uses
                        .of(lender)
                        .iter()
                        .filter(|used| used.consumes(self.body))
                        .map(|used| used.at)
                        .collect();
                    !self.any_between(from, need, |at| consumers.contains(&at))
                }
                Some(Inst { op: Op::Load(LoadMode::Borrow), args, .. }) => self.stays_unchanged(args[0], from, need),
                Some(Inst { op: Op::BeginApply(_), results, .. }) => {
                    !self.any_between(from, need, |at| self.uses.of(results[1]).iter().any(|end| end.at == at))
                }
                _ => true,
            }
        })
    }

    fn stays_unchanged(&self, address: Value, from: Value, need: &Need<'_>) -> bool {
        let (effects, place) = (self.effects, self.effects.place(address));
        match (place.root, self.container(&place)) {
            // Copy-on-write keeps other code from changing the elements of a container that is held as a value.
            (_, Some((pointer, storage)))
                if self.is_held_as_value(storage) && self.outlasts(storage, pointer, need) =>
            {
                !self.any_between(from, need, |at| effects.is_known_to_write(at, &place))
            }
            (_, Some((pointer, storage))) if self.outlasts(storage, pointer, need) => {
                !self.any_between(from, need, |at| effects.may_write(at, &place))
            }
            (Root::Element { .. } | Root::Unknown(_), _) => !self.any_between(from, need, |at| {
                effects.may_write(at, &place) || effects.may_release(at) || ends_coroutine(self.body, at)
            }),
            _ => !self.any_between(from, need, |at| effects.may_write(at, &place)),
        }
    }

    /// For an element, the pointer to its container's storage and the object that this is the tail of.
    fn container(&self, place: &Place) -> Option<(Value, Value)> {
        let Root::Element { mut pointer, .. } = place.root else { return None };
        loop {
            let inst = self.effects.definitions.inst(self.body, pointer)?;
            match inst.op {
                Op::Builtin(BuiltinOp::Element | BuiltinOp::Advance, _) => pointer = inst.args[0],
                Op::Builtin(BuiltinOp::TailPointer, _) => return Some((pointer, inst.args[0])),
                _ => return None,
            }
        }
    }

    /// Whether `storage` is a field of a struct value, as opposed to something loaded for the sake of changing it.
    fn is_held_as_value(&self, storage: Value) -> bool {
        matches!(self.effects.definitions.inst(self.body, storage), Some(Inst { op: Op::Field(_), .. }))
    }
}

fn ends_coroutine(body: &Body, at: Position) -> bool {
    matches!(at.inst(body), Some(Inst { op: Op::EndApply, .. }))
}
