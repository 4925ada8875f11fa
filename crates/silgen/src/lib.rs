//! Lowers the typed tree to SIL, and makes the checks that depend on control flow.

mod analysis;
mod emit;
mod initialization;
mod unit;

use std::panic::{AssertUnwindSafe, catch_unwind};

use apus_diagnostics::{Diagnostics, Span};
use apus_sil::{Function, Module, Origin};
use apus_types::Context;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use unit::Unit;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The standard library has no run-time exclusivity checks, and its traps take their callers' positions.
    pub is_library: bool,
    /// Whether to run the verifier on every function.
    pub verify: bool,
    /// Whether another module may import this one as `@testable`, and so subclass its classes.
    pub is_testable: bool,
    /// Whether to name variables for debuggers.
    pub names_variables: bool,
}

/// Every function that the module defines. One with errors is left out.
pub fn lower(cx: &Context, module: &apus_typed::Module, diagnostics: &Diagnostics, options: &Options) -> Module {
    let unit = Unit::new(cx, module, diagnostics, *options);
    Module { functions: unit.origins().into_par_iter().flat_map_iter(|origin| lower_origin(&unit, origin)).collect() }
}

fn lower_origin(unit: &Unit<'_>, origin: Origin) -> Vec<Function> {
    let errors = unit.diagnostics.errors_on_this_thread();
    let failed = || unit.diagnostics.errors_on_this_thread() > errors;
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let functions = emit::origin(unit, origin);
        if failed() {
            return Ok(Vec::new());
        }
        let mut checked = functions.iter().filter(|function| unit.options.verify && !function.body.is_empty());
        checked.try_for_each(|function| apus_sil::verify(unit.cx, function)).map(|()| functions)
    }));
    let outcome = outcome.unwrap_or_else(|panic| Err(apus_diagnostics::cause_of(&*panic).to_owned()));
    outcome.unwrap_or_else(|cause| {
        let name = apus_sil::function_name(unit.cx, origin.into());
        let span = unit.span_of(origin).unwrap_or(Span::NONE);
        unit.diagnostics.error(span, format!("internal error while lowering '{name}': {cause}"));
        Vec::new()
    })
}
