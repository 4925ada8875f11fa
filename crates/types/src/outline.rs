//! Fingerprints of what a module's declarations say, for telling how far an edit reaches. Lines and columns are left out.

use serde::{Deserialize, Serialize};

use crate::encoding::{Encoder, encode};
use crate::file::Records;
use crate::{Access, Context, Decl, DeclFlags, DeclId, DeclKind, Fingerprint, Position};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outline {
    /// All that the SIL of one file, or of another module, can depend on.
    pub interface: Fingerprint,
    /// All that machine code depends on, apart from SIL: types, their tables and stored variables.
    pub shape: Fingerprint,
}

impl Context {
    /// Ask once the bodies that settle opaque types, and the types of local variables, have been checked.
    pub fn outline(&self) -> Outline {
        let mut records = Records::new(Encoder::default());
        let (mut interface, mut shape) = (Vec::new(), Vec::new());
        for id in self.source_decls() {
            let (decl, is_code) = (self.decl(id), self.is_only_code(id));
            if is_code && self.is_hidden(id) {
                continue;
            }
            interface.extend(encode(&self.provider.get().map(|provider| provider.written_parts(id))));
            let position = Position { file: decl.position.file, ..Position::default() };
            records.describe(self, id, &Decl { position, ..decl.clone() });
            for (key, value) in records.list.drain(..) {
                for bytes in [Some(&mut interface), (!is_code).then_some(&mut shape)].into_iter().flatten() {
                    bytes.extend_from_slice(&key);
                    bytes.extend_from_slice(&value);
                }
            }
        }
        Outline { interface: Fingerprint::of_bytes(&interface), shape: Fingerprint::of_bytes(&shape) }
    }

    /// Whether nothing in another file depends on a function or computed variable. The members of a wrapper or a builder
    /// are looked for by name, whatever their access.
    fn is_hidden(&self, id: DeclId) -> bool {
        let (decl, special) =
            (self.decl(id), DeclFlags::PROPERTY_WRAPPER | DeclFlags::RESULT_BUILDER | DeclFlags::GLOBAL_ACTOR);
        decl.has(DeclFlags::LOCAL)
            || (decl.access <= Access::FilePrivate
                && decl.implicit.is_none()
                && matches!(decl.kind, DeclKind::Func | DeclKind::Var)
                && self.parent_nominal(id).is_none_or(|owner| !self.decl(owner).has(special)))
    }

    /// Whether a declaration has no storage, no place in a table and no symbol, and hides no type.
    fn is_only_code(&self, id: DeclId) -> bool {
        let decl = self.decl(id);
        let is_in_class = self.parent_nominal(id).is_some_and(|nominal| self.is_class(nominal));
        let has_slot = || match is_in_class {
            true => decl.kind == DeclKind::Init || self.is_overridable(id) || self.overridden(id).is_some(),
            false => self.requirement_protocol(id).is_some(),
        };
        matches!(decl.kind, DeclKind::Func | DeclKind::Init | DeclKind::Subscript | DeclKind::Var)
            && !decl.storage.is_stored
            && decl.attributes.is_empty()
            && !has_slot()
            && !self.interface_type(id).has_opaque()
    }
}
