//! The object file: its sections, symbols and relocations.

use apus_machine::{Contents, Data, Definition, Linkage, Program, Symbol};
use cranelift_entity::SecondaryMap;
use object::elf::{self, RelocationType};
use object::write::{self, Object, Relocation, SectionId, StandardSection, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope,
};
use rustc_hash::FxHashMap;

use crate::assembler::{Assembler, Reach, Reference, Target};
use crate::function::Compiled;

pub struct Elf<'a> {
    program: &'a Program,
    object: Object<'static>,
    /// Where each symbol is that this object defines.
    places: SecondaryMap<Symbol, Option<(SectionId, u64)>>,
    imports: FxHashMap<Target, SymbolId>,
    failure: Option<write::Error>,
}

fn bytes_of(contents: &Contents) -> Vec<u8> {
    let (size, fields) = match contents {
        Contents::Bytes(bytes) => return bytes.clone(),
        Contents::Fields { size, fields } => (*size as usize, fields),
    };
    let mut bytes = vec![0; size];
    for &(offset, value) in fields {
        let (bits, count) = (value.as_bits().unwrap_or(0).to_le_bytes(), value.ty().bytes().min(16) as usize);
        bytes[offset as usize..][..count].copy_from_slice(&bits[..count]);
    }
    bytes
}

fn addresses(contents: &Contents) -> impl Iterator<Item = (u64, (Symbol, i64))> {
    contents.fields().iter().filter_map(|&(offset, value)| Some((offset, value.as_address()?)))
}

