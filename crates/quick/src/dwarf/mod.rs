//! DWARF, and the tables that unwind the stack.

mod functions;
mod types;

use apus_machine::{Attribute, DebugInfo, Description, Node, Position, Program, Symbol};
use cranelift_entity::EntityRef;
use gimli::write::{
    Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EndianVec, Expression, FileId,
    FrameDescriptionEntry, FrameTable, LineProgram, LineString, Range, RangeList, RelocateWriter, Relocation,
    RelocationTarget, Result, Sections, UnitEntryId,
};
use gimli::{DwAt, DwTag, Encoding, Format, LittleEndian, SectionId, X86_64, constants as dw};
use object::{SectionKind, elf};
use rustc_hash::FxHashMap;

use crate::assembler::Target;
use crate::elf::Elf;
use crate::function::Compiled;

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

#[derive(Clone)]
struct Section {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Section {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

fn address(symbol: Symbol, offset: u32) -> Address {
    Address::Symbol { symbol: symbol.index(), addend: offset.into() }
}

pub fn describe(program: &Program, functions: &[Compiled], elf: &mut Elf<'_>) -> Result<()> {
    let mut sections = Sections::new(Section { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() });
    unwind_table(program, functions).write_eh_frame(&mut sections.eh_frame)?;
    if let Some(info) = &program.debug_info {
        Unit::new(info).describe(program, functions).write(&mut sections)?;
        elf.add_section(".debug_gdb_scripts", SectionKind::DebugString, info.scripts.clone(), 1);
    }
    let mut added = FxHashMap::default();
    sections.for_each_mut(|id, section| {
        let (kind, alignment) =
            if id == SectionId::EhFrame { (SectionKind::ReadOnlyData, 8) } else { (SectionKind::Debug, 1) };
        if !section.bytes.slice().is_empty() {
            added.insert(id, elf.add_section(id.name(), kind, section.bytes.take(), alignment));
        }
        Result::Ok(())
    })?;
    sections.for_each(|id, section| {
        for &Relocation { offset, size, target, addend, eh_pe } in &section.relocations {
            let r_type = match size {
                _ if eh_pe.is_some() => elf::R_X86_64_PC32,
                4 => elf::R_X86_64_32,
                _ => elf::R_X86_64_64,
            };
            match target {
                RelocationTarget::Section(other) => {
                    elf.relocate_to(added[&id], offset as u64, added[&other], addend, r_type)
                }
                RelocationTarget::Symbol(index) => {
                    elf.relocate(added[&id], offset as u64, Target::Symbol(Symbol::new(index)), addend, r_type)
                }
            }
        }
        Ok(())
    })
}

/// Every function starts by pushing the frame pointer, in one byte, and setting it, in three.
fn unwind_table(program: &Program, functions: &[Compiled]) -> FrameTable {
    let mut common = CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    common.fde_address_encoding = dw::DW_EH_PE_pcrel | dw::DW_EH_PE_sdata4;
    common.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    common.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for Compiled { symbol, code, .. } in functions {
        let wanted = (Position::Function, Attribute::UnwindTable);
        if program.globals[*symbol].function().is_some_and(|function| function.attributes.contains(&wanted)) {
            let mut entry = FrameDescriptionEntry::new(address(*symbol, 0), code.len() as u32);
            entry.add_instruction(1, CallFrameInstruction::CfaOffset(16));
            entry.add_instruction(1, CallFrameInstruction::Offset(X86_64::RBP, -16));
            entry.add_instruction(4, CallFrameInstruction::CfaRegister(X86_64::RBP));
            table.add_fde(common, entry);
        }
    }
    table
}

struct Unit<'a> {
    info: &'a DebugInfo,
    dwarf: DwarfUnit,
    files: FxHashMap<Node, FileId>,
    types: FxHashMap<Node, UnitEntryId>,
}

fn text(text: &str) -> Vec<u8> {
    text.replace('\0', "").into()
}

impl<'a> Unit<'a> {
    fn new(info: &'a DebugInfo) -> Unit<'a> {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let [folder, file] = [&info.folder, &info.main_file].map(|path| LineString::String(text(path)));
        dwarf.unit.line_program = LineProgram::new(ENCODING, Default::default(), folder, None, file, None);
        Unit { info, dwarf, files: FxHashMap::default(), types: FxHashMap::default() }
    }

    fn describe(mut self, program: &Program, functions: &[Compiled]) -> DwarfUnit {
        let (root, info) = (self.dwarf.unit.root(), self.info);
        let mut ranges = Vec::new();
        for compiled in functions {
            if let Some(node) = program.globals[compiled.symbol].function().and_then(|it| it.description) {
                self.function(node, compiled);
                ranges.push(Range::StartLength {
                    begin: address(compiled.symbol, 0),
                    length: compiled.code.len() as u64,
                });
            }
        }
        for description in info.nodes.values() {
            if let &Description::Global { ref name, ty, symbol, file, line } = description {
                let mut location = Expression::new();
                location.op_addr(address(symbol, 0));
                self.variable(root, dw::DW_TAG_variable, name, ty, (file, line), location);
            }
        }
        for (attribute, value) in
            [(dw::DW_AT_producer, "Apus"), (dw::DW_AT_name, &info.main_file), (dw::DW_AT_comp_dir, &info.folder)]
        {
            self.set(root, attribute, AttributeValue::String(text(value)));
        }
        self.set(root, dw::DW_AT_language, AttributeValue::Language(dw::DW_LANG_Swift));
        self.set(root, dw::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
        self.set_ranges(root, ranges);
        self.dwarf
    }

    fn set(&mut self, entry: UnitEntryId, attribute: DwAt, value: AttributeValue) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    fn set_number(&mut self, entry: UnitEntryId, attribute: DwAt, number: u64) {
        self.set(entry, attribute, AttributeValue::Udata(number));
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, dw::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }

    fn named(&mut self, parent: UnitEntryId, tag: DwTag, name: &str) -> UnitEntryId {
        let entry = self.dwarf.unit.add(parent, tag);
        self.set(entry, dw::DW_AT_name, AttributeValue::String(text(name)));
        entry
    }

    fn file(&mut self, node: Node) -> FileId {
        *self.files.entry(node).or_insert_with(|| {
            let Description::File(path) = &self.info.nodes[node] else { panic!("{node} is no file") };
            let lines = &mut self.dwarf.unit.line_program;
            lines.add_file(LineString::String(text(path)), lines.default_directory(), None)
        })
    }

    fn declared(&mut self, parent: UnitEntryId, tag: DwTag, name: &str, (file, line): (Node, u32)) -> UnitEntryId {
        let (entry, file) = (self.named(parent, tag, name), self.file(file));
        self.set(entry, dw::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        self.set_number(entry, dw::DW_AT_decl_line, line.into());
        entry
    }

    fn variable(
        &mut self,
        scope: UnitEntryId,
        tag: DwTag,
        name: &str,
        ty: Node,
        place: (Node, u32),
        location: Expression,
    ) {
        let entry = self.declared(scope, tag, name, place);
        self.set_type(entry, ty);
        self.set(entry, dw::DW_AT_location, AttributeValue::Exprloc(location));
    }
}
