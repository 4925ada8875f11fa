//! Puts objects that die with a frame in that frame, and marks those that no second thread sees.
//!
//! ```text
//!                                        %2 = reserve_object 32
//! %0 = alloc_object               =>     place_next %2, 32; %0 = alloc_object
//! %1 = apply factory                     %1 = apply factory.variant1 (reserve_object 48)
//! ```
//!
//! A placed object is counted and destroyed like any other, and a slot is used only while it is free, so loops and
//! sizes known only at run time need no proof. A confined object is counted without atomics and takes no locks.

use apus_sil::analysis::Position;
use apus_sil::{Body, BuiltinOp, Callee, Convention, Function, FunctionId, Inst, Loc, Op, Ownership, Param, Value};
use apus_types::{BuiltinType, Substitutions, Ty};

use crate::Optimizer;
use crate::escape::{Escapes, Fate, Site};
use crate::support::{Edits, call_at, calls};
use crate::variants::{Change, Home};

const FRAME_BUDGET: u32 = 2048;
/// Keeps deep recursion within a small factor of the stack that it needs anyway.
const RECURSIVE_FRAME_BUDGET: u32 = 192;
/// What `sharingMarker` gives for a value that stays on one thread.
const CONFINED_MARKER: u32 = 2;

/// Where a site's object goes, with the pointer to its slot.
pub type Decision = (Home, Option<Value>);

struct Placer<'a> {
    body: &'a mut Body,
    edits: Edits,
}

/// `requested` has the caller's choice for each object that the function hands out. Gives each site's home.
pub fn place_objects(
    function: &mut Function,
    escapes: &Escapes,
    requested: &[Home],
    optimizer: &mut Optimizer<'_>,
) -> Vec<Home> {
    let original = optimizer.placed_original(function.id);
    let mut budget = match () {
        // Their frames are not on the stack.
        () if function.signature.is_async || function.signature.yields.is_some() => 0,
        () if escapes.is_recursive || optimizer.may_recurse(original) => RECURSIVE_FRAME_BUDGET,
        () => FRAME_BUDGET,
    };
    let passed = add_slot_params(function, requested);
    let mut placer = Placer { body: &mut function.body, edits: Edits::default() };
    let otherwise = if optimizer.may_start_threads() { Home::Confined } else { Home::Heap };
    let mut decide = |(site, fate): &(Site, Fate)| match (fate, site.bytes) {
        (Fate::Local, Some(bytes)) if bytes <= budget => {
            budget -= bytes;
            (Home::Slot, Some(placer.reserve(bytes)))
        }
        (Fate::Local, _) => (otherwise, None),
        (Fate::HandedOut(Some(index)), _) => passed.get(*index).copied().unwrap_or((Home::Heap, None)),
        (Fate::HandedOut(None) | Fate::Escapes(_), _) => (Home::Heap, None),
    };
    let mut decisions: Vec<(Site, Decision)> = escapes.sites.iter().map(|site| (site.0, (Home::Heap, None))).collect();
    // What is made in a loop has the first claim on the frame.
    for is_in_loop in [true, false] {
        let sites = escapes.sites.iter().zip(&mut decisions).filter(|(site, _)| site.0.is_in_loop == is_in_loop);
        sites.for_each(|(site, decision)| decision.1 = decide(site));
    }

    for group in decisions.chunk_by(|a, b| a.0.at == b.0.at) {
        match group[0] {
            (site @ Site { in_callee: None, .. }, decision) => placer.place(site, decision),
            _ => placer.pass_on(group, optimizer),
        }
    }
    // Without slots the signature is the same, and the recursive calls make objects of the same sets.
    if !requested.contains(&Home::Slot) {
        let recursive =
            calls(placer.body).filter(|(_, call, _)| call.callee == Callee::Function(original, Substitutions::EMPTY));
        for at in recursive.map(|(at, ..)| at).collect::<Vec<_>>() {
            call_at(placer.body, at).0.callee = Callee::Function(function.id, Substitutions::EMPTY);
        }
    }
    placer.edits.apply(&mut function.body);
    decisions.into_iter().map(|(_, (home, _))| home).collect()
}

