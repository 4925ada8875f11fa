//! How a call passes loans from its operands to its result and to what it mutates.

use apus_typed::{Expr, ExprKind};
use apus_types::{Attribute, Context, DeclId, DeclKind, Entry, Ownership};
use ustr::Ustr;

use super::loans::{Access, Loan, Loans, Terms};
use super::{Analysis, Earlier};

#[derive(Clone, Copy)]
enum Dependence {
    /// On the operand itself.
    Borrow,
    /// On whatever the operand depends on.
    Copy,
    /// As the operand's type suggests.
    Inferred,
}

/// A parameter that `@_lifetime` names.
pub(super) struct Source {
    pub name: Ustr,
    dependence: Dependence,
}

/// One argument of a call, or its `self`.
struct Operand<'t> {
    name: Option<Ustr>,
    expr: &'t Expr,
    access: Access,
    loans: Loans,
}

/// The sources that `@_lifetime` gives a target. `None` if it says nothing of it.
fn written_sources(cx: &Context, decl: DeclId, target: &str) -> Option<Vec<Source>> {
    let is_for_target = |attribute: &&Attribute| attribute.name == "_lifetime" && attribute.args[0] == target;
    let mut attributes = cx.decl(decl).attributes.iter().filter(is_for_target).peekable();
    attributes.peek()?;
    let source = |words: &[Ustr]| {
        let dependence = match words[0].as_str() {
            "borrow" => Dependence::Borrow,
            "infer" => Dependence::Inferred,
            _ => Dependence::Copy,
        };
        Source { name: words[1], dependence }
    };
    Some(attributes.flat_map(|attribute| attribute.args[1..].chunks(2)).map(source).collect())
}

pub(super) fn result_sources(cx: &Context, decl: DeclId) -> Option<Vec<Source>> {
    written_sources(cx, decl, "return")
}

pub(super) fn has_unchecked_result(cx: &Context, decl: DeclId) -> bool {
    cx.decl(decl).attribute("_unsafeNonescapableResult").is_some()
}

impl Analysis<'_> {
    pub(super) fn call(&mut self, expr: &Expr, callee: DeclId, base: Option<&Expr>, arguments: &[Expr]) -> Loans {
        let cx = self.cx;
        let base = base.filter(|base| base.ty.metatype_instance().is_none() && cx.decl(callee).kind != DeclKind::Init);
        let operands = self.pass_operands(callee, base, arguments);
        for target in operands.iter().filter(|operand| operand.access == Access::Write) {
            let sources = target.name.and_then(|name| written_sources(cx, callee, &name)).unwrap_or_default();
            let loans = self.written_loans(&sources, &operands);
            self.store(target.expr, loans, Earlier::Kept);
        }
        let is_dependent = matches!(expr.kind, ExprKind::Delegate { .. }) || !self.is_escapable(expr.ty);
        if !is_dependent || has_unchecked_result(cx, callee) {
            return Loans::new();
        }
        match result_sources(cx, callee) {
            Some(sources) => self.written_loans(&sources, &operands),
            None if base.is_some() || operands.len() == 1 => self.loans_from(&operands[0], Dependence::Inferred),
            None => operands.iter().flat_map(|operand| self.loans_from(operand, Dependence::Copy)).collect(),
        }
    }

    fn pass_operands<'t>(&mut self, callee: DeclId, base: Option<&'t Expr>, arguments: &'t [Expr]) -> Vec<Operand<'t>> {
        let decl = self.cx.decl(callee);
        let own = self.cx.self_ownership(callee, if decl.kind.is_storage() { Entry::Get } else { Entry::Body });
        let mut pass = |name, expr: &'t Expr, ownership, is_consumed| {
            let access = if ownership == Ownership::InOut { Access::Write } else { Access::Read };
            let loans = if is_consumed { self.moved(expr) } else { self.access(expr, access) };
            Operand { name, expr, access, loans }
        };
        let first = base.map(|base| pass(Some("self".into()), base, own, own == Ownership::Owned));
        let others =
            arguments.iter().zip(&decl.params).enumerate().map(|(index, (argument, param))| {
                pass(param.name, argument, param.ownership, decl.consumes_param(index))
            });
        first.into_iter().chain(others).collect()
    }

    fn written_loans(&self, sources: &[Source], operands: &[Operand]) -> Loans {
        let loans = |source: &Source| {
            let operand = operands.iter().find(|operand| operand.name == Some(source.name))?;
            Some(self.loans_from(operand, source.dependence))
        };
        sources.iter().filter_map(loans).flatten().collect()
    }

    /// What a result holds that depends on an operand.
    fn loans_from(&self, operand: &Operand, dependence: Dependence) -> Loans {
        let ty = operand.expr.ty;
        let wants_borrow = match dependence {
            Dependence::Borrow => true,
            Dependence::Copy => false,
            Dependence::Inferred => self.is_escapable(ty),
        };
        let borrows =
            wants_borrow && !self.cx.is_bitwise_copyable(ty, self.checked.signature) && ty.as_function().is_none();
        // A temporary that cannot escape is only a view of what it depends on.
        let lent =
            self.place(operand.expr).filter(|place| borrows && (place.path.root.is_some() || self.is_escapable(ty)));
        let terms = if operand.access == Access::Write { Terms::Write } else { Terms::Read };
        operand.loans.iter().cloned().chain(lent.map(|place| Loan { of: place.path, terms, broken_at: None })).collect()
    }
}
