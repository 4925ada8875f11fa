//! A target's settings, as flags for each tool.

use std::process::Command;

use crate::arguments::Configuration;
use crate::failure::{Outcome, fail};
use crate::graph::Module;
use crate::layout::inside;
use crate::manifest::{Setting, SettingKind, Tool};
use crate::traits::Environment;

const LANGUAGE_MODES: [&str; 4] = ["6", "5", "4.2", "4"];

fn applicable<'m>(module: &'m Module, environment: &Environment, tool: Tool) -> Outcome<Vec<&'m Setting>> {
    let settings = module.target.settings.iter();
    let settings: Vec<_> =
        settings.filter(|s| s.tool == tool && environment.holds(&s.condition, module.package_position)).collect();
    let is_versioned = module.package.pin.as_ref().is_some_and(|pin| pin.state.version.is_some());
    if is_versioned && settings.iter().any(|setting| setting.kind == SettingKind::UnsafeFlags) {
        fail!("the target '{}' has unsafe flags, so its package cannot be a dependency by version", module.target.name);
    }
    Ok(settings)
}

fn value(setting: &Setting) -> &str {
    setting.values.first().map_or("", String::as_str)
}

pub(crate) fn swift_flags(module: &Module, environment: &Environment) -> Outcome<Vec<String>> {
    let manifest = &module.package.manifest;
    let mut mode = match &manifest.swift_language_versions {
        Some(listed) => match LANGUAGE_MODES
            .into_iter()
            .find(|mode| listed.iter().any(|version| version.trim_end_matches(".0") == *mode))
        {
            Some(newest) => newest,
            None => fail!("the package '{}' supports none of the language modes 4, 4.2, 5 and 6", manifest.name),
        },
        None => manifest.tools_version.language_mode(),
    };
    let is_fetched = module.package.pin.is_some();
    let mut flags: Vec<&str> = vec!["-module-name", &module.name, "-DSWIFT_PACKAGE"];
    flags.extend(match environment.configuration {
        Configuration::Debug => &["-Onone", "-g", "-DDEBUG"][..],
        Configuration::Release => &["-O"],
    });
    flags.extend(module.target.package_access.then_some(["-package-name", &manifest.name]).into_iter().flatten());
    flags.extend(is_fetched.then_some("-suppress-warnings"));
    flags.extend(environment.enabled_traits(module.package_position).flat_map(|name| ["-D", name]));
    for setting in applicable(module, environment, Tool::Swift)? {
        match (setting.kind, value(setting)) {
            (SettingKind::Define, name) => flags.extend(["-D", name]),
            (SettingKind::UnsafeFlags, _) => flags.extend(setting.values.iter().map(String::as_str)),
            (SettingKind::EnableUpcomingFeature, name) => flags.extend(["-enable-upcoming-feature", name]),
            (SettingKind::EnableExperimentalFeature, "StrictConcurrency" | "StrictConcurrency=complete") => {
                flags.extend(["-enable-upcoming-feature", "StrictConcurrency"]);
            }
            (SettingKind::EnableExperimentalFeature, name) => flags.extend(["-enable-experimental-feature", name]),
            (SettingKind::SwiftLanguageMode, chosen) => mode = chosen,
            (SettingKind::DefaultIsolation, actor @ "MainActor") => flags.extend(["-default-isolation", actor]),
            (SettingKind::TreatAllWarnings, "error") if !is_fetched => flags.push("-warnings-as-errors"),
            (SettingKind::InteroperabilityMode, "Cxx") => {
                fail!("the target '{}' imports C++, which is not supported", module.target.name)
            }
            _ => {}
        }
    }
    Ok(flags.into_iter().chain(["-swift-version", mode]).map(str::to_owned).collect())
}

/// For `Tool::C` or `Tool::Cxx`.
pub(crate) fn c_flags(module: &Module, environment: &Environment, tool: Tool) -> Outcome<Vec<String>> {
    let mut flags = Vec::new();
    for setting in applicable(module, environment, tool)? {
        let value = value(setting);
        match setting.kind {
            SettingKind::Define => flags.extend(["-D".to_owned(), value.to_owned()]),
            SettingKind::HeaderSearchPath => {
                flags.push(format!("-I{}", inside(module.package, &module.layout.folder, value)?.display()))
            }
            SettingKind::UnsafeFlags => flags.extend(setting.values.iter().cloned()),
            SettingKind::TreatAllWarnings if value == "error" && module.package.pin.is_none() => {
                flags.push("-Werror".to_owned())
            }
            _ => {}
        }
    }
    // A C compiler reads an argument that starts with `@` as a file of further arguments.
    if let Some(pair) = flags.windows(2).find(|pair| pair[0] == "-D" && pair[1].starts_with('@')) {
        fail!("'{}' in the target '{}' is not the name of a macro", pair[1], module.target.name);
    }
    Ok(flags)
}

pub(crate) fn linker_flags(module: &Module, environment: &Environment) -> Outcome<Vec<String>> {
    let flags = applicable(module, environment, Tool::Linker)?.into_iter().flat_map(|setting| match setting.kind {
        SettingKind::LinkedLibrary if !value(setting).is_empty() => vec![format!("-l{}", value(setting))],
        SettingKind::UnsafeFlags => setting.values.clone(),
        _ => Vec::new(),
    });
    Ok(flags.chain(pkg_config(module, "--libs", &["-l", "-L"])).collect())
}

/// The flags of a system library that start with one of `allowed`. A library that pkg-config does not know may still
/// be where the compiler looks, so that is only a warning.
pub(crate) fn pkg_config(module: &Module, query: &str, allowed: &[&str]) -> Vec<String> {
    let Some(name) = &module.target.pkg_config else { return Vec::new() };
    let output =
        Command::new("pkg-config").args([query, "--", name]).output().ok().filter(|output| output.status.success());
    if output.is_none() && query == "--cflags" {
        let apt = module.target.providers.iter().flatten().filter_map(|provider| provider.get("apt"));
        let packages = apt.flatten().flatten().map(String::as_str).collect::<Vec<_>>().join(" ");
        let advice = if packages.is_empty() { packages } else { format!("; try 'apt-get install {packages}'") };
        eprintln!(
            "warning: pkg-config does not find '{name}', which the target '{}' needs{advice}",
            module.target.name
        );
    }
    let text = output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    text.split_whitespace()
        .filter(|flag| allowed.iter().any(|start| flag.starts_with(start)))
        .map(str::to_owned)
        .collect()
}
