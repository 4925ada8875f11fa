//! A debug build after an edit redoes little, and gives a program that behaves like one built from nothing.

mod project;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use project::Project;

const APUSC: &str = env!("CARGO_BIN_EXE_apusc");

/// Each `«a|b»` is a choice, of something that code in another file was compiled with.
const FILES: [(&str, &str); 5] = [
    (
        "values.swift",
        r#"«|
        »«|private func helper() -> Int { 3 }»
        public let limit = «1|2|[1, 2, 3].count»
        @_transparent public func inlined() -> Int { «4|5» }
        public func hidden() -> some CustomStringConvertible { «6|"six"|[6.5]» }
        public func wait() async -> Int { «|await Task.yield();» return 7 }
        public func take(_ list: «|consuming» [Int]) -> Int { «list.count|Set(list).count|list.reduce(0, +)» }
        public func fallback<T>(_ value: T = «8|"eight"») -> T { value }
        public func fail(_ index: Int) -> Int { [0][index] }
        public func local() -> Any { «9|struct Local { var x = 9 }; return Local()|var x: Int { 10 }; return x» }"#,
    ),
    (
        "types.swift",
        r#"«|
        »public struct Pair: Equatable { «public var a = 1, b = 2|public var b = 2, a = 1|public var a = 1, c = 0.5, b = 2»; public init() {} }
        public enum Side: CaseIterable { case «left, right|right, left|left, middle, right» }
        public class Base { «|private func early() {};» public func name() -> String { "base" }; public init() {} }
        «|private class Secret: Base { override func name() -> String { "secret" } }»
        public protocol Named { var name: String { get } }
        extension Named { public var name: String { "default" } }
        extension Pair: Named { «|public var name: String { "pair" }» }
        public struct Split { var «(a, _)|(_, a)|a» = (1, 2); «private var (c, d) = (3, 4)|private var c = 5, d = 6» }
        @resultBuilder enum Sum { static func buildBlock(_ a: Int, _ b: Int) -> Int { a + b } }
        @resultBuilder enum Product { static func buildBlock(_ a: Int, _ b: Int) -> Int { a * b } }
        struct Built { @«Sum|Product» var value: Int }
        public struct Watched { public var list = [1] { didSet { print(«0|oldValue») } }; public init() {} }"#,
    ),
    (
        "uses.swift",
        r#"public func report() async {
          var (pair, watched) = (Pair(), Watched())
          pair.b += limit + inlined()
          watched.list.append(2)
          print(Split(other: 0), Built { 3; 4 })
          print(pair, hidden(), await wait(), take([1, 1, 4]), fallback(), local(), Side.right, Side.allCases)
          print(Base().name(), (pair as any Named).name, [pair].contains(Pair()), choose(1))
        }
        extension Split { init(other: Int) {} }
        func choose<T>(_: T) -> String { "any" }"#,
    ),
    ("more.swift", r#"«|func choose(_: Int) -> String { "int" }|private func choose(_: Int) -> String { "mine" }»"#),
    (
        "main.swift",
        r#"import Library
        var total = limit + inlined()
        await report()
        print(hidden(), await wait(), take([2, 2]), Pair().b, Side.left, «total|["k": total]», outside())
        print(fail(1))"#,
    ),
];
const OTHER: &str = "prefix operator √
    prefix func √(value: Int) -> Int { value }
    func outside() -> Int { «0|MainActor.assumeIsolated { √total }» }";

fn write(project: &Project, choices: &[usize]) {
    let mut choices = choices.iter();
    for (name, template) in FILES.into_iter().chain([("other.swift", OTHER)]) {
        let choose = |(index, part): (usize, &'static str)| {
            let options: Vec<_> = part.split('|').collect();
            if index % 2 == 0 { part } else { options[choices.next().unwrap() % options.len()] }
        };
        project.write(name, &template.split(['«', '»']).enumerate().map(choose).collect::<String>());
    }
}

/// What the program prints, and then where it traps.
fn behaviour(project: &Project, flags: &[&str]) -> [String; 2] {
    let library =
        ["values.swift", "types.swift", "uses.swift", "more.swift", "-module-name", "Library", "-emit-module"];
    project.succeed(APUSC, &[&library, flags].concat());
    project.succeed(APUSC, &[&["main.swift", "other.swift", "-I", ".", "-o", "app"], flags].concat());
    let output = project.run("app", &[]);
    let trap = String::from_utf8(output.stderr).unwrap().lines().next().unwrap().to_owned();
    [String::from_utf8(output.stdout).unwrap(), trap]
}

#[test]
fn seeded_edits_give_what_a_clean_build_gives() {
    let count = FILES.iter().map(|(_, text)| text.matches('«').count()).sum::<usize>() + 1;
    let (mut random, mut choices) = (Rng::with_seed(1), vec![0; count]);
    let (edited, clean) = (Project::new(&[]), Project::new(&[]));
    let mut order: Vec<usize> = (0..3 * count).map(|step| step % count).collect();
    random.shuffle(&mut order);
    for choice in order {
        choices[choice] += 1;
        [&edited, &clean].into_iter().for_each(|project| write(project, &choices));
        let expected = behaviour(&clean, &[]);
        assert!(expected[1].contains("values.swift"), "{expected:?}");
        assert_eq!(behaviour(&edited, &["-build-cache", "cache"]), expected, "{choices:?}");
    }
}

