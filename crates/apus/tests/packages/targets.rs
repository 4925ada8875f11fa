//! The kinds of manifests, targets and resources.

use std::fs;
use std::process::Command;

use expect_test::{expect, expect_file};

use crate::world::World;

#[test]
fn each_tools_version_has_its_own_spellings_and_language_mode() {
    let world = World::new();
    world.write(
        "app/Sources/app/main.swift",
        "#if swift(>=6)\nprint(6)\n#elseif swift(>=5)\nprint(5)\n#elseif swift(>=4.2)\nprint(4.2)\n#else\nprint(4)\n#endif",
    );
    let manifests = [
        ("4.0", r#"targets: [.target(name: "app")], swiftLanguageVersions: [3, 4]"#, "4"),
        ("4.2", r#"targets: [.target(name: "app", dependencies: [])]"#, "4.2"),
        (
            "5.0",
            r#"platforms: [.macOS(.v10_14)], targets: [.target(name: "app")], swiftLanguageVersions: [.v4_2]"#,
            "4.2",
        ),
        ("5.9", r#"targets: [.executableTarget(name: "app", packageAccess: false)]"#, "5"),
        ("6.0", r#"targets: [.executableTarget(name: "app", swiftSettings: [.swiftLanguageMode(.v5)])]"#, "5"),
        (
            "6.2",
            r#"targets: [.executableTarget(name: "app", swiftSettings: [.defaultIsolation(MainActor.self)])]"#,
            "6",
        ),
    ];
    let source = |version, contents| {
        format!(
            "// swift-tools-version:{version}\nimport PackageDescription\nlet package = Package(name: \"app\", {contents})"
        )
    };
    for (version, contents, mode) in manifests {
        world.write("app/Package.swift", &source(version, contents));
        assert_eq!(world.succeed("run"), format!("{mode}\n"), "tools version {version}");
    }
    world.write("app/Package.swift", "// swift-tools-version:6.9");
    world.write("app/Package@swift-5.9.swift", &source("5.9", manifests[3].1));
    assert_eq!(world.succeed("run"), "5\n");
}

/// The expected text is SwiftPM's, with its spacing changed.
#[test]
fn a_manifest_is_dumped_in_swiftpm_s_form() {
    let world = World::new();
    world.write("app/Package.swift", include_str!("everything.swift"));
    expect_file!["everything.json"].assert_eq(&world.succeed("package dump-package"));
}

#[test]
fn system_libraries_cxx_and_bundles() {
    let world = World::new();
    world.manifest(
        "app",
        r#"targets: [
            .systemLibrary(name: "CMath"), .target(name: "Words", cxxSettings: [.define("TIMES", to: "3")]),
            .executableTarget(name: "app", dependencies: ["CMath", "Words"], resources: [.copy("Kept"), .process("Flat")]),
        ], cxxLanguageStandard: .cxx17"#,
    );
    world
        .write("app/Sources/CMath/module.modulemap", "module CMath [system] { header \"shim.h\" link \"m\" export * }");
    world.write(
        "app/Sources/CMath/shim.h",
        "#include <math.h>\nstatic inline double bessel(double x) { return j0(x); }",
    );
    world.write(
        "app/Sources/Words/include/words.h",
        "#ifdef __cplusplus\nextern \"C\"\n#endif\nint repeated_length(const char *word);",
    );
    world.write(
        "app/Sources/Words/words.cpp",
        r#"#include "words.h"
        #include <string>
        #include <string_view>
        int repeated_length(const char *word) {
            std::string all;
            for (int i = 0; i < TIMES; i++) all += std::string_view(word);
            try { throw all; } catch (std::string &caught) { return caught.size(); }
        }"#,
    );
    world.write("app/Sources/app/Kept/deep/a.txt", "kept");
    world.write("app/Sources/app/Flat/deep/b.txt", "flat");
    std::os::unix::fs::symlink("nowhere", world.path("app/Sources/app/dangling")).unwrap();
    world.write(
        "app/Sources/app/main.swift",
        r#"import CMath
        import Foundation
        import Words
        let urls = [Bundle.module.url(forResource: "a", withExtension: "txt", subdirectory: "Kept/deep"), Bundle.module.url(forResource: "b", withExtension: "txt")]
        print(bessel(0), repeated_length("four"), try urls.map { try String(contentsOf: $0!, encoding: .utf8) })"#,
    );
    assert_eq!(world.succeed("run"), "1.0 12 [\"kept\", \"flat\"]\n");
    fs::write(world.path("app/Sources/app/Flat/deep/b.txt"), "new").unwrap();
    assert_eq!(world.succeed("run"), "1.0 12 [\"kept\", \"new\"]\n");
}

#[test]
fn dependents_choose_traits_and_cannot_rename_modules() {
    let world = World::new();
    world.manifest(
        "kit",
        r#"products: [.library(name: "Kit", targets: ["Kit"])], traits: ["Red", "Blue", .default(enabledTraits: ["Red"])],
        targets: [.target(name: "Kit", swiftSettings: [.define("COLD", .when(traits: ["Blue"]))])]"#,
    );
    world.write(
        "kit/Sources/Kit/Kit.swift",
        "public func show() {\n#if Red\nprint(\"red\")\n#endif\n#if Blue && COLD\nprint(\"blue\")\n#endif\n}",
    );
    let product = r#".product(name: "Kit", package: "kit")"#;
    for (traits, shown) in
        [("[.defaults]", "red\n"), (r#"["Blue"]"#, "blue\n"), (r#"[.defaults, "Blue"]"#, "red\nblue\n")]
    {
        world.app(&format!(r#".package(path: "../kit", traits: {traits})"#), product, "import Kit\nshow()");
        assert_eq!(world.succeed("run"), shown);
    }
    world.app(r#".package(path: "../kit")"#, &product.replace(')', r#", moduleAliases: ["Kit": "Set"])"#), "");
    expect![[r#"
        error: the target 'app' renames modules with 'moduleAliases', which is not supported yet
    "#]]
    .assert_eq(&world.fail("build"));
}

#[test]
fn static_and_dynamic_products_export_to_c() {
    let world = World::new();
    world.manifest(
        "app",
        r#"products: [.library(name: "Fixed", type: .static, targets: ["Sums"]), .library(name: "Loaded", type: .dynamic, targets: ["Sums"])],
        targets: [.target(name: "Sums")]"#,
    );
    world.write(
        "app/Sources/Sums/Sums.swift",
        "@_cdecl(\"sum_to\") public func sum(to n: Int32) -> Int32 { (0...n).reduce(0, +) }",
    );
    world.write("main.c", "int sum_to(int);\nint main(void) { return sum_to(4); }");
    world.succeed("build");
    for library in ["libFixed.a", "libLoaded.so"] {
        let (library, program) = (world.path("app/.build/debug").join(library), world.path("program"));
        let mut link = Command::new("cc");
        assert!(
            link.arg(world.path("main.c")).arg(library).args(["-lm", "-o"]).arg(&program).status().unwrap().success()
        );
        assert_eq!(Command::new(&program).status().unwrap().code(), Some(10));
    }
}
