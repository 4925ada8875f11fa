//! Whether top-level code must run as a task.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Function};
use apus_types::{Context, DeclId, FunctionIsolation, Isolation};

pub(crate) fn is_async_script(cx: &Context, main_actor: Option<DeclId>, script: &Function) -> bool {
    let mut search = Awaits { cx, main_actor, found: false };
    visit::walk_function(&mut search, script);
    search.found
}

/// Looks for a use, outside closures and local functions, that code on the main actor must await.
struct Awaits<'cx> {
    cx: &'cx Context,
    main_actor: Option<DeclId>,
    found: bool,
}

impl<'t> Visitor<'t> for Awaits<'_> {
    fn function(&mut self, _: &'t Function) {}

    fn expr(&mut self, expr: &'t Expr) {
        let is_elsewhere = |actor| Some(actor) != self.main_actor;
        let is_awaited = |id: DeclId| {
            self.cx.is_async(id)
                || match self.cx.isolation(id) {
                    Isolation::Inherited | Isolation::Concurrent => false,
                    _ if self.cx.decl(id).storage.is_let => false,
                    Isolation::Global(actor) => is_elsewhere(actor),
                    Isolation::Instance | Isolation::Parameter(_) => true,
                }
        };
        self.found |= match &expr.kind {
            ExprKind::Call(call) => is_awaited(call.callee),
            ExprKind::Storage(storage) => is_awaited(storage.decl),
            ExprKind::Apply { function, .. } => function.ty.as_function().is_some_and(|ty| {
                ty.is_async
                    || ty.params.iter().any(|param| param.is_isolated)
                    || function.isolated_source(self.cx).is_some()
                    || matches!(ty.isolation, FunctionIsolation::Global(actor) if is_elsewhere(actor))
            }),
            _ => false,
        };
        visit::walk_expr(self, expr);
    }
}
