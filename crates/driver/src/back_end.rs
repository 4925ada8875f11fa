//! From SIL to the files that the options ask for.

use std::sync::Arc;

use apus_irgen::ledger::Ledger;
use apus_irgen::{Optimization, Split};
use apus_optimizer::{Level, Optimizer};
use apus_sil::{Function, FunctionId, Program};
use apus_suspension::Suspensions;
use apus_types::{Context, ModuleId, Substitutions};

use crate::failure::{Failure, Outcome};
use crate::lookahead::with_lookahead;
use crate::machine_code::{self, Output};
use crate::modules::{Functions, is_provided};
use crate::options::{DebugInfo, Options, Stage};
use crate::timing::timed;

pub struct Generated {
    /// Several only if they are objects.
    pub files: Vec<Vec<u8>>,
    /// What the code of one module expects of the object of records.
    pub references: Vec<apus_lto::Reference>,
}

/// `own` are the functions that `-emit-sil` shows.
pub fn run(
    cx: &'static Context,
    functions: Functions<'static>,
    own: Vec<FunctionId>,
    split: Option<Split>,
    options: &Options,
) -> Outcome<Generated> {
    let (output, generation) = (output(options.stage, split.is_some()), generation_options(cx, split, options));
    if options.stage == Stage::Sil {
        let text = with_optimizer(cx, functions, options, |program| print_optimized(cx, program, own, &generation))?;
        return Ok(Generated { files: vec![text.into_bytes()], references: Vec::new() });
    }
    if options.optimizer.level != Level::None {
        rayon::spawn(apus_llvm::load_early);
    }
    let (code, references) = with_optimizer(cx, functions, options, |program| {
        let product = timed("code generation", || apus_irgen::translate(cx, program, &generation, None));
        product.map(|product| (product.code, product.references)).map_err(Failure::new)
    })?;
    let files = machine_code::generate(code, output, options).map_err(Failure::new)?;
    Ok(Generated { files, references })
}

/// Hands out functions as code generation takes them.
type Final<'a> = Suspensions<'static, Lent<'a>>;

pub fn with_optimizer<T: Send>(
    cx: &'static Context,
    functions: Functions<'static>,
    options: &Options,
    consume: impl FnOnce(&mut Final<'_>) -> T + Send,
) -> T {
    let optimizer = |functions| Optimizer::new(cx, Box::new(functions), options.optimizer.clone());
    let consume = |program: &mut dyn Program| consume(&mut Suspensions::new(cx, Lent(program)));
    // Remarks are only whole if one optimizer sees everything.
    if options.optimizer.level == Level::None && !options.optimizer.remarks {
        return with_lookahead(|| optimizer(functions.clone()), consume);
    }
    // The process is about to end, which frees it far sooner.
    let optimizer = Box::leak(Box::new(optimizer(functions)));
    let result = consume(optimizer);
    optimizer.remarks().iter().for_each(|remark| eprintln!("{remark}"));
    result
}

/// The object of a module can carry further ones.
fn output(stage: Stage, is_split: bool) -> Output {
    match stage {
        Stage::RawIr => Output::UnoptimizedIr,
        Stage::Ir => Output::Ir,
        Stage::Assembly => Output::Assembly,
        Stage::Executable | Stage::Library => Output::Objects,
        _ if is_split => Output::Objects,
        _ => Output::Object,
    }
}

pub fn generation_options(cx: &Context, split: Option<Split>, options: &Options) -> apus_irgen::Options {
    let optimization = match options.optimizer.level {
        Level::None => Optimization::None,
        Level::Speed => Optimization::Speed,
        Level::Size => Optimization::Size,
        Level::Unchecked => Optimization::Unchecked,
    };
    apus_irgen::Options {
        module_name: options.module_name(),
        described_module: Some(ModuleId::from_name(&options.module_name())),
        optimization,
        runtime_stats: options.runtime_stats,
        debug_info: options.debug_info != DebugInfo::None,
        split,
        library: cx.imports().filter(|file| is_provided(&file.name())).map(|file| file.id()).collect(),
    }
}

/// The module's own functions, then the copies that the optimizer made for them.
fn print_optimized(
    cx: &Context,
    program: &mut dyn Program,
    own: Vec<FunctionId>,
    generation: &apus_irgen::Options,
) -> Outcome<String> {
    let (mut ids, mut functions): (indexmap::IndexSet<_>, Vec<_>) = (own.into_iter().collect(), Vec::new());
    for next in 0.. {
        let Some(&id) = ids.get_index(next) else { break };
        let Some(function) = program.function(id) else { continue };
        let is_copy = |callee: &FunctionId| callee.specialization.is_some() || callee.variant != 0;
        ids.extend(function.body.referenced_functions().filter(is_copy));
        functions.push(function);
    }
    // Only code generation knows the pieces that an async function is cut into.
    let cut: Vec<_> =
        functions.iter().filter(|function| function.signature.is_async).map(|function| function.id).collect();
    let ledger = match cut.is_empty() {
        true => None,
        false => apus_irgen::translate(cx, program, generation, Some(Ledger::new(cut))).map_err(Failure::new)?.ledger,
    };
    let pieces = |id| ledger.as_ref().map(|ledger| ledger.pieces(cx, id)).unwrap_or_default();
    Ok(functions.iter().map(|function| apus_sil::print(cx, function) + &pieces(function.id) + "\n").collect())
}

/// Lets a later stage wrap the optimizer without keeping it.
pub struct Lent<'a>(&'a mut dyn Program);

impl Program for Lent<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        timed("SIL optimizer", || self.0.function(id))
    }

    fn expect(&mut self, id: FunctionId) {
        self.0.expect(id);
    }

    fn specialize(&mut self, id: FunctionId, substitutions: Substitutions) -> Option<FunctionId> {
        self.0.specialize(id, substitutions)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.0.exports()
    }
}
