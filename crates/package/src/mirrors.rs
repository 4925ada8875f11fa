//! Locations to fetch from in place of others, as `swift package config set-mirror` records them.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::failure::{Failure, Outcome};

#[derive(Default, Deserialize)]
pub(crate) struct Mirrors {
    object: Vec<Mirror>,
}

#[derive(Deserialize)]
struct Mirror {
    original: String,
    mirror: String,
}

impl Mirrors {
    /// The package's own come before the user's.
    pub(crate) fn load(root: &Path) -> Outcome<Mirrors> {
        const FILE: &str = ".swiftpm/configuration/mirrors.json";
        let own = std::env::var_os("SWIFTPM_MIRROR_CONFIG").map_or_else(|| root.join(FILE), PathBuf::from);
        let shared = [
            dirs::home_dir().map(|home| home.join(FILE)),
            dirs::config_dir().map(|config| config.join("swiftpm/configuration/mirrors.json")),
        ];
        let mut all = Mirrors::default();
        for path in [own].into_iter().chain(shared.into_iter().flatten()).filter(|path| path.is_file()) {
            let json = std::fs::read(&path).map_err(Failure::cannot("read", &path))?;
            all.object.extend(serde_json::from_slice::<Mirrors>(&json).map_err(Failure::cannot("read", &path))?.object);
        }
        Ok(all)
    }

    pub(crate) fn effective<'a>(&'a self, location: &'a str) -> &'a str {
        self.object.iter().find(|entry| entry.original == location).map_or(location, |entry| &entry.mirror)
    }
}
