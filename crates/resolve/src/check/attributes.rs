//! Where each attribute may stand, and what it demands of its declaration.

use apus_syntax::ast::AttributeArguments;
use apus_types::{Access, Decl, DeclFlags, DeclId, DeclKind, Known, Ty};

use super::{Checked, custom_attributes};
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
        } else if let Some(fault) = member_fault(it, &name) {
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

/// What an attribute needs among the members of its type.
fn member_fault(it: &Checked, name: &str) -> Option<&'static str> {
    let cx = it.cx;
    let has = |name: &str, is_fit: &dyn Fn(DeclId, &Decl) -> bool| {
        let base = if it.decl.kind.is_nominal() { cx.declared_type(it.id) } else { Ty::error() };
        it.resolver.all_members(base, name.into(), it.signature()).iter().any(|&member| is_fit(member, cx.decl(member)))
    };
    let is_static = |_, member: &Decl| member.is_static() || member.kind == DeclKind::Case;
    let is_accessible = |member, _: &Decl| {
        cx.parent_nominal(member) != Some(it.id)
            || cx.decl(member).access >= it.decl.access.min(Access::Public)
            || it.resolver.access_scope(member) >= it.resolver.access_scope(it.id)
    };
    let takes = |member: DeclId, label: &str, literal: Known| {
        let first = cx.interface_type(member).as_function().and_then(|function| function.params.first());
        let is_fit = |ty: Ty| {
            cx.conforms(ty, cx.known(literal), cx.generic_signature(member))
                || literal == Known::ExpressibleByStringLiteral
                    && ty
                        .nominal_decl()
                        .is_some_and(|class| cx.class_chain(class).any(|class| cx.is_known(class, Known::AnyKeyPath)))
                || ty.is_existential()
                || ty.is_abstract()
        };
        cx.decl(member).labels().next().flatten().is_some_and(|first| first == label)
            && first.is_some_and(|param| is_fit(param.ty))
    };
    let is_dynamic_call = |member, _: &Decl| {
        takes(member, "withArguments", Known::ExpressibleByArrayLiteral)
            || takes(member, "withKeywordArguments", Known::ExpressibleByDictionaryLiteral)
    };
    let has_partial_block = |count| has("buildPartialBlock", &|_, it| it.is_static() && it.params.len() == count);
    let lacks_value = |&property: &DeclId| !it.resolver.is_default_initializable(property);
    Some(match name {
        "requires_stored_property_inits"
            if it.decl.kind == DeclKind::Class && cx.stored_properties(it.id).iter().any(lacks_value) =>
        {
            "needs an initial value for every stored property"
        }
        "propertyWrapper" if !has("wrappedValue", &|_, member| !member.is_static()) => {
            "needs a property named 'wrappedValue'"
        }
        "propertyWrapper" if !has("wrappedValue", &is_accessible) => {
            "needs a 'wrappedValue' that is as accessible as the type"
        }
        "resultBuilder" if !has("buildBlock", &is_static) && !(1..=2).all(has_partial_block) => {
            "needs a static method 'buildBlock', or both forms of 'buildPartialBlock'"
        }
        "dynamicMemberLookup"
            if !has("subscript", &|member, _| takes(member, "dynamicMember", Known::ExpressibleByStringLiteral)) =>
        {
            "needs a 'subscript(dynamicMember:)' that takes a string or a key path"
        }
        "dynamicCallable" if !has("dynamicallyCall", &is_dynamic_call) => {
            "needs a method 'dynamicallyCall' that takes an array 'withArguments' or a dictionary 'withKeywordArguments'"
        }
        "globalActor" if !has("shared", &is_static) => "needs a static property named 'shared'",
        "_marker" if cx.value_requirements(it.id).next().is_some() => "applies only to a protocol without requirements",
        _ => return None,
    })
}
