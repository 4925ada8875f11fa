//! Values in registers and in memory, and the fields of structs and tuples.

use apus_abi::RecordBuilder;
use apus_machine::{AliasTag, Value};
use apus_types::Ty;
use smallvec::smallvec;

use super::{Emitter, Values};
use crate::layout::{Field, Layout, Scalar, ScalarKind};

/// Where a SIL value is. The memory of a value is never changed while the value is alive, so parts of it, and
/// values moved from it, may point into it.
#[derive(Clone, Debug)]
pub enum Val {
    Scalars(Layout, Values),
    /// A value in memory, or an address.
    Memory(Value),
    /// The metatype of this very type. Most are never looked at, so its metadata is only found on demand.
    Metatype(Ty),
}

impl Val {
    pub fn one(layout: Layout, scalar: Value) -> Val {
        Val::Scalars(layout, smallvec![scalar])
    }

    /// The pointer of an address.
    pub fn address(&self) -> Value {
        match *self {
            Val::Memory(address) => address,
            _ => panic!("a value is used as an address"),
        }
    }
}

/// What is known about the memory that a load or store touches.
#[derive(Clone, Copy, Default)]
pub struct Access {
    pub tag: Option<AliasTag>,
    pub is_unaligned: bool,
}

impl Access {
    fn alignment(self, layout: Layout, offset: u64) -> u64 {
        if self.is_unaligned { 1 } else { 1 << (layout.alignment() | offset).trailing_zeros() }
    }
}

impl Emitter<'_, '_> {
    /// The value in registers, as `layout` divides it.
    pub fn scalars(&mut self, val: &Val, layout: Layout) -> Values {
        match val {
            Val::Scalars(own, values) if std::ptr::eq(*own, layout) || own.scalars == layout.scalars => values.clone(),
            Val::Scalars(own, values) => self.repack(own.scalars(), values, layout.scalars()),
            Val::Memory(address) => self.load_scalars(*address, layout, Access::default()),
            Val::Metatype(ty) => smallvec![self.metadata(*ty)],
        }
    }

    /// The first scalar of a number, pointer, reference or metatype.
    pub fn first(&mut self, val: &Val) -> Value {
        match val {
            Val::Scalars(_, values) => values[0],
            _ => self.word_at(val, 0),
        }
    }

    /// The pointer at `offset` in a value.
    pub fn word_at(&mut self, val: &Val, offset: u64) -> Value {
        self.part(val, Scalar::pointer(offset))
    }

    pub fn part(&mut self, val: &Val, part: Scalar) -> Value {
        match val {
            Val::Scalars(layout, values) => self.gather(layout.scalars(), values, part),
            Val::Memory(address) => {
                self.b.load(part.register_type(self.module), self.b.offset(*address, part.offset), 1)
            }
            Val::Metatype(ty) => {
                let metadata = self.metadata(*ty);
                self.b.reinterpret(metadata, part.register_type(self.module))
            }
        }
    }

    /// The same bytes in other registers. Bytes that `from` lacks are zero.
    pub fn repack(&self, from: &[Scalar], values: &[Value], to: &[Scalar]) -> Values {
        to.iter().map(|&target| self.gather(from, values, target)).collect()
    }

    fn gather(&self, from: &[Scalar], values: &[Value], target: Scalar) -> Value {
        let (register, integer) = (target.register_type(self.module), target.integer_type(self.module));
        let mut bits = integer.zero();
        for (source, &value) in from.iter().zip(values).filter(|(source, _)| source.overlaps(target)) {
            if source.has_bytes_of(target) {
                return self.b.reinterpret(value, register);
            }
            let value = self.b.reinterpret(value, source.integer_type(self.module));
            let value = self.b.shift_right(value, 8 * target.offset.saturating_sub(source.offset));
            let value = self.b.resize(value, integer, false);
            bits = self.b.or(bits, self.b.shift_left(value, 8 * source.offset.saturating_sub(target.offset)));
        }
        self.b.reinterpret(bits, register)
    }

    pub fn load_scalars(&self, address: Value, layout: Layout, access: Access) -> Values {
        let load = |scalar: &Scalar| {
            let register = scalar.register_type(self.module);
            let stored = if scalar.kind == ScalarKind::Bit { self.module.integer(8) } else { register };
            let load =
                self.b.load(stored, self.b.offset(address, scalar.offset), access.alignment(layout, scalar.offset));
            self.b.reinterpret(self.tag(load, access.tag), register)
        };
        layout.scalars().iter().map(load).collect()
    }

    pub fn store_scalars(&self, values: &[Value], address: Value, layout: Layout, access: Access) {
        for (scalar, &value) in layout.scalars().iter().zip(values).filter(|(_, value)| !value.is_undefined()) {
            let value =
                if scalar.kind == ScalarKind::Bit { self.b.reinterpret(value, self.module.integer(8)) } else { value };
            let store =
                self.b.store(value, self.b.offset(address, scalar.offset), access.alignment(layout, scalar.offset));
            self.tag(store, access.tag);
        }
    }

