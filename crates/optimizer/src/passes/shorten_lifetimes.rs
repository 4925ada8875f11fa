//! Treats an owned value and its copies as one, which is copied only where it is consumed yet still needed.
//!
//! ```text
//! %1 = copy %0
//! store [init] %1, %2          =>     store [init] %0, %2
//! destroy %0
//! ```
//!
//! The end of its life moves up to its last use, but never past anything that could notice.

use apus_sil::analysis::{Cfg, Definitions, Lenders, Position, Root};
use apus_sil::{Body, BuiltinOp, Exit, Function, Inst, Op, Ownership, Typing, Value};
use apus_types::{DeclId, ModuleId};
use rustc_hash::FxHashSet;

use crate::effects::{Effects, Knowledge};
use crate::support::{Borrowers, Edits, LiveRange, Use, Uses, may_hold_pointer, start_of_life};

pub fn shorten_lifetimes(function: &mut Function, typing: Typing<'_>, knowledge: &Knowledge) -> bool {
    let body = &function.body;
    let (cfg, definitions, uses) = (Cfg::new(body), Definitions::new(body), Uses::new(body));
    let lenders = Lenders::new(body, &cfg.order);
    let borrowers = Borrowers::new(body, &lenders);
    let effects = Effects::new(function, &cfg, &definitions, typing, knowledge);
    let planner = Planner { body, cfg: &cfg, uses: &uses, lenders: &lenders, borrowers: &borrowers, effects: &effects };
    let families: Vec<Family> = body.values.keys().filter_map(|value| planner.family(value)).collect();

    let mut edits = Edits::default();
    for family in families {
        family.rewrite(&mut function.body, &mut edits);
    }
    edits.apply(&mut function.body)
}

struct Planner<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
    uses: &'a Uses,
    lenders: &'a Lenders,
    borrowers: &'a Borrowers,
    effects: &'a Effects<'a>,
}

struct Family {
    /// The original, then its copies.
    members: Vec<Value>,
    copies_and_destroys: Vec<Position>,
    consumers: Vec<Use>,
    readers: FxHashSet<Position>,
    start: Position,
    needed: LiveRange,
    /// Where some member used to be consumed later on. Elsewhere a trap or an endless loop leaks it, and still will.
    consumed_later: LiveRange,
}

