//! Runs the compiler on every file under `tests/` at the project's root. `docs/development.md` gives the formats.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};

type Check = fn(&Case) -> Result<(), Failed>;

struct Case {
    path: PathBuf,
    source: String,
}

fn main() -> std::process::ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let kinds: [(&str, &str, Check); 4] = [
        ("run", " -Onone", |case| case.run("-Onone")),
        ("run", " -O", |case| case.run("-O")),
        ("reject", "", Case::reject),
        ("snapshots", "", Case::snapshot),
    ];
    let mut trials = Vec::new();
    for (folder, suffix, check) in kinds {
        let paths = fs::read_dir(root.join(folder))
            .expect("the folder exists")
            .map(|entry| entry.expect("it can be read").path());
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "swift")) {
            let name = format!("{folder}/{}{suffix}", path.file_stem().unwrap_or_default().display());
            trials.push(Trial::test(name, move || check(&Case { source: fs::read_to_string(&path)?, path })));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn require(holds: bool, output: &Output, what: &str) -> Result<(), Failed> {
    holds
        .then_some(())
        .ok_or_else(|| format!("{what}; {}\n{}", output.status, String::from_utf8_lossy(&output.stderr)).into())
}

impl Case {
    fn directive(&self, name: &str) -> Option<&str> {
        self.source.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(name)?.strip_prefix(": "))
    }

    fn words(&self, name: &str) -> impl Iterator<Item = &str> {
        self.directive(name).unwrap_or_default().split_whitespace()
    }

    /// Compiles the case as `program.swift` of module `Demo`, in `folder`.
    fn compile(&self, folder: &Path, flags: &[&str]) -> Result<Output, Failed> {
        fs::write(folder.join("program.swift"), &self.source)?;
        let mut apusc = Command::new(env!("CARGO_BIN_EXE_apusc"));
        apusc.args(["program.swift", "-module-name", "Demo", "-sil-verify-all"]).args(flags).args(self.words("flags"));
        Ok(apusc.current_dir(folder).output()?)
    }

    fn run(&self, mode: &str) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let built = self.compile(folder.path(), &[mode, "-o", "program"])?;
        require(built.status.success(), &built, "it does not compile")?;
        let input = fs::File::open(self.path.with_extension("in")).map_or(Stdio::null(), Stdio::from);
        let ran = Command::new(folder.path().join("program")).args(self.words("args")).stdin(input).output()?;
        match self.directive("traps") {
            Some(cause) => {
                let errors = String::from_utf8_lossy(&ran.stderr).to_lowercase();
                let is_explained = errors.contains(&cause.to_lowercase()) && errors.contains("program.swift:");
                require(
                    ran.status.signal() == Some(SIGILL) && is_explained,
                    &ran,
                    "it should trap with its cause and position",
                )?;
            }
            None => require(ran.status.success(), &ran, "it fails")?,
        }
        let (expected, actual) = (fs::read_to_string(self.path.with_extension("out"))?, String::from_utf8(ran.stdout)?);
        let difference =
            expected.lines().zip(actual.lines()).zip(1..).find(|((expected, actual), _)| expected != actual);
        match difference {
            Some(((expected, actual), line)) => Err(format!("line {line} is {actual:?}, not {expected:?}").into()),
            None if expected != actual => {
                Err(format!("the output has {} bytes, not {}", actual.len(), expected.len()).into())
            }
            None => Ok(()),
        }
    }

    fn reject(&self) -> Result<(), Failed> {
        let built = self.compile(tempfile::tempdir()?.path(), &["-o", "program"])?;
        let marked = (1..)
            .zip(self.source.lines())
            .filter_map(|(line, text)| Some((line, text.split_once("// error: ")?.1.trim())));
        let expected: BTreeMap<u32, &str> = marked.collect();
        let mut reported = BTreeMap::<u32, String>::new();
        for line in String::from_utf8_lossy(&built.stderr).lines() {
            if let Some((position, message)) =
                line.strip_prefix("program.swift:").and_then(|rest| rest.split_once(": error: "))
            {
                *reported.entry(position.split(':').next().unwrap_or_default().parse()?).or_default() += message;
            }
        }
        require(built.status.code() == Some(1) && !expected.is_empty(), &built, "it should be rejected")?;
        require(
            expected.keys().eq(reported.keys()),
            &built,
            &format!("errors are expected on lines {:?}", expected.keys()),
        )?;
        expected.iter().try_for_each(|(line, text)| {
            require(reported[line].contains(text), &built, &format!("line {line} should say {text:?}"))
        })
    }

    fn snapshot(&self) -> Result<(), Failed> {
        let built = self.compile(tempfile::tempdir()?.path(), &[])?;
        require(built.status.success(), &built, "it does not compile")?;
        let text = String::from_utf8(built.stdout)?;
        let is_shown = |part: &&str| {
            self.directive("only").is_none_or(|name| part.lines().next().is_some_and(|title| title.contains(name)))
        };
        expect_test::expect_file![self.path.with_extension("out")]
            .assert_eq(&text.split_inclusive("\n\n").filter(is_shown).collect::<String>());
        Ok(())
    }
}

const SIGILL: i32 = 4;
