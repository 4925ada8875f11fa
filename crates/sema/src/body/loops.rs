//! `while`, and `for` as a `while` over an iterator.

use apus_syntax::ast;
use apus_typed::visit::walk_stmts;
use apus_typed::{Condition, Expr, Label, LocalKind, Pattern, Stmt, StmtKind};
use apus_types::{Known, Ty};

use super::Checker;
use super::jumps::TargetKind;
use super::pattern::Bindings;
use crate::build;
use crate::checks::Implied;
use crate::checks::exhaustiveness::is_irrefutable;
use crate::packs::Packs;
use crate::solver::{Expected, Term, check_pack_elements};

/// Checks a block of a statement.
pub type CheckBlock<'a> = &'a mut dyn FnMut(&mut Checker, &'static ast::Block) -> Vec<Stmt>;

/// What a `for` does with each element.
struct Round {
    label: Label,
    /// Irrefutable: the body tests a pattern that is not.
    pattern: Pattern,
    body: Vec<Stmt>,
}

impl Checker {
    pub(super) fn while_loop(
        &mut self,
        name: Option<ast::Ident>,
        conditions: &'static [ast::Condition],
        body: &'static ast::Block,
    ) -> StmtKind {
        self.scoped(|checker| {
            let conditions = checker.conditions(conditions);
            let (label, body) = checker.with_target(TargetKind::Loop, name, |checker| checker.block(body));
            StmtKind::While { label, conditions, body }
        })
    }

    pub(super) fn for_loop(
        &mut self,
        name: Option<ast::Ident>,
        stmt: &'static ast::ForStmt,
        check_body: CheckBlock<'_>,
    ) -> StmtKind {
        let span = stmt.sequence.span;
        if let ast::ExprKind::PackExpansion(_) = stmt.sequence.kind {
            return self.pack_loop(name, stmt, check_body);
        }
        let annotated = stmt.ty.as_ref().map(|ty| self.open_type(ty));
        let (protocol, maker) =
            if stmt.is_await { (Known::AsyncSequence, "makeAsyncIterator") } else { (Known::Sequence, "makeIterator") };
        let sequence = self.check(
            Term::Source(&stmt.sequence),
            Expected::Sequence { protocol: self.cx.known(protocol), element: annotated },
        );
        let made = self.iteration_call(protocol, maker, sequence);
        let iterator = self.temporary(made.ty, LocalKind::Var, span);
        let mut next = if stmt.is_await {
            let markers = if stmt.is_try { Implied::TryAwait } else { Implied::Await };
            self.awaited_element(self.local_expr(iterator, span), markers)
        } else {
            self.iteration_call(Known::IteratorProtocol, "next", self.local_expr(iterator, span))
        };
        if let Some(annotated) = annotated.filter(|ty| !ty.has_var() && !next.ty.has_error()) {
            next = next.converted(Ty::optional(annotated));
        }
        let element = next.ty.optional_payload().unwrap_or(Ty::error());
        let Round { label, pattern, body } = self.round(name, stmt, element, check_body);
        let conditions = vec![Condition::Pattern { pattern: build::some_pattern(self.cx, pattern), value: next }];
        StmtKind::Block(vec![build::bind(iterator, made), Stmt::new(StmtKind::While { label, conditions, body }, span)])
    }

    /// `for x in repeat each xs`
    fn pack_loop(
        &mut self,
        name: Option<ast::Ident>,
        stmt: &'static ast::ForStmt,
        check_body: CheckBlock<'_>,
    ) -> StmtKind {
        let span = stmt.sequence.span;
        let (element, count) = check_pack_elements(self, &stmt.sequence);
        self.expansions.push(count);
        let Round { label, pattern, mut body } = self.round(name, stmt, element.ty, check_body);
        self.expansions.pop();
        body.insert(0, Stmt::new(StmtKind::Binding { pattern, value: Some(element) }, span));
        let packs = Packs { cx: self.cx, signature: self.signature, span };
        if self.expansions.contains(&count) {
            packs.element_finder(count).report_in(self, stmt.pattern.span, |finder| walk_stmts(finder, &body[1..]));
        }
        StmtKind::Block(packs.repeat(self, count, label, body))
    }

    fn round(
        &mut self,
        name: Option<ast::Ident>,
        stmt: &'static ast::ForStmt,
        element: Ty,
        check_body: CheckBlock<'_>,
    ) -> Round {
        let (label, (pattern, body)) = self.scoped(|checker| {
            checker.with_target(TargetKind::Loop, name, |checker| checker.for_body(stmt, element, check_body))
        });
        Round { label, pattern, body }
    }

    fn for_body(
        &mut self,
        stmt: &'static ast::ForStmt,
        element: Ty,
        check_body: CheckBlock<'_>,
    ) -> (Pattern, Vec<Stmt>) {
        let mut bindings = Bindings::default();
        let mut pattern = self.pattern(&stmt.pattern, element, &mut bindings);
        bindings.locals.into_iter().for_each(|local| self.declare(local));
        let (span, mut conditions) = (stmt.pattern.span, Vec::new());
        if !is_irrefutable(&pattern) {
            let each = self.temporary(element, LocalKind::Let, span);
            let refutable = std::mem::replace(&mut pattern, build::bind_pattern(each, element, span));
            conditions.push(Condition::Pattern { pattern: refutable, value: self.local_expr(each, span) });
        }
        conditions.extend(stmt.filter.as_ref().map(|filter| Condition::Boolean(self.boolean(filter))));
        let body = check_body(self, &stmt.body);
        if conditions.is_empty() {
            return (pattern, body);
        }
        (pattern, vec![build::if_then(conditions, body, span)])
    }

    /// Calls the requirement itself, whatever else has its name. An existential needs the solver to open it.
    fn iteration_call(&mut self, protocol: Known, name: &str, base: Expr) -> Expr {
        let span = base.span;
        if base.ty.has_error() {
            return base;
        }
        if base.ty.is_existential() {
            return self.method_call(base, name, span);
        }
        let base = if protocol == Known::IteratorProtocol { build::in_out(base) } else { base };
        self.requirement_call(protocol, &format!("{name}()"), base, Vec::new())
    }
}
