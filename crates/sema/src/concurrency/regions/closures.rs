//! The region of a closure is that of everything it captures.

use apus_diagnostics::Span;
use apus_typed::{Closure, Expr, LocalId, LocalKind};
use indexmap::IndexMap;

use super::state::{Region, Status};
use super::{Analysis, analyze};
use crate::checks::captures::{Capture, captures};
use crate::checks::flow::Flow;
use crate::concurrency::Boundary;

impl Analysis<'_> {
    pub(super) fn closure(&mut self, expr: &Expr, closure: &Closure, is_sent: bool) -> Option<Region> {
        for (local, value) in &closure.capture_list {
            let value = self.evaluate(value);
            self.assign(*local, value);
        }
        let captured = captures(self.around.resolver.cx, &closure.function);
        let region = self.merge_captures(&captured);
        let boundary = self.around.boundaries.get(&expr.span).copied();
        if is_sent && boundary != Some(Boundary::Stays) {
            self.watch_variables(closure, &captured, expr.span);
        }
        let received: Vec<_> =
            captured.into_keys().filter(|local| is_sent && self.paths.state.locals.contains_key(local)).collect();
        analyze(self.around, self.captured, &closure.function, expr.ty.as_function(), &received);
        match boundary {
            // It runs on this actor, to which what it has captured now belongs.
            Some(Boundary::Stays) if is_sent => {
                region.into_iter().for_each(|region| self.paths.state.raise(region, Status::Owned))
            }
            Some(Boundary::Enters) => self.send(region, expr.span),
            _ => return region,
        }
        None
    }

    fn merge_captures(&mut self, captured: &IndexMap<LocalId, Capture>) -> Option<Region> {
        let mut region = None;
        for (&local, capture) in captured.iter().filter(|(local, _)| !self.around.is_unchecked(**local)) {
            // A variable that the closure changes is shared with it, whatever its type.
            if capture.is_mutated && !self.paths.state.locals.contains_key(&local) {
                self.paths.state.disconnect(local);
            }
            let own = self.use_local(local, capture.span);
            region = self.paths.state.merge(region, own);
        }
        region
    }

    /// A closure that was sent may read the variables that it captures at any time.
    fn watch_variables(&mut self, closure: &Closure, captured: &IndexMap<LocalId, Capture>, span: Span) {
        for &local in captured.keys() {
            let is_copy = closure.capture_list.iter().any(|&(own, _)| own == local);
            if self.around.locals[local.index()].kind == LocalKind::Var && !self.around.is_unchecked(local) && !is_copy
            {
                self.paths.state.watched.insert(local, span);
            }
        }
    }
}
