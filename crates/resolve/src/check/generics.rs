//! Written types and requirements. Each is resolved again, now that generic arguments can be verified.

use apus_syntax::ast::{GenericParam, GenericParamKind};
use apus_types::{DeclKind, Known, Requirement, Ty, TyKind};

use super::Checked;
use crate::Syntax;
use crate::type_syntax::opaque_constraint;

pub(super) fn check(it: &Checked) {
    let resolver = it.resolver;
    let errors = resolver.diagnostics.errors_on_this_thread();
    check_spelling(it);
    let mut lowering = resolver.checked_lowering(it.scope());
    match it.syntax {
        Syntax::Nominal(..) if it.decl.kind == DeclKind::Protocol => {
            resolver.add_protocol_requirements(it.id, &mut lowering, &mut Vec::new());
            check_primary_associated_types(it);
        }
        Syntax::AssociatedType(_, associated) => {
            associated.default.iter().for_each(|default| _ = lowering.lower(default));
            return;
        }
        Syntax::Var(..) if resolver.needs_inference(it.id) => return,
        Syntax::Func(..) | Syntax::Subscript(..) | Syntax::Var(..) | Syntax::Case(..) | Syntax::TypeAlias(..) => {
            // Asked first, so that a circular definition is reported at the declaration that is being checked.
            it.ty();
            resolver.written_type(it.id, &mut lowering);
        }
        _ => {}
    }
    for opaque in it.syntax.opaque_results() {
        lowering.constraint(opaque_constraint(opaque));
        if it.is_requirement() {
            it.error_at(opaque.span, "a protocol requirement cannot have a 'some' result; use an associated type");
        }
    }
    if it.decl.kind != DeclKind::Protocol {
        resolver.add_written_requirements(it.id, &mut lowering, &mut Vec::new());
    }
    check_parameters(it);
    if resolver.diagnostics.errors_on_this_thread() == errors {
        check_requirements(it);
        check_parameters_are_used(it);
    }
}

fn check_spelling(it: &Checked) {
    let scope = it.scope();
    it.syntax
        .params()
        .iter()
        .map(|param| &param.ty)
        .chain(it.syntax.result())
        .for_each(|repr| it.resolver.check_spelling(scope, repr));
    let aliased = match it.syntax {
        Syntax::TypeAlias(_, alias) => Some(&alias.ty),
        _ => None,
    };
    let variadic = it.syntax.params().iter().filter(|param| param.is_variadic).map(|param| &param.ty);
    aliased.into_iter().chain(variadic).for_each(|repr| it.resolver.check_part_spelling(repr));
}

fn check_primary_associated_types(it: &Checked) {
    let Syntax::Nominal(_, protocol) = it.syntax else { return };
    let names = &protocol.primary_associated_types;
    for (position, name) in names.iter().enumerate() {
        if names[..position].iter().any(|earlier| earlier.name == name.name) {
            it.error_at(name.span, format!("'{}' is already listed", name.name));
        }
        if it.cx.associated_type_named(it.id, name.name).is_none() {
            it.error_at(name.span, format!("'{}' has no associated type '{}'", it.decl.name, name.name));
        }
    }
}

fn check_parameters(it: &Checked) {
    let params = it.syntax.generic_params();
    for (position, param) in params.iter().enumerate() {
        let span = param.name.span;
        let is_pack = |param: &GenericParam| param.kind == GenericParamKind::Pack;
        if it.decl.kind == DeclKind::Enum && is_pack(param) {
            it.error_at(span, "an enum cannot have a parameter pack");
        }
        if it.decl.kind.is_nominal() && is_pack(param) && params[..position].iter().any(is_pack) {
            it.error_at(span, "a type cannot have more than one parameter pack");
        }
        let is_int = |bound| it.resolver.resolve_type(it.scope(), bound) == it.cx.known_type(Known::Int);
        if param.kind == GenericParamKind::Value && !param.bound.as_ref().is_some_and(is_int) {
            it.error_at(span, "the type of an integer generic parameter must be 'Int'");
        }
        if params[..position].iter().any(|earlier| earlier.name.name == param.name.name) {
            it.error_at(span, format!("the generic parameter '{}' is already declared", param.name.name));
        }
    }
}

fn check_requirements(it: &Checked) {
    let cx = it.cx;
    let Some(first) = it.syntax.requirements().first() else { return };
    let signature = it.signature();
    if signature.is_empty() {
        return it.error_at(first.span, "a 'where' clause needs generic parameters to constrain");
    }
    if it.is_requirement() && it.decl.generic_params.is_empty() && !it.decl.kind.is_type() {
        return it.error_at(first.span, "a protocol requirement cannot add constraints on 'Self'");
    }
    if let Some((left, right)) = cx.signature_conflict(signature) {
        return it.error_at(first.span, format!("no type can be both '{}' and '{}'", it.text(left), it.text(right)));
    }
    // A parameter that is fixed to a concrete type must still meet its other requirements.
    let reduced = signature.requirements.into_iter().map(|r| r.map(|ty| cx.reduce(ty, signature)));
    let mut on_concrete = reduced.filter(|r| matches!(r, Requirement::Conforms(ty, _) if !ty.has_param()));
    if let Some(unmet) = on_concrete.find(|&requirement| !cx.satisfies(requirement, signature)) {
        it.error_at(
            first.span,
            format!("these constraints require that {}", it.resolver.requirement_phrase(unmet, signature)),
        );
    }
}

/// A call can only infer a generic parameter that the function's type mentions, or that is tied to one it does.
fn check_parameters_are_used(it: &Checked) {
    let written = it.syntax.generic_params();
    if written.is_empty() || !matches!(it.syntax, Syntax::Func(..) | Syntax::Subscript(..)) {
        return;
    }
    let (ty, signature) = (it.ty(), it.signature());
    let own = &signature.params[signature.params.len() - it.decl.generic_params.len()..];
    let mentions = |ty: Ty, param: Ty| {
        let mut found = false;
        ty.walk(&mut |part| {
            found |= part == param;
            !matches!(part.kind(), TyKind::Member { .. })
        });
        found
    };
    for (param, name) in own.iter().map(|param| param.ty()).zip(written.iter().map(|param| param.name)) {
        let is_tied = signature.requirements.iter().any(|requirement| match *requirement {
            Requirement::SameType(left, right) => mentions(left, param) || mentions(right, param),
            Requirement::Superclass(_, class) => mentions(class, param),
            _ => false,
        });
        if !ty.has_error() && !mentions(ty, param) && !is_tied {
            it.error_at(name.span, format!("the generic parameter '{}' is not used in the signature", name.name));
        }
    }
}
