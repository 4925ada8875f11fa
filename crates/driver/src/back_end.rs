//! From SIL to the files that the options ask for.

use std::sync::Arc;

use apus_irgen::{Optimization, Output, Product, Split};
use apus_optimizer::{Level, Optimizer};
use apus_sil::{Function, FunctionId, Program};
use apus_suspension::Suspensions;
use apus_types::{Context, Substitutions};

use crate::failure::{Failure, Outcome};
use crate::modules::Functions;
use crate::options::{DebugInfo, Options, Stage};

/// `own` are the functions that `-emit-sil` shows.
pub fn run(
    cx: &'static Context,
    functions: Functions<'static>,
    own: Vec<FunctionId>,
    split: Option<Split>,
    options: &Options,
) -> Outcome<Product> {
    let mut optimizer = Optimizer::new(cx, Box::new(functions), options.optimizer.clone());
    let mut program = Suspensions::new(cx, Lent(&mut optimizer));
    let product = match options.stage {
        Stage::Sil => {
            Product { files: vec![print_optimized(cx, &mut program, own).into_bytes()], references: Vec::new() }
        }
        _ => apus_irgen::compile(cx, &mut program, &generation_options(cx, split, options)).map_err(Failure::new)?,
    };
    optimizer.remarks().iter().for_each(|remark| eprintln!("{remark}"));
    Ok(product)
}

fn generation_options(cx: &Context, split: Option<Split>, options: &Options) -> apus_irgen::Options {
    let output = match options.stage {
        Stage::RawIr => Output::UnoptimizedIr,
        Stage::Ir => Output::Ir,
        Stage::Assembly => Output::Assembly,
        Stage::Executable | Stage::Library => Output::Objects,
        _ => Output::Object,
    };
    let optimization = match options.optimizer.level {
        Level::None => Optimization::None,
        Level::Speed => Optimization::Speed,
        Level::Size => Optimization::Size,
        Level::Unchecked => Optimization::Unchecked,
    };
    apus_irgen::Options {
        module_name: if split.is_some() { options.module_name() } else { cx.module_name(cx.module()).to_string() },
        optimization,
        output,
        verify: options.optimizer.verify,
        runtime_stats: options.runtime_stats,
        debug_info: options.debug_info != DebugInfo::None,
        split,
    }
}

/// The module's own functions, then the copies that the optimizer made for them.
fn print_optimized(cx: &Context, program: &mut dyn Program, own: Vec<FunctionId>) -> String {
    let mut functions: indexmap::IndexSet<_> = own.into_iter().collect();
    let mut text = String::new();
    for next in 0.. {
        let Some(&id) = functions.get_index(next) else { break };
        let Some(function) = program.function(id) else { continue };
        text += &(apus_sil::print(cx, &function) + "\n");
        functions.extend(
            function
                .body
                .referenced_functions()
                .filter(|callee| callee.specialization.is_some() || callee.variant != 0),
        );
    }
    text
}

/// Lets a later stage wrap the optimizer without keeping it.
struct Lent<'a>(&'a mut dyn Program);

impl Program for Lent<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        self.0.function(id)
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        self.0.specialize(id, substitutions)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.0.exports()
    }
}
