//! Putting values in existentials, and opening them.

use std::mem::offset_of;

use apus_abi::{Entry, ErrorBox, Metadata, OpaqueExistential, Representation, WORD};
use apus_machine::Value;
use apus_types::{DeclId, Ty, TyKind};
use smallvec::smallvec;

use super::{Access, Emitter, Fact, TAIL_OFFSET, Val, Values};
use crate::declarations;
use crate::unit::ledger::Event;

const ERROR_OFFSET: u64 = size_of::<ErrorBox>() as u64;

/// What an existential holds.
struct Contents {
    value: Val,
    metadata: Value,
    tables: Values,
}

impl Emitter<'_, '_> {
    fn tables_for(&mut self, ty: Ty, existential: Ty) -> Values {
        let protocols = declarations::existential_protocols(self.unit.cx, existential);
        protocols.into_iter().map(|protocol| self.witness_table(ty, protocol)).collect()
    }

    /// A reference or metatype with the tables that `existential` needs.
    fn with_tables(&mut self, word: Value, mut tables: Values, existential: Ty) -> Val {
        tables.insert(0, word);
        Val::Scalars(self.fixed(existential), tables)
    }

    /// Moves a value into an existential.
    pub fn erase(&mut self, val: &Val, ty: Ty, existential: Ty) -> Val {
        if let TyKind::ExistentialMetatype(_) = existential.kind() {
            let (metadata, tables) = (self.first(val), self.tables_for(ty.innermost_instance(), existential));
            return self.with_tables(metadata, tables, existential);
        }
        let tables = self.tables_for(ty, existential);
        self.describe_dynamic_type(ty);
        match declarations::representation(self.typing, existential) {
            Representation::Class => {
                let object = self.first(val);
                self.with_tables(object, tables, existential)
            }
            Representation::Error => {
                let metadata = self.metadata(ty);
                self.note(Event::Box);
                let error = self.allocate_in_runtime(Entry::AllocateError, &[metadata, tables[0]]);
                self.store(val, ty, self.b.offset(error, ERROR_OFFSET), Access::default());
                Val::one(self.fixed(existential), error)
            }
            Representation::Opaque => {
                let slot = self.slot(existential);
                let place = self.allocate_existential(slot, ty);
                self.store(val, ty, place, Access::default());
                for (index, table) in tables.into_iter().enumerate() {
                    self.store_word(table, slot, size_of::<OpaqueExistential>() + index * WORD);
                }
                Val::Memory(slot)
            }
        }
    }

    fn allocate_existential(&mut self, slot: Value, ty: Ty) -> Value {
        let metadata = self.metadata(ty);
        let Some(layout) = self.layout(ty) else {
            self.note(Event::Box);
            return self.allocate_in_runtime(Entry::AllocateExistential, &[slot, metadata]);
        };
        self.store_word(metadata, slot, offset_of!(OpaqueExistential, metadata));
        if layout.abi.fits_inline() {
            return slot;
        }
        self.note(Event::Box);
        let cell = self.allocate_box(ty);
        self.store_word(cell, slot, 0);
        self.b.offset(cell, TAIL_OFFSET)
    }

    fn contents(&mut self, val: &Val, existential: Ty, mutates: bool) -> Contents {
        let count = declarations::existential_protocols(self.unit.cx, existential).len();
        let tables = |e: &mut Self, start: usize| {
            (0..count).map(|index| e.word_at(val, (start + index * WORD) as u64)).collect()
        };
        if let TyKind::ExistentialMetatype(_) = existential.kind() {
            return Contents { value: val.clone(), metadata: self.first(val), tables: tables(self, WORD) };
        }
        match declarations::representation(self.typing, existential) {
            Representation::Class => {
                let object = self.first(val);
                Contents { value: val.clone(), metadata: self.class_of(object), tables: tables(self, WORD) }
            }
            Representation::Error => {
                let error = self.first(val);
                Contents {
                    value: Val::Memory(self.b.offset(error, ERROR_OFFSET)),
                    metadata: self.load_pointer(error, offset_of!(ErrorBox, metadata)),
                    tables: smallvec![self.load_pointer(error, offset_of!(ErrorBox, table))],
                }
            }
            Representation::Opaque => {
                let metadata = self.word_at(val, offset_of!(OpaqueExistential, metadata) as u64);
                let address = match (mutates, self.optimizes()) {
                    (true, _) => self.runtime(Entry::ProjectExistentialMutable, &[val.address()]),
                    (false, true) => self.project(val.address(), metadata),
                    (false, false) => self.runtime(Entry::ProjectExistential, &[val.address()]),
                };
                Contents { value: Val::Memory(address), metadata, tables: tables(self, size_of::<OpaqueExistential>()) }
            }
        }
    }

