//! The static data that describes types to the runtime: metadata, patterns, descriptors and tables.
//!
//! Under optimization, each concrete use of a generic type has tables of its own, filled with specialized functions.
//! The type's general tables exist only if some code may instantiate it at run time.

mod descriptors;
mod tables;
mod types;

use std::mem::offset_of;
use std::rc::Rc;

use apus_abi::Image;
use apus_machine::Value;
use apus_sil::FunctionId;
use apus_types::{Callable, Conformance, DeclId, Ty};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
pub use types::Scope;

use crate::unit::{Record, Unit};

type OrderedMap<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Default)]
pub struct Records {
    /// Globals that may gain fields until emission ends.
    open: OrderedMap<Value, Record>,
    image: Option<Value>,
    /// By canonical type.
    metadata: OrderedMap<Ty, Value>,
    patterns: FxHashMap<types::Parts, Value>,
    /// Of types and of protocols.
    descriptors: FxHashMap<DeclId, Value>,
    /// By an existential whose types are all `Void`.
    shapes: FxHashMap<Ty, Value>,
    /// The types that have metadata or a pattern.
    reached: FxHashSet<DeclId>,
    witness_tables: OrderedMap<(Conformance, Option<Ty>), Value>,
    slots: FxHashMap<Callable, Rc<tables::Slot>>,
    /// The types that a debugger can find by their metadata.
    pub dynamic_types: indexmap::IndexSet<Ty, FxBuildHasher>,
    /// Whether the globals of each initializer start with their values.
    pub static_initializers: FxHashMap<FunctionId, bool>,
}

impl Records {
    pub fn put(&mut self, global: Value, offset: usize, value: Value) {
        // A module's object only declares the variables that it initializes.
        if let Some(record) = self.open.get_mut(&global) {
            record.put(offset, value);
        }
    }
}

impl Unit<'_> {
    pub fn open_record(&mut self, name: &str, record: Record) -> Value {
        let global = self.module.declare_global(name);
        self.records.open.insert(global, record);
        global
    }

    pub fn declare_image(&mut self) -> Value {
        let image = self.open_record("apus image", Record::of::<Image>());
        *self.records.image.insert(image)
    }

    fn finish_image(&mut self, image: Value) {
        let types: Vec<Value> = self.records.metadata.values().copied().collect();
        let tables: Vec<Value> = self.records.witness_tables.values().copied().collect();
        let lists = [
            (types, offset_of!(Image, types), offset_of!(Image, type_count)),
            (tables, offset_of!(Image, tables), offset_of!(Image, table_count)),
        ];
        for (list, start, count) in lists {
            self.records.put(image, start, self.array(&list));
            self.records.put(image, count, self.module.word(list.len() as u64));
        }
    }

    pub fn finish_records(&mut self) {
        self.records.image.into_iter().for_each(|image| self.finish_image(image));
        for (global, record) in std::mem::take(&mut self.records.open) {
            let (alignment, is_constant) = (record.alignment, !record.is_writable);
            self.module.define_global(global, record.finish(), alignment, self.linking.linkage(global), is_constant);
        }
    }
}
