//! A package in words, and in JSON with SwiftPM's keys.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::commands::products;
use crate::failure::{Outcome, fail};
use crate::graph::module_name;
use crate::layout::Layout;
use crate::manifest::{Dependency, Product, ProductKind, Requirement, Target, TargetDependencyKind, TargetKind};
use crate::resolution::Package;

fn product_json(product: &Product) -> Value {
    let kind = match product.kind {
        ProductKind::Library => json!({ "library": ["automatic"] }),
        ProductKind::Executable => json!({ "executable": null }),
        ProductKind::Plugin => json!({ "plugin": null }),
    };
    json!({ "name": product.name, "targets": product.targets, "type": kind })
}

fn requirement_json(requirement: &Requirement) -> Value {
    match requirement {
        Requirement::Range(lower, upper) => json!({ "range": [{ "lowerBound": lower, "upperBound": upper }] }),
        Requirement::Exact(version) => json!({ "exact": [version] }),
        Requirement::Branch(branch) => json!({ "branch": [branch] }),
        Requirement::Revision(revision) => json!({ "revision": [revision] }),
        Requirement::Path | Requirement::Registry => Value::Null,
    }
}

fn dependency_kind(dependency: &Dependency) -> &'static str {
    match dependency.requirement {
        Requirement::Path => "fileSystem",
        Requirement::Registry => "registry",
        _ => "sourceControl",
    }
}

/// The manifest as it was evaluated.
pub(crate) fn dump(package: &Package) -> String {
    let manifest = &package.manifest;
    let dependencies = manifest.dependencies.iter().map(|dependency| {
        let mut entry = json!({ "identity": package.identity_of(dependency), "traits": dependency.traits });
        match dependency.requirement {
            Requirement::Path => entry["path"] = json!(package.locate(dependency)),
            _ => {
                entry["location"] = json!({ "remote": [{ "urlString": dependency.location }] });
                entry["requirement"] = requirement_json(&dependency.requirement);
            }
        }
        json!({ dependency_kind(dependency): [entry] })
    });
    let mut dump = json!(manifest);
    dump["toolsVersion"] = json!({ "_version": manifest.tools_version });
    dump["products"] = manifest.products.iter().map(product_json).collect();
    dump["dependencies"] = dependencies.collect();
    for (position, target) in manifest.targets.iter().enumerate() {
        let dependencies = target.dependencies.iter().map(|dependency| {
            let condition = Some(&dependency.condition)
                .filter(|condition| condition.platform_names.is_some() || condition.traits.is_some());
            match dependency.kind {
                TargetDependencyKind::Target => json!({ "target": [dependency.name, condition] }),
                TargetDependencyKind::ByName => json!({ "byName": [dependency.name, condition] }),
                TargetDependencyKind::Product => {
                    json!({ "product": [dependency.name, dependency.package, null, condition] })
                }
            }
        });
        dump["targets"][position]["dependencies"] = dependencies.collect();
    }
    format!("{dump:#}\n")
}

fn target_summary(package: &Package, target: &Target) -> Value {
    let layout = Layout::of(package, target).unwrap_or_default();
    let relative = |path: &Path, base: &Path| path.strip_prefix(base).unwrap_or(path).display().to_string();
    let sources: Vec<String> =
        layout.swift.iter().chain(&layout.c).map(|source| relative(source, &layout.folder)).collect();
    let names = |is_local: bool| -> Vec<&String> {
        let dependencies = target.dependencies.iter();
        dependencies
            .filter(|dependency| package.manifest.local_target(dependency).is_some() == is_local)
            .map(|d| &d.name)
            .collect()
    };
    let kind = match target.kind {
        TargetKind::Regular if layout.has_main_file() => json!("executable"),
        TargetKind::Regular => json!("library"),
        kind => json!(kind),
    };
    json!({
        "name": target.name, "c99name": module_name(&target.name), "type": kind, "path": relative(&layout.folder, &package.folder),
        "sources": sources, "target_dependencies": names(true), "product_dependencies": names(false),
    })
}

/// The products, targets and their files. `format` is `text` or `json`.
pub(crate) fn summary(package: &Package, format: Option<&str>) -> Outcome<String> {
    let manifest = &package.manifest;
    let dependencies = manifest.dependencies.iter().map(|dependency| {
        json!({
            "identity": package.identity_of(dependency), "type": dependency_kind(dependency), "url": package.locate(dependency),
            "requirement": requirement_json(&dependency.requirement),
        })
    });
    let summary = json!({
        "name": manifest.name, "path": package.folder.to_string_lossy(), "tools_version": manifest.tools_version,
        "dependencies": dependencies.collect::<Value>(),
        "products": products(package).iter().map(product_json).collect::<Value>(),
        "targets": manifest.targets.iter().map(|target| target_summary(package, target)).collect::<Value>(),
    });
    match format {
        Some("json") => Ok(format!("{summary:#}\n")),
        None | Some("text") => {
            let mut text = String::new();
            outline(&summary, 0, &mut text);
            Ok(text)
        }
        Some(other) => fail!("'{other}' is not a format; use 'text' or 'json'"),
    }
}

/// The words in a value, such as `range 1.0.0 2.0.0`.
fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(inline).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            fields.iter().map(|(key, value)| format!("{key} {}", inline(value))).collect::<Vec<_>>().join(" ")
        }
        _ => String::new(),
    }
}

/// An object's fields, one a line, with its name first and lists of objects last.
fn outline(object: &Value, indent: usize, text: &mut String) {
    fn nested(value: &Value) -> Option<&Vec<Value>> {
        value.as_array().filter(|items| items.iter().all(Value::is_object))
    }
    let mut fields: Vec<_> =
        object.as_object().into_iter().flatten().filter(|(_, value)| !inline(value).is_empty()).collect();
    fields.sort_by_key(|&(key, value)| (key != "name", nested(value).is_some()));
    for (key, value) in fields {
        _ = write!(text, "{:indent$}{}{}:", "", key[..1].to_uppercase(), key[1..].replace('_', " "));
        match nested(value) {
            Some(items) => items.iter().for_each(|item| {
                text.push('\n');
                outline(item, indent + 4, text);
            }),
            None => _ = writeln!(text, " {}", inline(value).trim_end()),
        }
    }
}
