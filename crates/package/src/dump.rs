//! `apus package dump-package`: an evaluated manifest, in SwiftPM's JSON.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::manifest::{
    Condition, Dependency, Product, ProductKind, Requirement, Resource, Setting, SettingKind, Target, TargetDependency,
    TargetDependencyKind,
};
use crate::resolution::Package;

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}

/// A case of an enum, which has the name that `case` is serialized as.
fn variant(case: impl serde::Serialize, payload: Value) -> Value {
    Value::Object(Map::from_iter([(json!(case).as_str().unwrap_or_default().to_owned(), payload)]))
}

pub(crate) fn product_json(product: &Product) -> Value {
    let linkage = (product.kind == ProductKind::Library).then(|| [product.linkage.as_deref().unwrap_or("automatic")]);
    json!({ "name": product.name, "targets": product.targets, "type": variant(product.kind, json!(linkage)) })
}

pub(crate) fn requirement_json(requirement: &Requirement) -> Value {
    match requirement {
        Requirement::Range(lower, upper) => json!({ "range": [{ "lowerBound": lower, "upperBound": upper }] }),
        Requirement::Exact(version) => json!({ "exact": [version] }),
        Requirement::Branch(branch) => json!({ "branch": [branch] }),
        Requirement::Revision(revision) => json!({ "revision": [revision] }),
        Requirement::Registry(versions) => requirement_json(versions),
        Requirement::Path => Value::Null,
    }
}

pub(crate) fn dependency_kind(dependency: &Dependency) -> &'static str {
    match dependency.requirement {
        Requirement::Path => "fileSystem",
        Requirement::Registry(_) => "registry",
        _ => "sourceControl",
    }
}

pub(crate) fn resource_json(resource: &Resource, base: &Path) -> Value {
    let rule = variant(resource.rule, without_nulls(json!({ "localization": resource.localization })));
    json!({ "path": base.join(&resource.path).to_string_lossy(), "rule": rule })
}

fn condition_json(condition: &Condition) -> Value {
    let Condition { platform_names, config, traits } = condition;
    if platform_names.is_none() && config.is_none() && traits.is_none() {
        return Value::Null;
    }
    let platforms = platform_names.as_deref().unwrap_or_default();
    without_nulls(json!({ "platformNames": platforms, "config": config, "traits": traits }))
}

fn dependency_json(package: &Package, dependency: &Dependency) -> Value {
    let traits = dependency.traits.iter().map(|enabled| {
        let condition = enabled.condition.traits.as_ref().map(|traits| json!({ "traits": traits }));
        without_nulls(json!({ "name": enabled.name, "condition": condition }))
    });
    let mut entry = without_nulls(json!({
        "identity": package.identity_of(dependency), "nameForTargetDependencyResolutionOnly": dependency.name,
        "requirement": requirement_json(&dependency.requirement), "traits": traits.collect::<Value>(),
    }));
    entry["productFilter"] = Value::Null;
    match (&dependency.requirement, package.locate(dependency)) {
        (Requirement::Registry(_), _) => {}
        (Requirement::Path, path) => entry["path"] = json!(path),
        (_, path) if path.starts_with('/') => entry["location"] = json!({ "local": [path] }),
        (_, url) => entry["location"] = json!({ "remote": [{ "urlString": url }] }),
    }
    variant(dependency_kind(dependency), json!([entry]))
}

fn target_dependency_json(dependency: &TargetDependency) -> Value {
    let TargetDependency { kind, name, package, module_aliases, condition } = dependency;
    let condition = condition_json(condition);
    let is_product = *kind == TargetDependencyKind::Product;
    variant(kind, if is_product { json!([name, package, module_aliases, condition]) } else { json!([name, condition]) })
}

fn setting_json(setting: &Setting) -> Value {
    let payload = match setting.kind {
        SettingKind::UnsafeFlags => json!({ "_0": setting.values }),
        _ => setting.values.iter().enumerate().map(|(index, value)| (format!("_{index}"), json!(value))).collect(),
    };
    let (kind, condition) = (variant(setting.kind, payload), condition_json(&setting.condition));
    without_nulls(json!({ "tool": setting.tool, "kind": kind, "condition": condition }))
}

fn target_json(target: &Target) -> Value {
    let mut entry = json!(target);
    entry["dependencies"] = target.dependencies.iter().map(target_dependency_json).collect();
    entry["resources"] = target.resources.iter().map(|resource| resource_json(resource, Path::new(""))).collect();
    entry["settings"] = target.settings.iter().map(setting_json).collect();
    entry["plugins"] = Value::Null;
    if !target.plugins.is_empty() {
        entry["pluginUsages"] =
            target.plugins.iter().map(|plugin| json!({ "plugin": [plugin.name, plugin.package] })).collect();
    }
    without_nulls(entry)
}

pub(crate) fn manifest(package: &Package) -> String {
    let manifest = &package.manifest;
    let mut dump = json!(manifest);
    dump["toolsVersion"] = json!({ "_version": manifest.tools_version });
    dump["packageKind"] = json!({ "root": [package.folder.to_string_lossy()] });
    dump["traits"] = manifest.traits.iter().map(|declared| without_nulls(json!(declared))).collect();
    dump["dependencies"] = manifest.dependencies.iter().map(|each| dependency_json(package, each)).collect();
    dump["targets"] = manifest.targets.iter().map(target_json).collect();
    for (position, product) in manifest.products.iter().enumerate() {
        dump["products"][position] = product_json(product);
        dump["products"][position]["settings"] = json!([]);
    }
    format!("{dump:#}\n")
}
