//! Stops tracking an exclusive access when nothing inside it can begin a conflicting one.
//!
//! ```text
//! %1 = begin_access [modify] %0          check_access [modify] %0
//! store [assign] %2, %0           =>     store [assign] %2, %0
//! end_access %1
//! ```
//!
//! Code generation drops the checks of a variable that has no tracked access left anywhere in the program.

use apus_sil::analysis::{Cfg, Definitions, Position};
use apus_sil::{Function, Inst, Op, Typing};

use crate::effects::{Effects, Knowledge, Region};
use crate::support::{Edits, LiveRange, Uses};

pub fn shorten_accesses(function: &mut Function, typing: Typing<'_>, knowledge: &Knowledge) -> bool {
    let body = &function.body;
    if !body.insts().any(|inst| matches!(inst.op, Op::BeginAccess(_))) {
        return false;
    }
    let (cfg, definitions, uses) = (Cfg::new(body), Definitions::new(body), Uses::new(body));
    let effects = Effects::new(function, &cfg, &definitions, typing, knowledge);
    let mut edits = Edits::default();
    for (begin, inst) in body.positioned_insts() {
        let Op::BeginAccess(kind) = inst.op else { continue };
        let Some(region) = Region::of(effects.place(inst.args[0]).root) else { continue };
        let ends = uses.of(inst.result()).iter().map(|end| end.at);
        let scope = LiveRange::new(&cfg, Position { index: begin.index + 1, ..begin }, ends.clone());
        if ends.len() > 0 && !scope.positions(body).any(|at| effects.may_conflict(at, region, kind)) {
            edits.insert_before(begin, Inst::new(Op::CheckAccess(kind), [inst.args[0]], [], inst.loc));
            ends.chain([begin]).for_each(|at| edits.remove(at));
        }
    }
    edits.apply(&mut function.body)
}
