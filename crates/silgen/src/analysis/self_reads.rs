//! An autoclosure in an initializer may read stored properties before the others are initialized, as in
//! `isReady = isOpen && self.count > 0`.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Closure, Expr, ExprKind, LocalId};
use apus_types::{Context, DeclFlags, DeclId};

struct Finder<'a> {
    cx: &'a Context,
    self_local: LocalId,
    properties: &'a [DeclId],
    positions: Vec<u32>,
    uses_whole: bool,
    /// Inside something that may do more than read.
    may_change: bool,
}

/// The positions among `properties` of those that a closure reads, if it is an autoclosure and uses `self` for no more.
pub(crate) fn properties_read(
    cx: &Context,
    closure: &Closure,
    self_local: LocalId,
    properties: &[DeclId],
) -> Option<Vec<u32>> {
    let mut finder = Finder { cx, self_local, properties, positions: Vec::new(), uses_whole: false, may_change: false };
    closure.is_implicit().then(|| finder.function(&closure.function))?;
    (!finder.uses_whole).then_some(finder.positions)
}

impl<'t> Visitor<'t> for Finder<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        let is_self = |expr: &Expr| matches!(expr.kind, ExprKind::Local(local) if local == self.self_local);
        let outer = self.may_change;
        match &expr.kind {
            ExprKind::Storage(storage)
                if !outer
                    && storage.base.as_ref().is_some_and(is_self)
                    && let Some(position) = self.properties.iter().position(|&it| it == storage.decl)
                    && !self.cx.decl(storage.decl).storage.is_lazy =>
            {
                return self.positions.push(position as u32);
            }
            ExprKind::Storage(storage) if self.cx.decl(storage.decl).has(DeclFlags::LOCAL) => self.uses_whole = true,
            ExprKind::Closure(closure) => self.may_change |= !closure.is_implicit(),
            // A local function may capture `self`.
            ExprKind::Call(call) if self.cx.decl(call.callee).has(DeclFlags::LOCAL) => self.uses_whole = true,
            ExprKind::InOut(_) | ExprKind::Assign { .. } => self.may_change = true,
            ExprKind::Super(_) => self.uses_whole = true,
            _ => self.uses_whole |= is_self(expr),
        }
        visit::walk_expr(self, expr);
        self.may_change = outer;
    }
}
