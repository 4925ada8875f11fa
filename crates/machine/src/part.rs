//! The share of a program that goes in one object, and a fingerprint of all that decides that object.

use std::hash::{Hash, Hasher};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use crate::{AliasTag, Body, Contents, Definition, Linkage, Note, Program, Symbol, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Defined,
    /// Defined by another part, but its body may be inlined here.
    Inlinable,
    Declared,
}

pub struct Part {
    /// Every symbol that the part mentions. Those that it exists to define come first.
    pub symbols: IndexMap<Symbol, Role, FxBuildHasher>,
    /// Whether it is all code of the library, which other programs are likely to have too.
    pub is_library: bool,
    /// Whether every call of it may be inlined, so that nothing refers to its object.
    pub is_optional: bool,
}

impl Part {
    pub fn defining(symbols: impl IntoIterator<Item = Symbol>) -> Part {
        let symbols = symbols.into_iter().map(|symbol| (symbol, Role::Defined)).collect();
        Part { symbols, is_library: false, is_optional: false }
    }

    pub fn defined(&self) -> impl Iterator<Item = Symbol> {
        self.symbols.iter().filter(|(_, role)| **role == Role::Defined).map(|(&symbol, _)| symbol)
    }

    /// What it expects of other objects.
    pub(crate) fn borrowed(&self) -> impl Iterator<Item = Symbol> {
        self.symbols.iter().filter(|(_, role)| **role != Role::Defined).map(|(&symbol, _)| symbol)
    }

    /// Equal for parts whose objects differ only in the names of symbols that are not external. It leaves out debug
    /// information.
    pub fn fingerprint(&self, program: &Program) -> Vec<u8> {
        let mut print = Fingerprint { program, part: self, bytes: Bytes::default(), alias_names: IndexSet::default() };
        print.put(program.may_be_shared);
        self.symbols.iter().for_each(|(&symbol, &role)| print.symbol(symbol, role));
        print.bytes.0
    }
}

/// Keeps what it is given to hash.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes are the result")
    }
}

struct Fingerprint<'a> {
    program: &'a Program,
    part: &'a Part,
    bytes: Bytes,
    /// It only matters which names are the same.
    alias_names: IndexSet<&'a str, FxBuildHasher>,
}

impl Fingerprint<'_> {
    fn put(&mut self, value: impl Hash) {
        value.hash(&mut self.bytes);
    }

    fn symbol(&mut self, symbol: Symbol, role: Role) {
        let global = &self.program.globals[symbol];
        let name = (global.linkage == Linkage::External).then_some(&global.name);
        self.put((role, global.linkage, name, self.program.constructor == Some(symbol)));
        match &global.definition {
            Definition::Function(function) => {
                self.put((0u8, function.signature, function.convention, &function.attributes));
                if role != Role::Declared {
                    self.body(&function.body);
                }
            }
            Definition::Data(data) if role != Role::Declared => {
                let bytes = if let Contents::Bytes(bytes) = &data.contents { Some(bytes) } else { None };
                self.put((1u8, data.alignment, data.is_constant, data.contents.size(), bytes));
                self.put(data.contents.fields().len());
                for &(offset, value) in data.contents.fields() {
                    self.put(offset);
                    self.value(value);
                }
            }
            Definition::Data(_) | Definition::Elsewhere => self.put(2u8),
            Definition::ThreadLocal => self.put(3u8),
        }
    }

    fn body(&mut self, body: &Body) {
        let order = if body.is_empty() { Vec::new() } else { body.order() };
        self.put(&order);
        for block in order {
            self.put((body.targets(block), body.moves(block).len(), body.block(block).count()));
            for moved in body.moves(block) {
                self.put(moved.phi);
                self.value(moved.value);
            }
            for inst in body.block(block) {
                let (instruction, operands, notes) = (&body.instructions[inst], body.operands(inst), body.notes(inst));
                self.put((inst, instruction.op, instruction.ty, operands.len() as u32, notes.len() as u32));
                operands.iter().for_each(|&operand| self.value(operand));
                notes.iter().for_each(|&note| self.note(note));
            }
        }
    }

    fn note(&mut self, note: Note) {
        self.put(std::mem::discriminant(&note));
        match note {
            Note::Attribute(position, attribute) => self.put((position, attribute)),
            Note::Alias(tag) => self.alias_tag(tag),
            Note::Invariant => {}
            Note::Range(low, high) => [low, high].into_iter().for_each(|bound| self.value(bound)),
            Note::Weights(weights) => self.put(weights),
        }
    }

    fn alias_tag(&mut self, tag: AliasTag) {
        let path = &self.program.alias_paths[tag];
        self.put(path.len());
        for name in path {
            let (number, _) = self.alias_names.insert_full(name);
            self.put(number);
        }
    }

    fn value(&mut self, value: Value) {
        self.put(value.ty());
        match (value, value.as_address()) {
            (_, Some((symbol, offset))) => self.put((0u8, self.part.symbols.get_index_of(&symbol), offset)),
            (Value::Parameter(_, index), _) => self.put((1u8, index)),
            (Value::Result(_, _, inst), _) => self.put((2u8, inst)),
            _ => self.put((3u8, value.as_bits())),
        }
    }
}
