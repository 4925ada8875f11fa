//! Chooses and fetches dependencies.
//!
//! Those given by path, branch or revision are *fixed*: they are followed first, and override any version asked of the
//! same package. PubGrub then chooses versions for the rest, preferring the pinned ones.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexMap;
use pubgrub::{
    DefaultStringReporter, Dependencies, DependencyProvider, PackageResolutionStatistics, PubGrubError, Ranges,
    Reporter,
};
use semver::Version;

use crate::failure::{Failure, Outcome, fail};
use crate::git::Repository;
use crate::manifest::{self, Dependency, Manifest, Requirement, identity};
use crate::mirrors::Mirrors;
use crate::pins::{self, Pin, Pins, State};
use crate::workspace::Workspace;

#[derive(Clone)]
pub(crate) struct Package {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
    /// `None` for the root and for a package given by path.
    pub(crate) pin: Option<Pin>,
}

/// By identity, the root first.
pub(crate) type Packages = IndexMap<String, Package>;

/// Which pins may change.
pub(crate) enum Freedom {
    None,
    /// Those that no longer meet the manifests.
    Needed,
    /// These, or all if there are none.
    Update(Vec<String>),
}

impl Package {
    /// Where a dependency is, with a relative path made absolute.
    pub(crate) fn locate(&self, dependency: &Dependency) -> String {
        let location = &dependency.location;
        let is_path = dependency.requirement == Requirement::Path || location.starts_with('.');
        let path = self.folder.join(location.strip_prefix("file://").unwrap_or(location));
        if is_path { path.canonicalize().unwrap_or(path).display().to_string() } else { location.clone() }
    }

    pub(crate) fn identity_of(&self, dependency: &Dependency) -> String {
        identity(&self.locate(dependency))
    }
}

pub(crate) fn resolve(workspace: &Workspace, freedom: &Freedom) -> Outcome<Packages> {
    let path = workspace.root.join("Package.resolved");
    let recorded = pins::read(&path)?;
    let mut preferred = recorded.clone();
    if let Freedom::Update(names) = freedom {
        preferred.retain(|identity, _| !names.is_empty() && names.iter().all(|name| name.to_lowercase() != *identity));
    }
    let mut resolver = Resolver {
        workspace,
        mirrors: Mirrors::load(&workspace.root)?,
        preferred,
        fixed: Packages::new(),
        sources: RefCell::default(),
        candidates: RefCell::default(),
    };
    resolver.follow_fixed()?;
    let packages = resolver.choose_versions()?;
    let pins: Pins =
        packages.values().filter_map(|package| package.pin.clone()).map(|pin| (pin.identity.clone(), pin)).collect();
    let changed = pins.values().filter(|pin| recorded.get(&pin.identity).is_none_or(|old| old.state != pin.state));
    for pin in changed.clone() {
        let State { branch, revision, version } = &pin.state;
        let choice = version.as_ref().map(Version::to_string).or(branch.clone()).unwrap_or(revision.clone());
        if matches!(freedom, Freedom::None) {
            fail!("Package.resolved is out of date: '{}' would become {choice}", pin.identity);
        }
        workspace.report(format_args!("Resolved {} at {choice}", pin.identity));
    }
    // A pin that no build needs may be there for SwiftPM's plugins, so that alone is no reason to write.
    if changed.count() > 0 || (matches!(freedom, Freedom::Update(_)) && pins != recorded) {
        pins::write(&path, &pins, &workspace.root)?;
    }
    Ok(packages)
}

/// A repository, and the location that manifests give for it.
struct Source<'w> {
    location: String,
    repository: Repository<'w>,
}

struct Resolver<'w> {
    workspace: &'w Workspace,
    mirrors: Mirrors,
    preferred: Pins,
    fixed: Packages,
    /// By identity. The first location that is met stands.
    sources: RefCell<BTreeMap<String, Rc<Source<'w>>>>,
    candidates: RefCell<BTreeMap<(String, Version), Package>>,
}

