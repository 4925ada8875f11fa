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

use apus_machine::{Program, Symbol};
use cranelift_entity::EntitySet;
pub use support::unsupported_functions;

use crate::assembler::Assembler;
use crate::elf::Elf;

/// An object with all of the program but the functions that are `elsewhere`.
pub fn object(program: &Program, elsewhere: &EntitySet<Symbol>) -> Result<Vec<u8>, String> {
    let mut assembler = Assembler::default();
    let own = program.globals.iter().filter(|&(symbol, global)| global.is_defined() && !elsewhere.contains(symbol));
    let functions = own.filter_map(|(symbol, global)| Some((symbol, global.function()?)));
    let compiled: Vec<_> = functions
        .map(|(symbol, function)| {
            program.naming(symbol, || function::compile(program, elsewhere, symbol, function, &mut assembler))
        })
        .collect();
    let mut elf = Elf::new(program, assembler, &compiled);
    dwarf::describe(program, &compiled, &mut elf).map_err(|error| error.to_string())?;
    elf.finish()
}
