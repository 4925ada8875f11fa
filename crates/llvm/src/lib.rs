//! The optimizing back end: machine IR to LLVM IR, through LLVM's passes, to objects.
//!
//! This is the only crate that calls LLVM. Its handles point into the context of one `Module` and must not outlive it.
//! Every `unsafe` block here relies on that, and on the machine IR being well typed.

mod backend;
mod loader;
mod module;
mod translate;

use apus_machine::{Program, Symbol};
use cranelift_entity::EntitySet;

use crate::backend::Backend;
use crate::module::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    BuildTime,
    Speed,
    Size,
}

/// A program as LLVM holds it.
pub struct Translation {
    backend: Backend,
    module: Module,
}

impl Translation {
    /// With `only`, it defines those symbols alone: a [part](Program::divide), or what was [set apart](Program::set_apart).
    pub fn new(program: &Program, only: Option<&EntitySet<Symbol>>, goal: Goal) -> Result<Translation, String> {
        let backend = Backend::new(goal)?;
        let module = backend.new_module(&program.name);
        translate::translate(program, only, &module);
        Ok(Translation { backend, module })
    }

    pub fn verify(&self) -> Result<(), String> {
        self.module.verify()
    }

    pub fn text(&self) -> String {
        self.module.text()
    }

    pub fn optimize(&self) -> Result<(), String> {
        self.backend.optimize(&self.module)
    }

    pub fn object(&self) -> Result<Vec<u8>, String> {
        self.backend.object(&self.module)
    }

    pub fn assembly(&self) -> Result<Vec<u8>, String> {
        self.backend.assembly(&self.module)
    }
}
