//! Uses of declarations, and calls.

use apus_diagnostics::Span;
use apus_typed::{self as typed, Expr, ExprKind};
use apus_types::{DeclFlags, DeclKind, FunctionType, Known, Ty};

use super::closures::make_closure;
use super::{Applier, adjust, force, label_position, metatype, temporary, tuple_element};
use crate::build::in_out;
use crate::solver::arguments::Parameters;
use crate::solver::candidates::Shape;
use crate::solver::choose::result_for_base;
use crate::solver::constraint::Route;
use crate::solver::forms::without_metatype;
use crate::solver::host::Host;
use crate::solver::solution::Choice;
use crate::solver::tree::{NodeId, Reference, Scope};

/// The use of a name, and whether that has taken the node's arguments.
enum Used {
    AsValue(Expr),
    Called(Expr),
}

impl Applier<'_> {
    pub(super) fn reference(&mut self, host: &mut dyn Host, node: NodeId, reference: &Reference) -> Expr {
        let span = self.tree[node].span;
        let base = self.tree.base(node).map(|base| self.value(host, base));
        let choice = self.choices.get(&(node, Route::Named)).copied();
        let value = match (choice, base) {
            (Some(choice), base) => self.use_declaration(host, node, choice, base),
            (None, _) if let Some(&ty) = self.named_types.get(&node) => {
                let is_integer =
                    self.type_of(node) == self.facts.known_type(Known::Int) && reference.arguments.is_none();
                Used::AsValue(if is_integer { self.packs(span).integer(ty) } else { metatype(ty, span) })
            }
            (None, Some(tuple)) => {
                let index = label_position(tuple.ty, reference.name);
                Used::AsValue(tuple_element(tuple, index, span))
            }
            (None, None) => unreachable!("a name without a base has a declaration"),
        };
        let value = match value {
            Used::AsValue(callee) if reference.arguments.is_some() => self.call_value(host, node, force(callee)),
            Used::AsValue(value) | Used::Called(value) => value,
        };
        adjust(value, self.type_of(node))
    }

    /// Calls a function value, a type, or a value with `callAsFunction`, with the node's arguments.
    pub(super) fn call_value(&mut self, host: &mut dyn Host, node: NodeId, callee: Expr) -> Expr {
        if let Some(choice) = self.choices.get(&(node, Route::Called)).copied() {
            let (Used::AsValue(value) | Used::Called(value)) = self.use_declaration(host, node, choice, Some(callee));
            return value;
        }
        let callee = self.without_isolation(callee);
        let Some(function) = callee.ty.as_function() else {
            unreachable!("only functions are called without a choice")
        };
        let (arguments, _) = self.arguments(host, node, Parameters { types: &function.params, decls: &[] });
        Expr::new(ExprKind::Apply { function: Box::new(callee), arguments }, function.result, self.tree[node].span)
    }

    fn use_declaration(&mut self, host: &mut dyn Host, node: NodeId, choice: Choice, base: Option<Expr>) -> Used {
        let shape = self.facts.shape(choice.decl);
        let span = self.tree[node].span;
        self.check_use(host, node, choice, base.as_ref());
        let ty = if shape.signature.has_packs() {
            self.variadic_type(host, node, shape, choice)
        } else {
            self.facts.cx.substitute(shape.ty, shape.signature, choice.substitutions, self.facts.signature)
        };
        let Some(function) = ty.as_function().filter(|_| shape.params.is_some()) else {
            return Used::AsValue(self.member(node, choice, base, Vec::new(), ty));
        };
        let instance = choice.base.and_then(Ty::metatype_instance);
        if let Some(instance) = instance.filter(|_| shape.is_curried_on(choice.base)) {
            self.check_not_mutating(host, shape, span);
            let (own, base) = temporary(host, instance, typed::LocalKind::Let, span);
            let inner =
                self.function_value(host, node, Choice { base: Some(instance), ..choice }, Some(base), function);
            let curried = self.facts.unapplied_method(instance, inner.ty);
            return Used::AsValue(make_closure(curried, Vec::new(), vec![own], inner));
        }
        if self.tree.arguments(node).is_none() {
            if base.is_some() && !shape.is_static() {
                self.check_not_mutating(host, shape, span);
            }
            return Used::AsValue(self.function_value(host, node, choice, base, function));
        }
        let (arguments, opened) =
            self.arguments(host, node, Parameters { types: &function.params, decls: &shape.decl.params });
        let call = self.member(node, choice, base, arguments, function.result);
        Used::Called(
            opened.into_iter().rev().fold(call, |body, (operand, existential)| self.open(operand, existential, body)),
        )
    }

    /// A closure that calls the declaration. The base is evaluated once, when the closure is made.
    fn function_value(
        &mut self,
        host: &mut dyn Host,
        node: NodeId,
        choice: Choice,
        base: Option<Expr>,
        function: &FunctionType,
    ) -> Expr {
        let span = self.tree[node].span;
        let mut captures = Vec::new();
        let base = base.map(|base| match base.kind {
            ExprKind::Metatype | ExprKind::Super(_) => base,
            _ => {
                let (local, captured) = temporary(host, base.ty, typed::LocalKind::Let, span);
                captures.push((local, base));
                captured
            }
        });
        let (flattened, params, arguments) = self.forwarding_params(host, &function.params, span);
        let call = self.member(node, choice, base, arguments, function.result);
        let shape = self.facts.shape(choice.decl);
        let ty = self.facts.function_value(
            shape,
            FunctionType { params: flattened, result: call.ty, ..*function },
            choice.base,
        );
        make_closure(ty, captures, params, call)
    }

    /// The complete use of a declaration, with its base opened if it is an existential.
    fn member(&mut self, node: NodeId, choice: Choice, base: Option<Expr>, arguments: Vec<Expr>, result: Ty) -> Expr {
        let shape = self.facts.shape(choice.decl);
        let opened = self.tree.base(node).and_then(|operand| Some((operand, *self.opened.get(&operand)?)));
        let opened = opened.filter(|&(_, (_, ty))| shape.is_in_protocol() || choice.base == Some(ty));
        match (opened, base) {
            (Some((operand, (local, ty))), Some(existential)) => {
                let contents = Expr::new(ExprKind::Local(local), ty, existential.span);
                let body = self.direct_use(node, choice, Some(contents), arguments, result);
                self.open(operand, existential, body)
            }
            (_, base) => self.direct_use(node, choice, base, arguments, result),
        }
    }

    fn open(&self, operand: NodeId, existential: Expr, body: Expr) -> Expr {
        let (local, opened) = self.opened[&operand];
        let (ty, span) = (self.facts.erase_opened(body.ty, opened).unwrap_or(body.ty), body.span);
        Expr::new(
            ExprKind::Open { existential: Box::new(existential), local, body: Box::new(body.converted(ty)) },
            ty,
            span,
        )
    }

    fn direct_use(&self, node: NodeId, choice: Choice, base: Option<Expr>, arguments: Vec<Expr>, result: Ty) -> Expr {
        let shape = self.facts.shape(choice.decl);
        let span = self.tree[node].span;
        let substitutions = choice.substitutions;
        let ty = result_for_base(
            shape,
            result,
            choice.base.map(|base| self.tree.dynamic_self(node, without_metatype(base))),
        );
        if let (Some(Scope::Delegate { is_forced, .. }), Route::Named) =
            (self.tree.reference(node).map(|r| &r.scope), choice.route)
        {
            let call = Box::new(typed::Call { callee: shape.id, substitutions, base, arguments });
            let is_unwrapped = shape.decl.has(DeclFlags::IMPLICITLY_UNWRAPPED)
                && self.facts.scope.decl.is_some_and(|caller| !self.facts.cx.decl(caller).has(DeclFlags::FAILABLE));
            return Expr::new(ExprKind::Delegate { call, force: *is_forced || is_unwrapped }, Ty::void(), span);
        }
        let base = self.receiver(shape, choice, base, span);
        let kind = match shape.decl.kind {
            DeclKind::Case => ExprKind::EnumCase { case: shape.id, arguments },
            DeclKind::Var | DeclKind::Subscript => ExprKind::Storage(Box::new(typed::StorageRef {
                decl: shape.id,
                substitutions,
                base,
                indices: arguments,
            })),
            _ => ExprKind::Call(Box::new(typed::Call { callee: shape.id, substitutions, base, arguments })),
        };
        Expr::new(kind, ty, span)
    }

    /// The `self` of a member, in the form that it takes it.
    fn receiver(&self, shape: &Shape, choice: Choice, base: Option<Expr>, span: Span) -> Option<Expr> {
        let (facts, owner) = (&self.facts, shape.owner?);
        let Some(mut base) = base else {
            let own = facts.cx.self_type(shape.id);
            return Some(metatype(
                facts.cx.substitute(own, shape.signature, choice.substitutions, facts.signature),
                span,
            ));
        };
        if facts.applies_key_path(shape) {
            return Some(base.converted(choice.substitutions[0]));
        }
        if let (ExprKind::Metatype, Some(ty)) = (&base.kind, choice.base) {
            base.ty = ty;
        }
        let instance = without_metatype(base.ty);
        let is_dynamic = shape.decl.kind == DeclKind::Init || shape.result.has_dynamic_self();
        if !shape.is_in_protocol() && instance.nominal_decl().is_none() && (instance.is_existential() || !is_dynamic) {
            let class = facts.upcast(instance, owner).unwrap_or(instance);
            let ty = if instance == base.ty { class } else { Ty::metatype(class) };
            base = base.converted(ty);
        }
        Some(if facts.is_mutating(shape) { in_out(base) } else { base })
    }
}
