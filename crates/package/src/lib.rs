//! Swift packages: manifests, dependencies and builds. Knows the compiler only as the command `apusc`.
//!
//! A manifest is compiled and run (`manifest`), its dependencies are chosen and checked out (`resolution`), the targets
//! that a build needs become modules (`graph`), the modules become commands (`plan`), and the commands whose inputs
//! changed are run in parallel (`scheduler`).

mod arguments;
mod commands;
mod describe;
mod dump;
mod failure;
mod git;
mod graph;
mod init;
mod layout;
mod manifest;
mod mirrors;
mod pins;
mod plan;
mod resolution;
mod resources;
mod scheduler;
mod settings;
mod stamp;
mod testing;
mod thin_lto;
mod traits;
mod workspace;

use std::ffi::OsString;

pub use failure::Failure;
pub use stamp::Stamp;

/// Runs `apus COMMAND ARGUMENTS`, where the command is `build`, `run`, `test` or `package`.
pub fn run(command: &str, arguments: Vec<OsString>) -> Result<(), Failure> {
    commands::run(command, &arguments::Arguments::parse(command, arguments)?)
}

/// Given the options of `apus build`, builds what one product or target depends on, in release, and gives the
/// arguments of the one command that would compile the rest.
pub fn compiler_arguments(arguments: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    commands::compiler_arguments(arguments::Arguments::parse("build", arguments)?)
}
