//! Where each attribute may stand.

use apus_syntax::ast::AttributeArguments;
use apus_types::{Access, DeclFlags, DeclKind};

use super::{Checked, custom_attributes, required_members};
use crate::collect::access_level;
use crate::relations::any_ancestor_has;

pub(super) fn check(it: &Checked) {
    let on_parameters = it.syntax.params().iter().flat_map(|param| &param.attributes);
    for attribute in it.source.attributes.iter().chain(on_parameters) {
        let name = attribute.name.name;
        let fault = match &attribute.arguments {
            AttributeArguments::Custom { ty, .. } => custom_attributes::fault(it, attribute, ty),
            AttributeArguments::Builtin(_) => placement_fault(it, &name)
                .or_else(|| visibility_fault(it, &name))
                .map(|fault| format!("'@{name}' {fault}")),
        };
        if let Some(message) = fault {
            it.error_at(attribute.span, message);
        } else if let Some(fault) = required_members::fault(it, &name) {
            // Where swiftc reports it.
            let span = if matches!(name.as_str(), "dynamicMemberLookup" | "dynamicCallable") {
                attribute.span
            } else {
                it.decl.span
            };
            it.error_at(span, format!("'@{name}' {fault}"));
        }
    }
}

fn placement_fault(it: &Checked, name: &str) -> Option<&'static str> {
    let (decl, kind) = (it.decl, it.decl.kind);
    let is_concrete_type = matches!(kind, DeclKind::Struct | DeclKind::Enum | DeclKind::Class);
    let is_function = matches!(kind, DeclKind::Func | DeclKind::Init | DeclKind::Deinit);
    let is_field = decl.storage.is_plain() && !decl.is_static() && it.owner().is_some();
    let is_in_unavailable =
        || decl.parent.is_some_and(|parent| any_ancestor_has(it.cx, parent, DeclFlags::UNAVAILABLE));
    Some(match name {
        "objc" | "objcMembers" | "IBAction" | "IBOutlet" | "NSManaged" | "NSCopying" => {
            "needs Objective-C, which this platform does not have"
        }
        "propertyWrapper" | "resultBuilder" if !is_concrete_type => "applies only to a struct, an enum or a class",
        "discardableResult" | "Sendable" if !is_function && kind != DeclKind::Subscript => "applies only to functions",
        "escaping" | "autoclosure" => "goes before the type of a parameter",
        "testable" => "applies only to imports",
        "frozen" if !matches!(kind, DeclKind::Struct | DeclKind::Enum) => "applies only to a struct or an enum",
        "inlinable" if !is_function && (!kind.is_storage() || decl.storage.is_plain()) => {
            "applies only to what has a body"
        }
        "inlinable" if decl.has(DeclFlags::LOCAL) => "does not apply to local declarations",
        "_cdecl" if kind != DeclKind::Func || decl.parent.is_some() => "applies only to a global function",
        "_cdecl" if it.ty().as_function().is_some_and(|function| !it.resolver.has_c_form(function)) => {
            "needs parameters and a result that C has types for"
        }
        "available" if is_field && decl.has(DeclFlags::UNAVAILABLE) && !is_in_unavailable() => {
            "cannot make a stored property unavailable"
        }
        "available" if decl.has(DeclFlags::NOASYNC) && it.cx.is_async(it.id) => {
            "cannot keep an 'async' function from 'async' code"
        }
        _ => return None,
    })
}

fn visibility_fault(it: &Checked, name: &str) -> Option<&'static str> {
    let written = it
        .source
        .modifiers
        .iter()
        .filter(|modifier| modifier.detail.is_none())
        .find_map(|modifier| access_level(modifier.kind));
    let is_hidden = it.decl.access <= Access::Internal;
    Some(match (name, written) {
        ("usableFromInline", Some(access)) if !matches!(access, Access::Internal | Access::Package) => {
            "applies only to internal and package declarations"
        }
        ("inlinable", Some(Access::Private | Access::FilePrivate)) => "does not apply to private declarations",
        ("frozen", _) if is_hidden && !it.decl.has(DeclFlags::USABLE_FROM_INLINE) => {
            "applies only to what is public or '@usableFromInline'"
        }
        ("_spi", _)
            if is_hidden
                && !it.decl.has(DeclFlags::USABLE_FROM_INLINE)
                && it.decl.kind != DeclKind::Extension
                && !it.decl.parent.is_some_and(|outer| it.resolver.is_spi(outer)) =>
        {
            "applies only to public declarations"
        }
        _ => return None,
    })
}
