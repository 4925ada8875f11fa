//! Enums. C lets one hold any value of its integer type, so each becomes a struct around that.

use clang::{Entity, EntityKind};
use rustc_hash::FxHashSet;

use crate::renames::{rename_variable, swift_name};
use crate::translate::Output;
use crate::types::Types;

struct Constant<'tu> {
    entity: Entity<'tu>,
    name: String,
    value: i128,
}

pub(crate) fn translate<'tu>(definition: Entity<'tu>, name: Option<&str>, types: &Types<'tu>, out: &mut Output) {
    let Some(underlying) = definition.get_enum_underlying_type() else { return };
    let Some(raw) = types.import(underlying).map(|raw| raw.text) else { return };
    let is_unsigned = underlying.get_canonical_type().is_unsigned_integer();
    let children = definition.get_children();
    let constants =
        children.iter().filter(|child| child.get_kind() == EntityKind::EnumConstantDecl).filter_map(|&entity| {
            let (signed, unsigned) = entity.get_enum_constant_value()?;
            Some(Constant {
                entity,
                name: entity.get_name()?,
                value: if is_unsigned { unsigned.into() } else { signed.into() },
            })
        });
    let constants: Vec<Constant> = constants.collect();
    let Some(name) = name else {
        let is_small = constants.iter().all(|constant| i32::try_from(constant.value).is_ok());
        return global_constants(&constants, if is_small { "Swift.Int" } else { &raw }, |value| value.to_string(), out);
    };
    if !out.claim(name, true, definition) {
        return;
    }
    let is_options = children.iter().any(|child| child.get_kind() == EntityKind::FlagEnum);
    let has_cases = !is_options && definition.get_pretty_printer().print().contains("enum_extensibility");
    let protocol = match (is_options, has_cases) {
        (true, _) => "OptionSet",
        (_, true) => "_CEnum",
        _ => "RawRepresentable",
    };
    out.line(format!(
        "@frozen public struct `{name}`: Swift.{protocol}, Swift.Hashable {{\n  public var rawValue: {raw}"
    ));
    out.line(format!(
        "  @_transparent public init{}(rawValue: {raw}) {{ self.rawValue = rawValue }}",
        if has_cases { "?" } else { "" }
    ));
    out.line(format!(
        "  @_transparent {}init(_ rawValue: {raw}) {{ self.rawValue = rawValue }}",
        if has_cases || is_options { "@usableFromInline " } else { "public " }
    ));
    if has_cases || is_options {
        let prefix = common_prefix(name, &constants);
        let mut values = FxHashSet::default();
        let (cases, aliases): (Vec<_>, Vec<_>) = constants.iter().partition(|constant| values.insert(constant.value));
        let declare = |constant: &Constant| {
            let member = swift_name(constant.entity).unwrap_or_else(|| lowercase_first_word(&constant.name[prefix..]));
            let member = member.rsplit('.').next().unwrap_or_default();
            format!("  @_transparent public static var `{member}`: Self {{ Self({}) }}", constant.value)
        };
        cases.into_iter().for_each(|case| out.line(declare(case)));
        out.line("}");
        aliases.into_iter().for_each(|alias| out.line(format!("extension `{name}` {{{} }}", declare(alias))));
    } else {
        out.line("}");
        global_constants(&constants, &format!("`{name}`"), |value| format!(".init({value})"), out);
    }
}

fn global_constants(constants: &[Constant], ty: &str, spell: impl Fn(i128) -> String, out: &mut Output) {
    for constant in constants {
        if out.claim_variable(&constant.name, constant.entity) {
            out.constant(&constant.name, ty, &spell(constant.value));
            rename_variable(constant.entity, &constant.name, ty, false, out);
        }
    }
}

/// Whether a word starts at a position of a name in camel case or with underscores.
fn starts_word(name: &str, at: usize) -> bool {
    let bytes = name.as_bytes();
    let (Some(before), Some(first)) = (at.checked_sub(1).map(|before| bytes[before]), bytes.get(at)) else {
        return false;
    };
    let ends_capitals = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
    first.is_ascii_alphabetic()
        && (before == b'_' || (first.is_ascii_uppercase() && (!before.is_ascii_uppercase() || ends_capitals)))
}

/// The length of the words that all the constants share with the enum's name, after an optional `k`.
fn common_prefix(name: &str, constants: &[Constant]) -> usize {
    let Some(first) = constants.first().map(|constant| constant.name.as_str()) else { return 0 };
    let is_shared = |&length: &usize| {
        constants
            .iter()
            .all(|constant| constant.name.get(..length) == first.get(..length) && starts_word(&constant.name, length))
            && [0, 1]
                .into_iter()
                .take(1 + usize::from(first.starts_with('k')))
                .any(|skip| name.starts_with(first[skip..length].trim_end_matches('_')))
    };
    (1..first.len()).rev().find(is_shared).unwrap_or(0)
}

/// `URLScheme` becomes `urlScheme`. A name in capitals with underscores is left alone.
fn lowercase_first_word(name: &str) -> String {
    if name.contains('_') {
        return name.to_owned();
    }
    let end = (1..name.len()).find(|&at| starts_word(name, at)).unwrap_or(name.len());
    name[..end].to_lowercase() + &name[end..]
}
