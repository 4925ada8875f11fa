//! Values that depend on nothing, kept as recipes so that any function can compute them.

use apus_sil::analysis::Definitions;
use apus_sil::{Body, BuiltinOp, Exit, Inst, Loc, Op, Ownership, Value};
use apus_types::Ty;

use super::is_constant_op;

const MAX_STEPS: usize = 64;

/// The last step gives the value. It needs no owner, unless it is a static object.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Constant(Vec<Step>);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Step {
    op: Op,
    /// Indices of earlier steps.
    args: Vec<usize>,
    ty: Ty,
    ownership: Ownership,
}

struct Collector<'a> {
    body: &'a Body,
    definitions: &'a Definitions,
    steps: Vec<Step>,
    values: Vec<Value>,
}

impl Constant {
    pub fn of(body: &Body, definitions: &Definitions, value: Value) -> Option<Self> {
        let mut collector = Collector { body, definitions, steps: Vec::new(), values: Vec::new() };
        collector.add(value, 0)?;
        Some(Self(collector.steps))
    }

    /// What a function returns, if that is always the same and needs no owner.
    pub fn returned_by(body: &Body) -> Option<Self> {
        let constant = Self::of(body, &Definitions::new(body), only_result(body)?)?;
        constant.0.iter().all(|step| step.ownership != Ownership::Owned).then_some(constant)
    }

    pub fn ty(&self) -> Ty {
        self.0[self.0.len() - 1].ty
    }

    pub fn emit(&self, body: &mut Body, loc: Loc, mut push: impl FnMut(Inst)) -> Value {
        let mut values: Vec<Value> = Vec::new();
        for step in &self.0 {
            let result = body.new_value(step.ty, step.ownership);
            push(Inst::new(step.op.clone(), step.args.iter().map(|&arg| values[arg]), [result], loc));
            values.push(result);
        }
        values[values.len() - 1]
    }
}

/// The operand of a function's only `return`.
pub fn only_result(body: &Body) -> Option<Value> {
    let mut returns = body.blocks.values().filter(|block| block.terminator.exit == Exit::Return);
    returns.next().filter(|_| returns.next().is_none()).map(|block| block.terminator.args[0])
}

impl Collector<'_> {
    fn add(&mut self, value: Value, depth: usize) -> Option<usize> {
        if let Some(known) = self.values.iter().position(|&known| known == value) {
            return Some(known);
        }
        let (ty, inst) = (self.body.ty(value), self.definitions.inst(self.body, value)?);
        if !ty.is_concrete() || depth + self.steps.len() >= MAX_STEPS {
            return None;
        }
        let ownership = match &inst.op {
            Op::Builtin(BuiltinOp::StaticObject, _) if depth == 0 => Ownership::Owned,
            Op::MakeClosure(closure) if inst.args.is_empty() && closure.substitutions.is_empty() => Ownership::Trivial,
            Op::PointerToAddress | Op::FieldAddr(_) => Ownership::Address,
            Op::Metatype | Op::AddressToPointer | Op::Convert(_) => Ownership::Trivial,
            op if is_constant_op(op) && self.body.ownership(value) == Ownership::Trivial => Ownership::Trivial,
            _ => return None,
        };
        let args = inst.args.iter().map(|&arg| self.add(arg, depth + 1)).collect::<Option<_>>()?;
        self.steps.push(Step { op: inst.op.clone(), args, ty, ownership });
        self.values.push(value);
        Some(self.steps.len() - 1)
    }
}
