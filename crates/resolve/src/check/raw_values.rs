//! The raw type of an enum, and the raw values of its cases.

use apus_types::{Known, RawValue};
use rustc_hash::FxHashMap;

use super::Checked;

pub(super) fn check(it: &Checked) {
    let cx = it.cx;
    let Some(raw) = cx.raw_type(it.id).filter(|raw| !raw.has_error()) else { return };
    let signature = it.signature();
    let conforms = |known: Known| cx.try_known(known).is_some_and(|protocol| cx.conforms(raw, protocol, signature));
    if cx.enum_cases(it.id).is_empty() {
        return it.error("an enum with no cases cannot have a raw type");
    }
    let literals = [
        Known::ExpressibleByIntegerLiteral,
        Known::ExpressibleByFloatLiteral,
        Known::ExpressibleByUnicodeScalarLiteral,
    ];
    if !literals.into_iter().any(conforms) || !conforms(Known::Equatable) {
        return it.error(format!(
            "the raw type '{}' must be equatable, and expressible by a number or string literal",
            it.text(raw)
        ));
    }
    let mut seen = FxHashMap::default();
    for &case in cx.enum_cases(it.id) {
        let (protocol, key) = match cx.decl(case).raw_value() {
            Some(RawValue::Integer(value)) => (Known::ExpressibleByIntegerLiteral, value.to_string()),
            Some(RawValue::Float(value)) => (Known::ExpressibleByFloatLiteral, value.to_string()),
            Some(RawValue::String(value)) => {
                (Known::ExpressibleByUnicodeScalarLiteral, format!("{:?}", value.as_str()))
            }
            Some(RawValue::Bool(value)) => (Known::ExpressibleByBooleanLiteral, value.to_string()),
            None => continue,
        };
        let (span, name) = (cx.decl(case).span, cx.decl(case).name);
        if !conforms(protocol) {
            it.error_at(span, format!("the raw value {key} is not of type '{}'", it.text(raw)));
        } else if let Some(earlier) = seen.insert(key.clone(), name).filter(|&earlier| earlier != name) {
            it.error_at(span, format!("the raw value {key} already belongs to '{earlier}'"));
        }
    }
}
