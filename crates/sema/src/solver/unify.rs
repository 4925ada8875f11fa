//! Making two types the same.

use apus_types::{Ty, TyKind};

use super::constraint::{Conversion, Outcome, Reason};
use super::forms::labels_agree;
use super::score::Penalty;
use super::system::System;
use super::tree::NodeId;

impl System<'_> {
    pub fn equate(&mut self, node: NodeId, a: Ty, b: Ty) -> Outcome {
        if self.unify(a, b) { Ok(()) } else { Reason::NotEqual(a, b).at(node) }
    }

    /// A same-type requirement. Of two overloads whose tuples differ in labels, it tells which is meant.
    pub fn require_same(&mut self, node: NodeId, a: Ty, b: Ty) -> Outcome {
        if let (Some(xs), Some(ys)) = (self.vars.shallow(a).as_tuple(), self.vars.shallow(b).as_tuple())
            && xs.iter().zip(ys).any(|(x, y)| x.label != y.label)
        {
            self.penalize(Penalty::LABEL_MISMATCH);
        }
        self.equate(node, a, b)
    }

    /// Says that a node, whose type is `result`, has a value of type `ty`.
    pub fn produce(&mut self, node: NodeId, ty: Ty, result: Ty) -> Outcome {
        if self.unify(result, ty) {
            Ok(())
        } else {
            Reason::Mismatch { from: ty, to: result, how: Conversion::Plain }.at(node)
        }
    }

    /// Makes two types the same, but for missing tuple labels and whether functions escape.
    fn unify(&mut self, a: Ty, b: Ty) -> bool {
        let (a, b) = (self.vars.shallow(a), self.vars.shallow(b));
        if a == b {
            return true;
        }
        match (a.kind(), b.kind()) {
            // Binding the younger variable keeps chains short.
            (TyKind::Var(x), TyKind::Var(y)) if x < y => self.vars.bind(*y, a),
            (TyKind::Var(var), _) => self.vars.info(*var).closure.is_none() && self.vars.bind(*var, b),
            (_, TyKind::Var(var)) => self.vars.info(*var).closure.is_none() && self.vars.bind(*var, a),
            (TyKind::Nominal { decl: x, args: xs }, TyKind::Nominal { decl: y, args: ys }) => {
                x == y && self.unify_all(xs, ys)
            }
            (TyKind::Opaque { decl: x, index: i, args: xs }, TyKind::Opaque { decl: y, index: j, args: ys }) => {
                (x, i) == (y, j) && self.unify_all(xs, ys)
            }
            (TyKind::PackExpansion { pattern: x, count: m }, TyKind::PackExpansion { pattern: y, count: n })
            | (TyKind::FixedArray { element: x, count: m }, TyKind::FixedArray { element: y, count: n }) => {
                self.unify(*m, *n) && self.unify(*x, *y)
            }
            (TyKind::Pack(xs), TyKind::Pack(ys)) => self.unify_all(xs, ys),
            (TyKind::Tuple(xs), TyKind::Tuple(ys)) => {
                labels_agree(xs, ys) && xs.iter().zip(ys.iter()).all(|(x, y)| self.unify(x.ty, y.ty))
            }
            (TyKind::Function(x), TyKind::Function(y)) => {
                (x.params.len(), x.is_async, x.convention) == (y.params.len(), y.is_async, y.convention)
                    && x.params.iter().zip(y.params.iter()).all(|(x, y)| {
                        (x.ownership, x.is_variadic) == (y.ownership, y.is_variadic) && self.unify(x.ty, y.ty)
                    })
                    && self.unify(x.result, y.result)
                    && self.unify(x.thrown, y.thrown)
            }
            (TyKind::Existential(x), TyKind::Existential(y)) => {
                (x.protocols, x.any_object, x.constraints.len()) == (y.protocols, y.any_object, y.constraints.len())
                    && self.unify(x.superclass.unwrap_or(Ty::any()), y.superclass.unwrap_or(Ty::any()))
                    && x.constraints
                        .iter()
                        .zip(y.constraints.iter())
                        .all(|(x, y)| x.name == y.name && self.unify(x.ty, y.ty))
            }
            (TyKind::Metatype(x), TyKind::Metatype(y))
            | (TyKind::ExistentialMetatype(x), TyKind::ExistentialMetatype(y))
            | (TyKind::DynamicSelf(x), TyKind::DynamicSelf(y)) => self.unify(*x, *y),
            _ => false,
        }
    }

    fn unify_all(&mut self, xs: &[Ty], ys: &[Ty]) -> bool {
        xs.len() == ys.len() && xs.iter().zip(ys).all(|(x, y)| self.unify(*x, *y))
    }
}
