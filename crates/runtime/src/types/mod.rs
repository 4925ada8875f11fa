//! Types at run time: one record for each, made on demand from patterns.

mod conformance;
mod details;
mod instantiate;
mod name;
mod packs;

pub use conformance::{apus_conformance, apus_is_subclass};
pub use details::{Operation, Step};
pub use instantiate::apus_instantiate;

use crate::sync::Lock;
use apus_abi::{
    ClassMetadata, ExistentialShape, Field, Kind, Metadata, Object, ProtocolDescriptor, Representation, Role, Type,
    TypeDescriptor,
};
use core::ptr::NonNull;

/// Held while any record is made or any table of them grows.
static LOCK: Lock = Lock::new();

/// Metadata or a pattern. Both are immortal.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ty(NonNull<Metadata>);

/// A slice from a record, whose pointer may be null when it is empty.
pub unsafe fn list<T>(start: *const T, count: usize) -> &'static [T] {
    if count == 0 { &[] } else { core::slice::from_raw_parts(start, count) }
}

impl Ty {
    pub unsafe fn new<T>(record: *const T) -> Self {
        Self(NonNull::new_unchecked(record.cast_mut().cast()))
    }

    pub unsafe fn of(object: *const Object) -> Self {
        Self::new((*object).metadata)
    }

    pub fn as_ptr(self) -> *mut Metadata {
        self.0.as_ptr()
    }

    pub fn address(self) -> usize {
        self.as_ptr() as usize
    }

    pub fn record(self) -> &'static Type {
        unsafe { self.0.cast().as_ref() }
    }

    pub fn kind(self) -> Kind {
        self.record().kind
    }

    pub fn arguments(self) -> &'static [Ty] {
        unsafe { list(self.record().arguments.cast(), self.record().argument_count.into()) }
    }

    pub fn is_trivial(self) -> bool {
        self.record().flags & Type::TRIVIAL != 0
    }

    pub fn size(self) -> usize {
        unsafe { (*self.as_ptr()).size }
    }

    pub fn fits_inline(self) -> bool {
        apus_abi::Layout::fits_buffer(self.size(), unsafe { (*self.as_ptr()).alignment })
    }

    pub fn descriptor(self) -> Option<&'static TypeDescriptor> {
        matches!(self.kind(), Kind::Struct | Kind::Enum | Kind::Class).then(|| unsafe { &*self.record().head.cast() })
    }

    pub fn role(self) -> Role {
        self.descriptor().map_or(Role::Ordinary, |descriptor| descriptor.role)
    }

    /// The stored properties or cases that a struct, enum or class declares.
    pub fn declared_fields(self) -> &'static [Field] {
        self.descriptor().map_or(&[], |descriptor| unsafe { list(descriptor.fields, descriptor.field_count as usize) })
    }

    pub fn superclass(self) -> Option<Ty> {
        if self.kind() != Kind::Class {
            return None;
        }
        let superclass = unsafe { (*self.complete().as_ptr().cast::<ClassMetadata>()).superclass };
        NonNull::new(superclass.cast_mut().cast()).map(Self)
    }

    /// This type, then its superclasses.
    pub fn ancestry(self) -> impl Iterator<Item = Ty> {
        core::iter::successors(Some(self), |class| class.superclass())
    }

    /// The shape of an existential, or of the one whose metatype this is.
    pub fn shape(self) -> &'static ExistentialShape {
        match self.kind() {
            Kind::ExistentialMetatype => self.arguments()[0].shape(),
            _ => unsafe { &*self.record().head.cast() },
        }
    }

    pub fn protocols(self) -> &'static [*const ProtocolDescriptor] {
        unsafe { list(self.shape().protocols, self.shape().protocol_count.into()) }
    }

    /// Whether values are single references to objects.
    pub fn is_object(self) -> bool {
        match self.kind() {
            Kind::Existential => self.shape().representation == Representation::Class && self.protocols().is_empty(),
            kind => kind == Kind::Class,
        }
    }

    pub fn is_uninhabited(self) -> bool {
        self.kind() == Kind::Enum && self.declared_fields().is_empty()
    }

    /// A tuple's label for an element, which may be empty.
    pub fn label(self, index: usize) -> &'static [u8] {
        let labels = unsafe { crate::text::c_bytes(self.record().head.cast()) };
        labels.split(|&byte| byte == b':').nth(index).unwrap_or_default()
    }
}
