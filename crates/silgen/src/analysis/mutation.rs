//! Which local variables an expression changes.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, LocalId};
use apus_types::{Context, DeclId, Entry, Ownership};

/// Whether reading or writing a property or subscript changes its base.
pub(crate) fn mutates_base(cx: &Context, storage: DeclId, is_write: bool) -> bool {
    let mutates = |entry| cx.self_ownership(storage, entry) == Ownership::InOut;
    mutates(Entry::Get) || (is_write && mutates(Entry::Set))
}

/// Reports each local that this one node changes, leaving its operands aside.
pub(crate) fn changed_locals(cx: &Context, expr: &Expr, found: &mut impl FnMut(LocalId)) {
    match &expr.kind {
        ExprKind::InOut(place) | ExprKind::Assign { target: place, .. } | ExprKind::Consume(place) => {
            place_roots(cx, place, found);
        }
        ExprKind::Storage(storage) if mutates_base(cx, storage.decl, false) => {
            storage.base.iter().for_each(|base| place_roots(cx, base, found));
        }
        ExprKind::Delegate { call, .. } => call.base.iter().for_each(|base| place_roots(cx, base, found)),
        _ => {}
    }
}

/// Reports the locals whose own memory a write to `place` changes.
pub(crate) fn place_roots(cx: &Context, place: &Expr, found: &mut impl FnMut(LocalId)) {
    match &place.kind {
        ExprKind::Local(local) => found(*local),
        ExprKind::Storage(storage) if mutates_base(cx, storage.decl, true) || cx.decl(storage.decl).storage.is_let => {
            storage.base.iter().for_each(|base| place_roots(cx, base, found));
        }
        ExprKind::TupleElement(base, _)
        | ExprKind::Force(base)
        | ExprKind::BindOptional(base)
        | ExprKind::Convert(base)
        | ExprKind::Open { body: base, .. } => place_roots(cx, base, found),
        ExprKind::Tuple(places) => places.iter().for_each(|place| place_roots(cx, place, found)),
        _ => {}
    }
}

/// Whether evaluating `expr` might change `local` by naming it.
pub(crate) fn may_change(cx: &Context, expr: &Expr, local: LocalId) -> bool {
    struct Search<'a> {
        cx: &'a Context,
        local: LocalId,
        found: bool,
    }
    impl<'t> Visitor<'t> for Search<'_> {
        fn expr(&mut self, expr: &'t Expr) {
            let mut note = |changed| self.found |= changed == self.local;
            changed_locals(self.cx, expr, &mut note);
            if let ExprKind::Open { existential, .. } = &expr.kind {
                place_roots(self.cx, existential, &mut note);
            }
            if !self.found {
                visit::walk_expr(self, expr);
            }
        }
    }
    let mut search = Search { cx, local, found: false };
    search.expr(expr);
    search.found
}
