//! Outputs and cached files, which appear whole or not at all.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};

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
        tempfile::Builder::new().prefix(".apus-").tempdir_in(folder).map_err(Failure::cannot("write", path))?;
    let draft = drafts.path().join("draft");
    make(&draft)?;
    fs::rename(draft, path).map_err(Failure::cannot("write", path))
}

/// Opens a file in the user's cache. `make` gives its contents when `open` finds it missing or unfit.
pub fn cached<T>(name: &str, open: impl Fn(&Path) -> Option<T>, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<T> {
    let folder = std::env::var_os("APUS_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("apus")));
    let folder = folder.ok_or_else(|| Failure::new("there is no cache folder: set HOME or APUS_CACHE"))?;
    let path = folder.join(name);
    if let Some(found) = open(&path) {
        return Ok(found);
    }
    // Compilers that start together wait for the first, rather than all doing its work.
    let lock_path = path.with_extension("lock");
    let lock =
        fs::create_dir_all(&folder).and_then(|()| File::create(&lock_path)).and_then(|lock| lock.lock().map(|()| lock));
    let _held = lock.map_err(|cause| {
        Failure::new(format!(
            "cannot use the cache '{}': {cause}; set APUS_CACHE to a folder you can write",
            folder.display()
        ))
    })?;
    let found = match open(&path) {
        None => write(&path, &make()?).map(|()| open(&path))?,
        found => found,
    };
    _ = fs::remove_file(lock_path);
    found.ok_or_else(|| Failure::new(format!("'{}' changed while it was being made; try again", path.display())))
}

/// Removed when dropped.
pub fn scratch_folder() -> Outcome<tempfile::TempDir> {
    tempfile::Builder::new().prefix("apus-").tempdir().map_err(Failure::cannot("write in", &std::env::temp_dir()))
}
