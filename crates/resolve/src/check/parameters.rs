//! The parameter lists of functions, subscripts and cases.

use apus_syntax::ast::{Ownership, TypeKind};
use apus_types::{DeclKind, Ty};

use super::Checked;
use crate::Syntax;

pub(super) fn check(it: &Checked) {
    let params = it.syntax.params();
    if matches!(it.syntax, Syntax::Case(_, case) if case.payload.as_ref().is_some_and(Vec::is_empty)) {
        it.error("a case without associated values has no parentheses");
    }
    for (position, (param, described)) in params.iter().zip(&it.decl.params).enumerate() {
        let earlier = &it.decl.params[..position];
        let is_inout = param.specifiers.ownership == Ownership::Inout;
        let follows_variadic = params[..position]
            .last()
            .is_some_and(|last| last.is_variadic || matches!(last.ty.kind, TypeKind::PackExpansion(_)));
        let fault = match () {
            () if described.name.is_some() && earlier.iter().any(|other| other.name == described.name) => {
                format!("the parameter '{}' is already declared", param.name.name)
            }
            () if follows_variadic && described.label.is_none() => {
                "the parameter after a variadic one needs a label".to_owned()
            }
            () if param.is_variadic && it.decl.fixity.is_some() => {
                "the operand of an operator cannot be variadic".to_owned()
            }
            () if is_inout && param.is_variadic => "a variadic parameter cannot be 'inout'".to_owned(),
            () if param.default.is_some() && (is_inout || param.is_variadic) => {
                "an 'inout' or variadic parameter cannot have a default value".to_owned()
            }
            () if param.default.is_some() && it.is_requirement() => {
                "a protocol requirement cannot have default arguments".to_owned()
            }
            () if it.decl.kind == DeclKind::Case && (is_inout || param.is_variadic) => {
                "an associated value cannot be 'inout' or variadic".to_owned()
            }
            () if it.decl.kind == DeclKind::Subscript && is_inout => {
                "the parameter of a subscript cannot be 'inout'".to_owned()
            }
            () => continue,
        };
        it.error_at(param.span, fault);
    }
    if !params.is_empty() && it.container().is_some() {
        check_dynamic_self(it);
    }
}

fn check_dynamic_self(it: &Checked) {
    let Some(function) = it.ty().as_function() else { return };
    let is_contravariant = |ty: Ty| ty.has_dynamic_self() && !ty.contains(|part| part.as_function().is_some());
    for (param, lowered) in it.syntax.params().iter().zip(function.params) {
        if is_contravariant(lowered.ty) {
            let message = "in a class, 'Self' cannot be the type of a parameter; use the name of the class";
            it.error_at(param.ty.span, message);
        }
    }
}
