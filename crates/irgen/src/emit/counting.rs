//! Copying and destroying. A copy is the same bits and one more count of each reference among them.

use std::mem::offset_of;

use apus_abi::{Entry, Object, symbol};
use apus_machine::{IntPredicate, Linkage, Value};
use apus_sil::Callee;
use apus_types::{GenericSignature, Ty};
use smallvec::smallvec;

use super::{Access, Arms, Emitter, Odds, Outputs, Val};
use crate::convention::{Abi, Passing};
use crate::declarations;
use crate::layout::{Counting, Guard, Layout, Shape, tag_scalar};
use crate::unit::ledger::Event;
use crate::unit::{Helper, Region};

/// Copying no more bytes than this is not worth a mention.
const CHEAP_COPY: u64 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Retain,
    Release,
}

impl Count {
    fn pick<T>(self, retain: T, release: T) -> T {
        if self == Count::Retain { retain } else { release }
    }
}

impl Emitter<'_, '_> {
    pub fn copy(&mut self, val: &Val, ty: Ty) -> Val {
        let Some(layout) = self.layout(ty) else {
            let (slot, metadata) = (self.slot(ty), self.metadata(ty));
            self.note(Event::Copy { bytes: None });
            self.runtime(Entry::Copy, &[slot, val.address(), metadata]);
            return Val::Memory(slot);
        };
        if layout.size() > CHEAP_COPY {
            self.note(Event::Copy { bytes: Some(layout.size()) });
        }
        let copy = self.detach(val.clone(), ty);
        self.count(Count::Retain, &copy, layout);
        copy
    }

    pub fn destroy(&mut self, val: &Val, ty: Ty) {
        match self.layout(ty) {
            Some(layout) => self.count(Count::Release, val, layout),
            None => {
                let metadata = self.metadata(ty);
                self.runtime(Entry::Destroy, &[val.address(), metadata]);
            }
        }
    }

    /// Counts every reference in a value: inline when they are few, and otherwise in a function for the type.
    pub fn count(&mut self, count: Count, val: &Val, layout: Layout) {
        if count == Count::Retain && !matches!(layout.counting, Counting::Trivial | Counting::Strong { .. }) {
            self.note(Event::Retain);
        }
        let most_inline = if self.optimizes() { 2 } else { 1 };
        if !matches!(layout.counting, Counting::Payload | Counting::Elements)
            && layout.counting.operations() <= most_inline
        {
            return self.count_inline(count, val, layout);
        }
        let abi = Abi::procedure(&self.unit.layouts, self.typing, vec![Passing::of(Some(layout))]);
        let helper = Helper::CountValue(count, std::ptr::from_ref(layout).addr());
        let verb = count.pick("retain", "release");
        let typing = self.typing;
        let name = || format!("{verb} {}", apus_sil::print_type(typing, layout.ty));
        let outlined = self.unit.adaptor(helper, name, &abi, GenericSignature::EMPTY, |e, incoming| {
            e.count_inline(count, &incoming.args[0], layout);
            e.b.return_values(&[]);
        });
        self.call(outlined, &abi, std::slice::from_ref(val), &[], Outputs::default());
    }

    fn count_inline(&mut self, count: Count, val: &Val, layout: Layout) {
        match layout.counting {
            Counting::Trivial => {}
            Counting::Strong { offset, guard } => {
                let object = self.word_at(val, offset);
                self.count_object(count, object, guard);
            }
            Counting::Weak => {
                let object = self.word_at(val, 0);
                if !object.is_zero() {
                    self.runtime(count.pick(Entry::WeakRetain, Entry::WeakRelease), &[object]);
                }
            }
            Counting::OpaqueExistential => {
                let existential = val.address();
                let needs_counting = self.may_hold_references(existential);
                let entry = count.pick(Entry::RetainExistential, Entry::ReleaseExistential);
                self.when(needs_counting, Odds::Even, |e| _ = e.runtime(entry, &[existential]));
            }
            Counting::Fields { .. } => {
                for &field in layout.fields().iter().filter(|field| field.layout.counting != Counting::Trivial) {
                    self.count(count, &self.fixed_field(val, field), field.layout);
                }
            }
            Counting::Payload => self.count_payload(count, val, layout),
            Counting::Elements => self.count_elements(count, val, layout),
            Counting::Deinit if count == Count::Retain => self.trap("a noncopyable value was copied"),
            Counting::Deinit => {
                let (decl, arguments) = layout.ty.as_nominal().expect("only a nominal type has a deinitializer");
                let deinitializer = declarations::value_deinitializer(self.unit.cx, decl).expect("the layout says so");
                self.apply_for_effect(&Callee::Function(deinitializer.into(), arguments), val);
            }
        }
    }

    fn count_elements(&mut self, count: Count, val: &Val, layout: Layout) {
        let Shape::Row { count: length, element } = layout.shape else { panic!("only a fixed array has elements") };
        let (start, next, done) = (self.b.block(), self.b.next_block(), self.b.next_block());
        let stride = element.abi.stride() as u64;
        self.b.jump(next);
        self.conditionally(next, |e| {
            let offset = e.b.phi(e.module.integer(64));
            e.count(count, &Val::Memory(e.b.advance(val.address(), offset)), element);
            let following = e.b.add(offset, e.module.word(stride));
            e.b.add_incoming(offset, e.module.word(0), start);
            e.b.add_incoming(offset, following, e.b.block());
            e.b.branch(e.b.below(following, e.module.word(stride * length as u64)), next, done);
        });
        self.b.enter(done);
    }

