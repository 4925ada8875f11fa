//! Metadata, witness tables and sizes, found on first use and remembered for the code that the use dominates.

use std::mem::offset_of;

use apus_abi::{self as abi, Entry, Metadata};
use apus_machine::{Attribute, Position, Value};
use apus_types::{DeclId, Ty, TyKind};

use super::{Emitter, Values};
use crate::records::Scope;
use crate::unit::{Helper, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Metadata(Ty),
    Table(Ty, DeclId),
    Size(Ty),
    FieldOffset(Ty, usize),
}

impl Emitter<'_, '_> {
    fn fact(&mut self, fact: Fact, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&(_, value)) = self.facts.iter().rfind(|(known, _)| *known == fact) {
            return value;
        }
        let value = compute(self);
        self.facts.push((fact, value));
        value
    }

    /// Supplies the metadata of the function's generic parameters.
    pub fn bind_generics(&mut self, arguments: &[Value]) {
        let params = self.typing.generics.params;
        self.facts.extend(
            params.iter().zip(arguments).map(|(param, &metadata)| (Fact::Metadata(param.argument()), metadata)),
        );
    }

    pub fn metadata(&mut self, ty: Ty) -> Value {
        if ty.is_concrete() {
            return self.unit.static_metadata(ty);
        }
        self.fact(Fact::Metadata(ty), |e| e.instantiate(ty))
    }

    pub fn metadata_list(&mut self, types: &[Ty]) -> Values {
        types.iter().map(|&ty| self.metadata(ty)).collect()
    }

    fn instantiate(&mut self, ty: Ty) -> Value {
        let mut roots = Vec::new();
        ty.walk(&mut |part| {
            let is_root = matches!(part.kind(), TyKind::Param { .. } | TyKind::Opened { .. });
            if is_root && !roots.contains(&part) {
                roots.push(part);
            }
            !is_root && !part.is_concrete()
        });
        let generics = self.typing.generics;
        let whole =
            |&root: &Ty| generics.position_of(root).map_or(root, |position| generics.params[position].argument());
        let wholes: Vec<Ty> = roots.iter().map(whole).collect();
        if wholes == [ty] {
            let kept = self.stack.kept_metadata.iter().find(|(kept, _)| *kept == ty).zip(self.stack.frame.as_ref());
            let (&(_, offset), frame) = kept.unwrap_or_else(|| panic!("the type {ty:?} is not in scope"));
            return self.tagged(self.load_pointer(frame.pointer, offset as usize), Region::Frame);
        }
        self.unit.note_instantiation(ty);
        let mut arguments = self.metadata_list(&wholes);
        arguments.insert(0, self.unit.pattern(ty, Scope::new(&roots, self.typing.generics)));

        // Taking the arguments in registers makes the call pure, so that LLVM can share and hoist it.
        let (pointer, count) = (self.module.pointer(), roots.len());
        let instantiate =
            self.unit.helper(Helper::Instantiate(count), pointer.function(&vec![pointer; count + 1]), |e| {
                e.module.add_attribute(e.function, Position::Function, Attribute::Pure);
                e.module.add_attribute(e.function, Position::Function, Attribute::NoInline);
                let arguments: Values = (1..=count).map(|index| e.function.parameter(index)).collect();
                let array = e.pointer_array(&arguments);
                let metadata = e.runtime(Entry::Instantiate, &[e.function.parameter(0), array]);
                e.b.return_values(&[metadata]);
            });
        self.b.call(instantiate, &arguments)
    }

    pub fn integer_argument(&mut self, ty: Ty) -> Value {
        if let TyKind::Integer(value) = *ty.kind() {
            return self.module.word(value as u64);
        }
        let metadata = self.metadata(ty);
        self.metadata_word(metadata, offset_of!(abi::Type, head))
    }

    pub fn pointer_array(&mut self, pointers: &[Value]) -> Value {
        let array = self.buffer((abi::WORD * pointers.len()) as u64, 8);
        for (index, &pointer) in pointers.iter().enumerate() {
            self.store_word(pointer, array, index * abi::WORD);
        }
        array
    }

    /// The first `count` generic arguments in a type's metadata.
    pub fn generic_arguments(&self, metadata: Value, count: usize) -> Values {
        let arguments = self.invariant(self.load_pointer(metadata, offset_of!(abi::Type, arguments)));
        (0..count).map(|index| self.invariant(self.load_pointer(arguments, index * abi::WORD))).collect()
    }

    pub fn witness_table(&mut self, ty: Ty, protocol: DeclId) -> Value {
        if let Some(table) = self.unit.static_table(self.typing, ty, protocol) {
            return table;
        }
        self.fact(Fact::Table(ty, protocol), |e| {
            let arguments = [e.metadata(ty), e.unit.protocol_descriptor(protocol)];
            e.runtime(Entry::WitnessTable, &arguments)
        })
    }

    pub fn metadata_word(&self, metadata: Value, offset: usize) -> Value {
        self.invariant(self.b.load(self.module.integer(64), self.b.offset(metadata, offset as u64), 8))
    }

    fn measure(&mut self, ty: Ty, known: impl FnOnce(&abi::Layout) -> usize, offset: usize) -> Value {
        match self.layout(ty) {
            Some(layout) => self.module.word(known(&layout.abi) as u64),
            None => {
                let metadata = self.metadata(ty);
                self.metadata_word(metadata, offset)
            }
        }
    }

    pub fn size_of(&mut self, ty: Ty) -> Value {
        let measure = |e: &mut Self| e.measure(ty, |layout| layout.size, offset_of!(Metadata, size));
        if self.layout(ty).is_some() { measure(self) } else { self.fact(Fact::Size(ty), measure) }
    }

    pub fn stride_of(&mut self, ty: Ty) -> Value {
        self.measure(ty, abi::Layout::stride, offset_of!(Metadata, stride))
    }

    pub fn alignment_of(&mut self, ty: Ty) -> Value {
        self.measure(ty, |layout| layout.alignment, offset_of!(Metadata, alignment))
    }

    /// Where a `ty` goes that follows `size` bytes.
    pub fn offset_after(&mut self, size: Value, ty: Ty) -> Value {
        if size.as_integer().is_some_and(|size| size.is_multiple_of(abi::Object::ALIGNMENT as u64)) {
            return size;
        }
        let alignment = self.alignment_of(ty);
        let mask = self.b.sub(alignment, self.module.word(1));
        self.b.and(self.b.add(size, mask), self.b.not(mask))
    }

    pub fn is_trivial(&mut self, ty: Ty) -> Value {
        if let Some(layout) = self.layout(ty) {
            return self.module.int(1, layout.abi.is_trivial.into());
        }
        let metadata = self.metadata(ty);
        self.has_trivial_flag(metadata)
    }

    pub(super) fn has_trivial_flag(&self, metadata: Value) -> Value {
        let address = self.b.offset(metadata, offset_of!(abi::Type, flags) as u64);
        let flags = self.invariant(self.b.load(self.module.integer(8), address, 1));
        self.b.is_nonzero(self.b.and(flags, self.module.int(8, abi::Type::TRIVIAL.into())))
    }

    /// The offset of a field, when only the runtime knows it.
    pub fn field_offset(&mut self, ty: Ty, index: usize) -> Value {
        self.fact(Fact::FieldOffset(ty, index), |e| {
            let metadata = e.metadata(ty);
            e.runtime(Entry::FieldOffset, &[metadata, e.module.word(index as u64)])
        })
    }
}
