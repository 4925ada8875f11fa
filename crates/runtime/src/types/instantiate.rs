//! Turns patterns into unique metadata.
//!
//! A record is made in two steps, which lets types refer to themselves. `resolve` gives it an identity. `complete`
//! fills in its size, superclass and arguments, and is called only on types that leave the runtime, so a type like
//! `struct Nest<T> { var next: [Nest<[T]>] }` expands only as far as the program goes.

use super::{LOCK, Ty, conformance, list};
use crate::memo::{Memo, mix};
use crate::sync::Guard;
use alloc::{boxed::Box, vec, vec::Vec};
use apus_abi::{ClassMetadata, Kind, Metadata, Type, TypeDescriptor, WORD};
use core::ffi::c_void;
use core::ptr::{null, null_mut};
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize};

/// In `Type::flags`, until `complete` has finished.
const INCOMPLETE: u8 = 0x80;
/// In `Type::flags`, once `complete` has started.
const COMPLETING: u8 = 0x40;

static TYPES: Memo<Ty> = Memo::new();
static HAS_STATIC_TYPES: AtomicBool = AtomicBool::new(false);
static INSTANCES: Memo<Instance> = Memo::new();

/// A pattern's result for some arguments, of which only those up to the last that it mentions are kept.
struct Instance {
    pattern: Ty,
    arguments: Box<[Ty]>,
    result: Ty,
}

#[derive(PartialEq)]
struct Identity<'a> {
    kind: Kind,
    detail: u32,
    head: *const c_void,
    arguments: &'a [Ty],
}

impl Identity<'_> {
    fn of(ty: Ty) -> Self {
        Identity { kind: ty.kind(), detail: ty.record().detail, head: ty.record().head, arguments: ty.arguments() }
    }

    fn hash(&self) -> usize {
        let start = mix(self.head as usize, (self.detail as usize) << 40 | self.kind as usize);
        self.arguments.iter().fold(start, |hash, argument| mix(hash, argument.address()))
    }

    fn find(&self) -> Option<Ty> {
        TYPES.find(self.hash(), |&ty| Identity::of(ty) == *self).copied()
    }

    fn intern(&self, guard: &Guard) -> Ty {
        if !HAS_STATIC_TYPES.swap(true, Relaxed) {
            let image = crate::process::image();
            for &ty in unsafe { list(image.types.cast::<Ty>(), image.type_count) } {
                TYPES.insert(guard, Identity::of(ty).hash(), ty);
            }
        }
        self.find().unwrap_or_else(|| {
            let ty = unsafe { self.create() };
            TYPES.insert(guard, self.hash(), ty);
            ty
        })
    }

    unsafe fn create(&self) -> Ty {
        let class = (self.kind == Kind::Class).then(|| &*self.head.cast::<TypeDescriptor>());
        let vtable = class.map_or(&[][..], |class| list(class.vtable, class.vtable_count));
        let record =
            vec![0usize; size_of::<ClassMetadata>() / WORD + vtable.len()].leak().as_mut_ptr().cast::<ClassMetadata>();
        (&raw mut (*record).vtable).cast::<*const c_void>().copy_from(vtable.as_ptr(), vtable.len());
        (*record).metadata.ty = Type {
            destroy: match class {
                Some(class) => core::mem::transmute::<*const c_void, Option<unsafe extern "C" fn(_)>>(class.destroy),
                None => (self.kind == Kind::Box).then_some(crate::object::apus_destroy_box as _),
            },
            kind: self.kind,
            flags: INCOMPLETE,
            argument_count: self.arguments.len() as u16,
            detail: self.detail,
            head: self.head,
            arguments: self.arguments.to_vec().leak().as_ptr().cast(),
            cache: null_mut(),
        };
        Ty::new(record)
    }
}

impl Ty {
    fn is_pattern(self) -> bool {
        self.record().flags & Type::PATTERN != 0
    }

    /// The type that this pattern stands for. It may be incomplete.
    pub(super) fn resolve(self, guard: &Guard, arguments: &[Ty]) -> Ty {
        if !self.is_pattern() {
            return self;
        }
        let Type { kind, detail, head, .. } = *self.record();
        let mut parts: Vec<Ty> = Vec::with_capacity(self.arguments().len());
        for part in self.arguments() {
            match part.kind() {
                Kind::Expansion => parts.extend(part.expand(guard, arguments)),
                _ => parts.push(part.resolve(guard, arguments)),
            }
        }
        match kind {
            Kind::Parameter => arguments[detail as usize].selected(),
            Kind::Tuple if parts.len() == 1 && self.arguments().iter().any(|part| part.kind() == Kind::Expansion) => {
                parts[0]
            }
            Kind::Member => conformance::associated_type(guard, parts[0], head.cast(), detail as usize),
            _ => Identity { kind, detail, head, arguments: &parts }.intern(guard),
        }
    }

