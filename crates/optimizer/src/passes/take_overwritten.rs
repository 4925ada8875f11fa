//! Moves a value out of memory, rather than copying it, when the memory is overwritten or destroyed before anything
//! looks again.
//!
//! ```text
//! %1 = load [copy] %0                    %3 = load [take] %0
//! %2 = apply appending +%1        =>     %1 = copy %3
//! store [assign] %2, %0                  %2 = apply appending +%1
//!                                        destroy %3; store [initialize] %2, %0
//! ```
//!
//! `shorten_lifetimes` then removes the copy, which leaves a buffer unique. Paths that do not overwrite put it back.

use apus_sil::analysis::{Cfg, Definitions, Dominators, Lenders, Position};
use apus_sil::{Body, Function, Inst, LoadMode, Op, Ownership, StoreMode, Typing};
use cranelift_entity::EntitySet;

use super::split_owned::has_copied_part;
use crate::effects::{Effects, Knowledge, addresses};
use crate::support::{Borrowers, Edits, LiveRange, Uses};

struct Move {
    load: Position,
    stores: Vec<Position>,
    /// The starts of the paths on which no store follows.
    exits: Vec<Position>,
}

pub fn take_overwritten(function: &mut Function, typing: Typing<'_>, knowledge: &Knowledge) -> bool {
    let body = &function.body;

    let assignments: Vec<_> = body
        .positioned_insts()
        .filter(|(_, inst)| matches!(inst.op, Op::Store(StoreMode::Assign) | Op::DestroyAddr))
        .collect();
    if assignments.is_empty() {
        return false;
    }
    let (cfg, definitions, uses) = (Cfg::new(body), Definitions::new(body), Uses::new(body));
    let (dominators, borrowers) = (Dominators::new(&cfg), Borrowers::new(body, &Lenders::new(body, &cfg.order)));
    let effects = Effects::new(function, &cfg, &definitions, typing, knowledge);
    let mut overwrites = rustc_hash::FxHashMap::<_, Vec<Position>>::default();
    assignments
        .iter()
        .for_each(|(at, inst)| overwrites.entry(effects.place(inst.args[inst.args.len() - 1])).or_default().push(*at));

    let (mut moves, mut claimed) = (Vec::new(), EntitySet::new());
    for (load, inst) in body.positioned_insts() {
        let is_copied = match inst.op {
            Op::Load(LoadMode::Copy) => body.ownership(inst.result()) == Ownership::Owned,
            Op::Load(LoadMode::Borrow) => has_copied_part(body, &uses, inst.result()),
            _ => false,
        };
        if !is_copied || claimed.contains(inst.args[0]) {
            continue;
        }
        let place = effects.place(inst.args[0]);
        let follows = |store: &Position| {
            if store.block == load.block {
                store.index > load.index
            } else {
                dominators.dominates(load.block, store.block)
            }
        };
        let stores: Vec<Position> = overwrites.get(&place).into_iter().flatten().copied().filter(follows).collect();
        let range = LiveRange::new(&cfg, Position { index: load.index + 1, ..load }, stores.iter().copied());
        let looks = |at: Position| {
            addresses(body, at.args(body)).any(|address| effects.may_overlap(&effects.place(address), &place))
                || effects.is_shared(place.root) && effects.runs_other_code(at)
        };
        let mut borrowed_at =
            borrowers.of(inst.result()).iter().copied().chain(uses.of(inst.result()).iter().map(|used| used.at));
        let outlives = inst.op == Op::Load(LoadMode::Borrow) && borrowed_at.any(|at| !range.is_live_after(at));
        if !stores.is_empty() && !outlives && !range.positions(body).any(|at| range.is_live_after(at) && looks(at)) {
            claimed.insert(inst.args[0]);
            moves.push(Move { load, stores, exits: range.exits(body).collect() });
        }
    }
    let mut edits = Edits::default();
    moves.iter().for_each(|found| take(&mut function.body, found, &mut edits));
    edits.apply(&mut function.body)
}

fn take(body: &mut Body, found: &Move, edits: &mut Edits) {
    let Inst { op, args, results, loc } = body.blocks[found.load.block].insts[found.load.index as usize].clone();
    let taken = body.new_value(body.ty(results[0]), Ownership::Owned);
    edits.remove(found.load);
    edits.insert_before(found.load, Inst::new(Op::Load(LoadMode::Take), args.clone(), [taken], loc));
    match op {
        Op::Load(LoadMode::Copy) => edits.insert_before(found.load, Inst::new(Op::Copy, [taken], results, loc)),
        _ => edits.replace(results[0], taken),
    }
    for &store in &found.stores {
        match &mut body.blocks[store.block].insts[store.index as usize].op {
            Op::Store(mode) => *mode = StoreMode::Initialize,
            _ => edits.remove(store),
        }
        edits.insert_after(store, Inst::new(Op::Destroy, [taken], [], loc));
    }
    for &exit in &found.exits {
        edits.insert_before(exit, Inst::new(Op::Store(StoreMode::Initialize), [taken, args[0]], [], loc));
    }
}
