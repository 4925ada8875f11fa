//! SIL in module files: one record for each function, decoded when first asked for.

use std::sync::Arc;

use apus_lto::Summary;
use apus_optimizer::declares_deinit;
use apus_sil::{Function, FunctionId, Origin};
use apus_types::{Context, DeclId, ModuleFile, ModuleWriter};
use rustc_hash::FxHashMap;

use super::StoredModule;

const FUNCTIONS: &str = "sil";
const EXPORTS: &str = "exports";
const SUMMARY: &str = "summary";
const DEINITS: &str = "deinits";

pub fn write_functions(cx: &Context, writer: &mut ModuleWriter, module: &apus_sil::Module) {
    for function in &module.functions {
        writer.put(FUNCTIONS, &function.id, function);
    }
    writer.put(EXPORTS, &(), &exports(module));
    writer.put(DEINITS, &(), &declares_deinit(cx));
    writer.put(SUMMARY, &(), &summarize(cx, module));
}

pub fn read_function(file: &'static ModuleFile, id: FunctionId) -> Option<Function> {
    file.get(FUNCTIONS, &id)
}

fn summarize(cx: &Context, module: &apus_sil::Module) -> Summary {
    apus_lto::summarize(cx, module, |symbol| apus_abi::symbol::STARTS_THREADS.contains(&symbol))
}

pub fn summary_of(file: &'static ModuleFile) -> Summary {
    file.get(SUMMARY, &()).unwrap_or_default()
}

/// What a program that is compiled in one piece instantiates. None for a library that exports nothing: it has no
/// users here to go by.
pub fn instantiated_types(cx: &Context, module: &apus_sil::Module) -> Option<Vec<DeclId>> {
    let own = summarize(cx, module);
    let is_program = own.has_main() || !exports(module).is_empty();
    is_program.then(|| {
        let summaries: Vec<Summary> = cx.imports().map(summary_of).chain([own]).collect();
        apus_lto::merge(&summaries).instantiated_types()
    })
}

fn exports(module: &apus_sil::Module) -> Vec<FunctionId> {
    let exported =
        module.functions.iter().filter(|function| function.attributes.c_name.is_some() && !function.body.is_empty());
    exported.map(|function| function.id).collect()
}

/// For a program all of whose modules are in files, each after its dependencies.
pub fn program_context(modules: &[&StoredModule]) -> &'static Context {
    // No source module can have this name, so the context's own module stays empty.
    let cx = Context::new("<program>");
    modules.iter().for_each(|module| cx.import(module.file));
    cx
}

/// The functions of the module being compiled and of those it imports.
#[derive(Clone)]
pub struct Functions<'cx> {
    pub cx: &'cx Context,
    known: FxHashMap<FunctionId, Option<Arc<Function>>>,
    exports: Vec<FunctionId>,
    /// Sorted. None when any type may be.
    instantiated: Option<Vec<DeclId>>,
}

impl<'cx> Functions<'cx> {
    pub fn new(cx: &'cx Context, module: apus_sil::Module, instantiated: Option<Vec<DeclId>>) -> Self {
        let imported = cx.imports().filter_map(|file| file.get::<_, Vec<FunctionId>>(EXPORTS, &()));
        let exports = imported.flatten().chain(exports(&module)).collect();
        let known = module.functions.into_iter().map(|function| (function.id, Some(Arc::new(function)))).collect();
        Self { cx, known, exports, instantiated }
    }
}

impl apus_optimizer::Source for Functions<'_> {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        let mut found = self.cx.imports().filter_map(|file| read_function(file, id));
        // A program may import another, which has top-level code too.
        let read = || if id.origin == Origin::Main { found.last() } else { found.next() }.map(Arc::new);
        self.known.entry(id).or_insert_with(read).clone()
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.exports.clone()
    }

    fn is_instantiated(&self, nominal: DeclId) -> bool {
        self.instantiated.as_ref().is_none_or(|types| types.binary_search(&nominal).is_ok())
    }

    fn has_deinits(&self) -> bool {
        declares_deinit(self.cx) || self.cx.imports().any(|file| file.get(DEINITS, &()) == Some(true))
    }
}
