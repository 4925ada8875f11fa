//! Runs the program that counts its own costs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use apus_abi::Tally;
use apus_irgen::ledger::Ledger;
use apus_sil::Loc;

use crate::Outcome;
use crate::arguments::Arguments;
use crate::site::Kind;

const ROW_BYTES: usize = Tally::COLUMNS * size_of::<u64>();

pub struct Run {
    pub status: ExitStatus,
    /// None is zero.
    pub counts: Vec<(Loc, Kind, u64)>,
}

/// The program is told that its name is `name`.
pub fn run(executable: &Path, name: &str, ledger: &Ledger, arguments: &Arguments) -> Outcome<Run> {
    let file = executable.with_extension("counts");
    let mut command = Command::new(executable);
    command.arg0(name).args(&arguments.for_program).env(OsStr::from_bytes(Tally::FILE_VARIABLE.to_bytes()), &file);
    if arguments.wants_totals() {
        command.env(OsStr::from_bytes(Tally::TOTALS_VARIABLE.to_bytes()), "1");
    }
    if arguments.prints_json {
        command.stdout(std::io::stderr());
    }
    let mut count = || {
        std::fs::write(&file, vec![0; (ledger.rows.len() + 1) * ROW_BYTES])?;
        Ok((command.status()?, std::fs::read(&file)?))
    };
    let (status, bytes) = count().map_err(|cause: std::io::Error| format!("cannot run the program: {cause}"))?;
    let rows = [Loc::default()].into_iter().chain(ledger.rows.iter().copied()).zip(bytes.chunks_exact(ROW_BYTES));
    let counts = rows.flat_map(|(loc, row)| {
        Kind::ALL.map(|(kind, column)| (loc, kind, u64::from_ne_bytes(row.as_chunks().0[column as usize])))
    });
    Ok(Run { status, counts: counts.filter(|&(.., count)| count > 0).collect() })
}
