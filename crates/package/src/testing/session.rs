//! The processes that run tests.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use super::report::{Record, Verdict};
use crate::failure::{Failure, Outcome, fail};
use crate::workspace::print;

/// With several workers each suite gets a process of its own, whose output is shown when it ends.
pub(super) fn run_all(executable: &Path, root: &Path, records: &mut [Record], workers: usize) -> Outcome<()> {
    if workers == 1 {
        return run_batch(executable, root, records, false);
    }
    let suites = Mutex::new(records.chunk_by_mut(|a, b| a.suite() == b.suite()));
    let next = || suites.lock().ok()?.next();
    let work = || std::iter::from_fn(next).try_for_each(|suite| run_batch(executable, root, suite, true));
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

fn run_batch(executable: &Path, root: &Path, mut pending: &mut [Record], holds_output: bool) -> Outcome<()> {
    while !pending.is_empty() {
        let (status, log) =
            launch(executable, root, pending, holds_output).map_err(Failure::cannot("run", executable))?;
        let started = read_log(&log, pending);
        let Some(last) = started.checked_sub(1).map(|index| &mut pending[index]) else {
            fail!("the test executable ended before running any test ({status})");
        };
        if last.verdict == Verdict::Unfinished || !status.success() {
            last.verdict = Verdict::Failed;
            last.issues.push(format!("the test ended the process ({status})"));
            print(&format!("Test {} crashed ({status})\n", last.name))?;
        }
        pending = &mut pending[started..];
    }
    Ok(())
}

fn launch(
    executable: &Path,
    root: &Path,
    records: &[Record],
    holds_output: bool,
) -> std::io::Result<(std::process::ExitStatus, String)> {
    let folder = tempfile::tempdir()?;
    let (log, output) = (folder.path().join("log"), folder.path().join("output"));
    let mut numbers = tempfile::tempfile()?;
    numbers.write_all(records.iter().map(|record| format!("{}\n", record.number)).collect::<String>().as_bytes())?;
    numbers.rewind()?;
    File::create(&log)?;
    let mut command = Command::new(executable);
    command.arg("run").arg(&log).current_dir(root).stdin(numbers);
    if holds_output {
        let file = File::create(&output)?;
        command.stdout(file.try_clone()?).stderr(file);
    }
    let status = command.status()?;
    if holds_output {
        std::io::stdout().lock().write_all(&fs::read(output)?)?;
    }
    Ok((status, String::from_utf8_lossy(&fs::read(log)?).into_owned()))
}

/// Fills in the records, and tells how many of their tests started. Entries end with a NUL.
fn read_log(log: &str, records: &mut [Record]) -> usize {
    let mut started = 0;
    for (event, detail) in log.split_terminator('\0').filter_map(|entry| entry.split_once(' ')) {
        started += usize::from(event == "start");
        let Some(record) = started.checked_sub(1).and_then(|index| records.get_mut(index)) else { continue };
        match event {
            "issue" => {
                record.issues.push(detail.to_owned());
                record.verdict =
                    if record.verdict == Verdict::Unfinished { Verdict::Unfinished } else { Verdict::Failed };
            }
            "passed" | "failed" | "skipped" => {
                record.seconds = detail.parse().unwrap_or(0.0);
                record.verdict = match event {
                    "passed" => Verdict::Passed,
                    "failed" => Verdict::Failed,
                    _ => Verdict::Skipped,
                };
            }
            _ => {}
        }
    }
    started.min(records.len())
}
