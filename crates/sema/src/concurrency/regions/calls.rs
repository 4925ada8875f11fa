//! What a call does to regions: it sends some operands, and merges the others with its result.

use apus_diagnostics::{Diagnostic, Span};
use apus_typed::{Expr, ExprKind};
use apus_types::{Context, DeclFlags, DeclId, ModuleId};

use super::Analysis;
use super::state::{Region, Status};
use crate::checks::flow::Flow;
use crate::concurrency::{Boundary, parameters};

/// The regions of a call's operands.
#[derive(Default)]
struct Passed {
    /// All that stay with the caller, merged.
    kept: Option<Region>,
    sent: Vec<(Option<Region>, Span)>,
}

impl Analysis<'_> {
    /// A call, or an access to a property or a subscript.
    pub(super) fn call(
        &mut self,
        expr: &Expr,
        base: Option<&Expr>,
        arguments: &[Expr],
        callee: Option<DeclId>,
    ) -> Option<Region> {
        let cx = self.around.resolver.cx;
        let is_library = callee.is_some_and(|callee| callee.module == ModuleId::SWIFT);
        let boundary = self.around.boundaries.get(&expr.span).copied();
        let boundary = boundary.filter(|&boundary| boundary != Boundary::Leaves || !is_library);
        let Passed { mut kept, sent } = self.pass_operands(expr, base, arguments, boundary);
        for &local in callee.and_then(|callee| self.captured.get(&callee)).into_iter().flatten() {
            let region = self.use_local(local, expr.span);
            kept = self.paths.state.merge(kept, region);
        }
        for (region, span) in sent {
            self.require_apart(region, kept, span);
            self.send(region, span);
        }
        let is_unchecked = callee.is_some_and(|callee| cx.decl(callee).has(DeclFlags::NONISOLATED));
        if boundary == Some(Boundary::Stays) || is_global(cx, expr) && !is_unchecked {
            let owner = self.paths.state.fresh(Status::Owned);
            kept = self.paths.state.merge(kept, Some(owner));
        }
        let ty = callee.map(|callee| cx.interface_type(callee)).or(base.map(|function| function.ty));
        let has_sending_result = ty.and_then(|ty| ty.as_function()).is_some_and(|ty| ty.has_sending_result);
        if has_sending_result { None } else { kept }
    }

    fn pass_operands(
        &mut self,
        call: &Expr,
        base: Option<&Expr>,
        arguments: &[Expr],
        boundary: Option<Boundary>,
    ) -> Passed {
        let params = parameters(self.around.resolver.cx, call);
        let is_sending = |index: usize| params.get(index).is_some_and(|param| param.is_sending);
        let arguments = arguments.iter().enumerate().map(|(index, argument)| (argument, is_sending(index)));
        let mut passed = Passed::default();
        for (operand, is_sending) in base.map(|base| (base, false)).into_iter().chain(arguments) {
            let is_task =
                matches!(operand.kind, ExprKind::Closure(_)) && self.around.child_tasks.contains(&operand.span);
            let is_sent = is_sending || is_task || boundary == Some(Boundary::Enters);
            let region = match &operand.kind {
                ExprKind::Closure(closure) => {
                    self.closure(operand, closure, is_sent).filter(|_| !self.around.is_sendable(operand.ty))
                }
                _ => self.evaluate(operand),
            };
            if is_task {
                self.started_task = Some(operand.span);
            }
            if is_sent {
                passed.sent.push((region, operand.span));
                continue;
            }
            if boundary == Some(Boundary::Leaves) {
                self.require_disconnected(region, operand.span);
            }
            passed.kept = self.paths.state.merge(passed.kept, region);
        }
        passed
    }

    fn require_apart(&mut self, sent: Option<Region>, kept: Option<Region>, span: Span) {
        if let (Some(sent), Some(kept)) = (sent, kept)
            && self.paths.state.root(sent) == self.paths.state.root(kept)
        {
            let message = "sending this value risks a data race, because another argument can reach it";
            self.report(Diagnostic::error(span, message));
        }
    }
}

fn is_global(cx: &Context, expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Storage(storage) if storage.base.is_none() || cx.decl(storage.decl).is_static())
}
