//! `apus test`, with both test libraries.

use std::fs;

use expect_test::expect_file;

use crate::world::World;

/// Without the times and core dumps, which vary.
fn timeless(output: &str) -> String {
    let line = |line: &str| match line.split_once(" seconds") {
        Some((before, after)) => {
            let start = before.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
            format!("{}{}\n", start.trim_end_matches(" (").trim_end_matches(" in "), after.trim_start_matches(')'))
        }
        None => line.replace(" (core dumped)", "") + "\n",
    };
    output.lines().map(line).collect()
}

#[test]
fn tests_are_found_run_chosen_and_reported() {
    let world = World::new();
    world.manifest("app", r#"targets: [.target(name: "Core"), .testTarget(name: "Checks", dependencies: ["Core"])]"#);
    world.write("app/Sources/Core/Core.swift", "func double(_ number: Int) -> Int { number * 2 }");
    world.write("app/Tests/Checks/Classic.swift", include_str!("classic_tests.swift"));
    world.write("app/Tests/Checks/Modern.swift", include_str!("modern_tests.swift"));

    let all = world.apus("test --xunit-output results.xml");
    assert_eq!(all.status.code(), Some(1));
    expect_file!["tests.out"].assert_eq(&timeless(&world.scrub(&all.stdout)));
    let xml = fs::read_to_string(world.path("app/results.xml")).unwrap();
    assert!(xml.contains(r#"<testcase classname="Checks.Classic" name="testFails""#), "{xml}");
    assert!(xml.contains("(&#34;4&#34;) is not equal to (&#34;5&#34;)"), "{xml}");

    assert_eq!(
        world.succeed("test list --filter Classic/.*s$ --skip Fails|Traps"),
        "Checks.Classic/testSkips\nChecks.Classic/testWaits\n"
    );
    let summary = |output: String| timeless(output.lines().last().unwrap());
    let passing = "--skip [Ff]ails|Traps";
    assert_eq!(
        summary(world.succeed(&format!("test --parallel {passing}"))),
        summary(world.succeed(&format!("test -c release {passing}")))
    );
}
