//! The accessors of a lazy variable. In them, the variable stands for its memory, which is an optional.

use apus_typed::{Condition, Expr, Function, LocalId, LocalKind, Stmt, StmtKind};
use apus_types::{Callable, DeclId, Ty};

use super::build::{assign, bind, bind_pattern, give, own_variable, some_pattern};
use crate::body::Checker;

fn memory(checker: &Checker, variable: DeclId, self_local: Option<LocalId>, ty: Ty) -> Expr {
    let span = checker.cx.decl(variable).span;
    own_variable(checker.cx, variable, self_local.map(|local| checker.local_expr(local, span)), Ty::optional(ty), span)
}

pub fn lazy_getter(checker: &mut Checker, variable: DeclId, self_local: Option<LocalId>, initial: Expr) -> Function {
    let (ty, span) = (initial.ty, checker.cx.decl(variable).span);
    let [stored, made] = [(); 2].map(|()| checker.temporary(ty, LocalKind::Let, span));
    let memory = memory(checker, variable, self_local, ty);
    let pattern = some_pattern(checker.cx, bind_pattern(stored, ty, span));
    let conditions = vec![Condition::Pattern { pattern, value: memory.clone() }];
    let statements = vec![
        Stmt::new(StmtKind::If { conditions, then: vec![give(checker.local_expr(stored, span))], otherwise: Vec::new() }, span),
        bind(made, initial),
        assign(memory, checker.local_expr(made, span).converted(Ty::optional(ty))),
        give(checker.local_expr(made, span)),
    ];
    Function { self_local, params: Vec::new(), statements, span, end: span }
}

pub fn lazy_setter(checker: &mut Checker, setter: Callable) -> Function {
    let (ty, span) = (checker.cx.interface_type(setter.decl), checker.cx.decl(setter.decl).span);
    let (self_local, value) = (checker.declare_self(setter), checker.temporary(ty, LocalKind::Let, span));
    let store = assign(memory(checker, setter.decl, self_local, ty), checker.local_expr(value, span).converted(Ty::optional(ty)));
    Function { self_local, params: vec![value], statements: vec![store], span, end: span }
}
