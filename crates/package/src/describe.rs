//! `apus package describe`: a package's products and files, in words or in JSON with SwiftPM's keys.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::commands::products;
use crate::dump::{dependency_kind, product_json, requirement_json, resource_json};
use crate::failure::{Outcome, fail};
use crate::graph::module_name;
use crate::layout::Layout;
use crate::manifest::{Dependency, Requirement, Target, TargetKind};
use crate::resolution::Package;

/// SwiftPM's summary spells its keys with underscores.
fn in_snake_case(value: Value) -> Value {
    let snake = |key: String| key.replace("Bound", "_bound");
    match value {
        Value::Object(fields) => fields.into_iter().map(|(key, value)| (snake(key), in_snake_case(value))).collect(),
        Value::Array(items) => items.into_iter().map(in_snake_case).collect(),
        other => other,
    }
}

fn dependency_summary(package: &Package, dependency: &Dependency) -> Value {
    let mut summary = json!({ "identity": package.identity_of(dependency), "type": dependency_kind(dependency) });
    if dependency.requirement == Requirement::Path {
        summary["path"] = json!(package.locate(dependency));
    } else {
        summary["url"] = json!(package.locate(dependency));
        summary["requirement"] = in_snake_case(requirement_json(&dependency.requirement));
    }
    summary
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
    let module_type = match target.kind {
        TargetKind::System => "SystemLibraryTarget",
        TargetKind::Binary => "BinaryTarget",
        TargetKind::Plugin => "PluginTarget",
        _ if layout.swift.is_empty() => "ClangTarget",
        _ => "SwiftTarget",
    };
    let mut memberships = products(package);
    memberships.retain(|product| package.manifest.targets_reached_from(&product.targets).contains(&*target.name));
    let resources = target.resources.iter().map(|resource| resource_json(resource, &layout.folder));
    let mut summary = json!({
        "name": target.name, "c99name": module_name(&target.name), "type": kind, "module_type": module_type,
        "path": relative(&layout.folder, &package.folder), "sources": sources,
    });
    let lists = [
        ("target_dependencies", json!(names(true))),
        ("product_dependencies", json!(names(false))),
        ("product_memberships", memberships.iter().map(|product| json!(product.name)).collect()),
        ("resources", resources.collect()),
    ];
    for (key, list) in lists.into_iter().filter(|(_, list)| *list != json!([])) {
        summary[key] = list;
    }
    summary
}

/// The products, targets and their files. `format` is `text` or `json`.
pub(crate) fn summary(package: &Package, format: Option<&str>) -> Outcome<String> {
    let manifest = &package.manifest;
    let dependencies = manifest.dependencies.iter().map(|dependency| dependency_summary(package, dependency));
    let platforms = manifest.platforms.iter();
    let platforms =
        platforms.map(|platform| json!({ "name": platform["platformName"], "version": platform["version"] }));
    let tools_version = manifest.tools_version.to_string();
    let summary = json!({
        "name": manifest.name, "manifest_display_name": manifest.name, "path": package.folder.to_string_lossy(),
        "tools_version": tools_version.strip_suffix(".0").unwrap_or(&tools_version),
        "platforms": platforms.collect::<Value>(),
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
