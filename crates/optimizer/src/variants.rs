//! Copies of functions with other signatures, made for the calls that gain from them.

use apus_sil::{
    Attributes, Builder, Closure, Convention, Function, FunctionId, Mode, Op, Ownership, Param, Signature, Typing,
    Value,
};
use apus_types::{Context, Substitutions, Ty};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::support::{Cloner, Constant};

/// Stops a function that passes itself a new closure around the old one.
const MAX_CHANGES: usize = 6;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Change {
    /// The parameter goes, and the captures of the closure that it always is come last.
    Closure { index: usize, closure: FunctionId, captures: Vec<Param> },
    /// The parameter goes, being always this static object.
    Constant { index: usize, constant: Constant },
    /// The parameter has another convention, or the type of what its existential always holds.
    Param { index: usize, param: Param },
    /// Where each object that it hands to its caller lives. A pointer for each slot comes first.
    Placed(Vec<Home>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Home {
    Heap,
    /// On the heap, but never seen by a second thread.
    Confined,
    /// In a slot of some frame, while that is free.
    Slot,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub original: FunctionId,
    pub change: Change,
}

/// Numbered from one.
#[derive(Default)]
pub struct Variants(IndexSet<Variant, FxBuildHasher>);

impl Variants {
    pub fn get(&self, function: FunctionId) -> Option<&Variant> {
        self.0.get_index((function.variant as usize).checked_sub(1)?)
    }

    pub fn can_change(&self, function: FunctionId) -> bool {
        std::iter::successors(self.get(function), |earlier| self.get(earlier.original)).count() < MAX_CHANGES
    }

    pub fn add(&mut self, original: FunctionId, change: Change) -> FunctionId {
        FunctionId { variant: self.0.insert_full(Variant { original, change }).0 as u32 + 1, ..original }
    }
}

/// The original's body behind a few instructions that rebuild its parameters, which later passes fold into it.
pub fn apply_change(cx: &Context, original: &Function, id: FunctionId, change: &Change) -> Function {
    let (mut params, mut captures) = (original.signature.params.clone(), original.attributes.captures as usize);
    match change {
        Change::Closure { index, captures: added, .. } => {
            captures = captures - usize::from(index + captures >= params.len()) + added.len();
            params.remove(*index);
            params.extend(added);
        }
        Change::Constant { index, .. } => {
            captures -= usize::from(index + captures >= params.len());
            params.remove(*index);
        }
        Change::Param { index, param } => params[*index] = *param,
        Change::Placed(_) => unreachable!("objects are placed in a function's final form"),
    }
    let mut builder = Builder::new(Typing::new(cx, original.signature.generics), &params, original.loc);
    let mut args = builder.body.params().to_vec();
    let left_over = match change {
        Change::Closure { index, closure, captures } => {
            let captures = args.split_off(args.len() - captures.len());
            args.insert(*index, make_closure(&mut builder, *closure, &captures, original.signature.params[*index].ty));
            Some(args[*index])
        }
        Change::Constant { index, constant } => {
            let mut insts = Vec::new();
            let object = constant.emit(&mut builder.body, original.loc, |inst| insts.push(inst));
            insts.into_iter().for_each(|inst| builder.push(inst));
            args.insert(*index, builder.convert(object, original.signature.params[*index].ty, Mode::Borrow));
            Some(object)
        }
        Change::Param { index, .. } => adapt(&mut builder, &mut args[*index], original.signature.params[*index]),
        Change::Placed(_) => None,
    };
    for exit in Cloner::new(&original.body, &args, |ty| ty, original.loc).copy_all(&mut builder) {
        builder.block = exit;
        left_over.into_iter().for_each(|value| builder.destroy(value));
    }
    let attributes = Attributes { captures: captures as u32, c_name: None, ..original.attributes.clone() };
    Function {
        id,
        signature: Signature { params, ..original.signature },
        attributes,
        loc: original.loc,
        body: builder.body,
    }
}

fn make_closure(builder: &mut Builder<'_>, function: FunctionId, captures: &[Value], ty: Ty) -> Value {
    let closure = Closure { function, substitutions: Substitutions::EMPTY, on_stack: !captures.is_empty() };
    let ownership = if closure.on_stack { Ownership::Owned } else { Ownership::Trivial };
    builder.emit(Op::MakeClosure(Box::new(closure)), captures, ty, ownership)
}

/// Makes `value` fit `wanted`. Gives what must then be destroyed on leaving.
fn adapt(builder: &mut Builder<'_>, value: &mut Value, wanted: Param) -> Option<Value> {
    let needs_erasing = builder.ty(*value) != wanted.ty;
    if needs_erasing || wanted.convention == Convention::Owned {
        *value = builder.copy(*value);
    }
    if needs_erasing {
        *value = builder.owned(Op::Erase, &[*value], wanted.ty);
    }
    (wanted.convention == Convention::Borrowed).then_some(*value)
}
