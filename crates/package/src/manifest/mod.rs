//! A manifest as data: what `library/PackageDescription` reports.

mod evaluate;
mod tools_version;

use std::collections::BTreeMap;

use indexmap::IndexSet;
use semver::Version;
use serde::{Deserialize, Serialize};

pub(crate) use evaluate::evaluate;
pub(crate) use tools_version::{ToolsVersion, select};

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Manifest {
    pub(crate) name: String,
    #[serde(skip_deserializing)]
    pub(crate) tools_version: ToolsVersion,
    #[serde(default)]
    pub(crate) platforms: Vec<serde_json::Value>,
    pub(crate) products: Vec<Product>,
    pub(crate) traits: Vec<Trait>,
    pub(crate) dependencies: Vec<Dependency>,
    pub(crate) targets: Vec<Target>,
    pub(crate) swift_language_versions: Option<Vec<String>>,
    pub(crate) c_language_standard: Option<String>,
    pub(crate) cxx_language_standard: Option<String>,
    pub(crate) pkg_config: Option<String>,
    pub(crate) providers: Option<Vec<Provider>>,
}

/// The name of a system's package manager, with its packages that provide a library.
pub(crate) type Provider = BTreeMap<String, [Vec<String>; 1]>;

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Product {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) kind: ProductKind,
    pub(crate) targets: Vec<String>,
    /// `static` or `dynamic`.
    pub(crate) linkage: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum ProductKind {
    Library,
    Executable,
    Plugin,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Trait {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) enabled_traits: Vec<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Dependency {
    /// What the manifest's targets call the package, if not by its identity.
    pub(crate) name: Option<String>,
    /// A URL, a path or a registry's identifier.
    pub(crate) location: String,
    pub(crate) requirement: Requirement,
    pub(crate) traits: Vec<EnabledTrait>,
}

#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Requirement {
    Path,
    Registry(Box<Requirement>),
    Exact(Version),
    /// Without its upper bound.
    Range(Version, Version),
    Branch(String),
    Revision(String),
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct EnabledTrait {
    pub(crate) name: String,
    pub(crate) condition: Condition,
}

/// What is absent does not restrict.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Condition {
    pub(crate) platform_names: Option<Vec<String>>,
    pub(crate) config: Option<String>,
    /// Any one of them is enough.
    pub(crate) traits: Option<Vec<String>>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Target {
    pub(crate) name: String,
    #[serde(rename = "type")]
    pub(crate) kind: TargetKind,
    pub(crate) dependencies: Vec<TargetDependency>,
    pub(crate) path: Option<String>,
    pub(crate) exclude: Vec<String>,
    pub(crate) sources: Option<Vec<String>>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) public_headers_path: Option<String>,
    pub(crate) plugins: Vec<PluginUsage>,
    pub(crate) pkg_config: Option<String>,
    pub(crate) providers: Option<Vec<Provider>>,
    pub(crate) package_access: bool,
    pub(crate) url: Option<String>,
    pub(crate) checksum: Option<String>,
    pub(crate) plugin_capability: Option<serde_json::Value>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct PluginUsage {
    pub(crate) name: String,
    pub(crate) package: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TargetKind {
    #[default]
    Regular,
    Executable,
    Test,
    System,
    Binary,
    Plugin,
    Macro,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetDependency {
    pub(crate) kind: TargetDependencyKind,
    pub(crate) name: String,
    pub(crate) package: Option<String>,
    pub(crate) module_aliases: Option<BTreeMap<String, String>>,
    #[serde(default)]
    pub(crate) condition: Condition,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum TargetDependencyKind {
    Target,
    Product,
    /// A target if there is one of that name, or else a product.
    ByName,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Resource {
    pub(crate) rule: ResourceRule,
    pub(crate) path: String,
    pub(crate) localization: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum ResourceRule {
    Process,
    Copy,
    EmbedInCode,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Setting {
    pub(crate) tool: Tool,
    pub(crate) kind: SettingKind,
    pub(crate) values: Vec<String>,
    #[serde(default)]
    pub(crate) condition: Condition,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Tool {
    Swift,
    C,
    Cxx,
    Linker,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum SettingKind {
    Define,
    UnsafeFlags,
    HeaderSearchPath,
    LinkedLibrary,
    LinkedFramework,
    EnableUpcomingFeature,
    EnableExperimentalFeature,
    SwiftLanguageMode,
    DefaultIsolation,
    InteroperabilityMode,
    StrictMemorySafety,
    TreatAllWarnings,
    TreatWarning,
    EnableWarning,
    DisableWarning,
}

/// The name by which all manifests know a package: the last part of its location, in lower case, without `.git`.
pub(crate) fn identity(location: &str) -> String {
    let last = location.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    last.strip_suffix(".git").unwrap_or(last).to_lowercase()
}

impl Dependency {
    /// Whether a target may call the package by this name.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name.as_deref().is_some_and(|own| own.eq_ignore_ascii_case(name))
            || identity(&self.location) == name.to_lowercase()
    }
}

impl Manifest {
    pub(crate) fn target(&self, name: &str) -> Option<&Target> {
        self.targets.iter().find(|target| target.name == name)
    }

    /// The target of this package that a dependency names.
    pub(crate) fn local_target(&self, dependency: &TargetDependency) -> Option<&Target> {
        self.target(&dependency.name).filter(|_| dependency.kind != TargetDependencyKind::Product)
    }

    /// These targets, and those of the package that they depend on, directly or not.
    pub(crate) fn targets_reached_from<'m>(&'m self, roots: impl IntoIterator<Item = &'m String>) -> IndexSet<&'m str> {
        let mut reached: IndexSet<&str> = roots.into_iter().map(String::as_str).collect();
        let mut next = 0;
        while let Some(name) = reached.get_index(next) {
            let dependencies = self.target(name).into_iter().flat_map(|target| &target.dependencies);
            reached.extend(dependencies.filter_map(|dependency| Some(self.local_target(dependency)?.name.as_str())));
            next += 1;
        }
        reached
    }

    /// The dependencies that the package's products need: all that matter when it is not the root.
    pub(crate) fn dependencies_of_products(&self) -> Vec<&Dependency> {
        let reached = self.targets_reached_from(self.products.iter().flat_map(|product| &product.targets));
        let packages: Vec<&str> = (reached.iter().filter_map(|name| self.target(name)))
            .flat_map(|target| &target.dependencies)
            .filter(|dependency| self.local_target(dependency).is_none())
            .map(|dependency| dependency.package.as_deref().unwrap_or(&dependency.name))
            .collect();
        // A product may be named alone, and then it could be in any of them.
        let is_known = |name: &&str| self.dependencies.iter().any(|dependency| dependency.is_called(name));
        let needs_all = self.tools_version < ToolsVersion(5, 2, 0) || !packages.iter().all(is_known);
        self.dependencies
            .iter()
            .filter(|dependency| needs_all || packages.iter().any(|name| dependency.is_called(name)))
            .collect()
    }
}
