//! A target's resources: copied beside the products or embedded, with the Swift source that reaches them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome, fail};
use crate::graph::{Module, module_name};
use crate::layout::{files_under, inside};
use crate::manifest::ResourceRule;
use crate::workspace;

/// Brings the target's bundle in `products` up to date, and gives the source of its accessors if it has resources.
pub(crate) fn prepare(module: &Module, products: &Path) -> Outcome<Option<String>> {
    let name = format!("{}_{}.resources", module.package.manifest.name, module.target.name);
    let bundle = products.join(&name);
    let mut copies: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
    let mut embedded = String::new();
    for resource in &module.target.resources {
        let path = inside(module.package, &module.layout.folder, &resource.path)?;
        if !path.exists() {
            eprintln!(
                "warning: the resource '{}' of the target '{}' does not exist",
                resource.path, module.target.name
            );
            continue;
        }
        for file in files_under(module.package, &path, |_| false)? {
            // Copying keeps the folder's structure; processing keeps only a localization's folder.
            let is_localized = file.parent().and_then(Path::extension).is_some_and(|extension| extension == "lproj");
            let base = if resource.rule == ResourceRule::Copy {
                path.parent()
            } else {
                file.ancestors().nth(1 + usize::from(is_localized))
            };
            let relative = base.and_then(|base| file.strip_prefix(base).ok()).unwrap_or(Path::new(""));
            if resource.rule == ResourceRule::EmbedInCode {
                let bytes = std::fs::read(&file).map_err(Failure::cannot("read", &file))?;
                _ = writeln!(
                    embedded,
                    "  static let `{}`: [UInt8] = {bytes:?}",
                    module_name(&relative.to_string_lossy())
                );
            } else if copies.insert(bundle.join(relative), file.clone()).is_some_and(|other| other != file) {
                fail!("the target '{}' has two resources named '{}'", module.target.name, relative.display());
            }
        }
    }
    synchronize(&bundle, &copies)?;
    let mut source = String::new();
    if !copies.is_empty() {
        source += include_str!("bundle_accessor.swift");
        source += &format!("private let bundleName = {name:?}\nprivate let builtPath = {bundle:?}\n");
    }
    if !embedded.is_empty() {
        source += &format!("struct PackageResources {{\n{embedded}}}\n");
    }
    Ok((!source.is_empty()).then_some(source))
}

/// Leaves in `bundle` exactly these files, each given with its original.
fn synchronize(bundle: &Path, copies: &BTreeMap<PathBuf, PathBuf>) -> Outcome<()> {
    for entry in walkdir::WalkDir::new(bundle).into_iter().flatten().filter(|entry| !entry.file_type().is_dir()) {
        if !copies.contains_key(entry.path()) {
            std::fs::remove_file(entry.path()).map_err(Failure::cannot("remove", entry.path()))?;
        }
    }
    for (copy, original) in copies {
        workspace::write(copy, &std::fs::read(original).map_err(Failure::cannot("read", original))?)?;
    }
    Ok(())
}
