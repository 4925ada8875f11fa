//! `switch` and `do`-`catch`.

use apus_diagnostics::{Diagnostic, Span};
use apus_syntax::ast;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Case, CaseItem, LocalId, LocalKind, Pattern, PatternKind, Stmt, StmtKind};
use apus_types::Ty;
use ustr::ustr;

use super::Checker;
use super::closure::catches_as_object;
use super::jumps::TargetKind;
use super::loops::CheckBlock;
use super::pattern::Bindings;
use crate::build;
use crate::checks::exhaustiveness::{Coverage, coverage};
use crate::checks::throwing::{Throwing, catches_everything};

impl Checker {
    pub(super) fn switch(
        &mut self,
        statement: &'static ast::Stmt,
        subject: &'static ast::Expr,
        cases: &'static [ast::SwitchCase],
        check_body: CheckBlock<'_>,
    ) -> StmtKind {
        let subject = self.expr(subject);
        let mut has_faulty_pattern = false;
        let (label, checked) = self.with_target(TargetKind::Switch, statement.label, |checker| {
            let mut checked: Vec<Case> = Vec::with_capacity(cases.len());
            // What the case before binds, and where it falls through, if it does.
            let mut fallen: Option<(Vec<LocalId>, Span)> = None;
            for (index, case) in cases.iter().enumerate() {
                if index > 0 && cases[index - 1].items.is_empty() {
                    checker.error(case.span, "no case can follow the 'default' of a 'switch'");
                }
                checked.push(checker.scoped(|checker| {
                    let (items, locals) = checker.case_items(&case.items, subject.ty, case.span, fallen.take());
                    has_faulty_pattern |= items.iter().any(|item| crate::checks::pattern_has_error(&item.pattern));
                    let body = check_body(checker, &case.body);
                    fallen = fallthrough(&body).map(|span| (locals, span));
                    Case { items, body }
                }));
            }
            if let Some((_, span)) = fallen {
                checker.error(span, "'fallthrough' has no following case");
            }
            checked
        });
        if !has_faulty_pattern {
            self.check_exhaustive(statement.span, subject.ty, &checked);
        }
        StmtKind::Switch { label, subject, cases: checked }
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
        self.module.diagnostics.emit(Diagnostic::error(span, message));
    }

    /// Checks alternatives and declares their variables. No items stand for a wildcard.
    fn case_items(
        &mut self,
        items: &'static [ast::CaseItem],
        ty: Ty,
        span: Span,
        fallen: Option<(Vec<LocalId>, Span)>,
    ) -> (Vec<CaseItem>, Vec<LocalId>) {
        let Some((first, others)) = items.split_first() else {
            return (
                vec![CaseItem { pattern: Pattern::new(PatternKind::Wildcard, ty, span), guard: None }],
                Vec::new(),
            );
        };
        let mut bindings = Bindings::sharing(fallen.as_ref().map_or(&[], |(locals, _)| locals));
        let mut patterns = vec![self.pattern(&first.pattern, ty, &mut bindings)];
        let locals = bindings.locals;
        if let Some((before, span)) = fallen {
            self.require_bound(&locals, &before, span, "the case that falls through");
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

    pub(super) fn do_catch(
        &mut self,
        throws: &ast::Throws,
        body: &'static ast::Block,
        catches: &'static [ast::CatchClause],
    ) -> StmtKind {
        if catches.is_empty() {
            return StmtKind::Block(self.block(body));
        }
        let declared =
            (!matches!(throws, ast::Throws::No)).then(|| self.module.resolver.resolve_thrown(self.scope, throws));
        let outer = std::mem::replace(&mut self.frame.thrown, declared.unwrap_or(Ty::any_error()));
        let body = self.block(body);
        self.frame.thrown = outer;
        let throwing = Throwing { cx: self.cx, signature: self.signature, rethrown: &[] };
        let error_ty = declared.or_else(|| Some(throwing.of_statements(&body)?.ty)).unwrap_or(Ty::any_error());
        let as_object = catches.iter().find(|catch| catches_as_object(catch));
        let mut catches: Vec<Case> =
            catches.iter().map(|catch| self.scoped(|checker| checker.catch(catch, error_ty))).collect();
        if let Some(&ast::CatchClause { span, .. }) = as_object.filter(|_| !catches_everything(&catches)) {
            // That cast cannot fail, so this clause never runs. It tells the other checks that nothing gets out.
            let absent = Box::new(build::nil(self.cx, Ty::optional(Ty::never()), span));
            let trap = build::evaluate(apus_typed::Expr::new(apus_typed::ExprKind::Force(absent), Ty::never(), span));
            let items = vec![CaseItem { pattern: Pattern::new(PatternKind::Wildcard, error_ty, span), guard: None }];
            catches.push(Case { items, body: vec![trap] });
        }
        StmtKind::DoCatch { body, error_ty, catches }
    }

    fn catch(&mut self, catch: &'static ast::CatchClause, error_ty: Ty) -> Case {
        let items = if catch.items.is_empty() {
            let error = self.new_local(ustr("error"), error_ty, LocalKind::Let, catch.span.at_start());
            self.declare(error);
            vec![CaseItem { pattern: build::bind_pattern(error, error_ty, catch.span), guard: None }]
        } else {
            self.case_items(&catch.items, error_ty, catch.span, None).0
        };
        Case { items, body: self.block(&catch.body) }
    }
}

/// Where the body of a case falls through to the next.
fn fallthrough(body: &[Stmt]) -> Option<Span> {
    struct Finder(Option<Span>);
    impl<'t> Visitor<'t> for Finder {
        fn expr(&mut self, _: &'t apus_typed::Expr) {}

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
