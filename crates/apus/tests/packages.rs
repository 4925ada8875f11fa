//! `apus build`, `run`, `test` and `package`, and C interoperation, on packages and git repositories made for each test.

#[path = "packages/robustness.rs"]
mod robustness;
#[path = "packages/targets.rs"]
mod targets;
#[path = "packages/testing.rs"]
mod testing;
#[path = "packages/world.rs"]
mod world;

use std::fs;

use expect_test::expect;
use world::World;

#[test]
fn a_new_package_runs_and_is_described() {
    let world = World::new();
    fs::create_dir(world.path("app")).unwrap();
    world.succeed("package init --type executable");
    assert_eq!(world.succeed("run -c release"), "Hello, world!\n");
    assert!(world.path("app/.build/release/app").is_file());
    expect![[r#"
        Name: app
        Manifest display name: app
        Path: $WORLD/app
        Tools version: 6.2
        Products:
            Name: app
            Targets: app
            Type: executable
        Targets:
            Name: app
            C99name: app
            Module type: SwiftTarget
            Path: Sources/app
            Product memberships: app
            Sources: main.swift
            Type: executable
    "#]]
    .assert_eq(&world.succeed("package describe"));
    world.succeed("package clean");
    assert!(!world.path("app/.build/release").is_symlink());
    expect![[r#"
        error: '$WORLD/app' already has a Package.swift
    "#]]
    .assert_eq(&world.fail("package init"));
}

#[test]
fn only_what_changed_is_built_again() {
    let world = World::new();
    world
        .manifest("app", r#"targets: [.target(name: "Core"), .executableTarget(name: "app", dependencies: ["Core"])]"#);
    world.write("app/Sources/Core/Core.swift", "public let answer = 1");
    world.write("app/Sources/app/main.swift", "import Core\nprint(answer, CommandLine.arguments.dropFirst())");
    // SwiftPM's link is replaced, and its files are left alone.
    world.write("app/.build/x86_64-unknown-linux-gnu/debug/app", "theirs");
    std::os::unix::fs::symlink("x86_64-unknown-linux-gnu/debug", world.path("app/.build/debug")).unwrap();
    assert_eq!(world.steps(), ["Compiling Core", "Compiling and linking app"]);
    assert_eq!(world.steps(), [""; 0]);
    world.write("app/.build/debug/app", "truncated");
    assert_eq!(world.steps(), ["Compiling and linking app"]);
    world.write("app/Sources/Core/Core.swift", "public let answer = 2");
    assert_eq!(world.succeed("run app -c x"), "2 [\"-c\", \"x\"]\n");
    assert_eq!(fs::read(world.path("app/.build/x86_64-unknown-linux-gnu/debug/app")).unwrap(), b"theirs");
}

#[test]
fn versions_are_solved_pinned_and_updated() {
    let world = World::new();
    for version in ["1.0.0", "v1.1.0", "1.2.0-beta", "2.0.0"] {
        world.publish("Base", version, None);
    }
    world.publish("Mid", "1.0.0", Some(("Base", "from: \"1.0.0\"")));
    world.publish("Mid", "1.1.0", Some(("Base", "from: \"2.0.0\"")));
    let packages =
        r#".package(url: "$WORLD/Mid", from: "1.0.0"), .package(url: "$WORLD/Base", .upToNextMajor(from: "1.0.0"))"#;
    world.app(packages, r#""Mid", "Base""#, "import Mid\nimport Base\nprint(mid, base)");
    assert_eq!(world.succeed("run"), "1.0.0 v1.1.0\n");
    let resolved = world.scrub(&fs::read(world.path("app/Package.resolved")).unwrap());
    expect![[r#"
        {
          "pins" : [
            {
              "identity" : "base",
              "kind" : "localSourceControl",
              "location" : "$WORLD/Base",
              "state" : {
                "version" : "1.1.0"
              }
            },
            {
              "identity" : "mid",
              "kind" : "localSourceControl",
              "location" : "$WORLD/Mid",
              "state" : {
                "version" : "1.0.0"
              }
            }
          ],
          "version" : 3
        }
    "#]]
    .assert_eq(
        &resolved
            .lines()
            .filter(|line| !line.contains("revision") && !line.contains("originHash"))
            .flat_map(|line| [line, "\n"])
            .collect::<String>(),
    );

    world.publish("Base", "1.3.0", None);
    world.succeed("package reset");
    assert_eq!(world.succeed("run --force-resolved-versions"), "1.0.0 v1.1.0\n");
    world.succeed("package update base");
    // With everything pinned and fetched, the repositories are not needed.
    fs::rename(world.path("Base"), world.path("Moved")).unwrap();
    assert_eq!(world.succeed("run"), "1.0.0 1.3.0\n");
    fs::rename(world.path("Moved"), world.path("Base")).unwrap();

    world.app(&packages.replacen("1.0.0", "1.1.0", 1), "", "");
    expect![[r#"
        error: the versions of the dependencies cannot all be met:
        Because mid >=1.1.0, <2.0.0 depends on base >=2.0.0, <3.0.0 and app depends on mid >=1.1.0, <2.0.0, app depends on base >=2.0.0, <3.0.0.
        And because app depends on base >=1.0.0, <2.0.0, app is forbidden.
    "#]].assert_eq(&world.fail("build"));
}

#[test]
fn branches_override_versions_and_mirrors_replace_locations() {
    let world = World::new();
    world.publish("Base", "1.0.0", None);
    world.publish("Mid", "1.0.0", Some(("Base", "exact: \"1.0.0\"")));
    world.publish("Base", "tip", None);
    let mirror = r#"{"object": [{"original": "$WORLD/gone/Mid.git", "mirror": "$WORLD/Mid"}], "version": 1}"#;
    world.write("app/.swiftpm/configuration/mirrors.json", mirror);
    let packages =
        r#".package(url: "$WORLD/gone/Mid.git", from: "1.0.0"), .package(url: "$WORLD/Base", branch: "main")"#;
    world.app(packages, r#""Mid", "Base""#, "import Base\nprint(base)");
    assert_eq!(world.succeed("run"), "tip\n");
}

#[test]
fn traits_and_embedded_resources() {
    let world = World::new();
    let targets = r#"targets: [.executableTarget(name: "app", resources: [.embedInCode("hi.txt")])]"#;
    world.manifest(
        "app",
        &format!(
            r#"traits: ["Loud", .trait(name: "Rude", enabledTraits: ["Loud"]), .default(enabledTraits: [])], {targets}"#
        ),
    );
    world.write("app/Sources/app/hi.txt", "hi");
    world.write(
        "app/Sources/app/main.swift",
        "#if Loud\nprint(\"loud\")\n#else\nprint(PackageResources.hi_txt)\n#endif",
    );
    assert_eq!(world.succeed("run"), "[104, 105]\n");
    assert_eq!(world.succeed("run --traits Rude"), "loud\n");
}

#[test]
fn faulty_manifests_are_explained() {
    let world = World::new();
    world.write("app/Sources/A/A.swift", "");
    world.write("app/Sources/B/B.swift", "");
    let manifests = [
        r#"targets: [.target(name: "A", dependencies: ["B"]), .target(name: "B", dependencies: ["A"])]"#,
        r#"targets: [.target(name: "A", dependencies: ["Missing"])]"#,
        r#"targets: [.target(name: "Absent"), .target(name: "B")]"#,
        r#"targets: [.target(name: "A", path: "../elsewhere")]"#,
        r#"targets: [.target(name: "../A")]"#,
        r#"targets: [.target(name: "A", dependencies: ["B"]), .macro(name: "B")]"#,
        r#"dependencies: [.package(url: "--bare", from: "1.0.0")]"#,
    ];
    let explain = |contents: &&str| {
        world.manifest("app", contents);
        world.fail("build")
    };
    let mut errors: String = manifests.iter().map(explain).collect();
    world.write("app/Package.swift", "// swift-tools-version:7.0");
    errors += &world.fail("build");
    expect![[r#"
        error: targets depend on one another in a circle: A -> B -> A
        error: the target 'A' needs 'Missing', which is neither a target nor the product of a dependency
        error: the sources of the target 'Absent' should be in '$WORLD/app/Sources/Absent'
        error: the path '../elsewhere' is outside the package 'app'
        error: cannot use '$WORLD/app/Package.swift': "../A" cannot be the name of a target
        error: the build needs the macro target 'B', and those are not supported yet
        error: '--bare' is not the location of a repository
        error: '$WORLD/app/Package.swift' needs Swift tools version 7.0.0, and Apus supports 4.0 to 6.2
    "#]]
    .assert_eq(&errors);
}

#[test]
fn c_targets_share_their_types_with_each_other_and_with_swift() {
    let world = World::new();
    let targets = r#".target(name: "CShapes"), .target(name: "CDraw", dependencies: ["CShapes"])"#;
    world.manifest("app", &format!(r#"targets: [{targets}, .executableTarget(name: "app", dependencies: ["CDraw"])]"#));
    world.write(
        "app/Sources/CShapes/include/shapes.h",
        "#pragma once
        #define SIDES (2 << 1)
        typedef struct { double weight; float lean; } tilted;
        typedef union { float one; float two[2]; } floats;
        struct __attribute__((packed)) tight { char tag; int value; };
        struct flags { _Bool on : 1; int delta : 5; unsigned long wide : 40; union { short s; char c; }; };
        typedef enum __attribute__((flag_enum)) { EdgeTop = 1, EdgeLeft = 2 } Edge;",
    );
    world.write(
        "app/Sources/CDraw/include/draw.h",
        "#include <stdio.h>
        #include <shapes.h>
        extern int calls;
        static inline float total(tilted t, floats f) { return t.weight + t.lean + f.two[1]; }
        long report(FILE *file, struct tight t, struct flags f, Edge edges, int (*twice)(int));",
    );
    world.write(
        "app/Sources/CDraw/draw.c",
        r#"#include "draw.h"
        int calls;
        long report(FILE *file, struct tight t, struct flags f, Edge edges, int (*twice)(int)) {
            calls++;
            fprintf(file, "%d %d %d %d %d\n", twice(t.value), f.on, f.delta, f.s, edges);
            return f.wide;
        }"#,
    );
    world.write(
        "app/Sources/app/main.swift",
        "import CShapes
        import CDraw
        var bits = flags()
        (bits.on, bits.delta, bits.wide, bits.s) = (true, -7, 1 << 39, 9)
        calls = 10
        print(report(stdout, tight(tag: 1, value: 21), bits, [.top, .left]) { $0 * 2 }, calls, bits.delta)
        print(total(tilted(weight: 1, lean: 2), floats(two: (0, 4))), SIDES, MemoryLayout<tight>.size, MemoryLayout<tilted>.size)",
    );
    for configuration in ["debug", "release"] {
        assert_eq!(world.succeed(&format!("run -c {configuration}")), "42 1 -7 9 3\n549755813888 11 -7\n7.0 4 5 16\n");
    }
    world.write("app/Sources/CShapes/include/shapes.h", "int broken(");
    assert!(world.fail("build").contains("error"));
}

#[test]
fn imports_and_access_stop_where_they_should() {
    let world = World::new();
    let targets = r#"targets: [.target(name: "Inner"), .target(name: "Kit", dependencies: ["Inner"])]"#;
    world.manifest("kit", &format!(r#"products: [.library(name: "Kit", targets: ["Kit"])], {targets}"#));
    world.write("kit/Sources/Inner/Inner.swift", "package func shared() {}\npublic struct Part {}");
    world.write("kit/Sources/Kit/Kit.swift", "import Inner\npublic func offered() { shared() }\nfunc own() {}");
    world.app(
        r#".package(path: "../kit")"#,
        r#".product(name: "Kit", package: "kit")"#,
        "import Kit\nimport Inner\noffered()\nown()\nshared()",
    );
    world.write("app/Sources/app/Other.swift", "import Kit\nfunc take(_ part: Part) {}");
    let errors = world.scrub(&world.apus("build").stderr);
    let located = errors.lines().filter_map(|line| line.strip_prefix("$WORLD/app/Sources/app/"));
    expect![[r#"
        Other.swift:2:19: error: cannot find type 'Part' in scope
        Other.swift:2:19: note: add 'import Inner' to this file
        main.swift:4:1: error: cannot find 'own' in scope
        main.swift:5:1: error: cannot find 'shared' in scope
    "#]]
    .assert_eq(&located.flat_map(|line| [line, "\n"]).collect::<String>());
}

#[test]
fn result_builders_cross_modules() {
    let world = World::new();
    world
        .manifest("app", r#"targets: [.target(name: "Sums"), .executableTarget(name: "app", dependencies: ["Sums"])]"#);
    world.write(
        "app/Sources/Sums/Sums.swift",
        "@resultBuilder public enum Sum<T: Numeric> { public static func buildBlock(_ all: T...) -> T { all.reduce(0, +) } }
        public func total<T: Numeric>(from start: T, @Sum<T> _ terms: () -> T) -> T { start + terms() }
        public protocol Bill { @Sum<Int> var amount: Int { get } }",
    );
    world.write(
        "app/Sources/app/main.swift",
        "import Sums\nstruct Lunch: Bill { var amount: Int { 3; 4 } }\nprint(total(from: 1) { 2; Lunch().amount })",
    );
    assert_eq!(world.succeed("run -c release"), "10\n");
}
