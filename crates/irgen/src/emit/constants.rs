//! Objects that are laid out in the executable.

use std::mem::offset_of;

use apus_abi::{Object, RecordBuilder};
use apus_machine::Value;
use apus_types::Ty;

use super::{Access, Count, Emitter, Val};
use crate::layout::{Guard, Scalar, ScalarKind};
use crate::unit::Record;

/// Where the parts of an object with a tail go.
struct Arrangement {
    /// The type and offset of each stored property, then of each element.
    parts: Vec<(Ty, u64)>,
    size: u64,
}

impl Emitter<'_, '_> {
    /// The bytes of a value, by offset, if all are constant.
    pub fn constant_parts(&self, val: &Val, start: u64) -> Option<Vec<(usize, Value)>> {
        let Val::Scalars(layout, values) = val else { return None };
        let part = |(scalar, &value): (&Scalar, &Value)| {
            let stored = if scalar.kind == ScalarKind::Bit { self.module.integer(8) } else { value.ty() };
            // A record would pad a scalar of any other size.
            (value.is_constant() && scalar.bytes.is_power_of_two())
                .then(|| ((start + scalar.offset) as usize, self.b.reinterpret(value, stored)))
        };
        layout.scalars().iter().zip(values).map(part).collect()
    }

    fn arrange(&self, class: Ty, element: Ty, count: usize) -> Arrangement {
        let mut record = RecordBuilder::instance(Object::SIZE);
        let decl = class.nominal_decl().expect("a static object is of a class");
        let types = self.typing.instance_properties(decl).into_iter().map(|it| self.typing.property(class, it));
        let mut parts: Vec<(Ty, u64)> = types.map(|ty| (ty, record.push(&self.fixed(ty).abi) as u64)).collect();
        let layout = self.fixed(element).abi;
        let (start, elements) = (layout.offset_after(record.finish().size), count - parts.len());
        parts.extend((0..elements).map(|index| (element, (start + index * layout.stride()) as u64)));
        Arrangement { parts, size: (start + elements * layout.stride()) as u64 }
    }

    /// An immortal object of the class `types[0]` with a tail of `types[1]`, if all of its contents are constant.
    pub fn static_object(&mut self, types: &[Ty], contents: &[Val]) -> Option<Value> {
        let Arrangement { parts, size } = self.arrange(types[0], types[1], contents.len());
        let mut record = Record::sized(size as usize, Object::ALIGNMENT as u64).writable();
        for (val, (_, offset)) in contents.iter().zip(parts) {
            self.constant_parts(val, offset)?.into_iter().for_each(|(offset, value)| record.put(offset, value));
        }
        record.put(offset_of!(Object, metadata), types[0].is_concrete().then(|| self.metadata(types[0]))?);
        record.put(offset_of!(Object, strong), self.module.word(Object::IMMORTAL_COUNTS));
        Some(self.unit.open_record("literal", record))
    }

    /// An owned object with these contents: a static one if it can be, and otherwise a new one.
    pub(super) fn literal_object(&mut self, types: &[Ty], contents: &[Val]) -> Value {
        if let Some(object) = self.static_object(types, contents) {
            self.count_object(Count::Retain, object, Guard::None);
            return object;
        }
        let Arrangement { parts, size } = self.arrange(types[0], types[1], contents.len());
        let metadata = self.metadata(types[0]);
        let object = self.allocate(metadata, self.module.word(size));
        for (val, (ty, offset)) in contents.iter().zip(parts) {
            self.store(val, ty, self.b.offset(object, offset), Access::default());
        }
        object
    }
}
