//! A debug executable that is built again from the objects of its last build, and new ones for what has changed.

mod folder;
mod pieces;

use std::path::{Path, PathBuf};

use apus_optimizer::Level;
use apus_package::Stamp;
use apus_types::{Fingerprint, Fingerprinter};
use folder::Folder;
use pieces::Pieces;

use crate::failure::{Failure, Outcome};
use crate::modules::{Functions, StoredModule, is_provided};
use crate::options::{Options, Stage};
use crate::timing::timed;
use crate::{back_end, files, link};

/// Where the front end finds the module's file from the last build. None unless the build is incremental.
pub fn last_module_path(options: &Options) -> Option<PathBuf> {
    let folder = folder_path(options)?;
    Some(options.module_output().unwrap_or_else(|| kept_module_path(&folder)))
}

/// Where the module's file goes if the user asked for none.
fn kept_module_path(folder: &Path) -> PathBuf {
    folder.with_extension("module")
}

fn folder_path(options: &Options) -> Option<PathBuf> {
    let is_incremental =
        options.optimizer.level == Level::None && matches!(options.stage, Stage::Module | Stage::Executable);
    let key = blake3::hash(options.output_path().as_os_str().as_encoded_bytes());
    Some(options.build_cache.as_ref().filter(|_| is_incremental)?.join(key.to_string()))
}

/// None if the build is not incremental, or its cache cannot be written. That only costs time.
pub fn open(options: &Options) -> Option<Folder> {
    Folder::lock(folder_path(options).filter(|_| options.stage == Stage::Executable)?).ok()
}

/// Takes the file of the executable's own module, and sees that the next build finds it.
pub fn keep_module(folder: &Folder, encoded: Vec<u8>, options: &Options) -> Outcome<StoredModule> {
    if options.module_output().is_none() {
        files::write(&kept_module_path(&folder.path), &encoded)?;
    }
    StoredModule::decode(encoded.leak()).map_err(Failure::new)
}

pub fn build(
    folder: &Folder,
    functions: Functions<'static>,
    own: &StoredModule,
    imported: &[&StoredModule],
    options: &Options,
) -> Outcome<()> {
    let mut pieces = timed("kept objects", || Pieces::open(folder, &[imported, &[own]].concat(), options));
    if link_stamp(imported, options).is_some_and(|stamp| pieces.were_linked(stamp)) {
        return Ok(());
    }
    let (cx, generation) = (functions.cx, back_end::generation_options(functions.cx, None, options));
    let link = |pieces: &mut Pieces<'_>| {
        let objects = || {
            let new = back_end::with_optimizer(cx, functions.clone(), options, |program| {
                timed("code generation", || pieces.translate(cx, program, &generation))
            })?;
            timed("quick back end", || pieces.compile(new, options))
        };
        link::link(objects, imported, options)
    };
    let were_kept = !pieces.is_empty();
    match link(&mut pieces) {
        // A kept function that the program no longer reaches may call one that is gone.
        Err(Failure::Linking(..)) if were_kept => link(pieces.clear())?,
        outcome => outcome?,
    }
    timed("kept objects", || pieces.keep(link_stamp(imported, options)))
}

/// Stands for the executable, and for all that went into it but the pieces. None if the linker may find files by itself.
fn link_stamp(imported: &[&StoredModule], options: &Options) -> Option<Fingerprint> {
    if imported.iter().any(|module| !is_provided(&module.file.name()) && !module.about.libraries.is_empty()) {
        return None;
    }
    let inputs = options.link_args.iter().filter(|arg| *arg != "-lm").map(Path::new);
    let output = options.output_path();
    let stamps: Option<Vec<_>> = inputs.chain([&*output]).map(Stamp::of).collect();
    Some(Fingerprinter::default().of(&(&options.link_args, options.static_executable, link::RUNTIME_STAMPS, stamps?)))
}
