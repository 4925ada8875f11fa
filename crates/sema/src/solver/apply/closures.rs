//! Closures, written and made up, and conversions between function types.

use apus_diagnostics::Span;
use apus_typed::{self as typed, Expr, ExprKind, LocalId, Stmt, StmtKind};
use apus_types::{Convention, FunctionIsolation, FunctionParam, FunctionType, List, Ty};

use super::{Applier, temporary, tuple_element};
use crate::body::in_out;
use crate::concurrency::current_isolation;
use crate::solver::forms::{shuffle, without_optionals};
use crate::solver::host::{Expected, Host, Term};
use crate::solver::statements::set_param_kinds;
use crate::solver::tree::{Closure, ClosureBody, NodeId};

impl Applier<'_> {
    pub(super) fn closure(&mut self, host: &mut dyn Host, node: NodeId, closure: &Closure) -> Expr {
        let (ty, span) = (self.type_of(node), self.tree[node].span);
        let Some(function) = ty.as_function() else { unreachable!("a closure has a function type") };
        let capture = |capture: &crate::solver::tree::Capture| {
            (self.tree.local(capture.variable), self.value_as(host, capture.value, self.type_of(capture.variable)))
        };
        let capture_list = closure.captures.iter().map(capture).collect();
        for capture in &closure.captures {
            let (local, ty) =
                (host.local(self.tree.local(capture.variable)), without_optionals(self.type_of(capture.variable)));
            if local.strength != typed::Strength::Strong && !self.facts.is_class_bound(ty) {
                let (span, shown) = (local.span, self.facts.display(ty));
                self.error(host, span, format!("a 'weak' or 'unowned' capture must be of a class type, not '{shown}'"));
            }
        }
        let locals: Vec<LocalId> = closure.variables().map(|variable| self.tree.local(variable)).collect();
        for variable in closure.variables() {
            host.local(self.tree.local(variable)).ty = self.type_of(variable);
        }
        set_param_kinds(host, self.tree, closure, function);

        let mut params = locals[closure.captures.len()..].to_vec();
        let mut statements = Vec::new();
        if params.len() != function.params.len() {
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
                let kind = match function.result.is_void() && !self.type_of(value).is_void() {
                    true => StmtKind::Expr(self.value(host, value)),
                    false => StmtKind::Return(Some(self.value_as(host, value, function.result))),
                };
                statements.push(Stmt::new(kind, self.tree[value].span));
            }),
        }
        let function = typed::Function { self_local: None, params, statements, span, end: span.last_byte() };
        let isolation =
            closure.global_actor.map_or(typed::ClosureIsolation::Inherited, typed::ClosureIsolation::Global);
        Expr::new(ExprKind::Closure(Box::new(typed::Closure { capture_list, function, isolation })), ty, span)
    }

    /// Converts a value as the solver has found that it can be.
    pub(super) fn coerce(&mut self, host: &mut dyn Host, mut value: Expr, ty: Ty) -> Expr {
        let wrapper = without_optionals(ty);
        if value.ty != wrapper && self.facts.is_convertible_float(value.ty) && self.facts.is_convertible_float(wrapper)
        {
            let (span, callee) = (value.span, Box::new(Term::Typed(super::metatype(wrapper, value.span))));
            let call = Term::Call { callee, arguments: vec![(None, Term::Typed(value))], span };
            return crate::solver::check(host, call, Expected::Anything).converted(ty);
        }
        if let Some(order) = value.ty.as_tuple().zip(wrapper.as_tuple()).and_then(|(from, to)| shuffle(from, to)) {
            return self.shuffled(host, value, &order, wrapper).converted(ty);
        }
        if value.ty != wrapper
            && value.ty.optional_payload().is_none()
            && let Some(function) = self.facts.isolated_function(wrapper)
        {
            let function = self.coerce(host, value, function);
            return self.with_isolation(function, wrapper).converted(ty);
        }
        if wrapper.as_function().is_some() {
            value = self.without_isolation(value);
        }
        let Some(from) = value.ty.as_function().filter(|_| value.ty != ty) else { return value.converted(ty) };
        let to = without_optionals(ty).as_function();
        let is_literal = matches!(value.kind, ExprKind::Closure(_));
        if !from.is_escaping && !is_literal && to.is_none_or(|to| to.is_escaping) {
            let message = format!(
                "a non-escaping function cannot be used as '{}', which lets it escape; mark the parameter '@escaping'",
                self.facts.display(ty)
            );
            self.error(host, value.span, message);
        }
        if !is_literal && from.convention != Convention::C && to.is_some_and(|to| to.convention == Convention::C) {
            self.error(host, value.span, "a C function pointer can only be made from a 'func' or a closure literal");
        }
        match to {
            Some(to) if to.params.len() != from.params.len() => value = self.taking_tuple(host, value, from, to),
            Some(to)
                if is_literal
                    && (from.params, from.result) == (to.params, to.result)
                    && (!from.throws() || from.thrown == to.thrown) =>
            {
                if let (ExprKind::Closure(closure), FunctionIsolation::Global(actor)) =
                    (&mut value.kind, from.isolation)
                {
                    closure.isolation = typed::ClosureIsolation::Global(actor);
                }
                value.ty = Ty::function(*to);
            }
            _ => {}
        }
        value.converted(ty)
    }

    /// An `@isolated(any)` function. Its actor is filled in once closures have been given theirs.
    fn with_isolation(&self, function: Expr, wrapper: Ty) -> Expr {
        let (cx, span) = (self.facts.cx, function.span);
        let (Some((decl, substitutions)), Some(actor)) = (wrapper.as_nominal(), current_isolation(cx, span)) else {
            return function;
        };
        let (callee, base) = (cx.members_named(decl, "init".into())[0], Some(super::metatype(wrapper, span)));
        Expr::new(
            ExprKind::Call(Box::new(typed::Call { callee, substitutions, base, arguments: vec![actor, function] })),
            wrapper,
            span,
        )
    }

    /// The plain function inside an `@isolated(any)` one. Any other value is unchanged.
    pub(super) fn without_isolation(&self, value: Expr) -> Expr {
        let (Some(ty), Some((wrapper, substitutions))) =
            (self.facts.isolated_function(value.ty), value.ty.as_nominal())
        else {
            return value;
        };
        let (decl, span) = (self.facts.cx.members_named(wrapper, "_function".into())[0], value.span);
        Expr::new(
            ExprKind::Storage(Box::new(typed::StorageRef {
                decl,
                substitutions,
                base: Some(value),
                indices: Vec::new(),
            })),
            ty,
            span,
        )
    }

    /// The parameters of a closure that passes them on to `params`, their locals, and the arguments for that call. A pack
    /// becomes one parameter for each of its elements.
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
                self.error(
                    host,
                    span,
                    "this use of a function with a 'repeat' parameter is not supported; call it in a closure",
                );
            }
            arguments.push(super::packs::tuple(values, param.ty.materialized(), span));
        }
        (flattened.into_iter().collect(), locals, arguments)
    }

    /// A tuple with its elements in the order that the labels of `ty` give.
    fn shuffled(&mut self, host: &mut dyn Host, tuple: Expr, order: &[usize], ty: Ty) -> Expr {
        let span = tuple.span;
        let (local, held) = temporary(host, tuple.ty, typed::LocalKind::Let, span);
        let types = ty.as_tuple().unwrap_or_default();
        let elements = order.iter().zip(types).map(|(&at, to)| tuple_element(held.clone(), at, span).converted(to.ty));
        let result = Stmt::new(StmtKind::Produce(Expr::new(ExprKind::Tuple(elements.collect()), ty, span)), span);
        Expr::new(ExprKind::Block(vec![crate::derive::bind(local, tuple), result]), ty, span)
    }

    /// Wraps a function of several parameters in one that takes them as a tuple.
    fn taking_tuple(&mut self, host: &mut dyn Host, function: Expr, from: &FunctionType, to: &FunctionType) -> Expr {
        let span = function.span;
        let (captured, callee) = temporary(host, function.ty, typed::LocalKind::Let, span);
        let (param, tuple) = temporary(host, to.params[0].ty, typed::LocalKind::Let, span);
        let element =
            |(index, param): (usize, &FunctionParam)| tuple_element(tuple.clone(), index, span).converted(param.ty);
        let arguments = from.params.iter().enumerate().map(element).collect();
        let call = Expr::new(ExprKind::Apply { function: Box::new(callee), arguments }, from.result, span);
        make_closure(*to, vec![(captured, function)], vec![param], self.coerce(host, call, to.result))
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
    Expr::new(
        ExprKind::Closure(Box::new(typed::Closure {
            capture_list,
            function,
            isolation: typed::ClosureIsolation::Inherited,
        })),
        Ty::function(ty),
        span,
    )
}
