//! The `// swift-tools-version:` line, and which of a package's manifests applies.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome, fail};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ToolsVersion(pub(crate) u32, pub(crate) u32, pub(crate) u32);

impl ToolsVersion {
    const OLDEST: ToolsVersion = ToolsVersion(4, 0, 0);
    /// Any patch of Swift 6.2.
    const NEWEST: ToolsVersion = ToolsVersion(6, 2, u32::MAX);

    fn parse(text: &str) -> Option<ToolsVersion> {
        let numbers: Vec<u32> = text.split('.').map(|number| number.parse().ok()).collect::<Option<_>>()?;
        let number = |position: usize| numbers.get(position).copied().unwrap_or(0);
        (numbers.len() <= 3).then(|| ToolsVersion(number(0), number(1), number(2)))
    }

    fn of_source(source: &str) -> Option<ToolsVersion> {
        source.lines().find_map(|line| {
            let (label, rest) = line.trim_start().strip_prefix("//")?.split_once(':')?;
            let version =
                rest.trim_start().split(|character: char| !character.is_ascii_digit() && character != '.').next()?;
            label.trim().eq_ignore_ascii_case("swift-tools-version").then(|| ToolsVersion::parse(version))?
        })
    }

    /// Why Apus cannot read such a manifest.
    pub(crate) fn objection(self) -> Option<String> {
        let is_supported = (Self::OLDEST..=Self::NEWEST).contains(&self);
        (!is_supported).then(|| format!("needs Swift tools version {self}, and Apus supports 4.0 to 6.2"))
    }

    /// The language mode of the manifest, and of its targets unless they choose.
    pub(crate) fn language_mode(self) -> &'static str {
        match self {
            ToolsVersion(6.., ..) => "6",
            ToolsVersion(5, ..) => "5",
            ToolsVersion(4, 2.., _) => "4.2",
            _ => "4",
        }
    }
}

impl fmt::Display for ToolsVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

impl serde::Serialize for ToolsVersion {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

fn read_version(path: &Path) -> Outcome<ToolsVersion> {
    let source = std::fs::read(path).map_err(Failure::cannot("read", path))?;
    match ToolsVersion::of_source(&String::from_utf8_lossy(&source)) {
        Some(version) => Ok(version),
        None => fail!("'{}' does not start with a line such as '// swift-tools-version: 6.2'", path.display()),
    }
}

/// The manifest named for this very Swift; or else the newest supported of `Package.swift` and `Package@swift-N.swift`.
pub(crate) fn select(folder: &Path) -> Outcome<(PathBuf, ToolsVersion)> {
    let entries = std::fs::read_dir(folder).map_err(Failure::cannot("read the package", folder))?;
    let variants = entries.flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let label = name.strip_prefix("Package@swift-")?.strip_suffix(".swift")?;
        let version = ToolsVersion::parse(label).filter(|version| version.objection().is_none())?;
        Some(((label == "6" || (version.0, version.1) == (6, 2), version), entry.path()))
    });
    let plain = folder.join("Package.swift");
    let Some(((is_exact, _), variant)) = variants.max() else {
        return read_version(&plain).map(|version| (plain, version));
    };
    let version = read_version(&variant)?;
    Ok(match read_version(&plain) {
        Ok(newer) if !is_exact && newer >= version && newer.objection().is_none() => (plain, newer),
        _ => (variant, version),
    })
}
