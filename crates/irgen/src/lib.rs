//! Code generation: SIL to machine IR for x86-64 Linux.
//!
//! | module | its job |
//! | --- | --- |
//! | `unit` | what is emitted, on demand from `main` |
//! | `pieces` | a debug program in many such units |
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
mod pieces;
mod records;
mod unit;

use std::fmt;
use std::rc::Rc;

use apus_lto::Reference;
use apus_machine::Module;
use apus_sil::{Loc, Program};
use apus_types::Context;
pub use options::{Optimization, Options, Share, Split};
pub use pieces::{Group, Joints, Piece, translate_pieces};
pub use unit::ledger;
use unit::ledger::Ledger;
use unit::{Linking, Unit};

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
    let mut unit = Unit::new(cx, options, &module, program, Rc::default(), Linking::new(options));
    unit.ledger = ledger;
    unit.guarded(|unit| {
        unit.start();
        unit.run_jobs();
        unit.finish();
    })?;
    Ok(Product { references: unit.linking.references(), ledger: unit.ledger.take(), code: module.finish() })
}
