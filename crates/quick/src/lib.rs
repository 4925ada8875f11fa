//! The back end of debug builds: machine IR to an x86-64 object, in one pass over each function.
//!
//! Every value lives in a stack slot, unless the next instruction is its only user. Calls follow the same conventions
//! as LLVM's, so the functions that use something rare can be left to LLVM, and objects of the two link together.

mod assembler;
mod convention;
mod dwarf;
mod elf;
mod frame;
mod function;
mod plan;
mod support;

use apus_machine::{Function, Program, Symbol};
use cranelift_entity::EntitySet;
use rayon::prelude::{ParallelIterator, ParallelSlice};
pub use support::unsupported_functions;

use crate::assembler::Assembler;
use crate::elf::Elf;
use crate::function::Compiled;

/// How many functions a thread takes at a time.
const BATCH: usize = 64;

/// An object with all of the program but the functions that are `elsewhere`.
pub fn object(program: &Program, elsewhere: &EntitySet<Symbol>) -> Result<Vec<u8>, String> {
    let own = program.globals.iter().filter(|&(symbol, global)| global.is_defined() && !elsewhere.contains(symbol));
    let functions: Vec<_> = own.filter_map(|(symbol, global)| Some((symbol, global.function()?))).collect();
    let compile_batch = |batch: &[(Symbol, &Function)]| {
        let mut assembler = Assembler::default();
        let compile = |&(symbol, function): &_| {
            program.naming(symbol, || function::compile(program, elsewhere, symbol, function, &mut assembler))
        };
        (batch.iter().map(compile).collect::<Vec<_>>(), assembler)
    };
    let (mut assembler, mut compiled) = (Assembler::default(), Vec::new());
    for (batch, code) in functions.par_chunks(BATCH).map(compile_batch).collect::<Vec<_>>() {
        let start = assembler.append(code);
        compiled
            .extend(batch.into_iter().map(|it| Compiled { code: start + it.code.start..start + it.code.end, ..it }));
    }
    let mut elf = Elf::new(program, assembler, &compiled);
    dwarf::describe(program, &compiled, &mut elf).map_err(|error| error.to_string())?;
    elf.finish()
}
