//! Valid programs, slightly damaged, must build or get a located error: never a crash, a hang or an internal error.
//!
//! `APUS_MUTANTS="FIRST COUNT FOLDER"` tries those seeds on the programs in a folder, instead of a few on the examples.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

const CPU_SECONDS: u32 = 20;
const INSERTIONS: &[&str] = &[
    "?",
    "!",
    ".",
    "&",
    "()",
    "[]",
    "{ }",
    "<T>",
    "...",
    "_",
    "$0",
    "\\",
    "nil",
    "self",
    "Self",
    "super",
    "init",
    ".self",
    ".Type",
    "some",
    "any",
    "each",
    "repeat",
    "try",
    "await",
    "async",
    "throws",
    "inout",
    "static",
    "mutating",
    "lazy",
    "weak",
    "indirect",
    "override",
    "consuming",
    "borrowing",
    "consume",
    "isolated",
    "sending",
    "~Copyable",
    "@escaping",
    "@autoclosure",
    "@MainActor",
    "let",
    "var",
    "return",
    "where",
    "as",
    "is",
    "Never",
    "Any",
    "Void",
];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    TypeName,
    Word,
    Space,
    Symbol,
}

fn kind(first: char) -> Kind {
    match first {
        _ if first.is_uppercase() => Kind::TypeName,
        _ if first.is_alphanumeric() || first == '_' => Kind::Word,
        _ if first.is_whitespace() => Kind::Space,
        _ => Kind::Symbol,
    }
}

fn mutate(source: &str, random: &mut Rng) -> String {
    if random.u8(..4) == 0 {
        let mut lines: Vec<&str> = source.split_inclusive('\n').collect();
        let (one, other) = (random.usize(..lines.len()), random.usize(..lines.len()));
        match random.u8(..3) {
            0 => lines[one] = "",
            1 => lines.insert(one, lines[other]),
            _ => lines.swap(one, other),
        }
        return lines.concat();
    }
    let characters: Vec<char> = source.chars().collect();
    let is_word = |character| matches!(kind(character), Kind::TypeName | Kind::Word);
    let mut tokens: Vec<&[char]> = characters.chunk_by(|&a, &b| is_word(a) && is_word(b)).collect();
    let of_kind =
        |wanted: &dyn Fn(Kind) -> bool| (0..tokens.len()).filter(|&at| wanted(kind(tokens[at][0]))).collect::<Vec<_>>();
    let chosen = random.choice(of_kind(&|kind| kind != Kind::Space)).unwrap();
    let alike = random.choice(of_kind(&|other| other == kind(tokens[chosen][0]))).unwrap();
    let insertion = INSERTIONS[random.usize(..INSERTIONS.len())];
    let spaced: Vec<char> = insertion.chars().chain(insertion.ends_with(char::is_alphabetic).then_some(' ')).collect();
    match random.u8(..8) {
        0 => tokens[chosen] = &[],
        1 => tokens[chosen] = &spaced,
        2 | 3 => tokens.insert(chosen, &spaced),
        _ => tokens[chosen] = tokens[alike],
    }
    tokens.concat().into_iter().collect()
}

/// What went wrong, if anything did.
fn fault(path: &Path) -> Option<String> {
    let mut compiler = Command::new("prlimit");
    compiler.args([&format!("--cpu={CPU_SECONDS}"), "--core=0", env!("CARGO_BIN_EXE_apusc")]);
    let output = compiler.arg(path).args(["-module-name", "Demo", "-c", "-o", "/dev/null"]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let is_located = errors.lines().any(|line| line.starts_with(path.to_str().unwrap()) && line.contains(": error: "));
    let internal = errors.lines().find(|line| line.contains("internal error") || line.contains("a bug in Apus"));
    let is_orderly = output.status.success() || (output.status.code() == Some(1) && is_located);
    internal.map(str::to_owned).or((!is_orderly).then(|| format!("{}: {errors:.200}", output.status)))
}

#[test]
fn damaged_programs_never_crash_the_compiler() {
    let usual = concat!("0 100 ", env!("CARGO_MANIFEST_DIR"), "/../../examples");
    let request = std::env::var("APUS_MUTANTS").unwrap_or(usual.to_owned());
    let [first, count, folder] = request.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("give FIRST COUNT FOLDER")
    };
    let mut programs: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "swift"));
    programs.sort();
    let mut faults = 0;
    for seed in (first.parse().unwrap()..).take(count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let original = &programs[random.usize(..programs.len())];
        let source =
            (0..random.u8(1..4)).fold(fs::read_to_string(original).unwrap(), |text, _| mutate(&text, &mut random));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutant{seed}.swift"));
        fs::write(&path, source).unwrap();
        match fault(&path) {
            Some(fault) => {
                faults += 1;
                eprintln!("{}, from {}: {fault}", path.display(), original.display());
            }
            None => fs::remove_file(path).unwrap(),
        }
    }
    assert_eq!(faults, 0, "the mutants above were kept");
}
