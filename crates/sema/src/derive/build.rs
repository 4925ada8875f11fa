//! Small pieces of typed tree.

use apus_diagnostics::Span;
use apus_typed::{Expr, ExprKind, Literal, LocalId, Pattern, PatternKind, Stmt, StmtKind, StorageRef};
use apus_types::{Context, DeclId, Known, Ty};

pub fn optional_case(cx: &Context, name: &str) -> DeclId {
    let case = cx.enum_cases(DeclId::OPTIONAL).iter().find(|&&case| cx.decl(case).name == name);
    *case.expect("the standard library's Optional has the cases none and some")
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

pub fn give(value: Expr) -> Stmt {
    let span = value.span;
    Stmt::new(StmtKind::Return(Some(value)), span)
}
