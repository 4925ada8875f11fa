//! The command lines of `apusc` and `apus`.

mod project;

use project::Project;
use std::fs;
use std::path::Path;
use std::process::Command;

const APUSC: &str = env!("CARGO_BIN_EXE_apusc");
const APUS: &str = env!("CARGO_BIN_EXE_apus");

impl Project {
    #[track_caller]
    fn fail(&self, program: &str, args: &[&str]) -> String {
        let output = self.run(program, args);
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }
}

#[test]
fn a_script_gets_its_arguments() {
    let project = Project::new(&[("echo.swift", "#!/usr/bin/env apus\nprint(CommandLine.arguments)")]);
    assert_eq!(project.succeed(APUS, &["-O", "echo.swift", "a b", "-o"]), "[\"echo.swift\", \"a b\", \"-o\"]\n");
}

#[test]
fn the_output_and_the_module_are_named_after_the_source() {
    let project = Project::new(&[("shapes.swift", "struct Dot {}\nprint([Dot()])")]);
    project.succeed(APUSC, &["shapes.swift"]);
    assert_eq!(project.succeed("shapes", &[]), "[shapes.Dot()]\n");
}

#[test]
fn several_files_make_one_module() {
    let project =
        Project::new(&[("main.swift", "#if LOUD\nprint(greeting)\n#endif"), ("words.swift", "let greeting = \"hi\"")]);
    project
        .succeed(APUSC, &["words.swift", "main.swift", "-DLOUD", "-wmo", "-swift-version", "6", "-Osize", "-o", "app"]);
    assert_eq!(project.succeed("app", &[]), "hi\n");
}

#[test]
fn an_object_links_later_and_statically() {
    let project = Project::new(&[("app.swift", "@main struct App { static func main() { print(2.0.squareRoot()) } }")]);
    project.succeed(APUSC, &["-c", "-parse-as-library", "app.swift"]);
    project.succeed(APUSC, &["app.o", "-static-executable", "-L", ".", "-lm", "-Xlinker", "-s", "-o", "app"]);
    assert_eq!(project.succeed("app", &[]), "1.4142135623730951\n");
}

#[test]
fn each_stage_can_be_shown() {
    let project = Project::new(&[(
        "a.swift",
        "func twice(_ n: Int) -> Int { n * 2 }\nprint(twice(CommandLine.arguments.count))",
    )]);
    for stage in ["-dump-parse", "-dump-ast", "-emit-silgen", "-emit-sil", "-emit-ir", "-emit-assembly"] {
        assert!(project.succeed(APUSC, &[stage, "a.swift"]).contains("twice"), "{stage}");
    }
    assert_eq!(project.succeed(APUSC, &["-typecheck", "a.swift"]), "");
    assert_eq!(fs::read_dir(&project.0).unwrap().count(), 1);
}

#[test]
fn an_error_shows_its_source_and_keeps_the_old_output() {
    let project = Project::new(&[("bad.swift", "let n = 1\nprint(m)\n"), ("bad", "earlier")]);
    let errors = project.fail(APUSC, &["bad.swift"]);
    assert!(errors.starts_with("bad.swift:2:7: error: ") && errors.contains("print(m)"), "{errors}");
    assert_eq!(fs::read_to_string(project.0.path().join("bad")).unwrap(), "earlier");
}

#[test]
fn a_failed_link_keeps_the_old_output() {
    let project = Project::new(&[("a.swift", "print(1)"), ("a", "earlier")]);
    assert!(project.fail(APUSC, &["a.swift", "-lnowhere"]).contains("nowhere"));
    assert_eq!(fs::read_to_string(project.0.path().join("a")).unwrap(), "earlier");
}

#[test]
fn bad_command_lines_name_the_fault() {
    let project = Project::new(&[("a.swift", "print(1)")]);
    let cases: [(&[&str], &str); 6] = [
        (&["a.swift", "-frobnicate"], "unknown argument: '-frobnicate'"),
        (&["a.swift", "-o"], "missing argument value for '-o'"),
        (&["a.swift", "-o", "a.swift"], "would overwrite 'a.swift'"),
        (&["a.swift", "-swift-version", "3"], "invalid value '3'"),
        (&["missing.swift"], "cannot read 'missing.swift'"),
        (&[], "no input files"),
    ];
    for (args, expected) in cases {
        let errors = project.fail(APUSC, args);
        assert!(errors.contains(expected), "{errors}");
    }
}

#[test]
fn files_work_as_editors_save_them() {
    let project = Project::new(&[(
        "mon café.swift",
        "\u{feff}let text = \"\"\"\r\n  a\r\n  b\r\n  \"\"\"\r\nprint(text.utf8.count)\r\n",
    )]);
    assert_eq!(project.succeed(APUS, &["mon café.swift"]), "3\n");
}

#[test]
fn a_file_in_another_encoding_is_refused_at_its_first_such_byte() {
    let project = Project::new(&[]);
    fs::write(project.0.path().join("a.swift"), b"print(1)\nlet caf\xe9 = 2\n").unwrap();
    let errors = project.fail(APUSC, &["a.swift"]);
    assert!(errors.starts_with("a.swift:2:8: error: the file is not valid UTF-8"), "{errors}");
}

#[test]
fn unchecked_builds_wrap_where_others_trap() {
    let project = Project::new(&[("a.swift", "print(\"before\")\nprint(UInt8(CommandLine.arguments.count) + 255)")]);
    let trapped = project.run(APUS, &["-O", "a.swift"]);
    assert_eq!(trapped.stdout, b"before\n");
    assert!(String::from_utf8_lossy(&trapped.stderr).contains("a.swift:2"));
    assert!(project.run(APUS, &["-Ounchecked", "a.swift"]).status.success());
}

#[test]
fn the_shell_completes_commands_and_flags() {
    let complete = |words: &str| {
        let script = format!(
            "source \"$0\"; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _apus \"${{COMP_WORDS[0]}}\" \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[*]}}\""
        );
        let completions = concat!(env!("CARGO_MANIFEST_DIR"), "/../../packaging/completions/apus.bash");
        let folder = Path::new(env!("CARGO_BIN_EXE_apus")).parent().unwrap();
        let output = Command::new("bash").args(["-c", &script, completions]).current_dir(folder).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(complete("./apus b"), "build\n");
    assert_eq!(complete("./apus package res"), "reset resolve\n");
    assert_eq!(complete("./apus build -c r"), "release\n");
    assert_eq!(complete("./apus build --show"), "--show-bin-path\n");
    assert_eq!(complete("./apusc -Oun"), "-Ounchecked\n");
}

#[test]
fn arguments_can_come_from_a_file() {
    let project = Project::new(&[
        ("my main.swift", "#if LOUD\nprint(1)\n#endif"),
        ("flags", "'my main.swift'\n-D LOUD -o app\n"),
    ]);
    project.succeed(APUSC, &["@flags", "-target", "x86_64-unknown-linux-gnu", "-j4"]);
    assert_eq!(project.succeed("app", &[]), "1\n");
    assert!(project.fail(APUSC, &["@flags", "-target", "arm64-apple-macosx"]).contains("only builds for x86_64 Linux"));
}
