//! Reads an expression such as `[String: Int?]` as the type it spells.

use super::{DeclName, Expr, ExprKind, InfixOperator, SequenceItem, TupleTypeElement, TypeKind, TypeRepr};

impl Expr {
    /// The type that this expression would be, if all of its names turned out to be types.
    pub fn as_type(&self) -> Option<TypeRepr> {
        let boxed = |expr: &Expr| expr.as_type().map(Box::new);
        let kind = match &self.kind {
            ExprKind::Type(ty) => return Some((**ty).clone()),
            ExprKind::OptionalChain(inner) => return inner.as_type(),
            ExprKind::Discard => TypeKind::Placeholder,
            ExprKind::Name(DeclName { base, labels: None }) => {
                TypeKind::Named { base: None, name: *base, arguments: Vec::new() }
            }
            ExprKind::Member { base, name: DeclName { base: name, labels: None } } => match name.name.as_str() {
                "Type" => TypeKind::Metatype(boxed(base)?),
                "Protocol" => TypeKind::ProtocolMetatype(boxed(base)?),
                _ => TypeKind::Named { base: Some(boxed(base)?), name: *name, arguments: Vec::new() },
            },
            ExprKind::Specialize { base, arguments } => match base.as_type()?.kind {
                TypeKind::Named { base, name, .. } => TypeKind::Named { base, name, arguments: arguments.clone() },
                _ => return None,
            },
            ExprKind::Array(elements) if elements.len() == 1 => TypeKind::Array(boxed(&elements[0])?),
            ExprKind::Dictionary(pairs) if pairs.len() == 1 => {
                TypeKind::Dictionary(boxed(&pairs[0].0)?, boxed(&pairs[0].1)?)
            }
            ExprKind::BindOptional(inner) => TypeKind::Optional(boxed(inner)?),
            ExprKind::Paren(inner) => TypeKind::Paren(boxed(inner)?),
            ExprKind::Tuple(elements) => TypeKind::Tuple(
                elements
                    .iter()
                    .map(|element| Some(TupleTypeElement { label: element.label, ty: element.value.as_type()? }))
                    .collect::<Option<_>>()?,
            ),
            ExprKind::Binary { operator, left, right } if operator.name == "&" => composition([&**left, &**right])?,
            ExprKind::Sequence { first, rest } if rest.iter().all(is_ampersand) => {
                composition(std::iter::once(&**first).chain(rest.iter().filter_map(|item| item.operand.as_ref())))?
            }
            ExprKind::Prefix { operator, operand } if operator.name == "~" => TypeKind::Inverse(boxed(operand)?),
            ExprKind::PackExpansion(inner) => TypeKind::PackExpansion(boxed(inner)?),
            ExprKind::PackElement(inner) => TypeKind::PackElement(boxed(inner)?),
            _ => return None,
        };
        Some(TypeRepr { span: self.span, kind })
    }
}

fn is_ampersand(item: &SequenceItem) -> bool {
    matches!(item.operator, InfixOperator::Named(name) if name == "&")
}

fn composition<'a>(operands: impl IntoIterator<Item = &'a Expr>) -> Option<TypeKind> {
    let mut members = Vec::new();
    for operand in operands {
        match operand.as_type()? {
            TypeRepr { kind: TypeKind::Composition(inner), .. } => members.extend(inner),
            member => members.push(member),
        }
    }
    Some(TypeKind::Composition(members))
}
