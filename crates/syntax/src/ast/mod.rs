//! The syntax tree. It holds only the active branches of `#if`.

mod as_type;
mod decl;
mod expr;
mod stmt;
mod ty;

use apus_diagnostics::{FileId, Span};
use ustr::Ustr;

pub use decl::*;
pub use expr::*;
pub use stmt::*;
pub use ty::*;

/// Identifies a node. `index` is dense within the file, below [`SourceUnit::node_count`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    pub file: FileId,
    pub index: u32,
}

/// An identifier, without its backticks, or an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Ustr,
    pub span: Span,
}

/// One parsed file.
#[derive(Clone, Debug)]
pub struct SourceUnit {
    pub file: FileId,
    /// Declarations appear as [`StmtKind::Decl`].
    pub items: Vec<Stmt>,
    pub node_count: u32,
    /// The language mode and features that it was parsed under.
    pub options: crate::ParseOptions,
    /// Whether a member or a top-level declaration failed to parse, and is missing from the tree.
    pub lost_declarations: bool,
}

impl SourceUnit {
    pub fn decls(&self) -> impl Iterator<Item = &Decl> {
        self.items.iter().filter_map(Stmt::as_decl)
    }
}
