//! Integer generic parameters as values.

use apus_resolve::Lookup;
use apus_syntax::ast::{self, ExprKind};
use apus_types::{GenericParam, GenericParamKind, Ty};
use ustr::Ustr;

use super::Builder;
use crate::packs::Packs;
use crate::solver::host::{Host, Term};
use crate::solver::tree::NodeId;

/// The position of the innermost parameter of a name, if it is an integer.
pub fn find_integer(params: &[GenericParam], name: Ustr) -> Option<usize> {
    params.iter().rposition(|param| param.name == name).filter(|&at| params[at].kind == GenericParamKind::Integer)
}

impl Builder {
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
                let Lookup::Type = self.lookup_nonlocal(host, name.base)? else { return None };
                cx.reduce(param, signature)
            }
            ExprKind::Member { base, name } if self.denotes_type(host, base) => {
                let (nominal, args) = self.resolve_type(&base.as_type()?).without_dynamic_self().as_nominal()?;
                let argument = args[find_integer(&cx.generic_params(nominal).params, name.base.name)?];
                if argument.has_var() {
                    return None;
                }
                argument
            }
            _ => return None,
        };
        Some(self.term(host, Term::Typed(Packs { cx, signature, span: expr.span }.integer(argument))))
    }
}
