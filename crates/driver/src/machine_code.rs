//! From machine IR to objects, assembly or LLVM IR: the choice between the two back ends.

use apus_llvm::{Goal, Translation};
use apus_machine::{Program, Symbol};
use apus_optimizer::Level;
use cranelift_entity::EntitySet;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};

use crate::options::Options;
use crate::timing::timed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    Object,
    /// As many objects as is quickest.
    Objects,
    Assembly,
    /// LLVM IR text, after LLVM's passes.
    Ir,
    /// LLVM IR text, as it is handed to LLVM.
    UnoptimizedIr,
}

/// Only `Output::Objects` gives several files.
pub fn generate(mut code: Program, output: Output, options: &Options) -> Result<Vec<Vec<u8>>, String> {
    let goal = match options.optimizer.level {
        Level::None => Goal::BuildTime,
        Level::Size => Goal::Size,
        Level::Speed | Level::Unchecked => Goal::Speed,
    };
    if options.optimizer.verify && output != Output::UnoptimizedIr {
        Translation::new(&code, None, goal)?.verify()?;
    }
    let is_quick = goal == Goal::BuildTime && matches!(output, Output::Object | Output::Objects) && !options.uses_llvm;
    let rare = is_quick.then(|| apus_quick::unsupported_functions(&code));
    let files = match rare.filter(|rare| rare.is_empty() || output == Output::Objects) {
        Some(rare) => {
            code.set_apart(&rare);
            let mut objects = vec![timed("quick back end", || apus_quick::object(&code, &rare))?];
            if !rare.is_empty() {
                objects.push(timed("LLVM", || through_llvm(&code, Some(&rare), output, goal))?);
            }
            objects
        }
        None if output == Output::Objects => timed("LLVM", || {
            let parts = code.divide();
            parts.par_iter().map(|part| through_llvm(&code, Some(part), output, goal)).collect::<Result<_, _>>()
        })?,
        None => vec![timed("LLVM", || through_llvm(&code, None, output, goal))?],
    };
    // The process is about to end, which frees it far sooner.
    std::mem::forget(code);
    Ok(files)
}

fn through_llvm(
    code: &Program,
    only: Option<&EntitySet<Symbol>>,
    output: Output,
    goal: Goal,
) -> Result<Vec<u8>, String> {
    let translation = Translation::new(code, only, goal)?;
    if output != Output::UnoptimizedIr {
        translation.optimize()?;
    }
    match output {
        Output::Object | Output::Objects => translation.object(),
        Output::Assembly => translation.assembly(),
        Output::Ir | Output::UnoptimizedIr => Ok(translation.text().into_bytes()),
    }
}
