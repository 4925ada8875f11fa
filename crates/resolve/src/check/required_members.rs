//! What an attribute needs among the members of its type.

use apus_types::{Access, DeclId, DeclKind, Known, Ty};

use super::Checked;

/// What is lacking for the attribute `name`, worded to follow it.
pub(super) fn fault(it: &Checked, name: &str) -> Option<&'static str> {
    let cx = it.cx;
    let is_static = |member| cx.decl(member).is_static() || cx.decl(member).kind == DeclKind::Case;
    let is_accessible = |member| is_as_accessible_as_type(it, member);
    let is_dynamic_call = |member| {
        takes(it, member, "withArguments", Known::ExpressibleByArrayLiteral)
            || takes(it, member, "withKeywordArguments", Known::ExpressibleByDictionaryLiteral)
    };
    let has_partial_block = |count| {
        has_member(it, "buildPartialBlock", |member| {
            cx.decl(member).is_static() && cx.decl(member).params.len() == count
        })
    };
    let lacks_value = |&property: &DeclId| !it.resolver.is_default_initializable(property);
    Some(match name {
        "requires_stored_property_inits"
            if it.decl.kind == DeclKind::Class && cx.stored_properties(it.id).iter().any(lacks_value) =>
        {
            "needs an initial value for every stored property"
        }
        "propertyWrapper" if !has_member(it, "wrappedValue", |member| !cx.decl(member).is_static()) => {
            "needs a property named 'wrappedValue'"
        }
        "propertyWrapper" if !has_member(it, "wrappedValue", is_accessible) => {
            "needs a 'wrappedValue' that is as accessible as the type"
        }
        "resultBuilder" if !has_member(it, "buildBlock", is_static) && !(1..=2).all(has_partial_block) => {
            "needs a static method 'buildBlock', or both forms of 'buildPartialBlock'"
        }
        "dynamicMemberLookup"
            if !has_member(it, "subscript", |member| {
                takes(it, member, "dynamicMember", Known::ExpressibleByStringLiteral)
            }) =>
        {
            "needs a 'subscript(dynamicMember:)' that takes a string or a key path"
        }
        "dynamicCallable" if !has_member(it, "dynamicallyCall", is_dynamic_call) => {
            "needs a method 'dynamicallyCall' that takes an array 'withArguments' or a dictionary 'withKeywordArguments'"
        }
        "globalActor" if !has_member(it, "shared", is_static) => "needs a static property named 'shared'",
        "_marker" if cx.value_requirements(it.id).next().is_some() => "applies only to a protocol without requirements",
        _ => return None,
    })
}

fn has_member(it: &Checked, name: &str, fits: impl Fn(DeclId) -> bool) -> bool {
    let base = if it.decl.kind.is_nominal() { it.cx.declared_type(it.id) } else { Ty::error() };
    it.resolver.all_members(base, name.into(), it.signature()).iter().copied().any(fits)
}

fn is_as_accessible_as_type(it: &Checked, member: DeclId) -> bool {
    it.cx.parent_nominal(member) != Some(it.id)
        || it.cx.decl(member).access >= it.decl.access.min(Access::Public)
        || it.resolver.access_scope(member) >= it.resolver.access_scope(it.id)
}

/// Whether a member's first parameter has the label, and could be given such a literal. A key path will do for a string.
fn takes(it: &Checked, member: DeclId, label: &str, literal: Known) -> bool {
    let cx = it.cx;
    let first = cx.interface_type(member).as_function().and_then(|function| function.params.first());
    let is_key_path = |class| cx.class_chain(class).any(|class| cx.is_known(class, Known::AnyKeyPath));
    let fits = |ty: Ty| {
        cx.conforms(ty, cx.known(literal), cx.generic_signature(member))
            || (literal == Known::ExpressibleByStringLiteral && ty.nominal_decl().is_some_and(is_key_path))
            || ty.is_existential()
            || ty.is_abstract()
    };
    cx.decl(member).labels().next().flatten().is_some_and(|first| first == label)
        && first.is_some_and(|param| fits(param.ty))
}
