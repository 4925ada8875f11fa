//! Which of the search's many failures is the one to report.

use apus_types::{Ty, TyFlags};

use super::constraint::{Conversion, Failure, Reason, Route};
use super::search::Rejection;
use super::system::System;
use super::tree::NodeId;
use super::variables::as_var;

pub struct Explanation {
    pub failure: Failure,
    /// The types of the failing node's arguments.
    pub operands: Vec<Ty>,
    /// The type that the context has given the failing node.
    pub result: Option<Ty>,
    /// The closure parameters whose types were known.
    pub variables: Vec<(NodeId, Ty)>,
    progress: usize,
}

impl System<'_> {
    /// Remembers a failure if its attempt got further than any before. The attempt has made this many `records`.
    pub fn fail(&mut self, failure: Failure, records: usize) -> Rejection {
        let progress = match failure.reason {
            Reason::AlreadyReported => usize::MAX,
            Reason::Statements(_) => self.search.progress + records + self.tree.len(),
            _ => self.search.progress + records,
        };
        let is_better = |known: &Explanation| match (known.failure.reason, failure.reason) {
            // Of two attempts at the same statements, that with fewer errors had the types that were meant.
            (Reason::Statements(old), Reason::Statements(new)) if known.failure.node == failure.node => {
                self.statements[new].error_count() < self.statements[old].error_count()
            }
            _ => progress > known.progress,
        };
        if !self.search.is_comparing && self.search.failure.as_ref().is_none_or(is_better) {
            let failure = self.blame_subscript(failure).unwrap_or_else(|| self.blame_operator(failure));
            self.search.failure = Some(self.explanation(failure, progress));
        }
        Rejection::Failed
    }

    /// Keeps what the message will need, since the attempt is about to be undone.
    fn explanation(&self, failure: Failure, progress: usize) -> Explanation {
        let mut explanation = Explanation {
            failure: Failure { reason: failure.reason.map(|ty| self.presentable(ty)), ..failure },
            operands: Vec::new(),
            result: None,
            variables: self
                .tree
                .variables()
                .filter_map(|node| Some((node, self.vars.resolve_current(self.types[node.index()])?)))
                .collect(),
            progress,
        };
        // The failure may have come before all of the node was generated.
        let arguments = self.tree.arguments(failure.node).unwrap_or_default().iter().map(|argument| argument.value);
        if arguments.chain([failure.node]).all(|node| self.vars.is_current(self.types[node.index()])) {
            let operands = self.operand_types(failure.node).unwrap_or_default();
            explanation.operands = operands.into_iter().map(|ty| self.presentable(ty)).collect();
            explanation.result = Some(self.presentable(self.type_of(failure.node))).filter(|&ty| as_var(ty).is_none());
        }
        explanation
    }

    /// An index of the wrong type fits only the subscript for ranges, which is seldom the one that was meant.
    fn blame_subscript(&self, failure: Failure) -> Option<Failure> {
        let Reason::NotConforming(_, protocol) = failure.reason else { return None };
        let is_subscript = self.tree.reference(failure.node)?.is_subscript();
        if !is_subscript || Some(protocol) != self.facts.cx.library_decl("RangeExpression") {
            return None;
        }
        let base = Some(self.type_of(self.tree.base(failure.node)?));
        Some(Failure { reason: Reason::NoOverload { base, route: Route::Named }, ..failure })
    }

    /// Which of an operator's many overloads failed, and how, would tell the reader nothing.
    fn blame_operator(&self, failure: Failure) -> Failure {
        let own = Some(failure.node).filter(|&node| self.tree.is_operator(node));
        let operator = match failure.reason {
            Reason::Mismatch { how: Conversion::Operand, .. } | Reason::Literal(..) => {
                self.tree.operator_of(failure.node).or(own)
            }
            Reason::Mismatch { how: Conversion::Plain, .. }
            | Reason::NotConforming(..)
            | Reason::NotEqual(..)
            | Reason::NoAssociatedType(..) => own,
            _ => None,
        };
        operator
            .map_or(failure, |node| Failure { node, reason: Reason::NoOverload { base: None, route: Route::Named } })
    }

    /// The type with what is known of its variables, literals counting as their default types.
    fn presentable(&self, ty: Ty) -> Ty {
        self.vars.resolve(ty).transform(TyFlags::VAR, &mut |part| {
            let known = self.vars.info(as_var(part)?).literals.iter().next()?.default_type()?;
            let decl = self.facts.cx.try_known(known)?;
            Some(Ty::nominal(decl, &vec![part; self.facts.cx.generic_params(decl).params.len()]))
        })
    }
}
