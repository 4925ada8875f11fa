//! The statements of a block in order, with its local declarations.

use apus_syntax::ast;
use apus_typed::Stmt;
use apus_types::{DeclFlags, DeclId};

use super::Checker;
use super::names::Meaning;
use crate::build::{self, error_expr};

/// A local function that is yet to be checked.
struct Postponed {
    /// How many checked statements come before it.
    position: usize,
    decl: DeclId,
}

impl Checker {
    pub(super) fn block(&mut self, block: &'static ast::Block) -> Vec<Stmt> {
        self.scoped(|checker| checker.statements(&block.stmts))
    }

    pub(super) fn statements(&mut self, statements: &'static [ast::Stmt]) -> Vec<Stmt> {
        self.statements_with(statements, &mut |checker, statement, out| out.push(checker.statement(statement)))
    }

    /// Checks declarations, and leaves other statements to `other`.
    pub(super) fn statements_with(
        &mut self,
        statements: &'static [ast::Stmt],
        other: &mut dyn FnMut(&mut Self, &'static ast::Stmt, &mut Vec<Stmt>),
    ) -> Vec<Stmt> {
        for decl in statements.iter().filter_map(|statement| self.module.resolver.decl_at(statement.as_decl()?.id)) {
            if self.cx.decl(decl).has(DeclFlags::LOCAL) {
                self.names.declare(self.cx.decl(decl).name, Meaning::Declaration(decl));
            }
        }
        self.warn_of_unreachable(statements);
        // A local function sees the variables declared after it, up to the next `guard`, so it is checked there.
        let (mut out, mut postponed) = (Vec::with_capacity(statements.len()), Vec::new());
        for statement in statements {
            match &statement.kind {
                ast::StmtKind::Decl(decl) => self.declaration(decl, &mut out, &mut postponed),
                ast::StmtKind::Error => {
                    // What follows may use names that the faulty statement would have declared.
                    self.frame.results.abandon();
                    out.push(build::evaluate(error_expr(statement.span)));
                    return out;
                }
                kind => {
                    if matches!(kind, ast::StmtKind::Guard { .. }) {
                        self.check_postponed(&mut postponed, &mut out);
                    }
                    other(self, statement, &mut out);
                }
            }
        }
        self.check_postponed(&mut postponed, &mut out);
        out
    }

    fn warn_of_unreachable(&self, statements: &[ast::Stmt]) {
        let mut code = statements
            .iter()
            .filter(|statement| statement.as_decl().is_none_or(|decl| matches!(decl.kind, ast::DeclKind::Var(_))));
        let keyword = code.find_map(|statement| match statement.kind {
            ast::StmtKind::Return(_) => Some("return"),
            ast::StmtKind::Throw(_) => Some("throw"),
            ast::StmtKind::Break(_) => Some("break"),
            ast::StmtKind::Continue(_) => Some("continue"),
            _ => None,
        });
        if let (Some(keyword), Some(next)) = (keyword, code.next()) {
            self.warning(next.span, format!("code after '{keyword}' will never be executed"));
        }
    }

    fn declaration(&mut self, decl: &'static ast::Decl, out: &mut Vec<Stmt>, postponed: &mut Vec<Postponed>) {
        match &decl.kind {
            ast::DeclKind::Var(var) => var.bindings.iter().for_each(|binding| self.binding(decl, binding, out)),
            ast::DeclKind::Func(_) => {
                let local = self.module.resolver.decl_at(decl.id).filter(|&id| self.cx.decl(id).has(DeclFlags::LOCAL));
                postponed.extend(local.map(|decl| Postponed { position: out.len(), decl }));
            }
            _ => {}
        }
    }

    fn check_postponed(&mut self, postponed: &mut Vec<Postponed>, out: &mut Vec<Stmt>) {
        let Some(mut done) = postponed.first().map(|first| first.position) else { return };
        let mut later = out.split_off(done).into_iter();
        for Postponed { position, decl } in postponed.drain(..) {
            out.extend(later.by_ref().take(position - done));
            out.extend(self.local_functions(decl));
            done = position;
        }
        out.extend(later);
    }
}
