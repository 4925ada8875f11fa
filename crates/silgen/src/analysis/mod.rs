//! Analyses of the typed tree.

pub(crate) mod awaits;
pub(crate) mod exclusivity;
pub(crate) mod mutation;
pub(crate) mod script;
pub(crate) mod self_reads;
pub(crate) mod variables;

use apus_typed::{Expr, ExprKind};

/// The expression under any implicit conversions.
pub(crate) fn unconverted(mut expr: &Expr) -> &Expr {
    while let ExprKind::Convert(operand) = &expr.kind {
        expr = operand;
    }
    expr
}

pub(crate) fn is_non_escaping(expr: &Expr) -> bool {
    expr.ty.as_function().is_some_and(|function| !function.is_escaping)
}

/// The `self` and the arguments of a call of any kind, a subscript included.
pub(crate) fn operands(expr: &Expr) -> impl Iterator<Item = &Expr> + Clone {
    let (base, arguments) = match &expr.kind {
        ExprKind::Call(call) | ExprKind::Delegate { call, .. } => (call.base.as_ref(), &call.arguments[..]),
        ExprKind::Apply { function, arguments } => (Some(&**function), &arguments[..]),
        ExprKind::Storage(storage) => (storage.base.as_ref(), &storage.indices[..]),
        _ => (None, &[][..]),
    };
    base.into_iter().chain(arguments)
}
