//! Casts, and the conversions that take more than a conversion node of the typed tree.

use apus_diagnostics::Span;
use apus_typed::{self as typed, CastKind, Expr, ExprKind, Stmt, StmtKind};
use apus_types::{Convention, FunctionIsolation, FunctionParam, FunctionType, Ty};

use super::closures::make_closure;
use super::{Applier, call_expr, metatype, temporary, tuple_element};
use crate::build::bind;
use crate::concurrency::current_isolation;
use crate::solver::forms::{shuffle, without_optionals};
use crate::solver::host::{Expected, Host, Term};
use crate::solver::tree::NodeId;

impl Applier<'_> {
    /// `operand as T`
    pub(super) fn coercion(&mut self, host: &mut dyn Host, operand: NodeId, ty: Ty, span: Span) -> Expr {
        let from = self.type_of(operand);
        if self.facts.is_bridging(from, ty) {
            return forced_cast(self.value(host, operand), ty, span);
        }
        let Some(class) = self.facts.error_class_for(from, ty) else { return self.value_as(host, operand, ty) };
        let object = forced_cast(self.value(host, operand), class, span);
        self.coerce(host, object, ty)
    }

    pub(super) fn cast(
        &mut self,
        host: &mut dyn Host,
        node: NodeId,
        kind: CastKind,
        operand: NodeId,
        written: Ty,
    ) -> ExprKind {
        let (ty, span) = (self.type_of(node), self.tree[node].span);
        let target = match kind {
            CastKind::Is => self.named_types.get(&node).copied().unwrap_or(written),
            CastKind::Conditional => ty.optional_payload().unwrap_or(ty),
            CastKind::Forced => ty,
        };
        if target.has_var() {
            self.error(host, span, "the generic arguments of the type in an 'is' test must be written");
        }
        ExprKind::Cast { kind, value: self.boxed(host, operand), target }
    }

    /// Converts a value as the solver has found that it can be.
    pub(super) fn coerce(&mut self, host: &mut dyn Host, mut value: Expr, ty: Ty) -> Expr {
        let wrapper = without_optionals(ty);
        if value.ty != wrapper && self.facts.is_convertible_float(value.ty) && self.facts.is_convertible_float(wrapper)
        {
            let (span, callee) = (value.span, Box::new(Term::Typed(metatype(wrapper, value.span))));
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
        match value.ty.as_function().filter(|_| value.ty != ty) {
            Some(from) => self.coerce_function(host, value, from, ty),
            None => value.converted(ty),
        }
    }

    fn coerce_function(&mut self, host: &mut dyn Host, mut value: Expr, from: &FunctionType, ty: Ty) -> Expr {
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
        let (callee, base) = (cx.members_named(decl, "init".into())[0], Some(metatype(wrapper, span)));
        call_expr(typed::Call { callee, substitutions, base, arguments: vec![actor, function] }, wrapper, span)
    }

    /// The plain function inside an `@isolated(any)` one. Any other value is unchanged.
    pub(super) fn without_isolation(&self, value: Expr) -> Expr {
        let (Some(ty), Some((wrapper, substitutions))) =
            (self.facts.isolated_function(value.ty), value.ty.as_nominal())
        else {
            return value;
        };
        let (decl, span) = (self.facts.cx.members_named(wrapper, "_function".into())[0], value.span);
        let storage = typed::StorageRef { decl, substitutions, base: Some(value), indices: Vec::new() };
        Expr::new(ExprKind::Storage(Box::new(storage)), ty, span)
    }

    /// A tuple with its elements in the order that the labels of `ty` give.
    fn shuffled(&mut self, host: &mut dyn Host, tuple: Expr, order: &[usize], ty: Ty) -> Expr {
        let span = tuple.span;
        let (local, held) = temporary(host, tuple.ty, typed::LocalKind::Let, span);
        let types = ty.as_tuple().unwrap_or_default();
        let elements = order.iter().zip(types).map(|(&at, to)| tuple_element(held.clone(), at, span).converted(to.ty));
        let result = Stmt::new(StmtKind::Produce(Expr::new(ExprKind::Tuple(elements.collect()), ty, span)), span);
        Expr::new(ExprKind::Block(vec![bind(local, tuple), result]), ty, span)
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

fn forced_cast(value: Expr, target: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Cast { kind: CastKind::Forced, value: Box::new(value), target }, target, span)
}
