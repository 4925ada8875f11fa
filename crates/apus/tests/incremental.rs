//! After any series of edits, an incremental build of a package behaves like a clean one.

use std::fs;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

const MANIFEST: &str = r#"// swift-tools-version:6.0
import PackageDescription
let package = Package(name: "Layers", targets: [
  .target(name: "Base"), .target(name: "Middle", dependencies: ["Base"]),
  .executableTarget(name: "App", dependencies: ["Middle"]),
])
"#;

/// Each choice changes something that another module compiles in: a body, a layout, a table or a default.
fn sources([body, fields, case, default, overload, mistake]: [usize; 6]) -> [(&'static str, Option<String>); 5] {
    let fields: String =
        (0..fields).map(|n| format!("  public var extra{n} = {n}\n  open func method{n}() {{}}\n")).collect();
    let cases: String = (0..=case).rev().map(|n| format!("  case c{n}\n")).collect();
    let base = format!(
        "open class Shape {{\n{fields}  public var sides = 3\n  public init() {{}}\n  open func area() -> Int {{ {body} }}\n}}
        public enum Kind: CaseIterable {{\n{cases}}}
        public func scaled<T: Numeric>(_ value: T, by factor: T = {default}) -> T {{ value * factor }}\n"
    );
    let middle = "@_exported import Base
        public final class Square: Shape { public override func area() -> Int { super.area() + scaled(sides) } }
        public func describe<T>(_ value: T) -> String { \"generic\" }\n";
    let main =
        "import Middle\nprint(Square().area(), Kind.allCases, describe(1), Mirror(reflecting: Shape()).children.count)";
    [
        ("Base/Shape.swift", Some(base)),
        ("Base/Mistake.swift", (mistake == 0).then(|| "let broken: Int = \"text\"".to_owned())),
        ("Middle/Square.swift", Some(middle.to_owned())),
        (
            "Middle/More.swift",
            (overload < 2).then(|| "public func describe(_: Int) -> String { \"exact\" }".to_owned()),
        ),
        ("App/main.swift", Some(main.to_owned())),
    ]
}

/// Every file keeps one time, as after edits within one tick of the clock.
fn write_package(folder: &Path, choices: [usize; 6]) {
    fs::write(folder.join("Package.swift"), MANIFEST).unwrap();
    for (name, text) in sources(choices) {
        let path = folder.join("Sources").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        _ = fs::remove_file(&path);
        if let Some(text) = text {
            fs::write(&path, text).unwrap();
            fs::File::open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
    }
}

/// None if it does not build.
fn run(folder: &Path) -> Option<String> {
    let output = Command::new(env!("CARGO_BIN_EXE_apus")).args(["run", "-q"]).current_dir(folder).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

#[test]
fn modules_are_built_again_when_a_header_outside_the_package_changes() {
    let (package, system) =
        (tempfile::tempdir().unwrap(), tempfile::Builder::new().prefix("my headers").tempdir().unwrap());
    let (package, header) = (package.path(), system.path().join("limit.h"));
    write_package(package, [1; 6]);
    let manifest = MANIFEST
        .replace(r#"name: "Base")"#, r#"name: "Base", dependencies: ["CLimit"]), .systemLibrary(name: "CLimit")"#);
    fs::write(package.join("Package.swift"), manifest).unwrap();
    fs::create_dir(package.join("Sources/CLimit")).unwrap();
    fs::write(package.join("Sources/CLimit/module.modulemap"), format!("module CLimit {{ header {header:?} }}"))
        .unwrap();
    fs::write(package.join("Sources/Base/Limit.swift"), "import CLimit\npublic let limit = LIMIT").unwrap();
    fs::write(package.join("Sources/App/main.swift"), "import Middle\nprint(limit)").unwrap();
    for limit in [1, 22] {
        fs::write(&header, format!("#define LIMIT {limit}\n")).unwrap();
        assert_eq!(run(package), Some(format!("{limit}\n")));
    }
}

#[test]
fn seeded_edits_give_what_a_clean_build_gives() {
    let (mut random, mut choices, edited) = (Rng::with_seed(3), [1; 6], tempfile::tempdir().unwrap());
    for _ in 0..16 {
        choices[random.usize(..6)] = random.usize(..4);
        let clean = tempfile::tempdir().unwrap();
        [&edited, &clean].into_iter().for_each(|folder| write_package(folder.path(), choices));
        let expected = run(clean.path());
        assert_eq!(expected.is_some(), choices[5] != 0, "{choices:?}");
        assert_eq!(run(edited.path()), expected, "{choices:?}");
    }
}
