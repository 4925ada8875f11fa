//! Tests for the few types that a dynamic call can have as its receiver, and calls their small methods directly.
//!
//! ```text
//!                                        branch (type of %0 == Circle), bb1, bb2
//! %1 = apply witness area %0      =>     bb1: jump bb3(apply Circle.area %0)
//!                                        bb2: jump bb3(apply witness area %0)
//! ```
//!
//! A generic function called on an opened existential is treated alike: each guess calls a specialized copy.

use apus_sil::analysis::{Cfg, Definitions, Position};
use apus_sil::{
    Body, Builder, BuiltinOp, Call, Callee, Exit, FunctionId, Inst, Mode, Op, Ownership, Program, Value, dispatch,
};
use apus_types::{BuiltinType, DeclId, Substitutions, Ty, TyKind};

use crate::Optimizer;
use crate::support::{calls, only_result};
use crate::targets::{receivers, slot_of};

/// A longer chain of tests costs more than the indirect branch that it replaces.
const MAX_RECEIVERS: usize = 4;
/// With several targets, a direct call gains only if it is then inlined.
const MAX_TARGET_SIZE: usize = 60;

struct Guess {
    receiver: Ty,
    target: (FunctionId, Substitutions),
}

pub fn guard_calls(builder: &mut Builder<'_>, optimizer: &mut Optimizer<'_>) -> bool {
    let body = &builder.body;
    let dynamic: Vec<_> =
        calls(body).filter(|(_, call, _)| slot_of(call.callee).is_some() || opened_argument(call).is_some()).collect();
    if dynamic.is_empty() {
        return false;
    }
    let (cfg, definitions) = (Cfg::new(body), Definitions::new(body));
    let failing = cfg.failing_blocks(body);
    let mut sites = Vec::new();
    for (at, call, args) in dynamic {
        let is_coroutine = at.inst(body).is_some_and(|inst| matches!(inst.op, Op::BeginApply(_)));
        if !is_coroutine && !failing.contains(at.block) && !is_fallback(body, &cfg, &definitions, at) {
            sites.extend(guesses(builder, &definitions, optimizer, at, call, args).map(|guesses| (at, guesses)));
        }
    }
    // Splitting a block leaves the positions before the split as they were.
    sites.iter().rev().for_each(|(at, guesses)| guard(builder, *at, guesses));
    !sites.is_empty()
}

/// Whether the call is what an earlier guard falls back on.
fn is_fallback(body: &Body, cfg: &Cfg, definitions: &Definitions, at: Position) -> bool {
    let tested_type = || {
        let [from] = cfg.predecessors[at.block][..] else { return None };
        let comparison = definitions.inst(body, *body.blocks[from].terminator.args.first()?)?;
        let address = definitions.inst(body, *comparison.args.first()?)?;
        body.ty(*address.args.first().filter(|_| matches!(address.op, Op::Builtin(BuiltinOp::Bitcast, _)))?)
            .metatype_instance()
    };
    tested_type().is_some()
}

/// The only generic argument of a call, if it is the dynamic type of an existential.
fn opened_argument(call: &Call) -> Option<Ty> {
    let (Callee::Function(_, types) | Callee::Witness(_, types)) = call.callee else { return None };
    types.first().copied().filter(|only| types.len() == 1 && matches!(only.kind(), TyKind::Opened { .. }))
}

fn guesses(
    builder: &Builder<'_>,
    definitions: &Definitions,
    optimizer: &mut Optimizer<'_>,
    at: Position,
    call: &Call,
    args: &[Value],
) -> Option<Vec<Guess>> {
    let (typing, cx, body) = (builder.typing, builder.typing.cx, &builder.body);
    let (&receiver, others) = args.split_last()?;
    let base = match call.callee {
        _ if call.consumes(others.len()) => return None,
        Callee::Method(..) => builder.ty(receiver).nominal_decl()?,
        _ => {
            let TyKind::Opened { existential, .. } =
                opened_argument(call).filter(|&opened| opened == builder.ty(receiver))?.kind()
            else {
                return None;
            };
            let results: Vec<Value> = match at.inst(body) {
                Some(inst) => inst.results.to_vec(),
                None => body.successors(at.block).iter().map(|&next| body.blocks[next].params[0]).collect(),
            };
            if others.iter().chain(&results).any(|&other| builder.ty(other).has_opened()) {
                return None;
            }
            *existential.as_existential()?.protocols.first()?
        }
    };
    let mut types = receivers(cx, &*optimizer.source, base);
    if let Some(exact) = initial_type(body, definitions, optimizer, receiver).filter(|exact| types.contains(exact)) {
        types = vec![exact];
    }
    if !(1..=MAX_RECEIVERS).contains(&types.len()) {
        return None;
    }
    let is_alone = types.len() == 1;
    let guess = |nominal| {
        let guessed = Some(cx.declared_type(nominal)).filter(|ty| ty.is_concrete())?;
        let is_possible = |protocol| cx.conforms(guessed, protocol, typing.generics);
        if !cx.protocols_of(builder.ty(receiver), typing.generics).into_iter().all(is_possible) {
            return None;
        }
        let target = match call.callee {
            Callee::Method(slot, types) => dispatch::method(typing, guessed, slot, types)?,
            Callee::Witness(slot, _) => dispatch::witness(typing, slot, Substitutions::new(&[guessed]))?,
            Callee::Function(generic, _) => (generic, Substitutions::new(&[guessed])),
            Callee::Value => return None,
        };
        let specialized = optimizer.specialize(target.0, target.1).unwrap_or(target.0);
        let size = optimizer.optimized(specialized)?.size;
        let gains = is_alone || size <= MAX_TARGET_SIZE || matches!(call.callee, Callee::Function(..));
        gains.then_some(Guess { receiver: guessed, target })
    };
    types.into_iter().map(guess).collect()
}

