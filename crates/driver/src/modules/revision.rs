//! A debug build of a module that starts from the file of the last one, and checks only the source files that changed.
//!
//! The SIL of a body holds while its file, the settings and the interfaces of all modules are as they were.

use std::sync::OnceLock;

use apus_diagnostics::{Diagnostics, FileId};
use apus_sil::{Function, FunctionId, Origin, function_name};
use apus_syntax::ast::{DeclKind, SourceUnit};
use apus_types::{Callable, Context, Fingerprint, Fingerprinter, ModuleFile, ModuleWriter, Outline};
use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use serde::{Deserialize, Serialize};

use super::StoredModule;
use super::functions::read_function;

const NUMBERING: &str = "numbering";
const INPUTS: &str = "inputs";
const FAMILIES: &str = "families";
const PRINTS: &str = "prints";

#[derive(PartialEq, Serialize, Deserialize)]
struct Inputs {
    /// The flags, the imports and the interfaces that these lead to.
    settings: Fingerprint,
    sources: Vec<Fingerprint>,
}

/// What machine code made with one function's SIL depends on.
#[derive(Serialize, Deserialize)]
pub struct Prints {
    /// If it only calls the function.
    pub head: Fingerprint,
    pub whole: Fingerprint,
}

pub struct Revision {
    previous: Option<&'static StoredModule>,
    inputs: Inputs,
    outline: OnceLock<Outline>,
}

impl Revision {
    /// Call before any declaration is added. `flags` are those that the front end heeds.
    pub fn new(
        cx: &Context,
        previous: Option<&'static StoredModule>,
        (units, diagnostics): (&[SourceUnit], &Diagnostics),
        imported: &[&StoredModule],
        flags: &str,
    ) -> Revision {
        let previous = previous.filter(|previous| previous.file.id() == cx.module());
        cx.continue_numbering(previous.and_then(|it| it.file.get(NUMBERING, &())).unwrap_or_default());
        let imports = units.iter().flat_map(SourceUnit::decls).filter(|decl| matches!(decl.kind, DeclKind::Import(_)));
        let imports: Vec<_> = imports.map(|decl| (decl.span.file.0, diagnostics.text(decl.span))).collect();
        let interfaces: Vec<_> = imported.iter().map(|it| (it.file.name(), it.outline().interface)).collect();
        let mut printer = Fingerprinter::default();
        let files = units.iter().filter_map(|unit| diagnostics.file(unit.file));
        let sources = files.map(|file| printer.of(&(&file.path, &file.text))).collect();
        let inputs = Inputs { settings: printer.of(&(flags, imports, interfaces)), sources };
        Revision { previous, inputs, outline: OnceLock::new() }
    }

    fn previous_inputs(&self) -> Option<Inputs> {
        self.previous?.file.get(INPUTS, &())
    }

    /// The last build's file, if this build would make the same declarations and SIL.
    pub fn unchanged_module(&self) -> Option<&'static StoredModule> {
        self.previous.filter(|_| self.previous_inputs().as_ref() == Some(&self.inputs))
    }

    pub fn unchanged_files(&self) -> Vec<FileId> {
        let before = self
            .previous_inputs()
            .filter(|it| it.settings == self.inputs.settings)
            .map(|it| it.sources)
            .unwrap_or_default();
        let files = (0..).map(FileId).zip(self.inputs.sources.iter().zip(before));
        files.filter(|(_, (now, then))| *now == then).map(|(file, _)| file).collect()
    }

    pub fn outline(&self, cx: &Context) -> Outline {
        *self.outline.get_or_init(|| cx.outline())
    }

    pub fn has_same_interface(&self, cx: &Context) -> bool {
        self.previous.is_some_and(|previous| previous.outline().interface == self.outline(cx).interface)
    }

    pub fn has_sil(&self, callable: Callable) -> bool {
        self.previous.is_some_and(|previous| previous.file.contains(FAMILIES, &Origin::Declared(callable)))
    }

    /// What the last build made of these bodies.
    pub fn functions(&self, reused: &[Callable]) -> Vec<Function> {
        let Some(file) = self.previous.map(|previous| previous.file) else { return Vec::new() };
        let family = |&callable: &Callable| file.get::<_, Vec<FunctionId>>(FAMILIES, &Origin::Declared(callable));
        reused.par_iter().filter_map(family).flatten_iter().filter_map(|id| read_function(file, id)).collect()
    }

    /// Adds what the next build needs, of this module and of the programs that have it.
    pub fn write(&self, cx: &Context, writer: &mut ModuleWriter, module: &apus_sil::Module) {
        writer.put(NUMBERING, &(), &cx.finish_numbering());
        writer.put(INPUTS, &(), &self.inputs);
        for family in module.families(cx) {
            writer.put(FAMILIES, &family[0].id.origin, &family.iter().map(|function| function.id).collect::<Vec<_>>());
        }
        let print = |printer: &mut Fingerprinter, Function { id, signature, attributes, loc, body }: &Function| {
            let head =
                printer.of(&(function_name(cx, *id), signature, attributes, loc.file.is_some(), body.is_empty()));
            (*id, Prints { head, whole: printer.of(&(head, loc, body)) })
        };
        let prints: Vec<_> = module.functions.par_iter().map_init(Fingerprinter::default, print).collect();
        prints.iter().for_each(|(id, prints)| writer.put(PRINTS, id, prints));
    }
}

/// None in a module that was not built to be revised.
pub fn prints_of(file: &'static ModuleFile, id: FunctionId) -> Option<Prints> {
    file.get(PRINTS, &FunctionId { specialization: None, ..id })
}
