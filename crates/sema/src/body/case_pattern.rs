//! Patterns that name a case of an enum.

use apus_diagnostics::Span;
use apus_resolve::Lookup;
use apus_syntax::ast::{self, ExprKind as Syntax};
use apus_typed::{Pattern, PatternKind};
use apus_types::{DeclId, DeclKind, Ty};
use ustr::Ustr;

use super::Checker;
use super::names::Meaning;
use super::pattern::{Bindings, Element, binds, optional_levels, promoted};
use crate::checks::exhaustiveness::payload_types;
use crate::solver::without_optionals;

impl Checker {
    /// `.name`, `Type.name` or either with a payload, if it names a case.
    pub(super) fn case_pattern(
        &mut self,
        expr: &'static ast::Expr,
        ty: Ty,
        bindings: &mut Bindings,
    ) -> Option<Pattern> {
        let (callee, arguments) = match &expr.kind {
            Syntax::Call { callee, arguments } => (&**callee, Some(&arguments[..])),
            _ => (expr, None),
        };
        let (enumeration, case) = self.find_case(callee, arguments, ty)?;
        let elements: Vec<_> = arguments.unwrap_or_default().iter().map(Element::Expr).collect();
        let pattern = self.payload_pattern(enumeration, case, arguments.map(|_| &elements[..]), expr.span, bindings);
        if optional_levels(ty).any(|level| level == pattern.ty) || pattern.ty.has_error() {
            return Some(promoted(self, pattern, ty));
        }
        let subject = without_optionals(ty);
        if !subject.is_existential() && !subject.is_abstract() && !subject.has_error() {
            if !binds(expr) {
                return None;
            }
            self.error(
                expr.span,
                format!("a case of '{}' cannot match a value of type '{}'", self.show(enumeration), self.show(ty)),
            );
        }
        Some(Pattern::new(PatternKind::Cast(Box::new(pattern)), ty, expr.span))
    }

    /// The enum type and the case that `callee` names, in a pattern for a value of type `ty`.
    fn find_case(&mut self, callee: &ast::Expr, arguments: Option<&[ast::Argument]>, ty: Ty) -> Option<(Ty, DeclId)> {
        match &callee.kind {
            Syntax::ImplicitMember(name) => {
                optional_levels(ty).find_map(|level| Some((level, self.case_named(level, name.base, arguments)?)))
            }
            Syntax::Name(name) if self.names.get(name.base.name).is_none() => {
                let Lookup::Member(owner) = self.module.resolver.lookup(self.scope, name.base) else { return None };
                let level = optional_levels(ty).find(|level| level.nominal_decl() == owner.nominal_decl())?;
                Some((level, self.case_named(level, name.base, arguments)?))
            }
            Syntax::Member { base, name } => {
                if root_name(base).is_some_and(|root| matches!(self.names.get(root), Some(Meaning::Local(_)))) {
                    return None;
                }
                let written = base.as_type()?;
                let open =
                    self.speculate(base.span, |checker| checker.open_type(&written), |open| !open.has_error())?;
                let case = self.case_named(open, name.base, arguments)?;
                Some((self.cast_target(&written, ty), case))
            }
            _ => None,
        }
    }

    /// Of several cases with one name, the one that fits the arguments best.
    fn case_named(&self, enumeration: Ty, name: ast::Ident, arguments: Option<&[ast::Argument]>) -> Option<DeclId> {
        let members = self.cx.members_named(enumeration.nominal_decl()?, name.name).iter().copied();
        let cases = members.filter(|&member| self.cx.decl(member).kind == DeclKind::Case);
        let labels = || arguments.unwrap_or_default().iter().map(|argument| argument.label.map(|label| label.name));
        cases.min_by_key(|&case| {
            (self.cx.decl(case).params.len() != labels().len(), !self.cx.decl(case).labels().eq(labels()))
        })
    }

    fn payload_pattern(
        &mut self,
        ty: Ty,
        case: DeclId,
        elements: Option<&[Element]>,
        span: Span,
        bindings: &mut Bindings,
    ) -> Pattern {
        let (decl, types) = (self.cx.decl(case), payload_types(self.cx, ty, case, self.signature));
        let payload = match (elements, &types[..]) {
            (None, _) => Vec::new(),
            (Some(elements), [_, ..]) if elements.len() == types.len() => {
                let parts = elements.iter().zip(&types).zip(decl.labels()).map(|((&element, &ty), label)| {
                    self.check_label(element, label);
                    self.element(element, ty, bindings)
                });
                parts.collect()
            }
            (Some(&[whole]), [_, _, ..]) => {
                let tuple = self.cx.payload_type(ty, case, self.signature).unwrap_or(Ty::error());
                vec![self.element(whole, tuple, bindings)]
            }
            (Some(elements), &[only]) if only.as_tuple().is_some() => {
                vec![self.tuple_pattern(elements, only, span, bindings)]
            }
            (Some(elements), _) => {
                let message = format!(
                    "case '{}' has {} associated values, but the pattern has {}",
                    decl.name,
                    types.len(),
                    elements.len()
                );
                self.error(span, message);
                return self.mismatched(elements, span, bindings);
            }
        };
        Pattern::new(PatternKind::EnumCase { case, payload }, ty, span)
    }
}

fn root_name(expr: &ast::Expr) -> Option<Ustr> {
    match &expr.kind {
        Syntax::Member { base, .. } => root_name(base),
        _ => expr.simple_name().map(|name| name.name),
    }
}