/// Whether the instruction says where the next one allocates.
pub fn is_placement(inst: &Inst) -> bool {
    matches!(inst.op, Op::Builtin(BuiltinOp::PlaceNext | BuiltinOp::ConfineNext, _))
}

fn pointer() -> Ty {
    Ty::builtin(BuiltinType::RawPointer)
}

fn add_slot_params(function: &mut Function, requested: &[Home]) -> Vec<Decision> {
    let body = &mut function.body;
    let passed: Vec<Decision> = requested
        .iter()
        .map(|&home| (home, (home == Home::Slot).then(|| body.new_value(pointer(), Ownership::Trivial))))
        .collect();
    for slot in passed.iter().rev().filter_map(|decision| decision.1) {
        body.blocks[Body::ENTRY].params.insert(0, slot);
        function.signature.params.insert(0, Param { ty: pointer(), convention: Convention::Borrowed });
    }
    passed
}

impl Placer<'_> {
    fn emit(&mut self, at: Position, op: Op, args: &[Value], ty: Ty) -> Value {
        let result = self.body.new_value(ty, Ownership::Trivial);
        self.edits.insert_before(at, Inst::new(op, args.iter().copied(), [result], Loc::default()));
        result
    }

    fn word(&mut self, at: Position, value: u32) -> Value {
        self.emit(at, Op::Integer(value.into()), &[], Ty::builtin(BuiltinType::Int64))
    }

    fn reserve(&mut self, bytes: u32) -> Value {
        let entry = Position::new(Body::ENTRY, 0);
        let bytes = self.word(entry, bytes);
        self.emit(entry, Op::Builtin(BuiltinOp::ReserveObject, Substitutions::EMPTY), &[bytes], pointer())
    }

    fn place(&mut self, site: Site, decision: Decision) {
        let builtin = |op| Op::Builtin(op, Substitutions::EMPTY);
        let marker =
            site.at.inst(self.body).filter(|inst| inst.op == builtin(BuiltinOp::SharingMarker)).map(Inst::result);
        match (decision, site.bytes, marker) {
            ((Home::Heap, _), ..) => {}
            (_, _, Some(marker)) => {
                let bits = self.word(site.at, CONFINED_MARKER);
                let types = Substitutions::new(&[self.body.ty(bits), pointer()]);
                let confined = self.emit(site.at, Op::Builtin(BuiltinOp::Bitcast, types), &[bits], pointer());
                self.edits.replace(marker, confined);
                self.edits.remove(site.at);
            }
            ((_, Some(slot)), Some(bytes), _) => {
                let capacity = self.word(site.at, bytes);
                self.emit(site.at, builtin(BuiltinOp::PlaceNext), &[slot, capacity], Ty::void());
            }
            _ => _ = self.emit(site.at, builtin(BuiltinOp::ConfineNext), &[], Ty::void()),
        }
    }

    /// `group` has a decision for each object that one call hands out.
    fn pass_on(&mut self, group: &[(Site, Decision)], optimizer: &mut Optimizer<'_>) {
        let homes: Vec<Home> = group.iter().map(|(_, (home, _))| *home).collect();
        let (call, args) = call_at(self.body, group[0].0.at);
        let Callee::Function(callee, _) = &mut call.callee else { return };
        if homes.iter().any(|&home| home != Home::Heap) {
            *callee = placed_variant(*callee, homes, optimizer);
            for slot in group.iter().rev().filter_map(|(_, (_, slot))| *slot) {
                args.insert(0, slot);
                call.consumes.insert(0, false);
            }
        }
    }
}

fn placed_variant(original: FunctionId, homes: Vec<Home>, optimizer: &mut Optimizer<'_>) -> FunctionId {
    let variant = optimizer.variants.add(original, Change::Placed(homes));
    let summaries = &mut optimizer.knowledge.summaries;
    summaries.extend(summaries.get(&original).cloned().map(|summary| (variant, summary)));
    variant
}
