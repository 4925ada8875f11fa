//! Where `if`, `switch` and `repeat` may stand as expressions.

use apus_diagnostics::Diagnostics;
use apus_syntax::ast::{Argument, CastKind, Decl, Expr, ExprKind, Stmt};
use apus_syntax::visit::{self, Visitor};

pub fn check_placement(statements: &[Stmt], diagnostics: &Diagnostics) {
    let mut checker = Placement { diagnostics, place: Place::Whole };
    statements.iter().for_each(|statement| checker.visit_stmt(statement));
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// Directly in a statement or a declaration.
    Whole,
    Assigned,
    /// An argument, or an element of a tuple.
    Listed,
    Operand,
}

struct Placement<'a> {
    diagnostics: &'a Diagnostics,
    place: Place,
}

impl Placement<'_> {
    fn at(&mut self, place: Place, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.place, place);
        walk(self);
        self.place = outer;
    }
}

impl<'a> Visitor<'a> for Placement<'_> {
    fn visit_decl(&mut self, decl: &'a Decl) {
        self.at(Place::Assigned, |checker| visit::walk_decl(checker, decl));
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.at(Place::Whole, |checker| visit::walk_stmt(checker, statement));
    }

    fn visit_argument(&mut self, argument: &'a Argument) {
        self.at(Place::Listed, |checker| checker.visit_expr(&argument.value));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match (&expr.kind, self.place) {
            (ExprKind::Statement(_), Place::Listed | Place::Operand) => self.diagnostics.error(
                expr.span,
                "an 'if' or 'switch' can only give a value to a variable, an assignment, 'return' or 'throw'",
            ),
            (ExprKind::PackExpansion(_), Place::Assigned | Place::Operand) => self.diagnostics.error(
                expr.span,
                "a 'repeat' can only be an argument, an element of a tuple, a statement or the subject of 'for'",
            ),
            _ => {}
        }
        let inner = match &expr.kind {
            ExprKind::Try { .. }
            | ExprKind::Await(_)
            | ExprKind::Unsafe(_)
            | ExprKind::Cast { kind: CastKind::Coerce, .. } => self.place,
            ExprKind::Assign { .. } | ExprKind::Closure(_) => Place::Assigned,
            _ => Place::Operand,
        };
        self.at(inner, |checker| visit::walk_expr(checker, expr));
    }
}