impl<'w> Resolver<'w> {
    fn source(&self, location: &str) -> Outcome<Rc<Source<'w>>> {
        let repository = Repository::new(self.workspace, self.mirrors.effective(location))?;
        let source = Rc::new(Source { location: location.to_owned(), repository });
        Ok(self.sources.borrow_mut().entry(identity(location)).or_insert(source).clone())
    }

    fn load(&self, folder: &Path, pin: Option<Pin>) -> Outcome<Package> {
        Ok(Package { manifest: manifest::evaluate(self.workspace, folder)?, folder: folder.to_owned(), pin })
    }

    /// A pin holds only for the repository that it was made from.
    fn preferred_state(&self, location: &str) -> Option<&State> {
        let plain = |location: &str| location.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        self.preferred
            .get(&identity(location))
            .filter(|pin| plain(&pin.location) == plain(location))
            .map(|pin| &pin.state)
    }

    fn needed<'p>(&self, package: &'p Package) -> Vec<&'p Dependency> {
        let manifest = &package.manifest;
        if package.folder == self.workspace.root {
            manifest.dependencies.iter().collect()
        } else {
            manifest.dependencies_of_products()
        }
    }

    fn follow_fixed(&mut self) -> Outcome<()> {
        let root = self.load(&self.workspace.root, None)?;
        self.fixed.insert(identity(&root.folder.to_string_lossy()), root.clone());
        let mut requirements: BTreeMap<String, Requirement> = BTreeMap::new();
        let mut pending = VecDeque::from([root]);
        while let Some(package) = pending.pop_front() {
            for dependency in self.needed(&package) {
                let (location, requirement) = (package.locate(dependency), &dependency.requirement);
                let identity = identity(&location);
                if let Some(earlier) = requirements.get(&identity)
                    && [earlier, requirement]
                        .iter()
                        .all(|each| matches!(each, Requirement::Branch(_) | Requirement::Revision(_)))
                    && earlier != requirement
                {
                    fail!(
                        "'{identity}' is required at two different branches or revisions, the second by '{}'",
                        package.manifest.name
                    );
                }
                if self.fixed.contains_key(&identity) {
                    continue;
                }
                let found = match requirement {
                    Requirement::Exact(_) | Requirement::Range(..) => continue,
                    Requirement::Registry(_) => {
                        fail!("'{location}' is in a package registry, and those are not supported yet")
                    }
                    Requirement::Path
                        if package.pin.is_some() && !Path::new(&location).starts_with(&package.folder) =>
                    {
                        fail!(
                            "the fetched package '{}' cannot depend on the path '{location}' outside itself",
                            package.manifest.name
                        )
                    }
                    Requirement::Path => self.load(Path::new(&location), None)?,
                    Requirement::Branch(name) => self.load_revision(&location, name, true)?,
                    Requirement::Revision(name) => self.load_revision(&location, name, false)?,
                };
                requirements.insert(identity.clone(), requirement.clone());
                self.fixed.insert(identity, found.clone());
                pending.push_back(found);
            }
        }
        Ok(())
    }

    fn load_revision(&self, location: &str, name: &str, is_branch: bool) -> Outcome<Package> {
        let source = self.source(location)?;
        let branch = is_branch.then(|| name.to_owned());
        let still_holds = |state: &&State| {
            state.version.is_none() && state.branch == branch && (is_branch || state.revision.starts_with(name))
        };
        let revision = match self.preferred_state(location).filter(still_holds) {
            Some(state) => state.revision.clone(),
            None => source.repository.commit(name)?,
        };
        let folder = source.repository.checkout(&revision)?;
        self.load(&folder, Some(Pin::new(location, State { branch, revision, version: None })))
    }

    fn root_name(&self) -> &String {
        self.fixed.get_index(0).expect("the root is fixed first").0
    }

    fn choose_versions(self) -> Outcome<Packages> {
        let chosen = match pubgrub::resolve(&self, self.root_name().clone(), Version::new(0, 0, 0)) {
            Ok(chosen) => chosen,
            Err(PubGrubError::NoSolution(mut derivation)) => {
                derivation.collapse_no_versions();
                let explanation = DefaultStringReporter::report(&derivation);
                let explanation =
                    self.fixed.keys().fold(explanation, |text, name| text.replace(&format!("{name} 0.0.0"), name));
                fail!("the versions of the dependencies cannot all be met:\n{explanation}");
            }
            Err(
                PubGrubError::ErrorRetrievingDependencies { source, .. }
                | PubGrubError::ErrorChoosingVersion { source, .. }
                | PubGrubError::ErrorInShouldCancel(source),
            ) => return Err(source),
        };
        let mut packages = self.fixed;
        let candidates = self.candidates.into_inner().into_iter();
        packages.extend(
            candidates
                .filter(|((name, version), _)| chosen.get(name) == Some(version))
                .map(|((name, _), package)| (name, package)),
        );
        Ok(packages)
    }

    /// What a package asks of others. A fixed one has the single version 0.0.0.
    fn constraints(&self, package: &Package) -> Outcome<Dependencies<String, Ranges<Version>, String>> {
        let mut constraints: IndexMap<String, Ranges<Version>> = IndexMap::new();
        for dependency in self.needed(package) {
            let location = package.locate(dependency);
            let range = match &dependency.requirement {
                _ if self.fixed.contains_key(&identity(&location)) => Ranges::full(),
                Requirement::Exact(version) => Ranges::singleton(version.clone()),
                Requirement::Range(lower, upper) if lower < upper => Ranges::between(lower.clone(), upper.clone()),
                Requirement::Range(..) => Ranges::empty(),
                _ => {
                    return Ok(Dependencies::Unavailable(format!(
                        "because it depends on '{location}' by something other than a version"
                    )));
                }
            };
            self.source(&location)?;
            let all = constraints.entry(identity(&location)).or_insert_with(Ranges::full);
            *all = all.intersection(&range);
        }
        Ok(Dependencies::Available(constraints.into_iter().collect()))
    }
}

