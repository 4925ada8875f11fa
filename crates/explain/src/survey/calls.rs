//! Words for dynamic and unspecialized calls.

use apus_irgen::ledger::Ledger;
use apus_optimizer::Cost;
use apus_sil::{BuiltinOp, Callee, FunctionId, Loc, Op, Origin, callable_name};
use apus_types::{Callable, Context, Ty};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Reasons, Step};
use crate::program::source_name;
use crate::site::{Finding, place, shortened};

const MOST_TARGETS: usize = 8;

/// What a call can reach. A function value can reach any function that is made a value of the same shape.
#[derive(PartialEq, Eq, Hash)]
enum Route {
    Slot(Callable),
    Value(Vec<Ty>, Ty),
}

impl Route {
    fn of_value(ty: Ty) -> Option<Route> {
        ty.as_function().map(|ty| Route::Value(ty.params.iter().map(|param| param.ty).collect(), ty.result))
    }
}

pub struct Targets {
    by_route: FxHashMap<Route, IndexSet<String>>,
    /// Where the optimizer tests for the likely types before a dynamic call.
    guarded: FxHashSet<Loc>,
}

fn target_name(cx: &Context, ledger: &Ledger, id: FunctionId) -> String {
    let loc = ledger.functions.get(&id).map(|emitted| emitted.sil.loc).unwrap_or_default();
    match id.origin {
        _ if id.closure != 0 => format!("may call the closure at {}", place(loc)),
        Origin::Witness { conformer, .. } => format!("may call that of '{}'", cx.qualified_name(conformer)),
        Origin::Override { implementation, .. } => format!("may call '{}'", callable_name(cx, implementation)),
        _ => format!("may call '{}'", source_name(cx, id)),
    }
}

impl Targets {
    pub fn new(cx: &Context, ledger: &Ledger) -> Targets {
        let in_tables = ledger.table_entries.iter().filter_map(|&(slot, id)| Some((Route::Slot(slot?), id)));
        let values = ledger.functions.values().map(|emitted| &emitted.sil.body).flat_map(|body| {
            body.insts().filter_map(|inst| match &inst.op {
                Op::MakeClosure(closure) => Some((Route::of_value(body.ty(inst.result()))?, closure.function)),
                _ => None,
            })
        });
        let mut targets = FxHashMap::<Route, IndexSet<String>>::default();
        for (route, id) in in_tables.chain(values) {
            targets.entry(route).or_default().insert(target_name(cx, ledger, id));
        }
        let insts = ledger.functions.values().flat_map(|emitted| emitted.sil.body.insts());
        // Such a test compares the addresses of metatypes.
        let tests = insts.filter(|inst| match inst.op {
            Op::Builtin(BuiltinOp::Bitcast, types) => types[0].metatype_instance().is_some(),
            _ => false,
        });
        Targets { by_route: targets, guarded: tests.map(|inst| inst.loc).collect() }
    }

    pub(super) fn dynamic_call(&self, step: Step<'_>, reasons: &Reasons) -> Finding {
        let Some((call, args)) = step.call() else { return Finding::new("a call whose target is found at run time") };
        let (what, route, advice) = match (call.callee, args.last()) {
            (Callee::Method(slot, _), _) => (
                format!("'{}' through a vtable", callable_name(step.cx, slot)),
                Some(Route::Slot(slot)),
                "call it on a final class, or switch over an enum in place of the subclasses",
            ),
            (Callee::Witness(slot, _), _) => (
                format!("'{}' through a witness table", callable_name(step.cx, slot)),
                Some(Route::Slot(slot)),
                "keep the concrete type, with a generic parameter or an enum in place of 'any'",
            ),
            (_, function) => (
                format!("a value of type '{}'", function.map(|&it| step.type_of(it)).unwrap_or_default()),
                function.and_then(|&it| Route::of_value(step.body().ty(it))),
                "pass the closure as an argument where it is written, rather than storing it",
            ),
        };
        let targets = route.and_then(|route| self.by_route.get(&route)).into_iter().flatten().cloned().collect();
        let finding = reasons.explain(step.loc(), Cost::DynamicCall, what).advising(advice);
        let mut details = shortened(targets, MOST_TARGETS);
        let note = "the likely types are tested for and called directly, so this may never run";
        details.extend(self.guarded.contains(&step.loc()).then(|| note.to_owned()));
        Finding { details, ..finding }
    }
}

pub fn unspecialized(step: Step<'_>) -> Finding {
    let (name, types) = match step.call().map(|(call, _)| call.callee) {
        Some(Callee::Function(id, types)) => (source_name(step.cx, id), types),
        Some(Callee::Witness(slot, types) | Callee::Method(slot, types)) => (callable_name(step.cx, slot), types),
        _ => return Finding::new("a generic deinitializer is given its types at run time"),
    };
    match types.iter().find(|ty| !ty.is_concrete()) {
        Some(ty) if ty.has_opened() => {
            Finding::new(format!("'{name}' is called with the type inside an existential, known only at run time"))
                .advising("keep the concrete type, with a generic parameter or an enum in place of 'any'")
        }
        Some(&ty) => Finding::new(format!(
            "'{name}' is called with '{}', and the caller is itself not specialized",
            step.type_name(ty)
        )),
        None => Finding::new(format!("'{name}' is past the limits on specialization: its types nest too deeply")),
    }
}
