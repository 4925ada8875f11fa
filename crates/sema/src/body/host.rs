//! What the solver asks of the statement checker.

use apus_diagnostics::{Diagnostics, Span};
use apus_resolve::{Resolver, Scope};
use apus_syntax::ast;
use apus_typed::{Expr, Label, Local, LocalId, Stmt};
use apus_types::{Context, DeclId, GenericSignature, Ty};
use ustr::Ustr;

use super::names::Meaning;
use super::{Checker, FrameKind};
use crate::packs::Expansions;
use crate::solver::{BodyContext, Host};

impl Host for Checker {
    fn cx(&self) -> &'static Context {
        self.cx
    }

    fn diagnostics(&self) -> &'static Diagnostics {
        self.module.diagnostics
    }

    fn resolver(&self) -> &'static Resolver {
        self.module.resolver
    }

    fn scope(&self) -> Scope {
        self.scope
    }

    fn signature(&self) -> GenericSignature {
        self.signature
    }

    fn lookup_local(&mut self, name: Ustr, _: Span) -> Option<LocalId> {
        match self.names.get(name)? {
            Meaning::Local(local) => Some(local),
            Meaning::Declaration(_) => None,
        }
    }

    fn is_implicitly_unwrapped(&self, local: LocalId) -> bool {
        self.facts.implicitly_unwrapped.contains(&local)
    }

    fn add_local(&mut self, local: Local) -> LocalId {
        self.locals.push(local);
        LocalId(self.locals.len() as u32 - 1)
    }

    fn local(&mut self, id: LocalId) -> &mut Local {
        &mut self.locals[id.index()]
    }

    fn with_locals(&mut self, locals: &[LocalId], action: &mut dyn FnMut(&mut dyn Host)) {
        self.scoped(|checker| {
            locals.iter().for_each(|&local| checker.declare(local));
            action(checker);
        });
    }

    fn check_closure_body(&mut self, closure: &'static ast::Closure, context: BodyContext) -> (Vec<Stmt>, Ty) {
        self.closure_body(closure, context)
    }

    fn check_branches(&mut self, statement: &'static ast::Stmt, expected: Ty) -> Expr {
        self.branches(statement, expected)
    }

    fn is_async(&self) -> bool {
        match (self.frame.kind, self.scope.decl) {
            (FrameKind::Closure, _) => self.frame.is_async,
            (_, Some(decl)) => self.cx.is_async(decl),
            (kind, None) => kind == FrameKind::TopLevel,
        }
    }

    fn default_argument_type(&self, decl: DeclId, index: usize) -> Option<Ty> {
        self.module.default_argument_type(decl, index)
    }

    fn mark_effect(&mut self, expr: &'static ast::Expr) {
        self.facts.markers.push(expr);
    }
}

impl Expansions for Checker {
    fn expansions(&mut self) -> &mut Vec<Ty> {
        &mut self.expansions
    }

    fn fresh_label(&mut self) -> Label {
        self.new_label()
    }
}
