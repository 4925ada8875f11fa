//! What memory an address points into.

use apus_types::{DeclId, Ty};
use smallvec::SmallVec;

use super::Definitions;
use crate::{Body, BuiltinOp, Op, Value};

/// Properties, globals, boxes, stack slots and elements never overlap one another, nor do two properties or globals
/// with different declarations, or elements of different concrete types. An argument or an unknown address may be
/// any of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Stack(Value),
    /// An `inout` parameter or a captured variable.
    Argument(Value),
    Property {
        object: Value,
        property: DeclId,
    },
    Global(DeclId),
    Box(Value),
    /// An element in a container's storage, at the raw pointer `pointer`.
    Element {
        pointer: Value,
        ty: Ty,
    },
    Unknown(Value),
}

/// A root and the fields or payloads followed from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Root,
    pub path: SmallVec<[u32; 4]>,
}

impl Place {
    pub fn of(body: &Body, definitions: &Definitions, mut address: Value) -> Self {
        let mut path = SmallVec::new();
        let root = loop {
            let Some(inst) = definitions.inst(body, address) else { break Root::Argument(address) };
            match inst.op {
                Op::FieldAddr(index) | Op::PayloadAddr(index) => {
                    path.push(index);
                    address = inst.args[0];
                }
                Op::AllocStack => break Root::Stack(address),
                Op::PropertyAddr(property) => break Root::Property { object: inst.args[0], property },
                Op::GlobalAddr(global) => break Root::Global(global),
                Op::ProjectBox => break Root::Box(inst.args[0]),
                Op::PointerToAddress if is_element(body, definitions, inst.args[0]) => {
                    break Root::Element { pointer: inst.args[0], ty: body.ty(address) };
                }
                _ => break Root::Unknown(address),
            }
        };
        path.reverse();
        Self { root, path }
    }

    /// Given the same root, whether the two places share memory.
    pub fn paths_overlap(&self, other: &Self) -> bool {
        self.path.iter().zip(&other.path).all(|(a, b)| a == b)
    }
}

pub fn memory_root(body: &Body, definitions: &Definitions, address: Value) -> Root {
    Place::of(body, definitions, address).root
}

fn is_element(body: &Body, definitions: &Definitions, pointer: Value) -> bool {
    definitions.inst(body, pointer).is_some_and(|inst| matches!(inst.op, Op::Builtin(BuiltinOp::Element, _)))
}
