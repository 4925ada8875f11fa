//! One run of the compiler, as far as the stage that the options ask for.

use std::path::{Path, PathBuf};

use apus_diagnostics::Span;
use apus_sil::FunctionId;
use apus_types::Context;

use crate::failure::{Failure, Outcome};
use crate::link::Objects;
use crate::modules::{About, FrontEnd, Functions, Loader, Source, StoredModule, instantiated_types, program_context};
use crate::options::{DebugInfo, Options, Stage};
use crate::timing::{self, timed};
use crate::{back_end, files, incremental, link, lto};

/// What the front end ended with.
pub enum Product {
    Nothing,
    Text(String),
    Sil(apus_sil::Module),
    /// The module's file from the last build, which still holds.
    Unchanged(&'static StoredModule),
}

pub fn compile(options: &Options) -> Outcome<()> {
    let outcome =
        timed("other", || if options.sources.is_empty() { lto::run(options) } else { compile_sources(options) });
    if options.times_passes {
        eprint!("{}", timing::report());
    }
    outcome
}

fn compile_sources(options: &Options) -> Outcome<()> {
    let mut front_end = FrontEnd::new(&options.module_name(), options.warnings);
    let product = run_front_end(&mut front_end, options)?;
    front_end.print_diagnostics();
    match product {
        Product::Nothing => {}
        Product::Text(text) => files::write(&options.output_path(), text.as_bytes())?,
        Product::Sil(module) => write_outputs(&front_end, module, options)?,
        Product::Unchanged(own) if options.stage == Stage::Executable => relink(own, &front_end.imported, options)?,
        Product::Unchanged(_) => {}
    }
    match options.dependencies_path() {
        Some(path) => files::write(&path, dependency_rule(&front_end, options).as_bytes()),
        None => Ok(()),
    }
}

fn write_outputs(front_end: &FrontEnd, module: apus_sil::Module, options: &Options) -> Outcome<()> {
    let (cx, imported) = (front_end.cx, &front_end.imported);
    let (output, folder) = (options.module_output(), incremental::open(options));
    let encode = || timed("writing the module", || front_end.encode(&module, About::default()));
    let encoded =
        (output.is_some() || folder.is_some() || options.stage == Stage::Sib).then(encode).unwrap_or_default();
    output.map_or(Ok(()), |path| files::write(&path, &encoded))?;
    if let Some(folder) = folder {
        let own = incremental::keep_module(&folder, encoded, options)?;
        return incremental::build(&folder, Functions::new(cx, module, None), &own, imported, options);
    }
    let generate = |module| {
        let (functions, own) = whole_program(cx, module, options);
        Ok(back_end::run(cx, functions, own, None, options)?.files)
    };
    match options.stage {
        Stage::Module => {
            // The process is about to end, which frees it far sooner.
            std::mem::forget(module);
            Ok(())
        }
        Stage::Sib => lto::write_sib(encoded, imported, options),
        Stage::Executable | Stage::Library => link::link(|| generate(module).map(Objects::Made), imported, options),
        _ => files::write(&options.output_path(), &generate(module)?[0]),
    }
}

/// Builds an executable whose own module is as it was.
fn relink(own: &StoredModule, imported: &[&StoredModule], options: &Options) -> Outcome<()> {
    let cx = program_context(&[imported, &[own]].concat());
    let functions = Functions::new(cx, apus_sil::Module::default(), None);
    match incremental::open(options) {
        Some(folder) => incremental::build(&folder, functions, own, imported, options),
        None => {
            let generate = || back_end::run(cx, functions, Vec::new(), None, options);
            link::link(|| Ok(Objects::Made(generate()?.files)), imported, options)
        }
    }
}

/// Every function of a program that is compiled in one piece, and those that are the module's own.
pub fn whole_program(
    cx: &'static Context,
    module: apus_sil::Module,
    options: &Options,
) -> (Functions<'static>, Vec<FunctionId>) {
    let own = module.functions.iter().map(|function| function.id).collect();
    let is_optimized = options.optimizer.level != apus_optimizer::Level::None;
    let instantiated = is_optimized.then(|| timed("liveness", || instantiated_types(cx, &module))).flatten();
    (Functions::new(cx, module, instantiated), own)
}

/// What the output was made from, as a rule for Make or Ninja.
fn dependency_rule(front_end: &FrontEnd, options: &Options) -> String {
    let escaped = |path: &Path| path.display().to_string().replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#");
    let module_file = |name: &str| {
        let mut paths = options.search.folders.iter().map(|folder| folder.join(format!("{name}.swiftmodule")));
        paths.find(|path| path.exists())
    };
    let written = front_end.imported.iter().filter(|module| module.cached_at.is_none());
    // What headers were translated to can differ once its cache entry has been made again.
    let translated = front_end.imported.iter().filter(|module| !module.about.inputs.is_empty());
    let headers = front_end.imported.iter().flat_map(|module| &module.about.inputs).map(|(header, _)| header.clone());
    let inputs: indexmap::IndexSet<PathBuf> = options
        .sources
        .iter()
        .cloned()
        .chain(written.filter_map(|module| module_file(&module.file.name())))
        .chain(translated.filter_map(|module| module.cached_at.clone()))
        .chain(headers)
        .collect();
    let inputs: Vec<String> = inputs.iter().map(|input| escaped(input)).collect();
    format!("{}: {}\n", escaped(&options.output_path()), inputs.join(" "))
}

fn read_source(front_end: &FrontEnd, path: &Path) -> Outcome<Source> {
    let bytes = std::fs::read(path).map_err(Failure::cannot("read", path))?;
    let path = path.display().to_string();
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Source { path, text: text.into() }),
        Err(fault) => {
            let valid = fault.utf8_error().valid_up_to();
            let file =
                front_end.diagnostics.add_file(path, String::from_utf8_lossy(&fault.as_bytes()[..valid]).into_owned());
            front_end.diagnostics.error(
                Span::new(file.id, valid as u32, valid as u32),
                "the file is not valid UTF-8 here; save it as UTF-8",
            );
            front_end.print_diagnostics();
            Err(Failure::Reported)
        }
    }
}

pub fn run_front_end(front_end: &mut FrontEnd, options: &Options) -> Outcome<Product> {
    let cx = front_end.cx;
    let sources = options.sources.iter().map(|path| read_source(front_end, path)).collect::<Outcome<_>>()?;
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
    let names_variables =
        options.debug_info == DebugInfo::Full && options.optimizer.level == apus_optimizer::Level::None;
    let (verify, is_testable) = (options.optimizer.verify, options.is_testable);
    let lowering = apus_silgen::Options { is_library: false, verify, is_testable, names_variables };
    if let Some(path) = incremental::last_module_path(options) {
        let flags = format!("{:?}", (&options.parse, options.warnings, options.main_source(), lowering));
        let previous = timed("reading kept SIL", || StoredModule::open(&path).ok());
        if let Some(unchanged) = front_end.revise(previous, &units, &flags) {
            return Ok(Product::Unchanged(unchanged));
        }
    }
    let typed = front_end.check(units, options.main_source())?;
    match options.stage {
        Stage::Typecheck => return Ok(Product::Nothing),
        Stage::DumpAst => return Ok(Product::Text(apus_typed::dump(cx, &typed))),
        _ => {}
    }
    let module = front_end.lower(&typed, &lowering)?;
    // The process is about to end, which frees it far sooner.
    std::mem::forget(typed);
    if options.stage == Stage::RawSil {
        return Ok(Product::Text(
            module.functions.iter().map(|function| apus_sil::print(cx, function) + "\n").collect(),
        ));
    }
    Ok(Product::Sil(module))
}
