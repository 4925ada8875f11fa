//! Calls a copy of a function that makes a closure argument itself, so that it can call and inline it directly.
//!
//! ```text
//! %1 = make_closure [stack] less(%0)
//! apply sort %2, %1                       =>     apply sort.variant1 %2, %0
//! ```

use apus_sil::analysis::Definitions;
use apus_sil::{
    Attributes, Body, Builder, Call, Callee, Closure, Convention, Function, FunctionId, Inst, Op, Ownership, Param,
    Signature, Typing, Value, Values,
};
use apus_types::{Context, Substitutions};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::effects::failing_blocks;
use crate::support::Cloner;

/// Stops a function that passes itself a new closure around the old one.
const MAX_CLOSURES_BOUND: usize = 5;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub original: FunctionId,
    index: usize,
    closure: FunctionId,
    captures: Vec<Param>,
}

/// Numbered from one.
#[derive(Default)]
pub struct Variants(IndexSet<Variant, FxBuildHasher>);

impl Variants {
    pub fn get(&self, function: FunctionId) -> Option<&Variant> {
        self.0.get_index((function.variant as usize).checked_sub(1)?)
    }

    fn add(&mut self, variant: Variant) -> Option<FunctionId> {
        let original = variant.original;
        let depth = std::iter::successors(self.get(original), |earlier| self.get(earlier.original)).count();
        (depth < MAX_CLOSURES_BOUND)
            .then(|| FunctionId { variant: self.0.insert_full(variant).0 as u32 + 1, ..original })
    }
}

pub fn specialize_closures(
    body: &mut Body,
    variants: &mut Variants,
    mut has_body: impl FnMut(FunctionId) -> bool,
) -> bool {
    let (definitions, failing) = (Definitions::new(body), failing_blocks(body, &apus_sil::analysis::Cfg::new(body)));
    let mut changed = false;
    for block in body.blocks.keys().filter(|&block| !failing.contains(block)) {
        for index in 0..=body.blocks[block].insts.len() {
            let data = &body.blocks[block];
            let (call, args) = data
                .insts
                .get(index)
                .map_or((data.terminator.exit.call(), &data.terminator.args), |inst| (inst.op.call(), &inst.args));
            let Some((variant, captures)) = call.and_then(|call| candidate(body, &definitions, call, args)) else {
                continue;
            };
            let bound = variant.index;
            let Some(callee) = has_body(variant.original).then(|| variants.add(variant)).flatten() else { continue };

            let data = &mut body.blocks[block];
            let (call, args) = data
                .insts
                .get_mut(index)
                .map_or((data.terminator.exit.call_mut(), &mut data.terminator.args), |inst| {
                    (inst.op.call_mut(), &mut inst.args)
                });
            let Some(call) = call else { continue };
            args.remove(bound);
            args.extend(captures);
            call.callee = Callee::Function(callee, Substitutions::EMPTY);
            call.consumes.remove(bound);
            call.consumes.resize(args.len(), false);
            changed = true;
        }
    }
    changed
}

fn candidate(body: &Body, definitions: &Definitions, call: &Call, args: &[Value]) -> Option<(Variant, Values)> {
    let Callee::Function(original, substitutions) = call.callee else { return None };
    args.iter().enumerate().filter(|(index, _)| substitutions.is_empty() && !call.consumes(*index)).find_map(
        |(index, &arg)| {
            let (closure, captured) = known_closure(body, definitions, arg)?;
            let param = |&capture: &Value| {
                let convention = if body.ownership(capture) == Ownership::Address {
                    Convention::Inout
                } else {
                    Convention::Borrowed
                };
                Param { ty: body.ty(capture), convention }
            };
            let captures: Vec<Param> = captured.iter().map(param).collect();
            closure
                .substitutions
                .is_empty()
                .then(|| (Variant { original, index, closure: closure.function, captures }, captured.clone()))
        },
    )
}

/// The closure that a value is, with its captures, if those can be used wherever it can.
pub fn known_closure<'a>(body: &'a Body, definitions: &Definitions, value: Value) -> Option<(&'a Closure, &'a Values)> {
    match definitions.inst(body, value)? {
        Inst { op: Op::MakeClosure(closure), args, .. } if closure.on_stack || args.is_empty() => Some((closure, args)),
        Inst { op: Op::Convert(_), args, .. } => known_closure(body, definitions, args[0]),
        _ => None,
    }
}

pub fn bind_closure(cx: &Context, original: &Function, id: FunctionId, variant: &Variant) -> Function {
    let mut params = original.signature.params.clone();
    let bound = params.remove(variant.index);
    let was_capture = variant.index + original.attributes.captures as usize > params.len();
    params.extend(&variant.captures);

    let mut builder = Builder::new(Typing::new(cx, original.signature.generics), &params, original.loc);
    let mut args = builder.body.params().to_vec();
    let captures = args.split_off(args.len() - variant.captures.len());
    let closure =
        Closure { function: variant.closure, substitutions: Substitutions::EMPTY, on_stack: !captures.is_empty() };
    let ownership = if closure.on_stack { Ownership::Owned } else { Ownership::Trivial };
    let closure = builder.emit(Op::MakeClosure(Box::new(closure)), &captures, bound.ty, ownership);
    args.insert(variant.index, closure);
    for exit in Cloner::new(&original.body, &args, |ty| ty, original.loc).copy_all(&mut builder) {
        builder.block = exit;
        builder.destroy(closure);
    }

    let captures = original.attributes.captures - u32::from(was_capture) + captures.len() as u32;
    let attributes = Attributes { captures, c_name: None, ..original.attributes };
    Function {
        id,
        signature: Signature { params, ..original.signature },
        attributes,
        loc: original.loc,
        body: builder.body,
    }
}
