//! Passes an argument the way the callee's body wants it: owned if it always copies it, borrowed if it only destroys it.
//!
//! ```text
//! %1 = apply appending %0                %2 = copy %0
//! destroy %0                      =>     %1 = apply appending.variant1 +%2
//!                                        destroy %0
//! ```
//!
//! The copy is then in the caller, where it can become a move.

use apus_sil::analysis::{Cfg, Definitions, Dominators};
use apus_sil::{Body, Callee, Convention, Exit, Function, Inst, Op, Ownership, Param, Typing};

use crate::Optimizer;
use crate::deinits::Deinits;
use crate::support::{Edits, Use, Uses, after_call, call_at, calls};
use crate::variants::Change;

/// Every caller of a larger function gets the same variant, so that the original need not be emitted too.
const LARGEST_DUPLICATED: usize = 100;

/// The parameters of an optimized function that would be better with the other convention.
pub fn misfit_params(function: &Function, typing: Typing<'_>, deinits: &Deinits) -> Vec<usize> {
    let body = &function.body;
    // With a deinitializer, the moment at which the argument dies could be seen to move.
    let is_candidate = |&index: &usize| {
        let param = body.params()[index];
        matches!(body.ownership(param), Ownership::Owned | Ownership::Borrowed)
            && !deinits.may_run(typing, body.ty(param))
            && typing.cx.is_copyable(body.ty(param), typing.generics)
    };
    let candidates: Vec<usize> =
        (0..function.signature.params.len()).filter(|_| !body.is_empty()).filter(is_candidate).collect();
    if candidates.is_empty() || function.signature.yields.is_some() {
        return Vec::new();
    }
    let (uses, dominators) = (Uses::new(body), Dominators::new(&Cfg::new(body)));
    let returns = || body.blocks.iter().filter(|(_, data)| data.terminator.exit == Exit::Return);
    let always_copies = |used: &Use| {
        matches!(used.op(body), Some(Op::Copy)) && returns().all(|(exit, _)| dominators.dominates(used.at.block, exit))
    };
    let is_misfit = |&index: &usize| {
        let param = body.params()[index];
        match body.ownership(param) {
            Ownership::Owned => uses.of(param).iter().all(|used| used.destroys(body) || !used.consumes(body)),
            _ => uses.of(param).iter().any(always_copies),
        }
    };
    candidates.into_iter().filter(is_misfit).collect()
}

pub fn match_conventions(body: &mut Body, optimizer: &mut Optimizer<'_>) -> bool {
    let (definitions, failing) = (Definitions::new(body), Cfg::new(body).failing_blocks(body));
    let mut rewrites = Vec::new();
    for (at, call, args) in calls(body).filter(|(at, ..)| !failing.contains(at.block)) {
        let Some(callee) = optimizer.changeable_callee(call).and_then(|callee| optimizer.optimized(callee)) else {
            continue;
        };
        // Only a copy is worth not making, and only a value that the caller may own is worth handing over.
        let gains = |&index: &usize| match definitions.inst(body, args[index]).map(|inst| &inst.op) {
            Some(Op::Copy | Op::Load(_)) => true,
            _ if callee.size > LARGEST_DUPLICATED => true,
            _ => !call.consumes(index) && body.ownership(args[index]) == Ownership::Owned,
        };
        let is_changed = |&index: &usize| optimizer.has_changed_param(callee.function.id, index);
        if let Some(index) = callee.misfits.iter().copied().filter(gains).find(|index| !is_changed(index)) {
            let convention = if call.consumes(index) { Convention::Borrowed } else { Convention::Owned };
            let param = Param { convention, ..callee.function.signature.params[index] };
            rewrites.push((
                Use { at, operand: index as u32 },
                optimizer.variants.add(callee.function.id, Change::Param { index, param }),
            ));
        }
    }
    let mut edits = Edits::default();
    for (used, variant) in rewrites {
        let (index, loc) = (used.operand as usize, used.loc(body));
        let (call, args) = call_at(body, used.at);
        let arg = args[index];
        call.callee = Callee::Function(variant, Default::default());
        call.consumes[index] ^= true;
        if call.consumes[index] {
            let copy = body.new_value(body.ty(arg), Ownership::Owned);
            edits.insert_before(used.at, Inst::new(Op::Copy, [arg], [copy], loc));
            used.set(body, copy);
        } else {
            after_call(body, used.at)
                .into_iter()
                .for_each(|at| edits.insert_before(at, Inst::new(Op::Destroy, [arg], [], loc)));
        }
    }
    edits.apply(body)
}
