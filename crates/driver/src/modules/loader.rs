//! Finds a module by its name: bundled, as a module file on the search path, or as C headers.

use std::ffi::OsString;
use std::path::PathBuf;

use apus_cimport::GLIBC;
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use super::{StoredModule, bundled, foreign};
use crate::failure::{Failure, Outcome};

#[derive(Clone, Default)]
pub struct SearchPaths {
    /// From `-I`.
    pub folders: Vec<PathBuf>,
    /// From `-Xcc`.
    pub c_flags: Vec<String>,
    /// From `-import-objc-header`.
    pub bridging_header: Option<PathBuf>,
}

const MODULE_MAP_FLAG: &str = "-fmodule-map-file=";

impl SearchPaths {
    pub fn c_arguments(&self) -> Vec<String> {
        // Leaving out the folders of Swift modules lets importers with different ones share a translation.
        let is_for_swift =
            |name: OsString| name.to_str().is_some_and(|name| name.ends_with(".swiftmodule") || name.starts_with('.'));
        let may_have_headers = |folder: &&PathBuf| {
            !folder.read_dir().is_ok_and(|entries| entries.flatten().all(|entry| is_for_swift(entry.file_name())))
        };
        let folders = self
            .folders
            .iter()
            .filter(may_have_headers)
            .map(|folder| format!("-I{}", std::path::absolute(folder).as_ref().unwrap_or(folder).display()));
        folders.chain(self.c_flags.iter().filter(|flag| !flag.starts_with(MODULE_MAP_FLAG)).cloned()).collect()
    }

    pub fn bridging_module(&self) -> Option<apus_cimport::Module> {
        self.bridging_header.as_deref().map(apus_cimport::Module::bridging_header)
    }

    fn find(&self, name: &str) -> Outcome<Option<Home>> {
        if bundled::exists(name) {
            return Ok(Some(Home::Bundled));
        }
        let mut files = self.folders.iter().map(|folder| folder.join(format!("{name}.swiftmodule")));
        if let Some(path) = files.find(|path| path.exists()) {
            return Ok(Some(Home::File(path)));
        }
        let built_in =
            (name == GLIBC).then(apus_cimport::glibc).or(self.bridging_module().filter(|module| module.name == name));
        let found = match built_in {
            Some(module) => Some(module),
            None => self.c_modules()?.into_iter().find(|module| module.name == name),
        };
        Ok(found.map(Home::Headers))
    }

    /// Those of every module map on the search path.
    pub fn c_modules(&self) -> Outcome<Vec<apus_cimport::Module>> {
        let with_prefix = |prefix: &'static str| {
            self.c_flags.iter().filter_map(move |flag| flag.strip_prefix(prefix)).map(PathBuf::from)
        };
        let maps: Vec<PathBuf> = with_prefix(MODULE_MAP_FLAG).collect();
        let folders: Vec<PathBuf> = self.folders.iter().cloned().chain(with_prefix("-I")).collect();
        let mut modules = apus_cimport::find_modules(&maps, &folders).map_err(Failure::new)?;
        let mut seen = FxHashSet::default();
        modules.retain(|module| seen.insert(module.name.clone()));
        Ok(modules)
    }

    pub fn can_import(&self, name: &str) -> bool {
        // Ours has no objects, so code that asks is better off on its other path.
        name != "CoreFoundation" && matches!(self.find(name), Ok(Some(_)))
    }
}

/// Whether a module comes with the compiler or with the system.
pub fn is_provided(name: &str) -> bool {
    name == GLIBC || bundled::exists(name)
}

enum Home {
    Bundled,
    File(PathBuf),
    Headers(apus_cimport::Module),
}

pub struct Loader {
    pub paths: SearchPaths,
    /// `None` while a module is being loaded.
    modules: FxHashMap<Ustr, Option<&'static StoredModule>>,
}

impl Loader {
    pub fn new(paths: SearchPaths) -> Self {
        Self { paths, modules: FxHashMap::default() }
    }

    /// The module's dependencies, each after its own, and then the module. Nothing if there is no such module.
    pub fn load(&mut self, name: Ustr) -> Outcome<Vec<&'static StoredModule>> {
        let Some(module) = self.open(name)? else { return Ok(Vec::new()) };
        let mut modules = Vec::new();
        for (index, &(needed, identity)) in module.about.dependencies.iter().enumerate() {
            let missing = || {
                Failure::new(format!(
                    "module '{name}' needs module '{needed}', which is not on the search path; add its folder with -I"
                ))
            };
            let dependency = self.open(needed)?.ok_or_else(missing)?;
            if dependency.identity != identity && !module.about.tolerates(index, dependency) {
                return Err(Failure::new(format!(
                    "module '{name}' is stale: '{needed}' has changed since; build '{name}' again"
                )));
            }
            modules.push(dependency);
        }
        modules.push(module);
        Ok(modules)
    }

    pub fn is_loading(&self, name: &str) -> bool {
        matches!(self.modules.get(&name.into()), Some(None))
    }

    fn open(&mut self, name: Ustr) -> Outcome<Option<&'static StoredModule>> {
        if let Some(&known) = self.modules.get(&name) {
            return known.map(Some).ok_or_else(|| Failure::new(format!("module '{name}' imports itself")));
        }
        let Some(home) = self.paths.find(&name)? else { return Ok(None) };
        self.modules.insert(name, None);
        let module = match home {
            Home::Bundled => bundled::load(&name, self)?,
            Home::File(path) => StoredModule::open(&path)?,
            Home::Headers(module) => foreign::load(&module, self)?,
        };
        if module.file.name() != name {
            return Err(Failure::new(format!("'{name}.swiftmodule' holds the module '{}'", module.file.name())));
        }
        let module = &*Box::leak(Box::new(module));
        self.modules.insert(name, Some(module));
        Ok(Some(module))
    }
}