/// The value inside the copies, conversions and existentials around it.
fn unwrapped(body: &Body, definitions: &Definitions, mut value: Value) -> Value {
    while let Some(Inst { op: Op::Copy | Op::Convert(_) | Op::Open | Op::Erase, args, .. }) =
        definitions.inst(body, value)
    {
        value = args[0];
    }
    value
}

/// When the receiver is a `let` property, the type of what its declaration puts there.
fn initial_type(
    body: &Body,
    definitions: &Definitions,
    optimizer: &mut Optimizer<'_>,
    receiver: Value,
) -> Option<DeclId> {
    let load =
        definitions.inst(body, unwrapped(body, definitions, receiver)).filter(|it| matches!(it.op, Op::Load(_)))?;
    let Op::PropertyAddr(property) = definitions.inst(body, load.args[0])?.op else { return None };
    if !optimizer.cx.decl(property).storage.is_let {
        return None;
    }
    let initial = &optimizer.initial_value(property)?.body;
    let definitions = Definitions::new(initial);
    let made = unwrapped(initial, &definitions, only_result(initial)?);
    let is_exact = |&decl: &DeclId| {
        optimizer.cx.direct_subclasses(decl).is_empty()
            || definitions.inst(initial, made).is_some_and(|inst| inst.op == Op::AllocObject)
    };
    initial.ty(made).nominal_decl().filter(is_exact)
}

fn guard(builder: &mut Builder<'_>, at: Position, guesses: &[Guess]) {
    let data = &mut builder.body.blocks[at.block];
    let (mut rest, terminator) = (data.insts.split_off(at.index as usize), data.terminator.clone());
    let (call, args, loc, joins) = if rest.is_empty() {
        (terminator.exit.call().cloned(), terminator.args, terminator.loc, terminator.targets.to_vec())
    } else {
        let Inst { op, args, results, loc } = rest.remove(0);
        let next = builder.body.blocks.push(apus_sil::BlockData { params: results, insts: rest, terminator });
        (op.call().cloned(), args, loc, vec![next])
    };
    let (Some(call), Some(&receiver)) = (call, args.last()) else { return };
    (builder.block, builder.loc) = (at.block, loc);

    let dynamic_type = match call.callee {
        Callee::Method(..) => builder.owned(Op::DynamicType, &[receiver], Ty::metatype(builder.ty(receiver))),
        _ => builder.metatype(builder.ty(receiver)),
    };
    let actual = address_of_type(builder, dynamic_type);
    for guess in guesses {
        let metatype = builder.metatype(guess.receiver);
        let expected = address_of_type(builder, metatype);
        let types = Substitutions::new(&[builder.ty(actual)]);
        let is_guessed = builder.builtin(BuiltinOp::Eq, types, &[actual, expected], Ty::builtin(BuiltinType::Int1));
        let (direct, other) = (builder.new_block(), builder.new_block());
        builder.set_terminator(Exit::Branch, &[is_guessed], &[direct, other]);
        builder.block = direct;
        let mut args = args.clone();
        args[call.consumes.len() - 1] = as_receiver(builder, receiver, guess);
        emit_call(
            builder,
            Call { callee: Callee::Function(guess.target.0, guess.target.1), ..call.clone() },
            &args,
            &joins,
        );
        builder.block = other;
    }
    emit_call(builder, call, &args, &joins);
}

fn address_of_type(builder: &mut Builder<'_>, metatype: Value) -> Value {
    let pointer = Ty::builtin(BuiltinType::RawPointer);
    builder.builtin(BuiltinOp::Bitcast, Substitutions::new(&[builder.ty(metatype), pointer]), &[metatype], pointer)
}

/// The receiver with the type that the target declares, which for an inherited method is a superclass.
fn as_receiver(builder: &mut Builder<'_>, receiver: Value, guess: &Guess) -> Value {
    let typing = builder.typing;
    let owner = guess.target.0.decl().and_then(|decl| {
        if typing.cx.decl(decl).kind.is_nominal() { Some(decl) } else { typing.cx.parent_nominal(decl) }
    });
    let ty = owner
        .filter(|&owner| typing.cx.is_class(owner) && !guess.target.1.contains(&guess.receiver))
        .and_then(|owner| typing.cx.upcast(guess.receiver, owner, typing.generics))
        .unwrap_or(guess.receiver);
    if builder.body.ownership(receiver) != Ownership::Address {
        return builder.convert(receiver, ty, Mode::Borrow);
    }
    let pointer = builder.owned(Op::AddressToPointer, &[receiver], Ty::builtin(BuiltinType::RawPointer));
    builder.address(Op::PointerToAddress, &[pointer], ty)
}

/// `joins` has the block for the result and, if the call throws, the one for the error.
fn emit_call(builder: &mut Builder<'_>, call: Call, args: &[Value], joins: &[apus_sil::Block]) {
    let types: Vec<Ty> = joins.iter().map(|&join| builder.ty(builder.body.blocks[join].params[0])).collect();
    let result = match types[..] {
        [result, thrown] => {
            let (result, failed, error) = builder.try_apply(call, args, result, thrown);
            builder.body.blocks[failed].terminator = apus_sil::Terminator::jump(joins[1], [error], builder.loc);
            result
        }
        _ => builder.apply(call, args, types[0]),
    };
    builder.set_terminator(Exit::Jump, &[result], &joins[..1]);
}
