//! One run of the compiler, as far as the stage that the options ask for.

use std::path::PathBuf;

use apus_irgen::{Optimization, Output};
use apus_optimizer::{Level, Optimizer};
use apus_sil::Program;
use apus_suspension::Suspensions;
use apus_types::Context;

use crate::failure::{Failure, Outcome};
use crate::modules::{About, FrontEnd, Functions, Loader, Source};
use crate::options::{Options, Stage};
use crate::{files, link};

/// What the front end ended with.
enum Product {
    Nothing,
    Text(String),
    Sil(apus_sil::Module),
}

pub fn compile(options: &Options) -> Outcome<()> {
    if options.sources.is_empty() {
        return link::link(&[], &[], options);
    }
    let mut front_end = FrontEnd::new(&options.module_name(), options.warnings);
    let product = run_front_end(&mut front_end, options)?;
    front_end.print_diagnostics();
    let output = match product {
        Product::Nothing => return Ok(()),
        Product::Text(text) => vec![text.into_bytes()],
        Product::Sil(module) if options.stage == Stage::Module => vec![front_end.encode(&module, About::default())],
        Product::Sil(module) => run_back_end(front_end.cx, module, options)?,
    };
    match options.stage {
        Stage::Executable | Stage::Library => link::link(&output, &front_end.imported, options),
        _ => files::write(&options.output_path(), &output[0]),
    }
}

fn read_source(path: &PathBuf) -> Outcome<Source> {
    let text = std::fs::read_to_string(path).map_err(Failure::cannot("read", path))?;
    Ok(Source { path: path.display().to_string(), text: text.into() })
}

fn run_front_end(front_end: &mut FrontEnd, options: &Options) -> Outcome<Product> {
    let cx = front_end.cx;
    let sources = options.sources.iter().map(read_source).collect::<Outcome<_>>()?;
    let mut loader = Loader::new(options.search.clone());
    let units = match options.stage {
        Stage::Parse | Stage::DumpParse => front_end.parse(sources, &options.parse, &loader)?,
        _ => front_end.parse_past_errors(sources, &options.parse, &loader),
    };
    match options.stage {
        Stage::Parse => return Ok(Product::Nothing),
        Stage::DumpParse => {
            return Ok(Product::Text(
                units.iter().map(|unit| apus_syntax::dump(unit, front_end.diagnostics)).collect(),
            ));
        }
        _ => front_end.import(&units, &mut loader)?,
    }
    if let Some(bridged) = options.search.bridging_module() {
        front_end.import_module(bridged.name.into(), &mut loader)?;
    }
    let typed = front_end.check(units, options.main_source())?;
    match options.stage {
        Stage::Typecheck => return Ok(Product::Nothing),
        Stage::DumpAst => return Ok(Product::Text(apus_typed::dump(cx, &typed))),
        _ => {}
    }
    let module =
        front_end.lower(&typed, &apus_silgen::Options { is_library: false, verify: options.optimizer.verify })?;
    if options.stage == Stage::RawSil {
        return Ok(Product::Text(
            module.functions.iter().map(|function| apus_sil::print(cx, function) + "\n").collect(),
        ));
    }
    Ok(Product::Sil(module))
}

fn run_back_end(cx: &'static Context, module: apus_sil::Module, options: &Options) -> Outcome<Vec<Vec<u8>>> {
    let own: Vec<_> = module.functions.iter().map(|function| function.id).collect();
    let mut optimizer = Optimizer::new(cx, Box::new(Functions::new(cx, module)), options.optimizer.clone());
    let output = generate(cx, &mut Suspensions::new(cx, Lent(&mut optimizer)), own, options)?;
    optimizer.remarks().iter().for_each(|remark| eprintln!("{remark}"));
    Ok(output)
}

fn generate(
    cx: &Context,
    program: &mut dyn Program,
    own: Vec<apus_sil::FunctionId>,
    options: &Options,
) -> Outcome<Vec<Vec<u8>>> {
    let output = match options.stage {
        Stage::Sil => return Ok(vec![print_optimized(cx, program, own).into_bytes()]),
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
    let options = apus_irgen::Options {
        module_name: options.module_name(),
        optimization,
        output,
        verify: options.optimizer.verify,
        runtime_stats: options.runtime_stats,
    };
    apus_irgen::compile(cx, program, &options).map_err(Failure::new)
}

/// The module's own functions, then the copies that the optimizer made for them.
fn print_optimized(cx: &Context, program: &mut dyn Program, own: Vec<apus_sil::FunctionId>) -> String {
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
    fn function(&mut self, id: apus_sil::FunctionId) -> Option<std::sync::Arc<apus_sil::Function>> {
        self.0.function(id)
    }

    fn specialize(
        &mut self,
        id: apus_sil::FunctionId,
        substitutions: apus_types::Substitutions,
    ) -> Option<apus_sil::FunctionId> {
        self.0.specialize(id, substitutions)
    }

    fn exports(&self) -> Vec<apus_sil::FunctionId> {
        self.0.exports()
    }
}
