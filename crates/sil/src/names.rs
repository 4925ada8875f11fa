//! Readable names for functions.

use std::fmt::Write;

use apus_types::{Callable, Context, DeclId, Entry, ModuleId};

use crate::{FunctionId, Origin};

impl FunctionId {
    /// The declaration that the function's code comes from.
    pub fn decl(self) -> Option<DeclId> {
        match self.origin {
            Origin::Main => None,
            Origin::Declared(callable) | Origin::Override { implementation: callable, .. } => Some(callable.decl),
            Origin::Witness { conformer: decl, .. } | Origin::GlobalInitializer(decl) => Some(decl),
        }
    }

    pub fn is_in_library(self) -> bool {
        let is_library = |decl: DeclId| decl.module == ModuleId::SWIFT;
        match self.origin {
            Origin::Witness { conformer, slot } => is_library(conformer) && is_library(slot.decl),
            _ => self.decl().is_some_and(is_library),
        }
    }
}

/// `Array.append(_:)<Int>`. Overloads share a name, so a symbol needs more.
pub fn function_name(cx: &Context, id: FunctionId) -> String {
    let mut name = match id.origin {
        Origin::Main => "main".to_owned(),
        Origin::Declared(callable) => callable_name(cx, callable),
        Origin::Witness { conformer, slot } => format!("{}:{}", cx.qualified_name(conformer), callable_name(cx, slot)),
        Origin::Override { implementation, .. } => format!("{}.override", callable_name(cx, implementation)),
        Origin::GlobalInitializer(global) => format!("{}.once", cx.qualified_name(global)),
    };
    if id.closure != 0 {
        _ = write!(name, ".closure{}", id.closure);
    }
    if let Some(types) = id.specialization {
        _ = write!(name, "<{}>", types.iter().map(|ty| ty.display(cx).to_string()).collect::<Vec<_>>().join(", "));
    }
    if id.variant != 0 {
        _ = write!(name, ".variant{}", id.variant);
    }
    name
}

pub fn callable_name(cx: &Context, Callable { decl, entry }: Callable) -> String {
    let name = cx.qualified_name(decl);
    let suffix = match entry {
        Entry::Body | Entry::Allocate | Entry::Deinit => return name,
        Entry::DefaultArgument(index) => return format!("{name}.default{index}"),
        Entry::Get => "get",
        Entry::Wrap => "wrap",
        Entry::Set => "set",
        Entry::Read => "read",
        Entry::Modify => "modify",
        Entry::Address => "address",
        Entry::MutableAddress => "mutableAddress",
        Entry::WillSet => "willSet",
        Entry::DidSet => "didSet",
        Entry::Initialize => "initialize",
        Entry::InitialValue => "initialValue",
    };
    format!("{name}.{suffix}")
}
