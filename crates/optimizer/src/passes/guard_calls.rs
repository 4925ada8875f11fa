//! Tests for the few types that a dynamic call can have as its receiver, and calls their small methods directly.
//!
//! ```text
//!                                        branch (type of %0 == Circle), bb1, bb2
//! %1 = apply witness area %0      =>     bb1: jump bb3(apply Circle.area %0)
//!                                        bb2: jump bb3(apply witness area %0)
//! ```

use apus_sil::analysis::{Cfg, Definitions, Position};
use apus_sil::{Body, Builder, BuiltinOp, Call, Callee, Exit, FunctionId, Inst, Mode, Op, Ownership, Value, dispatch};
use apus_types::{BuiltinType, GenericSignature, Substitutions, Ty};

use super::specialize_generics::specialized_id;
use crate::Optimizer;
use crate::effects::failing_blocks;
use crate::support::calls;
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
    let dynamic: Vec<_> = calls(body).filter(|(_, call, _)| slot_of(call.callee).is_some()).collect();
    if dynamic.is_empty() {
        return false;
    }
    let (cfg, definitions) = (Cfg::new(body), Definitions::new(body));
    let failing = failing_blocks(body, &cfg);
    let mut sites = Vec::new();
    for (at, call, args) in dynamic {
        let is_coroutine = at.inst(body).is_some_and(|inst| matches!(inst.op, Op::BeginApply(_)));
        if !is_coroutine && !failing.contains(at.block) && !is_fallback(body, &cfg, &definitions, at) {
            sites.extend(guesses(builder, optimizer, call, args).map(|guesses| (at, guesses)));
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

fn guesses(builder: &Builder<'_>, optimizer: &mut Optimizer<'_>, call: &Call, args: &[Value]) -> Option<Vec<Guess>> {
    let (typing, cx) = (builder.typing, builder.typing.cx);
    let (&receiver, others) = args.split_last()?;
    let (ty, slot) = (builder.ty(receiver), slot_of(call.callee)?);
    if builder.body.ownership(receiver) == Ownership::Address
        || call.consumes(others.len())
        || ty.metatype_instance().is_some()
    {
        return None;
    }
    let base = if matches!(call.callee, Callee::Method(..)) {
        ty.nominal_decl()?
    } else {
        mentions_self_once(builder, slot, ty)?
    };
    let types = receivers(cx, &*optimizer.source, base);
    let is_alone = types.len() == 1;
    let guess = |nominal| {
        let receiver = Some(cx.declared_type(nominal)).filter(|ty| ty.is_concrete())?;
        let target = match call.callee {
            Callee::Method(_, types) => dispatch::method(typing, receiver, slot, types)?,
            Callee::Witness(_, types) => {
                dispatch::witness(typing, slot, [receiver].iter().chain(&types[1..]).copied().collect())?
            }
            _ => return None,
        };
        let size = optimizer.optimized(specialized_id(cx, target.0, target.1).unwrap_or(target.0))?.size;
        (is_alone || size <= MAX_TARGET_SIZE).then_some(Guess { receiver, target })
    };
    let count = types.len();
    Some(types.into_iter().filter(|_| count <= MAX_RECEIVERS).map(guess).collect::<Option<Vec<_>>>()?)
        .filter(|guesses| !guesses.is_empty())
}

/// The protocol of a requirement called on an opened existential, if only `self` has a type that depends on `Self`.
fn mentions_self_once(builder: &Builder<'_>, slot: apus_types::Callable, receiver: Ty) -> Option<apus_types::DeclId> {
    let cx = builder.typing.cx;
    let signature = apus_sil::signature(cx, slot);
    let others =
        signature.params.iter().rev().skip(1).map(|param| param.ty).chain([signature.result]).chain(signature.thrown);
    let is_plain = signature.generics.params.len() == 1
        && others.into_iter().all(|ty| cx.reduce(ty, GenericSignature::EMPTY).is_concrete());
    cx.requirement_protocol(slot.decl).filter(|_| is_plain && receiver.has_opened())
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
    let ty = owner.and_then(|owner| typing.cx.upcast(guess.receiver, owner, typing.generics)).unwrap_or(guess.receiver);
    builder.convert(receiver, ty, Mode::Borrow)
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
