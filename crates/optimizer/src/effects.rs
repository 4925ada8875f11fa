//! What an instruction, or a whole function, may do to memory.
//!
//! Invariant: whatever is not known to be harmless is `Unknown`, dynamic calls and deinitializers included.
//! Blind spots: reads are not tracked, and all objects share one identity for each property.

use std::cell::OnceCell;
use std::sync::Arc;

use apus_sil::analysis::{Cfg, Definitions, Place, Position, Root};
use apus_sil::{
    AccessKind, Block, Body, BuiltinOp, Call, Callee, Function, FunctionId, Inst, LoadMode, Op, StoreMode, Typing,
    Value,
};
use apus_types::{Callable, Context, DeclId, Ty};
use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::deinits::Deinits;
use crate::support::Uses;

/// Effects travel at least one call around a cycle in each round.
const MAX_CYCLE_ROUNDS: usize = 8;

/// Memory that outlives a function, as its callers can tell it apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Region {
    /// A property or a global.
    Variable(DeclId),
    Elements(Ty),
    Boxes,
}

impl Region {
    pub fn of(root: Root) -> Option<Self> {
        match root {
            Root::Property { property: decl, .. } | Root::Global(decl) => Some(Self::Variable(decl)),
            Root::Element { ty, .. } if ty.is_concrete() => Some(Self::Elements(ty)),
            Root::Box(_) => Some(Self::Boxes),
            Root::Stack(_) | Root::Argument(_) | Root::Element { .. } | Root::Unknown(_) => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    Unknown,
    Writes(Region),
    /// Writes through an unsafe pointer.
    WritesRaw,
    /// May free an object, but runs no deinitializer of the program's.
    Releases,
    /// Checks for exclusive access.
    Accesses(Region, AccessKind),
}

/// A function's effects, apart from those on the addresses passed to it.
pub type Summary = FxHashSet<Effect>;

/// What is known about the rest of the program.
pub struct Knowledge {
    pub summaries: FxHashMap<FunctionId, Summary>,
    /// Every function that a slot of a witness table or vtable can hold, where those are few.
    pub targets: FxHashMap<Callable, Option<Vec<FunctionId>>>,
    pub deinits: Deinits,
}

impl Knowledge {
    pub fn targets_of(&self, callee: Callee) -> Option<&[FunctionId]> {
        self.targets.get(&crate::targets::slot_of(callee)?)?.as_deref()
    }

    /// What the function does, going by the present summaries of its callees.
    pub fn summarize(&self, cx: &Context, function: &Function) -> Summary {
        let (cfg, definitions) = (Cfg::new(&function.body), Definitions::new(&function.body));
        Effects::new(function, &cfg, &definitions, Typing::new(cx, function.signature.generics), self).summarize()
    }

    /// Summarizes functions that call each other, which each had to assume the worst of the others. Starts from no
    /// effects and adds until nothing changes. Says whether one of them is no longer unknown.
    pub fn summarize_cycle(&mut self, cx: &Context, functions: &[Arc<Function>]) -> bool {
        let reset = |function: &Arc<Function>| {
            let earlier = self.summaries.insert(function.id, Summary::default());
            earlier.unwrap_or_else(|| Summary::from_iter([Effect::Unknown]))
        };
        let before: Vec<Summary> = functions.iter().map(reset).collect();
        for _ in 0..MAX_CYCLE_ROUNDS {
            let mut changed = false;
            for function in functions {
                let summary = self.summarize(cx, function);
                changed |= self.summaries.insert(function.id, summary.clone()) != Some(summary);
            }
            if !changed {
                let is_known = |summary: &Summary| !summary.contains(&Effect::Unknown);
                return functions
                    .iter()
                    .zip(&before)
                    .any(|(it, old)| !is_known(old) && is_known(&self.summaries[&it.id]));
            }
        }
        self.summaries.extend(functions.iter().map(|function| function.id).zip(before));
        false
    }
}

enum Action {
    Write(Value),
    Other(Effect),
}

/// Answers questions about the instructions of one body.
pub struct Effects<'a> {
    pub body: &'a Body,
    pub definitions: &'a Definitions,
    pub typing: Typing<'a>,
    knowledge: &'a Knowledge,
    /// Slots and arguments that a closure or a pointer can reach.
    exposed: EntitySet<Value>,
    /// Captured variables: unlike `inout` arguments, other code may share them.
    captures: &'a [Value],
    /// Blocks that lead only to a trap.
    failing: EntitySet<Block>,
    uses: OnceCell<Uses>,
}

impl<'a> Effects<'a> {
    pub fn new(
        function: &'a Function,
        cfg: &Cfg,
        definitions: &'a Definitions,
        typing: Typing<'a>,
        knowledge: &'a Knowledge,
    ) -> Self {
        let body = &function.body;
        let mut exposed = EntitySet::new();
        for inst in body.insts().filter(|inst| matches!(inst.op, Op::MakeClosure(_) | Op::AddressToPointer)) {
            for address in addresses(body, &inst.args) {
                if let Root::Stack(base) | Root::Argument(base) = Place::of(body, definitions, address).root {
                    exposed.insert(base);
                }
            }
        }
        let captures = &body.params()[body.params().len() - function.attributes.captures as usize..];
        Self {
            body,
            definitions,
            typing,
            knowledge,
            exposed,
            captures,
            failing: cfg.failing_blocks(body),
            uses: OnceCell::new(),
        }
    }