    /// The bits at `address`, as a value that does not depend on that memory.
    pub fn load(&mut self, address: Value, ty: Ty, access: Access) -> Val {
        if let Some(layout) = self.direct(ty) {
            return Val::Scalars(layout, self.load_scalars(address, layout, access));
        }
        let slot = self.slot(ty);
        self.store(&Val::Memory(address), ty, slot, access);
        Val::Memory(slot)
    }

    /// Writes the bits of a value.
    pub fn store(&mut self, val: &Val, ty: Ty, address: Value, access: Access) {
        match val {
            Val::Scalars(layout, values) => self.store_scalars(values, address, layout, access),
            Val::Memory(source) if *source == address || source.is_undefined() => {}
            Val::Memory(source) => {
                let alignment = self.layout(ty).map_or(1, |layout| access.alignment(layout, 0));
                let size = self.size_of(ty);
                if !size.is_zero() {
                    self.b.copy_bytes(address, *source, size, alignment);
                }
            }
            Val::Metatype(instance) => {
                let metadata = self.metadata(*instance);
                self.tag(self.b.store(metadata, address, 1), access.tag);
            }
        }
    }

    /// Memory that holds the value's bits.
    pub fn spill(&mut self, val: &Val) -> Value {
        let layout = match *val {
            Val::Memory(address) => return address,
            Val::Scalars(layout, _) => layout,
            Val::Metatype(instance) => self.fixed(Ty::metatype(instance)),
        };
        let slot = self.fixed_slot(layout);
        self.store(val, layout.ty, slot, Access::default());
        slot
    }

    /// A value where its type keeps it: in registers if it fits them, and otherwise in memory.
    pub fn explode(&mut self, val: Val, ty: Ty) -> Val {
        match (self.direct(ty), &val) {
            (Some(layout), Val::Scalars(..) | Val::Memory(_)) => Val::Scalars(layout, self.scalars(&val, layout)),
            (None, Val::Scalars(..) | Val::Metatype(_)) => Val::Memory(self.spill(&val)),
            _ => val,
        }
    }

    /// The value, made independent of any memory that it only borrows.
    pub fn detach(&mut self, val: Val, ty: Ty) -> Val {
        match val {
            Val::Memory(address) => self.load(address, ty, Access::default()),
            _ => val,
        }
    }

    pub fn undefined(&mut self, ty: Ty) -> Val {
        match self.direct(ty) {
            Some(layout) => Val::Scalars(layout, self.undefined_scalars(layout)),
            None => Val::Memory(self.slot(ty)),
        }
    }

    pub fn undefined_scalars(&self, layout: Layout) -> Values {
        layout.scalars().iter().map(|scalar| scalar.register_type(self.module).undefined()).collect()
    }

    /// Builds a struct or tuple from the bits of its fields.
    pub fn aggregate(&mut self, ty: Ty, fields: &[Val]) -> Val {
        if let Some(layout) = self.direct(ty) {
            let scalars = fields.iter().zip(layout.fields()).flat_map(|(val, field)| self.scalars(val, field.layout));
            return Val::Scalars(layout, scalars.collect());
        }
        if let [only @ Val::Memory(_)] = fields {
            return only.clone();
        }
        let slot = self.slot(ty);
        for (index, (val, &field)) in fields.iter().zip(self.typing.fields(ty).iter()).enumerate() {
            let address = self.field_address(slot, ty, index);
            self.store(val, field, address, Access::default());
        }
        Val::Memory(slot)
    }

    pub fn field(&mut self, val: &Val, ty: Ty, index: usize) -> Val {
        match val {
            Val::Memory(address) => Val::Memory(self.field_address(*address, ty, index)),
            _ => self.fixed_field(val, self.fixed(ty).fields()[index]),
        }
    }

    pub fn fixed_field(&self, val: &Val, field: Field) -> Val {
        match val {
            Val::Scalars(_, values) => {
                Val::Scalars(field.layout, values[field.first_scalar..][..field.layout.scalars().len()].into())
            }
            _ => Val::Memory(self.b.offset(val.address(), field.offset)),
        }
    }

    pub fn field_address(&mut self, address: Value, ty: Ty, index: usize) -> Value {
        let known = match self.layout(ty) {
            Some(layout) => Some(layout.fields()[index].offset),
            None if index == 0 => Some(0),
            None => self.last_offset(&mut RecordBuilder::default(), &self.typing.fields(ty)[..=index]),
        };
        let offset = match known {
            Some(offset) => self.module.word(offset),
            None => self.field_offset(ty, index),
        };
        self.b.advance(address, offset)
    }

    /// Adds fields to a record, if all have fixed layouts, and gives the offset of the last.
    pub(super) fn last_offset(&self, record: &mut RecordBuilder, fields: &[Ty]) -> Option<u64> {
        fields.iter().try_fold(0, |_, &field| Some(record.push(&self.layout(field)?.abi) as u64))
    }
}
