//! `Package.resolved`, in SwiftPM's formats: versions 1 to 3 are read, and 2 or 3 is written.

use std::collections::BTreeMap;
use std::path::Path;

use semver::Version;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::failure::{Failure, Outcome, fail};
use crate::manifest::{self, ToolsVersion, identity};
use crate::workspace;

/// By identity.
pub(crate) type Pins = BTreeMap<String, Pin>;

#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub(crate) struct Pin {
    #[serde(default)]
    pub(crate) identity: String,
    #[serde(default)]
    kind: String,
    #[serde(alias = "repositoryURL")]
    pub(crate) location: String,
    pub(crate) state: State,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct State {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) branch: Option<String>,
    pub(crate) revision: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<Version>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct File {
    /// Version 1 has its pins in here.
    #[serde(skip_serializing)]
    object: Option<Box<File>>,
    /// Of the root manifest. SwiftPM resolves again when it differs.
    #[serde(rename = "originHash", skip_serializing_if = "Option::is_none")]
    origin_hash: Option<String>,
    pins: Vec<Pin>,
    version: u32,
}

impl Pin {
    pub(crate) fn new(location: &str, state: State) -> Pin {
        let kind = if location.starts_with('/') { "localSourceControl" } else { "remoteSourceControl" };
        Pin { identity: identity(location), kind: kind.to_owned(), location: location.to_owned(), state }
    }
}

pub(crate) fn read(path: &Path) -> Outcome<Pins> {
    if !path.exists() {
        return Ok(Pins::new());
    }
    let json = std::fs::read(path).map_err(Failure::cannot("read", path))?;
    let file: File = serde_json::from_slice(&json).map_err(|cause| {
        Failure(format!("'{}' is damaged ({cause}); repair it, or delete it to resolve afresh", path.display()))
    })?;
    if !(1..=3).contains(&file.version) {
        fail!("'{}' has format version {}, and Apus reads 1 to 3", path.display(), file.version);
    }
    let pins = file.object.map_or(file.pins, |object| object.pins);
    Ok(pins.into_iter().map(|pin| Pin::new(&pin.location, pin.state)).map(|pin| (pin.identity.clone(), pin)).collect())
}

/// In the format that SwiftPM chooses for the package in the folder `root`.
pub(crate) fn write(path: &Path, pins: &Pins, root: &Path) -> Outcome<()> {
    let (manifest, tools_version) = manifest::select(root)?;
    let source = std::fs::read(&manifest).map_err(Failure::cannot("read", &manifest))?;
    let origin_hash = (tools_version >= ToolsVersion(5, 10, 0)).then(|| format!("{:x}", Sha256::digest(source)));
    let version = if origin_hash.is_some() { 3 } else { 2 };
    let file = File { object: None, origin_hash, pins: pins.values().cloned().collect(), version };
    let json = serde_json::to_string_pretty(&file).map_err(Failure::cannot("write", path))?;
    // SwiftPM's spacing, so that the two tools do not rewrite each other's lines.
    let text: String = json.lines().map(|line| line.replacen("\": ", "\" : ", 1) + "\n").collect();
    workspace::write(path, text.as_bytes())
}
