//! Code generation: SIL to machine IR for x86-64 Linux.
//!
//! | module | its job |
//! | --- | --- |
//! | `unit` | what is emitted, on demand from `main` |
//! | `body` | SIL blocks and instructions |
//! | `emit` | the code for each kind of value and operation |
//! | `records` | metadata, descriptors and tables |
//! | `layout`, `convention` | where values are, and how they are passed |

mod body;
mod convention;
mod declarations;
mod emit;
mod layout;
mod options;
mod records;
mod unit;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use apus_lto::Reference;
use apus_machine::Module;
use apus_sil::{Loc, Program, function_name};
use apus_types::Context;
pub use options::{Optimization, Options, Share, Split};
use unit::Unit;
pub use unit::ledger;
use unit::ledger::Ledger;

/// A fault in the compiler: a checked program can always be translated.
#[derive(Debug)]
pub struct Error {
    pub message: String,
    /// The function that was being translated, when it has a position.
    pub loc: Loc,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub struct Product {
    pub code: apus_machine::Program,
    /// For `Share::Code`, what the object of records must define.
    pub references: Vec<Reference>,
    /// The one that was given, filled in.
    pub ledger: Option<Ledger>,
}

/// Translates everything that the program's entry and exports reach, or the share of it that the options give.
pub fn translate(
    cx: &Context,
    program: &mut dyn Program,
    options: &Options,
    ledger: Option<Ledger>,
) -> Result<Product, Error> {
    let module = Module::new(&options.module_name);
    let mut unit = Unit::new(cx, options, &module, program);
    unit.ledger = ledger;
    catch_unwind(AssertUnwindSafe(|| unit.emit_program())).map_err(|panic| {
        let subject = unit.current.map_or("the program's tables".into(), |id| format!("'{}'", function_name(cx, id)));
        let loc =
            unit.current.and_then(|id| unit.program.function(id)).map(|function| function.loc).unwrap_or_default();
        Error {
            message: format!(
                "internal error while generating code for {subject}: {}",
                apus_diagnostics::cause_of(&*panic)
            ),
            loc,
        }
    })?;
    Ok(Product { references: unit.linking.references(), ledger: unit.ledger.take(), code: module.finish() })
}
