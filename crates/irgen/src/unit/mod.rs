//! One object file in the making: what has been emitted, and what is waiting to be.
//!
//! Emission is driven by demand. Naming a function or a type queues its definition, and a part of a table is only
//! filled once some code could look at it.

mod functions;
pub mod ledger;
mod linking;
mod record;
mod symbols;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

pub use apus_lto::Demand;
use apus_lto::Reference;
use apus_machine::Module;
use apus_sil::{FunctionId, Program, function_name};
use apus_types::Context;
pub use functions::Declared;
pub use linking::Linking;
pub use record::Record;
use rustc_hash::FxHashMap;
pub use symbols::{Helper, Region};

use crate::Error;
use crate::layout::Layouts;
use crate::options::Options;
use crate::records::Records;

type Job<'a> = Box<dyn FnOnce(&mut Unit<'a>)>;

pub struct Unit<'a> {
    pub cx: &'a Context,
    pub options: &'a Options,
    pub module: &'a Module,
    pub program: &'a mut dyn Program,
    pub layouts: Rc<Layouts>,
    pub records: Records,
    /// The function whose body is being emitted, for the report of an internal error.
    pub current: Option<FunctionId>,
    pub ledger: Option<ledger::Ledger>,
    functions: functions::Functions,
    pub linking: Linking,
    /// Whether the program has no entry point, and so may become a shared library.
    is_library: bool,
    symbols: symbols::Symbols,
    ready: VecDeque<Job<'a>>,
    /// None once the demand has been made.
    waiting: FxHashMap<Demand, Option<Vec<Job<'a>>>>,
}

impl<'a> Unit<'a> {
    pub fn new(
        cx: &'a Context,
        options: &'a Options,
        module: &'a Module,
        program: &'a mut dyn Program,
        layouts: Rc<Layouts>,
        linking: Linking,
    ) -> Self {
        let (records, functions, symbols, ready, waiting) = Default::default();
        Unit {
            cx,
            options,
            module,
            program,
            layouts,
            records,
            current: None,
            ledger: None,
            is_library: false,
            linking,
            functions,
            symbols,
            ready,
            waiting,
        }
    }

    /// Reports a panic as a fault in the function that was being emitted.
    pub fn guarded(&mut self, work: impl FnOnce(&mut Self)) -> Result<(), Error> {
        catch_unwind(AssertUnwindSafe(|| work(self))).map_err(|panic| {
            let name = self.current.map(|id| format!("'{}'", function_name(self.cx, id)));
            let (subject, cause) = (name.unwrap_or("the program's tables".into()), apus_diagnostics::cause_of(&*panic));
            let loc = self.current.and_then(|id| self.program.function(id)).map(|function| function.loc);
            Error {
                message: format!("internal error while generating code for {subject}: {cause}"),
                loc: loc.unwrap_or_default(),
            }
        })
    }

    /// Queues the program's entry points.
    pub fn start(&mut self) {
        let main = apus_sil::Origin::Main.into();
        self.is_library = match &self.options.split {
            Some(split) => !split.linked.contains(&main),
            None => self.program.function(main).is_none(),
        };
        let image = self.linking.defines_records().then(|| self.declare_image());
        self.emit_share();
        image.into_iter().for_each(|image| self.emit_roots(image));
        let roots = self.ledger.as_ref().map(|ledger| ledger.roots.clone());
        roots.into_iter().flatten().for_each(|root| _ = self.function(root));
    }

    /// Emits what is queued, and everything that it reaches.
    pub fn run_jobs(&mut self) {
        while let Some(job) = self.ready.pop_front() {
            job(self);
        }
    }

    pub fn finish(&mut self) {
        self.define_counters();
        self.finish_share();
        self.finish_records();
        if self.is_library {
            self.module.allow_shared_library();
        }
    }

    /// The ledger's page for the function whose body is being emitted.
    pub fn emitted(&mut self) -> Option<&mut ledger::Emitted> {
        self.ledger.as_mut()?.functions.get_mut(&self.current?)
    }

    pub fn later(&mut self, job: impl FnOnce(&mut Unit<'a>) + 'static) {
        self.ready.push_back(Box::new(job));
    }

    /// Does a job if the demand is ever made.
    pub fn on_demand(&mut self, demand: Demand, job: impl FnOnce(&mut Unit<'a>) + 'static) {
        match self.waiting.entry(demand).or_insert_with(|| Some(Vec::new())) {
            Some(jobs) => jobs.push(Box::new(job)),
            None => self.later(job),
        }
    }

    pub fn demand(&mut self, demand: Demand) {
        self.linking.note(Reference::Demand(demand));
        self.ready.extend(self.waiting.insert(demand, None).into_iter().flatten().flatten());
    }
}
