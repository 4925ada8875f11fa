//! `apus explain`, on `explain/costs.swift`.

mod project;

use project::Project;
use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

const APUS: &str = env!("CARGO_BIN_EXE_apus");
const APUSC: &str = env!("CARGO_BIN_EXE_apusc");
const COSTS: &str = include_str!("explain/costs.swift");

impl Project {
    fn costs() -> Self {
        Self::new(&[("costs.swift", COSTS)])
    }

    #[track_caller]
    fn explain(&self, args: &[&str]) -> String {
        self.succeed(APUS, &[&["explain"], args].concat())
    }

    #[track_caller]
    fn objects(&self, args: &[&str]) -> Vec<Value> {
        self.explain(&[&["--json"], args].concat()).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

fn line_of(code: &str) -> usize {
    COSTS.lines().position(|line| line.contains(code)).unwrap() + 1
}

/// The sites of a kind on the line that has `code`.
fn at<'s>(sites: &'s [Value], code: &str, kind: &str) -> Vec<&'s Value> {
    sites.iter().filter(|site| site["line"] == line_of(code) && site["kind"] == kind).collect()
}

fn sum<'s>(sites: impl IntoIterator<Item = &'s Value>, field: &str) -> u64 {
    sites.into_iter().map(|site| site[field].as_u64().unwrap()).sum()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no '{part}' in:\n{text}"));
}

#[test]
fn each_kind_of_cost_is_found_with_its_reason() {
    let sites = Project::costs().objects(&["costs.swift", "--all"]);
    for (code, kind, removed, words) in [
        ("keep(Node(index))", "allocation", false, "the global 'nodes'"),
        ("var copy = numbers", "retain", false, "a copy of '[Int]'"),
        ("keep(Node(index))", "allocation", false, "costs.swift:23: it is passed to 'keep(_:)"),
        ("nodes.append(node)", "allocation", false, "reserveCapacity"),
        ("var copy = numbers", "atomic", false, "once a second thread runs"),
        ("steps[index % 2]", "dynamic_call", false, "may call the closure at costs.swift:11"),
        ("shapes.append(Wide())", "box", false, "'Wide' does not fit"),
        ("copy[0] = 9", "copy", false, "copy every element"),
        ("func nest", "unspecialized", false, "nest too deeply"),
        ("total.withLock", "lock", false, "is shared: it reaches the global 'total'"),
        ("func slowly", "async_frame", false, "the parameter 'label: String'"),
        ("peek(Node(index))", "allocation", true, "on the stack"),
    ] {
        let found = at(&sites, code, kind);
        let fits = |site: &&Value| site["removed"] == removed && site.to_string().contains(words);
        assert!(found.iter().any(fits), "no {kind} with '{words}' at '{code}' in {found:#?}");
    }
}

#[test]
fn the_text_annotates_the_lines_of_one_function() {
    let text = Project::costs().explain(&["costs.swift", "--function", "changedCopy"]);
    assert_has(
        &text,
        &["costs.swift: changedCopy(_:)", "|     copy[0] = 9", "^ allocation and copy: ", "change it in place"],
    );
    assert!(!text.contains("nodes") && !text.contains("removed"), "{text}");
}

#[test]
fn counts_go_to_the_lines_that_cause_them() {
    let project = Project::costs();
    let sites = project.objects(&["costs.swift", "--run", "--", "1000"]);
    let count = |code, kind| sum(at(&sites, code, kind), "count");
    assert_eq!(count("keep(Node(index))", "allocation"), 1000);
    assert_eq!(count("peek(Node(index))", "allocation"), 0);
    assert_eq!(count("steps[index % 2]", "dynamic_call"), 1000);
    assert_eq!(count("shapes.append(Wide())", "box"), 7);
    assert_eq!(count("copy[0] = 9", "copy"), 1);
    assert_eq!(count("total.withLock", "lock"), 2);
    assert_eq!(count("func slowly", "async_frame"), 1);

    let trapped = project.run(APUS, &["explain", "costs.swift", "--run", "--", "13"]);
    assert_has(&String::from_utf8_lossy(&trapped.stderr), &["unlucky", "the counts go up to that point"]);
    assert_has(&String::from_utf8_lossy(&trapped.stdout), &["13  dynamic call at costs.swift", "In all: "]);
    assert_eq!(trapped.status.code(), Some(1));
}

#[test]
fn counts_add_up_to_the_totals_of_the_same_run() {
    let output = Project::costs().run(APUS, &["explain", "costs.swift", "--json", "--run", "-runtime-stats"]);
    let (sites, printed) = (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap());
    let sites: Vec<Value> = sites.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_adds_up(&sites, printed.lines().find(|line| line.starts_with('{')).unwrap().as_bytes());
}

#[test]
fn counting_by_site_changes_no_total() {
    // One task, so that both runs do the same.
    let project = Project::new(&[(
        "costs.swift",
        &COSTS.replace("Task.detached { await slowly(\"label\") }.value", "slowly(\"a\")"),
    )]);
    let sites = project.objects(&["costs.swift", "--run", "--", "100"]);
    let totals = project.run(APUS, &["-O", "-runtime-stats", "costs.swift", "100"]).stderr;
    assert_adds_up(&sites, &totals);
}

#[track_caller]
fn assert_adds_up(sites: &[Value], totals: &[u8]) {
    let totals: Value = serde_json::from_slice(totals).unwrap();
    for (kind, total) in [
        ("allocation", "heap_allocations"),
        ("retain", "retains"),
        ("atomic", "atomic_operations"),
        ("lock", "lock_operations"),
        ("dynamic_call", "dynamic_calls"),
        ("async_frame", "async_frames"),
    ] {
        assert_eq!(sum(sites.iter().filter(|site| site["kind"] == kind), "count"), totals[total], "{kind}");
    }
}

