//! The arguments of a call, one for each parameter.

use apus_typed::{Expr, ExprKind};
use apus_types::{DefaultArgument, FunctionParam, MagicLiteral, ModuleId, Ty};

use super::Applier;
use super::closures::make_closure;
use crate::build::in_out;
use crate::concurrency::current_isolation;
use crate::solver::arguments::Parameters;
use crate::solver::constraint::Route;
use crate::solver::forms::without_optionals;
use crate::solver::host::Host;
use crate::solver::prepare::magic_value;
use crate::solver::tree::{NodeId, NodeKind};

impl Applier<'_> {
    /// One argument for each parameter, and the existential operands that must be opened around the call.
    pub(super) fn arguments(
        &mut self,
        host: &mut dyn Host,
        node: NodeId,
        parameters: Parameters,
    ) -> (Vec<Expr>, Vec<(NodeId, Expr)>) {
        let written = self.tree.arguments(node).unwrap_or_default();
        let span = self.tree[node].span;
        let Ok(matching) = parameters.match_arguments(written) else { unreachable!("the solver has matched these") };
        let mut opened = Vec::new();
        let mut arguments = Vec::with_capacity(matching.len());
        for (index, (param, range)) in parameters.types.iter().zip(matching).enumerate() {
            let default = parameters.decls.get(index).and_then(|param| param.default);
            arguments.push(match (&written[range], default) {
                (elements, _) if param.ty.is_pack_expansion() || param.ty.as_pack().is_some() => {
                    let pack = Ty::pack([param.ty]).with_packs_flattened();
                    self.pack(host, elements, pack, param.ty.materialized(), span)
                }
                (elements, _) if param.is_variadic && (!elements.is_empty() || default.is_none()) => {
                    let elements =
                        elements.iter().map(|element| self.passed(host, element.value, param.argument_type()));
                    Expr::new(ExprKind::Array(elements.collect()), param.ty, span)
                }
                ([], Some(DefaultArgument::Magic(magic))) => self.magic_argument(host, node, magic, param.ty),
                ([], _) => Expr::new(ExprKind::DefaultArgument, param.ty, span),
                ([argument, ..], _) => match self.opened.get(&argument.value).copied() {
                    Some((local, ty)) => {
                        let (operand, is_inout) = match self.tree[argument.value].kind {
                            NodeKind::InOut(place) => (place, true),
                            _ => (argument.value, false),
                        };
                        opened.push((argument.value, self.value(host, operand)));
                        let contents = Expr::new(ExprKind::Local(local), ty, self.tree[operand].span);
                        if is_inout { in_out(contents) } else { contents.converted(param.ty) }
                    }
                    None => self.argument(host, argument.value, param),
                },
            });
        }
        (arguments, opened)
    }

    /// A default such as `#line`, which is evaluated at the call.
    fn magic_argument(&mut self, host: &mut dyn Host, node: NodeId, magic: MagicLiteral, ty: Ty) -> Expr {
        let span = self.tree[node].span;
        if magic == MagicLiteral::Isolation
            && let Some(actor) = current_isolation(self.facts.cx, span.at_end())
        {
            return actor.converted(ty);
        }
        // As in swiftc, the position of a call is that of its opening parenthesis.
        let at = self.tree.reference(node).map_or(span, |reference| reference.span.at_end());
        // The library's `#file` is the concise one, whatever the mode of its caller.
        let callee = [Route::Called, Route::Named].into_iter().find_map(|route| self.choices.get(&(node, route)));
        let is_concise =
            magic == MagicLiteral::File && callee.is_some_and(|callee| callee.decl.module == ModuleId::SWIFT);
        let literal = magic_value(host, if is_concise { MagicLiteral::FileId } else { magic }, at);
        self.literal(host, &literal, without_optionals(ty), span).converted(ty)
    }

    fn argument(&mut self, host: &mut dyn Host, node: NodeId, param: &FunctionParam) -> Expr {
        match param.ty.as_function() {
            _ if param.is_inout() => {
                let place = self.value(host, node);
                if self.tree.is_inout(node) { place } else { in_out(place) }
            }
            Some(function) if param.is_autoclosure => {
                let value = self.value_as(host, node, function.result);
                make_closure(*function, Vec::new(), Vec::new(), value)
            }
            _ => self.passed(host, node, param.ty),
        }
    }

    /// An argument by value, which may become a pointer.
    fn passed(&mut self, host: &mut dyn Host, node: NodeId, ty: Ty) -> Expr {
        let (from, to) = (without_optionals(self.type_of(node)), without_optionals(ty));
        if self.tree.is_inout(node) || self.facts.pointer(to).is_some() && from != to {
            return Expr::new(ExprKind::Pointer(self.boxed(host, node)), ty, self.tree[node].span);
        }
        self.value_as(host, node, ty)
    }
}
