//! Checks the rules of SIL: dominance, the types of operands, and ownership.

mod operands;
mod ownership;

use apus_types::Context;
use cranelift_entity::EntitySet;

use crate::analysis::{Cfg, Definitions, Dominators, Position};
use crate::{Body, Function, Typing, Value};

/// What is wrong, and at which instruction.
struct Fault(Position, String);

/// Fails with the first broken rule, followed by the function's text.
pub fn verify(cx: &Context, function: &Function) -> Result<(), String> {
    let body = &function.body;
    let cfg = Cfg::new(body);
    let typing = Typing::new(cx, function.signature.generics);
    let checked = check_dominance(body, &cfg)
        .and_then(|()| operands::check(typing, function, &cfg))
        .and_then(|()| ownership::check(body, &cfg));
    checked.map_err(|Fault(at, message)| {
        format!("invalid SIL at {} instruction {}: {message}\n{}", at.block, at.index, crate::print(cx, function))
    })
}

fn check_dominance(body: &Body, cfg: &Cfg) -> Result<(), Fault> {
    let (definitions, dominators) = (Definitions::new(body), Dominators::new(cfg));
    if let Some(&from) = cfg.predecessors[Body::ENTRY].first() {
        return Err(Fault(Position::new(from, 0), "this block leads to the entry".into()));
    }
    let mut defined = EntitySet::<Value>::new();
    for &block in &cfg.order {
        let data = &body.blocks[block];
        let insts = data.insts.iter().map(|inst| (&inst.args[..], &inst.results[..]));
        defined.extend(data.params.iter().copied());
        for (index, (args, results)) in insts.chain([(&data.terminator.args[..], &[][..])]).enumerate() {
            let fault = |message| Err(Fault(Position::new(block, index), message));
            for &arg in args {
                if !defined.contains(arg)
                    || !definitions.block(arg).is_some_and(|home| dominators.dominates(home, block))
                {
                    return fault(format!("the definition of {arg} does not dominate this use"));
                }
            }
            if let Some(result) = results.iter().find(|&&result| !defined.insert(result)) {
                return fault(format!("{result} is defined twice"));
            }
        }
    }
    Ok(())
}
