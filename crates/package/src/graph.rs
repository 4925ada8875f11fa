//! The targets that a build needs, across packages, and how they depend on one another.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::failure::{Outcome, fail};
use crate::layout::Layout;
use crate::manifest::{Product, Target, TargetDependency, TargetDependencyKind, TargetKind};
use crate::resolution::{Package, Packages};
use crate::traits::Environment;

/// A position in [`Graph::modules`]. A module comes after all that it depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ModuleId(pub(crate) usize);

pub(crate) struct Module<'p> {
    /// The target's name as an identifier.
    pub(crate) name: String,
    pub(crate) package_position: usize,
    pub(crate) package: &'p Package,
    pub(crate) target: &'p Target,
    pub(crate) layout: Layout,
    /// Direct and indirect.
    pub(crate) dependencies: BTreeSet<ModuleId>,
}

impl Module<'_> {
    pub(crate) fn is_swift(&self) -> bool {
        !self.layout.swift.is_empty()
    }

    pub(crate) fn is_executable(&self) -> bool {
        self.target.kind == TargetKind::Executable
            || (self.target.kind == TargetKind::Regular && self.layout.has_main_file())
    }
}

pub(crate) fn module_name(target: &str) -> String {
    let name = target.replace(|character: char| !character.is_alphanumeric(), "_");
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

pub(crate) struct Graph<'p> {
    pub(crate) packages: &'p Packages,
    pub(crate) environment: Environment,
    /// By name.
    pub(crate) modules: IndexMap<String, Module<'p>>,
    /// The targets whose dependencies are being added.
    path: Vec<&'p Target>,
}

impl<'p> Graph<'p> {
    pub(crate) fn new(packages: &'p Packages, environment: Environment) -> Self {
        Graph { packages, environment, modules: IndexMap::new(), path: Vec::new() }
    }

    pub(crate) fn module(&self, id: ModuleId) -> &Module<'p> {
        &self.modules[id.0]
    }

    /// Adds a target of the package at that position, after all that it needs.
    pub(crate) fn add(&mut self, position: usize, target: &'p Target) -> Outcome<ModuleId> {
        let (package, name) = (&self.packages[position], module_name(&target.name));
        if let Some((index, _, known)) = self.modules.get_full(&name) {
            if !std::ptr::eq(known.target, target) {
                fail!(
                    "the packages '{}' and '{}' both have a module '{name}'",
                    known.package.manifest.name,
                    package.manifest.name
                );
            }
            return Ok(ModuleId(index));
        }
        if let Some(start) = self.path.iter().position(|&outer| std::ptr::eq(outer, target)) {
            let cycle: Vec<&str> =
                self.path[start..].iter().chain([&target]).map(|target| target.name.as_str()).collect();
            fail!("targets depend on one another in a circle: {}", cycle.join(" -> "));
        }
        check_supported(target)?;
        self.path.push(target);
        let mut dependencies = BTreeSet::new();
        for dependency in &target.dependencies {
            if !self.environment.holds(&dependency.condition, position) {
                continue;
            }
            for (other_position, other) in self.named_targets(position, target, dependency)? {
                let id = self.add(other_position, other)?;
                dependencies.extend(self.module(id).dependencies.iter().copied().chain([id]));
            }
        }
        self.path.pop();
        let layout = Layout::of(package, target)?;
        let module = Module { name: name.clone(), package_position: position, package, target, layout, dependencies };
        match self.modules.insert_full(name, module) {
            (index, None) => Ok(ModuleId(index)),
            (_, Some(other)) => fail!(
                "the packages '{}' and '{}' both have a module '{}'",
                other.package.manifest.name,
                package.manifest.name,
                other.name
            ),
        }
    }

    pub(crate) fn add_product(&mut self, position: usize, product: &Product) -> Outcome<Vec<ModuleId>> {
        let manifest = &self.packages[position].manifest;
        product
            .targets
            .iter()
            .filter_map(|name| manifest.target(name))
            .map(|target| self.add(position, target))
            .collect()
    }

    fn named_targets(
        &self,
        position: usize,
        user: &Target,
        wanted: &TargetDependency,
    ) -> Outcome<Vec<(usize, &'p Target)>> {
        let (packages, name) = (self.packages, &wanted.name);
        let package = &packages[position];
        if let Some(target) = package.manifest.local_target(wanted) {
            return Ok(vec![(position, target)]);
        }
        if wanted.module_aliases.as_ref().is_some_and(|aliases| !aliases.is_empty()) {
            fail!("the target '{}' renames modules with 'moduleAliases', which is not supported yet", user.name);
        }
        for dependency in package.manifest.dependencies.iter().filter(|_| wanted.kind != TargetDependencyKind::Target) {
            let Some((other_position, _, other)) = packages.get_full(&package.identity_of(dependency)) else {
                continue;
            };
            let is_meant = wanted
                .package
                .as_ref()
                .is_none_or(|called| dependency.is_called(called) || other.manifest.name == *called);
            if let Some(product) = other.manifest.products.iter().find(|product| is_meant && product.name == *name) {
                return Ok(product
                    .targets
                    .iter()
                    .filter_map(|name| Some((other_position, other.manifest.target(name)?)))
                    .collect());
            }
        }
        match &wanted.package {
            Some(called) => fail!(
                "the target '{}' needs the product '{name}' of '{called}', which no dependency provides",
                user.name
            ),
            None => fail!(
                "the target '{}' needs '{name}', which is neither a target nor the product of a dependency",
                user.name
            ),
        }
    }
}

fn check_supported(target: &Target) -> Outcome<()> {
    let name = &target.name;
    match (target.kind, target.plugins.first()) {
        (TargetKind::Macro, _) => fail!("the build needs the macro target '{name}', and those are not supported yet"),
        (TargetKind::Plugin, _) => fail!("the build needs the plugin '{name}', and plugins are not supported yet"),
        (TargetKind::Binary, _) => {
            fail!("the build needs the binary target '{name}', and Apus builds only from source")
        }
        (_, Some(plugin)) => {
            fail!("the target '{name}' uses the plugin '{}', and plugins are not supported yet", plugin.name)
        }
        _ => Ok(()),
    }
}
