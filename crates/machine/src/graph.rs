//! What each symbol of a program refers to, and how large each function is.

use std::ops::Index;

use cranelift_entity::SecondaryMap;

use crate::{Attribute, Definition, Global, Linkage, Op, Position, Program, Symbol, Value};

/// What LLVM's inliner charges for a call with an argument or two, in plain instructions.
pub const CALL_COST: usize = 7;

#[derive(Clone, Default)]
pub struct Vertex {
    /// In instructions.
    pub size: usize,
    /// Roughly what LLVM's inliner would charge for the body.
    pub cost: usize,
    pub references: Vec<Symbol>,
    pub calls: usize,
    pub has_other_uses: bool,
}

pub struct Graph<'a> {
    pub program: &'a Program,
    vertices: SecondaryMap<Symbol, Vertex>,
}

impl Index<Symbol> for Graph<'_> {
    type Output = Vertex;

    fn index(&self, symbol: Symbol) -> &Vertex {
        &self.vertices[symbol]
    }
}

fn cost(op: Op) -> usize {
    match op {
        Op::Call { .. } => CALL_COST,
        Op::Cast(_) | Op::Index { .. } | Op::Slot { .. } | Op::Extract(_) | Op::Phi | Op::Describe(_) => 0,
        Op::Jump | Op::Return | Op::Unreachable => 0,
        _ => 1,
    }
}

impl<'a> Graph<'a> {
    pub fn new(program: &'a Program) -> Self {
        let mut vertices = SecondaryMap::<Symbol, Vertex>::with_capacity(program.globals.len());
        for (symbol, global) in &program.globals {
            let mut refer = |value: Value, is_call: bool| {
                if let Some((target, _)) = value.as_address() {
                    vertices[symbol].references.push(target);
                    vertices[target].calls += usize::from(is_call);
                    vertices[target].has_other_uses |= !is_call;
                }
            };
            match &global.definition {
                Definition::Function(function) => {
                    let body = &function.body;
                    body.moved_values().for_each(|value| refer(value, false));
                    for (inst, instruction) in &body.instructions {
                        let operands = body.operands(inst);
                        let callee = matches!(instruction.op, Op::Call { .. }).then(|| operands.len() - 1);
                        operands.iter().enumerate().for_each(|(index, &value)| refer(value, callee == Some(index)));
                    }
                    vertices[symbol].size = body.instructions.len();
                    vertices[symbol].cost = body.instructions.values().map(|instruction| cost(instruction.op)).sum();
                }
                Definition::Data(data) => data.contents.fields().iter().for_each(|&(_, value)| refer(value, false)),
                Definition::Elsewhere | Definition::ThreadLocal => {}
            }
        }
        Graph { program, vertices }
    }

    pub fn global(&self, symbol: Symbol) -> &Global {
        &self.program.globals[symbol]
    }

    /// Whether it is a function with that attribute.
    pub fn has(&self, symbol: Symbol, attribute: Attribute) -> bool {
        self.global(symbol).function().is_some_and(|it| it.attributes.contains(&(Position::Function, attribute)))
    }

    pub fn is_library_code(&self, symbol: Symbol) -> bool {
        self.global(symbol).function().is_some_and(|function| !function.is_own)
    }

    pub fn is_worth_inlining(&self, symbol: Symbol) -> bool {
        self[symbol].size > 0 && !self.has(symbol, Attribute::NoInline) && !self.has(symbol, Attribute::Cold)
    }

    /// Whether each part that uses it has its own, since it has no identity.
    pub fn is_copied(&self, symbol: Symbol) -> bool {
        let global = self.global(symbol);
        match &global.definition {
            Definition::Data(data) => data.is_constant && global.linkage == Linkage::Private,
            _ => global.linkage.is_local() && !self[symbol].has_other_uses && self.has(symbol, Attribute::AlwaysInline),
        }
    }
}
