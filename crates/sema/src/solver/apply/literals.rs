//! Literals, as constants or as the calls that make them.

use apus_diagnostics::Span;
use apus_syntax::ast::StringSegment;
use apus_typed::{self as typed, Expr, ExprKind, Stmt, StmtKind};
use apus_types::{DeclId, Known, List, ModuleId, Ty, TyKind};
use ustr::ustr;

use super::packs::tuple;
use super::{Applier, call_expr, metatype, temporary};
use crate::build::in_out;
use crate::solver::host::{Expected, Host, Term};
use crate::solver::literals::LiteralKind;
use crate::solver::tree::{Literal, NodeId};

/// The two protocols through which a kind of scalar literal becomes a value.
struct Protocols {
    builtin: Known,
    associated_type: &'static str,
    initializer: &'static str,
}

fn protocols(kind: LiteralKind) -> Protocols {
    let (builtin, associated_type, initializer) = match kind {
        LiteralKind::Integer => {
            (Known::ExpressibleByBuiltinIntegerLiteral, "IntegerLiteralType", "init(integerLiteral:)")
        }
        LiteralKind::Float => (Known::ExpressibleByBuiltinFloatLiteral, "FloatLiteralType", "init(floatLiteral:)"),
        LiteralKind::Boolean => {
            (Known::ExpressibleByBuiltinBooleanLiteral, "BooleanLiteralType", "init(booleanLiteral:)")
        }
        LiteralKind::Scalar => {
            (Known::ExpressibleByBuiltinUnicodeScalarLiteral, "UnicodeScalarLiteralType", "init(unicodeScalarLiteral:)")
        }
        LiteralKind::Grapheme => (
            Known::ExpressibleByBuiltinExtendedGraphemeClusterLiteral,
            "ExtendedGraphemeClusterLiteralType",
            "init(extendedGraphemeClusterLiteral:)",
        ),
        _ => (Known::ExpressibleByBuiltinStringLiteral, "StringLiteralType", "init(stringLiteral:)"),
    };
    Protocols { builtin, associated_type, initializer }
}

fn integer_text(magnitude: u128, is_negative: bool) -> String {
    format!("{}{magnitude}", if is_negative { "-" } else { "" })
}

/// Whether `text` is a plain decimal fraction that `value` holds without rounding.
fn is_exact_decimal(value: f64, text: &str) -> bool {
    format!("{value:.70}").trim_end_matches('0') == text.trim_end_matches('0')
        && text.contains('.')
        && !text.contains(['e', 'E'])
}

