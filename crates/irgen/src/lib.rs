//! Code generation: SIL to LLVM IR, and on to an object for x86-64 Linux.
//!
//! | module | its job |
//! | --- | --- |
//! | `unit` | what is emitted, on demand from `main` |
//! | `body` | SIL blocks and instructions |
//! | `emit` | the code for each kind of value and operation |
//! | `records` | metadata, descriptors and tables |
//! | `layout`, `convention` | where values are, and how they are passed |
//! | `llvm` | the only code that calls LLVM |

mod body;
mod convention;
mod declarations;
mod emit;
mod layout;
mod llvm;
mod options;
mod records;
mod unit;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use apus_lto::Reference;
use apus_sil::{Loc, Program, function_name};
use apus_types::Context;
use llvm::{Backend, Module};
pub use options::{Optimization, Options, Output, Share, Split};
use unit::Unit;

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

impl From<String> for Error {
    fn from(message: String) -> Error {
        Error { message: format!("internal error in LLVM: {message}"), loc: Loc::default() }
    }
}

pub struct Product {
    /// Only `Output::Objects` gives several.
    pub files: Vec<Vec<u8>>,
    /// For `Share::Code`, what the object of records must define.
    pub references: Vec<Reference>,
}

/// Translates everything that the program's entry and exports reach, or the share of it that the options give.
pub fn compile(cx: &Context, program: &mut dyn Program, options: &Options) -> Result<Product, Error> {
    let backend = Backend::new(options.optimization)?;
    let module = backend.new_module(&options.module_name);
    let references = translate(cx, program, options, &module)?;
    Ok(Product { files: finish(&backend, &module, options)?, references })
}

fn finish(backend: &Backend, module: &Module, options: &Options) -> Result<Vec<Vec<u8>>, Error> {
    if options.output == Output::UnoptimizedIr {
        return Ok(vec![module.text().into_bytes()]);
    }
    if options.verify {
        module.verify()?;
    }
    if options.output == Output::Objects {
        return Ok(backend.objects(module)?);
    }
    backend.optimize(module)?;
    Ok(vec![match options.output {
        Output::Object | Output::Objects => backend.object(module)?,
        Output::Assembly => backend.assembly(module)?,
        Output::Ir | Output::UnoptimizedIr => module.text().into_bytes(),
    }])
}

fn translate(
    cx: &Context,
    program: &mut dyn Program,
    options: &Options,
    module: &Module,
) -> Result<Vec<Reference>, Error> {
    let mut unit = Unit::new(cx, options, module, program);
    catch_unwind(AssertUnwindSafe(|| unit.emit_program())).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        let subject = unit.current.map_or("the program's tables".into(), |id| format!("'{}'", function_name(cx, id)));
        let loc =
            unit.current.and_then(|id| unit.program.function(id)).map(|function| function.loc).unwrap_or_default();
        Error {
            message: format!("internal error while generating code for {subject}: {}", cause.unwrap_or_default()),
            loc,
        }
    })?;
    Ok(unit.linking.references())
}