    /// Whether an opaque existential boxes a value of the type.
    fn is_boxed(&self, metadata: Value) -> Value {
        let exceeds =
            |field, limit: usize| self.b.below(self.module.word(limit as u64), self.metadata_word(metadata, field));
        let is_large = exceeds(offset_of!(Metadata, size), offset_of!(OpaqueExistential, metadata));
        self.b.or(is_large, exceeds(offset_of!(Metadata, alignment), WORD))
    }

    /// The inline form of `Entry::ProjectExistential`.
    fn project(&self, existential: Value, metadata: Value) -> Value {
        let boxed = self.b.advance_freely(self.load_pointer(existential, 0), self.module.word(TAIL_OFFSET));
        self.b.select(self.is_boxed(metadata), boxed, existential)
    }

    /// False only for an opaque existential that holds plain bits in its own buffer.
    pub(super) fn may_hold_references(&self, existential: Value) -> Value {
        if !self.optimizes() {
            return self.module.int(1, 1);
        }
        let metadata = self.load_pointer(existential, offset_of!(OpaqueExistential, metadata));
        self.b.or(self.b.not(self.has_trivial_flag(metadata)), self.is_boxed(metadata))
    }

    /// The value in an existential, whose type `opened` now names. For a metatype, `opened` is a metatype too.
    pub fn open(&mut self, val: &Val, existential: Ty, mut opened: Ty, mutates: bool) -> Val {
        let mut contents = self.contents(val, existential, mutates);
        if let TyKind::ExistentialMetatype(_) = existential.kind() {
            opened = opened.metatype_instance().expect("an existential metatype opens to a metatype");
            while let Some(instance) = opened.metatype_instance() {
                contents.metadata = self.generic_arguments(contents.metadata, 1)[0];
                opened = instance;
            }
        }
        self.facts.push((Fact::Metadata(opened), contents.metadata));
        let protocols: Vec<DeclId> = declarations::existential_protocols(self.unit.cx, existential);
        let tables = protocols.into_iter().zip(contents.tables);
        self.facts.extend(tables.map(|(protocol, table)| (Fact::Table(opened, protocol), table)));
        contents.value
    }

    /// What `type(of:)` gives.
    pub fn dynamic_type(&mut self, val: &Val, ty: Ty, result: Ty) -> Val {
        let metadata = match ty.kind() {
            TyKind::Existential(_) | TyKind::ExistentialMetatype(_) => {
                let Contents { value, metadata, tables } = self.contents(val, ty, false);
                let metadata = match ty.kind() {
                    TyKind::ExistentialMetatype(_) => self.runtime(Entry::Metatype, &[metadata]),
                    _ if declarations::representation(self.typing, ty) == Representation::Class => metadata,
                    _ => self.runtime(Entry::OpenedType, &[value.address(), metadata]),
                };
                return self.with_tables(metadata, tables, result);
            }
            TyKind::Metatype(_) => {
                let instance = self.first(val);
                self.runtime(Entry::Metatype, &[instance])
            }
            _ if declarations::is_final_class(self.unit.cx, ty) => return Val::Metatype(ty),
            _ if declarations::is_class(self.unit.cx, ty) => {
                let object = self.first(val);
                self.class_of(object)
            }
            _ if ty.is_abstract() => {
                let arguments = [self.spill(val), self.metadata(ty)];
                self.runtime(Entry::DynamicType, &arguments)
            }
            _ => return Val::Metatype(ty),
        };
        Val::one(self.fixed(result), metadata)
    }
}
