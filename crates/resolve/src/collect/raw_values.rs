//! The raw values of enum cases, written or automatic.

use apus_diagnostics::Diagnostics;
use apus_syntax::ast::{self, ExprKind};
use apus_types::{DeclId, Known, RawValue};

use crate::Resolver;

/// Numbers or names the cases of one enum, in order.
pub(super) struct RawValues {
    /// A case with no written value has its name.
    uses_names: bool,
    /// The value of the next case if it has no written one. There is none after a value that is not an integer.
    next_integer: Option<i128>,
}

impl RawValues {
    /// `None` unless `decl` is an enum with a raw type.
    pub(super) fn of(resolver: &Resolver, decl: DeclId) -> Option<RawValues> {
        let (_, raw) = resolver.raw_type_entry(decl)?;
        let known = resolver.cx.as_known(raw);
        let uses_names = matches!(known, Some(Known::String | Known::Substring | Known::StaticString));
        Some(RawValues { uses_names, next_integer: (known != Some(Known::Character)).then_some(0) })
    }

    pub(super) fn next(&mut self, case: &ast::EnumElement, diagnostics: &Diagnostics) -> Option<RawValue> {
        let value = match &case.raw_value {
            _ if case.payload.is_some() => {
                Err((case.name.span, "an enum with a raw type cannot have associated values"))
            }
            Some(written) => literal(written).ok_or((written.span, "a raw value must be a literal")),
            None if self.uses_names => Ok(RawValue::String(case.name.name)),
            None => self.next_integer.map(RawValue::Integer).ok_or((case.name.span, "this case needs a raw value")),
        };
        let value = value.map_err(|(span, message)| diagnostics.error(span, message)).ok()?;
        self.next_integer = match value {
            RawValue::Integer(integer) => integer.checked_add(1),
            _ => None,
        };
        Some(value)
    }
}

fn literal(expr: &ast::Expr) -> Option<RawValue> {
    Some(match &expr.kind {
        ExprKind::Integer { magnitude, is_negative: true } => {
            RawValue::Integer(0i128.checked_sub_unsigned(*magnitude)?)
        }
        ExprKind::Integer { magnitude, is_negative: false } => RawValue::Integer(i128::try_from(*magnitude).ok()?),
        ExprKind::Float { value, .. } => RawValue::Float(*value),
        ExprKind::Bool(value) => RawValue::Bool(*value),
        ExprKind::String(text) => RawValue::String(text.as_str().into()),
        _ => return None,
    })
}
