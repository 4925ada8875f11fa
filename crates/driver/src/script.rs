//! `apus FILE.swift [ARGS]`: builds a script and becomes it.

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::failure::{Failure, Outcome};
use crate::options::{Args, Options, Stage};
use crate::{compile, files};

const HELP: &str = "\
Apus, a whole-program optimizing Swift compiler

USAGE: apus [OPTIONS] FILE.swift [ARGUMENTS]
       apus build | run | test | package ...
       apus explain [FILE.swift...]

Builds FILE.swift and runs it with ARGUMENTS. It takes the options of apusc, such as -O; see `apusc --help`.
The other commands work on Swift packages; see `apus build --help`.
";

pub fn run(args: Vec<OsString>) -> Outcome<()> {
    let (mut options, mut args) = (Options::default(), args.into_iter());
    while let Some(arg) = args.next() {
        match arg.to_str() {
            Some("-h" | "-help" | "--help" | "help") => break,
            Some("-version" | "--version") => return crate::print_version(),
            Some(flag) if flag.starts_with('-') => options.take_flag(flag, &mut args)?,
            Some(command @ ("build" | "run" | "test" | "package")) if !Path::new(command).is_file() => {
                return apus_package::run(command, args.collect()).map_err(Failure::new);
            }
            Some(command @ "repl") if !Path::new(command).is_file() => {
                return Err(Failure::new(format!("'apus {command}' is not supported yet")));
            }
            _ => return run_script(options, arg.into(), args),
        }
    }
    files::print(HELP.as_bytes())
}

fn run_script(mut options: Options, script: PathBuf, args: Args) -> Outcome<()> {
    if options.stage != Stage::Executable || options.output.is_some() {
        return Err(Failure::new("apus only runs a script; use apusc to choose an output"));
    }
    options.sources.push(script.clone());
    let folder = files::scratch_folder()?;
    let executable = folder.path().join(options.module_name());
    options.output = Some(executable.clone());
    options.check()?;
    compile::compile(&options)?;

    // The program takes this process's place, so its file is removed first and run through a descriptor.
    let program = File::open(&executable).map_err(Failure::cannot("read", &executable))?;
    drop(folder);
    let error = Command::new(format!("/proc/self/fd/{}", program.as_raw_fd())).arg0(&script).args(args).exec();
    Err(Failure::cannot("run", &script)(error))
}
