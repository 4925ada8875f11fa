//! Default arguments, and the types of those that fit only some generic arguments.

use apus_syntax::ast;
use apus_typed::{CastKind, ClosureIsolation, Expr, ExprKind, Function};
use apus_types::{DeclId, FunctionType, Ty, TyFlags};

use super::results::{Results, unconverted};
use super::{Checker, Frame, FrameKind};
use crate::build::{self, returning};
use crate::solver::Purpose;

impl Checker {
    pub(super) fn default_argument(
        &mut self,
        decl: DeclId,
        index: usize,
        value: &'static ast::Expr,
    ) -> Option<Function> {
        let param = *self.cx.interface_type(decl).as_function()?.params.get(index)?;
        // The value outlives the code that makes it.
        let ty = param.ty.as_function().map_or(param.ty, |ty| Ty::function(FunctionType { is_escaping: true, ..*ty }));
        let expected = if param.is_autoclosure { param.argument_type() } else { ty };
        let frame = Frame::new(FrameKind::Function, Results::of(expected), Ty::never());
        let (value, _) = self.with_frame(frame, |checker| {
            let Some(own) = checker.module.default_argument_type(decl, index) else {
                return checker.expr_as(value, expected, Purpose::DefaultArgument);
            };
            // The callers that use this default have made the two types the same.
            let value = Box::new(checker.expr_as(value, own, Purpose::DefaultArgument));
            let span = value.span;
            Expr::new(ExprKind::Cast { kind: CastKind::Forced, value, target: expected }, expected, span)
        });
        if !param.is_autoclosure {
            return Some(returning(value));
        }
        let span = value.span;
        Some(returning(build::closure(returning(value), ClosureIsolation::Inherited, ty, span)))
    }

    /// The type of a default value that fits its parameter only for particular generic arguments.
    pub fn specific_default_type(mut self, decl: DeclId, index: usize) -> Option<Ty> {
        let value = self.module.resolver.syntax(decl).params().get(index)?.default.as_ref()?;
        let declared = self.cx.interface_type(decl).as_function()?.params.get(index)?.argument_type();
        let mut attempt =
            |ty| self.speculate_expr(value.span, |checker| checker.expr_as(value, ty, Purpose::DefaultArgument));
        if attempt(declared).is_some() {
            return None;
        }
        let mut params = Vec::new();
        let open = declared.transform(TyFlags::PARAM, &mut |part| {
            part.is_type_parameter().then(|| {
                params.push(part);
                Ty::var(params.iter().position(|&param| param == part).unwrap_or(0) as u32)
            })
        });
        if let Some(value) = attempt(open) {
            return Some(value.ty);
        }
        if !declared.is_type_parameter() {
            return None;
        }
        // A `.name` is found through the protocols of the parameter.
        let bound = self.cx.upper_bound(declared, self.signature);
        let value =
            self.speculate_expr(value.span, |checker| checker.expr_as(value, bound, Purpose::DefaultArgument))?;
        Some(unconverted(&value).ty)
    }
}
