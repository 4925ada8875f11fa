//! The optimizing back end: machine IR to LLVM IR, through LLVM's passes, to objects.
//!
//! This is the only crate that calls LLVM. Its handles point into the context of one `Module` and must not outlive it.
//! Every `unsafe` block here relies on that, and on the machine IR being well typed.

mod backend;
mod loader;
mod module;
mod translate;

use apus_machine::{Part, Program};

use crate::backend::Backend;
use crate::module::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    BuildTime,
    Speed,
    Size,
}

/// Opens LLVM ahead of its first use, which is what reports a failure.
pub fn load_early() {
    _ = loader::load();
}

/// What an object calls the symbols that are not external.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    Real,
    /// `#` and the position in the part, so that the object can serve any part with the same fingerprint.
    Numbered,
}

impl Names {
    /// The position that a numbered name gives, and whatever LLVM has added after it.
    pub fn number_in(name: &[u8]) -> Option<(usize, &[u8])> {
        let name = name.strip_prefix(b"#")?;
        let (digits, suffix) = name.split_at(name.iter().take_while(|byte| byte.is_ascii_digit()).count());
        Some((str::from_utf8(digits).ok()?.parse().ok()?, suffix))
    }
}

/// A part of a program as LLVM holds it.
pub struct Translation {
    backend: Backend,
    module: Module,
}

impl Translation {
    pub fn new(program: &Program, part: &Part, names: Names, goal: Goal) -> Result<Translation, String> {
        let backend = Backend::new(goal)?;
        let module = backend.new_module(if names == Names::Real { &program.name } else { "" });
        translate::translate(program, part, names, &module);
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
