//! Module files: a hash table from encoded keys to encoded values, read in place and only where asked.
//!
//! ```text
//! magic, declaration count, type count, bucket count      four bytes each, like every number here
//! type offsets                                            one for each type
//! buckets                                                 the offset of a record, or 0; probed linearly
//! data                                                    types, and records: key length, key, value
//! ```
//!
//! Keys and values are `postcard`. In a value a `Ty` is its number in the type table; in a key it is spelled out.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ustr::Ustr;

use crate::intern::Element;
use crate::{Context, List, ModuleId, Ty, TyKind};

const MAGIC: u32 = u32::from_le_bytes(*b"APUS");
const HEADER_WORDS: usize = 4;

/// Keeps apart the keys of different kinds of record.
#[derive(Clone, Copy, Serialize)]
pub(crate) enum Section<'a> {
    Name,
    Decl,
    Fact,
    Index,
    TypeWitness,
    ValueWitness,
    Client(&'a str),
}

#[derive(Default)]
struct TypeTable {
    numbers: FxHashMap<Ty, u32>,
    encoded: Vec<Vec<u8>>,
}

// Serde passes no state, so the table in use is that of the thread.
thread_local! {
    static WRITING: RefCell<Option<TypeTable>> = const { RefCell::new(None) };
    static READING: Cell<Option<&'static ModuleFile>> = const { Cell::new(None) };
}

fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("encoding to memory cannot fail")
}

fn hash(key: &[u8]) -> usize {
    let fnv =
        key.iter().fold(0xcbf2_9ce4_8422_2325_u64, |h, &byte| (h ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (fnv ^ (fnv >> 29)) as usize
}

/// Builds the file of the module being compiled.
pub struct ModuleWriter {
    decl_count: usize,
    types: TypeTable,
    records: Vec<(Vec<u8>, Vec<u8>)>,
}

impl ModuleWriter {
    /// Starts a file with every declaration of the module and every fact about them.
    pub fn new(cx: &Context) -> ModuleWriter {
        let mut writer =
            ModuleWriter { decl_count: cx.source_decl_count(), types: TypeTable::default(), records: Vec::new() };
        writer.write(Section::Name, &(), &cx.module_name(cx.module()));
        for decl in cx.source_decls() {
            writer.write(Section::Decl, &decl.index, cx.decl(decl));
            cx.write_facts(decl, &mut writer);
            cx.write_witnesses(decl, &mut writer);
        }
        let hierarchy = cx.hierarchy();
        let index = cx.index.read();
        let mut entries: Vec<_> = index.iter().chain(hierarchy).collect();
        entries.sort();
        for (key, decls) in entries {
            writer.write(Section::Index, key, decls);
        }
        writer
    }

    /// Adds a record of another crate, for `ModuleFile::get`. Of two with one key, the first is kept.
    pub fn put<K: Serialize + ?Sized, V: Serialize + ?Sized>(&mut self, section: &str, key: &K, value: &V) {
        self.write(Section::Client(section), key, value);
    }

    pub(crate) fn write<K: Serialize + ?Sized, V: Serialize + ?Sized>(&mut self, section: Section, key: &K, value: &V) {
        let key = encode(&(section, key));
        WRITING.set(Some(std::mem::take(&mut self.types)));
        let value = encode(value);
        self.types = WRITING.take().unwrap_or_default();
        self.records.push((key, value));
    }

    pub fn finish(self) -> Vec<u8> {
        let type_count = self.types.encoded.len();
        let bucket_count = (self.records.len() * 2).next_power_of_two();
        let mut words = vec![MAGIC, self.decl_count as u32, type_count as u32, bucket_count as u32];
        let start = 4 * (HEADER_WORDS + type_count + bucket_count);
        let mut data: Vec<u8> = Vec::new();
        for encoded in &self.types.encoded {
            words.push((start + data.len()) as u32);
            data.extend(encoded);
        }
        let mut buckets = vec![0; bucket_count];
        for (key, value) in &self.records {
            let mut bucket = hash(key) % bucket_count;
            while buckets[bucket] != 0 {
                bucket = (bucket + 1) % bucket_count;
            }
            buckets[bucket] = (start + data.len()) as u32;
            data.extend((key.len() as u32).to_le_bytes());
            data.extend(key);
            data.extend(value);
        }
        words.iter().chain(&buckets).flat_map(|word| word.to_le_bytes()).chain(data).collect()
    }
}

/// The bytes are not a module file.
#[derive(Debug)]
pub struct ModuleFileError;

impl fmt::Display for ModuleFileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("malformed module file")
    }
}

