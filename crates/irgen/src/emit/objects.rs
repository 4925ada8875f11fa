//! Class instances, boxes and uncounted references.

use std::mem::offset_of;

use apus_abi::{Entry, Object, ThreadState, WORD};
use apus_machine::Value;
use apus_types::{DeclId, GenericSignature, Ty, TyKind};
use smallvec::smallvec;

use super::{Count, Emitter, Odds, Val};
use crate::convention::{Abi, Passing};
use crate::declarations;
use crate::layout::{Counting, Guard};
use crate::unit::ledger::{Event, Residence};
use crate::unit::{Helper, Region};

/// Where the contents of a box or closure context start. No type needs more alignment than this gives.
pub const TAIL_OFFSET: u64 = Object::SIZE as u64;

/// What the optimizer knows of a new object.
#[derive(Clone, Copy)]
pub enum Placement {
    Anywhere,
    /// It never reaches another thread.
    Confined,
    /// It also dies before the function returns, and so may have this slot if that is free and large enough.
    Slot {
        address: Value,
        capacity: Value,
    },
}

impl Emitter<'_, '_> {
    /// A new object with a count of one.
    pub fn allocate(&mut self, metadata: Value, size: Value) -> Value {
        self.note(Event::Allocation(match self.stack.placement {
            Placement::Anywhere => Residence::Heap,
            Placement::Confined => Residence::Confined,
            Placement::Slot { .. } => Residence::Stack,
        }));
        let (address, capacity) = match std::mem::replace(&mut self.stack.placement, Placement::Anywhere) {
            Placement::Anywhere => return self.allocate_on_heap(metadata, size, 0),
            Placement::Confined => return self.allocate_on_heap(metadata, size, Object::CONFINED),
            Placement::Slot { address, capacity } => (address, capacity),
        };
        let count = self.b.load(self.module.integer(32), self.b.offset(address, offset_of!(Object, strong) as u64), 8);
        let count = self.tagged(count, Region::Counts);
        let is_unfit = self.b.or(self.b.below(capacity, size), self.b.is_nonzero(count));
        let on_heap = |e: &mut Self| smallvec![e.allocate_on_heap(metadata, size, Object::CONFINED)];
        self.choose(is_unfit, Odds::Rare, on_heap, |e| {
            e.set_header(address, metadata, Object::STACK_COUNTS | u64::from(Object::CONFINED) << 32);
            smallvec![address]
        })[0]
    }

    /// Calls an entry that finds out for itself how much to allocate.
    pub(super) fn allocate_in_runtime(&mut self, entry: Entry, arguments: &[Value]) -> Value {
        self.note(Event::Allocation(Residence::Heap));
        self.runtime(entry, arguments)
    }

    /// A slot for `Placement::Slot`.
    pub fn reserve_object(&mut self, size: Value) -> Value {
        let slot = self.dynamic_slot(size);
        self.set_counts(slot, 0);
        slot
    }

    fn allocate_on_heap(&mut self, metadata: Value, size: Value, flags: u32) -> Value {
        let size_class = size.as_integer().map_or(0, |size| Object::size_class(size as usize));
        if size_class == 0 || !self.inlines_runtime() {
            let object = self.runtime(Entry::AllocateObject, &[metadata, size]);
            if flags != 0 {
                let (address, state) = self.object_state(object);
                self.tagged(
                    self.b.store(self.b.or(state, self.module.int(32, flags.into())), address, 4),
                    Region::Counts,
                );
            }
            return object;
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
        self.set_header(object, metadata, Object::new_counts(size_class) | u64::from(flags) << 32);
        object
    }

    fn set_header(&mut self, object: Value, metadata: Value, counts: u64) {
        self.tagged(self.store_word(metadata, object, offset_of!(Object, metadata)), Region::Class);
        self.set_counts(object, counts);
    }

    /// The address of an object's flags, and their value.
    pub(super) fn object_state(&mut self, object: Value) -> (Value, Value) {
        let address = self.b.offset(object, offset_of!(Object, state) as u64);
        (address, self.tagged(self.b.load(self.module.integer(32), address, 4), Region::Counts))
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

    /// The size of an instance of exactly this class.
    pub fn instance_size(&mut self, class: Ty) -> Value {
        match class.nominal_decl().and_then(|decl| self.unit.layouts.instance(self.typing, class, decl).size) {
            Some(size) => self.module.word(size),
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
        let is_actor = declarations::is_actor(self.unit.cx, class);
        if is_actor {
            self.stack.placement = Placement::Anywhere;
        }
        let object = match exact {
            Some(exact) => {
                let size = self.instance_size(exact);
                self.allocate(metadata, size)
            }
            None => self.allocate_in_runtime(Entry::AllocateInstance, &[metadata]),
        };
        if is_actor {
            (Object::SIZE..Object::ACTOR_SIZE)
                .step_by(WORD)
                .for_each(|offset| _ = self.store_word(self.module.null(), object, offset));
        }
        object
    }

    pub fn property_address(&mut self, object: Value, object_type: Ty, property: DeclId) -> Value {
        let (class, owner) = declarations::property_owner(self.typing, object_type, property);
        let instance = self.unit.layouts.instance(self.typing, class, owner);
        let offset = match instance.properties.get(&property) {
            Some(&(offset, _)) => self.module.word(offset),
            None => {
                let index = self.unit.cx.stored_properties(owner).iter().position(|&stored| stored == property);
                self.field_offset(class, index.expect("the property is stored"))
            }
        };
        self.b.advance(object, offset)
    }

    /// A box whose value is not yet set.
    pub fn allocate_box(&mut self, content: Ty) -> Value {
        let Some(layout) = self.layout(content) else {
            let metadata = self.metadata(content);
            return self.allocate_in_runtime(Entry::AllocateBox, &[metadata]);
        };
        let destroy = (layout.counting != Counting::Trivial).then(|| {
            let typing = self.typing;
            let name = || format!("destroy box of {}", apus_sil::print_type(typing, content));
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
