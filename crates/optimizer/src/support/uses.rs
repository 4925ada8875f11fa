//! Every use of every value.

use apus_sil::analysis::{Lenders, Position};
use apus_sil::{Body, Call, Loc, Op, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Use {
    pub at: Position,
    pub operand: u32,
}

impl Use {
    /// None when a terminator is the user.
    pub fn op(self, body: &Body) -> Option<&Op> {
        self.at.inst(body).map(|inst| &inst.op)
    }

    pub fn call(self, body: &Body) -> Option<&Call> {
        self.at.call(body)
    }

    pub fn consumes(self, body: &Body) -> bool {
        let operand = self.operand as usize;
        self.op(body).map_or_else(|| body.blocks[self.at.block].terminator.consumes(operand), |op| op.consumes(operand))
    }

    pub fn destroys(self, body: &Body) -> bool {
        matches!(self.op(body), Some(Op::Destroy))
    }

    pub fn loc(self, body: &Body) -> Loc {
        self.at.loc(body)
    }

    pub fn set(self, body: &mut Body, value: Value) {
        let block = &mut body.blocks[self.at.block];
        let args =
            block.insts.get_mut(self.at.index as usize).map_or(&mut block.terminator.args, |inst| &mut inst.args);
        args[self.operand as usize] = value;
    }
}

pub struct Uses(SecondaryMap<Value, SmallVec<[Use; 2]>>);

impl Uses {
    pub fn new(body: &Body) -> Self {
        let mut uses = SecondaryMap::<Value, SmallVec<[Use; 2]>>::with_capacity(body.values.len());
        for_each_use(body, |value, used| uses[value].push(used));
        Self(uses)
    }

    pub fn of(&self, value: Value) -> &[Use] {
        &self.0[value]
    }
}

/// For each lender, where the values that depend on it are used.
pub struct Borrowers(SecondaryMap<Value, Vec<Position>>);

impl Borrowers {
    pub fn new(body: &Body, lenders: &Lenders) -> Self {
        let mut borrowers = SecondaryMap::<Value, Vec<Position>>::new();
        for_each_use(body, |value, used| lenders.of(value).iter().for_each(|&lender| borrowers[lender].push(used.at)));
        Self(borrowers)
    }

    pub fn of(&self, lender: Value) -> &[Position] {
        &self.0[lender]
    }
}

fn for_each_use(body: &Body, mut visit: impl FnMut(Value, Use)) {
    for (block, data) in &body.blocks {
        for (index, args) in data.insts.iter().map(|inst| &inst.args).chain([&data.terminator.args]).enumerate() {
            for (operand, &arg) in (0..).zip(args) {
                visit(arg, Use { at: Position::new(block, index), operand });
            }
        }
    }
}
