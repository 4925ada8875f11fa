//! What a piece of typed code can throw.
//!
//! A call of a `rethrows` function throws only if one of its arguments or conformances can. Blind spot: a function
//! value is not followed through a variable, where its type alone decides.

mod conformances;

use apus_typed::visit::{self, Visitor};
use apus_typed::{
    Call, Case, Expr, ExprKind, Function, ISOLATED_FUNCTION, LocalId, Stmt, StmtKind, holds_throwing_function,
    isolated_function,
};
use apus_types::{Context, DeclFlags, DeclId, FunctionType, GenericSignature, Known, Ty};

use super::exhaustiveness::is_irrefutable;
use super::local_functions;

#[derive(Clone, Copy)]
pub struct Thrown {
    pub ty: Ty,
    /// Whether it is thrown only when a function passed to the enclosing `rethrows` function throws.
    pub is_rethrown: bool,
}

fn join(a: Option<Thrown>, b: Option<Thrown>) -> Option<Thrown> {
    let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
    Some(Thrown { ty: if a.ty == b.ty { a.ty } else { Ty::any_error() }, is_rethrown: a.is_rethrown && b.is_rethrown })
}

#[derive(Clone, Copy)]
pub struct Throwing<'a> {
    pub cx: &'a Context,
    pub signature: GenericSignature,
    pub rethrown: &'a [Rethrown],
}

/// Something that a `rethrows` function may call without handling its errors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rethrown {
    Param(LocalId),
    /// A local function that throws only what such things do.
    Function(DeclId),
}

/// Whether the clauses catch every error.
pub fn catches_everything(catches: &[Case]) -> bool {
    catches.iter().flat_map(|catch| &catch.items).any(|item| item.guard.is_none() && is_irrefutable(&item.pattern))
}

/// Whether any error can be cast to the type: `any Error`, or the class that errors are bridged to.
pub fn holds_every_error(cx: &Context, ty: Ty) -> bool {
    let declares = |class: DeclId, protocol: DeclId| {
        cx.nominal_conformance(class, protocol).is_some_and(|conformance| conformance.nominal == class)
    };
    let bridge = ty.nominal_decl().zip(cx.library_decl("_Bridged"));
    ty == Ty::any_error()
        || bridge.is_some_and(|(class, bridged)| declares(class, bridged) && declares(class, DeclId::ERROR))
}

impl<'a> Throwing<'a> {
    /// For code in which nothing counts as rethrown.
    pub fn new(cx: &'a Context, signature: GenericSignature) -> Self {
        Throwing { cx, signature, rethrown: &[] }
    }

    /// What escapes from the statements.
    pub fn of_statements(self, statements: &[Stmt]) -> Option<Thrown> {
        let mut collector = Collector { throwing: self, found: None };
        visit::walk_stmts(&mut collector, statements);
        collector.found
    }

