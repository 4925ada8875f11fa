//! Macros that stand for a constant. Clang evaluates each, as the initial value of a variable after the headers.

use std::fmt::Write;

use clang::token::TokenKind;
use clang::{Entity, EntityKind, EvaluationResult, Index, TypeKind};

use crate::Error;
use crate::translate::{Output, parse};
use crate::types::Types;

const PROBE: &str = "_apus_macro_";

pub(crate) fn translate(
    index: &Index,
    entities: &[Entity],
    arguments: &[String],
    out: &mut Output,
) -> Result<(), Error> {
    let candidates = entities.iter().filter(|entity| may_be_constant(entity));
    let candidates: Vec<(Entity, String)> =
        candidates.filter_map(|&entity| Some((entity, entity.get_name()?))).collect();
    let mut source = out.module.source.clone();
    for (position, (_, name)) in candidates.iter().enumerate() {
        _ = write!(source, "\n#ifdef {name}\nstatic const __auto_type {PROBE}{position} = {name};\n#endif");
    }
    let unit = parse(index, &source, arguments)?;
    let types = Types::new(&[]);
    for probe in unit.get_entity().get_children().into_iter().filter(|entity| entity.get_kind() == EntityKind::VarDecl)
    {
        let position = probe.get_name().and_then(|name| name.strip_prefix(PROBE)?.parse::<usize>().ok());
        if let Some((definition, name)) = position.and_then(|position| candidates.get(position))
            && let Some((ty, value)) = evaluate(probe, &types)
            && out.claim_variable(name, *definition)
        {
            if ty == "Swift.Float80" {
                // libclang rounds the value to a `double`. The system's compiler may lack some of its macros.
                let symbol = format!("_apus_{}_{name}", out.module.name);
                out.glue += &format!("#ifdef {name}\nlong double {symbol}(void) {{ return {name}; }}\n#endif\n");
                out.line(format!("@_extern(c, \"{symbol}\") public func {symbol}() -> {ty}"));
                out.constant(name, &ty, &format!("{symbol}()"));
            } else {
                out.constant(name, &ty, &value);
            }
        }
    }
    Ok(())
}

/// Leaves out what would derail the parser, so that a macro that is no expression spoils only its own probe.
fn may_be_constant(entity: &Entity) -> bool {
    let is_in_header = || entity.get_location().is_some_and(|location| location.get_file_location().file.is_some());
    if entity.get_kind() != EntityKind::MacroDefinition || entity.is_function_like_macro() || !is_in_header() {
        return false;
    }
    let tokens = entity.get_range().map(|range| range.tokenize()).unwrap_or_default();
    let punctuation = tokens.iter().filter(|token| token.get_kind() == TokenKind::Punctuation);
    let depth = punctuation.map(|token| token.get_spelling()).try_fold(0_u32, |depth, token| match token.as_str() {
        "(" | "[" => Some(depth + 1),
        ")" | "]" => depth.checked_sub(1),
        "{" | "}" | ";" => None,
        "," if depth == 0 => None,
        _ => Some(depth),
    });
    let is_reserved = entity.is_in_system_header() && entity.get_name().is_some_and(|name| name.starts_with("__"));
    tokens.len() > 1 && depth == Some(0) && !is_reserved
}

/// The Swift type and literal.
fn evaluate<'tu>(probe: Entity<'tu>, types: &Types<'tu>) -> Option<(String, String)> {
    let c_type = probe.get_type().filter(|_| !probe.is_invalid_declaration())?;
    let value = match (probe.evaluate()?, c_type.get_canonical_type().get_kind()) {
        (EvaluationResult::String(text), _) => {
            let escaped: String = text.to_str().ok()?.chars().map(escape).collect();
            return Some(("Swift.String".to_owned(), format!("\"{escaped}\"")));
        }
        (_, TypeKind::Pointer) => return None,
        (EvaluationResult::UnsignedInteger(value), TypeKind::Bool) => (value != 0).to_string(),
        (EvaluationResult::SignedInteger(value), _) => value.to_string(),
        (EvaluationResult::UnsignedInteger(value), _) => value.to_string(),
        (EvaluationResult::Float(value), _) if value.is_nan() => ".nan".to_owned(),
        (EvaluationResult::Float(value), _) if value.is_infinite() => {
            format!("{}.infinity", if value < 0.0 { "-" } else { "" })
        }
        (EvaluationResult::Float(value), _) => format!("{value:?}"),
        _ => return None,
    };
    // The deduced type hides its typedef, which the initial value still has.
    let written = probe.get_children().last().and_then(Entity::get_type).unwrap_or(c_type);
    Some((types.import(written)?.text, value))
}

fn escape(character: char) -> String {
    match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_control() => character.escape_unicode().to_string(),
        _ => character.to_string(),
    }
}
