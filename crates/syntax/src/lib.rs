//! Tokens and the syntax tree.

pub mod ast;
mod dump;
mod lexer;
mod parser;
mod target;
pub mod visit;

use ustr::Ustr;

pub use dump::dump;
pub use parser::{parse, parse_generated};

/// What `#if` conditions are tested against.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    /// The names given with `-D`.
    pub defines: Vec<Ustr>,
    /// The modules for which `canImport` holds.
    pub importable_modules: Vec<Ustr>,
    /// The upcoming features that were switched on, for `hasFeature`.
    pub features: Vec<Ustr>,
    pub language_mode: LanguageMode,
    /// The package that the module belongs to, for `package` access.
    pub package_name: Option<Ustr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LanguageMode {
    Swift4,
    Swift4_2,
    #[default]
    Swift5,
    Swift6,
}
