//! The modules of `library/`, which are compiled from embedded sources on first use.

use apus_diagnostics::WarningPolicy;
use apus_syntax::ParseOptions;

use super::stored::STAMP;
use super::{About, FrontEnd, Loader, Source, StoredModule};
use crate::failure::Outcome;

/// Each file's path within `library/`, and its text.
static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library_sources.rs"));

fn sources(module: &str) -> impl Iterator<Item = Source> {
    let files = SOURCES.iter().filter(move |(path, _)| path.split('/').next() == Some(module));
    files.map(|&(path, text)| Source { path: format!("library/{path}"), text: text.into() })
}

pub fn exists(module: &str) -> bool {
    sources(module).next().is_some()
}

pub fn load(name: &str, loader: &mut Loader) -> Outcome<StoredModule> {
    StoredModule::cached(name, STAMP, || compile(name, sources(name).collect(), About::default(), loader))
}

/// Compiles a module that the user did not write: it has no warnings, positions or exclusivity checks.
pub fn compile(name: &str, sources: Vec<Source>, about: About, loader: &mut Loader) -> Outcome<Vec<u8>> {
    let mut front_end = FrontEnd::new(name, WarningPolicy::Suppress);
    let units = front_end.parse(sources, &ParseOptions::default(), loader)?;
    front_end.import(&units, loader)?;
    let typed = front_end.check(units, None)?;
    let module = front_end.lower(
        &typed,
        &apus_silgen::Options { is_library: true, verify: cfg!(debug_assertions), ..Default::default() },
    )?;
    Ok(front_end.encode(&module, about))
}
