//! Parameter packs. The values of a pack are a tuple, whose layout the pack's own metadata describes.

use super::Ty;
use crate::sync::Guard;
use crate::value::{apus_destroy, move_bytes};
use alloc::vec::Vec;
use apus_abi::Kind;

impl Ty {
    /// What a generic argument stands for: the selected element of a pack, and otherwise itself.
    pub(super) fn selected(self) -> Ty {
        match (self.kind(), self.record().detail as usize) {
            (Kind::Pack, detail @ 1..) => self.arguments()[detail - 1],
            _ => self,
        }
    }

    /// The generic arguments under which the pattern of an expansion gives each of its elements.
    pub(super) fn selections(self, arguments: &[Ty]) -> impl Iterator<Item = Vec<Ty>> {
        let count = arguments[self.arguments()[1].record().detail as usize].arguments().len();
        (0..count).map(move |position| {
            let is_in_step = |argument: Ty| argument.kind() == Kind::Pack && argument.arguments().len() == count;
            arguments
                .iter()
                .map(|&argument| if is_in_step(argument) { argument.selecting(position) } else { argument })
                .collect()
        })
    }

    pub(super) fn expand(self, guard: &Guard, arguments: &[Ty]) -> impl Iterator<Item = Ty> {
        self.selections(arguments).map(move |arguments| self.arguments()[0].resolve(guard, &arguments))
    }

    /// The type and offset of each element of a pack.
    fn elements(self) -> impl Iterator<Item = (Ty, usize)> {
        self.arguments().iter().zip(&self.details().parts).map(|(element, part)| (element.complete(), part.offset))
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_select_pack_element(pack: Ty, position: usize) -> Ty {
    pack.selecting(position).complete()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_spread_pack(addresses: *mut *mut u8, tuple: *mut u8, pack: Ty) -> *mut *mut u8 {
    pack.elements().enumerate().for_each(|(index, (_, offset))| addresses.add(index).write(tuple.add(offset)));
    addresses.add(pack.arguments().len())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_gather_pack(addresses: *const *const u8, tuple: *mut u8, pack: Ty) -> *const *const u8 {
    for (index, (element, offset)) in pack.elements().enumerate() {
        move_bytes(tuple.add(offset), *addresses.add(index), element.size());
    }
    addresses.add(pack.arguments().len())
}

// The library cannot name a pack's metadata, so it passes that of a type whose only generic argument is the pack.

#[unsafe(no_mangle)]
pub extern "C" fn apus_pack_count(owner: Ty) -> usize {
    owner.arguments()[0].arguments().len()
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_pack_offset(owner: Ty, position: usize) -> usize {
    owner.arguments()[0].details().parts[position].offset
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_pack_destroy_prefix(owner: Ty, tuple: *mut u8, count: usize) {
    owner.arguments()[0].elements().take(count).for_each(|(element, offset)| apus_destroy(tuple.add(offset), element));
}
