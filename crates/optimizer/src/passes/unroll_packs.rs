//! Specializes a function with parameter packs, by giving each element its own copy of each `repeat`.
//!
//! ```text
//! while _Pack.advance(&position):             %1 = field 0 %0; apply describe <Int> %1
//!   builtin selectPackElement          =>     %2 = field 1 %0; apply describe <String> %2
//!   apply describe <each T> (_Pack.element %0)
//! ```
//!
//! It works on SILGen's form, where only variables in memory carry anything from one turn to the next. It refuses a
//! function whose instructions mean something else once the packs are known, and that one runs unspecialized.

use std::collections::VecDeque;

use apus_sil::analysis::{Cfg, Dominators};
use apus_sil::optional::{NONE, SOME};
use apus_sil::{
    Block, Body, Builder, BuiltinOp, Callee, Function, FunctionId, Inst, LoadMode, Mode, Op, StoreMode, Terminator,
    Typing, Value, Values,
};
use apus_types::{Context, GenericSignature, Substitutions, Ty, TyFlags, TyKind};
use rustc_hash::FxHashMap;

/// Nested `repeat`s multiply.
const MAX_BLOCKS: usize = 2000;

/// The members of the library's `_Pack`, which the type checker writes `repeat` and `each` in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Helper {
    Advance,
    Element,
    Start,
    Append,
    Finish,
}

/// The `repeat`s around a block, outermost first: the header of each, and the position that it has selected.
type Turns = Vec<(Block, usize)>;

/// A tuple being collected. Each element waits in an optional, so that throwing midway destroys the right ones.
struct Collection {
    slots: Values,
    filled: usize,
}

struct Unroller<'a> {
    generic: &'a Function,
    substitutions: Substitutions,
    dominators: Dominators,
    builder: Builder<'a>,
    blocks: FxHashMap<(Block, Turns), Block>,
    pending: VecDeque<(Block, Turns, Block)>,
    values: FxHashMap<(Value, Turns), Value>,
    /// By the value that stands for them in the copy.
    collections: FxHashMap<Value, Collection>,
    positions: FxHashMap<Value, usize>,
}

pub fn unroll_packs(cx: &Context, generic: &Function, substitutions: Substitutions) -> Option<Function> {
    let (body, typing) = (&generic.body, Typing::new(cx, GenericSignature::EMPTY));
    let takes_expansion =
        |ty: Ty| ty.as_function().is_some_and(|it| it.params.iter().any(|it| it.ty.is_pack_expansion()));
    if body.values.values().any(|data| takes_expansion(data.ty)) {
        return None;
    }
    let signature = generic.signature.substitute(typing, substitutions);
    let builder = Builder::new(typing, &signature.params, generic.loc);
    let mut unroller = Unroller {
        generic,
        substitutions,
        dominators: Dominators::new(&Cfg::new(body)),
        values: body.params().iter().zip(builder.body.params()).map(|(&old, &new)| ((old, Vec::new()), new)).collect(),
        builder,
        blocks: FxHashMap::default(),
        pending: VecDeque::from([(Body::ENTRY, Vec::new(), Body::ENTRY)]),
        collections: FxHashMap::default(),
        positions: FxHashMap::default(),
    };
    while let Some((block, turns, copy)) = unroller.pending.pop_front() {
        if unroller.blocks.len() >= MAX_BLOCKS {
            return None;
        }
        unroller.builder.block = copy;
        unroller.block(block, &turns)?;
    }
    let id = FunctionId { specialization: Some(substitutions), ..generic.id };
    let (attributes, body) = (generic.attributes.clone(), unroller.builder.body);
    Some(Function { id, signature, attributes, loc: generic.loc, body })
}

