//! The questions that code generation asks about declarations.

use apus_abi::Representation;
use apus_sil::Typing;
use apus_types::{Callable, Context, DeclFlags, DeclId, DeclKind, Entry, Ty};

/// A struct, enum or class with its own parameters as arguments, and the context in which that type is meant.
pub fn declared_type(cx: &Context, nominal: DeclId) -> (Typing<'_>, Ty) {
    let typing = Typing::new(cx, cx.generic_signature(nominal));
    (typing, Ty::nominal(nominal, &cx.identity(typing.generics)))
}

pub fn is_class(cx: &Context, ty: Ty) -> bool {
    ty.nominal_decl().is_some_and(|decl| cx.is_class(decl))
}

pub fn is_actor(cx: &Context, ty: Ty) -> bool {
    ty.nominal_decl().is_some_and(|decl| cx.decl(decl).has(DeclFlags::ACTOR))
}

pub fn is_final_class(cx: &Context, ty: Ty) -> bool {
    is_class(cx, ty) && ty.nominal_decl().is_some_and(|class| cx.decl(class).has(DeclFlags::FINAL | DeclFlags::ACTOR))
}

pub fn superclass(typing: Typing<'_>, class: Ty) -> Option<Ty> {
    typing.cx.superclass_of(class, typing.generics).map(|superclass| typing.lower(superclass))
}

/// The types of the stored properties that a struct or class itself declares.
pub fn own_property_types(typing: Typing<'_>, ty: Ty) -> Vec<Ty> {
    let properties = ty.nominal_decl().map_or(&[][..], |nominal| typing.cx.stored_properties(nominal));
    properties.iter().map(|&property| typing.property(ty, property)).collect()
}

/// The class, among those of `object`, that declares a stored property.
pub fn property_owner(typing: Typing<'_>, object: Ty, property: DeclId) -> (Ty, DeclId) {
    let owner = typing.cx.parent_nominal(property).expect("a property belongs to a type");
    (typing.lower(typing.cx.upcast(object, owner, typing.generics).expect("the object has the property")), owner)
}

pub fn deinitializer(cx: &Context, nominal: DeclId) -> Option<Callable> {
    let deinit =
        cx.members_named(nominal, "deinit".into()).iter().find(|&&member| cx.decl(member).kind == DeclKind::Deinit);
    deinit.map(|&deinit| Callable::new(deinit, Entry::Deinit))
}

/// The deinitializer of a noncopyable struct or enum.
pub fn value_deinitializer(cx: &Context, nominal: DeclId) -> Option<Callable> {
    cx.decl(nominal).has(DeclFlags::NONCOPYABLE).then(|| deinitializer(cx, nominal)).flatten()
}

pub fn is_marker(cx: &Context, protocol: DeclId) -> bool {
    cx.decl(protocol).has(DeclFlags::MARKER)
}

/// The protocols whose tables an existential, or an existential metatype, holds.
pub fn existential_protocols(cx: &Context, ty: Ty) -> Vec<DeclId> {
    match ty.as_existential() {
        Some(existential) => existential.protocols.into_iter().filter(|&protocol| !is_marker(cx, protocol)).collect(),
        None => ty.metatype_instance().map(|instance| existential_protocols(cx, instance)).unwrap_or_default(),
    }
}

pub fn representation(typing: Typing<'_>, existential: Ty) -> Representation {
    if typing.cx.is_class_bound(existential, typing.generics) {
        Representation::Class
    } else if existential_protocols(typing.cx, existential) == [DeclId::ERROR] {
        Representation::Error
    } else {
        Representation::Opaque
    }
}
