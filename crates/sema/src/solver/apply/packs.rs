//! `repeat` and `each`, and the arguments for packs.

use apus_diagnostics::Span;
use apus_typed::visit::Visitor;
use apus_typed::{Expr, ExprKind, LocalKind, Stmt, StmtKind};
use apus_types::{FunctionParam, FunctionType, Ty};

use super::{Applier, metatype, temporary};
use crate::build::{bind, evaluate};
use crate::packs::Packs;
use crate::solver::candidates::Shape;
use crate::solver::host::Host;
use crate::solver::packs::expansion_of;
use crate::solver::solution::Choice;
use crate::solver::tree::{Argument, ExpansionPlace, NodeId, NodeKind};

pub(super) fn tuple(mut elements: Vec<Expr>, ty: Ty, span: Span) -> Expr {
    if elements.len() == 1 { elements.swap_remove(0) } else { Expr::new(ExprKind::Tuple(elements), ty, span) }
}

impl Applier<'_> {
    pub(super) fn packs(&self, span: Span) -> Packs {
        Packs { cx: self.facts.cx, signature: self.facts.signature, span }
    }

    /// The substituted type of a declaration that has packs, with one `Pack` in place of each `repeat` parameter.
    pub(super) fn variadic_type(&mut self, host: &dyn Host, node: NodeId, shape: &Shape, choice: Choice) -> Ty {
        let (cx, signature, span) = (self.facts.cx, self.facts.signature, self.tree[node].span);
        if let Some(unmet) = cx.unsatisfied_requirement(shape.signature, choice.substitutions, signature) {
            let message = format!("'{}' requires '{}'", shape.decl.full_name(), cx.requirement_text(unmet, signature));
            self.error(host, span, message);
        }
        let substitute = |ty: Ty| cx.substitute(ty, shape.signature, choice.substitutions, signature);
        let Some(function) = shape.ty.as_function().filter(|_| shape.params.is_some() && shape.ty.is_variadic_list())
        else {
            return substitute(shape.ty);
        };

        let params = function.params.map(|param| FunctionParam { ty: substitute(param.ty), ..param });
        Ty::function(FunctionType {
            params,
            result: substitute(function.result),
            thrown: substitute(function.thrown),
            ..*function
        })
    }

    /// The values of `elements`, as the types of `pack`, in a tuple of type `ty`.
    pub(super) fn pack(&mut self, host: &mut dyn Host, elements: &[Argument], pack: Ty, ty: Ty, span: Span) -> Expr {
        let types = pack.as_pack().unwrap_or_default();
        if !pack.is_variadic_list() {
            let values = elements.iter().zip(types).map(|(element, &ty)| self.value_as(host, element.value, ty));
            return tuple(values.collect(), ty, span);
        }
        if let [only] = elements
            && let NodeKind::Expansion { pattern, .. } = self.tree[only.value].kind
            && let NodeKind::Each(values) = self.tree[pattern].kind
            && self.type_of(values).materialized() == ty
        {
            return Expr { ty, ..self.pack_values(host, values) };
        }
        let packs = self.packs(span);
        let made = packs.call("_Pack", "init()", &[pack], None, Vec::new());
        let (local, builder) = temporary(host, made.ty, LocalKind::Let, span);
        let append = |value: Expr| {
            evaluate(packs.call("_Pack", "append(_:)", &[pack, value.ty], Some(builder.clone()), vec![value]))
        };
        let mut statements = vec![bind(local, made)];
        for (element, &ty) in elements.iter().zip(types) {
            match ty.as_expansion() {
                Some(_) if !matches!(self.tree[element.value].kind, NodeKind::Expansion { .. }) => {
                    self.report_bare_pack(host, element.value)
                }
                Some((pattern, _)) => statements.extend(self.repeat(host, element.value, Some(pattern), append)),
                None => statements.push(append(self.value_as(host, element.value, ty))),
            }
        }
        let finished = packs.call("_Pack", "finish()", &[pack], Some(builder.clone()), Vec::new());
        statements.push(Stmt::new(StmtKind::Produce(Expr { ty, ..finished }), span));
        Expr::new(ExprKind::Block(statements), ty, span)
    }

    pub(super) fn report_bare_pack(&mut self, host: &mut dyn Host, node: NodeId) {
        self.error(host, self.tree[node].span, "a pack can only be used with 'each', inside a 'repeat'");
    }

    /// The value of an expansion's pattern for the selected element, and the count.
    fn pattern(&mut self, host: &mut dyn Host, node: NodeId, ty: Option<Ty>) -> (Expr, Ty) {
        let NodeKind::Expansion { pattern, shape, .. } = self.tree[node].kind else {
            unreachable!("only 'repeat' has an expansion's type")
        };
        let count = expansion_of(self.type_of(shape)).map_or(Ty::error(), |(_, count)| count);
        host.expansions().push(count);
        let value = self.value_as(host, pattern, ty.unwrap_or(self.type_of(pattern)));
        host.expansions().pop();
        if host.expansions().contains(&count) {
            let check = self.packs(value.span).element_finder(count);
            self.has_failed |= check.report_in(host, self.tree[node].span, |finder| finder.expr(&value));
        }
        (value, count)
    }

    fn repeat(
        &mut self,
        host: &mut dyn Host,
        node: NodeId,
        ty: Option<Ty>,
        consume: impl Fn(Expr) -> Stmt,
    ) -> Vec<Stmt> {
        let span = self.tree[node].span;
        let (value, count) = self.pattern(host, node, ty);
        let label = host.fresh_label();
        self.packs(span).repeat(host, count, label, vec![consume(value)])
    }

    /// A written type may name the element of a pack only where a `repeat` has selected one.
    pub(super) fn check_packs_expanded(&mut self, host: &mut dyn Host, written: Ty, span: Span) {
        let signature = self.facts.signature;
        if signature.has_packs()
            && signature
                .packs_in(written)
                .into_iter()
                .any(|pack| !host.expansions().contains(&signature.shape_of(pack)))
        {
            self.error(host, span, "a type pack can only be used with 'each', inside a 'repeat'");
        }
    }

    /// A `repeat` whose values go into no pack.
    pub(super) fn lone_expansion(&mut self, host: &mut dyn Host, node: NodeId) -> Expr {
        let (ty, span) = (self.type_of(node), self.tree[node].span);
        let kind = match self.tree[node].kind {
            NodeKind::Expansion { place: ExpansionPlace::Statement, .. } => {
                let mut statements = self.repeat(host, node, None, evaluate);
                statements.push(Stmt::new(StmtKind::Produce(tuple(Vec::new(), ty, span)), span));
                ExprKind::Block(statements)
            }
            NodeKind::Expansion { place: ExpansionPlace::ForLoop, .. } => {
                let (value, count) = self.pattern(host, node, None);
                ExprKind::Tuple(vec![value, metatype(count, span)])
            }
            _ => {
                self.error(host, span, "a 'repeat' can only be passed to a 'repeat' parameter or be put in a tuple");
                ExprKind::Discard
            }
        };
        Expr::new(kind, ty, span)
    }

    /// The operand of `each`: the one place where a pack may be named.
    fn pack_values(&mut self, host: &mut dyn Host, node: NodeId) -> Expr {
        let local = match self.tree[node].kind {
            NodeKind::Local(local, _) => local,
            NodeKind::Use(variable) => self.tree.local(variable),
            _ => return self.value(host, node),
        };
        Expr::new(ExprKind::Local(local), self.type_of(node).materialized(), self.tree[node].span)
    }

    pub(super) fn each(&mut self, host: &mut dyn Host, values: NodeId, span: Span) -> Expr {
        let values = self.pack_values(host, values);
        let (pattern, count) = expansion_of(values.ty).unwrap_or((Ty::error(), Ty::error()));
        match host.expansions().last().copied() {
            Some(expected) if expected == count => {}
            Some(_) => self.error(host, span, "the packs in one 'repeat' must be required to have the same length"),
            None => self.error(host, span, "'each' can only be used inside a 'repeat'"),
        }
        self.packs(span).each(values, pattern, count)
    }
}
