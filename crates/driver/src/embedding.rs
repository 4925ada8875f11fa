//! The compiler for a tool that drives the optimizer and code generation itself.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use apus_sil::FunctionId;
use apus_types::Context;

use crate::compile::{self, Product};
use crate::failure::Failure;
use crate::machine_code::{self, Output};
use crate::modules::{FrontEnd, StoredModule};
use crate::options::{Options, Request};
use crate::{back_end, link};

/// A whole program that has been checked and lowered.
pub struct Compilation {
    pub cx: &'static Context,
    /// The functions of the sources.
    pub own: Vec<FunctionId>,
    pub source: Box<dyn apus_optimizer::Source>,
    pub optimizer: apus_optimizer::Options,
    pub generation: apus_irgen::Options,
    pub tools: Tools,
}

/// The stages after code generation.
pub struct Tools {
    options: Options,
    imported: Vec<&'static StoredModule>,
}

impl Tools {
    pub fn generate(&self, code: apus_machine::Program, output: Output) -> Result<Vec<Vec<u8>>, String> {
        machine_code::generate(code, output, &self.options)
    }

    pub fn link(&self, objects: Vec<Vec<u8>>, runtime_stats: bool, executable: &Path) -> Result<(), String> {
        let mut options = self.options.clone();
        (options.output, options.runtime_stats) = (Some(executable.to_owned()), runtime_stats);
        link::link(|| Ok(link::Objects::Made(objects)), &self.imported, &options).map_err(Failure::into_message)
    }
}

/// Runs the front end as `apusc` would with these arguments, and then the job.
pub fn with_program(args: Vec<OsString>, job: impl FnOnce(Compilation) -> Result<(), String> + Send) -> ExitCode {
    crate::run(move || {
        let needs_sources = || Failure::new("this takes Swift files, and the flags that build them");
        let Request::Compile(options) = Request::parse(args)? else { return Err(needs_sources()) };
        let mut front_end = FrontEnd::new(&options.module_name(), options.warnings);
        let Product::Sil(module) = compile::run_front_end(&mut front_end, &options)? else {
            return Err(needs_sources());
        };
        front_end.print_diagnostics();
        let cx = front_end.cx;
        let (functions, own) = compile::whole_program(cx, module, &options);
        let compilation = Compilation {
            cx,
            own,
            source: Box::new(functions),
            optimizer: options.optimizer.clone(),
            generation: back_end::generation_options(cx, None, &options),
            tools: Tools { options: *options, imported: front_end.imported },
        };
        job(compilation).map_err(Failure::new)
    })
}
