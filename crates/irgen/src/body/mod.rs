//! Translates the body of a SIL function: its blocks and terminators here, its instructions in `instructions`.

mod globals;
mod instructions;
mod lifetimes;
mod plan;
mod suspension;
mod variables;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use apus_machine::{Block, Value};
use apus_sil::analysis::{Cfg, Definitions, Dominators, Position, Root, memory_root};
use apus_sil::{self as sil, Body, BuiltinOp, Call, Exit, Op, Ownership, Terminator};
use apus_types::Ty;
use cranelift_entity::{EntitySet, SecondaryMap};
use plan::Plan;
use rustc_hash::FxHashMap;
use suspension::Half;
use variables::Variables;

use crate::convention::{Abi, Passing};
use crate::emit::{
    Access, Arms, Emitter, Fact, Odds, Outputs, Placement, Prepared, Returned, Scope, Val, Values, Variable,
};
use crate::unit::{Declared, Region, Unit};

pub fn define(unit: &mut Unit<'_>, declared: &Declared) {
    let function = &*declared.sil;
    let flow = Flow::new(&function.body);
    Emitter::define(unit, declared.pointer, function.signature.generics, |e| {
        e.describe_function(function);
        e.open_row(function.loc, None);
        let incoming = e.incoming(&declared.abi);
        e.bind_generics(&incoming.hidden);
        let plan = Plan::new(e, function, &flow, &declared.abi);
        let mut translator = Translator::new(e, function, &flow, &declared.abi, incoming.outputs);
        if let Some(plan) = &plan {
            translator.start_ramp(plan, &incoming.hidden);
        }
        for (&param, val) in function.body.params().iter().zip(incoming.args) {
            translator.bind(param, val);
        }
        translator.block(Body::ENTRY, 0);
        translator.run();
        translator.finish_ramp();
    });
}

/// What is known of a body's control flow.
struct Flow {
    cfg: Cfg,
    /// Each block's place in reverse postorder.
    numbers: SecondaryMap<sil::Block, usize>,
    /// Includes every block that is part of a cycle.
    repeated: EntitySet<sil::Block>,
    dominators: Dominators,
    definitions: Definitions,
    variables: Variables,
}

impl Flow {
    fn new(body: &Body) -> Flow {
        let cfg = Cfg::new(body);
        let mut numbers = SecondaryMap::new();
        for (number, &block) in cfg.order.iter().enumerate() {
            numbers[block] = number;
        }
        let mut repeated = EntitySet::new();
        let mut last_latch = None;
        for (number, &block) in cfg.order.iter().enumerate() {
            last_latch = last_latch.max(cfg.predecessors[block].iter().map(|&from| numbers[from]).max());
            if last_latch >= Some(number) {
                repeated.insert(block);
            }
        }
        let dominators = Dominators::new(&cfg);
        let variables = Variables::new(body, &cfg, &dominators);
        Flow { dominators, definitions: Definitions::new(body), cfg, numbers, repeated, variables }
    }
}

struct Translator<'t, 'u, 'a> {
    e: &'t mut Emitter<'u, 'a>,
    function: &'t sil::Function,
    body: &'t Body,
    flow: &'t Flow,
    abi: &'t Abi,
    outputs: Outputs,
    values: SecondaryMap<sil::Value, Option<Val>>,
    /// The blocks that emitted code leads to.
    blocks: SecondaryMap<sil::Block, Option<Block>>,
    /// The numbers of those that are not emitted yet.
    pending: BinaryHeap<Reverse<usize>>,
    half: Option<Half<'t>>,
    /// What was known at the end of each finished block.
    facts: SecondaryMap<sil::Block, Option<Vec<(Fact, Value)>>>,
    /// Those that have been described, by their places among the declarations.
    variables: FxHashMap<usize, Variable>,
    outermost_scope: Option<Scope>,
}

