//! Inheritance clauses, where types may be declared, and what a class demands of its subclasses.

use apus_diagnostics::Diagnostic;
use apus_syntax::ast::{TypeKind, TypeRepr};
use apus_types::{Access, DeclFlags, DeclId, DeclKind, Ty};

use super::{Checked, raw_values};
use crate::Syntax;
use crate::type_syntax::has_attribute;

pub(super) fn unbound_extension(it: &Checked) {
    let Syntax::Extension(_, extension) = it.syntax else { return };
    let ty = it.resolver.resolve_open_type(it.resolver.scope_around(it.id), &extension.extended, &mut || Ty::var(0));
    if !ty.has_error() {
        it.error(format!("'{}' cannot be extended: it is not a struct, an enum, a class or a protocol", it.text(ty)));
    }
}

pub(super) fn check(it: &Checked) {
    let cx = it.cx;
    check_placement(it);
    if let Some(extended) = cx.extended_nominal(it.id)
        && cx.decl(extended).has(DeclFlags::UNAVAILABLE)
        && let Some(diagnostic) = it.resolver.availability_diagnostic(it.scope(), extended, it.decl.span)
    {
        it.resolver.diagnostics.emit(diagnostic);
    }
    if it.decl.kind == DeclKind::Protocol {
        let refines_itself = |protocol: DeclId| cx.protocol_implies(protocol, it.id);
        if it.resolver.stated_protocols(it.id).any(refines_itself) {
            it.error(format!("the protocol '{}' refines itself", it.decl.name));
        }
        return;
    }
    let entries = it.syntax.inherited();
    for (position, entry) in entries.iter().enumerate() {
        check_entry(it, position, entry);
        if let Some(name) = entry.simple_name()
            && entries[..position].iter().any(|earlier| earlier.simple_name() == Some(name))
        {
            it.error_at(entry.span, format!("'{name}' is already in the inheritance clause"));
        }
    }
    match it.decl.kind {
        DeclKind::Class => check_initializers(it),
        DeclKind::Enum => raw_values::check(it),
        _ => {}
    }
}

fn check_placement(it: &Checked) {
    if it.decl.has(DeclFlags::LOCAL) && it.resolver.inlined_at(it.scope(), it.decl.span).is_some() {
        it.error(format!("'{}' cannot be declared in code that is inlined into clients", it.decl.name));
    }
    let is_in_generic_context = it.decl.parent.is_some_and(|parent| !it.cx.generic_params(parent).is_empty());
    if it.owner().is_some() && matches!(it.resolver.diagnostics.text(it.decl.span), "Type" | "Protocol") {
        it.error(format!(
            "a member type cannot be named '{0}', which already means a metatype; write '`{0}`'",
            it.decl.name
        ));
    } else if it.owner() == Some(DeclKind::Protocol) {
        it.error(format!("'{}' cannot be nested in a protocol or a protocol extension", it.decl.name));
    } else if it.decl.kind == DeclKind::Protocol && is_in_generic_context {
        it.error("a protocol cannot be nested in a generic context");
    }
}

