//! Where a property wrapper, a result builder or a global actor may stand as an attribute.

use apus_syntax::ast::{self, AccessorKind, ModifierKind};
use apus_types::{DeclFlags, DeclKind, Ty};

use super::Checked;

pub(super) fn fault(it: &Checked, attribute: &ast::Attribute, ty: &ast::TypeRepr) -> Option<String> {
    let (name, scope) = (attribute.name.name, it.scope());
    let named = it.resolver.referenced(scope, ty);
    match named.first().map(|&decl| it.cx.decl(decl)) {
        Some(decl) if decl.has(DeclFlags::PROPERTY_WRAPPER) => wrapper_fault(it, attribute).map(str::to_owned),
        Some(decl) if decl.has(DeclFlags::RESULT_BUILDER) && !it.decl.kind.has_members() => {
            builder_fault(it, attribute).map(str::to_owned)
        }
        Some(decl) if decl.has(DeclFlags::GLOBAL_ACTOR) => None,
        Some(_) => Some(format!("'{name}' is not a property wrapper, a result builder or a global actor")),
        None => Some(format!("unknown attribute '@{name}'")),
    }
}

fn builder_fault(it: &Checked, attribute: &ast::Attribute) -> Option<&'static str> {
    if let Some(ty) = parameter_type(it, attribute) {
        let is_function = ty.has_error() || ty.contains(|part| part.as_function().is_some());
        (!is_function).then_some("a parameter with a result builder must be a function")
    } else if it.resolver.custom_attributes(it.scope(), &it.source.attributes, DeclFlags::RESULT_BUILDER).count() > 1 {
        Some("a declaration can have only one result builder")
    } else if it.decl.storage.is_stored && it.container() != Some(DeclKind::Struct) {
        Some("a result builder needs a getter, or a property of a struct")
    } else {
        None
    }
}

fn wrapper_fault(it: &Checked, attribute: &ast::Attribute) -> Option<&'static str> {
    if is_on_parameter(it, attribute) {
        return None;
    }
    let ast::DeclKind::Var(var) = &it.source.kind else {
        return Some("a property wrapper applies only to a variable or a parameter");
    };
    let excludes = |modifier: &ast::Modifier| {
        matches!(modifier.kind, ModifierKind::Lazy | ModifierKind::Weak | ModifierKind::Unowned)
    };
    let is_computed = |accessor: &ast::Accessor| !matches!(accessor.kind, AccessorKind::WillSet | AccessorKind::DidSet);
    let is_single = |binding: &ast::PatternBinding| matches!(binding.pattern.kind, ast::PatternKind::Name(_));
    Some(match () {
        () if var.is_let => "a wrapped property must be a 'var'",
        () if !var.bindings.iter().all(is_single) => "a wrapper applies only to a single variable",
        () if it.owner().is_none() && !it.decl.has(DeclFlags::LOCAL) => "a global variable cannot have a wrapper",
        () if it.is_requirement() => "a protocol requirement cannot have a wrapper",
        () if it.syntax.accessors().iter().any(is_computed) => "a computed property cannot have a wrapper",
        () if it.source.modifiers.iter().any(excludes) => "a wrapped property cannot be lazy, weak or unowned",
        () if !it.decl.is_static() && matches!(it.container(), Some(DeclKind::Extension | DeclKind::Enum)) => {
            "a wrapped property needs storage, which an extension or an enum cannot have"
        }
        () => return None,
    })
}

fn is_on_parameter(it: &Checked, attribute: &ast::Attribute) -> bool {
    !it.source.attributes.iter().any(|own| std::ptr::eq(own, attribute))
}

/// That of the parameter which has the attribute.
fn parameter_type(it: &Checked, attribute: &ast::Attribute) -> Option<Ty> {
    let has_it = |param: &ast::Param| param.attributes.iter().any(|own| std::ptr::eq(own, attribute));
    let position = it.syntax.params().iter().position(has_it)?;
    Some(it.ty().as_function().map_or(Ty::error(), |function| function.params[position].ty))
}
