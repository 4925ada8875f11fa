//! `postcard`, with each type and each file name replaced by a number, since a few of them recur in everything.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ustr::Ustr;

use crate::intern::Element;
use crate::{List, ModuleFile, Ty, TyKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shared {
    Type(Ty),
    Path(Ustr),
}

#[derive(Default)]
pub(crate) struct Encoder {
    numbers: FxHashMap<Shared, u64>,
    /// What each number stands for. None if a number is a hash instead, and so the same in every compilation.
    pub(crate) table: Option<Vec<Vec<u8>>>,
}

// Serde passes no state, so the table in use is that of the thread.
thread_local! {
    static WRITING: RefCell<Option<Encoder>> = const { RefCell::new(None) };
    static READING: Cell<Option<&'static ModuleFile>> = const { Cell::new(None) };
}

/// Outside an `Encoder`, this spells everything out.
pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("encoding to memory cannot fail")
}

pub(crate) fn decode<V: DeserializeOwned>(file: &'static ModuleFile, bytes: &[u8]) -> V {
    let outer = READING.replace(Some(file));
    let value = postcard::from_bytes(bytes);
    READING.set(outer);
    value.unwrap_or_else(|error| panic!("the file of module '{}' is damaged: {error}", file.name()))
}

pub(crate) fn short_hash(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(std::array::from_fn({
        let hash = blake3::hash(bytes);
        move |index| hash.as_bytes()[index]
    }))
}

impl Encoder {
    pub(crate) fn with_table() -> Encoder {
        Encoder { table: Some(Vec::new()), ..Encoder::default() }
    }

    pub(crate) fn encode<T: Serialize + ?Sized>(&mut self, value: &T) -> Vec<u8> {
        WRITING.set(Some(std::mem::take(self)));
        let bytes = encode(value);
        *self = WRITING.take().unwrap_or_default();
        bytes
    }

    fn add(&mut self, shared: Shared, encoded: Vec<u8>) -> u64 {
        let number = match &mut self.table {
            Some(table) => {
                table.push(encoded);
                table.len() as u64 - 1
            }
            None => short_hash(&encoded),
        };
        self.numbers.insert(shared, number);
        number
    }
}

/// None outside an `Encoder`.
fn number_of(shared: Shared, contents: &impl Serialize) -> Option<u64> {
    let known = WRITING.with_borrow(|encoder| Some(encoder.as_ref()?.numbers.get(&shared).copied()))?;
    known.or_else(|| {
        let encoded = encode(contents);
        WRITING.with_borrow_mut(|encoder| Some(encoder.as_mut()?.add(shared, encoded)))
    })
}

/// Equal, in any compilation, for equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint([u8; 16]);

#[derive(Default)]
pub struct Fingerprinter(Encoder);

impl Fingerprinter {
    pub fn of<T: Serialize + ?Sized>(&mut self, value: &T) -> Fingerprint {
        Fingerprint::of_bytes(&self.0.encode(value))
    }
}

impl Fingerprint {
    pub fn of_bytes(bytes: &[u8]) -> Fingerprint {
        let hash = blake3::hash(bytes);
        Fingerprint(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

impl Serialize for Ty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match number_of(Shared::Type(*self), self.kind()) {
            Some(number) => number.serialize(serializer),
            None => self.kind().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Ty {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Ty, D::Error> {
        let Some(file) = READING.get() else { return TyKind::deserialize(deserializer).map(Ty::new) };
        file.type_at(usize::deserialize(deserializer)?).ok_or_else(|| Error::custom("no such type"))
    }
}

/// For `#[serde(with)]`, on the path of a source file.
pub mod shared_path {
    use super::{Deserialize, Deserializer, Error, READING, Serialize, Serializer, Shared, Ustr, number_of};

    pub fn serialize<S: Serializer>(path: &Option<Ustr>, serializer: S) -> Result<S::Ok, S::Error> {
        match path.and_then(|path| number_of(Shared::Path(path), &path)) {
            Some(number) => Some(number).serialize(serializer),
            None => path.serialize(serializer),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Ustr>, D::Error> {
        let Some(file) = READING.get() else { return Option::deserialize(deserializer) };
        let path = |number| file.path_at(number).ok_or_else(|| Error::custom("no such path"));
        Option::deserialize(deserializer)?.map(path).transpose()
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_slice().serialize(serializer)
    }
}

impl<'de, T: Element + Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(List::new(&smallvec::SmallVec::<[T; 8]>::deserialize(deserializer)?))
    }
}
