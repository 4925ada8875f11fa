//! Points calls and closures whose generic arguments are all concrete at copies made for those types.
//!
//! ```text
//! apply `max(_:_:)` <Int> %0, %1     =>     apply `max(_:_:)<Int>` %0, %1
//! ```

use apus_sil::{Body, Builder, Callee, Function, FunctionId, Op, Typing};
use apus_types::{Context, GenericSignature, Substitutions, Ty};

use super::inline::type_map;
use crate::MAX_TYPE_DEPTH;
use crate::support::{Cloner, rough_size};

const SHALLOW: usize = 4;
/// A type that nests deeply and is this large is most likely one that doubles at every level.
const MAX_DEEP_TYPE_BYTES: u32 = 512;

/// `has_body` says whether there is anything to copy.
pub fn specialize_generics(cx: &Context, body: &mut Body, mut has_body: impl FnMut(FunctionId) -> bool) -> bool {
    let mut changed = false;
    let mut specialize = |function: &mut FunctionId, substitutions: &mut Substitutions| {
        if let Some(copy) = specialized_id(cx, *function, *substitutions).filter(|_| has_body(*function)) {
            (*function, *substitutions) = (copy, Substitutions::EMPTY);
            changed = true;
        }
    };
    for block in body.blocks.values_mut() {
        for inst in &mut block.insts {
            if let Op::MakeClosure(closure) = &mut inst.op {
                specialize(&mut closure.function, &mut closure.substitutions);
            }
        }
        let calls = block.insts.iter_mut().map(|inst| inst.op.call_mut()).chain([block.terminator.exit.call_mut()]);
        for call in calls.flatten() {
            if let Callee::Function(function, substitutions) = &mut call.callee {
                specialize(function, substitutions);
            }
        }
    }
    changed
}

/// Past these limits, polymorphic recursion carries on in unspecialized code.
pub fn specialized_id(cx: &Context, function: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
    let is_modest = |&ty: &Ty| match ty.depth() {
        _ if !ty.is_concrete() => false,
        depth if depth <= SHALLOW => true,
        depth => {
            depth <= MAX_TYPE_DEPTH && rough_size(Typing::new(cx, GenericSignature::EMPTY), ty) <= MAX_DEEP_TYPE_BYTES
        }
    };
    (!substitutions.is_empty() && substitutions.iter().all(is_modest))
        .then_some(FunctionId { specialization: Some(substitutions), ..function })
}

pub fn specialize(cx: &Context, generic: &Function, substitutions: Substitutions) -> Function {
    let typing = Typing::new(cx, GenericSignature::EMPTY);
    let signature = generic.signature.substitute(typing, substitutions);
    let mut builder = Builder::new(typing, &signature.params, generic.loc);
    let params = builder.body.params().to_vec();
    Cloner::new(&generic.body, &params, type_map(typing, generic, substitutions, None), generic.loc)
        .copy_all(&mut builder);
    let id = FunctionId { specialization: Some(substitutions), ..generic.id };
    Function { id, signature, attributes: generic.attributes.clone(), loc: generic.loc, body: builder.body }
}
