//! Type checking of bodies: syntax in, a typed tree out.
//!
//! `fold` gives operator sequences their shape, `macros` expands macros, and `module` finds every body. `body` checks
//! statements and patterns and hands each expression to `solver`. `checks` and `concurrency` verify what is easier to
//! see on the typed tree, and `derive` writes the bodies that have no source. Declarations are the business of
//! `apus_resolve`.

mod body;
mod build;
mod checks;
mod concurrency;
mod derive;
mod fold;
mod macros;
mod module;
mod packs;
mod reuse;
mod solver;

use apus_diagnostics::{Diagnostics, FileId};
use apus_resolve::Resolver;
use apus_syntax::ast::SourceUnit;
use apus_types::Context;

pub use reuse::Reuse;

pub struct ModuleInput<'a> {
    pub units: Vec<SourceUnit>,
    /// The file whose top-level code is the program.
    pub main_file: Option<FileId>,
    pub reuse: Option<Reuse<'a>>,
}

/// Checks a module. A body that has errors is left out of the result.
///
/// Nothing is checked when a declaration failed to parse, since every use of it would be one more error.
pub fn check_module(
    cx: &'static Context,
    input: ModuleInput<'_>,
    diagnostics: &'static Diagnostics,
) -> apus_typed::Module {
    let ModuleInput { mut units, main_file, reuse } = input;
    if units.iter().any(|unit| unit.lost_declarations) {
        return apus_typed::Module::default();
    }
    fold::fold_operators(cx, &mut units, diagnostics);
    let attached_macros = macros::expand(cx, &mut units, diagnostics);
    let units = &*units.leak();
    let resolver = Resolver::new(cx, diagnostics, units, main_file);
    module::ModuleChecker::new(cx, diagnostics, resolver, attached_macros).check(units, main_file, reuse)
}