impl Planner<'_> {
    fn family(&self, root: Value) -> Option<Family> {
        let body = self.body;
        let is_copy = |used: &Use| matches!(used.op(body), Some(Op::Copy));
        let is_member = |inst: &Inst| matches!(inst.op, Op::Copy) && body.ownership(inst.args[0]) == Ownership::Owned;
        if body.ownership(root) != Ownership::Owned || !self.uses.of(root).iter().any(is_copy) {
            return None;
        }
        if self.effects.is_stack_closure(root) || self.effects.definitions.inst(body, root).is_some_and(is_member) {
            return None;
        }
        let (mut members, mut copies, mut destroys, mut consumers, mut readers) =
            (vec![root], vec![], vec![], vec![], FxHashSet::default());
        let mut next = 0;
        while let Some(&member) = members.get(next) {
            next += 1;
            readers.extend(self.borrowers.of(member));
            for &used in self.uses.of(member) {
                match used.at.inst(body) {
                    Some(inst) if is_member(inst) => {
                        members.push(inst.result());
                        copies.push(used.at);
                    }
                    _ if used.destroys(body) => destroys.push(used.at),
                    _ if used.consumes(body) => consumers.push(used),
                    _ => _ = readers.insert(used.at),
                }
            }
        }
        let start = start_of_life(self.effects.definitions, root)?;
        let consumed = || consumers.iter().map(|used| used.at);
        let consumed_later = LiveRange::new(self.cfg, start, consumed().chain(destroys.iter().copied()));
        let mut needed = LiveRange::new(self.cfg, start, consumed().chain(readers.iter().copied()));
        let watched = if self.is_unobservable(root, &readers) { &[][..] } else { &destroys };
        for barrier in self.barriers(root, start, watched, &consumers, &needed) {
            needed.extend(self.cfg, barrier);
            readers.insert(barrier);
        }
        let copies_before = copies.len();
        copies.extend(destroys);
        let family = Family { members, copies_and_destroys: copies, consumers, readers, start, needed, consumed_later };
        let moves = family
            .consumers
            .iter()
            .filter(|&&used| family.can_move_into(used, body))
            .map(|used| used.at)
            .collect::<FxHashSet<_>>();
        (family.consumers.len() - moves.len() < copies_before).then_some(family)
    }

    /// Whether nothing points into the value and no program relies on it to keep an object alive. Swift lets the
    /// library's containers die at their last use; an enum qualifies when it is only switched on.
    fn is_unobservable(&self, root: Value, readers: &FxHashSet<Position>) -> bool {
        let ty = self.body.ty(root);
        let switches = |at: &Position| {
            at.inst(self.body).is_none() && matches!(self.body.blocks[at.block].terminator.exit, Exit::SwitchEnum(_))
        };
        let may_die_early =
            |decl: DeclId| decl != DeclId::OPTIONAL && (decl.module == ModuleId::SWIFT || !readers.is_empty());
        (self.is_newcomer(root) || !readers.is_empty())
            && ty.nominal_decl().is_some_and(may_die_early)
            && readers.iter().all(switches)
            && !self.effects.may_run_deinit(ty)
    }

    /// Whether this function has had no way to point into the value before it got it.
    fn is_newcomer(&self, value: Value) -> bool {
        match self.effects.definitions.inst(self.body, value).map(|inst| (&inst.op, &inst.args)) {
            Some((Op::Payload(..), args)) => {
                matches!(self.effects.definitions.inst(self.body, args[0]), Some(Inst { op: Op::Load(_), .. }))
            }
            Some(_) => false,
            None => {
                let params = self.body.params();
                params.contains(&value)
                    && !params.iter().any(|&param| may_hold_pointer(self.effects.typing, self.body.ty(param)))
            }
        }
    }

    /// Walks up from each destroy to the nearest instructions that it may not pass.
    fn barriers(
        &self,
        root: Value,
        start: Position,
        destroys: &[Position],
        consumers: &[Use],
        needed: &LiveRange,
    ) -> Vec<Position> {
        let has_deinit = self.effects.may_run_deinit(self.body.ty(root));
        let (mut barriers, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = destroys.to_vec();
        'paths: while let Some(from) = pending.pop() {
            let first = if from.block == start.block { start.index } else { 0 };
            for at in (first..from.index).rev().map(|index| Position { index, ..from }) {
                if needed.is_live_after(at) {
                    continue 'paths;
                }
                if !destroys.contains(&at) && self.is_barrier(at, has_deinit) {
                    let is_harmless =
                        self.is_kept_by_store(at, consumers) || !has_deinit && self.is_handed_over(at, consumers);
                    barriers.extend((!is_harmless).then_some(at));
                    continue 'paths;
                }
                if needed.contains(at) {
                    continue 'paths;
                }
            }
            if from.block != start.block {
                let predecessors = self.cfg.predecessors[from.block].iter().filter(|&&block| seen.insert(block));
                pending
                    .extend(predecessors.map(|&block| Position::new(block, self.body.blocks[block].insts.len() + 1)));
            }
        }
        barriers
    }

    /// Whether the value was put somewhere at or before `barrier`, with nothing since that could let go of it.
    fn is_kept_by_store(&self, barrier: Position, consumers: &[Use]) -> bool {
        for at in (0..=barrier.index).rev().map(|index| Position { index, ..barrier }) {
            if consumers.iter().any(|used| used.at == at && used.call(self.body).is_none()) {
                return true;
            }
            if self.effects.may_release(at) {
                return false;
            }
        }
        false
    }

    /// Whether `barrier` is a call that takes the value, and has no other way to reach into it.
    fn is_handed_over(&self, barrier: Position, consumers: &[Use]) -> bool {
        let is_independent = |&arg: &Value| {
            !may_hold_pointer(self.effects.typing, self.body.ty(arg)) && !self.is_borrowed_from_pointer(arg)
        };
        consumers.iter().any(|used| used.at == barrier) && barrier.args(self.body).iter().all(is_independent)
    }

    fn is_raw(&self, address: Value) -> bool {
        matches!(self.effects.place(address).root, Root::Element { .. } | Root::Unknown(_))
    }

    /// Such a value relies on a container that is not among its lenders.
    fn is_borrowed_from_pointer(&self, value: Value) -> bool {
        self.lenders.of(value).iter().chain([&value]).any(|&lender| {
            match self.effects.definitions.inst(self.body, lender) {
                Some(Inst { op: Op::Load(_), args, .. }) => {
                    self.body.ownership(lender) == Ownership::Borrowed && self.is_raw(args[0])
                }
                _ => self.body.ownership(lender) == Ownership::Address && self.is_raw(lender),
            }
        })
    }

    fn is_barrier(&self, at: Position, has_deinit: bool) -> bool {
        let Some(inst) = at.inst(self.body) else { return at.call(self.body).is_some() };
        let reads_borrowed_raw = || inst.args.iter().any(|&arg| self.is_borrowed_from_pointer(arg));
        match &inst.op {
            Op::Apply(_) | Op::BeginApply(_) | Op::EndApply | Op::Yield | Op::Once(_) | Op::Strengthen => true,
            Op::Builtin(op, _) => !op.is_pure() && (has_deinit || *op != BuiltinOp::AllocateWithTail),
            Op::Load(_) | Op::Store(_) | Op::DestroyAddr | Op::Destroy | Op::Copy | Op::FailIf(_) | Op::EndAccess
                if has_deinit =>
            {
                true
            }
            _ => reads_borrowed_raw(),
        }
    }
}

