//! `apus package init`: the files of a new package.

use std::path::Path;

use crate::arguments::Arguments;
use crate::failure::{Failure, Outcome, fail};
use crate::graph::module_name;
use crate::workspace;

pub(crate) fn create(arguments: &Arguments) -> Outcome<()> {
    let folder = arguments.package_path.as_deref().unwrap_or(Path::new("."));
    let folder = std::path::absolute(folder).map_err(Failure::cannot("use", folder))?;
    if folder.join("Package.swift").exists() {
        fail!("'{}' already has a Package.swift", folder.display());
    }
    let name =
        arguments.name.clone().unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into_owned());
    if !name.starts_with(char::is_alphanumeric)
        || name.contains(|character: char| "/\"\\".contains(character) || character.is_control())
    {
        fail!("{name:?} cannot be the name of a package; give one with --name");
    }
    let module = module_name(&name);
    let (contents, mut files) = match arguments.kind.as_deref().unwrap_or("library") {
        "library" => (
            format!(
                ",\n    products: [\n        .library(name: \"{name}\", targets: [\"{name}\"])\n    ],\n    targets: [\n        \
                 .target(name: \"{name}\"),\n        .testTarget(name: \"{name}Tests\", dependencies: [\"{name}\"]),\n    ]"
            ),
            vec![
                (
                    format!("Sources/{name}/{module}.swift"),
                    "public func greeting() -> String {\n    \"Hello, world!\"\n}\n".to_owned(),
                ),
                (
                    format!("Tests/{name}Tests/{module}Tests.swift"),
                    format!(
                        "import Testing\n@testable import {module}\n\n@Test func greets() {{\n    #expect(greeting() == \"Hello, world!\")\n}}\n"
                    ),
                ),
            ],
        ),
        "executable" => (
            format!(",\n    targets: [\n        .executableTarget(name: \"{name}\")\n    ]"),
            vec![(format!("Sources/{name}/main.swift"), "print(\"Hello, world!\")\n".to_owned())],
        ),
        "empty" => (String::new(), Vec::new()),
        other => fail!("'{other}' is not a type of package; use 'library', 'executable' or 'empty'"),
    };
    let manifest = format!(
        "// swift-tools-version: 6.2\nimport PackageDescription\n\nlet package = Package(\n    name: \"{name}\"{contents}\n)\n"
    );
    files
        .extend([(".gitignore".to_owned(), "/.build\n/.swiftpm\n".to_owned()), ("Package.swift".to_owned(), manifest)]);
    for (path, text) in files.iter().filter(|(path, _)| !folder.join(path).exists()) {
        workspace::write(&folder.join(path), text.as_bytes())?;
        eprintln!("Created {path}");
    }
    Ok(())
}
