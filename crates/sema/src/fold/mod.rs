//! Turns each flat sequence of operands and infix operators into a tree, by the operators' precedence groups.

mod placement;
mod precedence;

use std::cmp::Ordering;

use apus_diagnostics::{Diagnostics, Span};
use apus_syntax::ast::{
    Effects, Expr, ExprKind, FunctionTypeParam, FunctionTypeRepr, Ident, InfixOperator, NodeId, SequenceItem,
    SourceUnit, Stmt, TypeKind, TypeRepr,
};
use apus_syntax::visit::mutable::{self as visit, Visitor};
use apus_types::Context;
use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use precedence::Precedences;

pub fn fold_operators(cx: &'static Context, units: &mut [SourceUnit], diagnostics: &Diagnostics) {
    let precedences = Precedences::new(cx, units);
    precedences.check_declarations(units, diagnostics);
    units.par_iter_mut().for_each(|unit| {
        let mut folder = Folder { precedences: &precedences, diagnostics, orders: FxHashMap::default() };
        unit.items.iter_mut().for_each(|item| folder.visit_stmt(item));
        placement::check_placement(&unit.items, diagnostics);
    });
}

/// Folds code that the compiler wrote, which uses only the library's operators.
pub fn fold_generated(cx: &'static Context, statements: &mut [Stmt], diagnostics: &Diagnostics) {
    let mut folder = Folder { precedences: &Precedences::new(cx, &[]), diagnostics, orders: FxHashMap::default() };
    statements.iter_mut().for_each(|statement| folder.visit_stmt(statement));
}

struct Folder<'a> {
    precedences: &'a Precedences,
    diagnostics: &'a Diagnostics,
    orders: FxHashMap<(Ustr, Ustr), Option<Ordering>>,
}

/// An operator that still waits for its right operand.
struct Pending {
    left: Expr,
    id: NodeId,
    span: Span,
    operator: InfixOperator,
    /// `None` after an error.
    group: Option<Ustr>,
}

impl Visitor for Folder<'_> {
    fn visit_expr(&mut self, expr: &mut Expr) {
        visit::walk_expr(self, expr);
        if matches!(expr.kind, ExprKind::Sequence { .. })
            && let ExprKind::Sequence { first, rest } = std::mem::replace(&mut expr.kind, ExprKind::Error)
        {
            *expr = self.fold(*first, rest);
        }
    }
}

impl Folder<'_> {
    fn fold(&mut self, first: Expr, rest: Vec<SequenceItem>) -> Expr {
        let errors = self.diagnostics.errors_on_this_thread();
        let (mut stack, mut current) = (Vec::<Pending>::new(), first);
        for SequenceItem { id, span, operator, operand } in rest {
            let group = self.group(&operator, span);
            while let Some(top) = stack.pop_if(|top| self.binds_tighter(top, group, span)) {
                current = self.apply(top, current);
            }
            current = match (operator, operand) {
                (InfixOperator::Cast(kind, ty), _) => {
                    let whole = current.span.to(ty.span);
                    Expr {
                        id,
                        span: whole,
                        kind: ExprKind::Cast { kind, keyword: span, operand: Box::new(current), ty },
                    }
                }
                (operator, operand) => {
                    stack.push(Pending { left: current, id, span, operator, group });
                    operand.unwrap_or(Expr { id, span, kind: ExprKind::Error })
                }
            };
        }
        let folded = stack.into_iter().rfold(current, |right, pending| self.apply(pending, right));
        if self.diagnostics.errors_on_this_thread() > errors {
            Expr { kind: ExprKind::Error, ..folded }
        } else {
            folded
        }
    }

    fn group(&self, operator: &InfixOperator, span: Span) -> Option<Ustr> {
        Some(ustr(match operator {
            InfixOperator::Assign => "AssignmentPrecedence",
            InfixOperator::Ternary(_) => "TernaryPrecedence",
            InfixOperator::Cast(..) => "CastingPrecedence",
            InfixOperator::Arrow(_) => "FunctionArrowPrecedence",
            InfixOperator::Named(name) => {
                let group = self.precedences.group_of(*name);
                if group.is_none() {
                    self.diagnostics.error(span, format!("cannot find infix operator '{name}' in scope"));
                }
                return group;
            }
        }))
    }

    fn binds_tighter(&mut self, left: &Pending, right: Option<Ustr>, span: Span) -> bool {
        let (Some(left), Some(right)) = (left.group, right) else { return true };
        let message = match *self.orders.entry((left, right)).or_insert_with(|| self.precedences.compare(left, right)) {
            Some(Ordering::Greater) => return true,
            Some(Ordering::Less) => return false,
            Some(Ordering::Equal) => format!("adjacent operators are in non-associative precedence group '{left}'"),
            None => format!("adjacent operators are in unordered precedence groups '{left}' and '{right}'"),
        };
        self.diagnostics.error(span, message + "; add parentheses");
        true
    }

    fn apply(&self, pending: Pending, right: Expr) -> Expr {
        let Pending { mut left, id, span: operator_span, operator, group } = pending;
        let span = left.span.to(right.span);
        let assigns = matches!(operator, InfixOperator::Assign)
            || group.and_then(|group| self.precedences.group(group)).is_some_and(|group| group.is_assignment);
        // An optional chain on the left of an assignment takes in the whole assignment.
        let mut chain = None;
        if assigns && let ExprKind::OptionalChain(inner) = left.kind {
            (chain, left) = (Some(left.id), *inner);
        }
        let (left, right) = (Box::new(left), Box::new(right));
        let kind = match operator {
            InfixOperator::Named(name) => {
                if !assigns && let ExprKind::Try { .. } | ExprKind::Await(_) = right.kind {
                    let keyword = if matches!(right.kind, ExprKind::Await(_)) { "await" } else { "try" };
                    self.diagnostics.error(right.span, format!("'{keyword}' cannot appear to the right of '{name}'"));
                }
                ExprKind::Binary { operator: Ident { name, span: operator_span }, left, right }
            }
            InfixOperator::Assign => ExprKind::Assign { target: left, value: right },
            InfixOperator::Ternary(then) => ExprKind::Ternary { condition: left, then, otherwise: right },
            InfixOperator::Arrow(effects) => match function_type(&left, effects, &right) {
                Some(kind) => ExprKind::Type(Box::new(TypeRepr { span, kind })),
                None => {
                    self.diagnostics
                        .error(operator_span, "expected parenthesized types before '->' and a type after it");
                    ExprKind::Error
                }
            },
            InfixOperator::Cast(..) => unreachable!("a cast has no right operand to wait for"),
        };
        let folded = Expr { id, span, kind };
        match chain {
            Some(id) => Expr { id, span, kind: ExprKind::OptionalChain(Box::new(folded)) },
            None => folded,
        }
    }
}

fn function_type(params: &Expr, effects: Effects, result: &Expr) -> Option<TypeKind> {
    let types = match params.as_type()?.kind {
        TypeKind::Paren(only) => vec![*only],
        TypeKind::Tuple(elements) => elements.into_iter().map(|element| element.ty).collect(),
        _ => return None,
    };
    let params = types.into_iter().map(TypeRepr::split_specifiers);
    let params = params.map(|(specifiers, ty)| FunctionTypeParam { specifiers, ty, is_variadic: false }).collect();
    Some(TypeKind::Function(Box::new(FunctionTypeRepr { params, effects, result: result.as_type()? })))
}
