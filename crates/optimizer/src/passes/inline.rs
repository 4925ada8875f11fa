//! Replaces calls by the bodies of their callees.
//!
//! ```text
//! %1 = apply f %0                =>     ...f's blocks, with %0 for its parameter...
//!                                       bb9(%1):
//! ```
//!
//! A coroutine's first half replaces its `begin_apply`, and a copy of its second half replaces each `end_apply`.

use std::sync::Arc;

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Block, Body, Builder, Callee, Exit, Function, FunctionId, Inst, Loc, Op, Terminator, Typing, Value};
use apus_types::{Substitutions, Ty, TyFlags, TyKind};
use rustc_hash::FxHashMap;

use crate::support::{Cloner, Replacements, calls};

pub struct Site<'a> {
    pub callee: FunctionId,
    pub substitutions: Substitutions,
    pub args: &'a [Value],
    /// The block that held the call when the pass began.
    pub block: Block,
}

type TypeMap<'cx> = Box<dyn FnMut(Ty) -> Ty + 'cx>;

struct Inliner<'a, 'cx> {
    builder: &'a mut Builder<'cx>,
    replacements: Replacements,
    /// By token, the coroutines that are waiting for their `end_apply`.
    suspended: FxHashMap<Value, (Cloner<'a, TypeMap<'cx>>, Position)>,
}

/// Inlines each direct call for which `choose` gives a body. Does not look at the calls that this brings in.
pub fn inline(builder: &mut Builder<'_>, mut choose: impl FnMut(Site<'_>) -> Option<Arc<Function>>) -> bool {
    let order = Cfg::reverse_postorder(&builder.body);
    let mut chosen = FxHashMap::default();
    for (at, call, args) in calls(&builder.body) {
        let Callee::Function(callee, substitutions) = call.callee else { continue };
        if let Some(function) =
            choose(Site { callee, substitutions, args, block: at.block }).filter(|function| can_inline(function))
        {
            chosen.insert(at, (function, substitutions));
        }
    }
    if chosen.is_empty() {
        return false;
    }
    let mut inliner = Inliner { builder, replacements: Replacements::default(), suspended: FxHashMap::default() };
    for block in order {
        inliner.block(block, &chosen);
    }
    inliner.replacements.apply(&mut inliner.builder.body);
    true
}

fn can_inline(function: &Function) -> bool {
    if function.signature.generics.has_packs() {
        return false;
    }
    let yields = || function.body.insts().filter(|inst| matches!(inst.op, Op::Yield)).count();
    !function.body.is_empty() && (function.signature.yields.is_none() || yields() == 1)
}

impl<'a, 'cx> Inliner<'a, 'cx> {
    fn block(&mut self, block: Block, chosen: &'a FxHashMap<Position, (Arc<Function>, Substitutions)>) {
        let insts = std::mem::take(&mut self.builder.body.blocks[block].insts);
        let terminator = self.builder.body.blocks[block].terminator.clone();
        let end = Position::new(block, insts.len());
        self.builder.block = block;
        for (index, inst) in insts.into_iter().enumerate() {
            match chosen.get(&Position::new(block, index)) {
                Some((callee, substitutions)) => self.call(&inst, callee, *substitutions),
                None if inst.op == Op::EndApply && self.suspended.contains_key(&inst.args[0]) => {
                    self.resume(inst.args[0])
                }
                None => self.builder.push(inst),
            }
        }
        let Some((callee, substitutions)) = chosen.get(&end) else {
            self.builder.body.blocks[self.builder.block].terminator = terminator;
            return;
        };
        for exit in self.cloner(callee, *substitutions, &terminator.args, terminator.loc).copy_all(self.builder) {
            let leaving = &mut self.builder.body.blocks[exit].terminator;
            let target = terminator.targets[usize::from(leaving.exit == Exit::Throw)];
            *leaving = Terminator::jump(target, leaving.args.clone(), leaving.loc);
        }
    }

    fn cloner(
        &self,
        callee: &'a Function,
        substitutions: Substitutions,
        args: &[Value],
        loc: Loc,
    ) -> Cloner<'a, TypeMap<'cx>> {
        // Each copy of a body opens its existentials anew, under numbers that no other part of the caller has.
        let first_opened = FIRST_INLINED_OPENED + self.builder.body.values.len() as u32;
        Cloner::new(&callee.body, args, type_map(self.builder.typing, callee, substitutions, Some(first_opened)), loc)
    }

    fn call(&mut self, call: &Inst, callee: &'a Function, substitutions: Substitutions) {
        let mut cloner = self.cloner(callee, substitutions, &call.args, call.loc);
        let (exits, suspension) = cloner.copy_from(self.builder, Position::new(Body::ENTRY, 0), true);
        if let Some(suspension) = suspension {
            self.builder.block = suspension.block;
            self.replacements.insert(call.results[0], suspension.yielded);
            self.suspended.insert(call.results[1], (cloner, suspension.resume));
        } else {
            self.join(&exits, Some(call.result()));
        }
    }

    fn resume(&mut self, token: Value) {
        if let Some((cloner, start)) = self.suspended.get_mut(&token) {
            let (exits, _) = cloner.copy_from(self.builder, *start, false);
            self.join(&exits, None);
        }
    }

    /// Carries on after the copied code returns. The call is known not to throw.
    fn join(&mut self, exits: &[Block], result: Option<Value>) {
        let body = &mut self.builder.body;
        let (returns, throws): (Vec<Block>, Vec<Block>) =
            exits.iter().partition(|&&exit| body.blocks[exit].terminator.exit == Exit::Return);
        for block in throws {
            body.blocks[block].terminator = Terminator::new(Exit::Unreachable, [], [], Loc::default());
        }
        if let [only] = returns[..] {
            if let Some(result) = result {
                self.replacements.insert(result, body.blocks[only].terminator.args[0]);
            }
            self.builder.block = only;
            return;
        }
        let next = body.new_block();
        body.blocks[next].params.extend(result);
        for block in returns {
            let leaving = &mut body.blocks[block].terminator;
            *leaving = Terminator::jump(next, result.map(|_| leaving.args[0]), leaving.loc);
        }
        self.builder.block = next;
    }
}

/// Above the numbers that the type checker gives to opened types.
const FIRST_INLINED_OPENED: u32 = 1 << 20;

/// Rewrites the types of `callee` for a function whose own are described by `typing`.
pub fn type_map<'cx>(
    typing: Typing<'cx>,
    callee: &Function,
    substitutions: Substitutions,
    first_opened: Option<u32>,
) -> TypeMap<'cx> {
    let from = callee.signature.generics;
    let mut known = FxHashMap::<Ty, Ty>::default();
    let mut opened = Vec::new();
    Box::new(move |ty| {
        if ty.is_concrete() {
            return ty;
        }
        *known.entry(ty).or_insert_with(|| {
            let ty = first_opened.map_or(ty, |first| renumber_opened(ty, first, &mut opened));
            typing.substitute(ty, from, substitutions)
        })
    })
}

fn renumber_opened(ty: Ty, first: u32, seen: &mut Vec<u32>) -> Ty {
    ty.transform(TyFlags::OPENED, &mut |part| {
        let TyKind::Opened { id, existential } = *part.kind() else { return None };
        let index = seen.iter().position(|&known| known == id).unwrap_or_else(|| {
            seen.push(id);
            seen.len() - 1
        });
        Some(Ty::new(TyKind::Opened {
            id: first + index as u32,
            existential: renumber_opened(existential, first, seen),
        }))
    })
}
