//! Constants with the layout of a `repr(C)` struct.

use std::collections::BTreeMap;

use apus_machine::{Contents, Value};

/// Fields by offset. Whatever is not set is zero.
pub struct Record {
    size: usize,
    pub alignment: u64,
    pub is_writable: bool,
    fields: BTreeMap<usize, Value>,
}

impl Record {
    pub fn of<T>() -> Record {
        Record::with_tail::<T>(0)
    }

    /// A `T` and then `words` pointers.
    pub fn with_tail<T>(words: usize) -> Record {
        Record::sized(size_of::<T>() + words * apus_abi::WORD, apus_abi::WORD as u64)
    }

    pub fn sized(size: usize, alignment: u64) -> Record {
        Record { size, alignment, is_writable: false, fields: BTreeMap::new() }
    }

    pub fn writable(self) -> Record {
        Record { is_writable: true, ..self }
    }

    pub fn put(&mut self, offset: usize, value: Value) {
        if !value.is_zero() {
            self.fields.insert(offset, value);
        }
    }

    pub fn finish(self) -> Contents {
        let fields = self.fields.into_iter().map(|(offset, value)| (offset as u64, value)).collect();
        Contents::Fields { size: self.size as u64, fields }
    }
}
