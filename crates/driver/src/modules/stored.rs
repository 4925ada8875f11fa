//! Module files on disk: an `apus_types::ModuleFile` in an envelope, with the SIL and an `About` among its records.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use apus_types::{Context, Fingerprint, ModuleFile, ModuleWriter, Outline};
use serde::{Deserialize, Serialize};
use ustr::Ustr;

use super::envelope::{DAMAGED, Envelope};
use super::functions::write_functions;
use super::revision::Revision;
use crate::failure::{Failure, Outcome};
use crate::{cache, files};

pub const STAMP: &str = env!("APUS_LIBRARY_STAMP");
const ENVELOPE: Envelope = Envelope { magic: b"APUSMOD\0", stamp: STAMP, name: "a module file" };
const ABOUT: &str = "about";

/// What the driver needs to know of a module.
#[derive(Default, Serialize, Deserialize)]
pub struct About {
    /// Every module that was loaded to compile it, each after its own dependencies, with its identity then.
    pub dependencies: Vec<(Ustr, [u8; 32])>,
    /// The interface that each dependency had. Empty unless the module was built to be revised.
    pub interfaces: Vec<Fingerprint>,
    /// The C libraries that a program which imports it links.
    pub libraries: Vec<String>,
    /// An object file that a program which imports it links.
    pub object: Option<Vec<u8>>,
    /// The files that a cached module was made from, apart from those in its name, and when they last changed.
    pub inputs: Vec<(PathBuf, Option<SystemTime>)>,
    /// Of a module that was built to be revised.
    pub outline: Option<Outline>,
}

impl About {
    /// Whether the module still holds now that its dependency at `index` has been built again, as `rebuilt`.
    pub fn tolerates(&self, index: usize, rebuilt: &StoredModule) -> bool {
        let is_listed = |name: Ustr| self.dependencies[..index].iter().any(|&(listed, _)| listed == name);
        self.interfaces.get(index) == Some(&rebuilt.outline().interface)
            && rebuilt.about.dependencies.iter().all(|&(name, _)| is_listed(name))
    }
}

pub struct StoredModule {
    pub file: &'static ModuleFile,
    pub about: About,
    pub identity: [u8; 32],
    /// The whole file.
    pub bytes: &'static [u8],
    /// Its file, if it came from the cache, as bundled and C modules do.
    pub cached_at: Option<PathBuf>,
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

pub fn encode(cx: &Context, module: &apus_sil::Module, about: &About, revision: Option<&Revision>) -> Vec<u8> {
    let mut writer = ModuleWriter::new(cx);
    write_functions(cx, &mut writer, module);
    revision.inspect(|revision| revision.write(cx, &mut writer, module));
    writer.put(ABOUT, &(), about);
    ENVELOPE.seal(&writer.finish())
}

impl StoredModule {
    /// For a module that was not built to be revised, any change counts.
    pub fn outline(&self) -> Outline {
        let whole = Fingerprint::of_bytes(&self.identity);
        self.about.outline.unwrap_or(Outline { interface: whole, shape: whole })
    }

    pub fn open(path: &Path) -> Outcome<Self> {
        let bytes: &'static [u8] = Box::leak(Box::new(files::map(path).map_err(Failure::cannot("read", path))?));
        Self::decode(bytes).map_err(Failure::cannot("use the module", path))
    }

    pub fn decode(whole: &'static [u8]) -> Result<Self, String> {
        let (identity, contents) = ENVELOPE.open(whole)?;
        let file = ModuleFile::open(contents).map_err(|_| DAMAGED)?;
        Ok(Self { file, about: file.get(ABOUT, &()).ok_or(DAMAGED)?, identity, bytes: whole, cached_at: None })
    }

    /// A module in the user's cache, which `build` makes when it is missing, damaged or older than its inputs.
    pub fn cached(name: &str, key: &str, build: impl FnOnce() -> Outcome<Vec<u8>>) -> Outcome<Self> {
        let open = |path: &Path| {
            let is_current = |module: &Self| module.about.inputs.iter().all(|(input, when)| modified(input) == *when);
            Self::open(path).ok().filter(is_current).map(|module| Self { cached_at: Some(path.to_owned()), ..module })
        };
        cache::get(&format!("{name}-{key}.swiftmodule"), open, build)
    }
}