#[test]
fn a_layout_shows_padding_and_a_better_order() {
    let project = Project::costs();
    expect_test::expect![[r#"
        Padded: size 40, stride 40, alignment 8

            offset  size
          a      0     1  flag: Bool
          .      1     7  (padding)
          b      8     8  number: Int
          c     16     1  other: Bool
          .     17     7  (padding)
          d     24    16  name: String  -> text of more than 15 bytes

                 0  |a.......|bbbbbbbb|c.......|dddddddd|
                32  |dddddddd|

        fix: in the order number, name, flag, other, each takes 32 bytes rather than 40.
    "#]]
    .assert_eq(&project.explain(&["costs.swift", "--layout", "Padded"]));
    let layout = &project.objects(&["costs.swift", "--layout", "(a: Node?, [String: any Shape], any Shape)"])[0];
    assert_eq!((&layout["size"], &layout["fields"][2]["offset"]), (&json!(56), &json!(16)));
}

#[test]
fn the_parts_of_an_executable_add_up() {
    let project = Project::costs();
    let parts = project.objects(&["costs.swift", "--size"]);
    project.succeed(APUSC, &["-O", "costs.swift"]);
    assert_eq!(sum(&parts, "bytes"), fs::metadata(project.0.path().join("costs")).unwrap().len());
    let keep = parts.iter().find(|part| part["name"].as_str().unwrap().starts_with("keep(_:)")).unwrap();
    assert_eq!((&keep["group"], &keep["reason"]), (&json!("code of module costs"), &json!("used by fill(_:)")));
}

#[test]
fn a_package_is_explained_across_its_modules() {
    let manifest = r#"// swift-tools-version: 5.9
        import PackageDescription
        let package = Package(name: "P", targets: [.target(name: "Lib"), .executableTarget(name: "App", dependencies: ["Lib"])])"#;
    let project = Project::new(&[
        ("Package.swift", manifest),
        (
            "Sources/Lib/Lib.swift",
            "public var lists: [[Int]] = []\npublic func add(_ n: Int) {\n  lists.append([n])\n}\n",
        ),
        ("Sources/App/main.swift", "import Lib\nfor n in 0..<50 { add(n) }\nprint(lists.count)\n"),
    ]);
    let is_literal = |site: &Value| site["file"] == "Sources/Lib/Lib.swift" && site["kind"] == "allocation";
    assert!(project.objects(&["--run"]).iter().any(|site| is_literal(site) && site["count"] == 50));
    assert!(project.objects(&["--target", "Lib"]).iter().any(is_literal));
}

#[test]
fn bad_command_lines_name_the_fault() {
    let project = Project::new(&[("a.swift", "struct Pair<A, B> {}\nprint(1)")]);
    let cases: [(&[&str], &str); 7] = [
        (&["--function", "missing"], "no function named 'missing'"),
        (&["--layout", "Missing"], "no type named 'Missing'"),
        (&["--layout", "Pair<Int>"], "needs a type for each of <A, B>"),
        (&["--layout", "[Int; print(2)"], "expected ']'"),
        (&["--size", "--run"], "do not go with"),
        (&["--html", "a.swift"], "would overwrite"),
        (&["--", "1"], "need --run"),
    ];
    for (args, expected) in cases {
        let output = project.run(APUS, &[&["explain", "a.swift"], args].concat());
        assert_eq!(output.status.code(), Some(1));
        assert_has(&String::from_utf8_lossy(&output.stderr), &[expected]);
    }
}

/// Opens the page with `explain/visit.js` added, which uses it and leaves what it saw in the title.
#[test]
fn the_page_works_in_a_browser() {
    let project = Project::costs();
    project.explain(&["costs.swift", "--run", "--html", "page.html", "--", "1000"]);
    let (folder, visit) = (project.0.path(), include_str!("explain/visit.js"));
    let page = fs::read_to_string(folder.join("page.html")).unwrap();
    fs::write(folder.join("page.html"), page.replace("</body>", &format!("<script>{visit}</script></body>"))).unwrap();
    let (profile, address) = ("--user-data-dir=profile", format!("file://{}/page.html", folder.display()));
    let mut args = vec!["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"];
    args.extend(["--disable-component-update", "--disable-sync", "--disable-quic", profile, "--dump-dom", &address]);
    // Chromium's sandbox does not start for root.
    args.extend((fs::metadata(folder).unwrap().uid() == 0).then_some("--no-sandbox"));
    let document = project.succeed(&std::env::var("CHROMIUM").unwrap_or("chromium".into()), &args);
    let title = document.split_once("<title>").unwrap().1.split_once("</title>").unwrap().0;
    let seen: Value = serde_json::from_str(title).unwrap_or_else(|_| panic!("the title is '{title}'"));
    let bytes = |field: &str| serde_json::from_value::<Vec<u8>>(seen[field].clone()).unwrap();

    assert_eq!(String::from_utf8(bytes("firstLine")).unwrap(), COSTS.lines().next().unwrap());
    assert_eq!((&seen["images"], &seen["requests"]), (&json!(0), &json!(0)));
    assert_eq!(seen["heat"], json!({"plain": "", "hot": "1,000", "isTinted": true}));
    let counts = |field: &str| serde_json::from_value::<Vec<u64>>(seen[field].clone()).unwrap();
    assert!(counts("descending").len() > 10 && counts("descending").iter().rev().is_sorted());
    assert!(counts("ascending").is_sorted() && counts("ascending").last() == counts("descending").first());
    assert_eq!(seen["kinds"], json!(["dynamic call"]));
    assert_has(seen["function"].as_str().unwrap(), &["fill(_:)"]);
    assert_eq!(seen["calls"], json!({"sil": true, "ir": true, "assembly": true}));
}