fn objects(project: &Project) -> BTreeSet<PathBuf> {
    let folders =
        fs::read_dir(project.path("cache")).unwrap().filter_map(|entry| entry.unwrap().path().read_dir().ok());
    folders.flatten().map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some()).collect()
}

/// Its warnings.
fn build(project: &Project) -> String {
    let output = project.run(APUSC, &["main.swift", "a.swift", "b.swift", "-g", "-build-cache", "cache", "-o", "app"]);
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn three_files() -> Project {
    let (a, b) = ("func a() -> Int { 1 }", "func b() -> Int { let unused = 0; return 2 }");
    Project::new(&[("main.swift", "print(a(), b())"), ("a.swift", a), ("b.swift", b)])
}

#[test]
fn an_edit_to_a_body_checks_and_compiles_that_file_alone() {
    let project = three_files();
    assert!(build(&project).contains("'unused'"));
    let before = objects(&project);
    project.write("a.swift", "private func ten() -> Int { 10 }\nfunc a() -> Int { ten() }");
    assert_eq!(build(&project), "");
    assert_eq!(objects(&project).difference(&before).count(), 1);
    assert_eq!(objects(&project).len(), before.len());
    assert_eq!(project.succeed("app", &[]), "10 2\n");
}

#[test]
fn an_edit_to_a_body_leaves_importers_alone_and_reaches_the_program() {
    let tool = "import Base\npublic func twice() -> Int { 2 * base() }\nprint(\"the tool's own\")";
    let project =
        Project::new(&[("tool/main.swift", tool), ("main.swift", "import Tool\nprint([1].map { $0 + twice() })")]);
    let compile = |args: &[&str]| project.succeed(APUSC, &[args, &["-I", ".", "-build-cache", "cache"]].concat());
    let build = |base: &str| {
        project.write("base.swift", base);
        compile(&["base.swift", "-module-name", "Base", "-emit-module"]);
        compile(&["tool/main.swift", "-module-name", "Tool", "-emit-module"]);
        compile(&["main.swift", "-o", "app"]);
        (project.succeed("app", &[]), fs::read(project.path("Tool.swiftmodule")).unwrap())
    };
    let (_, first) = build("public func base() -> Int { 1 }");
    // With no objects left, the top-level code has to come from the program's module file.
    objects(&project).into_iter().for_each(|object| fs::remove_file(object).unwrap());
    assert!(build("public func base() -> Int { 5 }") == ("[11]\n".to_owned(), first.clone()));
    let (printed, revised) = build("public func base(_ value: Int = 7) -> Int { value }");
    assert!(printed == "[15]\n" && revised != first);
    project.write("main.swift", "import Tool\nprint(twice())");
    assert_eq!(build("public func base() -> Int { 1 }").0, "2\n");
    project.write("main.swift", "import Tool\nprint(-twice())");
    assert_eq!(build("public func base() -> Int { 1 }").0, "-2\n");

    for base in ["public func base() -> Int8 { 1 }", "import Glibc\npublic func base() -> Int { Int(getpid()) }"] {
        project.write("base.swift", base);
        compile(&["base.swift", "-module-name", "Base", "-emit-module"]);
        let stale = project.run(APUSC, &["main.swift", "-I", ".", "-build-cache", "cache", "-o", "app"]);
        assert!(String::from_utf8(stale.stderr).unwrap().contains("module 'Tool' is stale"));
    }
}

#[test]
fn kept_code_gives_no_stale_line_for_a_global() {
    let project = three_files();
    project.write("a.swift", "func a() -> Int { shared }");
    for lines in ["\n", "\n\n\n"] {
        project.write("b.swift", &format!("func b() -> Int {{ 2 }}{lines}var shared = Int.random(in: 1...2)"));
        build(&project);
    }
    let info = project.succeed("readelf", &["--debug-dump=info", "app"]);
    let entries = info.split("Abbrev Number").filter(|entry| entry.contains(": shared\n"));
    let lines = entries.flat_map(str::lines).filter(|line| line.contains("DW_AT_decl_line"));
    let known: Vec<_> = lines.filter_map(|line| line.rsplit(' ').next()).filter(|&number| number != "0").collect();
    assert_eq!(known, ["4"]);
}

#[test]
fn damaged_objects_and_a_changed_executable_are_made_again() {
    let project = three_files();
    build(&project);
    for damaged in objects(&project).into_iter().chain([project.path("app")]) {
        fs::write(damaged, "damaged").unwrap();
        build(&project);
        assert_eq!(project.succeed("app", &[]), "1 2\n");
    }
}

#[test]
fn kept_code_that_nothing_reaches_does_not_stop_the_link() {
    let project = three_files();
    project.write("b.swift", "@_silgen_name(\"two\") func two() -> Int\nfunc b() -> Int { two() }");
    project.write("two.c", "long two(void) { return 2; }");
    project.succeed("cc", &["-c", "two.c"]);
    project.succeed(APUSC, &["main.swift", "a.swift", "b.swift", "two.o", "-g", "-build-cache", "cache", "-o", "app"]);
    project.write("main.swift", "print(a())");
    build(&project);
    assert_eq!(project.succeed("app", &[]), "1\n");
}
