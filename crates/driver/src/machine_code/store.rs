//! Objects of earlier builds, by key. Each file is a checksum and an object, in one of 256 folders.
//!
//! The store only saves time, so a build goes on without it if it cannot be written.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::cache;

const FOLDERS: u64 = 256;
/// Listing a folder costs more than adding to it, so only one addition in this many does.
const TRIM_PERIOD: u8 = 8;

pub struct Store(PathBuf);

fn checksum(key: blake3::Hash, object: &[u8]) -> blake3::Hash {
    blake3::keyed_hash(key.as_bytes(), object)
}

fn read(path: &Path, key: blake3::Hash) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    let (sum, object) = bytes.split_first_chunk()?;
    (checksum(key, object) == *sum).then(|| object.to_vec())
}

impl Store {
    pub fn new(folder: PathBuf) -> Store {
        Store(folder)
    }

    pub fn of_user() -> Option<Store> {
        cache::folder().ok().map(|folder| Store(folder.join("code")))
    }

    pub fn get(&self, key: blake3::Hash, make: impl FnOnce() -> Result<Vec<u8>, String>) -> Result<Vec<u8>, String> {
        let [first, second, ..] = *key.as_bytes();
        let folder = self.0.join(format!("{first:02x}"));
        let path = folder.join(format!("part-{key}.code"));
        if let Some(object) = read(&path, key) {
            return Ok(object);
        }
        // Compilers that want the same object at once wait for the first. The checksum exposes an unfinished file.
        let open = |()| File::options().create(true).truncate(false).write(true).open(&path);
        let held = fs::create_dir_all(&folder).and_then(open).and_then(|file| file.lock().map(|()| file));
        if let Some(object) = read(&path, key) {
            return Ok(object);
        }
        let object = make()?;
        if held.is_ok() {
            _ = fs::write(&path, [&checksum(key, &object).as_bytes()[..], &object].concat());
        }
        if let Some(limit) = cache::limit().ok().filter(|_| second % TRIM_PERIOD == 0) {
            cache::trim(&folder, limit / FOLDERS);
        }
        Ok(object)
    }
}
