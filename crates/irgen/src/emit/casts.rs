//! `as?` and `as!`. A cast of a reference to a class is inline; the runtime does the rest.

use apus_abi::{Entry, Representation};
use apus_machine::Value;
use apus_sil::optional::{NONE, SOME};
use apus_types::Ty;
use smallvec::smallvec;

use super::{Count, Emitter, Odds, Val};
use crate::declarations;
use crate::layout::Guard;

impl Emitter<'_, '_> {
    /// Gives an owned `optional` of the target type.
    pub fn checked_cast(&mut self, val: &Val, source: Ty, optional: Ty) -> Val {
        let target = optional.optional_payload().expect("a checked cast gives an optional");
        if let Some((object, succeeded)) = self.cast_reference(val, source, target) {
            let result = self.b.select(succeeded, object, self.module.null());
            self.count_object(Count::Retain, result, Guard::Null);
            return Val::one(self.fixed(optional), result);
        }
        let slot = self.slot(optional);
        let succeeded = self.cast_into(slot, val, source, target);
        let mark = |case| {
            move |e: &mut Self| {
                e.set_case(slot, optional, case);
                smallvec![]
            }
        };
        self.choose(succeeded, Odds::Even, mark(SOME), mark(NONE));
        Val::Memory(slot)
    }

    pub fn forced_cast(&mut self, val: &Val, source: Ty, target: Ty) -> Val {
        let (result, succeeded) = match self.cast_reference(val, source, target) {
            Some((object, succeeded)) => {
                self.count_object(Count::Retain, object, Guard::None);
                (Val::one(self.fixed(target), object), succeeded)
            }
            None => {
                let slot = self.slot(target);
                (Val::Memory(slot), self.cast_into(slot, val, source, target))
            }
        };
        self.when(self.b.not(succeeded), Odds::Rare, |e| {
            let arguments = [e.spill(val), e.metadata(source), e.metadata(target), e.site(None)];
            e.runtime(Entry::CastFailed, &arguments);
            e.b.unreachable();
        });
        result
    }

    /// The object, and whether it is a `target`. None unless this is a cast from a reference to a class.
    fn cast_reference(&mut self, val: &Val, source: Ty, target: Ty) -> Option<(Value, Value)> {
        let cx = self.unit.cx;
        let is_class_existential = source.as_existential().is_some()
            && declarations::representation(self.typing, source) == Representation::Class;
        if !(declarations::is_class(cx, target) && (declarations::is_class(cx, source) || is_class_existential)) {
            return None;
        }
        // Foundation's classes also stand for boxed values, which only the runtime can tell.
        if cx.library_decl("_Bridged").is_some_and(|bridged| cx.conforms(target, bridged, self.typing.generics)) {
            return None;
        }
        let object = self.first(val);
        let (class, wanted) = (self.class_of(object), self.metadata(target));
        let succeeded = match declarations::is_final_class(cx, target) {
            true => self.b.equal(class, wanted),
            false => self.runtime(Entry::IsSubclass, &[class, wanted]),
        };
        Some((object, succeeded))
    }

    fn cast_into(&mut self, slot: Value, val: &Val, source: Ty, target: Ty) -> Value {
        self.unit.note_cast(target);
        let arguments = [slot, self.spill(val), self.metadata(source), self.metadata(target)];
        self.runtime(Entry::Cast, &arguments)
    }
}
