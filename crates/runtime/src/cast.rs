//! Dynamic casts. The source is borrowed, and the result is set only on success.

use crate::existential::{self, open};
use crate::object;
use crate::types::{Ty, apus_conformance, apus_instantiate, apus_is_subclass, list};
use crate::value::{apus_copy, apus_destroy, apus_enum_case, apus_set_enum_case};
use alloc::vec::Vec;
use apus_abi::{Kind, OpaqueExistential, Representation, Role, Site, WORD, WitnessTable, function_flags};

const NONE: usize = 0;
const SOME: usize = 1;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_cast(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    let (value, from) = if from == to { (value, from) } else { open(value, from) };
    if from == to {
        apus_copy(result, value, to);
        return true;
    }
    if to.role() == Role::Optional {
        return cast_to_optional(result, value, from, to);
    }
    cast_directly(result, value, from, to)
        || cast_contents(result, value, from, to)
        || (is_bridged(from) || is_bridged(to)) && cast_in_library(result, value, from, to)
}

/// Whether a type is one of Foundation's classes that convert to and from values.
fn is_bridged(ty: Ty) -> bool {
    let protocol = crate::process::image().bridged;
    !protocol.is_null() && ty.kind() == Kind::Class && !apus_conformance(ty, protocol).is_null()
}

unsafe fn cast_in_library(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    crate::process::image().cast_container.is_some_and(|cast| cast(result, value, from.as_ptr(), to.as_ptr()))
}

/// The offset and type of a stored property or element.
unsafe fn part(ty: Ty, index: usize) -> (usize, Ty) {
    let part = &ty.details().parts[index];
    (part.offset, part.ty.unwrap_unchecked().complete())
}

fn optional_depth(ty: Ty) -> usize {
    if ty.role() == Role::Optional { 1 + optional_depth(ty.arguments()[0]) } else { 0 }
}

unsafe fn cast_to_optional(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    let wrapped = to.arguments()[0];
    let succeeded = match from.role() {
        // A deeper target keeps a nil at the depth that it had.
        Role::Optional if optional_depth(to) <= optional_depth(from) => {
            if apus_enum_case(value, from) == NONE {
                apus_set_enum_case(result, NONE, to);
                return true;
            }
            apus_cast(result, value, from.arguments()[0], wrapped)
        }
        _ => apus_cast(result, value, from, wrapped),
    };
    if succeeded {
        apus_set_enum_case(result, SOME, to);
    }
    succeeded || cast_contents(result, value, from, to)
}

/// Casts what an optional or `AnyHashable` holds.
unsafe fn cast_contents(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    match from.role() {
        Role::Optional => apus_enum_case(value, from) == SOME && apus_cast(result, value, from.arguments()[0], to),
        Role::AnyHashable => apus_cast(result, value, part(from, 0).1, to),
        _ => false,
    }
}

/// Casts without looking inside an optional or `AnyHashable`.
unsafe fn cast_directly(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    let is_same_representation = match (from.kind(), to.kind()) {
        (_, Kind::Existential) => return erase(result, value, from, to),
        (Kind::Tuple, Kind::Tuple) => return cast_tuple(result, value, from, to),
        (Kind::Metatype, Kind::ExistentialMetatype) => return erase_metatype(result, *value.cast(), to),
        (Kind::Class, Kind::Class) => apus_is_subclass(from, to),
        (Kind::Metatype, Kind::Metatype) => apus_is_subclass(*value.cast(), to.arguments()[0]),
        (Kind::Function, Kind::Function) => is_function_convertible(from, to),
        _ if to.role() == Role::AnyHashable => return erase(result, value, from, part(to, 0).1),
        _ if to.role() == Role::Container && from.record().head == to.record().head => {
            return cast_in_library(result, value, from, to);
        }
        _ => false,
    };
    if is_same_representation {
        apus_copy(result, value, to);
    }
    is_same_representation
}

