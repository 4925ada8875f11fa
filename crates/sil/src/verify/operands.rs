//! Checks that operands and results have the types and categories that their instructions need.

use apus_types::Ty;

use super::Fault;
use crate::analysis::{Cfg, Position};
use crate::{Body, Exit, Function, Inst, Op, Ownership, Terminator, Typing, Value, print_type};

struct Checker<'a> {
    typing: Typing<'a>,
    function: &'a Function,
    body: &'a Body,
}

pub(super) fn check(typing: Typing<'_>, function: &Function, cfg: &Cfg) -> Result<(), Fault> {
    let checker = Checker { typing, function, body: &function.body };
    for &block in &cfg.order {
        let data = &function.body.blocks[block];
        for (index, inst) in data.insts.iter().enumerate() {
            checker.inst(inst).map_err(|message| Fault(Position::new(block, index), message))?;
        }
        checker
            .terminator(&data.terminator, cfg)
            .map_err(|message| Fault(Position::new(block, data.insts.len()), message))?;
    }
    Ok(())
}

impl Checker<'_> {
    fn inst(&self, inst: &Inst) -> Result<(), String> {
        let ty = |value| self.body.ty(value);
        let field = |aggregate, index: u32| {
            self.typing
                .fields(ty(aggregate))
                .get(index as usize)
                .copied()
                .ok_or(format!("{aggregate} has no field {index}"))
        };
        match inst.op {
            Op::Copy => self.value(inst.args[0], ty(inst.result())),
            Op::Load(_) => self.address(inst.args[0], ty(inst.result())),
            Op::Store(_) => {
                self.address(inst.args[1], ty(inst.args[1])).and(self.value(inst.args[0], ty(inst.args[1])))
            }
            Op::Field(index) => {
                self.value(inst.args[0], ty(inst.args[0])).and(self.value(inst.result(), field(inst.args[0], index)?))
            }
            Op::FieldAddr(index) => self
                .address(inst.args[0], ty(inst.args[0]))
                .and(self.address(inst.result(), field(inst.args[0], index)?)),
            Op::Aggregate(_) => self.values(&inst.args, &self.typing.fields(ty(inst.result()))),
            Op::Destructure => self.values(&inst.results, &self.typing.fields(ty(inst.args[0]))),
            Op::Enum(case, _) => self.values(&inst.args, self.typing.payload(ty(inst.result()), case).as_slice()),
            Op::Payload(case, _) => self.values(&inst.results, self.typing.payload(ty(inst.args[0]), case).as_slice()),
            _ => Ok(()),
        }
    }

    fn terminator(&self, terminator: &Terminator, cfg: &Cfg) -> Result<(), String> {
        let signature = &self.function.signature;
        match &terminator.exit {
            Exit::Jump => {
                let params = &self.body.blocks[terminator.targets[0]].params;
                let leaks = |(&arg, &param): (&Value, &Value)| {
                    self.body.ownership(arg) == Ownership::Owned && self.body.ownership(param) != Ownership::Owned
                };
                if terminator.args.iter().zip(params).any(leaks) {
                    return Err("an owned value goes to a parameter that is not owned".into());
                }
                self.values(&terminator.args, &params.iter().map(|&param| self.body.ty(param)).collect::<Vec<_>>())
            }
            Exit::Return => self.values(&terminator.args, &[signature.result]),
            Exit::Throw => self.values(&terminator.args, signature.thrown.as_slice()),
            Exit::TryApply(_) => {
                let is_private =
                    |&target| cfg.predecessors[target].len() == 1 && self.body.blocks[target].params.len() == 1;
                terminator
                    .targets
                    .iter()
                    .all(is_private)
                    .then_some(())
                    .ok_or("each target needs one edge and one parameter".into())
            }
            _ if terminator.targets.iter().all(|&target| self.body.blocks[target].params.is_empty()) => Ok(()),
            _ => Err("a conditional branch leads to a block with parameters".into()),
        }
    }

    fn values(&self, values: &[Value], types: &[Ty]) -> Result<(), String> {
        if values.len() != types.len() {
            return Err(format!("{} values where {} are needed", values.len(), types.len()));
        }
        values.iter().zip(types).try_for_each(|(&value, &ty)| self.value(value, ty))
    }

    fn value(&self, value: Value, ty: Ty) -> Result<(), String> {
        match self.body.ownership(value) {
            Ownership::Address => Err(format!("{value} is an address where a value is needed")),
            _ => self.has_type(value, ty),
        }
    }

    fn address(&self, value: Value, ty: Ty) -> Result<(), String> {
        match self.body.ownership(value) {
            Ownership::Address => self.has_type(value, ty),
            _ => Err(format!("{value} is a value where an address is needed")),
        }
    }

    fn has_type(&self, value: Value, expected: Ty) -> Result<(), String> {
        let found = self.body.ty(value);
        if found == expected || Typing::representation(found) == Typing::representation(expected) {
            return Ok(());
        }
        let name = |ty| print_type(self.typing, ty);
        Err(format!("{value} has type {} where {} is needed", name(found), name(expected)))
    }
}
