//! Class instances, boxes and uncounted references.

use std::mem::offset_of;

use apus_abi::{Entry, Object, RecordBuilder, ThreadState, WORD};
use apus_types::{DeclId, GenericSignature, Ty, TyKind};
use smallvec::smallvec;

use super::{Count, Emitter, Odds, Val};
use crate::convention::{Abi, Passing};
use crate::declarations;
use crate::layout::{Counting, Guard};
use crate::llvm::Value;
use crate::unit::{Helper, Region};

/// Where the contents of a box or closure context start. No type needs more alignment than this gives.
pub const TAIL_OFFSET: u64 = Object::SIZE as u64;

impl Emitter<'_, '_> {
    /// A new object with a count of one.
    pub fn allocate(&mut self, metadata: Value, size: Value) -> Value {
        let size_class = size.as_integer().map_or(0, |size| Object::size_class(size as usize));
        if size_class == 0 || !self.inlines_runtime() {
            return self.runtime(Entry::AllocateObject, &[metadata, size]);
        }
        let (thread, list) = (self.thread(), offset_of!(ThreadState, free_lists) + size_class * WORD);
        let free = self.tagged(self.load_pointer(thread, list), Region::Thread);
        let refill = |e: &mut Self| {
            let object = e.runtime(Entry::AllocateObject, &[metadata, size]);
            smallvec![e.tagged(object, Region::Thread)]
        };
        let object = self.choose(self.b.is_zero(free), Odds::Rare, refill, |e| {
            let next = e.tagged(e.load_pointer(free, 0), Region::Class);
            e.tagged(e.store_word(next, thread, list), Region::Thread);
            smallvec![free]
        })[0];
        self.tagged(self.store_word(metadata, object, offset_of!(Object, metadata)), Region::Class);
        self.set_counts(object, Object::new_counts(size_class));
        object
    }

    pub fn set_counts(&mut self, object: Value, counts: u64) {
        for (half, offset) in [(counts, offset_of!(Object, strong)), (counts >> 32, offset_of!(Object, state))] {
            self.tagged(
                self.b.store(self.module.int(32, half), self.b.offset(object, offset as u64), 4),
                Region::Counts,
            );
        }
    }

    pub fn class_of(&mut self, object: Value) -> Value {
        self.tagged(self.load_pointer(object, offset_of!(Object, metadata)), Region::Class)
    }

    /// The header and stored properties of a class and its superclasses, if all have fixed layouts.
    fn instance_record(&self, class: Option<Ty>) -> Option<RecordBuilder> {
        let Some(class) = class else { return Some(RecordBuilder::instance(Object::SIZE)) };
        let mut record = self.instance_record(declarations::superclass(self.typing, class))?;
        self.last_offset(&mut record, &declarations::own_property_types(self.typing, class))?;
        Some(record)
    }

    /// The size of an instance of exactly this class.
    pub fn instance_size(&mut self, class: Ty) -> Value {
        match class.nominal_decl().and_then(|_| self.instance_record(Some(class))) {
            Some(record) => self.module.word(record.finish().size as u64),
            None => {
                let metadata = self.metadata(class);
                self.runtime(Entry::InstanceSize, &[metadata])
            }
        }
    }

    pub fn allocate_instance(&mut self, metatype: &Val, class: Ty) -> Value {
        let exact = match *metatype {
            Val::Metatype(exact) => Some(exact),
            _ => declarations::is_final_class(self.unit.cx, class).then_some(class),
        };
        let metadata = self.first(metatype);
        match exact {
            Some(exact) => {
                let size = self.instance_size(exact);
                self.allocate(metadata, size)
            }
            None => self.runtime(Entry::AllocateInstance, &[metadata]),
        }
    }

    pub fn property_address(&mut self, object: Value, object_type: Ty, property: DeclId) -> Value {
        let (class, index) = declarations::property_position(self.typing, object_type, property);
        let known = self.instance_record(declarations::superclass(self.typing, class)).and_then(|mut record| {
            self.last_offset(&mut record, &declarations::own_property_types(self.typing, class)[..=index])
        });
        let offset = match known {
            Some(offset) => self.module.word(offset),
            None => self.field_offset(class, index),
        };
        self.b.advance(object, offset)
    }

    /// A box whose value is not yet set.
    pub fn allocate_box(&mut self, content: Ty) -> Value {
        let Some(layout) = self.layout(content) else {
            let metadata = self.metadata(content);
            return self.runtime(Entry::AllocateBox, &[metadata]);
        };
        let destroy = (layout.counting != Counting::Trivial).then(|| {
            let typing = self.typing;
            let name = || format!("destroy box of {}", declarations::type_name(typing, content));
            let helper = Helper::DestroyBox(std::ptr::from_ref(layout).addr());
            self.destructor(helper, name, GenericSignature::EMPTY, |e, object| {
                e.count(Count::Release, &Val::Memory(e.b.offset(object, TAIL_OFFSET)), layout);
            })
        });
        let metadata = self.unit.cell_metadata(destroy);
        self.allocate(metadata, self.module.word(TAIL_OFFSET + layout.size()))
    }

    /// A function that the runtime calls to destroy the contents of an object.
    pub(super) fn destructor(
        &mut self,
        helper: Helper,
        name: impl FnOnce() -> String,
        generics: GenericSignature,
        body: impl FnOnce(&mut Emitter<'_, '_>, Value),
    ) -> Value {
        let abi = Abi::procedure(&self.unit.layouts, self.typing, vec![Passing::ADDRESS]).for_c();
        self.unit.adaptor(helper, name, &abi, generics, |e, incoming| {
            body(e, incoming.args[0].address());
            e.b.return_values(&[]);
        })
    }

    /// A weak, unowned or unmanaged reference to the same object as a strong one.
    pub fn weaken(&mut self, reference: &Val, storage: Ty) -> Val {
        let layout = self.fixed(storage);
        let weak = Val::Scalars(layout, self.scalars(reference, layout));
        self.count(Count::Retain, &weak, layout);
        weak
    }

    pub fn strengthen(&mut self, val: &Val, storage: Ty, reference: Ty) -> Val {
        let layout = self.fixed(reference);
        let mut words = self.scalars(val, layout);
        match storage.kind() {
            TyKind::Weak(_) => words[0] = self.runtime(Entry::WeakLoad, &[words[0]]),
            TyKind::Unowned(_) => {
                let site = self.site(None);
                words[0] = self.runtime(Entry::UnownedLoad, &[words[0], site]);
            }
            _ => self.count_object(Count::Retain, words[0], Guard::Null),
        }
        Val::Scalars(layout, words)
    }
}
