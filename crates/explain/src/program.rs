//! The program being explained. It is optimized once, and its code is generated in as many forms as a report needs.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use apus_driver::{Compilation, Output, Tools};
use apus_irgen::ledger::Ledger;
use apus_optimizer::{Optimizer, Remark, Source};
use apus_sil::{Callee, Function, FunctionId, Inlining, Loc, Op, Origin, callable_name, function_name};
use apus_suspension::Suspensions;
use apus_types::{Callable, Context, DeclId, DeclKind, Entry};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Outcome;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// No code is wanted.
    Ledger,
    Plain,
    /// Counts its costs for each position.
    Counting,
    /// These two have the source's lines.
    Ir,
    Assembly,
}

type Read = Rc<RefCell<IndexMap<FunctionId, Arc<Function>>>>;

/// Keeps the functions with positions that the optimizer reads.
struct Watched {
    cx: &'static Context,
    source: Box<dyn Source>,
    read: Read,
}

/// Whether the compiler wrote a function: a class's allocator, or an accessor or initializer that the source implies.
fn is_generated(cx: &Context, function: &Function) -> bool {
    let Origin::Declared(Callable { decl, entry }) = function.id.origin else { return false };
    let decl = cx.decl(decl);
    let is_implied = decl.kind == DeclKind::Init && decl.implicit.is_some();
    let allocates = entry == Entry::Allocate && function.body.insts().any(|inst| inst.op == Op::AllocObject);
    function.id.closure == 0 && (is_implied || allocates || function.attributes.inlining == Inlining::Transparent)
}

/// Like the library's, the costs of code without positions go to the line that calls it.
fn without_positions(mut function: Function) -> Function {
    function.loc = Loc::default();
    for block in function.body.blocks.values_mut() {
        block.insts.iter_mut().for_each(|inst| inst.loc = Loc::default());
        block.terminator.loc = Loc::default();
    }
    function
}

impl Source for Watched {
    fn function(&mut self, id: FunctionId) -> Option<Arc<Function>> {
        let function = self.source.function(id)?;
        if function.loc.file.is_none() {
            return Some(function);
        }
        if is_generated(self.cx, &function) {
            return Some(Arc::new(without_positions(Arc::unwrap_or_clone(function))));
        }
        self.read.borrow_mut().insert(id, function.clone());
        Some(function)
    }

    fn exports(&self) -> Vec<FunctionId> {
        self.source.exports()
    }

    fn has_deinits(&self) -> bool {
        self.source.has_deinits()
    }

    fn is_instantiated(&self, nominal: DeclId) -> bool {
        self.source.is_instantiated(nominal)
    }
}

pub struct Program {
    pub cx: &'static Context,
    /// For a module without an entry point, all of its functions.
    roots: Vec<FunctionId>,
    optimized: Suspensions<'static, Optimizer<'static>>,
    read: Read,
    generation: apus_irgen::Options,
    tools: Tools,
}

pub fn scratch_folder() -> Outcome<tempfile::TempDir> {
    tempfile::Builder::new().prefix("apus-").tempdir().map_err(|cause| format!("cannot make a folder: {cause}"))
}

impl Program {
    pub fn new(Compilation { cx, own, source, optimizer, generation, tools }: Compilation) -> Program {
        let is_library = !own.contains(&Origin::Main.into());
        let roots = own.into_iter().filter(|id| is_library && id.closure == 0).collect();
        let read = Read::default();
        let options = apus_optimizer::Options { remarks: true, ..optimizer };
        let optimizer = Optimizer::new(cx, Box::new(Watched { cx, source, read: read.clone() }), options);
        Program { cx, roots, optimized: Suspensions::new(cx, optimizer), read, generation, tools }
    }

