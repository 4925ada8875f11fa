//! What gdb and backtraces show of a program.

use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

const APUSC: &str = env!("CARGO_BIN_EXE_apusc");

const AWAITS: &str = r#"func pick<T>(_ items: [T], at index: Int, or fallback: T) -> T {
        return items[index]
    }
    func leaf(_ start: Int) async -> Int {
        let label = "declared before the await"
        var count = start
        await Task.yield()
        count += 1
        return pick([1, 2, 3], at: count, or: label.count)
    }
    @inline(never) func middle() async -> Int {
        await Task.yield()
        return await leaf(5) + 1
    }
    @inline(never) func descend(_ depth: Int) -> Int { depth < 0 ? 0 : descend(depth + 1) ^ descend(depth + 2) }
    if CommandLine.arguments.count > 1 { print(descend(1)) }
    print(await middle())
"#;

struct Program(TempDir);

impl Program {
    #[track_caller]
    fn build(source: &str, flags: &[&str]) -> Self {
        let program = Self(tempfile::tempdir().unwrap());
        fs::write(program.0.path().join("main.swift"), source).unwrap();
        let output = program.run(Command::new(APUSC).args(flags).args(["-sil-verify-all", "main.swift"]));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        program
    }

    fn run(&self, command: &mut Command) -> Output {
        command.current_dir(&self.0).output().unwrap()
    }

    /// What the program says as it fails, without the folder of its source.
    fn failure(&self, args: &[&str], setting: &str) -> String {
        let output = self.run(Command::new(self.0.path().join("main")).args(args).env("SWIFT_BACKTRACE", setting));
        assert_eq!(output.status.code(), None);
        String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", self.0.path().display()), "")
    }

    fn gdb(&self, script: &[&str]) -> String {
        let mut gdb = Command::new("gdb");
        gdb.args(["-batch", "-nx", "-iex", "set auto-load safe-path /", "main"]);
        let output = self.run(gdb.args(script.iter().flat_map(|command| ["-ex", command])));
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
    }
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no '{part}' in:\n{text}")).1);
}

#[test]
fn gdb_stops_steps_and_prints() {
    let swift = r#"struct Point { var x: Int; var y: Double }
        indirect enum Tree { case leaf, node(Tree, String), one(Point) }
        final class Link { var value = 1; var next: Link? }
        func inspect(_ numbers: [Int], into total: inout Int) {
            let tree = Tree.node(.one(Point(x: -3, y: 1.5)), "longer than fifteen bytes")
            let first = numbers.first, link = Link()
            let ages = ["Ada": 36], odd: Set = [7], small: Any = Point(x: 1, y: 2), large: Any = (1, 2, 3, 4)
            let failure: any Error = Failure.code(4), step = { (n: Int) in n + 1 }
            total += link.value
            print(tree, first as Any, ages, odd, small, large, failure, step(1))
        }
        enum Failure: Error { case code(Int), other }
        var total = 40
        inspect([1, 2, 3], into: &total)
    "#;
    let script = [
        "break inspect",
        "break main.swift:9",
        "run",
        "backtrace",
        "continue",
        "next",
        "info args",
        "info locals",
        "print *link",
    ];
    let session = Program::build(swift, &["-g"]).gdb(&script);
    for expected in [
        "inspect (numbers=3 values = {...}, total=40) at main.swift:5",
        "top_level_code () at main.swift:14",
        "numbers = 3 values = {1, 2, 3}",
        r#"tree = .node = {_0 = .one = {_0 = {x = -3, y = 1.5}}, _1 = "longer than fifteen bytes"}"#,
        "first = 1",
        "total = 41",
        r#"ages = 1 pairs = {["Ada"] = 36}"#,
        "odd = 1 values = {7}",
        "small = (Point) {x = 1, y = 2}",
        "{_0 = 1, _1 = 2, _2 = 3, _3 = 4}",
        "failure = (Failure) .code = {_0 = 4}",
        "step = inspect(_:into:).closure1",
        "{value = 1, next = nil}",
    ] {
        assert_in_order(&session, &[expected]);
    }
}

#[test]
fn gdb_sees_generic_values_and_through_awaits() {
    let script = ["break pick", "run", "info args", "backtrace", "up", "info locals"];
    let session = Program::build(AWAITS, &["-g"]).gdb(&script);
    assert_in_order(&session, &["items = 3 values = {1, 2, 3}", "index = 6", "fallback = (Int) 25"]);
    assert_in_order(&session, &["leaf (start=5) at main.swift:9", "awaited in middle()", "at main.swift:13"]);
    assert_in_order(&session, &["count = 6", r#"label = "declared before the await""#]);
}

#[test]
fn gdb_sees_generic_values_after_an_await() {
    let swift = "func twice<T>(_ first: T) async -> [T] {
            await Task.yield()
            let all = [first], second = first
            await Task.yield()
            return all + [second]
        }
        print(await twice(2.5))";
    let session = Program::build(swift, &["-g"]).gdb(&["break 5", "run", "info args", "info locals"]);
    assert_in_order(&session, &["first = (Double) 2.5", "second = (Double) 2.5", "all = 1 values = {2.5}"]);
}

#[test]
fn a_trap_lists_its_calls_and_awaits() {
    let program = Program::build(AWAITS, &["-g"]);
    let expected = [
        "Fatal error: Index out of range\nBacktrace:\n",
        "  pick(_:at:or:) at main.swift:2:",
        "  leaf(_:) at main.swift:9:",
        "  awaited in middle() at main.swift:13",
        "at main.swift:17",
    ];
    assert_in_order(&program.failure(&[], ""), &expected);
    assert!(program.failure(&[], "enable=no").ends_with("Index out of range\n"));
    let optimized = Program::build(AWAITS, &["-O", "-g"]).failure(&[], "");
    assert_in_order(&optimized, &["Backtrace:\n", "at main.swift:2:", "  awaited in ", "at main.swift:17"]);
}

#[test]
fn a_stack_overflow_says_so() {
    for level in ["-Onone", "-O"] {
        let failure = Program::build(AWAITS, &[level]).failure(&["descend"], "");
        assert_in_order(&failure, &["Fatal error: Stack overflow\nBacktrace:\n  descend(_:) (at least "]);
        assert!(failure.lines().count() < 5, "{failure}");
    }
}

#[test]
fn backtraces_keep_a_small_program_small() {
    let program = Program::build(r#"print("Hello")"#, &["-O", "-Xlinker", "-s"]);
    let bytes = fs::metadata(program.0.path().join("main")).unwrap().len();
    assert!(bytes < 400_000, "{bytes}");
}
