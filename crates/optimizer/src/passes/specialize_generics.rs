//! Points calls and closures whose generic arguments are all concrete at copies made for those types.
//!
//! ```text
//! apply `max(_:_:)` <Int> %0, %1     =>     apply `max(_:_:)<Int>` %0, %1
//! ```

use apus_sil::{Body, Builder, Callee, Function, FunctionId, Op, Origin, Program, Typing};
use apus_types::{Context, GenericSignature, Substitutions, Ty};
use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::type_map;
use crate::support::{Cloner, rough_size};
use crate::{MAX_TYPE_DEPTH, Optimizer};

const SHALLOW: usize = 3;
/// How often a function may call itself on larger types.
const MAX_GROWTH_STEPS: usize = 2;
const MAX_DEEP_COPIES: usize = 24;
/// A type that nests deeply and is this large is most likely one that doubles at every level.
const MAX_DEEP_TYPE_BYTES: u32 = 512;

pub fn specialize_generics(body: &mut Body, optimizer: &mut Optimizer<'_>) -> bool {
    let mut changed = false;
    let mut specialize = |function: &mut FunctionId, substitutions: &mut Substitutions| {
        if let Some(copy) = optimizer.specialize(*function, *substitutions) {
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

/// Decides which copies are made. Past its limits, polymorphic recursion carries on in unspecialized code.
#[derive(Default)]
pub struct Specializations {
    /// For each generic function, its copies for types that nest deeply.
    deep: FxHashMap<FunctionId, FxHashSet<Substitutions>>,
    /// How many calls on ever larger types led a function, or its closures, to each copy.
    growth: FxHashMap<(Origin, Substitutions), usize>,
    /// The functions being optimized, each waiting for the next.
    pub in_progress: Vec<FunctionId>,
}

impl Specializations {
    fn growth_steps(&mut self, origin: Origin, types: Substitutions) -> usize {
        let weight = |types: Substitutions| {
            types.iter().map(|ty| ty.depth() + ty.as_pack().map_or(0, |pack| pack.len())).sum::<usize>()
        };
        let callers =
            self.in_progress.iter().filter(|caller| caller.origin == origin).filter_map(|caller| caller.specialization);
        let smaller = callers.filter(|&earlier| weight(earlier) < weight(types));
        let steps =
            smaller.map(|earlier| self.growth.get(&(origin, earlier)).map_or(1, |steps| steps + 1)).max().unwrap_or(0);
        *self.growth.entry((origin, types)).or_insert(steps)
    }

    pub fn request(&mut self, cx: &Context, function: FunctionId, types: Substitutions) -> Option<FunctionId> {
        let depth = types.iter().map(|ty| ty.depth()).max()?;
        if !types.iter().all(|ty| ty.is_concrete()) || self.growth_steps(function.origin, types) >= MAX_GROWTH_STEPS {
            return None;
        }
        if depth > SHALLOW {
            let is_small = |&ty: &Ty| rough_size(Typing::new(cx, GenericSignature::EMPTY), ty) <= MAX_DEEP_TYPE_BYTES;
            let made = self.deep.entry(function).or_default();
            let fits = made.contains(&types)
                || made.len() < MAX_DEEP_COPIES && depth <= MAX_TYPE_DEPTH && types.iter().all(is_small);
            fits.then(|| made.insert(types))?;
        }
        Some(FunctionId { specialization: Some(types), ..function })
    }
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
