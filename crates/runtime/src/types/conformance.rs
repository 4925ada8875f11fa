//! Finds witness tables and superclasses.

use super::{LOCK, Ty, list};
use crate::memo::{Memo, mix};
use crate::sync::Guard;
use crate::text::c_bytes;
use alloc::vec::Vec;
use apus_abi::{Kind, ProtocolDescriptor, Representation, Requirement, RequirementKind, TypeDescriptor, WitnessTable};
use core::ptr::null;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

type Protocol = *const ProtocolDescriptor;

struct Tables(Memo<Conformance>);

struct Conformance {
    /// The address of metadata or of a type descriptor.
    owner: usize,
    protocol: Protocol,
    table: *const WitnessTable,
}

/// The program's tables, by descriptor or by the type that they are specialized for.
static DECLARED: Tables = Tables(Memo::new());
static HAS_DECLARED: AtomicBool = AtomicBool::new(false);
/// Answers by type, where the compiler has proved the conditions.
static ASSUMED: Tables = Tables(Memo::new());
/// Answers by type, null included, with the conditions checked.
static CHECKED: Tables = Tables(Memo::new());

/// Stands for the conformance of `any Error` to `Error`, which has no requirements.
static EMPTY_TABLE: [usize; size_of::<WitnessTable>() / 8] = [0; _];

impl Tables {
    #[inline(always)]
    fn get(&self, owner: usize, protocol: Protocol) -> Option<*const WitnessTable> {
        let found =
            self.0.find(Self::hash(owner, protocol), |known| known.owner == owner && known.protocol == protocol);
        found.map(|known| known.table)
    }

    fn set(&self, guard: &Guard, owner: usize, protocol: Protocol, table: *const WitnessTable) {
        self.0.insert(guard, Self::hash(owner, protocol), Conformance { owner, protocol, table });
    }

    #[inline(always)]
    fn hash(owner: usize, protocol: Protocol) -> usize {
        mix(owner, (protocol as usize).rotate_left(19))
    }
}

/// The table that may apply, and the type or superclass that declares it.
fn declared(guard: &Guard, ty: Ty, protocol: Protocol) -> Option<(&'static WitnessTable, Ty)> {
    if !HAS_DECLARED.swap(true, Relaxed) {
        let image = crate::process::image();
        for &table in unsafe { list(image.tables.cast::<&WitnessTable>(), image.table_count) } {
            let owner = if table.specialized_for.is_null() {
                table.descriptor as usize
            } else {
                table.specialized_for as usize
            };
            DECLARED.set(guard, owner, table.protocol, table);
        }
    }
    let found = ty.ancestry().find_map(|owner| {
        let general = || DECLARED.get(core::ptr::from_ref(owner.descriptor()?) as usize, protocol);
        Some((DECLARED.get(owner.address(), protocol).or_else(general)?, owner))
    });
    let is_error = || {
        ty.kind() == Kind::Existential
            && ty.shape().representation == Representation::Error
            && ty.protocols() == [protocol]
    };
    let (table, owner) = found.or_else(|| is_error().then(|| (EMPTY_TABLE.as_ptr().cast(), ty)))?;
    Some((unsafe { &*table }, owner))
}

fn known(guard: &Guard, ty: Ty, protocol: Protocol) -> (&'static WitnessTable, Ty) {
    declared(guard, ty, protocol).unwrap_or_else(|| missing(b"the conformance of ", ty, protocol))
}

#[cold]
fn missing(what: &[u8], ty: Ty, protocol: Protocol) -> ! {
    let mut message = Vec::from(b"Internal error: the program lacks ");
    message.extend(what);
    message.extend(ty.name(true));
    message.extend(b" to ");
    message.extend(unsafe { c_bytes((*protocol).name) });
    crate::trap::fail(&message)
}

pub(super) fn associated_type(guard: &Guard, ty: Ty, protocol: Protocol, index: usize) -> Ty {
    let (table, owner) = known(guard, ty, protocol);
    match unsafe { *table.associated_types.cast::<Option<Ty>>().add(index) } {
        Some(pattern) => pattern.resolve(guard, owner.arguments()),
        None => missing(b"an associated type in the conformance of ", ty, protocol),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_witness_table(ty: Ty, protocol: Protocol) -> *const WitnessTable {
    ASSUMED.get(ty.address(), protocol).unwrap_or_else(|| assume(ty, protocol))
}

#[cold]
fn assume(ty: Ty, protocol: Protocol) -> *const WitnessTable {
    let guard = LOCK.lock();
    let (table, _) = known(&guard, ty, protocol);
    ASSUMED.set(&guard, ty.address(), protocol, table);
    table
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_conformance(ty: Ty, protocol: Protocol) -> *const WitnessTable {
    CHECKED.get(ty.address(), protocol).unwrap_or_else(|| check(ty, protocol))
}

#[cold]
fn check(ty: Ty, protocol: Protocol) -> *const WitnessTable {
    let guard = LOCK.lock();
    let found = declared(&guard, ty, protocol).filter(|(table, owner)| {
        let conditions = unsafe { list(table.requirements, table.requirement_count) };
        !table.specialized_for.is_null()
            || conditions.iter().all(|condition| holds(&guard, condition, owner.arguments()))
    });
    let table = found.map_or(null(), |(table, _)| table);
    CHECKED.set(&guard, ty.address(), protocol, table);
    table
}

fn holds(guard: &Guard, requirement: &Requirement, arguments: &[Ty]) -> bool {
    let pattern = unsafe { Ty::new(requirement.subject) };
    if pattern.kind() == Kind::Expansion {
        let each = Requirement { subject: pattern.arguments()[0].as_ptr().cast(), ..*requirement };
        return pattern.selections(arguments).all(|arguments| holds(guard, &each, &arguments));
    }
    let subject = pattern.resolve(guard, arguments);
    let other = || unsafe { Ty::new(requirement.constraint) }.resolve(guard, arguments);
    match requirement.kind {
        RequirementKind::Conformance => !apus_conformance(subject, requirement.constraint.cast()).is_null(),
        RequirementKind::SameType => subject == other(),
        RequirementKind::Superclass => apus_is_subclass(subject, other()),
        RequirementKind::AnyObject => subject.is_object(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_is_subclass(class: Ty, other: Ty) -> bool {
    class.ancestry().any(|ancestor| ancestor == other)
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_ancestor(class: Ty, descriptor: *const TypeDescriptor) -> Option<Ty> {
    class.ancestry().find(|ancestor| ancestor.record().head == descriptor.cast())
}