    pub fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| Uses::new(self.body))
    }

    pub fn place(&self, address: Value) -> Place {
        Place::of(self.body, self.definitions, address)
    }

    fn summarize(&self) -> Summary {
        let mut summary = Summary::default();
        for (block, data) in &self.body.blocks {
            for index in 0..=data.insts.len() {
                self.any_action(Position::new(block, index), &mut |action| {
                    summary.extend(match action {
                        Action::Other(effect) => Some(effect),
                        Action::Write(address) => match self.place(address).root {
                            Root::Stack(_) | Root::Argument(_) => None,
                            root => Some(Region::of(root).map_or(Effect::WritesRaw, Effect::Writes)),
                        },
                    });
                    false
                });
            }
        }
        if summary.contains(&Effect::Unknown) {
            summary.retain(|effect| {
                matches!(effect, Effect::Unknown | Effect::WritesRaw | Effect::Writes(Region::Elements(_)))
            });
        }
        summary
    }

    pub fn may_write(&self, at: Position, place: &Place) -> bool {
        self.writes(at, place, !self.is_constant(place.root))
    }

    /// Like `may_write`, for memory that no unknown code can reach.
    pub fn is_known_to_write(&self, at: Position, place: &Place) -> bool {
        self.writes(at, place, false)
    }

    fn writes(&self, at: Position, place: &Place, unknown_code_can: bool) -> bool {
        self.any_action(at, &mut |action| match action {
            Action::Write(address) => self.may_overlap(&self.place(address), place),
            Action::Other(Effect::Unknown) => unknown_code_can && self.is_shared(place.root),
            Action::Other(Effect::Writes(region)) => self.may_be_in(place.root, region),
            Action::Other(Effect::WritesRaw) => self.pointers_reach(place.root),
            Action::Other(Effect::Releases | Effect::Accesses(..)) => false,
        })
    }

    pub fn may_write_anything(&self, at: Position) -> bool {
        self.any_action(at, &mut |action| !matches!(action, Action::Other(Effect::Releases | Effect::Accesses(..))))
    }

    /// Whether code outside this function may run, and so read any shared memory.
    pub fn runs_other_code(&self, at: Position) -> bool {
        let calls_implicitly = |inst: &Inst| {
            matches!(inst.op, Op::EndApply | Op::Once(_) | Op::Builtin(BuiltinOp::Memcpy | BuiltinOp::Memmove, _))
        };
        at.call(self.body).is_some()
            || at.inst(self.body).is_some_and(calls_implicitly)
            || self.any_action(at, &mut |action| matches!(action, Action::Other(Effect::Unknown)))
    }

    pub fn may_release(&self, at: Position) -> bool {
        self.any_action(at, &mut |action| matches!(action, Action::Other(Effect::Unknown | Effect::Releases)))
    }

    /// Whether the instruction may begin an access that conflicts with an open one.
    pub fn may_conflict(&self, at: Position, region: Region, kind: AccessKind) -> bool {
        self.any_action(at, &mut |action| match action {
            Action::Other(Effect::Accesses(accessed, how)) => {
                accessed == region && [kind, how].contains(&AccessKind::Modify)
            }
            action => matches!(action, Action::Other(Effect::Unknown)),
        })
    }

    pub fn may_run_deinit(&self, ty: Ty) -> bool {
        self.knowledge.deinits.may_run(self.typing, ty)
    }

    pub fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        match (a.root, b.root) {
            _ if a.root == b.root => a.paths_overlap(b),
            (Root::Unknown(_), other) | (other, Root::Unknown(_)) => self.pointers_reach(other),
            (Root::Argument(capture), other) | (other, Root::Argument(capture)) if self.captures.contains(&capture) => {
                matches!(other, Root::Box(_))
                    || matches!(other, Root::Argument(other) if self.captures.contains(&other))
            }
            (Root::Element { ty: first, .. }, Root::Element { ty: second, .. })
                if !(first.is_concrete() && second.is_concrete()) =>
            {
                true
            }
            (Root::Box(_), Root::Box(_)) => true,
            (first, second) => {
                Region::of(first).is_some() && Region::of(first) == Region::of(second) && a.paths_overlap(b)
            }
        }
    }

    fn is_constant(&self, root: Root) -> bool {
        matches!(root, Root::Property { property: decl, .. } | Root::Global(decl) if self.typing.cx.decl(decl).storage.is_let)
    }

    pub fn is_shared(&self, root: Root) -> bool {
        match root {
            Root::Stack(base) | Root::Argument(base) => self.exposed.contains(base) || self.captures.contains(&base),
            _ => true,
        }
    }

    fn pointers_reach(&self, root: Root) -> bool {
        match root {
            Root::Stack(base) | Root::Argument(base) => self.exposed.contains(base),
            // A pointer to these is valid only during an access, and taking it counts as a write.
            Root::Property { .. } | Root::Box(_) => false,
            Root::Global(_) => !self.is_constant(root),
            Root::Element { .. } | Root::Unknown(_) => true,
        }
    }

    fn may_be_in(&self, root: Root, region: Region) -> bool {
        match root {
            Root::Argument(capture) => region == Region::Boxes && self.captures.contains(&capture),
            Root::Unknown(_) => true,
            Root::Element { ty, .. } if !ty.is_concrete() => matches!(region, Region::Elements(_)),
            // Only a `let`'s initializer writes it, before anything reads it.
            _ => Region::of(root) == Some(region) && !self.is_constant(root),
        }
    }

    /// Offers each thing the instruction may do to `wanted`, until it says yes.
    fn any_action(&self, at: Position, wanted: &mut dyn FnMut(Action) -> bool) -> bool {
        let Some(inst) = at.inst(self.body) else {
            return at
                .call(self.body)
                .is_some_and(|call| self.any_call_action(at.block, call, at.args(self.body), wanted));
        };
        let release = |value| {
            Action::Other(if self.may_run_deinit(self.body.ty(value)) { Effect::Unknown } else { Effect::Releases })
        };
        match &inst.op {
            Op::Destroy => !self.is_stack_closure(inst.args[0]) && wanted(release(inst.args[0])),
            Op::Deallocate => wanted(Action::Other(Effect::Releases)),
            Op::Load(LoadMode::Take) | Op::OpenAddr | Op::AddressToPointer => wanted(Action::Write(inst.args[0])),
            Op::Store(StoreMode::Initialize) => wanted(Action::Write(inst.args[1])),
            Op::Store(StoreMode::Assign) => wanted(Action::Write(inst.args[1])) || wanted(release(inst.args[1])),
            Op::DestroyAddr => wanted(Action::Write(inst.args[0])) || wanted(release(inst.args[0])),
            Op::BeginAccess(kind) | Op::CheckAccess(kind) => wanted(Action::Other(
                Region::of(self.place(inst.args[0]).root)
                    .map_or(Effect::Unknown, |region| Effect::Accesses(region, *kind)),
            )),
            // A borrowed copy would make a shared buffer look unique, so the test counts as a write.
            Op::Builtin(BuiltinOp::IsUnique, _) => wanted(Action::Write(inst.args[0])),
            Op::Builtin(BuiltinOp::StoreUnaligned | BuiltinOp::Memcpy | BuiltinOp::Memmove | BuiltinOp::Memset, _) => {
                wanted(Action::Other(Effect::WritesRaw))
            }
            Op::Builtin(op, _) => {
                !op.is_pure() && !only_reads_or_allocates(*op) && wanted(Action::Other(Effect::Unknown))
            }
            Op::MakeClosure(_) => addresses(self.body, &inst.args).any(|address| wanted(Action::Write(address))),
            Op::Once(initializer) => self.any_summary_action(**initializer, wanted),
            Op::Apply(call) | Op::BeginApply(call) => self.any_call_action(at.block, call, &inst.args, wanted),
            Op::EndApply => self.definitions.position(inst.args[0]).is_some_and(|begin| self.any_action(begin, wanted)),
            Op::Yield => {
                addresses(self.body, &inst.args).any(|address| wanted(Action::Write(address)))
                    || wanted(Action::Other(Effect::Unknown))
            }
            _ => false,
        }
    }

    fn any_call_action(
        &self,
        block: Block,
        call: &Call,
        args: &[Value],
        wanted: &mut dyn FnMut(Action) -> bool,
    ) -> bool {
        addresses(self.body, args).any(|address| wanted(Action::Write(address)))
            || match call.callee {
                Callee::Function(callee, _) if self.failing.contains(block) && callee.is_in_library() => false,
                Callee::Function(callee, _) => self.any_summary_action(callee, wanted),
                callee => match self.knowledge.targets_of(callee) {
                    Some(targets) => targets.iter().any(|&target| self.any_summary_action(target, wanted)),
                    None => wanted(Action::Other(Effect::Unknown)),
                },
            }
    }

    fn any_summary_action(&self, function: FunctionId, wanted: &mut dyn FnMut(Action) -> bool) -> bool {
        match self.knowledge.summaries.get(&function) {
            Some(summary) => summary.iter().any(|&effect| wanted(Action::Other(effect))),
            None => wanted(Action::Other(Effect::Unknown)),
        }
    }

    pub fn is_stack_closure(&self, value: Value) -> bool {
        matches!(self.definitions.inst(self.body, value), Some(Inst { op: Op::MakeClosure(closure), .. }) if closure.on_stack)
    }
}