/// A function may gain `throws` and lose `@Sendable`.
fn is_function_convertible(from: Ty, to: Ty) -> bool {
    let ([signature @ .., thrown], [wanted @ .., allowed]) = (from.arguments(), to.arguments()) else { return false };
    let (flags, wanted_flags) = (from.record().detail, to.record().detail);
    signature == wanted
        && from.record().head == to.record().head
        && (flags == wanted_flags || flags == wanted_flags | function_flags::SENDABLE)
        && (thrown == allowed || thrown.is_uninhabited())
}

unsafe fn cast_tuple(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    let count = to.arguments().len();
    let labels_agree =
        |index| from.label(index).is_empty() || to.label(index).is_empty() || from.label(index) == to.label(index);
    if from.arguments().len() != count || !(0..count).all(labels_agree) {
        return false;
    }
    let failure = (0..count).find(|&index| {
        let ((source, source_type), (target, target_type)) = (part(from, index), part(to, index));
        !apus_cast(result.add(target), value.add(source), source_type, target_type)
    });
    for (offset, ty) in (0..failure.unwrap_or(0)).map(|index| part(to, index)) {
        apus_destroy(result.add(offset), ty);
    }
    failure.is_none()
}

/// Whether a type meets all that an existential requires. Writes its witness tables as it goes.
unsafe fn satisfies(ty: Ty, existential: Ty, tables: *mut *const WitnessTable) -> bool {
    let shape = existential.shape();
    let (superclass, constraints) = existential.arguments().split_at(shape.has_superclass.into());
    let members = list(shape.constraints.cast::<Ty>(), shape.constraint_count.into());
    (shape.representation != Representation::Class || ty.is_object())
        && superclass.iter().all(|&class| apus_is_subclass(ty, class))
        && existential.protocols().iter().enumerate().all(|(index, &protocol)| {
            *tables.add(index) = apus_conformance(ty, protocol);
            !(*tables.add(index)).is_null()
        })
        && members.iter().zip(constraints).all(|(&member, &wanted)| apus_instantiate(member, &ty) == wanted)
}

unsafe fn erase(result: *mut u8, value: *mut u8, from: Ty, to: Ty) -> bool {
    let destination = match to.shape().representation {
        Representation::Opaque if satisfies(from, to, result.add(size_of::<OpaqueExistential>()).cast()) => {
            existential::apus_allocate_existential(result.cast(), from)
        }
        Representation::Class if satisfies(from, to, result.add(WORD).cast()) => result,
        // Any value can be `AnyObject`, in a box, though an optional gives up what it wraps first.
        Representation::Class if to.is_object() && !to.shape().has_superclass => {
            if from.role() == Role::Optional && apus_enum_case(value, from) == SOME {
                return false;
            }
            *result.cast() = object::apus_allocate_box(from);
            object::box_value(*result.cast())
        }
        Representation::Error if satisfies(from, to, result.cast()) => {
            *result.cast() = existential::apus_allocate_error(from, *result.cast());
            existential::apus_project_error(*result.cast())
        }
        _ => return false,
    };
    apus_copy(destination, value, from);
    true
}

unsafe fn erase_metatype(result: *mut u8, ty: Ty, to: Ty) -> bool {
    *result.cast() = ty;
    let (mut instance, mut existential) = (ty, to.arguments()[0]);
    while existential.kind() == Kind::ExistentialMetatype {
        if instance.kind() != Kind::Metatype {
            return false;
        }
        (instance, existential) = (instance.arguments()[0], existential.arguments()[0]);
    }
    satisfies(instance, existential, result.add(WORD).cast())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_cast_failed(value: *mut u8, from: Ty, to: Ty, site: *const Site) -> ! {
    let actual = if value.is_null() { from } else { open(value, from).1 };
    let parts: [&[u8]; 5] = [b"Could not cast value of type '", &actual.name(true), b"' to '", &to.name(true), b"'"];
    let message: Vec<u8> = parts.concat();
    crate::trap::fail_at(site, &message)
}
