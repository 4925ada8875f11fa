//! The rules of overriding.

use apus_types::{DeclFlags, DeclId, DeclKind, Ty};

use super::Checked;
use crate::interface::call_type;
use crate::lookup::AccessScope;
use crate::relations::any_ancestor_has;

const THROWS_MORE: &str = "cannot throw more than what it overrides";

pub(super) fn check(it: &Checked) {
    if it.owner() != Some(DeclKind::Class) || it.decl.kind == DeclKind::Deinit {
        return;
    }
    let Some(inherited) = it.cx.overridden(it.id) else {
        return check_unmatched(it);
    };
    if let Some(fault) = modifier_fault(it, inherited).or_else(|| type_fault(it, inherited)) {
        let message = format!("'{}' {fault}", it.decl.full_name());
        it.error_with_note(message, inherited, "the overridden declaration is here");
    }
}

fn check_unmatched(it: &Checked) {
    if !it.decl.has(DeclFlags::OVERRIDE) || it.ty().has_error() {
        return;
    }
    let message = format!("'{}' does not override anything in a superclass", it.decl.full_name());
    let Some(&near) = it.resolver.override_candidates(it.id).first() else { return it.error(message) };
    let ty = it.cx.interface_type(near).display_in(it.cx, it.cx.generic_params(near));
    it.error_with_note(message, near, &format!("this one has another type, '{ty}'"));
}

fn modifier_fault(it: &Checked, inherited: DeclId) -> Option<String> {
    let (cx, resolver) = (it.cx, it.resolver);
    let (own, base) = (it.decl, cx.decl(inherited));
    let is_init = own.kind == DeclKind::Init;
    let is_in_extension =
        |decl: DeclId| cx.decl(decl).parent.is_some_and(|parent| it.kind_of(parent) == DeclKind::Extension);
    let fault = match () {
        () if base.has(DeclFlags::REQUIRED) && !own.has(DeclFlags::REQUIRED) => {
            "overrides a required initializer, so it must be 'required'"
        }
        () if !own.has(DeclFlags::OVERRIDE) && !base.has(DeclFlags::REQUIRED) => {
            "overrides a member of a superclass, so it must say 'override'"
        }
        () if base.has(DeclFlags::FINAL) && base.is_static() => {
            "cannot override a static or final member; declare that with 'class'"
        }
        () if base.has(DeclFlags::FINAL) => "cannot override a final member",
        () if base.has(DeclFlags::UNAVAILABLE) && !is_init && !any_ancestor_has(cx, it.id, DeclFlags::UNAVAILABLE) => {
            "cannot override what is unavailable"
        }
        () if own.storage.is_async && !base.storage.is_async => "cannot be 'async', as what it overrides is not",
        () if base.storage.is_let => "cannot override a 'let'",
        () if is_in_extension(inherited) => "cannot override a member that an extension declares",
        () if is_in_extension(it.id) && !is_init => "cannot override from an extension",
        () if !resolver.is_open_to(inherited, it.scope()) && !is_init => {
            "cannot override a member that is not open outside its module"
        }
        () if own.storage.is_stored && !own.storage.is_lazy => "cannot override with a stored property",
        () if base.storage.is_settable()
            && resolver.is_setter_accessible(inherited, it.scope())
            && !own.storage.is_settable() =>
        {
            "cannot be read-only, as what it overrides can be set"
        }
        () if own.storage.has_observers() && !base.storage.is_settable() => {
            "cannot observe a property that is read-only"
        }
        () if own.has(DeclFlags::FAILABLE) && !base.has(DeclFlags::FAILABLE) => {
            "cannot fail, as the initializer that it overrides does not"
        }
        () if !is_init && resolver.access_scope(it.id) < needed_scope(it, inherited) => {
            "must be as accessible as what it overrides"
        }
        () => return None,
    };
    Some(fault.to_owned())
}

/// How far an override must be visible. Its own module is enough in a final class, or for what is `@_spi`.
fn needed_scope(it: &Checked, inherited: DeclId) -> AccessScope {
    let (cx, resolver) = (it.cx, it.resolver);
    let class = cx.parent_nominal(it.id);
    let class_scope = class.map_or(AccessScope::Everywhere, |class| resolver.access_scope(class));
    let is_final = class.is_some_and(|class| cx.decl(class).has(DeclFlags::FINAL));
    let scope = resolver.access_scope(inherited).min(class_scope);
    if is_final || resolver.is_spi(inherited) { scope.min(AccessScope::Module) } else { scope }
}

fn type_fault(it: &Checked, inherited: DeclId) -> Option<String> {
    let cx = it.cx;
    let (own, base) = (it.ty(), it.resolver.inherited_member_type(it.id, inherited)?);
    if own.has_error() || base.has_error() {
        return None;
    }
    let signature = it.signature();
    let (own, base) = match call_type(it.decl, own).zip(base.as_function()) {
        Some((own, base)) if own.throws() && own.thrown != base.thrown && base.thrown != Ty::any_error() => {
            return Some(THROWS_MORE.to_owned());
        }
        Some(_) if it.decl.kind != DeclKind::Subscript => return None,
        Some((own, base)) => (own.result, base.result),
        None => (own, base),
    };
    let overridden = cx.decl(inherited).storage;
    if it.decl.storage.throws && !overridden.throws {
        return Some(THROWS_MORE.to_owned());
    }
    let fits = own == base || (!overridden.is_settable() && it.resolver.is_covariant(own, base, signature));
    (!fits).then(|| format!("has type '{}', but what it overrides has type '{}'", it.text(own), it.text(base)))
}
