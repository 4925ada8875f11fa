//! Which pieces of code each declaration has.

use apus_resolve::Syntax;
use apus_syntax::ast;
use apus_types::{Callable, DeclFlags, DeclId, DeclKind, DefaultArgument, Entry, Implicit};

use super::ModuleChecker;
use crate::derive;

impl ModuleChecker {
    /// The pieces of code of a declaration that the type checker provides.
    pub fn callables(&self, id: DeclId) -> Vec<Callable> {
        let decl = self.cx.decl(id);
        let mut entries: Vec<Entry> = match self.resolver.syntax(id) {
            _ if let Some(property) = self.wrapped_property(id) => self.wrapper_entries(property, id),
            Syntax::Func(_, func) => func.body.iter().map(|_| self.function_entry(id)).collect(),
            Syntax::Subscript(_, subscript) => accessor_entries(&subscript.accessors).collect(),
            Syntax::Var(_, binding) => {
                accessor_entries(&binding.accessors).chain(self.storage_entries(id).iter().copied()).collect()
            }
            Syntax::Case(..) => Vec::new(),
            _ if matches!(decl.implicit, Some(Implicit::PatternValue(_))) => vec![Entry::InitialValue],
            _ => return derive::entry(self.cx, id).map(|entry| Callable::new(id, entry)).into_iter().collect(),
        };
        let defaults =
            decl.params.iter().zip(0..).filter(|(param, _)| param.default == Some(DefaultArgument::Expression));
        entries.extend(defaults.map(|(_, index)| Entry::DefaultArgument(index)));
        entries.into_iter().map(|entry| Callable::new(id, entry)).collect()
    }

    /// `x`, for any of the variables `x`, `_x` and `$x` of a wrapped property.
    pub fn wrapped_property(&self, id: DeclId) -> Option<DeclId> {
        let decl = self.cx.decl(id);
        match decl.implicit {
            Some(Implicit::WrapperStorage(property) | Implicit::WrapperProjection(property)) => Some(property),
            _ => (decl.kind == DeclKind::Var
                && !self.resolver.wrappers(id).is_empty()
                && self.resolver.wrapper_storage(id).is_some())
            .then_some(id),
        }
    }

    /// Whether a property has a wrapper or an `init` accessor.
    pub fn initializes_other_storage(&self, id: DeclId) -> bool {
        self.wrapped_property(id) == Some(id)
            || accessor_entries(self.resolver.syntax(id).accessors()).any(|entry| entry == Entry::Wrap)
    }

    fn wrapper_entries(&self, property: DeclId, id: DeclId) -> Vec<Entry> {
        let storage = self.cx.decl(id).storage;
        let takes_value = self.resolver.is_initialized_by_wrapped_value(property);
        let has_written_value =
            matches!(self.resolver.syntax(id), Syntax::Var(_, binding) if binding.initializer.is_some());
        let entries = if storage.is_stored {
            vec![(Entry::InitialValue, storage.has_initial_value), (Entry::Wrap, takes_value)]
        } else {
            vec![
                (Entry::Get, true),
                (Entry::Set, storage.is_settable()),
                (Entry::InitialValue, id == property && has_written_value),
            ]
        };
        entries.into_iter().filter_map(|(entry, exists)| exists.then_some(entry)).collect()
    }

    fn function_entry(&self, id: DeclId) -> Entry {
        let decl = self.cx.decl(id);
        let in_class = self.cx.parent_nominal(id).is_some_and(|nominal| self.cx.is_class(nominal));
        match decl.kind {
            DeclKind::Init if in_class && !decl.has(DeclFlags::CONVENIENCE) => Entry::Initialize,
            DeclKind::Init => Entry::Allocate,
            DeclKind::Deinit => Entry::Deinit,
            _ => Entry::Body,
        }
    }

    fn storage_entries(&self, variable: DeclId) -> &'static [Entry] {
        let decl = self.cx.decl(variable);
        let storage = decl.storage;
        if storage.is_lazy {
            return &[Entry::Get];
        }
        // The code around a local or a script's variable initializes it.
        let is_initialized_apart = storage.is_stored && !decl.has(DeclFlags::SCRIPT_VARIABLE | DeclFlags::LOCAL);
        if storage.has_initial_value && (self.initializes_other_storage(variable) || is_initialized_apart) {
            &[Entry::InitialValue]
        } else {
            &[]
        }
    }
}

pub fn accessor_entry(kind: ast::AccessorKind) -> Entry {
    match kind {
        ast::AccessorKind::Get => Entry::Get,
        ast::AccessorKind::Set => Entry::Set,
        ast::AccessorKind::Read => Entry::Read,
        ast::AccessorKind::Modify => Entry::Modify,
        ast::AccessorKind::Address => Entry::Address,
        ast::AccessorKind::MutableAddress => Entry::MutableAddress,
        ast::AccessorKind::WillSet => Entry::WillSet,
        ast::AccessorKind::DidSet => Entry::DidSet,
        ast::AccessorKind::Init => Entry::Wrap,
    }
}

fn accessor_entries(accessors: &[ast::Accessor]) -> impl Iterator<Item = Entry> {
    accessors.iter().filter(|accessor| accessor.body.is_some()).map(|accessor| accessor_entry(accessor.kind))
}
