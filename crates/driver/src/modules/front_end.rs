//! The stages from source text to SIL. Each fails if it found an error, after printing what it found.

use std::borrow::Cow;
use std::io::IsTerminal;
use std::sync::OnceLock;

use apus_diagnostics::{Diagnostics, FileId, WarningPolicy};
use apus_syntax::ParseOptions;
use apus_syntax::ast::{DeclKind, SourceUnit};
use apus_types::Context;
use rayon::prelude::{IntoParallelIterator, ParallelIterator};
use ustr::Ustr;

use super::revision::Revision;
use super::{About, Loader, StoredModule, stored};
use crate::failure::{Failure, Outcome};
use crate::timing::timed;

pub struct Source {
    pub path: String,
    pub text: Cow<'static, str>,
}

pub struct FrontEnd {
    pub cx: &'static Context,
    pub diagnostics: &'static Diagnostics,
    /// Every module that the sources reach, each after its own dependencies.
    pub imported: Vec<&'static StoredModule>,
    /// The answers that `canImport` got.
    importable: OnceLock<Vec<Ustr>>,
    revision: Option<Revision>,
}

impl FrontEnd {
    pub fn new(module_name: &str, warnings: WarningPolicy) -> Self {
        let diagnostics = Box::leak(Box::new(Diagnostics::with_policy(warnings)));
        Self {
            cx: Context::new(module_name),
            diagnostics,
            imported: Vec::new(),
            importable: OnceLock::new(),
            revision: None,
        }
    }

    pub fn parse(&self, sources: Vec<Source>, options: &ParseOptions, loader: &Loader) -> Outcome<Vec<SourceUnit>> {
        self.unless_failed(self.parse_past_errors(sources, options, loader))
    }

    /// Leaves syntax errors for the next stage to fail on, so that they are reported together with its own.
    pub fn parse_past_errors(&self, sources: Vec<Source>, options: &ParseOptions, loader: &Loader) -> Vec<SourceUnit> {
        let importable_modules = self.importable.get_or_init(|| importable_modules(&sources, loader)).clone();
        let options = ParseOptions { importable_modules, ..options.clone() };
        let files: Vec<_> =
            sources.into_iter().map(|source| self.diagnostics.add_file(source.path, source.text)).collect();
        timed("parsing", || {
            files.into_par_iter().map(|file| apus_syntax::parse(file, &options, self.diagnostics)).collect()
        })
    }

    /// Loads what the sources import. The type checker reports the modules that do not exist.
    pub fn import(&mut self, units: &[SourceUnit], loader: &mut Loader) -> Outcome<()> {
        let written = units.iter().flat_map(|unit| &unit.items).filter_map(|item| match &item.as_decl()?.kind {
            DeclKind::Import(import) => Some(import.path.first()?.name),
            _ => None,
        });
        [Ustr::from("Swift")].into_iter().chain(written).try_for_each(|name| self.import_module(name, loader))
    }

    pub fn import_module(&mut self, name: Ustr, loader: &mut Loader) -> Outcome<()> {
        let own = self.cx.module_name(self.cx.module());
        if name == own || self.cx.module_named(&name).is_some() {
            return Ok(());
        }
        for module in timed("imports", || loader.load(name))? {
            if module.file.name() == own {
                return Err(Failure::new(format!("module '{own}' cannot import '{name}', which imports it")));
            }
            if self.cx.module_file(module.file.id()).is_none() {
                self.cx.import(module.file);
                self.imported.push(module);
            }
        }
        Ok(())
    }

    /// Has the later stages reuse what they can of the module's last file, and write one that the next build can reuse.
    /// Gives that last file if no stage has anything to do.
    pub fn revise(
        &mut self,
        previous: Option<StoredModule>,
        units: &[SourceUnit],
        flags: &str,
    ) -> Option<&'static StoredModule> {
        let previous = previous.map(|previous| &*Box::leak(Box::new(previous)));
        let flags = format!("{flags} {:?}", self.importable.get());
        let revision = Revision::new(self.cx, previous, (units, self.diagnostics), &self.imported, &flags);
        self.revision.insert(revision).unchanged_module()
    }

    /// `main` is the index of the file that may hold top-level code.
    pub fn check(&self, units: Vec<SourceUnit>, main: Option<usize>) -> Outcome<apus_typed::Module> {
        let revision = self.revision.as_ref();
        let has_same_interface = &|| revision.is_some_and(|revision| revision.has_same_interface(self.cx));
        let has_sil = &|callable| revision.is_some_and(|revision| revision.has_sil(callable));
        let reuse =
            revision.map(|it| apus_sema::Reuse { unchanged: it.unchanged_files(), has_sil, has_same_interface });
        let input = apus_sema::ModuleInput { units, main_file: main.map(|index| FileId(index as u32)), reuse };
        self.unless_failed(timed("type checking", || apus_sema::check_module(self.cx, input, self.diagnostics)))
    }

    pub fn lower(&self, module: &apus_typed::Module, options: &apus_silgen::Options) -> Outcome<apus_sil::Module> {
        let mut lowered = timed("lowering", || apus_silgen::lower(self.cx, module, self.diagnostics, options));
        if let Some(revision) = &self.revision {
            lowered.functions.extend(timed("reading kept SIL", || revision.functions(&module.reused)));
        }
        self.unless_failed(lowered)
    }

    /// The module's file.
    pub fn encode(&self, module: &apus_sil::Module, about: About) -> Vec<u8> {
        let dependencies = self.imported.iter().map(|module| (module.file.name(), module.identity)).collect();
        let inherited = self.imported.iter().flat_map(|module| &module.about.inputs).cloned();
        let inputs = about.inputs.into_iter().chain(inherited).collect();
        let outline = self.revision.as_ref().map(|revision| revision.outline(self.cx));
        let interfaces = self.imported.iter().filter(|_| outline.is_some()).map(|it| it.outline().interface).collect();
        let about = About { dependencies, interfaces, inputs, outline, ..about };
        stored::encode(self.cx, module, &about, self.revision.as_ref())
    }

    /// Call once, when no more can come. A stage that fails has called it.
    pub fn print_diagnostics(&self) {
        eprint!("{}", self.diagnostics.render(std::io::stderr().is_terminal()));
    }

    fn unless_failed<T>(&self, result: T) -> Outcome<T> {
        if self.diagnostics.has_errors() {
            self.print_diagnostics();
            return Err(Failure::Reported);
        }
        Ok(result)
    }
}

/// Of those that `canImport` asks about.
fn importable_modules(sources: &[Source], loader: &Loader) -> Vec<Ustr> {
    let asked_about = sources.iter().flat_map(|source| source.text.split("canImport").skip(1));
    let names = asked_about
        .filter_map(|rest| rest.split(|it: char| it != '_' && !it.is_alphanumeric()).find(|word| !word.is_empty()));
    names.filter(|name| loader.paths.can_import(name)).map(Ustr::from).collect()
}
