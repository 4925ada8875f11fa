//! Arguments that are passed as pointers: `&x`, arrays and strings.

use apus_sil::{Op, Value};
use apus_types::{BuiltinType, Known, Ty};

use super::Emitter;
use super::cleanup::{Cleanup, Managed};

impl Emitter<'_> {
    /// `&x` as a pointer to `x`, or to its elements if it is an array.
    pub(super) fn pointer_to_memory(&mut self, address: Value, ty: Ty) -> Managed {
        let pointer = ty.optional_payload().unwrap_or(ty);
        let pointee = pointer.as_nominal().and_then(|(_, arguments)| arguments.first().copied());
        let raw = match self.b.ty(address).array_element().filter(|_| pointee != Some(self.b.ty(address))) {
            Some(element) => self.call_library("_mutableArrayPointer", &[element], vec![address.into()]).value,
            None => self.b.owned(Op::AddressToPointer, &[address], Ty::builtin(BuiltinType::RawPointer)),
        };
        let pointer = self.wrap_scalar(raw, pointer);
        self.convert(pointer.into(), ty)
    }

    /// An array, a string or a pointer as a pointer that is valid until the scope ends.
    pub(super) fn pointer_to_value(&mut self, value: Managed, ty: Ty) -> Managed {
        let from = self.b.ty(value.value);
        if let (Some(payload), Some(_)) = (from.optional_payload(), ty.optional_payload()) {
            // The bytes of an optional string must outlive the branch that unwraps it.
            let value = if self.is_string(payload) {
                let bytes = Ty::optional(Ty::array(self.cx.known_type(Known::UInt8)));
                self.map_optional(value, bytes, |this, text| this.call_library("_nulTerminatedBytes", &[], vec![text]))
            } else {
                value
            };
            self.cleanups.push(Cleanup::KeepAlive(value.value));
            let pointer = ty.optional_payload().unwrap_or(ty);
            return self.map_optional(value.value.into(), ty, |this, payload| this.pointer_to_value(payload, pointer));
        }
        if self.is_string(from) {
            let bytes = self.call_library("_nulTerminatedBytes", &[], vec![value]);
            return self.pointer_to_value(bytes, ty);
        }
        let raw = match from.array_element() {
            Some(element) => {
                self.cleanups.push(Cleanup::KeepAlive(value.value));
                self.call_library("_arrayPointer", &[element], vec![value.value.into()]).value
            }
            None => self.b.field(value.value, 0),
        };
        let pointer = self.wrap_scalar(raw, ty.optional_payload().unwrap_or(ty));
        self.convert(pointer.into(), ty)
    }

    fn is_string(&self, ty: Ty) -> bool {
        ty.nominal_decl().is_some_and(|decl| self.cx.is_known(decl, Known::String))
    }
}
