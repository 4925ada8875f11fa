//! From machine IR to objects, assembly or LLVM IR: the choice between the two back ends.

mod parts;
mod store;
mod symbols;

use apus_llvm::{Goal, Names, Translation};
use apus_machine::{Part, Program};
use apus_optimizer::Level;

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
        whole(&code, goal)?.verify()?;
    }
    let is_quick = goal == Goal::BuildTime && matches!(output, Output::Object | Output::Objects) && !options.uses_llvm;
    let rare = is_quick.then(|| apus_quick::unsupported_functions(&code));
    let files = match rare.filter(|rare| rare.is_empty() || output == Output::Objects) {
        Some(rare) => {
            let part = code.set_apart(&rare);
            let mut objects = vec![timed("quick back end", || apus_quick::object(&code, &rare))?];
            if !rare.is_empty() {
                objects.push(timed("LLVM", || parts::compile(&code, &part, Names::Real, goal))?);
            }
            objects
        }
        None if output == Output::Objects => timed("LLVM", || parts::objects(&mut code, goal, options))?,
        None => vec![timed("LLVM", || in_one_piece(&code, output, goal))?],
    };
    // The process is about to end, which frees it far sooner.
    std::mem::forget(code);
    Ok(files)
}

fn in_one_piece(code: &Program, output: Output, goal: Goal) -> Result<Vec<u8>, String> {
    let translation = whole(code, goal)?;
    if output != Output::UnoptimizedIr {
        translation.optimize()?;
    }
    match output {
        Output::Object | Output::Objects => translation.object(),
        Output::Assembly => translation.assembly(),
        Output::Ir | Output::UnoptimizedIr => Ok(translation.text().into_bytes()),
    }
}

fn whole(code: &Program, goal: Goal) -> Result<Translation, String> {
    Translation::new(code, &Part::defining(code.globals.keys()), Names::Real, goal)
}