/// A pre-release is only chosen for a range that has one of the same release as a bound.
fn admits(range: &Ranges<Version>, version: &Version) -> bool {
    let release = |version: &Version| (version.major, version.minor, version.patch);
    let opts_in = |bound: &Bound<Version>| matches!(bound, Bound::Included(bound) if !bound.pre.is_empty() && release(bound) == release(version));
    range.contains(version)
        && (version.pre.is_empty() || range.iter().any(|(lower, upper)| opts_in(lower) || opts_in(upper)))
}

impl DependencyProvider for Resolver<'_> {
    type P = String;
    type V = Version;
    type VS = Ranges<Version>;
    type Priority = u32;
    type M = String;
    type Err = Failure;

    fn prioritize(&self, _: &String, _: &Ranges<Version>, statistics: &PackageResolutionStatistics) -> u32 {
        statistics.conflict_count()
    }

    fn choose_version(&self, name: &String, range: &Ranges<Version>) -> Outcome<Option<Version>> {
        if self.fixed.contains_key(name) {
            return Ok(Some(Version::new(0, 0, 0)).filter(|only| range.contains(only)));
        }
        let source = self.sources.borrow()[name].clone();
        match self.preferred_state(&source.location).and_then(|state| state.version.as_ref()) {
            Some(pinned) if range.contains(pinned) => Ok(Some(pinned.clone())),
            _ => Ok(source.repository.versions()?.into_keys().rfind(|version| admits(range, version))),
        }
    }

    fn get_dependencies(
        &self,
        name: &String,
        version: &Version,
    ) -> Outcome<Dependencies<String, Ranges<Version>, String>> {
        if let Some(package) = self.fixed.get(name) {
            return self.constraints(package);
        }
        let source = self.sources.borrow()[name].clone();
        let revision =
            match self.preferred_state(&source.location).filter(|state| state.version.as_ref() == Some(version)) {
                Some(state) => state.revision.clone(),
                None => source.repository.commit(&source.repository.versions()?[version])?,
            };
        let folder = source.repository.checkout(&revision)?;
        let objection =
            manifest::select(&folder).map_or(Some("has no usable manifest".to_owned()), |(_, tools)| tools.objection());
        if let Some(objection) = objection {
            return Ok(Dependencies::Unavailable(format!("because it {objection}")));
        }
        let state = State { branch: None, revision, version: Some(version.clone()) };
        let package = self.load(&folder, Some(Pin::new(&source.location, state)))?;
        let constraints = self.constraints(&package);
        self.candidates.borrow_mut().insert((name.clone(), version.clone()), package);
        constraints
    }
}
