//! `repeat`, and the pack that gives it its length.

use apus_syntax::ast::{self, ExprKind};
use apus_syntax::visit::{self, Visitor};
use apus_types::{GenericParam, Ty};

use super::Builder;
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
}
