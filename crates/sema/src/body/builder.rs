//! The result builder transform: each statement of a block becomes a constant, and the builder combines them.

use apus_diagnostics::Span;
use apus_resolve::Syntax;
use apus_syntax::ast;
use apus_syntax::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, LocalKind, Stmt, StmtKind};
use apus_types::{DeclFlags, DeclId, Ty};
use ustr::ustr;

use super::{Checker, error_expr};

impl Checker {
    pub(super) fn result_builder_of(&mut self, _decl: DeclId) -> Option<Ty> { None }
    pub(super) fn built_body(&mut self, _builder: Ty, _body: &'static ast::Block) -> Option<Vec<Stmt>> { None }
}
