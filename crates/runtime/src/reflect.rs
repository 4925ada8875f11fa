//! Shows the library the stored parts of the value in an `Any`.

use crate::existential::{self, apus_allocate_existential, apus_project_existential};
use crate::object;
use crate::text::{Text, c_bytes, push_number};
use crate::types::Ty;
use crate::value::{self, apus_enum_case};
use alloc::vec::Vec;
use apus_abi::{Kind, Object, OpaqueExistential, Role};

/// The library's `_SubjectKind`.
#[repr(u8)]
pub enum SubjectKind {
    Opaque,
    Structure,
    Enumeration,
    Optional,
    Object,
    Tuple,
    Metatype,
    Function,
}

unsafe fn subject(any: *mut OpaqueExistential) -> (*mut u8, Ty) {
    existential::open(apus_project_existential(any), Ty::new((*any).metadata))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_reflect_type(any: *mut OpaqueExistential) -> Ty {
    let (_, ty) = subject(any);
    if ty.kind() == Kind::Metatype { ty.arguments()[0] } else { ty }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_reflect_kind(any: *mut OpaqueExistential) -> SubjectKind {
    let (_, ty) = subject(any);
    match ty.kind() {
        Kind::Struct => SubjectKind::Structure,
        Kind::Enum if ty.role() == Role::Optional => SubjectKind::Optional,
        Kind::Enum => SubjectKind::Enumeration,
        Kind::Class => SubjectKind::Object,
        Kind::Tuple => SubjectKind::Tuple,
        Kind::Metatype => SubjectKind::Metatype,
        Kind::Function => SubjectKind::Function,
        _ => SubjectKind::Opaque,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_reflect_count(any: *mut OpaqueExistential, level: Ty) -> usize {
    let (value, ty) = subject(any);
    match ty.kind() {
        Kind::Struct | Kind::Class => level.declared_fields().len(),
        Kind::Tuple => ty.arguments().len(),
        Kind::Enum => usize::from(!ty.declared_fields()[apus_enum_case(value, ty)].ty.is_null()),
        _ => 0,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_reflect_child(
    any: *mut OpaqueExistential,
    level: Ty,
    index: usize,
    child: *mut OpaqueExistential,
    label: &mut Text,
) {
    let (value, ty) = subject(any);
    let index = if ty.kind() == Kind::Enum { apus_enum_case(value, ty) } else { index };
    let part = &level.details().parts[index];
    let Some(part_type) = part.ty.map(Ty::complete) else { return };
    let field = level.declared_fields().get(index);
    match field {
        Some(field) => label.push(c_bytes(field.name)),
        None if ty.label(index).is_empty() => {
            let mut position = Vec::from(b".");
            push_number(&mut position, index as u64);
            label.push(&position);
        }
        None => label.push(ty.label(index)),
    }
    existential::apus_release_existential(child);
    match ty.kind() {
        Kind::Enum => value::with_payload(value, ty, |payload| {
            let is_indirect = field.is_some_and(|case| case.is_indirect);
            load(child, if is_indirect { object::box_value(*payload.cast()) } else { payload }, part_type);
        }),
        Kind::Class => load(child, (*value.cast::<*mut u8>()).add(part.offset), part_type),
        _ => load(child, value.add(part.offset), part_type),
    }
}

/// Sets an `Any` to what reading some storage gives.
unsafe fn load(any: *mut OpaqueExistential, storage: *mut u8, ty: Ty) {
    let (value, ty) = match ty.kind() {
        Kind::Weak | Kind::Unowned => {
            let loaded = apus_allocate_existential(any, ty.arguments()[0]);
            value::move_bytes(loaded, storage, ty.size());
            let object = *storage.cast::<*mut Object>();
            let is_weak = ty.kind() == Kind::Weak;
            *loaded.cast() = if is_weak {
                object::apus_weak_load(object)
            } else {
                object::apus_unowned_load(object, core::ptr::null())
            };
            return;
        }
        Kind::Unmanaged => (storage, ty.arguments()[0]),
        _ => existential::open(storage, ty),
    };
    value::apus_copy(apus_allocate_existential(any, ty), value, ty);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_reflect_case(target: &mut Text, any: *mut OpaqueExistential) {
    let (value, ty) = subject(any);
    target.push(c_bytes(ty.declared_fields()[apus_enum_case(value, ty)].name));
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_reflect_superclass(class: Ty) -> Ty {
    class.superclass().unwrap_or(class)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_tuple_count(ty: Ty) -> isize {
    if ty.kind() == Kind::Tuple { ty.arguments().len() as isize } else { -1 }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_tuple_element(tuple: Ty, index: usize, label: &mut Text) -> Ty {
    label.push(tuple.label(index));
    tuple.arguments()[index]
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_erase(any: *mut OpaqueExistential, value: *mut u8, ty: Ty) {
    existential::apus_release_existential(any);
    load(any, value, ty);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_unerase(result: *mut u8, any: *mut OpaqueExistential, wanted: Ty) -> bool {
    let (value, ty) = subject(any);
    let matches = crate::types::apus_is_subclass(ty, wanted);
    if matches {
        value::apus_copy(result, value, wanted);
    }
    matches
}
