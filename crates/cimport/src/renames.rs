//! `swift_name`. A declaration keeps its C name, and the Swift name forwards to it.

use std::collections::BTreeMap;

use clang::{Entity, EntityKind, PrintingPolicyFlag};

use crate::translate::Output;

/// The argument of a declaration's `swift_name` attribute.
pub(crate) fn swift_name(entity: Entity) -> Option<String> {
    entity.get_children().iter().find(|child| child.get_kind() == EntityKind::UnexposedAttr)?;
    let declaration = entity.get_pretty_printer().set_flag(PrintingPolicyFlag::UseTerseOutput, true).print();
    let name = declaration.split_once("swift_name(\"")?.1.split_once('"')?.0;
    // The name becomes source.
    name.chars().all(|it| it.is_alphanumeric() || "_.:()".contains(it)).then(|| name.to_owned())
}

/// The type that a name puts its declaration in, and the rest of the name.
fn split(name: &str) -> (Option<&str>, &str) {
    name.rsplit_once('.').map_or((None, name), |(owner, member)| (Some(owner), member))
}

fn declare(owner: Option<&str>, declaration: &str, out: &mut Output) {
    match owner {
        Some(owner) => out.line(format!("extension {owner} {{ {declaration} }}")),
        None => out.line(declaration),
    }
}

/// Names a top-level declaration from inside a type, whose members might hide it.
fn qualified(name: &str, out: &Output) -> String {
    format!("{}.`{name}`", out.module.name)
}

pub(crate) fn rename_type(entity: Entity, name: &str, out: &mut Output) -> Option<()> {
    let new = swift_name(entity)?;
    let (owner, member) = split(&new);
    out.claim(&new, true, entity).then(|| {
        declare(owner, &format!("public typealias `{member}` = {}", qualified(name, out)), out);
    })
}

pub(crate) fn rename_variable(entity: Entity, name: &str, ty: &str, is_mutable: bool, out: &mut Output) -> Option<()> {
    let new = swift_name(entity)?;
    let ((owner, member), old) = (split(&new), qualified(name, out));
    let modifier = if owner.is_some() { "static " } else { "" };
    let setter = if is_mutable { format!(" set {{ {old} = newValue }}") } else { String::new() };
    out.claim_variable(&new, entity).then(|| {
        declare(owner, &format!("public {modifier}var `{member}`: {ty} {{ get {{ {old} }}{setter} }}"), out);
    })
}

/// A property that functions are the accessors of. It is declared once all of them have been seen.
#[derive(Default)]
pub(crate) struct Property {
    is_static: bool,
    ty: String,
    getter: Option<String>,
    setter: Option<String>,
}

pub(crate) type Properties = BTreeMap<String, Property>;

/// `params` and `result` are Swift types.
pub(crate) fn rename_function(
    entity: Entity,
    name: &str,
    params: &[String],
    result: &str,
    out: &mut Output,
) -> Option<()> {
    let new = swift_name(entity)?;
    let (path, labels) = new.strip_suffix(')')?.split_once('(')?;
    let labels: Vec<&str> = labels.split_terminator(':').collect();
    let (accessor, path) = path.split_once(':').unwrap_or(("", path));
    if labels.len() != params.len() || path == name && labels.iter().all(|&label| label == "_") {
        return None;
    }
    let (owner, member) = split(path);
    let (mut declared, mut arguments, mut receiver) = (Vec::new(), Vec::new(), None);
    for (position, (&label, ty)) in labels.iter().zip(params).enumerate() {
        if label == "self" && owner.is_some() {
            let is_mutating = ty.starts_with("Swift.UnsafeMutablePointer<");
            receiver = Some(if is_mutating { "mutating " } else { "" });
            let by_address = if ty.starts_with("Swift.UnsafePointer<") { "[self]" } else { "self" };
            arguments.push(if is_mutating { "&self" } else { by_address }.to_owned());
        } else {
            declared.push(format!(
                "{} a{position}: {ty}",
                if label == "_" { label.to_owned() } else { format!("`{label}`") }
            ));
            arguments.push(if accessor == "setter" { "newValue".to_owned() } else { format!("a{position}") });
        }
    }
    let call = format!("{}({})", qualified(name, out), arguments.join(", "));
    let (declared, is_static) = (declared.join(", "), owner.is_some() && receiver.is_none());
    if accessor.is_empty() && member == "init" {
        declare(owner, &format!("public init({declared}) {{ self = {call} }}"), out);
    } else if accessor.is_empty() {
        let modifier = receiver.unwrap_or(if is_static { "static " } else { "" });
        declare(
            owner,
            &format!("@discardableResult public {modifier}func `{member}`({declared}) -> {result} {{ {call} }}"),
            out,
        );
    } else if accessor == "setter" {
        let modifier = if receiver == Some("") { "nonmutating " } else { "" };
        out.properties.entry(path.to_owned()).or_default().setter = Some(format!("{modifier}set {{ {call} }}"));
    } else if declared.is_empty() {
        let property = out.properties.entry(path.to_owned()).or_default();
        (property.is_static, property.ty) = (is_static, result.to_owned());
        property.getter = Some(format!("{}get {{ {call} }}", receiver.unwrap_or_default()));
    }
    Some(())
}

pub(crate) fn declare_properties(out: &mut Output) {
    for (path, Property { is_static, ty, getter, setter }) in std::mem::take(&mut out.properties) {
        let ((owner, member), Some(getter)) = (split(&path), getter) else { continue };
        let (modifier, setter) = (if is_static { "static " } else { "" }, setter.unwrap_or_default());
        declare(owner, &format!("public {modifier}var `{member}`: {ty} {{ {getter} {setter} }}"), out);
    }
}
