//! Words for allocations, boxes, retains and copies.

use apus_optimizer::Cost;
use apus_sil::analysis::{Cfg, Dominators, natural_loops};
use apus_sil::{BuiltinOp, Callee, Inst, Op, Origin, Value};
use apus_types::{Entry, ModuleId, Ty, TyKind};

use super::{Reasons, Step};
use crate::site::Finding;

/// What an instruction allocates, and a change to the source that would avoid that.
pub fn allocated(step: Step<'_>) -> (String, Option<String>) {
    let frame = || ("the frame of an accessor that yields".to_owned(), None);
    let Some(Inst { op, args, results, .. }) = step.inst() else { return frame() };
    match op {
        Op::AllocObject if step.body().ty(results[0]).nominal_decl().is_some_and(|it| it.module == ModuleId::SWIFT) => {
            (format!("the library's '{}'", step.type_of(results[0])), None)
        }
        Op::AllocObject => {
            let class = step.type_of(results[0]);
            let advice = format!("make '{class}' a struct if nothing needs its identity, or reuse one instance");
            (format!("an instance of '{class}'"), Some(advice))
        }
        Op::AllocBox => {
            let TyKind::Box(content) = *step.body().ty(results[0]).kind() else { return frame() };
            let later = &step.body().blocks[step.at.block].insts[step.at.index as usize..];
            let content = step.type_name(content);
            match later.iter().any(|inst| matches!(inst.op, Op::Enum(..)) && inst.args[..] == results[..]) {
                true => (
                    format!("the payload '{content}' of an indirect case"),
                    Some("keep the nodes in an array, and link them by index".to_owned()),
                ),
                false => (
                    format!("a box for a captured variable of type '{content}'"),
                    Some(
                        "capture a constant, with 'let' or a capture list, if the closure does not change it"
                            .to_owned(),
                    ),
                ),
            }
        }
        Op::MakeClosure(_) => {
            let captures: Vec<String> = args.iter().map(|&capture| format!("'{}'", step.type_of(capture))).collect();
            let advice = "pass the closure to a parameter that does not escape, or capture just one object";
            (format!("the context of a closure that captures {}", captures.join(", ")), Some(advice.to_owned()))
        }
        Op::Erase => (format!("the box of '{}' in '{}'", step.type_of(args[0]), step.type_of(results[0])), None),
        Op::Builtin(BuiltinOp::AllocateWithTail | BuiltinOp::StaticObject, types) => {
            let advice = "if this runs often, make it once and reuse it".to_owned();
            (format!("storage of the type '{}'", step.type_name(types[0])), Some(advice))
        }
        _ => frame(),
    }
}

pub fn allocation(step: Step<'_>, reasons: &Reasons) -> Finding {
    let (what, advice) = allocated(step);
    let finding = reasons.explain(step.loc(), Cost::Allocation, what);
    Finding { advice: finding.advice.or(advice), ..finding }
}

/// What an instruction that consumes a value makes of it, if that still holds the value.
fn passed_on(consumer: &Inst) -> Option<Value> {
    let initializes = |callee| match callee {
        Callee::Function(id, _) => {
            matches!(id.origin, Origin::Declared(callable) if callable.entry == Entry::Initialize)
        }
        _ => false,
    };
    consumer.results.first().copied().filter(|_| consumer.op.call().is_none_or(|call| initializes(call.callee)))
}

/// Whether an object that a loop makes is handed to something, and so may be alive when the next is made.
fn may_outlive_its_turn(step: Step<'_>) -> bool {
    let (body, cfg) = (step.body(), Cfg::new(step.body()));
    let consumer = |value| {
        body.insts()
            .find(|inst| inst.args.iter().enumerate().any(|(index, &arg)| arg == value && inst.op.consumes(index)))
    };
    let holders = std::iter::successors(step.inst().map(Inst::result), |&value| passed_on(consumer(value)?));
    natural_loops(&cfg, &Dominators::new(&cfg)).iter().any(|found| found.blocks.contains(&step.at.block))
        && holders.last().and_then(consumer).is_none_or(|last| last.op != Op::Destroy)
}

/// Whether an object that has a slot on the stack is sure to get it, and why.
pub fn on_stack(step: Step<'_>) -> (bool, Finding) {
    let (what, advice) = allocated(step);
    if may_outlive_its_turn(step) {
        let reason = format!("{what}: the stack has room for one, and the loop may keep several alive");
        return (false, Finding { advice, ..Finding::new(reason) });
    }
    (true, Finding::new(format!("{what} dies with a frame, so it is on the stack")))
}

pub fn existential_box(step: Step<'_>) -> Finding {
    let Some(Inst { args, results, .. }) = step.inst() else { return Finding::new("a value is put in an existential") };
    let (value, existential) = (step.type_of(args[0]), step.type_of(results[0]));
    if step.body().ty(results[0]) == Ty::any_error() {
        Finding::new(format!("'{value}' becomes 'any Error', which is always a box"))
            .advising(format!("declare the function 'throws({value})'"))
    } else if step.body().ty(args[0]).is_concrete() {
        Finding::new(format!("'{value}' does not fit the 24 bytes that '{existential}' holds inline"))
            .advising("use a generic parameter or an enum in place of the existential, or make the type smaller")
    } else {
        Finding::new(format!("'{value}' is boxed in '{existential}' if it turns out to need more than 24 bytes"))
    }
}

/// The value that an instruction copies.
fn copied(step: Step<'_>) -> Option<String> {
    let inst = step.inst().filter(|inst| matches!(inst.op, Op::Copy | Op::Load(_)))?;
    Some(step.type_of(inst.result()))
}

pub fn retain(step: Step<'_>, reasons: &Reasons) -> Finding {
    if let Some(ty) = copied(step) {
        return reasons.explain(step.loc(), Cost::Copy, format!("a copy of '{ty}'"));
    }
    Finding::new(match step.inst().map(|inst| &inst.op) {
        Some(Op::Builtin(BuiltinOp::EmptyStorage | BuiltinOp::StaticObject, _)) => {
            "constant storage is counted like any other"
        }
        Some(Op::CheckedCast | Op::ForcedCast) => "the result of a cast is a reference of its own",
        Some(Op::Weaken | Op::Strengthen) => "a weak or unowned reference is made or used",
        Some(Op::MakeClosure(_)) => "a closure holds the object that it captures",
        _ => "a new reference is made to an object",
    })
}

pub fn copy(step: Step<'_>, bytes: Option<u64>, reasons: &Reasons) -> Finding {
    let ty = copied(step).map_or("a value".to_owned(), |ty| format!("'{ty}'"));
    match bytes {
        Some(bytes) => reasons
            .explain(step.loc(), Cost::Copy, format!("the {bytes} bytes of {ty} are copied"))
            .advising("read only the fields that are needed, or pass the value as 'inout' or 'borrowing'"),
        None => reasons.explain(step.loc(), Cost::Copy, format!("the runtime copies {ty}, whose size it must look up")),
    }
}