impl Unroller<'_> {
    fn helper(&self, op: &Op) -> Option<(Helper, Substitutions)> {
        let (cx, Callee::Function(callee, types)) = (self.builder.typing.cx, op.call()?.callee) else { return None };
        let decl = callee.decl()?;
        let owner = cx.library_decl("_Pack").filter(|&owner| cx.parent_nominal(decl) == Some(owner))?;
        let members = [
            ("advance(_:)", Helper::Advance),
            ("element(of:at:)", Helper::Element),
            ("init()", Helper::Start),
            ("append(_:)", Helper::Append),
            ("finish()", Helper::Finish),
        ];
        let member = members.into_iter().find(|member| cx.member_with_full_name(owner, member.0) == Some(decl))?;
        Some((member.1, types))
    }

    /// The number of turns, if the block is the header of a `repeat`.
    fn length_of_repeat(&self, block: Block, turns: &Turns) -> Option<usize> {
        let mut helpers = self.generic.body.blocks[block].insts.iter().filter_map(|inst| self.helper(&inst.op));
        let (_, types) = helpers.find(|helper| helper.0 == Helper::Advance)?;
        Some(self.ty(types[0], turns)?.as_pack()?.len())
    }

    /// The position at which the innermost `repeat` over a pack parameter stands.
    fn selection(&self, param: Ty, turns: &Turns) -> Option<usize> {
        let (body, whole) = (&self.generic.body, Ty::pack([Ty::expansion(param, param)]));
        let selects = |inst: &Inst| matches!(inst.op, Op::Builtin(BuiltinOp::SelectPackElement, it) if it[0] == whole);
        let turn = turns.iter().rfind(|turn| body.blocks[body.successors(turn.0)[0]].insts.iter().any(selects))?;
        Some(turn.1)
    }

    /// None for a type that depends on what an enclosing function has selected.
    fn ty(&self, ty: Ty, turns: &Turns) -> Option<Ty> {
        let (typing, from, mut is_known) = (self.builder.typing, self.generic.signature.generics, true);
        let replaced = typing.cx.replace(ty, TyFlags::PARAM, typing.generics, &mut |part| {
            if part.is_pack_expansion() {
                return Some(typing.cx.substitute(part, from, self.substitutions, typing.generics));
            }
            let argument = self.substitutions[from.position_of(part)?];
            let position = argument.as_pack().map_or(Some(0), |_| self.selection(part, turns));
            is_known &= position.is_some();
            Some(argument.pack_element(position.unwrap_or_default()))
        });
        // Every turn would open its existential under the same name.
        (is_known && (turns.is_empty() || !ty.has_opened())).then(|| typing.lower(replaced))
    }

    fn used(&self, values: &[Value], turns: &Turns) -> Option<Values> {
        let find = |value| (0..=turns.len()).rev().find_map(|depth| self.values.get(&(value, turns[..depth].to_vec())));
        values.iter().map(|&value| find(value).copied()).collect()
    }

    fn define(&mut self, values: &[Value], turns: &Turns) -> Option<Values> {
        let define = |&value: &Value| {
            let data = self.generic.body.values[value];
            let copy = self.builder.value(self.ty(data.ty, turns)?, data.ownership);
            self.values.insert((value, turns.clone()), copy);
            Some(copy)
        };
        values.iter().map(define).collect()
    }

    /// The copy that an edge leads to. One to the header of a `repeat` goes on to the next turn, or past the last.
    fn target(&mut self, mut target: Block, turns: &Turns) -> Option<Block> {
        let body = &self.generic.body;
        let is_inside = |turn: &&(Block, usize)| self.dominators.dominates(body.successors(turn.0)[0], target);
        let mut remaining: Turns = turns.iter().take_while(is_inside).copied().collect();
        if let Some(length) = self.length_of_repeat(target, &remaining) {
            let ([], &[turn, after]) = (&body.blocks[target].params[..], body.successors(target)) else { return None };
            let position = turns.iter().find(|turn| turn.0 == target).map_or(0, |turn| turn.1 + 1);
            remaining.extend((position < length).then_some((target, position)));
            target = if position < length { turn } else { after };
        }
        Some(*self.blocks.entry((target, remaining.clone())).or_insert_with(|| {
            let copy = self.builder.new_block();
            self.pending.push_back((target, remaining, copy));
            copy
        }))
    }

    fn block(&mut self, block: Block, turns: &Turns) -> Option<()> {
        let (data, copy) = (&self.generic.body.blocks[block], self.builder.block);
        if block != Body::ENTRY {
            self.builder.body.blocks[copy].params = self.define(&data.params, turns)?;
        }
        data.insts.iter().try_for_each(|inst| self.inst(inst, turns))?;
        let Terminator { mut exit, args, targets, loc } = data.terminator.clone();
        self.with_types(turns, |mut map| exit.map_types(&mut map))?;
        let args = self.used(&args, turns).filter(|args| !args.iter().any(|arg| self.collections.contains_key(arg)))?;
        let targets = targets.into_iter().map(|target| self.target(target, turns)).collect::<Option<_>>()?;
        self.builder.body.blocks[copy].terminator = Terminator { exit, args, targets, loc };
        Some(())
    }

    /// Rewrites generic arguments. A whole pack that is passed on inside a `repeat` may carry the selection with it.
    fn with_types(&self, turns: &Turns, rewrite: impl FnOnce(&mut dyn FnMut(Ty) -> Ty)) -> Option<()> {
        let mut is_known = true;
        rewrite(&mut |ty| {
            let known = self.ty(ty, turns).filter(|_| turns.is_empty() || ty.as_pack().is_none() || ty.is_concrete());
            is_known &= known.is_some();
            known.unwrap_or(ty)
        });
        is_known.then_some(())
    }

    fn inst(&mut self, inst: &Inst, turns: &Turns) -> Option<()> {
        let args = self.used(&inst.args, turns)?;
        self.builder.loc = inst.loc;
        let made = match (&inst.op, self.helper(&inst.op)) {
            (_, Some((helper, types))) => self.call_helper(helper, self.ty(types[0], turns)?, &args, inst, turns)?,
            (Op::Builtin(BuiltinOp::SelectPackElement, _), _) => self.builder.unit(),
            (Op::Builtin(BuiltinOp::SelectedPackElement, types), _) => {
                let position = self.selection(types[0].as_pack()?.first()?.as_expansion()?.0, turns)?;
                let stand_in = self.builder.undefined(self.generic.body.ty(inst.result()));
                self.positions.insert(stand_in, position);
                stand_in
            }
            (Op::Destroy, _) if let Some(collection) = self.collections.get(&args[0]) => {
                collection.slots.iter().for_each(|&slot| self.builder.destroy_addr(slot));
                return Some(());
            }
            _ if self.counts_fields(inst) || args.iter().any(|arg| self.collections.contains_key(arg)) => return None,
            _ => {
                let mut op = inst.op.clone();
                self.with_types(turns, |mut map| op.map_types(&mut map))?;
                let results = self.define(&inst.results, turns)?;
                self.builder.push(Inst { op, args, results, loc: inst.loc });
                return Some(());
            }
        };
        self.values.insert((inst.result(), turns.clone()), made);
        Some(())
    }

    /// Whether the instruction numbers the elements of a tuple that has an expansion among them.
    fn counts_fields(&self, inst: &Inst) -> bool {
        let whole = match inst.op {
            Op::Aggregate(_) => inst.result(),
            Op::Field(_) | Op::FieldAddr(_) | Op::Destructure => inst.args[0],
            _ => return false,
        };
        match self.generic.body.ty(whole).kind() {
            TyKind::Tuple(elements) => elements.iter().any(|element| element.ty.is_pack_expansion()),
            kind => matches!(kind, TyKind::Pack(_)),
        }
    }

    fn call_helper(&mut self, helper: Helper, pack: Ty, args: &[Value], call: &Inst, turns: &Turns) -> Option<Value> {
        let (result, elements) = (self.ty(self.generic.body.ty(call.result()), turns)?, pack.as_pack()?);
        let builder = &mut self.builder;
        Some(match helper {
            Helper::Advance => return None,
            Helper::Element if builder.ty(args[0]) == result && elements.len() == 1 => builder.copy(args[0]),
            Helper::Element => {
                let position = *self.positions.get(&args[1])?;
                if builder.typing.fields(builder.ty(args[0])).get(position) != Some(&result) {
                    return None;
                }
                let element = builder.field(args[0], position as u32);
                builder.copy(element)
            }
            Helper::Start => {
                let slots: Values = elements.iter().map(|&ty| builder.alloc_stack(Ty::optional(ty))).collect();
                slots.iter().for_each(|&slot| put(builder, None, slot));
                let stand_in = builder.unit();
                self.collections.insert(stand_in, Collection { slots, filled: 0 });
                stand_in
            }
            Helper::Append => {
                let collection = self.collections.get_mut(&args[1])?;
                if elements.get(collection.filled) != Some(&builder.ty(args[0])) {
                    return None;
                }
                put(builder, Some(args[0]), collection.slots[collection.filled]);
                collection.filled += 1;
                builder.unit()
            }
            Helper::Finish => {
                let collection = self.collections.get(&args[0]).filter(|it| it.filled == it.slots.len())?;
                let take = |&slot: &Value| {
                    let optional = builder.load(slot, LoadMode::Take);
                    put(builder, None, slot);
                    builder.payload(optional, SOME, Mode::Take)
                };
                match &collection.slots.iter().map(take).collect::<Values>()[..] {
                    &[only] if builder.ty(only) == result => only,
                    parts => builder.aggregate(result, parts, Mode::Take),
                }
            }
        })
    }
}

fn put(builder: &mut Builder<'_>, element: Option<Value>, slot: Value) {
    let optional = builder.make_enum(builder.ty(slot), element.map_or(NONE, |_| SOME), element, Mode::Take);
    builder.store(optional, slot, StoreMode::Initialize);
}
