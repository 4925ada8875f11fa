//! Small pieces of typed tree, for any code that the compiler makes up.

use apus_diagnostics::Span;
use apus_typed::{
    Closure, ClosureIsolation, Condition, Expr, ExprKind, Function, Literal, LocalFunction, LocalId, Pattern,
    PatternKind, Stmt, StmtKind, StorageRef,
};
use apus_types::{Callable, Context, DeclId, Known, Ty};

pub fn optional_case(cx: &Context, name: &str) -> DeclId {
    let case = cx.enum_cases(DeclId::OPTIONAL).iter().find(|&&case| cx.decl(case).name == name);
    *case.expect("the standard library's Optional has the cases none and some")
}

/// Stands for an expression whose error is already reported.
pub fn error_expr(span: Span) -> Expr {
    Expr::new(ExprKind::Tuple(Vec::new()), Ty::error(), span)
}

/// `()`
pub fn void(span: Span) -> Expr {
    Expr::new(ExprKind::Tuple(Vec::new()), Ty::void(), span)
}

pub fn nil(cx: &Context, ty: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::EnumCase { case: optional_case(cx, "none"), arguments: Vec::new() }, ty, span)
}

pub fn boolean(cx: &Context, value: bool, span: Span) -> Expr {
    Expr::new(ExprKind::Literal(Literal::Boolean(value)), cx.known_type(Known::Bool), span)
}

pub fn metatype(instance: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Metatype, Ty::metatype(instance), span)
}

/// A variable that is declared in the context being checked.
pub fn own_variable(cx: &Context, decl: DeclId, base: Option<Expr>, ty: Ty, span: Span) -> Expr {
    let substitutions = cx.identity(cx.generic_signature(decl));
    Expr::new(ExprKind::Storage(Box::new(StorageRef { decl, substitutions, base, indices: Vec::new() })), ty, span)
}

pub fn in_out(place: Expr) -> Expr {
    let (ty, span) = (place.ty, place.span);
    Expr::new(ExprKind::InOut(Box::new(place)), ty, span)
}

/// A closure without a capture list.
pub fn closure(function: Function, isolation: ClosureIsolation, ty: Ty, span: Span) -> Expr {
    Expr::new(ExprKind::Closure(Box::new(Closure { capture_list: Vec::new(), function, isolation })), ty, span)
}

pub fn some_pattern(cx: &Context, payload: Pattern) -> Pattern {
    let (ty, span) = (Ty::optional(payload.ty), payload.span);
    Pattern::new(PatternKind::EnumCase { case: optional_case(cx, "some"), payload: vec![payload] }, ty, span)
}

pub fn bind_pattern(local: LocalId, ty: Ty, span: Span) -> Pattern {
    Pattern::new(PatternKind::Bind(local), ty, span)
}

pub fn bind(local: LocalId, value: Expr) -> Stmt {
    let span = value.span;
    Stmt::new(StmtKind::Binding { pattern: bind_pattern(local, value.ty, span), value: Some(value) }, span)
}

pub fn evaluate(expr: Expr) -> Stmt {
    let span = expr.span;
    Stmt::new(StmtKind::Expr(expr), span)
}

pub fn assign(target: Expr, value: Expr) -> Stmt {
    let span = value.span;
    evaluate(Expr::new(ExprKind::Assign { target: Box::new(target), value: Box::new(value) }, Ty::void(), span))
}

/// `return value`
pub fn give(value: Expr) -> Stmt {
    let span = value.span;
    Stmt::new(StmtKind::Return(Some(value)), span)
}

pub fn if_then(conditions: Vec<Condition>, then: Vec<Stmt>, span: Span) -> Stmt {
    Stmt::new(StmtKind::If { conditions, then, otherwise: Vec::new() }, span)
}

pub fn local_function(callable: Callable, function: Function, span: Span) -> Stmt {
    Stmt::new(StmtKind::Function(Box::new(LocalFunction { callable, function })), span)
}

/// A function without `self` or parameters.
pub fn plain_function(statements: Vec<Stmt>, span: Span) -> Function {
    Function { self_local: None, params: Vec::new(), statements, span, end: span }
}

pub fn returning(value: Expr) -> Function {
    let span = value.span;
    plain_function(vec![give(value)], span)
}
