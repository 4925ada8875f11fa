//! Runs the tests in a built test executable.
//!
//! The executable is driven through the `TestRunner` module: with `list` it prints the name of each test, and with
//! `run FILE` it runs those whose numbers are on its standard input and logs what happens to the file. When it dies,
//! the test that had started is blamed, and a new process takes over the rest.

mod report;
mod session;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex_lite::Regex;

use crate::failure::{Failure, Outcome, fail};
use crate::workspace::{self, print};
use report::{Record, Verdict};

/// The text of the file that is added to each test target.
pub(crate) const REGISTRATION: &str = "public func __registerTests() { #_registerTests }\n";

pub(crate) fn main_source(modules: &[&str]) -> String {
    let each = |line: fn(&str) -> String| modules.iter().map(|module| line(module)).collect::<String>();
    let (imports, calls) =
        (each(|module| format!("import {module}\n")), each(|module| format!("{module}.__registerTests()\n")));
    format!("import TestRunner\n{imports}{calls}await TestRegistry.main()\n")
}

#[derive(Default)]
pub(crate) struct Options {
    filters: Vec<Regex>,
    skips: Vec<Regex>,
    is_parallel: bool,
    xunit_output: Option<PathBuf>,
}

impl Options {
    /// Takes an option of `apus test`, and tells whether it is one.
    pub(crate) fn take(&mut self, option: &str, mut next: impl FnMut() -> Option<OsString>) -> Outcome<bool> {
        let mut value = || next().ok_or_else(|| Failure(format!("missing value for '{option}'")));
        let pattern = |text: OsString| {
            Regex::new(&text.to_string_lossy())
                .map_err(|error| Failure(format!("invalid pattern for '{option}': {error}")))
        };
        match option {
            "--filter" => self.filters.push(pattern(value()?)?),
            "--skip" => self.skips.push(pattern(value()?)?),
            "--parallel" | "--no-parallel" => self.is_parallel = option == "--parallel",
            "--xunit-output" => self.xunit_output = Some(value()?.into()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn selects(&self, name: &str) -> bool {
        let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(name));
        (self.filters.is_empty() || matches(&self.filters)) && !matches(&self.skips)
    }
}

/// Runs or lists the selected tests, in the folder `root`.
pub(crate) fn run(executable: &Path, root: &Path, options: &Options, lists: bool, jobs: usize) -> Outcome<()> {
    let listing =
        Command::new(executable).arg("list").current_dir(root).output().map_err(Failure::cannot("run", executable))?;
    if !listing.status.success() {
        fail!("the tests could not be listed ({})\n{}", listing.status, String::from_utf8_lossy(&listing.stderr));
    }
    let names = String::from_utf8_lossy(&listing.stdout);
    let selected = names.lines().enumerate().filter(|(_, name)| options.selects(name));
    let mut records: Vec<Record> = selected.map(|(number, name)| Record::new(number, name)).collect();
    if lists {
        return print(&records.iter().flat_map(|record| [&record.name, "\n"]).collect::<String>());
    }
    session::run_all(executable, root, &mut records, if options.is_parallel { jobs } else { 1 })?;
    if let Some(path) = &options.xunit_output {
        workspace::write(path, report::xunit(&records).as_bytes())?;
    }
    print(&report::summary(&records))?;
    match records.iter().filter(|record| record.verdict == Verdict::Failed).count() {
        0 => Ok(()),
        failed => fail!("{failed} of {} tests failed", records.len()),
    }
}
