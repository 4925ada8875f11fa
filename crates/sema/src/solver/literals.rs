//! The kinds of literal, their protocols and their default types.

use apus_types::{DeclId, Known, Ty, TyKind};
use unicode_segmentation::UnicodeSegmentation;

use super::constraint::{Kind, Outcome, Reason};
use super::facts::Facts;
use super::score::Penalty;
use super::system::System;
use super::tree::{Literal, NodeId, NodeKind};
use super::variables::as_var;

/// In the order in which their default types are tried for a variable that has several.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum LiteralKind {
    Array,
    Dictionary,
    Float,
    Integer,
    Interpolation,
    String,
    Grapheme,
    Scalar,
    Boolean,
    Nil,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct LiteralKinds(u16);

impl LiteralKind {
    const ALL: [Self; 10] = [
        Self::Array,
        Self::Dictionary,
        Self::Float,
        Self::Integer,
        Self::Interpolation,
        Self::String,
        Self::Grapheme,
        Self::Scalar,
        Self::Boolean,
        Self::Nil,
    ];

    pub fn of(literal: &Literal) -> Self {
        match literal {
            Literal::Integer { .. } | Literal::Digits { is_integer: true, .. } => Self::Integer,
            Literal::Digits { .. } => Self::Float,
            Literal::Boolean(_) => Self::Boolean,
            Literal::Nil => Self::Nil,
            Literal::String(text) if text.chars().take(2).count() == 1 => Self::Scalar,
            Literal::String(text) if text.graphemes(true).take(2).count() == 1 => Self::Grapheme,
            Literal::String(_) => Self::String,
        }
    }

    pub fn protocol(self) -> Known {
        match self {
            Self::Array => Known::ExpressibleByArrayLiteral,
            Self::Dictionary => Known::ExpressibleByDictionaryLiteral,
            Self::Float => Known::ExpressibleByFloatLiteral,
            Self::Integer => Known::ExpressibleByIntegerLiteral,
            Self::Interpolation => Known::ExpressibleByStringInterpolation,
            Self::String => Known::ExpressibleByStringLiteral,
            Self::Grapheme => Known::ExpressibleByExtendedGraphemeClusterLiteral,
            Self::Scalar => Known::ExpressibleByUnicodeScalarLiteral,
            Self::Boolean => Known::ExpressibleByBooleanLiteral,
            Self::Nil => Known::ExpressibleByNilLiteral,
        }
    }

    pub fn default_type(self) -> Option<Known> {
        match self {
            Self::Array => Some(Known::Array),
            Self::Dictionary => Some(Known::Dictionary),
            Self::Float => Some(Known::Double),
            Self::Integer => Some(Known::Int),
            Self::Interpolation | Self::String | Self::Grapheme | Self::Scalar => Some(Known::String),
            Self::Boolean => Some(Known::Bool),
            Self::Nil => None,
        }
    }

    pub fn is_collection(self) -> bool {
        matches!(self, Self::Array | Self::Dictionary)
    }
}

impl LiteralKinds {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, kind: LiteralKind) -> bool {
        self.0 & 1 << kind as u16 != 0
    }

    pub fn with(self, kind: LiteralKind) -> Self {
        Self(self.0 | 1 << kind as u16)
    }

    pub fn without(self, kind: LiteralKind) -> Self {
        Self(self.0 & !(1 << kind as u16))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has_collection(self) -> bool {
        self.iter().any(LiteralKind::is_collection)
    }

    pub fn iter(self) -> impl Iterator<Item = LiteralKind> {
        LiteralKind::ALL.into_iter().filter(move |&kind| self.contains(kind))
    }
}

impl Facts {
    pub fn is_expressible_by(&self, ty: Ty, kind: LiteralKind) -> bool {
        self.cx.try_known(kind.protocol()).is_some_and(|protocol| self.may_conform(ty, protocol))
    }

    pub fn inline_array_count(&self, ty: Ty) -> Option<Ty> {
        ty.as_nominal().filter(|&(decl, _)| self.cx.is_known(decl, Known::InlineArray)).map(|(_, args)| args[0])
    }

    pub fn is_default_type(&self, ty: Ty, kind: LiteralKind) -> bool {
        ty.nominal_decl().zip(kind.default_type()).is_some_and(|(decl, known)| self.cx.is_known(decl, known))
    }
}

impl System<'_> {
    pub fn require_literal(&mut self, node: NodeId, ty: Ty, kind: LiteralKind) -> Outcome {
        let ty = self.vars.shallow(ty);
        let Some(protocol) = self.facts.cx.try_known(kind.protocol()) else {
            return Reason::Literal(ty, kind).at(node);
        };
        if let Some(var) = as_var(ty) {
            if !self.vars.info(var).literals.contains(kind) {
                let is_exact = self.facts.excludes_wrappers(protocol);
                self.vars.update(var, |info| {
                    info.literals = info.literals.with(kind);
                    info.is_exact |= is_exact;
                });
            }
            return self.suspend(node, Kind::Literal(ty, kind));
        }
        // The library's own code writes machine values as literals.
        if let TyKind::Builtin(builtin) = ty.kind() {
            let fits = match kind {
                LiteralKind::Integer | LiteralKind::Boolean => builtin.integer_bits().is_some(),
                _ => kind == LiteralKind::Float && builtin.float_bits().is_some(),
            };
            return if fits { Ok(()) } else { Reason::Literal(ty, kind).at(node) };
        }
        if let (Some(count), NodeKind::Array(elements)) = (self.facts.inline_array_count(ty), &self.tree[node].kind) {
            self.equate(node, count, Ty::new(TyKind::Integer(elements.len() as i64)))
                .or_else(|_| Reason::Literal(ty, kind).at(node))?;
        }
        if self.facts.is_default_type(ty, kind) || kind == LiteralKind::Nil && ty.optional_payload().is_some() {
            return Ok(());
        }
        if kind != LiteralKind::Nil {
            self.penalize(Penalty::NonDefaultLiteral);
        }
        self.conform(node, ty, protocol).or_else(|_| Reason::Literal(ty, kind).at(node))
    }

    pub fn default_literal_type(&mut self, kind: LiteralKind) -> Option<Ty> {
        match kind {
            LiteralKind::Array => Some(Ty::array(self.vars.fresh())),
            LiteralKind::Dictionary => Some(Ty::nominal(DeclId::DICTIONARY, &[self.vars.fresh(), self.vars.fresh()])),
            _ => kind.default_type().map(|known| self.facts.known_type(known)),
        }
    }
}
