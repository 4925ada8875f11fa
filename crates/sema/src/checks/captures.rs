//! What closures capture, and which variable a write changes.

use apus_diagnostics::Span;
use apus_typed::visit::{self, Visitor};
use apus_typed::{Expr, ExprKind, Function, LocalId, Pattern, PatternKind};
use apus_types::{Context, Entry, Ownership};
use indexmap::IndexMap;

/// The local variable that a write to a place changes.
pub fn mutated_local(cx: &Context, place: &Expr) -> Option<LocalId> {
    match mutated_places(cx, place).last()?.kind {
        ExprKind::Local(local) => Some(local),
        _ => None,
    }
}

/// A place, then each place around it that a write changes too.
pub fn mutated_places<'a>(cx: &Context, place: &'a Expr) -> impl Iterator<Item = &'a Expr> {
    std::iter::successors(Some(place), move |place| mutated_base(cx, place))
}

fn mutated_base<'a>(cx: &Context, place: &'a Expr) -> Option<&'a Expr> {
    match &place.kind {
        ExprKind::Storage(storage) => {
            storage.base.as_ref().filter(|_| cx.self_ownership(storage.decl, Entry::Set) == Ownership::InOut)
        }
        ExprKind::TupleElement(base, _) | ExprKind::Force(base) | ExprKind::BindOptional(base) => Some(base),
        _ => None,
    }
}

/// The first use of a captured local, and whether any use changes it.
#[derive(Clone, Copy)]
pub struct Capture {
    pub span: Span,
    pub is_mutated: bool,
}

/// The locals that a closure or local function uses and does not declare. Those of a capture list are among them.
pub fn captures(cx: &Context, function: &Function) -> IndexMap<LocalId, Capture> {
    struct Finder<'a> {
        cx: &'a Context,
        used: IndexMap<LocalId, Capture>,
        declared: Vec<LocalId>,
    }

    impl<'t> Visitor<'t> for Finder<'_> {
        fn function(&mut self, function: &'t Function) {
            self.declared.extend(&function.params);
            visit::walk_function(self, function);
        }

        fn pattern(&mut self, pattern: &'t Pattern) {
            if let PatternKind::Bind(local) | PatternKind::Expression { subject: local, .. } = pattern.kind {
                self.declared.push(local);
            }
            visit::walk_pattern(self, pattern);
        }

        fn expr(&mut self, expr: &'t Expr) {
            visit::walk_expr(self, expr);
            match &expr.kind {
                ExprKind::Local(local) | ExprKind::Super(local) => {
                    self.used.entry(*local).or_insert(Capture { span: expr.span, is_mutated: false });
                }
                ExprKind::Open { local, .. } => self.declared.push(*local),
                ExprKind::Closure(inner) => self.declared.extend(inner.capture_list.iter().map(|(local, _)| local)),
                ExprKind::InOut(place) | ExprKind::Assign { target: place, .. } => {
                    if let Some(local) = mutated_local(self.cx, place) {
                        self.used.entry(local).and_modify(|capture| capture.is_mutated = true);
                    }
                }
                _ => {}
            }
        }
    }

    let mut finder = Finder { cx, used: IndexMap::new(), declared: Vec::new() };
    finder.function(function);
    finder.declared.sort_unstable();
    finder.used.retain(|local, _| finder.declared.binary_search(local).is_err());
    finder.used
}
