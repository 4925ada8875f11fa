//! Puts into words why an allocation or a copy had to stay.

use apus_sil::analysis::{Cfg, Position};
use apus_sil::{Callee, Exit, FunctionId, Inst, Loc, Op, function_name};
use apus_types::Context;

use super::{Cost, Remark};
use crate::effects::Effects;
use crate::escape::{Escape, Hop, How};
use crate::support::{LiveRange, Use, start_of_life};

fn at_line(loc: Loc) -> String {
    loc.file.map_or(String::new(), |_| format!(" at line {}", loc.line))
}

pub fn escaping_allocation(cx: &Context, loc: Loc, escape: &Escape) -> Remark {
    let ending = |place: &str| match escape.how {
        How::Global(global) => format!("it reaches the global '{}'{place}", cx.qualified_name(global)),
        How::Call(callee) => format!("it reaches '{}'{place}, which may keep it", written_name(cx, callee)),
        How::DynamicCall => format!("it reaches a call{place} whose target is unknown"),
        How::Weak => format!("a weak or unowned reference to it is made{place}"),
        How::Opaque => format!("it is cast or reinterpreted{place}"),
    };
    let route = std::iter::successors(escape.route.as_deref(), |step| step.next.as_deref());
    let hops = route.map(|step| match step.hop {
        Hop::PassedTo(callee) => (step.loc, format!("it is passed to '{}'", written_name(cx, callee))),
        Hop::HeldBy(property) => (step.loc, format!("it is held by the property '{}'", cx.qualified_name(property))),
    });
    let advice = match escape.how {
        How::Global(_) => Some("keep the values that are needed in the global, rather than the object"),
        How::DynamicCall => Some("pass it to a function that is called directly, or to a non-escaping closure"),
        How::Weak => {
            Some("pass the object as an argument where it is needed, in place of the weak or unowned reference")
        }
        How::Call(_) | How::Opaque => None,
    };
    let steps = hops.chain([(escape.loc, ending(""))]).collect();
    Remark { steps, advice, ..Remark::kept(loc, Cost::Allocation, ending(&at_line(escape.loc))) }
}

pub fn kept_copy(effects: &Effects<'_>, cfg: &Cfg, copy: &Inst) -> Remark {
    let (body, uses) = (effects.body, effects.uses().of(copy.result()));
    let kept = |reason: String, advice| Remark { advice, ..Remark::kept(copy.loc, Cost::Copy, reason) };
    if let Some(&used) = uses.iter().find(|used| used.consumes(body) && !used.destroys(body)) {
        return kept(format!("it is {} while the original lives", consumption(effects, used)), None);
    }
    match first_write(effects, cfg, copy, uses) {
        Some(at) => {
            let place = at_line(at.loc(body));
            let advice = "declare the original with 'let', or read it once into a local constant";
            kept(format!("code{place} may change the original while it is in use"), Some(advice))
        }
        None => kept("the original may change or die while it is in use".to_owned(), None),
    }
}

fn consumption(effects: &Effects<'_>, used: Use) -> String {
    let body = effects.body;
    match (used.call(body).map(|call| call.callee), used.op(body), &body.blocks[used.at.block].terminator.exit) {
        (Some(Callee::Function(callee, _)), ..) => format!("handed to '{}'", written_name(effects.typing.cx, callee)),
        (_, Some(Op::Store(_)), _) => "stored".to_owned(),
        (_, Some(Op::MakeClosure(_)), _) => "captured by a closure".to_owned(),
        (None, None, Exit::Return) => "returned".to_owned(),
        (None, None, Exit::Throw) => "thrown".to_owned(),
        _ => "stored or handed on".to_owned(),
    }
}

fn first_write(effects: &Effects<'_>, cfg: &Cfg, copy: &Inst, uses: &[Use]) -> Option<Position> {
    let place = matches!(copy.op, Op::Load(_)).then(|| effects.place(copy.args[0]))?;
    let range = LiveRange::new(cfg, start_of_life(effects.definitions, copy.result())?, uses.iter().map(|it| it.at));
    let writes = range.positions(effects.body).filter(|&at| range.is_live_after(at) && effects.may_write(at, &place));
    writes.min_by_key(|at| (at.block, at.index))
}

/// A variant goes by the name of its original.
fn written_name(cx: &apus_types::Context, id: FunctionId) -> String {
    function_name(cx, FunctionId { variant: 0, ..id })
}
