//! Integer arithmetic that is certain to trap, going by literals alone.

use apus_typed::visit::{self, Visitor};
use apus_typed::{Call, Expr, ExprKind, Literal};
use apus_types::{Context, Known, ModuleId, Ty};

use super::Checked;

pub(super) fn check(checked: Checked<'_>) {
    Folder(checked).function(&checked.body.function);
}

/// The least and the greatest value of a standard integer type.
fn bounds(cx: &Context, ty: Ty) -> Option<(i128, i128)> {
    let (bits, is_signed) = match cx.as_known(ty.nominal_decl()?)? {
        Known::Int8 => (8, true),
        Known::Int16 => (16, true),
        Known::Int32 => (32, true),
        Known::Int | Known::Int64 => (64, true),
        Known::UInt8 => (8, false),
        Known::UInt16 => (16, false),
        Known::UInt32 => (32, false),
        Known::UInt | Known::UInt64 => (64, false),
        _ => return None,
    };
    Some(if is_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) })
}

struct Folder<'a>(Checked<'a>);

impl Folder<'_> {
    /// Checks an expression, and gives its value if that is a known integer.
    fn value(&mut self, expr: &Expr) -> Option<i128> {
        let cx = self.0.module.cx;
        match &expr.kind {
            ExprKind::Literal(Literal::Integer(value)) => Some(*value),
            ExprKind::Storage(reference)
                if reference.decl.module == ModuleId::SWIFT && cx.decl(reference.decl).is_static() =>
            {
                match cx.decl(reference.decl).name.as_str() {
                    "min" => Some(bounds(cx, expr.ty)?.0),
                    "max" => Some(bounds(cx, expr.ty)?.1),
                    _ => None,
                }
            }
            ExprKind::Call(call) if call.callee.module == ModuleId::SWIFT && cx.decl(call.callee).fixity.is_some() => {
                self.operation(expr, call)
            }
            _ => {
                visit::walk_expr(self, expr);
                None
            }
        }
    }

    fn operation(&mut self, expr: &Expr, call: &Call) -> Option<i128> {
        let (cx, diagnostics) = (self.0.module.cx, self.0.module.diagnostics);
        let operands: Vec<_> = call.arguments.iter().map(|argument| self.value(argument)).collect();
        let ((least, greatest), name) = (bounds(cx, call.arguments.first()?.ty)?, cx.decl(call.callee).name);
        let (left, right, result) = match (name.as_str(), &operands[..]) {
            ("/" | "%", [_, Some(0)]) => {
                diagnostics.error(expr.span, "division by zero");
                return None;
            }
            ("+", &[Some(a), Some(b)]) => (a, b, a.checked_add(b)),
            ("-", &[Some(a), Some(b)]) => (a, b, a.checked_sub(b)),
            ("*", &[Some(a), Some(b)]) => (a, b, a.checked_mul(b)),
            ("/", &[Some(a), Some(b)]) => (a, b, a.checked_div(b)),
            _ => return None,
        };
        let result = result.filter(|result| (least..=greatest).contains(result));
        if result.is_none() {
            diagnostics.error(expr.span, format!("'{left} {name} {right}' overflows '{}'", expr.ty.display(cx)));
        }
        result
    }
}

impl<'t> Visitor<'t> for Folder<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        self.value(expr);
    }
}
