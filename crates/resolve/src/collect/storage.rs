//! How a variable or subscript is stored and accessed.

use apus_syntax::ast::{self, AccessorKind, ModifierKind, Throws};
use apus_types::{Accessors, Attribute, ReferenceOwnership, Storage};

use super::Collector;
use super::attributes::access_level;
use crate::Syntax;
use crate::implicit::STORAGE_RESTRICTIONS;

impl Collector<'_> {
    pub(super) fn describe_storage(&self, decl: &ast::Decl, syntax: Syntax) -> Storage {
        let mut storage = Storage::default();
        for accessor in syntax.accessors() {
            let has = |kind: ModifierKind| accessor.modifiers.iter().any(|modifier| modifier.kind == kind);
            let written = flag(accessor.kind);
            storage.written |= written;
            if written.intersects(Accessors::WRITERS) {
                storage.nonmutating_setter |= has(ModifierKind::Nonmutating);
            } else {
                storage.mutating_getter |= has(ModifierKind::Mutating);
                storage.throws |= !matches!(accessor.effects.throws, Throws::No);
                storage.is_async |= accessor.effects.is_async;
            }
        }
        for modifier in &decl.modifiers {
            match (modifier.kind, modifier.detail) {
                (ModifierKind::Weak, _) => storage.reference = ReferenceOwnership::Weak,
                (ModifierKind::Unowned, Some(detail)) if detail == "unsafe" => {
                    storage.reference = ReferenceOwnership::Unmanaged
                }
                (ModifierKind::Unowned, _) => storage.reference = ReferenceOwnership::Unowned,
                (ModifierKind::Lazy, _) => storage.is_lazy = true,
                (kind, Some(_)) => storage.setter_access = access_level(kind).or(storage.setter_access),
                _ => {}
            }
        }
        if let (ast::DeclKind::Var(var), Syntax::Var(_, binding)) = (&decl.kind, syntax) {
            let only_observes_inherited = storage.has_observers() && decl.has_modifier(ModifierKind::Override);
            storage.is_let = var.is_let;
            storage.is_stored = Accessors::OBSERVERS.contains(storage.written) && !only_observes_inherited;
            storage.has_initial_value = binding.initializer.is_some();
            storage.mutating_getter |= storage.is_lazy && !self.is_in_class();
        }
        storage
    }
}

/// What the `init` accessor of a binding initializes and accesses.
pub(super) fn restrictions(binding: &ast::PatternBinding) -> Option<Attribute> {
    let accessor = binding.accessors.iter().find(|accessor| accessor.kind == AccessorKind::Init)?;
    let written = accessor.attributes.iter().filter(|attribute| attribute.name.name == STORAGE_RESTRICTIONS);
    let words = written
        .flat_map(ast::Attribute::builtin_arguments)
        .flat_map(|word| word.label.into_iter().chain([word.value.as_str().into()]));
    Some(Attribute { name: STORAGE_RESTRICTIONS.into(), args: words.collect() })
}

fn flag(kind: AccessorKind) -> Accessors {
    match kind {
        AccessorKind::Get => Accessors::GET,
        AccessorKind::Set => Accessors::SET,
        AccessorKind::Read => Accessors::READ,
        AccessorKind::Modify => Accessors::MODIFY,
        AccessorKind::Address => Accessors::ADDRESS,
        AccessorKind::MutableAddress => Accessors::MUTABLE_ADDRESS,
        AccessorKind::WillSet => Accessors::WILL_SET,
        AccessorKind::DidSet => Accessors::DID_SET,
        AccessorKind::Init => Accessors::empty(),
    }
}
