//! Calls, operators and their arguments.

use apus_diagnostics::Span;
use apus_syntax::ast::{self, ExprKind};
use apus_types::{DeclId, Fixity, Ty};
use ustr::{Ustr, ustr};

use super::Builder;
use crate::solver::host::{Host, Term};
use crate::solver::literals::LiteralKind;
use crate::solver::tree::{Argument, NodeId, NodeKind, Scope};

impl Builder {
    pub(super) fn call(
        &mut self,
        host: &mut dyn Host,
        callee: &'static ast::Expr,
        arguments: &'static [ast::Argument],
        span: Span,
    ) -> NodeId {
        let is_named = matches!(callee.kind, ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::ImplicitMember(_));
        if is_named && !self.denotes_type(host, callee) {
            return self.named(host, callee, Some(arguments), span);
        }
        let facts = self.facts;
        let has_labels = |&init: &DeclId| {
            let mut labels = facts.cx.decl(init).labels();
            let mut written = arguments.iter().filter(|argument| !argument.is_trailing);
            written.all(|argument| labels.any(|label| label == argument.label.map(|label| label.name)))
        };
        self.settle_type(callee, |ty| {
            facts.resolver.lookup_member(facts.scope, ty, ustr("init")).iter().any(has_labels)
        });
        let (callee, arguments) = (self.base(host, callee), self.arguments(host, arguments));
        let NodeKind::Type(ty) = self.tree[callee].kind else {
            return self.tree.push(NodeKind::Apply { callee, arguments }, span);
        };
        if ty.as_tuple().is_some() {
            let value = match *arguments {
                [Argument { label: None, value, .. }] => value,
                _ => self.tree.push(NodeKind::Tuple(arguments), span),
            };
            return self.tree.push(NodeKind::Coerce(value, ty), span);
        }
        // `T(1)` is the literal as a `T`, which need not fit the literal's default type.
        if let [Argument { label: None, value, .. }] = *arguments
            && self.is_literal_of(value, ty)
        {
            return self.tree.push(NodeKind::Coerce(value, ty), span);
        }
        self.reference(Scope::Member(callee), ustr("init"), Some(arguments), self.tree[callee].span, span)
    }

    fn is_literal_of(&self, node: NodeId, ty: Ty) -> bool {
        let kind = match &self.tree[node].kind {
            NodeKind::Literal(literal) => LiteralKind::of(literal),
            NodeKind::Interpolation(_) => LiteralKind::Interpolation,
            _ => return false,
        };
        (!ty.has_var() || ty.nominal_decl().is_some()) && self.facts.is_expressible_by(ty, kind)
    }

    /// A call that the compiler has made up.
    pub(super) fn call_term(
        &mut self,
        host: &mut dyn Host,
        callee: Term,
        arguments: Vec<(Option<Ustr>, Term)>,
        span: Span,
    ) -> NodeId {
        let (callee, name) = match callee {
            Term::Member { base, name, .. } => (self.term(host, *base), Some(name)),
            callee => (self.term(host, callee), None),
        };
        let argument = |(label, term)| match term {
            Term::Source(expr) => Argument::labeled(label, self.argument(host, expr)),
            term => Argument::labeled(label, self.term(host, term)),
        };
        let arguments = arguments.into_iter().map(argument).collect();
        match name {
            Some(name) => self.reference(Scope::Member(callee), name, Some(arguments), span, span),
            None => self.tree.push(NodeKind::Apply { callee, arguments }, span),
        }
    }

    pub(super) fn operator(&mut self, operator: ast::Ident, fixity: Fixity, operands: &[NodeId], span: Span) -> NodeId {
        let assigns = || {
            let candidates = self.facts.operators(operator.name, Some(fixity));
            let first_param = candidates.all().first().and_then(|candidate| candidate.shape.params?.first());
            first_param.is_some_and(|param| param.is_inout())
        };
        if operator.name.ends_with('=') && assigns() {
            self.tree.mark_mutated(operands[0]);
        }
        let arguments = operands.iter().copied().map(Argument::unlabeled).collect();
        self.reference(Scope::Operator(Some(fixity)), operator.name, Some(arguments), operator.span, span)
    }

    pub(super) fn unary(
        &mut self,
        host: &mut dyn Host,
        operator: ast::Ident,
        fixity: Fixity,
        operand: &'static ast::Expr,
        span: Span,
    ) -> NodeId {
        let operand = self.value(host, operand);
        self.operator(operator, fixity, &[operand], span)
    }

    pub(super) fn arguments(&mut self, host: &mut dyn Host, arguments: &'static [ast::Argument]) -> Vec<Argument> {
        let argument = |argument: &'static ast::Argument| {
            let value = self.argument(host, &argument.value);
            let scans_backward = argument.is_trailing && !self.facts.resolver.has_feature("ForwardTrailingClosures");
            let closure = self.tree.closure(value).filter(|_| scans_backward);
            Argument {
                label: argument.label.map(|label| label.name),
                is_trailing: argument.is_trailing,
                scans_backward: closure.map(|closure| closure.params.len() as u16),
                ..Argument::unlabeled(value)
            }
        };
        arguments.iter().map(argument).collect()
    }

    pub(super) fn argument(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        let ExprKind::InOut(place) = &expr.kind else { return self.list_element(host, expr) };
        let place = self.value(host, place);
        self.tree.mark_mutated(place);
        self.tree.push(NodeKind::InOut(place), expr.span)
    }
}
