//! What one module shows of itself to another.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const TOOLS: &str = r"
public struct Tool { public init() {} }
@_spi(Lab) public func experiment() {}
@_spi(Lab) extension Tool { public func calibrate() {} }
extension Int { public var sharpened: Int { self } }
public func * (tool: Tool, count: Int) -> Int { count }
public func first<Items: Collection>(of items: Items = [1]) -> Items.Element? { items.first }
public protocol Drawable { func draw() }
@MainActor public struct Screen: @MainActor Drawable { public func draw() {} }
";

/// Checks files that may import `Tools`. Errors must be on just the lines that end in `// error: TEXT`.
#[track_caller]
fn check(flags: &[&str], files: &[&str]) {
    let folder = TempDir::new().unwrap();
    let apusc =
        |args: &[&str]| Command::new(env!("CARGO_BIN_EXE_apusc")).args(args).current_dir(&folder).output().unwrap();
    fs::write(folder.path().join("Tools.swift"), TOOLS).unwrap();
    assert!(apusc(&["-emit-module", "-parse-as-library", "-module-name", "Tools", "Tools.swift"]).status.success());

    let names: Vec<String> = (0..files.len()).map(|index| format!("file{index}.swift")).collect();
    let mut args = [&["-typecheck", "-parse-as-library", "-I", "."], flags].concat();
    let mut expected = Vec::new();
    for (name, text) in names.iter().zip(files) {
        fs::write(folder.path().join(name), text).unwrap();
        args.push(name);
        expected.extend(
            (1..)
                .zip(text.lines())
                .filter_map(|(number, line)| Some((format!("{name}:{number}:"), line.split_once("// error: ")?.1))),
        );
    }
    let output = String::from_utf8(apusc(&args).stderr).unwrap();
    let errors: Vec<&str> =
        output.lines().filter(|line| line.starts_with("file") && line.contains(": error: ")).collect();
    assert_eq!(errors.len(), expected.len(), "{output}");
    for (error, (position, text)) in errors.into_iter().zip(expected) {
        assert!(error.starts_with(&position) && error.contains(text), "{output}");
    }
}

#[test]
fn spi_needs_its_group_imported() {
    let with = "@_spi(Lab) import Tools\nfunc a() { experiment(); Tool().calibrate() }";
    let without = "import Tools\nfunc b() { experiment() } // error: experiment\nfunc c() { Tool().calibrate() } // error: calibrate";
    check(&[], &[with, without]);
}

#[test]
fn an_import_limits_what_may_be_exposed() {
    let internal = "internal import Tools\nfunc a(_ tool: Tool) {}\npublic func b(_ tool: Tool) {} // error: imported with less access";
    let inlined =
        "package import Tools\n@inlinable public func c() { _ = 1.sharpened } // error: not imported as public";
    check(&["-package-name", "shop"], &[internal, inlined]);
    let plain = "import Tools\npublic func a(_ tool: Tool) {} // error: imported with less access";
    check(
        &["-enable-upcoming-feature", "InternalImportsByDefault"],
        &[plain, "public import Tools\npublic func b(_ tool: Tool) {}"],
    );
}

#[test]
fn members_leak_between_files_unless_asked_not_to() {
    let importer = "import Tools\nlet tool = Tool()\nlet a = 1.sharpened + tool * 2";
    check(&[], &[importer, "let b = 1.sharpened\nlet c = tool * 2 // error: "]);
    check(
        &["-enable-upcoming-feature", "MemberImportVisibility"],
        &[importer, "let b = 1.sharpened // error: sharpened"],
    );
}

#[test]
fn defaults_and_isolated_conformances_cross_modules() {
    let text = "import Tools\nlet a: Int? = first()\nfunc b(_ screen: Screen) -> any Drawable { screen } // error: is isolated";
    check(&["-swift-version", "6"], &[text]);
}

#[test]
fn existential_any_asks_for_the_keyword() {
    let text = "import Tools\nfunc a(_ first: any Drawable, _ second: some Drawable) {}\nfunc b(_ all: [Drawable]) {} // error: write 'any Drawable'";
    check(&["-enable-upcoming-feature", "ExistentialAny", "-warnings-as-errors"], &[text]);
}

#[test]
fn a_scoped_import_reexports_just_its_declaration() {
    let other = "func a(_: Tool) {}\nfunc b(_: any Drawable) {} // error: cannot find type 'Drawable'";
    check(&[], &["@_exported import struct Tools.Tool", other]);
}
