//! Constants with the layout of a `repr(C)` struct.

use std::collections::BTreeMap;

use crate::llvm::{Module, Value};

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

    pub fn finish(self, module: &Module) -> Value {
        let zeros = |count: usize| (count > 0).then(|| module.integer(8).array(count as u64).zero());
        let (mut parts, mut end) = (Vec::new(), 0);
        for (offset, value) in self.fields {
            parts.extend(zeros(offset - end));
            parts.push(value);
            end = offset + value.ty().bits() as usize / 8;
        }
        parts.extend(zeros(self.size - end));
        module.packed_constant(&parts)
    }
}
