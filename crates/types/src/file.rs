//! Module files: a hash table from encoded keys to encoded values, read in place and only where asked.
//!
//! ```text
//! magic, declaration count, type count, bucket count      four bytes each, like every number here
//! type offsets                                            one for each type, and each path of a source file
//! buckets                                                 the offset of a record, or 0; probed linearly
//! data                                                    types and paths, then records: key length, key, value
//! ```
//!
//! Keys and values are `postcard`. In a value a `Ty` is its number in the type table; in a key it is spelled out.

use std::fmt;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use ustr::Ustr;

use crate::encoding::{Encoder, decode, encode};
use crate::{Context, Decl, DeclId, ModuleId, Ty};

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

fn hash(key: &[u8]) -> usize {
    let fnv =
        key.iter().fold(0xcbf2_9ce4_8422_2325_u64, |h, &byte| (h ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (fnv ^ (fnv >> 29)) as usize
}

/// Encoded keys and values.
pub(crate) struct Records {
    encoder: Encoder,
    pub(crate) list: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Records {
    pub(crate) fn new(encoder: Encoder) -> Records {
        Records { encoder, list: Vec::new() }
    }

    pub(crate) fn write<K: Serialize + ?Sized, V: Serialize + ?Sized>(&mut self, section: Section, key: &K, value: &V) {
        self.list.push((encode(&(section, key)), self.encoder.encode(value)));
    }

    /// Adds a declaration and every fact about it.
    pub(crate) fn describe(&mut self, cx: &Context, id: DeclId, decl: &Decl) {
        self.write(Section::Decl, &id.index, decl);
        cx.write_facts(id, self);
        cx.write_witnesses(id, self);
    }
}

/// Builds the file of the module being compiled.
pub struct ModuleWriter {
    decl_count: usize,
    records: Records,
}

impl ModuleWriter {
    /// Starts a file with every declaration of the module and every fact about them.
    pub fn new(cx: &Context) -> ModuleWriter {
        let mut records = Records::new(Encoder::with_table());
        records.write(Section::Name, &(), &cx.module_name(cx.module()));
        cx.source_decls().for_each(|id| records.describe(cx, id, cx.decl(id)));
        let hierarchy = cx.hierarchy();
        let index = cx.index.read();
        let mut entries: Vec<_> = index.iter().chain(hierarchy).collect();
        entries.sort();
        for (key, decls) in entries {
            records.write(Section::Index, key, decls);
        }
        ModuleWriter { decl_count: cx.source_decl_count(), records }
    }

    /// Adds a record of another crate, for `ModuleFile::get`. Of two with one key, the first is kept.
    pub fn put<K: Serialize + ?Sized, V: Serialize + ?Sized>(&mut self, section: &str, key: &K, value: &V) {
        self.records.write(Section::Client(section), key, value);
    }

    pub fn finish(self) -> Vec<u8> {
        let (types, records) = (self.records.encoder.table.unwrap_or_default(), self.records.list);
        let (type_count, bucket_count) = (types.len(), (records.len() * 2).next_power_of_two());
        let mut words = vec![MAGIC, self.decl_count as u32, type_count as u32, bucket_count as u32];
        let start = 4 * (HEADER_WORDS + type_count + bucket_count);
        let mut data: Vec<u8> = Vec::new();
        for encoded in &types {
            words.push((start + data.len()) as u32);
            data.extend(encoded);
        }
        let mut buckets = vec![0; bucket_count];
        for (key, value) in &records {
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
    /// Numbered along with the types. The library has none.
    paths: OnceLock<Box<[OnceLock<Ustr>]>>,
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
        let (name, paths) = Default::default();
        let mut file = ModuleFile { bytes, name, id: ModuleId::SWIFT, decl_count, bucket_count, types, paths };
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
        Some(decode(self, self.find(&encode(&(section, key)))?))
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

    fn shared(&self, number: usize) -> Option<&'static [u8]> {
        self.bytes.get(word_at(self.bytes, 4 * (HEADER_WORDS + number))?..)
    }

    pub(crate) fn type_at(&'static self, number: usize) -> Option<Ty> {
        let (cell, bytes) = (self.types.get(number)?, self.shared(number)?);
        Some(*cell.get_or_init(|| Ty::new(decode(self, bytes))))
    }

    pub(crate) fn path_at(&'static self, number: usize) -> Option<Ustr> {
        let paths = self.paths.get_or_init(|| self.types.iter().map(|_| OnceLock::new()).collect());
        let (cell, bytes) = (paths.get(number)?, self.shared(number)?);
        Some(*cell.get_or_init(|| decode(self, bytes)))
    }
}