impl<'t, 'u, 'a> Translator<'t, 'u, 'a> {
    fn new(
        e: &'t mut Emitter<'u, 'a>,
        function: &'t sil::Function,
        flow: &'t Flow,
        abi: &'t Abi,
        outputs: Outputs,
    ) -> Self {
        let (values, blocks, pending, half, facts, variables) = Default::default();
        let outermost_scope = e.scope;
        Translator {
            e,
            function,
            body: &function.body,
            flow,
            abi,
            outputs,
            values,
            blocks,
            pending,
            half,
            facts,
            variables,
            outermost_scope,
        }
    }

    /// Emits every block that emitted code leads to.
    fn run(&mut self) {
        let is_resumed = self.half.as_ref().is_some_and(|half| half.is_resumed);
        while let Some(Reverse(number)) = self.pending.pop() {
            let block = self.flow.cfg.order[number];
            // A resume function has other ways in, so only a sole predecessor is sure to have run.
            let parent = self
                .flow
                .dominators
                .parent(block)
                .filter(|_| !is_resumed || self.flow.cfg.predecessors[block].len() == 1);
            self.e.facts = parent.and_then(|parent| self.facts[parent].clone()).unwrap_or_default();
            let code = self.target(block);
            self.e.b.enter(code);
            self.block(block, 0);
        }
    }

    /// Emits a block from instruction `start` up to its end or a suspension.
    fn block(&mut self, block: sil::Block, start: usize) {
        let data = &self.body.blocks[block];
        self.e.stack.in_loop = self.flow.repeated.contains(block);
        self.enter_scope(Position::new(block, start));
        if start == 0 {
            self.save(&data.params);
        }
        for (index, inst) in data.insts.iter().enumerate().skip(start) {
            let at = Position::new(block, index);
            self.arrive(at, inst.loc);
            if self.suspend(at, inst.op.call(), &inst.args) {
                return;
            }
            self.pin(Some(at), &inst.results);
            match inst.op {
                Op::Variable(_) => self.declare_variable(at, inst.args[0]),
                _ => self.instruction(inst),
            }
            if !matches!(inst.op, Op::Builtin(BuiltinOp::PlaceNext | BuiltinOp::ConfineNext, _)) {
                self.e.stack.placement = Placement::Anywhere;
            }
            self.save_metadata(inst);
            self.save(&inst.results);
        }
        let (terminator, at) = (&data.terminator, Position::new(block, data.insts.len()));
        self.arrive(at, terminator.loc);
        self.e.stack.pin = None;
        if !self.suspend(at, terminator.exit.call(), &terminator.args) {
            self.terminator(block, terminator);
            self.facts[block] = Some(std::mem::take(&mut self.e.facts));
        }
    }

    /// Says where the code that follows comes from.
    fn arrive(&mut self, at: Position, loc: sil::Loc) {
        self.e.locate(loc);
        self.e.costs.at = Some(at);
        self.e.select_row(if loc.file.is_some() { loc } else { self.function.loc });
    }

    fn val(&self, value: sil::Value) -> Val {
        self.restore(value).unwrap_or_else(|| self.defined(value))
    }

    /// A value as its definition gave it.
    fn defined(&self, value: sil::Value) -> Val {
        self.values[value].clone().unwrap_or_else(|| panic!("{value} is used before it is defined"))
    }

    fn vals(&self, values: &[sil::Value]) -> Vec<Val> {
        values.iter().map(|&value| self.val(value)).collect()
    }

    fn scalar(&mut self, value: sil::Value) -> Value {
        self.e.first(&self.val(value))
    }

    fn address(&self, value: sil::Value) -> Value {
        self.val(value).address()
    }

    fn bind(&mut self, value: sil::Value, val: Val) {
        let is_address = self.body.ownership(value) == Ownership::Address;
        self.values[value] = Some(if is_address { val } else { self.e.explode(val, self.body.ty(value)) });
    }

    /// Binds a value that lies in memory which is only stable during a borrow. A trivial value may outlive that.
    fn bind_borrowed(&mut self, value: sil::Value, val: Val) {
        let outlives = self.body.ownership(value) == Ownership::Trivial;
        let val = if outlives { self.e.detach(val, self.body.ty(value)) } else { val };
        self.bind(value, val);
    }

