//! What a dynamic call can reach, given the types that the program instantiates.

use apus_sil::{Callee, FunctionId, dispatch};
use apus_types::{Callable, Context, DeclId, ModuleId};

use crate::Source;

/// Past this, analyses treat the call as unknown.
const MAX_TARGETS: usize = 12;

/// The instantiated types whose tables have the slot, from `base` down when it is a class.
pub fn receivers(cx: &Context, source: &dyn Source, base: DeclId) -> Vec<DeclId> {
    let mut types = if cx.is_protocol(base) { cx.conformers(base) } else { vec![base] };
    let mut next = 0;
    while let Some(&class) = types.get(next) {
        types.extend(cx.direct_subclasses(class));
        next += 1;
    }
    types.retain(|&nominal| source.is_instantiated(nominal));
    types
}

pub fn slot_of(callee: Callee) -> Option<Callable> {
    match callee {
        Callee::Witness(slot, _) | Callee::Method(slot, _) => Some(slot),
        Callee::Function(..) | Callee::Value => None,
    }
}

/// None for the library's slots, which too many types fill.
pub fn table_entries(cx: &Context, source: &dyn Source, slot: Callable) -> Option<Vec<FunctionId>> {
    let owner = cx.parent_nominal(slot.decl).filter(|owner| owner.module != ModuleId::SWIFT)?;
    let mut entries = Vec::new();
    for receiver in receivers(cx, source, owner) {
        let entry = match cx.is_protocol(owner) {
            true => dispatch::witness_entry(cx.nominal_conformance(receiver, owner)?.nominal, slot),
            false => dispatch::vtable_entry(cx.vtable_implementation(receiver, slot), slot),
        };
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    (entries.len() <= MAX_TARGETS).then_some(entries)
}
