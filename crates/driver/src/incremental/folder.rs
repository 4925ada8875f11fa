//! The folder in which one executable's objects are kept. A build has it to itself.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use apus_package::Stamp;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};

const LIST: &str = "list";

pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

/// An object that is only used while its file is as it was written.
#[derive(Serialize, Deserialize)]
pub struct Object {
    pub name: String,
    stamp: Option<Stamp>,
    pub uses_regex: bool,
}

impl Folder {
    pub fn lock(path: PathBuf) -> std::io::Result<Folder> {
        fs::create_dir_all(&path)?;
        let lock = File::create(path.with_extension("lock"))?;
        lock.lock().map(|()| Folder { path, _lock: lock })
    }

    /// The file that says what the objects are.
    pub fn list(&self) -> PathBuf {
        self.path.join(LIST)
    }

    pub fn add(&self, name: String, bytes: &[u8]) -> Outcome<Object> {
        let path = self.path.join(&name);
        fs::write(&path, bytes).map_err(Failure::cannot("write", &path))?;
        Ok(Object { name, stamp: Stamp::of(&path), uses_regex: crate::link::uses_regex(bytes) })
    }

    pub fn has(&self, object: &Object) -> bool {
        Stamp::of(&self.path.join(&object.name)).is_some_and(|stamp| Some(stamp) == object.stamp)
    }

    pub fn keep_only<'a>(&self, objects: impl Iterator<Item = &'a Object>) {
        let kept: FxHashSet<&Path> = objects.map(|object| Path::new(&object.name)).chain([Path::new(LIST)]).collect();
        for entry in self.path.read_dir().into_iter().flatten().flatten() {
            if !kept.contains(Path::new(&entry.file_name())) {
                _ = fs::remove_file(entry.path());
            }
        }
    }
}
