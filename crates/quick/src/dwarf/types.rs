//! The entries of types, each made on first use.

use apus_machine::{Description, Encoding, Node};
use gimli::write::{AttributeValue, UnitEntryId};
use gimli::{DwAte, constants as dw};

use super::Unit;

impl Unit<'_> {
    pub(super) fn set_type(&mut self, entry: UnitEntryId, ty: Node) {
        let ty = self.types.get(&ty).copied().unwrap_or_else(|| self.add_type(ty));
        self.set(entry, dw::DW_AT_type, AttributeValue::UnitRef(ty));
    }

    fn number(&mut self, name: &str, bytes: u64, encoding: Encoding) -> UnitEntryId {
        let entry = self.named(self.dwarf.unit.root(), dw::DW_TAG_base_type, name);
        self.set(entry, dw::DW_AT_encoding, AttributeValue::Encoding(DwAte(encoding as u8)));
        self.set_number(entry, dw::DW_AT_byte_size, bytes);
        entry
    }

    fn add_type(&mut self, node: Node) -> UnitEntryId {
        let (root, description) = (self.dwarf.unit.root(), &self.info.nodes[node]);
        let (entry, bytes) = match *description {
            Description::Number { ref name, bytes, encoding } => (self.number(name, bytes, encoding), bytes),
            Description::Pointer(_) => (self.dwarf.unit.add(root, dw::DW_TAG_pointer_type), 8),
            Description::Array { bytes, .. } => (self.dwarf.unit.add(root, dw::DW_TAG_array_type), bytes),
            Description::Enumeration { ref name, bytes, .. } => {
                (self.named(root, dw::DW_TAG_enumeration_type, name), bytes)
            }
            Description::Structure { ref name, bytes, .. } => {
                (self.named(root, dw::DW_TAG_structure_type, name), bytes)
            }
            _ => panic!("{node} is no type"),
        };
        self.set_number(entry, dw::DW_AT_byte_size, bytes);
        // Its parts may refer back to it.
        self.types.insert(node, entry);
        match *description {
            Description::Pointer(Some(pointee)) => self.set_type(entry, pointee),
            Description::Array { element, count, .. } => {
                self.set_type(entry, element);
                let range = self.dwarf.unit.add(entry, dw::DW_TAG_subrange_type);
                self.set_number(range, dw::DW_AT_count, count);
            }
            Description::Enumeration { ref cases, .. } => {
                let base = self.number("UInt", bytes, Encoding::Unsigned);
                self.set(entry, dw::DW_AT_type, AttributeValue::UnitRef(base));
                for (name, value) in cases {
                    let case = self.named(entry, dw::DW_TAG_enumerator, name);
                    self.set_number(case, dw::DW_AT_const_value, *value);
                }
            }
            Description::Structure { ref members, .. } => members.iter().for_each(|&member| self.member(entry, member)),
            _ => {}
        }
        entry
    }

    fn member(&mut self, structure: UnitEntryId, node: Node) {
        let Description::Member { ref name, ty, offset, bits } = self.info.nodes[node] else { return };
        let entry = self.named(structure, dw::DW_TAG_member, name);
        self.set_type(entry, ty);
        if offset.is_multiple_of(8) {
            self.set_number(entry, dw::DW_AT_data_member_location, offset / 8);
        } else {
            self.set_number(entry, dw::DW_AT_data_bit_offset, offset);
            self.set_number(entry, dw::DW_AT_bit_size, bits);
        }
    }
}