impl Applier<'_> {
    pub(super) fn literal(&mut self, host: &mut dyn Host, literal: &Literal, ty: Ty, span: Span) -> Expr {
        let mut kind = LiteralKind::of(literal);
        if matches!(kind, LiteralKind::Scalar | LiteralKind::Grapheme) {
            let mut wider = [LiteralKind::String, LiteralKind::Grapheme].into_iter();
            kind = wider.find(|&wider| self.facts.is_expressible_by(ty, wider)).unwrap_or(kind);
        }
        let constant = match *literal {
            Literal::Nil => return self.nil(ty, span),
            Literal::Integer { magnitude, is_negative } => typed::Literal::Integer(if is_negative {
                (magnitude as i128).wrapping_neg()
            } else {
                magnitude as i128
            }),
            Literal::Digits { value, .. } => typed::Literal::Float(value),
            Literal::Boolean(value) => typed::Literal::Boolean(value),
            Literal::String(ref text) => match (kind, text.chars().next()) {
                (LiteralKind::Scalar, Some(scalar)) => typed::Literal::UnicodeScalar(scalar),
                (LiteralKind::Grapheme, _) => typed::Literal::Grapheme(text.clone()),
                _ => typed::Literal::String(text.clone()),
            },
        };
        let protocols = protocols(kind);
        let is_builtin = matches!(ty.kind(), TyKind::Builtin(_))
            || self.facts.cx.try_known(protocols.builtin).is_some_and(|protocol| self.facts.conforms(ty, protocol));
        let constant_type = if is_builtin { ty } else { self.associated(ty, protocols.associated_type) };
        let constant = self.parsed_number(host, literal, constant_type, span).unwrap_or_else(|| {
            self.check_range(host, literal, constant_type, span);
            Expr::new(ExprKind::Literal(constant), constant_type, span)
        });
        if is_builtin {
            constant
        } else {
            self.initialize(ty, kind.protocol(), protocols.initializer, vec![constant], span)
        }
    }

    /// A number that a constant would not hold exactly, for the library types that can read it from its text.
    fn parsed_number(&mut self, host: &mut dyn Host, literal: &Literal, ty: Ty, span: Span) -> Option<Expr> {
        let text = match *literal {
            Literal::Integer { magnitude, is_negative } if i128::try_from(magnitude).is_err() => {
                integer_text(magnitude, is_negative)
            }
            Literal::Digits { text, .. } if !text.is_empty() => text.to_string(),
            _ => return None,
        };
        let owner = ty
            .nominal_decl()
            .filter(|decl| decl.module == ModuleId::SWIFT && !self.facts.cx.is_known(*decl, Known::Double))?;
        let callee = self.facts.cx.member_with_full_name(owner, "init(_literalDigits:)")?;
        if matches!(*literal, Literal::Digits { value, is_integer: false, .. } if is_exact_decimal(value, &text)) {
            return None;
        }
        let text = self.literal(host, &Literal::String(text.into()), self.facts.shape(callee).params?[0].ty, span);
        let call =
            typed::Call { callee, substitutions: List::EMPTY, base: Some(metatype(ty, span)), arguments: vec![text] };
        Some(call_expr(call, ty, span))
    }

    fn check_range(&mut self, host: &dyn Host, literal: &Literal, ty: Ty, span: Span) {
        if LiteralKind::of(literal) != LiteralKind::Integer {
            return;
        }
        let cx = self.facts.cx;
        let Some(&[field]) = ty.nominal_decl().map(|decl| cx.stored_properties(decl)) else { return };
        let TyKind::Builtin(builtin) = cx.interface_type(field).kind() else { return };
        let Some(bits) = builtin.integer_bits() else { return };
        let is_unsigned =
            cx.library_decl("UnsignedInteger").is_some_and(|protocol| self.facts.may_conform(ty, protocol));
        let limit = |is_negative: bool| match (is_unsigned, is_negative) {
            (true, true) => 0,
            (true, false) => u128::MAX >> (128 - bits),
            (false, _) => (1 << (bits - 1)) - u128::from(!is_negative),
        };
        let text = match *literal {
            Literal::Integer { magnitude, is_negative } if magnitude > limit(is_negative) => {
                integer_text(magnitude, is_negative)
            }
            Literal::Digits { text, .. } => text.to_string(),
            _ => return,
        };
        let message = format!("integer literal '{text}' overflows when stored into '{}'", self.facts.display(ty));
        self.error(host, span, message);
    }

    pub(super) fn nil(&self, ty: Ty, span: Span) -> Expr {
        match self.facts.cx.member_with_full_name(DeclId::OPTIONAL, "none").filter(|_| ty.optional_payload().is_some())
        {
            Some(case) => Expr::new(ExprKind::EnumCase { case, arguments: Vec::new() }, ty, span),
            None => {
                let nothing = Expr::new(ExprKind::Tuple(Vec::new()), Ty::void(), span);
                self.initialize(ty, Known::ExpressibleByNilLiteral, "init(nilLiteral:)", vec![nothing], span)
            }
        }
    }

    fn associated(&self, ty: Ty, name: &str) -> Ty {
        self.facts.cx.member_type(ty, ustr(name), self.facts.signature)
    }

    /// A call of a requirement of a library protocol, for the conforming type `own`.
    fn requirement(&self, protocol: Known, name: &str, own: Ty, base: Expr, arguments: Vec<Expr>) -> ExprKind {
        let cx = self.facts.cx;
        let callee = cx.member_with_full_name(cx.known(protocol), name);
        let callee = callee.unwrap_or_else(|| panic!("the standard library's {protocol:?} does not declare '{name}'"));
        ExprKind::Call(Box::new(typed::Call { callee, substitutions: List::new(&[own]), base: Some(base), arguments }))
    }

    fn initialize(&self, ty: Ty, protocol: Known, name: &str, arguments: Vec<Expr>, span: Span) -> Expr {
        Expr::new(self.requirement(protocol, name, ty, metatype(ty, span), arguments), ty, span)
    }

    pub(super) fn array(&mut self, host: &mut dyn Host, elements: &[NodeId], ty: Ty, span: Span) -> Expr {
        let element = ty.array_element().unwrap_or_else(|| self.associated(ty, "ArrayLiteralElement"));
        let elements = elements.iter().map(|&node| self.value_as(host, node, element)).collect();
        if let Some(count) = self.facts.inline_array_count(ty) {
            return self.inline_array(count, element, elements, span);
        }
        let array = Expr::new(ExprKind::Array(elements), Ty::array(element), span);
        if array.ty == ty {
            array
        } else {
            self.initialize(ty, Known::ExpressibleByArrayLiteral, "init(arrayLiteral:)", vec![array], span)
        }
    }

    fn inline_array(&self, count: Ty, element: Ty, elements: Vec<Expr>, span: Span) -> Expr {
        let ty = Ty::tuple(elements.iter().map(|_| element));
        self.packs(span).call(
            "InlineArray",
            "init(_elements:)",
            &[count, element, ty],
            None,
            vec![tuple(elements, ty, span)],
        )
    }

    pub(super) fn dictionary(&mut self, host: &mut dyn Host, pairs: &[(NodeId, NodeId)], ty: Ty, span: Span) -> Expr {
        let (key, value) = (self.associated(ty, "Key"), self.associated(ty, "Value"));
        let element = Ty::tuple([key, value]);
        let pair = |&(k, v): &(NodeId, NodeId)| {
            Expr::new(ExprKind::Tuple(vec![self.value_as(host, k, key), self.value_as(host, v, value)]), element, span)
        };
        let array = Expr::new(ExprKind::Array(pairs.iter().map(pair).collect()), Ty::array(element), span);
        self.initialize(ty, Known::ExpressibleByDictionaryLiteral, "init(dictionaryLiteral:)", vec![array], span)
    }

    /// Each interpolated segment is an expression of its own, checked now that the literal's type is known.
    pub(super) fn interpolation(
        &mut self,
        host: &mut dyn Host,
        segments: &'static [StringSegment],
        ty: Ty,
        span: Span,
    ) -> Expr {
        let builder_type = self.associated(ty, "StringInterpolation");
        let (local, builder) = temporary(host, builder_type, typed::LocalKind::Var, span);
        let (mut capacity, mut count) = (0, 0);
        let mut statements = Vec::with_capacity(segments.len() + 2);
        for segment in segments {
            let call = match segment {
                StringSegment::Literal(text) => {
                    capacity += text.len();
                    // Only a custom type could tell that an empty segment is left out.
                    if text.is_empty() && builder_type == self.facts.known_type(Known::DefaultStringInterpolation) {
                        continue;
                    }
                    self.append_literal(&builder, text, span)
                }
                StringSegment::Interpolated { span, arguments } => {
                    count += 1;
                    let base = Box::new(Term::Typed(builder.clone()));
                    let callee = Box::new(Term::Member { base, name: ustr("appendInterpolation"), span: *span });
                    let arguments =
                        arguments.iter().map(|a| (a.label.map(|label| label.name), Term::Source(&a.value))).collect();
                    crate::solver::check(host, Term::Call { callee, arguments, span: *span }, Expected::Anything)
                }
            };
            self.has_failed |= call.ty.has_error();
            statements.push(Stmt::new(StmtKind::Expr(call), span));
        }
        let int = self.facts.known_type(Known::Int);
        let sizes = [capacity, count]
            .map(|size| Expr::new(ExprKind::Literal(typed::Literal::Integer(size as i128)), int, span));
        let name = "init(literalCapacity:interpolationCount:)";
        let start = self.initialize(builder_type, Known::StringInterpolationProtocol, name, sizes.into(), span);
        let pattern = typed::Pattern::new(typed::PatternKind::Bind(local), builder_type, span);
        statements.insert(0, Stmt::new(StmtKind::Binding { pattern, value: Some(start) }, span));
        let finished = Expr::new(ExprKind::Consume(Box::new(builder)), builder_type, span);
        let result = self.initialize(
            ty,
            Known::ExpressibleByStringInterpolation,
            "init(stringInterpolation:)",
            vec![finished],
            span,
        );
        statements.push(Stmt::new(StmtKind::Produce(result), span));
        Expr::new(ExprKind::Block(statements), ty, span)
    }

    fn append_literal(&self, builder: &Expr, text: &str, span: Span) -> Expr {
        let text_type = self.associated(builder.ty, "StringLiteralType");
        let text = Expr::new(ExprKind::Literal(typed::Literal::String(text.into())), text_type, span);
        let (protocol, base) = (Known::StringInterpolationProtocol, in_out(builder.clone()));
        Expr::new(self.requirement(protocol, "appendLiteral(_:)", builder.ty, base, vec![text]), Ty::void(), span)
    }
}