    /// The type of the function that a node calls or the getter that it runs, if that has any effect.
    pub fn effectful_callee(self, expr: &Expr) -> Option<FunctionType> {
        let callee = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. } => {
                let declared =
                    self.cx.interface_type(call.callee).as_function().filter(|ty| ty.throws() || ty.is_async)?;
                let thrown = self.cx.substitute_in(declared.thrown, call.callee, call.substitutions, self.signature);
                FunctionType { thrown, ..*declared }
            }
            ExprKind::Apply { function, .. } => *function.ty.as_function()?,
            ExprKind::Storage(reference) => {
                let storage = self.cx.decl(reference.decl).storage;
                if !storage.throws && !storage.is_async {
                    return None;
                }
                let declared = self.cx.getter_thrown(reference.decl);
                let thrown = self.cx.substitute_in(declared, reference.decl, reference.substitutions, self.signature);
                FunctionType { thrown, is_async: storage.is_async, ..FunctionType::new([], expr.ty) }
            }
            _ => return None,
        };
        Some(callee).filter(|callee| callee.throws() || callee.is_async)
    }

    /// What the node itself throws, apart from its operands.
    pub fn of_node(self, expr: &Expr) -> Option<Thrown> {
        let ty = self.effectful_callee(expr).filter(|callee| callee.throws() && !callee.thrown.has_error())?.thrown;
        let is_rethrown = match &expr.kind {
            ExprKind::Call(call) | ExprKind::Delegate { call, .. }
                if self.cx.decl(call.callee).has(DeclFlags::RETHROWS) =>
            {
                join(self.of_arguments(call), self.of_conformances(call))?.is_rethrown
            }
            // `withoutActuallyEscaping` rethrows what the function that it lends throws.
            ExprKind::Apply { arguments, .. }
                if let [lent @ Expr { kind: ExprKind::AssumeEscaping(_), .. }] = &arguments[..] =>
            {
                self.of_function_value(lent).is_some_and(|thrown| thrown.is_rethrown)
            }
            ExprKind::Call(call) if self.rethrown.contains(&Rethrown::Function(call.callee)) => true,
            ExprKind::Call(call)
                if let Some(protocol) =
                    self.cx.requirement_protocol(call.callee).filter(|&it| self.is_rethrowing(it)) =>
            {
                let is_iterator = self.cx.is_known(protocol, Known::AsyncIteratorProtocol);
                if is_iterator && !self.may_fail(call.substitutions[0], 0) {
                    return None;
                }
                call.substitutions[0].is_type_parameter()
            }
            ExprKind::Apply { function, .. } => {
                self.of_function_value(function).is_some_and(|thrown| thrown.is_rethrown)
            }
            ExprKind::Call(call)
                if self.cx.interface_type(call.callee).as_function().is_some_and(|f| f.thrown.has_param()) =>
            {
                join(self.of_arguments(call), self.of_conformances(call)).is_some_and(|thrown| thrown.is_rethrown)
            }
            _ => false,
        };
        Some(Thrown { ty, is_rethrown })
    }

    fn of_arguments(self, call: &Call) -> Option<Thrown> {
        let params = self.cx.interface_type(call.callee).as_function()?.params;
        let throwing =
            params.iter().zip(&call.arguments).filter(|(param, _)| holds_throwing_function(self.cx, param.ty));
        throwing.map(|(_, argument)| self.of_function_value(argument)).fold(None, join)
    }

    /// What a call of this function, or of the functions in this optional or array, throws.
    fn of_function_value(self, value: &Expr) -> Option<Thrown> {
        if !holds_throwing_function(self.cx, value.ty) {
            return None;
        }
        match &value.kind {
            // The closure that spreads a tuple over a function's parameters.
            ExprKind::Closure(closure)
                if let [(_, adapted)] = &closure.capture_list[..]
                    && closure.is_implicit()
                    && holds_throwing_function(self.cx, adapted.ty) =>
            {
                self.of_function_value(adapted)
            }
            ExprKind::Closure(closure) => self.of_statements(&closure.function.statements),
            ExprKind::Storage(storage)
                if let Some(base) =
                    storage.base.as_ref().filter(|base| isolated_function(self.cx, base.ty).is_some()) =>
            {
                self.of_function_value(base)
            }
            ExprKind::Call(call)
                if let Some(owner) = self.cx.parent_nominal(call.callee)
                    && Some(owner) == self.cx.library_decl(ISOLATED_FUNCTION) =>
            {
                self.of_function_value(call.arguments.last()?)
            }
            ExprKind::Convert(inner)
            | ExprKind::Force(inner)
            | ExprKind::BindOptional(inner)
            | ExprKind::AssumeEscaping(inner) => self.of_function_value(inner),
            ExprKind::Array(parts) | ExprKind::EnumCase { arguments: parts, .. } => {
                parts.iter().map(|part| self.of_function_value(part)).fold(None, join)
            }
            ExprKind::DefaultArgument => None,
            kind => {
                let is_rethrown =
                    matches!(kind, ExprKind::Local(local) if self.rethrown.contains(&Rethrown::Param(*local)));
                Some(Thrown { ty: Ty::any_error(), is_rethrown })
            }
        }
    }
}

/// What is rethrown already, and the local functions of a body that throw only when that does.
pub fn with_local_functions(throwing: Throwing<'_>, body: &Function) -> Vec<Rethrown> {
    if throwing.rethrown.is_empty() {
        return Vec::new();
    }
    // They may call each other, so all are assumed to qualify until shown otherwise.
    let mut qualified = local_functions(body);
    loop {
        let functions = qualified.iter().map(|local| Rethrown::Function(local.callable.decl));
        let assumed: Vec<_> = functions.chain(throwing.rethrown.iter().copied()).collect();
        let count = qualified.len();
        qualified.retain(|local| {
            let signature = throwing.cx.generic_signature(local.callable.decl);
            let inner = Throwing { signature, rethrown: &assumed, ..throwing };
            inner.of_statements(&local.function.statements).is_none_or(|thrown| thrown.is_rethrown)
        });
        if qualified.len() == count {
            return assumed;
        }
    }
}

/// Joins what some statements throw and do not catch.
struct Collector<'a> {
    throwing: Throwing<'a>,
    found: Option<Thrown>,
}

impl<'t> Visitor<'t> for Collector<'_> {
    fn function(&mut self, _: &'t Function) {}

    fn stmt(&mut self, stmt: &'t Stmt) {
        match &stmt.kind {
            StmtKind::Throw(value) => self.found = join(self.found, Some(Thrown { ty: value.ty, is_rethrown: false })),
            StmtKind::DoCatch { body, error_ty, catches } => {
                let outer = self.found.take();
                visit::walk_cases(self, catches);
                if self.found.is_some() || !catches_everything(catches) {
                    // The clauses run only if the body throws.
                    let uncaught = self.throwing.of_statements(body).map(|thrown| Thrown { ty: *error_ty, ..thrown });
                    let is_rethrown = uncaught.is_some_and(|thrown| thrown.is_rethrown);
                    let from_clauses =
                        self.found.map(|thrown| Thrown { is_rethrown: is_rethrown || thrown.is_rethrown, ..thrown });
                    self.found = join(from_clauses, uncaught.filter(|_| !catches_everything(catches)));
                }
                self.found = join(outer, self.found);
                return;
            }
            _ => {}
        }
        visit::walk_stmt(self, stmt);
    }

    fn expr(&mut self, expr: &'t Expr) {
        if !matches!(expr.kind, ExprKind::TryOptional(_) | ExprKind::TryForce(_)) {
            self.found = join(self.found, self.throwing.of_node(expr));
            visit::walk_expr(self, expr);
        }
    }
}
