//! The variables that a debugger sees. Each opens a scope that covers the code which its declaration dominates.

use apus_sil::analysis::{Cfg, Dominators, Position};
use apus_sil::{self as sil, Body, Op};
use cranelift_entity::SecondaryMap;

use super::Translator;
use crate::emit::{Scope, Variable};

struct Declaration {
    at: Position,
    /// The one before it on every path.
    outer: Option<usize>,
    /// Its number among the function's parameters, from one.
    parameter: Option<u32>,
}

#[derive(Default)]
pub struct Variables {
    declarations: Vec<Declaration>,
    /// For each block: the innermost declaration at its start, and the range of its own.
    blocks: SecondaryMap<sil::Block, (Option<usize>, std::ops::Range<usize>)>,
}

impl Variables {
    pub fn new(body: &Body, cfg: &Cfg, dominators: &Dominators) -> Variables {
        let mut this = Variables::default();
        let mut unnamed: Vec<Option<sil::Value>> = body.params().iter().copied().map(Some).collect();
        for &block in &cfg.order {
            let inherited = dominators.parent(block).and_then(|block| this.before(Position { block, index: u32::MAX }));
            let (mut outer, start) = (inherited, this.declarations.len());
            let insts = body.blocks[block].insts.iter().enumerate();
            for (index, inst) in insts.filter(|(_, inst)| matches!(inst.op, Op::Variable(_))) {
                let named = unnamed.iter_mut().zip(1..).find(|(param, _)| **param == Some(inst.args[0]));
                let parameter =
                    named.filter(|_| block == Body::ENTRY).and_then(|(param, number)| param.take().and(Some(number)));
                this.declarations.push(Declaration { at: Position::new(block, index), outer, parameter });
                outer = Some(this.declarations.len() - 1);
            }
            this.blocks[block] = (inherited, start..this.declarations.len());
        }
        this
    }

    /// The innermost declaration that comes before a position.
    fn before(&self, at: Position) -> Option<usize> {
        let (inherited, own) = self.blocks[at.block].clone();
        let earlier = self.declarations[own.clone()].partition_point(|declared| declared.at.index < at.index);
        earlier.checked_sub(1).map(|last| own.start + last).or(inherited)
    }

    pub fn values<'s>(&'s self, body: &'s Body) -> impl Iterator<Item = sil::Value> + 's {
        self.declarations.iter().filter_map(|declared| Some(declared.at.inst(body)?.args[0]))
    }
}

impl Translator<'_, '_, '_> {
    /// Enters the scope of the code at a position.
    pub(super) fn enter_scope(&mut self, at: Position) {
        self.e.scope = self.scope(self.flow.variables.before(at));
    }

    fn scope(&mut self, declaration: Option<usize>) -> Option<Scope> {
        let outermost = self.outermost_scope?;
        Some(declaration.map_or(outermost, |declaration| self.variable(declaration, outermost).scope))
    }

    /// Describes a variable the first time that it is in scope, which in a resume function may be after its declaration.
    fn variable(&mut self, declaration: usize, outermost: Scope) -> Variable {
        if let Some(&known) = self.variables.get(&declaration) {
            return known;
        }
        let Declaration { at, outer, parameter } = self.flow.variables.declarations[declaration];
        let Some(sil::Inst { op: Op::Variable(name), args, loc, .. }) = at.inst(self.body) else {
            unreachable!("a declaration is at its instruction")
        };
        let outer = self.scope(outer).unwrap_or(outermost);
        let own = self.function.signature.params.len() as u32 - self.function.attributes.captures;
        let parameter = parameter.filter(|&number| number <= own).map(|number| (number, outermost));
        let variable = self.e.describe_variable(*name, self.body.ty(args[0]), *loc, outer, parameter);
        self.find_in_frame(variable, args[0]);
        self.variables.insert(declaration, variable);
        variable
    }

    /// Translates the `Op::Variable` at a position.
    pub(super) fn declare_variable(&mut self, at: Position, value: sil::Value) {
        let declaration = self.flow.variables.before(Position { index: at.index + 1, ..at });
        let Some((declaration, outermost)) = declaration.zip(self.outermost_scope) else { return };
        let variable = self.variable(declaration, outermost);
        self.e.leave_lines();
        let address = self.e.spill(&self.val(value));
        self.e.bind_variable(variable, address);
        self.e.scope = Some(variable.scope);
    }
}
