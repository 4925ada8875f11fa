//! `repeat`, and integer generic parameters as values.

use apus_resolve::Lookup;
use apus_syntax::ast::{self, ExprKind};
use apus_syntax::visit::{self, Visitor};
use apus_types::{GenericParam, GenericParamKind, Ty};
use ustr::Ustr;

use super::Builder;
use crate::packs::Packs;
use crate::solver::host::{Host, Term};
use crate::solver::tree::{ExpansionPlace, NodeId, NodeKind};

/// The operand of the first `each` in a pattern, and the types written in it. A nested `repeat` has its own.
#[derive(Default)]
struct Mentions {
    operand: Option<&'static ast::Expr>,
    types: Vec<&'static ast::TypeRepr>,
}

impl Visitor<'static> for Mentions {
    fn visit_expr(&mut self, expr: &'static ast::Expr) {
        match &expr.kind {
            ExprKind::PackElement(operand) => self.operand = self.operand.or(Some(operand)),
            ExprKind::PackExpansion(_) => {}
            _ => visit::walk_expr(self, expr),
        }
    }

    fn visit_type(&mut self, ty: &'static ast::TypeRepr) {
        self.types.push(ty);
    }
}

pub fn find_integer(params: &[GenericParam], name: Ustr) -> Option<usize> {
    params.iter().rposition(|param| param.name == name).filter(|&at| params[at].kind == GenericParamKind::Integer)
}

impl Builder {
    /// An argument or an element of a tuple.
    pub(super) fn list_element(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> NodeId {
        match expr.kind {
            ExprKind::PackExpansion(_) => self.expansion(host, expr, ExpansionPlace::List),
            _ => self.value(host, expr),
        }
    }

    pub(super) fn expansion(&mut self, host: &mut dyn Host, expr: &'static ast::Expr, place: ExpansionPlace) -> NodeId {
        let ExprKind::PackExpansion(pattern) = &expr.kind else { return self.value(host, expr) };
        let mut mentions = Mentions::default();
        mentions.visit_expr(pattern);
        let signature = self.facts.signature;
        let written = match mentions.operand {
            Some(operand) if self.denotes_type(host, operand) => {
                let name = operand.simple_name().map(|ident| ident.name);
                signature.params.iter().rfind(|param| Some(param.name) == name).map(GenericParam::ty)
            }
            Some(_) => None,
            None => mentions.types.iter().find_map(|ty| signature.packs_in(self.resolve_type(ty)).first().copied()),
        };
        let shape = match (written.filter(|&param| signature.is_pack(param)), mentions.operand) {
            (Some(param), _) => {
                let ty = Ty::expansion(param, signature.shape_of(param));
                self.term(host, Term::Typed(apus_typed::Expr::new(apus_typed::ExprKind::Discard, ty, expr.span)))
            }
            (None, Some(operand)) => self.value(host, operand),
            (None, None) => {
                return self.error(host, expr.span, "what follows 'repeat' must mention a pack with 'each'");
            }
        };
        let pattern = self.value(host, pattern);
        self.tree.push(NodeKind::Expansion { pattern, shape, place }, expr.span)
    }

    pub(super) fn integer_parameter(&self, name: Ustr) -> Option<Ty> {
        let params = self.facts.signature.params;
        find_integer(&params, name).map(|position| params[position].ty())
    }

    /// `n` or `Matrix<2, 3>.rows`, if that is what the expression is.
    pub(super) fn integer_argument(&mut self, host: &mut dyn Host, expr: &'static ast::Expr) -> Option<NodeId> {
        let (cx, signature) = (self.facts.cx, self.facts.signature);
        let argument = match &expr.kind {
            ExprKind::Name(name) => {
                let param = self.integer_parameter(name.base.name)?;
                matches!(self.lookup_nonlocal(host, name.base)?, Lookup::Type).then(|| cx.reduce(param, signature))?
            }
            ExprKind::Member { base, name } if self.denotes_type(host, base) => {
                let (nominal, args) = self.resolve_type(&base.as_type()?).without_dynamic_self().as_nominal()?;
                Some(args[find_integer(&cx.generic_params(nominal).params, name.base.name)?])
                    .filter(|ty| !ty.has_var())?
            }
            _ => return None,
        };
        Some(self.term(host, Term::Typed(Packs { cx, signature, span: expr.span }.integer(argument))))
    }
}
