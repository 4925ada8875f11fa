//! Closures, written and made up.

use apus_diagnostics::Span;
use apus_typed::{self as typed, Expr, ExprKind, LocalId, Stmt, StmtKind};
use apus_types::{FunctionParam, FunctionType, List, Ty};

use super::{Applier, temporary};
use crate::build::in_out;
use crate::solver::forms::without_optionals;
use crate::solver::host::Host;
use crate::solver::statements::set_param_kinds;
use crate::solver::tree::{Capture, Closure, ClosureBody, NodeId};

impl Applier<'_> {
    pub(super) fn closure(&mut self, host: &mut dyn Host, node: NodeId, closure: &Closure) -> Expr {
        let (ty, span) = (self.type_of(node), self.tree[node].span);
        let Some(function) = ty.as_function() else { unreachable!("a closure has a function type") };
        let capture = |capture: &Capture| {
            (self.tree.local(capture.variable), self.value_as(host, capture.value, self.type_of(capture.variable)))
        };
        let capture_list = closure.captures.iter().map(capture).collect();
        closure.captures.iter().for_each(|capture| self.check_strength(host, capture));
        let locals: Vec<LocalId> = closure.variables().map(|variable| self.tree.local(variable)).collect();
        for variable in closure.variables() {
            host.local(self.tree.local(variable)).ty = self.type_of(variable);
        }
        set_param_kinds(host, self.tree, closure, function);

        let mut params = locals[closure.captures.len()..].to_vec();
        let mut statements = Vec::new();
        if params.len() != function.params.len() {
            // The closure takes one tuple apart.
            let (tuple, value) = temporary(host, function.params[0].ty, typed::LocalKind::Let, span);
            let bind =
                |local: LocalId| typed::Pattern::new(typed::PatternKind::Bind(local), host.local(local).ty, span);
            let elements = std::mem::replace(&mut params, vec![tuple]).into_iter().map(bind).collect();
            let pattern = typed::Pattern::new(typed::PatternKind::Tuple(elements), value.ty, span);
            statements.push(Stmt::new(StmtKind::Binding { pattern, value: Some(value) }, span));
        }
        match (self.statements.remove(&node), closure.body) {
            (Some(checked), _) => statements.extend(checked),
            (None, ClosureBody::Statements) => {}
            (None, ClosureBody::Expression { value, .. }) => host.with_locals(&locals, &mut |host| {
                let kind = if function.result.is_void() && !self.type_of(value).is_void() {
                    StmtKind::Expr(self.value(host, value))
                } else {
                    StmtKind::Return(Some(self.value_as(host, value, function.result)))
                };
                statements.push(Stmt::new(kind, self.tree[value].span));
            }),
        }
        let function = typed::Function { self_local: None, params, statements, span, end: span.last_byte() };
        let isolation =
            closure.global_actor.map_or(typed::ClosureIsolation::Inherited, typed::ClosureIsolation::Global);
        Expr::new(ExprKind::Closure(Box::new(typed::Closure { capture_list, function, isolation })), ty, span)
    }

    fn check_strength(&mut self, host: &mut dyn Host, capture: &Capture) {
        let ty = without_optionals(self.type_of(capture.variable));
        let typed::Local { strength, span, .. } = *host.local(self.tree.local(capture.variable));
        if strength != typed::Strength::Strong && !self.facts.is_class_bound(ty) {
            let shown = self.facts.display(ty);
            self.error(host, span, format!("a 'weak' or 'unowned' capture must be of a class type, not '{shown}'"));
        }
    }

    /// The parameters of a closure that passes them on to `params`, their locals, and the arguments for that call.
    /// A pack becomes one parameter for each of its elements.
    pub(super) fn forwarding_params(
        &mut self,
        host: &mut dyn Host,
        params: &[FunctionParam],
        span: Span,
    ) -> (List<FunctionParam>, Vec<LocalId>, Vec<Expr>) {
        let (mut flattened, mut locals, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for param in params {
            let kind = if param.is_inout() { typed::LocalKind::Inout } else { typed::LocalKind::Let };
            let mut values = Vec::new();
            for &ty in param.ty.as_pack().unwrap_or(&[param.ty]) {
                let (local, value) = temporary(host, ty, kind, span);
                flattened.push(FunctionParam { ty, ..*param });
                locals.push(local);
                values.push(if param.is_inout() { in_out(value) } else { Expr { ty: ty.materialized(), ..value } });
            }
            if values.len() > 1 && param.ty.is_variadic_list() {
                let message = "this use of a function with a 'repeat' parameter is not supported; call it in a closure";
                self.error(host, span, message);
            }
            arguments.push(super::packs::tuple(values, param.ty.materialized(), span));
        }
        (flattened.into_iter().collect(), locals, arguments)
    }
}

/// A closure that returns `value`.
pub(super) fn make_closure(
    ty: FunctionType,
    capture_list: Vec<(LocalId, Expr)>,
    params: Vec<LocalId>,
    value: Expr,
) -> Expr {
    let span = value.span;
    let statements = vec![Stmt::new(StmtKind::Return(Some(value)), span)];
    let function = typed::Function { self_local: None, params, statements, span, end: span.last_byte() };
    let closure = typed::Closure { capture_list, function, isolation: typed::ClosureIsolation::Inherited };
    Expr::new(ExprKind::Closure(Box::new(closure)), Ty::function(ty), span)
}
