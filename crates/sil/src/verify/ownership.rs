//! Checks that each owned value is consumed once on every path, and that nothing outlives what it borrows from.

use cranelift_entity::SecondaryMap;

use super::Fault;
use crate::analysis::{Cfg, Lenders, Position};
use crate::{Block, Body, Exit, Ownership, Value};

/// The owned values not yet consumed, sorted.
#[derive(Clone, Default, PartialEq)]
struct Alive(Vec<Value>);

impl Alive {
    fn define(&mut self, body: &Body, values: &[Value]) {
        for &value in values.iter().filter(|&&value| body.ownership(value) == Ownership::Owned) {
            if let Err(place) = self.0.binary_search(&value) {
                self.0.insert(place, value);
            }
        }
    }

    fn contains(&self, value: Value) -> bool {
        self.0.binary_search(&value).is_ok()
    }

    fn apply(
        &mut self,
        body: &Body,
        lenders: &Lenders,
        args: &[Value],
        consumes: impl Fn(usize) -> bool,
    ) -> Result<(), String> {
        for (_, &arg) in args.iter().enumerate().filter(|(index, _)| consumes(*index)) {
            match (body.ownership(arg), self.0.binary_search(&arg)) {
                (Ownership::Trivial, _) => {}
                (Ownership::Owned, Ok(place)) => _ = self.0.remove(place),
                (Ownership::Owned, Err(_)) => return Err(format!("{arg} is consumed twice")),
                (Ownership::Borrowed | Ownership::Address, _) => {
                    return Err(format!("{arg} is consumed but not owned"));
                }
            }
        }
        for (index, &arg) in args.iter().enumerate() {
            let mut needed = lenders.of(arg).iter().copied().chain((!consumes(index)).then_some(arg));
            if let Some(dead) = needed.find(|&value| body.ownership(value) == Ownership::Owned && !self.contains(value))
            {
                return Err(format!("{arg} is used after the life of {dead} has ended"));
            }
        }
        Ok(())
    }
}

pub(super) fn check(body: &Body, cfg: &Cfg) -> Result<(), Fault> {
    let lenders = Lenders::new(body, &cfg.order);
    let returning = cfg.returning_blocks(body);
    let mut entries = SecondaryMap::<Block, Option<Alive>>::new();
    for &block in &cfg.order {
        let data = &body.blocks[block];
        let mut alive = entries[block].clone().unwrap_or_default();
        alive.define(body, &data.params);
        for (index, inst) in data.insts.iter().enumerate() {
            let applied = alive.apply(body, &lenders, &inst.args, |operand| inst.op.consumes(operand));
            applied.map_err(|message| Fault(Position::new(block, index), message))?;
            alive.define(body, &inst.results);
        }
        let terminator = &data.terminator;
        let fault = |message| Fault(Position::new(block, data.insts.len()), message);
        alive.apply(body, &lenders, &terminator.args, |operand| terminator.consumes(operand)).map_err(fault)?;
        if let (Exit::Return | Exit::Throw, Some(leaked)) = (&terminator.exit, alive.0.first()) {
            return Err(fault(format!("{leaked} leaks")));
        }
        for &target in &terminator.targets {
            match &mut entries[target] {
                entry @ None => *entry = Some(alive.clone()),
                // A path that ends in a trap may leak.
                Some(known) if !returning.contains(target) => known.0.retain(|&value| alive.contains(value)),
                Some(known) => {
                    let mut both = known.0.iter().chain(&alive.0);
                    if let Some(odd) = both.find(|&&value| known.contains(value) != alive.contains(value)) {
                        return Err(fault(format!("{odd} is alive on only some edges into {target}")));
                    }
                }
            }
        }
    }
    Ok(())
}
