//! Removes a uniqueness test when, on every path to it, the buffer was made or found unique and not copied since.
//!
//! ```text
//! %1 = builtin allocateWithTail          %1 = builtin allocateWithTail
//! store [init] %1, %0             =>     store [init] %1, %0
//! %2 = builtin isUnique %0               %2 = integer 1
//! ```
//!
//! It runs on a function's final form only: after inlining, `freeze_literals` could make a fresh buffer a shared one.

use apus_sil::analysis::{Cfg, Definitions, Lenders, Place, Position};
use apus_sil::{Block, Body, Function, Inst, Op, Typing};
use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Optimizer;
use crate::effects::Effects;
use crate::support::Uses;
use crate::uniqueness::{Freshness, Uniqueness, is_test};

/// A bit for each tested place. The tests of any more places stay.
type Places = u128;

/// What a stretch of code does to the set of unique places.
#[derive(Clone, Copy, Default)]
struct Transfer {
    lost: Places,
    gained: Places,
}

impl Transfer {
    fn apply(self, unique: Places) -> Places {
        unique & !self.lost | self.gained
    }

    fn then(self, next: Self) -> Self {
        Self { lost: self.lost | next.lost, gained: next.apply(self.gained) }
    }
}

struct Prover<'a> {
    uniqueness: Uniqueness<'a>,
    freshness: Freshness<'a>,
    places: IndexSet<Place, FxBuildHasher>,
}

pub fn prove_unique(function: &mut Function, typing: Typing<'_>, optimizer: &Optimizer<'_>) -> bool {
    let body = &function.body;
    if !body.insts().any(is_test) {
        return false;
    }
    let (cfg, definitions) = (Cfg::new(body), &Definitions::new(body));
    let effects = &Effects::new(function, &cfg, definitions, typing, &optimizer.knowledge);
    let uniqueness = Uniqueness { effects, lenders: Lenders::new(body, &cfg.order), optimizer };
    let tested = body.insts().filter_map(|inst| uniqueness.tested_buffer(inst));
    let mut places: IndexSet<Place, FxBuildHasher> = tested.map(|address| effects.place(address)).collect();
    places.truncate(Places::BITS as usize);
    let freshness = Freshness { body, definitions, uses: Uses::new(body), optimizer, depth: 0 };
    let proven = Prover { uniqueness, freshness, places }.proven_tests(body, &cfg);
    for at in &proven {
        let test = &mut function.body.blocks[at.block].insts[at.index as usize];
        *test = Inst::new(Op::Integer(1), [], [test.result()], test.loc);
    }
    !proven.is_empty()
}

impl Prover<'_> {
    fn proven_tests(&self, body: &Body, cfg: &Cfg) -> Vec<Position> {
        let (mut transfers, mut tests) = (SecondaryMap::<Block, Transfer>::new(), Vec::new());
        for &block in &cfg.order {
            let mut so_far = Transfer { lost: 0, gained: self.found_unique_on_entry(cfg, block) };
            for at in (0..=body.blocks[block].insts.len()).map(|index| Position::new(block, index)) {
                let tested = at.inst(body).and_then(|inst| self.uniqueness.tested_buffer(inst));
                tests.extend(tested.map(|address| (at, so_far, self.bit(address))));
                so_far = so_far.then(self.transfer(body, at));
            }
            transfers[block] = so_far;
        }
        let mut on_entry = SecondaryMap::<Block, Places>::with_default(Places::MAX);
        on_entry[Body::ENTRY] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order[1..] {
                let incoming = cfg.predecessors[block].iter().map(|&from| transfers[from].apply(on_entry[from]));
                let unique = incoming.fold(Places::MAX, |all, one| all & one);
                changed |= std::mem::replace(&mut on_entry[block], unique) != unique;
            }
        }
        let proven = tests.into_iter().filter(|(at, before, bit)| before.apply(on_entry[at.block]) & bit != 0);
        proven.map(|(at, ..)| at).collect()
    }

    fn bit(&self, address: apus_sil::Value) -> Places {
        self.places.get_index_of(&self.uniqueness.effects.place(address)).map_or(0, |index| 1 << index)
    }

    fn select(&self, wanted: impl Fn(&Place) -> bool) -> Places {
        self.places.iter().enumerate().filter(|(_, place)| wanted(place)).fold(0, |set, (index, _)| set | 1 << index)
    }

    fn found_unique_on_entry(&self, cfg: &Cfg, block: Block) -> Places {
        let [from] = cfg.predecessors[block][..] else { return 0 };
        self.uniqueness.decision(from).filter(|it| it.if_unique == block).map_or(0, |it| self.bit(it.address))
    }

    fn transfer(&self, body: &Body, at: Position) -> Transfer {
        let (uniqueness, effects) = (&self.uniqueness, self.uniqueness.effects);
        let lost = if uniqueness.is_hazard(at) { self.select(|place| uniqueness.may_share(at, place)) } else { 0 };
        let Some(store @ Inst { op: Op::Store(_), args, .. }) = at.inst(body) else {
            return Transfer { lost, gained: 0 };
        };
        let written = effects.place(args[1]);
        // The old value's deinitializer runs after the store, and may copy the new one.
        let may_be_copied =
            effects.is_shared(written.root) && !uniqueness.stores_unique(store) && effects.runs_other_code(at);
        let receives_fresh = |place: &Place| {
            place.root == written.root
                && place.path.strip_prefix(&written.path[..]).is_some_and(|path| self.freshness.is_fresh(args[0], path))
        };
        Transfer { lost, gained: if may_be_copied { 0 } else { self.select(receives_fresh) } }
    }
}
