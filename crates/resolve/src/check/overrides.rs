//! The rules of overriding.

use apus_types::{DeclFlags, DeclId, DeclKind, Ty};

use super::Checked;
use crate::interface::call_type;
use crate::lookup::AccessScope;
use crate::relations::any_ancestor_has;

pub(super) fn check(it: &Checked) {
    if it.owner() != Some(DeclKind::Class) || it.decl.kind == DeclKind::Deinit {
        return;
    }
    let name = it.decl.full_name();
    let Some(inherited) = it.cx.overridden(it.id) else {
        if it.decl.has(DeclFlags::OVERRIDE) && !it.ty().has_error() {
            let message = format!("'{name}' does not override anything in a superclass");
            match it.resolver.override_candidates(it.id).first() {
                Some(&near) => {
                    let note = format!(
                        "this one has another type, '{}'",
                        it.cx.interface_type(near).display_in(it.cx, it.cx.generic_params(near))
                    );
                    it.error_with_note(message, near, &note);
                }
                None => it.error(message),
            }
        }
        return;
    };
    if let Some(fault) = modifier_fault(it, inherited).or_else(|| type_fault(it, inherited)) {
        it.error_with_note(format!("'{name}' {fault}"), inherited, "the overridden declaration is here");
    }
}

fn modifier_fault(it: &Checked, inherited: DeclId) -> Option<String> {
    let (cx, resolver) = (it.cx, it.resolver);
    let (own, base) = (it.decl, cx.decl(inherited));
    let is_init = own.kind == DeclKind::Init;
    let is_in_extension =
        |decl: DeclId| cx.decl(decl).parent.is_some_and(|parent| it.kind_of(parent) == DeclKind::Extension);
    let class_scope = cx.parent_nominal(it.id).map_or(AccessScope::Everywhere, |class| resolver.access_scope(class));
    let is_final = cx.parent_nominal(it.id).is_some_and(|class| cx.decl(class).has(DeclFlags::FINAL));
    let needed_scope = resolver.access_scope(inherited).min(class_scope);
    let needed_scope =
        if is_final || resolver.is_spi(inherited) { needed_scope.min(AccessScope::Module) } else { needed_scope };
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
        () if !is_init && resolver.access_scope(it.id) < needed_scope => "must be as accessible as what it overrides",
        () => return None,
    };
    Some(fault.to_owned())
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
            return Some("cannot throw more than what it overrides".to_owned());
        }
        Some(_) if it.decl.kind != DeclKind::Subscript => return None,
        Some((own, base)) => (own.result, base.result),
        None => (own, base),
    };
    let overridden = cx.decl(inherited).storage;
    if it.decl.storage.throws && !overridden.throws {
        return Some("cannot throw more than what it overrides".to_owned());
    }
    let fits = own == base || (!overridden.is_settable() && it.resolver.is_covariant(own, base, signature));
    (!fits).then(|| format!("has type '{}', but what it overrides has type '{}'", it.text(own), it.text(base)))
}
