//! The registers that hold a value.

use apus_machine::{Module, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalarKind {
    /// One bit in a register and a byte in memory.
    Bit,
    Integer,
    Float,
    Pointer,
}

/// One register's share of a value: the bytes that it stands for in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub offset: u64,
    pub bytes: u64,
    pub kind: ScalarKind,
}

impl Scalar {
    pub fn integer(offset: usize, bytes: usize) -> Scalar {
        Scalar { offset: offset as u64, bytes: bytes as u64, kind: ScalarKind::Integer }
    }

    pub fn pointer(offset: u64) -> Scalar {
        Scalar { offset, bytes: 8, kind: ScalarKind::Pointer }
    }

    pub fn end(self) -> u64 {
        self.offset + self.bytes
    }

    pub fn overlaps(self, other: Scalar) -> bool {
        self.offset < other.end() && other.offset < self.end()
    }

    pub fn has_bytes_of(self, other: Scalar) -> bool {
        (self.offset, self.bytes) == (other.offset, other.bytes)
    }

    pub fn register_type(self, module: &Module) -> Type {
        match self.kind {
            ScalarKind::Bit => module.integer(1),
            ScalarKind::Integer => self.integer_type(module),
            ScalarKind::Float => module.float(self.bytes as u32 * 8),
            ScalarKind::Pointer => module.pointer(),
        }
    }

    pub fn integer_type(self, module: &Module) -> Type {
        module.integer(self.bytes as u32 * 8)
    }
}

/// Registers that can hold any payload of an enum, and its tag. Where payloads disagree a pointer wins, so that
/// LLVM can follow references, and otherwise an integer does.
pub fn overlay(payloads: impl Iterator<Item = Scalar>, tag: Option<Scalar>) -> Vec<Scalar> {
    let mut parts: Vec<Scalar> = payloads.collect();
    if let Some(tag) = tag.filter(|tag| !parts.iter().any(|part| part.offset <= tag.offset && tag.end() <= part.end()))
    {
        parts.push(tag);
    }
    parts.sort_by_key(|part| (part.offset, std::cmp::Reverse(part.bytes), part.kind != ScalarKind::Pointer));
    let mut merged: Vec<Scalar> = Vec::new();
    for part in parts {
        match merged.last_mut() {
            Some(last) if last.overlaps(part) => {
                let stays_pointer = last.kind == ScalarKind::Pointer && part.end() <= last.end();
                if *last != part && !stays_pointer {
                    *last =
                        Scalar { bytes: last.end().max(part.end()) - last.offset, kind: ScalarKind::Integer, ..*last };
                }
            }
            _ if part.kind == ScalarKind::Bit => merged.push(Scalar { kind: ScalarKind::Integer, ..part }),
            _ => merged.push(part),
        }
    }
    merged
}
