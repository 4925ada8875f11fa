//! Calls a copy of a function that makes a closure argument itself, so that it can call and inline it directly.
//!
//! ```text
//! %1 = make_closure [stack] less(%0)
//! apply sort %2, %1                       =>     apply sort.variant1 %2, %0
//! ```

use apus_sil::analysis::{Cfg, Definitions};
use apus_sil::{Body, Call, Callee, Closure, Convention, FunctionId, Inst, Op, Ownership, Param, Value, Values};
use apus_types::Substitutions;

use crate::Optimizer;
use crate::support::{call_at, calls};
use crate::variants::Change;

pub fn specialize_closures(body: &mut Body, optimizer: &mut Optimizer<'_>) -> bool {
    let (definitions, failing) = (Definitions::new(body), Cfg::new(body).failing_blocks(body));
    let mut rewrites = Vec::new();
    for (at, call, args) in calls(body).filter(|(at, ..)| !failing.contains(at.block)) {
        let Some(original) = optimizer.changeable_callee(call) else { continue };
        if let Some((index, closure, captured)) = closure_argument(body, &definitions, call, args) {
            let param = |&capture: &Value| {
                let is_address = body.ownership(capture) == Ownership::Address;
                Param {
                    ty: body.ty(capture),
                    convention: if is_address { Convention::Inout } else { Convention::Borrowed },
                }
            };
            let change = Change::Closure { index, closure, captures: captured.iter().map(param).collect() };
            rewrites.push((at, optimizer.variants.add(original, change), index, captured.clone()));
        }
    }
    for (at, callee, index, captures) in &rewrites {
        let (call, args) = call_at(body, *at);
        args.remove(*index);
        args.extend(captures.iter().copied());
        call.callee = Callee::Function(*callee, Substitutions::EMPTY);
        call.consumes.remove(*index);
        call.consumes.resize(args.len(), false);
    }
    !rewrites.is_empty()
}

fn closure_argument<'a>(
    body: &'a Body,
    definitions: &Definitions,
    call: &Call,
    args: &[Value],
) -> Option<(usize, FunctionId, &'a Values)> {
    args.iter().enumerate().filter(|(index, _)| !call.consumes(*index)).find_map(|(index, &arg)| {
        let (closure, captured) = known_closure(body, definitions, arg)?;
        closure.substitutions.is_empty().then_some((index, closure.function, captured))
    })
}

/// The closure that a value is, with its captures, if those can be used wherever it can.
pub fn known_closure<'a>(body: &'a Body, definitions: &Definitions, value: Value) -> Option<(&'a Closure, &'a Values)> {
    match definitions.inst(body, value)? {
        Inst { op: Op::MakeClosure(closure), args, .. } if closure.on_stack || args.is_empty() => Some((closure, args)),
        Inst { op: Op::Convert(_), args, .. } => known_closure(body, definitions, args[0]),
        _ => None,
    }
}
