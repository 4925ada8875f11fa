//! Parameter packs. The metadata for a pack parameter also says which element a `repeat` has selected, so closures
//! and patterns that receive it need nothing more.

use std::mem::offset_of;

use apus_abi::{self as abi, Entry, WORD};
use apus_machine::Value;
use apus_types::{FunctionParam, Ty};

use super::generics::Fact;
use super::{Emitter, Val};

pub(super) fn has_expansion(params: &[FunctionParam]) -> bool {
    params.iter().any(|param| param.ty.is_pack_expansion())
}

impl Emitter<'_, '_> {
    pub(super) fn select_pack_element(&mut self, pack: Ty, position: &Val) {
        let arguments = [self.metadata(pack), self.first(position)];
        let selected = self.runtime(Entry::SelectPackElement, &arguments);
        // What is known of the element that an outer `repeat` selected does not hold of this one.
        let is_stale = |part: Ty| part.depth() == 1 && part.has_param() && pack.contains(|param| param == part);
        self.facts.retain(|&(fact, _)| {
            let (Fact::Metadata(ty) | Fact::Table(ty, _) | Fact::Size(ty) | Fact::FieldOffset(ty, _)) = fact;
            !ty.contains(is_stale)
        });
        self.facts.push((Fact::Metadata(pack), selected));
    }

    pub(super) fn selected_pack_element(&mut self, pack: Ty) -> Value {
        let detail = self.pack_field(pack, offset_of!(abi::Type, detail), 32);
        self.b.sub(detail, self.module.word(1))
    }

    /// An unsigned field of a pack's metadata, as a word.
    fn pack_field(&mut self, pack: Ty, offset: usize, bits: u32) -> Value {
        let metadata = self.metadata(pack);
        let field = self.b.load(self.module.integer(bits), self.b.offset(metadata, offset as u64), 2);
        self.b.resize(self.invariant(field), self.module.integer(64), false)
    }

    /// The list for a general entry, with an address for each element of the tuples that stand for expansions.
    pub(super) fn spread_arguments(&mut self, addresses: &[Value], params: &[FunctionParam]) -> Value {
        let mut length = self.module.word(params.len() as u64);
        for param in params.iter().filter(|param| param.ty.is_pack_expansion()) {
            let count = self.pack_field(Ty::pack([param.ty]), offset_of!(abi::Type, argument_count), 16);
            length = self.b.add(length, count);
        }
        let list = self.dynamic_slot(self.b.mul(length, self.module.word(WORD as u64)));
        params.iter().zip(addresses).fold(list, |next, (param, &address)| {
            if param.ty.is_pack_expansion() {
                let pack = self.metadata(Ty::pack([param.ty]));
                return self.runtime(Entry::SpreadPack, &[next, address, pack]);
            }
            self.store_word(address, next, 0);
            self.b.offset(next, WORD as u64)
        });
        list
    }

    /// The reverse of `spread_arguments`.
    pub(super) fn gather_arguments(&mut self, mut list: Value, params: &[FunctionParam]) -> Vec<Val> {
        let gather = |param: &FunctionParam| {
            if param.ty.is_pack_expansion() {
                let (tuple, pack) = (self.slot(param.ty.materialized()), self.metadata(Ty::pack([param.ty])));
                list = self.runtime(Entry::GatherPack, &[list, tuple, pack]);
                return Val::Memory(tuple);
            }
            let address = self.load_pointer(list, 0);
            list = self.b.offset(list, WORD as u64);
            Val::Memory(address)
        };
        params.iter().map(gather).collect()
    }
}
