//! Where noncopyable and nonescapable types may appear, and which types may say that they are `BitwiseCopyable`.

use apus_syntax::ast::Ownership;
use apus_types::{Ability, DeclFlags, DeclId, DeclKind, Known, ModuleId};
use ustr::Ustr;

use super::Checked;
use crate::type_syntax::suppresses;

pub(super) fn check(it: &Checked) {
    for ability in Ability::ALL {
        let name = ability.name();
        match it.decl.kind {
            // The library's views keep what they point into alive.
            DeclKind::Var if ability == Ability::Escape && it.cx.module() == ModuleId::SWIFT => {}
            DeclKind::Var | DeclKind::Case => check_contents(it, ability),
            DeclKind::Class if it.decl.has(ability.lack()) => it.error(format!("a class cannot be '~{name}'")),
            DeclKind::Struct | DeclKind::Enum | DeclKind::Protocol if it.decl.has(ability.lack()) => {
                check_conformances(it, ability)
            }
            DeclKind::Extension if it.syntax.inherited().iter().any(|entry| suppresses(entry, ability)) => {
                it.error(format!("only the declaration of a type can make it '~{name}'"))
            }
            _ => {}
        }
    }
    match it.decl.kind {
        DeclKind::Func | DeclKind::Init | DeclKind::Subscript => {
            check_parameters(it);
            check_lifetimes(it);
        }
        DeclKind::Case if it.cx.is_indirect(it.id) && it.parent_has(DeclFlags::NONCOPYABLE) => {
            it.error("a case of a noncopyable enum cannot be 'indirect'")
        }
        kind if kind.has_members() && it.cx.module() != ModuleId::SWIFT => check_bitwise(it),
        _ => {}
    }
}

fn check_contents(it: &Checked, ability: Ability) {
    let cx = it.cx;
    let Some(owner) = cx.parent_nominal(it.id).filter(|&owner| !cx.decl(owner).has(ability.lack())) else { return };
    let contents = match it.decl.kind {
        _ if ability == Ability::Copy && cx.is_class(owner) => None,
        DeclKind::Case => cx.case_payload(it.id),
        _ => (it.decl.storage.is_stored && !it.decl.is_static()).then(|| it.ty()),
    };
    if let Some(ty) = contents.filter(|&ty| !cx.has_ability(ty, ability, it.signature())) {
        let (owner, adjective, name) = (cx.decl(owner).name, ability.adjective(), ability.name());
        it.error(format!(
            "'{owner}' is {adjective}, so it cannot contain the non{adjective} '{}'; mark it '~{name}'",
            it.text(ty)
        ));
    }
}

fn check_parameters(it: &Checked) {
    let Some(function) = it.ty().as_function() else { return };
    let signature = it.signature();
    for (param, lowered) in it.syntax.params().iter().zip(function.params) {
        let ty = it.text(lowered.argument_type());
        let message = match () {
            () if param.is_variadic && !it.cx.is_copyable(lowered.argument_type(), signature) => {
                format!("a variadic parameter cannot have the noncopyable type '{ty}'")
            }
            () if param.specifiers.ownership == Ownership::Default && !it.cx.is_copyable(lowered.ty, signature) => {
                format!("a parameter of the noncopyable type '{ty}' must say 'borrowing', 'consuming' or 'inout'")
            }
            () if param.specifiers.is_sending && param.specifiers.ownership == Ownership::Borrowing => {
                "a 'sending' parameter cannot be 'borrowing'".to_owned()
            }
            () => continue,
        };
        it.error_at(param.ty.span, message);
    }
}

fn check_lifetimes(it: &Checked) {
    for lifetime in it.decl.attributes.iter().filter(|attribute| attribute.name == "_lifetime") {
        let is_known = |name: &&Ustr| {
            matches!(name.as_str(), "return" | "self" | "immortal" | "newValue")
                || it.decl.params.iter().any(|param| param.name == Some(**name))
        };
        if let Some(name) = lifetime.args.iter().step_by(2).find(|name| !is_known(name)) {
            it.error(format!("'@_lifetime' names '{name}', which is not a parameter"));
        }
    }
}

fn check_conformances(it: &Checked, ability: Ability) {
    let cx = it.cx;
    let (name, adjective) = (it.decl.name, ability.adjective());
    let requires_it = |&(_, named): &(_, DeclId)| cx.is_protocol(named) && cx.protocol_requires(named, ability);
    for (entry, protocol) in it.resolver.inherited_entries(it.id).filter(requires_it) {
        it.error_at(
            entry.span,
            format!("'{name}' is non{adjective}, and '{}' requires '{}'", cx.decl(protocol).name, ability.name()),
        );
    }
    if let Some(protocol) = cx.try_known(ability.protocol())
        && let Some(restored) = cx.nominal_conformance(it.id, protocol)
        && restored.context != it.id
        && cx.generic_params(it.id).is_empty()
        && cx.inherited_protocols(restored.context).contains(&restored.protocol)
    {
        it.error_at(
            cx.decl(restored.context).span,
            format!("'{name}' is non{adjective}, so it cannot conform to '{}'", ability.name()),
        );
    }
}

fn check_bitwise(it: &Checked) {
    let cx = it.cx;
    let is_stated = cx.inherited_protocols(it.id).iter().any(|&protocol| cx.is_known(protocol, Known::BitwiseCopyable));
    let is_own =
        cx.context_nominal(it.id).is_some_and(|nominal| nominal.module == cx.module() && !cx.is_protocol(nominal));
    if is_stated
        && is_own
        && !it.decl.has(DeclFlags::UNAVAILABLE)
        && !cx.is_bitwise_copyable(cx.self_type(it.id), it.signature())
    {
        it.error(format!("'{}' is or holds something that is not 'BitwiseCopyable'", it.text(cx.self_type(it.id))));
    }
}
