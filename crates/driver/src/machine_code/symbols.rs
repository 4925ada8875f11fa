//! Gives the numbered symbols of an object their names in one program.

use apus_llvm::Names;
use apus_machine::{Part, Program, Symbol};
use object::LittleEndian as LE;
use object::elf::{FileHeader64, SHT_SYMTAB, SectionHeader64, Sym64};
use object::read::elf::{FileHeader, Sym};

pub struct Named {
    pub bytes: Vec<u8>,
    /// The symbols of other parts that it still uses, after optimization.
    pub needs: Vec<Symbol>,
}

pub fn named(numbered: &[u8], code: &Program, part: &Part) -> Result<Named, String> {
    rename(numbered, code, part).ok_or_else(|| "internal error: LLVM wrote an object that cannot be read".to_owned())
}

/// A longer string table goes after the end of the file, and nothing else moves.
fn rename(numbered: &[u8], code: &Program, part: &Part) -> Option<Named> {
    let header = FileHeader64::<LE>::parse(numbered).ok()?;
    let sections = header.sections(LE, numbered).ok()?;
    let table = sections.symbols(LE, numbered, SHT_SYMTAB).ok()?;
    let (mut bytes, mut needs) = (numbered.to_vec(), Vec::new());
    if table.is_empty() {
        return Some(Named { bytes, needs });
    }
    let start_of = |index| Some(sections.section(index).ok()?.sh_offset.get(LE) as usize);
    let old_strings = start_of(table.string_section())?..;
    let old_size = sections.section(table.string_section()).ok()?.sh_size.get(LE) as usize;
    let mut strings = numbered.get(old_strings)?.get(..old_size)?.to_vec();
    let entries = bytes.get_mut(start_of(table.section())?..)?;
    let (entries, _) = object::pod::slice_from_bytes_mut::<Sym64<LE>>(entries, table.len()).ok()?;
    for entry in entries {
        let Some((number, suffix)) = Names::number_in(entry.name(LE, table.strings()).ok()?) else { continue };
        let (&symbol, _) = part.symbols.get_index(number)?;
        needs.extend(entry.is_undefined(LE).then_some(symbol));
        entry.st_name.set(LE, strings.len() as u32);
        strings.extend([code.globals[symbol].name.as_bytes(), suffix, &[0]].into_iter().flatten());
    }
    let (end, headers) = (bytes.len(), bytes.get_mut(header.e_shoff.get(LE) as usize..)?);
    let (headers, _) = object::pod::slice_from_bytes_mut::<SectionHeader64<LE>>(headers, sections.len()).ok()?;
    headers[table.string_section().0].sh_offset.set(LE, end as u64);
    headers[table.string_section().0].sh_size.set(LE, strings.len() as u64);
    bytes.extend(strings);
    Some(Named { bytes, needs })
}
