//! Builds that overlap, are killed, or follow SwiftPM's.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::world::World;

fn app_with_a_dependency() -> World {
    let world = World::new();
    world.publish("Base", "1.0.0", None);
    world.app(r#".package(url: "$WORLD/Base", from: "1.0.0")"#, r#""Base""#, "import Base\nprint(base)");
    world
}

#[test]
fn two_builds_at_once_take_turns() {
    let world = app_with_a_dependency();
    let start = || world.command("run").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let outputs = [start(), start(), start()].map(|build| build.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.stdout == b"1.0.0\n"), "{outputs:?}");
    let compilations = outputs.iter().filter(|output| world.scrub(&output.stderr).contains("Compiling Base"));
    assert_eq!(compilations.count(), 1);
}

#[test]
fn a_build_killed_at_any_step_is_finished_by_the_next() {
    let world = app_with_a_dependency();
    for step in ["Fetching", "Resolved", "Compiling Base", "[2/"] {
        let mut build = world.command("build").stderr(Stdio::piped()).process_group(0).spawn().unwrap();
        let mut progress = BufReader::new(build.stderr.take().unwrap()).lines().map_while(Result::ok);
        if progress.any(|line| line.contains(step)) {
            // The compiler or git dies with it.
            Command::new("sh").arg("-c").arg(format!("kill -KILL -{}", build.id())).status().unwrap();
        }
        build.wait().unwrap();
    }
    assert_eq!(world.succeed("run"), "1.0.0\n");
    assert_eq!(world.steps(), [""; 0]);
}

#[test]
fn swiftpm_s_pins_and_files_are_left_as_they_are() {
    let world = app_with_a_dependency();
    world.succeed("package resolve");
    let ours = world.scrub(&fs::read(world.path("app/Package.resolved")).unwrap());
    let revision = ours.lines().find(|line| line.contains("revision")).unwrap();
    world.publish("Base", "1.1.0", None);
    let state = format!(r#""state": {{ "branch": null, {revision} "version": "1.0.0" }}"#);
    let formats = [
        format!(
            r#"{{"object": {{"pins": [{{"package": "Base", "repositoryURL": "$WORLD/Base", {state}}}]}}, "version": 1}}"#
        ),
        format!(
            r#"{{"originHash": "00", "pins": [{{"identity": "base", "kind": "localSourceControl", "location": "$WORLD/Base", {state}}}], "version": 3}}"#
        ),
    ];
    let theirs = [".build/checkouts/Base/file", ".build/repositories/Base-1/file", ".build/workspace-state.json"];
    theirs.iter().for_each(|file| world.write(&format!("app/{file}"), "theirs"));
    for resolved in formats {
        world.write("app/Package.resolved", &resolved);
        world.succeed("package reset");
        assert_eq!(world.succeed("run"), "1.0.0\n");
        assert_eq!(world.scrub(&fs::read(world.path("app/Package.resolved")).unwrap()), resolved);
    }
    assert!(theirs.iter().all(|file| fs::read(world.path(&format!("app/{file}"))).unwrap() == b"theirs"));
}
