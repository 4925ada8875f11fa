//! The stages from source text to SIL. Each fails if it found an error, after printing what it found.

use std::borrow::Cow;
use std::io::IsTerminal;

use apus_diagnostics::{Diagnostics, FileId, WarningPolicy};
use apus_syntax::ParseOptions;
use apus_syntax::ast::SourceUnit;
use apus_types::Context;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};

use crate::failure::{Failure, Outcome};

pub struct FrontEnd {
    pub cx: &'static Context,
    pub diagnostics: &'static Diagnostics,
    pub keeps_going: bool,
}

impl FrontEnd {
    pub fn new(module_name: &str, warnings: WarningPolicy) -> Self {
        Self {
            cx: Context::new(module_name),
            diagnostics: Box::leak(Box::new(Diagnostics::with_policy(warnings))),
            keeps_going: false,
        }
    }

    /// Takes each file's path and text.
    pub fn parse(&self, sources: Vec<(String, Cow<'static, str>)>, options: &ParseOptions) -> Outcome<Vec<SourceUnit>> {
        let files: Vec<_> = sources.into_iter().map(|(path, text)| self.diagnostics.add_file(path, text)).collect();
        self.unless_failed(
            files.into_par_iter().map(|file| apus_syntax::parse(file, options, self.diagnostics)).collect(),
        )
    }

    /// `main` is the index of the file that may hold top-level code.
    pub fn check(&self, units: Vec<SourceUnit>, main: Option<usize>) -> Outcome<apus_typed::Module> {
        let input = apus_sema::ModuleInput { units, main_file: main.map(|index| FileId(index as u32)) };
        self.unless_failed(apus_sema::check_module(self.cx, input, self.diagnostics))
    }

    pub fn lower(&self, module: &apus_typed::Module, options: &apus_silgen::Options) -> Outcome<apus_sil::Module> {
        self.unless_failed(apus_silgen::lower(self.cx, module, self.diagnostics, options))
    }

    /// Call once, when no more can come. A stage that fails has called it.
    pub fn print_diagnostics(&self) {
        eprint!("{}", self.diagnostics.render(std::io::stderr().is_terminal()));
    }

    fn unless_failed<T>(&self, result: T) -> Outcome<T> {
        if self.diagnostics.has_errors() && !self.keeps_going {
            self.print_diagnostics();
            return Err(Failure::Reported);
        }
        Ok(result)
    }
}
