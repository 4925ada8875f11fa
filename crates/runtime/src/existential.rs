//! Existential containers and error boxes.

use crate::object::{self, box_value};
use crate::types::Ty;
use crate::value;
use apus_abi::{ErrorBox, Kind, Object, OpaqueExistential, Representation, WitnessTable};

/// All of an error box's metadata that is ever read.
static ERROR_BOX: unsafe extern "C" fn(*mut ErrorBox) = destroy_error;

unsafe fn parts(existential: *mut OpaqueExistential) -> (Ty, *mut *mut Object) {
    (Ty::new((*existential).metadata), existential.cast())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_allocate_existential(existential: *mut OpaqueExistential, ty: Ty) -> *mut u8 {
    (*existential).metadata = ty.as_ptr();
    if !ty.fits_inline() {
        *existential.cast() = object::apus_allocate_box(ty);
    }
    apus_project_existential(existential)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_project_existential(existential: *mut OpaqueExistential) -> *mut u8 {
    let (ty, boxed) = parts(existential);
    if ty.fits_inline() { existential.cast() } else { box_value(*boxed) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_project_existential_mutable(existential: *mut OpaqueExistential) -> *mut u8 {
    let (ty, boxed) = parts(existential);
    if !ty.fits_inline() && (**boxed).strong != 1 {
        let shared = *boxed;
        value::apus_copy(apus_allocate_existential(existential, ty), box_value(shared), ty);
        object::apus_release(shared);
    }
    apus_project_existential(existential)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_retain_existential(existential: *mut OpaqueExistential) {
    let (ty, boxed) = parts(existential);
    if ty.fits_inline() { value::retain(existential.cast(), ty) } else { object::apus_retain(*boxed) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_release_existential(existential: *mut OpaqueExistential) {
    let (ty, boxed) = parts(existential);
    if ty.fits_inline() { value::apus_destroy(existential.cast(), ty) } else { object::apus_release(*boxed) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_allocate_error(ty: Ty, table: *const WitnessTable) -> *mut ErrorBox {
    let error = object::apus_allocate_object((&raw const ERROR_BOX).cast(), size_of::<ErrorBox>() + ty.size())
        .cast::<ErrorBox>();
    (*error).metadata = ty.as_ptr();
    (*error).table = table;
    error
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_project_error(error: *mut ErrorBox) -> *mut u8 {
    error.add(1).cast()
}

unsafe extern "C" fn destroy_error(error: *mut ErrorBox) {
    value::apus_destroy(apus_project_error(error), Ty::new((*error).metadata));
}

/// The value that an existential holds, however deeply, with an object's or metatype's own type.
#[inline]
pub unsafe fn open(mut value: *mut u8, mut ty: Ty) -> (*mut u8, Ty) {
    loop {
        (value, ty) = match ty.kind() {
            Kind::Existential if ty.shape().representation == Representation::Opaque => {
                (apus_project_existential(value.cast()), parts(value.cast()).0)
            }
            Kind::Existential if ty.shape().representation == Representation::Error => {
                let error = *value.cast::<*mut ErrorBox>();
                (apus_project_error(error), Ty::new((*error).metadata))
            }
            Kind::Existential | Kind::Class => {
                let object = *value.cast::<*mut Object>();
                let class = Ty::of(object);
                if class.kind() != Kind::Box {
                    return (value, class);
                }
                (box_value(object), class.arguments()[0])
            }
            Kind::Metatype | Kind::ExistentialMetatype => {
                return (value, (*value.cast::<Ty>()).wrapped(Kind::Metatype));
            }
            _ => return (value, ty),
        };
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_dynamic_type(value: *mut u8, ty: Ty) -> Ty {
    if matches!(ty.kind(), Kind::Class | Kind::Metatype) { open(value, ty).1 } else { ty }
}

/// What `type(of:)` gives for an existential: the type of the value inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_opened_type(value: *mut u8, ty: Ty) -> Ty {
    open(value, ty).1
}
