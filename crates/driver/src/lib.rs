//! Flags, module files, the cache and linking: everything between a command line and the compiler's stages.

mod back_end;
mod cache;
mod compile;
mod crash;
mod embedding;
mod failure;
mod files;
pub mod fuzzing;
mod incremental;
mod link;
mod lookahead;
mod lto;
mod machine_code;
mod modules;
mod options;
mod script;
mod sealed;
mod timing;

use std::ffi::OsString;
use std::process::ExitCode;

pub use crate::embedding::{Compilation, Tools, with_program};
use crate::failure::{Failure, Outcome};
pub use crate::machine_code::Output;
use crate::options::Request;

/// Deeply nested source and long chains of calls both recurse. Untouched pages cost nothing.
const STACK_BYTES: usize = 1 << 29;

/// `apusc`, given the arguments after its name.
pub fn compiler_main(args: Vec<OsString>) -> ExitCode {
    run(move || match Request::parse(args)? {
        Request::Help => files::print(options::COMPILER_HELP.as_bytes()),
        Request::Version => print_version(),
        Request::Compile(options) => compile::compile(&options),
    })
}

/// `apus`, given the arguments after its name.
pub fn tool_main(args: Vec<OsString>) -> ExitCode {
    run(move || script::run(args))
}

fn print_version() -> Outcome<()> {
    let version = env!("CARGO_PKG_VERSION");
    files::print(format!("Apus {version} (Swift version 6.2)\nTarget: x86_64-unknown-linux-gnu\n").as_bytes())
}

fn run(job: impl FnOnce() -> Outcome<()> + Send) -> ExitCode {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
    let outcome = pool
        .map_err(|error| Failure::new(format!("cannot start threads: {error}")))
        .and_then(|pool| pool.install(|| crash::guarded(job)));
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.report();
            crash::advise();
            ExitCode::FAILURE
        }
    }
}
