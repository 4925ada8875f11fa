//! What the runtime works out about a type on first use: its layout, its fields, and what copying it involves.

use super::{LOCK, Ty};
use crate::sync::Guard;
use alloc::{boxed::Box, vec, vec::Vec};
use apus_abi::{
    BuiltinKind, EnumLayout, EnumTag, Kind, Layout, Object, RecordBuilder, Representation, Role, WORD, function_flags,
};
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{Acquire, Release};

pub struct Details {
    /// For a class, that of an instance.
    pub layout: Layout,
    /// Stored properties, elements or cases.
    pub parts: Vec<Part>,
    pub tag: EnumTag,
    /// What in a value needs counting. Nested structs and tuples are flattened.
    pub steps: Vec<Step>,
}

pub struct Part {
    /// `None` for a case without a payload. It may be incomplete.
    pub ty: Option<Ty>,
    pub offset: usize,
    /// For a case, what its payload needs.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub offset: usize,
    pub operation: Operation,
}

#[derive(Clone, Copy)]
pub enum Operation {
    Strong,
    Weak,
    Existential,
    Enum(Ty),
    FixedArray(Ty),
    /// A noncopyable value with a `deinit`.
    Deinit(Ty),
}

fn only(operation: Operation) -> Vec<Step> {
    vec![Step { offset: 0, operation }]
}

impl Ty {
    #[inline(always)]
    pub fn details(self) -> &'static Details {
        unsafe { self.cached_details().load(Acquire).as_ref() }.unwrap_or_else(|| self.compute_details())
    }

    fn cached_details(self) -> &'static AtomicPtr<Details> {
        unsafe { AtomicPtr::from_ptr((&raw mut (*self.as_ptr()).ty.cache).cast()) }
    }

    /// The layout of a value.
    pub fn layout(self) -> Layout {
        if self.kind() == Kind::Class { Layout::REFERENCE } else { self.details().layout }
    }

    #[inline]
    pub fn steps(self) -> &'static [Step] {
        const REFERENCE: &[Step] = &[Step { offset: 0, operation: Operation::Strong }];
        if self.kind() == Kind::Class { REFERENCE } else { &self.details().steps }
    }

    #[cold]
    fn compute_details(self) -> &'static Details {
        let guard = LOCK.lock();
        let mut details = match self.kind() {
            Kind::Struct | Kind::Class | Kind::Tuple | Kind::Pack => self.record_details(&guard),
            Kind::Enum => self.enum_details(&guard),
            _ => {
                let (layout, steps) = self.leaf();
                Details { layout, parts: Vec::new(), tag: EnumTag::None, steps }
            }
        };
        if self.kind() != Kind::Class && self.descriptor().is_some_and(|descriptor| !descriptor.destroy.is_null()) {
            details.layout.is_trivial = false;
            details.steps = only(Operation::Deinit(self));
        }
        let details = Box::leak(Box::new(details));
        self.cached_details().store(details, Release);
        details
    }

    fn record_details(self, guard: &Guard) -> Details {
        let mut record = match self.kind() {
            Kind::Class if self.role() == Role::Actor => RecordBuilder::instance(Object::ACTOR_SIZE),
            Kind::Class => {
                RecordBuilder::instance(self.superclass().map_or(Object::SIZE, |base| base.details().layout.size))
            }
            _ => RecordBuilder::default(),
        };
        let declared =
            self.declared_fields().iter().map(|field| unsafe { Ty::new(field.ty) }.resolve(guard, self.arguments()));
        let fields: Vec<Ty> = if matches!(self.kind(), Kind::Tuple | Kind::Pack) {
            self.arguments().to_vec()
        } else {
            declared.collect()
        };
        let (mut parts, mut steps) = (Vec::new(), Vec::new());
        for field in fields {
            let offset = record.push(&field.layout());
            parts.push(Part { ty: Some(field), offset, steps: Vec::new() });
            steps.extend(field.steps().iter().map(|step| Step { offset: offset + step.offset, ..*step }));
        }
        Details { layout: record.finish(), parts, tag: EnumTag::None, steps }
    }

    fn enum_details(self, guard: &Guard) -> Details {
        let (mut parts, mut payloads) = (Vec::new(), Vec::new());
        for case in self.declared_fields() {
            let ty = (!case.ty.is_null()).then(|| unsafe { Ty::new(case.ty) }.resolve(guard, self.arguments()));
            let (layout, steps) = match ty {
                Some(_) if case.is_indirect => (Some(Layout::REFERENCE), only(Operation::Strong)),
                Some(ty) => (Some(ty.layout()), ty.steps().to_vec()),
                None => (None, Vec::new()),
            };
            payloads.push(layout);
            parts.push(Part { ty, offset: 0, steps });
        }
        let is_dependent = self.descriptor().is_some_and(|descriptor| descriptor.is_dependent);
        let EnumLayout { layout, tag } = EnumLayout::new(&payloads, is_dependent);
        let steps = match tag {
            _ if layout.is_trivial => Vec::new(),
            // Counting already ignores the small addresses that stand for empty cases.
            EnumTag::Niche { offset, payload_case, .. } if matches!(parts[payload_case].steps[..], [Step { offset: at, operation: Operation::Strong }] if at == offset) => {
                parts[payload_case].steps.clone()
            }
            _ => only(Operation::Enum(self)),
        };
        Details { layout, parts, tag, steps }
    }

    fn leaf(self) -> (Layout, Vec<Step>) {
        let detail = self.record().detail;
        let inner = || self.arguments()[0].layout();
        let (layout, offset, operation) = match self.kind() {
            Kind::Builtin => {
                (unsafe { core::mem::transmute::<u32, BuiltinKind>(detail) }.layout(), 0, Operation::Strong)
            }
            Kind::Function if detail & function_flags::C != 0 => return (Layout::RAW_POINTER, Vec::new()),
            Kind::Function => (Layout::FUNCTION, WORD, Operation::Strong),
            Kind::Metatype => return (Layout::METATYPE, Vec::new()),
            Kind::ExistentialMetatype => return (Layout::existential_metatype(self.protocols().len()), Vec::new()),
            Kind::Existential => {
                let representation = self.shape().representation;
                let is_opaque = representation == Representation::Opaque;
                let operation = if is_opaque { Operation::Existential } else { Operation::Strong };
                (Layout::existential(representation, self.protocols().len()), 0, operation)
            }
            Kind::Weak => (inner().weak(), 0, Operation::Weak),
            Kind::Unowned => (inner(), 0, Operation::Weak),
            Kind::Unmanaged => return (inner().unmanaged(), Vec::new()),
            Kind::Box => (Layout::REFERENCE, 0, Operation::Strong),
            Kind::FixedArray => {
                let (count, element) = self.fixed_array();
                (element.layout().repeated(count), 0, Operation::FixedArray(self))
            }
            _ => return (Layout::EMPTY, Vec::new()),
        };
        (layout, if layout.is_trivial { Vec::new() } else { vec![Step { offset, operation }] })
    }

    /// The count and element type.
    pub fn fixed_array(self) -> (usize, Ty) {
        ((self.arguments()[0].record().head as isize).max(0) as usize, self.arguments()[1])
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_field_offset(ty: Ty, index: usize) -> usize {
    ty.details().parts[index].offset
}
