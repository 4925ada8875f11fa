//! Literals, including those that stand for a place in the source and for a regular expression.

use apus_diagnostics::Span;
use apus_syntax::ast::{self, ExprKind};
use apus_typed as typed;
use apus_types::{Known, MagicLiteral, TupleElement, Ty};
use ustr::{Ustr, ustr};

use super::Builder;
use crate::solver::host::Host;
use crate::solver::tree::{Argument, Literal, NodeId, NodeKind, Scope};

impl Builder {
    pub(super) fn literal(&self, host: &dyn Host, expr: &ast::Expr) -> Option<Literal> {
        Some(match expr.kind {
            ExprKind::Integer { magnitude, is_negative } => Literal::Integer { magnitude, is_negative },
            ExprKind::Float { value, text, is_integer } => Literal::Digits { value, text, is_integer },
            ExprKind::Bool(value) => Literal::Boolean(value),
            ExprKind::Nil => Literal::Nil,
            ExprKind::String(ref text) => Literal::String(text.as_str().into()),
            ExprKind::Magic(magic) => magic_value(host, apus_resolve::magic_literal(magic)?, expr.span),
            _ => return None,
        })
    }

    /// `Regex<Output>(_literal:)`, where the output is the whole match followed by the pattern's captures.
    pub(super) fn regex(&mut self, host: &dyn Host, pattern: &str, span: Span) -> NodeId {
        let (captures, regex) = match (apus_regex::literal_captures(pattern), self.facts.cx.library_decl("Regex")) {
            (Ok(captures), Some(regex)) => (captures, regex),
            (Err(error), _) => return self.error(host, span, format!("invalid regular expression: {}", error.message)),
            (_, None) => return self.error(host, span, "the library has no 'Regex'"),
        };
        let whole = TupleElement { label: None, ty: self.facts.known_type(Known::Substring) };
        let captures = captures.iter().map(|capture| TupleElement {
            label: capture.name.as_deref().map(ustr),
            ty: if capture.is_optional { Ty::optional(whole.ty) } else { whole.ty },
        });
        let output = Ty::labeled_tuple(std::iter::once(whole).chain(captures));
        let ty = self.tree.push(NodeKind::Type(Ty::nominal(regex, &[output])), span);
        let text = self.tree.push(NodeKind::Literal(Literal::String(pattern.into())), span);
        let arguments = vec![Argument::labeled(Some(ustr("_literal")), text)];
        self.reference(Scope::Member(ty), ustr("init"), Some(arguments), span, span)
    }
}

/// The value of `#line` and its like at a place in the source.
pub fn magic_value(host: &dyn Host, magic: MagicLiteral, span: Span) -> Literal {
    let cx = host.cx();
    let (path, line, column) = host.diagnostics().location(span).map_or(("", 0, 0), |at| (at.path, at.line, at.column));
    let module = cx.module_name(cx.module());
    let integer = |value: u32| Literal::Integer { magnitude: value.into(), is_negative: false };
    Literal::String(match magic {
        MagicLiteral::Isolation => return Literal::Nil,
        MagicLiteral::Line => return integer(line),
        MagicLiteral::Column => return integer(column),
        MagicLiteral::FilePath => path.into(),
        MagicLiteral::File if !host.resolver().has_feature("ConciseMagicFile") => path.into(),
        MagicLiteral::File | MagicLiteral::FileId => {
            format!("{module}/{}", path.rsplit('/').next().unwrap_or(path)).into()
        }
        MagicLiteral::Function => host.scope().decl.map_or(module.to_string(), |decl| cx.decl(decl).full_name()).into(),
    })
}

pub(super) fn from_constant(constant: typed::Literal) -> Literal {
    match constant {
        typed::Literal::Integer(value) => Literal::Integer { magnitude: value.unsigned_abs(), is_negative: value < 0 },
        typed::Literal::Float(value) => Literal::Digits { value, text: Ustr::default(), is_integer: false },
        typed::Literal::Boolean(value) => Literal::Boolean(value),
        typed::Literal::UnicodeScalar(scalar) => Literal::String(scalar.to_string().into()),
        typed::Literal::Grapheme(text) | typed::Literal::String(text) => Literal::String(text),
    }
}
