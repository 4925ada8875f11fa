//! `switch`, and the alternatives that its cases share with `catch` clauses.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Case, CaseItem, Expr, LocalId, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::Ty;

use super::Checker;
use super::jumps::TargetKind;
use super::loops::CheckBlock;
use super::pattern::Bindings;
use crate::checks::exhaustiveness::{Coverage, coverage};
use crate::checks::pattern_has_error;

/// The way from one case into the next.
pub struct Fallthrough {
    /// What the case that is left binds.
    bound: Vec<LocalId>,
    span: Span,
}

impl Checker {
    pub(super) fn switch(
        &mut self,
        statement: &'static ast::Stmt,
        subject: &'static ast::Expr,
        cases: &'static [ast::SwitchCase],
        check_body: CheckBlock<'_>,
    ) -> StmtKind {
        let subject = self.expr(subject);
        let (label, cases) = self
            .with_target(TargetKind::Switch, statement.label, |checker| checker.cases(cases, subject.ty, check_body));
        if !cases.iter().flat_map(|case| &case.items).any(|item| pattern_has_error(&item.pattern)) {
            self.check_exhaustive(statement.span, subject.ty, &cases);
        }
        StmtKind::Switch { label, subject, cases }
    }

    fn cases(&mut self, cases: &'static [ast::SwitchCase], subject: Ty, check_body: CheckBlock<'_>) -> Vec<Case> {
        let (mut checked, mut fallen) = (Vec::with_capacity(cases.len()), None);
        for (index, case) in cases.iter().enumerate() {
            if index > 0 && cases[index - 1].items.is_empty() {
                self.error(case.span, "no case can follow the 'default' of a 'switch'");
            }
            checked.push(self.scoped(|checker| {
                let (items, bound) = checker.case_items(&case.items, subject, case.span, fallen.take());
                let body = check_body(checker, &case.body);
                fallen = find_fallthrough(&body).map(|span| Fallthrough { bound, span });
                Case { items, body }
            }));
        }
        if let Some(fallen) = fallen {
            self.error(fallen.span, "'fallthrough' has no following case");
        }
        checked
    }

    fn check_exhaustive(&self, span: Span, subject: Ty, cases: &[Case]) {
        let span = Span { end: span.start + "switch".len() as u32, ..span };
        let message = match coverage(self.cx, self.signature, subject, cases) {
            Coverage::Complete => return,
            Coverage::TooComplex => {
                "cannot tell in reasonable time whether this switch is exhaustive; add a 'default'".to_owned()
            }
            Coverage::Missing(values) if values == ["_"] => {
                "switch must be exhaustive; add a 'default' case".to_owned()
            }
            Coverage::Missing(values) => {
                format!("switch must be exhaustive; it does not handle '{}'", values.join("', '"))
            }
        };
        self.error(span, message);
    }

    /// Checks alternatives and declares their variables. No items stand for a wildcard.
    pub(super) fn case_items(
        &mut self,
        items: &'static [ast::CaseItem],
        ty: Ty,
        span: Span,
        fallen: Option<Fallthrough>,
    ) -> (Vec<CaseItem>, Vec<LocalId>) {
        let Some((first, others)) = items.split_first() else {
            return (vec![wildcard_item(ty, span)], Vec::new());
        };
        let mut bindings = Bindings::sharing(fallen.as_ref().map_or(&[], |fallen| &fallen.bound));
        let mut patterns = vec![self.pattern(&first.pattern, ty, &mut bindings)];
        let locals = bindings.locals;
        if let Some(fallen) = fallen {
            self.require_bound(&locals, &fallen.bound, fallen.span, "the case that falls through");
        }
        for item in others {
            let mut bindings = Bindings::sharing(&locals);
            patterns.push(self.pattern(&item.pattern, ty, &mut bindings));
            self.require_bound(&locals, &bindings.locals, item.pattern.span, "every pattern");
            self.require_bound(&bindings.locals, &locals, item.pattern.span, "every pattern");
        }
        locals.iter().for_each(|&local| self.declare(local));
        let guarded = |(pattern, item): (Pattern, &'static ast::CaseItem)| CaseItem {
            pattern,
            guard: item.guard.as_ref().map(|guard| self.boolean(guard)),
        };
        (patterns.into_iter().zip(items).map(guarded).collect(), locals)
    }

    fn require_bound(&self, wanted: &[LocalId], bound: &[LocalId], span: Span, place: &str) {
        for local in wanted.iter().filter(|local| !bound.contains(local)) {
            self.error(span, format!("'{}' must be bound in {place}", self.locals[local.index()].name));
        }
    }
}

pub fn wildcard_item(ty: Ty, span: Span) -> CaseItem {
    CaseItem { pattern: Pattern::new(PatternKind::Wildcard, ty, span), guard: None }
}

/// Where the body of a case falls through to the next.
fn find_fallthrough(body: &[Stmt]) -> Option<Span> {
    struct Finder(Option<Span>);
    impl<'t> Visitor<'t> for Finder {
        fn expr(&mut self, _: &'t Expr) {}

        fn stmt(&mut self, stmt: &'t Stmt) {
            match stmt.kind {
                StmtKind::Fallthrough => self.0 = Some(stmt.span),
                StmtKind::Switch { .. } | StmtKind::Function(_) => {}
                _ => visit::walk_stmt(self, stmt),
            }
        }
    }
    let mut finder = Finder(None);
    visit::walk_stmts(&mut finder, body);
    finder.0
}
