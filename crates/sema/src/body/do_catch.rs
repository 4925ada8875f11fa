//! `do` with `catch` clauses.

use apus_diagnostics::Span;
use apus_syntax::ast;
use apus_typed::{Case, CaseItem, Expr, ExprKind, LocalKind, PatternKind, StmtKind};
use apus_types::{Context, Ty};
use ustr::ustr;

use super::Checker;
use super::switch::wildcard_item;
use crate::build;
use crate::checks::exhaustiveness::is_irrefutable;
use crate::checks::throwing::{Throwing, catches_everything, holds_every_error};

impl Checker {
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
        let throwing = Throwing::new(self.cx, self.signature);
        let error_ty = declared.or_else(|| Some(throwing.of_statements(&body)?.ty)).unwrap_or(Ty::any_error());
        let mut catches: Vec<Case> =
            catches.iter().map(|catch| self.scoped(|checker| checker.catch(catch, error_ty))).collect();
        let certain = catches.iter().flat_map(|catch| &catch.items).find(|item| is_certain_cast(self.cx, item));
        if let Some(span) = certain.map(|item| item.pattern.span)
            && !catches_everything(&catches)
        {
            // That cast cannot fail, so this clause never runs. It tells the other checks that nothing gets out.
            catches.push(trapping_clause(self.cx, error_ty, span));
        }
        StmtKind::DoCatch { body, error_ty, catches }
    }

    fn catch(&mut self, catch: &'static ast::CatchClause, error_ty: Ty) -> Case {
        let items = if catch.items.is_empty() {
            let error = self.new_local(ustr("error"), error_ty, LocalKind::Let, catch.span.at_start());
            self.declare(error);
            vec![CaseItem { pattern: build::bind_pattern(error, error_ty, catch.span), guard: None }]
        } else {
            let (items, _) = self.case_items(&catch.items, error_ty, catch.span, None);
            items
        };
        Case { items, body: self.block(&catch.body) }
    }
}

/// As in `catch let error as NSError`.
fn is_certain_cast(cx: &Context, item: &CaseItem) -> bool {
    item.guard.is_none()
        && matches!(&item.pattern.kind, PatternKind::Cast(inner) if is_irrefutable(inner) && holds_every_error(cx, inner.ty))
}

/// A clause that catches anything and traps.
fn trapping_clause(cx: &Context, error_ty: Ty, span: Span) -> Case {
    let absent = Box::new(build::nil(cx, Ty::optional(Ty::never()), span));
    let trap = build::evaluate(Expr::new(ExprKind::Force(absent), Ty::never(), span));
    Case { items: vec![wildcard_item(error_ty, span)], body: vec![trap] }
}
