//! Source positions, from the DWARF that `-g` adds.

use super::{Entry, Executable};
use crate::text::push_number;
use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use addr2line::{Context, Location};
use alloc::vec::Vec;

fn position(Location { file, line, column }: Location<'_>) -> Vec<u8> {
    let mut text = Vec::from(file.unwrap_or_default());
    for number in [line, column].into_iter().flatten().filter(|&number| number != 0) {
        text.push(b':');
        push_number(&mut text, number.into());
    }
    text
}

pub fn read(executable: &Executable, addresses: &[usize]) -> Vec<Vec<Entry>> {
    let section =
        |id: SectionId| Ok::<_, ()>(EndianSlice::new(executable.section(id.name()).unwrap_or_default(), LittleEndian));
    let Some(context) = Dwarf::load(section).ok().and_then(|dwarf| Context::from_dwarf(dwarf).ok()) else {
        return Vec::new();
    };
    let entries = |&address: &usize| {
        let mut frames = context.find_frames(address.wrapping_sub(executable.bias) as u64).skip_all_loads().ok();
        let frames = core::iter::from_fn(|| frames.as_mut()?.next().ok()?);
        let entries = frames.map(|frame| Entry {
            name: frame.function.map(|function| function.name.to_vec()).unwrap_or_default(),
            position: frame.location.map(position).unwrap_or_default(),
            is_awaiting: false,
        });
        entries.collect()
    };
    addresses.iter().map(entries).collect()
}
