//! The steps of a build with thin link-time optimization. Each is a command of its own, and a function of its inputs.
//!
//! | step | reads | writes |
//! | --- | --- | --- |
//! | `-emit-sib` | a module's sources | its SIL and its summary |
//! | `-cross-module-opt` | every summary | the merged summary |
//! | `-c NAME.sib` | the merged summary, and the SIL of any module | that module's code |
//! | linking | every object | the records that they share, and then the program |

pub mod formats;
mod merge;
mod objects;

use std::path::PathBuf;

use crate::sealed::Format;
use apus_types::Context;
use formats::{Merged, ModuleSummary, Sib};
use ustr::Ustr;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::modules::{Loader, SearchPaths, StoredModule, is_provided, program_context, summary_of};
use crate::options::{Options, Stage};

/// Runs a command that has no sources.
pub fn run(options: &Options) -> Outcome<()> {
    match (options.stage, &options.lto.sib) {
        (Stage::Merge, _) => merge::merge(options),
        (Stage::DumpSummary, _) => options.lto.summaries.iter().try_for_each(|path| merge::dump(path)),
        (_, Some(sib)) => objects::compile(sib, options),
        (_, None) => objects::link(options),
    }
}

/// `encoded` is the module's file.
pub fn write_sib(encoded: Vec<u8>, imported: &[&StoredModule], options: &Options) -> Outcome<()> {
    let module = StoredModule::decode(encoded.leak()).map_err(Failure::new)?;
    // Later steps lack the flags with which C modules were found, so those travel along.
    let is_foreign = |module: &&&StoredModule| module.cached_at.is_some() && !is_provided(&module.file.name());
    let foreign: Vec<&StoredModule> = imported.iter().filter(is_foreign).copied().collect();
    let path = options.output_path();
    files::write(
        &path,
        &Sib { module: module.bytes, foreign: foreign.iter().map(|module| module.bytes).collect() }.encode(),
    )?;
    let Some(summary_path) = &options.lto.summary_output else { return Ok(()) };
    let summary = ModuleSummary {
        identity: module.identity,
        sib: path,
        dependencies: module.about.dependencies.clone(),
        own: summary_of(module.file),
        foreign: foreign.iter().map(|module| (module.identity, summary_of(module.file))).collect(),
    };
    files::write(summary_path, &summary.encode())
}

/// A module that comes with the compiler or with the system.
fn provided_module(name: Ustr, loader: &mut Loader) -> Outcome<Option<&'static StoredModule>> {
    Ok(loader.load(name)?.pop())
}

/// Every module of a program, in one context.
struct Program {
    cx: &'static Context,
    modules: Vec<&'static StoredModule>,
}

impl Program {
    /// `sibs` are those of `merged.parts`, each with where it was found.
    fn open(merged: &Merged, sibs: Vec<(Sib, PathBuf)>) -> Outcome<Program> {
        let mut given = rustc_hash::FxHashMap::default();
        for (sib, path) in sibs {
            for bytes in sib.foreign.into_iter().chain([sib.module]) {
                let module = StoredModule::decode(bytes).map_err(Failure::cannot("use", &path))?;
                given.insert(module.file.name(), &*Box::leak(Box::new(module)));
            }
        }
        let mut loader = Loader::new(SearchPaths::default());
        let mut modules = Vec::new();
        for &(name, identity) in &merged.modules {
            let module =
                given.get(&name).copied().map_or_else(|| provided_module(name, &mut loader), |it| Ok(Some(it)))?;
            let module = module.filter(|module| module.identity == identity).ok_or_else(|| stale(name))?;
            modules.push(module);
        }
        Ok(Program { cx: program_context(&modules), modules })
    }
}

fn stale(module: Ustr) -> Failure {
    Failure::new(format!(
        "the merged summary is stale: module '{module}' has changed since; run -cross-module-opt again"
    ))
}
