//! Files that appear whole or not at all.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::failure::{Failure, Outcome};

/// Of the folder in which a file is made, beside its final place.
pub const DRAFT_PREFIX: &str = ".apus-";

pub fn map(path: &Path) -> std::io::Result<memmap2::Mmap> {
    // SAFETY: Apus only ever replaces the files that it maps by renaming, and never writes one in place.
    fs::File::open(path).and_then(|file| unsafe { memmap2::Mmap::map(&file) })
}

/// The contents stay until the process ends.
pub fn read(path: &Path) -> Outcome<&'static [u8]> {
    Ok(fs::read(path).map_err(Failure::cannot("read", path))?.leak())
}

pub fn print(bytes: &[u8]) -> Outcome<()> {
    match std::io::stdout().write_all(bytes) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn write(path: &Path, bytes: &[u8]) -> Outcome<()> {
    if path == Path::new("-") {
        return print(bytes);
    }
    produce(path, |draft| fs::write(draft, bytes).map_err(Failure::cannot("write", path)))
}

/// Has `make` create a file under another name, then puts it in place of `path`.
pub fn produce(path: &Path, make: impl FnOnce(&Path) -> Outcome<()>) -> Outcome<()> {
    // Renaming over a device such as /dev/null would replace the device.
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir()) {
        return make(path);
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let drafts =
        tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(folder).map_err(Failure::cannot("write", path))?;
    let draft = drafts.path().join("draft");
    make(&draft)?;
    fs::rename(draft, path).map_err(Failure::cannot("write", path))
}

/// Removed when dropped.
pub fn scratch_folder() -> Outcome<tempfile::TempDir> {
    tempfile::Builder::new().prefix("apus-").tempdir().map_err(Failure::cannot("write in", &std::env::temp_dir()))
}