    pub fn generate(&mut self, form: Form) -> Outcome<(Vec<Vec<u8>>, Ledger)> {
        let options = apus_irgen::Options {
            runtime_stats: form == Form::Counting,
            debug_info: matches!(form, Form::Ir | Form::Assembly),
            ..self.generation.clone()
        };
        let product =
            apus_irgen::translate(self.cx, &mut self.optimized, &options, Some(Ledger::new(self.roots.clone())));
        let product = product.map_err(|error| error.to_string())?;
        let ledger = product.ledger.expect("a ledger was given");
        let output = match form {
            Form::Ledger => return Ok((Vec::new(), ledger)),
            Form::Plain | Form::Counting => Output::Objects,
            Form::Ir => Output::Ir,
            Form::Assembly => Output::Assembly,
        };
        Ok((self.tools.generate(product.code, output)?, ledger))
    }

    pub fn link(&mut self, form: Form, executable: &Path) -> Outcome<Ledger> {
        if !self.roots.is_empty() {
            return Err("--run and --size need a program, and this module has no entry point".to_owned());
        }
        let (objects, ledger) = self.generate(form)?;
        self.tools.link(objects, form == Form::Counting, executable).map(|()| ledger)
    }

    /// Like the next, this covers the code that has been generated.
    pub fn remarks(&self) -> Vec<Remark> {
        self.optimized.inner().remarks()
    }

    pub fn written(&self) -> Written {
        let mut written = Written { functions: self.read.borrow().values().cloned().collect(), ..Written::default() };
        for function in &written.functions {
            let steps = function.body.blocks.values().flat_map(|block| {
                let insts = block.insts.iter().map(|inst| (inst.loc, inst.op.call()));
                insts.chain([(block.terminator.loc, block.terminator.exit.call())])
            });
            for (loc, call) in steps.chain([(function.loc, None)]) {
                written.owners.entry(loc).or_insert(function.id.origin);
                written.calls.extend(call.filter(|call| is_named(self.cx, call.callee)).map(|call| (loc, call.callee)));
            }
        }
        written
    }
}

/// The program's functions as the source has them, before anything was inlined.
#[derive(Default)]
pub struct Written {
    pub functions: Vec<Arc<Function>>,
    owners: FxHashMap<Loc, Origin>,
    /// The last call at each position.
    calls: FxHashMap<Loc, Callee>,
}

/// Whether the source can have named a callee, rather than the compiler.
fn is_named(cx: &Context, callee: Callee) -> bool {
    match callee {
        Callee::Function(id, _) => id.decl().is_some_and(|decl| !cx.decl(decl).name.starts_with('_')),
        callee => callee != Callee::Value,
    }
}

/// A function's name without what tells its copies apart.
pub fn source_name(cx: &Context, id: FunctionId) -> String {
    match id.origin {
        Origin::Main if id.closure == 0 => "top-level code".to_owned(),
        _ => function_name(cx, FunctionId { specialization: None, variant: 0, ..id }),
    }
}

impl Written {
    /// The function whose source has a position. A closure counts as part of the function around it.
    pub fn function_at(&self, cx: &Context, loc: Loc) -> String {
        let owner = self.owners.get(&loc).filter(|_| loc.file.is_some());
        owner.map(|&origin| source_name(cx, origin.into())).unwrap_or_default()
    }

    pub fn callee_at(&self, cx: &Context, loc: Loc) -> Option<String> {
        match *self.calls.get(&loc)? {
            Callee::Function(id, _) => Some(source_name(cx, id)),
            Callee::Witness(slot, _) | Callee::Method(slot, _) => Some(callable_name(cx, slot)),
            Callee::Value => None,
        }
    }

    /// The names, as `function_at` gives them, that `wanted` is or is a part of.
    pub fn functions_named(&self, cx: &Context, wanted: &str) -> Outcome<FxHashSet<String>> {
        let is_wanted = |origin: &Origin| {
            let full = function_name(cx, (*origin).into());
            let bare: String = full.split(['(', ')']).step_by(2).collect();
            [full, bare].iter().any(|name| format!(".{name}.").contains(&format!(".{wanted}.")))
        };
        let origins = self.functions.iter().map(|function| function.id.origin).filter(is_wanted);
        let names: FxHashSet<String> = origins.map(|origin| source_name(cx, origin.into())).collect();
        if names.is_empty() { Err(format!("the program uses no function named '{wanted}'")) } else { Ok(names) }
    }
}
