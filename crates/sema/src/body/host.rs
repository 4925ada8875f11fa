//! What the solver asks of the statement checker.

use apus_diagnostics::{Diagnostics, Span};
use apus_resolve::{Resolver, Scope};
use apus_syntax::ast;
use apus_typed::{Expr, Local, LocalId, Stmt};
use apus_types::{Context, GenericSignature, Ty};
use ustr::Ustr;

use super::names::Meaning;
use super::{Checker, closure};
use crate::solver::Host;

impl Host for Checker {
    fn cx(&self) -> &'static Context {
        self.cx
    }
}