fn check_entry(it: &Checked, position: usize, entry: &TypeRepr) {
    let (cx, resolver) = (it.cx, it.resolver);
    // The members of what is extended do not hide a protocol.
    let is_outside =
        it.decl.kind == DeclKind::Extension && !it.decl.has(DeclFlags::UNAVAILABLE | DeclFlags::DEPRECATED);
    let ty = resolver.resolve_type(if is_outside { resolver.scope_around(it.id) } else { it.scope() }, entry);
    let fail = |message: String| it.error_at(entry.span, message);
    if it.decl.kind != DeclKind::Extension && has_attribute(entry, "retroactive") {
        fail("'@retroactive' applies only in an extension".to_owned());
    }
    let name = it.text(ty);
    if ty.has_error() {
        return;
    }
    if cx.context_nominal(it.id).is_some_and(|nominal| cx.is_protocol(nominal)) {
        return fail("an extension of a protocol cannot add a conformance".to_owned());
    }
    if matches!(entry.kind, TypeKind::Existential(_)) {
        return fail("an inheritance clause names the protocol itself, without 'any'".to_owned());
    }
    let concrete = match ty.as_existential() {
        Some(existential) if existential.any_object => {
            return fail("only a protocol can inherit from 'AnyObject'".to_owned());
        }
        Some(existential) if !existential.constraints.is_empty() => {
            return fail(
                "a conformance cannot have generic arguments; use a type alias for the associated type".to_owned(),
            );
        }
        Some(existential) => existential.superclass,
        None => Some(ty),
    };
    let Some(concrete) = concrete else { return };
    let class = concrete.nominal_decl().filter(|&decl| cx.is_class(decl));
    match (it.decl.kind, class) {
        (DeclKind::Class, Some(class)) => check_superclass(it, position, entry, class),
        (DeclKind::Class, None) => {
            fail(format!("'{name}' is neither a class nor a protocol, so it cannot be inherited from"))
        }
        (DeclKind::Enum, _) if concrete.nominal_decl().is_some() && position > 0 => {
            fail(format!("the raw type '{name}' must come first in the inheritance clause"));
        }
        (DeclKind::Enum, _) if concrete.nominal_decl().is_some() => {}
        (_, Some(_)) => fail(format!("only the declaration of a class can inherit from the class '{name}'")),
        (_, None) => fail(format!("'{name}' is not a protocol")),
    }
}

fn check_superclass(it: &Checked, position: usize, entry: &TypeRepr, class: DeclId) {
    let superclass = it.cx.decl(class);
    let name = superclass.name;
    let message = match it.resolver.superclass_entry(it.id) {
        Some((first, other)) if !std::ptr::eq(first, entry) => {
            format!("a class has only one superclass, so not both '{}' and '{name}'", it.cx.decl(other).name)
        }
        _ if it.decl.has(DeclFlags::ACTOR) => "an actor cannot inherit from a class".to_owned(),
        _ if it.decl.access == Access::Open && superclass.access < Access::Open && class.module == it.cx.module() => {
            format!("the superclass '{name}' of an open class must be open")
        }
        _ if position > 0 => format!("the superclass '{name}' must come first in the inheritance clause"),
        _ if superclass.has(DeclFlags::FINAL | DeclFlags::ACTOR) => {
            format!("cannot inherit from the final class '{name}'")
        }
        _ if !it.resolver.is_open_to(class, it.scope()) => {
            format!("cannot inherit from '{name}' outside its module, as it is not open")
        }
        _ => return,
    };
    it.error_at(entry.span, message);
}

fn check_initializers(it: &Checked) {
    let (cx, resolver) = (it.cx, it.resolver);
    let has_designated = resolver.designated_initializers(it.id).next().is_some();
    let unset = cx.stored_properties(it.id).iter().find(|&&property| !resolver.is_default_initializable(property));
    if let Some(&property) = unset.filter(|_| !has_designated) {
        let note = format!("'{}' has no initial value", cx.decl(property).name);
        return it.error_with_note(format!("the class '{}' has no initializers", it.decl.name), property, &note);
    }
    let Some(superclass) = cx.superclass(it.id) else { return };
    let signature = it.signature();
    let own = resolver.all_members(cx.declared_type(it.id), "init".into(), signature);
    for &required in resolver.all_members(superclass, "init".into(), signature) {
        let is_provided = own.iter().any(|&init| init == required || cx.overridden(init) == Some(required));
        if cx.decl(required).has(DeclFlags::REQUIRED) && !is_provided {
            let message =
                format!("'{}' must provide the required initializer '{}'", it.decl.name, cx.decl(required).full_name());
            let error = Diagnostic::error(it.source.span.last_byte(), message);
            resolver.diagnostics.emit(error.with_note(resolver.span(required), "it is required here"));
        }
    }
}
