//! The user's cache of library modules and runtime archives. Everything in it can be made again.

use std::fs::{self, DirEntry, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::failure::{Failure, Outcome};
use crate::files;

const DEFAULT_LIMIT_MB: u64 = 512;
/// A draft this old belongs to a build that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
const KEY_DIGITS: usize = 2 * blake3::OUT_LEN;

pub fn folder() -> Outcome<PathBuf> {
    let folder = std::env::var_os("APUS_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("apus")));
    folder.ok_or_else(|| Failure::new("there is no cache folder: set HOME or APUS_CACHE"))
}

/// Where a release keeps the entries that come with it.
fn installed(name: &str) -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.parent()?.parent()?.join("lib/apus").join(name))
}

/// Opens the entry `NAME-KEY.EXTENSION`. `make` gives its contents when `open` finds it missing or unfit.
pub fn get<T>(name: &str, open: impl Fn(&Path) -> Option<T>, make: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<T> {
    if let Some(found) = installed(name).and_then(|path| open(&path)) {
        return Ok(found);
    }
    let folder = folder()?;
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
    let found = open(&path).map_or_else(
        || {
            let bytes = make()?;
            trim(&folder, limit()?.saturating_sub(bytes.len() as u64));
            files::write(&path, &bytes).map(|()| open(&path))
        },
        |found| Ok(Some(found)),
    );
    _ = fs::remove_file(lock_path);
    found?.ok_or_else(|| Failure::new(format!("'{}' changed while it was being made; try again", path.display())))
}

/// For modules and archives, and again for objects.
pub fn limit() -> Outcome<u64> {
    let megabytes = std::env::var("APUS_CACHE_MB").map_or(Ok(DEFAULT_LIMIT_MB), |text| text.parse());
    let megabytes = megabytes.map_err(|_| Failure::new("APUS_CACHE_MB must be a whole number of megabytes"))?;
    Ok(megabytes.saturating_mul(1 << 20))
}

/// The folder may be one in which the user keeps other things.
fn is_entry(name: &str) -> bool {
    let key = [".swiftmodule", ".a", ".code"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .and_then(|stem| stem.rsplit_once('-'));
    key.is_some_and(|(_, key)| key.len() == KEY_DIGITS && key.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// Removes the entries that were read least recently, until the rest fit. Whatever cannot be removed stays.
pub fn trim(folder: &Path, room: u64) {
    let describe = |entry: DirEntry| {
        let metadata = entry.metadata().ok()?;
        let used = metadata.accessed().ok().max(metadata.modified().ok())?;
        Some((used, metadata.len(), entry.file_name().into_string().ok()?))
    };
    let mut contents: Vec<(SystemTime, u64, String)> =
        folder.read_dir().into_iter().flatten().flatten().filter_map(describe).collect();
    contents.sort();
    let mut total = 0;
    for (used, size, name) in contents.into_iter().rev() {
        if is_entry(&name) {
            total += size;
            if total > room {
                _ = fs::remove_file(folder.join(name));
            }
        } else if name.starts_with(files::DRAFT_PREFIX) && used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER) {
            _ = fs::remove_dir_all(folder.join(name));
        }
    }
}