    /// What a load or store through `value` may touch, if it is an address.
    fn access(&mut self, value: sil::Value) -> Access {
        if !self.e.optimizes() || self.body.ownership(value) != Ownership::Address {
            return Access::default();
        }
        let region = match memory_root(self.body, &self.flow.definitions, value) {
            Root::Property { property: variable, .. } | Root::Global(variable) => Region::Variable(variable),
            Root::Box(_) => Region::Boxes,
            Root::Element { ty, .. } if ty.is_concrete() => Region::Elements(sil::Typing::representation(ty)),
            Root::Unknown(_) => return Access::default(),
            _ => Region::Data,
        };
        Access { tag: self.e.unit.alias_tag(region), is_unaligned: false }
    }

    /// The code of a block without parameters, or of one whose parameters the caller binds.
    fn target(&mut self, block: sil::Block) -> Block {
        *self.blocks[block].get_or_insert_with(|| {
            self.pending.push(Reverse(self.flow.numbers[block]));
            self.e.module.add_block(self.e.function)
        })
    }

    fn terminator(&mut self, block: sil::Block, terminator: &Terminator) {
        let Terminator { args, targets, .. } = terminator;
        match &terminator.exit {
            Exit::Jump => self.jump(targets[0], args, self.flow.numbers[targets[0]] <= self.flow.numbers[block]),
            Exit::Branch => {
                let condition = self.scalar(args[0]);
                match condition.as_integer() {
                    Some(known) => self.jump(targets[usize::from(known == 0)], &[], false),
                    None => {
                        let (then, otherwise) = (self.target(targets[0]), self.target(targets[1]));
                        self.e.b.branch(condition, then, otherwise);
                    }
                }
            }
            Exit::SwitchEnum(cases) => {
                let (ty, access) = (self.body.ty(args[0]), self.access(args[0]));
                let count = self.e.typing.payloads(ty).len();
                let mut listed: Vec<(usize, &sil::Block)> =
                    cases.iter().map(|&case| case as usize).zip(targets).collect();
                listed.sort_by_key(|&(case, _)| case);
                listed.dedup_by_key(|&mut (case, _)| case);
                let listed: Vec<(usize, Block)> =
                    listed.into_iter().map(|(case, &to)| (case, self.target(to))).collect();
                let rest = targets.last().filter(|_| listed.len() < count).map(|&rest| self.target(rest));
                self.e.switch_enum(&self.val(args[0]), ty, Arms { listed: &listed, rest }, access);
            }
            Exit::TryApply(call) => self.try_apply(call, args, block),
            Exit::Return => self.leave(args[0], false),
            Exit::Throw => self.leave(args[0], true),
            Exit::Trap(message) => {
                let trap = self.e.trap_block(*message);
                self.e.b.jump(trap);
            }
            Exit::Unreachable => self.e.b.unreachable(),
        }
    }

    /// Scalars pass through phis, and large values through a slot that belongs to the parameter. A value of run-time
    /// size passes by address, and is copied only on a back edge, where its own slot is about to be reused.
    fn jump(&mut self, target: sil::Block, args: &[sil::Value], is_back_edge: bool) {
        let params = &self.body.blocks[target].params;
        if self.blocks[target].is_none() {
            self.make_parameters(target);
        }
        let mut vals = self.vals(args);
        self.e.stack.pin = None;
        // One argument may lie in the slot that another is about to fill.
        if is_back_edge && vals.iter().filter(|val| matches!(val, Val::Memory(_))).count() > 1 {
            vals = vals.into_iter().zip(args).map(|(val, &arg)| self.e.detach(val, self.body.ty(arg))).collect();
        }
        let mut incoming = Vec::new();
        for (&param, val) in params.iter().zip(vals) {
            let ty = self.body.ty(param);
            self.pin(None, &[param]);
            match (self.defined(param), self.e.layout(ty)) {
                (Val::Scalars(layout, phis), _) => incoming.extend(phis.into_iter().zip(self.e.scalars(&val, layout))),
                (slot, Some(_)) => self.e.store(&val, ty, slot.address(), Access::default()),
                (phi, None) => {
                    incoming.push((phi.address(), if is_back_edge { self.e.detach(val, ty) } else { val }.address()))
                }
            }
        }
        for (phi, value) in incoming {
            self.e.b.add_incoming(phi, value, self.e.b.block());
        }
        let code = self.target(target);
        self.e.b.jump(code);
    }

