//! Which traits of each package are enabled, and whether a condition in a manifest holds.

use std::collections::BTreeSet;

use crate::arguments::{Configuration, TraitChoice};
use crate::failure::{Outcome, fail};
use crate::manifest::Condition;
use crate::resolution::Packages;

/// The trait that stands for a package's default ones.
const DEFAULT: &str = "default";

pub(crate) struct Environment {
    pub(crate) configuration: Configuration,
    /// By the position of the package.
    traits: Vec<BTreeSet<String>>,
}

impl Environment {
    /// A package has every trait that any of its dependents enables.
    pub(crate) fn new(packages: &Packages, configuration: Configuration, choice: &TraitChoice) -> Outcome<Environment> {
        let mut environment = Environment { configuration, traits: vec![BTreeSet::new(); packages.len()] };
        environment.traits[0] = match choice {
            TraitChoice::Defaults => [DEFAULT.to_owned()].into(),
            TraitChoice::All => packages[0].manifest.traits.iter().map(|declared| declared.name.clone()).collect(),
            TraitChoice::Only(names) => names.iter().cloned().collect(),
        };
        loop {
            let mut has_grown = false;
            for (position, name) in environment.implied(packages)? {
                has_grown |= environment.traits[position].insert(name);
            }
            if !has_grown {
                return Ok(environment);
            }
        }
    }

    fn implied(&self, packages: &Packages) -> Outcome<Vec<(usize, String)>> {
        let mut implied = Vec::new();
        for (position, package) in packages.values().enumerate() {
            let manifest = &package.manifest;
            for name in &self.traits[position] {
                match manifest.traits.iter().find(|declared| declared.name == *name) {
                    Some(declared) => {
                        implied.extend(declared.enabled_traits.iter().map(|name| (position, name.clone())))
                    }
                    None if name == DEFAULT => {}
                    None => fail!("the package '{}' has no trait '{name}'", manifest.name),
                }
            }
            for dependency in &manifest.dependencies {
                let Some(other) = packages.get_index_of(&package.identity_of(dependency)) else { continue };
                let enabled = dependency.traits.iter().filter(|enabled| self.holds(&enabled.condition, position));
                implied.extend(enabled.map(|enabled| (other, enabled.name.clone())));
            }
        }
        Ok(implied)
    }

    pub(crate) fn enabled_traits(&self, package: usize) -> impl Iterator<Item = &String> {
        self.traits[package].iter().filter(|name| *name != DEFAULT)
    }

    pub(crate) fn holds(&self, condition: &Condition, package: usize) -> bool {
        let any = |names: &Option<Vec<String>>, test: &dyn Fn(&String) -> bool| {
            names.as_ref().is_none_or(|names| names.is_empty() || names.iter().any(test))
        };
        any(&condition.platform_names, &|platform| platform == "linux")
            && any(&condition.traits, &|name| self.traits[package].contains(name))
            && condition.config.as_ref().is_none_or(|name| name == self.configuration.name())
    }
}