impl<'a> Elf<'a> {
    pub fn new(program: &'a Program, assembler: Assembler, functions: &[Compiled]) -> Elf<'a> {
        let object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        let (places, imports, failure) = Default::default();
        let mut elf = Elf { program, object, places, imports, failure };
        elf.add_section(".note.GNU-stack", SectionKind::Other, Vec::new(), 1);
        let text = elf.add_section(".text", SectionKind::Text, assembler.code, 16);
        for Compiled { symbol, code, .. } in functions {
            elf.define(*symbol, text, code.start.into(), code.len() as u64, SymbolKind::Text);
        }
        let data = || {
            program.globals.iter().filter_map(|(symbol, global)| match &global.definition {
                Definition::Data(data) => Some((symbol, data)),
                _ => None,
            })
        };
        let places: Vec<_> = data().map(|(symbol, data)| elf.define_data(symbol, data)).collect();
        for ((_, data), (section, start)) in data().zip(places) {
            for (offset, (symbol, addend)) in addresses(&data.contents) {
                elf.relocate(section, start + offset, Target::Symbol(symbol), addend, elf::R_X86_64_64);
            }
        }
        assembler.references.iter().for_each(|reference| elf.resolve(text, reference));
        if let Some(constructor) = program.constructor {
            let list = elf.add_section(".init_array", SectionKind::Data, vec![0; 8], 8);
            elf.set_flags(list, elf::SHT_INIT_ARRAY, elf::SHF_ALLOC | elf::SHF_WRITE);
            elf.relocate(list, 0, Target::Symbol(constructor), 0, elf::R_X86_64_64);
        }
        elf
    }

    pub fn finish(self) -> Result<Vec<u8>, String> {
        self.failure.map_or_else(|| self.object.write(), Err).map_err(|error| error.to_string())
    }

    pub fn add_section(&mut self, name: &str, kind: SectionKind, bytes: Vec<u8>, alignment: u64) -> SectionId {
        let section = self.object.add_section(Vec::new(), name.into(), kind);
        self.object.set_section_data(section, bytes, alignment);
        section
    }

    pub fn set_flags(&mut self, section: SectionId, sh_type: elf::SectionType, sh_flags: elf::SectionFlags) {
        self.object.section_mut(section).flags = SectionFlags::Elf { sh_type, sh_flags };
    }

    fn define_data(&mut self, symbol: Symbol, Data { contents, alignment, is_constant }: &Data) -> (SectionId, u64) {
        let is_zero = matches!(contents, Contents::Fields { fields, .. } if fields.is_empty());
        let kind = match (is_constant, addresses(contents).next()) {
            (true, None) => StandardSection::ReadOnlyData,
            (true, Some(_)) => StandardSection::ReadOnlyDataWithRel,
            (false, _) if is_zero => StandardSection::UninitializedData,
            (false, _) => StandardSection::Data,
        };
        let section = self.object.section_id(kind);
        let start = match kind {
            StandardSection::UninitializedData => self.object.append_section_bss(section, contents.size(), *alignment),
            _ => self.object.append_section_data(section, &bytes_of(contents), *alignment),
        };
        self.define(symbol, section, start, contents.size(), SymbolKind::Data);
        (section, start)
    }

    fn define(&mut self, symbol: Symbol, section: SectionId, start: u64, size: u64, kind: SymbolKind) {
        self.places[symbol] = Some((section, start));
        let global = &self.program.globals[symbol];
        if global.linkage != Linkage::Private {
            self.add_symbol(&global.name, global.linkage, kind, SymbolSection::Section(section), start, size);
        }
    }

    fn add_symbol(
        &mut self,
        name: &str,
        linkage: Linkage,
        kind: SymbolKind,
        section: SymbolSection,
        value: u64,
        size: u64,
    ) -> SymbolId {
        let scope = match linkage {
            Linkage::Private | Linkage::Internal => SymbolScope::Compilation,
            Linkage::Hidden => SymbolScope::Linkage,
            Linkage::External => SymbolScope::Dynamic,
        };
        let flags = SymbolFlags::None;
        self.object.add_symbol(write::Symbol {
            name: name.into(),
            value,
            size,
            kind,
            scope,
            weak: false,
            section,
            flags,
        })
    }

    fn import(&mut self, target: Target) -> SymbolId {
        if let Some(&known) = self.imports.get(&target) {
            return known;
        }
        let global = if let Target::Symbol(symbol) = target { Some(&self.program.globals[symbol]) } else { None };
        let is_per_thread = global.is_some_and(|global| matches!(global.definition, Definition::ThreadLocal));
        let name = match target {
            Target::Library(name) => name,
            Target::Symbol(symbol) => &self.program.globals[symbol].name,
        };
        let kind = if is_per_thread { SymbolKind::Tls } else { SymbolKind::Unknown };
        let symbol = self.add_symbol(name, Linkage::External, kind, SymbolSection::Undefined, 0, 0);
        *self.imports.entry(target).or_insert(symbol)
    }

    fn place(&self, target: Target) -> Option<(SectionId, u64)> {
        if let Target::Symbol(symbol) = target { self.places[symbol] } else { None }
    }

    /// Calls between this object's functions need no help from the linker.
    fn resolve(&mut self, text: SectionId, &Reference { offset, target, addend, reach }: &Reference) {
        const FIELD: usize = size_of::<i32>();
        let addend = i64::from(addend) - FIELD as i64;
        let r_type = match (reach, self.place(target)) {
            (_, Some((section, start))) if section == text => {
                let distance = (start as i64 + addend - i64::from(offset)) as i32;
                let code = self.object.section_mut(text).data_mut();
                return code[offset as usize..][..FIELD].copy_from_slice(&distance.to_le_bytes());
            }
            (Reach::Address, _) => elf::R_X86_64_PC32,
            (Reach::Code, _) => elf::R_X86_64_PLT32,
            (Reach::AddressEntry, _) => elf::R_X86_64_REX_GOTPCRELX,
            (Reach::ThreadEntry, _) => elf::R_X86_64_GOTTPOFF,
        };
        self.relocate(text, offset.into(), target, addend, r_type);
    }

    pub fn relocate(&mut self, section: SectionId, offset: u64, target: Target, addend: i64, r_type: RelocationType) {
        match self.place(target) {
            Some((home, start)) => self.relocate_to(section, offset, home, addend.wrapping_add_unsigned(start), r_type),
            None => {
                let symbol = self.import(target);
                self.add_relocation(section, offset, symbol, addend, r_type);
            }
        }
    }

    pub fn relocate_to(
        &mut self,
        section: SectionId,
        offset: u64,
        target: SectionId,
        addend: i64,
        r_type: RelocationType,
    ) {
        let symbol = self.object.section_symbol(target);
        self.add_relocation(section, offset, symbol, addend, r_type);
    }

    fn add_relocation(
        &mut self,
        section: SectionId,
        offset: u64,
        symbol: SymbolId,
        addend: i64,
        r_type: RelocationType,
    ) {
        let relocation = Relocation { offset, symbol, addend, flags: RelocationFlags::Elf { r_type } };
        self.failure = self.object.add_relocation(section, relocation).err().or(self.failure.take());
    }
}
