//! The module `Swift`: compiled from the embedded sources on first use, then mapped from the cache.

use std::fs::File;
use std::path::Path;

use apus_diagnostics::WarningPolicy;
use apus_syntax::ParseOptions;
use apus_types::ModuleFile;

use super::{FrontEnd, store};
use crate::failure::{Failure, Outcome};
use crate::files;

static SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library_sources.rs"));

pub fn library() -> Outcome<&'static ModuleFile> {
    let path = files::cached(concat!("Swift-", env!("APUS_LIBRARY_STAMP"), ".swiftmodule"), build)?;
    ModuleFile::open(map(&path)?).map_err(Failure::cannot("read", &path))
}

fn map(path: &Path) -> Outcome<&'static [u8]> {
    // SAFETY: files in the cache are only ever replaced by renaming, never written in place.
    let mapped = File::open(path).and_then(|file| unsafe { memmap2::Mmap::map(&file) });
    Ok(Box::leak(Box::new(mapped.map_err(Failure::cannot("read", path))?)))
}

fn build() -> Outcome<Vec<u8>> {
    let front_end = FrontEnd { keeps_going: true, ..FrontEnd::new("Swift", WarningPolicy::Suppress) };
    let sources = SOURCES.iter().map(|&(path, text)| (format!("library/{path}"), text.into())).collect();
    let start = std::time::Instant::now();
    let typed = front_end.check(front_end.parse(sources, &ParseOptions::default())?, None)?;
    let checked = start.elapsed();
    let module = front_end.lower(&typed, &apus_silgen::Options { is_library: true, verify: true })?;
    let log = std::env::current_exe().unwrap_or_default().with_file_name("library.log");
    let text = front_end.diagnostics.render(false);
    _ = std::fs::write(&log, &text);
    let errors = text.matches(": error: ").count();
    eprintln!(
        "library: checked in {checked:.1?}, lowered by {:.1?}; {errors} errors, see {}",
        start.elapsed(),
        log.display()
    );
    Ok(store::write_module(front_end.cx, &module))
}