fn only_reads_or_allocates(op: BuiltinOp) -> bool {
    let reads = [
        BuiltinOp::LoadUnaligned,
        BuiltinOp::MatchBytes,
        BuiltinOp::TopBits,
        BuiltinOp::AddressOfBorrowed,
        BuiltinOp::FixLifetime,
    ];
    let allocates = [BuiltinOp::AllocateWithTail, BuiltinOp::StaticObject, BuiltinOp::SharingMarker, BuiltinOp::Forget];
    let places = [BuiltinOp::ReserveObject, BuiltinOp::PlaceNext, BuiltinOp::ConfineNext];
    reads.contains(&op) || allocates.contains(&op) || places.contains(&op)
}

/// C code may call back into Swift or synchronize with another thread, unless the library says that it does neither.
pub fn summarize_imported(function: &Function) -> Summary {
    match function.attributes.semantics {
        Some(semantics) if semantics == "leaf" => Summary::from_iter([Effect::WritesRaw, Effect::Releases]),
        _ => Summary::from_iter([Effect::Unknown]),
    }
}

pub fn addresses<'a>(body: &'a Body, values: &'a [Value]) -> impl Iterator<Item = Value> + 'a {
    values.iter().copied().filter(|&value| body.ownership(value) == apus_sil::Ownership::Address)
}