    fn count_payload(&mut self, count: Count, val: &Val, layout: Layout) {
        let done = self.b.next_block();
        let payloads = layout.cases().1;
        // Cases with the same payload share their code, unless the tag lies inside it.
        let mut arms = indexmap::IndexMap::new();
        let mut listed = Vec::new();
        for (case, payload) in payloads.iter().enumerate() {
            let Some(payload) = payload.filter(|payload| payload.counting != Counting::Trivial) else { continue };
            let is_marked = tag_scalar(layout.cases().0).is_some_and(|tag| tag.offset < payload.size());
            let key = (payload.ty, is_marked.then_some(case));
            listed.push((case, arms.entry(key).or_insert_with(|| (self.b.next_block(), case, payload)).0));
        }
        let rest = (listed.len() < payloads.len()).then_some(done);
        self.switch_fixed(val, layout, Arms { listed: &listed, rest }, Access::default());
        for (code, case, payload) in arms.into_values() {
            self.conditionally(code, |e| {
                let val = e.fixed_payload(val, layout, case);
                e.count(count, &val, payload);
                e.b.jump(done);
            });
        }
        self.b.enter(done);
    }

    pub fn count_object(&mut self, count: Count, object: Value, guard: Guard) {
        if object.is_zero() || object.is_undefined() {
            return;
        }
        if count == Count::Retain {
            self.note(Event::Retain);
        }
        let callee = match self.inlines_runtime() {
            true => self.unit.counter(count, guard),
            false => self.unit.runtime(count.pick(Entry::Retain, Entry::Release)),
        };
        self.b.call(callee, &[object]);
    }

    /// The body of the inline retain or release. A program that cannot start a thread never counts atomically.
    pub fn define_counter(&mut self, count: Count, guard: Guard, may_start_threads: bool) {
        let object = self.function.parameter(0);
        let is_object = self.is_object(object, guard);
        self.when(is_object, Odds::Even, |e| {
            let is_shared = if may_start_threads { e.is_shared(object) } else { e.module.int(1, 0) };
            let atomically = |e: &mut Self| {
                e.runtime(count.pick(Entry::Retain, Entry::Release), &[object]);
                smallvec![]
            };
            e.choose(is_shared, Odds::Seldom, atomically, |e| {
                e.count_plainly(count, object);
                smallvec![]
            });
        });
        self.b.return_values(&[]);
    }

    /// Whether another thread may be counting the object too.
    fn is_shared(&mut self, object: Value) -> Value {
        let flag = self.unit.runtime_global(symbol::SINGLE_THREADED);
        self.module.set_linkage(flag, Linkage::External);
        let single = self.tagged(self.b.load(self.module.integer(8), flag, 1), Region::Thread);
        let is_unconfined = |e: &mut Self| {
            let state = e.object_state(object).1;
            smallvec![e.b.is_zero(e.b.and(state, e.module.int(32, Object::CONFINED.into())))]
        };
        self.choose(self.b.is_zero(single), Odds::Even, is_unconfined, |e| smallvec![e.module.int(1, 0)])[0]
    }

    fn count_plainly(&mut self, count: Count, object: Value) {
        let one = self.module.int(32, 1);
        let (address, old) = self.strong_count(object);
        let new = if count == Count::Retain { self.b.add(old, one) } else { self.b.sub(old, one) };
        self.tagged(self.b.store(new, address, 8), Region::Counts);
        if count == Count::Release {
            self.when(self.b.is_zero(new), Odds::Seldom, |e| _ = e.runtime(Entry::DestroyObject, &[object]));
        }
    }

    /// The count and its address. Knowing that it is not zero lets LLVM cancel a retain against a release.
    fn strong_count(&mut self, object: Value) -> (Value, Value) {
        let address = self.b.offset(object, offset_of!(Object, strong) as u64);
        let count = self.tagged(self.b.load(self.module.integer(32), address, 8), Region::Counts);
        if self.optimizes() {
            self.module.set_range(count, 1, u32::MAX.into());
        }
        (address, count)
    }

    fn is_object(&self, word: Value, guard: Guard) -> Value {
        match guard {
            Guard::None => self.module.int(1, 1),
            Guard::Null => self.b.is_nonzero(word),
            Guard::Data => {
                let number = self.b.reinterpret(word, self.module.integer(64));
                self.b.compare(
                    IntPredicate::GreaterOrEqual,
                    number,
                    self.module.word(apus_abi::Layout::REFERENCE.niche.count),
                )
            }
        }
    }

    /// Whether the reference at `address` is the only strong one to its object.
    pub fn is_unique(&mut self, address: Value, ty: Ty, access: Access) -> Value {
        let (offset, guard) = match self.layout(ty).map(|layout| layout.counting) {
            Some(Counting::Strong { offset, guard }) => (offset, guard),
            _ => (0, Guard::Data),
        };
        let object = self.tag(self.load_pointer(address, offset as usize), access.tag);
        let compare = |e: &mut Self| {
            let count = e.strong_count(object).1;
            smallvec![e.b.equal(count, e.module.int(32, 1))]
        };
        self.choose(self.is_object(object, guard), Odds::Even, compare, |e| smallvec![e.module.int(1, 0)])[0]
    }
}