    fn make_parameters(&mut self, block: sil::Block) {
        let (current, code) = (self.e.b.block(), self.target(block));
        self.e.b.enter(code);
        for &param in &self.body.blocks[block].params {
            self.pin(None, &[param]);
            let e = &mut *self.e;
            self.values[param] = Some(match e.layout(self.body.ty(param)) {
                Some(layout) if layout.is_direct() => Val::Scalars(
                    layout,
                    layout.scalars().iter().map(|scalar| e.b.phi(scalar.register_type(e.module))).collect(),
                ),
                Some(layout) => Val::Memory(e.lasting_buffer(layout.size(), layout.alignment())),
                None => Val::Memory(e.b.phi(e.module.pointer())),
            });
        }
        self.e.b.enter(current);
    }

    fn prepare(&mut self, call: &Call, args: &[sil::Value]) -> Option<Prepared> {
        let last = args.last().map_or(Ty::void(), |&last| self.body.ty(last));
        self.e.prepare(&call.callee, self.vals(args), last)
    }

    fn try_apply(&mut self, call: &Call, args: &[sil::Value], block: sil::Block) {
        let outcomes = [0, 1].map(|edge| self.body.blocks[self.body.successors(block)[edge]].params[0]);
        self.pin(Some(Position::new(block, self.body.blocks[block].insts.len())), &outcomes);
        let Some(call) = self.prepare(call, args) else { return self.e.b.unreachable() };
        let slot = self.e.slot(self.body.ty(outcomes[1]));
        let (val, threw) = self.e.apply(&call, self.body.ty(outcomes[0]), Some(slot));
        let vals = [val, Val::Memory(slot)];
        self.branch_on_error(threw, block, |this, edge| this.bind(outcomes[edge], vals[edge].clone()));
    }

    /// Goes on from the `TryApply` that ends `block`. `bind` gives the parameter of each successor its value.
    fn branch_on_error(&mut self, threw: Value, block: sil::Block, bind: impl Fn(&mut Self, usize)) {
        let targets = [0, 1].map(|edge| self.target(self.body.successors(block)[edge]));
        self.e.branch(threw, Odds::Seldom, targets[1], targets[0]);
        for (edge, code) in targets.into_iter().enumerate() {
            self.e.b.enter(code);
            bind(self, edge);
        }
    }

    fn leave(&mut self, value: sil::Value, throws: bool) {
        self.e.select_row(sil::Loc::default());
        if self.abi.is_coroutine {
            self.e.release_frame();
            let has_yielded = self.half.as_ref().is_some_and(|half| half.is_resumed);
            return if has_yielded { self.e.b.return_values(&[]) } else { self.e.b.unreachable() };
        }
        let (val, outputs, threw) = (self.val(value), self.own_outputs(), self.e.module.int(1, throws.into()));
        if let Some(place) = if throws { outputs.error } else { outputs.result } {
            self.e.store(&val, self.body.ty(value), place, Access::default());
        }
        if let Some(caller) = outputs.continuation {
            self.e.release_frame();
            return self.e.resume(caller, threw);
        }
        let scalars = match self.abi.result {
            Passing::Direct(layout) if throws => self.e.undefined_scalars(layout),
            Passing::Direct(layout) => self.e.scalars(&val, layout),
            _ => Values::new(),
        };
        self.e.return_with(self.abi, Returned { scalars, threw });
    }
}