    /// The same pack with another element selected. It may be incomplete.
    pub(super) fn selecting(self, position: usize) -> Ty {
        let identity = Identity { detail: position as u32 + 1, ..Identity::of(self) };
        identity.find().unwrap_or_else(|| identity.intern(&LOCK.lock()))
    }

    /// The box or metatype of this type.
    pub fn wrapped(self, kind: Kind) -> Ty {
        let identity = Identity { kind, detail: 0, head: null(), arguments: &[self] };
        identity.find().unwrap_or_else(|| identity.intern(&LOCK.lock())).complete()
    }

    fn flags(self) -> &'static AtomicU8 {
        unsafe { AtomicU8::from_ptr(&raw mut (*self.as_ptr()).ty.flags) }
    }

    #[inline]
    pub fn complete(self) -> Ty {
        if self.flags().load(Acquire) & INCOMPLETE != 0 {
            unsafe { self.fill_in() };
        }
        self
    }

    #[cold]
    unsafe fn fill_in(self) {
        let guard = LOCK.lock();
        if self.flags().fetch_or(COMPLETING, Relaxed) & COMPLETING != 0 {
            return;
        }
        let layout = self.layout();
        let Metadata { size, stride, alignment, .. } = &mut *self.as_ptr();
        (*size, *stride, *alignment) = (layout.size, layout.stride(), layout.alignment);
        if let Some(descriptor) = self.descriptor().filter(|descriptor| !descriptor.superclass.is_null()) {
            let superclass = Ty::new(descriptor.superclass).resolve(&guard, self.arguments());
            (*self.as_ptr().cast::<ClassMetadata>()).superclass = superclass.as_ptr().cast();
            superclass.complete();
        }
        self.arguments().iter().for_each(|argument| _ = argument.complete());
        self.flags().store(if layout.is_trivial { COMPLETING | Type::TRIVIAL } else { COMPLETING }, Release);
    }

    /// One more than the highest parameter that a pattern mentions.
    fn parameter_count(self) -> usize {
        match self.kind() {
            _ if !self.is_pattern() => 0,
            Kind::Parameter => self.record().detail as usize + 1,
            _ => self.arguments().iter().map(|part| part.parameter_count()).max().unwrap_or(0),
        }
    }

    /// A pattern's `cache` is the address of its latest `Instance`.
    fn latest(self) -> &'static AtomicUsize {
        unsafe { AtomicUsize::from_ptr((&raw mut (*self.as_ptr()).ty.cache).cast()) }
    }
}

impl Instance {
    #[inline(always)]
    unsafe fn serves(&self, arguments: *const Ty) -> bool {
        self.arguments.iter().enumerate().all(|(index, &argument)| argument == *arguments.add(index))
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_instantiate(pattern: Ty, arguments: *const Ty) -> Ty {
    if !pattern.is_pattern() {
        return pattern;
    }
    match (pattern.latest().load(Acquire) as *const Instance).as_ref() {
        Some(latest) if latest.serves(arguments) => latest.result,
        Some(latest) => find_instance(pattern, list(arguments, latest.arguments.len())),
        None => find_instance(pattern, list(arguments, pattern.parameter_count())),
    }
}

#[inline(never)]
unsafe fn find_instance(pattern: Ty, arguments: &[Ty]) -> Ty {
    let hash = arguments.iter().fold(mix(0, pattern.address()), |hash, argument| mix(hash, argument.address()));
    if let Some(instance) = INSTANCES.find(hash, |known| known.pattern == pattern && known.serves(arguments.as_ptr())) {
        pattern.latest().store(core::ptr::from_ref(instance) as usize, Release);
        return instance.result;
    }
    let guard = LOCK.lock();
    let result = pattern.resolve(&guard, arguments).complete();
    INSTANCES.insert(&guard, hash, Instance { pattern, arguments: arguments.into(), result });
    result
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_metatype(ty: Ty) -> Ty {
    ty.wrapped(Kind::Metatype)
}
