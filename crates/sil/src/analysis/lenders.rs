//! What each borrowed value, interior address, stack closure and coroutine token depends on.
//!
//! Blind spot: a raw pointer into an object depends on nothing here, so passes never end an object's life earlier
//! across an access through a pointer.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Body, Inst, LoadMode, Op, Ownership, Value};

/// For each value, the owned values and borrowing loads that must be alive wherever it is used.
pub struct Lenders(SecondaryMap<Value, SmallVec<[Value; 2]>>);

impl Lenders {
    pub fn new(body: &Body, order: &[Block]) -> Self {
        let mut lenders = Self(SecondaryMap::with_capacity(body.values.len()));
        let mut is_lender = SecondaryMap::<Value, bool>::with_capacity(body.values.len());
        for inst in order.iter().flat_map(|&block| &body.blocks[block].insts) {
            if inst.op == Op::Load(LoadMode::Borrow) {
                is_lender[inst.result()] = body.ownership(inst.result()) == Ownership::Borrowed;
            }
            if !depends_on_operands(body, inst) {
                continue;
            }
            let mut found = SmallVec::<[Value; 2]>::new();
            for (index, &arg) in inst.args.iter().enumerate() {
                let lends = is_lender[arg] || body.ownership(arg) == Ownership::Owned && !inst.op.consumes(index);
                for lender in lenders.of(arg).iter().copied().chain(lends.then_some(arg)) {
                    if !found.contains(&lender) {
                        found.push(lender);
                    }
                }
            }
            for &result in &inst.results {
                lenders.0[result] = found.clone();
            }
        }
        lenders
    }

    pub fn of(&self, value: Value) -> &[Value] {
        &self.0[value]
    }
}

fn depends_on_operands(body: &Body, inst: &Inst) -> bool {
    match &inst.op {
        Op::BeginApply(_) | Op::BeginAccess(_) => true,
        Op::MakeClosure(closure) => closure.on_stack,
        _ => inst
            .results
            .iter()
            .any(|&result| matches!(body.ownership(result), Ownership::Borrowed | Ownership::Address)),
    }
}
