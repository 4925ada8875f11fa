//! Functions, operators, initializers and deinitializers.

use apus_syntax::ast::Throws;
use apus_types::{DeclFlags, DeclKind, Fixity, FunctionParam, Ty};

use super::{Checked, parameters};
use crate::Syntax;

pub(super) fn check(it: &Checked) {
    let Syntax::Func(_, func) = it.syntax else { return };
    let is_defined_elsewhere = it.decl.has(DeclFlags::BUILTIN | DeclFlags::UNAVAILABLE)
        || ["_extern", "_silgen_name"].into_iter().any(|name| it.decl.attribute(name).is_some());
    match &func.body {
        Some(body) if it.is_requirement() => {
            it.error_at(body.span.at_start(), "a protocol requirement cannot have a body")
        }
        None if !it.is_requirement() && !is_defined_elsewhere => {
            it.error(format!("'{}' needs a body", it.decl.full_name()))
        }
        _ => {}
    }

    match it.decl.kind {
        DeclKind::Init => check_initializer(it),
        DeclKind::Deinit => check_deinitializer(it),
        _ => it.decl.fixity.into_iter().for_each(|fixity| check_operator(it, fixity)),
    }
    parameters::check(it);
    let Some(function) = it.ty().as_function() else { return };
    let may_throw = |param: &FunctionParam| {
        param.ty.has_error() || param.ty.contains(|part| part.as_function().is_some_and(|function| function.throws()))
    };
    let has_rethrowing_conformance =
        !it.signature().requirements.is_empty() && function.params.iter().all(|p| p.ty.as_function().is_none());
    if matches!(func.effects.throws, Throws::Rethrows)
        && !function.params.iter().any(may_throw)
        && !has_rethrowing_conformance
    {
        it.error("a 'rethrows' function must take a function that throws");
    }
}

fn check_initializer(it: &Checked) {
    let is_designated = it.owner() == Some(DeclKind::Class) && !it.decl.has(DeclFlags::CONVENIENCE);
    if it.owner().is_none() {
        it.error("an initializer belongs in a type");
    } else if is_designated && it.container() == Some(DeclKind::Extension) {
        it.error("an initializer in an extension of a class must be 'convenience'");
    }
}

fn check_deinitializer(it: &Checked) {
    let is_noncopyable = it.parent_has(DeclFlags::NONCOPYABLE);
    match it.container() {
        Some(DeclKind::Class) => {}
        Some(DeclKind::Struct) if is_noncopyable => {}
        _ => it.error("a deinitializer belongs in the declaration of a class or of a noncopyable struct"),
    }
}

fn check_operator(it: &Checked, fixity: Fixity) {
    let (cx, name) = (it.cx, it.decl.name);
    let (word, arity) = match fixity {
        Fixity::Prefix => ("prefix", 1),
        Fixity::Postfix => ("postfix", 1),
        Fixity::Infix => ("infix", 2),
    };
    if it.owner().is_some() && !it.decl.is_static() {
        it.error(format!("the operator '{name}' must be 'static' in a type"));
    } else if fixity == Fixity::Infix && it.decl.params.len() == 1 {
        it.error("an operator with one operand must say 'prefix' or 'postfix'");
    } else if it.decl.params.len() != arity {
        it.error(format!("this {word} operator has {} parameters, but needs {arity}", it.decl.params.len()));
    } else if !cx.operators(name).iter().any(|&operator| cx.decl(operator).fixity == Some(fixity)) {
        it.error(format!("there is no declaration '{word} operator {name}'"));
    } else if let Some(owner) = cx.parent_nominal(it.id) {
        let is_owner = |part: Ty| {
            part.has_error()
                || part.nominal_decl() == Some(owner)
                || part == cx.self_type(it.id)
                || part.as_existential().is_some_and(|any| any.protocols.contains(&owner))
        };
        let params = it.ty().as_function().map(|function| function.params).unwrap_or_default();
        if !params.iter().any(|param| param.ty.contains(is_owner)) {
            it.error(format!("the operator '{name}' is a member of '{}', so it must take one", cx.decl(owner).name));
        } else if cx.is_overridable(it.id) {
            it.error(format!("the operator '{name}' cannot be overridable; use 'static'"));
        }
    }
}