impl std::error::Error for ModuleFileError {}

/// A compiled module. Opening one reads only its header.
pub struct ModuleFile {
    bytes: &'static [u8],
    name: Ustr,
    id: ModuleId,
    decl_count: usize,
    bucket_count: usize,
    types: Box<[OnceLock<Ty>]>,
}

fn word_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

impl ModuleFile {
    pub fn open(bytes: &'static [u8]) -> Result<&'static ModuleFile, ModuleFileError> {
        let header = |index: usize| word_at(bytes, 4 * index).ok_or(ModuleFileError);
        let (decl_count, type_count, bucket_count) = (header(1)?, header(2)?, header(3)?);
        let fits = 4 * (HEADER_WORDS + type_count + bucket_count) <= bytes.len() && decl_count <= bytes.len();
        if header(0)? != MAGIC as usize || !fits {
            return Err(ModuleFileError);
        }
        let types = (0..type_count).map(|_| OnceLock::new()).collect();
        let mut file =
            ModuleFile { bytes, name: Ustr::default(), id: ModuleId::SWIFT, decl_count, bucket_count, types };
        let name = file.find(&encode(&(Section::Name, ()))).ok_or(ModuleFileError)?;
        file.name = postcard::from_bytes(name).map_err(|_| ModuleFileError)?;
        file.id = ModuleId::from_name(&file.name);
        Ok(Box::leak(Box::new(file)))
    }

    pub fn name(&self) -> Ustr {
        self.name
    }

    pub fn id(&self) -> ModuleId {
        self.id
    }

    pub(crate) fn decl_count(&self) -> usize {
        self.decl_count
    }

    /// Decodes a record added by `ModuleWriter::put`. Nothing is cached.
    pub fn get<K: Serialize + ?Sized, V: DeserializeOwned>(&'static self, section: &str, key: &K) -> Option<V> {
        self.read(Section::Client(section), key)
    }

    pub fn contains<K: Serialize + ?Sized>(&self, section: &str, key: &K) -> bool {
        self.find(&encode(&(Section::Client(section), key))).is_some()
    }

    pub(crate) fn read<K: Serialize + ?Sized, V: DeserializeOwned>(
        &'static self,
        section: Section,
        key: &K,
    ) -> Option<V> {
        Some(self.decode(self.find(&encode(&(section, key)))?))
    }

    /// The bytes from the start of a record's value to the end of the file.
    fn find(&self, key: &[u8]) -> Option<&'static [u8]> {
        let first = hash(key);
        for probe in 0..self.bucket_count {
            let bucket = first.wrapping_add(probe) % self.bucket_count;
            let record = word_at(self.bytes, 4 * (HEADER_WORDS + self.types.len() + bucket)).filter(|&at| at != 0)?;
            if word_at(self.bytes, record)? == key.len()
                && let Some(value) = self.bytes[record + 4..].strip_prefix(key)
            {
                return Some(value);
            }
        }
        None
    }

    fn decode<V: DeserializeOwned>(&'static self, bytes: &[u8]) -> V {
        let outer = READING.replace(Some(self));
        let value = postcard::from_bytes(bytes);
        READING.set(outer);
        value.unwrap_or_else(|error| panic!("the file of module '{}' is damaged: {error}", self.name))
    }

    fn type_at(&'static self, number: usize) -> Option<Ty> {
        let cell = self.types.get(number)?;
        let bytes = self.bytes.get(word_at(self.bytes, 4 * (HEADER_WORDS + number))?..)?;
        Some(*cell.get_or_init(|| Ty::new(self.decode(bytes))))
    }
}

impl Serialize for Ty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match WRITING.with_borrow(|table| table.as_ref().map(|table| table.numbers.get(self).copied())) {
            None => self.kind().serialize(serializer),
            Some(Some(number)) => serializer.serialize_u32(number),
            Some(None) => {
                let encoded = encode(self.kind());
                serializer.serialize_u32(WRITING.with_borrow_mut(|table| {
                    let table = table.get_or_insert_default();
                    let number = table.encoded.len() as u32;
                    table.encoded.push(encoded);
                    table.numbers.insert(*self, number);
                    number
                }))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Ty {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Ty, D::Error> {
        let Some(file) = READING.get() else { return TyKind::deserialize(deserializer).map(Ty::new) };
        file.type_at(u32::deserialize(deserializer)? as usize).ok_or_else(|| serde::de::Error::custom("no such type"))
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
