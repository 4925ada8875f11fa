//! What is known so far about one use of an overloaded name.

use std::hash::{Hash, Hasher};

use apus_types::Ty;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::constraint::Overload;
use super::forms::without_metatype;
use super::literals::LiteralKinds;
use super::system::System;
use super::tree::NodeId;
use super::variables::as_var;

/// What is known about one argument.
#[derive(Clone, Copy, Hash)]
pub enum Operand {
    Known(Ty),
    Literal(LiteralKinds),
    /// The number of its parameters.
    Closure(usize),
    KeyPath,
    /// Arithmetic on literals, which most likely can have any number type.
    Arithmetic,
    Unknown,
}

/// What is known about a use of an overloaded name.
pub struct Site {
    pub node: NodeId,
    /// The type of the base, which is a metatype for a member of a type.
    pub written_base: Option<Ty>,
    /// The instance type of the base.
    pub base: Option<Ty>,
    /// The arguments or, for a function used as a value, the parameters that its context gives it.
    pub operands: Option<SmallVec<[Operand; 4]>>,
    /// The type of the node, if it is known and is that of the declaration's result.
    pub result: Option<Ty>,
    is_result_telling: bool,
    pub is_operator: bool,
}

impl Site {
    /// Never zero, which stands for an overload that has not been pruned.
    pub fn digest(&self) -> u64 {
        let mut hasher = FxHasher::default();
        (self.base, &self.operands, self.result).hash(&mut hasher);
        hasher.finish() | 1
    }

    /// Whether some operand, or the result, has a type that does not come from a literal's default.
    pub fn is_anchored(&self) -> bool {
        self.is_result_telling || self.operands.iter().flatten().any(|operand| matches!(operand, Operand::Known(_)))
    }
}

impl System<'_> {
    /// The types of a node's arguments, or the parameter types that the context gives a function used as a value.
    pub fn operand_types(&self, node: NodeId) -> Option<SmallVec<[Ty; 4]>> {
        if let Some(arguments) = self.tree.arguments(node) {
            return Some(arguments.iter().map(|argument| self.type_of(argument.value)).collect());
        }
        let own = self.type_of(node);
        let context = as_var(own).map_or(Some(own), |var| self.vars.info(var).function_context)?.as_function()?;
        Some(context.params.iter().map(|param| self.vars.shallow(param.ty)).collect())
    }

    /// Whether the node's type is known and says something about its operands, as the `Bool` of a comparison does not.
    pub fn is_result_telling(&self, node: NodeId) -> bool {
        let result = self.type_of(node);
        as_var(result).is_none() && result != self.facts.bool()
    }

    pub fn site(&self, node: NodeId, overload: &Overload) -> Site {
        let describe = |ty: Ty| match as_var(ty).map(|var| self.vars.info(var)) {
            None => Operand::Known(self.vars.resolve(ty)),
            Some(info) if !info.literals.is_empty() => Operand::Literal(info.literals),
            Some(info) => match info.closure.and_then(|closure| self.tree.closure(closure)) {
                Some(closure) if closure.key_path.is_some() => Operand::KeyPath,
                Some(closure) => Operand::Closure(closure.params.len()),
                None => Operand::Unknown,
            },
        };
        let base = overload.base.map(|base| self.vars.resolve(base));
        let mut operands: Option<SmallVec<_>> =
            self.operand_types(node).map(|types| types.into_iter().map(describe).collect());
        for (operand, argument) in operands.iter_mut().flatten().zip(self.tree.arguments(node).unwrap_or_default()) {
            if matches!(operand, Operand::Unknown) && self.tree[argument.value].is_arithmetic {
                *operand = Operand::Arithmetic;
            }
        }
        Site {
            node,
            written_base: base,
            base: base.map(without_metatype),
            operands,
            result: Some(self.type_of(node)).filter(|&ty| as_var(ty).is_none()),
            is_result_telling: self.is_result_telling(node),
            is_operator: self.tree.is_operator(node),
        }
    }
}
