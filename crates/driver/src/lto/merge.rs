//! `-cross-module-opt` and `-dump-module-summary`.

use std::path::Path;

use apus_lto::{Fact, Summary};
use indexmap::IndexMap;
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use ustr::Ustr;

use super::formats::{Identity, Merged, ModuleSummary, Part};
use super::provided_module;
use crate::failure::{Failure, Outcome};
use crate::files;
use crate::files::read;
use crate::modules::{Loader, SearchPaths, summary_of};
use crate::options::Options;
use crate::sealed::Format;

pub fn merge(options: &Options) -> Outcome<()> {
    let mut inputs: Vec<ModuleSummary> =
        options.lto.summaries.par_iter().map(|path| ModuleSummary::read(path)).collect::<Outcome<_>>()?;
    // A module has more dependencies than any of them has, and the order of the arguments must not matter.
    inputs.sort_by_key(|input| (input.dependencies.len(), input.own.module.as_str()));
    check_inputs(&inputs)?;
    let mut modules: IndexMap<Ustr, Identity> = IndexMap::new();
    let (mut summaries, mut sibs) = (Vec::new(), Vec::new());
    let mut loader = Loader::new(SearchPaths::default());
    for ModuleSummary { identity, sib, dependencies, own, mut foreign } in inputs {
        for (name, expected) in dependencies {
            if !modules.contains_key(&name) {
                let (identity, summary) = dependency(name, own.module, &mut foreign, &mut loader)?;
                modules.insert(name, identity);
                summaries.push(summary);
            }
            if modules[&name] != expected {
                let user = own.module;
                return Err(Failure::new(format!(
                    "module '{user}' is stale: '{name}' has changed since; build '{user}' again"
                )));
            }
        }
        modules.insert(own.module, identity);
        sibs.push((summaries.len(), sib));
        summaries.push(own);
    }

    let liveness = apus_lto::merge(&summaries);
    for name in &options.lto.why_live {
        let chains = liveness.explain(name);
        if chains.is_empty() {
            return Err(Failure::new(format!("no function's name contains '{name}'")));
        }
        files::print(chains.concat().as_bytes())?;
    }
    let part = |(position, sib)| {
        let summary: &Summary = &summaries[position];
        Part {
            module: summary.module,
            sib,
            linkable: liveness.linkable_functions(position),
            live: liveness.live_names(position),
        }
    };
    let merged = Merged {
        modules: modules.into_iter().collect(),
        parts: sibs.into_iter().map(part).collect(),
        instantiated: liveness.instantiated_types(),
        may_start_threads: liveness.holds(Fact::Threads),
    };
    files::write(&options.output_path(), &merged.encode())
}

fn check_inputs(inputs: &[ModuleSummary]) -> Outcome<()> {
    let mut names: Vec<Ustr> = inputs.iter().map(|input| input.own.module).collect();
    names.sort();
    if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Failure::new(format!("two summaries are of module '{}'", pair[0])));
    }
    let mut programs = inputs.iter().filter(|input| input.own.has_main()).map(|input| input.own.module);
    match (programs.next(), programs.next()) {
        (Some(first), Some(second)) => Err(Failure::new(format!(
            "modules '{first}' and '{second}' both have an entry point; build a library with -parse-as-library"
        ))),
        _ => Ok(()),
    }
}

/// A module that `user` imports, and whose summary is not among the arguments.
fn dependency(
    name: Ustr,
    user: Ustr,
    foreign: &mut Vec<(Identity, Summary)>,
    loader: &mut Loader,
) -> Outcome<(Identity, Summary)> {
    if let Some(position) = foreign.iter().position(|(_, summary)| summary.module == name) {
        return Ok(foreign.swap_remove(position));
    }
    let missing = || Failure::new(format!("module '{user}' imports '{name}', whose summary is not given"));
    let module = provided_module(name, loader)?.ok_or_else(missing)?;
    Ok((module.identity, summary_of(module.file)))
}

pub fn dump(path: &Path) -> Outcome<()> {
    let bytes = read(path)?;
    if !bytes.starts_with(Merged::MAGIC) {
        return files::print(ModuleSummary::decode(bytes, path)?.own.to_string().as_bytes());
    }
    let describe = |part: &Part| {
        let functions: String = part.live.lines().flat_map(|name| ["  live ", name, "\n"]).collect();
        format!("module {}, from {}\n{functions}", part.module, part.sib.display())
    };
    files::print(Merged::decode(bytes, path)?.parts.iter().map(describe).collect::<String>().as_bytes())
}
