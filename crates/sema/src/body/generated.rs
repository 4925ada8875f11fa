//! Checking code that the compiler writes as Swift text.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::visit::mutable::{self as visit, MutVisitor};
use apus_typed::{Expr, ExprKind, Function, LocalId, Stmt};
use apus_types::{DeclFlags, DeclId, DeclKind, Ty};
use ustr::ustr;

use super::names::Meaning;
use super::results::Results;
use super::{Checker, Frame, FrameKind};
use crate::macros::{CALLER_LOCATION, LOCATION_ARGUMENTS, Site, discovery};
use crate::solver::Purpose;

impl Checker {
    fn parsed(&self, text: &str, span: Span) -> &'static [ast::Stmt] {
        Site { cx: self.cx, diagnostics: self.module.diagnostics, span }.statements(text, &[]).leak()
    }

    /// The body of a derived member, whose text calls the member's one parameter `argument`.
    pub fn generated_statements(&mut self, member: DeclId, params: &[LocalId], text: &str) -> Vec<Stmt> {
        let (decl, ty) = (self.cx.decl(member), self.cx.interface_type(member));
        params.iter().for_each(|&param| self.names.declare(ustr("argument"), Meaning::Local(param)));
        let kind = match decl.kind {
            DeclKind::Init => FrameKind::Initializer { is_failable: decl.has(DeclFlags::FAILABLE) },
            _ => FrameKind::Function,
        };
        self.frame =
            Frame::new(kind, Results::of(if decl.kind == DeclKind::Var { ty } else { Ty::void() }), Ty::any_error());
        self.statements(self.parsed(text, decl.span))
    }

    /// Each registration is checked where its test is, so that it can name whatever the test can.
    pub(super) fn test_registrations(&mut self) -> Vec<Stmt> {
        let (outer, mut statements) = (self.scope, Vec::new());
        for (decl, registration) in discovery::registrations(self.module) {
            self.scope = self.module.resolver.scope_of(decl);
            statements.extend(self.statements(registration.leak()));
        }
        self.scope = outer;
        self.facts.is_generated = true;
        statements
    }

    /// Supplies the omitted arguments whose default is `#_sourceLocation`.
    pub(super) fn supply_caller_locations(&mut self, function: &mut Function) {
        if self.cx.module_named("Testing").is_some() {
            CallerLocations(self).function(function);
        }
    }
}

struct CallerLocations<'a>(&'a mut Checker);

impl MutVisitor for CallerLocations<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        visit::walk_expr(self, expr);
        if let ExprKind::Call(call) | ExprKind::Delegate { call, .. } = &mut expr.kind
            && let Some(marker) = self.0.cx.decl(call.callee).attribute(CALLER_LOCATION)
            && let Some(argument) =
                marker.args.first().and_then(|position| call.arguments.get_mut(position.parse::<usize>().ok()?))
            && matches!(argument.kind, ExprKind::DefaultArgument)
            && let [ast::Stmt { kind: ast::StmtKind::Expr(location), .. }] =
                self.0.parsed(&format!(".init{LOCATION_ARGUMENTS}"), expr.span)
        {
            *argument = self.0.expr_as(location, argument.ty, Purpose::DefaultArgument);
        }
    }
}
