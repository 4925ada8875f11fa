//! Calls, whether instructions or terminators.

use apus_sil::analysis::Position;
use apus_sil::{Body, Call, Values};

pub fn calls(body: &Body) -> impl Iterator<Item = (Position, &Call, &Values)> {
    body.blocks.iter().flat_map(|(block, data)| {
        let insts = data.insts.iter().map(|inst| (inst.op.call(), &inst.args));
        let all = insts.chain([(data.terminator.exit.call(), &data.terminator.args)]).enumerate();
        all.filter_map(move |(index, (call, args))| Some((Position::new(block, index), call?, args)))
    })
}

pub fn call_at(body: &mut Body, at: Position) -> (&mut Call, &mut Values) {
    let data = &mut body.blocks[at.block];
    let (call, args) = match data.insts.get_mut(at.index as usize) {
        Some(inst) => (inst.op.call_mut(), &mut inst.args),
        None => (data.terminator.exit.call_mut(), &mut data.terminator.args),
    };
    (call.expect("there is a call at the position"), args)
}

/// The positions that can run right after the call at `at`.
pub fn after_call(body: &Body, at: Position) -> Vec<Position> {
    match at.inst(body) {
        Some(_) => vec![Position { index: at.index + 1, ..at }],
        None => body.successors(at.block).iter().map(|&next| Position::new(next, 0)).collect(),
    }
}
