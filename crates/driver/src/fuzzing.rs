//! The stages that read what users give them, for the targets in `fuzz/`. Any result will do but a panic or a hang.

use std::cell::RefCell;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use apus_diagnostics::{Diagnostics, WarningPolicy};
use apus_syntax::ParseOptions;
use apus_types::ModuleFile;

use crate::failure::Outcome;
use crate::lto::formats::{Merged, ModuleSummary, Sib, Trailer};
use crate::modules::{FrontEnd, Loader, SearchPaths, Source, StoredModule};
use crate::sealed::Format;

/// One thread, so that coverage repeats, with the compiler's usual stack.
fn run(job: impl FnOnce() + Send) {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(crate::STACK_BYTES).build();
        pool.expect("a thread can be started")
    });
    POOL.install(job);
}

pub fn parse(text: &str) {
    run(|| {
        let diagnostics = Diagnostics::new();
        apus_syntax::parse(diagnostics.add_file("main.swift", text.to_owned()), &ParseOptions::default(), &diagnostics);
        diagnostics.render(false);
    });
}

pub fn check(text: &str) {
    thread_local!(static LOADER: RefCell<Loader> = RefCell::new(Loader::new(SearchPaths::default())));
    run(|| _ = LOADER.with_borrow_mut(|loader| lower(text, loader)));
}

fn lower(text: &str, loader: &mut Loader) -> Outcome<apus_sil::Module> {
    // A module's name is its identity for as long as the process runs.
    static RUNS: AtomicU64 = AtomicU64::new(0);
    let mut front_end = FrontEnd::new(&format!("Run{}", RUNS.fetch_add(1, Ordering::Relaxed)), WarningPolicy::Suppress);
    let source = Source { path: "main.swift".to_owned(), text: text.to_owned().into() };
    let units = front_end.parse_past_errors(vec![source], &ParseOptions::default(), loader);
    front_end.import(&units, loader)?;
    let typed = front_end.check(units, Some(0))?;
    front_end.lower(&typed, &apus_silgen::Options { verify: true, ..Default::default() })
}

/// Takes the bytes for each kind of file, and then for what lies behind its checksum.
pub fn read_module(bytes: &[u8]) {
    fn read<F: Format>(bytes: &'static [u8]) {
        for file in [bytes, F::ENVELOPE.seal(bytes).leak()] {
            _ = F::decode(file, Path::new("input"));
        }
    }
    let bytes: &'static [u8] = bytes.to_vec().leak();
    run(|| {
        _ = StoredModule::decode(bytes);
        _ = ModuleFile::open(bytes).map(|file| file.contains("about", &()));
        _ = Trailer::of(bytes, Path::new("input"));
        [read::<Sib>, read::<ModuleSummary>, read::<Merged>, read::<Trailer>].iter().for_each(|read| read(bytes));
    });
}