impl Family {
    fn rewrite(self, body: &mut Body, edits: &mut Edits) {
        let root = self.members[0];
        self.members[1..].iter().for_each(|&copy| edits.replace(copy, root));
        self.copies_and_destroys.iter().for_each(|&at| edits.remove(at));

        let mut forwarded = FxHashSet::default();
        for &used in &self.consumers {
            if !self.can_move_into(used, body) || !forwarded.insert(used.at) {
                let copy = body.values.push(body.values[root]);
                edits.insert_before(used.at, Inst::new(Op::Copy, [root], [copy], used.loc(body)));
                used.set(body, copy);
            }
        }

        let destroy = |at: Position| Inst::new(Op::Destroy, [root], [], at.loc(body));
        if self.needed.blocks().next().is_none() {
            edits.insert_before(self.start, destroy(self.start));
        }
        for (block, last_use) in self.needed.blocks() {
            match last_use {
                Some(at) if forwarded.contains(&at) => {}
                Some(at) if at.inst(body).is_some() => {
                    if self.consumed_later.is_live_after(at) || self.consumers.iter().any(|used| used.at == at) {
                        edits.insert_after(at, destroy(at));
                    }
                }
                _ => {
                    let ends_here = |&&next: &&_| !self.needed.is_live_in(next) && self.consumed_later.is_live_in(next);
                    for at in body.successors(block).iter().filter(ends_here).map(|&next| Position::new(next, 0)) {
                        edits.insert_before(at, destroy(at));
                    }
                }
            }
        }
    }

    fn can_move_into(&self, used: Use, body: &Body) -> bool {
        let is_read_too =
            self.readers.contains(&used.at) && (used.at.inst(body).is_some() || used.call(body).is_some());
        !is_read_too && !self.needed.is_live_after(used.at)
    }
}
